"""What every trend estimator must do with its input."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold, cross_val_score

from gapcast.companions.trends.network import TrendNetwork
from gapcast.companions.trends.taut_string import TautString

TIMES = np.arange(80.0)
Y = TIMES / 4 + np.random.default_rng(0).normal(size=80)
ESTIMATORS = [
    TautString(),
    TautString(loss="absolute"),
    TrendNetwork(loss="lws"),
    TrendNetwork(network="mlp", loss="backward"),
]


@pytest.fixture(params=ESTIMATORS, ids=repr)
def estimator(request):
    return clone(request.param)


def test_order_shape_and_units_do_not_matter(estimator):
    expected, order = estimator.fit(TIMES, Y).predict(TIMES), np.random.default_rng(1).permutation(80)
    seconds = pd.DataFrame({"time": 1e9 + 3600 * TIMES})
    estimator.fit(seconds.iloc[order], pd.Series(1e-6 * Y + 1).iloc[order])
    np.testing.assert_allclose((estimator.predict(seconds) - 1) * 1e6, expected, atol=1e-5)


def test_a_missing_value_is_the_same_as_an_absent_row(estimator):
    read = TIMES % 7 > 1
    expected = estimator.fit(TIMES[read], Y[read]).predict(TIMES)
    np.testing.assert_array_equal(estimator.fit(TIMES, np.where(read, Y, np.nan)).predict(TIMES), expected)


def test_the_trend_stays_level_beyond_the_readings(estimator):
    estimator.fit(TIMES, Y)
    np.testing.assert_allclose(estimator.predict([-50, 80, 500]), estimator.predict([0, 79, 79]))


def test_a_constant_is_its_own_trend(estimator):
    np.testing.assert_allclose(estimator.fit(TIMES, np.full(80, 0.3)).predict(TIMES), 0.3)


def test_scikit_learn_can_cross_validate_it(estimator):
    assert cross_val_score(estimator, TIMES[:, None], Y, cv=KFold(4, shuffle=True, random_state=0)).min() > 0.8


@pytest.mark.parametrize(
    ("times", "y", "message"),
    [
        (np.ones((80, 2)), Y, "one column"),
        (TIMES, Y + 1j, "real numbers"),
        (TIMES[1:], Y, "79 times but y has 80"),
        (TIMES // 2, Y, "time 0 has more than one reading"),
        (TIMES, np.where(TIMES < 4, Y, np.nan), "at least 5 readings; y has 4"),
        (TIMES, np.full(80, np.inf), "y contains infinity"),
        (np.full(80, np.nan), Y, "X contains NaN"),
        (pd.date_range("2020", periods=80), Y, "not dates"),
    ],
)
def test_wrong_input_names_its_cause(estimator, times, y, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(times, y)


def test_wrong_use_names_its_cause(estimator):
    with pytest.raises(NotFittedError):
        estimator.predict(TIMES)
    with pytest.raises(ValueError, match="loss must be"):
        estimator.set_params(loss="huber").fit(TIMES, Y)
