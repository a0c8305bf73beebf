"""Wan's finite impulse response (FIR) network, trained by temporal backpropagation.

Every connection, in both layers, is a tapped delay line. The weights are one array with a column per hidden unit:
INPUT_TAPS rows from the input (oldest first), a row of biases, OUTPUT_TAPS rows to the output (oldest first), and a
last row whose first entry is the output's bias.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapcast.arrays import Floats, compiled
from gapcast.networks.training import LAGS, Network, stop_early

HIDDEN = 8
OUTPUT_TAPS = 4
INPUT_TAPS = LAGS + 1 - OUTPUT_TAPS  # so that the two layers together see as far back as the MLP
OUTGOING = INPUT_TAPS + 1
RATE, RATE_HALVED_AFTER = 0.015, 10
EPOCHS, CHECK_EVERY, PATIENCE = 400, 10, 5


def train_fir(z: Floats, validation_error: Callable[[Network], float], rng: np.random.Generator) -> Network:
    """Train online, in time order, at a rate that falls with the epochs."""
    weights = rng.normal(0, 0.15, (OUTGOING + OUTPUT_TAPS + 1, HIDDEN))

    def checkpoints() -> Iterator[Network]:
        for epoch in range(EPOCHS):
            fir_epoch(weights, weights, z, RATE / (1 + epoch / RATE_HALVED_AFTER))
            if (epoch + 1) % CHECK_EVERY == 0:
                yield partial(forward, weights.copy())

    return stop_early(checkpoints(), validation_error, patience=PATIENCE)


def forward(weights: Floats, windows: Floats) -> Floats:
    activity = np.tanh(sliding_window_view(windows, INPUT_TAPS, axis=1) @ weights[:INPUT_TAPS] + weights[INPUT_TAPS])
    return activity.reshape(len(windows), -1) @ weights[OUTGOING:-1].ravel() + weights[-1, 0]


@compiled
def fir_epoch(weights: Floats, updated: Floats, z: Floats, rate: float) -> None:
    """One pass of temporal backpropagation on half the squared error, adding each step to `updated`.

    A hidden activity feeds OUTPUT_TAPS outputs, so its delta is those outputs' errors filtered backward through the
    taps, and its weights change once the last of them is known. Training passes the weights as `updated`; with another
    array the steps sum to the exact gradient.
    """
    outputs = len(z) - LAGS
    activity = np.empty((outputs + OUTPUT_TAPS - 1, HIDDEN))
    errors = np.zeros(outputs + 2 * (OUTPUT_TAPS - 1))  # zero before the first output and after the last
    work = np.empty(HIDDEN)
    for t in range(len(errors)):
        if t < len(activity):
            for unit in range(HIDDEN):
                work[unit] = weights[INPUT_TAPS, unit]
            for tap in range(INPUT_TAPS):
                value = z[t + tap]
                for unit in range(HIDDEN):
                    work[unit] += weights[tap, unit] * value
            for unit in range(HIDDEN):
                activity[t, unit] = quick_tanh(work[unit])
        oldest = t - OUTPUT_TAPS + 1
        if oldest < 0:
            continue
        if oldest < outputs:
            output = weights[-1, 0]
            for unit in range(HIDDEN):
                share = 0.0
                for tap in range(OUTPUT_TAPS):
                    share += weights[OUTGOING + tap, unit] * activity[oldest + tap, unit]
                output += share
            errors[t] = rate * (z[oldest + LAGS] - output)

        for unit in range(HIDDEN):
            filtered = 0.0
            for tap in range(OUTPUT_TAPS):
                filtered += weights[OUTGOING + tap, unit] * errors[t - tap]
            work[unit] = filtered * (1 - activity[oldest, unit] ** 2)
        for tap in range(INPUT_TAPS):
            value = z[oldest + tap]
            for unit in range(HIDDEN):
                updated[tap, unit] += work[unit] * value
        for unit in range(HIDDEN):
            updated[INPUT_TAPS, unit] += work[unit]
        if oldest < outputs:
            error = errors[t]
            updated[-1, 0] += error
            for tap in range(OUTPUT_TAPS):
                for unit in range(HIDDEN):
                    updated[OUTGOING + tap, unit] += error * activity[oldest + tap, unit]


@compiled
def quick_tanh(x: float) -> float:
    """tanh, to twelve places. Most drives are small, and there Lambert's continued fraction spares an exponential."""
    square = x * x
    if square > 1:
        return 1 - 2 / (np.exp(2 * x) + 1)
    above = 135135 + square * (17325 + square * (378 + square))
    return x * above / (135135 + square * (62370 + square * (3150 + square * 28)))
