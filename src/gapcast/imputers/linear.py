"""Linear interpolation."""

import numpy as np

from gapcast.arrays import Floats, Seed


def linear(y: Floats, *, seed: Seed = 0) -> Floats:
    """Join the readings by straight lines; a gap at either end repeats the nearest reading."""
    missing = np.isnan(y)
    filled = y.copy()
    filled[missing] = np.interp(np.flatnonzero(missing), np.flatnonzero(~missing), y[~missing])
    return filled
