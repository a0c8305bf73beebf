"""What other series on the same grid say about one."""

import numpy as np
from scipy.signal import lfilter

from gapcast.arrays import Floats

SPANS = (1, 4, 16, 64)  # changes over this many readings are regressed
MEMORY = 0.85  # of a neighbour's recent mean: about a week of daily readings
KNOTS = (0.25, 0.5, 0.75, 0.92)  # quantiles; the last lets floods have a slope of their own


def regressors(neighbours: Floats) -> Floats:
    """Each filled, standardised neighbour: now, just before and after, as a recent mean, and bent at its quantiles."""
    columns = []
    for x in neighbours.T:
        padded = np.pad(x, 2, mode="edge")
        columns += [x, padded[:-4], padded[1:-3], padded[3:-1], padded[4:]]
        columns += [x[0] + lfilter([1 - MEMORY], [1, -MEMORY], x - x[0])]
        columns += [np.maximum(x - knot, 0) for knot in np.quantile(x, KNOTS)]
    return np.column_stack(columns)


def fit_slopes(y: Floats, columns: Floats) -> Floats:
    """Ridge regression of changes on changes, which a slow drift between the stations does not disturb."""
    seen = ~np.isnan(y)
    table = np.column_stack([columns[seen], y[seen]])
    changes = [table[span:] - table[:-span] for span in SPANS if 2 * span < len(table)]
    moments = np.array([change.T @ change for change in changes])
    slopes = np.zeros(columns.shape[1])
    for _ in range(3):  # each span counts inversely to what is left unexplained over it
        rest = np.append(-slopes, 1)
        pooled = np.tensordot(1 / (moments @ rest @ rest + 1e-9), moments, 1)
        gram = pooled[:-1, :-1]
        penalty = (
            (pooled @ rest @ rest) / len(table) * 3 * len(slopes) * gram.diagonal().mean() / (pooled[-1, -1] + 1e-9)
        )
        slopes = np.linalg.solve(gram + (penalty + 1e-9 * (1 + gram.trace())) * np.eye(len(gram)), pooled[:-1, -1])
    return slopes
