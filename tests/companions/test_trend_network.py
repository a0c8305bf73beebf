from itertools import combinations

import numpy as np
import pytest

from gapcast.companions.trends.data import draw_trend
from gapcast.companions.trends.network import LOSSES, NETWORKS, TrendNetwork
from gapcast.companions.trends.small_networks import MLP

TIMES = np.arange(120.0)
TREND = 10 * np.sin(TIMES / 25)
NOISY = TREND + np.random.default_rng(0).normal(size=120)
each_network = pytest.mark.parametrize("network", NETWORKS)


@each_network
@pytest.mark.parametrize("loss", LOSSES[1:])
def test_robust_fits_ignore_outliers_that_drag_the_plain_fit(network, loss):
    spiked = NOISY + 30 * (TIMES % 10 == 5)
    robust, plain = (TrendNetwork(network=network, loss=each).fit(TIMES, spiked) for each in (loss, "plain"))
    assert np.mean((plain.predict(TIMES) - TREND) ** 2) > 5
    assert np.mean((robust.predict(TIMES) - TREND) ** 2) < 1
    assert robust.weights_[5::10].max() <= (0.1 + 1e-9 if loss == "lws" else 0)


@each_network
@pytest.mark.parametrize("code", [-9999, 1e30])
def test_the_default_loss_withstands_outliers_of_any_size(network, code):
    spiked = np.where(TIMES % 10 == 5, code, NOISY)
    assert np.mean((TrendNetwork(network=network).fit(TIMES, spiked).predict(TIMES) - TREND) ** 2) < 0.5


@each_network
@pytest.mark.parametrize("aitken", [False, True])
def test_final_weights_follow_the_ranks_of_the_final_residuals(network, aitken):
    sample = draw_trend("A")
    variance = sample.variance if aitken else np.ones(200)
    for loss, expected in [("lws", np.linspace(1, 0, 201)[:-1]), ("lts", np.repeat([1, 0], [160, 40]))]:
        fit = TrendNetwork(network=network, loss=loss).fit(sample.times, sample.contaminated, variance)
        order = np.argsort((sample.contaminated - fit.predict(sample.times)) ** 2 / variance)
        np.testing.assert_allclose(fit.weights_[order], expected)


def test_lts_keeps_the_subset_that_exhaustive_search_finds():
    times = np.arange(10.0)
    y = times + np.random.default_rng(0).normal(0, 0.1, 10) + 8 * np.isin(times, [3, 6])

    def error(rows):
        fit = TrendNetwork(loss="plain", units=2).fit(times[rows], y[rows])
        return np.sum((fit.predict(times[rows]) - y[rows]) ** 2)

    best = min(map(list, combinations(range(10), 8)), key=error)
    assert np.flatnonzero(TrendNetwork(loss="lts", units=2).fit(times, y).weights_).tolist() == best


@each_network
def test_backward_selection_keeps_the_stated_share(network):
    weights = TrendNetwork(network=network, loss="backward", keep=0.75).fit(TIMES, NOISY).weights_
    assert sorted(weights) == [0] * 30 + [1] * 90


@each_network
def test_aitken_model_trusts_the_precise_readings_whatever_the_unit_of_variance(network):
    variance = np.where(TIMES % 2, 25, 0.01)
    y = np.random.default_rng(0).normal(TREND, np.sqrt(variance))
    standard, aitken, rescaled = (
        TrendNetwork(network=network, loss="plain").fit(TIMES, y, v).predict(TIMES)
        for v in (None, variance, 1e6 * variance)
    )
    assert np.mean((aitken - TREND) ** 2) < np.mean((standard - TREND) ** 2) / 20
    np.testing.assert_allclose(rescaled, aitken, atol=1e-6)


def test_aitken_model_gains_what_a_weighted_mean_gains_over_a_plain_one(monkeypatch):
    monkeypatch.setattr("gapcast.companions.trends.small_networks.DECAY", 1e-9)
    variance = np.where(TIMES % 2, 9.0, 1.0)
    estimator = TrendNetwork(loss="plain", units=2)

    def expected_error(known):
        """The fit is linear in the readings, so each one's noise adds its own share."""
        fits = [estimator.fit(TIMES, noise, known).predict(TIMES) for noise in np.diag(np.sqrt(variance))]
        return np.sum(np.square(fits))

    gain = expected_error(None) / expected_error(variance)
    assert gain == pytest.approx(variance.mean() * np.mean(1 / variance), rel=0.002)


@each_network
@pytest.mark.parametrize("loss", LOSSES[1:])
def test_aitken_model_improves_a_robust_fit_that_leaves_it_room(network, loss):
    variance = np.where(TIMES % 4, 25, 0.01)
    spiked = np.random.default_rng(0).normal(TREND, np.sqrt(variance)) + 40 * (TIMES % 10 == 5)
    estimator = TrendNetwork(network=network, loss=loss)
    standard, aitken = (estimator.fit(TIMES, spiked, known).predict(TIMES) for known in (None, variance))
    assert np.mean((aitken - TREND) ** 2) < np.mean((standard - TREND) ** 2) / 4


@each_network
@pytest.mark.parametrize("loss", LOSSES)
def test_the_hardest_fits_do_not_hinge_on_the_last_bit(network, loss):
    for seed in range(4):
        sample, estimator = draw_trend("AB"[seed % 2], seed=seed), TrendNetwork(network=network, loss=loss)
        nudged = np.nextafter(sample.contaminated, sample.trend)
        first, second = (
            estimator.fit(sample.times, y, sample.variance).predict(sample.times) for y in (sample.contaminated, nudged)
        )
        np.testing.assert_allclose(first, second, atol=1e-5)


def test_an_outlier_with_a_huge_aitken_weight_leaves_the_mlp_stable():
    x = np.linspace(-1, 1, 200)
    for seed in range(40):
        sample = draw_trend("B", seed=seed)
        y, weights = (sample.contaminated - 20) / 15, sample.variance.mean() / sample.variance
        y[seed % 4] = 2
        first, second = (MLP(4).refit(x, values, weights) for values in (y, np.nextafter(y, 0)))
        np.testing.assert_allclose(first, second, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "variance", "message"),
    [
        ({"network": "cnn"}, None, "network must be one of mlp, rbf"),
        ({"keep": 80}, None, "keep == 80"),
        ({"units": 1}, None, "units == 1"),
        ({}, np.ones(3), "each of the 120 values"),
        ({}, np.zeros(120), "positive"),
    ],
)
def test_wrong_options_name_their_cause(options, variance, message):
    with pytest.raises(ValueError, match=message):
        TrendNetwork(**options).fit(TIMES, NOISY, variance)
