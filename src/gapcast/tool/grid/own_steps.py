"""The steps of a table that are one column's own: an hourly meter's among quarter hours, or a season's in the year."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from gapcast.arrays import Bools, Ints
from gapcast.gaps import find_runs, gap_lengths
from gapcast.tool.grid.kinds import CHANCE, FEWEST_DAYS
from gapcast.tool.grid.rules import DAY, ticks_in

LEAST_LEFT_OUT = 0.1  # of the steps; less, such as a daily hour of calibration, is a gap that recurs
FEWEST_EDGES = 4  # times that the readings must stop or start just where they did before
SAME_OPENING = 14 * DAY  # seasons that open so nearly a year apart are one season


class OwnSteps(NamedTuple):
    on_schedule: Bools
    in_season: Bools

    @property
    def rows(self) -> Bools:
        return self.on_schedule & self.in_season


def find_own_steps(index: pd.Index, read: Bools, due: Bools) -> OwnSteps:
    """Leave out the steps at which a column has no reading too regularly for it to be chance.

    `read` flags the rows with a reading. Rows at which one was `due` are gaps, however regular. The regular `index`
    may run on into a forecast, which says nothing of dates that the record has never seen, due or not.
    """
    every = np.ones(len(index), dtype=bool)
    if read.all() or read.sum() < 3:
        return OwnSteps(every, every)
    first, last = np.flatnonzero(read)[[0, -1]]
    record = slice(first, last + 1)
    forecasting = len(index) > len(read)

    def unless_gaps(own: Bools, *, heed_due: bool = True) -> Bools:
        left_out = ~own[record]
        are_gaps = left_out.mean() < LEAST_LEFT_OUT or (heed_due and due[record][left_out].mean() > 0.5)
        return every if are_gaps else own

    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    wall = times.tz_localize(None) if isinstance(times, pd.DatetimeIndex) else None
    in_season = every
    if wall is not None:
        in_season = unless_gaps(_season(wall, read, record), heed_due=not forecasting)
    if (due | read)[record].all():
        return OwnSteps(every, in_season)

    own = _at_stride(every, read)
    if wall is not None:
        if _weekdays_only(wall[: len(read)][read]):
            own &= wall.day_of_week < 5
        for slots in _calendar_slots(wall):
            counted = (own & in_season)[record]
            own &= ~np.isin(slots, _unused(slots[record][counted], read[record][counted]))
        own = _at_stride(own, read)  # such as every third of the firsts of the month
    return OwnSteps(unless_gaps(own), in_season)


def _at_stride(own: Bools, read: Bools) -> Bools:
    """Every k-th of the `own` steps, if the readings keep to those."""
    numbers = np.cumsum(own)
    of_readings = numbers[: len(read)][read]
    stride = np.gcd.reduce(np.diff(of_readings))
    by_chance = float(stride) ** (2 - len(of_readings))  # any two readings have some stride
    return own & ((numbers - of_readings[0]) % stride == 0) if by_chance < CHANCE else own.copy()


def _weekdays_only(times: pd.DatetimeIndex) -> bool:
    """A working week is so common that it needs less evidence than other schedules."""
    days = np.unique(times.to_numpy().astype("M8[D]"))
    nearly_all = len(days) > 0.9 * np.busday_count(days[0], days[-1])
    return bool(len(days) >= FEWEST_DAYS and nearly_all and np.is_busday(days).all())


def _calendar_slots(wall: pd.DatetimeIndex) -> Iterator[Ints]:
    """Each step's time of day, weekday, time of the week and day of the month."""
    day = ticks_in(DAY, wall)
    yield wall.asi8 % day
    yield wall.asi8 // day % 7
    yield wall.asi8 % (7 * day)
    yield np.where(wall.is_month_end, 31, wall.day)


def _unused(slots: Ints, read: Bools) -> Ints:
    """The slots that never have a reading, although they came round so often that one was to be expected."""
    distinct, slot_of_step, chances = np.unique(slots, return_inverse=True, return_counts=True)
    used = np.bincount(slot_of_step, read) > 0
    steps = chances[used].sum()
    lost = (steps - read.sum() + 1) / (steps + 2)  # the share in the other slots, which is never quite zero
    unused = ~used & (len(distinct) * lost**chances < CHANCE)

    # Outages leave whole runs of slots empty too, but they do not start and end in the same slots again and again.
    left_out = unused[slot_of_step]
    edges = np.convolve(left_out, [True] * 3)[1:-1] & ~left_out
    first_times = len(np.unique(slots[edges]))
    again = read[edges].sum() - first_times
    expected = edges.sum() * (1 - lost) - first_times
    return distinct[unused & (again >= max(FEWEST_EDGES, expected / 2))]


def _season(wall: pd.DatetimeIndex, read: Bools, record: slice) -> Bools:
    """The steps outside the longest run of dates that have a reading in no year, if that run recurs."""
    every = np.ones(len(wall), dtype=bool)
    if wall[record][-1] < wall[record][0] + 365 * DAY:
        return every
    dates = wall.day_of_year.to_numpy() - (wall.is_leap_year & (wall.day_of_year > 59))
    seen = np.unique(dates[: len(read)][read])
    pauses = np.diff(seen, append=seen[0] + 365)
    closing, pause = seen[pauses.argmax()], pauses.max()
    days_after = (dates - closing) % 365
    in_season = (days_after == 0) | (days_after >= pause)

    starts, stops = find_runs(~in_season[record])
    longest_gap = gap_lengths(np.where(read, 0, np.nan)[record][in_season[record]]).max(initial=0)
    if len(starts) == 0 or longest_gap > (stops - starts).min() / 3:  # gaps of its size may have met by chance
        return every
    if len(starts) > 1:
        return in_season
    # One pause may be an outage, unless it takes most of the year and the record opens twice on about one date.
    times = wall[record]
    reopening = times[stops[0] + read[record][stops[0] :].argmax()]
    recurs = pause > 365 / 2 and abs(reopening - times[0] - 365 * DAY) <= SAME_OPENING
    return in_season if recurs else every
