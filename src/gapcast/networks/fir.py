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


def train_fir(
    z: Floats,
    validation_error: Callable[[Network], float],
    rng: np.random.Generator,
    *,
    hidden: int = HIDDEN,
    output_taps: int = OUTPUT_TAPS,
) -> Network:
    """Train online, in time order, at a rate that falls with the epochs.

    Each of the `hidden` units has `output_taps` taps to the output, and LAGS + 1 - output_taps from the input.
    """
    if hidden < 1:
        raise ValueError(f"hidden must be at least 1, not {hidden}")
    if not 1 <= output_taps <= LAGS:
        raise ValueError(f"output_taps must be from 1 to {LAGS}, not {output_taps}")
    weights = rng.normal(0, 0.15, (LAGS + 3, hidden))

    def checkpoints() -> Iterator[Network]:
        for epoch in range(EPOCHS):
            fir_epoch(weights, weights, z, RATE / (1 + epoch / RATE_HALVED_AFTER), output_taps)
            if (epoch + 1) % CHECK_EVERY == 0:
                yield partial(forward, weights.copy(), output_taps=output_taps)

    return stop_early(checkpoints(), validation_error, patience=PATIENCE)


def forward(weights: Floats, windows: Floats, output_taps: int = OUTPUT_TAPS) -> Floats:
    input_taps = LAGS + 1 - output_taps
    outgoing = input_taps + 1
    activity = np.tanh(sliding_window_view(windows, input_taps, axis=1) @ weights[:input_taps] + weights[input_taps])
    return activity.reshape(len(windows), -1) @ weights[outgoing:-1].ravel() + weights[-1, 0]


@compiled
def fir_epoch(weights: Floats, updated: Floats, z: Floats, rate: float, output_taps: int = OUTPUT_TAPS) -> None:
    """One pass of temporal backpropagation on half the squared error, adding each step to `updated`.

    A hidden activity feeds output_taps outputs, so its delta is those outputs' errors filtered backward through the
    taps, and its weights change once the last of them is known. Training passes the weights as `updated`; with another
    array the steps sum to the exact gradient.
    """
    hidden = weights.shape[1]
    input_taps = LAGS + 1 - output_taps
    outgoing = input_taps + 1
    outputs = len(z) - LAGS
    activity = np.empty((outputs + output_taps - 1, hidden))
    errors = np.zeros(outputs + 2 * (output_taps - 1))  # zero before the first output and after the last
    work = np.empty(hidden)
    for t in range(len(errors)):
        if t < len(activity):
            for unit in range(hidden):
                work[unit] = weights[input_taps, unit]
            for tap in range(input_taps):
                value = z[t + tap]
                for unit in range(hidden):
                    work[unit] += weights[tap, unit] * value
            for unit in range(hidden):
                activity[t, unit] = quick_tanh(work[unit])
        oldest = t - output_taps + 1
        if oldest < 0:
            continue
        if oldest < outputs:
            output = weights[-1, 0]
            for unit in range(hidden):
                share = 0.0
                for tap in range(output_taps):
                    share += weights[outgoing + tap, unit] * activity[oldest + tap, unit]
                output += share
            errors[t] = rate * (z[oldest + LAGS] - output)

        for unit in range(hidden):
            filtered = 0.0
            for tap in range(output_taps):
                filtered += weights[outgoing + tap, unit] * errors[t - tap]
            work[unit] = filtered * (1 - activity[oldest, unit] ** 2)
        for tap in range(input_taps):
            value = z[oldest + tap]
            for unit in range(hidden):
                updated[tap, unit] += work[unit] * value
        for unit in range(hidden):
            updated[input_taps, unit] += work[unit]
        if oldest < outputs:
            error = errors[t]
            updated[-1, 0] += error
            for tap in range(output_taps):
                for unit in range(hidden):
                    updated[outgoing + tap, unit] += error * activity[oldest + tap, unit]


@compiled
def quick_tanh(x: float) -> float:
    """tanh, to twelve places. Most drives are small, and there Lambert's continued fraction spares an exponential."""
    square = x * x
    if square > 1:
        return 1 - 2 / (np.exp(2 * x) + 1)
    above = 135135 + square * (17325 + square * (378 + square))
    return x * above / (135135 + square * (62370 + square * (3150 + square * 28)))
