"""A logarithmic scale for a series whose variation grows with its level, or shrinks with it."""

from dataclasses import dataclass

import numpy as np

from gapcast.arrays import Floats
from gapcast.auto.fill.multiscale_smoother import scaled_deviance
from gapcast.auto.fill.structural import Structural


@dataclass(frozen=True)
class Warp:
    """-origin * ln(1 - y / origin) for a centred series, so that the scale is unchanged near its mean.

    The origin lies outside the readings by a share of their range, so shifting or scaling a series changes nothing.
    """

    origin: float
    far: float  # the reading farthest from the origin

    def forward(self, y: Floats) -> Floats:
        return -self.origin * np.log1p(-y / self.origin)

    def back(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The log-normal's mean and, to first order, its variance; at most thrice as far out as any reading."""
        exponent = -mean / self.origin + np.minimum(variance / self.origin**2, 2) / 2
        growth = np.exp(np.clip(exponent, -20, np.log(3 * (1 - self.far / self.origin))))
        return self.origin * (1 - growth), variance * growth**2


def likeliest_warp(y: Floats, model: Structural, extent: tuple[float, float], *, short: bool) -> Warp | None:
    """Of a few origins below and above `extent`, the range of the readings, the one under which `model` fits best.

    None if the plain scale fits better still. A short series cannot settle that, so it always gets a warp.
    """

    def at(margin: float) -> Warp:
        near, far = extent if margin > 0 else extent[::-1]
        return Warp(near + abs(margin) * (near - far), far)

    def deviance(margin: float) -> float:
        warp = at(margin)
        warped = warp.forward(y)
        jacobian = -2 * float(np.nansum(warped)) / warp.origin
        return scaled_deviance(warped, (model.fitted(warped, rounds=3) if short else model).system) + jacobian

    scores = {margin: deviance(margin) for margin in (0.8, -0.8)}
    best = min(scores, key=scores.__getitem__)
    if not short and scores[best] > scaled_deviance(y, model.system):
        return None
    scores |= {margin: deviance(margin) for margin in (best / 4, best / 16)}
    return at(min(scores, key=scores.__getitem__))
