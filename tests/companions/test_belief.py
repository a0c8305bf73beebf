import numpy as np
import pytest
from scipy.stats import norm

from gapcast.companions.bayesian_networks.belief import Belief, interpolation_belief


def test_intervals_and_grades_follow_the_normal_distribution():
    belief = Belief(np.array([1.0, 5.0]), np.array([2.0, 0.5]))
    np.testing.assert_allclose(belief.interval(0.8), norm.interval(0.8, *belief))
    below = norm.cdf([[0], [4]], *belief)
    np.testing.assert_allclose(belief.grades([0, 4]).T, [below[0], below[1] - below[0], 1 - below[1]])


def test_a_reading_has_one_grade_and_a_cut_belongs_to_the_grade_above():
    np.testing.assert_array_equal(Belief(np.array([-1.0, 0.0, 9.0]), np.zeros(3)).grades([0, 4]), np.eye(3))


def test_scores_of_a_worked_case():
    # The 90% interval is [-1, 1]: one value inside, and one a unit beyond.
    belief, truth = Belief(np.zeros(2), np.full(2, 1 / norm.ppf(0.95))), np.array([0.0, 2.0])
    assert belief.coverage(truth) == 0.5
    assert belief.interval_score(truth) == pytest.approx(2 + 20 / 2)
    assert belief.calibration_error(truth) == pytest.approx(2 * (0.1 + 0.2 + 0.3 + 0.4) / 9)


def test_interpolation_spread_is_the_brownian_bridge_on_a_random_walk():
    walk = np.cumsum(np.random.default_rng(0).normal(size=(20_000, 1)), axis=0)
    walk[:2] = walk[100:104] = walk[-1] = np.nan
    variance = interpolation_belief(walk).std[:, 0] ** 2
    np.testing.assert_allclose(variance[np.isnan(walk[:, 0])], [2, 1, 0.8, 1.2, 1.2, 0.8, 1], rtol=0.05)
    assert np.count_nonzero(variance) == 7


def test_interpolation_is_calibrated_on_white_noise():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(10_000, 2))
    hidden = rng.random(truth.shape) < 0.4
    assert interpolation_belief(np.where(hidden, np.nan, truth)).at(hidden).calibration_error(truth[hidden]) < 0.015


def test_wrong_input_names_its_cause():
    belief = Belief(np.zeros(1), np.ones(1))
    with pytest.raises(ValueError, match="between 0 and 1"):
        belief.interval(90)
    with pytest.raises(ValueError, match="rising"):
        belief.grades([2, 1])
