"""Forecast one series straight from its gappy history."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto import random_walk
from gapcast.tool.auto.estimate import UNBOUNDED, Bounds, Estimate
from gapcast.tool.auto.forecast.combination import combine
from gapcast.tool.auto.forecast.dissertation import ENSEMBLES, run_ensemble
from gapcast.tool.auto.forecast.own_method import run_own_method
from gapcast.tool.auto.forecast.shifts import at_present_level, under_new_schedules
from gapcast.tool.auto.periods import main_period
from gapcast.tool.auto.spikes import spike_train, widened

Forecaster = str | Callable[..., Any]


def forecast_series(
    y: Floats,
    horizon: int,
    *,
    level: float = 0.9,
    other_levels: Sequence[float] = (),
    bounds: Bounds = UNBOUNDED,
    periods: Sequence[float] = (),
    method: Forecaster = "auto",
    seed: int = 0,
) -> Estimate:
    """The median of the `horizon` steps after the end of y. A gap at the end only lengthens the lead.

    `periods` are hints, in steps, that are tested before use.
    """
    levels = (level, *other_levels)
    if callable(method):
        return run_own_method(y, horizon, method, levels=levels, bounds=bounds, period=main_period(periods), seed=seed)
    if method != "auto" and method not in ENSEMBLES:
        raise ValueError(f"unknown method {method!r}; give a function, or choose from auto, {', '.join(ENSEMBLES)}")
    calm = forecast_without_spikes(y, horizon, levels=levels, bounds=bounds, periods=periods, method=method, seed=seed)
    train = spike_train(y, calm.set_aside, periods, bounds)
    bands = {each: widened(calm.values, band, train, each, bounds) for each, band in calm.other_bands.items()}
    return replace(
        calm,
        lower=bands[level][0],
        upper=bands[level][1],
        other_bands={each: bands[each] for each in other_levels},
        spikes=train,
        error=calm.error + np.abs(train).sum() / max(len(train), 1),
    )


def forecast_without_spikes(
    y: Floats,
    horizon: int,
    *,
    levels: Sequence[float],
    bounds: Bounds,
    periods: Sequence[float],
    method: str = "auto",
    seed: int,
) -> Estimate:
    """The forecast of the ordinary readings, with a band at each of the `levels`."""
    trusted, glitches, doubts = at_present_level(y, periods)
    seen = np.flatnonzero(~np.isnan(trusted))
    future = len(y) + np.arange(horizon)
    if method == "auto" and random_walk.too_plain(trusted):
        last = np.full(horizon, trusted[seen[-1]])
        margins = {each: random_walk.margin(trusted, future, each) for each in levels}
        bands = {each: (last - margin, last + margin) for each, margin in margins.items()}
        estimate = Estimate(last, *bands[levels[0]], {"last value": 1.0}, other_bands=bands)
    else:
        estimate = _at_own_stride(trusted[seen[0] : seen[-1] + 1], future - seen[-1], levels, periods, method, seed)

    # A forecast held back by a bound takes its interval along, which would otherwise shrink to nothing there.
    values = np.clip(estimate.values, *bounds)
    scheduled = np.nan_to_num(under_new_schedules(y, future, periods) - values)
    down = np.minimum(values - estimate.values, 0) + np.minimum(scheduled.min(axis=0), min([0, *doubts]))
    up = np.maximum(values - estimate.values, 0) + np.maximum(scheduled.max(axis=0), max([0, *doubts]))
    bands = {
        each: (np.clip(lower + down, *bounds), np.clip(upper + up, *bounds))
        for each, (lower, upper) in estimate.other_bands.items()
    }
    lower, upper = bands[levels[0]]
    return replace(estimate, values=values, lower=lower, upper=upper, other_bands=bands, set_aside=glitches)


def _at_own_stride(
    y: Floats, leads: Ints, levels: Sequence[float], hints: Sequence[float], method: str, seed: int
) -> Estimate:
    """Readings that fall only on every k-th step say nothing of the steps between: forecast theirs, and interpolate."""
    stride = max(int(np.gcd.reduce(np.flatnonzero(~np.isnan(y)))), 1)
    coarse_leads = np.arange(max(leads[0] // stride, 1), -(-leads[-1] // stride) + 1)
    if method == "auto":
        coarse_hints = tuple(hint / stride for hint in hints if hint >= 2 * stride)
        coarse = combine(y[::stride], coarse_leads, levels, coarse_hints, seed)
    else:
        coarse = run_ensemble(y[::stride], coarse_leads, levels, method, seed)
    values = np.interp(leads, np.append(0, stride * coarse_leads), np.append(y[-1], coarse.values))

    def beside_values(edge: Floats) -> Floats:
        return values + np.interp(leads, stride * coarse_leads, edge - coarse.values)

    bands = {level: (beside_values(low), beside_values(high)) for level, (low, high) in coarse.other_bands.items()}
    lower, upper = bands[levels[0]]
    periods = tuple(stride * period for period in coarse.periods)
    return replace(coarse, values=values, lower=lower, upper=upper, other_bands=bands, periods=periods)
