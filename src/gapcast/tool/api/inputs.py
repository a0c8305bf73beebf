"""Check what a user passes, and turn it into float columns on a regular grid."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gapcast.arrays import Bools, Floats
from gapcast.tool.api.bounds import Bounds, Kinds, by_column, given_limits
from gapcast.tool.api.frames import as_pandas
from gapcast.tool.api.grid import as_labels, future_labels
from gapcast.tool.auto.fill.methods import STATED
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.auto.quantities.recognise import check_quantity, recognise
from gapcast.tool.grid.axis import Axis, find_axes
from gapcast.tool.grid.merging import lay_out_kinds
from gapcast.tool.grid.moving import GivenStep, parse_step
from gapcast.tool.grid.rules import DAY, Grid
from gapcast.tool.grid.words import show_label

Values = NDArray[Any] | Sequence[float | None]
Result = TypeVar("Result")
MaxGap = int | GivenStep | None

LONGEST_MONTH = 31 * DAY


@dataclass(frozen=True)
class Table:
    """A user's series, as named columns."""

    columns: dict[Hashable, Quantity]  # on the models' steps
    axes: list[Axis]  # where each column's rows lie among those
    readings: Floats  # a row for each column, along `index`
    index: pd.Index
    grid: Grid
    moved: str  # what `step=` did
    given: Any  # what the user passed

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.index), len(self.columns)

    def like_given(self, columns: Sequence[NDArray[Any]], index: pd.Index) -> Any:
        """The columns as a DataFrame, a Series or an array: whichever the user passed."""
        if isinstance(self.given, pd.DataFrame):
            return pd.DataFrame(np.column_stack(columns), index=index, columns=self.given.columns)
        if isinstance(self.given, pd.Series):
            return pd.Series(columns[0], index=index, name=self.given.name, copy=True)
        return columns[0]


def prepare(
    y: Any,
    *,
    step: GivenStep | None,
    period: float | None = None,
    quantity: Kinds = "auto",
    bounds: Bounds = None,
    method: Any = "auto",
    together: bool = False,
    horizon: int = 0,
) -> Table:
    check_period(period)
    y = as_pandas(y)
    given = [column for _, column in y.items()] if isinstance(y, pd.DataFrame) else [as_series(y)]
    names = pd.Index([column.name for column in given], dtype=object, tupleize_cols=False)
    if names.empty:
        raise ValueError("there are no readings: the frame has no columns")
    if names.has_duplicates:
        raise ValueError(f"two columns are named {names[names.duplicated()][0]!r}")
    if all(column.isna().all() for column in given):
        raise ValueError(f"{'the frame' if len(given) > 1 else subject_of(given[0])} has no readings")
    kinds = [check_quantity(kind) for kind in by_column("quantity", quantity, list(names))]
    truths = [pd.api.types.infer_dtype(column) == "boolean" for column in given]
    kinds = ["class" if truth and kind == "auto" else kind for kind, truth in zip(kinds, truths, strict=True)]
    limits = [None if pair is None else given_limits(pair) for pair in by_column("bounds", bounds, list(names))]
    frame = pd.DataFrame(np.column_stack([as_floats(column) for column in given]), as_labels(given[0].index), names)
    data = frame if isinstance(y, pd.DataFrame) else frame.iloc[:, 0]
    rows, index, grid, moved = lay_out_kinds(data, kinds, step, latest=method == "previous")

    times = index.append(future_labels(index, grid, horizon)) if horizon else index
    dues = None
    if step is None and method not in STATED:
        dues = _due_rows(frame, index, rows, getattr(y, "attrs", {}).get("own_steps", {}))
    axes = find_axes(times, grid.periods, rows, dues, together=together and len(names) > 1, daily=method == "auto")

    columns = {}
    for name, row, axis, kind, limit in zip(names, rows, axes, kinds, limits, strict=True):
        readings = axis.of_readings(row)
        periods = tuple(hint for hint in _hints(period, axis.periods) if hint <= len(readings))
        culprit = name if len(names) > 1 else None
        columns[name] = naming_faults(recognise, culprit, readings, kind, limits=limit, periods=periods)
    return Table(columns, axes, rows, index, grid, moved, y)


def _hints(period: float | None, calendar: tuple[float, ...]) -> tuple[float, ...]:
    """The given period, and then the calendar's. A given 52 stands for the calendar's more exact 52.18 weeks."""
    if period is None or period == 1:
        return calendar
    given = next((cycle for cycle in calendar if round(cycle) == round(period)), float(period))
    return given, *(cycle for cycle in calendar if cycle != given)


