"""Drawings that explain a method: the networks' diagrams, and WDC's windows on a real series."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gapcast.arrays import Floats
from gapcast.forecasters.ensemble import FIVE_FILLS
from gapcast.imputers.wdc import Matches
from gapcast.networks.fir import INPUT_TAPS, OUTPUT_TAPS
from gapcast.networks.training import LAGS
from gapcast.study.style import GREY, INK, PALETTE, colour, label, panels


def perceptron() -> Figure:
    figure, (axes,) = panels(height=3.0)
    layers = {
        "Input layer: the last $k$ values": ["$x_{t-k}$", "", "$x_{t-2}$", "$x_{t-1}$"],
        "Hidden layer: tanh": ["$o^{(1)}_h$", "", "$o^{(1)}_1$"],
        "Output layer: linear": [r"$\hat x_t$"],
    }
    previous: list[tuple[float, float]] = []
    for depth, (title, names) in enumerate(layers.items()):
        units = []
        for place, name in enumerate(names):
            at = (float(depth), (len(names) - 1) / 2 - place)
            if not name:
                axes.text(*at, "⋮", ha="center", va="center", size=14)
                continue
            axes.plot(*at, "o", ms=36, mfc="white", mec=PALETTE[depth], mew=2, zorder=3)
            axes.text(*at, name, ha="center", va="center", size=11, zorder=4)
            units.append(at)
            for source in previous:
                _arrow(axes, source, at, shrink=19)
        axes.text(depth, -2.2, title, ha="center")
        if depth:
            axes.text(depth - 0.5, 1.6 - 0.5 * (depth - 1), f"$w^{{({depth})}}_{{i,j}}$", ha="center", size=11)
        previous = units
    axes.set(xlim=(-0.4, 2.4), ylim=(-2.3, 2.0))
    axes.axis("off")
    return figure


def fi_gem_structure() -> Figure:
    figure, (axes,) = panels(height=3.0)

    def box(x: float, y: float, text: str, edge: str) -> None:
        axes.text(
            x, y, text, ha="center", va="center", bbox={"boxstyle": "round,pad=0.5", "fc": "w", "ec": edge, "lw": 2}
        )

    box(0, 0, "Incomplete\nseries", INK)
    for number, fill in enumerate(FIVE_FILLS, start=1):
        y = 3 - number
        box(1.2, y, label(fill), colour(fill))
        box(2.4, y, f"EKF-trained MLP, $f_{number}$", colour(fill))
        _arrow(axes, (0.28, 0), (0.83, y))
        _arrow(axes, (1.57, y), (1.98, y))
        _arrow(axes, (2.82, y), (3.4, y / 8))
        axes.text(3.02, 0.7 * y, rf"$\alpha_{number}$", ha="center", va="center", size=10, backgroundcolor="w")
    box(3.85, 0, "GEM\n" + r"$f_{GEM} = \sum_i \alpha_i f_i$", colour("fi-gem"))
    for x, title in ((1.2, "Fill in"), (2.4, "Train"), (3.85, "Combine")):
        axes.text(x, 2.7, title, ha="center", weight="bold")
    axes.set(xlim=(-0.4, 4.4), ylim=(-2.5, 3))
    axes.axis("off")
    return figure


def fir_unit() -> Figure:
    figure, (axes,) = panels(height=2.3)

    def node(at: tuple[float, float], name: str, depth: int) -> None:
        axes.plot(*at, "o", ms=33, mfc="white", mec=PALETTE[depth], mew=2, zorder=3)
        axes.text(*at, name, ha="center", va="center", size=9, zorder=4)

    for lag in range(LAGS):
        node((-lag, 0), f"$x_{{t-{lag}}}$" if lag else "$x_t$", 0)
    for lag in range(OUTPUT_TAPS):
        unit = (-lag - (INPUT_TAPS - 1) / 2, 1)
        node(unit, f"$a_{{t-{lag}}}$" if lag else "$a_t$", 1)
        for tap in range(INPUT_TAPS):
            axes.plot((-lag - tap, unit[0]), (0, 1), color="#d8d8d8" if lag else INK, lw=0.8, zorder=2 - bool(lag))
        _arrow(axes, unit, ((1 - LAGS) / 2, 2), shrink=17)
    node(((1 - LAGS) / 2, 2), r"$\hat x_{t+1}$", 2)
    axes.text(-1.6, 0.7, "Input taps $u_{jk}$")
    axes.text(-4.2, 1.55, "Output taps $v_{jk}$")
    axes.set(ylim=(-0.3, 2.3))
    axes.axis("off")
    return figure


def like_directions(axes: Axes, values: Floats, size: int, *, least_cosine: float = 0.95) -> None:
    """Mark the windows whose direction is like the first peak's (pattern a), and like the first trough's (b)."""
    windows = np.lib.stride_tricks.sliding_window_view(values, size)
    steps = np.diff(windows)
    directions = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    bulge = (windows[:, size // 2] - windows[:, [0, -1]].mean(axis=1))[: 4 * size]
    axes.plot(values, ".-", color=GREY)
    for name, model, shade, marker in (("a", bulge.argmax(), PALETTE[0], "o"), ("b", bulge.argmin(), PALETTE[1], "s")):
        for start in np.flatnonzero(directions @ directions[model] >= least_cosine):
            axes.plot(
                start + np.arange(size), windows[start], color=shade, marker=marker, lw=2, label=f"Pattern {name}"
            )


def window_pair(axes: Axes, match: Matches, gap: int, *, aligned: bool = False) -> None:
    """The target window around a one-value gap, and its reference, moved to the target's level if `aligned`."""
    offsets = np.arange(-match.flank[gap], match.flank[gap] + 1)
    target = np.where(offsets == 0, np.nan, match.values[match.start[gap] + offsets])
    reference = match.values[match.reference[gap] + offsets]
    reference = reference + aligned * np.nanmean(target - reference)
    axes.plot(offsets, target, "o-", color=INK, label=r"Target $\mathbf{v}_\tau$")
    axes.plot(
        offsets, reference, "^--", color=PALETTE[2], label=r"Reference $\mathbf{v}_q$" + ", level aligned" * aligned
    )
    axes.set(xticks=offsets, xlabel="Steps from the missing value")
    if not aligned:
        for offset, name in ((-1, r"$\theta_l$"), (1, r"$\theta_r$")):
            ends = reference[offsets == offset][0], target[offsets == offset][0]
            _arrow(axes, (offset, ends[0]), (offset, ends[1]), shrink=3)
            axes.annotate(name, (offset, np.mean(ends)), (5, 0), textcoords="offset points", va="center", size=11)


def _arrow(axes: Axes, source: tuple[float, float], target: tuple[float, float], shrink: float = 0) -> None:
    axes.annotate(
        "", target, source, arrowprops={"arrowstyle": "->", "color": GREY, "shrinkA": shrink, "shrinkB": shrink}
    )
