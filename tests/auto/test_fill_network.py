"""Filling the stations of a network together."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from gapcast.tool.auto.fill import kriging
from gapcast.tool.auto.fill.boosting import foretell
from gapcast.tool.auto.fill.default_fill import fill_series
from gapcast.tool.auto.fill.holdout import copy_gaps
from gapcast.tool.auto.fill.stations import krige
from gapcast.tool.auto.fill.together import fill_together
from gapcast.tool.auto.sampling import STRETCH

NAN = np.nan


def stations(steps, count, rng):
    """Shared weather, a slow drift for each station, and noise."""
    weather = signal.lfilter([1], [1, -0.95], rng.normal(size=steps))
    drift = signal.lfilter([0.05], [1, -0.99], rng.normal(size=(steps, count)), axis=0)
    return weather[:, None] * rng.uniform(0.7, 1.3, count) + drift + rng.normal(0, 0.3, (steps, count))


def stacked(estimates, part="values"):
    return np.column_stack([getattr(estimate, part) for estimate in estimates])


def alone(table):
    return [fill_series(y.copy()) for y in table.T]


def rmse(estimates, truth, table):
    return np.sqrt(np.nanmean(np.where(np.isnan(table), stacked(estimates) - truth, NAN) ** 2, axis=0))


def coverage(estimates, truth, table):
    return ((stacked(estimates, "lower") <= truth) & (truth <= stacked(estimates, "upper")))[np.isnan(table)].mean()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_kriging_weights_are_the_gaussian_conditionals(rng, monkeypatch):
    monkeypatch.setattr(kriging, "CHUNK", 7)
    covariance, present = np.cov(rng.normal(size=(6, 6)) @ rng.normal(size=(6, 50))), rng.random((20, 5)) < 0.6
    weights, unexplained = kriging.kriging_weights(covariance, present, readings=10**15)
    for row, found, share in zip(present, weights, unexplained, strict=True):
        chosen = np.flatnonzero(np.append(True, row))
        precision = np.linalg.inv(covariance[np.ix_(chosen, chosen)])[0]
        assert found[row] == pytest.approx(-precision[1:] / precision[0], rel=1e-5)
        assert not found[~row].any()
        assert share == pytest.approx(1 / precision[0] / covariance[0, 0], rel=1e-5)


def test_kriging_follows_a_neighbour_that_is_present_and_else_keeps_the_lone_fill(rng):
    walk = rng.normal(size=2000).cumsum()
    filled, seen = np.column_stack([2 * walk + 5, walk]), np.ones((2000, 2), dtype=bool)
    tied = kriging.covariances(filled, seen)
    seen[100:120, 0] = seen[300:320] = False
    filled[~seen] = 77.0
    kriged = kriging.krige(filled, seen, tied)
    assert kriged.guess == pytest.approx(np.append(2 * walk[100:120] + 5, np.full(20, 77.0)), abs=0.01)
    assert kriged.absence == pytest.approx(np.repeat([0, 1], 20))


@pytest.mark.parametrize("signal_size", [0, 1])
def test_the_trees_foretell_what_can_be_foretold_and_no_more(signal_size, rng):
    features, held = rng.normal(size=(5000, 3)), np.arange(5000) < 4000
    foreseeable, sd = signal_size * np.sign(features[:, 0]), np.where(features[:, 1] > 0, 3.0, 1.0)
    errors = (foreseeable + sd * rng.normal(size=5000))[held]
    expected, sizes = foretell(features, np.ones(5000), held, errors, np.arange(4000), np.ones(4000), seed=0)
    assert np.abs(expected - foreseeable).mean() < (0.5 if signal_size else 0.05)
    assert sizes[sd == 3].mean() > 1.7 * sizes[sd == 1].mean()


def test_stations_that_fail_together_are_hidden_together_and_no_column_goes_untested(rng):
    table = stations(1000, 4, rng)
    table[100:130, :2] = table[500:520, :2] = table[::2, 2] = NAN
    masks = copy_gaps(table, slice(0, 1000), folds=4, seed=0)
    assert not (masks & np.isnan(table)).any()
    assert (masks[..., 0] & masks[..., 1]).sum() > 0.6 * masks[..., 0].sum()
    shares = masks.sum(axis=1) / np.count_nonzero(~np.isnan(table), axis=0)
    assert 0.04 < shares.min() <= shares.max() <= 2 / 3


@pytest.mark.slow
def test_outages_that_hit_several_stations_are_filled_from_the_rest(rng):
    truth = stations(1200, 6, rng)
    table = truth.copy()
    for start in range(20, 1200, 60):
        table[start : start + 20, rng.permutation(6)[:4]] = NAN
    helped = fill_together(table)
    errors = rmse(helped, truth, table)
    assert np.all(errors < 0.4 * rmse(alone(table), truth, table))
    assert 0.85 < coverage(helped, truth, table) < 0.95
    assert all(next(iter(estimate.weights)) == "network" for estimate in helped)


def test_rows_that_are_mostly_lost_at_every_station_get_no_false_confidence(rng):
    """Were the real gaps beside a hidden reading filled with its help, the neighbours would seem to know it."""
    truth = stations(900, 2, rng)
    table = np.where(rng.random((900, 1)) < 0.75, NAN, truth)
    for helped, lone in zip(fill_together(table), alone(table), strict=True):
        assert helped.error == pytest.approx(lone.error, rel=0.07)


@pytest.mark.slow
def test_together_at_least_halves_the_error_of_30_day_outages(rng):
    truth = pd.read_csv(Path(__file__).parents[2] / "data/raw/gauge_network_daily.csv", index_col=0).to_numpy()
    table = truth.copy()
    for gauge, slots in enumerate(rng.permutation(80)[:40].reshape(4, 10)):
        table[(20 + 40 * slots[:, None] + np.arange(30)).ravel(), gauge] = NAN
    ratios = rmse(fill_together(table), truth, table) / rmse(alone(table), truth, table)
    assert np.exp(np.log(ratios).mean()) <= 0.5


def test_together_claims_nothing_where_the_neighbour_was_down_too(rng):
    river = rng.normal(size=1500).cumsum()
    table = np.column_stack([river + rng.normal(0, 0.1, 1500), 2 * river, np.ones(1500)])
    table[300:340, 0] = table[900:940, :2] = NAN
    helped, lone = fill_together(table)[0], fill_series(table[:, 0].copy())
    narrowing = (helped.upper - helped.lower)[[320, 920]] / (lone.upper - lone.lower)[[320, 920]]
    assert helped.values[300:340] == pytest.approx(river[300:340], abs=0.3)
    assert narrowing[0] < 0.2
    assert narrowing[1] > 0.9
    assert helped.neighbours == (1,)


@pytest.mark.slow
def test_rain_filled_together_adds_up_to_the_rain_that_fell(rng):
    weather = signal.lfilter([1], [1, -0.4], rng.normal(size=(6000, 1)) + rng.normal(size=(6000, 4)), axis=0)
    truth = (np.maximum(weather - 1, 0) ** 1.5).round(1)
    table = np.where(rng.random(truth.shape) < 0.3, NAN, truth)
    filled = stacked(fill_together(table, bounds=[(0, np.inf)] * 4))
    assert filled[np.isnan(table)].sum() == pytest.approx(truth[np.isnan(table)].sum(), rel=0.06)


def test_an_unrelated_neighbour_does_no_harm(rng):
    truth = np.column_stack([stations(800, 1, rng), stations(800, 1, rng)])
    table = np.where(rng.random(truth.shape) < 0.25, NAN, truth)
    assert np.all(rmse(fill_together(table), truth, table) < 1.02 * rmse(alone(table), truth, table))


def test_the_level_changes_the_intervals_alone_and_units_change_nothing(rng):
    table = np.where(rng.random((400, 3)) < 0.1, NAN, stations(400, 3, rng))
    plain = stacked(fill_together(table))
    assert np.array_equal(stacked(fill_together(table, level=0.5)), plain)
    assert stacked(fill_together(table * 2.0**600)) / 2.0**600 == pytest.approx(plain, abs=0.05)


@pytest.mark.slow
def test_a_long_table_is_measured_on_one_stretch_and_filled_throughout(rng, monkeypatch):
    truth = stations(STRETCH + 9000, 2, rng)
    table = truth.copy()
    table[100:130, 0] = table[-4000:-1000, 0] = NAN
    lengths = set()
    monkeypatch.setattr(
        "gapcast.tool.auto.fill.stations.krige", lambda filled, *rest: lengths.add(len(filled)) or krige(filled, *rest)
    )
    errors = (fill_together(table)[0].values - truth[:, 0])[np.isnan(table[:, 0])]
    assert np.sqrt(np.mean(errors**2)) < 0.35 * truth[:, 0].std()
    assert lengths == {STRETCH, len(table)}
