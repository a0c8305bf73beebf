"""Wan's finite impulse response (FIR) network, trained by temporal backpropagation.

Every connection, in both layers, is a tapped delay line. The weights are one array with a column per hidden unit:
a row for each tap from the input (oldest first), a row of biases, a row for each tap to the output (oldest first), and
a last row whose first entry is the output's bias. The kernels take eight units at a time, so the array is `padded` with
units whose weights are zero, and stay so.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from gapcast.arrays import Floats, compiled
from gapcast.networks.training import LAGS, Network, quick_tanh, stop_early
from gapcast.vectors import LANES, aligned_zeros, load, padded, repeated, store, total

HIDDEN = 8
OUTPUT_TAPS = 4
INPUT_TAPS = LAGS + 1 - OUTPUT_TAPS  # so that the two layers together see as far back as the MLP
ROWS = LAGS + 3  # the taps of both layers, and the two biases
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
    weights = padded(rng.normal(0, 0.15, (ROWS, hidden)))

    def checkpoints() -> Iterator[Network]:
        for epoch in range(EPOCHS):
            rate = RATE / (1 + epoch / RATE_HALVED_AFTER)
            fir_epoch(weights, z, rate, output_taps)
            if (epoch + 1) % CHECK_EVERY == 0:
                yield partial(forward, weights.copy(), output_taps=output_taps)

    return stop_early(checkpoints(), validation_error, patience=PATIENCE)


def forward(weights: Floats, windows: Floats, output_taps: int) -> Floats:
    """The value after each window of LAGS values."""
    end_to_end = np.ascontiguousarray(windows, dtype=float).reshape(len(windows) * LAGS)
    return _forward(weights, end_to_end, output_taps)


@compiled
def _forward(weights: Floats, values: Floats, output_taps: int) -> Floats:
    input_taps = LAGS + 1 - output_taps
    outputs = np.empty(len(values) // LAGS)
    for row in range(len(outputs)):
        shares = repeated(0.0)
        for units in range(weights.shape[1] // LANES):
            for tap in range(output_taps):
                activity = quick_tanh(_drive(weights, units, values, row * LAGS + tap, input_taps))
                shares += load(weights, (input_taps + 1 + tap, units)) * activity
        outputs[row] = weights[-1, 0] + total(shares)
    return outputs


@compiled
def fir_epoch(weights: Floats, z: Floats, rate: float, output_taps: int) -> None:
    """One pass of temporal backpropagation on half the squared error, changing the weights in place.

    A hidden activity feeds `output_taps` outputs, so its delta is those outputs' errors filtered backward through the
    taps, and its weights change once the last of them is known.
    """
    input_taps = LAGS + 1 - output_taps
    outgoing = input_taps + 1  # the first row of the taps to the output
    groups = weights.shape[1] // LANES
    outputs = len(z) - LAGS
    steps = outputs + output_taps - 1
    activity = aligned_zeros(steps * groups * LANES).reshape(steps, groups * LANES)
    errors = np.zeros(steps + output_taps - 1)  # times the rate, each at the time of its output's newest activity
    for t in range(output_taps):
        for units in range(groups):
            store(activity, (t, units), quick_tanh(_drive(weights, units, z, t, input_taps)))

    for t in range(steps):
        newest = t + output_taps - 1
        # 1. The error of the output that the activities from t to the newest feed.
        error = 0.0
        if t < outputs:
            shares = repeated(0.0)
            for units in range(groups):
                for tap in range(output_taps):
                    shares += load(weights, (outgoing + tap, units)) * load(activity, (t + tap, units))
            error = rate * (z[t + LAGS] - weights[-1, 0] - total(shares))
        errors[newest] = error

        for units in range(groups):
            # 2. The delta of the activity at t, which has now fed all its outputs.
            filtered = repeated(0.0)
            for tap in range(output_taps - 1, 0, -1):
                filtered += load(weights, (outgoing + tap, units)) * errors[newest - tap]
            filtered += load(weights, (outgoing, units)) * error
            oldest = load(activity, (t, units))
            delta = filtered * (1 - oldest * oldest)

            # 3. The next activity. Step 4 will add delta * overlap to its drive: adding that here spares the wait.
            if newest + 1 < steps:
                overlap = 1.0  # the bias's input is always 1
                for tap in range(input_taps):
                    overlap += z[t + tap] * z[newest + 1 + tap]
                drive = _drive(weights, units, z, newest + 1, input_taps) + delta * overlap
                store(activity, (newest + 1, units), quick_tanh(drive))

            # 4. The weights.
            for tap in range(input_taps):
                _add(weights, tap, units, delta * z[t + tap])
            _add(weights, input_taps, units, delta)
            if t < outputs:
                for tap in range(output_taps):
                    _add(weights, outgoing + tap, units, error * load(activity, (t + tap, units)))
        weights[-1, 0] += error


@compiled
def _drive(weights: Floats, units: int, z: Floats, first: int, input_taps: int) -> Any:
    """What enters the tanh of eight hidden units, whose oldest input is z[first]."""
    drive = load(weights, (input_taps, units))
    for tap in range(input_taps):
        drive += load(weights, (tap, units)) * z[first + tap]
    return drive


@compiled
def _add(weights: Floats, row: int, units: int, step: Any) -> None:
    store(weights, (row, units), load(weights, (row, units)) + step)
