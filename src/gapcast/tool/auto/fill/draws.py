"""Draw the missing values: a model says how their errors move together, and the held-out errors what each is like.

The two are joined as a Gaussian copula: the model draws standard normal scores, and each stands for a quantile.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from gapcast.arrays import Bools, Floats
from gapcast.gaps import hide
from gapcast.tool.auto.estimate import Bounds, Estimate
from gapcast.tool.auto.fill.marginals import Marginals
from gapcast.tool.auto.fill.multiscale_smoother import System, smooth
from gapcast.tool.auto.fill.simulation import simulate_errors
from gapcast.tool.auto.fill.structural import structural
from gapcast.tool.auto.random_walk import too_plain
from gapcast.tool.auto.sampling import typical_stretch

BATCH = 10_000_000  # values drawn at once, which bounds the memory
SPANS = (1, 16)  # changes over this many readings are regressed, so that a drift between stations does no harm
RANDOM_WALK = System(np.ones(1), np.zeros(0), np.ones((1, 1)), np.full((1, 1), 1e6))


class Neighbour(NamedTuple):
    filled: Floats
    present: Bools


def draw_series(
    y: Floats,
    estimate: Estimate,
    count: int,
    *,
    level: float,
    bounds: Bounds,
    rng: np.random.Generator,
    neighbours: Sequence[Neighbour] = (),
) -> Iterator[Floats]:
    """`count` complete series through the readings of `y`, whose mean is the estimate."""
    trusted, missing = hide(y, estimate.set_aside), np.isnan(y)
    widths, wanted = (estimate.upper - estimate.lower)[missing], missing[np.isnan(trusted)]
    marginals = Marginals(trusted, estimate.values[missing], widths, estimate.held_out, level, bounds)

    def scores_given(others: Sequence[Neighbour]) -> Iterator[Floats]:
        system = fit_system(trusted, [other.filled for other in others], estimate.periods, np.isfinite(bounds[0]))
        return (scores[:, wanted] for scores in normal_scores(trusted, system, count, rng))

    all_scores = scores_given(())
    if neighbours:
        # Where the neighbours have readings, the error is only what they leave unexplained, which moves in its own way.
        share = np.mean([other.present[missing] for other in neighbours], axis=0)
        pairs = zip(all_scores, scores_given(neighbours), strict=True)
        all_scores = (np.sqrt(1 - share) * alone + np.sqrt(share) * helped for alone, helped in pairs)
    for scores in all_scores:
        for values in marginals.at_each(scores):
            path = y.copy()
            path[missing] = values
            yield path


def fit_system(y: Floats, others: Sequence[Floats], periods: Sequence[float], floored: bool) -> System:
    """The structural model of what the `others` leave unexplained.

    A series with a floor is replaced by its ranks' normal scores, if those change more evenly. On its own scale a
    river is all floods, and a model of those knows nothing of its slow recessions.
    """
    stretch = typical_stretch(y)
    y, seen = y[stretch].copy(), ~np.isnan(y[stretch])
    if too_plain(y):
        return RANDOM_WALK
    table = np.column_stack([y, *(other[stretch] for other in others)])[seen]
    scales = [(table - table.min(axis=0)) / np.maximum(np.ptp(table, axis=0), 1e-300)]
    if floored:
        scales.append(special.ndtri(stats.rankdata(table, axis=0) / (len(table) + 1)))
    table = min(scales, key=lambda scale: stats.variation(np.abs(np.diff(scale[:, 0]))))
    changes = np.vstack([table[span:] - table[:-span] for span in SPANS])
    rest = table[:, 0] - table[:, 1:] @ np.linalg.lstsq(changes[:, 1:], changes[:, 0])[0]
    y[seen] = (rest - rest.mean()) / (rest.std() or 1.0)
    return structural(y, [period for period in periods if period < len(y)]).fitted(y).system


def normal_scores(y: Floats, system: System, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """The model's errors at the missing values over their standard deviations, in batches with a row for each draw."""
    y = np.where(np.isnan(y), np.nan, 0.0)
    deviations = np.sqrt(smooth(y, system).variance[np.isnan(y)])
    batch = max(1, BATCH // len(deviations))
    for done in range(0, count, batch):
        noise = rng.standard_normal((min(batch, count - done), len(deviations)))
        yield simulate_errors(y, system, noise.T).T / deviations
