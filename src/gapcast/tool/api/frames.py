"""From the tables that users hold to a Series or DataFrame indexed by time, with a column for each series."""

import re
from collections.abc import Hashable
from typing import Any

import pandas as pd

from gapcast.tool.grid.words import show_label

ID_NAME = re.compile(r"(.*[_ ])?id|station|site", re.IGNORECASE)
CALENDAR_NAME = re.compile(r"year|quarter|month|week|day|hour|minute", re.IGNORECASE)


def as_pandas(y: Any) -> Any:
    """Arrays and lists stay as they are."""
    y = _converted(y)
    if isinstance(y, pd.DataFrame) and y.shape[1] > 1 and y.columns.is_unique and y.index.nlevels == 1:
        y = _indexed_by_time(y)
        if keys := _series_keys(y):
            return _unstacked(y.set_index(keys, append=True), time=0)
    if isinstance(y, pd.Series | pd.DataFrame) and y.index.nlevels > 1:
        times = [number for number, level in enumerate(y.index.levels) if _holds_times(level)]
        if len(times) == 1:
            return _unstacked(y, time=times[0])
    return y


def _converted(y: Any) -> Any:
    """Each library converts its own objects, so none has to be imported."""
    library = type(y).__module__.partition(".")[0]
    if library == "xarray" and hasattr(y, "coords"):
        y = y.reset_coords(drop=True)  # such as a station's latitude
        return y.to_dataframe() if hasattr(y, "data_vars") else y.to_series()
    if library == "polars" and hasattr(y, "to_dict"):
        return pd.DataFrame(y.to_dict(as_series=False))  # its to_pandas needs pyarrow
    if library == "pyarrow" and hasattr(y, "columns"):
        return y.to_pandas()
    return y


def _holds_times(values: pd.Series | pd.Index) -> bool:
    held = pd.api.types.infer_dtype(values)
    if held == "string":
        return bool(values.dropna().str.match(r"\d{4}-\d\d(-\d\d|$)").all()) and values.notna().any()
    return held in ("datetime64", "datetime", "date", "period")


def _indexed_by_time(frame: pd.DataFrame) -> pd.DataFrame:
    """Where the index only counts the rows, a column of times takes its place."""
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        return frame
    times = [name for name, column in frame.items() if _holds_times(column)]
    if len(times) > 1:
        raise ValueError(f"the columns {times[0]!r} and {times[1]!r} both hold times; keep one, and drop the other")
    if times:
        return frame.set_index(times)
    _refuse_counted_times(frame)
    return frame


def _series_keys(frame: pd.DataFrame) -> list[Hashable]:
    """The columns that name each row's series, if the frame is long."""
    labels = [name for name, column in frame.items() if pd.api.types.infer_dtype(column) in ("string", "categorical")]
    named = _id_columns(frame)
    if frame.index.duplicated().mean() < 0.2:  # records that follow each other are still not one series
        if _holds_times(frame.index):
            return named[:1]
        if several := [name for name in named if frame[name].nunique() > 1]:
            raise _pivot_first(several[0], "index=..., ")
        return []
    candidates = list(dict.fromkeys(named + labels))
    for keys in [*([name] for name in candidates), candidates]:
        if 0 < len(keys) < frame.shape[1] and _tell_apart(frame, keys):
            return keys
    for name in frame:  # other numbers may as well be a part of the time, such as the hour
        if frame[name].nunique() <= frame.index.nunique() and _tell_apart(frame, [name]):
            raise _pivot_first(name, "")
    return []


def _id_columns(frame: pd.DataFrame) -> list[Hashable]:
    """Named as ids, and with values that repeat, unlike a row's own number."""
    named = [name for name in frame if ID_NAME.fullmatch(str(name)) and not frame[name].is_unique]
    return [name for name in named if frame[name].dtype.kind != "f" or (frame[name] % 1 == 0).all()]


def _tell_apart(frame: pd.DataFrame, keys: list[Hashable]) -> bool:
    """Whether nearly every time comes once in each series."""
    repeats = frame.set_index(keys, append=True).index.duplicated()
    return not frame[keys].isna().any(axis=None) and repeats.mean() < 0.05


def _refuse_counted_times(frame: pd.DataFrame) -> None:
    """A long frame whose times are numbers: one column counts up, again and again, within each value of another."""
    head = frame.head(200)  # enough to pass over nearly every column of readings
    numbers = [name for name, column in frame.items() if column.dtype.kind in "iuf"]
    counting = [name for name in numbers if (head[name].astype(float).diff() >= 0).mean() > 0.7]
    for time in counting:
        count = frame[time].nunique()
        if not 3 < count <= 2 / 3 * len(frame):
            continue
        for name, labels in frame.items():
            may_be_key = labels.dtype.kind != "f" and not CALENDAR_NAME.fullmatch(str(name))
            if name != time and may_be_key and _counts_within(frame[time], labels):
                raise _pivot_first(name, f"index={time!r}, ")


def _counts_within(times: pd.Series, labels: pd.Series) -> bool:
    """Whether the times rise within each label, and the labels' series are not mere scraps."""
    steps = times.astype(float).groupby(labels.factorize()[0]).diff().dropna()
    return len(steps) >= 0.75 * len(times) and bool((steps > 0).all())


def _pivot_first(key: Hashable, index: str) -> ValueError:
    return ValueError(
        f"the frame has a row for each time and {key!r}; "
        f"give each series its own column with frame.pivot({index}columns={key!r}, values=...)"
    )


def _unstacked(y: pd.Series | pd.DataFrame, *, time: int) -> pd.DataFrame:
    """A column for each combination of the index's levels other than that of the time."""
    if y.index.has_duplicates:
        repeated = y.index[y.index.duplicated()][0]
        raise ValueError(f"two rows are labelled {', '.join(map(show_label, repeated))}; keep one of them")
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    return y.unstack([level for level in range(y.index.nlevels) if level != time])
