from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from gapcast.study.dissertation import claims, variants
from gapcast.study.dissertation.ensembles import DESIGNS, Trained
from gapcast.study.indices import error_ratio
from gapcast.study.readings import with_outcomes
from gapcast.study.series import load_series
from gapcast.study.summary import tally, total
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


def by_run_and_rate(cube):
    index = pd.MultiIndex.from_product(map(range, cube.shape[:2]), names=["run", "rate"])
    return pd.DataFrame(cube.reshape(len(index), -1), index)


def test_weights_are_said_to_differ_only_when_they_depend_on_the_rate():
    rng = np.random.default_rng(0)
    same = [claims.weights_differ(by_run_and_rate(rng.dirichlet(np.ones(5), (20, 6)))).verdict for _ in range(200)]
    assert same.count("replicated") <= 5
    drifting = np.stack([rng.dirichlet([1 + 2 * rate, 4, 4, 4, 4], 20) for rate in range(6)], axis=1)
    assert claims.weights_differ(by_run_and_rate(drifting)).verdict == "replicated"


def test_the_window_claims_on_made_up_errors():
    errors, sizes = pd.DataFrame({"wdc": 1.5, 5: 1, 7: 2, 9: 8}, pd.RangeIndex(5, name="run")), [5, 7, 9]
    assert claims.range_is_better(errors, sizes, 5, 5).effect == pytest.approx(np.log(4))
    assert claims.range_is_better(errors, sizes, 5, 9).verdict == "inconclusive"
    assert claims.beats_best_size(errors, "wdc", sizes).effect == pytest.approx(-np.log(1.5))


def judged_under(means, departs=()):
    """One claim under the four pairings of two choices, with simulated effects of these means."""
    readings = pd.DataFrame([judge(effects(mean))._asdict() for mean in means]).drop(columns="p_against")
    choices = {"MI": ["pooled", "pooled", "one", "one"], "ends": ["level", "free"] * 2}
    readings = readings.assign(claim="c", series="s", departs=readings.index.isin(departs), **choices)
    return tuple(with_outcomes(readings[:1], readings).loc[0, ["outcome", "decided_by"]])


@pytest.mark.parametrize(
    ("means", "expected"),
    [
        ((0.2, 0.2, 0, 0.3), ("holds", "")),
        ((-0.2, 0, -0.2, -0.3), ("fails", "")),
        ((-0.2, -0.2, 0.2, 0.3), ("depends", "MI")),
        ((0, 0.2, -0.2, 0.2), ("depends", "ends")),
        ((0, 0.2, 0.2, 0.2), ("open", "")),
        ((0, 0, -0.2, 0), ("open", "")),
    ],
)
def test_each_of_the_four_outcomes(means, expected):
    assert judged_under(means) == expected


def test_a_departure_from_the_source_neither_refutes_nor_rescues():
    assert judged_under((0.2, 0.2, 0.2, -0.2), departs=[3]) == ("holds", "")
    assert judged_under((-0.2, -0.2, -0.2, 0.2), departs=[3]) == ("fails", "")


def test_outcomes_and_criteria_are_counted():
    assert tally(pd.DataFrame({"outcome": ["open", "holds", "holds"]})) == "2 hold and 1 is open"
    assert total(pd.Series(["5 of 5 signs", "3 of 6 signs"])) == "8 of 11 signs"


def made_up_runs(errors, rates=(10, 70)):
    """Sunspot runs in which each method has its given error, give or take 2%."""
    rng = np.random.default_rng(0)
    rows = [("Sunspots", rate, run, method) for rate in rates for run in range(8) for method in errors]
    runs = pd.DataFrame(rows, columns=["series", "rate", "run", "method"])
    return runs.assign(mse=runs["method"].map(errors) * np.exp(rng.normal(0, 0.02, len(runs))))


WINNERS = pytest.mark.parametrize(("error", "verdict"), [(0.5, "replicated"), (2.0, "not replicated")])


def made_up_errors(errors):
    return made_up_runs(errors).pivot_table("mse", ["series", "rate", "run"], "method")


def assert_found(rows, error, verdict):
    assert {row["verdict"] for row in rows} == {verdict}
    assert [row["effect"] for row in rows] == pytest.approx([-np.log(error)] * len(rows), abs=0.04)


@WINNERS
def test_wdcs_claims_find_a_known_winner_under_every_reading(error, verdict):
    readings = [variant for method in variants.CHOICES for variant in variants.variants(method)]
    errors = made_up_errors({variant.name: error if variant.method == "wdc" else 1.0 for variant in readings})
    rows = list(variants.judge_wdc(errors, *load_series("sunspots").values()))
    assert_found(rows, error, verdict)
    assert all((row["source_index"] > 0) == (error < 1) for row in rows if "source_index" in row)


@WINNERS
@pytest.mark.parametrize("name", DESIGNS)
def test_the_ensembles_claims_find_a_known_winner_under_every_rule(name, error, verdict):
    design = DESIGNS[name]
    joined = [f"{rule} of {len(design.members)}" for rule in [design.rule, *variants.OTHER_RULES[design.rule]]]
    others = dict.fromkeys([*design.members, "autoregression", "last-value"], 1.0)
    trials = made_up_errors(others | dict.fromkeys(joined, error))
    trials[f"weights of {len(design.members)}"] = [np.ones(len(design.members))] * len(trials)
    rows = variants.judge_ensemble(Trained(name, trials), load_series("sunspots"))
    assert_found([row for row in rows if "weights" not in row["claim"]], error, verdict)


def test_over_a_kind_the_series_are_the_sample():
    rivers = load_series("river", length=50)
    index = pd.MultiIndex.from_product([rivers, [10], range(3)], names=["series", "rate", "run"])
    gains = effects(0.1, runs=len(rivers))
    errors = pd.DataFrame({"wdc": 1.0, "mi": np.exp(gains.repeat(3))}, index)
    ((kind, rows),) = variants.by_kind(errors, rivers)
    assert kind.title == "Rivers"
    assert claims.beats(rows, "wdc", "mi")[:3] == pytest.approx(judge(gains)[:3])


@pytest.mark.parametrize("score", [np.nan, np.inf, 0.0, None])
@pytest.mark.parametrize("use", [partial(log_ratios, rival="a", proposed="mine"), partial(error_ratio, base="a")])
def test_a_missing_score_is_an_error_that_names_its_case(score, use):
    runs = made_up_runs({"a": 1.0, "mine": 0.5})
    failed = runs.eval("method == 'mine' and rate == 70 and run == 3")
    runs = runs[~failed] if score is None else runs.assign(mse=runs["mse"].mask(failed, score))
    with pytest.raises(ValueError, match=r"method mine is .* for series Sunspots, rate 70, run 3"):
        use(runs)
