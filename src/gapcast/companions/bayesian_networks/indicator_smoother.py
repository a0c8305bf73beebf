"""The Kalman filter and smoother of a linear-Gaussian state-space model whose readings may be partly missing.

    x_t = A x_{t-1} + w_t,    w_t ~ N(0, Q)
    y_t = C x_t + d + v_t,    v_t ~ N(0, R), R diagonal

Readings are taken one at a time (Durbin and Koopman's univariate treatment). A missing one is simply skipped, and no
matrix is inverted, so a singular Q or a nearly exact reading does no harm.
"""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, compiled


class StateSpace(NamedTuple):
    """A, Q, C, d and the diagonal of R; the first state is N(0, `start_covariance`)."""

    transition: Floats
    state_noise: Floats
    loadings: Floats
    offsets: Floats
    reading_noise: Floats
    start_covariance: Floats


class Moments(NamedTuple):
    """The state's mean (steps, states) and covariance (steps, states, states)."""

    mean: Floats
    covariance: Floats


class Posterior(NamedTuple):
    """The state given the earlier rows, the rows so far, and all rows. `lagged[t]` is Cov(x_t, x_{t+1} | all rows)."""

    predicted: Moments
    filtered: Moments
    smoothed: Moments
    lagged: Floats
    log_likelihood: float


def posterior(model: StateSpace, readings: Floats) -> Posterior:
    """Filter and smooth a (steps, readings) array in which NaN marks what is missing."""
    transition, state_noise, loadings, offsets, reading_noise, start = map(np.ascontiguousarray, model)
    centred = np.ascontiguousarray(readings - offsets)
    predicted, filtered, surprises, variances, gains = _filter(
        transition, state_noise, loadings, reading_noise, start, centred
    )
    scores, curvatures = _look_back(transition, loadings, surprises, variances, gains)
    mean, covariance = predicted
    kept = np.eye(len(transition)) - curvatures @ covariance
    smoothed = Moments(mean + np.einsum("tij,tj->ti", covariance, scores), covariance @ kept)
    lagged = filtered[1][:-1] @ transition.T @ kept[1:]
    log_likelihood = -0.5 * np.nansum(np.log(2 * np.pi * variances) + surprises**2 / variances)
    return Posterior(Moments(*predicted), Moments(*filtered), smoothed, lagged, float(log_likelihood))


@compiled
def _filter(
    transition: Floats, state_noise: Floats, loadings: Floats, reading_noise: Floats, start: Floats, centred: Floats
) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats], Floats, Floats, Floats]:
    """For each reading y with loadings c: v = y - c'm, F = c'Pc + r, K = Pc / F, m += K v, P -= K F K'."""
    steps, width = centred.shape
    size = len(transition)
    means, covariances = np.empty((2, steps, size)), np.empty((2, steps, size, size))
    surprises, variances = centred.copy(), centred.copy()
    gains = np.zeros((steps, width, size))
    mean, covariance = np.zeros(size), start.copy()
    for t in range(steps):
        _store(mean, covariance, means[0, t], covariances[0, t])
        for k in range(width):
            if np.isnan(centred[t, k]):
                continue
            gain = gains[t, k]
            variances[t, k] = reading_noise[k] + _project(covariance, loadings[k], gain)
            for i in range(size):
                surprises[t, k] -= loadings[k, i] * mean[i]
                gain[i] /= variances[t, k]
            for i in range(size):
                mean[i] += gain[i] * surprises[t, k]
                for j in range(size):
                    covariance[i, j] -= gain[i] * gain[j] * variances[t, k]
        _store(mean, covariance, means[1, t], covariances[1, t])
        _carry(transition, means[1, t], covariances[1, t], mean, covariance)
        for i in range(size):
            for j in range(size):
                covariance[i, j] += state_noise[i, j]
    return (means[0], covariances[0]), (means[1], covariances[1]), surprises, variances, gains


@compiled
def _look_back(
    transition: Floats, loadings: Floats, surprises: Floats, variances: Floats, gains: Floats
) -> tuple[Floats, Floats]:
    """What rows t and later say of x_t: with L = I - K c', r = c v / F + L'r and N = c c' / F + L'N L.

    The smoothed mean is then m + P r and the smoothed covariance P - P N P, m and P being the predicted ones.
    """
    steps, width, size = gains.shape
    scores, curvatures = np.empty((steps, size)), np.empty((steps, size, size))
    score, curvature, pull = np.zeros(size), np.zeros((size, size)), np.empty(size)
    backward = transition.T.copy()
    for t in range(steps - 1, -1, -1):
        for k in range(width - 1, -1, -1):
            if np.isnan(surprises[t, k]):
                continue
            loading = loadings[k]
            weight = 1 / variances[t, k] + _project(curvature, gains[t, k], pull)
            news = surprises[t, k] / variances[t, k]
            for i in range(size):
                news -= gains[t, k, i] * score[i]
            for i in range(size):
                score[i] += loading[i] * news
                for j in range(size):
                    curvature[i, j] += loading[i] * loading[j] * weight - (loading[i] * pull[j] + pull[i] * loading[j])
        _store(score, curvature, scores[t], curvatures[t])
        _carry(backward, scores[t], curvatures[t], score, curvature)
    return scores, curvatures


@compiled
def _project(matrix: Floats, vector: Floats, product: Floats) -> float:
    """Write M v into `product` and return v'M v."""
    total = 0.0
    for i in range(len(vector)):
        entry = 0.0
        for j in range(len(vector)):
            entry += matrix[i, j] * vector[j]
        product[i] = entry
        total += vector[i] * entry
    return total


@compiled
def _store(vector: Floats, matrix: Floats, vector_out: Floats, matrix_out: Floats) -> None:
    """Copy both, symmetrising the matrix so that rounding errors cannot build up in its skew part."""
    for i in range(len(vector)):
        vector_out[i] = vector[i]
        for j in range(len(vector)):
            matrix_out[i, j] = (matrix[i, j] + matrix[j, i]) / 2


@compiled
def _carry(step: Floats, vector: Floats, matrix: Floats, vector_out: Floats, matrix_out: Floats) -> None:
    """Write A v and A M A'."""
    _project(step, vector, vector_out)
    np.dot(np.dot(step, matrix), step.T, matrix_out)
