"""What the networks share: their inputs, and stopping on validation error."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapcast.arrays import Floats

LAGS = 12

Network = Callable[[Floats], Floats]  # rows of LAGS values, oldest first -> the value after each row
Trainer = Callable[[Floats, Callable[[Network], float], np.random.Generator], Network]


def inputs(z: Floats) -> Floats:
    """The window before each of z[LAGS:]."""
    return np.array(sliding_window_view(z[:-1], LAGS))


def stop_early(networks: Iterable[Network], validation_error: Callable[[Network], float], *, patience: int) -> Network:
    """The best of a training run's networks, giving up after `patience` in a row that are no better."""
    run = iter(networks)
    best = next(run)
    least, waited = validation_error(best), 0
    for network in run:
        error = validation_error(network)
        best, least, waited = (network, error, 0) if error < least else (best, least, waited + 1)
        if waited == patience:
            break
    return best
