"""A claim's three parts, on methods whose skill is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gapcast.imputers.random_window import random_window
from gapcast.study import benchmark
from gapcast.study.claim_words import three_parts
from gapcast.study.dissertation import claims, fill_claims, variants
from gapcast.study.dissertation.ensemble_claims import against_controls, explained_by_rate, judge_ensemble
from gapcast.study.dissertation.ensemble_trial import combinations
from gapcast.study.dissertation.ensembles import BASELINES, DESIGNS, Trained, run_ensemble
from gapcast.study.output import Chapter
from gapcast.study.reading_chart import reading_chart
from gapcast.study.readings import KEY, with_reversals
from gapcast.study.record import Record
from gapcast.study.series import load_series
from gapcast.study.verdicts import claim_row, judge, no_room

SUNSPOTS = load_series("sunspots", length=500)
(RECORD,) = SUNSPOTS.values()


def reported(rows):
    """The main reading's rows, with their three parts in words."""
    readings = pd.DataFrame(rows)
    main = with_reversals(readings.drop_duplicates(KEY), readings)
    return main.join(three_parts(main)).set_index("claim")


def in_wdcs_place(method, records):
    rivals = {one.name: one.function() for one in variants.variants("mi")[:2]} | fill_claims.CONTROLS
    errors = benchmark({"wdc": method}, against=rivals, series=records, rates=[10, 40], runs=10).errors
    return reported(fill_claims.judge_fills(errors, *records.values(), ["wdc-beats-mi"])).iloc[0]


def next_value(y):
    return pd.Series(y).bfill().ffill()


def another_random_window(y, seed):
    return random_window(y, seed=seed + 1)


@pytest.mark.slow
@pytest.mark.parametrize("useless", ["previous", next_value, another_random_window])
@pytest.mark.parametrize("series", ["sunspots", "air-temperature"])
def test_a_useless_method_is_no_better_than_its_control(useless, series, own_cache):
    row = in_wdcs_place(useless, load_series(series, length=500))
    assert row["Verdict"] == "not replicated"
    assert row["control_low"] <= 0
    assert row["The control"].startswith(("no better than", "not clearly better than", "behind"))


def test_a_reading_that_lets_a_useless_method_win_is_said_to_let_the_control_win_too(own_cache):
    row = in_wdcs_place("previous", load_series("sunspots"))
    assert row["Reverses if"] == "MI's answer: one draw (the control then wins too)"
    assert row["The control"] == "no better than the previous value"


def test_a_method_with_known_skill_is_ahead_of_its_control(own_cache):
    # A fill that knows the period can do no wrong on a series that repeats itself exactly.
    cycle = np.random.default_rng(0).standard_normal(50)
    records = {"Cycle": Record("cycle", "Cycle", "", "step", False, np.tile(cycle, 20))}
    row = in_wdcs_place(lambda y: np.tile(np.nanmean(y.reshape(20, 50), axis=0), 20), records)
    assert (row["Verdict"], row["Reverses if"]) == ("replicated", "no reading that we tried")
    assert row["The control"].startswith("ahead of")
    assert row["swapped_verdict"] == "not replicated"


def made_up_errors(errors):
    """Sunspot runs in which each method has its given error, give or take 2%."""
    index = pd.MultiIndex.from_product([SUNSPOTS, [10, 70], range(8)], names=["series", "rate", "run"])
    chance = np.exp(np.random.default_rng(0).normal(0, 0.02, (len(index), len(errors))))
    return pd.DataFrame(chance * list(errors.values()), index, list(errors))


def fills_with(changed):
    usual = {one.name: 1.0 for method in variants.FILL_CHANGES for one in variants.variants(method)}
    errors = made_up_errors(usual | dict.fromkeys(fill_claims.every_control(), 8.0) | {"previous": 4.0} | changed)
    return list(fill_claims.judge_fills(errors, RECORD))


def wdc_at(error):
    return {one.name: error for one in variants.variants("wdc")}


@pytest.mark.parametrize(("error", "verdict"), [(0.5, "replicated"), (2.0, "not replicated")])
def test_wdcs_claims_find_a_known_winner_under_every_reading(error, verdict):
    rows = pd.DataFrame(fills_with(wdc_at(error)))
    assert set(rows["verdict"]) == {verdict}
    assert set(rows["control"]) == {"the previous value"}
    np.testing.assert_allclose(rows["effect"], -np.log(error), atol=0.04)
    np.testing.assert_allclose(rows["control_effect"], np.log(4 / error), atol=0.04)
    np.testing.assert_allclose(rows["swapped_effect"], -np.log(4), atol=0.04)


def test_every_single_change_that_reverses_is_named_with_what_the_control_then_does():
    weak = {
        "MI's answer: one draw": 5.0,
        "MI's windows: separate segments": 3.0,
        "the spline's ends: extrapolated": 3.0,
    }
    words = reported(fills_with(wdc_at(2.0) | weak))["Reverses if"]
    assert words["wdc-beats-spline"] == "the spline's ends: extrapolated (the control then does not win)"
    assert words["wdc-beats-mi"] == (
        "MI's answer: one draw; or MI's windows: separate segments (the control then wins too under some)"
    )
    assert words["wdc-beats-ocsfcm"] == words["wdc-no-worse"] == "no reading that we tried"


