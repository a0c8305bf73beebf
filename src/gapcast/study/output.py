"""A notebook's tables, figures and generated prose: shown in the notebook and written as files."""

import io
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from inspect import cleandoc, getsource
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

from gapcast.atomic import replacing
from gapcast.study import paths
from gapcast.study.readings import with_outcomes
from gapcast.study.style import GREY
from gapcast.study.tables import as_html, as_latex, as_text, latex_text, number

ONE_SIGN = {r"^1 of 1 values of (.*) above": r"\1 is above", r"^0 of 1 values of (.*) above": r"\1 is not above"}
NUMBERED = re.compile(r"(fig|table)(\d)-(\d+)_")


def say(text: str) -> None:
    """Show Markdown prose made from results. A cell that starts with `say(` is shown without its code."""
    display(dict.fromkeys(["text/markdown", "text/plain"], cleandoc(text)), raw=True)


def listing(items: Iterable[Any], *, empty: str = "none") -> str:
    """ "a, b and c"."""
    *others, last = [str(item) for item in items] or [empty]
    return f"{', '.join(others)} and {last}" if others else last


def mean_and_spread(values: pd.Series) -> str:
    """ "mean ± standard deviation", for a table's cell."""
    return f"{number(values.mean())} ± {number(values.std(), 2)}"


def show_source(function: Callable[..., Any]) -> None:
    """Show a function that several notebooks share, as it stands in the package."""
    say(f"```python\n{getsource(function)}```")


@dataclass(frozen=True)
class Chapter:
    """The outputs of one notebook. Names such as "fig4-08_x" and "table4-1_x" carry the dissertation's numbers; any
    other name is prefixed with the notebook's, except that "all_claims" is the compendium's claims.csv."""

    notebook: str

    def save(self, table: pd.DataFrame, name: str) -> None:
        """Write a table, such as the per-run results, without showing it. Named index levels become columns."""
        with replacing(self._path(paths.RESULTS, name, ".csv")) as file:
            table.to_csv(file, index=any(table.index.names), float_format="%.6g", lineterminator="\n")

    def table(
        self,
        table: pd.DataFrame,
        name: str,
        caption: str,
        *,
        shown: pd.DataFrame | None = None,
        ids: Iterable[str] = (),
    ) -> None:
        """Write a table and show it, or the more readable `shown`, under a plain-text caption."""
        self.save(table, name)
        shown = table if shown is None else shown
        self._caption(paths.RESULTS, name, ".csv", caption)
        forms = {"text/html": as_html(shown, ids), "text/latex": as_latex(shown), "text/plain": as_text(shown)}
        display(forms, raw=True)
        if os.environ.get("GAPCAST_FORMAT"):
            source = f"% {' '.join(caption.split())}\n{as_latex(shown)}"
            self._path(Path("tables"), name, ".tex").write_text(source, encoding="utf-8")

    def figure(self, figure: Figure, name: str, caption: str, *, shown: bool = True) -> None:
        """Write a figure, signed with its notebook, and show it above a plain-text caption."""
        if form := os.environ.get("GAPCAST_FORMAT"):  # for a paper: vectors, and no signature
            with rc_context({"svg.hashsalt": name, "pdf.fonttype": 42}):
                figure.savefig(self._path(paths.FIGURES, name, f".{form}"), bbox_inches="tight")
            return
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
            shown["source's criterion"] = claims["criterion"].replace(ONE_SIGN, regex=True)
        if readings is not None:
            others = pd.DataFrame(readings)
            if len(others):
                self.save(others.drop(columns=["source", "statement", "claimed", "stand_in"]), "readings")
            claims = with_outcomes(claims, others if len(others) else claims[:0])
            shown["outcome"] = outcomes(claims)
        self.table(
            claims, "claims", caption, shown=shown.rename(columns={"statement": "claim"}).rename(columns=str.capitalize)
        )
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
        plain = f"{title}. {caption}" if title else caption
        forms = {"text/html": html} | ({"text/plain": plain, "text/latex": f"{latex_text(plain)}\n\n"} if shown else {})
        about = {"title": title, "caption": caption, "file": file, "shown": shown}
        display(forms, metadata={"gapcast": about}, raw=True)


def intervals(claims: pd.DataFrame) -> list[str]:
    cells = claims[["effect", "low", "high"]].to_numpy(float)
    return ["" if np.isnan(row).any() else "{:+.3f} [{:+.3f}, {:+.3f}]".format(*row) for row in cells]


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
