"""The parts of a draw against closed forms."""

import numpy as np
import pytest
from scipy import stats

from gapcast.gaps import find_runs
from gapcast.tool.auto.estimate import UNBOUNDED, HeldOut
from gapcast.tool.auto.fill.holdout import longest_tested
from gapcast.tool.auto.fill.marginals import Marginals
from gapcast.tool.auto.precision import decimals
from gapcast.tool.auto.quantities.chain import _draw_path, class_chances

NAN = np.nan
SCORES = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)


def quantiles(truths, fill, width, bounds):
    """Of a missing value that is like all the held-out ones."""
    held = HeldOut(truths, *np.full((3, len(truths)), [[fill], [width], [1.0]]), len(truths))
    return Marginals(truths, np.full(2000, fill), np.full(2000, width), held, 0.9, bounds).at(SCORES)


def test_without_held_out_errors_a_value_is_normal_within_its_interval():
    found = Marginals(np.zeros(1), np.full(2000, 7.0), np.full(2000, 2 * 1.6449), None, 0.9, UNBOUNDED).at(SCORES)
    assert found == pytest.approx(7 + SCORES, abs=2e-3)


def test_a_value_is_as_skewed_and_as_often_zero_as_the_held_out_ones():
    rng = np.random.default_rng(0)
    truths = rng.exponential(10, 20_000) * (rng.random(20_000) < 0.3)
    found = quantiles(truths, 3.0, 18.0, (0, np.inf))
    assert np.mean(found == 0) == pytest.approx(0.7, abs=0.01)
    assert found.mean() == pytest.approx(3, rel=0.02)
    assert np.quantile(found, [0.85, 0.97]) == pytest.approx(10 * np.log([2, 10]), rel=0.1)


def test_a_floor_that_no_reading_touches_is_not_drawn():
    truths = np.random.default_rng(0).lognormal(0, 1.5, 5000)
    assert quantiles(truths, truths.mean(), 12.0, (0, np.inf)).min() > 0


def test_paths_of_the_chain_have_the_chances_of_the_smoother():
    rng = np.random.default_rng(0)
    transitions, ranks = rng.dirichlet(np.ones(3), (2, 3)), np.array([NAN, 0, NAN, NAN, NAN, 2, NAN])
    runs = find_runs(np.isnan(ranks))
    paths = np.array([_draw_path(ranks, *runs, transitions, rng.random(7)) for _ in range(5000)])
    shares = (paths[:, np.isnan(ranks), None] == np.arange(3)).mean(axis=0)
    assert shares == pytest.approx(class_chances(ranks, transitions), abs=0.025)


def test_a_reading_hidden_at_the_edge_of_a_hole_does_not_test_the_hole():
    y = np.where((np.arange(200) >= 50) & (np.arange(200) < 150), NAN, 1.0)
    assert longest_tested(y, [np.array([49]), np.arange(160, 167)]) == 7


@pytest.mark.parametrize(
    ("readings", "places"),
    [
        ([3, NAN, 500], 0),
        ([1.5, 2.25], 2),
        ([0.00123, 0.002, 0.001, 1230], 5),
        (np.float32([20.1, 20.3]), 1),
        ([1 / 3, 0.5], 4),
    ],
)
def test_decimals(readings, places):
    assert decimals(np.array(readings, float)) == places


def test_errors_that_last_a_whole_gap_keep_their_size():
    """Each held-out gap has a fill of its own and is wrong by one amount throughout, as in a river's dry spell."""
    fills, errors = np.repeat(np.arange(10.0), 100), np.repeat([-1.0, 1.0] * 5, 100)
    held = HeldOut(fills + errors, fills, np.full(1000, 3.29), np.ones(1000), 1000.0)
    marginals = Marginals(fills + errors, np.full(2000, 4.0), np.full(2000, 3.29), held, 0.9, UNBOUNDED)
    assert marginals.at(SCORES).std() == pytest.approx(errors.std(), rel=0.1)
