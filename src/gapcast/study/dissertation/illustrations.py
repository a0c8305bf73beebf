"""Drawings that explain a method: the networks' diagrams, and WDC's windows on a real series."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.interpolate import CubicSpline

from gapcast.arrays import Floats, Ints
from gapcast.forecasters.ensemble import FIVE_FILLS
from gapcast.imputers.wdc import Matches
from gapcast.networks.fir import INPUT_TAPS, OUTPUT_TAPS
from gapcast.study.style import GREY, INK, PALETTE, colour, label, look, panels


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


def fir_unit(input_taps: int = INPUT_TAPS, output_taps: int = OUTPUT_TAPS) -> Figure:
    """One hidden unit of a FIR network, unfolded in time: the present is on the right."""
    figure, (axes,) = panels(height=2.3)
    lags = input_taps + output_taps - 1
    output = ((1 - lags) / 2, 2)
    scale = min(1, 14 / lags)  # more nodes than that would touch

    def node(at: tuple[float, float], name: str, depth: int) -> None:
        axes.plot(*at, "o", ms=33 * scale, mfc="white", mec=PALETTE[depth], mew=2 * scale, zorder=3)
        axes.text(*at, name, ha="center", va="center", size=9 * scale, zorder=4)

    for lag in range(lags):
        node((-lag, 0), f"$x_{{t-{lag}}}$" if lag else "$x_t$", 0)
    for lag in reversed(range(output_taps)):  # the present unit last, so that its dark taps lie on top
        unit = (-lag - (input_taps - 1) / 2, 1)
        node(unit, f"$a_{{t-{lag}}}$" if lag else "$a_t$", 1)
        for tap in range(input_taps):
            axes.plot((-lag - tap, unit[0]), (0, 1), color="#d8d8d8" if lag else INK, lw=0.8)
        _arrow(axes, unit, output, shrink=17 * scale)
    node(output, r"$\hat x_{t+1}$", 2)
    axes.text(0.7, 0.5, f"Input taps $u_{{jk}}$: {input_taps}", va="center")
    axes.text(0.7, 1.5, f"Output taps $v_{{jk}}$: {output_taps}", va="center")
    axes.set(xlim=(0.3 - lags, 0.6), ylim=(-0.3, 2.3))
    axes.axis("off")
    return figure


def like_directions(axes: Axes, values: Floats, size: int, *, least_cosine: float = 0.95) -> None:
    """Mark the windows whose direction is like the first peak's (pattern a), and like the first trough's (b)."""
    windows = np.lib.stride_tricks.sliding_window_view(values, size)
    steps = np.diff(windows)
    directions = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    early = windows[: 4 * size]
    bulge = early[:, size // 2] - (early[:, 0] + early[:, -1]) / 2
    axes.plot(values, ".-", color=GREY)
    for name, model, shade, marker in (("a", bulge.argmax(), PALETTE[0], "o"), ("b", bulge.argmin(), PALETTE[1], "s")):
        cosines = directions @ directions[model]
        for start in np.flatnonzero(cosines >= least_cosine):
            times = start + np.arange(size)
            axes.plot(times, windows[start], color=shade, marker=marker, lw=2, label=f"Pattern {name}")


def window_pair(axes: Axes, match: Matches, truth: Floats) -> None:
    """For a series with one missing value: the target, its reference, the shifted copy, and what was hidden."""
    offsets, target, reference = _windows(match)
    middle = abs(offsets) <= 1
    place = match.start[0]
    axes.plot(offsets, target, "o-", color=INK, label=r"Target $\mathbf{v}_\tau$")
    axes.plot(offsets, reference, "^--", color=PALETTE[2], label=r"Reference $\mathbf{v}_q$")
    axes.plot(0, truth[place], "o", mfc="none", mec=INK, ms=11, label="Hidden value")
    copy = match.values[place + offsets[middle]]
    axes.plot(offsets[middle], copy, "--D", color=colour("wdc"), markevery=[1], label="Shifted copy (WDC)", zorder=1.9)
    axes.set(xticks=offsets, xlabel="Steps from the missing value")


def shifts(axes: Axes, match: Matches) -> None:
    """Add theta_l and theta_r to a `window_pair`. Their names stand above the plot, where no line can cross them."""
    offsets, target, reference = _windows(match)
    for side, name in ((-1, r"\theta_l"), (1, r"\theta_r")):
        (at,) = np.flatnonzero(offsets == side)
        arrow = {"arrowstyle": "-|>", "color": PALETTE[0], "lw": 1.6, "shrinkB": 3}
        axes.annotate("", (side, target[at]), (side, reference[at]), arrowprops=arrow)
        axes.axvline(side, color=PALETTE[0], lw=0.6, ls=":", zorder=1.8)
        text = f"${name} = {target[at] - reference[at]:.2f}$"
        axes.text(side, 1.02, text, transform=axes.get_xaxis_transform(), ha="center", color=PALETTE[0], size=11)


def spline_across(axes: Axes, match: Matches) -> None:
    """Add to a `window_pair` the cubic spline through all the readings, and its value at the gap."""
    times = np.arange(len(match.values)) - match.start[0]
    spline = CubicSpline(times[times != 0], match.values[times != 0])
    between = np.linspace(-1, 1, 51)
    axes.plot(between, spline(between), markevery=[len(between) // 2], zorder=1.9, **look("spline"))


def _windows(match: Matches) -> tuple[Ints, Floats, Floats]:
    """The steps from the one missing value, and the target's and the reference's values there."""
    offsets = np.arange(-match.flank[0], match.flank[0] + 1)
    padded = np.pad(match.values, match.flank[0], constant_values=np.nan)  # a window may pass an end of the series
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(offsets))
    target = np.where(offsets == 0, np.nan, windows[match.start[0]])
    return offsets, target, windows[match.reference[0]]


def _arrow(axes: Axes, source: tuple[float, float], target: tuple[float, float], shrink: float = 0) -> None:
    axes.annotate(
        "", target, source, arrowprops={"arrowstyle": "->", "color": GREY, "shrinkA": shrink, "shrinkB": shrink}
    )
