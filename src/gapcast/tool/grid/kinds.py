"""Find the grid of some labels, by trying each kind of grid in turn."""

from collections.abc import Callable
from dataclasses import replace
from math import comb

import numpy as np
import pandas as pd

from gapcast.arrays import Bools, Ints
from gapcast.tool.grid import rules
from gapcast.tool.grid.clocks import times_of_day, zone_of_one_hour
from gapcast.tool.grid.rules import DAY, Grid, Roll, commonest, ticks_in
from gapcast.tool.grid.words import duration_in_words, months_in_words

WANDER = 4 * DAY  # mid-month stamps and last trading days stray this far from one day of the month
# Absent weekends, or nights between uneven rows, take two working weeks to count as a timetable.
FEWEST_DAYS, FEWEST_FULL_DAYS = 10, 4
CHANCE = 0.01  # a pattern of absent rows that is less likely than this is a timetable
# Over half of a timetable's places have a row; a reading that moves from 07:00 to 08:00 fills just half of both.
TIMETABLE_SHARE = 0.6


class OffGrid(Exception):
    """The times flagged in `strays` miss the step that the others keep."""

    def __init__(self, strays: Bools, step: str) -> None:
        self.strays, self.step = strays, step


def find_grid(index: pd.Index) -> Grid:
    """The grid of distinct, sorted labels: the first kind that fits. Raises OffGrid if they have none."""
    for kind in (numbers, periods, declared, days_of_another_clock, months, same_days, wall_clock):
        if grid := kind(index):
            return grid
    return rules.even_grid(index, _even_step(index))


def numbers(index: pd.Index) -> Grid | None:
    """Counts, or rounded fractions such as decimal years, which may miss their place by a tenth of a step."""
    if index.dtype.kind not in "iuf":
        return None
    if len(index) == 1:
        return rules.number_grid(index, 1)
    if index.dtype.kind != "f":
        return rules.number_grid(index, _common_step(index.to_numpy(np.int64), 1, str))
    spacings = np.diff(index)
    usual = np.quantile(spacings, 0.1, method="lower")
    usual = spacings[abs(spacings / usual - 1) < 0.2].mean()
    counts = np.maximum(np.rint(spacings / usual), 1)
    grid = rules.number_grid(index, float(index[-1] - index[0]) / counts.sum())
    strays = np.asarray(abs(grid.label(grid.positions) - index) > 0.1 * usual)
    strays[1:] |= np.diff(grid.positions) == 0
    if strays.any():
        uneven = np.r_[False, abs(spacings / usual - counts) > 0.2]
        raise OffGrid(uneven if uneven.any() else strays, f"{usual:g}")
    return grid


def periods(index: pd.Index) -> Grid | None:
    """pandas' periods lie on the grid of their starts."""
    if not isinstance(index, pd.PeriodIndex):
        return None
    at_least_two = index if len(index) > 1 else index.append(index + 1)
    starts = find_grid(pd.DatetimeIndex(at_least_two.to_timestamp(), freq=None))
    return replace(
        starts,
        positions=starts.positions[: len(index)],
        label=lambda positions: starts.label(positions).to_period(index.freq),
        freq=None,
    )


def declared(times: pd.Index) -> Grid | None:
    """The grid that an index's own `freq` declares."""
    if times.freq is None or times.freq.n <= 0:
        if len(times) == 1:
            raise ValueError(f"one time alone ({times[0]}) does not tell the step; give the step")
        return None
    make_range = pd.date_range if isinstance(times, pd.DatetimeIndex) else pd.timedelta_range

    def label(positions: Ints) -> pd.Index:
        first = min(positions[0], len(times) - 1)
        labels = make_range(starts[first], periods=positions[-1] - first + 1, freq=times.freq, unit=times.unit)
        return labels[positions - first]

    # pandas cannot count days across a time that the zone skips, so they are counted on the wall clock.
    is_elapsed = isinstance(times.freq, pd.offsets.Tick) and not isinstance(times.freq, pd.offsets.Day)
    zone = None if is_elapsed else getattr(times, "tz", None)
    starts = times if zone is None else times.tz_localize(None)
    try:
        found = find_grid(type(times)(label(np.arange(60)), freq=None))
        same = found.positions[-1] == 59
    except (OffGrid, OverflowError, pd.errors.OutOfBoundsDatetime):
        same = False
    step, periods = (found.step, found.periods) if same else (times.freqstr, ())
    return rules.in_zone(Grid(np.arange(len(times)), label, step, periods, times.freq), zone)


