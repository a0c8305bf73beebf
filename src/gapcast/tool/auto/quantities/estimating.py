"""Fill and forecast a quantity: to the models' scale, through the models, and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

import numpy as np

from gapcast.tool.auto.estimate import Estimate
from gapcast.tool.auto.fill.default_fill import fill_series
from gapcast.tool.auto.fill.methods import Method
from gapcast.tool.auto.fill.stations import Run
from gapcast.tool.auto.fill.together import fill_together
from gapcast.tool.auto.forecast.default_forecast import Forecaster, forecast_series
from gapcast.tool.auto.quantities.chain import estimate_classes
from gapcast.tool.auto.quantities.classes import Classes
from gapcast.tool.auto.quantities.level import Quantity


def fill_quantity(quantity: Quantity, *, level: float = 0.9, method: Method = "auto", seed: int = 0) -> Estimate:
    y = quantity.readings
    if np.isnan(y).all():
        return Estimate(y, y, y)
    if method == "auto" and _has_no_order(quantity):
        return estimate_classes(quantity, [level], seed=seed)
    bounds, periods = quantity.model_bounds, quantity.periods
    return quantity.restore(
        fill_series(quantity.to_model(), level=level, bounds=bounds, periods=periods, method=method, seed=seed)
    )


def fill_quantities_together(
    quantities: Sequence[Quantity], *, level: float = 0.9, seed: int, run: Run
) -> list[Estimate]:
    """Empty columns, and classes with no order, neither help nor are helped."""
    joined = {
        i: each for i, each in enumerate(quantities) if not (np.isnan(each.readings).all() or _has_no_order(each))
    }
    estimates = {}
    if joined:
        table = np.column_stack([each.to_model() for each in joined.values()])
        bounds, periods = [each.model_bounds for each in joined.values()], quantities[0].periods
        filled = fill_together(table, level=level, bounds=bounds, periods=periods, seed=seed, run=run)
        places = list(joined)
        for i, estimate in zip(places, filled, strict=True):
            estimates[i] = replace(estimate, neighbours=tuple(places[other] for other in estimate.neighbours))
    return [
        each.restore(estimates[i]) if i in joined else fill_quantity(each, level=level, seed=seed)
        for i, each in enumerate(quantities)
    ]


def forecast_quantity(
    quantity: Quantity, *, horizon: int, levels: Sequence[float], method: Forecaster, seed: int
) -> Estimate:
    """The first of the `levels` is the interval's own."""
    future = np.full(horizon, np.nan)
    if np.isnan(quantity.readings).all():
        return Estimate(future, future, future)
    quantity = replace(quantity, readings=np.append(quantity.readings, future))
    if method == "auto" and _has_no_order(quantity):
        return estimate_classes(quantity, levels, horizon=horizon)
    estimate = forecast_series(
        quantity.to_model()[:-horizon],
        horizon,
        level=levels[0],
        other_levels=levels[1:],
        bounds=quantity.model_bounds,
        periods=quantity.periods,
        method=method,
        seed=seed,
    )
    return quantity.restore(estimate)


def _has_no_order(quantity: Quantity) -> TypeGuard[Classes]:
    """Between two codes a value is the chance of the higher. Among more, it means nothing."""
    return isinstance(quantity, Classes) and len(quantity.codes) > 2
