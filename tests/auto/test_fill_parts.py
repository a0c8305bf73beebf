"""The default fill's parts against slow, obvious twins."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, optimize, signal

from gapcast.gaps import gap_lengths, hide
from gapcast.imputers.linear import linear
from gapcast.tool.auto.fill import multiscale_smoother as kalman
from gapcast.tool.auto.fill.analogues import analogues
from gapcast.tool.auto.fill.autoregression import conditional_mean, fit_autoregression
from gapcast.tool.auto.fill.holdout import deal_folds
from gapcast.tool.auto.fill.simulation import simulate_errors
from gapcast.tool.auto.fill.structural import structural
from gapcast.tool.auto.fill.weights import fit_weights, unseen_errors
from gapcast.tool.auto.periods import find_periods
from gapcast.tool.auto.random_walk import depth
from gapcast.tool.auto.scale import logarithm


def scattered(y, rate, seed=0):
    return np.where(np.random.default_rng(seed).random(len(y)) < rate, np.nan, y)


def joint_covariance(system, n, *, waves_only=False):
    angles = np.outer(np.arange(n), system.frequencies)
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(n, -1)
    z = np.hstack([np.full((n, len(system.decay) - waves.shape[1]), 0.0 if waves_only else 1.0), waves])
    covariance, state = np.empty((n, n)), system.start
    for s in range(n):
        for t in range(s, n):
            covariance[s, t] = covariance[t, s] = (z[t] * system.decay ** (t - s)) @ state @ z[s]
        state = np.outer(system.decay, system.decay) * state + system.shocks
    return covariance


@pytest.fixture
def small():
    y = scattered(np.sin(np.arange(60)) + np.random.default_rng(0).normal(size=60).cumsum() / 4, 0.3)
    y[:2] = y[-3:] = np.nan
    return y, structural(y, (6.3,))


@pytest.mark.parametrize("block", [7, 8192])
def test_smoother_equals_the_joint_gaussian(small, block, monkeypatch):
    monkeypatch.setattr(kalman, "BLOCK", block)
    y, model = small
    seen, covariance = ~np.isnan(y), joint_covariance(model.system, len(y))
    inverse = np.linalg.inv(covariance[seen][:, seen])
    gain = covariance[:, seen] @ inverse
    result = kalman.smooth(y, model.system)
    assert result.mean == pytest.approx(gain @ y[seen], abs=1e-6)
    assert result.variance == pytest.approx(np.diag(covariance - gain @ covariance[seen]), abs=1e-6)
    seasonal = joint_covariance(model.system, len(y), waves_only=True)[:, seen] @ inverse @ y[seen]
    assert result.seasonal == pytest.approx(seasonal, abs=1e-6)
    assert result.deviance == pytest.approx(y[seen] @ inverse @ y[seen] - np.linalg.slogdet(inverse)[1], abs=1e-5)


@pytest.mark.parametrize("block", [7, 8192])
def test_simulated_errors_have_the_joint_gaussians_covariance(small, block, monkeypatch):
    monkeypatch.setattr(kalman, "BLOCK", block)
    y, model = small
    gaps, joint = np.isnan(y), joint_covariance(model.system, len(y))
    expected = np.linalg.inv(np.linalg.inv(joint)[gaps][:, gaps])
    root = simulate_errors(y, model.system, np.eye(gaps.sum()))
    assert root @ root.T == pytest.approx(expected, abs=1e-6)


def test_gradient_equals_finite_differences(small):
    y, model = small
    result = kalman.smooth(y, model.system)
    gradient = np.tensordot(model.parts, result.information - result.squared_score, 3)
    numeric = optimize.approx_fprime(
        model.variances, lambda v: kalman.smooth(y, replace(model, variances=v).system).deviance, 1e-7
    )
    assert gradient == pytest.approx(numeric, rel=1e-3, abs=1e-3)


def test_autoregression_equals_the_joint_gaussian():
    whitener = np.array([1, -1.2, 0.6])
    truth = signal.lfilter([1], whitener, np.random.default_rng(0).normal(size=80))
    y = np.concatenate([truth[:2], scattered(truth[2:-2], 0.5), truth[-2:]])
    response = signal.lfilter([1], whitener, np.eye(400)[0])
    covariance, seen = linalg.toeplitz(np.correlate(response, response, "full")[399:479]), ~np.isnan(y)
    expected = covariance[:, seen] @ np.linalg.solve(covariance[seen][:, seen], y[seen])
    assert conditional_mean(y, linear(y), whitener) == pytest.approx(expected, abs=1e-8)


def test_stochastic_em_recovers_the_coefficients():
    rng = np.random.default_rng(0)
    y = scattered(signal.lfilter([1], [1, -1.2, 0.6], rng.normal(size=4000)), 0.4)
    assert fit_autoregression(y, linear(y), rounds=30, rng=rng)[:3] == pytest.approx([1, -1.2, 0.6], abs=0.06)


def test_analogues_restore_a_repeated_shape():
    truth = np.tile(np.random.default_rng(0).normal(size=37), 40)
    gap = np.arange(700, 720)
    y = hide(truth, gap)
    assert analogues(y, linear(y), gap, matches=10, ridge=1.0, span=20) == pytest.approx(truth[gap], abs=1e-6)


@pytest.mark.parametrize("margin", [0.25, -0.25])
def test_the_scale_returns_the_log_normal_mean(margin):
    scale = logarithm((-5.0, 6.0), margin).about(0.0)
    y = np.linspace(-1.5, 5, 9)
    assert scale.undo_gaussian(scale.apply(y), np.zeros(9))[0] == pytest.approx(y)
    draws = scale.undo_gaussian(np.random.default_rng(0).normal(0.3, 0.7, 200_000), np.zeros(1))[0]
    assert scale.undo_gaussian(np.array([0.3]), np.array([0.49]))[0] == pytest.approx(draws.mean(), abs=0.01)


def test_weights_approach_inverse_variances():
    errors = np.random.default_rng(0).normal(size=(50_000, 3)) * [1, 2, 2]
    table = fit_weights(["a", "b", "c"], errors, np.full(50_000, 0.5), np.ones(50_000))
    assert table[0] == pytest.approx([2 / 3, 1 / 6, 1 / 6], abs=0.01)


def test_a_fold_has_no_say_in_the_weights_that_score_it():
    errors, fold = np.random.default_rng(0).normal(size=(600, 2)), np.arange(600) % 6
    changed = errors.copy()
    changed[6::6, 0] *= 50
    first, second = (unseen_errors(["a", "b"], e, np.ones(600), np.ones(600), fold) for e in (errors, changed))
    assert first[0] == second[0]
    assert first[1] != second[1]


@pytest.mark.parametrize("kind", ["scatter", "outages"])
def test_each_reading_is_hidden_once_in_gaps_like_the_real_ones(kind):
    y = scattered(np.zeros(6000), 0.6) if kind == "scatter" else np.where(np.arange(6000) % 300 // 30 == 4, np.nan, 0)
    folds = deal_folds(y, gap_lengths(y), folds=6, rng=np.random.default_rng(0))
    assert np.array_equal(np.sort(np.concatenate(folds)), np.flatnonzero(~np.isnan(y)))
    held = np.concatenate([depth(hide(y, fold), fold) for fold in folds])
    assert np.median(held) == pytest.approx(np.median(depth(y, np.flatnonzero(np.isnan(y)))), rel=0.15)


@pytest.mark.parametrize(
    ("length", "periods", "hints"),
    [
        (2000, (24,), ()),
        (2000, (17.3,), (7, 24)),
        (3000, (24, 168), (24, 168, 8766)),
        (60, (12,), (12,)),
        (90_000, (24, 8766), (24, 168, 8766)),
    ],
)
def test_periods_are_found_and_false_hints_refused(length, periods, hints):
    rng, time = np.random.default_rng(1), np.arange(length)
    y = sum(np.sin(2 * np.pi * time / p) for p in periods) + 3 * time / length + 0.3 * rng.normal(size=length)
    assert find_periods(scattered(y, 0.3), hints) == pytest.approx(periods, rel=0.003)


@pytest.mark.parametrize("sums", [0, 1])
def test_noise_and_random_walks_rarely_have_periods(sums):
    series = np.random.default_rng(0).normal(size=(40, 600))
    assert sum(bool(find_periods(scattered(y, 0.2), (7, 24))) for y in (series.cumsum(axis=1) if sums else series)) <= 1


def test_a_year_is_found_in_few_cycles_around_a_long_hole():
    weather = signal.lfilter([0.3], [1, -0.8], np.random.default_rng(0).normal(size=2600))
    y = hide(np.sin(2 * np.pi * np.arange(2600) / 365.25) + weather, np.arange(500, 2200))
    assert find_periods(y, (7, 365.25)) == (365.25,)
