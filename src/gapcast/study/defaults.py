"""`gapcast.fill` and `gapcast.forecast` as methods of a trial. Only a study that names one of them loads the tool."""

from typing import Any

import joblib
import pandas as pd

from gapcast.arrays import Floats
from gapcast.tool.api.filling import fill
from gapcast.tool.api.forecasting import forecast

LEVEL = 0.8  # from the first decile to the last


def default_fill(y: Floats, *, seed: int, period: int | None = None, together: bool = True) -> Any:
    if y.ndim == 1:
        return fill(y, level=LEVEL, period=period, seed=seed)
    with joblib.parallel_config(backend="sequential"):  # a trial has one core, as its rivals do
        return fill(pd.DataFrame(y), together=together, level=LEVEL, period=period, seed=seed)


def tool_forecast(method: str, y: Floats, horizon: int, *, seed: int, period: int | None = None) -> Any:
    return forecast(y, horizon, method=method, level=LEVEL, period=period, seed=seed)
