"""The CSV that gapcast itself writes."""

import re

from gapcast.tool.files.table import Table
from gapcast.tool.files.words import fold, quote

# As gapcast writes a flag, and as a spreadsheet saves it again.
FLAGS = dict.fromkeys(["true", "1", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"], True)
FLAGS |= dict.fromkeys(["false", "0", "", "falsch", "faux", "falso", "onwaar"], False)


def own_series(names: list[str]) -> list[int]:
    """The columns of the values, if these are the names that `fill` or `forecast` writes."""
    for endings in (("", "_lower", "_upper", "_filled"), ("", "_lower", "_upper")):
        columns = range(1, len(names), len(endings))
        if names == ["time", *(names[column] + ending for column in columns for ending in endings)]:
            return list(columns)
    return []


def undo_fill(table: Table, columns: list[int]) -> None:
    """Empty the cells that gapcast supplied, since they are no readings."""
    for column in columns:
        if table.names[column + 3 : column + 4] == [f"{table.names[column]}_filled"]:
            flags = table.cells[column + 3]
            filled = flags.map({flag: FLAGS.get(fold(flag)) for flag in flags.unique()})
            if filled.hasnans:
                row = filled.isna().idxmax()
                raise ValueError(f"{table.place(row, column + 3)}: {quote(flags[row])} is neither True nor False")
            table.cells[column] = table.cells[column].mask(filled.astype(bool), "")
        table.names[column] = re.sub(r"(^|;)'(?=[-=+@])", r"\1", table.names[column])
    table.notes.append("gapcast's own output, in which a filled value is a gap")
