from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gapcast.study import claims
from gapcast.study.indices import error_ratio
from gapcast.study.series import load_series
from gapcast.study.summary import flips
from gapcast.study.verdicts import NO_WORSE, all_of, judge, judge_cases, log_ratios, matters_little


def effects(mean, sd=0.1, runs=20, seed=0):
    return mean + sd * stats.zscore(np.random.default_rng(seed).standard_normal(runs), ddof=1)


@pytest.mark.parametrize(
    ("mean", "better", "no_worse"),
    [
        (0.2, "replicated", "replicated"),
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


def test_weights_are_said_to_differ_only_when_they_depend_on_the_rate():
    rng = np.random.default_rng(0)
    same = [judge(claims.spread_effects(rng.dirichlet(np.ones(5), (20, 6)))).verdict for _ in range(200)]
    assert same.count("replicated") <= 5
    drifting = np.stack([rng.dirichlet([1 + 2 * rate, 4, 4, 4, 4], 20) for rate in range(6)], axis=1)
    assert judge(claims.spread_effects(drifting)).verdict == "replicated"


def test_the_window_claims_on_made_up_errors():
    records = load_series(["sunspots"])
    rows = [("Sunspots", run, size, error) for run in range(5) for size, error in {None: 1.5, 5: 1, 7: 2, 9: 8}.items()]
    runs = pd.DataFrame(rows, columns=["series", "run", "size", "mse"])
    assert claims.window_range(runs, records, {"Sunspots": (5, 5)})[0]["effect"] == pytest.approx(np.log(4))
    assert claims.window_range(runs, records, {"Sunspots": (5, 9)})[0]["verdict"] == "inconclusive"
    assert claims.varied_beats_fixed(runs, records)[0]["effect"] == pytest.approx(-np.log(1.5))


def test_a_flip_is_a_clear_change_that_the_smaller_design_does_not_make_by_itself():
    full = pd.DataFrame({"claim": ["a", "b"], "series": "s", "verdict": "replicated"})
    verdicts = ["replicated", "inconclusive", "not replicated", "not replicated", "not replicated", "replicated"]
    readings = pd.DataFrame({"claim": list("aaabbb"), "series": "s", "reading": list("012012"), "verdict": verdicts})
    assert flips(readings, full, baseline="0").tolist() == [False, False, True, False, False, False]


def made_up_runs(errors, rates=(10, 70)):
    """Sunspot runs in which each method has its given error, give or take 2%."""
    rng = np.random.default_rng(0)
    rows = [("Sunspots", rate, run, method) for rate in rates for run in range(8) for method in errors]
    runs = pd.DataFrame(rows, columns=["series", "rate", "run", "method"])
    return runs.assign(mse=runs["method"].map(errors) * np.exp(rng.normal(0, 0.02, len(runs))))


@pytest.mark.parametrize(("error", "verdict"), [(0.5, "replicated"), (2.0, "not replicated")])
@pytest.mark.parametrize(
    ("judged", "proposed"),
    [
        (claims.fi_gem_lowest, "fi-gem"),
        *((partial(claims.ensemble_beats_members, ensemble=name), name) for name in claims.MEMBERS),
        (claims.wdc_against_rivals, "wdc"),
        (claims.copying_beats_spline, "wdc"),
    ],
)
def test_every_form_of_claim_finds_a_known_winner(judged, proposed, error, verdict):
    rivals = dict.fromkeys([*claims.MEMBERS["extended-rmd-fse"], *claims.WDC_RIVALS], 1.0)
    rows = judged(made_up_runs(rivals | {proposed: error}), load_series(["sunspots"]))
    assert {row["verdict"] for row in rows} == {verdict}
    assert [row["effect"] for row in rows] == pytest.approx([-np.log(error)] * len(rows), abs=0.04)


@pytest.mark.parametrize("score", [np.nan, np.inf, 0.0, None])
@pytest.mark.parametrize("use", [partial(log_ratios, rival="a", proposed="mine"), partial(error_ratio, base="a")])
def test_a_missing_score_is_an_error_that_names_its_case(score, use):
    runs = made_up_runs({"a": 1.0, "mine": 0.5})
    failed = runs.eval("method == 'mine' and rate == 70 and run == 3")
    runs = runs[~failed] if score is None else runs.assign(mse=runs["mse"].mask(failed, score))
    with pytest.raises(ValueError, match=r"method mine is .* for series Sunspots, rate 70, run 3"):
        use(runs)
