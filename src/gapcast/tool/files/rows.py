"""Tell the rows of data from the others among and below them."""

import re

import numpy as np
import pandas as pd

from gapcast.tool.files.layout import COMMENT, Layout, Row, header_cells, may_be_mistyped
from gapcast.tool.files.shapes import kind
from gapcast.tool.files.table import Table
from gapcast.tool.files.words import SUMMARY, plain, quote, time_role
from gapcast.tool.grid.words import counted

HEADING_ROWS = 100
FIGURES = re.compile(r"\s*[-+]?\d[^A-Za-z]*(T\d.*|[AP]M)?")  # a quick test that most keys pass


def trim(cells: pd.DataFrame) -> pd.DataFrame:
    """Without the empty columns at the right."""
    while cells.shape[1] > 1 and not any(map(str.strip, pd.unique(cells.iloc[:, -1].to_numpy()))):
        cells = cells.iloc[:, :-1]
    return cells


def drop_other_rows(table: Table, layout: Layout) -> Table:
    """Leave out comments, summary rows, lines of prose, repeats of the header and the footer."""
    cells, key = table.cells, layout.key
    odd = _odd_rows(cells, layout, table.separator)
    last = max(set(range(max(len(cells) - len(odd) - 1, 0), len(cells))) - set(odd), default=len(cells))
    silent, told = [], []
    for i, row in zip(odd, cells.iloc[odd].to_numpy().tolist(), strict=True):
        kinds = [kind(cell) for cell in row]
        # A reading with a damaged time stays, to be refused by name.
        mistyped = may_be_mistyped(row[key]) and "number" in kinds[:key] + kinds[key + 1 :]
        footer = i > last and ("word" in (kinds[0], kinds[key]) or _is_remark(row, table.separator))
        prose = kinds[key] == "word" and layout.width > 1 and ("number" not in kinds or time_role(row[key]))
        if COMMENT.match(row[0]) or (i > last and layout.width > 1 and not "".join(row).strip()):
            silent.append(i)
        elif any(map(_sums_up, row[: key + 2])) or ((footer or prose) and not mistyped):
            told.append(i)
    table.cells = trim(cells.drop(index=cells.index[silent + told]) if silent or told else cells)
    table.skipped = cells.iloc[told]
    return table


def _odd_rows(cells: pd.DataFrame, layout: Layout, separator: str) -> list[int]:
    """The positions of the rows that may not be data."""
    keys = enumerate(cells[layout.key].tolist())
    odd = {i for i, cell in keys if not FIGURES.fullmatch(cell) and kind(cell) != layout.key_kind}
    if layout.key:
        firsts = cells[0].value_counts()
        labels = [cell for cell in firsts.index if COMMENT.match(cell)]
        labels += [
            cell for cell in cells[0].tail(10) if layout.key_kind == "number" and firsts[cell] == 1 and _sums_up(cell)
        ]
        odd |= set(np.flatnonzero(cells[0].isin(labels)).tolist())
    for i in range(max(len(cells) - 20, 0), len(cells)):
        if i - 1 in odd and _is_remark(cells.iloc[i].tolist(), separator):
            odd.add(i)
    return sorted(odd)


def _is_remark(row: list[str], separator: str) -> bool:
    """Words and one number, such as "240 rows" or "Source: the water board, 2021"."""
    kinds = [kind(cell) for cell in row]
    phrase = "word" in kinds if separator == " " else kinds[0] == "word" and " " in row[0].strip()
    return phrase and kinds.count("number") == 1 and "date" not in kinds


def _sums_up(cell: str) -> bool:
    return SUMMARY.search(plain(cell)) is not None


def refuse_overflow(table: Table, layout: Layout) -> None:
    """A row longer than the header has a stray separator, and all its later cells are in the wrong columns."""
    width, cells = len(table.names) or layout.width, table.cells
    if cells.shape[1] == width + 1 and table.names and cells[0].head(3).tolist() == ["1", "2", "3"]:
        table.names = ["", *table.names]  # R leaves its row names unnamed
    elif cells.shape[1] > width:
        # After a column of numbers, a word has pushed nothing aside: it is a flag or a note.
        harmless = {"missing"} | ({"word"} if table.kind(width - 1) == "number" else set())
        extra = cells.iloc[:, width:]
        stray = extra.isin([cell for cell in pd.unique(extra.to_numpy().ravel()) if kind(cell) not in harmless])
        if stray.any(axis=None):
            raise ValueError(
                f"row {stray.any(axis=1).idxmax()} has more cells than the {width} of "
                f"{'the header' if table.names else 'the other rows'}; "
                "a decimal comma or a separator inside a cell needs quotes; a title line needs --skip"
            )


def name_columns(table: Table, layout: Layout, rows: list[Row], skip: int) -> Table:
    """`rows` are those that the layout was found in, which follow the `skip` first of the file."""
    table.heading = rows[: layout.start + 2][-HEADING_ROWS:]
    for row, cells in table.skipped.iterrows():
        names = header_cells(cells.tolist())[: len(table.names)]
        repeats = table.separator != " " and names[layout.key :][:1] == table.names[layout.key :][:1] != [""]
        if table.names and repeats and any(map(str.__ne__, names, table.names)):
            raise ValueError(f"row {row} starts a second table with other columns; save each in a file of its own")
    table.notes.append(
        f"names in row {skip + layout.header + 1}" if any(table.names) and layout.header is not None else "no header"
    )
    table.notes.append(f"data in rows {table.cells.index[0]} to {table.cells.index[-1]}")
    if len(skipped := table.skipped):
        first = " ".join(filter(None, skipped.iloc[0]))
        table.notes.append(
            f"left out {counted(len(skipped), 'row')} of text or totals, from row {skipped.index[0]}: {quote(first)}"
        )
    width = max(table.cells.shape[1], max((i + 1 for i, name in enumerate(table.names) if name), default=0))
    table.cells = table.cells.reindex(columns=range(width), fill_value="").astype(object)
    table.names = (table.names + [""] * width)[:width]
    return table
