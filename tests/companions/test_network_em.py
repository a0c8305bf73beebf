import numpy as np
import pytest

from gapcast.companions.bayesian_networks.indicator_smoother import posterior
from gapcast.companions.bayesian_networks.network import DynamicBayesianNetwork
from gapcast.companions.bayesian_networks.roads import road_graph, simulate_roads

# One-way links, a reading with two parents and one with none: nothing here is as tidy as the roads.
UNEVEN = (
    {"a": ["a"], "b": ["a", "b"], "c": ["c"]},
    {"1": ["a"], "2": ["a", "b"], "3": ["b"], "4": ["c"], "5": ["c", "b"], "6": []},
)


def gappy_roads(steps, seed, rate=0.3):
    truth = simulate_roads(steps, pairs=1, seed=seed)
    return np.where(np.random.default_rng(seed + 1).random(truth.shape) < rate, np.nan, truth)


@pytest.mark.parametrize("graph", [road_graph(1), UNEVEN], ids=["roads", "uneven"])
@pytest.mark.parametrize("lags", [1, 2])
@pytest.mark.parametrize("rate", [0, 0.3, 0.7])
def test_likelihood_never_falls(graph, lags, rate):
    network = DynamicBayesianNetwork(*graph, lags=lags, max_iter=40, tol=-np.inf).fit(gappy_roads(80, lags, rate))
    gains = np.diff(network.log_likelihoods_)
    assert len(gains) == 40
    assert gains.min() > -1e-8
    assert gains.sum() > 1


def test_em_ends_where_the_likelihood_is_flat_in_every_free_parameter():
    data = gappy_roads(200, 0)
    states = {"section 1": ["section 1"], "section 2": ["section 1", "section 2"]}
    network = DynamicBayesianNetwork(states, road_graph(1)[1], tol=1e-12).fit(data)
    model, standard = network.model_, (data - network.centre_) / network.scale_

    def likelihood(field, place, change):
        moved = getattr(model, field).copy()
        moved[place] += change
        moved = (moved + moved.T) / 2 if field == "state_noise" else moved
        return posterior(model._replace(**{field: moved}), standard).log_likelihood

    for field in ["transition", "state_noise", "loadings", "offsets", "reading_noise"]:
        values = getattr(model, field)
        for place in zip(*np.nonzero((values != 0) & (values != 1)), strict=True):
            slope = (likelihood(field, place, 1e-6) - likelihood(field, place, -1e-6)) / 2e-6
            assert abs(slope) < 0.01, (field, place)


def test_the_graph_fixes_the_zeros():
    model = DynamicBayesianNetwork(*UNEVEN, max_iter=10).fit(gappy_roads(80, 0)).model_
    np.testing.assert_array_equal(model.transition != 0, [[1, 0, 0], [1, 1, 0], [0, 0, 1]])
    np.testing.assert_array_equal(model.state_noise != 0, [[1, 1, 0], [1, 1, 0], [0, 0, 1]])
    np.testing.assert_array_equal(
        model.loadings != 0, [[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [0, 0, 0]]
    )


def test_em_recovers_the_simulated_parameters():
    network = DynamicBayesianNetwork(*road_graph(1)).fit(gappy_roads(5000, 0))
    model, scale = network.model_, network.scale_
    np.testing.assert_allclose(model.transition, [[0.8, 0.15], [0.15, 0.8]], atol=0.03)
    np.testing.assert_allclose(model.loadings[:3, 0] * scale[:3] / scale[0], [1, -2, -1.5], rtol=0.05)
    np.testing.assert_allclose(np.sqrt(model.reading_noise) * scale, [1, 3, 3] * 2, rtol=0.07)
