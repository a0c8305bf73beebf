"""Where a series' gaps are."""

import numpy as np

from gapcast.arrays import Bools, Ints


def find_runs(flags: Bools) -> tuple[Ints, Ints]:
    """The start and the exclusive end of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2].copy(), edges[1::2].copy()
