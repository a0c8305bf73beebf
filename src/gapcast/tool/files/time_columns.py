"""Which columns hold the time, and which part of it each holds."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.tool.files.serials import as_numbers, read_compact, read_day_counts, read_unix
from gapcast.tool.files.table import Table
from gapcast.tool.files.time_forms import form_of, shape_of
from gapcast.tool.files.words import DOUBTFUL_NAMES, ID_NAME, month_number, names_clock, plain, quote, time_role

Roles = dict[str, int]  # "stamp", "clock", "zone" or a part such as "month" -> column

HEAD = 5000  # rows, enough to see how a column behaves
MILLISECOND_NAMES = ("ms", "msec", "millis", "millisecond", "milliseconds")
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
        letters = f"{part[0]}{part[0].upper()} "  # as in M01 and Q1
        cells = cells.map({cell: str(month_number(cell) or cell.strip(letters)) for cell in cells.unique()})
    return as_numbers(cells)


def find_time_columns(table: Table) -> Roles:
    """No roles if the table has no time. The evidence is tried from the strongest down."""
    kinds = [table.kind(column) for column in table.cells]
    numbered = [column for column, kind in enumerate(kinds) if kind == "number"]
    named_as_time = [column for column in numbered if _is_named_as_time(table, column)]

    # 1. Dates, written out or as numbers such as 20210131.
    dated = [column for column, kind in enumerate(kinds) if kind == "date"]
    dated += [column for column in named_as_time if read_compact(*_sample(table, column))]
    if dated:
        return _add_finer(table, {"stamp": _most_telling(table, dated)}, kinds)

    # 2. A column named as the year. With no month or day beside it, it gives way to one named as the time.
    for column in numbered:
        if _is_named_as_year(table, column):
            roles = _add_finer(table, {"year": column}, kinds)
            if len(roles) > 1 or not named_as_time:
                return roles

    # 3. Numbers that are named as the time, or else look like it.
    timelike = named_as_time or [
        column for column in numbered[:3] if _looks_like_time(table, column, first=column == numbered[0])
    ]
    if timelike:
        column = timelike[0]
        repeated_years = _are_years(table, column) and not table.cells[column].head(HEAD).is_unique
        role = "year" if repeated_years else "stamp"
        return _add_finer(table, {role: column}, kinds)

    # 4. Times that cannot be read. They are to be refused by row, and not passed over.
    for column, kind in enumerate(kinds):
        if kind == "clock" or (kind == "word" and _like_dates(table, column)):
            return {"stamp": column}

    # 5. A first column that rises in equal steps.
    if len(numbered) > 1 and _is_axis(table, numbered[0]):
        return {"stamp": numbered[0]}
    return {}


def _is_named_as_time(table: Table, column: int) -> bool:
    role = time_role(table.names[column])
    return role == "date" or (role == "time" and _may_be_times(table, column))


def _is_named_as_year(table: Table, column: int) -> bool:
    name = table.names[column]
    return time_role(name) == "year" or (plain(name) == "y" and _are_years(table, column))


def _most_telling(table: Table, dated: list[int]) -> int:
    """Of several dates, such as the day of issue and the day observed, the one that tells rows apart.

    Among those with about as many values, the first that is named as a time wins.
    """

    def merit(column: int) -> tuple[int, bool, int]:
        variety = round(np.log2(table.cells[column].head(HEAD).nunique()))
        return variety, time_role(table.names[column]) is not None, -column

    return max(dated, key=merit)


def _is_axis(table: Table, column: int) -> bool:
    """Whatever its name, a first column that rises in equal steps is the time. One that skips steps may be a meter."""
    values = as_numbers(table.cells[column])
    steps = np.diff(values)
    if len(steps) < 4 or not (steps > 0).all():
        return False
    single = steps < 1.5 * steps.min()
    counts = steps / steps[single].mean()
    if single.mean() < 1 / 3 or np.mean(abs(counts - counts.round()) < 0.05) < 0.8:
        return False
    if single.all() or ID_NAME.fullmatch(plain(table.names[column])):
        return bool(single.all())
    raise ValueError(
        f"{quote(table.label(column))} rises in equal steps and skips some, so it may be the time; "
        f"give --time {column + 1} if it is, or --time none if it holds readings"
    )


def restates_time(table: Table, column: int) -> bool:
    """Whether a further column holds a time, as a year beside a date does and a soil's Ts does not."""
    role = time_role(table.names[column])
    if len(table.cells) > 3 and _are_stamps(table, column):
        return True  # whatever its name, such as the end of each interval
    if role in RANGES:
        return _fits(table, column, role)
    if role in ("date", "time", "step"):
        return _counts_steps(table, column) and len(table.cells) > 3
    return role == "year" or _is_zone(table, column)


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
        elif _holds_milliseconds(table, column):
            role = "millisecond"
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
    return _zone_role(table) | roles


