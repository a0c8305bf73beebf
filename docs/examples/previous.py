"""Carry the last reading forward."""

import numpy as np

from gapcast.arrays import Floats, Seed


def previous(y: Floats, *, seed: Seed = 0) -> Floats:
    seen = np.flatnonzero(~np.isnan(y))
    latest = np.searchsorted(seen, np.arange(len(y)), side="right") - 1
    return y[seen[np.maximum(latest, 0)]]
