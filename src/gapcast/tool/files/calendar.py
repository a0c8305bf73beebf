"""Dates and times from their numbered parts."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gapcast.arrays import Floats

Times = NDArray[np.datetime64]

BUDDHIST_ERA = 543
NO_TIME = np.datetime64("NaT", "us")


def is_buddhist(year: Floats) -> bool:
    """Years that mostly lie past 2400 count from the Buddhist era."""
    return bool(np.any(year > 0) and np.median(year[year > 0]) > 2400)


def calendar_dates(year: Floats, month: Floats | int, day: Floats | int) -> Times:
    """NaT where there is no such date."""
    if is_buddhist(year):
        year = year - BUDDHIST_ERA
    valid = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    valid &= (year + month + day) % 1 == 0
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("M8[M]")
    dates = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype("m8[D]")
    return np.where(valid & (dates.astype("M8[M]") == months), dates, NO_TIME)


def ordinal_dates(year: Floats, yday: Floats) -> Times:
    first = calendar_dates(year, 1, 1)
    dates = add_seconds(first, np.round((yday - 1) * 1440) * 60)
    return np.where(dates.astype("M8[Y]") == first.astype("M8[Y]"), dates, NO_TIME)


def week_dates(year: Floats, week: Floats) -> Times:
    """The Monday of each ISO week."""
    fourth = calendar_dates(year, 1, 4)
    weekday = (fourth.astype("M8[D]").astype(np.int64) + 3) % 7
    return add_seconds(fourth, np.where((week >= 1) & (week <= 53), (week - 1) * 7 - weekday, np.nan) * 86400)


def add_seconds(times: Times, seconds: Floats) -> Times:
    known = np.abs(seconds) < 1e12
    shift = np.round(np.where(known, seconds, 0) * 1e6).astype("m8[us]")
    return np.where(known, times + shift, NO_TIME)


def clock_seconds(hour: Floats, minute: Floats, second: Floats) -> Floats:
    """Seconds since midnight, up to 24:00; NaN for a time that no clock shows."""
    seconds = hour * 3600 + minute * 60 + second
    return np.where((hour >= 0) & (minute < 60) & (second < 61) & (seconds <= 86400), seconds, np.nan)


def full_years(year: Floats) -> Floats:
    """Two-digit years as the shortest run that holds them all and ends at most ten years from now."""
    short = np.unique(year[year < 100])
    if len(short) == 0:
        return year
    last = short[np.diff(short, append=short[0] + 100).argmax()]
    end = last + (pd.Timestamp.now().year + 10 - last) // 100 * 100
    return np.where(year < 100, end - (last - year) % 100, year)
