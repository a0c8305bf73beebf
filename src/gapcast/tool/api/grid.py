"""A library user's index: the labels that the grid is found from, and those that follow it."""

import numpy as np
import pandas as pd

from gapcast.tool.grid.clocks import zone_with_offsets
from gapcast.tool.grid.layout import GridError, with_freq
from gapcast.tool.grid.rules import Grid

OFFSET = r"(?<=[T ]\d\d)([\d:.]*) ?(Z|[-+]\d\d:?\d{0,2})$"  # with the minutes and seconds before it


def as_labels(index: pd.Index) -> pd.Index:
    """Times, periods, durations or numbers: an index whose labels have a distance."""
    if isinstance(index, pd.MultiIndex):
        raise GridError("the index has several levels; index the rows by time alone, with one column for each series")
    if index.hasnans:
        position = index.isna().argmax()
        raise GridError(f"the time is missing at position {position}", position)
    if isinstance(index, pd.CategoricalIndex):
        index = index.astype(index.categories.dtype)
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex | pd.PeriodIndex | pd.RangeIndex):
        return index
    if index.inferred_type in ("integer", "floating", "mixed-integer-float"):
        index = index.astype(np.int64 if index.inferred_type == "integer" else np.float64)
        if not np.isfinite(index).all():
            raise GridError("the index holds an infinite label", np.isfinite(index).argmin())
        return index
    written = index.astype(str)
    times = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    if times.hasnans:
        position = times.isna().argmax()
        raise GridError(
            f"the index holds {written[position]!r} at position {position}, which is not an ISO 8601 time; "
            "convert the index with pandas.to_datetime, or drop it with reset_index(drop=True)",
            position,
        )
    offsets = written.str.extract(OFFSET)[1]
    if offsets.nunique(dropna=False) <= 1:
        return pd.to_datetime(written, format="ISO8601")
    wall = pd.to_datetime(written.str.replace(OFFSET, r"\1", regex=True), format="ISO8601")
    return times.tz_convert(zone_with_offsets(times, wall) or "UTC")


def future_labels(index: pd.Index, grid: Grid, horizon: int) -> pd.Index:
    """The `horizon` labels that follow a regular index."""
    return with_freq(grid.label(np.arange(len(index), len(index) + horizon)).rename(index.name), grid)
