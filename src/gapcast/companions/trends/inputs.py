"""The input of the trend estimators: one regressor, time, and readings of which some may be missing."""

from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite

from gapcast.arrays import Floats, Ints

LEAST_READINGS = 5


def as_column(values: Any, name: str, *, gaps: bool = False) -> Floats:
    """A vector of floats from a vector or a table of one column."""
    given = np.asarray(values)
    if given.dtype.kind in "mM":
        raise ValueError(f"{name} must hold numbers, not dates; count the steps or days since the first")
    if given.dtype.kind == "c":
        raise ValueError(f"{name} must hold real numbers")
    if given.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must have one column, since a trend is a function of time alone; got {given.shape}")
    column = given.astype(float).ravel()
    assert_all_finite(column, allow_nan=gaps, input_name=name)
    return column


def readings_in_order(X: Any, y: Any) -> tuple[Floats, Floats, Ints]:
    """The times and values that are not missing, sorted by time, and the rows they came from."""
    times, values = as_column(X, "X"), as_column(y, "y", gaps=True)
    if len(times) != len(values):
        raise ValueError(f"X has {len(times)} times but y has {len(values)} values")
    rows = np.argsort(times)
    rows = rows[~np.isnan(values[rows])]
    if len(rows) < LEAST_READINGS:
        raise ValueError(f"a trend needs at least {LEAST_READINGS} readings; y has {len(rows)}")
    times, values = times[rows], values[rows]
    repeats = times[1:][np.diff(times) == 0]
    if len(repeats):
        raise ValueError(f"time {repeats[0]:g} has more than one reading")
    return times, values, rows
