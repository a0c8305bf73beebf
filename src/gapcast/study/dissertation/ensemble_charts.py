"""The charts and tables of chapter 3."""

from collections.abc import Mapping
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gapcast.study.charts import RATE_LABEL, intervals_by_method, log_axis, mean_and_half_width
from gapcast.study.dissertation.claims import beats
from gapcast.study.style import INK, colour, label, legend, panels
from gapcast.study.tables import starred


def performance(runs: pd.DataFrame, ensemble: str, members: list[str]) -> Figure:
    """For each series, P_d by missing rate, and beside it each member's excess error over all rates.

    Runs differ far more than methods do, so a member's whisker is the interval of its paired ratio to the ensemble.
    """
    by_series = runs.groupby("series", sort=False)
    figure, grid = panels(2 * len(by_series), height=2.5, width_ratios=[3.2, 1])
    for left, right, letter, (title, rows) in zip(grid[::2], grid[1::2], ascii_lowercase, by_series, strict=False):
        p_d = rows.pivot(index=["rate", "run"], columns="method", values="p_d")
        means = p_d.groupby("rate").mean()
        halves = {m: means[m] * mean_and_half_width(np.log(p_d[m] / p_d[ensemble]))[1] for m in members}
        _bars(left, means[[*members, ensemble]], halves, base=1)
        left.axhline(1, color=INK, lw=0.7)
        if wide := means[members].max(axis=None) > 8:
            log_axis(left)
        left.set(title=f"({letter}) {title}", ylabel=f"$P_d$ (ratio of MSEs{', log scale' if wide else ''})")
        effects = pd.DataFrame([beats(p_d, ensemble, member)[:3] for member in members], members)
        intervals_by_method(right, 100 * np.expm1(effects[::-1].set_axis(["effect", "low", "high"], axis=1)))
        right.axvline(0, color=colour(ensemble), lw=1.2)
        right.set(title="All rates", xlabel="MSE above the ensemble's (%)")
        right.tick_params("y", labelsize=7.5)
        for line in right.lines:
            line.set_label("_")
    legend(figure, columns=7, columnspacing=0.9, handlelength=1.1, handletextpad=0.4)
    return figure


def ensemble_weights(weights: pd.DataFrame) -> Figure:
    """Each member's mean evolved weight by missing rate, with its 95% interval; a panel per series."""
    by_series = weights.groupby("series", sort=False)
    figure, rows = panels(len(by_series), columns=1, height=2.3)
    for axes, letter, (title, same) in zip(rows, ascii_lowercase, by_series, strict=False):
        _bars(axes, same.groupby("rate").mean(), {member: mean_and_half_width(same[member])[1] for member in same})
        axes.axhline(1 / same.shape[1], color=INK, lw=0.7, ls="--", label="Threshold, 1/N")
        axes.set(title=f"({letter}) {title}", ylabel="Evolved weight (share)", ylim=(0, None))
    legend(figure, columns=7, columnspacing=0.9, handlelength=1.1, handletextpad=0.4)
    return figure


def excess_as_shown(table: pd.DataFrame, index: str) -> pd.DataFrame:
    """A table of `relative_excess` under a reader's headings. The star is on each series' strongest rival."""
    marked = table.iloc[:, 2].groupby("series", sort=False, group_keys=False).apply(starred)
    shown = table.set_axis([index, "SD over runs", "Mean log ratio"], axis=1).assign(**{"Mean log ratio": marked})
    return shown.rename(index=label, level="method").rename_axis(["Series", "Rival"])


def _bars(axes: Axes, means: pd.DataFrame, whiskers: Mapping[str, pd.Series], *, base: float = 0) -> None:
    """A group of bars per missing rate, a bar per method, rising from `base`."""
    width = 0.84 / means.shape[1]
    for place, method in enumerate(means):
        centres = np.arange(len(means)) + (place + 0.5) * width - 0.42
        axes.bar(centres, means[method] - base, width, base, color=colour(method), label=label(method), ec="w", lw=0.5)
        if method in whiskers:
            axes.errorbar(centres, means[method], whiskers[method], fmt="none", ecolor=INK, elinewidth=0.6)
    axes.set_xticks(range(len(means)), [f"{rate:g}" for rate in means.index])
    axes.set_xlabel(RATE_LABEL)
    axes.grid(False, axis="x")
