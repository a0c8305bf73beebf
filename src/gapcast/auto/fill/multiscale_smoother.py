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
    # The likelihood's gradient in (shocks, start) is half of pull - push; only entries that may be non-zero are kept.
    pull: Floats
    push: Floats


def scaled_deviance(y: Floats, system: System) -> float:
    """-2 log likelihood, less a constant, at the best common multiple of all the variances. Needs no backward pass."""
    size = len(system.decay)
    work, out = np.empty((3, min(len(y), BLOCK), size)), np.empty((4, len(y)))
    state, covariance = np.zeros(size), system.start.copy()
    deviance = sum(_forward(y, first, *system[:3], state, covariance, work, out) for first in range(0, len(y), BLOCK))
    count, squares = np.count_nonzero(~np.isnan(y)), np.nansum(out[3])
    return float(deviance - squares + count * np.log(squares / count))


def smooth(y: Floats, system: System) -> Smoothed:
    """The mean and variance of every missing value given all the readings."""
    size = len(system.decay)
    work = np.empty((3, min(len(y), BLOCK), size))
    out = np.empty((4, len(y)))
    state, covariance = np.zeros(size), system.start.copy()
    checkpoints, deviance = [], 0.0
    for first in range(0, len(y), BLOCK):
        checkpoints.append((first, state.copy(), covariance.copy()))
        deviance += _forward(y, first, *system[:3], state, covariance, work, out)
    r, information = np.zeros(size), np.zeros((size, size))
    pull, push = np.zeros((2, 2, size, size))
    for first, state, covariance in reversed(checkpoints):
        if first + BLOCK < len(y):
            _forward(y, first, *system[:3], state, covariance, work, out)
        _backward(
            y, first, system.decay, size - 2 * len(system.frequencies), r, information, work, out, pull[0], push[0]
        )
    pull[1], push[1] = np.outer(r, r), information
    return Smoothed(out[0], out[1], out[2], out[3], deviance, pull, push)


@compiled
def _forward(
    y: Floats,
    first: int,
    decay: Floats,
    frequencies: Floats,
    shocks: Floats,
    state: Floats,
    covariance: Floats,
    work: Floats,
    out: Floats,
) -> float:
    """Filter one block. `work` receives z, P z and the waves' share of P z; `out` the one-step predictions."""
    size = len(decay)
    plain = size - 2 * len(frequencies)
    z, pz, gain = np.ones(size), np.empty(size), np.empty(size)
    turn = np.empty(size)
    for k in range(len(frequencies)):
        i = plain + 2 * k
        z[i], z[i + 1] = np.cos(frequencies[k] * first), np.sin(frequencies[k] * first)
        turn[i], turn[i + 1] = np.cos(frequencies[k]), np.sin(frequencies[k])
    deviance = 0.0
    for t in range(first, min(first + work.shape[1], len(y))):
        mean = 0.0
        for j in range(size):
            pz[j] = 0.0
        for i in range(size - 1, -1, -1):
            if i == plain - 1:
                out[2, t] = mean
                for j in range(size):
                    work[2, t - first, j] = pz[j]
            load = z[i]
            mean += load * state[i]
            for j in range(size):
                pz[j] += load * covariance[i, j]
        variance = 0.0
        for j in range(size):
            variance += z[j] * pz[j]
            work[0, t - first, j], work[1, t - first, j] = z[j], pz[j]
        variance = max(variance, 0.0) + JITTER
        error, inverse, surprise = 0.0, 0.0, np.nan
        if not np.isnan(y[t]):
            error, inverse = y[t] - mean, 1 / variance
            surprise = error * error * inverse
            deviance += np.log(variance) + surprise
        out[0, t], out[1, t], out[3, t] = mean, variance, surprise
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
    work: Floats,
    out: Floats,
    pull: Floats,
    push: Floats,
) -> None:
    """Turn one block's predictions in `out` into smoothed values, and add up the gradient's two parts."""
    size = len(decay)
    z, w = np.empty(size), np.empty(size)
    for t in range(min(first + work.shape[1], len(y)) - 1, first - 1, -1):
        for i in range(plain):
            for j in range(plain):
                pull[i, j] += r[i] * r[j]
                push[i, j] += information[i, j]
        for i in range(plain, size):
            pull[i, i] += r[i] * r[i]
            push[i, i] += information[i, i]
        for j in range(size):
            r[j] *= decay[j]
            z[j], w[j] = work[0, t - first, j], 0.0
        for i in range(size):
            load = work[1, t - first, i] * decay[i]
            for j in range(size):
                w[j] += load * information[i, j]
        shift, explained = 0.0, 0.0
        for j in range(size):
            w[j] *= decay[j]
            shift += work[1, t - first, j] * r[j]
            explained += work[1, t - first, j] * w[j]
        variance = out[1, t]
        if np.isnan(y[t]):
            out[0, t] += shift
            out[1, t] = max(variance - explained, JITTER)
            for j in range(size):
                w[j] = 0.0
        else:
            step, curvature = (y[t] - out[0, t] - shift) / variance, (1 + explained / variance) / variance
            out[0, t], out[1, t] = y[t], 0.0
            for j in range(size):
                r[j] += z[j] * step
                w[j] = w[j] / variance - curvature / 2 * z[j]
        for i in range(size):
            d, zi, wi = decay[i], z[i], w[i]
            for j in range(size):
                information[i, j] = d * decay[j] * information[i, j] - (zi * w[j] + wi * z[j])
        seasonal = 0.0
        for j in range(size):
            seasonal += work[2, t - first, j] * r[j]
        out[2, t] += seasonal
