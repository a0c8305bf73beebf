import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from gapcast.study import benchmark, benchmark_forecasts, style
from gapcast.study.trials import TrialError

pytestmark = pytest.mark.usefixtures("own_cache")
NOISE = np.random.default_rng(0).standard_normal(3000)


def zero(y):
    y[np.isnan(y)] = 0
    return y


def previous(y):
    return pd.Series(y).ffill().bfill()


def test_on_white_noise_the_ranking_is_the_closed_forms():
    board = benchmark([previous, zero], against="linear", series=NOISE, rates=[5], runs=12)
    assert board.table.index.tolist() == ["zero", "linear", "previous"]
    assert board.table["relative_error"].tolist() == pytest.approx([1 / 1.5, 1, 2 / 1.5], rel=0.08)
    assert board.table["wins"].tolist() == [12, 0, 0]
    assert board.runs.shape[0] == 36

    logs = np.log(board.runs.pivot_table("mse", "run", "method"))
    tests = [stats.ttest_rel(logs[rival], logs["zero"]) for rival in ("linear", "previous")]
    versus = board.versus("zero")
    assert versus[["low", "high"]].to_numpy() == pytest.approx(np.array([t.confidence_interval() for t in tests]))
    assert versus["p"].to_numpy() == pytest.approx(multipletests([t.pvalue for t in tests], method="holm")[1])
    assert set(versus["verdict"]) == {"better"}
    assert set(board.versus("previous")["verdict"]) == {"worse"}


def test_methods_meet_the_same_masks_and_real_gaps_are_never_scored():
    frame = pd.DataFrame({"a": NOISE[:200], "b": NOISE[200:400]}).mask(lambda values: values > 1.5)
    board = benchmark({"one": zero, "twin": zero}, against=(), series=frame, gaps=["outages", "high values"])
    assert board.errors["one"].equals(board.errors["twin"].rename("one"))
    assert board.versus("one")["verdict"].tolist() == ["not told apart"]
    assert board.sample == "series"


@pytest.mark.parametrize(
    ("method", "fault"),
    [(lambda y: y, "left 10 missing"), (lambda y: zero(y) + 1, "changed 90"), (lambda y: 1 / 0, "ZeroDivisionError")],
)
def test_a_faulty_function_is_named_with_its_case(method, fault):
    with pytest.raises(TrialError, match=f"series series, gaps scattered, rate 10, run 0, method mine.*{fault}"):
        benchmark({"mine": method}, against=(), series=NOISE[:100])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"against": "wcd"}, "there is no 'wcd'; choose from linear"),
        ({"series": "rivers"}, "there is no series 'rivers'"),
        ({"series": np.ones(50)}, "is constant"),
        ({"methods": {"linear": zero}}, "both a method and a rival"),
        ({"runs": 0}, "at least one run"),
    ],
)
def test_a_slip_is_refused_with_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        benchmark(**{"against": "linear"} | options)


def test_on_a_line_the_last_value_errs_by_the_steps_ahead():
    def one_behind(y, horizon):
        return len(y) + np.arange(horizon) - 1

    def first_values(values, rate, rng):
        return np.arange(len(values)) < 5

    board = benchmark_forecasts(
        [one_behind], against="last-value", series=np.arange(100.0), gaps=first_values, horizon=3
    )
    assert board.table["relative_error"].to_dict() == pytest.approx({"one_behind": 3 / 14, "last-value": 1})


def test_a_name_stays_text_and_gets_a_colour_of_its_own():
    board = benchmark({"50% <b> a_b & c": zero}, against="linear", series=NOISE[:100])
    assert r"50\% $<$b$>$ a\_b \& c & " in board.to_latex()
    assert "<b>" not in board._repr_html_()
    names = [*style.METHODS, *(f"new {count}" for count in range(12))]
    assert len(set(map(style.colour, names))) == len(names)
