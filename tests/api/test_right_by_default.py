"""The failures that users report in other tools, for every method to which each applies."""

import numpy as np
import pandas as pd
import pytest

import gapcast
from gapcast.imputers import IMPUTERS
from gapcast.tool.auto.fill import candidates
from gapcast.tool.auto.forecast.members import MEMBERS

every_fill = pytest.mark.parametrize("method", ["auto", *IMPUTERS])
every_forecast = pytest.mark.parametrize("method", ["auto", "fi-gem", "rmd-fse"])


def rmse(estimates, truth):
    return np.sqrt(np.mean((np.asarray(estimates) - np.asarray(truth)) ** 2))


def assert_ordered(result):
    assert np.isfinite([result.lower, result.values, result.upper]).all()
    assert np.all((result.lower <= result.values) & (result.values <= result.upper))


@pytest.fixture
def rain():
    rng = np.random.default_rng(1)
    y = rng.gamma(0.6, 8, 140) * (rng.random(140) < 0.4)
    y[[0, 1, 20, 50, 51, 52, 53, 90, 138, 139]] = np.nan
    return y


@every_fill
def test_rain_comes_back_bit_for_bit_and_is_never_negative_with_gaps_at_both_ends(method, rain):
    before, seen = rain.copy(), ~np.isnan(rain)
    result = gapcast.fill(rain, method=method)
    assert rain.tobytes() == before.tobytes()
    for part in (result.values, result.lower, result.upper):
        assert part[seen].tobytes() == rain[seen].tobytes()
        assert not np.shares_memory(part, rain)
    np.testing.assert_array_equal(result.filled, ~seen)
    assert_ordered(result)
    assert result.lower.min() == 0
    assert result.values.max() <= 2 * np.nanmax(rain)
    assert "zero is a floor" in str(result)


@every_forecast
def test_a_forecast_of_rain_from_a_gap_at_the_end_is_never_negative(method, rain):
    before = rain.copy()
    result = gapcast.forecast(rain, 6, method=method)
    assert rain.tobytes() == before.tobytes()
    assert_ordered(result)
    assert result.lower.min() >= 0
    assert "zero is a floor" in str(result)


def test_autumn_temperatures_may_cross_zero_unless_bounds_say_otherwise():
    autumn = np.linspace(20, 1, 90) + np.random.default_rng(2).normal(0, 0.3, 90)
    assert autumn.min() > 0
    outlook = gapcast.forecast(autumn, 30)
    assert outlook.values[-1] < 0
    assert "no floor at zero" in str(outlook)
    ends_in_a_gap = np.append(autumn, np.full(20, np.nan))
    assert gapcast.fill(ends_in_a_gap).lower[-1] < 0
    for result in (gapcast.forecast(autumn, 30, bounds=(0, None)), gapcast.fill(ends_in_a_gap, bounds=(0, None))):
        assert result.lower.min() >= 0
        assert "0 to inf, as given" in str(result)


@every_fill
def test_bounds_hold_fills_but_not_readings(method, gappy):
    result = gapcast.fill(gappy, method=method, bounds=(19, 21))
    assert_ordered(result)
    assert 19 <= result.lower[result.filled].min() <= result.upper[result.filled].max() <= 21
    assert result.values[~result.filled].equals(gappy.dropna())


@every_fill
@pytest.mark.parametrize("constant", [0.0, -7.25])
def test_a_constant_stays_constant(method, constant, gappy):
    result = gapcast.fill(gappy * 0 + constant, method=method)
    np.testing.assert_allclose([result.lower, result.values, result.upper], constant, atol=1e-6)


@every_forecast
def test_a_constant_is_forecast_as_constant(method, gappy):
    np.testing.assert_allclose(gapcast.forecast(gappy * 0 + 7.25, 3, method=method).values, 7.25, atol=1e-6)


SHORT = [[None, 4.0, None], [1.0, None, 3.0], [2.0, 3.0, None, 2.5, 4.0, None]]


@every_fill
@pytest.mark.parametrize("y", SHORT)
def test_a_very_short_series(method, y):
    result, readings = gapcast.fill(y, method=method), pd.Series(y).dropna()
    assert np.all((result.lower <= result.values) & (result.values <= result.upper))
    assert np.all(abs(result.values - readings.mean()) <= 1.5 * np.ptp(readings) + 1e-9)


@pytest.mark.parametrize("y", SHORT)
def test_a_very_short_series_is_forecast(y):
    result, readings = gapcast.forecast(y, 2), pd.Series(y).dropna()
    assert np.all((result.lower <= result.values) & (result.values <= result.upper))
    assert np.all(abs(result.values - readings.mean()) <= 2 * np.ptp(readings) + 1e-9)


@pytest.mark.parametrize("method", ["fi-gem", "rmd-fse"])
def test_the_ensembles_refuse_too_short_a_series(method):
    with pytest.raises(ValueError, match=r"short|at least|too few"):
        gapcast.forecast(SHORT[-1], 2, method=method)


@pytest.fixture
def walk():
    return np.random.default_rng(3).normal(size=260).cumsum()


@every_fill
def test_intervals_widen_into_a_hole_longer_than_the_rest(method, walk):
    walk[60:200] = np.nan
    result = gapcast.fill(walk, method=method)
    width, span = result.upper - result.lower, np.nanmax(walk) - np.nanmin(walk)
    assert_ordered(result)
    ends = [60] if method == "previous" else [60, 199]  # it takes nothing from the reading after the hole
    assert width[130] > width[ends].max() > 0
    assert np.nanmin(walk) - span <= result.values.min() <= result.values.max() <= np.nanmax(walk) + span


