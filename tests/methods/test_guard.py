import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression

from gapcast.forecasters.fi_gem import fi_gem
from gapcast.forecasters.rmd_fse import rmd_fse
from gapcast.imputers.guard import guarded
from gapcast.imputers.linear import linear
from gapcast.imputers.spline import spline

Y = np.array([1.0, np.nan, 3.0])


def in_place(y):
    y[np.isnan(y)] = 7
    return y


@pytest.mark.parametrize("function", [in_place, lambda y: pd.Series(y).fillna(7), lambda y: in_place(y)[:, None]])
def test_a_function_may_work_in_place_and_return_any_kind_of_array(function):
    assert guarded(function, "mine")(Y).tolist() == [1, 7, 3]
    assert np.isnan(Y[1])


def test_a_function_that_takes_a_seed_gets_a_whole_number():
    fill = guarded(lambda y, seed: np.nan_to_num(y, nan=isinstance(seed, int)), "mine")
    assert fill(Y, seed=np.random.default_rng(0))[1] == 1


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda y: y, "left 1 missing or infinite, first at position 1"),
        (np.zeros_like, "changed 2 of the readings, first at position 0"),
        (lambda y: y[9], "raised IndexError"),
        (lambda y: None, "returned nothing; it must return 3 values"),
        (lambda y: y[:2], r"returned an array of shape \(2,\)"),
    ],
)
def test_a_fault_names_the_method(function, message):
    with pytest.raises(ValueError, match=f"the method 'mine' {message}"):
        guarded(function, "mine")(Y)


@pytest.mark.parametrize("ensemble", [fi_gem, rmd_fse])
def test_the_ensembles_take_other_fills_and_another_learner(ensemble):
    wave = np.sin(np.arange(205) / 5)
    y = np.where(np.arange(200) == 170, np.nan, wave[:200])
    fitted = ensemble(y, fills=[linear, spline], learner=LinearRegression())
    assert len(fitted.weights) == 2
    np.testing.assert_allclose(fitted.extrapolate(5), wave[200:], atol=1e-6)
    first, again = (ensemble(y, fills={"a": linear}, learner=ExtraTreesRegressor(3)).extrapolate(5) for _ in "ab")
    assert np.array_equal(first, again)
