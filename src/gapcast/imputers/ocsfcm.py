"""Fuzzy c-means with the optimal completion strategy (Hathaway and Bezdek 2001), fuzzifier m = 2."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from scipy.spatial.distance import cdist

from gapcast.arrays import Floats, Seed
from gapcast.imputers.windows import fill_by_windows


def ocsfcm(y: Floats, *, seed: Seed = 0, width: int = 4, clusters: int = 32, separate: bool = False) -> Floats:
    """Cluster the lagged windows and read each missing value off the centres, with average selection.

    With `separate`, the windows lie end to end, as in a table of cases.
    """
    return fill_by_windows(y, partial(complete_rows, clusters=clusters, seed=seed), width=width, separate=separate)


def complete_rows(
    rows: Floats, start: Floats, *, clusters: int, seed: Seed = 0, tolerance: float = 1e-4, rounds: int = 500
) -> Floats:
    """Iterate until the objective falls by less than `tolerance` of itself."""
    previous = np.inf
    for completed, objective in islice(iterate(rows, start, clusters, np.random.default_rng(seed)), rounds):  # noqa: B007
        if previous - objective <= tolerance * objective:
            break
        previous = objective
    return completed


def iterate(rows: Floats, start: Floats, clusters: int, rng: np.random.Generator) -> Iterator[tuple[Floats, float]]:
    """Yield the completed rows and J = sum_ik u_ik^2 |x_k - v_i|^2, minimised in turn over u, v and the missing x."""
    holes = np.isnan(rows)
    completed = start
    # Fewer centres than rows, or each row would be its own cluster and nothing would move.
    centres = start[rng.choice(len(rows), min(clusters, len(rows) // 3), replace=False)]
    while True:
        closeness = 1 / (cdist(centres, completed, "sqeuclidean") + 1e-12)
        total = closeness.sum(axis=0)
        weights = np.square(closeness / total)  # u^2
        centres = weights @ completed / weights.sum(axis=1)[:, None]
        completed = np.where(holes, weights.T @ centres / weights.sum(axis=0)[:, None], rows)
        yield completed, float(np.sum(1 / total))
