"""Lagged windows: how a multivariate method fills a single series."""

from collections.abc import Callable
from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapcast.arrays import Floats
from gapcast.imputers.linear import linear

READINGS_PER_COLUMN = 5


def fill_by_windows(
    y: Floats,
    complete: Callable[[Floats, Floats], Floats],
    *,
    width: int,
    pick: np.random.Generator | None = None,
    separate: bool = False,
) -> Floats:
    """Fill y through the matrix of its standardised windows: at every position, or `separate` ones end to end.

    `complete(rows, start)` estimates the NaNs in `rows`, given a first guess by straight lines. A missing value lies
    in up to `width` rows: it gets the mean of their estimates, or the one drawn by `pick`. Rows with no reading are
    left out, and a value that lies only in such rows is joined to its neighbours by a straight line.
    """
    missing = np.isnan(y)
    readings = y[~missing]
    # Separate windows share the readings out among the columns, where lagged ones give each column all of them.
    widest = len(readings) // READINGS_PER_COLUMN
    width = min(width, isqrt(widest) if separate else widest)
    if width < 2 or not missing.any() or np.ptp(readings) == 0:
        return linear(y)
    centre, scale = readings.mean(), readings.std()
    z = (y - centre) / scale
    offsets = np.flatnonzero(~sliding_window_view(missing, width).all(axis=1))
    if separate:
        offsets = offsets[(offsets % width == 0) | (offsets == len(y) - width)]
    times = offsets[:, None] + np.arange(width)
    rows = z[times]
    holes = np.isnan(rows)
    estimates = complete(rows, linear(z)[times])[holes]
    times = times[holes]

    counts = np.bincount(times, minlength=len(y))
    covered = counts > 0
    if pick is None:
        chosen = np.bincount(times, estimates, minlength=len(y))[covered] / counts[covered]
    else:
        first = (np.cumsum(counts) - counts)[covered]
        in_time_order = estimates[np.argsort(times, kind="stable")]
        chosen = in_time_order[first + pick.integers(counts[covered])]
    filled = y.copy()
    filled[covered] = centre + scale * chosen
    return linear(filled)
