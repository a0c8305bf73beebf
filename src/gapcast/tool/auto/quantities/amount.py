"""An amount, such as rain or sales: never negative, and perhaps always zero at some hours or weekdays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import convolve1d

from gapcast.arrays import Bools, Floats
from gapcast.tool.auto.periods import find_periods
from gapcast.tool.auto.quantities.level import Quantity

NEARBY_CYCLES = 7  # on each side; the sun rises at much the same hour for two weeks
# The chance, were zeros as common as at the other phases, that some phase has only zeros; and that a nearby run has.
CHANCE_OF_PHASE, CHANCE_OF_RUN = 1e-3, 1e-2


@dataclass(frozen=True)
class Amount(Quantity):
    name = "amount"

    def from_model(self, path: Floats) -> Floats:
        return np.where(self.idle[-len(path) :], 0.0, path)

    @cached_property
    def idle(self) -> Bools:
        """The steps at which the clock says that there is nothing."""
        y, idle = self.readings, np.zeros(len(self.readings), dtype=bool)
        if np.any(y == 0):
            for period in self.periods or find_periods(np.abs(np.sign(y))):
                if period == round(period):
                    idle |= _idle_phases(np.where(idle, np.nan, y), round(period))
        return idle


def _idle_phases(y: Floats, period: int) -> Bools:
    cycles = np.pad(y, (0, -len(y) % period), constant_values=np.nan).reshape(-1, period)
    zero, other = (cycles == 0).astype(float), (np.abs(cycles) > 0).astype(float)
    zeros, busy = zero.sum(axis=0), other.any(axis=0)
    share = (zeros[busy].sum() + 1) / (zeros[busy].sum() + other.sum() + 2)
    quiet = ~busy & (zeros > 0)
    if not busy.any() or not quiet.any() or period * share ** zeros[quiet].max() > CHANCE_OF_PHASE:
        return np.zeros(len(y), dtype=bool)
    nearby, spoilt = (convolve1d(flags, np.ones(2 * NEARBY_CYCLES + 1), 0, mode="constant") for flags in (zero, other))
    by_phase = quiet & (share**zeros < CHANCE_OF_RUN)
    by_run = (spoilt == 0) & (nearby >= NEARBY_CYCLES) & (share**nearby < CHANCE_OF_RUN)
    return (by_phase | by_run).ravel()[: len(y)]
