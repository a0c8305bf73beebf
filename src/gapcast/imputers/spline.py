"""The interpolating cubic spline, chapter 4's rival to WDC."""

import numpy as np
from scipy.interpolate import CubicSpline

from gapcast.arrays import Floats, Seed
from gapcast.imputers.linear import linear


def spline(y: Floats, *, seed: Seed = 0, extrapolate: bool = False) -> Floats:
    """The natural cubic spline through the readings. Unless it may `extrapolate`, it is level beyond their ends."""
    filled = linear(y)
    seen, missing = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
    places = missing if extrapolate else missing[(seen[0] < missing) & (missing < seen[-1])]
    if len(places) and len(seen) > 1:
        filled[places] = CubicSpline(seen, y[seen], bc_type="natural")(places)
    return filled
