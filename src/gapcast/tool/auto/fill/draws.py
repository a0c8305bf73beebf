"""Draw the missing values: a model says how their errors move together, and the held-out errors what each is like.

The two are joined as a Gaussian copula: the model draws standard normal scores, and each stands for a quantile.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from gapcast.arrays import Bools, Floats, Ints
from gapcast.gaps import find_runs, hide
from gapcast.tool.auto.estimate import Bounds, Estimate, HeldOut
from gapcast.tool.auto.fill.marginals import Marginals
from gapcast.tool.auto.fill.multiscale_smoother import System, smooth
from gapcast.tool.auto.fill.simulation import simulate_errors
from gapcast.tool.auto.fill.structural import structural
from gapcast.tool.auto.random_walk import too_plain
from gapcast.tool.auto.sampling import STRETCH, typical_stretch
from gapcast.tool.auto.spikes import draw_spikes

BATCH = 10_000_000  # values drawn at once, which bounds the memory
TRIAL_DRAWS = 50  # enough to measure how long the model's errors last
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
    noise: Floats | None = None,
) -> Iterator[Floats]:
    """`count` complete series through the readings of `y`, whose mean is the estimate plus the mean spike.

    A station of a network is given its `noise`, which it shares with the others.
    """
    trusted = hide(y, estimate.set_aside)
    missing = np.isnan(y)
    wanted = missing[np.isnan(trusted)]
    widths = estimate.upper - estimate.lower if estimate.calm_widths is None else estimate.calm_widths
    marginals = Marginals(trusted, estimate.values[missing], widths[missing], estimate.held_out, level, bounds)

    def model_given(others: Sequence[Neighbour]) -> System:
        return fit_system(trusted, [other.filled for other in others], estimate.periods, np.isfinite(bounds[0]))

    def scores_of(system: System, noise: Floats | None) -> Iterator[Floats]:
        return (scores[:, wanted] for scores in normal_scores(trusted, system, count, rng, noise))

    lone_noise, helped_noise = (None, None) if noise is None else noise
    lone = model_given(())
    all_scores = scores_of(lone, lone_noise)
    if neighbours:
        # Where the neighbours have readings, the error is only what they leave unexplained, which moves in its own way.
        share = np.mean([other.present[missing] for other in neighbours], axis=0)
        pairs = zip(all_scores, scores_of(model_given(neighbours), helped_noise), strict=True)
        all_scores = (np.sqrt(1 - share) * alone + np.sqrt(share) * helped for alone, helped in pairs)
    elif estimate.held_out:
        lasting = lasting_share(trusted, lone, estimate.held_out, rng)
        all_scores = (_with_lasting_error(scores, missing, lasting, rng) for scores in all_scores)
    for scores in all_scores:
        for values in marginals.at_each(scores):
            if len(estimate.spikes):
                values = np.clip(values + draw_spikes(estimate.spikes, missing, rng), *bounds)
            path = y.copy()
            path[missing] = values
            yield path


def lasting_share(y: Floats, system: System, held: HeldOut, rng: np.random.Generator) -> float:
    """The share of variance to make common to a whole gap, so that errors last as long as the held-out ones did.

    A model of a river's changes knows little of dry spells, in which the fill is too high from end to end.
    """
    first = held.folds[0]
    start = max(first[-1] - STRETCH, 0)
    hidden = hide(y, first)[start : first[0] + STRETCH]
    in_fold = np.isin(start + np.flatnonzero(np.isnan(hidden)), first)
    drawn = np.vstack(list(normal_scores(hidden, system, TRIAL_DRAWS, rng, None)))
    modelled = _agreement(drawn[:, in_fold], held.folds[:1])

    ranks = stats.rankdata((held.truths - held.fills) / (held.widths + 1e-300))
    found = _agreement(special.ndtri(ranks / (len(ranks) + 1))[None], held.folds)
    return float(np.clip((found - modelled) / (1 - modelled + 1e-9), 0, 1))


def _agreement(scores: Floats, folds: Sequence[Ints]) -> float:
    """The correlation of two scores within one hidden run. `scores` has a row for each draw."""
    starts = np.flatnonzero(np.concatenate([np.diff(fold, prepend=-2) > 1 for fold in folds]))
    lengths = np.diff(starts, append=scores.shape[1])
    products = np.sum(np.add.reduceat(scores, starts, axis=1) ** 2) - np.sum(scores**2)
    pairs = len(scores) * max(lengths @ (lengths - 1), 1)
    return float(products / pairs / (np.mean(scores**2) + 1e-18))


def _with_lasting_error(scores: Floats, missing: Bools, share: float, rng: np.random.Generator) -> Floats:
    starts, ends = find_runs(missing)
    common = rng.standard_normal((len(scores), len(starts))).repeat(ends - starts, axis=1)
    return np.sqrt(1 - share) * scores + np.sqrt(share) * common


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


def normal_scores(
    y: Floats, system: System, count: int, rng: np.random.Generator, noise: Floats | None
) -> Iterator[Floats]:
    """The model's errors at the missing values over their standard deviations, in batches with a row for each draw."""
    y = np.where(np.isnan(y), np.nan, 0.0)
    deviations = np.sqrt(smooth(y, system).variance[np.isnan(y)])
    batch = max(1, BATCH // len(deviations))
    for done in range(0, count, batch):
        size = min(batch, count - done), len(deviations)
        shocks = rng.standard_normal(size) if noise is None else noise[done : done + batch]
        yield simulate_errors(y, system, shocks.T).T / deviations
