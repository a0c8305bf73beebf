"""One look for every figure, and one colour, marker and name for every method.

The colours come from the colour-blind-safe sets of Okabe and Ito and of Paul Tol. Markers repeat the distinction.
"""

import io
from colorsys import hsv_to_rgb
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from gapcast.paper_figure import PaperFigure

WIDTH = 9.0
INK, GREY = "#222222", "#8c8c8c"
# For things that are not methods: series, members, sizes.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#999933")
MARKERS = "os^Dv<>P"

METHODS = {
    "linear": ("Linear", "#777777", "x"),
    "previous": ("Previous value", "#A6761D", "1"),
    "random-window": ("Random window", "#444444", "2"),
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
    "mended-wdc": ("Mended WDC", "#117733", "s"),
    "wide-em": ("Wide EM", "#44AA99", "^"),
    "fi-gem": ("FI-GEM", "#332288", "*"),
    "rmd-fse": ("RMD-FSE", "#882255", "d"),
    "extended-rmd-fse": ("Extended RMD-FSE", "#661100", "X"),
    "last-value": ("Last value", "#BBBBBB", "1"),
    "autoregression": ("Linear AR", "#555555", "+"),
    "kalman": ("Kalman smoother", "#4477AA", "D"),
    "stl": ("STL", "#CC6677", "v"),
    "seasonal-naive": ("Seasonal naive", "#997700", "x"),
    "arima": ("ARIMA", "#004488", "X"),
    "ets": ("ETS", "#228833", "^"),
    "theta": ("Theta", "#EE7733", "P"),
    "auto": ("gapcast default", "#000000", "8"),
    "auto-alone": ("gapcast, stations alone", "#666666", "."),
}
SPARE = ("#EE3377", "#00BBCC", "#8B5A2B", "#66CC22", "#7755FF", "#FFCC00")
_newcomers: dict[str, int] = {}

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
    return METHODS[method][0] if method in METHODS else method


def colour(method: str) -> str:
    return _entry(method)[1]


def look(method: str) -> dict[str, Any]:
    """Keywords for `plot`, `errorbar` or `scatter`."""
    return dict(zip(("label", "color", "marker"), _entry(method), strict=True))


def _entry(method: str) -> tuple[str, str, str]:
    """A method that is not listed gets the next spare colour, and keeps it."""
    if method not in METHODS:
        place = _newcomers.setdefault(method, len(_newcomers))
        # Past the spare colours, steps of the golden ratio round the hues never meet.
        shade = SPARE[place] if place < len(SPARE) else to_hex(hsv_to_rgb(place * 0.618034 % 1, 0.75, 0.75))
        return method, shade, MARKERS[place % len(MARKERS)]
    return METHODS[method]


class Drawing(PaperFigure):
    """A figure that shows itself in a notebook, though pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(drawn := io.BytesIO(), format="png")
        return drawn.getvalue()


def panels(count: int = 1, *, columns: int = 2, height: float = 3.0, **options: Any) -> tuple[Figure, list[Any]]:
    """A figure in the house style and its `count` axes, in rows of `columns` that are `height` inches high."""
    mpl.rcParams.update(SETTINGS)
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Drawing(figsize=(WIDTH, height * rows + 0.6), layout="constrained")
    axes = list(np.ravel(figure.subplots(rows, columns, **options)))
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def legend(figure: Figure, *, columns: int = 6, **options: Any) -> None:
    """One legend above all the panels, each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside upper center", ncols=columns, **options)
