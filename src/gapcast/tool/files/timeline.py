"""Give every row of a table its time, or say which row has none."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gapcast.arrays import Ints
from gapcast.tool.files.columns import value_columns
from gapcast.tool.files.mending import mend_times
from gapcast.tool.files.shapes import kind
from gapcast.tool.files.table import Table
from gapcast.tool.files.time_columns import Roles, find_time_columns, given_time_columns
from gapcast.tool.files.times import place_in_zone, read_times
from gapcast.tool.files.words import fold, quote
from gapcast.tool.grid.words import show_label


def time_roles(table: Table, names: list[str], date_format: str | None) -> Roles:
    """The columns of the time: those in `names`, or else those found."""
    mend_times(table)
    if len(names) == 1 and not table.matches(names[0]):
        if fold(names[0]) == "none":
            return {}
        names = names[0].split(",")
    if len(names) > 1 and date_format and table.kind(table.find(names[0])) != "date":
        first, *others = (table.find(name) for name in names)
        for column in others:  # the format describes the cells, joined by spaces
            table.cells[first] = table.cells[first].str.strip() + " " + table.cells[column].str.strip()
            table.cells[column] = ""
        return {"stamp": first}
    roles = given_time_columns(table, names) if names else find_time_columns(table)
    return roles or ({"stamp": 0} if date_format else {})


def timed_rows(
    table: Table, roles: Roles, wanted: set[int], *, date_format: str | None, zone: str | None
) -> tuple[Table, pd.Index, str]:
    """The rows that have a time, their times, and the form of the times in words."""
    if not roles:
        return table, pd.RangeIndex(1, len(table.cells) + 1), "no column; each row is one step"
    times, offsets, form = read_times(table, roles, date_format=date_format)
    columns = sorted(roles.values())
    known = np.asarray(times.notna())
    if not known.any():
        raise ValueError(
            f"{table.place(table.cells.index[0], columns[0])}: {quote(_written(table, 0, columns))} is not a time with "
            f"a date{f' as {date_format!r} describes it' if date_format else ''}; give its form with --date-format, "
            "name other columns with --time, or take the rows as equal steps with --time none"
        )
    if not known.all():
        _refuse_untimed_readings(table, known, columns, sorted(wanted) or value_columns(table, roles), form)
        table, times = replace(table, cells=table.cells[known]), times[known]
        offsets = None if offsets is None else offsets[known]
    placed = place_in_zone(table, roles, times, offsets, zone)
    if placed.hasnans:
        skipped = np.asarray(placed.isna())
        holding = _rows_with_readings(table, skipped, sorted(wanted) or value_columns(table, roles))
        if not len(holding):
            table, placed = replace(table, cells=table.cells[~skipped]), placed[~skipped]
        elif zone:
            raise ValueError(
                f"row {table.cells.index[holding[0]]}: the clocks of {quote(zone)} skipped {times[holding[0]]}"
            )
        else:  # the file names a zone, but keeps its standard time
            placed = times
    times = placed
    names = ", ".join(quote(table.label(column)) for column in columns)
    return table, times, f"{names}, read as {form}: {quote(_written(table, 0, columns))} is {show_label(times[0])}"


def _written(table: Table, position: int, columns: list[int]) -> str:
    return " ".join(table.cells.iat[position, column].strip() for column in columns).strip()


def _refuse_untimed_readings(
    table: Table, known: NDArray[np.bool_], columns: list[int], readings: list[int], form: str
) -> None:
    first, last = np.flatnonzero(known)[[0, -1]]
    for position in _rows_with_readings(table, ~known, readings):
        row, text = table.cells.index[position], _written(table, position, columns)
        if not text and position < first and _has_own_label(table, position, known):
            what = "settings"
        elif not text and position > last:
            what = "totals"
        else:
            cause = f"{quote(text)} is not a time (read as {form})" if text else "the time is missing"
            raise ValueError(f"{table.place(row, columns[0])}: {cause}; correct it or remove the row")
        if not table.notes[-1].startswith(f"left out the {what}"):
            table.notes.append(f"left out the {what} from row {row}, without a time")


def _rows_with_readings(table: Table, among: NDArray[np.bool_], readings: list[int]) -> Ints:
    holding = table.cells.loc[among, readings].map(_is_reading).any(axis=1).to_numpy(dtype=bool)
    return np.flatnonzero(among)[holding]


def _has_own_label(table: Table, position: int, timed: NDArray[np.bool_]) -> bool:
    """A setting has a word, such as "upper alarm", that no timed row has. A reading that lost its time has none."""
    row = table.cells.iloc[position]
    return any(kind(cell) == "word" and not table.cells[column][timed].eq(cell).any() for column, cell in row.items())


def _is_reading(cell: str) -> bool:
    """Tables with 31 days in every month put a missing code in the days that do not exist."""
    return kind(cell) == "number" and not cell.strip().startswith("-99")
