"""The forecasts that any other has to beat."""

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.forecasters.ensemble import Ensemble, train_members
from gapcast.imputers.linear import linear
from gapcast.networks.autoregression import train_autoregression


def last_value(y: Floats, horizon: int, *, seed: Seed = 0) -> Floats:
    return np.full(horizon, linear(y)[-1])


def autoregression(y: Floats, horizon: int, *, seed: Seed = 0) -> Floats:
    """The linear autoregression on the linear fill, in the place of an ensemble's networks."""
    return Ensemble(train_members(y, [linear(y)], train_autoregression, units=[1]), np.ones(1)).extrapolate(horizon)
