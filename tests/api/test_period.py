"""`period=` is a hint like those that dates give."""

import numpy as np
import pandas as pd
import pytest

import gapcast
from gapcast.tool.api.inputs import prepare

MONTHS = pd.date_range("2001-01-01", periods=44, freq="MS")


@pytest.fixture
def monthly():
    """A season too faint, in a record too short, to be found without a hint."""
    y = 30 + np.sin(2 * np.pi * np.arange(44) / 12) + np.random.default_rng(0).normal(0, 0.5, 44)
    y[[5, 17, 18, 19, 33]] = np.nan
    return y


def filled(y, **options):
    result = gapcast.fill(y, **options)
    return np.array([result.values, result.lower, result.upper])


def forecast(y, **options):
    result = gapcast.forecast(y, 12, **options)
    return np.array([result.values, result.lower, result.upper])


def compared(y, **options):
    return gapcast.compare(y, methods=["auto"], **options).to_numpy()


@pytest.mark.parametrize("answer", [filled, forecast, pytest.param(compared, marks=pytest.mark.slow)])
def test_an_array_with_a_period_gets_what_dates_get(monthly, answer):
    dated = answer(pd.Series(monthly, MONTHS))
    np.testing.assert_array_equal(answer(monthly, period=12), dated)
    assert not np.array_equal(answer(monthly), dated)


def test_a_period_that_the_readings_do_not_bear_out_is_not_used():
    walk = np.random.default_rng(0).normal(size=300).cumsum()
    walk[100:110] = np.nan
    assert gapcast.fill(walk, period=12).periods == ()


@pytest.mark.parametrize(
    ("freq", "period", "hints"),
    [
        ("h", None, (24, 168)),
        ("h", 1, (24, 168)),
        ("h", 168, (168, 24)),
        ("h", 12.42, (12.42, 24, 168)),
        ("h", 500, (24, 168)),
        ("W", 52, (365.25 / 7,)),
    ],
)
def test_a_period_joins_the_calendars(freq, period, hints):
    y = pd.Series(np.sin(np.arange(200)), pd.date_range("2020-01-05", periods=200, freq=freq), name="y")
    assert prepare(y, step=None, period=period).columns["y"].periods == pytest.approx(hints)


@pytest.mark.parametrize(
    ("index", "period", "told"),
    [(None, None, 1), (None, 6, 6), (None, 6.7, 7), (MONTHS, None, 12), (MONTHS, 1, 12), (MONTHS, 6, 6)],
)
def test_a_function_that_takes_the_period_is_told_it(monthly, index, period, told):
    heard = []

    def mean(y, period):
        heard.append(period)
        return np.where(np.isnan(y), np.nanmean(y), y)

    def flat(y, horizon, period):
        heard.append(period)
        return np.full(horizon, np.nanmean(y))

    y = pd.Series(monthly, index)
    gapcast.fill(y, method=mean, period=period)
    gapcast.forecast(y, 3, method=flat, period=period)
    for together in (False, True):
        gapcast.compare(y.to_frame(), methods=[mean], period=period, together=together)
    assert set(map(repr, heard)) == {repr(told)}


@pytest.mark.parametrize("period", [0, -12, 1.5, np.nan, np.inf, True, "12", "month", [24, 168]])
def test_a_period_that_is_no_count_of_steps_is_refused(monthly, period):
    with pytest.raises(ValueError, match="period must be a number of steps"):
        gapcast.fill(monthly, period=period)
