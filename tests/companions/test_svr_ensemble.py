import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from gapcast.companions.pruning.svr_ensemble import Member, PrunedSVREnsemble

STEPS = np.arange(260)
WAVE = 0.2 * STEPS + 5 * np.sin(STEPS / 2) + np.random.default_rng(0).normal(scale=0.05, size=260)
PAST, FUTURE = WAVE[:200], WAVE[200:]


def small(**options):
    return PrunedSVREnsemble(**{"n_estimators": 8, "n_kept": 3, "windows": 8, "random_state": 0, **options})


def test_defaults_follow_a_series_to_new_levels():
    model = PrunedSVREnsemble(random_state=0).fit(PAST)
    last_value_error = np.abs(np.diff(WAVE[199:])).mean()
    assert np.abs(model.predict(FUTURE) - FUTURE).mean() < 0.1 * last_value_error
    assert np.abs(model.extrapolate(20) - FUTURE[:20]).max() < 1


@pytest.mark.parametrize("differences", [True, False])
def test_a_forecast_reads_only_the_past(differences):
    model = small(differences=differences).fit(PAST)
    before, after = model.predict(FUTURE), model.predict(FUTURE + (np.arange(60) >= 30))
    assert np.array_equal(before[:31], after[:31])
    assert before[31] != after[31]


@pytest.mark.parametrize("differences", [True, False])
def test_the_three_kinds_of_forecast_agree(differences):
    model = small(differences=differences).fit(PAST)
    assert model.predict_members(FUTURE)[:, model.kept_].mean(axis=1) == pytest.approx(model.predict(FUTURE))
    path = model.extrapolate(12)
    assert model.predict(path) == pytest.approx(path)


def test_members_are_not_trained_on_the_pruning_set():
    altered = PAST + 9 * (np.arange(200) >= 150)
    forecasts = [small().fit(series).predict_members(FUTURE)[10:] for series in (PAST, altered)]
    assert np.array_equal(*forecasts)


def test_the_vote_finds_the_window_that_holds_the_signal():
    series = np.random.default_rng(1).normal(size=400)
    for t in range(6, 400):
        series[t] -= 0.9 * series[t - 6]
    assert small(windows=(1, 3, 6), differences=False).fit(series).window_ == 6


def test_a_clone_repeats_the_forecasts_and_units_do_not_matter():
    model = small().fit(PAST)
    assert np.array_equal(clone(model).fit(PAST).predict(FUTURE), model.predict(FUTURE))
    assert clone(model).fit(PAST / 1024).predict(FUTURE / 1024) * 1024 == pytest.approx(model.predict(FUTURE))


@pytest.mark.parametrize("differences", [True, False])
def test_the_members_do_not_hinge_on_the_last_bit(differences):
    nudged = np.nextafter(PAST, np.roll(PAST, 7))
    first, second = (small(n_estimators=20, differences=differences).fit(series) for series in (PAST, nudged))
    np.testing.assert_allclose(first.pruning_forecasts_, second.pruning_forecasts_, rtol=1e-8)


def test_a_constant_series_stays_constant():
    assert small().fit(np.full(60, 7.1)).extrapolate(3) == pytest.approx([7.1] * 3)


@pytest.mark.parametrize(
    ("options", "series", "cause"),
    [
        ({}, PAST[:20], "too short"),
        ({}, np.r_[PAST, np.nan], "value 200 is missing"),
        ({}, np.ones((50, 2)), "1-D"),
        ({"n_kept": 9}, PAST, "n_kept == 9"),
        ({"windows": (0, 2)}, PAST, "windows must"),
        ({"pruning_share": 1}, PAST, "pruning_share"),
        ({"measure": "best"}, PAST, "measure must"),
    ],
)
def test_wrong_input_is_named(options, series, cause):
    with pytest.raises(ValueError, match=cause):
        small(**options).fit(series)


def test_forecasting_needs_a_fit():
    with pytest.raises(NotFittedError):
        small().predict(FUTURE)


@pytest.mark.parametrize("spread", [1, 0], ids=["noise", "constant, so no support vector"])
def test_a_member_forecasts_as_its_svr_predicts(spread):
    series = np.random.default_rng(0).normal(5, spread, 80)
    member = Member(series[:60], 3, False, np.random.RandomState(0))
    windows = (np.array([series[end - 3 : end] for end in range(71, 81)]) - member.centre) / member.scale
    expected = member.centre + member.scale * member.svr.predict(windows)
    shift = member.scale * (member.intercept - member.svr.intercept_[0])
    np.testing.assert_allclose(member.forecast_after(series, 10), expected + shift, atol=1e-12)
    assert shift == pytest.approx(0, abs=1e-6)  # the solver holds its kernel in single precision


def test_the_intercept_does_not_hinge_on_the_last_bit_where_a_range_of_them_is_optimal():
    series = np.random.default_rng(0).normal(size=200)
    nudged = np.nextafter(series, np.roll(series, 7))
    # With this seed, the solver's own intercepts differ by 0.0005.
    first, second = (Member(values, 2, False, np.random.RandomState(783)) for values in (series, nudged))
    assert first.intercept == pytest.approx(second.intercept, abs=1e-8)
