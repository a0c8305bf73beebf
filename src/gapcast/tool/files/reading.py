"""Read a file into a frame on a regular time grid, and say what was understood."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from gapcast.arrays import Bools
from gapcast.tool.auto.quantities.recognise import check_quantity
from gapcast.tool.files.codes import find_codes, written
from gapcast.tool.files.columns import Choice, choose_columns, refuse_split_decimals, value_columns
from gapcast.tool.files.loading import load_table
from gapcast.tool.files.numbers import CENSORED, NumberRules, read_numbers
from gapcast.tool.files.own_output import own_series, undo_fill
from gapcast.tool.files.reshape import find_series_keys, unfold_calendar
from gapcast.tool.files.schedules import on_own_steps
from gapcast.tool.files.serials import as_numbers
from gapcast.tool.files.shapes import kind
from gapcast.tool.files.table import Table
from gapcast.tool.files.text import ASSUMED
from gapcast.tool.files.timeline import time_roles, timed_rows
from gapcast.tool.files.wide import refuse_times_along_header
from gapcast.tool.files.words import fold, quote
from gapcast.tool.grid.layout import Clash, GridError, describe_step
from gapcast.tool.grid.merging import lay_out_kinds
from gapcast.tool.grid.moving import GivenStep
from gapcast.tool.grid.words import counted, show_label

Names = str | float | Iterable[str | float] | None
Accounts = dict[str, tuple[Counter[str], list[str]]]  # by column: what was missing, and any remarks

MAX_VALUES = 200_000_000


def read(
    path: str | PathLike[str],
    *,
    columns: Names = None,
    time: Names = None,
    missing: Names = (),
    keep: Names = (),
    date_format: str | None = None,
    step: GivenStep | None = None,
    timezone: str | None = None,
    decimal: str | None = None,
    censored: str | None = None,
    by: Names = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip: int | None = None,
    quantity: str | None = None,
    latest: bool = False,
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
        skip: How many lines at the top to pass over.
        quantity: As in `fill`. It decides how readings are merged where `step` makes them meet.
        latest: Of readings that `step` makes meet, keep the last, as suits values that are logged when they change.
    """
    path = Path(path).expanduser()
    wanted, time_names = _listed(columns), _listed(time)
    separator = {"tab": "\t", r"\t": "\t", "space": " "}.get(separator or "", separator)
    _check_options(separator=separator, missing=missing, decimal=decimal, censored=censored, skip=skip)
    quantity = check_quantity(quantity)
    notes: list[str] = []
    try:
        hints = tuple(fold(name) for name in wanted + time_names if not name.isdecimal())
        table = load_table(path, wanted=hints, separator=separator, encoding=encoding, sheet=sheet, skip=skip or 0)
        notes = table.notes
        if own := own_series(table.names):
            undo_fill(table, own)
            time_names = time_names or ["time"]
        if not time_names and not any(map(table.matches, wanted)):
            table = unfold_calendar(table)
        roles = time_roles(table, time_names, date_format)
        named = {column for name in wanted for column in table.matches(name)}
        table, times, form = timed_rows(table, roles, named, date_format=date_format, zone=timezone)
        if not time_names and not (named and isinstance(times, pd.DatetimeIndex)):
            refuse_times_along_header(table, roles, times)
        if not separator and not named:
            refuse_split_decimals(table, roles)
        keys = [table.find(name) for name in _listed(by)]
        if roles and not keys:
            keys = find_series_keys(table, times, [c for c in table.cells if c not in {*roles.values(), *named}])
        choices, left_out = choose_columns(table, wanted, roles, keys, own)
        rules = NumberRules(tuple(_listed(missing)), decimal, censored)
        frame, coded, accounts = _read_choices(
            table, choices, rules, _listed(keep), required=bool(wanted), coded=not own
        )
        frame = _on_grid(table, frame.set_axis(times.rename("time")), step, quantity, latest)
        if step is not None:
            frame.attrs["own_steps"] = dict.fromkeys(frame, False)
        elif not own:
            shared = bool(keys) or len(choices) > 1 or len(value_columns(table, roles)) > 1
            # A missing code says that a reading was due. So does an empty row, unless it is there for another series.
            frame, schedules = on_own_steps(frame, {name: times[coded[name]] if shared else times for name in frame})
            for name, words in schedules.items():
                accounts[name][1].append(f"its own steps: {words}")
    except ValueError as error:
        message = f"{quote(path.name)}: {error}"
        if ASSUMED in notes and not str(error).isascii():  # the letters that it quotes may be garbled
            message += f"; {ASSUMED}"
        raise ValueError(message) from None
    frame.attrs["understood"] = _account(path, table, frame, form, keys, accounts, left_out)
    return frame


