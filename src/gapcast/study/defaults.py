"""The tool's fill and forecasts, as methods of a trial. Only a study that names one of them loads the tool."""

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.study.experiments import Noted
from gapcast.tool.auto.fill.default_fill import fill_series
from gapcast.tool.auto.forecast.default_forecast import forecast_series

LEVEL = 0.8


def default_fill(y: Floats, *, seed: Seed = 0) -> Floats:
    return fill_series(y, seed=_number(seed)).values


def forecast_by(method: str, y: Floats, horizon: int, *, seed: Seed = 0) -> Noted:
    outlook = forecast_series(y, horizon, level=LEVEL, method=method, seed=_number(seed))
    return Noted(outlook.values, {"lower": outlook.lower, "upper": outlook.upper})


def _number(seed: Seed) -> int:
    return int(np.random.default_rng(seed).integers(2**31))
