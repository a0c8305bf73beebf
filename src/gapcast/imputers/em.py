"""Expectation-maximisation for Gaussian rows with missing entries."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri

from gapcast.arrays import Floats, Seed
from gapcast.imputers.conditional import condition
from gapcast.imputers.windows import fill_by_windows

# Keeps the covariance invertible on noise-free series; rows are standardised.
JITTER = 1e-8


class Gaussian(NamedTuple):
    mean: Floats
    covariance: Floats


# From rows and a first guess to the completed rows and their model.
Fitter = Callable[[Floats, Floats], tuple[Floats, Gaussian]]
# What has been fitted, by fitter, width and series. Fills that are given the same dictionary fit each model once.
Fits = dict[tuple[Fitter, int, bytes], tuple[Floats, Gaussian]]


def em(y: Floats, *, seed: Seed = 0, width: int = 12, shared_fits: Fits | None = None) -> Floats:
    """EM with average selection: the mean of a missing value's estimates."""
    return fill_by_gaussian(y, _fit_rows, width=width, shared_fits=shared_fits)


def em_random(
    y: Floats, *, seed: Seed = 0, width: int = 12, drawn: bool = False, shared_fits: Fits | None = None
) -> Floats:
    """EM with random selection: one of a missing value's estimates or, if `drawn`, a draw around it."""
    rng = np.random.default_rng(seed)
    return fill_by_gaussian(y, _fit_rows, width=width, pick=rng, drawn=drawn, shared_fits=shared_fits)


def mean_of_draws(
    fill: Callable[..., Floats], y: Floats, *, seed: Seed = 0, draws: int = 5, shared_fits: Fits | None = None
) -> Floats:
    """Average selection read as the mean of several drawn imputations, by `em_random` or `regem_random`."""
    rng = np.random.default_rng(seed)
    fits = {} if shared_fits is None else shared_fits
    drawn = [fill(y, seed=rng, drawn=True, shared_fits=fits) for _ in range(draws)]
    return np.where(np.isnan(y), np.mean(drawn, axis=0), y)


def fill_by_gaussian(
    y: Floats,
    fit: Fitter,
    *,
    width: int,
    pick: np.random.Generator | None = None,
    drawn: bool = False,
    shared_fits: Fits | None = None,
) -> Floats:
    """`fill_by_windows` with the rows that `fit` completes. If `drawn`, `pick` adds the model's conditional noise."""
    fits = {} if shared_fits is None else shared_fits
    key = (fit, width, y.tobytes())

    def complete(rows: Floats, start: Floats) -> Floats:
        if key not in fits:
            fits[key] = fit(rows, start)
        completed, model = fits[key]
        if drawn and pick:
            zeros = np.where(np.isnan(rows), np.nan, 0.0)
            return completed + draw(zeros, model._replace(mean=np.zeros_like(model.mean)), pick)
        return completed

    return fill_by_windows(y, complete, width=width, pick=pick)


def _fit_rows(rows: Floats, start: Floats) -> tuple[Floats, Gaussian]:
    model = fit_gaussian(rows, start)
    return expect(rows, model)[0], model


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
    covariance = (centred.T @ centred + spread) / len(completed)
    return Gaussian(mean, covariance + JITTER * np.eye(len(mean)))


def expect(rows: Floats, model: Gaussian) -> tuple[Floats, Floats, float]:
    """The E step: completed rows, their summed conditional covariance, and the mean log likelihood less a constant."""
    precision, log_det = invert(model.covariance)
    centred, spread, log_det_of_holes = condition(rows - model.mean, precision)
    misfit = np.sum((centred.T @ centred) * precision)
    likelihood = -0.5 * ((misfit + log_det_of_holes) / len(rows) + log_det)
    return centred + model.mean, spread, likelihood


def draw(rows: Floats, model: Gaussian, rng: np.random.Generator) -> Floats:
    """The rows with their missing entries drawn from the conditional distribution."""
    precision, _ = invert(model.covariance)
    centred, _, _ = condition(rows - model.mean, precision, rng.standard_normal(rows.shape))
    return centred + model.mean


def invert(covariance: Floats) -> tuple[Floats, float]:
    """The precision, and the log determinant of the covariance.

    Without noise, the precision's eigenvalues run from under 1 to 1 / JITTER. A general inverse rounds each column in
    its own way, and the asymmetry swamps the small ones, which carry the signal. A product W'W keeps them.
    """
    factor = np.linalg.cholesky(covariance)
    whitener, _ = dtrtri(factor, lower=True)
    return whitener.T @ whitener, 2 * np.log(np.diag(factor)).sum()
