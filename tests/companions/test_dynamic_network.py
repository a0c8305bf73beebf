import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from gapcast.companions.bayesian_networks.network import DynamicBayesianNetwork
from gapcast.companions.bayesian_networks.roads import road_graph, simulate_roads
from gapcast.study import masks

STATES, READINGS = road_graph()


def hide(truth, mask, seed):
    rng = np.random.default_rng(seed)
    return np.column_stack([mask(column, 30, rng) for column in truth.T])


@pytest.fixture(scope="module")
def gappy():
    return hide(simulate_roads(120), masks.scattered, 1)


@pytest.fixture(scope="module")
def network(gappy):
    return DynamicBayesianNetwork(STATES, READINGS).fit(gappy)


@pytest.mark.parametrize("mask", [masks.scattered, masks.in_runs])
@pytest.mark.parametrize("evidence", ["all", "so-far", "earlier"])
def test_90_per_cent_intervals_cover_87_to_93_per_cent_with_fitted_parameters(mask, evidence):
    for seed in range(3):
        truth = simulate_roads(600, seed=seed)
        data = hide(truth, mask, 100 + seed)
        belief = DynamicBayesianNetwork(STATES, READINGS).fit(data).infer(data, evidence=evidence)
        hidden = np.isnan(data)
        assert 0.87 <= belief.at(hidden).coverage(truth[hidden]) <= 0.93


def test_readings_are_kept_exactly_and_gaps_get_a_spread(network, gappy):
    read = ~np.isnan(gappy)
    np.testing.assert_array_equal(network.transform(gappy)[read], gappy[read])
    np.testing.assert_array_equal(network.infer(gappy).std == 0, read)


def test_forecasts_ignore_their_own_row_and_all_later_ones(network, gappy):
    changed = gappy.copy()
    changed[60:] += 50
    np.testing.assert_array_equal(network.predict(changed)[:61], network.predict(gappy)[:61])
    assert (network.predict(changed)[61] != network.predict(gappy)[61]).all()


def test_more_evidence_never_widens_a_belief(network, gappy):
    earlier, so_far, every = (network.infer(gappy, evidence=e).std for e in ("earlier", "so-far", "all"))
    assert (earlier >= so_far - 1e-12).all()
    assert (so_far >= every - 1e-12).all()


def test_units_do_not_matter(network, gappy):
    scale = np.geomspace(1e-6, 1e6, 12) * (-1) ** np.arange(12)
    converted = scale * (gappy + 1000)
    filled = clone(network).fit(converted).transform(converted)
    np.testing.assert_allclose(filled / scale - 1000, network.transform(gappy), atol=1e-7)


def test_a_frame_is_read_by_name(network, gappy):
    frame = pd.DataFrame(gappy, columns=list(READINGS)).iloc[:, ::-1].assign(note="text")
    np.testing.assert_allclose(clone(network).fit(frame).transform(frame), network.transform(gappy))


@pytest.mark.parametrize("lags", [1, 2])
def test_a_column_that_copies_another_is_filled_from_it(lags):
    walk = np.cumsum(np.random.default_rng(0).normal(size=100))
    data = np.column_stack([walk, 2 * walk + 1])
    data[40:60, 1] = np.nan
    network = DynamicBayesianNetwork({"x": ["x"]}, {"a": ["x"], "b": ["x"]}, lags=lags).fit(data)
    np.testing.assert_allclose(network.transform(data)[:, 1], 2 * walk + 1, atol=0.01)


@pytest.mark.parametrize(
    ("states", "readings", "data", "message"),
    [
        ({"x": ["z"]}, {"a": ["x"]}, np.arange(9.0)[:, None], "'x' depends on 'z'"),
        ({"x": "x"}, {"a": ["x"]}, np.arange(9.0)[:, None], "must be a list"),
        ({}, {}, np.arange(9.0)[:, None], "no states"),
        ({"x": ["x"], "z": ["x"]}, {"a": ["x"]}, np.arange(9.0)[:, None], "no reading depends on the state 'z'"),
        ({"x": ["x"]}, {"a": ["x"]}, np.eye(9), "9 columns but the graph has 1"),
        ({"x": ["x"]}, {"a": ["x"]}, pd.DataFrame({"b": range(9)}), r"not columns of the data: \['a'\]"),
        ({"x": ["x"]}, {"a": ["x"]}, np.full((9, 1), np.nan), "'a' has 0 readings"),
        ({"x": ["x"]}, {"a": ["x"]}, np.ones((9, 1)), "'a' never changes"),
        ({"x": ["x"]}, {"a": ["x"]}, np.full((9, 1), np.inf), "infinity"),
    ],
)
def test_wrong_input_names_its_cause(states, readings, data, message):
    with pytest.raises(ValueError, match=message):
        DynamicBayesianNetwork(states, readings).fit(data)


def test_wrong_use_names_its_cause(network, gappy):
    with pytest.raises(NotFittedError):
        clone(network).predict(gappy)
    with pytest.raises(ValueError, match="evidence must be one of"):
        network.infer(gappy, evidence="future")
    with pytest.raises(ValueError, match="lags == 0"):
        clone(network).set_params(lags=0).fit(gappy)
