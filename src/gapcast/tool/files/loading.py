"""Split a text file or a workbook into a table of cells."""

import io
import re
import warnings
import zipfile
from datetime import timedelta
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from gapcast.tool.files import text as texts
from gapcast.tool.files.aligned import place_names, realign
from gapcast.tool.files.layout import (
    SAMPLE_ROWS,
    SEPARATORS,
    bind_times,
    find_layout,
    find_separator,
    header_cells,
    split_line,
)
from gapcast.tool.files.rows import drop_other_rows, name_columns, refuse_overflow, trim
from gapcast.tool.files.shapes import kind
from gapcast.tool.files.table import WORKBOOK, Table
from gapcast.tool.files.words import fold, listing, quote

MAX_CELLS = 200_000_000
UNCALCULATED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
ROW = re.compile(r'((?:[^"\n]++|(?<![^,;\t\n])"(?:[^"]|""){0,300}"(?=[,;\t\n])|")*+)\n')


def load_table(
    path: Path, *, wanted: tuple[str, ...], separator: str | None, encoding: str | None, sheet: str | None, skip: int
) -> Table:
    content = texts.load_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        return _from_workbook(content, sheet, wanted, skip)
    if content.startswith(b"PAR1") and b"\0" in content:
        return _from_parquet(content, wanted)
    text, notes = texts.decode(content, encoding=encoding)
    del content
    table = _from_text("".join(text.split("\n", skip)[skip:]), separator, wanted, skip)
    table.notes += notes
    return table


def _from_parquet(content: bytes, wanted: tuple[str, ...]) -> Table:
    """By way of text, so that the time, the stations and the missing codes are found as in any other file."""
    try:
        frame = pd.read_parquet(io.BytesIO(content))
    except ImportError:
        raise ValueError(
            "pandas needs pyarrow to read a Parquet file; install it, or export the table as CSV"
        ) from None
    except OSError:
        raise ValueError("the Parquet file is damaged; save it again") from None
    only_counts_rows = frame.index.name is None and frame.index.dtype.kind == "i"
    table = _from_text(frame.to_csv(index=not only_counts_rows, lineterminator="\n"), ",", wanted, 0)
    table.notes[0] = "Parquet"
    return table


def _from_workbook(content: bytes, sheet: str | None, wanted: tuple[str, ...], skip: int) -> Table:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > texts.MAX_BYTES:
            raise ValueError(f"the workbook unpacks to more than the limit of {texts.MAX_BYTES / 2**20:,.0f} MiB")
        _refuse_uncalculated(archive)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no readings
            sheets = pd.read_excel(
                io.BytesIO(content), sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError):
        raise ValueError(
            "the file is a zip archive or damaged, not an .xlsx workbook; unpack it or save it again"
        ) from None
    tables = [name for name, cells in sheets.items() if cells.head(200).map(_is_number).any(axis=1).sum() > 2]
    names = [name for name in sheets if fold(name) == fold(sheet)] if sheet else tables or list(sheets)[:1]
    if len(names) != 1:
        raise ValueError(f"choose one of the workbook's sheets with --sheet: {listing(names or sheets)}")
    cells = sheets[names[0]].iloc[skip:].fillna("").map(_cell_text).astype(object)
    cells.index += 1
    rows = cells.head(SAMPLE_ROWS).to_numpy().tolist()
    layout = find_layout(rows, wanted=wanted)
    header = [] if layout.header is None else header_cells(rows[layout.header])
    table = Table(cells.iloc[layout.start :], header, WORKBOOK, notes=[f"sheet {quote(names[0])}"])
    return name_columns(drop_other_rows(table, layout), layout, rows, skip)


