"""One series, saved in every form, reads as the clean file does; so do random series in random mixtures of forms."""

import csv
import io
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from gapcast.tool.files.reading import read
from gapcast.tool.files.writing import write_csv


@dataclass
class Form:
    separator: str = ","
    quoting: int = csv.QUOTE_MINIMAL
    number: object = "{:.2f}".format
    gap: str | None = ""  # None leaves the row out
    time_names: tuple = ("time",)
    time: object = lambda t: [f"{t:%Y-%m-%d %H:%M}"]
    name: str = "stage"
    header: bool = True
    above: str = ""
    units: bool = False
    below: str = ""
    extras: bool = False
    empty_rows: bool = False
    trailing: bool = False
    newest_first: bool = False
    line_end: str = "\n"
    encoding: str = "utf-8"


def written(series, form):
    rows = [[*form.time(t), form.gap if np.isnan(v) else form.number(v)] for t, v in series.items()]
    rows = [row for row in rows if row[-1] is not None][:: -1 if form.newest_first else 1]
    head = [[*form.time_names, form.name]] * form.header
    head += [[*["-"] * len(form.time_names), "m"]] * (form.units and form.header)
    if form.extras:
        head = [["site", *row, "flag"] if i == 0 else ["-", *row, "-"] for i, row in enumerate(head)]
        rows = [["Brücke", *row, "AP"[i % 2]] for i, row in enumerate(rows)]
    rows = head + rows
    if form.separator == " ":
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        lines = ["".join(map(str.rjust, row, widths)) for row in rows]
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=form.separator, quoting=form.quoting).writerows(
            r + [""] * form.trailing for r in rows
        )
        lines = text.getvalue().splitlines()
    if form.empty_rows:
        lines = [*lines[:1], "", *lines[1:9], "", "  ", *lines[9:], "", ""]
    return (form.above + "\n".join(lines) + "\n" + form.below).replace("\n", form.line_end).encode(form.encoding)


def stamps(pattern, *names):
    return {"time": lambda t: t.strftime(pattern).split("|"), "time_names": names or ("time",)}


def marks(thousands, decimal):
    return {"number": lambda v: f"{v:,.2f}".translate({ord(","): thousands, ord("."): decimal})}


def ends_of_days(t):
    return [f"{t - pd.Timedelta('1D'):%Y-%m-%d} 24:00" if t.hour == 0 else f"{t:%Y-%m-%d %H:%M}"]


