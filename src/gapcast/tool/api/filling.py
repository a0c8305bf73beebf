"""`gapcast.fill`."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd

from gapcast.gaps import find_runs, hide
from gapcast.imputers.guard import name_of
from gapcast.imputers.previous import previous
from gapcast.tool.api.bounds import Bounds, Kinds
from gapcast.tool.api.columns import each_column, share_out
from gapcast.tool.api.inputs import MaxGap, Table, Values, check_count, check_level, count_steps, prepare
from gapcast.tool.api.order import in_order
from gapcast.tool.api.placing import placed_columns
from gapcast.tool.api.results import Filled
from gapcast.tool.api.summary import Column
from gapcast.tool.auto.estimate import UNBOUNDED, Estimate
from gapcast.tool.auto.fill.methods import Method, zero
from gapcast.tool.auto.quantities.estimating import fill_quantities_together, fill_quantity
from gapcast.tool.auto.quantities.level import GIVEN, Quantity
from gapcast.tool.auto.quantities.limits import Limits
from gapcast.tool.auto.quantities.recognise import recognise
from gapcast.tool.grid.layout import Data
from gapcast.tool.grid.moving import GivenStep


@overload
def fill(
    y: Values,
    *,
    method: Method = ...,
    level: float = ...,
    quantity: Kinds = ...,
    ends: bool = ...,
    max_gap: MaxGap = ...,
    bounds: Bounds = ...,
    step: GivenStep | None = ...,
    period: float | None = ...,
    together: bool = ...,
    seed: int = ...,
) -> Filled[np.ndarray]: ...
@overload
def fill(
    y: Data,
    *,
    method: Method = ...,
    level: float = ...,
    quantity: Kinds = ...,
    ends: bool = ...,
    max_gap: MaxGap = ...,
    bounds: Bounds = ...,
    step: GivenStep | None = ...,
    period: float | None = ...,
    together: bool = ...,
    seed: int = ...,
) -> Filled[Data]: ...
def fill(
    y: pd.Series | pd.DataFrame | Values,
    *,
    method: Method = "auto",
    level: float = 0.9,
    quantity: Kinds = "auto",
    ends: bool = True,
    max_gap: MaxGap = None,
    bounds: Bounds = None,
    step: GivenStep | None = None,
    period: float | None = None,
    together: bool = False,
    seed: int = 0,
) -> Filled[Any]:
    """Fill the gaps of a series, or of each column of a frame, and say how sure each value is.

    Readings come back unchanged, on a regular and sorted grid on which absent rows are gaps too.

    Args:
        y: A Series or DataFrame indexed by time, or a 1-D array or list. NaN, None, NA and masked values are missing.
        method: "auto" measures the candidates on readings it hides and combines them. Any name that `compare` lists,
            such as "linear" or "wdc", runs that method alone. So does a function from an array with NaN to a filled
            one, which gets `seed` and `period` if it takes them. "zero" and "previous" say what a missing value is:
            nothing, or the reading before it.
        level: The share of true values that the intervals should hold.
        quantity: "level", "amount", "counter", "angle" or "class", or such names by column name. By default it
            is told from the readings.
        ends: Whether to fill before a column's first reading and after its last.
        max_gap: A longer gap is left wholly empty. It is a count of steps, or a duration such as "6h" or "1 month".
        bounds: (low, high) for fills and intervals, with None for an open side, or such pairs by column name.
            By default a floor or a ceiling holds where the readings show one.
        step: Moves readings onto a grid of this step, such as "15min", "1D" or "month", averaging those that meet,
            or summing them if `quantity` is "amount". Every column is then filled at every step.
        period: The length of a season in steps, such as 12 for months in an array. Like the cycles that dates
            suggest, it is a hint, which is tested on the readings. 1 is no hint.
        together: Lets the columns of a frame inform each other. Otherwise no value crosses between them, except
            that a least stays under its greatest.
        seed: The same seed gives the same answer.

    Returns:
        A `Filled`, with `values`, `lower`, `upper` and `filled`.

    Raises:
        ValueError: For no readings, infinite values, text, two readings for one time or a reading off the grid.
    """
    check_level(level)
    check_count("seed", seed, least=0)
    if together and method != "auto":
        raise ValueError(
            f"filling together chooses its own methods, so it cannot use the method {name_of(method)!r}; "
            "to score that method beside the default, use compare with together"
        )
    table = prepare(y, step=step, period=period, quantity=quantity, bounds=bounds, method=method, together=together)
    count_steps(max_gap, table.index)  # refuse a wrong one before the work
    if method == "zero":
        columns = list(map(filled_with_zeros, table.columns, table.columns.values()))
    else:
        estimates = estimate_gaps(table, method=method, level=level, together=together, seed=seed)
        columns = placed_columns(table, estimates, level)
    columns = [left_empty(column, count_steps(max_gap, column.at_own_rows(table.index)), ends) for column in columns]
    if method == "auto":
        columns = in_order(columns)
    return Filled(table, columns, level, by_default=method == "auto", seed=seed)


def estimate_gaps(table: Table, *, method: Method, level: float, together: bool, seed: int) -> list[Estimate]:
    quantities = list(table.columns.values())
    if together and len(quantities) > 1:
        return fill_quantities_together(quantities, level=level, seed=seed, run=partial(share_out, table.shape))
    work = fill_with_previous if method == "previous" else partial(fill_quantity, method=method)
    return each_column(work, table, level=level, seed=seed)


def filled_with_zeros(name: Hashable, quantity: Quantity) -> Column:
    """Whatever kind and limits the readings suggest, they were not shown the zeros."""
    y = quantity.readings
    level = recognise(y, "level", limits=user_limits(quantity))
    values = y if np.isnan(y).all() else level.settle(zero(y))
    return Column(name, level, Estimate(values, values, values, weights={"zero": 1.0}), certain=True)


def fill_with_previous(quantity: Quantity, *, level: float, seed: int) -> Estimate:
    """Each reading is repeated as it is, even one that the models set aside. They give only the interval."""
    estimate = fill_quantity(quantity, level=level, method="previous", seed=seed)
    if np.isnan(quantity.readings).all():
        return estimate
    values = replace(quantity, limits=user_limits(quantity)).settle(previous(quantity.readings))
    changed = values != estimate.values
    lower = np.where(changed, np.minimum(estimate.lower, values), estimate.lower)
    upper = np.where(changed, np.maximum(estimate.upper, values), estimate.upper)
    return replace(estimate, values=values, lower=lower, upper=upper)


def user_limits(quantity: Quantity) -> Limits:
    return quantity.limits if quantity.limits.reason.endswith(GIVEN) else Limits(UNBOUNDED, "")


def left_empty(column: Column, longest: float, ends: bool) -> Column:
    y, estimate = column.readings, column.estimate
    missing = np.isnan(column.at_own_rows(y))
    starts, stops = find_runs(missing)
    inside = (starts > 0) & (stops < len(missing))
    wanted = (stops - starts <= longest) & (inside | ends)
    if wanted.all():
        return column
    rows = np.arange(len(y)) if column.rows is None else np.flatnonzero(column.rows)
    empty = rows[missing][np.repeat(~wanted, stops - starts)]
    values, lower, upper = (hide(part, empty) for part in (estimate.values, estimate.lower, estimate.upper))
    emptied = replace(estimate, values=values, lower=lower, upper=upper, unrestored=estimate.as_modelled)
    return replace(column, estimate=emptied)
