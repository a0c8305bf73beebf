"""The two trials by which methods are compared. Every notebook and every reader's benchmark shares them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gapcast.arrays import Floats
from gapcast.study.indices import fill_scores
from gapcast.study.masks import hide_readings
from gapcast.study.record import Record
from gapcast.study.seeds import rng_for

Function = Callable[..., Any]
FIRST_ORIGIN = 0.7  # of the series' length
EXACT = 1e-12  # of the series' variance: what an exact answer scores, so that ratios of errors stay finite


class Noted(NamedTuple):
    """A method's answer, with facts about it that become columns of the trial's row."""

    values: Floats
    notes: dict[str, Any]


def fill_trial(series: Record, gaps: Function, rate: float, run: int, method: Function, seed: int) -> dict[str, Any]:
    """Hide, fill, score. The mask depends on the case alone, so every method meets the same gaps."""
    gappy = mask_of(series, gaps, rate, run, seed)
    filled, notes = _noted(method(gappy.copy(), seed=rng_for(seed, "fill", series.name, rate, run)))
    scores = fill_scores(filled, gappy, series.values)
    scores["mse"] = _above_zero(scores["mse"], series)
    return scores | notes


def mask_of(series: Record, gaps: Function, rate: float, run: int, seed: int) -> Floats:
    """The gappy series of one case of `fill_trial`."""
    return hide_readings(series.values, gaps, rate, rng_for(seed, "mask", series.name, rate, run))


def forecast_trial(
    series: Record, gaps: Function, rate: float, run: int, method: Function, seed: int, origins: int, horizon: int
) -> dict[str, Any]:
    """Forecast from a gappy history. A run is one of the origins, which are spread over the end of the series."""
    origin = _origin(series.values, run, origins, horizon)
    history = series.values[:origin]
    truth = series.values[origin : origin + horizon]
    gappy = hide_readings(history, gaps, rate, rng_for(seed, "history", series.name, rate, run))
    forecast, notes = _noted(method(gappy, horizon, seed=rng_for(seed, "forecast", series.name, rate, run)))
    errors = np.abs(forecast - truth)
    scored = ~np.isnan(truth)
    row = {"mse": _above_zero(np.mean(errors[scored] ** 2), series), "mae": np.mean(errors[scored])}
    if "lower" in notes:
        inside = (notes["lower"] <= truth) & (truth <= notes["upper"])
        row["covered"] = np.mean(inside[scored])
    return row | {"errors": errors}


def _origin(values: Floats, run: int, origins: int, horizon: int) -> int:
    """The first step to forecast. It is always a reading, and leaves room for the horizon."""
    readings = np.flatnonzero(~np.isnan(values[: len(values) - horizon + 1]))
    first, last = FIRST_ORIGIN * len(readings), len(readings) - 1
    place = np.interp(run, [0, max(origins - 1, 1)], [first, last])
    return readings[int(place)]


def _above_zero(mse: float, series: Record) -> float:
    return max(mse, EXACT * np.nanvar(series.values))


def _noted(answer: Floats | Noted) -> Noted:
    return answer if isinstance(answer, Noted) else Noted(answer, {})
