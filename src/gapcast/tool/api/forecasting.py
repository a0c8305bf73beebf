"""`gapcast.forecast`."""

from typing import Any, overload

import numpy as np
import pandas as pd

from gapcast.tool.api.bounds import Bounds, Kinds
from gapcast.tool.api.columns import each_column
from gapcast.tool.api.grid import future_labels
from gapcast.tool.api.inputs import Values, check_count, check_level, prepare
from gapcast.tool.api.results import Forecast
from gapcast.tool.api.summary import Column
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
    method: str = ...,
    level: float = ...,
    quantity: Kinds = ...,
    bounds: Bounds = ...,
    step: GivenStep | None = ...,
    seed: int = ...,
) -> Forecast[np.ndarray]: ...
@overload
def forecast(
    y: Data,
    horizon: int,
    *,
    method: str = ...,
    level: float = ...,
    quantity: Kinds = ...,
    bounds: Bounds = ...,
    step: GivenStep | None = ...,
    seed: int = ...,
) -> Forecast[Data]: ...
def forecast(
    y: pd.Series | pd.DataFrame | Values,
    horizon: int,
    *,
    method: str = "auto",
    level: float = 0.9,
    quantity: Kinds = "auto",
    bounds: Bounds = None,
    step: GivenStep | None = None,
    seed: int = 0,
) -> Forecast[Any]:
    """Forecast a series with gaps, or each column of a frame alone, with intervals.

    `y`, `level`, `quantity`, `bounds`, `step` and `seed` are as in `fill`, and so are the errors raised.

    Args:
        horizon: How many steps to forecast. They follow the last row, even if that row is empty.
        method: "auto" measures the candidates on the series' own past and combines them. "fi-gem" and "rmd-fse" run
            the dissertation's ensembles.
    """
    check_count("horizon", horizon, least=1, most=MAX_HORIZON)
    check_level(level)
    check_count("seed", seed, least=0)
    table = prepare(y, step=step, quantity=quantity, bounds=bounds)
    future = future_labels(table.index, table.grid, horizon)
    levels = [level, *(inner for inner in FAN_LEVELS if inner < level)]
    estimates = each_column(forecast_quantity, table, horizon=int(horizon), levels=levels, method=method, seed=seed)
    columns = list(map(Column, table.columns, table.columns.values(), estimates))
    return Forecast(table, columns, future, level)
