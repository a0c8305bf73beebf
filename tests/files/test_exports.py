"""The habits of meters' and loggers' exports, each beside a file that only looks like it."""

import numpy as np
import pandas as pd
import pytest

import gapcast
from gapcast.tool.files.writing import write_csv

SPRING = pd.date_range("2021-03-28", periods=6, freq="h")


def text(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


@pytest.mark.parametrize("empty", ["", "-", "n/e", "-9999"])
def test_an_empty_row_in_the_skipped_hour(empty, read_text):
    prices = [1, 2, empty, 3, 4, 5]
    told = read_text(text("start,price", SPRING, prices), timezone="Europe/Berlin")
    written = read_text(text("start,price,timezone", SPRING, prices, ["Europe/Berlin"] * 6))
    assert told["price"].tolist() == written["price"].tolist() == [1, 2, 3, 4, 5]


def test_a_reading_in_the_skipped_hour_is_refused(read_text):
    with pytest.raises(ValueError, match=r"row 4: the clocks .* skipped 2021-03-28 02:00"):
        read_text(text("start,price", SPRING, range(6)), timezone="Europe/Berlin")


@pytest.mark.parametrize("options", [{}, {"columns": "sugar"}])
def test_settings_above_the_readings_are_left_out(options, read_text):
    kinds = ["unit", "upper alarm", "lower alarm", *["reading"] * 6]
    frame = read_text(
        text("no,stamp,kind,sugar", range(1, 10), ["", "", "", *SPRING], kinds, ["", 190, 65, *range(100, 106)]),
        **options,
    )
    assert frame.to_dict("list") == {"sugar": list(range(100, 106))}
    assert "left out the settings from row 3" in frame.attrs["understood"]


def test_a_first_reading_without_its_time_is_no_setting(read_text):
    with pytest.raises(ValueError, match=r"row 2.*the time is missing"):
        read_text(text("stamp,kind,sugar", ["", *SPRING], ["reading"] * 7, range(100, 107)))


@pytest.mark.parametrize("labels", [["15min"] * 6, ["15 min"] * 6, ["1h"] * 6, ["PT15M"] * 6, ["15min", "60min"] * 3])
def test_the_length_of_the_interval_is_no_series(labels, read_text):
    hours = pd.date_range("2021", periods=24, freq="h")
    assert list(read_text(text("start,use,interval", hours, np.arange(24) / 4, labels * 4))) == ["use"]


def test_durations_that_vary_are_readings(read_text):
    minutes = [f"{count} min" for count in (5, 60, 42, 17, 60, 3)]
    assert list(read_text(text("start,rain,sun", SPRING, range(6), minutes))) == ["rain", "sun"]


@pytest.mark.parametrize("mark", [" to ", " - ", " – ", "–", " bis ", " until ", " TO ", " / ", " ~ "])
@pytest.mark.parametrize(
    ("step", "form"),
    [
        ("h", "%Y-%m-%d %H:%M"),
        ("h", "%d.%m.%Y %H:%M"),
        ("h", "%b %d %Y %I:%M %p"),
        ("7D", "%Y-%m-%d"),
        ("7D", "%d %B %Y"),
        ("MS", "%b %Y"),
    ],
)
def test_a_span_stands_for_its_start(mark, step, form, read_text):
    times = pd.date_range("2021-09-20", periods=7, freq=step)
    spans = times[:-1].strftime(form) + mark + times[1:].strftime(form)
    assert list(read_text(text("period,use", spans, range(6))).index) == list(times[:-1])


def test_spans_of_the_clock_and_of_iso_8601(read_text):
    ends = SPRING + pd.Timedelta("1h")
    clocks = SPRING.strftime("%H:%M to ") + ends.strftime("%H:%M")
    iso = SPRING.strftime("%Y-%m-%dT%H:%M/") + ends.strftime("%Y-%m-%dT%H:%M")
    for content in (text("date,time,use", SPRING.date, clocks, range(6)), text("period,use", iso, range(6))):
        assert list(read_text(content).index) == list(SPRING)


@pytest.mark.parametrize("options", [{}, {"time": "Date,Time,ms"}])
@pytest.mark.parametrize("step", ["15min", "250ms"])
def test_milliseconds_are_a_part_of_the_time(step, options, read_text):
    times = pd.date_range("2021-03-14 08:00", periods=12, freq=step)
    parts = times.date, times.strftime("%H:%M:%S"), times.microsecond / 1000
    frame = read_text(text("Date,Time,ms,depth", *parts, np.arange(12) / 8), **options)
    assert (list(frame), list(frame.index)) == (["depth"], list(times))


def test_a_response_time_in_milliseconds_is_a_reading(read_text):
    delays = [12, 40, 33, 18, 25, 71]
    assert read_text(text("time,ms,loss", SPRING, delays, range(6)))["ms"].tolist() == delays
    hosts = read_text(text("time,ms,host", SPRING[:3].repeat(2), delays, ["a", "b"] * 3))
    assert hosts["b"].tolist() == delays[1::2]


@pytest.mark.parametrize(("name", "rest"), [("cloud", [2, 0, 14, 27, 6]), ("cloud (%)", [2.5, 0.1, 14.2, 27.9, 6.3])])
def test_a_99_that_recurs_may_be_a_percentage(name, rest, read_text):
    content = text(f"date,{name}", pd.date_range("2022", periods=8).date, [*rest[:3], 99, 99, *rest[3:], 99])
    with pytest.raises(ValueError, match="--missing=99 if it is, or --keep=99"):
        read_text(content)
    assert (read_text(content, keep=99)[name].count(), read_text(content, missing=99)[name].count()) == (8, 5)


def test_true_and_false_are_readings_unless_they_flag_others(read_text):
    truths = ["TRUE", "false", "", "True", "FALSE", "true"]
    np.testing.assert_array_equal(read_text(text("time,open", SPRING, truths))["open"], [1, 0, np.nan, 1, 0, 1])
    assert list(read_text(text("time,level,checked", SPRING, range(6), truths))) == ["level"]


@pytest.mark.parametrize("zone", ["Europe/Madrid", "America/Denver", "Australia/Hobart", "America/Santiago"])
def test_offsets_that_change_keep_the_wall_clock(zone, read_text):
    hours = pd.date_range("2021-03-01", "2021-04-30", freq="h", tz=zone)
    frame = read_text(text("time,load", hours.map(pd.Timestamp.isoformat), np.arange(len(hours)) % 7))
    assert list(frame.index) == list(hours)
    assert list(frame.index.hour) == list(hours.hour)


@pytest.mark.parametrize(("name", "marked"), [("Höhe", True), ("height", False)])
def test_names_in_the_rows_get_a_byte_order_mark_too(name, marked, tmp_path):
    table = pd.DataFrame({"column": [name], "time": SPRING[:1], "total": 1.5})
    for frame in (table, table.set_index("column"), table.set_index(["column", "time"])):
        write_csv(frame, tmp_path / "totals.csv")
        assert (tmp_path / "totals.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked


QUARTERS = pd.date_range("2021-06-01", periods=192, freq="15min")


def two_rates(empty):
    hourly = np.where(QUARTERS.minute == 0, (2 + np.arange(192) % 7).astype(str), empty)
    return text("start,hourly,quarterly", QUARTERS, hourly, np.arange(192) % 5)


@pytest.mark.parametrize("empty", ["", "-", "NA"])
def test_an_hourly_column_is_hourly_however_it_is_chosen(empty, read_text):
    assert list(read_text(two_rates(empty), columns="hourly").index) == list(QUARTERS[::4])
    frame = read_text(two_rates(empty))
    assert "its own steps: 1 hour" in frame.attrs["understood"]
    assert not gapcast.fill(frame["hourly"]).filled.any()


@pytest.mark.slow
@pytest.mark.parametrize(("empty", "options"), [("-999", {}), ("-1", {"missing": -1}), ("", {"step": "15min"})])
def test_a_missing_code_or_a_given_step_makes_gaps_of_the_other_rows(empty, options, read_text):
    for columns in (None, "hourly"):
        frame = read_text(two_rates(empty), columns=columns, **options)
        assert gapcast.fill(frame, method="linear").filled["hourly"].sum() == 144


def test_registers_of_day_and_night(read_text):
    hours = pd.date_range("2021-10-04", periods=24 * 14, freq="h")
    by_day = (hours.hour >= 7) & (hours.hour < 22) & (hours.day_of_week < 5)
    content = text("start,register,kwh", hours, np.where(by_day, "day", "night"), np.arange(len(hours)) % 9)
    assert list(read_text(content, by="register", columns="day").index) == list(hours[by_day])
    for columns in (None, "night"):
        assert not gapcast.fill(read_text(content, by="register", columns=columns)).filled.any(axis=None)
