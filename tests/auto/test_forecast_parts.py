"""The forecaster's numerics, each against a slow or independent twin."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from gapcast.tool.auto.forecast.analogues import share_leaves, weighted_medians
from gapcast.tool.auto.forecast.members import MEMBERS
from gapcast.tool.auto.forecast.plain import RECENCY, SMOOTHING, drift, theta
from gapcast.tool.auto.forecast.spread import measure_spread
from gapcast.tool.auto.forecast.task import Task, block_means
from gapcast.tool.auto.forecast.trend_filter import DAMPING, run_filter, structural
from gapcast.tool.auto.forecast.weights import fit_weights
from gapcast.tool.auto.periods import repeating_cycle
from gapcast.tool.auto.sampling import ladder, thin
from gapcast.tool.auto.scale import Scale, likeliest_margin
from gapcast.tool.auto.waves import choose_season


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", MEMBERS)
def test_no_member_sees_past_its_origin(name, rng):
    y = np.sin(np.arange(300) * np.pi / 6) + 0.2 * rng.standard_normal(300).cumsum()
    y[rng.random(300) < 0.3] = np.nan
    task = Task(y, np.flatnonzero(~np.isnan(y))[120:], np.array([1, 2, 13, 30]), (12.0,), cycle=12)
    member = MEMBERS[name][0]
    for row in (0, 30):
        changed = np.where(np.arange(300) > task.origins[row], 50 - y, y)
        np.testing.assert_allclose(member(replace(task, y=changed))[: row + 1], member(task)[: row + 1], atol=1e-12)


def test_the_filter_gives_the_conditional_mean_of_the_joint_gaussian(rng):
    n, frequency, noise, memory = 25, 0.13, 0.3, 0.6
    shocks, prior = rng.random(6), 5 * rng.random(6)
    y = rng.standard_normal(n)
    y[[3, 10, 11, 23]] = np.nan
    # The textbook form, in which the wave's two states rotate.
    cos, sin = np.cos(2 * np.pi * frequency), np.sin(2 * np.pi * frequency)
    shocks[5], prior[5] = shocks[4], prior[4]
    step = np.diag([1, 1, DAMPING, memory, cos, cos])
    step[0, 1:3], step[4, 5], step[5, 4] = 1, sin, -sin
    power = [np.linalg.matrix_power(step, k) for k in range(n + 1)]
    states = np.block([[power[t - s] * (s <= t) for s in range(n + 1)] for t in range(1, n + 1)])
    sources = np.diag(np.concatenate([prior, np.tile(shocks, n)]))
    seen = ~np.isnan(y)
    readings = (np.kron(np.eye(n), [1, 0, 0, 1, 1, 0]) @ states)[seen]
    joint = readings @ sources @ readings.T + noise * np.eye(seen.sum())
    expected = states[-6:] @ sources @ readings.T @ np.linalg.solve(joint, y[seen])
    filtered = run_filter(y, np.array([frequency]), noise, shocks, memory, prior, np.array([n - 1]))[1]
    np.testing.assert_allclose(filtered[0, :6], expected, atol=1e-9)


def test_the_season_is_recovered_beside_a_wandering_level(rng):
    t = np.arange(1000)
    season = np.sin(2 * np.pi * t / 50) + 0.5 * np.cos(2 * np.pi * 7 * t / 50)
    y = season + 0.1 * t + 0.05 * rng.standard_normal(1000).cumsum()
    y[rng.random(1000) < 0.3] = np.nan
    np.testing.assert_allclose(choose_season(y, (50.0,)).curve(1000), season, atol=0.1)


def test_monthly_sales_follow_the_count_of_working_days(rng):
    firsts = np.arange("2000-01", "2014-01", dtype="datetime64[M]").astype("datetime64[D]")
    days = np.busday_count(firsts[:-1], firsts[1:])
    y, future = days[:144] + 0.1 * rng.standard_normal(144), days[144:]
    by_month = np.resize(days[:144].reshape(-1, 12).mean(axis=0), len(future))  # the best that a season alone can do
    forecast = structural(Task(y, np.array([143]), np.arange(1, len(future) + 1), (12.0,)))[0]
    assert np.abs(forecast - future).mean() < 0.8 * np.abs(by_month - future).mean()


def test_block_means_match_slices(rng):
    x = rng.standard_normal(50)
    expected = [[x[t], x[t - 2 : t].mean(), x[t - 9 : t - 2].mean()] for t in (9, 49)]
    np.testing.assert_allclose(block_means(x, np.array([9, 49]), np.array([1, 3, 10])), expected)


def test_the_forest_finds_the_feature_that_matters(rng):
    features = rng.random((9, 1020))
    closeness = share_leaves(features, features[4, :1000, None].copy(), 30, rng.random(2**14))
    np.testing.assert_allclose(closeness.sum(axis=0), 30)
    assert np.abs(features[4, :1000] @ closeness / 30 - features[4, 1000:]).mean() < 0.06  # 0.25 by chance


def test_weighted_medians_match_numpy(rng):
    values, weights = rng.standard_normal(40), rng.random((40, 6)) * (rng.random((40, 6)) < 0.4)
    expected = [np.quantile(values, 0.5, weights=column, method="inverted_cdf") for column in weights.T]
    np.testing.assert_array_equal(weighted_medians(values, np.argsort(values), weights), expected)


def test_weights_reach_the_least_absolute_error(rng):
    errors = rng.laplace(size=(3, 2000)) * [[1], [2], [1]] + rng.standard_normal(2000)
    errors[2] += errors[1]
    weights = fit_weights(errors[:, :, None], np.arange(2000), np.array([1]), np.ones((1, 3)) / 3)[:, 0]
    best = optimize.minimize(
        lambda w: np.abs(w @ errors).mean(),
        np.ones(3) / 3,
        bounds=[(0, 1)] * 3,
        constraints=optimize.LinearConstraint(np.ones(3), 1, 1),
    )
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert np.abs(weights @ errors).mean() == pytest.approx(best.fun, rel=0.005)


@pytest.mark.parametrize("law", [stats.norm(), stats.expon(-np.log(2))])
def test_margins_are_the_quantiles_of_the_errors_and_grow_as_they_did(law, rng):
    leads = np.array([1, 4, 16])
    errors = law.rvs((20_000, 3), random_state=rng) * np.sqrt(leads)
    below, above = measure_spread(errors, np.arange(20_000), leads).margins(0.9, np.array([1, 16, 400]))
    np.testing.assert_allclose([-below, above], np.outer(law.ppf([0.05, 0.95]), [1, 4, 20]), rtol=0.07)


@pytest.mark.parametrize("bend", [0, 0.3, 25])
def test_a_scale_is_undone_inside_and_outside_the_readings(bend):
    scale, y = Scale(3.0, 2.0, bend, (0, 2)), np.linspace(-10, 30, 101)
    np.testing.assert_allclose(scale.undo(scale.apply(y)), y, atol=1e-10)


def test_the_scale_bends_for_proportional_changes_but_not_for_spikes(rng):
    walk = 0.1 * rng.standard_normal(1000).cumsum()
    growing, spiky = np.exp(walk), rng.standard_normal(1000) + 30 * (np.arange(1000) % 50 == 0)
    assert likeliest_margin(growing, np.abs(np.diff(growing))) in [(0.1, True), (0.04, True)]
    assert likeliest_margin(spiky, np.abs(np.diff(spiky))) != (0.04, True)


@pytest.mark.parametrize("top", [1, 2, 12, 13, 100_000])
def test_a_ladder_climbs_from_one_to_its_top(top):
    steps = ladder(top, 12)
    assert (steps[0], steps[-1], len(steps)) == (1, top, min(top, 12))
    assert (np.diff(steps) > 0).all()


def test_thinning_visits_every_phase_of_its_stride():
    assert len(set(thin(np.arange(2400), 100) % 24)) == 24


def test_theta_and_drift_equal_their_textbook_forms(rng):
    y = (0.3 + rng.standard_normal(40)).cumsum() + rng.standard_normal(40)
    leads = np.arange(1, 5)
    task, slope = Task(y, np.array([39]), leads), np.polyfit(np.arange(40), y, 1)[0]
    recency = 1 + RECENCY * np.linspace(-1, 1, len(y) + 1)[1:-1]
    np.testing.assert_allclose(drift(task)[0], y[-1] + leads * np.average(np.diff(y), weights=recency))
    fits = {gain: pd.Series(y).ewm(alpha=gain, adjust=False).mean().to_numpy() for gain in SMOOTHING}
    gain = min(fits, key=lambda gain: np.sum((y[1:] - fits[gain][:-1]) ** 2))
    expected = fits[gain][-1] + slope / 2 * (leads - 1 + 1 / gain - (1 - gain) ** 40 / gain)
    np.testing.assert_allclose(theta(task)[0], expected)


@pytest.mark.parametrize("sums", [0, 1])
def test_short_noise_and_random_walks_rarely_seem_to_repeat(sums, rng):
    series = rng.standard_normal((200, 18))
    assert np.mean([repeating_cycle(y, (12,)) > 0 for y in (series.cumsum(axis=1) if sums else series)]) < 0.06
