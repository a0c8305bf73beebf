"""Where a series' gaps are."""

import numpy as np

from gapcast.arrays import Bools, Floats, Ints


def find_runs(flags: Bools) -> tuple[Ints, Ints]:
    """The start and the exclusive end of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2].copy(), edges[1::2].copy()


def hide(y: Floats, positions: Ints) -> Floats:
    hidden = y.copy()
    hidden[positions] = np.nan
    return hidden


def gap_lengths(y: Floats) -> Ints:
    starts, ends = find_runs(np.isnan(y))
    return ends - starts
