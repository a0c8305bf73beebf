"""The charts of WDC's window-size study."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise
from string import ascii_lowercase

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from gapcast.imputers.wdc import FLANKS
from gapcast.study.board import Board
from gapcast.study.charts import log_axis
from gapcast.study.dissertation.ensemble_charts import effects_against
from gapcast.study.record import Record
from gapcast.study.style import GREY, INK, MARKERS, colour, legend, panels

Colours = Mapping[float, str]  # by missing rate
SIZE_LABEL = "Window size K (values)"
SHADE = "#eeeeee"
EXACT = 1e-12  # of the series' variance
LOWEST_SHOWN = 0.01  # matches closer than this quantile are drawn at it, or a few exact ones would flatten the rest


def rate_colours(rates: pd.Series) -> Colours:
    """Dark for few missing values, light for many."""
    levels = sorted(rates.unique())
    shades = mpl.colormaps["viridis"](np.linspace(0, 0.8, len(levels)))
    return {rate: to_hex(shade) for rate, shade in zip(levels, shades, strict=True)}


def size_axis(axes: Axes, sizes: Sequence[int], *, most_ticks: int = 10) -> None:
    """An x axis for these window sizes, with a tick at the largest."""
    every = math.ceil(len(sizes) / most_ticks)
    ticks = sorted(sizes[::-every])
    axes.set(xlabel=SIZE_LABEL, xticks=ticks, xlim=(sizes[0] - 2, sizes[-1] + 2))


def reference_errors(axes: Axes, gaps: pd.DataFrame, record: Record, sizes: Sequence[int], colours: Colours) -> None:
    """A point per gap, spread sideways within its size so that the crowd shows, and the median at each size."""
    errors = gaps["reference_mse"]
    inexact = errors[errors > EXACT * record.values.var()]
    errors = errors.clip(lower=inexact.quantile(LOWEST_SHOWN))
    dot = float(np.clip(70 / np.sqrt(len(gaps)), 1.75, 3.5))  # smaller in a crowd
    dot *= min(1.0, 0.4 + axes.get_position().width)  # and in a narrow panel
    by_rate = gaps.groupby("rate")
    lanes = np.linspace(-0.75, 0.75, len(by_rate) + 1)
    for (rate, rows), (left, right) in zip(by_rate, pairwise(lanes), strict=True):
        across = rows["size"] + np.linspace(left, right, len(rows))
        axes.plot(across, errors[rows.index], "o", ms=dot, mew=0, color=colours[rate], label=f"{rate:g}%")
    axes.plot(errors.groupby(gaps["size"]).median(), color=colour("wdc"), label="Median")
    size_axis(axes, sizes)
    axes.set(ylabel=f"Reference MSE, {record.squared_unit}", yscale="log")


def reference_sheet(gaps: pd.DataFrame, record: Record, sizes: Sequence[int]) -> Figure:
    """The scatters of one series side by side, a panel per rate."""
    colours = rate_colours(gaps["rate"])
    figure, sheet = panels(len(colours), columns=4, height=1.8, sharey=True)
    for axes, (rate, rows) in zip(sheet, gaps.groupby("rate"), strict=True):
        reference_errors(axes, rows, record, sizes, colours)
        size_axis(axes, sizes, most_ticks=4)
        axes.set(title=f"{rate:g}% missing", xlabel="", ylabel="")
    figure.supxlabel(SIZE_LABEL, size=9)
    figure.supylabel(f"Reference MSE, {record.squared_unit}", size=9)
    figure.suptitle(record.title)
    return figure


def wins_by_size(wins: pd.DataFrame) -> Figure:
    """A scatter of q, the gaps won by each size (a column each), as a mean over runs; a panel per series.

    The largest size is set apart, since it also wins for the larger sizes that were not tried.
    """
    sizes = list(wins.columns)
    largest = sizes[-1]
    colours = rate_colours(wins.index.to_frame()["rate"])
    by_series = wins.groupby("series", sort=False)
    figure, grid = panels(len(by_series), height=2.6)
    for axes, letter, (title, rows) in zip(grid, ascii_lowercase, by_series, strict=False):
        means = rows.groupby("rate").mean()
        for (rate, q), marker in zip(means.iterrows(), cycle(MARKERS)):
            axes.plot(q, ls="none", marker=marker, ms=3.5, mew=0, color=colours[rate], label=f"{rate:g}% missing")
        axes.axvspan(largest - 1, largest + 2, color=SHADE, zorder=0)
        size_axis(axes, sizes)
        axes.set_xticklabels([f"{size}\nor more" if size == largest else f"{size}" for size in axes.get_xticks()])
        axes.set(title=f"({letter}) {title}", ylabel="Gaps won, q (count)", ylim=(0, None))
    legend(figure, columns=7, columnspacing=0.8, handlelength=1.2, handletextpad=0.3, markerscale=1.6)
    return figure


def errors_by_size(errors: pd.DataFrame, sizes: list[int], ranges: Mapping[str, tuple[int, int]]) -> Figure:
    """The true error of each fixed size, relative to the varied window's on the same mask, with its 95% interval."""
    by_series = errors.groupby("series", sort=False)
    figure, grid = panels(len(by_series), height=2.6)
    for axes, (title, rows) in zip(grid, by_series, strict=True):
        ratios = np.exp(effects_against(rows, "wdc", sizes))
        smallest, largest = ranges[str(title)]
        axes.axvspan(smallest - 1, largest + 1, color=SHADE, zorder=0, label="Appropriate range")
        axes.fill_between(sizes, ratios["low"], ratios["high"], color=GREY, alpha=0.4, lw=0)
        axes.plot(sizes, ratios["effect"], "s-", ms=3, color=INK, label="Fixed size")
        axes.axhline(1, color=colour("wdc"), label="WDC, varied sizes")
        if ratios["effect"].max() > 4 * ratios["effect"].min():
            log_axis(axes)
        size_axis(axes, sizes)
        axes.set(title=title, ylabel="MSE / WDC's MSE")
    legend(figure)
    return figure


def wins_table(board: Board, method: str = "wdc", *, smallest_flank: int = min(FLANKS)) -> pd.DataFrame:
    """The gaps won, with a row per mask and a column per size, from a benchmark in which WDC counted them."""
    counts = board.where(method=method).trials.set_index(["series", "gaps", "rate", "run"])["wins"]
    by_flank = pd.DataFrame(counts.tolist(), counts.index)
    competing = by_flank.loc[:, smallest_flank:]
    return competing.rename(columns=lambda flank: 2 * flank + 1).rename_axis(columns="size")
