import numpy as np
import pandas as pd
import pytest

NAN = np.nan


@pytest.fixture
def numbers(read_text):
    def numbers(cells, separator=";", **options):
        cells = cells.split("|") if isinstance(cells, str) else cells
        days = pd.date_range("2021-01-13", periods=len(cells)).astype(str)
        rows = [f'{day}{separator}"{cell}"' for day, cell in zip(days, cells, strict=True)]
        return read_text("\n".join([f"date{separator}v", *rows]), **options)["v"].to_numpy()

    return numbers


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ("1,234|2,5", {}, [1.234, 2.5]),
        ("1,234|0,250", {}, [1.234, 0.25]),
        ("1,234|1,234,567", {}, [1234, 1234567]),
        ("1.234|1.234,5", {}, [1234, 1234.5]),
        ("998|1,003|1,020", {}, [998, 1003, 1020]),
        ("998|1.003|1.020", {}, [998, 1003, 1020]),
        ("1.234|2.345", {"separator": ","}, [1.234, 2.345]),
        ("1.234|-999.000|2.345", {}, [1.234, NAN, 2.345]),
        ("1.234|2.345", {"decimal": ","}, [1234, 2345]),
        ("1,234|2,345", {"decimal": ","}, [1.234, 2.345]),
        ("1 234,5|1\u202f235,5", {}, [1234.5, 1235.5]),
        ("−1.5|2.5-|.5|1.5D+02|１２", {}, [-1.5, -2.5, 0.5, 150, 12]),
        ("$1,200.50|-$3.00", {}, [1200.5, -3]),
        ("45%|47%|50%", {}, [45, 47, 50]),
        ("12 °C|13 °C|14 °C", {}, [12, 13, 14]),
        ("12.5 m³/s|13.5 m³/s|14.5 m³/s", {}, [12.5, 13.5, 14.5]),
        ("1.5|2.5*|3.5 E|4.5|5.5", {}, [1.5, 2.5, 3.5, 4.5, 5.5]),
        ("1.5|INF|1e999|#VALUE!|M|.", {}, [1.5, *[NAN] * 5]),
        ("1.5|<0.5|>9", {"censored": "half"}, [1.5, 0.25, 9]),
        ("1.5|< 0.5|>9", {"censored": "limit"}, [1.5, 0.5, 9]),
        ("1.5|<0.5|>9", {"censored": "missing"}, [1.5, NAN, NAN]),
        ("150|0.5B|0.4B|120", {}, [150, 0.5, 0.4, 120]),
        ("0|8.3e21|1.2e22|9.97e36|2.6e22", {}, [0, 8.3e21, 1.2e22, NAN, 2.6e22]),
        ("0|2|997|4", {}, [0, 2, NAN, 4]),
        ("0.00|2.51|99.99|0.40", {}, [0, 2.51, NAN, 0.4]),
        ("1e19|2e19|1e20", {}, [1e19, 2e19, 1e20]),
        ("0|0|1e20|0", {}, [0, 0, NAN, 0]),
        ("20.5|999|21.5|-3.5", {}, [20.5, NAN, 21.5, -3.5]),
        ("20.5|unavailable|Unknown|21.5", {}, [20.5, NAN, NAN, 21.5]),
        ("1.5|0|-1|2.5", {}, [1.5, 0, -1, 2.5]),
        ("1.5|T|0|Trace|2.5", {}, [1.5, 0, 0, 0, 2.5]),
        ("1,5|-999.9|2,5", {}, [1.5, NAN, 2.5]),
        ("1.5|0.0|-1.00|Ice|2.5", {"missing": [0, "-1", "ice"]}, [1.5, NAN, NAN, NAN, 2.5]),
        ("1,5|-1,0|2,5", {"missing": -1}, [1.5, NAN, 2.5]),
        ("1.5|-9999|2.5", {"keep": -9999}, [1.5, -9999, 2.5]),
    ],
)
def test_numbers(cells, options, expected, numbers):
    np.testing.assert_array_equal(numbers(cells, **options), expected)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("1,234|2,345", "row 2, column 'v': '1,234' may have a decimal or a thousands mark.*--decimal"),
        ("1.234|2.345", "--decimal"),
        ("1.5|2,5|3.5", "row 3, .*'2,5' is not a number with the decimal mark '.'"),
        ("1.5|1.2.3|3.5", "row 3, .*'1.2.3' is not a number"),
        ("1.5|Ice|3.5", "row 3, .*--missing=Ice"),
        ("1.5|about 2|3.5", "'about 2' is not a number"),
        ("1.5|1O|3.5", "'1O' is not a number"),
        ("900|1.2k|950", "'1.2k' is in another unit"),
        ("90 cm|1.2 m|95 cm|97 cm", "'1.2 m' is in another unit"),
        ("950.5M|1.2B|870.1M|990.2M", "'1.2B' is in another unit"),
        ("950.5M|1.2B|1.3B|1.4B", "'950.5M' is in another unit"),
        ("950000000|1.2B|870000000", "'1.2B' is in another unit"),
        ("0|3|12|0|99|22|4|0", "--keep=99 "),
        ("12|30|25|999|41|18", "--keep=999 "),
        ("0.0|35.5|0.0|888|1.2", "--keep=888 "),
        ("99.0|99.0|99.0", "--keep=99 "),
        ("90 cm|1.2|95 cm|97 cm", "'1.2' has no unit"),
        ("900|1.2k|1.3k|1.4k", "has no unit"),
        ("1.5|(2.5)|3.5", "may be negative or an estimate"),
        ("1.5|<0.5|3.5", "row 3, .*--censored"),
    ],
)
def test_unclear_numbers_are_refused_by_name(cells, cause, numbers):
    with pytest.raises(ValueError, match=cause):
        numbers(cells)


