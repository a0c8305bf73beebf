"""Gaussian estimates of unknown values: their intervals, their grades, and how far they can be trusted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from gapcast.arrays import Bools, Floats
from gapcast.imputers.linear import linear

LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


class Belief(NamedTuple):
    """A mean and a standard deviation for each value. A value that was read has a deviation of zero."""

    mean: Floats
    std: Floats

    def at(self, where: Bools) -> "Belief":
        """The belief about the marked values alone."""
        return Belief(self.mean[where], self.std[where])

    def interval(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper ends of the central interval that holds each value with probability `level`."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.9; got {level}")
        reach = ndtri((1 + level) / 2) * self.std
        return self.mean - reach, self.mean + reach

    def grades(self, cuts: Sequence[float]) -> Floats:
        """The probability of each grade, along a new last axis. Grade g holds cuts[g - 1] <= value < cuts[g]."""
        edges = np.asarray(cuts, dtype=float)
        if edges.ndim != 1 or not np.isfinite(edges).all() or (np.diff(edges) <= 0).any():
            raise ValueError(f"cuts must be a list of rising, finite numbers; got {cuts}")
        room, std = edges - self.mean[..., None], self.std[..., None]
        certain = np.where(room > 0, np.inf, -np.inf)
        return np.diff(ndtr(np.divide(room, std, out=certain, where=std > 0)), prepend=0, append=1)

    def coverage(self, truth: Floats, level: float = 0.9) -> float:
        """The share of true values inside their intervals."""
        lower, upper = self.interval(level)
        return float(np.mean((lower <= truth) & (truth <= upper)))

    def calibration_error(self, truth: Floats) -> float:
        """The mean distance between promised and actual coverage, over the 10%, 20%, ..., 90% intervals."""
        return float(np.mean([abs(self.coverage(truth, level) - level) for level in LEVELS]))

    def interval_score(self, truth: Floats, level: float = 0.9) -> float:
        """Winkler's score: the mean width plus 2 / (1 - level) times the mean miss. Lower is better."""
        lower, upper = self.interval(level)
        miss = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
        return float(np.mean(upper - lower + 2 / (1 - level) * miss))


def interpolation_belief(table: Floats) -> Belief:
    """Linear interpolation down each column, with the error that the column's own variogram implies.

    Interpolation has no intervals of its own, and a comparison of calibration needs some. With D(h) the mean squared
    difference of readings h apart, a value a steps after one reading and b before the next has the mean squared error
    w D(a) + (1 - w) D(b) - w (1 - w) D(a + b), where w = b / (a + b).
    """
    return Belief(np.apply_along_axis(linear, 0, table), np.apply_along_axis(_interpolation_std, 0, table))


def _interpolation_std(y: Floats) -> Floats:
    read, missing = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
    following = np.searchsorted(read, missing)
    # Beyond either end both neighbours are the same reading, and the error is D of the distance to it.
    left, right = read[np.maximum(following - 1, 0)], read[np.minimum(following, len(read) - 1)]
    share = np.where(right > left, (right - missing) / np.maximum(right - left, 1), 1.0)
    lags = np.abs([missing - left, right - missing, right - left])
    variogram = np.zeros(len(y))
    for lag in np.unique(lags[lags > 0]):
        squares = (y[lag:] - y[:-lag]) ** 2
        variogram[lag] = 2 * np.nanvar(y) if np.isnan(squares).all() else np.nanmean(squares)
    to_left, to_right, across = variogram[lags]
    std = np.zeros(len(y))
    std[missing] = np.sqrt(np.maximum(share * to_left + (1 - share) * (to_right - share * across), 0))
    return std
