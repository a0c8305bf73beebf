"""The linear autoregression: the baseline that a network has to beat."""

from collections.abc import Callable

import numpy as np

from gapcast.arrays import Floats
from gapcast.networks.training import LAGS, Network, inputs


def fit_autoregression(z: Floats) -> Network:
    """Least squares on the last LAGS values and a constant."""
    windows = inputs(z)
    design = np.column_stack([windows, np.ones(len(windows))])
    coefficients = np.linalg.lstsq(design, z[LAGS:])[0]
    return lambda rows: rows @ coefficients[:-1] + coefficients[-1]


def train_autoregression(z: Floats, validation_error: Callable[[Network], float], rng: np.random.Generator) -> Network:
    """`fit_autoregression` in the form of the networks' trainers."""
    return fit_autoregression(z)
