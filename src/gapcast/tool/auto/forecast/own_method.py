"""Somebody's own forecasting function, with intervals from its errors on the series' past."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gapcast.arrays import Floats
from gapcast.imputers.guard import call, name_of
from gapcast.tool.auto import random_walk
from gapcast.tool.auto.estimate import Band, Bounds, Estimate
from gapcast.tool.auto.forecast.spread import measure_spread
from gapcast.tool.auto.forecast.task import readings_at
from gapcast.tool.auto.sampling import ladder, testable_lead, thin
from gapcast.tool.auto.scale import Scale

MOST_ORIGINS = 40  # each costs a call of the function
MOST_LEADS = 12


def run_own_method(
    y: Floats,
    horizon: int,
    function: Callable[..., Any],
    *,
    levels: Sequence[float],
    bounds: Bounds,
    period: int | None,
    seed: int,
) -> Estimate:
    """`function(history, horizon)` gets the history with its gaps, and gives the `horizon` steps after its end."""
    name = name_of(function)

    def forecast(history: Floats, steps: int) -> Floats:
        return np.clip(call(function, name, history, steps, seed=seed, length=steps, period=period), *bounds)

    values = forecast(y, horizon)
    seen = np.flatnonzero(~np.isnan(y))
    future = len(y) + np.arange(horizon)
    leads = future - seen[-1]

    origins = thin(seen[len(seen) // 2 : -1], MOST_ORIGINS)
    tested = ladder(testable_lead(y, leads), MOST_LEADS)
    errors = readings_at(y, origins[:, None] + tested)
    bands: dict[float, Band] = {}
    if random_walk.too_plain(y) or np.isnan(errors).all():
        error = np.nan
        for level in levels:
            margin = random_walk.margin(y, future, level) + np.abs(values - y[seen[-1]])
            bands[level] = values - margin, values + margin
    else:
        errors -= [forecast(y[: origin + 1], int(tested[-1]))[tested - 1] for origin in origins]
        spread = measure_spread(errors, origins, tested)
        error = spread.mean_error(errors, tested, leads)
        bands = {level: spread.band(values, level, leads, Scale()) for level in levels}
    bands = {level: (np.clip(lower, *bounds), np.clip(upper, *bounds)) for level, (lower, upper) in bands.items()}
    lower, upper = bands.pop(levels[0])
    return Estimate(values, lower, upper, {name: 1.0}, error, other_bands=bands)
