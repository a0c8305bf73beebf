"""Charts that several notebooks draw."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from scipy import stats

from gapcast.arrays import Floats
from gapcast.study.indices import fill_scores
from gapcast.study.style import GREY, INK, METHODS, colour, label, look, panels
from gapcast.study.tables import number
from gapcast.study.verdicts import TAIL

RATE_LABEL = "Missing values (%)"


def lines(axes: Axes, errors: pd.DataFrame) -> None:
    """Each method's mean by rate, with its 95% interval over runs. Hollow markers let equal methods show through."""
    rates = errors.index.unique("rate")
    places = np.arange(errors.shape[1])
    shifts = 0.012 * np.ptp(rates) * (places - places.mean())  # sideways, so that the intervals do not hide each other
    for shift, method, dashes in zip(shifts, errors, cycle(["-", "--", ":"])):
        mean, half = mean_and_half_width(errors[method])
        axes.errorbar(mean.index + shift, mean, half, ls=dashes, mfc="none", elinewidth=0.7, **look(method))
    axes.set(xticks=rates, xlabel=RATE_LABEL)


def mean_and_half_width(values: pd.Series) -> tuple[pd.Series, pd.Series]:
    """By rate, the mean over runs and half the width of its 95% interval."""
    by_rate = values.groupby("rate")
    return by_rate.mean(), by_rate.sem() * stats.t.isf(TAIL, by_rate.size() - 1)


def intervals_by_method(axes: Axes, table: pd.DataFrame) -> None:
    """A row for each method in the index, from the bottom up: its `effect`, on a line from `low` to `high`."""
    for place, (method, row) in enumerate(table.iterrows()):
        axes.hlines(place, row["low"], row["high"], color=colour(str(method)), lw=1.5)
        axes.plot(row["effect"], place, ms=7, **look(str(method)))
    axes.set_yticks(range(len(table)), [label(method) for method in table.index], parse_math=False)
    axes.set_ylim(-0.6, len(table) - 0.4)


def log_axis(axes: Axes) -> None:
    """A logarithmic y axis with plain numbers, readable over a narrow range too. Call it after drawing."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    steps: tuple[float, ...]  # the ticks within each power of ten
    if high / low > 300:
        steps = (1,)
    elif high / low > 8:
        steps = (1, 2, 5)
    else:
        steps = (1, 1.5, 2, 3, 4, 5, 7)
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
        axes.plot(hidden, filled[hidden], linestyle="none", mec=INK, mew=0.3, **look(method))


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
