"""An exact Kalman smoother for a sum of decaying states, in time linear in the length and bounded memory.

    y[t] = z[t] . x[t],    x[t + 1] = decay * x[t] + noise,    noise ~ N(0, shocks),    x[0] ~ N(0, start)

z[t] is 1 for the plain states, which come first, then a cosine and a sine for each frequency. With the rotation
in z the transition is diagonal, so a step costs O(states^2). The backward pass is that of Durbin and Koopman's
Time Series Analysis by State Space Methods, with their r and N.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, compiled

BLOCK = 8192  # steps whose gains are held at once
JITTER = 1e-10
LANES = 4  # the processor takes this many values at once


class System(NamedTuple):
    decay: Floats
    frequencies: Floats  # radians per step
    shocks: Floats
    start: Floats


class Smoothed(NamedTuple):
    mean: Floats
    variance: Floats  # zero at a reading
    seasonal: Floats  # the share of the mean that the waves carry
    surprise: Floats  # a reading's squared one-step error over its variance; NaN in gaps
    deviance: float  # -2 log likelihood, less its constant
    # The log likelihood's gradient in (shocks, start) is (r r' - N) / 2, summed over the steps for the shocks.
    squared_score: Floats  # r r'
    information: Floats  # N


class Gains(NamedTuple):
    """What the backward pass needs of each step of a block."""

    loadings: Floats  # z
    covariances: Floats  # P z: of the state with the reading
    seasonal_covariances: Floats  # the waves' share of P z


class Path(NamedTuple):
    """By step: the one-step predictions, which the backward pass turns into smoothed values."""

    mean: Floats
    variance: Floats
    seasonal: Floats
    surprise: Floats


def scaled_deviance(y: Floats, system: System) -> float:
    """-2 log likelihood, less a constant, at the best common multiple of all the variances. Needs no backward pass."""
    deviance, path, _ = filtered(y, system)
    count, squares = np.count_nonzero(~np.isnan(y)), np.nansum(path.surprise)
    return float(deviance - squares + count * np.log(squares / count))


def smooth(y: Floats, system: System) -> Smoothed:
    """The mean and variance of every missing value given all the readings."""
    size, plain = len(system.decay), len(system.decay) - 2 * len(system.frequencies)
    deviance, path, blocks = filtered(y, system)
    r, (squared_score, information) = np.zeros(size), np.zeros((2, 2, size, size))
    for first, gains in blocks:
        _backward(y, first, system.decay, plain, r, information[1], gains, path, squared_score[0], information[0])
    squared_score[1] = r[:, None] * r
    return Smoothed(*path, deviance, squared_score, information)


def filtered(y: Floats, system: System) -> tuple[float, Path, Iterator[tuple[int, Gains]]]:
    """The deviance, the predictions and, from the last block to the first, each block's first step and its gains."""
    size = len(system.decay)
    gains, path = Gains(*np.empty((3, min(len(y), BLOCK), size))), Path(*np.empty((4, len(y))))
    state, covariance = np.zeros(size), system.start.copy()
    checkpoints, deviance = [], 0.0
    for first in range(0, len(y), BLOCK):
        checkpoints.append((first, state.copy(), covariance.copy()))
        deviance += _forward(y, first, *system[:3], state, covariance, gains, path)

    def blocks() -> Iterator[tuple[int, Gains]]:
        for first, state, covariance in reversed(checkpoints):
            if first + BLOCK < len(y):
                _forward(y, first, *system[:3], state, covariance, gains, path)
            yield first, gains

    return deviance, path, blocks()


@compiled
def _copy(source: Floats, target: Floats, size: int) -> None:
    for i in range(size):
        for j in range(size):
            target[i, j] = source[i, j]


