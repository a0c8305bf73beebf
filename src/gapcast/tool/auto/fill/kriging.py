"""Carry a station across its gaps by how the neighbours that were present moved meanwhile.

With a_j(t) a level of station j drawn between the two ends of the gap, the guess for station 0 is

    a_0 + sum_j w_j (x_j - a_j) + u (alone_0 - a_0),

where w are the simple kriging weights of the neighbours present at t, and u is the share of the variance that they
leave unexplained. With nobody present, that is the station's lone fill.
"""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from gapcast.arrays import Bools, Floats, Ints

# Quick and slow changes spread differently over a network. Each has the spans, in steps, over which its covariances
# are measured, and the count of readings that are averaged into the level at each end of a gap.
SPANS, MEMORIES = ((1, 4), (16, 64)), (1, 16)
RIDGE = 20  # in readings for each neighbour
SHOWN = 4  # the trees see this many of the closest neighbours present
CHUNK = 4096  # patterns of absence solved at once, which bounds the memory
FAR = 1e9  # steps to a reading that does not exist


class Kriged(NamedTuple):
    guess: Floats
    absence: Floats  # 0 with every neighbour present, and 1 with none
    levels: Floats  # for the trees: other readings and guesses, on the station's own scale
    circumstances: Floats  # for the trees: whatever else may tell how wrong a guess is


def covariances(filled: Floats, seen: Bools) -> Floats:
    """Of the quick and of the slow changes, for each pair of stations over the steps at which both have a reading."""
    result = []
    for spans in SPANS:
        products, squares, counts = np.full((3, seen.shape[1], seen.shape[1]), 1e-12)
        for span in np.minimum(spans, len(seen) // 3):
            known = seen[span:].astype(float)
            changes = (filled[span:] - filled[:-span]) * known
            changes /= np.sqrt(np.mean(changes**2)) + 1e-12
            products += changes.T @ changes
            squares += (changes**2).T @ known
            counts += known.T @ known
        deviations = np.sqrt(squares.diagonal() / counts.diagonal())
        result.append(products / np.sqrt(squares * squares.T) * np.outer(deviations, deviations))
    return np.array(result)


def sound_correlation(covariance: Floats) -> tuple[Floats, Floats]:
    """A positive definite correlation matrix, and the share of each station's variance that no other explains."""
    deviations = np.sqrt(covariance.diagonal())
    # Pairs measured at different times may contradict each other, which shows as a negative eigenvalue.
    values, vectors = np.linalg.eigh(covariance / np.outer(deviations, deviations))
    values = np.maximum(values, max(-values[0], 1e-6))
    return (vectors * values) @ vectors.T, 1 / (vectors**2 @ (1 / values))


def kriging_weights(covariance: Floats, present: Bools, readings: int) -> tuple[Floats, Floats]:
    """For each row of `present`, the weights of stations 1, 2, ... for station 0, and the share left unexplained."""
    deviations = np.sqrt(covariance.diagonal())
    correlation, own_noise = sound_correlation(covariance)
    correlation += np.diag(RIDGE * len(covariance) / readings * own_noise)
    among, toward = correlation[1:, 1:], correlation[0, 1:]
    weights = np.concatenate(
        [
            np.linalg.solve(np.where(p[:, None] & p[..., None], among, np.eye(len(among))), (p * toward)[..., None])
            for p in np.split(present, range(CHUNK, len(present), CHUNK))
        ]
    )[..., 0]
    return weights * deviations[0] / deviations[1:], 1 - weights @ toward / correlation[0, 0]


def krige(filled: Floats, seen: Bools, covariances: Floats) -> Kriged:
    """At the gaps of the first column. The others are its neighbours, closest first, and each is filled alone."""
    time, gaps = np.flatnonzero(seen[:, 0]), np.flatnonzero(~seen[:, 0])
    following = np.searchsorted(time, gaps)
    before, after = np.maximum(following - 1, 0), np.minimum(following, len(time) - 1)
    since, until = (np.where(steps > 0, steps, FAR) for steps in (gaps - time[before], time[after] - gaps))
    present, now = seen[gaps, 1:], filled[gaps]
    _, first, pattern = np.unique(present @ 2 ** np.arange(present.shape[1]), return_index=True, return_inverse=True)
    patterns = np.vstack([present[first], np.ones(present.shape[1], dtype=bool)])

    guesses, anchors, shares = [], [], []
    for covariance, memory in zip(covariances, MEMORIES, strict=True):
        weights, unexplained = kriging_weights(covariance, patterns, len(time))
        weights, share = weights[pattern], unexplained[pattern]
        nearness = ((until + memory - 1) / (since + until + 2 * memory - 2))[:, None]
        anchor = _level_between(filled[time], before, after, nearness, memory)
        moved = now - anchor
        guesses.append(anchor[:, 0] + np.einsum("ij,ij->i", weights, moved[:, 1:]) + share * moved[:, 0])
        anchors.append(anchor[:, 0])
        shares.append(share)

    # The rest goes by the slow changes.
    absence = ((share - unexplained[-1]) / (1 - unexplained[-1] + 1e-12)).clip(0, 1)
    common, *around = (
        np.einsum("ij,ij->i", weights, filled[steps.clip(0, len(filled) - 1), 1:])
        for steps in (gaps, time[before], time[after], gaps - 1, gaps + 1)
    )
    rises = common - np.array(around)
    ends = filled[time[[before, after]], 0]
    each = np.ma.array(anchor[:, :1] + moved[:, 1:], mask=~present)
    closest = np.argsort(~present, axis=1, kind="stable")[:, :SHOWN]
    shown = [
        np.pad(np.take_along_axis(values, closest, 1), ((0, 0), (0, SHOWN - closest.shape[1])), constant_values=np.nan)
        for values in (each.filled(np.nan), np.where(present, now[:, 1:], np.nan))
    ]
    levels = [now[:, 0], *guesses, *anchors, *ends, *(ends + rises[:2]), common, each.mean(1).filled(np.nan), *shown]
    circumstances = [since, until, *shares, present.sum(axis=1), *rises[2:], each.std(1).filled(0)]
    return Kriged(np.mean(guesses, axis=0), absence, np.column_stack(levels), np.column_stack(circumstances))


def _level_between(rows: Floats, before: Ints, after: Ints, nearness: Floats, memory: int) -> Floats:
    """A mix of the exponential means of the rows up to `before` and from `after` on."""
    rows = np.column_stack([rows, np.ones(len(rows))])
    past, future = (lfilter([1], [1, 1 / memory - 1], way, axis=0) for way in (rows, rows[::-1]))
    sums = nearness * past[before] + (1 - nearness) * future[::-1][after]
    return sums[:, :-1] / sums[:, -1:]
