import numpy as np
import pytest
from scipy.optimize import linprog, lsq_linear
from scipy.stats import binom, norm

from gapcast.companions.trends.taut_string import (
    TautString,
    least_absolute_string,
    sign_tested_string,
    string_through_tube,
)


def random_problem(seed):
    """Odd seeds have ties among the values, and radii that are whole, or zero."""
    rng = np.random.default_rng(seed)
    length = rng.integers(2, 40)
    y, radii = np.cumsum(rng.normal(size=length)), rng.exponential(rng.choice([0.3, 2, 20]), length - 1)
    return (y.round(), radii.round() + 0.0) if seed % 2 else (y, radii)


def dyadic_blocks(values):
    sizes = [2**level for level in range(10)]
    return [values[start : start + size] for size in sizes for start in range(0, len(values), size)]


@pytest.mark.parametrize("seed", range(40))
def test_string_equals_the_solution_of_the_total_variation_dual(seed):
    y, radii = random_problem(seed)
    radii = np.maximum(radii, 0.01)  # the solver needs room between its bounds
    differences = np.diff(np.eye(len(y)), axis=0)
    dual = lsq_linear(differences.T, y, bounds=(-radii, radii), method="bvls", tol=1e-14).x
    np.testing.assert_allclose(string_through_tube(y, radii), y - differences.T @ dual, atol=1e-8)


@pytest.mark.parametrize("seed", range(40))
def test_string_stays_in_the_tube_and_bends_only_at_its_walls(seed):
    y, radii = random_problem(seed)
    trend = string_through_tube(y, radii)
    offsets, bends = np.cumsum(trend - y), np.diff(trend)
    assert (np.abs(offsets) <= np.append(radii, 0) + 1e-9).all()
    np.testing.assert_allclose(offsets[:-1] * bends, radii * np.abs(bends), atol=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_l1_string_reaches_the_optimum_of_the_linear_programme(seed):
    y, radii = random_problem(seed)
    terms = np.vstack([np.eye(len(y)), np.diff(np.eye(len(y)), axis=0)])
    targets, costs, slack = np.append(y, 0 * radii), np.append(np.ones(len(y)), radii), np.eye(len(terms))
    best = linprog(
        np.concatenate([0 * y, costs, costs]),
        A_eq=np.hstack([terms, slack, -slack]),
        b_eq=targets,
        bounds=[(None, None)] * len(y) + [(0, None)] * 2 * len(terms),
    )
    assert costs @ np.abs(terms @ least_absolute_string(y, radii) - targets) == pytest.approx(best.fun, abs=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_every_dyadic_block_of_residuals_looks_like_noise(seed):
    times = np.arange(300)
    y = 5 * np.sin(times / 20) + np.random.default_rng(seed).normal(size=300)
    sigma = 1.4826 * np.median(np.abs(np.diff(y) - np.median(np.diff(y)))) / np.sqrt(2)
    for block in dyadic_blocks(y - TautString().fit(times, y).trend_):
        assert abs(block.sum()) <= sigma * np.sqrt(2.3 * np.log(300) * len(block))
    level = norm.sf(np.sqrt(2 * np.log(300)))
    for block in dyadic_blocks(y - TautString(loss="absolute").fit(times, y).trend_):
        assert binom.sf(max(np.sum(block > 0), np.sum(block < 0)) - 1, len(block), 0.5) > level


@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_a_step_is_found_with_few_pieces(loss):
    times = np.arange(256)
    truth = 10.0 * (times >= 100)
    trend = TautString(loss=loss).fit(times, truth + np.random.default_rng(0).normal(size=256)).trend_
    assert np.abs(np.diff(trend)).argmax() == 99
    assert np.mean((trend - truth) ** 2) < 0.3
    assert len(np.unique(trend)) < 15


def test_only_the_l1_string_ignores_a_spike():
    times, y = np.arange(100), np.random.default_rng(0).normal(size=100)
    y[50] = 1000
    assert TautString().fit(times, y).trend_[50] > 900
    assert abs(TautString(loss="absolute").fit(times, y).trend_[50]) < 1


@pytest.mark.parametrize("y", [np.arange(50.0) / 7, np.repeat([0.1, 0.7], 25)], ids=["line", "step"])
def test_noise_free_data_are_reproduced(y):
    np.testing.assert_allclose(TautString().fit(np.arange(50), y).trend_, y, atol=1e-6)


@pytest.mark.parametrize(("width", "found"), [(8, False), (16, True)])
def test_the_sign_test_sees_a_plateau_only_if_so_long_a_run_is_rarer_than_its_level(width, found):
    y = np.zeros(200)
    y[64 : 64 + width] = 100  # the level is 1/1760; a run of 8 has a chance of 1/256, and one of 16 of 1/65536
    np.testing.assert_array_equal(sign_tested_string(y, radius=200), y if found else 0 * y)


def test_the_l1_string_follows_a_noise_free_line_but_for_its_ends():
    y = np.arange(200.0)
    np.testing.assert_array_equal(sign_tested_string(y)[8:-8], y[8:-8])


def test_the_l1_string_comes_closer_to_a_noisy_slope_than_from_a_constant_start():
    trend = np.arange(200) / 5
    draws = np.random.default_rng(0).normal(trend, 5, (10, 200))
    usual, wide = (np.mean([(sign_tested_string(y, radius=r) - trend) ** 2 for y in draws]) for r in (None, 200))
    assert usual < wide / 2


@pytest.mark.parametrize("place", [0, 4, 9])
def test_the_l1_string_ignores_a_spike_in_a_short_series(place):
    y = np.random.default_rng(0).normal(size=10)
    y[place] = 1000
    assert np.abs(sign_tested_string(y)).max() < 3
