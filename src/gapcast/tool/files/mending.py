"""Rewrite the times that would pass for numbers or labels, such as 01.2021 or 18.30, in forms that leave no doubt."""

import re

from gapcast.tool.files.table import Table
from gapcast.tool.files.words import names_clock, time_role

YEAR, MONTH = r"((?:1[7-9]|20)\d\d)", r"(0?[1-9]|1[0-2])"
NAMED_PERIODS = {"week": (YEAR + r"[-./]?([0-5]\d)", r"\1-W\2"), "quarter": (YEAR + r"[-./]?([1-4])", r"\1Q\2")}


def mend_times(table: Table) -> None:
    for column in table.cells:
        if len(sample := [cell.strip() for cell in table.sample(column)]) < 2 or table.cells.shape[1] < 2:
            continue
        role = time_role(table.names[column])
        if role in NAMED_PERIODS:
            _rewrite(table, column, sample, *NAMED_PERIODS[role])
        elif role in ("month", "date", "time") or (column == 0 and len(set(sample)) >= 12):
            _mend_dotted_months(table, column, sample)
        if column and names_clock(table.names[column]) and table.kind(column - 1) == "date":
            _mend_clocks(table, column, sample)
        if column and all(re.fullmatch(r"[ap]\.?m\.?", cell, re.IGNORECASE) for cell in sample):
            _join_half_day(table, column)


def _rewrite(table: Table, column: int, sample: list[str], pattern: str, form: str) -> None:
    if all(re.fullmatch(pattern, cell) for cell in sample):
        table.cells[column] = table.cells[column].str.replace(rf"^\s*{pattern}\s*$", form, regex=True)


def _mend_dotted_months(table: Table, column: int, sample: list[str]) -> None:
    _rewrite(table, column, sample, rf"{MONTH}\.{YEAR}", r"\2-\1")
    if all(re.fullmatch(rf"{YEAR}\.{MONTH}", cell) for cell in sample) and any(cell[6:] for cell in sample):
        if any(cell[5] == "0" for cell in sample):  # saved as a number, October has lost its zero
            table.cells[column] = table.cells[column].str.replace(r"\.1\s*$", ".10", regex=True)
        _rewrite(table, column, sample, rf"{YEAR}\.{MONTH}", r"\1-\2")


def _mend_clocks(table: Table, column: int, sample: list[str]) -> None:
    """18.30, 18.30.00, 1830 UTC, and 18-19 for the hour that starts at 18:00."""
    _rewrite(table, column, sample, r"([012]\d)([0-5]\d) (UTC|GMT)", r"\1:\2 \3")
    _rewrite(table, column, sample, r"([01]?\d|2[0-3])\s?[-–]\s?(?:[01]?\d|2[0-4])", r"\1:00")
    found = [re.fullmatch(r"[012]?\d\.([0-5]\d)(\.[0-5]\d)?", cell) for cell in sample]
    if all(found) and any(clock[2] or clock[1] not in ("00", "25", "50") for clock in found if clock):
        table.cells[column] = table.cells[column].str.replace(".", ":")


def _join_half_day(table: Table, column: int) -> None:
    """AM or PM in a column of its own belongs to the clock before it."""
    first = column - 1
    while first and time_role(table.names[first]) in ("minute", "second"):
        first -= 1
    if time_role(table.names[first]) == "hour" or any(":" in cell for cell in table.sample(first)):
        for later in range(first + 1, column + 1):
            mark = " " if later == column else ":"
            table.cells[first] = table.cells[first].str.strip() + mark + table.cells[later].str.strip()
            table.cells[later], table.names[later] = "", ""
