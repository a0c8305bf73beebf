"""Columns with steps of their own, seasons, the wall clock, and columns that keep an order."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import gapcast
from gapcast.tool.api.inputs import prepare

QUARTERS = pd.date_range("2021-06-07", periods=96 * 22, freq="15min")
HOURS = pd.date_range("2021-06-07", periods=24 * 22, freq="h")
DAYS = pd.date_range("2018-01-01", "2021-12-31")
PEAK = (HOURS.hour >= 7) & (HOURS.hour < 22) & (HOURS.day_of_week < 5)


def noise(index, seed=0, memory=0.0):
    return pd.Series(lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=len(index))), index)


def own_rows(y, name="own", **options):
    table = prepare(y, step=None, **options)
    return table.axes[list(table.columns).index(name)].own


@pytest.mark.parametrize(
    ("index", "own"),
    [
        (QUARTERS, QUARTERS.minute == 0),
        (QUARTERS, (QUARTERS.minute == 30) & (QUARTERS.hour == 9)),
        (HOURS, np.arange(len(HOURS)) % 5 == 2),
        (HOURS, (HOURS.hour >= 7) & (HOURS.hour < 22)),
        (HOURS, (HOURS.hour < 7) | (HOURS.hour >= 22)),
        (HOURS, PEAK),
        (HOURS, ~PEAK),
        (DAYS, DAYS.day_of_week < 5),
        (DAYS, DAYS.is_month_end),
        (DAYS, DAYS.is_quarter_start),
        (DAYS, DAYS.month.isin([12, 1])),
        (DAYS.to_period(), DAYS.month.isin([4, 5, 6, 7, 8, 9])),
        (pd.RangeIndex(300), np.arange(300) % 10 == 0),
    ],
)
def test_a_column_is_filled_at_its_own_steps_only(index, own):
    lost = np.flatnonzero(own)[[5, 11]]
    frame = pd.DataFrame({"other": noise(index), "own": 50 + noise(index, 1).where(own)})
    frame.iloc[lost, 1] = np.nan
    result = gapcast.fill(frame, method="linear")
    np.testing.assert_array_equal(result.values["own"].notna(), own)
    assert list(result.gaps["start"]) == list(index[lost])
    assert "own steps" in str(result)


def hourly_beside_quarters():
    use = 2 + np.sin(np.arange(len(QUARTERS)) * np.pi / 48) + 0.05 * noise(QUARTERS)
    return pd.DataFrame({"quarter": use, "hour": use.resample("h").sum()}).iloc[: 96 * 6]


@pytest.mark.parametrize("together", [False, True])
def test_an_hourly_column_keeps_its_total(together):
    truth = hourly_beside_quarters()
    frame = truth.copy()
    frame.iloc[200:212, 1] = frame.iloc[300:305, 0] = np.nan
    result = gapcast.fill(frame, together=together, max_gap="3h")
    totals = result.totals("day").loc["hour"]
    np.testing.assert_allclose(totals["total"], truth["hour"].resample("D").sum(), rtol=0.01)
    assert (totals["steps"] == 24).all()
    assert result.gaps.set_index("column").loc["hour", "length"] == 3
    assert (result.draws(3)["hour"].notna().all(axis=1) == truth["hour"].notna()).all()


def test_an_hourly_column_is_forecast_as_it_is_alone():
    frame = hourly_beside_quarters()
    beside, alone = gapcast.forecast(frame, 8), gapcast.forecast(frame["hour"].dropna(), 2)
    assert beside.values["hour"].dropna().to_dict() == alone.values.to_dict()


def test_empty_rows_that_serve_no_other_column_are_gaps_and_so_are_those_of_a_given_step():
    frame = hourly_beside_quarters()
    for y, step in ((frame["hour"], None), (frame[["hour"]].assign(twin=frame["hour"]), None), (frame, "15min")):
        assert gapcast.fill(y, method="linear", step=step).values.notna().all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize("index", [HOURS[:60], HOURS, DAYS[:20], DAYS[:500], DAYS])
def test_gaps_by_chance_make_no_schedule(index):
    rng = np.random.default_rng(0)
    for share in (0.05, 0.3, 0.7, 0.95):
        for run in (1, 1, 1, 3, len(index) // 20, len(index) // 20):
            lost = np.repeat(rng.random(len(index)) < share, run)[: len(index)]
            assert own_rows(pd.DataFrame({"other": noise(index), "own": noise(index).mask(lost)})).all()


def test_a_daily_hour_of_calibration_is_a_gap():
    assert own_rows(pd.DataFrame({"other": noise(HOURS), "own": noise(HOURS).mask(HOURS.hour == 2)})).all()


@pytest.mark.parametrize(("lost", "end"), [(("2018-10", "2018-12"), "2019-08"), (("2018-04", "2019-03"), "2019-05")])
def test_one_long_outage_is_no_season(lost, end):
    y = noise(DAYS).rename("own")[:end]
    assert own_rows(y.drop(y[slice(*lost)].index), horizon=30).all()


def summer_shop(spread_of_years=0.0):
    days = DAYS[DAYS.month.isin([7, 8])]
    years = spread_of_years * np.array([1, -1, 0, 1.5])[days.year - 2018]
    peak = 40 * np.exp(-(((days.day_of_year.to_numpy() - 213) / 9) ** 2))
    return 100 + years + peak + 30 * (days.day_of_week >= 5) + 3 * noise(days)


@pytest.mark.parametrize("first", ["2018", "2019"])
@pytest.mark.parametrize("with_empty_rows", [False, True])
def test_the_next_season_is_like_the_others(first, with_empty_rows):
    past, truth = summer_shop()[first:"2020"], summer_shop()["2021":]
    result = gapcast.forecast(past.asfreq("D") if with_empty_rows else past, 380)
    assert list(result.values.dropna().index) == list(truth.index)
    assert (result.values - truth).abs().mean() < 0.5 * (past.mean() - truth).abs().mean()
    assert truth.between(result.lower.dropna(), result.upper.dropna()).mean() > 0.8


def test_the_next_season_may_have_a_level_of_its_own():
    past, truth = summer_shop(15)[:"2020"], summer_shop(15)["2021":]
    result = gapcast.forecast(past, 365)
    assert truth.between(result.lower.dropna(), result.upper.dropna()).mean() > 0.9


def test_a_closed_season_adds_nothing_to_the_year():
    truth = summer_shop()
    totals = gapcast.fill(truth.drop(truth.index[70:75])).totals("year")
    np.testing.assert_allclose(totals["total"], truth.resample("YS").sum(), rtol=0.01)


def around_a_change(change, clock, days_after=10):
    """Open from 9 to 18 by that clock, in Berlin's time."""
    hours = pd.date_range(pd.Timestamp(change) - pd.Timedelta(days=30), periods=24 * (30 + days_after), freq="h")
    hours = hours.tz_localize("UTC").tz_convert("Europe/Berlin")
    hour = hours.tz_convert(clock).hour
    return (100 + 5 * noise(hours)).round().where((hour >= 9) & (hour < 18), 0.0)


