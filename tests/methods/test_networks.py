from functools import partial

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.signal import lfilter

from gapcast import datasets
from gapcast.forecasters.ensemble import train_members
from gapcast.networks import fir, mlp
from gapcast.networks.autoregression import fit_autoregression, train_autoregression
from gapcast.networks.training import LAGS, inputs, quick_tanh, stop_early
from gapcast.vectors import padded

FIR_SIZES = [(8, 4), (3, 1), (12, 12)]  # hidden units and output taps


def test_the_perceptrons_jacobian_matches_finite_differences():
    rng = np.random.default_rng(0)
    weights, window, jacobian = rng.normal(0, 0.4, 85), rng.standard_normal(12), np.empty(85)
    assert mlp.linearise(weights, window, jacobian) == pytest.approx(mlp.forward(weights, window[None])[0])
    np.testing.assert_allclose(jacobian, approx_fprime(weights, lambda w: mlp.forward(w, window[None])[0]), atol=1e-6)


def test_the_kalman_update_on_a_linear_model_is_recursive_least_squares():
    rng = np.random.default_rng(1)
    x, y = rng.standard_normal((40, 11)), rng.standard_normal(40)
    weights, covariance = np.zeros(11), padded(0.3 * np.eye(11))
    gain, spread = np.zeros((2, 16))
    for seen, row in enumerate(padded(x), start=1):
        mlp.kalman_update(weights, covariance, row, y[seen - 1] - row[:11] @ weights, 0.5, 0.0, gain, spread)
        exact = np.linalg.inv(np.eye(11) / 0.3 + x[:seen].T @ x[:seen] / 0.5)
        settled = covariance - np.outer(gain[:11], gain)
        np.testing.assert_allclose(np.tril(settled[:, :11]), np.tril(exact), atol=1e-12)
        np.testing.assert_allclose(weights, exact @ x[:seen].T @ y[:seen] / 0.5, atol=1e-12)


@pytest.mark.parametrize("hidden", [1, 6, 12])
def test_two_ekf_epochs_are_the_textbook_filter(hidden):
    rng = np.random.default_rng(4)
    z, weights = rng.standard_normal(60), rng.normal(0, 0.3, hidden * (LAGS + 2) + 1)
    covariance = 0.3 * np.eye(len(weights))
    ours, our_covariance = weights.copy(), padded(covariance)
    for _ in range(2):
        mlp.ekf_epoch(ours, our_covariance, inputs(z), z[LAGS:], 0.5, 1e-3)
        for window, target in zip(inputs(z), z[LAGS:], strict=True):
            jacobian = np.empty(len(weights))
            error = target - mlp.linearise(weights, window, jacobian)
            gain = covariance @ jacobian / (jacobian @ covariance @ jacobian + 0.5)
            weights += gain * error
            covariance += 1e-3 * np.eye(len(weights)) - np.outer(gain, jacobian @ covariance)
    np.testing.assert_allclose(ours, weights, atol=1e-9)


def random_fir(hidden):
    rng = np.random.default_rng(2)
    return padded(rng.normal(0, 0.3, (fir.ROWS, hidden))), rng.standard_normal(40)


@pytest.mark.parametrize(("hidden", "taps"), FIR_SIZES)
def test_at_a_small_rate_temporal_backpropagation_sums_to_the_gradient_by_finite_differences(hidden, taps):
    weights, z = random_fir(hidden)
    moved = weights.copy()
    fir.fir_epoch(moved, z, 1e-9, taps)

    def loss(flat):
        return 0.5 * np.sum((fir.forward(flat.reshape(weights.shape), inputs(z), taps) - z[LAGS:]) ** 2)

    np.testing.assert_allclose((weights - moved).ravel() / 1e-9, approx_fprime(weights.ravel(), loss), atol=1e-4)