def _due_rows(given: pd.DataFrame, index: pd.Index, rows: Floats, has_own_steps: dict[Hashable, bool]) -> list[Bools]:
    """For each column, the rows that were given to be filled, and are not there for the sake of another column.

    `gapcast.read` knows better, since it saw the file, and says which columns have steps of their own.
    """
    asked = np.count_nonzero(~np.isnan(rows), axis=0) == 0
    if not index.equals(given.index):
        asked &= index.isin(given.index)
    return [np.full(len(index), not has_own_steps[name]) if name in has_own_steps else asked for name in given]


def naming_faults(work: Callable[..., Result], name: Hashable, *arguments: Any, **options: Any) -> Result:
    try:
        return work(*arguments, **options)
    except ValueError as fault:
        if name is None:
            raise
        raise ValueError(f"column {name!r}: {fault}") from fault


def subject_of(series: pd.Series) -> str:
    return "the series" if series.name is None else f"column {series.name!r}"


def as_series(y: Any) -> pd.Series:
    if isinstance(y, pd.Series):
        return y
    if isinstance(y, str) or not (isinstance(y, Sequence) or hasattr(y, "__array__")):
        raise TypeError(f"expected a Series, a DataFrame, an array or a list, not {type(y).__name__}")
    array = np.array(y, dtype=object) if isinstance(y, Sequence) else np.asarray(y)
    if array.ndim != 1:
        raise ValueError(f"the array has the shape {array.shape}; pass one series, or a DataFrame of several")
    series = pd.Series(array.astype(array.dtype.newbyteorder("="), copy=False))  # NetCDF's arrays are big-endian
    return series.mask(np.ma.getmaskarray(y)) if np.ma.isMaskedArray(y) else series


def as_floats(series: pd.Series) -> Floats:
    subject = subject_of(series)

    def refuse(faults: NDArray[np.bool_], cause: str) -> None:
        if faults.any():
            first = faults.argmax()
            value, place = series.iloc[first], show_label(series.index[first])
            place = f"position {place}" if series.index.equals(pd.RangeIndex(len(series))) else place
            raise ValueError(f"{subject} holds {cause} at {place}: {repr(value) if isinstance(value, str) else value}")

    present = series.notna().to_numpy()
    if not present.any():
        return np.full(len(series), np.nan)
    if series.dtype.kind not in "fiub":
        series = series.astype(object)
        is_text = np.array([isinstance(value, str) for value in series])
        # Of a column read as text, the cell to show is the one that spoilt it.
        refuse(is_text & pd.to_numeric(series.where(is_text), errors="coerce").isna().to_numpy(), "text")
        refuse(is_text, "a number written as text")
        is_number = np.array([isinstance(value, Real | Decimal | np.bool_) for value in series])
        refuse(present & ~is_number, "something other than a number")
    floats = series.to_numpy(dtype=np.float64, na_value=np.nan)
    refuse(np.isinf(floats), "an infinite value")
    if series.dtype.kind in "iu":
        refuse(np.abs(floats) >= 2.0**53, "a whole number too large to come back unchanged")
    return floats


def check_count(name: str, value: Any, *, least: int, most: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        allowed = f"of at least {least}" if most == np.inf else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}")


def count_steps(max_gap: MaxGap, index: pd.Index) -> float:
    """The most steps that a gap may have. A duration counts the usual steps that fit into it."""
    if max_gap is None:
        return np.inf
    if isinstance(max_gap, Real) and not isinstance(max_gap, np.timedelta64):
        check_count("max_gap", max_gap, least=0)
        return float(max_gap)
    try:
        duration = parse_step(max_gap)
    except ValueError:
        raise ValueError(f"max_gap must be a whole number of steps or a duration such as 6h, not {max_gap!r}") from None
    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if not isinstance(times, pd.DatetimeIndex | pd.TimedeltaIndex):
        raise ValueError(f"the rows are not labelled by times, so max_gap must be a whole number, not {max_gap!r}")
    step = (times[1:] - times[:-1]).median() if len(times) > 1 else DAY
    if duration.months and step >= 28 * DAY:
        return duration.months // round(step / LONGEST_MONTH)
    return (duration.months * LONGEST_MONTH or duration.length) // step


def check_period(period: Any) -> None:
    if period is None:
        return
    if isinstance(period, bool) or not isinstance(period, Real) or not (period == 1 or 2 <= float(period) < np.inf):
        raise ValueError(f"period must be a number of steps from 2 up, or 1 for no season, not {period!r}")


def check_level(level: Any) -> None:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.9 for a 90% interval, not {level!r}")
