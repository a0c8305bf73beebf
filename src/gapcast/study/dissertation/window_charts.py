"""The charts of WDC's window-size study."""

from collections.abc import Mapping
from string import ascii_lowercase

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gapcast.imputers.wdc import FLANKS
from gapcast.study.board import Board
from gapcast.study.charts import log_axis
from gapcast.study.dissertation.claims import beats
from gapcast.study.record import Record
from gapcast.study.style import GREY, INK, colour, legend, panels

SIZE_LABEL = "Window size K (values)"
EXACT = 1e-12  # of the series' variance
LOWEST_SHOWN = 0.01  # matches closer than this quantile are drawn at it, or a few exact ones would flatten the rest


def rate_colours(rates: pd.Series) -> dict[float, tuple[float, ...]]:
    """Dark for few missing values, light for many."""
    levels = sorted(rates.unique())
    return dict(zip(levels, map(tuple, mpl.colormaps["viridis"](np.linspace(0, 0.8, len(levels)))), strict=True))


def reference_errors(
    axes: Axes, gaps: pd.DataFrame, record: Record, colours: Mapping[float, tuple[float, ...]]
) -> None:
    """A point per gap, spread sideways within its size so that the crowd shows, and the median at each size."""
    errors = gaps["reference_mse"]
    errors = errors.clip(lower=errors[errors > EXACT * record.values.var()].quantile(LOWEST_SHOWN))
    size = float(np.clip(100 / np.sqrt(len(gaps)), 2.5, 5)) * min(1.0, 0.4 + axes.get_position().width)
    for place, (rate, rows) in enumerate(by_rate := gaps.groupby("rate")):
        sideways = 1.5 * ((place + np.linspace(0, 1, len(rows))) / len(by_rate) - 0.5)
        shown = errors[rows.index]
        axes.plot(rows["size"] + sideways, shown, "o", ms=size * 0.7, mew=0, color=colours[rate], label=f"{rate:g}%")
    axes.plot(errors.groupby(gaps["size"]).median(), color=colour("wdc"), label="Median")
    axes.set(xlabel=SIZE_LABEL, xticks=range(5, 42, 4), xlim=(3, 43), yscale="log")
    axes.set_ylabel(f"Reference MSE, {record.squared_unit}")


def reference_sheet(gaps: pd.DataFrame, record: Record) -> Figure:
    """The scatters of one series side by side, a panel per rate."""
    colours = rate_colours(gaps["rate"])
    figure, sheet = panels(len(colours), columns=4, height=1.8, sharey=True)
    for axes, (rate, rows) in zip(sheet, gaps.groupby("rate"), strict=True):
        reference_errors(axes, rows, record, colours)
        axes.set(title=f"{rate:g}% missing", xlabel="", ylabel="", xticks=range(5, 42, 12))
    figure.supxlabel(SIZE_LABEL, size=9)
    figure.supylabel(f"Reference MSE, {record.squared_unit}", size=9)
    figure.suptitle(record.title)
    return figure


def wins_by_size(wins: pd.DataFrame) -> Figure:
    """q, the gaps won by each size (a column each), as a mean over runs; a panel per series and a line per rate."""
    colours, by_series = rate_colours(wins.index.to_frame()["rate"]), wins.groupby("series", sort=False)
    figure, grid = panels(len(by_series), height=2.6)
    for axes, letter, (title, rows) in zip(grid, ascii_lowercase, by_series, strict=False):
        for rate, q in rows.groupby("rate").mean().iterrows():
            axes.plot(q, marker=".", color=colours[rate], label=f"{rate:g}% missing")
        axes.set(title=f"({letter}) {title}", xlabel=SIZE_LABEL, ylabel="Gaps won, q (count)", ylim=(0, None))
        axes.set_xticks(wins.columns[:: -(-len(wins.columns) // 10)])
    legend(figure, columns=7, columnspacing=0.8, handlelength=1.2)
    return figure


def errors_by_size(errors: pd.DataFrame, sizes: list[int], ranges: Mapping[str, tuple[int, int]]) -> Figure:
    """The true error of each fixed size, relative to the varied window's on the same mask, with its 95% interval."""
    by_series = errors.groupby("series", sort=False)
    figure, grid = panels(len(by_series), height=2.6)
    for axes, (title, rows) in zip(grid, by_series, strict=True):
        mean, low, high = np.exp([beats(rows, "wdc", size)[:3] for size in sizes]).T
        smallest, largest = ranges[str(title)]
        axes.axvspan(smallest - 1, largest + 1, color="#eeeeee", zorder=0, label="Appropriate range")
        axes.fill_between(sizes, low, high, color=GREY, alpha=0.4, lw=0)
        axes.plot(sizes, mean, "s-", ms=3, color=INK, label="Fixed size")
        axes.axhline(1, color=colour("wdc"), label="WDC, varied sizes")
        if mean.max() > 4 * mean.min():
            log_axis(axes)
        axes.set(title=title, xlabel=SIZE_LABEL, ylabel="MSE / WDC's MSE", xticks=range(5, 42, 4))
    legend(figure)
    return figure


def wins_table(board: Board, method: str = "wdc") -> pd.DataFrame:
    """The gaps won, with a row per mask and a column per size, from a benchmark in which WDC counted them."""
    rows = board.where(method=method).trials.set_index(["series", "gaps", "rate", "run"])["wins"]
    wins = pd.DataFrame(rows.tolist(), rows.index).iloc[:, min(FLANKS) :]
    return wins.rename(columns=lambda flank: 2 * flank + 1).rename_axis(columns="size")
