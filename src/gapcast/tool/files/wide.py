"""Refuse a table whose times run along its header, which would be filled down the wrong axis."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pandas as pd

from gapcast.tool.files.columns import value_columns
from gapcast.tool.files.layout import Row
from gapcast.tool.files.shapes import kind
from gapcast.tool.files.table import Table
from gapcast.tool.files.time_columns import Roles
from gapcast.tool.files.time_forms import WEEKDAYS
from gapcast.tool.files.words import fold, month_number, quote, time_role

YEAR = re.compile(r"\D*((?:1[89]|20)\d\d)(?:\.0| .*)?")
COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?")
CLOCK = re.compile(r"\D*\d\d?(:\d\d|h\d\d| ?[ap]m\b).*")
NUMBERED = re.compile(r"(\D*?)[ _.]?(\d{1,3})(?:-\d\d?|\.0)? ?(\D*)")
UNIT_LETTERS = ("h", "hr", "he", "uhr", "d", "w", "wk", "m", "value")
FEWEST = 3  # cells in a run

# Columns can divide up the time of a row only if the rows are so many days apart. Rows with no date are infinitely so.
PARTS = {"<clock>": 1, "hour": 1, "<weekday>": 7, "day": 7, "week": 28, "<month>": 365, "month": 365, "quarter": 365}
CYCLES = {24: 1, 25: 1, 48: 1, 96: 1, 31: 28, 12: 365, 52: 365, 53: 365, 365: 365, 366: 365}  # by count of columns
ADVICE = "give each time a row of its own, or give --time if the columns are separate series"


def refuse_times_along_header(table: Table, roles: Roles, times: pd.Index) -> None:
    """The header that was found is no guide, since a row of years looks like data. So all the rows above are tried."""
    dated = isinstance(times, pd.DatetimeIndex)
    days_apart = times.unique().sort_values().diff().median() / pd.Timedelta(days=1) if dated else np.inf
    if days_apart < 1:
        return
    rows = [(row, list(map(_form, row))) for row in table.heading if len(row) >= FEWEST]
    for (row, forms), (_, forms_below) in pairwise(rows):
        for form, columns in _runs(row, [form for form, _ in forms]).items():
            # Sunrise, noon and sunset are clocks too, but in every row.
            repeats = sum(below == form != "" for below, _ in forms_below) >= len(columns) / 3
            if not repeats and _are_times(form, [forms[column][1] for column in columns], days_apart):
                first, last = quote(row[columns[0]]), quote(row[columns[-1]])
                raise ValueError(f"the times run along the header, from {first} to {last}; {ADVICE}")
    if dated and not any(table.names) and days_apart >= CYCLES.get(count := len(value_columns(table, roles)), np.inf):
        raise ValueError(f"each row has {count} unnamed readings, which may follow each other in time; {ADVICE}")


def _form(cell: str) -> tuple[str | None, int]:
    """The sort of time that a cell may name, or else the word beside its number; and the number."""
    cell = fold(cell)
    if year := YEAR.fullmatch(cell):
        return "<year>", int(year[1])
    if kind(cell) == "date" or COMPACT_DATE.fullmatch(cell):
        return "<date>", 0
    if CLOCK.fullmatch(cell):
        return "<clock>", 0
    if found := NUMBERED.fullmatch(cell):
        return found[1] + found[3], int(found[2])
    if len(cell) > 2 and f" {cell}" in f" {WEEKDAYS}" and not month_number(cell):
        return "<weekday>", 0
    return "<month>" if cell.isalpha() and month_number(cell) else None, 0


def _runs(row: Row, forms: list[str | None]) -> dict[str, list[int]]:
    """The columns of each form whose cells differ and lie close together, with at most a flag or two between."""
    columns = defaultdict(list)
    for column, form in enumerate(forms):
        if form is not None:
            columns[form].append(column)
    return {
        form: run
        for form, run in columns.items()
        if len({row[column] for column in run}) >= max(FEWEST, len(run) / 2) and np.median(np.diff(run)) <= 4
    }


def _are_times(form: str, numbers: list[int], days_apart: float) -> bool:
    steps = np.diff(numbers)
    if form in ("<year>", "<date>"):
        return days_apart == np.inf and (form == "<date>" or abs(np.sign(steps).mean()) >= 0.5)
    if form.startswith("<"):
        return days_apart >= PARTS[form]
    if np.mean(steps == 1) < 0.9:
        return False
    if (role := "quarter" if form == "q" and len(numbers) == 4 else time_role(form)) in PARTS:
        return days_apart >= PARTS[role]
    # Sensors are numbered too, so a letter or a bare number counts only in a whole cycle. pandas numbers from 0.
    may_be_unit = (
        role or form in UNIT_LETTERS or not form.isascii() or (not form and (days_apart < np.inf or numbers[0]))
    )
    return bool(may_be_unit and min(numbers) <= 1 and days_apart >= CYCLES.get(len(numbers), np.nan))
