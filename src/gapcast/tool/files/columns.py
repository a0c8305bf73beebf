"""Which columns hold readings, and what to call them."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Ints
from gapcast.tool.files.reshape import is_site, series_labels
from gapcast.tool.files.shapes import kind
from gapcast.tool.files.table import Table
from gapcast.tool.files.time_columns import Roles, restates_time
from gapcast.tool.files.words import ID_NAME, NOTE_NAME, are_truths, fold, listing, plain, quote

DURATION = re.compile(r"\s*[1-9]\d* ?(ms|s|secs?|m|mins?|h|hrs?|d|days?)\.?\s*", re.IGNORECASE)


class Choice(NamedTuple):
    name: str
    column: int
    rows: Ints | None = None  # positions, where the column holds several series


def why_left_out(table: Table, column: int, roles: Roles) -> str | None:
    """None for a column of readings."""
    sample = table.sample(column)
    if not sample:
        return "empty"
    if not _holds_numbers(sample):
        return "text"
    if roles and restates_time(table, column):
        return "time"
    return "label" if _is_label(table, column, sample, before_time=column < min(roles.values(), default=0)) else None


def _is_label(table: Table, column: int, sample: list[str], *, before_time: bool) -> bool:
    """Numbers that identify or qualify: both the name and the values must suggest it."""
    name, distinct = plain(table.names[column]), len(set(sample))
    whole = all(cell.strip().lstrip("-").isdecimal() for cell in sample)
    steady = distinct <= max(1, len(sample) / 10)
    if steady and all(DURATION.fullmatch(cell) for cell in sample) and distinct <= 3:
        return True  # the length of each row's interval
    if table.names[column] and ID_NAME.fullmatch(name):
        return whole or steady
    if NOTE_NAME.search(name):
        return distinct <= 10 if whole else steady
    if is_site(table, column) or (before_time and whole and (distinct == 1 or not name)):
        return steady or _counts_rows(table, column)
    return name in ("", "no", "n", "index") and _counts_rows(table, column)


def _holds_numbers(sample: list[str]) -> bool:
    """Readings may be outnumbered by one word, such as "Ice", but they vary more than it does."""
    numbers = [cell for cell in sample if kind(cell) == "number" or re.fullmatch(r"\s*-?\d+ ?[^\d\s:/-]{1,4}\s*", cell)]
    return len(numbers) >= len(sample) / 2 or len(set(numbers)) > max(2, len(set(sample)) / 2)


def _counts_rows(table: Table, column: int) -> bool:
    head = [cell.strip().removesuffix(".0") for cell in table.cells[column].head(50)]
    if column != 0 or table.cells.shape[1] == 1 or not re.fullmatch(r"\d\d?", head[0]):
        return False
    first = int(head[0])  # past 1, if rows of settings came before
    return head == [str(first + i) for i in range(len(head))]


def value_columns(table: Table, roles: Roles) -> list[int]:
    return [c for c in table.cells if c not in roles.values() and why_left_out(table, c, roles) is None]


def refuse_split_decimals(table: Table, roles: Roles) -> None:
    """Between commas, and with no header to count the columns by, 12,5 may be one reading or two."""
    columns = [column for column in table.cells if column not in roles.values() and table.kind(column) == "number"]
    if table.separator != "," or any(table.names) or not roles or len(columns) < 2:
        return
    if not all(re.fullmatch(r"-?\d+", cell) for column in columns for cell in table.sample(column)):
        return
    for whole, fraction in pairwise(columns):
        cells = table.sample(fraction)
        # Decimals are written to a fixed width, or else without zeros at their end.
        like_decimals = len(set(map(len, cells))) == 1 or not any(cell.endswith("0") for cell in cells)
        if fraction == whole + 1 and like_decimals and all(map(str.isdigit, cells)):
            row = table.cells[fraction].eq(cells[0]).idxmax()
            raise ValueError(
                f"row {row}: {quote(table.cells.at[row, whole] + ',' + cells[0])} may be one number or two; "
                "give --separator ',' for two, or save the file with semicolons for one"
            )


def _distinct_names(table: Table, columns: list[int]) -> dict[int, str]:
    """Columns that share a name get their positions too."""
    names = {column: table.label(column) for column in columns}
    uses = Counter(names.values())
    return {column: name if uses[name] == 1 else f"{name} ({column + 1})" for column, name in names.items()}


def choose_columns(
    table: Table, wanted: list[str], roles: Roles, keys: list[int], known: list[int]
) -> tuple[list[Choice], list[str]]:
    """The series to read, and the columns left out with the reason for each. `known` columns are sure to be series."""
    series = [name for name in wanted if keys and not table.matches(name)]
    columns = list(dict.fromkeys(table.find(name) for name in wanted if name not in series)) or known
    if in_time := set(columns) & set(roles.values()):
        raise ValueError(
            f"{quote(table.label(min(in_time)))} is read as the time; name the time with --time, or give --time none"
        )
    left_out = []
    if not columns:
        reasons = {c: why_left_out(table, c, roles) for c in table.cells if c not in (*roles.values(), *keys)}
        columns = [column for column, reason in reasons.items() if reason is None]
        # A lone column of numbers is the reading, whatever its name suggests.
        columns = columns or [c for c, reason in reasons.items() if reason == "label" and not is_site(table, c)][-1:]
        # Beside numbers, true and false are flags.
        columns = columns or [c for c in reasons if are_truths(table.sample(c))]
        if not wanted:
            shown = [c for c in reasons if c not in columns and (table.names[c] or reasons[c] != "empty")]
            left_out = [f"{quote(table.label(c))} ({reasons[c]})" for c in shown]
    names = _distinct_names(table, columns)
    if not keys:
        return [Choice(name, column) for column, name in names.items()], left_out

    groups = series_labels(table, keys).reset_index(drop=True)
    choices, found = [], set()
    for label, rows in groups.groupby(groups, sort=False).indices.items():
        for column, name in names.items():
            name = f"{name} {label}".strip() if len(names) > 1 or not label else label
            matched = {asked for asked in series if fold(asked) in (fold(name), fold(label))}
            if matched or not series:
                choices.append(Choice(name, column, np.asarray(rows)))
                found |= matched
    for name in series:
        if name not in found:
            choice = listing([*names.values(), *groups.unique()])
            raise ValueError(f"there is no column or series {quote(name)}; there are {choice}")
    return choices, left_out
