"""Grids that follow the calendar and the wall clock: working weeks, months and time zones."""

from dataclasses import replace
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from gapcast.grid.base import (
    DAY,
    Grid,
    Ints,
    OffGrid,
    common_step,
    commonest,
    counted,
    duration_in_words,
    even_grid,
    find_even,
    ticks_in,
)

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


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
    words = duration_in_words(step) + {"Mon Tue Wed Thu Fri": ", weekdays only", " ".join(WEEKDAYS): ""}.get(
        names, f", {names} only"
    )
    if len(hours) < DAY / step:
        opens, closes = (monday + pd.Timedelta(hour, unit) for hour in hours[[0, -1]])
        words += f", {opens:%H:%M} to {closes:%H:%M}"
    freq = pd.offsets.BDay() if weekdays == [0, 1, 2, 3, 4] else pd.offsets.CDay(weekmask=names)
    cycles = (len(hours), len(slots), len(slots) * 365.25 / 7)
    periods = tuple(float(cycle) for cycle in cycles if cycle >= 2)
    return Grid(counts - counts[0], label, words, periods, freq if step == DAY else None)


def find_timetable(times: pd.DatetimeIndex, step: pd.Timedelta) -> Grid | None:
    """A grid without the weekends or nights, if these have no row too regularly for it to be chance."""
    if DAY % step:
        return None
    day, size = ticks_in(DAY, times), ticks_in(step, times)
    dates, time_of_day = np.divmod(times.asi8, day)
    dates = dates[np.diff(dates, prepend=dates[0] - 1) > 0]
    if len(dates) < 10:
        return None
    weekdays = np.unique((dates + 3) % 7).tolist()  # day 0, 1 January 1970, was a Thursday
    by_chance = comb(7, len(weekdays)) * (len(weekdays) / 7) ** len(dates)
    if weekdays != [0, 1, 2, 3, 4] and by_chance > 0.01:
        weekdays = list(range(7))
    opens, closes = time_of_day.min(), time_of_day.max()
    if day - (closes - opens + size) < day // 4:
        if len(weekdays) == 7:
            return None
        opens, closes = opens % size, day - 1
    return timetable_grid(times, step, weekdays, np.arange(opens, closes + 1, size))


def month_numbers(times: pd.DatetimeIndex) -> Ints:
    return times.to_numpy().astype("M8[M]").astype(np.int64)


def days_of_months(months: Ints, day: int) -> pd.DatetimeIndex:
    """That day of each month, or the last day of a shorter one."""
    first, following = (numbers.astype("M8[M]").astype("M8[D]") for numbers in (months, months + 1))
    return pd.DatetimeIndex(np.minimum(first + (day - 1), following - 1))


def months_in_words(count: int) -> str:
    return "1 quarter" if count == 3 else counted(count, "month") if count % 12 else counted(count // 12, "year")


def month_grid(times: pd.DatetimeIndex, count: int, day: int) -> Grid:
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
        lambda positions: days_of_months(months[0] + positions * count, day).as_unit(unit) + time_of_day,
        months_in_words(count),
        (12 / count,) if count <= 6 else (),
        freq,
    )


def find_months(times: pd.DatetimeIndex) -> Grid | None:
    """A grid of months, quarters or years, if most times keep to about one day of the month."""
    if np.median(np.diff(times.asi8)) < ticks_in(27 * DAY, times):
        return None
    months, dates = month_numbers(times), times.normalize()
    day = 31 if times.is_month_end.mean() > 0.5 else int(commonest(times.day.to_numpy()))
    misses = abs(dates - days_of_months(months, day))
    spacings = np.diff(times.asi8)
    if misses.max() > pd.Timedelta(0) and len(times) > 2 and not (spacings % spacings.min()).any():
        return None  # every four weeks, or every thirty days
    # Mid-month stamps and last trading days wander by a few days.
    strays = np.asarray(misses > 4 * DAY) | (np.diff(months, prepend=months[0] - 1) == 0)
    if strays.mean() > 0.25:
        return None
    if strays.any():
        raise OffGrid(strays, months_in_words(int(commonest(np.diff(months[~strays])))))
    return month_grid(times, common_step(months, 1, months_in_words), day)


def in_zone(grid: Grid, zone: Any) -> Grid:
    """A grid of wall-clock times, labelled in a time zone."""

    def label(positions: Ints) -> pd.Index:
        summer = np.ones(len(positions), dtype=bool)
        return grid.label(positions).tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")

    return grid if zone is None else replace(grid, label=label)


def find_days_of_another_clock(times: pd.DatetimeIndex) -> Grid | None:
    """Local days told in another zone, such as UTC, shift by exactly an hour when the local clocks change."""
    hour, ticks = ticks_in(DAY / 24, times), times.asi8
    shifts = (ticks - ticks[-1] + hour) % (24 * hour) - hour
    if times.tz is None or np.ptp(shifts) != hour or (shifts % hour).any() or np.diff(ticks).min() < 23 * hour:
        return None
    steady = times - pd.TimedeltaIndex(shifts.astype(f"m8[{times.unit}]"))
    grid = find_time_grid(steady.tz_convert("UTC"))
    return replace(grid, label=lambda positions: grid.label(positions).tz_convert(times.tz))


def find_time_grid(times: pd.DatetimeIndex) -> Grid:
    """Days and months follow the wall clock. Shorter steps follow elapsed time, unless only the wall clock fits."""
    wall = times.tz_localize(None)
    if not (np.diff(wall.asi8) > 0).all():
        return even_grid(times, find_even(times))
    if months := find_months(wall):
        return in_zone(months, times.tz)
    try:
        step = find_even(wall)
    except OffGrid:
        return find_days_of_another_clock(times) or even_grid(times, find_even(times))
    if timetable := find_timetable(wall, step):
        return in_zone(timetable, times.tz)
    if step < DAY and not (np.diff(times.asi8) % ticks_in(step, times)).any():
        return even_grid(times, step)
    return in_zone(even_grid(wall, step), times.tz)
