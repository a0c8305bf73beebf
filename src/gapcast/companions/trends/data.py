"""The two synthetic trends of Kalina, Vidnerova and Tichavsky (2021), and their trimmed error.

The trends and the TMSE are theirs. The length, the noise and the contamination are ours, sized to match their tables.
"""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, Seed

LENGTH = 200
MEAN_VARIANCE = {"A": 77.0, "B": 140.0}


class TrendSample(NamedTuple):
    """One draw: the true trend, the noise's variance, and the readings without and with outliers."""

    times: Floats
    trend: Floats
    variance: Floats
    raw: Floats
    contaminated: Floats


def draw_trend(dataset: str, *, power: float = 2, seed: Seed = 0) -> TrendSample:
    """Dataset "A" (a parabola) or "B" (a line), with Gaussian noise whose variance grows as time to the `power`."""
    if dataset not in MEAN_VARIANCE:
        raise ValueError(f"dataset must be 'A' or 'B'; got {dataset!r}")
    rng = np.random.default_rng(seed)
    times = np.arange(1.0, LENGTH + 1)
    trend = (times - 100) ** 2 / 200 - 50 if dataset == "A" else times / 5
    variance = MEAN_VARIANCE[dataset] * times**power / np.mean(times**power)
    raw = rng.normal(trend, np.sqrt(variance))
    return TrendSample(times, trend, variance, raw, contaminate(raw, np.sqrt(MEAN_VARIANCE[dataset]), seed=rng))


def contaminate(y: Floats, deviation: float, *, seed: Seed = 0) -> Floats:
    """A copy with a random 15% of the values raised by four times `deviation`."""
    raised = np.random.default_rng(seed).permutation(len(y)) < round(0.15 * len(y))
    return y + 4 * deviation * raised


def trimmed_mse(residuals: Floats) -> float:
    """The mean of the floor(0.8 n) smallest squared residuals."""
    return float(np.mean(np.sort(residuals**2)[: 4 * len(residuals) // 5]))
