"""Methods that say what a missing value is, and a user's own forecast."""

import numpy as np
import pandas as pd
import pytest

import gapcast

DAYS = pd.date_range("2023-01-01", periods=120)
RNG = np.random.default_rng(0)
SERIES = {
    "with a floor": np.maximum(RNG.normal(5, 3, 120), 4).round(1),
    "with a glitch": np.where(np.arange(120) == 49, 850, RNG.normal(20, 1, 120)),
    "meter": 7000 + RNG.gamma(1, 3, 120).cumsum(),
    "codes": np.repeat(RNG.choice([1.0, 3, 7, 14], 12), 10),
    "angle": (355 + RNG.normal(0, 12, 120)).round() % 360,
    "shut on Sundays": np.where(DAYS.day_of_week == 6, 0, RNG.normal(200, 10, 120)).round(),
}


@pytest.mark.parametrize("name", SERIES)
def test_zero_and_previous_are_just_that(name):
    y = pd.Series(SERIES[name], DAYS)
    y.iloc[[7, 8, *range(50, 60), 119]] = np.nan
    for method, expected in {"zero": y.fillna(0), "previous": y.ffill()}.items():
        result = gapcast.fill(y, method=method)
        np.testing.assert_array_equal(result.values, expected)
        np.testing.assert_array_equal(result.to_frame(rounded=True)["value"], expected)


def test_days_with_no_sale_add_nothing_and_leave_no_doubt():
    sales = pd.Series(SERIES["with a floor"], DAYS).sample(70, random_state=0).sort_index()
    result = gapcast.fill(sales, method="zero")
    for part in ("total", "lower", "upper"):
        np.testing.assert_allclose(result.totals("month")[part], sales.resample("MS").sum())
    assert (result.gaps["expected_error"] == 0).all()


def test_of_changes_within_one_step_the_last_holds():
    times = pd.to_datetime(["2023-01-01 17:00", "2023-01-01 18:05", "2023-01-01 18:20", "2023-01-01 21:00"])
    values = gapcast.fill(pd.Series([15, 21, 17, 12], times), method="previous", step="1h").values
    assert values.tolist() == [15, 17, 17, 17, 12]


def last_value(history, horizon):
    return np.full(horizon, history[~np.isnan(history)][-1])


def test_a_function_forecasts_and_its_errors_are_measured():
    walk = np.random.default_rng(0).normal(size=2000).cumsum()
    result = gapcast.forecast(np.append(walk, np.nan), 8, method=last_value)
    assert (result.weights, result.values.tolist()) == ({"last_value": 1.0}, [walk[-1]] * 8)
    spread = np.sqrt(np.arange(2, 10))  # of a random walk, two to nine steps on
    assert result.error == pytest.approx(np.sqrt(2 / np.pi) * spread.mean(), rel=0.3)
    np.testing.assert_allclose(result.upper - result.lower, 2 * 1.645 * spread, rtol=0.4)


@pytest.mark.parametrize("y", [[3.0], [1, 2, None, 4], [5.0] * 30, [1, 3, 2, 5, 4, 6]])
def test_a_function_forecasts_a_series_too_plain_to_test_it(y):
    result = gapcast.forecast(y, 2, method=last_value)
    assert (result.lower <= y[-1]).all() and (result.values == y[-1]).all() and (result.upper >= y[-1]).all()


def test_a_faulty_function_is_named():
    def short(history, horizon):
        return history[-1:]

    with pytest.raises(ValueError, match=r"'short' returned .* must return 3 values"):
        gapcast.forecast(SERIES["meter"], 3, method=short)
