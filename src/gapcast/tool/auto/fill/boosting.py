"""Boosted trees, one model for all stations, that foretell how wrong a guess is: first the size, then the error."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from gapcast.arrays import Bools, Floats, Ints
from gapcast.tool.auto.sampling import thin

# These were set on real and simulated networks of 3 to 36 stations; docs/default-fill.md names them.
FEATURE_SHARE = 0.4  # tried at each split
SIZE_TREES = {
    "loss": "gamma",
    "max_iter": 25,
    "learning_rate": 0.2,
    "max_leaf_nodes": 8,
    "min_samples_leaf": 100,
}
ERROR_TREES = {"max_iter": 100, "min_samples_leaf": 40}
LARGEST_ERROR = 2.0  # in expected sizes; as with Huber's loss, a larger one pulls no harder
LEAST_SIZE = 0.02  # of the mean size; the gamma loss takes no zero
BLOCKS = 16  # of time, which fall to two halves in turn
BINS = 63
MOST_CASES = 100_000  # in a half


def foretell(
    features: Floats, sizes: Floats, held: Bools, errors: Floats, times: Ints, evidence: Floats, *, seed: int
) -> tuple[Floats, Floats]:
    """The expected error and its expected size in each row, starting from rough `sizes`.

    The `held` rows are held-out readings, whose `errors` are known. Each is foretold by trees that learnt from the
    other half of the time, at any station. The remaining rows get the mean of both halves' trees.
    """
    features = _binned(features, np.flatnonzero(held))
    distinct, rank = np.unique(times, return_inverse=True)
    half = rank * min(BLOCKS, len(distinct)) // len(distinct) % 2 == 1
    ratios = np.abs(errors) / sizes[held] + LEAST_SIZE
    sizes = sizes * _cross_fit(features, held, ratios, evidence, half, SIZE_TREES, seed)
    targets, weights = np.clip(errors / sizes[held], -LARGEST_ERROR, LARGEST_ERROR), evidence * sizes[held]
    expected = _cross_fit(features, held, targets, weights, half, ERROR_TREES, seed)
    # Trees can learn a few long outages by heart, so they are believed only as far as they foretold the other half.
    weighted = weights * expected[held]
    belief = np.clip(weighted @ targets / (weighted @ expected[held] + 1e-18), 0, 1)
    return belief * expected * sizes, sizes


def _binned(features: Floats, rows: Ints) -> NDArray[Any]:
    """Each feature as its quantile among those rows, with NaN last. Given weights, scikit-learn bins very slowly."""
    sample = np.sort(features[thin(rows, MOST_CASES)], axis=0)
    edges = sample[np.arange(1, BINS) * len(sample) // BINS]
    return np.column_stack([np.searchsorted(*pair).astype(np.uint8) for pair in zip(edges.T, features.T, strict=True)])


def _cross_fit(
    features: Floats, held: Bools, targets: Floats, weights: Floats, half: Bools, settings: dict[str, Any], seed: int
) -> Floats:
    from sklearn.ensemble import HistGradientBoostingRegressor  # here, so that a lone fill does not wait for it

    known, result = np.flatnonzero(held), np.zeros(len(features))
    with threadpool_limits(1):  # so that the sums, and with them the fill, do not depend on the count of cores
        for learnt in (half, ~half):
            cases = thin(np.flatnonzero(learnt), MOST_CASES)
            trees = HistGradientBoostingRegressor(
                **settings, max_features=FEATURE_SHARE, early_stopping=False, random_state=seed % 2**32
            )
            trees.fit(features[known[cases]], targets[cases], weights[cases] / weights.mean())
            asked = np.append(known[~learnt], np.flatnonzero(~held))
            for rows in np.split(asked, range(MOST_CASES, len(asked), MOST_CASES)):
                result[rows] += trees.predict(features[rows])
    return np.where(held, result, result / 2)
