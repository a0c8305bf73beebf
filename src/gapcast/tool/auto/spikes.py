"""Setting a reading aside protects a fit, but such readings do not go away: gaps and the future hold some too."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from gapcast.arrays import Bools, Floats, Ints
from gapcast.gaps import find_runs, hide
from gapcast.imputers.linear import linear
from gapcast.tool.auto.estimate import Band, Bounds
from gapcast.tool.auto.expected import without_season


def spike_train(y: Floats, glitches: Ints, periods: Sequence[float], bounds: Bounds) -> Floats:
    """For each reading, its jump from what was expected if it was set aside, and otherwise zero.

    It is empty unless such jumps recur. A value beyond the bounds cannot be a reading, and has no jump.
    """
    spikes = glitches[(bounds[0] <= y[glitches]) & (y[glitches] <= bounds[1])]
    if not np.any(np.diff(spikes) > 1):
        return np.zeros(0)
    adjusted = without_season(y, periods)
    train = np.zeros(len(y))
    train[spikes] = (adjusted - linear(hide(adjusted, glitches)))[spikes]
    return train[~np.isnan(y)]


def widened(values: Floats, band: Band, train: Floats, level: float, bounds: Bounds) -> Band:
    """An interval that holds its level of the values when some are spikes."""
    if not len(train):
        return band
    lower = values - _reach(values - band[0], -train, level)
    upper = values + _reach(band[1] - values, train, level)
    return np.clip(lower, *bounds), np.clip(upper, *bounds)


def _reach(margin: Floats, train: Floats, level: float) -> Floats:
    """Rare spikes use up a part of the tail, and leave less to ordinary errors. Commoner ones must be reached."""
    tail = (1 - level) / 2
    left = max(tail - np.mean(train > 0), tail**2)
    return np.maximum(margin * special.ndtri(left) / special.ndtri(tail), np.quantile(train, 1 - tail))


def draw_spikes(train: Floats, missing: Bools, rng: np.random.Generator) -> Floats:
    """Jumps for the missing values. Each gap copies a random stretch of the train, so bursts stay bursts."""
    starts, ends = find_runs(missing)
    offsets = np.repeat(rng.integers(len(train), size=len(starts)), ends - starts)
    return train.take((offsets + np.arange(len(offsets))) % len(train))