def months(times: pd.Index) -> Grid | None:
    """Months, quarters or years, if most times keep to about one day of the month."""
    wall = _wall_times(times)
    if wall is None or np.median(spacings := np.diff(wall.asi8)) < ticks_in(27 * DAY, wall):
        return None
    month = rules.month_numbers(wall)
    day = 31 if wall.is_month_end.mean() > 0.5 else int(commonest(wall.day.to_numpy()))
    misses = abs(wall.normalize() - rules.days_of_months(month, day))
    if misses.max() > pd.Timedelta(0) and len(wall) > 2 and not (spacings % spacings.min()).any():
        return None  # every four weeks, or every thirty days
    ways = _days_of_month(day, rules.WEEKDAYS[wall[0].day_of_week] if len(wall) > 3 else "")
    hits = [np.mean(rules.days_of_months(month, *way) == wall.normalize()) for way in ways]
    strays = np.asarray((misses > WANDER) & (max(hits) < 1)) | (np.diff(month, prepend=month[0] - 1) == 0)
    if strays.mean() > 0.25:
        return None
    if strays.any():
        raise OffGrid(strays, months_in_words(int(commonest(np.diff(month[~strays])))))
    day, roll = ways[np.argmax(hits)]
    # Surveys in a few months of each year leave the other months no gap.
    few_months = len(np.unique(month % 12)) < 6 / np.gcd.reduce(np.diff(month))
    if few_months and (grid := same_days(times)):
        return grid
    return rules.in_zone(rules.month_grid(wall, _common_step(month, 1, months_in_words), day, roll), times.tz)


def _days_of_month(day: int, weekday: str) -> list[tuple[int, Roll]]:
    """The ways to name one day of each month, plainest first: a date, a business day, or the third Wednesday."""
    working = " ".join(rules.WEEKDAYS[:5])
    ways: list[tuple[int, Roll]] = [(day, None), (31, ("modifiedpreceding", working))]
    ways += [(1, ("modifiedfollowing", working)), (day, ("modifiedpreceding", working))]
    ways += [(day, ("modifiedfollowing", working))]
    if weekday:  # the 31st rolls back to the last of them
        ways += [(first, ("modifiedfollowing", weekday)) for first in (1, 8, 15, 22, 31)]
    return ways


