"""From a gappy series to a fill or a forecast: take out the season, fit a model, and put the season back."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.stats import norm

from gapcast.arrays import Floats
from gapcast.imputers.linear import linear
from gapcast.study.rivals.models import Fit
from gapcast.study.rivals.seasons import find_season

Deciles = dict[float, Floats]
FEWEST_READINGS = 4
ROUNDING = 1e-9  # of the largest reading


def smoothed(fit_model: Callable[[Floats], Fit], y: Floats, *, period: int = 1) -> Floats:
    means, _ = _predict(fit_model, y, period, horizon=0)
    return np.where(np.isnan(y), means, y)


def extrapolated(fit_model: Callable[[Floats], Fit], y: Floats, horizon: int, *, period: int = 1) -> Deciles:
    means, deviations = _predict(fit_model, y, period, horizon)
    return _deciles(means[len(y) :], deviations[len(y) :])


def seasonal_naive(y: Floats, horizon: int, *, period: int = 1) -> Deciles:
    """The latest reading of the same season. Each season is taken for a random walk from one cycle to the next."""
    period = period if len(y) >= period else 1
    means = np.resize(linear(y)[-period:], horizon)  # stays only for a season that was never read
    cycles_ahead = 1.0 + np.arange(horizon) // period
    changes: list[float] = []
    for season in range(period):
        times = np.arange(season, len(y), period)
        times = times[~np.isnan(y[times])]
        if len(times):
            leads = np.arange((season - len(y)) % period, horizon, period)
            means[leads] = y[times[-1]]
            cycles_ahead[leads] = (len(y) + leads - times[-1]) / period
            changes.extend(np.diff(y[times]) / np.sqrt(np.diff(times) / period))
    variance = np.mean(np.square(changes)) if changes else np.nanvar(y)
    return _deciles(means, np.sqrt(variance * cycles_ahead))


def _predict(fit_model: Callable[[Floats], Fit], y: Floats, period: int, horizon: int) -> tuple[Floats, Floats]:
    """The mean and standard deviation of every step, and of `horizon` more, given all the readings."""
    padded = np.pad(y, (0, horizon), constant_values=np.nan)
    season = find_season(y, period, horizon)
    adjusted = (padded - season.shift) / season.factor
    centre, spread = np.nanmean(adjusted), np.nanstd(adjusted)
    if np.isfinite(y).sum() < FEWEST_READINGS or spread <= ROUNDING * np.nanmax(np.abs(y)):
        means, deviations = linear(adjusted), np.full(len(padded), spread)
    else:
        standard, errors = _run(fit_model, (adjusted - centre) / spread)
        means, deviations = centre + spread * standard, spread * errors
    return means * season.factor + season.shift, deviations * season.factor


def _run(fit_model: Callable[[Floats], Fit], y: Floats) -> tuple[Floats, Floats]:
    """The model starts at the first reading, and its first value stands for the steps before."""
    first = int(np.argmax(~np.isnan(y)))
    with warnings.catch_warnings(action="ignore"):  # of a search's stray points, and p values beyond a test's table
        fit = fit_model(y[first:])
        result = fit.model.smooth(fit.parameters, return_ssm=True)
    means = result.smoothed_forecasts[0] + fit.drift * np.arange(len(y) - first)
    deviations = np.sqrt(np.abs(result.smoothed_forecasts_error_cov[0, 0]))
    return np.pad(means, (first, 0), mode="edge"), np.pad(deviations, (first, 0), mode="edge")


def _deciles(means: Floats, deviations: Floats) -> Deciles:
    return {tenths / 10: means + norm.ppf(tenths / 10) * deviations for tenths in range(1, 10)}
