"""The last reading, carried forward."""

import numpy as np

from gapcast.arrays import Floats, Seed


def previous(y: Floats, *, seed: Seed = 0) -> Floats:
    """Repeat the reading before each gap; a gap at the start repeats the first reading."""
    seen = ~np.isnan(y)
    readings_so_far = np.cumsum(seen)
    return y[seen][np.maximum(readings_so_far - 1, 0)]
