"""The forecasts that any other has to beat, and the guard on a reader's own."""

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.forecasters.ensemble import Ensemble, train_members
from gapcast.imputers.guard import call
from gapcast.imputers.linear import linear
from gapcast.networks.autoregression import train_autoregression
from gapcast.study.experiments import Function


def last_value(y: Floats, horizon: int, *, seed: Seed = 0) -> Floats:
    return np.full(horizon, linear(y)[-1])


def autoregression(y: Floats, horizon: int, *, seed: Seed = 0) -> Floats:
    """The linear autoregression on the linear fill, in the place of an ensemble's networks."""
    return Ensemble(train_members(y, [linear(y)], train_autoregression, units=[1]), np.ones(1)).extrapolate(horizon)


def guarded_forecast(function: Function, name: str, y: Floats, horizon: int, *, seed: Seed = 0) -> Floats:
    return call(function, name, y, horizon, seed=seed, length=horizon)