def _zone_role(table: Table) -> Roles:
    for column in table.cells:
        if _is_zone(table, column):
            return {"zone": column}
    return {}


def _add_finer(table: Table, roles: Roles, kinds: list[str]) -> Roles:
    """Add the columns that refine the time. One whose name leaves doubt is added only while times still repeat."""
    role, last = next(iter(roles.items()))
    finest = _grain(table, last) if role == "stamp" else role
    head = table.cells.head(HEAD)
    while True:
        repeats = bool(head.duplicated(list(roles.values())).mean() > 0.2)
        free = [column for column in head if column not in roles.values()]
        clocks = [column for column in free if kinds[column] == "clock"]
        if clocks and finest in ("day", "yday"):
            # Not the time of sunrise or of the day's maximum.
            own = [c for c in clocks if names_clock(table.names[c]) or (abs(c - last) == 1 and not table.names[c])]
            if own or repeats:
                roles["clock"] = (own or clocks)[0]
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
    return roles | _millisecond_role(table, roles) | _zone_role(table)


def _millisecond_role(table: Table, roles: Roles) -> Roles:
    """A column "ms" just after the time is part of it if it never varies, or if the seconds repeat without it.

    Otherwise it holds readings, such as a response time.
    """
    column = max(roles.values()) + 1
    if column + 1 >= len(table.names) or not _holds_milliseconds(table, column):
        return {}
    head = table.cells.head(HEAD)
    repeats = head.duplicated(list(roles.values())).mean()
    repeats_with_it = head.duplicated([*roles.values(), column]).mean()
    tells_rows_apart = repeats > 0.2 and repeats_with_it < repeats / 20 and not _names_series(table)
    return {"millisecond": column} if tells_rows_apart or head[column].nunique() == 1 else {}


def _holds_milliseconds(table: Table, column: int) -> bool:
    named = plain(table.names[column]) in MILLISECOND_NAMES
    return named and all(re.fullmatch(r"\s*\d{1,3}([.,]0+)?\s*", cell) for cell in table.sample(column))


def _names_series(table: Table) -> bool:
    """Whether a column of words may be what tells rows of one time apart."""
    return any(table.kind(column) == "word" and len(set(table.sample(column))) > 1 for column in table.cells)


def _names_part(table: Table, column: int, part: str, *, repeats: bool, follows: bool) -> bool:
    role = time_role(table.names[column])
    if role == part or (part, role) == ("yday", "day"):
        return True
    if role == "time" and part in ("month", "quarter"):  # a period such as M01 or Q1
        return repeats and table.kind(column) == "word"
    if not table.names[column] or not any(map(time_role, table.names)):  # no names, or names in another language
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
    shapes = {cell.strip(): shape for cell in sample if (shape := form_of(shape_of(cell)))}
    if not shapes:
        serial = all(re.fullmatch(r"\d{5}", cell.strip()) for cell in sample)
        return "day" if serial else "second"
    if any(cell[slice(*shape.fields.get("hour", (0, 0)))].strip("0") for cell, shape in shapes.items()):
        return "second"
    return Counter(shape.grain for shape in shapes.values()).most_common(1)[0][0]


