"""What a user may rely on, whatever the series."""

import numpy as np
import pytest
from scipy.signal import lfilter

from gapcast.tool.auto.forecast import members
from gapcast.tool.auto.forecast.default_forecast import forecast_series

ENSEMBLES = ["fi-gem", "rmd-fse"]


def noise(n, seed=0):
    return np.random.default_rng(seed).standard_normal(n)


def gappy(y, share=0.2, seed=1):
    hidden = np.random.default_rng(seed).random(len(y)) < share
    hidden[-1] = False
    return np.where(hidden, np.nan, y)


def seasonal(n, seed=0):
    return 3 * np.sin(np.arange(n) * np.pi / 6) + lfilter([0.5], [1, -0.7], noise(n, seed))


def gap(n):
    return np.full(n, np.nan)


def width(outlook):
    return outlook.upper - outlook.lower


def assert_sound(outlook, horizon):
    assert outlook.values.shape == outlook.lower.shape == outlook.upper.shape == (horizon,)
    assert np.isfinite([outlook.lower, outlook.upper]).all()
    assert (outlook.lower <= outlook.values).all() and (outlook.values <= outlook.upper).all()
    assert sum(outlook.weights.values()) == pytest.approx(1)
    assert outlook.left_out == {}


@pytest.mark.parametrize("method", ["auto", *ENSEMBLES])
def test_a_constant_stays_constant(method):
    outlook = forecast_series(gappy(np.full(120, 0.1)), 5, method=method)
    np.testing.assert_allclose([outlook.values, outlook.lower, outlook.upper], 0.1, atol=1e-12)


@pytest.mark.parametrize("y", [[4.0], [0.0], [4.0, 5.0], [np.nan, 4.0, np.nan, 6.0, 5.0, np.nan]])
def test_very_few_readings_repeat_the_last_in_a_widening_band(y):
    y = np.array(y)
    outlook = forecast_series(y, 6)
    assert_sound(outlook, 6)
    assert (outlook.values == y[~np.isnan(y)][-1]).all()
    assert (np.diff(width(outlook)) > 0).all()
    assert np.isnan(outlook.error)


@pytest.mark.parametrize("seed", range(40))
def test_odd_short_series_get_sound_answers_from_every_member(seed):
    rng = np.random.default_rng(seed)
    n, horizon = rng.integers(4, 70), rng.integers(1, 40)
    shapes = [noise(n, seed), noise(n, seed).cumsum(), 1.0 * (rng.random(n) < 0.1), np.arange(n) // (n - 2.0)]
    y = gappy(shapes[seed % 4], rng.choice([0, 0.3, 0.7]), seed)
    outlook = forecast_series(y, horizon, periods=(4, 12))
    assert_sound(outlook, horizon)
    assert np.abs(outlook.values - y[-1]).max() <= 3 * (np.nanmax(y) - np.nanmin(y)) * (1 + horizon / n)


def test_a_hole_longer_than_the_rest_keeps_the_phase():
    y = seasonal(912)
    y[100:820] = np.nan
    outlook = forecast_series(y[:900], 12, periods=(12,))
    assert_sound(outlook, 12)
    assert np.abs(outlook.values - y[900:]).mean() < 1


@pytest.mark.parametrize("jitter", [0, 1])
def test_monthly_readings_on_a_daily_grid_give_a_smooth_forecast(jitter):
    truth = 10 * np.sin(2 * np.pi * np.arange(2100) / 365.25)
    times = np.arange(0, 2000, 30) + jitter * (np.arange(67) % 2)
    y = gap(2000)
    y[times] = truth[times] + 0.3 * noise(67)
    outlook = forecast_series(y, 100, periods=(7, 365.25))
    assert_sound(outlook, 100)
    np.testing.assert_allclose(outlook.values, truth[2000:], atol=1.5)
    assert outlook.periods == (365.25,)


def test_readings_only_every_tenth_step_can_be_forecast_one_step_on():
    y = gap(991)
    y[::10] = noise(100).cumsum()
    outlook = forecast_series(y, 1)
    assert_sound(outlook, 1)
    assert abs(outlook.values[0] - y[-1]) < 1
    assert 0 < width(outlook)[0] < 6


@pytest.mark.parametrize("method", ["auto", *ENSEMBLES])
def test_a_trailing_gap_is_a_longer_lead(method):
    y = gappy(noise(200).cumsum())
    late = forecast_series(np.append(y, gap(15)), 3, method=method)
    whole = forecast_series(y, 18, method=method)
    np.testing.assert_allclose([late.values, late.upper], [whole.values[15:], whole.upper[15:]])
    assert width(late)[0] > 1.5 * width(whole)[0]


def test_intervals_widen_through_a_trailing_gap_longer_than_the_readings():
    y = noise(200).cumsum()
    widths = [width(forecast_series(np.append(y, gap(n)), 1))[0] for n in (0, 20, 300, 3000)]
    assert (np.array(widths[1:]) > 1.4 * np.array(widths[:-1])).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [noise, seasonal, lambda n, seed: np.exp(noise(n, seed))])
