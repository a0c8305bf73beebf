"""Times written as one number: compact dates, years, spreadsheet serials and Unix times."""

import re

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.tool.files.calendar import add_seconds, calendar_dates
from gapcast.tool.files.dates import Stamps, read_dates
from gapcast.tool.files.words import fold

# Other counts of days: their range from 1800 or 1900 to 2100, and their value on the spreadsheets' day 0.
DAY_COUNTS = {"MATLAB days": (693_962, 767_011, 693_960), "Julian days": (2_378_496, 2_488_070, 2_415_018.5)}
MODIFIED_JULIAN_ZERO = 15_018
UNIX_UNITS = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}


def as_numbers(cells: pd.Series) -> Floats:
    """NaN where a cell is no plain number."""
    codes, distinct = pd.factorize(cells.to_numpy())
    numbers = pd.to_numeric(pd.Series([cell.strip().replace(",", ".") for cell in distinct]), errors="coerce")
    return np.nan_to_num(numbers.to_numpy(dtype=float), nan=np.nan, posinf=np.nan, neginf=np.nan)[codes]


def usual_step(numbers: Floats) -> float:
    """The median distance between neighbouring values, or 0 if there is one value."""
    steps = np.diff(np.unique(numbers[~np.isnan(numbers)]))
    return float(np.median(steps)) if len(steps) else 0.0


def read_compact(cells: list[str], numbers: Floats) -> Stamps | None:
    """YYYYMM, YYYYDDD, YYYYMMDD and on to YYYYMMDDhhmmss, if nearly all the numbers are such."""
    middle = np.nanmedian(numbers)
    digits = len(f"{middle:.0f}")
    year = middle / 10 ** (digits - 4)
    if digits not in (6, 7, 8, 10, 12, 14) or not (1700 <= year < 2101 or 2440 <= year < 2640):
        return None
    if read_day_counts(numbers):  # 2459215 is no day of the Buddhist year 2459
        return None
    stamps = read_dates([cell.strip().removesuffix(".0") for cell in cells])
    stamps.form = "YYYYDDD" if digits == 7 else "YYYYMMDDhhmmss"[:digits]
    return stamps if np.isnat(stamps.times)[~np.isnan(numbers)].mean() <= 0.1 else None


def may_be_short_dates(numbers: Floats) -> bool:
    """Dates such as 210131, whose order only the user knows. A count would not skip from 31 to the next hundred."""
    known = np.unique(numbers[~np.isnan(numbers)])
    if len(known) < 10 or not 1e4 < known[0] < known[-1] < 1e6 or np.ptp(known // 100) == 0:
        return False
    return not np.isnat(calendar_dates(np.full(len(known), 2000.0), known // 100 % 100, known % 100)).any()


def read_years(numbers: Floats) -> Stamps | None:
    """Whole years, or years with a fraction that marks a quarter, a month or a day."""
    year, fraction = np.divmod(numbers, 1)
    if not np.nanmax(fraction):
        return Stamps(calendar_dates(year, 1, 1), "years")
    step = usual_step(numbers) or 1
    for months in (12, 6, 3, 1):
        if abs(step * 12 / months - 1) < 0.1:
            month = np.minimum(np.floor(fraction * 12 / months + 0.1), 12 / months - 1) * months + 1
            return Stamps(calendar_dates(year, month, 1), "decimal years")
    if 0.7 < step * 365 < 1.3 or 6.5 < step * 365 < 7.5:
        first = calendar_dates(year, 1, 1)
        days = fraction * ((calendar_dates(year + 1, 1, 1) - first) / np.timedelta64(1, "D"))
        phase = np.angle(np.nanmean(np.exp(2j * np.pi * days))) / (2 * np.pi)  # of the day: its start or its noon
        phase += phase < -0.25
        return Stamps(add_seconds(first, np.round(days - phase) * 86400), "decimal years")
    return None


def read_serials(numbers: Floats, form: str = "spreadsheet serial dates") -> Stamps:
    """Days since 1899-12-30. Few decimals are saved, so times that are all near whole minutes are put on them."""
    seconds = numbers * 86400
    minutes = np.round(seconds / 60) * 60
    step = usual_step(seconds)
    seconds = minutes if step >= 50 and np.nanmax(np.abs(seconds - minutes)) < 5 else np.round(seconds, int(step < 0.9))
    return Stamps(add_seconds(np.array(np.datetime64("1899-12-30", "us")), seconds), form)


def read_day_counts(numbers: Floats, name: str = "") -> Stamps | None:
    """MATLAB and Julian days by their size; modified Julian days, which are as large as serials, by their name."""
    if re.search(r"\bmjd\b|modified julian", fold(name)):
        return read_serials(numbers - MODIFIED_JULIAN_ZERO, "modified Julian days")
    for form, (low, high, zero) in DAY_COUNTS.items():
        if low <= np.nanmin(numbers) and np.nanmax(numbers) < high:
            return read_serials(numbers - zero, form)
    return None


def read_unix(numbers: Floats) -> Stamps | None:
    for unit, size in UNIX_UNITS.items():
        if 1e8 <= np.nanmedian(numbers) / size < 2.6e9:
            times = add_seconds(np.array(np.datetime64("1970-01-01", "us")), numbers / size)
            return Stamps(times, f"Unix {unit}", np.zeros(len(numbers)))
    return None
