"""The interpolating cubic spline, chapter 4's rival to WDC."""

import numpy as np
from scipy.interpolate import CubicSpline

from gapcast.arrays import Floats, Seed
from gapcast.imputers.linear import linear


def spline(y: Floats, *, seed: Seed = 0) -> Floats:
    """The natural cubic spline through the readings; a gap at either end repeats the nearest reading."""
    filled = linear(y)
    seen, missing = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
    inside = missing[(seen[0] < missing) & (missing < seen[-1])]
    if len(inside):
        filled[inside] = CubicSpline(seen, y[seen], bc_type="natural")(inside)
    return filled
