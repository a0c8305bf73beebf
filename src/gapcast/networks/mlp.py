"""A multilayer perceptron trained by the extended Kalman filter (EKF).

One tanh layer and a linear output. The flat weight vector holds each hidden unit's input weights and bias, then the
output weights and bias.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from gapcast.arrays import Floats, compiled
from gapcast.networks.autoregression import fit_autoregression
from gapcast.networks.training import LAGS, Network, inputs, stop_early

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
    covariance = INITIAL_VARIANCE * np.eye(len(weights))

    def epochs() -> Iterator[Network]:
        for _ in range(EPOCHS):
            order = rng.permutation(len(targets))
            ekf_epoch(weights, covariance, windows[order], targets[order], noise, PROCESS_NOISE)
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
    """One pass over the samples, updating the weights and their covariance in place."""
    jacobian, scratch = np.empty(len(weights)), np.empty(len(weights))
    for t in range(len(targets)):
        error = targets[t] - linearise(weights, windows[t], jacobian)
        kalman_update(weights, covariance, jacobian, error, noise, drift, scratch)


@compiled
def linearise(weights: Floats, window: Floats, jacobian: Floats) -> float:
    """Return the output, and write its derivative by each weight to `jacobian`."""
    lags = len(window)
    hidden = len(weights) // (lags + 2)
    output, jacobian[-1] = weights[-1], 1.0
    for unit in range(hidden):
        first, outgoing = unit * (lags + 1), hidden * (lags + 1) + unit
        drive = weights[first + lags]
        for j in range(lags):
            drive += weights[first + j] * window[j]
        activity = jacobian[outgoing] = np.tanh(drive)
        output += weights[outgoing] * activity
        slope = jacobian[first + lags] = weights[outgoing] * (1 - activity * activity)
        for j in range(lags):
            jacobian[first + j] = slope * window[j]
    return output


@compiled
def kalman_update(
    weights: Floats, covariance: Floats, jacobian: Floats, error: float, noise: float, drift: float, gain: Floats
) -> None:
    """K = P H' / (H P H' + R); w += K e; P += Q - K H P. `gain` is scratch space."""
    size = len(weights)
    np.dot(covariance, jacobian, gain)
    innovation = noise
    for i in range(size):
        innovation += jacobian[i] * gain[i]
    # Splitting the divisor between the two factors keeps P exactly symmetric.
    root = 1 / np.sqrt(innovation)
    for i in range(size):
        gain[i] *= root
        weights[i] += gain[i] * root * error
    for i in range(size):
        own = gain[i]
        for j in range(size):
            covariance[i, j] -= own * gain[j]
        covariance[i, i] += drift
