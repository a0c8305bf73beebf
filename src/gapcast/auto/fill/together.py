"""Fill the columns of a table so that neighbouring stations inform each other."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from gapcast.arrays import Floats
from gapcast.auto.estimate import UNBOUNDED, Bounds, Estimate, with_margins
from gapcast.auto.fill.series import fill_trusted, with_glitches
from gapcast.auto.glitches import find_glitches, judge_with_neighbours
from gapcast.auto.random_walk import depth
from gapcast.gaps import hide

MOST_NEIGHBOURS = 4
FEWEST_SHARED = 20
CHANCE_STRENGTH = 4  # a squared correlation of two standard errors
TWIN_STRENGTH = 2  # two thirds of the changes' variance is shared

Job = Callable[[], Estimate]


def _in_turn(jobs: Iterable[Job]) -> list[Estimate]:
    return [job() for job in jobs]


def fill_together(
    table: Floats,
    *,
    level: float = 0.9,
    bounds: Sequence[Bounds] | None = None,
    periods: Sequence[float] = (),
    seed: int = 0,
    run: Callable[[Iterable[Job]], list[Estimate]] = _in_turn,
) -> list[Estimate]:
    """One estimate for each column of `table`, each drawing on the columns that move most like it.

    `run` is twice given a job for each column, and may do them in parallel.
    """
    given = [np.ascontiguousarray(column) for column in table.T]
    glitches = [find_glitches(y, periods) for y in given]
    series = list(map(hide, given, glitches))
    strengths = np.zeros((len(series), len(series)))
    for own, other in combinations(range(len(series)), 2):
        strengths[own, other] = strengths[other, own] = _strength(series[own], series[other])
    nearest = [[other for other in np.argsort(-row)[:MOST_NEIGHBOURS] if row[other] > 0] for row in strengths]
    for own, chosen in enumerate(nearest):
        twins = [given[other] for other in chosen if strengths[own, other] > TWIN_STRENGTH]
        glitches[own] = judge_with_neighbours(given[own], glitches[own], [given[other] for other in chosen], twins)
    series = list(map(hide, given, glitches))
    bounds = bounds or [UNBOUNDED] * len(series)
    fill = partial(fill_trusted, level=level, periods=periods, seed=seed)
    alone = run(partial(fill, y, bounds=pair) for y, pair in zip(series, bounds, strict=True))

    def with_help(own: int) -> Job:
        y, chosen = series[own], nearest[own]
        if not chosen or not np.isnan(given[own]).any():
            return partial(replace, alone[own])
        neighbours = np.column_stack([_standardised(alone[other].values) for other in chosen])
        present = np.average([_presence(y, series[other]) for other in chosen], axis=0, weights=strengths[own, chosen])
        helping = partial(fill, y, bounds=bounds[own], neighbours=neighbours)
        return partial(_blend, y, helping, alone[own], present, bounds[own])

    estimates = map(with_glitches, run(map(with_help, range(len(series)))), given, glitches, bounds)
    return [replace(each, neighbours=tuple(chosen)) for each, chosen in zip(estimates, nearest, strict=True)]


def _standardised(x: Floats) -> Floats:
    x = (x - np.median(x)) / np.ptp(x)
    return (x - x.mean()) / x.std()


def _strength(y: Floats, x: Floats) -> float:
    """Explained over unexplained variance of changes in `y` given those in `x`; 0 if chance could do as well."""
    shared = ~np.isnan(y) & ~np.isnan(x)
    count = np.count_nonzero(shared)
    if count < FEWEST_SHARED or not np.ptp(y[shared]) or not np.ptp(x[shared]):
        return 0.0
    pair = np.array([_standardised(y[shared]), _standardised(x[shared])])
    best = 0.0
    for span in (1, 4, 16):
        if count >= 10 * span:
            a, b = pair[:, span:] - pair[:, :-span]
            explained = (a @ b) ** 2 / ((a @ a) * (b @ b) + 1e-18)
            if explained * count / span > CHANCE_STRENGTH:
                best = max(best, explained / (1.001 - explained))
    return best


def _presence(y: Floats, x: Floats) -> Floats:
    """At each gap of `y`: 1 where `x` has a reading, falling to 0 where it is as deep in a gap of its own."""
    missing = np.flatnonzero(np.isnan(y))
    presence, both = np.ones(len(missing)), np.isnan(x[missing])
    presence[both] = np.maximum(0, 1 - depth(x, missing[both]) / depth(y, missing[both]))
    return presence


def _blend(y: Floats, helping: Job, alone: Estimate, present: Floats, bounds: Bounds) -> Estimate:
    """Fall back on the lone fill, and on its wider interval, where the neighbours were down too."""
    helped, missing, share = helping(), np.isnan(y), float(present.mean())
    fills = present * helped.values[missing] + (1 - present) * alone.values[missing]

    def mix(first: Floats, second: Floats) -> Floats:
        return np.hypot(np.sqrt(present) * first[missing], np.sqrt(1 - present) * second[missing])

    below = mix(helped.values - helped.lower, alone.values - alone.lower)
    above = mix(helped.upper - helped.values, alone.upper - alone.values)
    values, lower, upper = with_margins(y, fills, below, above, bounds)
    weights = {
        name: share * helped.weights.get(name, 0) + (1 - share) * alone.weights.get(name, 0)
        for name in helped.weights | alone.weights
    }
    weights = {name: weight for name, weight in sorted(weights.items(), key=lambda item: -item[1]) if weight > 0}
    error = float(np.hypot(np.sqrt(share) * helped.error, np.sqrt(1 - share) * alone.error))
    return replace(helped, values=values, lower=lower, upper=upper, weights=weights, error=error)
