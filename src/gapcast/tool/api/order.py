"""Keep a day's least under its greatest: an order that two columns' readings keep holds for their estimates too."""

from dataclasses import replace

import numpy as np

from gapcast.arrays import Bools, Floats
from gapcast.gaps import hide
from gapcast.tool.api.summary import Column

MOST_EXCEPTIONS = 0.01  # the share of the readings that may break an order, as slips of the pen do
FEWEST_CROSSINGS, TIMES_AS_OFTEN = 3, 10


def in_order(columns: list[Column], *, forecasting: bool = False) -> list[Column]:
    """Move the estimates that break an order just far enough. An interval only ever grows, to hold its value."""
    ordered = [i for i, column in enumerate(columns) if column.quantity.name in ("level", "amount")]
    if len(ordered) < 2:
        return columns
    readings = np.array([hide(columns[i].readings, columns[i].estimate.set_aside) for i in ordered])
    values = np.array([columns[i].estimate.values for i in ordered])
    supplied = ~np.isnan(values) if forecasting else np.array([columns[i].filled for i in ordered])
    # A reading that was set aside holds no other column back.
    trusted = values.copy() if forecasting else np.where(supplied, values, readings)

    def crossing(low: int, high: int, moving: int) -> Bools:
        crosses = supplied[moving] & (trusted[low] > trusted[high])
        return crosses if crosses.any() and _are_tied(readings[low], readings[high]) else np.zeros_like(crosses)

    # Raising from the lowest column up, and then lowering from the highest down, settles a chain of any length.
    pairs = _ordered_pairs(readings)
    for low, high in pairs:
        np.copyto(trusted[high], trusted[low], where=crossing(low, high, moving=high))
    for low, high in reversed(pairs):
        np.copyto(trusted[low], trusted[high], where=crossing(low, high, moving=low))

    moved = dict(zip(ordered, np.where(supplied, trusted, values), strict=True))
    return [_with_values(column, moved[i]) if i in moved else column for i, column in enumerate(columns)]


def _ordered_pairs(readings: Floats) -> list[tuple[int, int]]:
    """Each pair of rows of which the first is hardly ever above the second. Pairs with a lower first row come first."""
    above = np.array([np.count_nonzero(row > readings, axis=1) for row in readings])
    is_under = above < MOST_EXCEPTIONS * (above + above.T)
    lowest_first = np.argsort(is_under.sum(axis=0) - is_under.sum(axis=1), kind="stable")
    return [(int(low), int(high)) for low in lowest_first for high in np.flatnonzero(is_under[low])]


def _are_tied(low: Floats, high: Floats) -> bool:
    """Whether the order holds between readings of one time, but not between those of different times.

    Two series that merely lie apart fail that test. So does one that is catching up with the other, since it passes
    only the other's earlier readings.
    """
    unpaired = np.flatnonzero(np.isnan(low + high))
    low, high = hide(low, unpaired), hide(high, unpaired)
    exceptions = np.count_nonzero(low > high)
    lags = 2 ** np.arange(int(np.log2(len(low))))
    over_earlier = max((np.count_nonzero(low[lag:] > high[:-lag]) for lag in lags), default=0)
    over_later = max((np.count_nonzero(low[:-lag] > high[lag:]) for lag in lags), default=0)
    return bool(min(over_earlier, over_later) >= FEWEST_CROSSINGS + TIMES_AS_OFTEN * exceptions)


def _with_values(column: Column, values: Floats) -> Column:
    estimate = column.estimate
    values = np.where(values == estimate.values, values, np.clip(values, *column.quantity.limits.pair))
    if np.array_equal(values, estimate.values, equal_nan=True):
        return column
    moved = replace(
        estimate,
        values=values,
        lower=np.minimum(estimate.lower, values),
        upper=np.maximum(estimate.upper, values),
        unrestored=estimate.as_modelled,
    )
    return replace(column, estimate=moved)
