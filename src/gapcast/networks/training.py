"""What the networks share: their inputs, their tanh, and stopping on validation error."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapcast.arrays import Floats, compiled

LAGS = 12

Network = Callable[[Floats], Floats]  # rows of LAGS values, oldest first -> the value after each row
Trainer = Callable[[Floats, Callable[[Network], float], np.random.Generator], Network]


def inputs(z: Floats) -> Floats:
    """The window before each of z[LAGS:]."""
    return np.array(sliding_window_view(z[:-1], LAGS))


@compiled
def quick_tanh(x: Any) -> Any:
    """tanh of a number or a vector, to twelve places, with no branch and one division.

    Lambert's continued fraction gives tanh(x / 4) = odd / even, so exp(2 x) = (even + odd)^4 / (even - odd)^4.
    """
    quarter = min(max(x, -20.0), 20.0) * 0.25  # beyond 20, tanh is 1 to the last bit
    square = quarter * quarter
    fourth = square * square
    odd = quarter * ((135135 + 17325 * square) + fourth * (378 + square))
    even = (135135 + 62370 * square) + fourth * (3150 + 28 * square)
    rising, falling = even + odd, even - odd
    for _ in range(2):
        rising, falling = rising * rising, falling * falling
    return (rising - falling) / (rising + falling)


def stop_early(networks: Iterable[Network], validation_error: Callable[[Network], float], *, patience: int) -> Network:
    """The best of a training run's networks, giving up after `patience` in a row that are no better."""
    run = iter(networks)
    best = next(run)
    least, waited = validation_error(best), 0
    for network in run:
        error = validation_error(network)
        waited += 1
        if error < least:
            best, least, waited = network, error, 0
        if waited == patience:
            break
    return best
