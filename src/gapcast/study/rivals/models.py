"""statsmodels' state-space models, fitted to a standardised series with no season. Their filters skip the gaps."""

from typing import NamedTuple

import numpy as np
from statsmodels.tsa.statespace.exponential_smoothing import ExponentialSmoothing
from statsmodels.tsa.statespace.mlemodel import MLEModel
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.structural import UnobservedComponents
from statsmodels.tsa.stattools import kpss

from gapcast.arrays import Floats
from gapcast.study.rivals.fitting import aicc, climb

ARMA_ORDERS = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (2, 1), (2, 2)]
# The likelihood may have a peak for each: mostly noise, mostly moves of the level, or mostly moves of the slope.
STARTING_ANGLES = np.array([[1.2, 0.02], [0.2, 0.02], [0.2, 1.2]])
FIRST_READINGS = 10  # that set the first level and slope of exponential smoothing


class Fit(NamedTuple):
    """A model of the series less `drift` a step."""

    model: MLEModel
    parameters: Floats
    aicc: float
    drift: float = 0.0


def structural(y: Floats) -> Fit:
    """A level with a drifting slope, plus noise."""
    model = UnobservedComponents(y, "local linear trend", use_exact_diffuse=True)
    model.ssm.filter_concentrated = True  # leaves only the ratios of the three variances to search

    def variances(angles: Floats) -> Floats:
        noise, slope = np.sin(angles) ** 2
        return np.array([noise, (1 - noise) * (1 - slope), (1 - noise) * slope])

    peaks = [climb(lambda angles: model.loglike(variances(angles)), start) for start in STARTING_ANGLES]
    angles, height = max(peaks, key=lambda peak: peak[1])
    return Fit(model, variances(angles), aicc(height, 2, _count(y)))


def arima(y: Floats) -> Fit:
    """Differences if the Kwiatkowski-Phillips-Schmidt-Shin test asks for them; the orders and a drift by AICc."""
    readings = y[~np.isnan(y)]
    wanders = kpss(readings, nlags=int(3 * np.sqrt(len(readings)) / 13))[1] < 0.05  # the lags of R's auto.arima
    drift = _line(y)[0] if wanders else 0.0
    fits: dict[tuple[int, int], Fit] = {}
    for p, q in ARMA_ORDERS:
        simpler = [fit for order, fit in fits.items() if order[0] <= p and order[1] <= q]
        fits[p, q] = _arima(y, (p, int(wanders), q), drift, min(simpler, key=_score, default=None))
    best = min(fits.values(), key=_score)
    return min(_arima(y, best.model.order, 0.0, best), best, key=_score) if wanders else best


def _arima(y: Floats, order: tuple[int, int, int], drift: float, simpler: Fit | None) -> Fit:
    """The search starts where that of a `simpler` model ended."""
    model = SARIMAX(y - drift * np.arange(len(y)), order=order, concentrate_scale=True)
    known = dict(zip(simpler.model.param_names, simpler.parameters, strict=True)) if simpler else {}
    start = np.array([known.get(name, 0.0) for name in model.param_names])
    return _fit(model, start, others=int(drift != 0))._replace(drift=drift)


def ets(y: Floats) -> Fit:
    """Exponential smoothing with no trend, a straight one or a damped one, by AICc."""
    slope, level = _line(y, FIRST_READINGS)
    first = {"initialization_method": "known", "initial_level": level - slope, "initial_trend": slope}
    straight = _fit(ExponentialSmoothing(y, trend=True, **first), np.array([0.5, 0.05]), others=2)
    damped = _fit(ExponentialSmoothing(y, trend=True, damped_trend=True, **first), np.array([0.5, 0.05, 0.9]), others=2)
    return min(_simple_smoothing(y), straight, damped, key=_score)


def theta(y: Floats) -> Fit:
    """Simple exponential smoothing with a drift of half the series' slope (Hyndman and Billah, 2003)."""
    drift = _line(y)[0] / 2
    return _simple_smoothing(y - drift * np.arange(len(y)))._replace(drift=drift)


def _simple_smoothing(y: Floats) -> Fit:
    level = _line(y, FIRST_READINGS)[1]
    return _fit(ExponentialSmoothing(y, initialization_method="known", initial_level=level), np.array([0.5]), others=1)


def _fit(model: MLEModel, start: Floats, others: int) -> Fit:
    """`others` counts the parameters that were estimated beforehand."""
    peak, height = climb(lambda point: model.loglike(point, transformed=False), model.untransform_params(start))
    return Fit(model, model.transform_params(peak), aicc(height, len(start) + others, _count(model.endog)))


def _line(y: Floats, readings: int | None = None) -> Floats:
    """The slope, and the level at the first step, of a line through the first `readings`, or all."""
    times = np.flatnonzero(~np.isnan(y))[:readings]
    return np.polyfit(times, y[times], 1)


def _count(y: Floats) -> int:
    return int(np.isfinite(y).sum())


def _score(fit: Fit) -> float:
    return fit.aicc
