"""Tables that are not one row a time: a column for each month or day, or a row for each station."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from gapcast.arrays import Bools
from gapcast.tool.files.table import Table
from gapcast.tool.files.words import SITE_NAME, month_number, plain, quote, tidy, time_role

MAX_SERIES = 1000


def unfold_calendar(table: Table) -> Table:
    """A table with a column for each month, or for each day of the month, as one with a row for each."""
    months = {column: month_number(name) for column, name in enumerate(table.names)}
    numbered = {column: re.fullmatch(r"(?:d|day)? ?(\d\d?)", plain(name)) for column, name in enumerate(table.names)}
    days = {column: int(found[1]) if found else None for column, found in numbered.items()}
    roles = [time_role(name) for name in table.names]
    if "month" not in roles and "year" in roles and sorted(filter(None, days.values())) == list(range(1, 13)):
        months = days
    for part, numbers, count in (("month", months, 12), ("day", days, 31)):
        spread = [column for column, number in numbers.items() if number]
        complete = sorted(filter(None, numbers.values())) == list(range(1, count + 1))
        if not complete or spread[0] == 0 or (part == "day" and "month" not in roles):
            continue
        kept = [c for c in range(spread[0]) if c == 0 or roles[c] or table.kind(c) == "word" or is_site(table, c)]
        cells = table.cells[kept].loc[table.cells.index.repeat(count)].set_axis(range(len(kept)), axis=1)
        cells[len(kept)] = np.tile([str(numbers[column]) for column in spread], len(table.cells)).astype(object)
        cells[len(kept) + 1] = table.cells[spread].to_numpy().ravel()
        names = [table.names[column] or "year" for column in kept] + [part, "value"]
        unfolded = Table(
            cells.astype(object), names, table.separator, notes=[*table.notes, f"a column for each {part}"]
        )
        order = np.array([numbers[column] for column in spread])
        if part == "month" and order[0] > 1 and (np.diff(order) % 12 == 1).all():
            _split_years(unfolded, np.tile(order < order[0], len(table.cells)))
        return unfolded
    return table


def _split_years(table: Table, after_december: Bools) -> None:
    """A year from October to September is named for its end in some countries, and for its start in others."""
    for column in table.cells.columns[:-2]:
        years = table.cells[column].str.extract(r"^\s*(\d{4})[-–/](?:\d\d){1,2}\s*$")[0].astype(float) + after_december
        if years.notna().any():
            table.cells[column] = years.map("{:.0f}".format).where(years.notna(), table.cells[column]).astype(object)
            table.names[column] = "year"
            return
    raise ValueError("January follows December in each row, so a row spans two years; write its year like 2020/21")


def is_site(table: Table, column: int) -> bool:
    return SITE_NAME.fullmatch(plain(table.names[column])) is not None


def find_series_keys(table: Table, times: pd.Index, candidates: list[int]) -> list[int]:
    """The columns that say which of several series each row belongs to, if the rows hold several."""
    labels = {column: table.cells[column] for column in candidates if _may_name_series(table, column)}
    candidates = list(labels)
    repeated = times.duplicated().mean()
    if repeated < 0.2:
        # Stations whose records do not overlap must still not be joined end to end.
        return [c for c in candidates if is_site(table, c) and 1 < _count(labels[c]) <= len(times) / 3][:1]
    sizes = {column: _count(cells) for column, cells in labels.items()}
    most = times.value_counts().max()
    few = [column for column in candidates if 1 < sizes[column] <= min(3 * most, len(times) / 2)]
    few.sort(key=lambda column: (not is_site(table, column), table.kind(column) != "word", sizes[column]))
    for keys in [*combinations(few, 1), *combinations(few[:6], 2)]:
        if pd.DataFrame({"time": times} | {c: labels[c].to_numpy() for c in keys}).duplicated().mean() < repeated / 20:
            return list(keys)
    return []


def _may_name_series(table: Table, column: int) -> bool:
    """Other numbers that tell repeated times apart, such as a slot in the day, may be part of the time."""
    name = table.names[column]
    if time_role(name) not in (None, "zone"):
        return False
    if not name:
        return column == 0 or table.kind(column) == "word"
    return table.kind(column) == "word" or is_site(table, column) or bool(re.search(r"\b(id|no|code)$", plain(name)))


def _count(cells: pd.Series) -> int:
    return len({cell.strip() for cell in cells.unique()} - {""})


def series_labels(table: Table, keys: list[int]) -> pd.Series:
    labels = table.cells[keys[0]]
    for column in keys[1:]:
        labels = labels + " " + table.cells[column]
    # "Mill" and "mill " are one station, under the spelling that comes first.
    spellings: dict[str, str] = {}
    labels = labels.map({label: spellings.setdefault(tidy(label).casefold(), tidy(label)) for label in labels.unique()})
    if labels.nunique() > MAX_SERIES:
        raise ValueError(f"{quote(table.label(keys[0]))} names more series than the limit of {MAX_SERIES:,}")
    return labels