@pytest.mark.parametrize(("hidden", "taps"), FIR_SIZES)
def test_a_fir_epoch_is_temporal_backpropagation_step_by_step(hidden, taps):
    ours, z = random_fir(hidden)
    weights = ours[:, :hidden].copy()
    incoming, bias, outgoing, last = np.split(weights, [LAGS + 1 - taps, LAGS + 2 - taps, -1])
    seen = np.lib.stride_tricks.sliding_window_view(z[:-1], len(incoming))
    activity, errors = [], np.zeros(taps)  # the latest error first
    for t in range(1 - taps, len(seen)):
        if len(activity) < len(seen):
            activity.append(np.tanh(seen[len(activity)] @ incoming + bias[0]))
        if t < 0:
            continue
        has_output = t + LAGS < len(z)
        error = 0.05 * (z[t + LAGS] - np.sum(outgoing * activity[t:]) - last[0, 0]) if has_output else 0.0
        errors = np.append(error, errors[:-1])
        delta = errors @ outgoing * (1 - activity[t] ** 2)
        incoming += np.outer(seen[t], delta)
        bias += delta
        if has_output:
            outgoing += error * np.array(activity[t:])
            last[0, 0] += error
    fir.fir_epoch(ours, z, 0.05, taps)
    np.testing.assert_allclose(ours, padded(weights), atol=1e-10)


def test_the_quick_tanh_is_tanh():
    x = np.append(np.linspace(-30, 30, 6001), [-1e300, 1e300])
    np.testing.assert_allclose([quick_tanh(value) for value in x], np.tanh(x), atol=2e-12, rtol=0)


@pytest.mark.parametrize(("hidden", "taps"), FIR_SIZES)
def test_both_of_the_fir_networks_layers_are_filters(hidden, taps):
    weights, z = random_fir(hidden)
    output = weights[-1, 0]
    for unit in weights.T:
        incoming, bias, outgoing = np.split(unit[:-1], [LAGS + 1 - taps, LAGS + 2 - taps])
        activity = np.tanh(lfilter(incoming[::-1], 1, z) + bias)
        output = output + lfilter(outgoing[::-1], 1, activity)
    np.testing.assert_allclose(fir.forward(weights, inputs(z), taps), output[LAGS - 1 : -1])


def test_the_autoregression_continues_a_sine():
    z = np.sin(np.arange(101) / 3) + 2
    assert fit_autoregression(z[:100])(z[None, 88:100])[0] == pytest.approx(z[100])


@pytest.mark.parametrize("train", [mlp.train_mlp, fir.train_fir])
def test_on_complete_mackey_glass_the_networks_beat_the_linear_autoregression(train):
    history, test = np.split(datasets.load("mackey-glass").to_numpy()[-2000:], [1600])
    network, line = (train_members(history, [history], t).predict(test)[:, 0] for t in (train, train_autoregression))
    assert np.mean((network - test) ** 2) < 0.2 * np.mean((line - test) ** 2)


def test_early_stopping_keeps_the_best_and_gives_up_after_its_patience():
    assert stop_early([5, 3, 4, 2, 6, 7, 0], float, patience=2) == 2


@pytest.mark.parametrize(
    ("train", "count"),
    [(partial(mlp.train_mlp, hidden=3), 3 * 14 + 1), (partial(fir.train_fir, hidden=5, output_taps=2), 5 * 15)],
)
def test_a_network_of_another_size_learns_a_sine(train, count):
    history, test = np.split(np.sin(np.arange(400) / 3), [350])
    members = train_members(history, [history], train, units=[2])
    assert np.count_nonzero(members.networks[0].args[0]) == count
    np.testing.assert_allclose(members.predict(test)[:, 0], test, atol=0.05)


@pytest.mark.parametrize(
    ("train", "size"),
    [(mlp.train_mlp, {"hidden": 0}), (fir.train_fir, {"hidden": 0}), (fir.train_fir, {"output_taps": 13})],
)
def test_an_impossible_size_is_refused(train, size):
    with pytest.raises(ValueError, match=f"{next(iter(size))} must be"):
        train(np.zeros(100), float, np.random.default_rng(0), **size)
