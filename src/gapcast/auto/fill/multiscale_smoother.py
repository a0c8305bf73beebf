"""An exact Kalman smoother for a sum of decaying states, in time linear in the length and bounded memory.

    y[t] = z[t] . x[t],    x[t + 1] = decay * x[t] + noise,    noise ~ N(0, shocks),    x[0] ~ N(0, start)

z[t] is 1 for the plain states, which come first, then a cosine and a sine for each frequency. With the rotation
in z the transition is diagonal, so a step costs O(states^2). The backward pass is that of Durbin and Koopman's
Time Series Analysis by State Space Methods, with their r and N.
"""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, compiled

BLOCK = 8192  # steps whose gains are held at once
JITTER = 1e-10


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
    size = len(system.decay)
    gains, path = Gains(*np.empty((3, min(len(y), BLOCK), size))), Path(*np.empty((4, len(y))))
    state, covariance = np.zeros(size), system.start.copy()
    deviance = sum(_forward(y, first, *system[:3], state, covariance, gains, path) for first in range(0, len(y), BLOCK))
    count, squares = np.count_nonzero(~np.isnan(y)), np.nansum(path.surprise)
    return float(deviance - squares + count * np.log(squares / count))


def smooth(y: Floats, system: System) -> Smoothed:
    """The mean and variance of every missing value given all the readings."""
    size = len(system.decay)
    gains, path = Gains(*np.empty((3, min(len(y), BLOCK), size))), Path(*np.empty((4, len(y))))
    state, covariance = np.zeros(size), system.start.copy()
    checkpoints, deviance = [], 0.0
    for first in range(0, len(y), BLOCK):
        checkpoints.append((first, state.copy(), covariance.copy()))
        deviance += _forward(y, first, *system[:3], state, covariance, gains, path)
    plain = size - 2 * len(system.frequencies)
    r, information, summed_rr, summed_information = np.zeros(size), *np.zeros((3, size, size))
    for first, state, covariance in reversed(checkpoints):
        if first + BLOCK < len(y):
            _forward(y, first, *system[:3], state, covariance, gains, path)
        _backward(y, first, system.decay, plain, r, information, gains, path, summed_rr, summed_information)
    return Smoothed(*path, deviance, np.array([summed_rr, np.outer(r, r)]), np.array([summed_information, information]))


@compiled
def _forward(
    y: Floats,
    first: int,
    decay: Floats,
    frequencies: Floats,
    shocks: Floats,
    state: Floats,
    covariance: Floats,
    gains: Gains,
    path: Path,
) -> float:
    """Filter one block."""
    size = len(decay)
    loadings, covariances, seasonal_covariances = gains
    means, variances, seasonals, surprises = path
    plain = size - 2 * len(frequencies)
    z, pz, gain = np.ones(size), np.empty(size), np.empty(size)
    turn = np.empty(size)
    for k in range(len(frequencies)):
        i = plain + 2 * k
        z[i], z[i + 1] = np.cos(frequencies[k] * first), np.sin(frequencies[k] * first)
        turn[i], turn[i + 1] = np.cos(frequencies[k]), np.sin(frequencies[k])
    deviance = 0.0
    for t in range(first, min(first + len(loadings), len(y))):
        mean = 0.0
        for j in range(size):
            pz[j] = 0.0
        for i in range(size - 1, -1, -1):
            if i == plain - 1:
                seasonals[t] = mean
                for j in range(size):
                    seasonal_covariances[t - first, j] = pz[j]
            load = z[i]
            mean += load * state[i]
            for j in range(size):
                pz[j] += load * covariance[i, j]
        variance = 0.0
        for j in range(size):
            variance += z[j] * pz[j]
            loadings[t - first, j], covariances[t - first, j] = z[j], pz[j]
        variance = max(variance, 0.0) + JITTER
        error, inverse, surprise = 0.0, 0.0, np.nan
        if not np.isnan(y[t]):
            error, inverse = y[t] - mean, 1 / variance
            surprise = error * error * inverse
            deviance += np.log(variance) + surprise
        means[t], variances[t], surprises[t] = mean, variance, surprise
        root = np.sqrt(inverse)
        for j in range(size):
            state[j] = decay[j] * (state[j] + pz[j] * inverse * error)
            gain[j] = decay[j] * pz[j] * root
        for i in range(size):
            d, g = decay[i], gain[i]
            for j in range(size):
                covariance[i, j] = d * decay[j] * covariance[i, j] - g * gain[j]
        for i in range(plain):
            for j in range(plain):
                covariance[i, j] += shocks[i, j]
        for i in range(plain, size):
            covariance[i, i] += shocks[i, i]
        for i in range(plain, size, 2):
            z[i], z[i + 1] = z[i] * turn[i] - z[i + 1] * turn[i + 1], z[i] * turn[i + 1] + z[i + 1] * turn[i]
    return deviance


@compiled
def _backward(
    y: Floats,
    first: int,
    decay: Floats,
    plain: int,
    r: Floats,
    information: Floats,
    gains: Gains,
    path: Path,
    summed_rr: Floats,
    summed_information: Floats,
) -> None:
    """Turn one block's predictions in `path` into smoothed values, and add up the gradient's two parts."""
    size = len(decay)
    loadings, covariances, seasonal_covariances = gains
    means, variances, seasonals, _ = path
    z, w = np.empty(size), np.empty(size)
    for t in range(min(first + len(loadings), len(y)) - 1, first - 1, -1):
        for i in range(plain):
            for j in range(plain):
                summed_rr[i, j] += r[i] * r[j]
                summed_information[i, j] += information[i, j]
        for i in range(plain, size):
            summed_rr[i, i] += r[i] * r[i]
            summed_information[i, i] += information[i, i]
        for j in range(size):
            r[j] *= decay[j]
            z[j], w[j] = loadings[t - first, j], 0.0
        for i in range(size):
            load = covariances[t - first, i] * decay[i]
            for j in range(size):
                w[j] += load * information[i, j]
        shift, explained = 0.0, 0.0
        for j in range(size):
            w[j] *= decay[j]
            shift += covariances[t - first, j] * r[j]
            explained += covariances[t - first, j] * w[j]
        variance = variances[t]
        if np.isnan(y[t]):
            means[t] += shift
            variances[t] = max(variance - explained, JITTER)
            for j in range(size):
                w[j] = 0.0
        else:
            step, curvature = (y[t] - means[t] - shift) / variance, (1 + explained / variance) / variance
            means[t], variances[t] = y[t], 0.0
            for j in range(size):
                r[j] += z[j] * step
                w[j] = w[j] / variance - curvature / 2 * z[j]
        for i in range(size):
            d, zi, wi = decay[i], z[i], w[i]
            for j in range(size):
                information[i, j] = d * decay[j] * information[i, j] - (zi * w[j] + wi * z[j])
        seasonal = 0.0
        for j in range(size):
            seasonal += seasonal_covariances[t - first, j] * r[j]
        seasonals[t] += seasonal
