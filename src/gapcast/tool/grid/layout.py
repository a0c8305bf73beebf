"""Put a series or a frame on a regular, sorted grid, on which every absent row is a gap."""

from contextlib import suppress
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from gapcast.arrays import Ints
from gapcast.tool.grid.kinds import OffGrid, find_grid
from gapcast.tool.grid.moving import GivenStep, move
from gapcast.tool.grid.rules import DAY, Grid
from gapcast.tool.grid.words import counted, show_label

MAX_STEPS = 10_000_000  # ten years of minutes are 5.3 million

Data = TypeVar("Data", pd.Series, pd.DataFrame)
Join = Literal["mean", "sum", "last"]
JOINED = {"mean": "averaged", "sum": "summed", "last": "replaced by the last"}


class GridError(ValueError):
    """The times fit no grid. `position` counts from 0 to the input's row at fault, where one row is."""

    __module__ = "gapcast"  # the name to catch it by, which a traceback then shows

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = None if position is None else int(position)


class Clash(GridError):
    """Two different readings have one time."""


def describe_step(index: pd.Index) -> str:
    """The step of a regular index in words, such as "15 minutes" or "1 day, weekdays only"."""
    return find_grid(index).step


def lay_out(data: Data, *, step: GivenStep | None = None, join: Join = "mean") -> tuple[Data, Grid, str]:
    """`data` on its grid, the grid, and a sentence on what `step` moved (empty if nothing).

    Readings that `step` puts together give their mean, their sum or the last of them.
    """
    if len(data) == 0:
        raise GridError("there are no readings: the series is empty")
    refuse_dates_as_numbers(data.index)
    data, rows = sort_and_merge(data)
    refuse_mistyped_year(data.index, rows)
    note = ""
    if step is None:
        data, rows, grid = find_grid_of_readings(data, rows)
    else:
        places, grid = move(data.index, step)
        if not places.equals(data.index):
            note = tell_moves(data, places, grid, JOINED[join])
            rows = rows[~places.duplicated()]
            met = data.groupby(places.rename(data.index.name))
            data = met.sum(min_count=1) if join == "sum" else met.agg(join)
    refuse_long_grid(data.index, rows, grid)
    return spread(data, grid), grid, note


def refuse_dates_as_numbers(numbers: pd.Index) -> None:
    """Taken as a count, 202012 followed by 202101 would make a gap of 88 steps."""
    if numbers.dtype.kind != "i":
        return
    first, last = numbers.min(), numbers.max()
    for form, scale in (("%Y%m", 100), ("%Y%m%d", 10_000), ("%Y%m%d%H", 1_000_000)):
        if 1600 * scale < first and last < 2200 * scale and first // 100 != last // 100:
            dates = pd.to_datetime(numbers.astype(str), format=form, errors="coerce")
            if not dates.hasnans:
                raise GridError(
                    f"the index holds dates written as numbers, such as {first}; "
                    f"convert it with pandas.to_datetime(index, format={form!r})"
                )


def sort_and_merge(data: Data) -> tuple[Data, Ints]:
    """One row for each time, in order, and the position of each in the input. Rows that agree are merged."""
    rows = np.arange(len(data))
    if not data.index.is_monotonic_increasing:
        rows = data.index.argsort(kind="stable")
        data = data.iloc[rows]
    if data.index.is_unique:
        return data, rows
    repeated = data.index.duplicated(keep=False)
    table = pd.DataFrame(data[repeated])
    firsts = table.groupby(level=0).transform("first")
    clashes = np.argwhere(table.notna().to_numpy() & (table != firsts).to_numpy(dtype=bool, na_value=False))
    if len(clashes):
        row, column = clashes[0]
        time = table.index[row]
        named = f" of {table.columns[column]!r}" if data.ndim == 2 else ""
        readings = f"{firsts.iat[row, column]} and {table.iat[row, column]}"
        message = f"two different readings{named} for {show_label(time)}: {readings}"
        if isinstance(time, pd.Timestamp) and time.tz is None and 1 <= time.hour <= 3:
            message += "; if the clocks went back then, give the times their zone (tz_localize or --timezone)"
        raise Clash(message, rows[repeated][row])
    return data.groupby(level=0).first(), rows[~data.index.duplicated()]


