"""A structural model: noise, rough and smooth variation at every time scale, and seasons that may drift.

Each part has a fixed form and one variance. Maximum likelihood sets the variances, and shrinks to nothing those
of the parts that a series lacks, so no order has to be chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.fill.multiscale_smoother import Smoothed, System, smooth
from gapcast.tool.auto.waves import WEEKS_PER_MONTH, harmonics

HARMONICS = (16, 10, 4)  # of the shortest period, the next, and the longest
PASSING_HARMONICS = 6
PASSING_CYCLES = 2.0
FINEST_SCALE = 0.6  # steps; a shorter memory cannot be told from white noise
MEAN_VARIANCE = 10.0  # next to nothing is assumed about the mean of a standardised series
FIRST_SHARE = 0.15  # of the variogram, for each part to start from: about six parts act at any one lag
CONVERGED = 0.5  # a gain in deviance well under what one parameter gains by chance
IDLE_FREEDOM = 0.2  # of a wave's two degrees of freedom


@dataclass(frozen=True)
class Structural:
    decay: Floats
    frequencies: Floats
    parts: Floats  # (part, shocks or start, state, state), each at unit variance
    variances: Floats
    fit: tuple[Floats, Smoothed] | None = None  # the series that it was fitted to, and what it made of that

    @cached_property
    def system(self) -> System:
        shocks, start = (self.variances @ self.parts.reshape(len(self.parts), -1)).reshape(self.parts.shape[1:])
        start[0, 0] += MEAN_VARIANCE
        return System(self.decay, self.frequencies, shocks, start)

    def smoothed(self, y: Floats) -> Smoothed:
        return self.fit[1] if self.fit and y.tobytes() == self.fit[0].tobytes() else smooth(y, self.system)

    def fitted(self, y: Floats, *, rounds: int = 12) -> "Structural":
        """Climb the likelihood: each variance is multiplied by the ratio of its gradient's two parts."""
        model = best = self
        least, fit = np.inf, None
        stride = np.ones(len(self.parts))
        last = np.zeros(len(self.parts))
        for done in range(rounds):
            result = smooth(y, model.system)
            if not result.deviance < least:  # overshot: go half the way back
                model = replace(best, variances=np.sqrt(model.variances * best.variances))
                stride[:] = 1
                continue
            gained = least - result.deviance
            best, least = model, result.deviance
            fit = y, result
            if gained < CONVERGED:
                break
            sides = np.array([result.squared_score, result.information]).reshape(2, -1)
            observed, expected = np.maximum(sides @ model.parts.reshape(len(model.parts), -1).T, 1e-100)
            step = np.log(observed / expected)
            # Parts that resemble each other trade variance slowly, so lengthen steps that keep their direction.
            stride = np.where(step * last > 0, np.minimum(stride * 1.5, 6), 1.0)
            last = step
            variances = model.variances * np.exp((stride * step).clip(-3, 3))
            if done == 4:
                model = model._without_idle_waves(result)
            model = Structural(model.decay, model.frequencies, model.parts, variances.clip(1e-10, 1e4))
        return replace(best, fit=fit)

    def _without_idle_waves(self, result: Smoothed) -> "Structural":
        """Drop the waves that take up almost no degrees of freedom; the smoother's cost is quadratic in their count."""
        plain = len(self.decay) - 2 * len(self.frequencies)
        freedom = np.einsum("p,psii,sii->i", self.variances, self.parts, result.information)
        busy = freedom[plain:].reshape(-1, 2).sum(axis=1) > IDLE_FREEDOM
        keep = np.flatnonzero(np.concatenate([np.ones(plain, dtype=bool), np.repeat(busy, 2)]))
        parts = self.parts.take(keep, axis=2).take(keep, axis=3)
        return Structural(self.decay[keep], self.frequencies[busy], parts, self.variances)


def structural(y: Floats, periods: Sequence[float]) -> Structural:
    """The model for a standardised series, with starting variances read off its variogram."""
    model, (lags, part) = _form(len(y), tuple(periods))
    return replace(model, variances=model.variances * _variogram(y, lags)[part])


