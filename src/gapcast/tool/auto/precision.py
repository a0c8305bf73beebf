"""How finely a series was written down."""

import numpy as np

from gapcast.arrays import Floats

SMALL_STEP_DIGITS = 4  # significant digits of the smaller changes, for readings that were never rounded


def decimals(y: Floats) -> int:
    """The fewest decimal places that hold every reading, or enough for the changes between them if that is fewer."""
    readings = y[~np.isnan(y)]
    steps = np.abs(np.diff(readings))
    small = np.quantile(steps[steps > 0], 0.1) if steps.any() else np.abs(readings).max(initial=0) or 1.0
    enough = max(0, SMALL_STEP_DIGITS - 1 - int(np.floor(np.log10(small))))
    # Single precision, in which many files store their readings, blurs the seventh digit.
    with np.errstate(over="ignore"):
        blur = 1e-7 if np.array_equal(readings.astype(np.float32), readings) else 1e-14
    held = (places for places in range(enough) if np.allclose(readings.round(places), readings, rtol=blur, atol=0))
    return next(held, enough)
