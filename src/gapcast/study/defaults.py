"""What a benchmark takes from the tool: `fill`, `forecast`, and its way with pandas. It is loaded only for those."""

from typing import Any

import joblib
import pandas as pd

from gapcast.arrays import Floats, Seed
from gapcast.study.answers import filled_by
from gapcast.tool.api.filling import fill
from gapcast.tool.api.forecasting import forecast
from gapcast.tool.api.inputs import prepare

LEVEL = 0.8  # from the first decile to the last


def default_fill(y: Floats, *, seed: int, period: int | None = None, together: bool = True) -> Any:
    if y.ndim == 1:
        return fill(y, level=LEVEL, period=period, seed=seed)
    table = pd.DataFrame(y)
    table.attrs["own_steps"] = dict.fromkeys(table, False)  # every gap is to be filled
    with joblib.parallel_config(backend="sequential"):  # a trial has one core, as its rivals do
        return fill(table, together=together, level=LEVEL, period=period, seed=seed)


def default_imputer(y: Floats, *, seed: Seed = 0) -> Floats:
    """Only the values, as the ensembles take a fill."""
    return filled_by(default_fill, "auto", y, seed=seed).values


def tool_forecast(method: str, y: Floats, horizon: int, *, seed: int, period: int | None = None) -> Any:
    return forecast(y, horizon, method=method, level=LEVEL, period=period, seed=seed)


def on_grid(given: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """As `gapcast.fill` reads it: a column for each series, and a row for each step, even one that was left out."""
    table = prepare(given, step=None, quantity="level")
    return table.like_given(list(table.readings), table.index)
