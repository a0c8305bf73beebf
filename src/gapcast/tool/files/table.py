"""A file's cells as text under their column names."""

from dataclasses import dataclass, field
from statistics import mode

import pandas as pd

from gapcast.tool.files.shapes import kind
from gapcast.tool.files.words import fold, listing, plain, quote

WORKBOOK = ""  # in place of a separator


@dataclass
class Table:
    cells: pd.DataFrame  # of str; the index is the row's number in the file, the columns count from 0
    names: list[str]  # empty where a column has none
    separator: str
    skipped: pd.DataFrame = field(default_factory=pd.DataFrame)  # rows of text or totals among the data
    notes: list[str] = field(default_factory=list)
    heading: list[list[str]] = field(default_factory=list)  # the last rows above the data, and its first two

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def place(self, row: int, column: int) -> str:
        return f"row {row}, column {quote(self.names[column]) if self.names[column] else column + 1}"

    def sample(self, column: int) -> list[str]:
        """Some of a column's cells that are not missing, from all along it."""
        cells = self.cells[column].to_numpy()
        spread = cells[:: 1 + len(cells) // 199]
        found = [cell for cell in spread if kind(cell) != "missing"]
        if len(found) < 10 and len(spread) < len(cells):
            found = [cell for cell in pd.unique(cells)[:200] if kind(cell) != "missing"]
        return found

    def kind(self, column: int) -> str:
        """The commonest kind of cell in the column."""
        return mode(map(kind, self.sample(column) or [""]))

    def matches(self, wanted: str) -> list[int]:
        """The columns with this name: exactly, or apart from case and padding, or apart from a unit in brackets."""
        for form in (str, fold, plain):
            if found := [i for i in range(len(self.names)) if form(self.label(i)) == form(wanted) != ""]:
                return found
        return [int(wanted) - 1] if wanted.isdecimal() and 1 <= int(wanted) <= len(self.names) else []

    def find(self, wanted: str) -> int:
        found = self.matches(wanted.strip())
        if len(found) > 1:
            positions = " and ".join(str(column + 1) for column in found)
            raise ValueError(f"columns {positions} are each named {quote(wanted)}; give the position of one")
        if not found:
            known = listing(self.names) if any(self.names) else f"1 to {len(self.names)}, unnamed"
            raise ValueError(f"there is no column {quote(wanted)}; the columns are {known}")
        return found[0]