def test_a_horizon_ten_times_the_history_stays_in_range(make, seed):
    y = gappy(make(100, seed))
    outlook = forecast_series(y, 1000)
    assert_sound(outlook, 1000)
    assert np.nanmin(y) - 1 < outlook.values.min() and outlook.values.max() < np.nanmax(y) + 1


@pytest.mark.parametrize("method", ENSEMBLES)
def test_the_ensembles_do_not_explode_on_their_own_forecasts(method):
    y = gappy(seasonal(150) + 0.05 * np.arange(150))
    outlook = forecast_series(y, 1500, method=method)
    assert_sound(outlook, 1500)
    assert np.abs(outlook.values - np.nanmean(y)).max() < 3 * (np.nanmax(y) - np.nanmin(y))


def test_exponential_growth_is_followed_but_does_not_explode():
    y = np.exp(0.03 * np.arange(106) + 0.01 * noise(106))
    values = forecast_series(y[:100], 2000).values
    np.testing.assert_allclose(values[:6], y[100:], rtol=0.05)
    assert values.max() < 200 * y[99]  # the exponential itself would pass 1e26


@pytest.mark.parametrize(("n", "horizon"), [(10, 5), (60, 12), (60, 200), (600, 50)])
def test_a_clean_line_is_continued(n, horizon):
    line = 5 - 0.5 * np.arange(n + horizon)
    np.testing.assert_allclose(forecast_series(gappy(line[:n]), horizon).values, line[n:], atol=0.01)


@pytest.mark.parametrize(("n", "period", "horizon"), [(60, 12, 24), (400, 24, 300), (500, 37.3, 40)])
def test_a_clean_trend_and_season_are_continued(n, period, horizon):
    t = np.arange(n + horizon)
    y = 0.05 * t + np.sin(2 * np.pi * t / period) + 0.4 * np.cos(4 * np.pi * t / period)
    outlook = forecast_series(gappy(y[:n]), horizon)
    np.testing.assert_allclose(outlook.values, y[n:], atol=0.1)
    assert pytest.approx(period, rel=1e-3) in outlook.periods


def test_a_season_that_grows_with_the_level_is_continued():
    t = np.arange(132)
    y = (100 + 3 * t) * (1 + 0.3 * np.sin(np.pi * t / 6))
    outlook = forecast_series(gappy(y[:120] * (1 + 0.005 * noise(120))), 12, periods=(12,))
    np.testing.assert_allclose(outlook.values, y[120:], rtol=0.04)


@pytest.mark.parametrize("place", [0, 200, 390])
def test_one_wild_reading_does_not_spoil_the_forecast(place):
    y = seasonal(412)
    y[place] = -9999
    outlook = forecast_series(y[:400], 12)
    assert np.abs(outlook.values - y[400:]).mean() < 1
    assert width(outlook).max() < 4


def test_a_nonlinear_rule_is_learnt():
    y = [0.3]
    for _ in range(800):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    outlook = forecast_series(np.array(y), 1)
    assert outlook.values[0] == pytest.approx(3.9 * y[-1] * (1 - y[-1]), abs=0.03)
    assert outlook.error < 0.1 * np.std(y)


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_is_not_predicted(seed):
    outlook = forecast_series(gappy(noise(500, seed)), 24, periods=(7, 24))
    assert np.abs(outlook.values).mean() < 0.2
    assert outlook.error == pytest.approx(np.sqrt(2 / np.pi), rel=0.15)
    assert width(outlook).mean() == pytest.approx(2 * 1.645, rel=0.15)


def test_mostly_dry_days_have_a_dry_median():
    rng = np.random.default_rng(0)
    outlook = forecast_series(gappy((rng.random(800) < 0.2) * rng.exponential(10, 800)), 7, bounds=(0, np.inf))
    assert outlook.values.max() < 0.1
    assert outlook.upper.min() > 5


def test_intervals_cover_what_they_claim():
    inside = []
    for seed in range(30):
        y = noise(212, seed).cumsum() if seed % 2 else seasonal(212, seed)
        outlook = forecast_series(gappy(y[:200], seed=seed), 12, level=0.8)
        inside.append((outlook.lower <= y[200:]) & (y[200:] <= outlook.upper))
    assert 0.73 < np.mean(inside) < 0.9


def test_intervals_follow_the_present_roughness():
    walk = (noise(1000) * np.tile(np.repeat([1.0, 5.0], 100), 5)).cumsum()
    assert width(forecast_series(walk[:990], 1)) > 2.5 * width(forecast_series(walk[:890], 1))


