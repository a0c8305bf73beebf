"""Figures of gaps, fills and forecasts. Readings and estimates differ in both colour and shape."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from gapcast.arrays import Floats, Ints
from gapcast.gaps import find_runs
from gapcast.paper_figure import PaperFigure
from gapcast.tool.api.summary import Column

READING, ESTIMATE = "#33506e", "#d55e00"
MAX_PANELS = 8
MAX_POINTS = 2000  # more than a panel has pixels across


def fonts_for(name: str) -> list[str]:
    """The usual fonts and, for a name in a script that they lack, such as Thai, an installed font that has it."""
    usual = list(plt.rcParams["font.family"])
    lacking = {ord(letter) for letter in name if letter.isprintable()} - set(
        get_font(findfont(FontProperties())).get_charmap()
    )
    fonts = (font for font in fontManager.ttflist if lacking and "Last Resort" not in font.name)
    return usual + next(([font.name] for font in fonts if lacking <= set(get_font(font.fname).get_charmap())), [])


def panels(columns: list[Column], *, height: float = 3.0, **layout: Any) -> tuple[Figure, list[tuple[Column, Any]]]:
    """A figure with a row of axes for each of the first columns."""
    shown = columns[:MAX_PANELS]
    size = (9, 0.6 + height * len(shown) * (1 if len(shown) == 1 else 0.7))
    figure = plt.figure(figsize=size, layout="constrained", FigureClass=PaperFigure)
    rows = figure.subplots(len(shown), squeeze=False, **layout)
    if "inline" in plt.get_backend():
        plt.close(figure)  # a notebook shows the figure returned, and would show an open one again
    if len(shown) < len(columns):
        figure.supxlabel(f"The first {len(shown)} of {len(columns)} columns", fontsize="medium")
    for column, row in zip(shown, rows, strict=True):
        if column.name is not None:
            row[0].set_title(column.title, loc="left", family=fonts_for(column.title), parse_math=False, usetex=False)
        for axes in row:
            axes.spines[["top", "right"]].set_visible(False)
    return figure, list(zip(shown, rows, strict=True))


def time_axis(axes: Axes, index: pd.Index) -> NDArray[Any]:
    """Label the x axis, and give the index as matplotlib can plot it."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.TimedeltaIndex):
        axes.set_xlabel("seconds")
        return index.total_seconds().to_numpy()
    if not isinstance(index, pd.DatetimeIndex):
        return index.to_numpy()
    locator = AutoDateLocator(tz=index.tz)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, tz=index.tz))
    return (index if index.tz is None else index.tz_convert(None)).to_numpy()


def slices(length: int, most: int = MAX_POINTS) -> Ints:
    """Where each of at most `most` equal slices starts."""
    return np.arange(0, length, -(-length // most))


def extremes(x: NDArray[Any], y: Floats) -> tuple[NDArray[Any], Floats]:
    """The least and the greatest value of each slice: a long series looks the same, and keeps its spikes."""
    if len(y) <= 2 * MAX_POINTS:
        return x, y
    starts = slices(len(y))
    return x[starts].repeat(2), np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)]).ravel()


def draw_readings(axes: Axes, x: NDArray[Any], readings: Floats) -> None:
    x, y = extremes(x, readings)
    missing = np.pad(np.isnan(y), 1, constant_values=True)
    # A line alone would not show a reading between two gaps.
    dots = np.ones(len(y), dtype=bool) if len(y) <= 200 else missing[:-2] & missing[2:]
    axes.plot(x, y, color=READING, lw=0.8, marker="o", ms=2, markevery=dots.tolist(), label="observed")


