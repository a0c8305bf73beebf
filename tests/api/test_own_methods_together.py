"""With `together=True`, `compare` shows somebody's own method all the columns."""

import numpy as np
import pandas as pd
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.pipeline import make_pipeline

import gapcast


@pytest.fixture
def stations():
    """Three noisy views of one white noise, so that only the neighbours can tell a missing value."""
    rng = np.random.default_rng(0)
    table = rng.normal(size=(200, 1)) + rng.normal(0, 0.05, (200, 3))
    return pd.DataFrame(table, columns=list("abc")).mask(rng.random(table.shape) < 0.05)


def lines(table):
    return pd.DataFrame(table).interpolate(limit_direction="both")


def test_a_function_is_scored_on_the_readings_that_ours_are(stations):
    scores = gapcast.compare(stations, methods=[lines, "linear"], together=True)
    pd.testing.assert_frame_equal(scores.xs("lines", level="method"), scores.xs("linear", level="method"))
    assert set(scores.index.get_level_values("method")) == {"lines", "linear"}


def test_a_function_sees_all_but_the_hidden_readings_and_the_empty_columns(stations):
    shown = []

    def spy(table):
        shown.append(table.copy())
        return lines(table)

    scores = gapcast.compare(stations.reindex(columns=["a", "dead", "b", "c"]), methods=[spy], together=True)
    shown, read = np.array(shown), stations.notna().to_numpy()
    hidden = np.isnan(shown) & read
    np.testing.assert_array_equal(shown, np.where(hidden, np.nan, stations))
    assert list(scores["count"].droplevel("method")[["a", "b", "c", "dead"]]) == [*hidden.sum(axis=(0, 1)), 0]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("imputer", [IterativeImputer(), KNNImputer(), make_pipeline(KNNImputer())])
def test_a_scikit_learn_imputer_draws_on_the_neighbours(stations, imputer):
    errors = gapcast.compare(stations, methods=[imputer, "linear"], together=True)["mae"].unstack()
    assert (errors[type(imputer).__name__] < 0.4 * errors["linear"]).all()
    assert not hasattr(imputer, "n_features_in_")


@pytest.mark.parametrize("columns", [["a"], ["a", "b"]])
def test_a_function_for_one_series_is_told_why_it_fails(stations, columns):
    def following(y):
        return pd.Series(y).bfill().ffill()

    with pytest.raises(ValueError, match=rf"'following' raised .* table, here of 200 steps by {len(columns)} columns"):
        gapcast.compare(stations[columns], methods=[following], together=True)


def test_fill_together_refuses_an_imputer_and_points_to_compare(stations):
    with pytest.raises(ValueError, match=r"cannot use the method 'KNNImputer'; .* compare"):
        gapcast.fill(stations, method=KNNImputer(), together=True)
