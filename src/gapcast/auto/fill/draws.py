"""Draw the missing values: a model says how their errors move together, and the held-out errors what each is like.

The two are joined as a Gaussian copula: the model draws standard normal scores, and each stands for a quantile.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special, stats

from gapcast.arrays import Floats
from gapcast.auto.estimate import Bounds, Estimate
from gapcast.auto.fill.marginals import Marginals
from gapcast.auto.fill.multiscale_smoother import System, smooth
from gapcast.auto.fill.simulation import simulate_errors
from gapcast.auto.fill.structural import structural
from gapcast.auto.random_walk import too_plain
from gapcast.auto.sampling import typical_stretch
from gapcast.gaps import hide

BATCH = 4_000_000  # values drawn at once, which bounds the memory
RANDOM_WALK = System(np.ones(1), np.zeros(0), np.ones((1, 1)), np.full((1, 1), 1e6))


def draw_series(
    y: Floats, estimate: Estimate, count: int, *, level: float, bounds: Bounds, rng: np.random.Generator
) -> Iterator[Floats]:
    """`count` complete series through the readings of `y`, whose mean is the estimate."""
    trusted, missing = hide(y, estimate.set_aside), np.isnan(y)
    widths, wanted = (estimate.upper - estimate.lower)[missing], missing[np.isnan(trusted)]
    marginals = Marginals(trusted, estimate.values[missing], widths, estimate.held_out, level, bounds)
    for scores in normal_scores(trusted, fit_system(trusted, estimate.periods, bounds), count, rng):
        path = y.copy()
        path[missing] = marginals.at(scores[wanted])
        yield path


def fit_system(y: Floats, periods: Sequence[float], bounds: Bounds) -> System:
    """The structural model of the readings or, where their changes are more even, of their ranks' normal scores.

    On its own scale a river is all floods, and a model of those knows nothing of its slow recessions.
    """
    y = y[typical_stretch(y)].copy()
    if too_plain(y):
        return RANDOM_WALK
    seen = ~np.isnan(y)
    scales = [(y[seen] - y[seen].min()) / np.ptp(y[seen])]
    if np.isfinite(bounds[0]):
        scales.append(special.ndtri(stats.rankdata(y[seen]) / (seen.sum() + 1)))
    y[seen] = stats.zscore(min(scales, key=lambda values: stats.variation(np.abs(np.diff(values)))))
    return structural(y, [period for period in periods if period < len(y)]).fitted(y).system


def normal_scores(y: Floats, system: System, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """For each draw, the model's errors at the missing values, each over its standard deviation."""
    y = np.where(np.isnan(y), np.nan, 0.0)
    deviations = np.sqrt(smooth(y, system).variance[np.isnan(y)])
    batch = max(1, BATCH // len(deviations))
    for done in range(0, count, batch):
        noise = rng.standard_normal((min(batch, count - done), len(deviations)))
        yield from simulate_errors(y, system, noise.T).T / deviations
