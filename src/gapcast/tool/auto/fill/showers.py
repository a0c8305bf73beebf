"""Showers end. A linear model carries a downpour on for longer the harder it is, which no shower on record did."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.optimize import isotonic_regression

from gapcast.arrays import Floats, Ints

DRY_SHARE = 0.3
SHOWER_STEPS = 13  # a shower's peak is the greatest of this many readings about it
FEWEST_PEAKS, MOST_PEAKS, HEAVY_SHARE = 4, 500, 0.25  # the heavy showers are this share of all, within those counts
LONGEST_LAG = 500


def most_expected(y: Floats, periods: tuple[float, ...]) -> Floats:
    """A limit for each fill in a long gap beside a downpour: what followed and led up to the heavy showers on record.

    It is infinite elsewhere, and in a series that is seldom dry or that follows the clock.
    """
    time, missing = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
    most = np.full(len(missing), np.inf)
    wet = np.nan_to_num(y)
    if wet.min() < 0 or np.mean(y[time] == 0) < DRY_SHARE or min(periods, default=np.inf) <= LONGEST_LAG:
        return most
    peaks = np.flatnonzero((wet > 0) & (wet == maximum_filter1d(wet, SHOWER_STEPS)))
    if len(peaks) < FEWEST_PEAKS:
        return most
    heavy = peaks[np.argsort(-wet[peaks])[: int(np.clip(HEAVY_SHARE * len(peaks), FEWEST_PEAKS, MOST_PEAKS))]]
    edges = time[(np.searchsorted(time, missing) + np.array([[-1], [0]])).clip(0, len(time) - 1)]
    mean, total = y[time].mean(), np.zeros(len(missing))
    for direction, edge in zip((1, -1), edges, strict=True):
        course = _course(y, heavy, direction, mean)
        lags = direction * (missing - edge)
        lags = np.where(lags > 0, np.minimum(lags, LONGEST_LAG - 1), LONGEST_LAG - 1)
        # A heavier downpour lasts no longer: its excess fades as fast as the others did at first.
        excess = np.maximum(y[edge] - course[0], 0) * (course[1] / course[0]) ** lags
        total += (course[lags] - mean) * np.minimum(y[edge] / course[0], 1) + excess
    outlasts = edges[1] - edges[0] > SHOWER_STEPS / 2
    outlasts |= edges[0] == edges[1]  # at an end of the record
    return np.where(outlasts & (y[edges].max(axis=0) >= np.median(y[heavy])), mean + total, most)


def _course(y: Floats, peaks: Ints, direction: int, mean: float) -> Floats:
    """The mean reading at each lag from the peaks, made to fall steadily to the mean of the record."""
    lags = LONGEST_LAG + direction * np.arange(LONGEST_LAG)
    after = np.pad(y, LONGEST_LAG, constant_values=np.nan)[peaks[:, None] + lags]
    counts = np.count_nonzero(~np.isnan(after), axis=0) + 1
    course = isotonic_regression((np.nansum(after, axis=0) + mean) / counts, weights=counts, increasing=False).x
    return np.maximum(course, mean)
