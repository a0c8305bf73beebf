"""A logarithmic scale for series whose changes grow with their level."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from gapcast.arrays import Floats

BENDS = (0.3, 1.0, 2.0, 4.0, 10.0, 25.0)
LEAST_GAINS = np.array([2.0, 0.5])  # in log likelihood: weaker evidence leaves the scale straight


@dataclass(frozen=True)
class Warp:
    """z = log(1 + bend u) / bend, where u runs from 0 at the lowest reading to 1 at the highest.

    Below u = 0 and above u = 2 the map goes on as a straight line, so no trend turns into endless exponential growth.
    """

    low: float
    span: float
    bend: float = 0.0

    def apply(self, y: Floats) -> Floats:
        u = (y - self.low) / self.span
        if not self.bend:
            return u
        inside = np.clip(u, 0, 2)
        return np.log1p(self.bend * inside) / self.bend + (u - inside) / (1 + self.bend * inside)

    def undo(self, z: Floats) -> Floats:
        if not self.bend:
            return self.low + self.span * z
        inside = np.clip(z, 0, np.log1p(2 * self.bend) / self.bend)
        u = np.expm1(self.bend * inside) / self.bend
        return self.low + self.span * (u + (z - inside) * (1 + self.bend * u))


def choose_warp(readings: Floats) -> Warp:
    """The scale on which the changes between readings are likeliest under one Laplace law (after Box and Cox)."""
    low, span = float(readings.min()), float(np.ptp(readings))
    straight = Warp(low, span or 1.0)
    u = straight.apply(readings)
    changes = np.abs(np.diff(u))
    moved = changes > 0  # ties piled on a floor would favour any bend
    if not moved.any():
        return straight
    # Brief spikes pass for a high level with great changes, so a running median has to agree.
    levels = np.array([(u[1:] + u[:-1]) / 2, median_filter(u, min(25, len(u) // 8 + 1))[1:]])[:, moved]

    def gain(bend: float) -> float:
        spread = 1 + bend * levels
        misfit = np.log(np.mean(changes[moved] / spread, axis=1) / changes[moved].mean()) + np.log(spread).mean(axis=1)
        return float(np.min(-moved.sum() * misfit - LEAST_GAINS))

    best = max(BENDS, key=gain)
    return Warp(low, span, best) if gain(best) > 0 else straight
