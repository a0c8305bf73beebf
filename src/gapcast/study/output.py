"""A notebook's tables, figures and generated prose: shown in the notebook and written as files."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from inspect import cleandoc
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from gapcast.atomic import replacing
from gapcast.study import paths
from gapcast.study.readings import with_outcomes
from gapcast.study.style import GREY

NUMBERED = re.compile(r"(fig|table)(\d)-(\d+)_")


def say(text: str) -> None:
    """Show Markdown prose made from results. A cell that starts with `say(` is shown without its code."""
    display({"text/markdown": cleandoc(text)}, raw=True)


def listing(items: Iterable[Any], *, empty: str = "none") -> str:
    """ "a, b and c"."""
    *others, last = [str(item) for item in items] or [empty]
    return f"{', '.join(others)} and {last}" if others else last


def mean_and_spread(values: pd.Series) -> str:
    """ "mean ± standard deviation", for a table's cell."""
    return f"{number(values.mean())} ± {number(values.std(), 2)}"


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, with no exponent on large numbers."""
    return f"{float(f'{value:.{digits}g}'):g}"


@dataclass(frozen=True)
class Chapter:
    """The outputs of one notebook. Names such as "fig4-08_x" and "table4-1_x" carry the dissertation's numbers; any
    other name is prefixed with the notebook's, except that "all_claims" is the compendium's claims.csv."""

    notebook: str

    def save(self, table: pd.DataFrame, name: str) -> None:
        """Write a table, such as the per-run results, without showing it. Named index levels become columns."""
        with replacing(self._path(paths.RESULTS, name, ".csv")) as file:
            table.to_csv(file, index=any(table.index.names), float_format="%.6g", lineterminator="\n")

    def table(self, table: pd.DataFrame, name: str, caption: str, *, shown: pd.DataFrame | None = None) -> None:
        """Write a table and show it, or the more readable `shown`, under a plain-text caption."""
        self.save(table, name)
        shown = table if shown is None else shown
        self._caption(paths.RESULTS, name, ".csv", caption)
        html = shown.to_html(index=any(shown.index.names), float_format=number, border=0, na_rep="")
        display({"text/html": html}, raw=True)

    def figure(self, figure: Figure, name: str, caption: str, *, shown: bool = True) -> None:
        """Write a figure, signed with its notebook, and show it above a plain-text caption."""
        figure.text(1, 0, f"notebooks/{self.notebook}.py", ha="right", va="top", size=6, color=GREY)
        drawn = io.BytesIO()
        figure.savefig(drawn, format="png", dpi=110, bbox_inches="tight", pil_kwargs={"compress_level": 0})
        path = self._path(paths.FIGURES, name, ".png")
        with replacing(path) as file:
            # A palette makes the files, and so the notebooks, a third of the size.
            Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
                file
            )
        if shown:
            display({"image/png": path.read_bytes()}, metadata={"image/png": {"alt": caption}}, raw=True)
        self._caption(paths.FIGURES, name, ".png", caption, shown=shown)

    def claims(self, rows: Iterable[dict[str, Any]], readings: Iterable[dict[str, Any]] | None = None) -> pd.DataFrame:
        """Write, show and return this notebook's verdicts (rows from `claim_row`), which notebook 00 collects.

        `readings` are such rows under every reading, the main one too, each with a key for each choice that it makes.
        With them, or with an empty list where there is one reading only, each verdict gets its outcome.
        """
        claims = pd.DataFrame(rows)
        claims.insert(claims.columns.get_loc("verdict") + 1, "notebook", self.notebook)
        shown = claims[["statement", "series"]].assign(effect=intervals(claims), verdict=claims["verdict"])
        shown["statement"] += claims["claimed"].map({True: "", False: " (our question)"})
        caption = "Verdicts under the main reading. An effect above zero favours the claim; its 95% interval follows."
        if claims["part"].any():
            shown["weakest part"] = claims["part"]
            caption += " Of several parts, the one with the least effect is shown, with its uncorrected interval."
        if claims["criterion"].any():
            shown["the source's criterion"] = claims["criterion"]
        if readings is not None:
            others = pd.DataFrame(readings)
            if len(others):
                self.save(others.drop(columns=["source", "statement", "claimed", "stand_in"]), "readings")
            claims = with_outcomes(claims, others if len(others) else claims[:0])
            shown["outcome"] = outcomes(claims)
        self.table(claims, "claims", caption, shown=shown.rename(columns={"statement": "claim"}))
        return claims

    def _path(self, folder: Path, name: str, suffix: str) -> Path:
        path = paths.output_root() / folder / f"{self._stem(name)}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _stem(self, name: str) -> str:
        if name == "all_claims":
            return "claims"
        return name if NUMBERED.match(name) else f"{self.notebook}_{name}"

    def _caption(self, folder: Path, name: str, suffix: str, caption: str, *, shown: bool = True) -> None:
        """The caption; the book builds its index from the metadata."""
        stem, title = self._stem(name), ""
        if match := NUMBERED.match(name):
            title = f"{'Figure' if match[1] == 'fig' else 'Table'} {match[2]}.{int(match[3])}"
        file = f"{folder.as_posix()}/{stem}{suffix}"
        text = f"{f'<strong>{title}.</strong> ' if title else ''}{escape(caption)} <small><code>{file}</code></small>"
        html = (
            f'<p class="gapcast-caption" id="{stem}{suffix}">{text}</p>'
            if shown
            else f'<span id="{stem}{suffix}"></span>'
        )
        display({"text/html": html}, metadata={"gapcast": {"title": title, "caption": caption, "file": file}}, raw=True)


def intervals(claims: pd.DataFrame) -> list[str]:
    return [f"{row.effect:+.3f} [{row.low:+.3f}, {row.high:+.3f}]" for row in claims.itertuples()]


def outcomes(claims: pd.DataFrame) -> pd.Series:
    """Such as "holds" or "depends on MI"."""
    return claims["outcome"] + (" on " + claims["decided_by"].replace("", None)).fillna("")


def verdict_sentences(claims: pd.DataFrame) -> str:
    """A Markdown list that says in words what came of each claim."""
    lines, results = [], outcomes(claims) if "outcome" in claims else claims["verdict"]
    for statement, rows in claims.groupby("statement", sort=False):
        parts = (f"**{result}** ({listing(same['series'])})" for result, same in rows.groupby(results, sort=False))
        lines.append(f"- *{str(statement).rstrip('.')}*: {'; '.join(parts)}.")
    return "\n".join(lines)
