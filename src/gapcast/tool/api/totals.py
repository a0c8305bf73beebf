"""Sums by calendar period, with intervals from the draws."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from gapcast.arrays import Floats, Ints
from gapcast.tool.api.draws import Draws
from gapcast.tool.auto.quantities.angle import Angle
from gapcast.tool.auto.quantities.classes import Classes
from gapcast.tool.auto.quantities.counter import Counter
from gapcast.tool.auto.quantities.level import Quantity

PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "MS", "quarter": "QS", "year": "YS"}
MOST_DRAWS, TAIL_DRAWS = 4000, 20  # so many draws should fall beyond each end of an interval


def count_draws(level: float) -> int:
    return int(np.clip(round(2 * TAIL_DRAWS / (1 - level)), 400, MOST_DRAWS))


def count_by_period(index: pd.Index, period: str) -> pd.Series:
    """How many steps each period holds, by the period's label. Periods without a step are left out."""
    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if not isinstance(times, pd.DatetimeIndex):
        raise ValueError("totals go by the calendar, and the rows are not labelled by dates")
    try:
        offset = to_offset(PERIODS.get(period, period))
    except (TypeError, ValueError):
        offset = None
    if offset is None or offset.n < 1:
        raise ValueError(
            f"the period must be {', '.join(PERIODS)} or a pandas frequency such as YS-OCT, not {period!r}"
        )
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


def check_summable(quantities: Sequence[Quantity]) -> None:
    if not any(map(_summable, quantities)):
        raise ValueError(
            "angles and classes have no totals; if these readings can be summed, give the quantity 'level'"
        )


def column_totals(draws: Draws, counts: pd.Series, *, rounded: bool) -> pd.DataFrame:
    column = draws.column
    quantity, starts = column.quantity, (counts.cumsum() - counts).to_numpy()
    total = lower = upper = np.full(len(starts), np.nan)
    if _summable(quantity) and not np.isnan(column.readings).all():
        total = _sums(quantity, column.estimate.values, starts)
        sums, tail = [_sums(quantity, draw, starts) for draw in draws], (1 - draws.level) / 2
        # Weibull's positions make the interval hold its share for any count of draws.
        lower, upper = np.quantile(sums, [tail, 1 - tail], axis=0, method="weibull")
        lower, upper = np.minimum(lower, total), np.maximum(upper, total)
    share = np.add.reduceat(column.filled, starts, dtype=float) / counts
    table = pd.DataFrame({"total": total, "lower": lower, "upper": upper, "share_filled": share, "steps": counts})
    places = dict.fromkeys(["total", "lower", "upper"], column.decimals) | {"share_filled": 4}
    return table.round(places) if rounded else table


def _summable(quantity: Quantity) -> bool:
    """Two classes, such as off and on, add up to the time spent in one."""
    return not isinstance(quantity, Angle) and not (isinstance(quantity, Classes) and len(quantity.codes) > 2)


def _sums(quantity: Quantity, values: Floats, starts: Ints) -> Floats:
    if isinstance(quantity, Counter):
        # What it counted at each step. A false reading counts nothing, and after a reset it counts from zero.
        false = np.isnan(quantity.trusted) & ~np.isnan(quantity.readings)
        values = values[np.maximum.accumulate(np.where(false, np.argmin(false), np.arange(len(values))))]
        rises = np.diff(values, prepend=values[0])
        rises[np.argmax(~np.isnan(values))] = 0
        resets = quantity.tally.resets
        rises[resets] = values[resets]
        values = rises
    return np.add.reduceat(values, starts)
