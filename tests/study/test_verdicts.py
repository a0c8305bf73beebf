from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from gapcast.study.dissertation import claims
from gapcast.study.indices import error_ratio
from gapcast.study.series import load_series
from gapcast.study.verdicts import NO_WORSE, all_of, holm, judge, judge_cases, log_ratios, matters_little


def effects(mean, sd=0.1, runs=20, seed=0):
    return mean + sd * stats.zscore(np.random.default_rng(seed).standard_normal(runs), ddof=1)


@pytest.mark.parametrize(
    ("mean", "better", "no_worse"),
    [
        (0.2, "replicated", "replicated"),
        (0.05, "replicated", "replicated"),
        (0.02, "inconclusive", "replicated"),
        (-0.06, "not replicated", "inconclusive"),
        (-0.2, "not replicated", "not replicated"),
    ],
)
def test_each_of_the_three_verdicts(mean, better, no_worse):
    assert (judge(effects(mean)).verdict, judge(effects(mean), NO_WORSE).verdict) == (better, no_worse)


def test_the_interval_and_p_value_are_the_t_tests():
    sample = effects(0.03)
    finding = judge(sample)
    assert finding[1:3] == pytest.approx(tuple(stats.ttest_1samp(sample, 0).confidence_interval()))
    assert finding.p_against == pytest.approx(stats.ttest_1samp(sample, 0.01, alternative="less").pvalue)


def test_equally_good_methods_are_replicated_no_more_often_than_the_level_allows():
    first, second = np.random.default_rng(0).chisquare(8, (2, 2000, 20))
    replicated = sum(judge(run).verdict == "replicated" for run in np.log(first / second))
    assert replicated <= stats.binom.ppf(0.99, 2000, 0.025)


def test_all_of_shows_its_worst_part_and_corrects_for_their_number():
    good, doubtful, bad = judge(effects(0.3)), judge(effects(-0.04)), judge(effects(-0.3))
    assert doubtful.verdict == "not replicated"
    assert all_of({"a": good, "b": judge(effects(0.1))})[3::2] == ("replicated", "b")
    assert all_of({"a": good, "b": bad})[3::2] == ("not replicated", "b")
    assert all_of(dict.fromkeys("abcde", good) | {"f": doubtful})[3::2] == ("inconclusive", "f")


def test_matters_little_cuts_both_ways():
    verdicts = [matters_little(effects(mean, sd=0.02)).verdict for mean in (-0.2, 0, 0.05, 0.2)]
    assert verdicts == ["not replicated", "replicated", "inconclusive", "not replicated"]


def test_error_rates_are_judged_by_resampling_cases():
    finding = judge_cases([1] * 40 + [0] * 160)
    assert finding[:3] == pytest.approx((0.2, *stats.binom.interval(0.95, 200, 0.2) / np.float64(200)), abs=0.006)
    assert finding.verdict == "replicated"


def test_log_ratios_pair_runs_and_average_over_rates():
    runs = pd.DataFrame({"run": [0, 0, 1, 1] * 2, "method": list("aaaabbbb"), "mse": [2, 8, 1, 1, 1, 1, 3, 3]})
    assert log_ratios(runs, rival="a", proposed="b").tolist() == pytest.approx([np.log(4), -np.log(3)])


def test_holms_correction_is_that_of_statsmodels():
    p = np.random.default_rng(0).uniform(0, 0.3, 9)
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_the_window_claims_on_made_up_errors():
    errors, sizes = pd.DataFrame({"wdc": 1.5, 5: 1, 7: 2, 9: 8}, pd.RangeIndex(5, name="run")), [5, 7, 9]
    assert claims.range_is_better(errors, sizes, 5, 5).effect == pytest.approx(np.log(4))
    assert claims.range_is_better(errors, sizes, 5, 9).verdict == "inconclusive"
    assert claims.beats_best_size(errors, "wdc", sizes).effect == pytest.approx(-np.log(1.5))


def made_up_runs(errors, rates=(10, 70)):
    """Sunspot runs in which each method has its given error, give or take 2%."""
    rng = np.random.default_rng(0)
    rows = [("Sunspots", rate, run, method) for rate in rates for run in range(8) for method in errors]
    runs = pd.DataFrame(rows, columns=["series", "rate", "run", "method"])
    return runs.assign(mse=runs["method"].map(errors) * np.exp(rng.normal(0, 0.02, len(runs))))


def test_over_a_kind_the_series_are_the_sample():
    rivers = load_series("river", length=50)
    index = pd.MultiIndex.from_product([rivers, [10], range(3)], names=["series", "rate", "run"])
    gains = effects(0.1, runs=len(rivers))
    errors = pd.DataFrame({"wdc": 1.0, "mi": np.exp(gains.repeat(3))}, index)
    ((kind, rows),) = claims.by_kind(errors, rivers)
    assert kind.title == "Rivers"
    assert claims.beats(rows, "wdc", "mi")[:3] == pytest.approx(judge(gains)[:3])
    assert claims.series_won(rows, "wdc", ["mi"]) == f"{np.sum(gains > 0)} of 12"


@pytest.mark.parametrize("score", [np.nan, np.inf, 0.0, None])
@pytest.mark.parametrize("use", [partial(log_ratios, rival="a", proposed="mine"), partial(error_ratio, base="a")])
def test_a_missing_score_is_an_error_that_names_its_case(score, use):
    runs = made_up_runs({"a": 1.0, "mine": 0.5})
    failed = runs.eval("method == 'mine' and rate == 70 and run == 3")
    runs = runs[~failed] if score is None else runs.assign(mse=runs["mse"].mask(failed, score))
    with pytest.raises(ValueError, match=r"method mine is .* for series Sunspots, rate 70, run 3"):
        use(runs)
