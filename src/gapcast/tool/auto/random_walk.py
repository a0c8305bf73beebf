"""The fallback for a series with too little in it to measure anything: a random walk through its readings."""

import numpy as np
from scipy import special

from gapcast.arrays import Floats, Ints

FEWEST_READINGS = 6  # fewer leave nothing to fit on, once some are held out


def too_plain(y: Floats) -> bool:
    readings = y[~np.isnan(y)]
    return len(readings) < FEWEST_READINGS or readings.min() == readings.max()


def depth(y: Floats, positions: Ints) -> Floats:
    """How far missing values lie from the readings: a b / (a + b) for distances a and b, or a beyond an end.

    This is a random walk's variance there, so it is 1/2 for a lone gap and greatest in the middle of a hole.
    """
    time = np.concatenate([[-np.inf], np.flatnonzero(~np.isnan(y)), [np.inf]])
    after = np.searchsorted(time, positions)
    return 1 / (1 / (positions - time[after - 1]) + 1 / (time[after] - positions))


def margin(y: Floats, positions: Ints, level: float) -> Floats:
    """Half the interval's width at those positions, for steps like the ones between the readings."""
    time = np.flatnonzero(~np.isnan(y))
    size = float(np.ptp(y[time]))
    if size:
        size *= np.sqrt(np.mean((np.diff(y[time]) / size) ** 2 / np.diff(time)))
        size *= special.stdtrit(len(time) - 1, (1 + level) / 2)
    elif len(time) / (len(time) + 1) < level:
        # After n equal readings the next differs with a chance of 1 / (n + 1), and only their size hints how much.
        size = (abs(y[time[0]]) or 1.0) / len(time)
    return size * np.sqrt(depth(y, positions))
