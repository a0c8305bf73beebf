"""One look for every figure, and one colour, marker and name for every method.

The colours come from the colour-blind-safe sets of Okabe and Ito and of Paul Tol. Markers repeat the distinction.
"""

import zlib
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure

WIDTH = 9.0
INK, GREY = "#222222", "#8c8c8c"
# For things that are not methods: series, members, sizes.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#999933")
MARKERS = "os^Dv<>P"

METHODS = {
    "linear": ("Linear", "#777777", "x"),
    "spline": ("Spline", "#0072B2", "s"),
    "smoothing-spline": ("Smoothing spline", "#56B4E9", "p"),
    "em": ("EM, average", "#009E73", "^"),
    "em-random": ("EM, random", "#99DDC8", "v"),
    "regem": ("Reg. EM, average", "#999933", ">"),
    "regem-random": ("Reg. EM, random", "#DDCC77", "<"),
    "mi": ("MI", "#E69F00", "D"),
    "ocsfcm": ("OCSFCM", "#CC79A7", "P"),
    "k-segments": ("k-segments", "#AA4499", "h"),
    "wdc": ("WDC", "#D55E00", "o"),
    "fi-gem": ("FI-GEM", "#332288", "*"),
    "rmd-fse": ("RMD-FSE", "#882255", "d"),
    "extended-rmd-fse": ("Extended RMD-FSE", "#661100", "X"),
    "last-value": ("Last value", "#BBBBBB", "1"),
    "autoregression": ("Linear AR", "#555555", "+"),
    "auto": ("gapcast default", "#000000", "8"),
}

SETTINGS: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
}


def label(method: str) -> str:
    return _entry(method)[0]


def colour(method: str) -> str:
    return _entry(method)[1]


def look(method: str) -> dict[str, Any]:
    """Keywords for `plot`, `errorbar` or `scatter`."""
    return dict(zip(("label", "color", "marker"), _entry(method), strict=True))


def _entry(method: str) -> tuple[str, str, str]:
    """A method that is not listed gets a look of its own, the same every time."""
    code = zlib.crc32(method.encode())
    return METHODS.get(method, (method, PALETTE[code % 8], MARKERS[code // 8 % 8]))


def panels(count: int = 1, *, columns: int = 2, height: float = 3.0, **options: Any) -> tuple[Figure, list[Any]]:
    """A figure in the house style and its `count` axes, in rows of `columns` that are `height` inches high."""
    mpl.rcParams.update(SETTINGS)
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, height * rows + 0.6), layout="constrained")
    axes = list(np.ravel(figure.subplots(rows, columns, **options)))
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def legend(figure: Figure, *, columns: int = 6) -> None:
    """One legend above all the panels, each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside upper center", ncols=columns)