def refuse_mistyped_year(index: pd.Index, rows: Ints) -> None:
    """Refuse a few labels very far from the rest, or one far from the rest and out of place in ordered rows."""
    if len(index) < 4 or not (isinstance(index, pd.DatetimeIndex) or index.dtype.kind in "if"):
        return
    spacings = np.diff(index.asi8 if isinstance(index, pd.DatetimeIndex) else index.to_numpy())
    split = int(spacings.argmax()) + 1
    early = split < len(index) / 2
    stray, rest = (split - 1, slice(split, None)) if early else (split, slice(split))
    others = index[rest]
    strays = len(index) - len(others)
    if strays > min(3, len(others) / 3) or spacings.max() < 100 * np.median(spacings):
        return
    distance, span = index[split] - index[split - 1], others[-1] - others[0]
    if isinstance(index, pd.DatetimeIndex):
        order = np.sign(np.diff(rows[rest]))
        out_of_place = (order == order[0]).all() and rows.min() < rows[stray] < rows.max()
        mistyped = distance >= 300 * DAY and (
            distance / 10 > span or (strays == 1 and (out_of_place or distance > span))
        )
    else:
        mistyped = distance / 10 > span
    if mistyped:
        raise GridError(
            f"the time {show_label(index[stray])} lies far from the others, which run from "
            f"{show_label(others[0])} to {show_label(others[-1])}; is its year mistyped?",
            rows[stray],
        )


def find_grid_of_readings(data: Data, rows: Ints) -> tuple[Data, Ints, Grid]:
    """Rows off the grid are refused, unless they hold no reading, like a logger's note of a button pressed."""
    try:
        return data, rows, find_grid(data.index)
    except OffGrid as off:
        strays = off.strays & pd.DataFrame(data).notna().any(axis=1).to_numpy()
        if off.strays.any() and not strays.any():
            return find_grid_of_readings(data[~off.strays], rows[~off.strays])
        first = strays.argmax()
        reading = f"the reading at {show_label(data.index[first])}"
        if strays.sum() > 1:
            reading += f" (like {strays.sum() - 1:,} more)"
        raise GridError(
            f"{reading} is off the grid of the usual step, {off.step}; "
            "to move readings onto a grid, give the step (step= or --step)",
            rows[first],
        ) from None


def refuse_long_grid(index: pd.Index, rows: Ints, grid: Grid) -> None:
    length = int(grid.positions[-1]) + 1
    if length <= MAX_STEPS:
        return
    size = f"{length:,} steps of {grid.step}, and the limit is {MAX_STEPS:,}"
    jumps = np.diff(grid.positions)
    before = int(jumps.argmax())
    if jumps[before] < length / 2:
        span = f"{show_label(index[0])} to {show_label(index[-1])}"
        raise GridError(f"{span} makes {size}; give a longer step, or take a part of the series")
    stray = before if before < len(jumps) / 2 else before + 1
    raise GridError(f"{show_label(index[stray])} lies so far from the other times that it makes {size}", rows[stray])


def tell_moves(data: Data, places: pd.Index, grid: Grid, joined: str) -> str:
    labels = data.index.to_timestamp() if isinstance(data.index, pd.PeriodIndex) else data.index
    read = pd.DataFrame(data).notna().any(axis=1).to_numpy()
    distances = abs(places - labels)[read & (places != labels)]
    shared = int(places[read].duplicated(keep=False).sum())
    moved = f"{counted(len(distances), 'reading')} moved onto the grid of {grid.step}"
    if len(distances):
        moved += f", by at most {str(distances.max()).removeprefix('0 days ').removesuffix(' 00:00:00')}"
    return moved + (f"; {shared:,} shared a step and were {joined}" if shared else "")


def spread(data: Data, grid: Grid) -> Data:
    """Insert the absent rows. Those present keep their own labels."""
    index, length = data.index, int(grid.positions[-1]) + 1
    if length > len(data):
        every = np.arange(length)
        index = grid.label(every).rename(index.name)
        if not index[grid.positions].equals(data.index):
            labels = index.array.copy()
            labels[grid.positions] = data.index.array
            index = pd.Index(labels, name=index.name)
        data = data.set_axis(grid.positions).reindex(every)
    return data.set_axis(with_freq(index, grid))


def with_freq(index: pd.Index, grid: Grid) -> pd.Index:
    if grid.freq is not None and index.freq != grid.freq:
        # pandas has no name for stamps that wander, or that a zone skips. pandas 2 says so with errors of pytz's own.
        with suppress(Exception):
            return type(index)(index, freq=grid.freq)
    return index
