"""The rule by which `step=` moves times onto a grid."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from gapcast.arrays import Ints
from gapcast.tool.grid import rules
from gapcast.tool.grid.kinds import OffGrid, find_grid
from gapcast.tool.grid.rules import DAY, Grid, commonest
from gapcast.tool.grid.words import duration_in_words, months_in_words

GivenStep: TypeAlias = str | float | timedelta | np.timedelta64 | pd.DateOffset

# The words that people use and pandas does not, under pandas' own name.
ALIASES = {
    "min": "t mins", "s": "secs", "h": "hrs hourly", "D": "d daily", "B": "b weekday weekdays",
    "W": "w week weeks weekly", "MS": "mo month months monthly", "QS": "q qs quarter quarters quarterly",
    "YS": "y ys yr year years yearly annual",
}  # fmt: skip
MONTHS = {"MS": 1, "ME": 1, "QS-JAN": 3, "QE-DEC": 3, "YS-JAN": 12, "YE-DEC": 12}


class Step(NamedTuple):
    length: pd.Timedelta = DAY
    months: int = 0
    at_end: bool = False
    weekdays_only: bool = False

    @property
    def words(self) -> str:
        if self.months:
            return months_in_words(self.months)
        return duration_in_words(self.length) + (", weekdays only" if self.weekdays_only else "")


def parse_step(step: GivenStep) -> Step:
    """From whatever pandas takes for a frequency or a duration, such as "1h30min", or from words such as "monthly"."""
    with suppress(ValueError, TypeError, OverflowError):
        offset = _as_offset(step)
        if offset.n > 0 and not isinstance(offset, pd.offsets.Nano):
            if offset.rule_code in MONTHS:
                return Step(months=offset.n * MONTHS[offset.rule_code], at_end=offset.rule_code[1] == "E")
            if offset == pd.offsets.BDay():
                return Step(weekdays_only=True)
            return Step(
                7 * offset.n * DAY if offset.rule_code in ("W", "W-SUN") else pd.Timedelta(offset.nanos).as_unit("us")
            )
    raise ValueError(f"cannot understand the step {step!r}; write it like 10s, 15min, 1h, 1D, weekday, 1W or month")


def _as_offset(step: GivenStep) -> pd.DateOffset:
    if not isinstance(step, str):
        return to_offset(pd.Timedelta(step) if isinstance(step, np.timedelta64) else step)
    if not (written := re.fullmatch(r"([\d.]*)\s*([A-Za-z].*)", step.strip())):
        raise ValueError("a step needs a unit")
    count, unit = written[1] or "1", "MS" if written[2] == "M" else written[2]
    unit = next((name for name, words in ALIASES.items() if unit.lower() in words.split()), unit)
    if unit.isupper() and unit not in ("H", "S"):
        return to_offset(count + unit)
    return to_offset(pd.Timedelta(count + re.sub(r"(?<![a-z])d(?![a-z])", "D", unit.lower())))


def move(index: pd.Index, given: GivenStep) -> tuple[pd.Index, Grid]:
    """Where the step puts each of the distinct, sorted labels, and the grid of those places.

    Labels that already keep the step stay. Otherwise a time goes to the nearest point of a grid finer than a day, or
    to the calendar day, week, month, quarter or year that holds it.
    """
    if index.dtype.kind in "if":
        return _move_numbers(index, str(given))
    step = parse_step(given)
    with suppress(OffGrid, ValueError):
        if (grid := find_grid(index)).step == step.words:
            return index, grid
    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if isinstance(times, pd.DatetimeIndex) and not step.length % DAY:
        moved, grid = _move_in_calendar(times.tz_localize(None), step)
        grid = rules.in_zone(grid, times.tz)
        return grid.label(grid.positions[moved.factorize()[0]]), grid
    if step.months:
        raise ValueError(f"durations have no calendar, so the step cannot be {step.words}")
    return _move_to_nearest(times, step.length)


def _move_numbers(numbers: pd.Index, step: str) -> tuple[pd.Index, Grid]:
    if not re.fullmatch(r"\d*\.?\d+", step) or float(step) == 0:
        raise ValueError(f"the rows are labelled by numbers, not times, so the step must be a number, not {step!r}")
    size = int(step) if step.isdigit() else float(step)
    moved = pd.Index(numbers[0] + np.floor((numbers.to_numpy() - numbers[0]) / size + 0.5).astype(np.int64) * size)
    return moved, rules.number_grid(moved.unique(), size)


def _move_in_calendar(wall: pd.DatetimeIndex, step: Step) -> tuple[pd.Index, Grid]:
    if step.months:
        day = 31 if step.at_end else 1
        months = rules.month_numbers(wall) // step.months * step.months + (step.months - 1 if step.at_end else 0)
        moved = rules.days_of_months(months, day).as_unit(wall.unit)
        return moved, rules.month_grid(moved.unique(), step.months, day)
    moved = _move_to_days(wall, step.length.days)
    if step.weekdays_only:
        moved -= pd.to_timedelta(np.maximum(moved.day_of_week - 4, 0), unit="D").as_unit(wall.unit)
        return moved, rules.timetable_grid(moved.unique(), DAY, [0, 1, 2, 3, 4], np.zeros(1, dtype=np.int64))
    return moved, rules.even_grid(moved.unique(), step.length)


def _move_to_days(wall: pd.DatetimeIndex, count: int) -> pd.DatetimeIndex:
    around_midnight = abs(wall - wall.round("D")).max() <= DAY / 24
    dates = (wall.round("D") if around_midnight else wall).to_numpy().astype("M8[D]").astype(np.int64)
    phases = dates % count
    if np.mean(phases == commonest(phases)) > 0.5:
        dates = _nearest(dates, count, commonest(phases))
    else:
        dates -= (dates - (dates[0] if count % 7 else 4)) % count  # day 4 was a Monday
    return pd.DatetimeIndex(dates.astype("M8[D]")).as_unit(wall.unit)


def _move_to_nearest(index: pd.Index, length: pd.Timedelta) -> tuple[pd.Index, Grid]:
    if length % pd.Timedelta(1, index.unit):
        index = index.as_unit("us")
    size = max(rules.ticks_in(length, index), 1)
    origin = pd.Timedelta(0)
    if isinstance(index, pd.DatetimeIndex):
        wall = index[0].tz_localize(None)
        origin = index[0] - (wall - wall.normalize())  # the zone itself may have skipped that midnight
    ticks = (index - origin).as_unit(index.unit).asi8
    shifts = _nearest(ticks, size, _shared_phase(ticks, size) or 0) - ticks
    moved = index + pd.TimedeltaIndex(shifts.astype(f"m8[{index.unit}]"))
    return moved, rules.even_grid(moved.unique(), length)


def _nearest(ticks: Ints, size: int, phase: int) -> Ints:
    return (ticks - phase + size // 2) // size * size + phase


def _shared_phase(ticks: Ints, size: int) -> int | None:
    """Where in a step most readings fall: exactly or, for a clock that jitters, to a quarter of a step."""
    for phases in (ticks % size, _nearest(ticks, max(size // 4, 1), 0) % size):
        if np.mean(phases == (phase := commonest(phases))) > 0.5:
            return int(phase)
    return None
