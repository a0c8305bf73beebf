"""What a grid is, and the rule that labels each kind of grid once its step is known."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gapcast.arrays import Ints
from gapcast.tool.grid.words import duration_in_words, months_in_words

DAY = pd.Timedelta(days=1)
YEAR = 365.25 * DAY
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

Roll = tuple[Literal["modifiedpreceding", "modifiedfollowing"], str] | None  # to one of those weekdays, in the month


@dataclass(frozen=True)
class Grid:
    """A rule that gives every whole-numbered position a label. It costs nothing until labels are asked for."""

    positions: Ints  # of the times that it was found from; the first is 0
    label: Callable[[Ints], pd.Index]
    step: str  # in words
    periods: tuple[float, ...] = ()  # the calendar's cycles, in steps
    freq: Any = None  # pandas' name for the step, where it has one


def commonest(values: NDArray[Any]) -> Any:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()]


def ticks_in(length: pd.Timedelta, times: pd.Index) -> int:
    return length // pd.Timedelta(1, times.unit)


def number_grid(numbers: pd.Index, step: float) -> Grid:
    start = numbers[0]
    positions = np.rint((numbers.to_numpy() - start) / step).astype(np.int64)
    return Grid(positions, lambda positions: pd.Index(start + positions * step), f"{step:g}")


def calendar_periods(step: pd.Timedelta) -> tuple[float, ...]:
    cycles = [DAY, 7 * DAY, YEAR] if step >= pd.Timedelta(minutes=1) else [DAY / 24, DAY]
    return tuple(cycle / step for cycle in cycles if cycle >= 2 * step)


def even_grid(times: pd.Index, step: pd.Timedelta) -> Grid:
    """Equal lengths of time."""
    ticks, size = times.asi8, ticks_in(step, times)
    start, unit = times[0], times.unit
    whole_days = not step % DAY and getattr(times, "tz", None) is None
    return Grid(
        ticks // size - ticks[0] // size,  # a difference of nanoseconds overflows at 292 years
        lambda positions: start + pd.TimedeltaIndex((positions * size).astype(f"m8[{unit}]")),
        duration_in_words(step),
        calendar_periods(step),
        pd.offsets.Day(step.days) if whole_days else step,
    )


def timetable_grid(times: pd.DatetimeIndex, step: pd.Timedelta, weekdays: list[int], hours: Ints) -> Grid:
    """The same times of day (`hours`, in ticks) on the same days of each week."""
    day, unit = ticks_in(DAY, times), times.unit
    monday = times[0].normalize() - times[0].day_of_week * DAY
    slots = (np.array(weekdays)[:, None] * day + hours).ravel()
    weeks, within = np.divmod((times - monday).as_unit(unit).asi8, 7 * day)
    counts = weeks * len(slots) + np.searchsorted(slots, within)

    def label(positions: Ints) -> pd.Index:
        week, slot = np.divmod(positions + counts[0], len(slots))
        return monday + pd.TimedeltaIndex((week * 7 * day + slots[slot]).astype(f"m8[{unit}]"))

    names = " ".join(WEEKDAYS[weekday] for weekday in weekdays)
    words = duration_in_words(step)
    if weekdays == [0, 1, 2, 3, 4]:
        words += ", weekdays only"
    elif len(weekdays) < 7:
        words += f", {names} only"
    if len(hours) < DAY / step:
        opens, closes = (monday + pd.Timedelta(hour, unit) for hour in hours[[0, -1]])
        if (np.diff(hours) != ticks_in(step, times)).any():
            words = words.replace(duration_in_words(step), f"{len(hours)} times a day")
        words += f", {opens:%H:%M} to {closes:%H:%M}"
    freq = pd.offsets.BDay() if weekdays == [0, 1, 2, 3, 4] else pd.offsets.CDay(weekmask=names)
    cycles = (len(hours), len(slots), len(slots) * 365.25 / 7)
    periods = tuple(float(cycle) for cycle in cycles if cycle >= 2)
    return Grid(counts - counts[0], label, words, periods, freq if step == DAY else None)


def month_numbers(times: pd.DatetimeIndex) -> Ints:
    return times.to_numpy().astype("M8[M]").astype(np.int64)


def days_of_months(months: Ints, day: int | Ints, roll: Roll = None) -> pd.DatetimeIndex:
    """That day of each month, or the last day of a shorter one. `roll` moves it onto certain weekdays."""
    first, following = (numbers.astype("M8[M]").astype("M8[D]") for numbers in (months, months + 1))
    one_day = np.timedelta64(1, "D")
    days = np.minimum(first + (day - 1) * one_day, following - one_day)
    return pd.DatetimeIndex(np.busday_offset(days, 0, *roll) if roll else days)


def month_grid(times: pd.DatetimeIndex, count: int, day: int, roll: Roll = None) -> Grid:
    """Every `count` months, on `day`; 31 stands for the month's end."""
    months, unit = month_numbers(times), times.unit
    time_of_day = commonest((times - times.normalize()).to_numpy())
    freq, month = pd.DateOffset(months=count, day=day), times[0].month
    if day in (1, 31):
        edge = "S" if day == 1 else "E"
        if count % 12 == 0:
            freq = f"{count // 12}Y{edge}-{times[0].month_name()[:3].upper()}"
        elif count == 3:
            freq = pd.offsets.QuarterBegin(startingMonth=(month - 1) % 3 + 1)
            freq = freq if day == 1 else pd.offsets.QuarterEnd(startingMonth=(month - 1) % 3 + 10)
        else:
            freq = f"{count}M{edge}"
    return Grid(
        (months - months[0]) // count,
        lambda positions: days_of_months(months[0] + positions * count, day, roll).as_unit(unit) + time_of_day,
        months_in_words(count),
        (12 / count,) if count <= 6 else (),
        None if roll else freq,
    )


def cycle_grid(times: pd.DatetimeIndex, cycles: Ints, days: Ints, slots: Ints, calendar: str) -> Grid:
    """The same days (`slots`) of every month or year. Each time is on one of the `days` of one of the `cycles`."""
    counts, time_of_day = cycles * len(slots) + np.searchsorted(slots, days), times[0] - times[0].normalize()

    def label(positions: Ints) -> pd.Index:
        cycle, slot = np.divmod(positions + counts[0], len(slots))
        if calendar == "day of the year":
            dates = days_of_months(12 * cycle, 1) + slots[slot].astype("m8[D]")
        else:
            month, day = np.divmod(slots[slot], 32)
            dates = days_of_months(cycle if calendar == "day of the month" else 12 * cycle + month, day)
        return dates.as_unit(times.unit) + time_of_day

    size = float(len(slots))
    noun, periods = ("month", (size, 12 * size)) if calendar == "day of the month" else ("year", (size,))
    return Grid(counts - counts[0], label, f"{len(slots)} days of each {noun}", periods)


def in_zone(grid: Grid, zone: Any) -> Grid:
    """A grid of wall-clock times, labelled in a time zone."""

    def label(positions: Ints) -> pd.Index:
        summer = np.ones(len(positions), dtype=bool)
        return grid.label(positions).tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")

    return grid if zone is None else replace(grid, label=label)
