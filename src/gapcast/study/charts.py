"""Charts of tidy per-run results that several notebooks draw. Each shows the mean and one standard deviation."""

from collections.abc import Mapping
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from gapcast.arrays import Floats
from gapcast.study.indices import fill_scores
from gapcast.study.output import number
from gapcast.study.style import GREY, INK, METHODS, colour, label, legend, look, panels

RATE_LABEL = "Missing values (%)"


def lines(axes: Axes, runs: pd.DataFrame, y: str = "mse", *, x: str = "rate") -> None:
    """A line per method, each moved a little sideways so that equal methods do not hide each other."""
    by_method = runs.groupby("method", sort=False)
    shifts = 0.004 * np.ptp(runs[x].to_numpy()) * (2 * np.arange(len(by_method)) - len(by_method) + 1)
    for shift, (method, rows) in zip(shifts, by_method, strict=True):
        summary = rows.groupby(x)[y].agg(["mean", "std"])
        axes.errorbar(
            summary.index + shift, summary["mean"], summary["std"], capsize=2, elinewidth=0.7, **look(str(method))
        )
    axes.set_xticks(runs[x].unique())
    axes.set_xlabel(RATE_LABEL if x == "rate" else x)


def bars(axes: Axes, runs: pd.DataFrame, y: str, *, base: float = 0) -> None:
    """A group of bars per missing rate, a bar per method, rising from `base`."""
    methods, rates = runs["method"].unique(), runs["rate"].unique()
    width = 0.84 / len(methods)
    for place, method in enumerate(methods):
        summary = runs[runs["method"] == method].groupby("rate", sort=False)[y].agg(["mean", "std"])
        centres = np.arange(len(rates)) + (place + 0.5) * width - 0.42
        axes.bar(
            centres, summary["mean"] - base, width, base, color=colour(method), label=label(method), ec="w", lw=0.5
        )
        axes.errorbar(centres, summary["mean"], summary["std"], fmt="none", ecolor=INK, elinewidth=0.6)
    axes.set_xticks(range(len(rates)), [f"{rate:g}" for rate in rates])
    axes.set_xlabel(RATE_LABEL)
    axes.grid(False, axis="x")


def log_axis(axes: Axes) -> None:
    """A logarithmic y axis with plain numbers, readable over a narrow range too. Call it after drawing."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    steps = (1,) if high / low > 300 else (1, 2, 5) if high / low > 8 else (1, 1.5, 2, 3, 4, 5, 7)
    axes.yaxis.set_major_locator(LogLocator(subs=steps))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def fills_in_time(axes: Axes, truth: Floats, gappy: Floats, fills: Mapping[str, Floats], span: slice) -> None:
    """Readings as dots, hidden values as rings, and each method's fill in its own colour and marker."""
    times = np.arange(len(truth))[span]
    hidden = times[np.isnan(gappy[span])]
    axes.plot(times, truth[span], color="#c8c8c8", zorder=1)
    axes.plot(times, gappy[span], ".", color=INK, label="Reading")
    axes.plot(hidden, truth[hidden], "o", mfc="none", mec=INK, ms=8, label="Hidden value")
    for method, filled in fills.items():
        axes.plot(hidden, filled[hidden], linestyle="none", **look(method))


def filled_against_true(truth: Floats, gappy: Floats, fills: Mapping[str, Floats], unit: str) -> Figure:
    """A scatter of the hidden values for each fill."""
    hidden = np.isnan(gappy)
    figure, scatters = panels(len(fills), height=2.6, sharex=True, sharey=True)
    for axes, (method, filled) in zip(scatters, fills.items(), strict=True):
        shade = colour(method) if method in METHODS else GREY
        axes.plot(truth[hidden], filled[hidden], ".", color=shade, ms=3)
        axes.axline((truth.mean(), truth.mean()), slope=1, color=INK, lw=0.6)
        scores = fill_scores(filled, gappy, truth)
        title = f"{label(method)}: MSE {number(scores['mse'])}, CORR {scores['corr']:.3f}"
        axes.set(title=title, xlabel=f"True ({unit})", ylabel=f"Filled ({unit})")
    return figure


def performance(runs: pd.DataFrame, methods: list[str]) -> Figure:
    """P_d by missing rate, a panel per series. Bars rise or fall from 1, the reference network."""
    by_series = runs[runs["method"].isin(methods)].groupby("series", sort=False)
    figure, rows = panels(len(by_series), columns=1, height=2.5)
    for axes, letter, (title, same) in zip(rows, ascii_lowercase, by_series, strict=False):
        bars(axes, same, "p_d", base=1)
        axes.axhline(1, color=INK, lw=0.7)
        if same["p_d"].max() > 20:
            log_axis(axes)
        axes.set(
            title=f"({letter}) {title}", ylabel=f"$P_d$ (ratio of MSEs{', log scale' * (axes.get_yscale() == 'log')})"
        )
    legend(figure, columns=4)
    return figure


def ensemble_weights(weights: pd.DataFrame) -> Figure:
    """Each member's evolved weight by missing rate, a panel per series."""
    by_series = weights.groupby("series", sort=False)
    figure, rows = panels(len(by_series), columns=1, height=2.3)
    for axes, letter, (title, same) in zip(rows, ascii_lowercase, by_series, strict=False):
        bars(axes, same, "weight")
        axes.axhline(1 / same["method"].nunique(), color=INK, lw=0.7, ls="--", label="Threshold, 1/N")
        axes.set(title=f"({letter}) {title}", ylabel="Evolved weight (share)", ylim=(0, None))
    legend(figure, columns=4)
    return figure
