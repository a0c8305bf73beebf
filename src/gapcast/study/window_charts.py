"""The charts of WDC's window-size study."""

from collections.abc import Mapping

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gapcast.study.charts import log_axis
from gapcast.study.record import Record
from gapcast.study.style import GREY, INK, colour, legend, panels

SIZE_LABEL = "Window size K (values)"
FLOOR = 1e-9  # of the series' variance: where exact matches are drawn on a log axis


def rate_colours(rates: pd.Series) -> dict[float, tuple[float, ...]]:
    """Dark for few missing values, light for many."""
    levels = sorted(rates.unique())
    return dict(zip(levels, map(tuple, mpl.colormaps["viridis"](np.linspace(0, 0.8, len(levels)))), strict=True))


def reference_errors(
    axes: Axes, gaps: pd.DataFrame, record: Record, colours: Mapping[float, tuple[float, ...]]
) -> None:
    """A point per gap, spread sideways within its size so that the crowd shows."""
    floor = FLOOR * record.values.var()
    for place, (rate, rows) in enumerate(by_rate := gaps.groupby("rate")):
        sideways = 1.4 * ((place + np.linspace(0, 1, len(rows))) / len(by_rate) - 0.5)
        errors = rows["reference_mse"].clip(lower=floor)
        axes.plot(rows["size"] + sideways, errors, ".", ms=4.5, mew=0, color=colours[rate], label=f"{rate:g}% missing")
    axes.set(xlabel=SIZE_LABEL, xticks=range(5, 42, 4), xlim=(3, 43), yscale="log")
    axes.set_ylabel(f"Reference MSE ({record.squared_unit})")


def reference_sheet(gaps: pd.DataFrame, record: Record) -> Figure:
    """The scatters of one series side by side, a panel per rate."""
    colours = rate_colours(gaps["rate"])
    figure, sheet = panels(len(colours), columns=4, height=1.8, sharey=True)
    for axes, (rate, rows) in zip(sheet, gaps.groupby("rate"), strict=True):
        reference_errors(axes, rows, record, colours)
        axes.set(title=f"{rate:g}% missing", xlabel="", ylabel="", xticks=range(5, 42, 12))
    figure.supxlabel(SIZE_LABEL, size=9)
    figure.supylabel(f"Reference MSE ({record.squared_unit})", size=9)
    figure.suptitle(record.title)
    return figure


def wins_by_size(wins: pd.DataFrame) -> Figure:
    """q, the gaps won by each size: the mean and one standard deviation over runs."""
    colours, by_series = rate_colours(wins["rate"]), wins.groupby("series", sort=False)
    figure, grid = panels(len(by_series), height=2.6)
    for axes, letter, (title, rows) in zip(grid, "abcdefgh", by_series, strict=False):
        for rate, same in rows.groupby("rate"):
            q = same.groupby("size")["wins"].agg(["mean", "std"])
            axes.errorbar(
                q.index, q["mean"], q["std"], marker=".", elinewidth=0.6, color=colours[rate], label=f"{rate:g}%"
            )
        axes.set(title=f"({letter}) {title}", xlabel=SIZE_LABEL, ylabel="Gaps won, q (count)", xticks=range(5, 42, 4))
    legend(figure, columns=7)
    return figure


def errors_by_size(runs: pd.DataFrame, ranges: Mapping[str, tuple[int, int]]) -> Figure:
    """The true error of each fixed size, relative to the varied window's on the same mask."""
    varied = runs[runs["size"].isna()].set_index(["series", "rate", "run"])["mse"]
    fixed = runs.dropna(subset="size").join(varied.rename("varied"), on=["series", "rate", "run"])
    fixed["log_ratio"] = np.log(fixed["mse"] / fixed["varied"])
    by_series = fixed.groupby("series", sort=False)
    figure, grid = panels(len(by_series), height=2.6)
    for axes, (title, rows) in zip(grid, by_series, strict=True):
        per_run = rows.pivot_table("log_ratio", "run", "size")
        mean, sd = per_run.mean(), per_run.std()
        smallest, largest = ranges[str(title)]
        axes.axvspan(smallest - 1, largest + 1, color="#eeeeee", zorder=0, label="Appropriate range")
        axes.fill_between(mean.index, np.exp(mean - sd), np.exp(mean + sd), color=GREY, alpha=0.4, lw=0)
        axes.plot(np.exp(mean), "s-", ms=3, color=INK, label="Fixed size")
        axes.axhline(1, color=colour("wdc"), label="WDC, varied sizes")
        if np.ptp(mean) > np.log(4):
            log_axis(axes)
        axes.set(title=title, xlabel=SIZE_LABEL, ylabel="MSE / WDC's MSE", xticks=range(5, 42, 4))
    legend(figure)
    return figure