def _refuse_uncalculated(archive: zipfile.ZipFile) -> None:
    """A program may write a formula without its value, which would be read as a gap."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (cell := UNCALCULATED.search(archive.read(name))):
            raise ValueError(
                f"cell {cell[1].decode()} holds a formula with no saved value; open the workbook and save it again"
            )


def _cell_text(cell: object) -> str:
    """A fourth decimal tells the number 1.234 from the text 1.234, whose point may mark thousands."""
    text = "24:00:00" if cell == timedelta(days=1) else str(cell)
    return text + "0" if isinstance(cell, float) and text[-4:-3] == "." and "e" not in text else text


def _is_number(cell: object) -> bool:
    return kind(str(cell)) == "number"


def _from_text(text: str, separator: str | None, wanted: tuple[str, ...], skip: int) -> Table:
    lines = _first_lines(text)
    if separator is None:
        separator = _settle_lone_comma(lines) or find_separator(lines)
    spaced = separator == " "
    if spaced:
        text = bind_times(text)
        lines = _first_lines(text)
    rows = [split_line(re.sub(r"^(\s*[#%]+) +", r"\1", line) if spaced else line, separator) for line in lines]
    layout = find_layout(rows, spaced=spaced, wanted=wanted)
    body = text[sum(len(line) + 1 for line in lines[: layout.start]) :].rstrip("\n")
    if layout.width > 1:  # in a single column an empty line is an empty cell
        body = re.sub(r"\n[ ]*(?=\n)", "\n#", body)
    cells = _split(body.encode(), separator, skip + layout.start + 1)
    description = "one column" if layout.width == 1 else SEPARATORS.get(separator, quote(separator))
    table = drop_other_rows(Table(cells, [], separator, notes=[description]), layout)
    if spaced:
        all_lines = pd.Series(body.split("\n"), dtype=object)
        all_lines.index += skip + layout.start + 1
        table.cells = trim(realign(table.cells, all_lines[table.cells.index]))
        if layout.header is not None:
            head = table.cells.head(SAMPLE_ROWS)
            fullest = head.loc[head.astype(bool).sum(axis=1).idxmax()].tolist()
            table.names = header_cells(place_names(lines[layout.header], all_lines[head.index].tolist(), fullest))
    else:
        table.names = [] if layout.header is None else header_cells(rows[layout.header])
        refuse_overflow(table, layout)
    return name_columns(table, layout, rows, skip)


def _first_lines(text: str) -> list[str]:
    """The first rows as written. A line break in a quoted cell, as in a spreadsheet's header, ends no row."""
    return [row[1] for row in islice(ROW.finditer(text[: SAMPLE_ROWS * 1000] + "\n"), SAMPLE_ROWS)]


def _settle_lone_comma(lines: list[str]) -> str | None:
    """Lines like 12,5 are two columns if the first rises, and one with a decimal comma if one name heads them."""
    pairs = [line for line in lines if re.fullmatch(r"\s*-?\d+(\.\d{3})*,\d+\s*", line)]
    if not pairs or len(pairs) < sum("," in line for line in lines) or re.search(r"\d[;\t|]", "".join(lines)):
        return None
    firsts = np.array([float(line.split(",")[0].replace(".", "")) for line in pairs])
    rising, named = (np.diff(firsts) > 0).all(), kind(lines[0]) == "word"
    if rising and (not named or firsts[0] > 1000):
        return ","
    if named and not rising:
        return "\t"
    raise ValueError(
        f"{quote(pairs[0])} may be one number or two; give --separator ';' for one, or --separator ',' for two"
    )


def _split(body: bytes, separator: str, first_row: int) -> pd.DataFrame:
    mark = separator.encode()
    width = max(len(line.split()) if separator == " " else line.count(mark) + 1 for line in io.BytesIO(body))
    if width * (body.count(b"\n") + 1) > MAX_CELLS:
        raise ValueError(f"the table has more cells than the limit of {MAX_CELLS:,}")
    # pandas refuses more names than any row has cells, which quoted separators can cause; a full first row prevents it.
    padded = io.BytesIO(mark.join([b"0"] * width) + b"\n" + body + b"\n")
    try:
        cells = pd.read_csv(
            padded,
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        ).iloc[1:]
    except pd.errors.ParserError as error:
        opened = re.search(r"starting at row (\d+)", str(error))
        cause = f"row {int(opened[1]) + first_row - 1} opens a quote that is never closed" if opened else str(error)
        raise ValueError(cause) from None
    cells.index += first_row - 1
    if len(cells) <= body.count(b"\n"):
        for column in cells:
            swallowed = cells[column].str.contains(rf"\n[^\n]*\d{re.escape(separator)}[-\d]")
            if swallowed.any():
                raise ValueError(f"row {swallowed.idxmax()} opens a quote that takes in the rows below it")
    return cells