SEPARATORS = {
    "semicolons": {"separator": ";"},
    "tabs": {"separator": "\t"},
    "bars": {"separator": "|"},
    "aligned": {"separator": " "},
    "quoted": {"quoting": csv.QUOTE_ALL},
}
NUMBERS = {
    "decimal comma": marks("", ","),
    "thousands commas": marks(",", "."),
    "thousands points": marks(".", ","),
    "thousands apostrophes": marks("'", "."),
    "thousands no-break spaces": marks("\xa0", ","),
    "exponents": {"number": "{:.8E}".format},
    "plus signs": {"number": "{:+.2f}".format},
}
GAPS = {
    f"gap {gap}": {"gap": gap}
    for gap in (
        None,
        "NA",
        "N/A",
        "nan",
        "NAN",
        "null",
        "-",
        "--",
        "#N/A",
        "#DIV/0!",
        "-999",
        "-9999",
        "-999.9",
        "99999",
    )
}
TIMES = {
    "ISO": stamps("%Y-%m-%dT%H:%M:%S"),
    "fractions": stamps("%Y-%m-%d %H:%M:%S.000"),
    "year slashes": stamps("%Y/%m/%d %H:%M"),
    "day first": stamps("%d/%m/%Y %H:%M", "Date"),
    "day first dots": stamps("%d.%m.%Y %H:%M", "Zeitstempel"),
    "month first": {"time": lambda t: [f"{t.month}/{t.day}/{t.year} {t.hour}:00"]},
    "two-digit years": stamps("%m/%d/%y %I:%M:%S %p"),
    "month names": stamps("%d-%b-%Y %H:%M"),
    "long month names": stamps("%B %d, %Y %I:%M %p"),
    "compact": stamps("%Y%m%d%H%M"),
    "compact hours": stamps("%Y%m%d%H"),
    "compact ISO": stamps("%Y%m%dT%H%M%S"),
    "24:00": {"time": ends_of_days},
    "date and clock": stamps("%d/%m/%Y|%H:%M", "Date", "Time"),
    "clock and date": stamps("%I:%M %p|%Y-%m-%d", "Time", "Date"),
    "date and hour": stamps("%Y%m%d|%H", "YYYYMMDD", "HH"),
    "parts": stamps("%Y|%m|%d|%H", "Year", "Month", "Day", "Hour"),
    "day of the year": stamps("%Y|%j|%H%M", "year", "doy", "hhmm"),
    "serials": {"time": lambda t: [f"{(t - pd.Timestamp('1899-12-30')) / pd.Timedelta('1D'):.5f}"]},
}
SURROUNDINGS = {
    "title": {"above": "River level at the old bridge\n\n"},
    "comments": {"above": "# Gauge 12, opened 1987-04-01\n# datum: 14.5 m; see notes\n#\n"},
    "prose": {"above": 'These "data are provisional, and may change.\nCall 555 0100, 9:00 to 17:00.\n\n'},
    "details": {"above": "Station,4711\nLatitude,52.1\nExported,2022-03-04\nTime zone,UTC\n\n"},
    "footer": {"below": "\nSource: the water board, 2021\n240 rows\n"},
    "units": {"units": True},
    "no header": {"header": False},
    "empty rows": {"empty_rows": True},
    "trailing separators": {"trailing": True},
    "padded name": {"name": " STAGE  "},
    "text and flags": {"extras": True},
    "newest first": {"newest_first": True},
}
BYTES = {
    "CRLF": {"line_end": "\r\n"},
    "CR": {"line_end": "\r"},
    "doubled CR": {"line_end": "\r\r\n"},
    **{code: {"encoding": code} for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
}
KINDS = [SEPARATORS, NUMBERS, GAPS, TIMES, BYTES]
FORMS = {name: change for kind in [*KINDS, SURROUNDINGS] for name, change in kind.items()}


def random_series(rng):
    start = pd.Timestamp(int(rng.integers(1990, 2025)), int(rng.integers(1, 13)), int(rng.integers(13, 29)))
    times = pd.date_range(start, periods=rng.integers(100, 200), freq=str(rng.choice(["1h", "3h", "6h"])))
    values = np.round(rng.choice([0, 20, 1000]) + rng.normal(size=len(times)).cumsum(), 2)
    values[2:-2][rng.random(len(times) - 4) < 0.15] = np.nan
    return pd.Series(values, index=times)


def assert_reads_as(frame, series):
    assert frame.shape[1] == 1
    assert frame.index.equals(series.index.as_unit("us"))
    np.testing.assert_array_equal(frame.iloc[:, 0], series)


@pytest.fixture(scope="module")
def series():
    times = pd.date_range("2021-01-29", periods=120, freq="2h")
    values = np.round(1000 + 30 * np.sin(np.arange(120) / 7), 2)
    values[[3, 20, 21, 22, 77]] = np.nan
    return pd.Series(values, index=times)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_reads_as_the_clean_file(name, series, read_text):
    form = Form(**FORMS[name])
    frame = read_text(written(series, form))
    assert_reads_as(frame, series)
    assert frame.columns[0] == (form.name.strip() if form.header else "column 2")


def test_a_workbook_reads_as_the_clean_file(series, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Levels at the bridge"]}).to_excel(book, sheet_name="Notes")
        series.rename_axis("time").rename("stage").to_excel(book, sheet_name="Data", startrow=2, startcol=1)
    frame = read(tmp_path / "book.xlsx", columns="stage")
    assert_reads_as(frame, series)


@pytest.mark.parametrize("seed", [*range(60), 504, 619, 647, 659, 954])  # the last five have text above, but no header
def test_random_series_in_mixed_forms_read_back(seed, read_text):
    rng = np.random.default_rng(seed)
    series, form = random_series(rng), Form()
    names = [rng.choice(list(kind)) for kind in KINDS if rng.random() < 0.8]
    names += list(rng.choice(list(SURROUNDINGS), 3))
    if {"date and hour", "day of the year", "clock and date", "serials"} & set(names):
        names = [name for name in names if name != "no header"]  # such numbers are times only by their names
    for name in names:
        form = replace(form, **FORMS[name])
    assert_reads_as(read_text(written(series, form)), series)


@pytest.mark.parametrize("zone", [None, "UTC", "Europe/Berlin", "America/St_Johns"])
@pytest.mark.parametrize("step", ["250ms", "1h", "1D", "MS"])
def test_written_csv_reads_back_bit_for_bit(zone, step, tmp_path):
    times = pd.date_range(
        "2021-03-12", periods=400 if step == "1h" else 12, freq=step, tz=zone if step != "MS" else None
    )
    frame = pd.DataFrame({'a, "b" °C': np.random.default_rng(0).normal(size=len(times)) * 1e-5}, index=times)
    write_csv(frame, tmp_path / "out.csv")
    back = read(tmp_path / "out.csv")
    assert list(back) == list(frame)
    np.testing.assert_array_equal(back, frame)
    assert (back.index == (times if back.index.tz else times.tz_localize(None))).all()
