"""Intervals: a model's standard deviation, adjusted by clues and then scaled to cover the held-out errors."""

from typing import NamedTuple

import numpy as np
from scipy import special

from gapcast.arrays import Floats

# These were tuned on the coverage of the development series.
RIDGE = 40.0  # on the clues' slopes, in held-out values
LEAST_SD_SLOPE = 0.3  # an interval must widen into a hole
PRIOR_TAIL_ERRORS = 3  # Student's t counts as much as this many errors in a tail
LARGEST_RATIO = 10  # of an error to its expected size, so that one outlier does not set the slopes


class Clues(NamedTuple):
    """What foretells the size of each error, all on a logarithmic scale."""

    log_sd: Floats  # of the models
    level_effect: Floats  # how much more the model on the logarithmic scale expects than the plain one
    disagreement: Floats  # among the candidates
    local_volatility: Floats
    wider_volatility: Floats


class Calibration(NamedTuple):
    """How the clues set the size of an error, and how many such sizes an interval reaches on each side."""

    slopes: Floats
    extent: tuple[Floats, Floats]  # of the held-out clues
    below: float
    above: float

    def margins(self, clues: Clues) -> tuple[Floats, Floats]:
        """How far the interval reaches below and above each value."""
        # Only the model's own standard deviation is followed past what was held out, and then in full.
        within = np.clip(np.column_stack(clues), *self.extent)
        scale = np.exp(within @ self.slopes + clues.log_sd - Clues(*within.T).log_sd)
        return self.below * scale, self.above * scale


def calibrate(errors: Floats, evidence: Floats, held: Clues, *, level: float) -> Calibration:
    """`errors` are truth minus fill, and `evidence` is what each is worth in independent values."""
    clues = np.column_stack(held)
    slopes = _scale_slopes(np.abs(errors), evidence, clues)
    scaled = errors / np.exp(clues @ slopes)
    count, tail = evidence.sum(), (1 - level) / 2
    gaussian = special.stdtrit(max(count, 2), 1 - tail) * np.sqrt(np.average(scaled**2, weights=evidence))
    cut = max(tail - 0.5 / count, 0)
    low, high = np.quantile(scaled, [cut, 1 - cut], weights=evidence, method="inverted_cdf")
    # A tail with few errors in it is taken mostly from Student's t.
    trust = count * tail / (count * tail + PRIOR_TAIL_ERRORS)
    below, above = (max(trust * reach + (1 - trust) * gaussian, 0.05 * gaussian) for reach in (-low, high))
    return Calibration(slopes, (clues.min(axis=0), clues.max(axis=0)), below, above)


def _scale_slopes(sizes: Floats, evidence: Floats, clues: Floats) -> Floats:
    """Gamma regression of the errors' sizes on the clues, with a log link, shrunk towards `log_sd` alone."""
    centred = clues - np.average(clues, axis=0, weights=evidence)
    weighted = centred.T * evidence
    ridge = RIDGE * (0.1 + centred.var(axis=0))
    curvature = weighted @ centred + np.diag(ridge)
    prior = np.eye(clues.shape[1])[0]
    slopes = prior.copy()
    for _ in range(8):
        ratio = (sizes + 1e-12) / np.exp(centred @ slopes)
        ratio = np.minimum(ratio / np.average(ratio, weights=evidence), LARGEST_RATIO)
        slopes += 0.7 * np.linalg.solve(curvature, weighted @ (ratio - 1) - ridge * (slopes - prior))
        slopes[0] = max(slopes[0], LEAST_SD_SLOPE)
    return slopes
