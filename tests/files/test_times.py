# ruff: noqa: E501
import tracemalloc

import pandas as pd
import pytest

from gapcast.tool.files.shapes import kind


def table(header, cells):
    """A row for each of the cells, which are set apart by bars, with a reading that counts the rows."""
    rows = [f"{cell};{i * i % 7}.5" for i, cell in enumerate(cells.split("|") if isinstance(cells, str) else cells)]
    return "\n".join([f"{header};v"] * bool(header) + rows)


@pytest.mark.parametrize(
    ("header", "cells", "first", "last", "steps"),
    [
        ("month", "2020-11|2020-12|2021-02", "2020-11", "2021-02", 4),
        ("month", "11/2020|12/2020|1/2021", "2020-11", "2021-01", 3),
        ("Monat", "11.2020|12.2020|01.2021", "2020-11", "2021-01", 3),
        ("month", "2020.11|2020.12|2021.01", "2020-11", "2021-01", 3),
        ("date", "2020.09|2020.1|2020.11", "2020-09", "2020-11", 3),
        ("month", "2020.1|2020.2|2020.12", "2020-01", "2020-12", 12),
        ("quarter", "2020.3|2020.4|2021.1", "2020-07", "2021-01", 3),
        ("week", "202052|202053|202101", "2020-12-21", "2021-01-04", 3),
        ("week", "202101|202102|202103", "2021-01-04", "2021-01-18", 3),
        ("year;period", "2020;M11|2020;M12|2021;M01", "2020-11", "2021-01", 3),
        ("year;period", "2020;Q03|2020;Q04|2021;Q01", "2020-07", "2021-01", 3),
        ("published;date", "2021-01-15;2021-01-13|2021-01-16;2021-01-14", "2021-01-13", "2021-01-14", 2),
        ("date;time;half", "2021-01-13;11:00;AM|2021-01-13;12:00;PM|2021-01-13;01:00;PM", "2021-01-13 11:00", "2021-01-13 13:00", 3),
        ("date;hour;minute;half", "2021-01-13;12;30;pm|2021-01-13;1;0;pm", "2021-01-13 12:30", "2021-01-13 13:00", 2),
        ("date;hour", "2021-01-13;22-23|2021-01-13;23-00|2021-01-14;00-01", "2021-01-13 22:00", "2021-01-14", 3),
        ("Data;Hora UTC", "2021/01/13;2300 UTC|2021/01/14;0000 UTC", "2021-01-13 23:00Z", "2021-01-14 00:00Z", 2),
        ("month", "202011|202012|202101", "2020-11", "2021-01", 3),
        ("period", "2020M11|2020M12|2021M01", "2020-11", "2021-01", 3),
        ("Month", "Nov-20|Dec-20|Jan-21", "2020-11", "2021-01", 3),
        ("Monat", "Dezember 2020|Januar 2021|März 2021", "2020-12", "2021-03", 4),
        ("date", "mar. 12 janv. 2021|mer. 13 janv. 2021|jeu. 14 janv. 2021", "2021-01-12", "2021-01-14", 3),
        ("date", "January 1st, 2021|January 2nd, 2021|January 3rd, 2021", "2021-01-01", "2021-01-03", 3),
        ("date", "31DEC2020|01JAN2021|02JAN2021", "2020-12-31", "2021-01-02", 3),
        ("date", "2021年1月13日|2021年1月14日|2021年1月15日", "2021-01-13", "2021-01-15", 3),
        ("วันที่", "28 ก.พ. 2563|29 ก.พ. 2563|1 มี.ค. 2563", "2020-02-28", "2020-03-01", 3),
        ("date", "28/02/2563|29/02/2563|01/03/2563", "2020-02-28", "2020-03-01", 3),
        ("date", "12/30/99|12/31/99|1/1/00", "1999-12-30", "2000-01-01", 3),
        ("date", "30-Dec-55|31-Dec-55|1-Jan-56", "1955-12-30", "1956-01-01", 3),
        ("quarter", "2020Q3|2020-Q4|Q1 2021", "2020-07", "2021-01", 3),
        ("week", "2020-W52|2020-W53|2021-W01", "2020-12-21", "2021-01-04", 3),
        ("date", "2020365|2020366|2021001", "2020-12-30", "2021-01-01", 3),
        ("year", "1700|1701|1703", "1700", "1703", 4),
        ("", "1700|1701|1702|1703|1705", "1700", "1705", 6),
        ("time", "1958.875|1958.958|1959.042", "1958-11", "1959-01", 3),
        ("time", "1958.833|1958.917|1959.000|1959.083", "1958-11", "1959-02", 4),
        ("decimal year", "2021.001|2021.004|2021.007", "2021-01-01", "2021-01-03", 3),
        ("date", "44209|44210|44211", "2021-01-13", "2021-01-15", 3),
        ("datenum", "738169.0|738169.25|738169.75", "2021-01-13", "2021-01-13 18:00", 4),
        ("x", "738169|738170|738171|738172|738175", "2021-01-13", "2021-01-19", 7),
        ("JD", "2459227.5|2459228.5|2459230.5", "2021-01-13", "2021-01-16", 4),
        ("Julian day", "2459228|2459229|2459231", "2021-01-13 12:00", "2021-01-16 12:00", 4),
        ("MJD", "59227|59228|59230", "2021-01-13", "2021-01-16", 4),
        ("year;doy;hour", "2021;365;22|2021;365;23|2021;366;0", "2021-12-31 22:00", "2022-01-01", 3),
        ("year;doy;hour", "2020;365;23|2020;366;0|2020;366;1", "2020-12-30 23:00", "2020-12-31 01:00", 3),
        ("date;time", "1/13/2021;22:00|1/13/2021;23:00|1/13/2021;1/1/1900 0:00", "2021-01-13 22:00", "2021-01-14", 3),
        ("timestamp", "1610496000|1610499600|1610503200", "2021-01-13 00:00Z", "2021-01-13 02:00Z", 3),
        ("ts", "1610496000000|1610496000500|1610496001000", "2021-01-13 00:00Z", "2021-01-13 00:00:01Z", 3),
        ("time", "2021011323:40|2021011323:50|2021011400:00", "2021-01-13 23:40", "2021-01-14", 3),
        ("time", "20210113 2200|20210113 2300|20210113 2400", "2021-01-13 22:00", "2021-01-14", 3),
        ("aika", "13.1.2021 9.00|13.1.2021 9.30|13.1.2021 10.00", "2021-01-13 09:00", "2021-01-13 10:00", 3),
        ("time", "1/13/2021 11 PM|1/14/2021 12 AM|1/14/2021 1 AM", "2021-01-13 23:00", "2021-01-14 01:00", 3),
        ("time", "2021-01-13 23:00|2021-01-14|2021-01-14 01:00", "2021-01-13 23:00", "2021-01-14 01:00", 3),
        ("time", "Wed Jan 13 10:00:00 UTC 2021|Wed Jan 13 11:00:00 UTC 2021", "2021-01-13 10:00Z", "2021-01-13 11:00Z", 2),
        ("MTU", "13.01.2021 00:00 - 13.01.2021 01:00|13.01.2021 01:00 - 13.01.2021 02:00", "2021-01-13", "2021-01-13 01:00", 2),
        ("date;time", "2021-01-13;--:--|2021-01-14;--:--", "2021-01-13", "2021-01-14", 2),
        ("date;time", "2021-01-13;23:00|2021-01-14;00:00", "2021-01-13 23:00", "2021-01-14", 2),
        ("Date;Time", "13/01/2021;18.00.00|13/01/2021;19.00.00", "2021-01-13 18:00", "2021-01-13 19:00", 2),
        ("Date;Time", "13/01/2021;9.30|13/01/2021;10.00|13/01/2021;10.30", "2021-01-13 09:30", "2021-01-13 10:30", 3),
        ("Date;Hour", "13/01/2021;9.50|13/01/2021;10.00|13/01/2021;10.50", "2021-01-13 09:30", "2021-01-13 10:30", 3),
        ("season", "2009/10|2010/11|2011/12", "2009", "2011", 3),
        ("Rok;Měsíc;Den", "2021;1;30|2021;1;31|2021;2;1|2021;2;2", "2021-01-30", "2021-02-02", 4),
        ("time", "2021-01-13 01:00:00|2021-01-13 01:59:59.995|2021-01-13 02:59:59.990", "2021-01-13 01:00", "2021-01-13 03:00", 3),
        ("timestamp", "1610499600|1610496000|1610506800|1610503200", "2021-01-13 00:00Z", "2021-01-13 03:00Z", 4),
        ("date;sunrise", "2021-01-13;08:12|2021-01-14;08:11|2021-01-15;08:09", "2021-01-13", "2021-01-15", 3),
        ("date;hour", "2021-01-13;23|2021-01-13;24|2021-01-14;1", "2021-01-13 23:00", "2021-01-14 01:00", 3),
        ("Day;Month;Year", "30;12;2020|31;12;2020|1;1;2021", "2020-12-30", "2021-01-01", 3),
        ("YEAR;DOY", "2020;365|2020;366|2021;1", "2020-12-30", "2021-01-01", 3),
        ("YY;MM;DD;hh;mm", "21;1;13;23;40|21;1;13;23;50|21;1;14;0;0", "2021-01-13 23:40", "2021-01-14", 3),
        ("", "2020;11|2020;12|2021;1|2021;2", "2020-11", "2021-02", 4),
        ("issued;date", "2021-02-01;2021-01-13|2021-02-01;2021-01-14", "2021-01-13", "2021-01-14", 2),
        # The clocks change, but the readings are an hour or a day apart.
        ("time", "2021-10-31T02:00+02:00|2021-10-31T02:00+01:00|2021-10-31T03:00+0100", "2021-10-31 00:00Z", "2021-10-31 02:00Z", 3),
        ("time;tz", "2021-03-14 01:00;EST|2021-03-14 03:00;EDT|2021-03-14 04:00;EDT", "2021-03-14 06:00Z", "2021-03-14 08:00Z", 3),
        ("time;timezone", "2021-03-28 01:00;Europe/Berlin|2021-03-28 03:00;Europe/Berlin", "2021-03-28 00:00Z", "2021-03-28 01:00Z", 2),
        ("time", "2021-03-27T00:00+01:00|2021-03-28T00:00+01:00|2021-03-29T00:00+02:00", "2021-03-27", "2021-03-29", 3),
    ],
)  # fmt: skip
def test_times(header, cells, first, last, steps, read_text):
    frame = read_text(table(header, cells))
    assert (frame.index[0], frame.index[-1], len(frame)) == (pd.Timestamp(first), pd.Timestamp(last), steps)
    assert frame.shape[1] == 1


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d"])
@pytest.mark.parametrize(("step", "count"), [("D", 365), ("D", 800), ("MS", 40), ("7D", 120)])
def test_the_whole_column_decides_the_order(form, step, count, read_text):
    times = pd.date_range("2011-01-01", periods=count, freq=step)
    assert read_text(table("date", times.strftime(form))).index.equals(times.as_unit("us"))


