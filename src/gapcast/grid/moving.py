"""The grid of each kind of index, and the rule by which `step=` moves times onto one."""

import re

import numpy as np
import pandas as pd

from gapcast.grid import base as spacing
from gapcast.grid import kinds as calendars
from gapcast.grid.base import DAY, Grid, Ints, OffGrid, commonest

MONTHS = {"month": 1, "quarter": 3, "year": 12}
CASED = {"m": "minute", "ms": "millisecond", "M": "month", "MS": "month", "ME": "month"}
SPELLINGS = {
    "microsecond": "us",
    "millisecond": "",
    "second": "s sec secs",
    "minute": "t min mins",
    "hour": "h hr hrs hourly",
    "day": "d daily",
    "weekday": "b",
    "week": "w weekly",
    "month": "mo monthly",
    "quarter": "q qs qe quarterly",
    "year": "y ys ye yr yearly annual",
}


def number_grid(numbers: pd.Index, step: float) -> Grid:
    start = numbers[0]
    positions = np.rint((numbers.to_numpy() - start) / step).astype(np.int64)
    return Grid(positions, lambda positions: pd.Index(start + positions * step), f"{step:g}")


def find_fractional_grid(numbers: pd.Index) -> Grid:
    """Decimal years and the like are rounded, so a label may miss its place by a tenth of a step."""
    spacings = np.diff(numbers)
    usual = np.quantile(spacings, 0.1, method="lower")
    usual = spacings[abs(spacings / usual - 1) < 0.2].mean()
    counts = np.maximum(np.rint(spacings / usual), 1)
    grid = number_grid(numbers, float(numbers[-1] - numbers[0]) / counts.sum())
    strays = np.asarray(abs(grid.label(grid.positions) - numbers) > 0.1 * usual)
    strays[1:] |= np.diff(grid.positions) == 0
    if strays.any():
        uneven = np.r_[False, abs(spacings / usual - counts) > 0.2]
        raise OffGrid(uneven if uneven.any() else strays, f"{usual:g}")
    return grid


def find_period_grid(periods: pd.PeriodIndex) -> Grid:
    at_least_two = periods if len(periods) > 1 else periods.append(periods + 1)
    starts = calendars.find_time_grid(at_least_two.to_timestamp())
    return Grid(
        starts.positions[: len(periods)],
        lambda positions: starts.label(positions).to_period(periods.freq),
        starts.step,
        starts.periods,
    )


def declared_grid(times: pd.DatetimeIndex | pd.TimedeltaIndex) -> Grid:
    """The grid that an index's own `freq` declares."""
    make_range = pd.date_range if isinstance(times, pd.DatetimeIndex) else pd.timedelta_range

    def label(positions: Ints) -> pd.Index:
        first = min(positions[0], len(times) - 1)
        labels = make_range(times[first], periods=positions[-1] - first + 1, freq=times.freq, unit=times.unit)
        return labels[positions - first]

    try:
        found = find_grid(type(times)(label(np.arange(60)), freq=None))
        same = found.positions[-1] == 59
    except (OffGrid, OverflowError, pd.errors.OutOfBoundsDatetime):
        same = False
    step, periods = (found.step, found.periods) if same else (times.freqstr, ())
    return Grid(np.arange(len(times)), label, step, periods, times.freq)


def find_grid(index: pd.Index) -> Grid:
    """The grid of distinct, sorted labels. Raises OffGrid if they have none."""
    if isinstance(index, pd.PeriodIndex):
        return find_period_grid(index)
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        if index.freq is not None and index.freq.n > 0:
            return declared_grid(index)
        if len(index) == 1:
            raise ValueError(f"one time alone ({index[0]}) does not tell the step; give the step")
        if isinstance(index, pd.DatetimeIndex):
            return calendars.find_time_grid(index)
        return spacing.even_grid(index, spacing.find_even(index))
    if len(index) == 1:
        return number_grid(index, 1)
    if index.dtype.kind == "f":
        return find_fractional_grid(index)
    return number_grid(index, spacing.common_step(index.to_numpy(np.int64), 1, str))


def parse_step(step: str) -> tuple[float, str]:
    """A count and a unit's name, from "15min", "1 day" or "monthly"."""
    if parts := re.fullmatch(r"\s*(\d*\.?\d+)?\s*([A-Za-z]+)\s*", step):
        count, word = float(parts[1] or 1), parts[2]
        named = (unit for unit, others in SPELLINGS.items() if word.lower() in (unit, f"{unit}s", *others.split()))
        unit = CASED.get(word) or next(named, None)
        fits = count == 1 if unit == "weekday" else count.is_integer() if unit in MONTHS else count > 1e-3
        if unit and fits and 0 < count < 1e5:
            return count, unit
    raise ValueError(f"cannot understand the step {step!r}; write it like 10s, 15min, 1h, 1D, weekday, 1W or month")


