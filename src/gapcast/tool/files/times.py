"""The time of each row, from the columns that hold it."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.tool.files import calendar, dates, serials
from gapcast.tool.files.dates import Stamps
from gapcast.tool.files.table import Table
from gapcast.tool.files.time_columns import Roles, part_numbers
from gapcast.tool.files.words import is_missing, time_role
from gapcast.tool.files.zones import in_zone, with_offsets, zone_offsets

ELAPSED = re.compile(r"(?i)(?<![a-z])(elapsed|since|m?s|sec(onds)?|min(utes)?|h|hours)(?![a-z])")
# A spreadsheet keeps the clock 24:00 as the start of its own day 1.
SPREADSHEET_24H = re.compile(r"\s*(1900\D0?1\D0?1|0?1\D0?1\D1900|1899-12-31)([ T](0?0:00(:00)?|12:00(:00)? AM))?\s*")


def read_times(table: Table, roles: Roles, *, date_format: str | None) -> tuple[pd.Index, Floats | None, str]:
    """Wall-clock times or step numbers, missing where unreadable; any offsets from UTC; and the form in words."""
    cells = _carry_down(table, roles)
    if list(cells) == ["year"]:
        cells = {"stamp": cells["year"]}
    if "stamp" in cells:
        column = roles.get("stamp", roles.get("year", 0))
        if date_format and "clock" in cells and "%H" in date_format.replace("%I", "%H"):
            cells["stamp"] = cells["stamp"].str.strip() + " " + cells.pop("clock").str.strip()
        stamps = _read_stamps(table, column, cells["stamp"], date_format)
        if stamps is None:
            return pd.Index(serials.as_numbers(cells["stamp"])), None, "a count"
        if "day" in cells:
            days = pd.DatetimeIndex(stamps.times)
            year, month = (part.to_numpy(dtype=float) for part in (days.year, days.month))
            stamps.times = calendar.calendar_dates(year, month, part_numbers(cells["day"], "day"))
    else:
        stamps = Stamps(_dates_from_parts(cells), ", ".join(role for role in cells if role != "clock"))
    if "clock" in cells:
        clocks = dates.split_cells(_with_ends_of_days(cells["clock"]).tolist())
        unset = cells["clock"].isin([cell for cell in cells["clock"].unique() if is_missing(cell.replace(":", ""))])
        stamps.times = calendar.add_seconds(stamps.times, np.where(unset.all(), 0, clocks.seconds))
        if not np.isnan(clocks.offsets).all():
            stamps.offsets = clocks.offsets
    elif "hour" in cells:
        stamps.times = calendar.add_seconds(stamps.times, _seconds_from_parts(cells))
    if "millisecond" in roles:
        milliseconds = np.nan_to_num(serials.as_numbers(table.cells[roles["millisecond"]]))
        stamps.times = calendar.add_seconds(stamps.times, milliseconds / 1000)
    if "zone" in roles and stamps.offsets is None:
        labels = table.cells[roles["zone"]]
        if offsets := zone_offsets({label for label in labels.unique() if not is_missing(label)}):
            stamps.offsets = labels.map(offsets).to_numpy(dtype=float)
    return _without_drift(pd.DatetimeIndex(stamps.times)), stamps.offsets, stamps.form


def _with_ends_of_days(clocks: pd.Series) -> pd.Series:
    return clocks.mask(clocks.isin(list(filter(SPREADSHEET_24H.fullmatch, clocks.unique()))), "24:00")


def _without_drift(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Times filled down a spreadsheet miss their whole minutes by a few milliseconds."""
    minutes = times.round("min")
    drifted = pd.Timedelta(0) < abs(times - minutes).max() < pd.Timedelta("500ms")
    return minutes if drifted and minutes.nunique() == times.nunique() else times


def place_in_zone(table: Table, roles: Roles, times: pd.Index, offsets: Floats | None, zone: str | None) -> pd.Index:
    """`times`, all readable, as instants, where the file or the user gives their zone. NaT where it skipped."""
    if not isinstance(times, pd.DatetimeIndex):
        return times.astype(np.int64) if (times % 1 == 0).all() and abs(times).max() < 2**53 else times
    if offsets is not None:
        if (unknown := ~(np.abs(offsets) <= 14 * 60)).any():
            row = table.cells.index[unknown.argmax()]
            raise ValueError(f"row {row}: the time has no valid offset from UTC, although other rows have one")
        times = with_offsets(times, offsets)
    if zone:
        return in_zone(times, zone)
    if "zone" in roles and times.tz is None:
        with suppress(ValueError):  # a label that is no zone's name leaves the wall clock as it is
            return in_zone(times, table.cells[roles["zone"]].iloc[0].strip())
    return times