@every_fill
def test_intervals_widen_into_gaps_at_either_end(method, walk):
    walk[:25] = walk[-25:] = np.nan
    result = gapcast.fill(walk, method=method)
    width, span = result.upper - result.lower, np.nanmax(walk) - np.nanmin(walk)
    assert width[0] > width[24] > 0
    assert width[-1] > width[-25] > 0
    assert np.nanmin(walk) - span <= result.values.min() <= result.values.max() <= np.nanmax(walk) + span


def test_a_forecast_after_a_final_gap_is_less_sure_and_follows_the_last_row(walk):
    y = pd.Series(walk, index=pd.date_range("2000-01-31", periods=260, freq="ME"))
    fresh, stale = gapcast.forecast(y, 3), gapcast.forecast(y.where(np.arange(260) < 240), 3)
    assert stale.values.index.equals(pd.to_datetime(["2021-09-30", "2021-10-31", "2021-11-30"]))
    assert (stale.upper - stale.lower).iloc[0] > 2 * (fresh.upper - fresh.lower).iloc[0]


@every_fill
def test_max_gap_leaves_a_longer_gap_wholly_empty(method, gappy):
    result = gapcast.fill(gappy, method=method, max_gap=3)
    assert np.flatnonzero(result.filled).tolist() == [10, 30, 31, 32, 100]
    for part in (result.values, result.lower, result.upper):
        assert np.flatnonzero(part.isna()).tolist() == list(range(70, 78))
    assert "8 values in 1 gap longer than max_gap" in str(result)


@every_fill
def test_absent_unsorted_rows_give_the_same_answer_as_empty_ones_under_one_seed(method, gappy):
    shuffled = gappy.dropna().sample(frac=1, random_state=0)
    one, other = (gapcast.fill(y, method=method, seed=5).to_frame() for y in (gappy, shuffled))
    pd.testing.assert_frame_equal(one, other, check_exact=True)


@every_forecast
def test_absent_unsorted_rows_give_the_same_forecast_under_one_seed(method, gappy):
    shuffled = gappy.dropna().sample(frac=1, random_state=0)
    one, other = (gapcast.forecast(y, 3, method=method, seed=5).to_frame() for y in (gappy, shuffled))
    pd.testing.assert_frame_equal(one, other, check_exact=True)
    assert one.index.equals(pd.date_range("2021-05-21", periods=3))


def test_a_reading_off_the_grid_is_moved_only_on_request_and_the_result_says_so(gappy):
    late = gappy.rename(index={gappy.index[5]: pd.Timestamp("2021-01-06 00:20")})
    with pytest.raises(ValueError, match="2021-01-06 00:20:00 is off the grid"):
        gapcast.fill(late)
    result = gapcast.fill(late, step="1D", method="linear")
    assert result.values[~result.filled].equals(gappy.dropna())
    assert "1 reading moved onto the grid of 1 day, by at most 00:20:00" in str(result)


@pytest.mark.slow
@every_fill
def test_shifting_and_scaling_do_not_spoil_the_fill(method, gappy, truth):
    plain = gapcast.fill(gappy, method=method).values
    for shift, scale in ((0.0, 1e-9), (-1e17, 1e10)):
        moved = (gapcast.fill(shift + scale * gappy, method=method).values - shift) / scale
        assert rmse(moved, truth) <= 1.25 * rmse(plain, truth)


@pytest.mark.parametrize(("shift", "scale"), [(1e7, 1.0), (0.0, 1e-9)])
def test_shifting_and_scaling_do_not_spoil_the_forecast(shift, scale, gappy, truth):
    moved = (gapcast.forecast(shift + scale * gappy[:-14], 14).values - shift) / scale
    assert rmse(moved, truth[-14:]) < 0.5  # the noise alone gives 0.3


def test_a_candidate_that_fails_is_left_out_and_the_result_says_so(gappy, truth, monkeypatch):
    def fail(*arguments, **options):
        raise np.linalg.LinAlgError("an odd series")

    monkeypatch.setattr(candidates, "fit_autoregression", fail)
    monkeypatch.setitem(MEMBERS, "analogues", MEMBERS["analogues"]._replace(forecast=fail))
    filled, outlook = gapcast.fill(gappy), gapcast.forecast(gappy[:-7], 7)
    for result, name in ((filled, "autoregression"), (outlook, "analogues")):
        assert f"{name} (an odd series)" in str(result)
        assert name in result.left_out
        assert name not in result.weights
    assert rmse(filled.values[filled.filled], truth[filled.filled]) < 0.5
    assert rmse(outlook.values, truth[-7:]) < 0.5


def test_pure_noise_is_not_predicted():
    rng = np.random.default_rng(4)
    noise = rng.normal(size=600)
    result = gapcast.fill(np.where(rng.random(600) < 0.2, np.nan, noise))
    assert result.values[result.filled].std() < 0.25
    assert result.error > 0.85
    assert 0.82 < np.mean(((result.lower <= noise) & (noise <= result.upper))[result.filled]) < 0.97
    assert abs(gapcast.forecast(noise, 12).values).max() < 0.4


@pytest.mark.parametrize("y", [[5, np.nan, 5], [5, 7, np.nan, 6], [0], [2] * 12])
def test_fill_and_forecast_agree_beyond_a_series_too_plain_to_model(y):
    fill, forecast = gapcast.fill([*y, np.nan, np.nan]), gapcast.forecast(y, 2)
    for part in ("values", "lower", "upper"):
        np.testing.assert_allclose(getattr(fill, part)[-2:], getattr(forecast, part))