@lru_cache(maxsize=4)  # a short series asks again for each fold
def _form(length: int, periods: tuple[float, ...]) -> tuple[Structural, tuple[Floats, Ints]]:
    """The model with its variances as shares of the variogram, the lags to read that at, and each part's lag."""
    scales = FINEST_SCALE * 3.0 ** np.arange(np.ceil(np.log(2 * length / FINEST_SCALE) / np.log(3)) + 1)
    # The mean, noise that overcorrects itself (as when sales slip into the next month), white noise, then memories.
    plain = np.concatenate([[1.0, -0.5, 0.0], np.exp(-1 / scales)])
    frequencies, wave_decay, wave_parts = _seasons(periods, length)
    decay = np.concatenate([plain, np.repeat(wave_decay, 2)])
    parts, shares, lags = [], [], []
    # One shock fed to 1, 2 or 3 neighbouring states, with divided-difference weights, gives 0, 1 or 2 derivatives.
    for order in (1, 2, 3):
        for first in range(1 if order == 1 else 3, len(plain) - order + 1):
            states = slice(first, first + order)
            poles = plain[states]
            load = 1 / (poles[:, None] - poles + np.eye(order)).prod(axis=1)
            shocks = np.outer(load, load)
            start = shocks / (1 - np.outer(poles, poles))
            part = np.zeros((2, len(decay), len(decay)))
            part[:, states, states] = np.array([shocks, start]) / start.sum()
            parts.append(part)
            shares.append(FIRST_SHARE * (0.1 if poles[-1] < 0 else 1))
            lags.append(scales[first + order - 4] if first >= 3 else 1)
    for shocks, start, share in wave_parts:
        parts.append(np.array([np.diag(np.append(np.zeros(len(plain)), np.repeat(d, 2))) for d in (shocks, start)]))
        shares.append(share)
        lags.append(min(periods) / 2)
    return Structural(decay, frequencies, np.array(parts), np.array(shares)), np.unique(lags, return_inverse=True)


def _variogram(y: Floats, lags: Floats) -> Floats:
    """Half the mean squared difference between readings at least each lag apart."""
    time = np.flatnonzero(~np.isnan(y))
    later = np.searchsorted(time, time + np.minimum(lags, max((time[-1] - time[0]) / 2, 1))[:, None])
    paired = later < len(time)
    squares = paired * (y[time].take(later, mode="clip") - y[time]) ** 2
    return squares.sum(axis=1) / paired.sum(axis=1) / 2 + 1e-6


def _seasons(periods: Sequence[float], length: int) -> tuple[Floats, Floats, list[tuple[Floats, Floats, float]]]:
    """Each wave's frequency and decay, and the seasonal parts as (shocks, start, first share) over the waves."""
    waves: list[tuple[float, float, float, int]] = []  # cycles per step, decay, period, harmonic
    for period, most in zip(periods, HARMONICS, strict=False):
        offered = [(frequency, 1.0, period, k) for k, frequency in enumerate(harmonics(period, most), 1)]
        waves += [new for new in offered if all(abs(new[0] - old[0]) > 0.1 / length for old in waves)]
    for period in periods[:1]:
        fading = np.exp(-1 / (PASSING_CYCLES * period))
        waves += [(f, fading, period, k) for k, f in enumerate(harmonics(period, PASSING_HARMONICS), 1)]
    if 12 in periods:
        trading = (WEEKS_PER_MONTH, WEEKS_PER_MONTH + 1 / 12, 2 * WEEKS_PER_MONTH)
        waves += [(cycles, 1.0, 0.0, k) for k, cycles in enumerate(trading, 1)]
    cycles, decay, owner, order = np.array(waves).reshape(-1, 4).T
    parts = []
    for period in periods:
        for power in (0, 2, 5):  # how fast the harmonics weaken
            lasting, passing = ((owner == period) * kind * order**-power for kind in (decay == 1, decay < 1))
            if lasting.any():
                lasting /= lasting.sum()
                parts += [(0 * lasting, lasting, 0.1), (lasting / length, 0 * lasting, 0.02)]
            if passing.any():
                passing /= passing.sum()
                parts.append((passing * (1 - decay**2), passing, 0.02))
    if 12 in periods:
        parts.append((0 * order, (owner == 0) / order / 2, 0.01))
    return 2 * np.pi * cycles, decay, parts
