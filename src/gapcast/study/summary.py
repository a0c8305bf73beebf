"""The verdicts at a glance."""

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gapcast.study.style import INK, panels
from gapcast.study.verdicts import INCONCLUSIVE, NOT_REPLICATED, REPLICATED

LOOKS = {REPLICATED: ("✓", "#8FC7EA"), NOT_REPLICATED: ("✗", "#F2B065"), INCONCLUSIVE: ("?", "#E2E2E2")}
KEY = "† rests on a stand-in series. ‡ flips under another reading of the methods (notebook 07)."


def flips(readings: pd.DataFrame, claims: pd.DataFrame, *, baseline: str) -> pd.Series:
    """Which rows of `readings` are a clear verdict other than the full study's.

    A change that the smaller design makes by itself, under the reading `baseline`, is no flip.
    """
    key = ["claim", "series"]
    full = readings[key].merge(claims, how="left", on=key)["verdict"].to_numpy()
    small = readings[key].merge(readings[readings["reading"] == baseline], how="left", on=key)["verdict"].to_numpy()
    verdict = readings["verdict"]
    differs = pd.notna(full) & (verdict != INCONCLUSIVE) & (verdict != full)
    return differs & (verdict != small)


def glance(claims: pd.DataFrame, *, folder: str = "") -> str:
    """A Markdown table: each claim, linked to its notebook in `folder`, and its series under their verdicts."""
    marks = claims["stand_in"].map({True: "†", False: ""}) + claims["flips"].map({True: "‡", False: ""})
    marked = claims["series"].str.removesuffix(" (stand-in)") + marks
    lines = ["| Claim | ✓ Replicated | ✗ Not replicated | ? Inconclusive |", "|---|---|---|---|"]
    for _, rows in claims.groupby("claim", sort=False):
        first = rows.iloc[0]
        cells = [", ".join(marked[rows.index][rows["verdict"] == verdict]) for verdict in LOOKS]
        lines.append(f"| [{first['statement']}]({folder}{first['notebook']}.ipynb) | {' | '.join(cells)} |")
    return "\n".join(lines)


def tally(claims: pd.DataFrame) -> str:
    counts = claims["verdict"].value_counts()
    return ", ".join(f"{counts.get(verdict, 0)} {verdict}" for verdict in LOOKS)


def verdict_grid(readings: pd.DataFrame) -> Figure:
    """Claims and series down, readings across; a ring marks a flip."""
    rows, row_names = pd.factorize(readings["claim"] + ": " + readings["series"])
    columns, column_names = pd.factorize(readings["reading"])
    cells = np.full((len(row_names), len(column_names)), np.nan)
    cells[rows, columns] = readings["verdict"].map(list(LOOKS).index)
    figure, (axes,) = panels(height=1.6 + 0.2 * len(row_names))
    shades = ListedColormap([shade for _, shade in LOOKS.values()])
    axes.pcolormesh(cells, cmap=shades, vmin=0, vmax=2, edgecolors="white", lw=1)
    for x, y, verdict, flipped in zip(columns + 0.5, rows + 0.5, readings["verdict"], readings["flips"], strict=True):
        axes.text(x, y, LOOKS[verdict][0], ha="center", va="center_baseline", size=8)
        if flipped:
            axes.plot(x, y, "o", mfc="none", mec=INK, ms=11, label="flips")
    axes.set_xticks(np.arange(len(column_names)) + 0.5, column_names, rotation=60, ha="left", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(row_names)) + 0.5, row_names)
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=8)
    axes.invert_yaxis()
    axes.grid(False)
    axes.spines[:].set_visible(False)
    key = [Patch(color=shade, label=f"{sign} {verdict}") for verdict, (sign, shade) in LOOKS.items()]
    figure.legend(handles=key + axes.lines[:1], loc="outside lower center", ncols=4)
    return figure