@pytest.mark.parametrize(
    ("header", "cells", "cause"),
    [
        ("date", "01/02/2021|02/02/2021|03/02/2021", "day first or month first.*--date-format '%d/%m/%Y'"),
        ("date", "01/02/2021 10:00|01/02/2021 11:00|01/02/2021 12:00", "day first or month first"),
        ("date", "21/01/13|21/01/14|21/01/15", "day first or year first.*'%y/%m/%d'"),
        ("date", "27/02/2021|28/02/2021|29/02/2021|01/03/2021", "row 4, column 'date': '29/02/2021' is not a time"),
        ("date", "2021-01-1O|2021-01-11|2021-01-12|2021-01-13", "row 2, .*'2021-01-1O' is not a time"),
        ("date", "2021-01-10|2021-01-11|2021-01-12|2021-01-1e", "row 5, .*is not a time"),
        ("date", "O1-13-2021|01-14-2021|01-15-2021|01-16-2021", "row 2, .*is not a time"),
        ("date", "2021-01-10|soon|2021-01-12|2021-01-13|2021-01-14", "row 3, .*'soon' is not a time"),
        ("date", "2021-01-10||2021-01-12|2021-01-13", "row 3, .*the time is missing"),
        ("date", "2021-01-10|2021-01|2021-01-12|2021-01-13", "row 3, .*'2021-01' is not a time"),
        ("time", "2021-01-10 23:00|2021-01-10 25:00|2021-01-11 01:00", "row 3, .*is not a time"),
        ("date", "2021-11-01|2021-12-01|13/01/2021|14/01/2021", "written in two ways"),
        ("date", "13012021|14012021|15012021", "--date-format"),
        ("date", "13 tammi 2021|14 tammi 2021|15 tammi 2021", "'13 tammi 2021' is not a time"),
        ("date", "30-Jan|31-Jan|01-Feb", "not a time with a date"),
        ("date", "Jan-30|Jan-31|Feb-01", "without a year"),
        ("time", "10:00|11:00|12:00", "not a time with a date.*--time"),
        ("time", "2021-01-10 10:00+01:00|2021-01-10 11:00|2021-01-10 12:00+01:00", "row 3: .*no valid offset"),
        ("time;tz", "2021-01-10 10:00;XST|2021-01-10 11:00;XDT", "several zones"),
        ("time", "2021-10-31 01:00|2021-10-31 02:00|2021-10-31 02:00|2021-10-31 03:00", "row 4: .*--timezone"),
    ],
)
def test_unclear_times_are_refused_by_name(header, cells, cause, read_text):
    with pytest.raises(ValueError, match=cause):
        read_text(table(header, cells))


