"""The time grid, against ranges that pandas builds."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from gapcast import fill, forecast
from gapcast.tool.api.grid import GridError, as_labels, future_labels
from gapcast.tool.grid.layout import MAX_STEPS, describe_step, lay_out
from gapcast.tool.grid.merging import lay_out_kinds


def regularise(data, **options):
    regular, _, moved = lay_out(data.set_axis(as_labels(data.index)), **options)
    if moved:
        regular.attrs["moved"] = moved
    return regular


def series(index):
    return pd.Series(np.arange(len(index), dtype=float), index=index)


def times(*written):
    return series(pd.to_datetime(list(written), format="ISO8601"))


def between(index, opens, closes):
    return index[index.indexer_between_time(opens, closes)]


def local_days(start, zone):
    return pd.date_range(start, periods=90).tz_localize(zone, nonexistent="shift_forward")


def on_days(*days):
    return YEARS[YEARS.day.isin(days)][:90]


YEARS = pd.date_range("2018-01-01", "2025-12-31")
HOURS = pd.date_range("2021-03-01", periods=24 * 42, freq="h", tz="America/New_York")
CALENDARS = {
    "minutes": (pd.date_range("2020-01-01 00:07", periods=90, freq="15min"), "15 minutes"),
    "milliseconds": (pd.date_range("2020-01-01", periods=90, freq="20ms", unit="ns"), "20 milliseconds"),
    "days": (pd.date_range("2020-01-01 09:00", periods=90, unit="s"), "1 day"),
    "weeks": (pd.date_range("2020-01-01", periods=90, freq="W-SAT"), "1 week"),
    "four weeks": (pd.date_range("2020-01-01", periods=90, freq="28D"), "4 weeks"),
    "thirty days": (pd.date_range("2020-01-01", periods=90, freq="30D"), "30 days"),
    "weekdays": (pd.bdate_range("2020-01-01", periods=90), "1 day, weekdays only"),
    "other working week": (
        pd.bdate_range("2020-01-01", periods=90, freq="C", weekmask="Sun Mon Tue Wed Thu"),
        "1 day, Mon Tue Wed Thu Sun only",
    ),
    "weekday hours": (HOURS[HOURS.day_of_week < 5], "1 hour, weekdays only"),
    "office hours": (between(HOURS[HOURS.day_of_week < 5], "9:00", "16:00"), "1 hour, weekdays only, 09:00 to 16:00"),
    "days without a midnight": (local_days("2024-03-15", "Africa/Cairo"), "1 day"),
    "days to a skipped midnight": (local_days("2022-06-16", "America/Santiago"), "1 day"),
    "twice a month": (on_days(14, 28), "2 days of each month"),
    "mid-months and ends": (pd.date_range("2020-01-01", periods=90, freq="SME"), "2 days of each month"),
    "dekads": (on_days(1, 11, 21), "3 days of each month"),
    "eight-day composites": (YEARS[YEARS.day_of_year % 8 == 1][20:110], "46 days of each year"),
    "last business days": (pd.date_range("2015-01-01", periods=90, freq="BME"), "1 month"),
    "first business days": (pd.date_range("2015-01-01", periods=90, freq="BMS"), "1 month"),
    "last business days of quarters": (pd.date_range("2000-01-01", periods=90, freq="BQE"), "1 quarter"),
    "month starts": (pd.date_range("1749-01-01", periods=90, freq="MS"), "1 month"),
    "month ends": (pd.date_range("2020-01-01", periods=90, freq="ME"), "1 month"),
    "mid-months": (pd.date_range("2020-01-01", periods=90, freq="MS") + pd.Timedelta(days=14), "1 month"),
    "thirtieths": (pd.date_range("2020-01-30", periods=90, freq=pd.DateOffset(months=1, day=30)), "1 month"),
    "quarter starts": (pd.date_range("2000-01-01", periods=90, freq="QS"), "1 quarter"),
    "quarter ends": (pd.date_range("2000-01-01", periods=90, freq="QE"), "1 quarter"),
    "fiscal quarters": (pd.date_range("2000-01-01", periods=90, freq="QE-JAN"), "1 quarter"),
    "year starts": (pd.date_range("1900-01-01", periods=90, freq="YS"), "1 year"),
    "year ends": (pd.date_range("1900-01-01", periods=90, freq="YE"), "1 year"),
    "mid-years": (pd.date_range("1900-01-01", periods=90, freq="YS-JUL"), "1 year"),
    "spring hours": (pd.date_range("2021-03-27", periods=90, freq="h", tz="Europe/Berlin"), "1 hour"),
    "autumn hours": (pd.date_range("2021-10-30", periods=90, freq="h", tz="Europe/Berlin"), "1 hour"),
    "local days": (pd.date_range("2021-03-01", periods=90, tz="Europe/Berlin"), "1 day"),
    "UTC days": (pd.date_range("2021-03-01", periods=90, tz="UTC").tz_convert("Europe/Berlin"), "1 day"),
    "local six hours": (pd.date_range("2021-03-20", periods=90, freq="6h").tz_localize("Europe/Berlin"), "6 hours"),
    "local months": (pd.date_range("2021-03-01", periods=90, freq="MS", tz="Europe/Berlin"), "1 month"),
    "monthly periods": (pd.period_range("2020-01", periods=90, freq="M"), "1 month"),
    "quarterly periods": (pd.period_range("2020Q1", periods=90, freq="Q-MAR"), "1 quarter"),
    "weekly periods": (pd.period_range("2020-01-01", periods=90, freq="W"), "1 week"),
    "durations": (pd.timedelta_range(0, periods=90, freq="10s"), "10 seconds"),
    "years as numbers": (pd.Index(np.arange(1900, 1990)), "1"),
    "tens": (pd.Index(np.arange(0, 900, 10)), "10"),
    "fractions": (pd.Index(np.arange(90) / 4), "0.25"),
}


@pytest.mark.parametrize("name", CALENDARS)
@pytest.mark.parametrize("absent", [0, 0.2, 0.5])
def test_absent_and_shuffled_rows_find_their_places_and_the_future_follows(name, absent):
    index, step = CALENDARS[name]
    rng = np.random.default_rng(1)
    whole = series(index[:-5].rename("when"))
    kept = rng.random(len(whole)) >= absent
    kept[[0, -1]] = True
    regular, grid, moved = lay_out(whole[kept].sample(frac=1, random_state=rng) if absent else whole)
    pd.testing.assert_series_equal(regular, whole.where(kept), check_freq=False)
    assert list(future_labels(regular.index, grid, 5)) == list(index[-5:])
    assert (grid.step, describe_step(regular.index), moved) == (step, step, "")


@pytest.mark.parametrize("freq", ["15min", "D", "B", "MS", "ME", "QS-JAN", "QE-DEC", "YS", "YE"])
def test_freq_is_set(freq):
    index = pd.date_range("2000-01-01", periods=40, freq=freq)
    assert regularise(series(index.delete([3, 4]))).index.freq == index.freq


@pytest.mark.parametrize(
    ("freq", "periods"),
    [("h", (24, 168, 8766)), ("D", (7, 365.25)), ("B", (5, 260.89)), ("W", (52.18,)), ("ME", (12,)), ("YS", ())],
)
def test_calendar_cycles(freq, periods):
    index = pd.date_range("2000-01-01", periods=40, freq=freq)
    for labels in (index, index.delete(3)):
        assert lay_out(series(labels))[1].periods == pytest.approx(periods, abs=0.01)


def test_a_declared_freq_is_kept():
    index = pd.date_range("2020-01-01", periods=12, freq="SMS")
    regular, grid, _ = lay_out(series(index[:9]))
    assert future_labels(regular.index, grid, 3).equals(index[9:])


def test_stamps_that_wander_in_the_month_keep_their_labels():
    last_trading_days = pd.date_range("2015-01-01", periods=60, freq="BME")
    regular = regularise(series(last_trading_days.delete(20)))
    assert regular.dropna().index.equals(last_trading_days.delete(20))
    assert regular.index[regular.isna()].to_period("M").tolist() == [pd.Period("2016-09")]


@pytest.mark.parametrize(
    ("index", "step"),
    [
        (HOURS[HOURS.hour.isin([9, 10, 11, 14, 15])], "5 times a day, 09:00 to 15:00"),
        (HOURS[HOURS.hour.isin([7, 14, 21])], "3 times a day, 07:00 to 21:00"),
        (HOURS[HOURS.hour != 12].tz_localize(None)[-500:], "23 times a day, 00:00 to 23:00"),
        (HOURS[HOURS.hour.isin(range(8, 18))][:54], "1 hour, 08:00 to 17:00"),
        (YEARS[YEARS.strftime("%m-%d").isin(["03-01", "06-15", "10-01"])], "3 days of each year"),
        (YEARS[(YEARS.day == 1) & (YEARS.month <= 4)], "4 days of each year"),
    ],
)
def test_times_that_never_have_a_row_are_no_gap(index, step):
    regular, grid, _ = lay_out(series(index[:-4].delete([5, 11])))
    assert (grid.step, int(regular.isna().sum())) == (step, 2)
    assert list(regular.index) + list(future_labels(regular.index, grid, 4)) == list(index)


@pytest.mark.parametrize("freq", ["10min", "h", "D", "W", "MS"])
@pytest.mark.parametrize("seed", range(8))
def test_rows_absent_by_chance_make_no_timetable(freq, seed):
    index = pd.date_range("2020-01-01", periods={"10min": 1500, "h": 260}.get(freq, 60), freq=freq)
    kept = np.random.default_rng(seed).random(len(index)) < 0.65
    kept[[0, -1]] = True
    assert regularise(series(index[kept])).index.equals(index)


@pytest.mark.parametrize("seed", range(8))
def test_irregular_visits_are_no_grid(seed):
    visits = YEARS[np.random.default_rng(seed).integers(12, 30, 70).cumsum()]
    with pytest.raises(GridError, match="give the step"):
        regularise(series(visits))


@pytest.mark.parametrize(("start", "zone"), [("2024-04-01", "Africa/Cairo"), ("2022-08-17", "America/Santiago")])
def test_a_declared_day_goes_on_past_a_skipped_midnight(start, zone):
    regular, grid, _ = lay_out(series(pd.date_range(start, periods=20, tz=zone)))
    assert future_labels(regular.index, grid, 70).equals(local_days(start, zone)[20:])


def test_sparse_weeks_within_one_year_are_no_yearly_days():
    with pytest.raises(GridError, match="give the step"):
        regularise(series(YEARS[np.cumsum([14, 21] * 6)]))


def test_steps_from_a_day_with_no_midnight():
    data = series(pd.date_range("2024-04-26 01:00", periods=47, freq="h", tz="Africa/Cairo"))
    assert regularise(data, step="1D").tolist() == [11, 34.5]
    assert set(regularise(data, step="6h").index[1:].hour) == {0, 6, 12, 18}


@pytest.mark.parametrize(
    ("quantity", "readings", "joined"),
    [
        ("level", [1, 2, 6], 3),
        ("amount", [1, 2, 6], 9),
        ("angle", [340, 350, 0], 350),
        ("angle", [6.1, 6.2, 6.3 - 2 * np.pi], 6.2),
        ("class", [7, 1, 7], 7),
    ],
)
def test_readings_that_meet_are_joined_as_their_quantity_asks(quantity, readings, joined):
    data = pd.Series([*readings, np.nan, np.nan, np.nan, 5], pd.date_range("2020-01-01", periods=7, freq="8h"))
    for given in (data, data.to_frame()):
        np.testing.assert_allclose(lay_out_kinds(given, [quantity], "1D")[0], [[joined, np.nan, 5]])


def test_rounded_decimal_years():
    years = pd.Index(np.round(1990 + (np.arange(240) + 0.5) / 12, 3))
    regular = regularise(series(years.delete([7, 100, 101])))
    np.testing.assert_allclose(regular.index, years, atol=1e-3)
    assert regular.dropna().index.equals(years.delete([7, 100, 101]))


def test_one_missing_weekend_in_a_daily_series_is_a_gap():
    assert len(regularise(series(pd.date_range("2020-01-01", periods=10).delete([3, 4])))) == 10


@pytest.mark.parametrize("write", [lambda day: day.date(), lambda day: day.to_pydatetime(), lambda day: f"{day:%F}"])
def test_dates_as_objects_or_iso_text(write):
    days = pd.date_range("2020-02-27", periods=6)
    assert regularise(series(pd.Index([write(day) for day in days.delete(2)], dtype=object))).index.equals(days)


def test_three_centuries_told_in_nanoseconds():
    years = pd.date_range("1700-01-01", "2008-01-01", freq="YS", unit="us").as_unit("ns")
    result = fill(pd.Series(np.arange(309) % 11, years).drop(years[5]), method="linear", quantity="level")
    assert result.values.index.equals(years)
    np.testing.assert_allclose(result.totals("year")["total"], np.arange(309) % 11)


def test_offsets_that_change_with_the_clocks():
    stamps = ["2021-10-31T01:00+02:00", "2021-10-31T02:00+02:00", "2021-10-31T02:00+01:00", "2021-10-31T04:00+01:00"]
    regular = regularise(series(pd.Index([dt.datetime.fromisoformat(stamp) for stamp in stamps])))
    np.testing.assert_array_equal(regular, [0, 1, 2, np.nan, 3])
    assert list(regular.index.hour) == [1, 2, 2, 3, 4]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Europe/London", "America/Los_Angeles", "Pacific/Auckland"])
@pytest.mark.parametrize(
    ("freq", "absent"), [("D", [3, *range(10, 32), *range(100, 120)]), ("W", [3, 30]), ("MS", [2, 3, 9, 10])]
)
def test_local_days_told_in_utc(zone, freq, absent):
    days = pd.date_range("2021-03-01", periods=400 if freq == "D" else 70, freq=freq, tz=zone).tz_convert("UTC")
    regular, grid, _ = lay_out(series(days[:-30].delete(absent)))
    assert list(regular.index) + list(future_labels(regular.index, grid, 30)) == list(days)


def test_local_days_in_utc_of_a_zone_that_skips_midnight():
    days = local_days("2022-08-01", "America/Santiago").tz_convert("UTC")
    assert list(regularise(series(days.delete([3, 60]))).index) == list(days)


def test_repeated_rows_that_agree_are_merged():
    frame = pd.DataFrame({"a": [1, 2, 2, 3], "b": [1, np.nan, 5, 3]}, index=[0, 1, 1, 2])
    assert regularise(frame).to_numpy().tolist() == [[1, 1], [2, 5], [3, 3]]


def with_time(index, position, time):
    return series(index.delete(position).insert(position, pd.Timestamp(time)))


DAYS = pd.date_range("2020-01-01", periods=800)
SECONDS = pd.date_range("2020-01-01", periods=800, freq="s", unit="us")


@pytest.mark.parametrize(
    ("data", "message", "position"),
    [
        (with_time(DAYS, 9, "2020-01-03"), "two different readings for 2020-01-03: 2.0 and 9.0", 9),
        (with_time(DAYS, 9, "2020-01-10 12:00"), "2020-01-10 12:00:00 is off the grid .* 1 day", 9),
        (with_time(DAYS, 0, "2020-01-01 00:01"), "2020-01-01 00:01:00 is off the grid", 0),
        (with_time(CALENDARS["month starts"][0], 4, "1749-05-17"), "1749-05-17 is off the grid .* 1 month", 4),
        (with_time(CALENDARS["weeks"][0], 1, "2020-01-10"), "2020-01-10 is off the grid .* 1 week", 1),
        (with_time(DAYS, 9, "2200-01-10"), "2200-01-10 .* mistyped", 9),
        (with_time(DAYS, 9, "2019-01-10"), "2019-01-10 .* mistyped", 9),
        (with_time(SECONDS, 799, "2120-01-01 00:13:19"), "2120-01-01 00:13:19 .* mistyped", 799),
        (with_time(SECONDS, 5, "0202-01-01 00:00:05"), "202-01-01 00:00:05 .* mistyped", 5),
        (series(SECONDS.append(SECONDS[:9] + pd.DateOffset(years=90))), "2110-01-01 .* limit", 800),
        (series(DAYS[:99].append(DAYS[99:101] + pd.DateOffset(years=180))), "2200-04-09 .* mistyped", 99),
        (with_time(DAYS[:4], 2, "2200-01-03"), "2200-01-03 .* mistyped", 2),
        (series(pd.Index([*range(1950, 1990), 19900])), "19900 .* mistyped", 40),
        (series(pd.Index([0, 1, 10**15])), "limit is 10,000,000", 2),
        (with_time(DAYS, 9, None), "time is missing at position 9", 9),
        (series(pd.Index(["01/02/2020", "02/02/2020"])), "'01/02/2020' at position 0", 0),
        (series(pd.Index([202011, 202012, 202101])), "dates written as numbers", None),
        (series(pd.MultiIndex.from_product([[1], [1, 2]])), "several levels", None),
        (series(DAYS[:0]), "no readings", None),
    ],
)
def test_refusals_name_the_cause_and_the_row(data, message, position):
    with pytest.raises(GridError, match=message) as refusal:
        regularise(data)
    assert refusal.value.position == position


def test_ten_years_of_minutes_pass():
    first, last = (
        pd.date_range("2010-01-01", periods=50, freq="min"),
        pd.date_range("2020-01-01", periods=50, freq="min"),
    )
    assert 5_250_000 < len(regularise(series(first.append(last)))) < MAX_STEPS


def test_an_empty_row_off_the_grid_is_no_reading():
    data = series(DAYS[:20])
    noted = pd.concat([data, pd.Series([np.nan], index=pd.to_datetime(["2020-01-05 10:31"]))])
    pd.testing.assert_series_equal(regularise(noted), data)


@pytest.mark.parametrize(("start", "step"), [("00:00", "1h"), ("00:30", "1h"), ("00:00", "1D")])
def test_step_mends_a_jittering_clock(start, step):
    index = pd.date_range(f"2020-01-01 {start}", periods=100, freq=step)
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-40, 41, 100), unit="s")
    with pytest.raises(GridError, match="give the step"):
        regularise(series(index + jitter))
    regular = regularise(series(index + jitter), step=step)
    pd.testing.assert_series_equal(regular, series(index))
    assert "by at most 00:00:40" in regular.attrs["moved"]


def test_step_averages_readings_that_share_a_place():
    data = times("2020-01-01 00:00", "2020-01-01 01:00", "2020-01-01 01:50", "2020-01-01 02:10", "2020-01-01 04:00")
    regular = regularise(data, step="hourly")
    np.testing.assert_array_equal(regular, [0, 1, 2.5, np.nan, 4])
    assert regular.attrs["moved"].endswith("2 shared a step and were averaged")


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
@pytest.mark.parametrize(
    ("step", "rule"), [("1D", "D"), ("week", "W-MON"), ("M", "MS"), ("ME", "ME"), ("quarter", "QS"), ("YE", "YE")]
)
def test_calendar_steps_average_as_resample_does(step, rule, zone):
    data = series(pd.date_range("2020-02-10", periods=2000, freq="5h", tz=zone))
    sides = {"closed": "left", "label": "left"} if step == "week" else {}
    pd.testing.assert_series_equal(regularise(data, step=step), data.resample(rule, **sides).mean(), check_freq=False)


def test_step_leaves_times_that_keep_it_and_settles_the_weekends():
    month_ends, weekdays = series(CALENDARS["month ends"][0]), series(pd.bdate_range("2020-01-06", periods=15))
    pd.testing.assert_series_equal(regularise(month_ends, step="month"), month_ends)
    assert len(regularise(weekdays, step="1D")) == 19
    assert len(regularise(weekdays.iloc[[0, 1, 6]], step="weekday")) == 7
    np.testing.assert_array_equal(regularise(series(pd.Index([0, 2, 4])), step="1"), [0, np.nan, 1, np.nan, 2])


@pytest.mark.parametrize("step", ["soon", "0h", "-1h", "1.5 months", "5", "", "W-WED", "QS-FEB", "2B", "3ns"])
def test_a_step_that_makes_no_sense(step):
    with pytest.raises(ValueError, match="cannot understand the step"):
        regularise(series(DAYS), step=step)


def test_a_short_series_of_thirty_day_steps_with_an_absent_row_is_not_monthly():
    index = pd.date_range("2020-03-15", periods=10, freq="30D")
    assert regularise(series(index.delete(4))).index.equals(index)


@pytest.mark.parametrize(
    ("spellings", "words"),
    [
        (["1h30min", "1.5h", "90 minutes", "90T", "90m", "90 mins", pd.offsets.Minute(90)], "90 minutes"),
        ([pd.Timedelta("90min"), dt.timedelta(minutes=90), np.timedelta64(90, "m")], "90 minutes"),
        (["H", "hour", "hourly", "1 hr", "1 Hour", "3600S", "3600 secs"], "1 hour"),
        (["2d", "2D", "2 days", "48h", "1d24h"], "2 days"),
        (["2W", "2 weeks", "14D", pd.offsets.Week(2)], "2 weeks"),
        (["Q", "3M", "3 months", "quarterly", "QE", pd.offsets.MonthBegin(3)], "1 quarter"),
    ],
)
def test_steps_as_pandas_and_people_spell_them(spellings, words):
    data = series(pd.date_range("2020-01-01", periods=1000, freq="7h"))
    assert [lay_out(data, step=step)[1].step for step in spellings] == [words] * len(spellings)


@pytest.mark.parametrize("rule", ["WOM-1FRI", "WOM-3WED", "WOM-4SUN", pd.offsets.LastWeekOfMonth(weekday=3)])
def test_the_same_weekday_of_each_month_goes_on_as_such(rule):
    days = pd.DatetimeIndex(pd.date_range("2021-01-01", periods=30, freq=rule), freq=None)
    y = pd.Series(np.sin(np.arange(24)), days[:24]).drop(days[7])
    assert fill(y, method="linear").values.index.equals(days[:24])
    assert forecast(y, 6).values.index.equals(days[24:])
