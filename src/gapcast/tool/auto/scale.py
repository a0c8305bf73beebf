"""A logarithmic scale for a series whose changes grow with its level, or shrink with it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from gapcast.arrays import Floats

# How far the logarithm's origin may lie below the readings, in ranges of the readings: from almost straight to sharp.
MARGINS = (10 / 3, 1.0, 0.5, 0.25, 0.1, 0.04)
# The log likelihood that a logarithm must gain, by each measure of the level. The first is Akaike's price, doubled.
LEAST_GAINS = np.array([2.0, 0.5])
LEVEL_READINGS = 25  # the running median's width


@dataclass(frozen=True)
class Scale:
    """z = log(1 + bend u) / bend, with u = (y - centre) / unit. A bend of zero leaves u as it is.

    Beyond the range `curved` of u the map goes on straight, so no trend turns into endless exponential growth.
    """

    centre: float = 0.0
    unit: float = 1.0
    bend: float = 0.0
    curved: tuple[float, float] = (0.0, 0.0)

    def apply(self, y: Floats) -> Floats:
        u = (y - self.centre) / self.unit
        if not self.bend:
            return u
        inside = np.clip(u, *self.curved)
        return np.log1p(self.bend * inside) / self.bend + (u - inside) / (1 + self.bend * inside)

    def undo(self, z: Floats) -> Floats:
        if not self.bend:
            return self.centre + self.unit * z
        inside = self._within_curve(z)
        u = np.expm1(self.bend * inside) / self.bend
        return self.centre + self.unit * (u + (z - inside) * (1 + self.bend * u))

    def undo_gaussian(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The log-normal's mean and, to first order, its variance. A vast variance raises the mean by e at most."""
        z = self._within_curve(mean + np.minimum(self.bend**2 * variance, 2) / (2 * self.bend))
        return self.undo(z), variance * (self.unit * np.exp(self.bend * z)) ** 2

    def about(self, y: float) -> "Scale":
        """The same curve, moved and stretched so that values near `y` only lose `y`.

        A gap may hide values beyond the readings, so this one bends from its origin to thrice as far as they lie.
        """
        u = (y - self.centre) / self.unit
        ends = (np.array([1e-9, 3 * (1 + self.bend)]) - 1) / self.bend
        low, high = sorted(self.unit * (ends - u))
        return Scale(y, 1.0, self.bend / (1 + self.bend * u) / self.unit, (low, high))

    def _within_curve(self, z: Floats) -> Floats:
        return np.clip(z, *np.log1p(self.bend * np.array(self.curved)) / self.bend)


def logarithm(extent: tuple[float, float], margin: float) -> Scale:
    """A scale whose origin lies `margin` ranges below the readings' extent, or above it if `margin` is negative.

    It goes by the range alone, so shifting or scaling a series shifts or scales what is made of it.
    """
    near, far = extent if margin > 0 else extent[::-1]
    return Scale(near, far - near, 1 / abs(margin), (0.0, 2.0))


def choose_scale(y: Floats) -> Scale:
    """A logarithm if the changes clearly grow with the level, and otherwise the range of the readings as the unit."""
    readings = y[~np.isnan(y)]
    margin, clear = likeliest_margin(readings, np.abs(np.diff(readings)))
    if clear:
        return logarithm((readings.min(), readings.max()), margin)
    return Scale(readings.min(), np.ptp(readings) or 1.0)


def likeliest_margin(readings: Floats, changes: Floats, margins: tuple[float, ...] = MARGINS) -> tuple[float, bool]:
    """The origin under which the changes are likeliest to follow one Laplace law (after Box and Cox).

    `changes` has the size of each step between readings, or of the part of it that a model did not foresee. Also
    says whether that logarithm is clearly better than none.
    """
    u = (readings - readings.min()) / (np.ptp(readings) or 1.0)
    moved = (np.diff(u) != 0) & (changes > 0)  # ties piled on a floor would favour any bend
    if not moved.any():
        return margins[0], False
    # Brief spikes pass for a high level with great changes, so a running median has to agree.
    levels = np.array([(u[1:] + u[:-1]) / 2, median_filter(u, min(LEVEL_READINGS, len(u) // 8 + 1))[1:]])[:, moved]

    signed = np.array(margins)[:, None, None]
    spread = 1 + np.where(signed > 0, levels, 1 - levels) / np.abs(signed)
    misfit = np.log((1 / spread) @ changes[moved] / changes[moved].sum()) + np.log(spread).mean(axis=2)
    gains = np.min(-moved.sum() * misfit - LEAST_GAINS, axis=1)
    return margins[gains.argmax()], bool(gains.max() > 0)
