"""A gap at the end of a record is a forecast, and one at its start is a forecast of the record read backwards.

The fill's models are judged between readings, where a trend hardly matters, so they cannot be trusted to carry one on.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg

from gapcast.arrays import Bools, Floats
from gapcast.gaps import hide
from gapcast.tool.auto import random_walk
from gapcast.tool.auto.estimate import Bounds, Estimate
from gapcast.tool.auto.expected import without_season
from gapcast.tool.auto.forecast.default_forecast import forecast_without_spikes
from gapcast.tool.auto.forecast.spread import SD_PER_MEAN_ERROR

SHORT_END = 2  # so near a reading the fill does as well, but for a trend, and a forecast would double its time
TREND_SHARE = 0.5  # of the variance about the season, that a straight line must explain


def with_ends_forecast(
    estimate: Estimate,
    y: Floats,
    *,
    level: float,
    bounds: Bounds,
    periods: Sequence[float],
    seed: int,
    informed: Bools | None = None,
    keep_values: bool = False,
) -> Estimate:
    """The ends take the forecast's interval and error and, if the series trends, its values.

    Otherwise they keep the fill's, which are means: a forecast of rain is a median, and adds up to nothing. At steps
    that neighbours have `informed`, the fill counts as a part of the record.
    """
    missing = np.isnan(y)
    if random_walk.too_plain(y) or not missing.any():
        return estimate
    values, lower, upper = estimate.values.copy(), estimate.lower.copy(), estimate.upper.copy()
    known = ~missing if informed is None else ~missing | informed
    share = 0.0
    errors, linear_errors = np.full(len(y), estimate.error), np.full(len(y), estimate.linear_error)
    for steps in (np.arange(len(y)), np.arange(len(y))[::-1]):
        record, end = np.split(steps, [np.flatnonzero(known[steps])[-1] + 1])
        if not len(end):
            continue
        history = y[record]
        beyond = np.flatnonzero(~np.isnan(history))[-1] + 1
        history[beyond:] = values[record[beyond:]]
        trending = _trends(hide(y, estimate.set_aside)[record], periods)
        # Beyond a wild reading even one step is in doubt.
        if len(end) <= SHORT_END and not trending and record[-1] not in estimate.set_aside:
            continue
        ahead = forecast_without_spikes(history, len(end), levels=[level], bounds=bounds, periods=periods, seed=seed)
        if trending and not keep_values:
            values[end] = ahead.values
            share += len(end) / np.count_nonzero(missing)
        lower[end] = np.minimum(ahead.lower, values[end])
        upper[end] = np.maximum(ahead.upper, values[end])
        errors[end] = _errors_at_an_end(values[end], ahead, estimate.error)
        linear_errors[end] = _errors_at_an_end(history[-1], ahead, estimate.linear_error)
    return replace(
        estimate,
        values=values,
        lower=lower,
        upper=upper,
        weights=_with_forecast(estimate.weights, share),
        error=_root_mean_square(errors[missing]),
        linear_error=_root_mean_square(linear_errors[missing]),
    )


def _errors_at_an_end(values: Floats, ahead: Estimate, between_readings: float) -> Floats:
    """Values err as the forecast does, and by their distance from it, but no less than they do between readings."""
    forecast_error = SD_PER_MEAN_ERROR * np.nan_to_num(ahead.error)
    return np.maximum(np.hypot(forecast_error, values - ahead.values), between_readings)


def _root_mean_square(errors: Floats) -> float:
    return float(linalg.norm(errors, check_finite=False) / np.sqrt(len(errors)))


def _trends(y: Floats, periods: Sequence[float]) -> bool:
    time = np.flatnonzero(~np.isnan(y))
    rest = without_season(y, periods)[time]
    # In units of the range, so that no square overflows.
    return bool(np.ptp(rest) and np.corrcoef(time, rest / np.ptp(rest))[0, 1] ** 2 > TREND_SHARE)


def _with_forecast(weights: dict[str, float], share: float) -> dict[str, float]:
    weights = {name: weight * (1 - share) for name, weight in weights.items()} | {"forecast": share}
    return {
        name: weights[name] for name in sorted(weights, key=weights.__getitem__, reverse=True) if weights[name] > 1e-9
    }