@pytest.mark.parametrize(
    ("header", "cells", "options", "last"),
    [
        ("date", "01/02/2021|02/02/2021", {"date_format": "%d/%m/%Y"}, "2021-02-02"),
        ("date", "01/02/2021|01/03/2021", {"date_format": "%m/%d/%Y"}, "2021-01-03"),
        ("date", "01/02/2021 23:00|01/02/2021 24:00", {"date_format": "%d/%m/%Y"}, "2021-02-02"),
        ("date;time", "01/02/2021;10:00|01/02/2021;11:00", {"date_format": "%d/%m/%Y %H:%M"}, "2021-02-01 11:00"),
        ("date", "13012021 23:00|13012021 24:00", {"date_format": "%d%m%Y %H:%M"}, "2021-01-14"),
        ("date", "2024-04-25|2024-04-26|2024-04-27", {"timezone": "Africa/Cairo"}, "2024-04-27 00:00+03:00"),
        ("date", "13012021|14012021", {"date_format": "%d%m%Y"}, "2021-01-14"),
        ("date", "31012021|1022021", {"date_format": "%d%m%Y"}, "2021-02-01"),
        ("date", "2021-01-02|2021-02-02", {"date_format": "%Y-%d-%m"}, "2021-02-02"),
        ("a;b;c", "1;2;2021|2;2;2021", {"time": "a,b,c", "date_format": "%d %m %Y"}, "2021-02-02"),
        ("a;b;c", "2021;100;2300|2021;100;2400", {"time": ["a", "b", "c"]}, "2021-04-11"),
        ("a;b", "2021-01-13;10:00|2021-01-13;11:00", {"time": [2, 1]}, "2021-01-13 11:00"),
        ("Date, local", "2021-01-13|2021-01-14", {"time": "Date, local"}, "2021-01-14"),
        ("time", "2021-01-13 10:01|2021-01-13 10:14|2021-01-13 10:32", {"step": "15min"}, "2021-01-13 10:30"),
    ],
)
def test_options_settle_the_time(header, cells, options, last, read_text):
    assert read_text(table(header, cells), **options).index[-1] == pd.Timestamp(last)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_zone_tells_the_repeated_hour_apart(direction, read_text):
    times = pd.date_range("2021-10-30 22:00", periods=20, freq="30min", tz="Europe/Berlin")
    rows = [f"{time:%Y-%m-%d %H:%M},{i}" for i, time in enumerate(times)][::direction]
    frame = read_text("\n".join(["time,v", *rows]), timezone="Europe/Berlin")
    assert (frame.index == times).all()
    assert frame["v"].tolist() == list(range(20))


