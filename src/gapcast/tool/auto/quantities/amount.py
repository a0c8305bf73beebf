"""An amount, such as rain or sales: never negative, and perhaps always zero at some hours or weekdays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import convolve1d

from gapcast.arrays import Bools, Floats
from gapcast.tool.auto.estimate import Band, Estimate
from gapcast.tool.auto.periods import find_periods
from gapcast.tool.auto.quantities.evidence import CHANCE, FEWEST_EVENTS
from gapcast.tool.auto.quantities.level import Quantity

NEARBY_CYCLES = 7  # on each side; the sun rises at much the same hour for two weeks


class Idle(NamedTuple):
    """The steps at which the clock says that there is nothing."""

    likely: Bools  # the value is zero
    certain: Bools  # nearby cycles bear it out, so the interval and the draws are zero too


@dataclass(frozen=True)
class Amount(Quantity):
    name = "amount"

    def from_model(self, path: Floats) -> Floats:
        return np.where(self.idle.certain[-len(path) :], 0.0, path)

    def band(self, path: Floats, lower: Floats, upper: Floats) -> Band:
        return np.where(self.idle.likely[-len(path) :], 0.0, lower), self.from_model(upper)

    def restore(self, estimate: Estimate) -> Estimate:
        restored = super().restore(estimate)
        values = np.where(self.idle.likely[-len(estimate.values) :], 0.0, restored.values)
        return replace(restored, values=self.settle(values), unrestored=estimate)

    @cached_property
    def idle(self) -> Idle:
        y = self.readings
        idle = Idle(likely=np.zeros(len(y), dtype=bool), certain=np.zeros(len(y), dtype=bool))
        if np.any(y == 0):
            for period in self.periods or find_periods(np.abs(np.sign(y))):
                if period == round(period):
                    found = _idle_phases(np.where(idle.likely, np.nan, y), round(period))
                    idle = Idle(idle.likely | found.likely, idle.certain | found.certain)
        return idle


def _idle_phases(y: Floats, period: int) -> Idle:
    cycles = np.pad(y, (0, -len(y) % period), constant_values=np.nan).reshape(-1, period)
    zero, other = (cycles == 0).astype(float), (np.abs(cycles) > 0).astype(float)
    zeros, busy = zero.sum(axis=0), other.any(axis=0)
    # Some phase must have only zeros, and more than luck would give it, were they as common as at the busy phases.
    share = (zeros[busy].sum() + 1) / (zeros[busy].sum() + other.sum() + 2)
    quiet = ~busy & (zeros > 0)
    if not busy.any() or not quiet.any() or period * share ** zeros[quiet].max() > CHANCE:
        return Idle(likely=np.zeros(len(y), dtype=bool), certain=np.zeros(len(y), dtype=bool))
    nearby, spoilt = (convolve1d(flags, np.ones(2 * NEARBY_CYCLES + 1), 0, mode="constant") for flags in (zero, other))
    by_phase = quiet & (share**zeros < CHANCE)
    by_season = (spoilt == 0) & (nearby >= NEARBY_CYCLES) & (share**nearby < CHANCE)
    likely = by_phase | by_season
    certain = likely & (nearby >= FEWEST_EVENTS)
    return Idle(likely.ravel()[: len(y)], certain.ravel()[: len(y)])