def same_days(times: pd.Index) -> Grid | None:
    """The same few days of each month or year: the 1st and the 15th, or every eighth day from each 1 January."""
    wall = _wall_times(times)
    if wall is None or np.median(spacings := np.diff(wall.asi8)) < ticks_in(3 * DAY, wall):
        return None
    if not (spacings % spacings.min()).any() or np.ptp(wall.asi8 % ticks_in(DAY, wall)):
        return None
    month, day = rules.month_numbers(wall), np.where(wall.is_month_end, wall.day.max(), wall.day)
    # The share of the slots that must have a row. Unrelated days of two years fill half of theirs.
    for calendar, cycles, days, least_share in (
        ("day of the month", month, day, 0.4),
        ("day of the year", month // 12, wall.day_of_year.to_numpy() - 1, 0.75),
        ("date", month // 12, month % 12 * 32 + day, 0.75),
    ):
        slots = np.unique(days)
        stride = int(np.gcd.reduce(np.diff(slots)))
        steady = not (spacings % ticks_in(max(stride, 1) * DAY, wall)).any()  # and so never starts again in January
        strided = calendar == "day of the year" and len(slots) >= 8 and stride >= 3 and not steady
        if strided:
            slots = np.arange(slots[0], slots[-1] + 1, stride)
        grid = rules.cycle_grid(wall, cycles, days, slots, calendar)
        recur = len(wall) >= max(6, 2 * len(slots)) and len(wall) > least_share * grid.positions[-1]
        if strided or (recur and len(slots) > 1 and np.bincount(days)[slots].min() > 1 and np.diff(slots).min() > 1):
            return rules.in_zone(grid, times.tz)
    return None


def wall_clock(times: pd.Index) -> Grid | None:
    """Days and timetables follow the wall clock. Shorter steps follow elapsed time, unless only the wall clock fits."""
    if (wall := _wall_times(times)) is None:
        return None
    try:
        step = _even_step(wall)
    except OffGrid:
        step = pd.Timedelta(np.gcd.reduce(np.diff(wall.asi8), initial=ticks_in(DAY, wall)), wall.unit)
        timetable = _timetable(wall, step, uneven=True)
        return timetable and rules.in_zone(timetable, times.tz)
    if timetable := _timetable(wall, step):
        return rules.in_zone(timetable, times.tz)
    if step < DAY and not (np.diff(times.asi8) % ticks_in(step, times)).any():
        return rules.even_grid(times, step)
    return rules.in_zone(rules.even_grid(wall, step), times.tz)


def days_of_another_clock(times: pd.Index) -> Grid | None:
    """Local days or months told in another zone, such as UTC, shift by an hour when the local clocks change."""
    hour = DAY / 24
    if getattr(times, "tz", None) is None or np.diff(times.asi8).min() < ticks_in(DAY - hour, times):
        return None
    if (wall := _wall_times(times)) is None:
        return None
    hours = times_of_day(wall)
    if len(hours) != 2 or abs(hours[1] - hours[0]) not in (hour, DAY - hour):
        return None
    zone = zone_of_one_hour(times)
    if zone in (None, str(times.tz)):
        return None
    grid = find_grid(times.tz_convert(zone))
    return replace(grid, label=lambda positions: grid.label(positions).tz_convert(times.tz), freq=None)


def _wall_times(times: pd.Index) -> pd.DatetimeIndex | None:
    """As the wall clock shows them; None for durations, and where the clocks went back between two readings."""
    if not isinstance(times, pd.DatetimeIndex):
        return None
    wall = times.tz_localize(None)
    if times.tz is not None:
        # Where a zone skips midnight, the reading of that midnight bears the day's first time, which no other has.
        midnight, late = wall.normalize(), wall - wall.normalize()
        skipped = ((times - pd.Timedelta(1, times.unit)).tz_localize(None) < midnight) & (wall > midnight)
        if skipped.any() and (wall == midnight).any() and not late[~skipped].isin(late[skipped]).any():
            wall = wall.where(~skipped, midnight)
    return wall if (np.diff(wall.asi8) > 0).all() else None


def _timetable(times: pd.DatetimeIndex, step: pd.Timedelta, *, uneven: bool = False) -> Grid | None:
    """A grid without the weekends, nights or breaks, if these have no row too regularly for it to be chance.

    `uneven` times keep no step, and so have a grid only if they keep the same times of day.
    """
    if DAY % step:
        return None
    day, size = ticks_in(DAY, times), ticks_in(step, times)
    dates, time_of_day = np.divmod(times.asi8, day)
    dates = dates[np.diff(dates, prepend=dates[0] - 1) > 0]
    if len(dates) < FEWEST_FULL_DAYS:
        return None
    weekdays = np.unique((dates + 3) % 7).tolist()  # day 0, 1 January 1970, was a Thursday
    by_chance = comb(7, len(weekdays)) * (len(weekdays) / 7) ** len(dates)
    if len(dates) < FEWEST_DAYS or (weekdays != [0, 1, 2, 3, 4] and by_chance > CHANCE):
        weekdays = list(range(7))
    hours, rows = np.unique(time_of_day, return_counts=True)
    share, slots = rows.mean() / len(dates), day // size
    kept = share > TIMETABLE_SHARE and rows.min() > rows.max() / 4
    if kept and 1 < len(hours) < slots and slots * (1 - share) ** len(dates) < CHANCE:
        return rules.timetable_grid(times, step, weekdays, hours)
    if uneven or len(dates) < FEWEST_DAYS:
        return None
    opens, closes = hours[0], hours[-1]
    if day - (closes - opens + size) < day // 4:
        if len(weekdays) == 7:
            return None
        opens, closes = opens % size, day - 1
    return rules.timetable_grid(times, step, weekdays, np.arange(opens, closes + 1, size))


def _even_step(times: pd.Index) -> pd.Timedelta:
    def in_words(size: int) -> str:
        return duration_in_words(pd.Timedelta(size, times.unit))

    return pd.Timedelta(_common_step(times.asi8, ticks_in(DAY, times), in_words), times.unit)


def _common_step(ticks: Ints, natural: int, in_words: Callable[[int], str]) -> int:
    """The commonest spacing, or a finer one where so many rows are absent that it is no longer the commonest."""
    spacings = np.diff(ticks)
    usual, finest = int(commonest(spacings)), int(np.gcd.reduce(spacings))
    if usual == finest:
        return usual
    thinned = np.mean(spacings % usual != 0) >= 0.25 and np.median(spacings) <= 6 * finest
    if thinned and finest in (spacings.min(), natural):
        return finest
    phases = ticks % usual
    raise OffGrid(phases != commonest(phases), in_words(usual))