def test_a_point_beside_hundreds_is_put_to_the_user_even_between_commas(numbers):
    with pytest.raises(ValueError, match="--decimal"):
        numbers("987|1.012|1.204", separator=",")


def test_the_code_of_one_column_holds_in_the_others(read_text):
    rows = zip([1.5, 99, 99, 99, 1.2, 1.7], [99] * 6, [0, 4, 99, 2, 0, 1], strict=True)
    frame = read_text("step,a,b,c\n" + "".join(f"{i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(rows)))
    assert frame.count().to_dict() == {"a": 3, "c": 5}


def test_other_columns_settle_the_decimal_mark(read_text):
    frame = read_text("date;a;b\n2021-01-13;1.234;0,5\n2021-01-14;2.345;1,25\n")
    assert frame["a"].tolist() == [1234, 2345]


def wave(low, high, *planted):
    """Readings that swing smoothly between two values, with each planted value in five places."""
    values = np.round(low + (high - low) * (1 + np.sin(np.arange(300) / 9)) / 2, 1)
    for i, value in enumerate(planted):
        values[[14 + i, 41 + i, 42 + 2 * i, 99 + i, 212 + i]] = value
    return values


@pytest.mark.parametrize(
    ("low", "high", "codes"),
    [
        (-20, 35, [-999]),
        (-20, 35, [-99.9]),
        (-20, 35, [999.9]),
        (-20, 35, [-9999, -8888]),
        (-20, 35, [9.96921e36]),
        (-20, 35, [-999.900024]),
        (-20, 35, [6999]),
        (0, 12, [99.99]),
        (0, 20, [99]),
        (0, 3, [-9.99]),
        (0, 360, [999]),
        (980, 1030, [9999.9]),
        (100, 90_000, [-999]),
        (0, 4000, [-32768]),
    ],
)
def test_codes_far_outside_the_readings_are_missing(low, high, codes, numbers):
    values = wave(low, high, *codes)
    np.testing.assert_array_equal(numbers(values), np.where(np.isin(values, codes), NAN, values))


@pytest.mark.parametrize(
    "values",
    [
        np.minimum(wave(40, 110), 99),  # humidity that saturates
        np.r_[wave(995, 1005), 999.9, 999, 999.9],
        np.r_[np.linspace(1020, 1001, 40).round(1), 999.9],
        wave(-150, 300).round(),
        np.r_[np.linspace(5, -8, 40).round(1), -9.9],
        wave(980, 1030, 0),
        wave(0, 50, -1),
        np.r_[np.zeros(50), 3, 12, 250, 40, 0, 0, 99.9, 0, 7],  # rain
    ],
)
def test_plausible_readings_stay(values, numbers):
    np.testing.assert_array_equal(numbers(values), values)


@pytest.mark.parametrize(
    ("low", "high", "value"),
    [(100, 30_000, 9999), (-2000, 2000, -999), (0, 600, 999), (10, 20, -273.15), (1, 30, -9), (2, 1500, -200)],
)
def test_a_value_that_may_be_a_code_is_put_to_the_user(low, high, value, numbers):
    values = wave(low, high, value)
    with pytest.raises(ValueError, match=f"row 16, column 'v': .*--missing={value} .*--keep={value} "):
        numbers(values)
    np.testing.assert_array_equal(numbers(values, keep=value), values)
    assert np.isnan(numbers(values, missing=value)).sum() == 5


@pytest.mark.parametrize("mark", [":", "n/e"])
def test_marks_of_statistical_offices_are_missing(mark, read_text):
    frame = read_text(f"year,v\n2019,1.5\n2020,{mark}\n2021,2.5\n")
    assert frame["v"].isna().tolist() == [False, True, False]
