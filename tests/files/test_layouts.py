"""Small tables laid out as exports are. In the expectations, None is a missing reading."""

import datetime as dt
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gapcast.tool.files.reading import read


def listed(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


DAYS = "2021-01-13,1.5\n2021-01-14,2.5\n2021-01-15,3.5\n"
V = {"v": [1.5, 2.5, 3.5]}

TABLES = {
    "separator line": ("sep=;\ndate;v\n" + DAYS.replace(",", ";"), V),
    "commented header": ("# Source: us, 2021\n# date,v\n" + DAYS, V),
    "commented header and units": ("#YY MM DD  v\n#yr mo dy  m\n2021 01 13 1.5\n2021 01 14 2.5\n2021 01 15 3.5\n", V),
    "a small table above": ("latitude,longitude\n52.5,13.4\n\ndate,v\n" + DAYS, V),
    "details that name a date": ("Start date,2021-01-13\nTime zone,UTC\ndate,v\n" + DAYS, V),
    "units that name a format": ("date,v\nyyyy-mm-dd,m3/s\n" + DAYS, V),
    "group names above": (",Upstream\ndate,v\n" + DAYS, V),
    "details below the header": ("date,v\nlatitude,52.1\nheight,12\n" + DAYS, V),
    "unnamed index": (",v\n" + DAYS, V),
    "numbers as names": ("date,04711\n" + DAYS, {"04711": V["v"]}),
    "a name like a missing value": ("date,x\n" + DAYS, {"x": V["v"]}),
    "a reading named like a time": ("date,t\n" + DAYS, {"t": V["v"]}),
    "a reading named like a label": ("date,air quality\n" + DAYS, {"air quality": V["v"]}),
    "rain in mm": ("date,mm\n2021-01-13,1\n2021-01-14,2\n2021-01-15,3\n", {"mm": [1, 2, 3]}),
    "row numbers": (",date,v\n0,2021-01-13,1.5\n1,2021-01-14,2.5\n2,2021-01-15,3.5\n", V),
    "R row names": ('"date","v"\n"1",2021-01-13,1.5\n"2",2021-01-14,2.5\n"3",2021-01-15,3.5\n', V),
    "a flag beyond the header": ("date,v\n" + DAYS.replace("2.5", "2.5,E"), V),
    "a row for the index's name": ("Price,v\nTicker,AB\nDate,\n" + DAYS, V),
    "prose above bare figures": (
        "Call 555 0100, 9:00 to 17:00.\n\n2021  1  13  1.5\n2021  1  14  2.5\n2021  1  15  3.5\n\n3 rows\n",
        {"column 4": V["v"]},
    ),
    "a line break in a name": ('date,"level\n(m)"\n' + DAYS, {"level (m)": V["v"]}),
    "time last": ("v,date\n1.5,2021-01-13\n2.5,2021-01-14\n3.5,2021-01-15\n", V),
    "totals": ("date,v\n" + DAYS + "Total,7.5\nMean,2.5\n", V),
    "totals without a label": ("date,v\n" + DAYS + ",7.5\n", V),
    "subtotals": ("date,v\n2021-01-13,1.5\nJanuary total,1.5\n2021-01-14,2.5\n2021-01-15,3.5\n", V),
    "totals without times": ("item,v\na,1.5\nb,2.5\nc,3.5\nTotal,7.5\n", V),
    "repeated header": ("date,v\n2021-01-13,1.5\ndate,v\n2021-01-14,2.5\n2021-01-15,3.5\n", V),
    "a commented row": ("date,v\n2021-01-13,1.5\n#2021-01-14,9\n2021-01-14,2.5\n2021-01-15,3.5\n", V),
    "bare separators": ("date,v\n" + DAYS + ",\n,\n", V),
    "repeated rows": ("date,v\n" + DAYS + DAYS, V),
    "code fence": ("```csv\ndate,v\n" + DAYS + "```\n", V),
    "a line break in a note": ('date,v,note\n2021-01-13,1.5,"a\nb"\n2021-01-14,2.5,\n2021-01-15,3.5,\n', V),
    "one row": ("date,v\n2021-01-13,1.5\n2021-01-14,\n", {"v": [1.5, None]}),
    "one column": ("Water level\n1.5\n\n3.5\nNA\n", {"Water level": [1.5, None, 3.5, None]}),
    "one column, first missing": ("v\nNA\n2\n3\n", {"v": [None, 2, 3]}),
    "one column, no header": ("1\n2\n3\n", {"column 1": [1, 2, 3]}),
    "one column, decimal comma": ("v\n1,5\n0,25\n3\n", {"v": [1.5, 0.25, 3]}),
    "no time": ("a,b\n1,7\n,\n\n2,5\n", {"a": [1, None, 2], "b": [7, None, 5]}),
    "no time, no header": ("1.5,7\n0.5,6\n2.5,9\n", {"column 1": [1.5, 0.5, 2.5], "column 2": [7, 6, 9]}),
    "a count with a hole": ("step,v\n1,5\n2,6\n4,7\n5,1\n", {"v": [5, 6, None, 7, 1]}),
    "equal names": ("date,v,v\n2021-01-13,1,2\n2021-01-14,3,4\n", {"v (2)": [1, 3], "v (3)": [2, 4]}),
    "aligned with a hole": (
        "date          a     b\n2021-01-13  1.5  10.5\n2021-01-14       11.5\n2021-01-15  3.5\n",
        {"a": [1.5, None, 3.5], "b": [10.5, 11.5, None]},
    ),
    "aligned with spaces in names and text": (
        "Site       Date        Water level\nOld Mill   2021-01-13          1.5\nOld Mill   2021-01-14          2.5\n",
        {"Water level": [1.5, 2.5]},
    ),
    "aligned with flags and a remark": (
        "Hilltop\n yyyy  mm  tmax  sun\n           degC  hours\n 2020  11  9.1*  ---\n 2020  12  7.0   40.5#\n"
        " 2021   1  5.5   51.0#  Provisional\n",
        {"tmax": [9.1, 7, 5.5], "sun": [None, 40.5, 51]},
    ),
    "single spaces": (
        "time v\n2021-01-13 10:00 1.5\n2021-01-13 11:00\n2021-01-13 12:00 3.5\n",
        {"v": [1.5, None, 3.5]},
    ),
    "stations in turn": (
        "station,date,v\n7,2021-01-13,1\n7,2021-01-14,2\n9,2021-01-13,3\n9,2021-01-14,4\n9,2021-01-15,5\n",
        {"7": [1, 2, None], "9": [3, 4, 5]},
    ),
    "stations and variables": (
        "date,site,what,value\n"
        + "".join(
            f"2021-01-1{d},{s},{w},{d + i}\n" for d in (3, 4) for i, (s, w) in enumerate(["Ap", "Aq", "Bp", "Bq"])
        ),
        {"A p": [3, 4], "A q": [4, 5], "B p": [5, 6], "B q": [6, 7]},
    ),
    "stations that do not overlap": (
        "station,date,v\n" + "".join(f"{'AB'[d > 3]},2021-01-0{d},{d}\n" for d in range(1, 7)),
        {"A": [1, 2, 3, None, None, None], "B": [None, None, None, 4, 5, 6]},
    ),
    "a column for each month": (
        "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Annual\n"
        "2020,1,2,3,4,5,6,7,8,9,10,11,12,78\n2021,13,14,15,16,17,18,19,20,21,22,23,***,198\nMean" + ",7" * 13,
        {"value": [*range(1, 24), None]},
    ),
    "a column for each day": (
        f"year,month,{','.join(map(str, range(1, 32)))}\n2021,2{',1' * 28},,,\n2021,3{',2' * 31}\n",
        {"value": [1] * 28 + [2] * 31},
    ),
    "a water year that names both its years": (
        "Water year,Oct,Nov,Dec,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep\n"
        + "".join(f"{2000 + y}/0{y + 1},{','.join(str(12 * y + m) for m in range(12))}\n" for y in range(3)),
        {"value": list(range(36))},
    ),
    "two counts, no header": (
        "2021-01-13,12,130\n2021-01-14,14,95\n",
        {"column 2": [12, 14], "column 3": [130, 95]},
    ),
    "an evenly rising first column": ("x,v\n0,1\n5,4\n10,2\n15,8\n20,3\n", {"v": [1, 4, 2, 8, 3]}),
    "a meter first": ("kWh,v\n3,1\n5,4\n10,2\n13,8\n20,3\n", {"kWh": [3, 5, 10, 13, 20], "v": [1, 4, 2, 8, 3]}),
    "elapsed time": ("Elapsed (s),v\n0,1\n5,4\n10,2\n20,3\n", {"v": [1, 4, 2, None, 3]}),
    "the end of each interval": (
        "from,to,v\n" + "".join(f"{1610496000 + 600 * i},{1610496600 + 600 * i},{i * i}\n" for i in range(4)),
        {"v": [0, 1, 4, 9]},
    ),
    "a meter as large as a MATLAB day": (
        "date,m\n2021-01-13,738000\n2021-01-14,738100\n2021-01-15,738205\n2021-01-16,738301\n",
        {"m": [738000, 738100, 738205, 738301]},
    ),
    "clocks in every row": (
        "date,rise,noon,set,v\n" + DAYS.replace(",", ",08:10,12:30,16:50,"),
        V,
    ),
    "own output saved by a spreadsheet": (
        "time;v;v_lower;v_upper;v_filled\n13.01.2021;1,5;1,5;1,5;FALSCH\n14.01.2021;2;1;3;WAHR\n",
        {"v": [1.5, None]},
    ),
    "merged year cells": (
        "Year,Month,v\n2020,Nov,1.5\n,Dec,2.5\n2021,Jan,3.5\n,Feb,\n,Mar,\n",
        {"v": [*V["v"], None, None]},
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_layout(name, read_text):
    text, expected = TABLES[name]
    assert listed(read_text(text)) == expected


REFUSED = {
    "empty": ("", "the file is empty"),
    "header only": ("date,v\n", "no rows of numbers"),
    "only text": ("date,v\n2021-01-13,a\n2021-01-14,b\n", "no column holds readings"),
    "bare decimal comma": ("date,v\n2021-01-13,1\n2021-01-14,2,5\n2021-01-15,3\n", "row 3 has more cells"),
    "bare decimal commas": ("date,v\n" + DAYS.replace(".", ","), "row 2 has more cells"),
    "one column or two": ("3,5\n2,5\n4,25\n", "one number or two.*--separator"),
    "open quote": ('date,v\n2021-01-13,1\n2021-01-14,"2\n2021-01-15,3\n', "row 3 opens a quote"),
    "two stray quotes": ('date,v,n\n2021-01-13,1,"a\n2021-01-14,2,\n2021-01-15,3,b"\n', "row 2 opens a quote"),
    "short unaligned row": ("date a b\n2021-01-13 1.25 20\n2021-01-14 3\n2021-01-15 100 2.5\n", "row 3 has fewer"),
    "second table": ("date,v\n" + DAYS + "\ndate,w\n2021-01-16,9\n", "row 6 starts a second table"),
    "times along the header": ("country,2018,2019,2020,2021\nA,1,2,3,4\nB,5,6,2,1\n", "along the header"),
    "decimal commas, no header": (DAYS.replace(".", ","), "row 1: '1,5' may be one number or two"),
    "a first column that may be the time": ("x,v\n0,1\n5,4\n10,2\n25,8\n30,3\n35,1\n", "--time 1 if it is"),
    "dates in another code page": (
        "date,v\n27 ก.พ. 2563,1\n28 ก.พ. 2563,2\n29 ก.พ. 2563,4\n".encode("cp874"),
        "row 2, .*is not a time.*--encoding",
    ),
    "a title of numbers": ("11.5,42.5\nx,v\n1,2,3\n", "row 3 has more cells.*--skip"),
    "a filled flag that is neither": (
        "time,v,v_lower,v_upper,v_filled\n1,2,2,2,False\n2,3,2,4,perhaps\n",
        "row 3, .*neither True nor False",
    ),
    "two readings at a time": ("date,v\n" + DAYS + "2021-01-14,9\n", "row 5: two different readings"),
    "old workbook": (b"\xd0\xcf\x11\xe0" + bytes(50), "save it as .xlsx"),
    "damaged workbook": (b"PK\x03\x04" + bytes(50), "not an .xlsx workbook"),
    "JSON": ('[{"date": "2021-01-13", "v": 1}]', "JSON"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusal_names_the_cause(name, read_text):
    text, cause = REFUSED[name]
    with pytest.raises(ValueError, match=cause):
        read_text(text)


def wide(first, labels, names):
    rng = np.random.default_rng(0)
    rows = [[label, *rng.normal(50, 9, len(names)).round(1)] for label in labels]
    return "\n".join(",".join(map(str, row)) for row in [[first, *names], *rows][first is None :])


def numbered(form, last, first=1):
    return [form.format(number) for number in range(first, last + 1)]


DATES, HOURS = (pd.date_range("2021-01-13", periods=9, freq=step) for step in "Dh")
PLACES, YEARS = ["Aa", "Bb", "Cc", "Dd"], range(2001, 2010)


@pytest.mark.parametrize(
    ("first", "labels", "names"),
    [
        ("area", PLACES, [1990, 2000, 2010, 2015]),
        ("area", PLACES, [2021, 2020, 2019]),
        ("area", PLACES, [*numbered("{0} [YR{0}]", 2009, 2001), "Change since 2001"]),
        ("id", range(1, 9), numbered("pop_{}", 2005, 2001)),
        ("area", PLACES, numbered("2021-0{}", 3)),
        ("area", PLACES, numbered("1/{}/21", 22, 13)),
        ("area", PLACES, numbered("2021Q{}", 4)),
        ("area", PLACES, ["Jan", "Feb", "Mar", "Apr"]),
        ("month", ["Jan", "Feb", "Mar"], YEARS),
        ("year", YEARS, numbered("Q{}", 4)),
        ("year", YEARS, ["May", "June", "July"]),
        ("year", YEARS, numbered("W{}", 52)),
        ("period", numbered("2021-0{}", 6), numbered("{}", 31)),
        ("week", pd.date_range("2021-01-04", periods=5, freq="7D"), ["Mon", "Tue", "Wed", "Thu", "Fri"]),
        ("date", DATES, numbered("{}", 23, 0)),
        ("date", DATES, [*numbered("HE{:02}", 24), "Total"]),
        ("date", DATES, numbered("Hour {}", 18, 6)),
        ("date", DATES, numbered("{:02}:30", 23, 0)),
        (None, DATES, range(48)),
    ],
)
def test_times_along_the_header_are_refused_in_one_short_line(first, labels, names, read_text):
    with pytest.raises(ValueError, match="give each time a row") as refusal:
        read_text(wide(first, labels, names))
    assert len(str(refusal.value)) < 200


@pytest.mark.parametrize(
    ("first", "labels", "names", "options"),
    [
        ("date", DATES, numbered("S{:02}", 24), {}),
        ("date", DATES, numbered("station {}", 24), {}),
        ("date", DATES, numbered("h{}", 5), {}),
        ("date", DATES, numbered("Q{}", 4), {}),
        ("date", DATES, numbered("well {}", 2004, 2001), {}),
        ("date", DATES, ["Jan", "May", "June"], {}),
        ("date", HOURS, numbered("H{}", 24), {}),
        ("date", DATES, numbered("H{}", 24), {"time": "date"}),
    ],
)
def test_numbered_series_are_no_times(first, labels, names, options, read_text):
    assert list(read_text(wide(first, labels, names), **options)) == names


def test_a_refusal_lists_only_a_few_columns(read_text):
    with pytest.raises(ValueError, match=r"'S7' and 53 more$"):
        read_text(wide("date", DATES, numbered("S{}", 60)), columns="rain")


@pytest.mark.parametrize("first", [4, 10])
@pytest.mark.parametrize("count", [12, 36])
@pytest.mark.parametrize("direction", [1, -1])
def test_water_years_are_refused_and_calendar_years_are_not(first, count, direction, read_text):
    months = pd.date_range(f"2001-{first}", periods=count, freq="MS")[::direction]
    by_end = months.year + (months.month >= first)
    table = pd.DataFrame({"year": months.year, "month": months.month, "v": np.arange(count) ** 2})
    assert read_text(table.to_csv(index=False)).index.equals(months.sort_values().as_unit("us"))
    with pytest.raises(ValueError, match="January follows December"):
        read_text(table.assign(year=by_end).to_csv(index=False))
    with pytest.raises(ValueError, match="January follows December"):
        read_text(wide("year", YEARS, months.sort_values()[:12].month_name()))


def test_skipped_lines_still_count_as_rows(read_text, tmp_path):
    text = '"Hilltop\n11.5,42.5,310\n' + "date,v\n" + DAYS
    frame = read_text(text, skip=2)
    assert listed(frame) == V
    assert "names in row 3; data in rows 4 to 6" in frame.attrs["understood"]
    pd.DataFrame([[11.5, 42.5], ["step", "v"], [1, 5], [2, 7]]).to_excel(tmp_path / "b.xlsx", header=False, index=False)
    assert "names in row 2; data in rows 3 to 4" in read(tmp_path / "b.xlsx", skip=1).attrs["understood"]


@pytest.mark.parametrize("midnight", [dt.timedelta(days=1), dt.datetime(1900, 1, 1)])
def test_a_workbook_s_24_00(midnight, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["date", "time", "v"])
    for clock in (dt.time(22), dt.time(23), midnight):
        book.active.append([dt.datetime(2021, 1, 13), clock, 1.5])
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx").index.equals(pd.date_range("2021-01-13 22:00", periods=3, freq="h", unit="us"))


def test_columns_are_found_by_name_case_unit_and_position(read_text):
    text = "Date, Stage (m) ,Flow,2\n2021-01-13,1,2,3\n2021-01-14,4,5,6\n"
    assert list(read_text(text, columns=["FLOW", "stage"])) == ["Flow", "Stage (m)"]
    assert list(read_text(text, columns=[3, "2"])) == ["Flow", "2"]
    with pytest.raises(ValueError, match=r"no column 'rain'; the columns are 'Date', 'Stage \(m\)'"):
        read_text(text, columns="rain")


def test_one_station_of_several_is_chosen_by_its_name(read_text):
    assert listed(read_text(TABLES["stations in turn"][0].replace("7,", "Mill,"), columns="mill")) == {
        "Mill": [1, 2, None]
    }


@pytest.mark.parametrize(
    ("name", "encoding", "option"),
    [
        ("Höhe über NN, m³/s", "cp1252", None),
        ("précipitation à 2 m, °C", "cp1252", None),
        ("Höhe °C −✅", "utf-8", None),
        ("nivå µS", "cp1252", None),
        ("уровень воды", "cp1251", "cp1251"),
        ("przepływ", "cp1250", "cp1250"),
        ("ระดับน้ำ", "cp874", "cp874"),
        ("Cost €", "utf-8", None),
        ("Cost €", "cp1252", None),
        ("水位", "utf-8", None),
        ("Cost €", "utf-8-sig", "utf-8-sig"),
        ("Cost €", "utf-8-sig", "UTF8"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 300])
def test_names_survive_code_pages(name, encoding, option, repeats, read_text):
    text = f"date;{name}\n" + DAYS.replace(",", ";") * repeats
    frame = read_text(text.encode(encoding), encoding=option)
    assert list(frame) == [name]
    assert bool(re.search("cp1252 assumed.*--encoding", frame.attrs["understood"])) == (encoding == "cp1252")


def test_a_workbook_with_two_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, values in {"North": [1.234, 2.345, 3.456], "South": [4, 5, 6]}.items():
            pd.Series(values, pd.date_range("2021-01-01", periods=3), name="v").to_excel(book, sheet_name=name)
    with pytest.raises(ValueError, match="--sheet: 'North', 'South'"):
        read(tmp_path / "book.xlsx")
    assert listed(read(tmp_path / "book.xlsx", sheet="north")) == {"v": [1.234, 2.345, 3.456]}


def test_text_in_a_workbook_is_not_taken_for_its_numbers(tmp_path):
    cells = {"date": pd.date_range("2021-01-01", periods=3), "v": ["998", "1.003", "1.020"]}
    pd.DataFrame(cells).to_excel(tmp_path / "book.xlsx", index=False)
    assert listed(read(tmp_path / "book.xlsx")) == {"v": [998, 1003, 1020]}


def test_what_was_understood_is_told(read_text):
    text = "Gauge 7\ndate;v;note\n13.01.2021;1,5;a\n14.01.2021;-999;b\n15.01.2021;;b\n17.01.2021;2,5;c\nSumme;4;\n"
    assert read_text(text).attrs["understood"].splitlines() == [
        "File: 'series.csv'; semicolons; names in row 2; data in rows 3 to 6; left out 1 row of text or totals, "
        "from row 7: 'Summe 4'",
        "Time: 'date', read as day first: '13.01.2021' is 2021-01-13",
        "Step: 1 day; 5 steps from 2021-01-13 to 2021-01-17",
        "Column 'v': 2 readings, 3 missing (empty: 1, code -999: 1, absent rows: 1); decimal comma",
        "Left out: 'note' (text)",
    ]


def test_a_formula_with_no_saved_value_is_no_gap(tmp_path):
    table = pd.DataFrame({"date": pd.date_range("2021-01-01", periods=5), "stage": [1.5, 2.5, "=B3+1", 2.0, 1.0]})
    table.to_excel(tmp_path / "book.xlsx", index=False)
    with pytest.raises(ValueError, match="cell B4 holds a formula with no saved value"):
        read(tmp_path / "book.xlsx")
