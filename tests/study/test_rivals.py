"""The standard rivals, against closed forms, statsmodels' own fits and series whose answer is known."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.structural import UnobservedComponents

from gapcast.imputers.linear import linear
from gapcast.study import masks
from gapcast.study.rivals import FILLS, FORECASTS
from gapcast.study.rivals.seasons import find_season
from gapcast.study.series import load_series

MODELS = ["arima", "ets", "theta"]
NAN = np.nan


def noise(length, seed=0):
    return np.random.default_rng(seed).normal(size=length)


def hidden(values, rate=30):
    return masks.scattered(values, rate, np.random.default_rng(1))


def wave(length, period):
    angles = 2 * np.pi * np.arange(length) / period
    return 3 * np.sin(angles) + np.cos(2 * angles)


def deviations(deciles):
    return (deciles[0.9] - deciles[0.5]) / norm.ppf(0.9)


def test_seasonal_naive_takes_the_latest_reading_of_each_season():
    y = np.array([1, 2, 3, 4, 5, 6, 7, NAN, 9, NAN])
    np.testing.assert_array_equal(FORECASTS["seasonal-naive"](y, 5, period=3)[0.5], [5, 9, 7, 5, 9])


def test_seasonal_naive_has_the_textbook_interval():
    y = noise(40)
    sigma = np.sqrt(np.mean((y[4:] - y[:-4]) ** 2))
    found = deviations(FORECASTS["seasonal-naive"](y, 6, period=4))
    np.testing.assert_allclose(found, sigma * np.sqrt([1, 1, 1, 1, 2, 2]))


def test_arima_is_statsmodels_fit_of_the_true_order():
    y = hidden(50 + 4 * lfilter([1], [1, -1.2, 0.6], noise(600)))
    expected = SARIMAX(y - np.nanmean(y), order=(2, 0, 0)).fit(disp=False).get_forecast(8)
    found = FORECASTS["arima"](y, 8)
    np.testing.assert_allclose(found[0.5], np.nanmean(y) + expected.predicted_mean, atol=0.3)
    np.testing.assert_allclose(deviations(found), expected.se_mean, rtol=0.03)


def test_kalman_is_statsmodels_fit_of_the_local_linear_trend():
    y = hidden(np.cumsum(noise(300) + np.cumsum(0.2 * noise(300, 1))) + noise(300, 2))
    expected = UnobservedComponents(y, "local linear trend").fit(disp=False).smoothed_state[0]
    np.testing.assert_allclose(FILLS["kalman"](y), np.where(np.isnan(y), expected, y), atol=0.1)


def test_theta_is_statsmodels_theta():
    y = 20 + np.cumsum(0.3 + noise(200)) + noise(200, 1)
    expected = ThetaModel(y, deseasonalize=False).fit().forecast(10)
    np.testing.assert_allclose(FORECASTS["theta"](y, 10)[0.5], expected, atol=0.1)


@pytest.mark.parametrize("name", ["arima", "ets"])
def test_a_trend_is_continued(name):
    line = 0.5 * np.arange(130)
    found = FORECASTS[name](hidden(line[:120] + noise(120)), 10)
    np.testing.assert_allclose(found[0.5], line[120:], atol=1)


@pytest.mark.parametrize("name", [*MODELS, "seasonal-naive"])
def test_an_outage_in_progress_is_a_longer_horizon(name):
    walk = np.cumsum(noise(200))
    late = FORECASTS[name](np.append(walk, [NAN] * 5), 3)
    early = FORECASTS[name](walk, 8)
    for level in late:
        np.testing.assert_allclose(late[level], early[level][5:], rtol=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_the_interval_of_a_gappy_random_walk_grows_with_the_root_of_the_lead(name):
    y = np.append(hidden(np.cumsum(noise(800)), 50), NAN)
    leads = len(y) - np.flatnonzero(~np.isnan(y))[-1] + np.arange(9)
    np.testing.assert_allclose(deviations(FORECASTS[name](y, 9)), np.sqrt(leads), rtol=0.2)


@pytest.mark.parametrize("period", [4, 7, 12, 24, 52, 102, 144, 365])
def test_the_season_is_carried_through_an_outage_and_beyond_the_end(period):
    length = max(5 * period, 100) + 3
    truth = wave(length + period, period)
    y = hidden(truth[:length] + 0.1 * noise(length))
    y[2 * period : 3 * period] = NAN
    for name in ("kalman", "stl"):
        assert np.std(FILLS[name](y, period=period) - truth[:length]) < 0.2
    assert np.std(FORECASTS["ets"](y, period, period=period)[0.5] - truth[length:]) < 0.2


def test_a_season_that_grows_with_the_level_is_multiplied():
    truth = (100 + 3 * np.arange(108)) * (1 + 0.1 * wave(108, 12))
    found = FORECASTS["ets"](hidden(truth[:96] + noise(96), 10), 12, period=12)
    np.testing.assert_allclose(found[0.5], truth[96:], rtol=0.03)


def test_a_random_walk_seldom_gets_a_long_season():
    seasons = [find_season(hidden(np.cumsum(noise(1500, seed))), 365) for seed in range(20)]
    assert sum(season.shift.any() for season in seasons) <= 8  # AICc admits a needless pair of terms one time in three


@pytest.mark.parametrize(("length", "period"), [(50, 1), (20, 12)])
def test_stl_with_no_season_to_find_is_linear_interpolation(length, period):
    y = hidden(noise(length))
    np.testing.assert_array_equal(FILLS["stl"](y, period=period), linear(y))


AWKWARD = {
    "constant": np.full(30, 3.1),
    "zeros": np.zeros(30),
    "line": np.arange(30.0),
    "seven values": noise(7),
    "one reading": np.array([NAN, 2, NAN, NAN]),
    "gaps at the ends": np.pad(noise(20), 6, constant_values=NAN),
    "alternating": np.array([1, -1, 1, -1, 1, NAN, NAN]),
    "mostly zero": hidden(np.maximum(noise(40) - 1, 0), 50),
    "a season never read": np.where(np.arange(40) % 4, noise(40), NAN),
}


@pytest.mark.parametrize("period", [1, 4, 365])
@pytest.mark.parametrize("y", AWKWARD.values(), ids=AWKWARD)
def test_awkward_series_get_sensible_answers(y, period):
    reach = 2 * (np.nanmax(y) - np.nanmin(y)) + 1e-9
    for fill in FILLS.values():
        filled = fill(y, period=period)
        np.testing.assert_array_equal(filled[~np.isnan(y)], y[~np.isnan(y)])
        assert np.all(np.abs(filled - np.nanmean(y)) <= reach)
    for forecast in FORECASTS.values():
        deciles = forecast(y, 6, period=period)
        assert list(deciles) == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
        assert np.all(np.diff(list(deciles.values()), axis=0) >= 0)
        assert np.all(np.abs(deciles[0.5] - np.nanmean(y)) <= reach)


@pytest.mark.slow
@pytest.mark.parametrize(("series", "period"), [("mackey-glass", 1), ("sunspots", 132), ("traffic", 24)])
def test_no_answer_hinges_on_the_last_bit(series, period):
    (record,) = load_series([series], length=1000).values()
    gappy = hidden(record.values, 50)
    nudged = gappy * (1 + 1e-15 * noise(len(gappy)))
    for name in MODELS:
        first, second = (FORECASTS[name](y, 12, period=period)[0.9] for y in (gappy, nudged))
        np.testing.assert_allclose(first, second, rtol=1e-6)
    np.testing.assert_allclose(FILLS["kalman"](gappy, period=period), FILLS["kalman"](nudged, period=period), rtol=1e-6)
