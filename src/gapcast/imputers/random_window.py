"""WDC's control: the same copy and shifts, from a stretch that is drawn at random and not searched for."""

from functools import partial

import numpy as np

from gapcast.arrays import Floats, Ints, Seed
from gapcast.gaps import find_runs
from gapcast.imputers.linear import linear

LEAST_FLANK = 2


def random_window(y: Floats, *, seed: Seed = 0, complete: bool = False, separate: bool = False) -> Floats:
    """Fill each gap from a stretch of readings as long as the gap with its two neighbours.

    As in WDC, a gap that is too long for any such stretch then copies from readings and filled values alike, and a gap
    that still has nothing to copy gets a straight line. The options are WDC's readings of the same names, at its least
    window: with `complete` nothing in the window may be missing, and `separate` windows lie end to end.
    """
    copy = partial(_copy_into_gaps, rng=np.random.default_rng(seed), separate=separate)
    if complete:
        return linear(copy(y, flank=LEAST_FLANK))
    from_readings = copy(y, flank=1)
    return linear(copy(from_readings, flank=1))


def _copy_into_gaps(y: Floats, *, rng: np.random.Generator, flank: int, separate: bool) -> Floats:
    filled = y.copy()
    starts, ends = find_runs(np.isnan(y))
    lengths = ends - starts
    for length in np.unique(lengths):
        whole = _whole_stretches(y, length + 2 * flank) + flank
        width = length + 2 * LEAST_FLANK
        for start in starts[lengths == length]:
            cores = whole[(whole - start) % width == 0] if separate else whole
            if len(cores):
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
