"""Which columns hold the time, and which part of it each holds."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.files.serials import as_numbers, read_compact, read_unix
from gapcast.files.shapes import kind, parse_shape, shape_of
from gapcast.files.table import Table
from gapcast.files.words import DOUBTFUL_NAMES, month_number, plain, quote, time_role

Roles = dict[str, int]  # "stamp", "clock", "zone" or a part such as "month" -> column

RANGES = {
    "quarter": (1, 4), "month": (1, 12), "week": (1, 53), "yday": (1, 367), "day": (1, 31),
    "hour": (0, 2400), "minute": (0, 59), "second": (0, 60),
}  # fmt: skip
FINER = {
    "year": ("month", "yday", "quarter", "week"), "month": ("day",), "day": ("hour",), "yday": ("hour",),
    "hour": ("minute",), "minute": ("second",),
}  # fmt: skip


def part_numbers(cells: pd.Series, part: str) -> Floats:
    if part in ("month", "quarter"):
        cells = cells.map({cell: str(month_number(cell) or cell.strip("Qq ")) for cell in cells.unique()})
    return as_numbers(cells)


def find_time_columns(table: Table) -> Roles:
    """No roles if the table has no time."""
    columns = list(table.cells)
    kinds = [table.kind(column) for column in columns]
    named = [time_role(name) for name in table.names]
    dated = [column for column in columns if kinds[column] == "date"]
    numbered = [column for column in columns if kinds[column] == "number"]
    years = [c for c in numbered if named[c] == "year" or (plain(table.names[c]) == "y" and _are_years(table, c))]
    claimed = [c for c in numbered if named[c] in ("date", "time") and (named[c] == "date" or _runs_one_way(table, c))]
    unnamed = [column for column in numbered[:3] if _looks_like_time(table, column, first=column == numbered[0])]
    counters = [column for column in numbered[:1] if named[column] and _runs_one_way(table, column)]
    compact = [column for column in claimed if read_compact(*_head(table, column))]

    if dated or compact:
        # Of several dates, such as the day of issue and the day observed, the one that tells rows apart.
        stamp = max(dated + compact, key=lambda column: round(np.log2(table.cells[column].head(5000).nunique())))
        return _add_finer(table, {"stamp": stamp}, kinds)
    if years:
        roles = _add_finer(table, {"year": years[0]}, kinds)
        if len(roles) > 1 or not claimed:
            return roles
    if claimed or unnamed or counters:
        column = (claimed or unnamed or counters)[0]
        by_parts = _are_years(table, column) and not table.cells[column].head(5000).is_unique
        return _add_finer(table, {"year" if by_parts else "stamp": column}, kinds)
    for column in columns:
        sample = table.sample(column)
        written = sum(any(map(str.isdigit, cell)) for cell in sample) > len(sample) / 2
        if (kinds[column] == "word" and written and (named[column] or (column == 0 and _like_dates(sample)))) or (
            kinds[column] == "clock"
        ):
            return {"stamp": column}  # refused there, by row
    if sum(kind(name) == "date" or (name.isdecimal() and 1800 < int(name) < 2100) for name in table.names) > 3:
        raise ValueError("the times run along the header; transpose the table, so that each time has a row")
    return {}


def given_time_columns(table: Table, wanted: list[str]) -> Roles:
    """The roles of the columns that the user named: by their names, or else from the year down."""
    columns = [table.find(name) for name in wanted]
    roles: Roles = {}
    finest = ""
    for column in sorted(columns, key=lambda c: not (table.kind(c) == "date" or time_role(table.names[c]) == "year")):
        found, role = table.kind(column), time_role(table.names[column])
        if not roles:
            role = "year" if role == "year" or (len(columns) > 1 and _are_years(table, column)) else "stamp"
        elif found == "clock":
            role = "clock"
        elif role not in (*RANGES, "zone"):
            fitting = [part for part in FINER.get(finest, ()) if _fits(table, column, part)]
            role = fitting[0] if fitting else "zone" if found == "word" else None
            if role == "yday" and np.nanmax(as_numbers(table.cells[column])) <= 53:
                role = None  # or weeks
        if role is None or role in roles or (role in ("month", "yday") and "year" not in roles):
            raise ValueError(
                f"it is unclear which part of the time {quote(table.label(column))} holds; "
                "list the columns in --time from the year down, or give --date-format"
            )
        roles[role] = column
        finest = _grain(table, column) if role == "stamp" else role
    zones = [column for column in table.cells if _is_zone(table, column)]
    return ({"zone": zones[0]} if zones else {}) | roles


def _add_finer(table: Table, roles: Roles, kinds: list[str]) -> Roles:
    """Add the columns that refine the time. One whose name leaves doubt is added only while times still repeat."""
    role, last = next(iter(roles.items()))
    finest = _grain(table, last) if role == "stamp" else role
    head = table.cells.head(5000)
    while True:
        repeats = head.duplicated(list(roles.values())).mean() > 0.2
        free = [column for column in head if column not in roles.values()]
        clocks = [column for column in free if kinds[column] == "clock"]
        clocks.sort(key=lambda column: time_role(table.names[column]) not in ("time", "hour"))
        if clocks and finest in ("day", "yday"):
            if head.duplicated(list(roles.values())).any() or head[clocks[0]].nunique() == 1:
                roles["clock"] = clocks[0]
            break
        found = [
            (part, column)
            for part in FINER.get(finest, ())
            for column in free
            if _names_part(table, column, part, repeats=repeats, follows=column == last + 1)
            and _fits(table, column, part)
        ]
        if not found:
            break
        finest, last = found[0]
        roles[finest] = last
    return roles | next(({"zone": column} for column in head if _is_zone(table, column)), {})


def _names_part(table: Table, column: int, part: str, *, repeats: bool, follows: bool) -> bool:
    role = time_role(table.names[column])
    if role == part or (part, role) == ("yday", "day"):
        return repeats or part != "hour" or table.cells[column].nunique() == 1
    if not table.names[column]:
        return repeats and follows and (part == "month" or part not in FINER["year"] or _reaches(table, column, 54))
    doubtful = plain(table.names[column]) in DOUBTFUL_NAMES.get(part, ()) or (part, role) == ("hour", "time")
    return doubtful and (repeats or (follows and table.cells[column].nunique() == 1))


def _reaches(table: Table, column: int, value: int) -> bool:
    return bool((as_numbers(table.cells[column]) >= value).any())


def _fits(table: Table, column: int, part: str) -> bool:
    numbers = part_numbers(pd.Series(table.sample(column), dtype=object), part)
    low, high = RANGES[part]
    whole = (numbers % 1 == 0) | (part in ("yday", "hour", "second") and bool(table.names[column]))
    return len(numbers) > 0 and ((numbers >= low) & (numbers <= high) & whole).mean() >= 0.8


def _grain(table: Table, column: int) -> str:
    """The finest part that a column of stamps gives, or "second" if it has a clock."""
    sample = table.sample(column)
    shapes = {cell.strip(): shape for cell in sample if (shape := parse_shape(shape_of(cell)))}
    if not shapes:
        serial = all(re.fullmatch(r"\d{5}", cell.strip()) for cell in sample)
        return "day" if serial else "second"
    if any(cell[slice(*shape.spans.get("hour", (0, 0)))].strip("0") for cell, shape in shapes.items()):
        return "second"
    return Counter(shape.grain for shape in shapes.values()).most_common(1)[0][0]


def _is_zone(table: Table, column: int) -> bool:
    if time_role(table.names[column]) != "zone":
        return False
    if plain(table.names[column]) in ("zone", "offset"):  # also of a tariff, or of a sensor
        return all(cell.strip().isupper() or ":" in cell or "/" in cell for cell in table.sample(column)) and all(
            len(cell.strip()) > 2 for cell in table.sample(column)
        )
    return True


def _head(table: Table, column: int) -> tuple[list[str], Floats]:
    cells = pd.Series([*table.sample(column)], dtype=object)
    return cells.tolist(), np.nan_to_num(as_numbers(cells))


def _are_years(table: Table, column: int) -> bool:
    numbers = _head(table, column)[1]
    return len(numbers) > 0 and bool(((numbers >= 1000) & (numbers <= 2700) & (numbers % 1 == 0)).mean() > 0.9)


def _runs_one_way(table: Table, column: int) -> bool:
    """Nearly always up or nearly always down, which allows for a stray row and for several stations in turn."""
    steps = np.diff(as_numbers(table.cells[column].head(5000)))
    rising, falling = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rising, falling) < 0.1 * max(rising, falling) or (rising > 3 and falling == 1))


def _looks_like_time(table: Table, column: int, *, first: bool) -> bool:
    """Whether numbers under no telling name are times. Readings may rise steadily, but not in equal steps."""
    if table.cells.shape[1] == 1:
        return False
    cells, numbers = _head(table, column)
    if numbers.min() > 1e7 and len(set(cells)) > 1 and read_compact(cells, numbers):
        return True
    values = as_numbers(table.cells[column].head(5000))
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    if not table.names[column] and _are_years(table, column) and len(steps) == 0:
        return column + 1 in table.cells and _runs_one_way(table, column + 1) and _fits(table, column + 1, "yday")
    if len(steps) == 0 or not _runs_one_way(table, column) or np.mean(abs(steps / np.median(steps) - 1) < 0.1) < 0.6:
        return False
    if read_compact(cells, numbers) or read_unix(numbers):
        return True
    return (first and not table.names[column]) or (not table.names[column] and _are_years(table, column))


def _like_dates(sample: list[str]) -> bool:
    """Text that varies in its digits alone, as dates in an unknown form do."""
    return len(set(sample)) > len(sample) / 2 and all(sum(map(str.isdigit, cell)) >= 2 for cell in sample)
