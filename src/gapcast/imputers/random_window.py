"""WDC's control: the same copy and shifts, from a stretch that is drawn at random and not searched for."""

import numpy as np

from gapcast.arrays import Floats, Ints, Seed
from gapcast.gaps import find_runs
from gapcast.imputers.linear import linear

LEAST_FLANK = 2


def random_window(y: Floats, *, seed: Seed = 0, complete: bool = False) -> Floats:
    """Fill each gap from a stretch of readings as long as the gap with its two neighbours.

    As in WDC, a gap that is too long for any such stretch then copies from readings and filled values alike, and a gap
    that still has nothing to copy gets a straight line. With `complete`, as in that reading of WDC, it copies only from
    a window of the least size that has nothing missing.
    """
    rng = np.random.default_rng(seed)
    if complete:
        return linear(_copy_into_gaps(y, rng, flank=LEAST_FLANK))
    from_readings = _copy_into_gaps(y, rng, flank=1)
    return linear(_copy_into_gaps(from_readings, rng, flank=1))


def _copy_into_gaps(y: Floats, rng: np.random.Generator, flank: int) -> Floats:
    filled = y.copy()
    starts, ends = find_runs(np.isnan(y))
    lengths = ends - starts
    for length in np.unique(lengths):
        cores = _whole_stretches(y, length + 2 * flank) + flank
        if len(cores) == 0:
            continue
        for start in starts[lengths == length]:
            core = rng.choice(cores)
            filled[start : start + length] = _shifted(y[core - 1 : core + length + 1], y, start)
    return filled


def _whole_stretches(y: Floats, width: int) -> Ints:
    """Where `width` values in a row start with none of them missing."""
    missing_before = np.append(0, np.cumsum(np.isnan(y)))
    return np.flatnonzero(missing_before[width:] == missing_before[:-width])


def _shifted(reference: Floats, y: Floats, start: int) -> Floats:
    """The reference's middle, moved to meet the gap's neighbours. At an end of the series one neighbour serves."""
    end = start + len(reference) - 2
    thetas = []
    if start > 0:
        thetas.append(y[start - 1] - reference[0])
    if end < len(y):
        thetas.append(y[end] - reference[-1])
    return (reference + np.linspace(thetas[0], thetas[-1], len(reference)))[1:-1]
