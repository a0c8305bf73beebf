from functools import partial

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.signal import lfilter

from gapcast import datasets
from gapcast.forecasters.ensemble import train_members
from gapcast.networks import fir, mlp
from gapcast.networks.autoregression import fit_autoregression, train_autoregression
from gapcast.networks.training import LAGS, inputs, stop_early


def test_the_perceptrons_jacobian_matches_finite_differences():
    rng = np.random.default_rng(0)
    weights, window, jacobian = rng.normal(0, 0.4, 85), rng.standard_normal(12), np.empty(85)
    assert mlp.linearise(weights, window, jacobian) == pytest.approx(mlp.forward(weights, window[None])[0])
    np.testing.assert_allclose(jacobian, approx_fprime(weights, lambda w: mlp.forward(w, window[None])[0]), atol=1e-6)


def test_the_kalman_update_on_a_linear_model_is_recursive_least_squares():
    rng = np.random.default_rng(1)
    x, y = rng.standard_normal((40, 5)), rng.standard_normal(40)
    weights, covariance = np.zeros(5), 0.3 * np.eye(5)
    for seen in range(1, 41):
        row = x[seen - 1]
        mlp.kalman_update(weights, covariance, row, y[seen - 1] - row @ weights, 0.5, 0.0, np.empty(5))
        exact = np.linalg.inv(np.eye(5) / 0.3 + x[:seen].T @ x[:seen] / 0.5)
        np.testing.assert_allclose(covariance, exact, atol=1e-12)
        np.testing.assert_allclose(weights, exact @ x[:seen].T @ y[:seen] / 0.5, atol=1e-12)


def test_temporal_backpropagation_sums_to_the_gradient_by_finite_differences():
    rng = np.random.default_rng(2)
    weights, z = rng.normal(0, 0.3, (fir.OUTGOING + fir.OUTPUT_TAPS + 1, fir.HIDDEN)), rng.standard_normal(40)
    steps = np.zeros_like(weights)
    fir.fir_epoch(weights, steps, z, 1.0)

    def loss(flat):
        return 0.5 * np.sum((fir.forward(flat.reshape(weights.shape), inputs(z)) - z[LAGS:]) ** 2)

    np.testing.assert_allclose(-steps.ravel(), approx_fprime(weights.ravel(), loss), atol=1e-4)


def test_the_quick_tanh_is_tanh():
    x = np.linspace(-30, 30, 6001)
    np.testing.assert_allclose([fir.quick_tanh(value) for value in x], np.tanh(x), atol=2e-12)


def test_both_of_the_fir_networks_layers_are_filters():
    rng = np.random.default_rng(3)
    weights, z = rng.normal(0, 0.3, (fir.OUTGOING + fir.OUTPUT_TAPS + 1, fir.HIDDEN)), rng.standard_normal(60)
    output = weights[-1, 0]
    for unit in weights.T:
        activity = np.tanh(lfilter(unit[: fir.INPUT_TAPS][::-1], 1, z) + unit[fir.INPUT_TAPS])
        output = output + lfilter(unit[fir.OUTGOING : -1][::-1], 1, activity)
    np.testing.assert_allclose(fir.forward(weights, inputs(z)), output[LAGS - 1 : -1])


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
    assert members.networks[0].args[0].size == count
    np.testing.assert_allclose(members.predict(test)[:, 0], test, atol=0.05)


@pytest.mark.parametrize(
    ("train", "size"),
    [(mlp.train_mlp, {"hidden": 0}), (fir.train_fir, {"hidden": 0}), (fir.train_fir, {"output_taps": 13})],
)
def test_an_impossible_size_is_refused(train, size):
    with pytest.raises(ValueError, match=f"{next(iter(size))} must be"):
        train(np.zeros(100), float, np.random.default_rng(0), **size)
