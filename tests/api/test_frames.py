"""Long frames, and the tables of other libraries."""

import numpy as np
import pandas as pd
import pytest

import gapcast
from gapcast.tool.api.frames import as_pandas

DAYS = pd.date_range("2020-01-01", periods=6, name="day")
WIDE = pd.DataFrame({"a": [0, 1, np.nan, 3, 4, 5], "b": [10, 20, 30, np.nan, 50, 60]}, DAYS)
FILLED = WIDE.interpolate()
LONG = WIDE.melt(var_name="gauge", value_name="flow", ignore_index=False).dropna().reset_index()


def filled(y):
    return gapcast.fill(y, method="linear").values


def assert_filled(y, names=("a", "b")):
    values = filled(y)
    assert (list(values.index), list(values.columns)) == (list(DAYS), list(names))
    np.testing.assert_array_equal(values, FILLED)


@pytest.mark.parametrize(
    "y",
    [
        WIDE.reset_index(),
        LONG,
        LONG.sample(frac=1, random_state=0),
        LONG.set_index("day"),
        LONG.set_index(["gauge", "day"]),
        LONG.set_index(["day", "gauge"])["flow"],
        LONG.astype({"gauge": "category"}),
        LONG.astype({"day": str}),
        LONG.assign(day=LONG["day"].dt.date),
    ],
)
def test_each_series_gets_a_column(y):
    assert_filled(y)


@pytest.mark.parametrize("name", ["unique_id", "id", "station", "Store ID"])
def test_whole_numbers_name_the_series_if_their_column_says_so(name):
    assert_filled(LONG.drop(columns="gauge").assign(**{name: LONG["gauge"].map({"a": 7, "b": 9})}), [7, 9])


@pytest.mark.slow
def test_several_keys_and_several_readings():
    long = pd.concat([LONG.assign(side="left"), LONG.assign(side="right")]).assign(twice=lambda rows: 2 * rows["flow"])
    np.testing.assert_array_equal(filled(long)["twice", "b", "right"], 2 * FILLED["b"])


def test_records_that_follow_each_other_are_not_joined():
    long = pd.DataFrame({"ds": DAYS, "unique_id": [1, 1, 1, 2, 2, 2], "y": [1.0, 2, 3, 40, 50, 60]})
    assert as_pandas(long).count().to_dict() == {1: 3, 2: 3}


@pytest.mark.parametrize(
    ("long", "key"),
    [
        (pd.DataFrame({"unique_id": np.repeat([1, 2], 9), "ds": np.tile(range(9), 2), "y": 0.5}), "unique_id"),
        (pd.DataFrame({"id": np.repeat([1.0, 2.0], [15, 3]), "ds": range(18), "y": 0.5}), "id"),
        (pd.DataFrame({"year": np.repeat(range(2000, 2009), 3), "shop": [4, 5, 6] * 9, "y": 0.5}), "shop"),
        (pd.DataFrame({"day": DAYS.repeat(3), "hour": [6, 12, 18] * 6, "y": 0.5}), "hour"),
    ],
)
def test_where_numbers_leave_doubt_the_user_pivots(long, key):
    with pytest.raises(ValueError, match=rf"frame\.pivot\(.*columns='{key}'"):
        gapcast.forecast(long, 2)


@pytest.mark.parametrize("length", [8, 30, 400])
@pytest.mark.parametrize("seed", range(5))
def test_a_wide_frame_of_counts_stays_wide(length, seed):
    counts = np.random.default_rng(seed).poisson([0.1, 0.5, 3, 40], (length, 4))
    frame = pd.DataFrame(counts).assign(meter=counts[:, 1].cumsum())
    assert as_pandas(frame) is frame


def test_parts_of_a_date_and_readings_of_a_sensor_name_no_series():
    months = pd.DataFrame({"year": np.repeat(range(2000, 2006), 12), "month": np.tile(range(1, 13), 6), "y": 0.5})
    for frame in (months, WIDE.assign(sensor=[512, 512, 513, 512, 513, 513])):
        assert as_pandas(frame) is frame


def test_a_column_of_notes_names_no_series():
    with pytest.raises(ValueError, match="column 'note' holds text"):
        filled(WIDE.assign(note=list("aabbab")))


def test_two_rows_for_one_time_and_series():
    with pytest.raises(ValueError, match="two rows are labelled 2020-01-01, a"):
        filled(pd.concat([LONG, LONG[:1]]).set_index(["day", "gauge"]))


def test_xarray_keeps_its_times():
    xarray = pytest.importorskip("xarray")
    array = xarray.DataArray(WIDE, dims=["day", "gauge"]).assign_coords(latitude=("gauge", [50.1, 50.2]))
    for y in (array, array.T, array.to_dataset(name="flow"), WIDE.to_xarray()):
        assert_filled(y)
    assert filled(array.sel(gauge="a").dropna("day")).to_dict() == FILLED["a"].to_dict()


def test_polars():
    polars = pytest.importorskip("polars")
    for frame in (WIDE.reset_index(), LONG):
        assert_filled(polars.DataFrame(frame.to_dict("list")))
    assert filled(polars.Series([1, None, 3])).tolist() == [1, 2, 3]


def test_arrow_and_parquet(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    assert_filled(pyarrow.table(LONG))
    for frame in (WIDE, WIDE.reset_index(), LONG):
        frame.to_parquet(tmp_path / "flow.parquet")
        assert_filled(gapcast.read(tmp_path / "flow.parquet"))
