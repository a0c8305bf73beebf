"""Sums by calendar period, with intervals from the draws."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from gapcast.arrays import Floats
from gapcast.tool.api.draws import Draws
from gapcast.tool.api.summary import Column
from gapcast.tool.auto.quantities.angle import Angle
from gapcast.tool.auto.quantities.classes import Classes
from gapcast.tool.auto.quantities.counter import Counter
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.auto.quantities.resets import could_be_counter

PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "MS", "quarter": "QS", "year": "YS"}
MOST_DRAWS, TAIL_DRAWS = 4000, 20  # so many draws should fall beyond each end of an interval


def count_draws(level: float) -> int:
    return int(np.clip(round(2 * TAIL_DRAWS / (1 - level)), 400, MOST_DRAWS))


def count_by_period(index: pd.Index, period: str) -> pd.Series:
    """How many steps each period holds, by the period's label. Periods without a step are left out."""
    times, offset = _as_times(index), _as_offset(period)
    # Calendar periods differ in length, so one is too short only if it is well under the shortest step.
    wall = times.tz_localize(None)
    if len(times) > 1 and (wall[0] + 2 * offset) - (wall[0] + offset) < 0.8 * (times[1:] - times[:-1]).min():
        raise ValueError(f"the period {period!r} is shorter than a step of the series")
    counts = pd.Series(0, times).resample(offset).size()
    return counts[counts > 0].rename_axis("time")


def fitting_period(index: pd.Index, most: int) -> str:
    """The shortest named period longer than a step of which the record has at most `most`, or else the year.

    It is empty if the rows are not labelled by dates, or are a year or more apart.
    """
    fitting = ""
    for period in PERIODS:
        with suppress(ValueError):
            if (count := len(count_by_period(index, period))) < len(index):
                fitting = period
                if count <= most:
                    break
    return fitting


def check_summable(columns: Sequence[Column]) -> None:
    """A sum and a rise are different quantities, so only the user may choose between them."""
    for column in columns:
        if column.quantity.guessed and could_be_counter(column.readings):
            raise ValueError(
                f"the readings of {column.title!r} hardly ever fall, as a meter's; "
                "give the quantity 'counter' to total how much they rose, or 'level' to sum them"
            )
    if not any(_summable(column.quantity) for column in columns):
        raise ValueError(
            "angles and classes have no totals; if these readings can be summed, give the quantity 'level'"
        )


def period_edges(index: pd.Index, labels: pd.Index, period: str) -> Floats:
    """Where each period begins and the last one ends, in steps from the first. An edge may lie between two steps."""
    times, offset = _as_times(index), _as_offset(period)
    starts = pd.DatetimeIndex(labels[1:])
    if pd.Grouper(freq=offset).closed == "right":  # a week is labelled by its last day
        on_the_wall = starts.tz_localize(None) - offset + pd.Timedelta(days=1)
        starts = on_the_wall.tz_localize(times.tz, nonexistent="shift_forward", ambiguous=np.ones(len(starts), bool))
    steps = np.arange(len(times))
    inner = np.interp(starts.as_unit(times.unit).asi8, times.asi8, steps)
    return np.concatenate([[0], inner, steps[-1:]])


def column_totals(draws: Draws, counts: pd.Series, edges: Floats, *, rounded: bool) -> pd.DataFrame:
    column = draws.column
    quantity, starts = column.quantity, (counts.cumsum() - counts).to_numpy()

    def totals_of(values: Floats) -> Floats:
        if isinstance(quantity, Counter) and not quantity.guessed:
            return _counted(quantity.rises(values), edges)
        return np.add.reduceat(values, starts)

    total = lower = upper = np.full(len(starts), np.nan)
    if _summable(quantity) and not np.isnan(column.readings).all():
        sums, tail = list(map(totals_of, draws)), (1 - draws.level) / 2
        # A class's fill is its likeliest code. Summed, that would leave a machine off through every long gap.
        total = np.mean(sums, axis=0) if isinstance(quantity, Classes) else totals_of(_with_mean_spike(column))
        # Weibull's positions make the interval hold its share for any count of draws.
        lower, upper = np.quantile(sums, [tail, 1 - tail], axis=0, method="weibull")
        lower, upper = np.minimum(lower, total), np.maximum(upper, total)
    share = np.add.reduceat(column.filled, starts, dtype=float) / counts
    table = pd.DataFrame({"total": total, "lower": lower, "upper": upper, "share_filled": share, "steps": counts})
    places = dict.fromkeys(["total", "lower", "upper"], column.decimals) | {"share_filled": 4}
    return table.round(places) if rounded else table


def _with_mean_spike(column: Column) -> Floats:
    """The fills leave out the spikes, of which the gaps hold their share."""
    quantity, estimate = column.quantity, column.estimate
    if not len(estimate.spikes) or isinstance(quantity, Counter | Angle):
        return estimate.values
    return quantity.settle(estimate.values + estimate.spikes.mean())


def _summable(quantity: Quantity) -> bool:
    """Two classes, such as off and on, add up to the time spent in one."""
    unordered = isinstance(quantity, Angle) or (isinstance(quantity, Classes) and len(quantity.codes) > 2)
    return quantity.guessed or not unordered


def _counted(rises: Floats, edges: Floats) -> Floats:
    """A rise that spans an edge is shared by the time on either side."""

    def between_edges(amounts: Floats) -> Floats:
        running = np.append(0, amounts.cumsum())
        return np.diff(np.interp(edges, np.arange(len(running)), running))

    unknown = between_edges(1.0 * np.isnan(rises)) > 0
    return np.where(unknown, np.nan, between_edges(np.nan_to_num(rises)))


def _as_times(index: pd.Index) -> pd.DatetimeIndex:
    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if not isinstance(times, pd.DatetimeIndex):
        raise ValueError("totals go by the calendar, and the rows are not labelled by dates")
    return times


def _as_offset(period: str) -> pd.DateOffset:
    try:
        offset = to_offset(PERIODS.get(period, period))
    except (TypeError, ValueError):
        offset = None
    if offset is None or offset.n < 1:
        raise ValueError(
            f"the period must be {', '.join(PERIODS)} or a pandas frequency such as YS-OCT, not {period!r}"
        )
    return offset
