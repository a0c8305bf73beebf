"""Read a file into a frame on a regular time grid, and say what was understood."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from gapcast.api.grid import GridError, describe_step, regularise, show_label
from gapcast.files.codes import find_codes, written
from gapcast.files.columns import Choice, choose_columns, value_columns
from gapcast.files.loading import load_table
from gapcast.files.numbers import CENSORED, NumberRules, read_numbers
from gapcast.files.reshape import find_series_keys, unfold_calendar
from gapcast.files.shapes import kind
from gapcast.files.table import Table
from gapcast.files.time_columns import Roles, find_time_columns, given_time_columns
from gapcast.files.times import place_in_zone, read_times
from gapcast.files.words import fold, quote

Names = str | float | Iterable[str | float] | None

MAX_VALUES = 200_000_000


def read(
    path: str | PathLike[str],
    *,
    columns: Names = None,
    time: Names = None,
    missing: Names = (),
    keep: Names = (),
    date_format: str | None = None,
    step: str | None = None,
    timezone: str | None = None,
    decimal: str | None = None,
    censored: str | None = None,
    by: Names = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """The readings in a text file or an .xlsx workbook, on a regular time grid with NaN where one is missing.

    `attrs["understood"]` of the result tells how the file was read. Whatever is ambiguous raises a ValueError that
    names the cause and the option that settles it. A column is given by its name or by its position from 1.

    Args:
        path: The file.
        columns: The columns to read. By default all that hold readings.
        time: The column or columns of the time, from the year down; "none" takes the rows as equal steps.
        missing: Further words or numbers that stand for no reading.
        keep: Numbers that look like missing codes but are readings.
        date_format: A strptime format such as "%d/%m/%Y".
        step: The step of the grid, such as "15min", for times that are not regular.
        timezone: The zone of times that follow daylight saving, such as "Europe/Berlin".
        decimal: The decimal mark, "." or ",".
        censored: What to take for a value such as "<0.5": "limit", "half" or "missing".
        by: The column or columns that name the series of each row, where rows hold several.
        separator: The character between cells, or "tab" or "space".
        encoding: The text's encoding, such as "cp1250".
        sheet: The workbook's sheet.
    """
    path, wanted, time_names = Path(path).expanduser(), _listed(columns), _listed(time)
    separator = {"tab": "\t", r"\t": "\t", "space": " "}.get(separator or "", separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise ValueError(f"the separator must be one character, tab or space, not {quote(separator)}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    if censored not in (None, *CENSORED):
        raise ValueError(f"censored must be limit, half or missing, not {censored!r}")
    try:
        hints = tuple(fold(name) for name in wanted + time_names if not name.isdecimal())
        table = load_table(path, wanted=hints, separator=separator, encoding=encoding, sheet=sheet)
        if not time_names and not any(map(table.matches, wanted)):
            table = unfold_calendar(table)
        roles = _time_roles(table, time_names, date_format)
        table, times, form = _timed_rows(table, roles, date_format, timezone)
        keys = [table.find(name) for name in _listed(by)]
        if roles and not keys:
            named = {column for name in wanted for column in table.matches(name)}
            keys = find_series_keys(table, times, [c for c in table.cells if c not in {*roles.values(), *named}])
        choices, left_out = choose_columns(table, wanted, roles, keys)
        rules = NumberRules(tuple(_listed(missing)), decimal, censored)
        frame, accounts = _read_choices(table, choices, rules, _listed(keep), required=bool(wanted))
        frame = _on_grid(table, frame.set_axis(times.rename("time")), step)
    except ValueError as error:
        raise ValueError(f"{quote(path.name)}: {error}") from None
    span = f"{show_label(frame.index[0])} to {show_label(frame.index[-1])}"
    lines = [
        f"File: {quote(path.name)}; {'; '.join(table.notes)}",
        f"Time: {form}",
        f"Step: {describe_step(frame.index)}; {len(frame):,} steps from {span}",
        *([f"Moved: {frame.attrs['moved']}"] if "moved" in frame.attrs else []),
        *([f"Series: one for each {' and '.join(quote(table.label(key)) for key in keys)}"] if keys else []),
    ]
    for name, (taken, remarks) in accounts.items():
        if name not in frame:
            left_out.append(f"{quote(name)} (no readings)")
            continue
        gaps = int(frame[name].isna().sum())
        taken["absent rows"] = 0 if step else gaps - taken.total()
        causes = ", ".join(f"{cause}: {count:,}" for cause, count in (+taken).items())
        counts = f"{len(frame) - gaps:,} readings, {gaps:,} missing" + f" ({causes})" * bool(causes)
        lines.append("; ".join([f"Column {quote(name)}: {counts}", *remarks]))
    frame.attrs["understood"] = "\n".join(lines + [f"Left out: {', '.join(left_out)}"] * bool(left_out))
    return frame


def _listed(names: Names) -> list[str]:
    if names is None:
        return []
    return [str(name) for name in names] if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)]


def _time_roles(table: Table, names: list[str], date_format: str | None) -> Roles:
    if len(names) == 1 and not table.matches(names[0]):
        if fold(names[0]) == "none":
            return {}
        names = names[0].split(",")
    if len(names) > 1 and date_format and "%" in date_format and table.kind(table.find(names[0])) != "date":
        first, *others = (table.find(name) for name in names)
        for column in others:  # the format describes the cells, joined by spaces
            table.cells[first] = table.cells[first].str.strip() + " " + table.cells[column].str.strip()
            table.cells[column] = ""
        return {"stamp": first}
    roles = given_time_columns(table, names) if names else find_time_columns(table)
    return roles or ({"stamp": 0} if date_format else {})


def _timed_rows(table: Table, roles: Roles, date_format: str | None, zone: str | None) -> tuple[Table, pd.Index, str]:
    """The rows that have a time, their times, and the form of the times in words."""
    if not roles:
        return table, pd.RangeIndex(1, len(table.cells) + 1), "no column; each row is one step, and so is an empty one"
    times, offsets, form = read_times(table, roles, date_format=date_format)
    columns = sorted(roles.values())
    known = np.asarray(times.notna())
    if not known.all():
        readings, last = value_columns(table, roles), len(known) - 1 - known[::-1].argmax()
        for position, (row, *cells) in zip(np.flatnonzero(~known), table.cells[~known].itertuples(), strict=True):
            text = " ".join(cells[column].strip() for column in columns).strip()
            if not text and position > last:
                table.notes.append(f"row {row} left out, below the data and without a time")
            elif not known.any() or any(_is_reading(cells[column]) for column in readings):
                cause = f"{quote(text)} is not a time" if text else "the time is missing"
                advice = f" (read as {form}); correct it" if known.any() else " with a date; give --date-format"
                raise ValueError(f"{table.place(row, columns[0])}: {cause}{advice}" + ", or --time" * (not known.any()))
        table, times = replace(table, cells=table.cells[known]), times[known]
        offsets = None if offsets is None else offsets[known]
    first = " ".join(table.cells[column].iloc[0].strip() for column in columns)
    times = place_in_zone(table, roles, times, offsets, zone)
    names = ", ".join(quote(table.label(column)) for column in columns)
    return table, times, f"{names}, read as {form}: {quote(first)} is {show_label(times[0])}"


def _is_reading(cell: str) -> bool:
    """Tables with 31 days in every month put a missing code in the days that do not exist."""
    return kind(cell) == "number" and not cell.strip().startswith("-99")


def _read_choices(
    table: Table, choices: list[Choice], rules: NumberRules, keep: list[str], *, required: bool
) -> tuple[pd.DataFrame, dict[str, tuple[Counter[str], list[str]]]]:
    """The readings of each choice, row by row, and its account: what was missing, and any remarks."""
    if len(choices) * len(table.cells) > MAX_VALUES:
        raise ValueError(f"{len(choices):,} series of this length are too many at once; choose some with --column")
    kept = tuple(float(number) for number in keep)
    readings, accounts = {}, {}
    for name, column, rows in choices:
        part = table if rows is None else replace(table, cells=table.cells.iloc[rows])
        values, taken, remarks = read_numbers(part, column, rules)
        sure, doubtful = find_codes(values, keep=kept)
        for code in doubtful:
            raise ValueError(
                f"{part.place(part.cells.index[(values == code).argmax()], column)}: {written(code)} may be a code "
                f"for no reading; give --missing={code:.15g} if it is, or --keep={code:.15g} if it is a reading"
            )
        for code in sure:
            taken[f"code {written(code)}"] = int((values == code).sum())
            values[values == code] = np.nan
        accounts[name] = taken, remarks
        if not np.isnan(values).all():
            readings[name] = np.full(len(table.cells), np.nan)
            readings[name][slice(None) if rows is None else rows] = values
        elif required:
            raise ValueError(f"column {quote(name)} has no readings")
    if not readings:
        raise ValueError("no column holds readings; if one does, name it with --column")
    return pd.DataFrame(readings), accounts


def _on_grid(table: Table, frame: pd.DataFrame, step: str | None) -> pd.DataFrame:
    try:
        return regularise(frame, step=step)
    except GridError as error:
        message = str(error).replace("give the times their zone", "give their zone with --timezone")
        if "two different readings" in message and frame.index.duplicated().mean() > 0.2:
            message += "; name all the columns of the time with --time, or the column that names the series with --by"
        place = "" if error.position is None else f"row {table.cells.index[error.position]}: "
        raise ValueError(place + message) from None