def unbroken(column: Column, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """An angle's interval is drawn on past the end of the dial."""
    values, distance = column.estimate.values, column.quantity.distance
    return values - distance(values, lower), values + distance(values, upper)


def add_legend(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=len(labels), frameon=False)


def drawn_rows(column: Column) -> Ints:
    """All the table's, so that lines break at a night or a closed season. But a coarser grid's readings are joined."""
    own = column.rows
    is_coarser = own is not None and not (own[1:] & own[:-1]).any()
    return np.flatnonzero(own) if own is not None and is_coarser else np.arange(len(column.readings))


def plot_fill(columns: list[Column], index: pd.Index, chosen: slice, level: float) -> Figure:
    figure, rows = panels(columns, sharex=True)
    for column, (axes,) in rows:
        part = np.arange(len(index))[chosen]
        if (drawn := np.isin(part, drawn_rows(column))).any():
            part = part[drawn]
        x, filled = time_axis(axes, index[part]), column.filled[part]
        starts = slices(len(x))
        # The line and the band start from the readings beside a gap, or a gap of one step would have neither.
        near = np.convolve(filled, [True] * 3)[1:-1]
        lower, upper = unbroken(column, column.estimate.lower, column.estimate.upper)
        lower = np.fmin.reduceat(np.where(near, lower[part], np.nan), starts)
        upper = np.fmax.reduceat(np.where(near, upper[part], np.nan), starts)
        draw_readings(axes, x, column.readings[part])
        size = 4 if filled.sum() <= 100 else 2
        estimates = extremes(x, np.where(filled, column.estimate.values[part], np.nan))
        axes.plot(
            *extremes(x, np.where(near, column.estimate.values[part], np.nan)), color=ESTIMATE, lw=0.6, zorder=1.9
        )
        axes.plot(*estimates, color=ESTIMATE, lw=0, marker="D", ms=size, mew=0, label="filled")
        band = f"{100 * level:g}% interval"
        axes.fill_between(x[starts], lower, upper, color=ESTIMATE, alpha=0.25, lw=0, label=band)
    add_legend(figure)
    return figure


def plot_gaps(columns: list[Column], index: pd.Index) -> Figure:
    figure, rows = panels(columns, height=2.4, ncols=2, width_ratios=(3, 2))
    for column, (where, how_long) in rows:
        x, missing = time_axis(where, column.at_own_rows(index)), np.isnan(column.own.readings)
        starts = slices(len(x), 120)
        share = np.add.reduceat(missing, starts) / np.diff(starts, append=len(x))
        edges = np.append(x[starts], x[-1] + (x[-1] - x[max(len(x) - 2, 0)]))
        where.fill_between(edges, np.append(share, 0), step="post", color=ESTIMATE, lw=0)
        where.set(ylabel="values missing", ylim=(0, 1.05 * share.max() or 1))
        where.yaxis.set_major_formatter(PercentFormatter(1))
        draw_gap_lengths(how_long, *find_runs(missing))
    return figure


def draw_gap_lengths(axes: Axes, starts: Ints, ends: Ints) -> None:
    """Counts in classes that double: 1, 2, 3-4, 5-8, ..."""
    counts = np.bincount(np.ceil(np.log2(ends - starts)).astype(np.int64), minlength=3)
    names = [str(2**power) if power < 2 else f"{2 ** (power - 1) + 1}–{2**power}" for power in range(len(counts))]
    bars = axes.bar(names, counts, color=READING)
    axes.bar_label(bars, [f"{count:,}" if count else "" for count in counts], fontsize="small")
    axes.set(xlabel="length of gap, in steps", ylabel="gaps", ylim=(0, 1.15 * max(counts.max(), 1)))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if len(names) > 6:
        plt.setp(axes.get_xticklabels(), rotation=45, ha="right", rotation_mode="anchor", fontsize="small")


def plot_forecast(columns: list[Column], history: pd.Index, future: pd.Index, level: float) -> Figure:
    figure, rows = panels(columns, sharex=True)
    for column, (axes,) in rows:
        last_reading = len(history) - 1 - int(np.argmax(~np.isnan(column.readings[::-1])))
        start = max(last_reading - max(4 * len(future), 60), 0)
        before = drawn_rows(column)
        after = np.arange(len(future))
        if len(before) < len(history):
            after = after[~np.isnan(column.estimate.values)]
        before = before[before >= start]
        x = time_axis(axes, history[before].append(future[after]))
        past, ahead = x[: len(before)], x[len(before) :]
        draw_readings(axes, past, column.readings[before])
        marker = "D" if len(ahead) <= 60 else ""
        axes.plot(ahead, column.estimate.values[after], color=ESTIMATE, lw=1.2, marker=marker, ms=3, label="forecast")
        if len(ahead) == 1:
            ahead = ahead + np.array([-1, 1]) * (ahead - past[-1]) / 3
        bands = [*column.estimate.other_bands.items(), (level, (column.estimate.lower, column.estimate.upper))]
        for rank, (share, (lower, upper)) in enumerate(bands):
            shade, name = ("#eeb488", "#f5d0b4", "#fbe9dc")[rank], f"{100 * share:g}% interval"
            lower, upper = unbroken(column, lower, upper)
            axes.fill_between(ahead, lower[after], upper[after], color=shade, lw=0, zorder=1.9 - rank / 10, label=name)
    add_legend(figure)
    return figure