def _is_zone(table: Table, column: int) -> bool:
    if time_role(table.names[column]) != "zone":
        return False
    labels = {cell.strip() for cell in table.sample(column)}
    if plain(table.names[column]) in ("zone", "offset"):  # also of a tariff, or of a sensor
        return all(re.fullmatch(r"UTC|[A-Z]{2,3}T|[-+]\d\d:?\d\d|\w+/\w+", label) for label in labels)
    return len(labels) <= 4


def _sample(table: Table, column: int) -> tuple[list[str], Floats]:
    cells = table.sample(column)
    return cells, np.nan_to_num(as_numbers(pd.Series(cells, dtype=object)))


def _are_years(table: Table, column: int) -> bool:
    numbers = _sample(table, column)[1]
    return len(numbers) > 0 and bool(((numbers >= 1000) & (numbers <= 2700) & (numbers % 1 == 0)).mean() > 0.9)


def _runs_one_way(table: Table, column: int) -> bool:
    """Nearly always up or nearly always down, which allows for a stray row and for several stations in turn."""
    steps = np.diff(as_numbers(table.cells[column].head(HEAD)))
    rising, falling = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rising, falling) < 0.1 * max(rising, falling) or (rising > 3 and falling == 1))


def _may_be_times(table: Table, column: int) -> bool:
    """Unlike a response time or a travel time."""
    return _runs_one_way(table, column) or bool(read_unix(_sample(table, column)[1]))


def _are_stamps(table: Table, column: int) -> bool:
    """Numbers that are times by their size alone. A meter may be as large, but keeps no step so exactly."""
    cells, numbers = _sample(table, column)
    if len(set(cells)) < 2:
        return False
    if np.median(numbers) > 1e7 and read_compact(cells, numbers):
        return True
    return bool(read_unix(numbers) or read_day_counts(numbers)) and _counts_steps(table, column, tolerance=0.01)


def _counts_steps(table: Table, column: int, tolerance: float = 0.1) -> bool:
    """Readings may rise steadily too, but not in equal steps."""
    values = as_numbers(table.cells[column].head(HEAD))
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    equal = len(steps) > 0 and np.mean(abs(steps / np.median(steps) - 1) < tolerance) >= 0.6
    return bool(equal) and _runs_one_way(table, column)


def _looks_like_time(table: Table, column: int, *, first: bool) -> bool:
    """Whether numbers that are not named a date are times."""
    name = table.names[column]
    cells, numbers = _sample(table, column)
    if table.cells.shape[1] == 1:
        return False
    if _are_stamps(table, column):
        return True
    if not time_role(name) and len(set(cells)) == 1 and 1700 < numbers[0] < 2100 and column + 1 in table.cells:
        steps = np.diff(_sample(table, column + 1)[1])  # one year, if its months or days follow in order
        return _fits(table, column + 1, "yday") and not ((steps > 0).any() and (steps < 0).any())
    if first and time_role(name) in ("day", "yday", "week", "month", "hour", "minute", "second"):
        return _runs_one_way(table, column)
    if not _counts_steps(table, column):
        return False
    if read_compact(cells, numbers) or read_unix(numbers):
        return True
    years = _are_years(table, column) and (not name or (numbers.min() > 1700 and 1 in np.abs(np.diff(numbers))))
    return years or (first and (not name or time_role(name) == "step"))


def _like_dates(table: Table, column: int) -> bool:
    """Text with digits, named like a time or else coming first and seldom repeated: dates in an unknown form."""
    sample = table.sample(column)
    digits = np.median([sum(map(str.isdigit, cell)) for cell in sample])
    if time_role(table.names[column]) not in (None, "step", "zone"):
        return bool(digits > 0)
    return bool(column == 0 and digits >= 4 and len(set(sample)) > len(sample) / 2)
