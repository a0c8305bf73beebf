"""Which readings the models may trust. One wild reading would make a least-squares fit distrust all the others."""

import numpy as np
from scipy import ndimage

from gapcast.arrays import Bools, Floats, Ints

# These three were set so that no peak of the development series (floods, heartbeats, storms) is taken for a glitch.
SPIKE_JUMPS = 10  # times the 95th percentile of the jumps from a running median
SPIKE_RANGES = 5
WILD_RANGES = 3
FEWEST_JUMPS = 20


def find_glitches(y: Floats, *, spare_the_last: bool = False) -> Ints:
    """The times of rare readings that jump far out and straight back, or lie far outside the range of the rest.

    A forecast has to `spare_the_last` few readings, since they may be the start of a new level.
    """
    time = np.flatnonzero(~np.isnan(y))
    few = min(3 + len(time) // 1000, len(time) // 30)
    wild = _spikes(y[time]) | _out_of_range(y[time], few)
    if spare_the_last:
        wild[-max(few, 1) :] = False
    return time[wild]


def _spikes(readings: Floats) -> Bools:
    median = ndimage.median_filter(readings, 5, mode="mirror")
    jumps = np.abs(readings - median)
    if np.count_nonzero(jumps) < FEWEST_JUMPS:
        return np.zeros(len(readings), dtype=bool)
    spikes = jumps > SPIKE_JUMPS * np.quantile(jumps[jumps > 0], 0.95)
    # A true peak, such as a heartbeat, stirs the readings beside it and is of a size with the rest of the series.
    beside = np.pad(readings, 2, mode="reflect")[np.flatnonzero(spikes)[:, None] + np.array([0, 1, 3, 4])]
    spikes[spikes] = jumps[spikes] > np.minimum(SPIKE_JUMPS * np.ptp(beside, axis=1), SPIKE_RANGES * np.ptp(median))
    return spikes


def _out_of_range(readings: Floats, few: int) -> Bools:
    low, high = np.partition(readings, [few, -1 - few])[[few, -1 - few]]
    margin = WILD_RANGES * (high - low) or np.inf
    return (readings < low - margin) | (readings > high + margin)