@compiled
def _forward(
    y: Floats,
    first: int,
    decays: Floats,
    frequencies: Floats,
    given_shocks: Floats,
    state: Floats,
    given_covariance: Floats,
    gains: Gains,
    path: Path,
) -> float:
    """Filter one block. It works on copies, which numba aligns, with their rows padded to whole lanes."""
    size = len(decays)
    loadings, covariances, seasonal_covariances = gains
    means, variances, seasonals, surprises = path
    plain, width = size - 2 * len(frequencies), size + -size % LANES
    covariance, shocks = np.zeros((size, width)), np.zeros((size, width))
    _copy(given_covariance, covariance, size)
    _copy(given_shocks, shocks, size)
    decay, pz, gain, z, turn = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(size), np.zeros(size)
    plain_pz, wave_pz = np.zeros(width), np.zeros(width)
    for j in range(size):
        decay[j], z[j] = decays[j], 1.0
    for k in range(len(frequencies)):
        i = plain + 2 * k
        z[i], z[i + 1] = np.cos(frequencies[k] * first), np.sin(frequencies[k] * first)
        turn[i], turn[i + 1] = np.cos(frequencies[k]), np.sin(frequencies[k])
    for i in range(size):
        for j in range(size):
            (plain_pz if i < plain else wave_pz)[j] += z[i] * covariance[i, j]
    deviance = 0.0
    for t in range(first, min(first + len(loadings), len(y))):
        level, season, variance = 0.0, 0.0, 0.0
        for i in range(plain):
            level += state[i]
        for i in range(plain, size):
            season += z[i] * state[i]
        for j in range(size):
            pz[j] = plain_pz[j] + wave_pz[j]
            variance += z[j] * pz[j]
            loadings[t - first, j], covariances[t - first, j] = z[j], pz[j]
            seasonal_covariances[t - first, j] = wave_pz[j]
            plain_pz[j] = wave_pz[j] = 0.0
        variance = max(variance, 0.0) + JITTER
        error, inverse, surprise = 0.0, 0.0, np.nan
        if not np.isnan(y[t]):
            error, inverse = y[t] - level - season, 1 / variance
            surprise = error * error * inverse
            deviance += np.log(variance) + surprise
        means[t], variances[t], seasonals[t], surprises[t] = level + season, variance, season, surprise
        root = np.sqrt(inverse)
        for j in range(size):
            state[j] = decay[j] * (state[j] + pz[j] * inverse * error)
            gain[j] = decay[j] * pz[j] * root
        # One sweep takes the covariance to the next step, and multiplies it by that step's z.
        for i in range(plain):
            d, g = decay[i], gain[i]
            for j in range(width):
                covariance[i, j] = p = d * decay[j] * covariance[i, j] - g * gain[j] + shocks[i, j]
                plain_pz[j] += p
        for i in range(plain, size, 2):
            cosine, sine = z[i] * turn[i] - z[i + 1] * turn[i + 1], z[i] * turn[i + 1] + z[i + 1] * turn[i]
            d, g, h = decay[i], gain[i], gain[i + 1]
            for j in range(width):
                kept = d * decay[j]
                p, q = kept * covariance[i, j] - g * gain[j], kept * covariance[i + 1, j] - h * gain[j]
                covariance[i, j], covariance[i + 1, j] = p, q
                wave_pz[j] += cosine * p + sine * q
            z[i], z[i + 1] = cosine, sine
        for i in range(plain, size):
            covariance[i, i] += shocks[i, i]
            wave_pz[i] += z[i] * shocks[i, i]
    _copy(covariance, given_covariance, size)
    return deviance


@compiled
def _backward(
    y: Floats,
    first: int,
    decays: Floats,
    plain: int,
    given_r: Floats,
    given_information: Floats,
    gains: Gains,
    path: Path,
    summed_rr: Floats,
    summed_information: Floats,
) -> None:
    """Turn one block's predictions in `path` into smoothed values, and add up the gradient's two parts."""
    size = len(decays)
    loadings, covariances, seasonal_covariances = gains
    means, variances, seasonals, _ = path
    width, plain_width = size + -size % LANES, plain + -plain % LANES
    information, all_rr, all_information = np.zeros((size, width)), np.zeros((size, width)), np.zeros((size, width))
    _copy(given_information, information, size)
    _copy(summed_rr, all_rr, size)
    _copy(summed_information, all_information, size)
    decay, r, z, w, next_w = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
    for j in range(size):
        decay[j], r[j] = decays[j], given_r[j]
    last = min(first + len(loadings), len(y)) - 1
    for i in range(size):
        for j in range(size):
            next_w[j] += covariances[last - first, i] * decay[i] * information[i, j]
    for t in range(last, first - 1, -1):
        for i in range(plain):
            ri = r[i]
            for j in range(plain_width):
                all_rr[i, j] += ri * r[j]
                all_information[i, j] += information[i, j]
        for i in range(plain, size):
            all_rr[i, i] += r[i] * r[i]
            all_information[i, i] += information[i, i]
        for j in range(width):
            r[j] *= decay[j]
            w[j], next_w[j] = next_w[j] * decay[j], 0.0
        shift, explained = 0.0, 0.0
        for j in range(size):
            z[j] = loadings[t - first, j]
            shift += covariances[t - first, j] * r[j]
            explained += covariances[t - first, j] * w[j]
        variance, before = variances[t], max(t - first - 1, 0)
        # One sweep takes N to the step before, and multiplies it by that step's P z.
        if np.isnan(y[t]):
            means[t] += shift
            variances[t] = max(variance - explained, JITTER)
            for i in range(size):
                d, load = decay[i], decay[i] * covariances[before, i]
                for j in range(width):
                    information[i, j] = n = d * decay[j] * information[i, j]
                    next_w[j] += load * n
        else:
            step, curvature = (y[t] - means[t] - shift) / variance, (1 + explained / variance) / variance
            means[t], variances[t] = y[t], 0.0
            for j in range(width):
                r[j] += z[j] * step
                w[j] = w[j] / variance - curvature / 2 * z[j]
            for i in range(size):
                d, load, zi, wi = decay[i], decay[i] * covariances[before, i], z[i], w[i]
                for j in range(width):
                    information[i, j] = n = d * decay[j] * information[i, j] - (zi * w[j] + wi * z[j])
                    next_w[j] += load * n
        seasonal = 0.0
        for j in range(size):
            seasonal += seasonal_covariances[t - first, j] * r[j]
        seasonals[t] += seasonal
    for j in range(size):
        given_r[j] = r[j]
    _copy(information, given_information, size)
    _copy(all_rr, summed_rr, size)
    _copy(all_information, summed_information, size)
