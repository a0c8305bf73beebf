"""Dynamic time warping, the benchmark that mv-ARF is held against."""

from collections.abc import Sequence

import numpy as np

from gapcast.arrays import Floats, Ints, compiled


@compiled
def _warping_cost(a: Floats, b: Floats) -> float:
    above = np.full(len(b) + 1, np.inf)
    row = np.full(len(b) + 1, np.inf)
    above[0] = 0.0
    for i in range(len(a)):
        row[0] = np.inf
        for j in range(len(b)):
            cost = 0.0
            for v in range(a.shape[1]):
                cost += (a[i, v] - b[j, v]) ** 2
            row[j + 1] = cost + min(above[j], above[j + 1], row[j])
        above, row = row, above
    return above[-1]


def dtw_distances(queries: Sequence[Floats], references: Sequence[Floats]) -> Floats:
    """Return (queries, references): the least summed squared distance over warping paths of any width.

    Series are (length, variables) arrays, and all variables follow one path.
    """
    cases = [np.ascontiguousarray(case, dtype=float) for case in (*queries, *references)]
    if any(case.ndim != 2 or case.shape[1] != cases[0].shape[1] or not np.isfinite(case).all() for case in cases):
        raise ValueError("DTW needs complete (length, variables) arrays, all with the same variables")
    queries, references = cases[: len(queries)], cases[len(queries) :]
    return np.array([[_warping_cost(a, b) for b in references] for a in queries])


def nearest_by_dtw(queries: Sequence[Floats], references: Sequence[Floats]) -> Ints:
    """Return the position among `references` of each query's nearest neighbour."""
    return dtw_distances(queries, references).argmin(axis=1)
