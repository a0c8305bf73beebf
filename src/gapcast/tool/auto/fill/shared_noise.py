"""Stations that are out at once err together, so the noise from which their draws are made must move together too."""

import numpy as np
from scipy import stats

from gapcast.arrays import Bools, Floats
from gapcast.gaps import gap_lengths
from gapcast.tool.auto.fill.kriging import SPANS, covariances, sound_correlation


def shared_noise(filled: Floats, seen: Bools, count: int, rng: np.random.Generator) -> list[Floats]:
    """For each column, standard normal noise by set, draw and missing value. A draw needs two unrelated sets.

    At each step, the absent stations' noise is correlated as their changes are, given those of the stations present.
    """
    ranks = stats.rankdata(filled, axis=0) / len(filled)  # so that no one flood decides
    quick, slow = (sound_correlation(covariance)[0] for covariance in covariances(ranks, seen))
    lengths = np.concatenate([gap_lengths(np.where(column, 0, np.nan)) for column in seen.T])
    briefness = min(1, np.mean(SPANS[0]) * lengths.sum() / np.sum(lengths**2))  # long gaps err by the slow changes
    precision = np.linalg.inv(briefness * quick + (1 - briefness) * slow)

    times, columns = np.nonzero(~seen)
    noise = rng.standard_normal((len(times), 2 * count))
    patterns, pattern_at = np.unique(~seen, axis=0, return_inverse=True)
    by_pattern = np.argsort(pattern_at[times], kind="stable")
    ends = np.cumsum(np.bincount(pattern_at[times], minlength=len(patterns)))
    for absent, rows in zip(patterns, np.split(by_pattern, ends[:-1]), strict=True):
        if absent.sum() > 1:
            root = np.linalg.cholesky(np.linalg.inv(precision[np.ix_(absent, absent)]))
            root /= np.linalg.norm(root, axis=1, keepdims=True)
            rows = rows.reshape(-1, absent.sum())
            noise[rows] = root @ noise[rows]
    return [noise[columns == column].T.reshape(2, count, -1) for column in range(seen.shape[1])]
