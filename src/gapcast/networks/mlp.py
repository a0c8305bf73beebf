"""A multilayer perceptron trained by the extended Kalman filter (EKF).

One tanh layer and a linear output. The flat weight vector holds each hidden unit's input weights and bias, then the
output weights and bias.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from gapcast.arrays import Floats, compiled
from gapcast.networks.autoregression import fit_autoregression
from gapcast.networks.training import LAGS, Network, inputs, quick_tanh, stop_early
from gapcast.vectors import LANES, aligned_zeros, load, padded, repeated, store, total

HIDDEN = 6
INITIAL_VARIANCE = 0.3  # P0
PROCESS_NOISE = 1e-8  # Q
LEAST_NOISE = 1e-4
EPOCHS, PATIENCE = 30, 3


def train_mlp(
    z: Floats, validation_error: Callable[[Network], float], rng: np.random.Generator, *, hidden: int = HIDDEN
) -> Network:
    """Train `hidden` units on shuffled windows. The measurement noise R is the autoregression's residual variance."""
    if hidden < 1:
        raise ValueError(f"hidden must be at least 1, not {hidden}")
    windows, targets = inputs(z), z[LAGS:]
    noise = max(float(np.var(targets - fit_autoregression(z)(windows))), LEAST_NOISE)
    weights = rng.normal(0, 1 / np.sqrt(LAGS), hidden * (LAGS + 2) + 1)
    covariance = padded(INITIAL_VARIANCE * np.eye(len(weights)))

    def epochs() -> Iterator[Network]:
        for _ in range(EPOCHS):
            order = rng.permutation(len(targets))
            ekf_epoch(weights, covariance, windows.take(order, axis=0), targets[order], noise, PROCESS_NOISE)
            yield partial(forward, weights.copy())

    return stop_early(epochs(), validation_error, patience=PATIENCE)


def forward(weights: Floats, windows: Floats) -> Floats:
    hidden = len(weights) // (windows.shape[1] + 2)
    layer = weights[: -hidden - 1].reshape(hidden, -1)
    return np.tanh(windows @ layer[:, :-1].T + layer[:, -1]) @ weights[-hidden - 1 : -1] + weights[-1]


@compiled
def ekf_epoch(
    weights: Floats, covariance: Floats, windows: Floats, targets: Floats, noise: float, drift: float
) -> None:
    """One pass over the samples, updating the weights and the lower half of their `padded` covariance in place."""
    width = covariance.shape[1]
    jacobian, gain, spread = aligned_zeros(width), aligned_zeros(width), aligned_zeros(width)
    for t in range(len(targets)):
        error = targets[t] - linearise(weights, windows[t], jacobian)
        kalman_update(weights, covariance, jacobian, error, noise, drift, gain, spread)
    for i in range(len(weights)):  # what the last step left to subtract
        for j in range(width):
            covariance[i, j] -= gain[i] * gain[j]


@compiled
def linearise(weights: Floats, window: Floats, jacobian: Floats) -> float:
    """Return the output, and write its derivative by each weight to `jacobian`."""
    hidden = len(weights) // (LAGS + 2)
    output = weights[-1]
    jacobian[len(weights) - 1] = 1.0
    for unit in range(hidden):
        first = unit * (LAGS + 1)
        outgoing = hidden * (LAGS + 1) + unit
        drive = weights[first + LAGS]
        for j in range(LAGS):
            drive += weights[first + j] * window[j]
        activity = quick_tanh(drive)
        output += weights[outgoing] * activity

        slope = weights[outgoing] * (1 - activity * activity)
        for j in range(LAGS):
            jacobian[first + j] = slope * window[j]
        jacobian[first + LAGS] = slope
        jacobian[outgoing] = activity
    return output


@compiled
def kalman_update(
    weights: Floats,
    covariance: Floats,
    jacobian: Floats,
    error: float,
    noise: float,
    drift: float,
    gain: Floats,
    spread: Floats,
) -> None:
    """K = P H' / (H P H' + R); w += K e; P += Q - K H P. `spread` is room for P H'.

    K H P = g g' for the `gain` g = P H' / sqrt(H P H' + R). Going through P is nearly all the work, so g g' is left
    for the next step to subtract, in the same pass that forms its own P H'. P is symmetric, so the pass takes each
    row only as far as the vector that holds its diagonal.
    """
    for i in range(len(weights)):
        own_gain, own_slope = gain[i], jacobian[i]
        diagonal = i // LANES
        products = repeated(0.0)
        for k in range(diagonal):
            entries = load(covariance, (i, k)) - own_gain * load(gain, k)
            store(covariance, (i, k), entries)
            products += entries * load(jacobian, k)
            store(spread, k, load(spread, k) + entries * own_slope)  # for their mirror images, above the diagonal
        entries = load(covariance, (i, diagonal)) - own_gain * load(gain, diagonal)
        store(covariance, (i, diagonal), entries)
        spread[i] = total(products + entries * load(jacobian, diagonal))
        covariance[i, i] += drift

    vectors = len(gain) // LANES
    products = repeated(0.0)
    for k in range(vectors):
        products += load(jacobian, k) * load(spread, k)
    shrink = 1 / np.sqrt(total(products) + noise)
    for k in range(vectors):
        store(gain, k, load(spread, k) * shrink)
    for i in range(len(weights)):
        weights[i] += gain[i] * (shrink * error)
