"""Forecast one series straight from its gappy history."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto import random_walk
from gapcast.tool.auto.estimate import UNBOUNDED, Bounds, Estimate
from gapcast.tool.auto.fill.methods import Method
from gapcast.tool.auto.forecast.combination import combine
from gapcast.tool.auto.forecast.dissertation import ENSEMBLES, run_ensemble
from gapcast.tool.auto.forecast.own_method import run_own_method
from gapcast.tool.auto.forecast.shifts import at_present_level


def forecast_series(
    y: Floats,
    horizon: int,
    *,
    level: float = 0.9,
    other_levels: Sequence[float] = (),
    bounds: Bounds = UNBOUNDED,
    periods: Sequence[float] = (),
    method: Method = "auto",
    seed: int = 0,
) -> Estimate:
    """The median of the `horizon` steps after the end of y. A gap at the end only lengthens the lead.

    `periods` are hints, in steps, that are tested before use.
    """
    if callable(method):
        return run_own_method(y, horizon, method, levels=(level, *other_levels), bounds=bounds, seed=seed)
    if method != "auto" and method not in ENSEMBLES:
        raise ValueError(f"unknown method {method!r}; give a function, or choose from auto, {', '.join(ENSEMBLES)}")
    y, glitches, doubts = at_present_level(y, periods)
    seen = np.flatnonzero(~np.isnan(y))
    future = len(y) + np.arange(horizon)
    levels = (level, *other_levels)
    if method == "auto" and random_walk.too_plain(y):
        last = np.full(horizon, y[seen[-1]])
        margins = {each: random_walk.margin(y, future, each) for each in levels}
        bands = {each: (last - margin, last + margin) for each, margin in margins.items()}
        estimate = Estimate(last, *bands[level], {"last value": 1.0}, other_bands=bands)
    else:
        estimate = _at_own_stride(y[seen[0] : seen[-1] + 1], future - seen[-1], levels, periods, method, seed)
    # A forecast held back by a bound takes its interval along, which would otherwise shrink to nothing there.
    values = np.clip(estimate.values, *bounds)
    down = np.minimum(values - estimate.values, 0) + min([0, *doubts])
    up = np.maximum(values - estimate.values, 0) + max([0, *doubts])
    bands = {
        each: (np.clip(lower + down, *bounds), np.clip(upper + up, *bounds))
        for each, (lower, upper) in estimate.other_bands.items()
    }
    lower, upper = bands[level]
    bands = {each: bands[each] for each in other_levels}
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
