"""Showers end. A linear model carries a downpour on for longer the harder it is, which no shower on record did."""

import numpy as np
from scipy.optimize import isotonic_regression

from gapcast.arrays import Floats
from gapcast.auto.sampling import thin

DRY_SHARE = 0.3
HEAVY, FEWEST_HEAVY, MOST_HEAVY = 0.9, 5, 500  # the quantile of the wet readings above which they are heavy
LONGEST_LAG = 500


def comes_in_showers(y: Floats, periods: tuple[float, ...]) -> bool:
    """Often zero, never less, and not by the clock."""
    readings = y[~np.isnan(y)]
    plenty = np.count_nonzero(readings) * (1 - HEAVY) >= FEWEST_HEAVY / 2
    by_clock = min(periods, default=np.inf) <= LONGEST_LAG
    return bool(readings.min() == 0 and np.mean(readings == 0) >= DRY_SHARE and plenty and not by_clock)


def most_expected(y: Floats) -> Floats:
    """For each missing value: what followed heavy readings at that distance, and what led up to them."""
    return _after_heavy(y) + _after_heavy(y[::-1])[::-1]


def _after_heavy(y: Floats) -> Floats:
    time, missing = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
    wet = np.sort(y[y > 0])
    heavy = thin(np.flatnonzero(y >= wet[min(int(HEAVY * len(wet)), max(len(wet) - FEWEST_HEAVY, 0))]), MOST_HEAVY)
    after = np.append(y, np.full(LONGEST_LAG, np.nan))[heavy[:, None] + np.arange(LONGEST_LAG)]
    counts, mean = np.count_nonzero(~np.isnan(after), axis=0) + 1, y[time].mean()
    course = isotonic_regression((np.nansum(after, axis=0) + mean) / counts, weights=counts, increasing=False).x
    course = np.maximum(course, mean)
    last = time[np.maximum(np.searchsorted(time, missing) - 1, 0)]
    lags = np.where(missing > last, np.minimum(missing - last, LONGEST_LAG - 1), LONGEST_LAG - 1)
    # What a reading has beyond the heavy ones fades, at every step, as they did in their first.
    return course[lags] + np.maximum(y[last] - course[0], 0) * (course[1] / course[0]) ** lags
