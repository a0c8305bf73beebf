"""Intervals: a model's standard deviation, adjusted by clues and then scaled to cover the held-out errors."""

import numpy as np
from scipy import special

from gapcast.arrays import Floats

DOUBT = 40.0  # the ridge on the clues' slopes, in held-out values


def margins(
    errors: Floats, evidence: Floats, held_clues: Floats, clues: Floats, *, level: float
) -> tuple[Floats, Floats]:
    """How far the interval reaches below and above each value.

    `errors` are truth minus fill, and `evidence` is what each is worth in independent values. The first clue is
    the log of a model's standard deviation.
    """
    slopes = _scale_slopes(np.abs(errors), evidence, held_clues)
    # Only the model's own standard deviation is followed past what was held out, and then in full.
    within = np.clip(clues, held_clues.min(axis=0), held_clues.max(axis=0))
    scale = np.exp(within @ slopes + clues[:, 0] - within[:, 0])
    scaled = errors / np.exp(held_clues @ slopes)
    count, tail = evidence.sum(), (1 - level) / 2
    gaussian = special.stdtrit(max(count, 2), 1 - tail) * np.sqrt(np.average(scaled**2, weights=evidence))
    cut = max(tail - 0.5 / count, 0)
    low, high = np.quantile(scaled, [cut, 1 - cut], weights=evidence, method="inverted_cdf")
    # A tail with few errors in it is taken mostly from Student's t.
    trust = count * tail / (count * tail + 3)
    below, above = (max(trust * reach + (1 - trust) * gaussian, 0.05 * gaussian) for reach in (-low, high))
    return below * scale, above * scale


def _scale_slopes(sizes: Floats, evidence: Floats, clues: Floats) -> Floats:
    """Gamma regression of the errors' sizes on the clues, with a log link, shrunk towards the first clue alone."""
    centred = clues - np.average(clues, axis=0, weights=evidence)
    weighted = centred.T * evidence
    ridge = DOUBT * (0.1 + centred.var(axis=0))
    curvature = weighted @ centred + np.diag(ridge)
    prior = np.eye(clues.shape[1])[0]
    slopes = prior.copy()
    for _ in range(8):
        ratio = (sizes + 1e-12) / np.exp(centred @ slopes)
        ratio = np.minimum(ratio / np.average(ratio, weights=evidence), 10)
        slopes += 0.7 * np.linalg.solve(curvature, weighted @ (ratio - 1) - ridge * (slopes - prior))
        slopes[0] = max(slopes[0], 0.3)  # an interval must widen into a hole
    return slopes
