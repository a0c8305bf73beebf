"""The standard fills and forecasts that a new method is expected to meet. docs/methods.md gives their forms."""

from collections.abc import Callable
from functools import partial

from gapcast.arrays import Floats
from gapcast.study.rivals import models
from gapcast.study.rivals.predictions import Deciles, extrapolated, seasonal_naive, smoothed
from gapcast.study.rivals.seasons import stl_fill

FILLS: dict[str, Callable[..., Floats]] = {
    "kalman": partial(smoothed, models.structural),
    "arima": partial(smoothed, models.arima),
    "stl": stl_fill,
}
FORECASTS: dict[str, Callable[..., Deciles]] = {
    "seasonal-naive": seasonal_naive,
    "arima": partial(extrapolated, models.arima),
    "ets": partial(extrapolated, models.ets),
    "theta": partial(extrapolated, models.theta),
}