def test_two_changes_are_named_and_drawn_only_where_one_is_not_enough():
    rows = fills_with(wdc_at(2.0) | {"WDC's references: complete windows only": 1.3, "MI's answer: one draw": 1.6})
    both = ["WDC's references: complete windows only", "MI's answer: one draw"]
    assert reported(rows).loc["wdc-beats-mi", "reverses_if"] == ", plus ".join(both)
    (axes,) = reading_chart(pd.DataFrame(rows).query("claim == 'wdc-beats-mi'")).axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert (labels[0], len(labels), labels[-1]) == ("Main reading", 1 + 4 + 3 + 1, "\nplus ".join(both))


@pytest.mark.parametrize("references", ["separate segments", "complete windows only", "separate and complete"])
def test_the_control_meets_each_reading_of_the_references_too(references):
    rows = pd.DataFrame(fills_with({f"Random window: {references}": 0.5})).query("claim == 'wdc-beats-mi'")
    under_it = rows["WDC's references"] == references
    assert under_it.any()
    assert (rows["swapped_verdict"] == "replicated").equals(under_it)


def test_readings_with_another_main_verdict_reverse_nothing():
    main = pd.DataFrame(fills_with(wdc_at(0.5))).drop_duplicates(KEY)
    words = three_parts(with_reversals(main, pd.DataFrame(fills_with(wdc_at(2.0)))))
    assert words["Reverses if"].str.startswith("not known").all()


def test_the_words_are_the_same_after_the_table_has_been_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("GAPCAST_OUTPUT", str(tmp_path))
    finding = no_room(judge([1.0, 1.1, 1.2]), "the rival has no error")
    rows = [claim_row("c", finding, statement="S", source="Mine", series="One"), *fills_with(wdc_at(0.5))[:1]]
    words = three_parts(Chapter("20_mine").claims(rows))
    assert words.iloc[0].tolist() == [
        "inconclusive (no room to win: the rival has no error)",
        "no verdict to reverse",
        "none",
    ]
    assert words.equals(three_parts(pd.read_csv(tmp_path / "data/results/20_mine_claims.csv")))


def trained_with(name, own, one_fill, *, average=1.0):
    design = DESIGNS[name]

    def scores(joined):
        rules = {design.rule: joined, "plain average": average, "best network": 1.0}
        errors = {f"{rule} of {len(design.members)}": error for rule, error in rules.items()}
        return made_up_errors(dict.fromkeys(design.members, 1.0) | errors)

    trials = scores(own).assign(**dict.fromkeys(BASELINES, 1.0))
    trials["all on em"] = scores(one_fill).to_dict("records")
    return Trained(name, design.train, trials)


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize(
    ("own", "one_fill", "verdict", "control"),
    [
        (0.5, 0.5, "replicated", "no better than as many networks on one fill, which gets the same verdict"),
        (0.5, 2.0, "replicated", "ahead of as many networks on one fill"),
        (2.0, 0.5, "not replicated", "behind as many networks on one fill"),
    ],
)
def test_an_ensemble_is_reported_beside_its_networks_on_one_fill(name, own, one_fill, verdict, control):
    rows = reported(judge_ensemble(trained_with(name, own, one_fill), SUNSPOTS))
    assert (set(rows["Verdict"]), set(rows["The control"])) == ({verdict}, {control})
    np.testing.assert_allclose(rows["effect"], -np.log(own), atol=0.05)


def test_each_control_of_an_ensemble_is_its_own_column():
    rows = against_controls(trained_with("fi-gem", 0.5, 2.0, average=0.25), SUNSPOTS)
    assert [np.exp(row["effect"]) for row in rows] == pytest.approx([4, 0.5, 2], rel=0.03)


def test_the_plainer_rules_by_hand():
    rules = combinations(np.array([[3.0, 1, -2], [3, -1, 0]]), np.array([0.5, 0.3, 0.2]))
    assert rules["best network"].tolist() == [0, 1, 0]
    assert rules["plain average"].tolist() == [1 / 3] * 3


@pytest.mark.parametrize("fill", ["em", "em-random"])
def test_a_one_fill_control_differs_from_the_ensemble_in_its_fills_alone(fill, own_cache):
    records = load_series("mackey-glass", length=300)
    trained = run_ensemble("fi-gem", records, rates=[15], runs=3, seed=0, controls=[fill])
    same = (trained.errors() == trained.control(fill).errors()).all()
    assert same.index[same].tolist() == [fill, *BASELINES]


def by_run_and_rate(cube):
    index = pd.MultiIndex.from_product(map(range, cube.shape[:2]), names=["run", "rate"])
    return pd.DataFrame(cube.reshape(len(index), -1), index)


def test_the_share_that_the_rate_explains_is_that_of_an_analysis_of_variance():
    rng = np.random.default_rng(0)
    first = rng.uniform(0, 0.5, (20, 6)) + 0.05 * np.arange(6)
    found = explained_by_rate(by_run_and_rate(np.stack([first, 1 - first], axis=2)), rng)
    f = stats.f_oneway(*first.T).statistic
    assert found["share"] == pytest.approx(5 * f / (5 * f + 114))
    assert found["by_chance"] < found["share"] < found["upper_bound"]


def test_by_chance_the_rate_explains_the_share_that_is_given():
    rng = np.random.default_rng(0)
    found = explained_by_rate(by_run_and_rate(rng.random((10, 6, 300))), rng)
    assert found["share"] == pytest.approx(found["by_chance"], rel=0.1)


def test_the_claims_are_listed_in_their_own_order():
    assert [row["claim"] for row in claims.in_order({"claim": c} for c in reversed(claims.CLAIMS))] == [*claims.CLAIMS]
