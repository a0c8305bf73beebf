"""Forecast one series straight from its gappy history."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.auto.forecast.combination import combine
from gapcast.auto.forecast.dissertation import ENSEMBLES, run_ensemble
from gapcast.auto.forecast.outlook import Outlook
from gapcast.auto.forecast.spread import Spread
from gapcast.auto.scale import Warp

FEWEST_READINGS = 6


def forecast_series(
    y: Floats,
    horizon: int,
    *,
    level: float = 0.9,
    bounds: tuple[float, float] = (-np.inf, np.inf),
    periods: Sequence[float] = (),
    method: str = "auto",
    seed: int = 0,
) -> Outlook:
    """The `horizon` steps after the end of y. A gap at the end only lengthens the lead from the last reading.

    `periods` are hints, in steps, that are tested before use.
    """
    seen = np.flatnonzero(~np.isnan(y))
    history, leads = y[seen[0] : seen[-1] + 1], np.arange(horizon) + len(y) - seen[-1]
    if method != "auto" and method not in ENSEMBLES:
        raise ValueError(f"unknown method {method!r}; choose from auto, {', '.join(ENSEMBLES)}")
    if method == "auto" and (len(seen) < FEWEST_READINGS or np.nanmin(history) == np.nanmax(history)):
        outlook = _random_walk(y[seen], seen, leads)
    else:
        outlook = _at_own_stride(history, leads, periods, method, seed)
    return replace(outlook, level=level, bounds=bounds)


def _at_own_stride(y: Floats, leads: Ints, hints: Sequence[float], method: str, seed: int) -> Outlook:
    """Readings that fall only on every k-th step say nothing of the steps between: forecast theirs, and interpolate."""
    stride = max(int(np.gcd.reduce(np.flatnonzero(~np.isnan(y)))), 1)
    coarse = np.arange(max(leads[0] // stride, 1), -(-leads[-1] // stride) + 1)
    if method == "auto":
        outlook = combine(y[::stride], coarse, tuple(hint / stride for hint in hints if hint >= 2 * stride), seed)
    else:
        outlook = run_ensemble(y[::stride], coarse, method, seed)
    return replace(
        outlook,
        leads=leads,
        centre=np.interp(leads, np.append(0, stride * coarse), np.append(outlook.warp.apply(y[-1:]), outlook.centre)),
        spread=replace(outlook.spread, leads=stride * outlook.spread.leads),
        periods=tuple(stride * period for period in outlook.periods),
    )


def _random_walk(readings: Floats, times: Ints, leads: Ints) -> Outlook:
    """Repeat the last reading. A lone reading says nothing of the spread, so its own size stands in for a step."""
    steps = np.diff(readings) / np.sqrt(np.diff(times)) if len(readings) > 1 else np.array([readings[0] or 1.0])
    spread = Spread(np.array([1]), np.append(steps, -steps)[:, None], np.array([float(len(steps))]))
    return Outlook(leads, np.full(len(leads), readings[-1]), spread, Warp(0.0, 1.0), {"last value": 1.0})
