"""Random numbers that depend on a trial's own key, and not on order, workers or the rest of the grid."""

import hashlib

import numpy as np


def rng_for(*key: str | float) -> np.random.Generator:
    """A generator for this key, such as `rng_for(seed, "mask", series.name, rate, run)`. 10 and 10.0 are one key."""
    parts = [str(part) if isinstance(part, str) else float(part) for part in key]
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()))
