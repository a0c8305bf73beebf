"""Write results as CSV."""

import csv
import os
from collections.abc import Iterator
from typing import TextIO

import numpy as np
import pandas as pd

from gapcast.atomic import replacing

BLOCK = 200_000


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write `frame` as UTF-8 CSV, with its index first and times in ISO 8601."""
    # Excel reads names outside ASCII rightly only after a byte-order mark.
    encoding = "utf-8" if all(text.isascii() for text in _texts(frame)) else "utf-8-sig"
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        print_csv(frame, file)


def _texts(frame: pd.DataFrame) -> Iterator[str]:
    """The header and the cells of text. A table of totals or of gaps has the series' names in its rows."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    for column in [frame.columns, *levels, *(column for _, column in frame.items())]:
        if column.dtype.kind == "O":
            yield from map(str, column.unique())


def print_csv(frame: pd.DataFrame, file: TextIO) -> None:
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    names = [*(level.name or "time" for level in levels), *frame.columns]
    csv.writer(file, lineterminator="\n").writerow(as_text(str(name)) for name in names)
    columns = [*levels, *(pd.Index(column, copy=False) for _, column in frame.items())]
    units = [_time_unit(column) for column in columns]
    for start in range(0, len(frame), BLOCK):
        block = (_labels(column[start : start + BLOCK], unit) for column, unit in zip(columns, units, strict=True))
        pd.DataFrame(dict(enumerate(block))).to_csv(file, header=False, index=False, lineterminator="\n")


def as_text(name: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    # Where the semicolon or tab is the list separator, a spreadsheet starts a new cell after it.
    cells = [f"'{cell}" if cell.lstrip(' "').startswith(("=", "+", "-", "@")) else cell for cell in name.split(";")]
    return ";".join(cells)


def _time_unit(index: pd.Index) -> str:
    """The coarsest unit that loses nothing."""
    if not isinstance(index, pd.DatetimeIndex):
        return ""
    wall = index.tz_localize(None).to_numpy()
    units = ["s", "ms", "us", "ns"]
    if index.tz is None:  # a date alone can carry no offset
        units.insert(0, "D")
    return next(unit for unit in units if (wall.astype(f"M8[{unit}]") == wall).all())


def _labels(index: pd.Index, unit: str) -> pd.Index:
    if not isinstance(index, pd.DatetimeIndex):
        return index if index.dtype.kind in "iufb" else index.map(lambda label: as_text(str(label)))
    wall = index.tz_localize(None)
    labels = np.datetime_as_string(wall.to_numpy().astype(f"M8[{unit}]"))
    if index.tz is not None:
        codes, minutes = pd.factorize((wall - index.tz_convert(None)) // pd.Timedelta(minutes=1))
        offsets = np.array([f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in minutes])
        labels = np.strings.add(labels, offsets[codes])
    return pd.Index(labels, dtype=object)