def _check_options(
    *, separator: str | None, missing: Names, decimal: str | None, censored: str | None, skip: int | None
) -> None:
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise ValueError(f"the separator must be one character, tab or space, not {quote(separator)}")
    for code in _listed(missing):
        if "," in code and kind(code) != "number":
            raise ValueError(f"give --missing once for each value, not as the list {quote(code)}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    if censored not in (None, *CENSORED):
        raise ValueError(f"censored must be limit, half or missing, not {censored!r}")
    if skip is not None and (not isinstance(skip, Integral) or skip < 0):
        raise ValueError(f"skip must be a whole number of lines, not {skip!r}")


def _account(
    path: Path, table: Table, frame: pd.DataFrame, form: str, keys: list[int], accounts: Accounts, left_out: list[str]
) -> str:
    span = f"{show_label(frame.index[0])} to {show_label(frame.index[-1])}"
    lines = [
        f"File: {quote(path.name)}; {'; '.join(table.notes)}",
        f"Time: {form}",
        f"Step: {describe_step(frame.index)}; {counted(len(frame), 'step')} from {span}",
    ]
    if moved := frame.attrs.get("moved"):
        lines.append("Moved: " + re.sub(r"(?m)averaged$", "averaged (--quantity amount sums them)", moved))
    if keys:
        lines.append(f"Series: one for each {' and '.join(quote(table.label(key)) for key in keys)}")
    for name in frame:
        taken, remarks = accounts[name]
        gaps = int(frame[name].isna().sum())
        if taken.total() > gaps and not moved:  # some of its empty cells were in rows that are no steps
            taken.clear()
        elif not moved:
            taken["absent rows"] = gaps - taken.total()
        causes = ", ".join(f"{cause}: {count:,}" for cause, count in (+taken).items())
        counts = f"{counted(len(frame) - gaps, 'reading')}, {gaps:,} missing"
        if causes:
            counts += f" ({causes})"
        lines.append("; ".join([f"Column {quote(name)}: {counts}", *remarks]))
    if left_out := left_out + [f"{quote(name)} (no readings)" for name in accounts if name not in frame]:
        lines.append(f"Left out: {', '.join(left_out)}")
    return "\n".join(lines)


def _listed(names: Names) -> list[str]:
    if names is None:
        return []
    return [str(name) for name in names] if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)]


def _read_choices(
    table: Table, choices: list[Choice], rules: NumberRules, keep: list[str], *, required: bool, coded: bool
) -> tuple[pd.DataFrame, dict[str, Bools], Accounts]:
    """The readings of each choice, row by row, the rows with a missing code, and its account.

    Only a `coded` table may hold missing codes.
    """
    if len(choices) * len(table.cells) > MAX_VALUES:
        raise ValueError(f"{len(choices):,} series of this length are too many at once; choose some with --column")
    kept = tuple(as_numbers(pd.Series(keep, dtype=object)))
    if np.isnan(kept).any():
        raise ValueError(f"--keep takes numbers, not {quote(keep[np.isnan(kept).argmax()])}")
    numbers = [
        read_numbers(table if rows is None else replace(table, cells=table.cells.iloc[rows]), column, rules)
        for _, column, rows in choices
    ]
    codes = [
        find_codes(values, choice.name, keep=kept) if coded else ([], [])
        for choice, (values, *_) in zip(choices, numbers, strict=True)
    ]
    known = {code for sure, _ in codes for code in sure}
    readings, with_code, accounts = {}, {}, {}
    for (name, column, rows), (values, declared, taken, remarks), (sure, doubtful) in zip(
        choices, numbers, codes, strict=True
    ):
        place = slice(None) if rows is None else rows
        if doubtful:
            sure, doubtful = find_codes(values, name, keep=kept, known=known)
        if doubtful:
            code = doubtful[0]
            row = table.cells.index[place][(values == code).argmax()]
            raise ValueError(
                f"{table.place(row, column)}: {written(code)} may be a code for no reading; "
                f"give --missing={code:.15g} if it is, or --keep={code:.15g} if it is a reading"
            )
        with_code[name] = np.zeros(len(table.cells), dtype=bool)
        with_code[name][place] = np.isin(values, sure) | declared
        for code in sure:
            taken[f"code {written(code)}"] = int((values == code).sum())
            values[values == code] = np.nan
        accounts[name] = taken, remarks
        if not np.isnan(values).all():
            readings[name] = np.full(len(table.cells), np.nan)
            readings[name][place] = values
        elif required:
            raise ValueError(f"column {quote(name)} has no readings")
    if not readings:
        raise ValueError("no column holds readings; if one does, name it with --column")
    return pd.DataFrame(readings), with_code, accounts


def _on_grid(table: Table, frame: pd.DataFrame, step: GivenStep | None, quantity: str, latest: bool) -> pd.DataFrame:
    try:
        columns, index, _, moved = lay_out_kinds(frame, [quantity] * frame.shape[1], step, latest=latest)
    except GridError as error:
        message = str(error)
        if isinstance(error, Clash) and frame.index.duplicated().mean() > 0.2:
            message += "; list the time's columns in --time, or give --by once for each column that names the series"
        place = "" if error.position is None else f"row {table.cells.index[error.position]}: "
        raise ValueError(place + message) from None
    frame = pd.DataFrame(columns.T, index, frame.columns)
    if moved:
        frame.attrs["moved"] = moved
    return frame