def _carry_down(table: Table, roles: Roles) -> dict[str, pd.Series]:
    """Spreadsheets give a year or a date once, in a merged cell, for all the months or hours beside it."""
    cells = {role: table.cells[column] for role, column in roles.items() if role not in ("zone", "millisecond")}
    *coarser, finest = cells
    for role in coarser:
        if (empty := (cells[role] == "") & (cells[finest] != "")).mean() > 0.4:
            cells[role] = cells[role].mask(empty).ffill().fillna("")
    return cells


def _read_stamps(table: Table, column: int, cells: pd.Series, date_format: str | None) -> Stamps | None:
    """None if the column only counts steps."""
    if date_format or table.kind(column) != "number":
        return dates.read_dates(cells.tolist(), date_format=date_format)
    numbers, role = serials.as_numbers(cells), time_role(table.names[column])
    unread = dates.unread(len(cells))
    if np.isnan(numbers).all():
        return unread
    low, middle = np.nanquantile(numbers, [0.02, 0.5])
    if stamps := serials.read_compact(cells.tolist(), numbers):
        return stamps
    if serials.may_be_short_dates(numbers):
        return unread
    elapsed = middle < 1e8 and ELAPSED.search(table.names[column])
    if role != "step" and not elapsed and (stamps := serials.read_day_counts(numbers, table.names[column])):
        return stamps
    if role == "year":
        return (serials.read_years(numbers) or unread) if low >= 1000 else None
    if role in ("month", "quarter", "week") and low >= 1500:  # taken as a count, each new year would open a gap
        return serials.read_years(numbers) or unread
    if role not in (None, "date", "time") or elapsed:
        return None
    if low >= 1500 and middle < 2600:
        stamps = serials.read_years(numbers)
    elif low >= 10_000 and middle < (80_000 if role == "date" else 55_000):
        stamps = serials.read_serials(numbers)
    else:
        stamps = serials.read_unix(numbers)
    return stamps or (unread if role == "date" and middle > 1500 else None)


def _dates_from_parts(cells: dict[str, pd.Series]) -> calendar.Times:
    parts = {role: part_numbers(column, role) for role, column in cells.items() if role != "clock"}
    year = calendar.full_years(parts["year"])
    if "yday" in parts:
        # Hour 0 of the day after the last is the midnight that ends the year.
        late = (parts["yday"] > 365) & (_seconds_from_parts(cells) == 0 if "hour" in parts else False)
        return calendar.add_seconds(calendar.ordinal_dates(year, parts["yday"] - late), late * 86400.0)
    if "week" in parts:
        return calendar.week_dates(year, parts["week"])
    month = parts["quarter"] * 3 - 2 if "quarter" in parts else parts.get("month", 1)
    if "month" in parts:
        _refuse_water_years(year, parts["month"])
    return calendar.calendar_dates(year, month, parts.get("day", 1))


def _refuse_water_years(year: Floats, month: Floats) -> None:
    """In ordered rows whose year changes in another month than January, some months belong to a year not written."""
    steps = np.diff(year * 12 + month)
    steps = steps[np.abs(steps) > 0]
    direction = 1 if (steps > 0).sum() >= (steps < 0).sum() else -1
    steps = direction * steps
    ends_before_start = year[0] == year[-1] and direction * (month[-1] - month[0]) < 0
    if -11 in steps and np.isin(steps, (1, -11, 13)).mean() > 0.8 and (13 in steps or ends_before_start):
        raise ValueError(
            "January follows December within one year, as in a water year; give each row its calendar year"
        )


def _seconds_from_parts(cells: dict[str, pd.Series]) -> Floats:
    zero = np.zeros(len(cells["hour"]))
    hour, minute, second = (serials.as_numbers(cells[p]) if p in cells else zero for p in ("hour", "minute", "second"))
    if "minute" not in cells and (hour > 24).mean() > 0.2:  # loggers write 13:30 as 1330
        hour, minute = np.divmod(hour, 100)
    return calendar.clock_seconds(hour, minute, second)
