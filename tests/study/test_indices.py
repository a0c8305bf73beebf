"""Each of the dissertation's indices on a case worked by hand, through the functions that the notebooks call."""

import numpy as np
import pandas as pd
import pytest

from gapcast.study import benchmark
from gapcast.study.dissertation import ensembles
from gapcast.study.indices import appropriate_range, goodness, relative_excess

RISING = np.arange(20.0)
WINS = pd.Series({5: 1, 7: 8, 9: 2, 11: 6, 13: 3})  # twenty gaps, by the window size that won them


def hide_three(values, rate, rng):
    return np.isin(values, [4, 5, 6])


def filling_with(*guesses):
    def fill(y):
        y[np.isnan(y)] = guesses
        return y

    return fill


@pytest.fixture
def fills(own_cache):
    """The truth is 4, 5, 6. "wdc" errs by 0, 1, -1 and "rival" by 2, 0, -2."""
    methods = {"wdc": filling_with(4, 6, 5), "rival": filling_with(6, 5, 4)}
    return benchmark(methods, against=(), series=RISING, gaps=hide_three, rates=[15], runs=2).runs


@pytest.fixture
def forecasts(monkeypatch):
    """FI-GEM's results at two rates in two runs, from trials whose test errors are given here."""
    errors = {"rate": [5, 5, 10, 10], "run": [0, 1, 0, 1], "GEM of 5": [2, 4, 4, 8], "member": [3, 4, 10, 4]}
    trials = pd.DataFrame(errors).assign(series="toy")
    for rival in [*ensembles.DESIGNS["fi-gem"].members, *ensembles.BASELINES]:
        trials[rival] = trials["member"]
    references = pd.DataFrame({"series": "toy", "run": [0, 1], "reference": [1, 4]})
    monkeypatch.setattr(ensembles, "run_trials", lambda trial, grid, **_: trials if "rate" in grid else references)
    trained = ensembles.run_ensemble("fi-gem", {}, rates=[5, 10], runs=2, seed=0)
    return ensembles.against_reference(trained, {}, seed=0)


def test_mse_is_over_the_hidden_values_alone(fills):
    assert fills.groupby("method")["mse"].mean().to_dict() == pytest.approx({"wdc": 2 / 3, "rival": 8 / 3})


def test_corr_is_over_the_hidden_values_alone(fills):
    # About their means the truth is -1, 0, 1 and "wdc" is -1, 1, 0: the products sum to 1, and the squares to 2.
    assert fills.groupby("method")["corr"].mean().to_dict() == pytest.approx({"wdc": 1 / 2, "rival": -1})


def test_p_imp_is_the_rivals_excess_over_wdc(fills):
    assert relative_excess(fills, "wdc")["mean"].tolist() == pytest.approx([(8 - 2) / 2])


def test_p_d_is_the_error_over_that_of_the_same_runs_reference(forecasts):
    p_d = forecasts.pivot_table("p_d", "rate", "method")
    assert p_d["fi-gem"].tolist() == [(2 / 1 + 4 / 4) / 2, (4 / 1 + 8 / 4) / 2]
    assert p_d["last-value"].tolist() == [(3 / 1 + 4 / 4) / 2, (10 / 1 + 4 / 4) / 2]


def test_p_d_prime_is_the_mean_excess_over_the_ensemble(forecasts):
    # The first run has excesses of 1/2 and 3/2, whose mean is 1; the second has 0 and -1/2, whose mean is -1/4.
    row = relative_excess(forecasts, "fi-gem").loc["toy", "last-value"]
    assert row["mean"] == pytest.approx((1 - 1 / 4) / 2)
    assert row["sd"] == pytest.approx((1 + 1 / 4) / np.sqrt(2))
    assert row["mean_log_ratio"] == pytest.approx(np.log(3 / 2 * 10 / 4 * 4 / 4 * 4 / 8) / 4)


def test_goodness_is_each_sizes_share_of_the_gaps():
    assert goodness(WINS).to_dict() == {5: 0.05, 7: 0.4, 9: 0.1, 11: 0.3, 13: 0.15}


def test_the_appropriate_range_is_the_shortest_that_wins_four_gaps_in_five():
    assert appropriate_range(WINS) == (7, 11)  # 8 + 2 + 6 is exactly 16 of 20
    assert appropriate_range(WINS, share=0.85) == (7, 13)  # it wins 19, and 5 to 11, which is as short, wins 17
    assert appropriate_range(WINS, share=0.4) == (7, 7)
