"""Expectation-maximisation for Gaussian rows with missing entries."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, Seed, compiled
from gapcast.imputers.windows import fill_by_windows

# Keeps the covariance invertible on noise-free series; rows are standardised.
JITTER = 1e-8


class Gaussian(NamedTuple):
    mean: Floats
    covariance: Floats


def em(y: Floats, *, seed: Seed = 0, width: int = 12) -> Floats:
    """EM with average selection: the mean of a missing value's estimates."""
    return fill_by_windows(y, _complete, width=width)


def em_random(y: Floats, *, seed: Seed = 0, width: int = 12, drawn: bool = False) -> Floats:
    """EM with random selection: one of a missing value's estimates or, if `drawn`, a draw around it."""
    rng = np.random.default_rng(seed)
    return fill_by_windows(y, partial(_complete, rng=rng if drawn else None), width=width, pick=rng)


def mean_of_draws(fill: Callable[..., Floats], y: Floats, *, seed: Seed = 0, draws: int = 5) -> Floats:
    """Average selection read as the mean of several drawn imputations, by `em_random` or `regem_random`."""
    rng = np.random.default_rng(seed)
    return np.where(np.isnan(y), np.mean([fill(y, seed=rng, drawn=True) for _ in range(draws)], axis=0), y)


def _complete(rows: Floats, start: Floats, rng: np.random.Generator | None = None) -> Floats:
    model = fit_gaussian(rows, start)
    return draw(rows, model, rng) if rng else expect(rows, model)[0]


def fit_gaussian(rows: Floats, start: Floats, *, tolerance: float = 1e-4, rounds: int = 1000) -> Gaussian:
    """The maximum-likelihood Gaussian; stops when a round adds less than `tolerance` to a row's log likelihood."""
    model, previous = moments(start), -np.inf
    for _ in range(rounds):
        completed, spread, likelihood = expect(rows, model)
        model = moments(completed, spread)
        if likelihood - previous < tolerance:
            break
        previous = likelihood
    return model


def moments(completed: Floats, spread: Floats | float = 0.0) -> Gaussian:
    """The M step. `spread` is the summed conditional covariance of the missing parts."""
    mean = completed.mean(axis=0)
    centred = completed - mean
    return Gaussian(mean, (centred.T @ centred + spread) / len(completed) + JITTER * np.eye(len(mean)))


def expect(rows: Floats, model: Gaussian) -> tuple[Floats, Floats, float]:
    """The E step: completed rows, their summed conditional covariance, and the mean log likelihood less a constant."""
    precision = np.linalg.inv(model.covariance).astype(float)
    centred = rows - model.mean
    spread = np.zeros_like(precision)
    log_det = _condition(centred, precision, np.zeros_like(rows), spread, True)
    misfit = (np.sum((centred.T @ centred) * precision) + log_det) / len(rows)
    return centred + model.mean, spread, -0.5 * (misfit + np.linalg.slogdet(model.covariance)[1])


def draw(rows: Floats, model: Gaussian, rng: np.random.Generator) -> Floats:
    """The rows with their missing entries drawn from the conditional distribution."""
    precision = np.linalg.inv(model.covariance).astype(float)
    centred = rows - model.mean
    _condition(centred, precision, rng.standard_normal(rows.shape), np.zeros_like(precision), False)
    return centred + model.mean


@compiled
def _condition(rows: Floats, precision: Floats, noise: Floats, spread: Floats, add_spread: bool) -> float:
    """Set each centred row's missing part to -P_mm^-1 P_mo x_o + L^-T noise, where P_mm = L L'.

    Adds P_mm^-1 to `spread` if asked, and returns the sum of log det P_mm.
    """
    width = rows.shape[1]
    holes, solved = np.empty(width, np.int64), np.empty(width)
    factor, inverse = np.empty((width, width)), np.empty((width, width))
    log_det = 0.0
    for r in range(len(rows)):
        count = 0
        for j in range(width):
            if np.isnan(rows[r, j]):
                rows[r, j] = 0.0
                holes[count] = j
                count += 1
        pivots = 1.0
        for a in range(count):
            for b in range(a + 1):
                rest = precision[holes[a], holes[b]]
                for k in range(b):
                    rest -= factor[a, k] * factor[b, k]
                # The diagonal is stored as its reciprocal, to spare divisions.
                factor[a, b] = rest * factor[b, b] if b < a else 1 / np.sqrt(rest)
            pivots *= factor[a, a]
            rest = 0.0
            for j in range(width):
                rest -= precision[holes[a], j] * rows[r, j]
            for k in range(a):
                rest -= factor[a, k] * solved[k]
            solved[a] = rest * factor[a, a]
        log_det -= 2 * np.log(pivots)
        for a in range(count - 1, -1, -1):
            rest = solved[a] + noise[r, a]
            for k in range(a + 1, count):
                rest -= factor[k, a] * solved[k]
            solved[a] = rows[r, holes[a]] = rest * factor[a, a]
        if add_spread:
            for a in range(count - 1, -1, -1):
                for b in range(count - 1, a - 1, -1):
                    rest = factor[a, a] if a == b else 0.0
                    for k in range(a + 1, count):
                        rest -= factor[k, a] * inverse[k, b]
                    inverse[a, b] = inverse[b, a] = rest * factor[a, a]
            for a in range(count):
                for b in range(count):
                    spread[holes[a], holes[b]] += inverse[a, b]
    return log_det
