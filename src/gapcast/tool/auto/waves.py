"""The seasonal waves that a series shows."""

from dataclasses import dataclass

import numpy as np

from gapcast.arrays import Bools, Floats, Ints
from gapcast.tool.auto.sampling import thin

MOST_WAVES = 24
MOST_HARMONICS = 20
MOST_READINGS = 4000
LEAST_STRENGTH = 5.0  # a wave of pure noise has a strength of about 2
# Months differ in their count of each weekday ("trading days"), so monthly data show the week, aliased.
WEEKS_PER_MONTH = 365.2425 / 12 / 7


def waves(times: Ints, frequencies: Floats) -> Floats:
    """One row per time: the cosine and the sine of each frequency in turn."""
    return np.exp(2j * np.pi * np.outer(times, frequencies)).view(np.float64)


def harmonics(period: float, most: int, *, shortest: float = 2.0) -> Floats:
    """The frequencies of a period's first harmonics, down to a wave of `shortest` steps."""
    return np.arange(1, min(int(period / shortest), most) + 1) / period


@dataclass(frozen=True)
class Season:
    """Fixed waves, and the steady drift fitted beside them."""

    frequencies: Floats
    coefficients: Floats  # cosines in the first row, sines in the second
    strengths: Floats  # each wave's Wald statistic
    drift: float  # per step
    variance: float  # of a step, about the drift and the waves

    def curve(self, length: int) -> Floats:
        total, time = np.zeros(length), np.arange(length)
        for frequency, (cosine, sine) in zip(self.frequencies, self.coefficients.T, strict=True):
            total += np.hypot(cosine, sine) * np.cos(2 * np.pi * frequency * time - np.arctan2(sine, cosine))
        return total


def fit_season(y: Floats, frequencies: Floats) -> Season:
    """Regress the changes between readings on those of the waves, so that a wandering level does not leak in."""
    seen = thin(np.flatnonzero(~np.isnan(y)), MOST_READINGS)
    rows = np.diff(np.column_stack([waves(seen, frequencies), seen, y[seen]]), axis=0) / np.sqrt(np.diff(seen))[:, None]
    design, changes = rows[:, :-1], rows[:, -1]
    gram = design.T @ design
    free = len(changes) - len(gram)
    ridge = 1e-9 * np.diag(gram) + 1e-6
    for _ in range(2):
        inverse = np.linalg.inv(gram + np.diag(ridge))
        fitted = inverse @ (design.T @ changes)
        variance = (np.sum((changes - design @ fitted) ** 2) / free if free > 0 else np.mean(changes**2)) + 1e-24
        # Where some phases have no readings, huge waves can cancel at the rest. None should outgrow the readings.
        ridge[:-1] += variance / (np.ptp(y[seen]) ** 2 + 1e-24)
    strengths = (fitted**2 / (variance * np.diag(inverse)))[:-1].reshape(-1, 2).sum(axis=1)
    return Season(frequencies, fitted[:-1].reshape(-1, 2).T, strengths, fitted[-1], variance)


def shortest_period(y: Floats) -> float:
    """Twice the readings' closer spacings: a faster wave passes for a slow one, and runs wild between the readings."""
    return 2.0 * float(np.quantile(np.diff(np.flatnonzero(~np.isnan(y))), 0.05, method="lower"))


def never_read(y: Floats, times: Ints, periods: tuple[float, ...]) -> Bools:
    """Which of the times lie at a phase that no reading comes near, even by the measure of the finest wave."""
    seen = np.flatnonzero(~np.isnan(y))
    unread = np.zeros(len(times), dtype=bool)
    for period in periods:
        read = np.unique(seen % period)
        read = np.concatenate([read[-1:] - period, read, read[:1] + period])
        phases = times % period
        after = np.searchsorted(read, phases)
        distances = np.minimum(read[after] - phases, phases - read[after - 1])
        unread |= distances > max(period / MOST_HARMONICS / 4, 0.5)
    return unread


def choose_season(y: Floats, periods: tuple[float, ...]) -> Season:
    """Each period's first two harmonics (all of a short period's), and those of the rest that stand out."""
    shortest = shortest_period(y)
    offered = [
        (frequency, k <= 2 or period <= 13)
        for period in sorted(periods)
        for k, frequency in enumerate(harmonics(period, MOST_HARMONICS, shortest=shortest), 1)
    ]
    if 12 in periods and shortest == 2:
        offered.append((WEEKS_PER_MONTH % 1, False))
    certain: dict[float, bool] = {}
    for frequency, sure in offered:
        if all(abs(frequency - other) * len(y) > 0.5 for other in certain):
            certain[frequency] = sure
    frequencies = np.array(list(certain)[: np.count_nonzero(~np.isnan(y)) // 2])
    strengths = np.where(list(certain.values())[: len(frequencies)], np.inf, fit_season(y, frequencies).strengths)
    best = np.argsort(-strengths, kind="stable")[:MOST_WAVES]
    return fit_season(y, frequencies[best[strengths[best] > LEAST_STRENGTH]])
