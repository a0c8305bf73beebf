"""`gapcast.forecast`."""

from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd

from gapcast.tool.api.bounds import Bounds, Kinds
from gapcast.tool.api.columns import each_its_own
from gapcast.tool.api.grid import future_labels
from gapcast.tool.api.inputs import Values, check_count, check_level, prepare
from gapcast.tool.api.order import in_order
from gapcast.tool.api.placing import placed_columns, steps_ahead
from gapcast.tool.api.results import Forecast
from gapcast.tool.auto.forecast.default_forecast import Forecaster
from gapcast.tool.auto.quantities.estimating import forecast_quantity
from gapcast.tool.grid.layout import Data
from gapcast.tool.grid.moving import GivenStep

MAX_HORIZON = 100_000
FAN_LEVELS = (0.5, 0.8)


@overload
def forecast(
    y: Values,
    horizon: int,
    *,
    method: Forecaster = ...,
    level: float = ...,
    quantity: Kinds = ...,
    bounds: Bounds = ...,
    step: GivenStep | None = ...,
    period: float | None = ...,
    seed: int = ...,
) -> Forecast[np.ndarray]: ...
@overload
def forecast(
    y: Data,
    horizon: int,
    *,
    method: Forecaster = ...,
    level: float = ...,
    quantity: Kinds = ...,
    bounds: Bounds = ...,
    step: GivenStep | None = ...,
    period: float | None = ...,
    seed: int = ...,
) -> Forecast[Data]: ...
def forecast(
    y: pd.Series | pd.DataFrame | Values,
    horizon: int,
    *,
    method: Forecaster = "auto",
    level: float = 0.9,
    quantity: Kinds = "auto",
    bounds: Bounds = None,
    step: GivenStep | None = None,
    period: float | None = None,
    seed: int = 0,
) -> Forecast[Any]:
    """Forecast a series with gaps, or each column of a frame alone, with intervals.

    `y`, `level`, `quantity`, `bounds`, `step`, `period` and `seed` are as in `fill`, and so are the errors raised.

    Args:
        horizon: How many steps to forecast. They follow the last row, even if that row is empty.
        method: "auto" measures the candidates on the series' own past and combines them. "fi-gem" and "rmd-fse" run
            the dissertation's ensembles. A function gets the history, as an array with NaN, and the horizon, and
            returns that many values. It gets `seed` and `period` if it takes them.

    Returns:
        A `Forecast`, with `values`, `lower` and `upper`.
    """
    check_count("horizon", horizon, least=1, most=MAX_HORIZON)
    check_level(level)
    check_count("seed", seed, least=0)
    table = prepare(y, step=step, period=period, quantity=quantity, bounds=bounds, method=method, horizon=int(horizon))
    levels = [level, *(inner for inner in FAN_LEVELS if inner < level)]
    works = [
        partial(forecast_quantity, horizon=steps_ahead(axis, each), levels=levels, method=method, seed=seed)
        for axis, each in zip(table.axes, table.columns.values(), strict=True)
    ]
    columns = placed_columns(table, each_its_own(works, table), level)
    if method == "auto":
        columns = in_order(columns, forecasting=True)
    return Forecast(table, columns, future_labels(table.index, table.grid, horizon), level)
