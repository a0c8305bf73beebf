"""A notebook's tables, figures and generated prose: shown in the notebook and written as files."""

import io
import os
import re
from collections.abc import Callable, Iterable, Mapping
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
from gapcast.study.claim_words import intervals, standing, three_parts
from gapcast.study.evidence import against_control, anchor, picture_of_readings
from gapcast.study.readings import with_reversals
from gapcast.study.style import GREY, label
from gapcast.study.tables import as_html, as_latex, as_text, latex_text, number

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
        links: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        """Write a table and show it, or the more readable `shown`, under a plain-text caption.

        `ids` let links point at the rows. `links` gives, by heading, the address to which each cell of a column leads.
        """
        self.save(table, name)
        shown = table if shown is None else shown
        self._caption(paths.RESULTS, name, ".csv", caption)
        html = as_html(shown, ids)
        if links:
            html = _with_links(html, links)
        display({"text/html": html, "text/latex": as_latex(shown), "text/plain": as_text(shown)}, raw=True)
        if os.environ.get("GAPCAST_FORMAT"):
            source = f"% {' '.join(caption.split())}\n{as_latex(shown)}"
            self._path(Path("tables"), name, ".tex").write_text(source, encoding="utf-8")

    def figure(self, figure: Figure, name: str, caption: str, *, shown: bool = True) -> None:
        """Write a figure, signed with its notebook, and show it above a plain-text caption."""
        if form := os.environ.get("GAPCAST_FORMAT"):  # for a paper: vectors, and no signature
            with rc_context({"svg.hashsalt": name}):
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

    def claims(
        self, rows: Iterable[dict[str, Any]], readings: Iterable[dict[str, Any]] = (), *, tried_in: str = ""
    ) -> pd.DataFrame:
        """Write, show and return this notebook's claims (rows from `claim_row`), which notebook 00 collects.

        Args:
            rows: Each claim on each series, under the main reading.
            readings: Such rows under every reading, the main one first, each with a key for each choice that it makes.
                They tell what reverses each verdict.
            tried_in: The notebook that has saved the readings, where it is not this one.
        """
        tried = pd.DataFrame(readings)
        if len(tried):
            self.readings(tried)
        elif tried_in and paths.result(f"{tried_in}_readings.csv").exists():
            tried = pd.read_csv(paths.result(f"{tried_in}_readings.csv"), low_memory=False)
        claims = with_reversals(pd.DataFrame(rows), tried)
        claims.insert(claims.columns.get_loc("verdict") + 1, "notebook", self.notebook)
        caption = "Each claim under the main reading. An effect above zero favours it; the 95% interval follows."
        if claims["part"].any():
            caption += " Of several parts, the one with the least effect is shown, with its uncorrected interval."
        self.table(claims, "claims", caption, shown=claims_as_shown(claims), ids=map(anchor, claims.itertuples()))
        return claims

    def controls(self, rows: Iterable[dict[str, Any]], name: str = "controls") -> pd.DataFrame:
        """Write, show and return a table of each `method` against each `control`, by `series`."""
        table = pd.DataFrame(rows)
        ratios = np.exp(table[["effect", "low", "high"]].to_numpy())
        stands = [f"{standing(row.verdict, row.high)} {row.control}" for row in table.itertuples()]
        shown = {
            "Method": table["method"].map(label),
            "Series": table["series"],
            "The method is": stands,
            "The control's error over the method's": ["{:.3f} [{:.3f}, {:.3f}]".format(*row) for row in ratios],
        }
        caption = (
            "Against the controls, on the same masks. A ratio above 1 favours the method; its 95% interval follows."
        )
        self.table(table, name, caption, shown=pd.DataFrame(shown).set_index(["Method", "Series", "The method is"]))
        return table

    def readings(self, table: pd.DataFrame) -> None:
        """Write a table of readings, without the columns that are the same under every reading."""
        self.save(table.drop(columns=["source", "statement", "claimed", "criterion", "stand_in"]), "readings")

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


def _link(text: str, address: str) -> str:
    return f'<a href="{escape(address)}">{text}</a>' if address else text


def _with_links(html: str, links: Mapping[str, Iterable[str]]) -> str:
    headings = re.findall(r"<th>(.*?)</th>", html)
    by_cell = pd.DataFrame({escape(heading): list(column) for heading, column in links.items()})
    addresses = iter(by_cell.reindex(columns=headings, fill_value="").to_numpy().flat)
    return re.sub(r"(?<=<td>).*?(?=</td>)", lambda cell: _link(cell[0], next(addresses)), html)


def claims_as_shown(claims: pd.DataFrame) -> pd.DataFrame:
    """The numbers behind `verdict_sentences`. A column with nothing in it is left out."""
    effects = zip(intervals(claims, "control_"), claims["control"], strict=True)
    shown = pd.DataFrame(
        {
            "Claim": claims["statement"] + claims["claimed"].map({True: "", False: " (our question)"}),
            "Series": claims["series"],
            "Effect": intervals(claims),
            "Verdict": claims["verdict"],
            "Weakest part": claims["part"],
            "Control": [effect and f"{effect} against {control}" for effect, control in effects],
            "Source's criterion": claims["criterion"],
        }
    ).fillna("")
    return shown.loc[:, shown.ne("").any()].set_index(["Claim", "Series"])


def parts_table(claims: pd.DataFrame, link: Callable[[Any], str] | None = None, *, control: bool = True) -> str:
    """A Markdown table of one claim's three parts, by series. `link(row)` is where a series' name leads.

    Without `control`, the rows are those of a table of readings, which know neither their control nor their notebook.
    """
    rows = list(claims.itertuples())
    series = [_link(row.series, link(row) if link else "") for row in rows]
    parts = three_parts(claims)
    if control:
        parts["Reverses if"] += [_aside("picture", picture_of_readings(row)) for row in rows]
        parts["The control"] += [_aside("numbers", against_control(row)) for row in rows]
    else:
        del parts["The control"]
    headings = ["Series", *parts.columns]
    lines = [headings, ["---"] * len(headings)]
    lines += [[name, *texts] for name, texts in zip(series, parts.to_numpy(), strict=True)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _aside(text: str, address: str) -> str:
    return f" ({_link(text, address)})" if address else ""


def verdict_sentences(claims: pd.DataFrame, link: Callable[[Any], str] | None = None) -> str:
    """Markdown: each claim in words, over its `parts_table`."""
    by_claim = claims.groupby("statement", sort=False)
    return "\n\n".join(f"**{str(claim).rstrip('.')}.**\n\n{parts_table(rows, link)}" for claim, rows in by_claim)
