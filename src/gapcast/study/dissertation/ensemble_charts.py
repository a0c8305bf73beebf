"""The charts and tables of chapter 3."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gapcast.arrays import Floats
from gapcast.study.charts import RATE_LABEL, intervals_by_method, log_axis, mean_and_half_width
from gapcast.study.dissertation.claims import beats
from gapcast.study.style import INK, colour, label, legend, look, panels
from gapcast.study.tables import starred

GROUP_WIDTH = 0.7  # of the distance between two rates


def performance(runs: pd.DataFrame, ensemble: str, members: list[str]) -> Figure:
    """For each series, P_d by missing rate, and beside it each member's excess error over all rates."""
    by_series = runs.groupby("series", sort=False)
    figure, grid = panels(2 * len(by_series), height=2.5, width_ratios=[3.2, 1])
    for left, right, letter, (title, rows) in zip(grid[::2], grid[1::2], ascii_lowercase, by_series, strict=False):
        p_d = rows.pivot(index=["rate", "run"], columns="method", values="p_d")
        _p_d_by_rate(left, p_d, ensemble, members)
        left.set_title(f"({letter}) {title}")
        excess = 100 * np.expm1(effects_against(p_d, ensemble, members))
        intervals_by_method(right, excess[::-1])
        right.axvline(0, color=colour(ensemble), lw=1.2)
        right.set(title="All rates", xlabel="MSE above the ensemble's (%)")
        right.tick_params("y", labelsize=7.5)
    legend(figure, columns=7, columnspacing=0.9, handlelength=1.1, handletextpad=0.4)
    return figure


def ensemble_weights(weights: pd.DataFrame) -> Figure:
    """Each member's mean evolved weight by missing rate, with its 95% interval; a panel per series."""
    by_series = weights.groupby("series", sort=False)
    figure, rows = panels(len(by_series), columns=1, height=2.3)
    for axes, letter, (title, same) in zip(rows, ascii_lowercase, by_series, strict=False):
        places = _grouped_by_rate(axes, same)
        width = GROUP_WIDTH / same.shape[1]
        for member, at in places.items():
            mean, half = mean_and_half_width(same[member])
            axes.bar(at, mean, width, color=colour(member), label=label(member), ec="w", lw=0.5)
            axes.errorbar(at, mean, half, fmt="none", ecolor=INK, elinewidth=0.6)
        axes.axhline(1 / same.shape[1], color=INK, lw=0.7, ls="--", label="Threshold, 1/N")
        axes.set(title=f"({letter}) {title}", ylabel="Evolved weight (share)", ylim=(0, None))
    legend(figure, columns=7, columnspacing=0.9, handlelength=1.1, handletextpad=0.4)
    return figure


def effects_against(errors: pd.DataFrame, proposed: str, rivals: Sequence[Any]) -> pd.DataFrame:
    """By rival: the `effect`, log(its error / the proposed method's), with its 95% interval from `low` to `high`."""
    findings = [beats(errors, proposed, rival) for rival in rivals]
    return pd.DataFrame(findings, index=rivals)[["effect", "low", "high"]]


def excess_as_shown(table: pd.DataFrame, index: str) -> pd.DataFrame:
    """A table of `relative_excess` under a reader's headings. The star is on each series' strongest rival."""
    shown = table.set_axis([index, "SD over runs", "Mean log ratio"], axis=1)
    by_series = shown["Mean log ratio"].groupby("series", sort=False, group_keys=False)
    shown["Mean log ratio"] = by_series.apply(starred)
    return shown.rename(index=label, level="method").rename_axis(["Series", "Rival"])


def _p_d_by_rate(axes: Axes, p_d: pd.DataFrame, ensemble: str, members: list[str]) -> None:
    """Points, since P_d lies on both sides of 1 and a bar's length would not say which is better.

    Runs differ far more than methods do, so a member's whisker is the interval of its paired ratio to the ensemble.
    """
    means = p_d.groupby("rate").mean()
    places = _grouped_by_rate(axes, p_d[members])
    for member, at in places.items():
        _, relative_half = mean_and_half_width(np.log(p_d[member] / p_d[ensemble]))
        axes.errorbar(at, means[member], means[member] * relative_half, ls="none", ms=5, elinewidth=0.9, **look(member))
    groups = np.arange(len(means))
    left, right = groups - GROUP_WIDTH / 2, groups + GROUP_WIDTH / 2
    axes.hlines(means[ensemble], left, right, color=colour(ensemble), lw=2.5, label=label(ensemble))
    axes.axhline(1, color=INK, lw=0.7, ls=":")
    axes.set_ylabel("$P_d$ (lower is better)")
    if means[members].max(axis=None) > 8:
        log_axis(axes)
        axes.set_ylabel("$P_d$ (lower is better; log scale)")


def _grouped_by_rate(axes: Axes, table: pd.DataFrame) -> dict[str, Floats]:
    """Lay out the x axis with a group for each missing rate, and return each column's place in every group."""
    rates = sorted(table.index.unique("rate"))
    groups = np.arange(len(rates))
    axes.set_xticks(groups, [f"{rate:g}" for rate in rates])
    axes.set_xlabel(RATE_LABEL)
    axes.grid(False, axis="x")
    width = GROUP_WIDTH / table.shape[1]
    first = groups - GROUP_WIDTH / 2 + width / 2
    return {column: first + place * width for place, column in enumerate(table)}