def test_bands_nest_and_match_the_level_asked_for():
    outlook = forecast_series(
        gappy(np.exp(seasonal(200) / 3)), 12, level=0.8, other_levels=(0.01, 0.5, 0.8, 0.95, 0.9999)
    )
    lower, upper = np.array(list(outlook.other_bands.values())).swapaxes(0, 1)
    assert (np.diff(lower, axis=0) < 0).all() and (np.diff(upper, axis=0) > 0).all()
    np.testing.assert_array_equal([lower[2], upper[2]], [outlook.lower, outlook.upper])


@pytest.mark.parametrize(("shift", "scale"), [(1e6, 1), (-300, 7), (0, 1e-30), (0, 1e30)])
def test_shifting_and_scaling_carry_through(shift, scale):
    y = gappy(np.exp(seasonal(150) / 3))
    plain, moved = forecast_series(y, 12), forecast_series(shift + scale * y, 12)
    for part in ("values", "lower", "upper"):
        np.testing.assert_allclose((getattr(moved, part) - shift) / scale, getattr(plain, part), atol=1e-3)
    assert moved.error / scale == pytest.approx(plain.error, rel=1e-3)


@pytest.mark.parametrize("method", ["auto", *ENSEMBLES])
def test_the_seed_fixes_the_answer_and_the_input_is_untouched(method):
    y = gappy(seasonal(150))
    y.flags.writeable = False
    first, again, other = (forecast_series(y, 6, method=method, seed=seed) for seed in (2**40, 2**40, 1))
    assert_sound(first, 6)
    np.testing.assert_array_equal([first.values, first.upper], [again.values, again.upper])
    assert (first.values != other.values).any()


@pytest.mark.parametrize("method", ["auto", *ENSEMBLES])
def test_bounds_hold_for_the_forecast_and_every_band(method):
    outlook = forecast_series(
        gappy(np.clip(seasonal(150), -2, 2)), 24, bounds=(-2, 2), method=method, other_levels=[0.99]
    )
    everything = np.array([outlook.values, *outlook.other_bands[0.99]])
    assert (everything.min(), everything.max()) == (-2, 2)


@pytest.mark.parametrize("name", ["structural", "analogues"])
@pytest.mark.parametrize("fault", [lambda task: 1 / 0, lambda task: members.last_value(task) * np.nan])
def test_a_failing_member_is_left_out_and_named(monkeypatch, name, fault):
    monkeypatch.setitem(members.MEMBERS, name, members.Member(fault, 0.5))
    y = seasonal(400)
    outlook = forecast_series(y[:200], 200)
    assert list(outlook.left_out) == [name] and name not in outlook.weights
    assert sum(outlook.weights.values()) == pytest.approx(1)
    assert np.abs(outlook.values - y[200:])[:48].mean() < 1


def test_the_remote_past_of_a_long_series_is_not_used():
    y = gappy(seasonal(600_000))
    np.testing.assert_array_equal(forecast_series(y, 12).values, forecast_series(y[-30_000:], 12).values)


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"'wdc'.*auto, fi-gem, rmd-fse"):
        forecast_series(noise(50), 1, method="wdc")


@pytest.mark.parametrize("method", ENSEMBLES)
def test_the_ensembles_refuse_a_short_series(method):
    with pytest.raises(ValueError, match="readings"):
        forecast_series(noise(8), 1, method=method)


def test_a_season_of_tiny_values_is_forecast_like_any_other():
    y = seasonal(200)
    np.testing.assert_allclose(forecast_series(y * 1e-200, 6).values * 1e200, forecast_series(y, 6).values, atol=0.01)


@pytest.mark.parametrize("n", [6, 20, 33])
def test_a_short_line_goes_on(n):
    np.testing.assert_allclose(forecast_series(np.arange(1.0, n + 1), 4).values, n + np.arange(1, 5), atol=0.01)


def test_a_short_history_keeps_its_trend_but_short_noise_gets_little():
    walks, noises = [(0.6 + noise(26, seed)).cumsum() for seed in range(20)], [noise(26, seed) for seed in range(20)]
    for series, most in ((walks, 0.85), (noises, 0.9)):
        errors = [np.abs([forecast_series(y[:20], 6).values - y[20:], y[19] - y[20:]]).mean(axis=1) for y in series]
        own, last_value = np.mean(errors, axis=0)
        assert own < most * last_value


@pytest.mark.parametrize(("n", "period"), [(18, 12), (24, 12), (15, 7), (300, 168), (504, 168)])
def test_a_cycle_seen_once_or_twice_is_repeated(n, period):
    errors = []
    for seed in range(4 if n < 100 else 1):
        y = 20 * noise(period, seed)[np.arange(n + period) % period] + noise(n + period, seed + 9)
        values = forecast_series(y[:n], period, periods=(period,)).values
        errors.append(np.abs(values - y[n:]).mean() / np.abs(y[n - period : n] - y[n:]).mean())
    assert np.mean(errors) < 1.3
