"""The two trials by which methods are compared. Every notebook and every reader's benchmark shares them."""

import inspect
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.study.indices import corr
from gapcast.study.masks import hide_readings
from gapcast.study.record import Record
from gapcast.study.scores import Metric, Noted, scores
from gapcast.study.seeds import rng_for

Function = Callable[..., Any]
Row = dict[str, Any]


def fill_trial(
    series: Record,
    gaps: Function,
    rate: float,
    run: int,
    method: Function,
    seed: int,
    metric: Metric | None = None,
    timed: bool = False,
) -> Row:
    """Hide, fill, score. The mask depends on the case alone, so every method meets the same gaps."""
    gappy = mask_of(series, gaps, rate, run, seed)
    rng = rng_for(seed, "fill", series.name, rate, run)
    answer = answer_of(method, gappy.copy(), seed=rng, period=series.period, timed=timed)
    hidden = np.isnan(gappy) & ~np.isnan(series.values)  # a real gap has no truth
    truth = np.where(hidden, series.values, np.nan)
    row = scores(answer, truth, series.values, series.period, metric)
    return row | {"corr": corr(answer.values[hidden], truth[hidden])} | answer.notes


def mask_of(series: Record, gaps: Function, rate: float, run: int, seed: int) -> Floats:
    """The gappy series of one case of `fill_trial`."""
    return hide_readings(series.values, gaps, rate, rng_for(seed, "mask", series.name, rate, run))


def forecast_trial(
    series: Record,
    gaps: Function,
    rate: float,
    run: int,
    method: Function,
    seed: int,
    metric: Metric | None = None,
    timed: bool = False,
) -> Row:
    """Forecast from a gappy history. The runs take the series' origins in turn. A rate of 0 hides nothing."""
    origin = series.origins[run % len(series.origins)]
    history = series.values[:origin]
    truth = series.values[origin : origin + series.horizon]
    key = series.name, rate, run
    gappy = hide_readings(history, gaps, rate, rng_for(seed, "history", *key)) if rate else history.copy()
    rng = rng_for(seed, "forecast", *key)
    answer = answer_of(method, gappy, series.horizon, seed=rng, period=series.period, timed=timed)
    row = scores(answer, truth, history, series.period, metric)
    return {"origin": origin} | row | {"errors": np.abs(answer.values - truth)} | answer.notes


def answer_of(method: Function, *given: Any, seed: Seed, period: int | None, timed: bool = False) -> Noted:
    """A method that takes `period` is told it."""
    season = {"period": period} if "period" in inspect.signature(method).parameters else {}
    fresh = deepcopy(method)  # an object that remembered an earlier trial would know the values hidden in this one
    start = time.perf_counter()
    answer = fresh(*given, seed=seed, **season)
    seconds = time.perf_counter() - start
    noted = answer if isinstance(answer, Noted) else Noted(answer, {})
    return noted._replace(notes=noted.notes | {"seconds": seconds}) if timed else noted
