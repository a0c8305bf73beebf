"""What users may pass, and what is refused."""

import subprocess
import sys
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest

import gapcast

DAYS = pd.date_range("2020-01-01", periods=4)


@pytest.mark.parametrize(
    "y",
    [
        [0, None, 4, 6],
        (0.0, float("nan"), Decimal(4), np.int8(6)),
        np.array([0, np.nan, 4, 6], dtype=np.float32),
        np.array([0, np.nan, 4, 6], dtype=">f8"),
        np.ma.masked_equal([0, -999, 4, 6], -999),
        np.ma.masked_invalid([0, np.inf, 4, 6]),
        pd.array([0, None, 4, 6], dtype="Int64"),
        pd.Series([0, None, 4, 6], dtype="UInt8"),
        pd.Series([0, None, 4, 6], dtype="Float32"),
        pd.Series([0, pd.NA, 4, 6], dtype=object),
        pd.Series([0, None, 4, 6], dtype="category"),
        pd.Series([0, np.nan, 4, 6], dtype="Sparse[float]"),
        pd.Series([0, 4, 6], index=[1990, 1992, 1993]),
    ],
)
def test_every_kind_of_missing_value(y):
    result = gapcast.fill(y, method="linear")
    assert type(result.values) is (pd.Series if isinstance(y, pd.Series) else np.ndarray)
    assert result.values.dtype == np.float64
    assert result.values.tolist() == [0, 2, 4, 6]
    assert result.filled.tolist() == [False, True, False, False]


@pytest.mark.parametrize("call", [gapcast.fill, partial(gapcast.forecast, horizon=2), gapcast.compare])
@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([], "no readings"),
        ([None, np.nan], "no readings"),
        (pd.DataFrame(), "no readings"),
        (pd.DataFrame({"a": [None], "b": np.nan}), "the frame has no readings"),
        ([1, 2, -np.inf], "infinite value at position 2"),
        (pd.Series([1, np.inf, 2, 3], DAYS, name="flow"), "column 'flow' holds an infinite value at 2020-01-02"),
        (pd.Series(["1", "2", "dry", None], DAYS), "text at 2020-01-03: 'dry'"),
        ([1, "2", 3], "number written as text at position 1: '2'"),
        (pd.DataFrame({"when": DAYS, "a": 1}, DAYS), "column 'when' holds something other than a number"),
        (pd.DataFrame({"from": DAYS, "to": DAYS, "a": 1}), "'from' and 'to' both hold times"),
        (np.array([1, 2j]), "other than a number"),
        (np.array([1, 2**53 + 1]), "too large"),
        (pd.Series([1, 2, 3], DAYS[[0, 1, 1]]), "two different readings for 2020-01-02: 2.0 and 3.0"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns are named 'a'"),
        (np.ones((4, 2)), r"shape \(4, 2\)"),
    ],
)
def test_bad_series_are_refused_by_cause_and_place(call, y, message):
    with pytest.raises(ValueError, match=message):
        call(y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 90}, "level must lie between 0 and 1"),
        ({"level": np.nan}, "level must"),
        ({"max_gap": -1}, "max_gap must be a whole number"),
        ({"max_gap": "soon"}, "max_gap must be a whole number"),
        ({"quantity": "speed"}, "unknown quantity 'speed'"),
        ({"quantity": "class"}, "at most 60 classes"),
        ({"seed": None}, "seed must"),
        ({"bounds": 0}, "must be a pair"),
        ({"bounds": (5, 1)}, "lower bound must be less"),
        ({"bounds": {"other": (0, 1)}}, "'other', which is not a column"),
        ({"method": "magic"}, "magic"),
        ({"method": "wdc", "together": True}, "cannot use the method 'wdc'"),
    ],
)
def test_bad_options(options, message, gappy):
    with pytest.raises(ValueError, match=message):
        gapcast.fill(gappy, **options)


@pytest.mark.parametrize("horizon", [0, 2.5, True, 10**9])
def test_bad_horizons(horizon, gappy):
    with pytest.raises(ValueError, match="horizon must be a whole number from 1 to 100,000"):
        gapcast.forecast(gappy, horizon)


def test_a_file_name_is_no_series():
    with pytest.raises(TypeError, match="not str"):
        gapcast.fill("gauge.csv")


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, gapcast; print(*{'numpy', 'pandas', 'numba', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_every_public_name_resolves():
    assert all(getattr(gapcast, name).__name__.endswith(name) for name in gapcast.__all__)
    assert not hasattr(gapcast, "fil")


@pytest.mark.parametrize(
    "y",
    [
        [True, True, None, True, False, False],
        pd.Series([True, True, None, True, False, False], dtype="boolean"),
        pd.Series([np.True_, np.True_, np.nan, np.True_, np.False_, np.False_]),
        pd.Series([True, True, True, False, False], [0, 1, 3, 4, 5]),
    ],
)
def test_true_and_false_are_one_and_zero(y):
    assert gapcast.fill(y, method="linear").values.tolist() == [1, 1, 1, 1, 0, 0]


def test_a_boolean_series_is_filled_with_one_or_zero():
    events = pd.Series(np.random.default_rng(0).random(100) < 0.3).drop([5, 6, 50])
    assert set(gapcast.fill(events).values) == {0, 1}
    assert gapcast.fill([True, None, True]).values.tolist() == [1, 1, 1]


@pytest.mark.parametrize(("given", "works"), [("auto", True), ("", True), ("1", True), ("many", False), ("0", False)])
def test_the_count_of_workers(given, works, monkeypatch):
    monkeypatch.setenv("GAPCAST_WORKERS", given)
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    frame = pd.DataFrame(np.tile([[1.0], [np.nan], [3.0]], 8))
    if works:
        assert (gapcast.fill(frame, method="linear").values.loc[1] == 2).all()
    else:
        with pytest.raises(ValueError, match=f"GAPCAST_WORKERS must be .* not '{given}'"):
            gapcast.fill(frame, method="linear")


def test_the_input_and_the_parts_of_a_result_share_no_memory(gappy):
    given = gappy.copy()
    result = gapcast.fill(gappy, method="zero")
    kept = result.to_frame()
    for part in (result.values, result.lower):
        part.iloc[:] = -1.0
    pd.testing.assert_series_equal(gappy, given)
    pd.testing.assert_series_equal(result.upper, given.fillna(0))
    pd.testing.assert_frame_equal(result.to_frame(), kept)