def nearest(ticks: Ints, size: int, phase: int) -> Ints:
    return (ticks - phase + size // 2) // size * size + phase


def shared_phase(ticks: Ints, size: int) -> int | None:
    """Where in a step most readings fall: exactly or, for a clock that jitters, to a quarter of a step."""
    for phases in (ticks % size, nearest(ticks, max(size // 4, 1), 0) % size):
        if np.mean(phases == (phase := commonest(phases))) > 0.5:
            return int(phase)
    return None


def snap_to_days(wall: pd.DatetimeIndex, count: int) -> pd.DatetimeIndex:
    around_midnight = abs(wall - wall.round("D")).max() <= DAY / 24
    dates = (wall.round("D") if around_midnight else wall).to_numpy().astype("M8[D]").astype(np.int64)
    phases = dates % count
    if np.mean(phases == commonest(phases)) > 0.5:
        dates = nearest(dates, count, commonest(phases))
    else:
        dates -= (dates - (dates[0] if count % 7 else 4)) % count  # day 4 was a Monday
    return pd.DatetimeIndex(dates.astype("M8[D]")).as_unit(wall.unit)


def snap_to_calendar(wall: pd.DatetimeIndex, count: int, unit: str, at_end: bool) -> tuple[pd.Index, Grid]:
    if unit in MONTHS:
        count, day = count * MONTHS[unit], 31 if at_end else 1
        months = calendars.month_numbers(wall) // count * count + (count - 1) * at_end
        moved = calendars.days_of_months(months, day).as_unit(wall.unit)
        return moved, calendars.month_grid(moved.unique(), count, day)
    moved = snap_to_days(wall, count)
    if unit == "weekday":
        moved -= pd.to_timedelta(np.maximum(moved.day_of_week - 4, 0), unit="D").as_unit(wall.unit)
        return moved, calendars.timetable_grid(moved.unique(), DAY, [0, 1, 2, 3, 4], np.zeros(1, dtype=np.int64))
    return moved, spacing.even_grid(moved.unique(), count * DAY)


def snap_numbers(numbers: pd.Index, step: str) -> tuple[pd.Index, Grid]:
    if not re.fullmatch(r"\d*\.?\d+", step) or float(step) == 0:
        raise ValueError(f"the rows are labelled by numbers, not times, so the step must be a number, not {step!r}")
    size = int(step) if step.isdigit() else float(step)
    moved = pd.Index(numbers[0] + np.floor((numbers.to_numpy() - numbers[0]) / size + 0.5).astype(np.int64) * size)
    return moved, number_grid(moved.unique(), size)


def keeps_step(index: pd.Index, step: str) -> Grid | None:
    try:
        grid = find_grid(index)
    except (OffGrid, ValueError):
        return None
    return grid if grid.step == step else None


def snap(index: pd.Index, step: str) -> tuple[pd.Index, Grid]:
    """Where `step` puts each of the distinct, sorted labels, and the grid of those places.

    Labels that already keep the step stay. Otherwise a time goes to the nearest point of a grid finer than a day, or
    to the calendar day, week, month, quarter or year that holds it.
    """
    if index.dtype.kind in "if":
        return snap_numbers(index, step)
    count, unit = parse_step(step)
    length = DAY if unit in (*MONTHS, "weekday") else count * pd.Timedelta(1, spacing.UNITS[unit])
    words = (
        calendars.months_in_words(int(count) * MONTHS[unit]) if unit in MONTHS else spacing.duration_in_words(length)
    )
    if grid := keeps_step(index, words + ", weekdays only" * (unit == "weekday")):
        return index, grid
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex) and not length % DAY:
        whole = int(count) if unit in MONTHS else length.days
        moved, grid = snap_to_calendar(index.tz_localize(None), whole, unit, at_end=step.strip().endswith("E"))
        grid = calendars.in_zone(grid, index.tz)
        return grid.label(grid.positions[moved.factorize()[0]]), grid
    if length % pd.Timedelta(1, index.unit):
        index = index.as_unit("us")
    size = max(spacing.ticks_in(length, index), 1)
    origin = index[0].normalize() if isinstance(index, pd.DatetimeIndex) else pd.Timedelta(0)
    ticks = (index - origin).as_unit(index.unit).asi8
    shifts = nearest(ticks, size, shared_phase(ticks, size) or 0) - ticks
    moved = index + pd.TimedeltaIndex(shifts.astype(f"m8[{index.unit}]"))
    return moved, spacing.even_grid(moved.unique(), length)