def test_rows_can_be_taken_in_order(read_text):
    assert read_text(table("time", "10:00|11:00|15:00"), time="none").index.tolist() == [1, 2, 3]


@pytest.mark.parametrize("place", [0, 25, 49])
def test_a_mistyped_year_is_refused_by_row_without_allocating_its_grid(place, read_text):
    cells = list(pd.date_range("2021-01-13", periods=50, freq="s").astype(str))
    cells[place] = "2121" + cells[place][4:]
    tracemalloc.start()
    with pytest.raises(ValueError, match=f"row {place + 2}: .*2121"):
        read_text(table("time", cells))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(("form", "swapped"), [("%d/%m/%Y", "%m/%d/%Y"), ("%Y-%m-%d", "%Y-%d-%m")])
@pytest.mark.parametrize("count", [60, 365])
def test_dates_that_a_spreadsheet_swapped_up_to_the_twelfth_are_refused(form, swapped, count, read_text):
    days = pd.date_range("2021-01-01", periods=count)
    with pytest.raises(ValueError, match="swapped in the dates up to the 12th"):
        read_text(table("date", [day.strftime(swapped if day.day <= 12 else form) for day in days]))
    assert read_text(table("date", sorted(days.strftime(form)))).index.equals(days.as_unit("us"))


@pytest.mark.parametrize("header", ["", "day", "time"])
def test_six_digit_dates_are_no_count(header, read_text):
    days = pd.date_range("2021-01-20", periods=30)
    text = table(header, days.strftime("%y%m%d"))
    with pytest.raises(ValueError, match=r"'210120' is not a time.*--date-format"):
        read_text(text)
    assert read_text(text, date_format="%y%m%d").index.equals(days.as_unit("us"))


@pytest.mark.parametrize(("options", "cause"), [({"date_format": "%Y%m%d%H%m"}, "%m twice"), ({"keep": "x"}, "--keep")])
def test_mistyped_options_are_named(options, cause, read_text):
    with pytest.raises(ValueError, match=cause):
        read_text(table("date", "202101131000|202101131100"), **options)


@pytest.mark.parametrize("cell", ["1500 m", "2021 M", "1500 W", "12 2021", "2021,11"])
def test_numbers_and_their_units_are_no_dates(cell):
    assert kind(cell) != "date"