@pytest.mark.slow
@pytest.mark.parametrize("change", ["2023-03-26", "2023-10-29"])
@pytest.mark.parametrize(("clock", "days_seen"), [("Europe/Berlin", -2), ("Europe/Berlin", 3), ("UTC", 3)])
def test_a_forecast_follows_the_wall_clock_unless_the_readings_do_not(change, clock, days_seen):
    truth = around_a_change(change, clock)
    horizon = 24 * (10 - days_seen)
    values = gapcast.forecast(truth.iloc[:-horizon], horizon).values
    assert (values - truth.iloc[-horizon:]).abs().max() < 30


@pytest.mark.parametrize("change", ["2023-03-26", "2023-10-29"])
def test_before_any_change_the_interval_allows_for_the_sun(change):
    truth = around_a_change(change, "UTC")
    result = gapcast.forecast(truth.iloc[:-288], 288)
    assert (result.upper[truth.iloc[-288:] > 0] > 90).all()


@pytest.mark.parametrize("change", ["2023-03-26", "2023-10-29"])
@pytest.mark.parametrize("clock", ["Europe/Berlin", "UTC"])
def test_a_fill_across_a_change_of_the_clocks(change, clock):
    truth = around_a_change(change, clock)
    y = truth.copy()
    y.iloc[721:790] = np.nan  # from within the repeated hour
    result = gapcast.fill(y)
    assert (result.values - truth).abs().max() < 30
    assert result.values[y.notna()].equals(y.dropna())
    assert result.draws(2)[y.notna()].eq(y.dropna(), axis=0).all(axis=None)


def test_a_meter_does_not_go_back_with_the_clocks():
    quarters = pd.date_range("2023-10-25", "2023-10-31", freq="15min", tz="Europe/Berlin")
    meter = noise(quarters).abs().cumsum()
    meter.iloc[390:410] = np.nan
    assert gapcast.fill(meter, quantity="counter").values.is_monotonic_increasing


def temperatures(seed):
    days = DAYS[:500]
    mean = 8 * np.sin(np.arange(500) / 58) + 2 * noise(days, seed, 0.8)
    frame = pd.DataFrame({"high": mean + 1 + noise(days, 5).abs(), "low": mean - 1, "mean": mean})
    return frame.mask(np.repeat(np.random.default_rng(seed).random((50, 3)) < 0.2, 10, axis=0))


@pytest.mark.parametrize("seed", range(2))
def test_the_least_stays_under_the_mean_and_the_greatest(seed):
    frame = temperatures(seed)
    for result in (gapcast.fill(frame), gapcast.forecast(frame.assign(low=frame["low"].iloc[:-40]), 20)):
        values = result.values
        assert ((values["low"] <= values["mean"]) & (values["mean"] <= values["high"])).all()
        assert ((result.lower <= values) & (values <= result.upper)).all(axis=None)
    assert gapcast.fill(frame).values.where(frame.notna()).equals(frame)


def test_a_series_that_merely_lies_above_another_does_not_hold_it_down():
    frame = pd.DataFrame({"small": 100 + 5 * noise(DAYS[:200]), "large": 1000 + 50 * noise(DAYS[:200], 1)})
    frame.iloc[90:120, 0], frame.iloc[92:118, 1] = np.nan, 0
    assert gapcast.fill(frame).values["small"].equals(gapcast.fill(frame["small"]).values)


def test_a_series_that_is_catching_up_may_overtake():
    steps = np.arange(100)
    frame = pd.DataFrame({"new": 2.0 * steps, "old": 110.0 + steps}) + np.random.default_rng(0).normal(size=(100, 2))
    last = gapcast.forecast(frame, 40).values.iloc[-1]
    assert last["new"] > last["old"] + 10
