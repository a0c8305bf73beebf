"""`gapcast.fill`."""

from dataclasses import replace
from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.gaps import find_runs
from gapcast.tool.api.bounds import Bounds, Kinds
from gapcast.tool.api.columns import each_column, share_out
from gapcast.tool.api.inputs import MaxGap, Values, check_count, check_level, count_steps, prepare
from gapcast.tool.api.results import Filled
from gapcast.tool.api.summary import Column
from gapcast.tool.auto.estimate import Estimate
from gapcast.tool.auto.fill.methods import Method, name_of
from gapcast.tool.auto.quantities.estimating import fill_quantities_together, fill_quantity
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
    together: bool = False,
    seed: int = 0,
) -> Filled[Any]:
    """Fill the gaps of a series, or of each column of a frame, and say how sure each value is.

    Readings come back unchanged, on a regular and sorted grid on which absent rows are gaps too.

    Args:
        y: A Series or DataFrame indexed by time, or a 1-D array or list. NaN, None, NA and masked values are missing.
        method: "auto" measures the candidates on readings it hides and combines them. Any name that `compare` lists,
            such as "linear" or "wdc", runs that method alone. So does a function from an array with NaN to a filled
            one, which gets `seed` if it takes one.
        level: The share of true values that the intervals should hold.
        quantity: "level", "amount", "counter", "angle" or "class", or such names by column name. By default it
            is told from the readings.
        ends: Whether to fill before a column's first reading and after its last.
        max_gap: A longer gap is left wholly empty. It is a count of steps, or a duration such as "6h" or "1 month".
        bounds: (low, high) for fills and intervals, with None for an open side, or such pairs by column name.
            By default a floor or a ceiling holds where the readings show one.
        step: Moves readings onto a grid of this step, such as "15min", "1D" or "month", averaging those that meet,
            or summing them if `quantity` is "amount".
        together: Lets the columns of a frame inform each other. Otherwise no value crosses between them.
        seed: The same seed gives the same answer.

    Raises:
        ValueError: For no readings, infinite values, text, two readings for one time or a reading off the grid.
    """
    check_level(level)
    check_count("seed", seed, least=0)
    if together and method != "auto":
        raise ValueError(f"filling together chooses its own methods, so it cannot use the method {name_of(method)!r}")
    table = prepare(y, step=step, quantity=quantity, bounds=bounds)
    longest, quantities = count_steps(max_gap, table.index), list(table.columns.values())
    if together and len(quantities) > 1:
        estimates = fill_quantities_together(quantities, level=level, seed=seed, run=partial(share_out, table.shape))
    else:
        estimates = each_column(fill_quantity, table, level=level, method=method, seed=seed)
    columns = [
        Column(name, quantity, left_empty(estimate, quantity.readings, longest, ends))
        for (name, quantity), estimate in zip(table.columns.items(), estimates, strict=True)
    ]
    return Filled(table, columns, level, by_default=method == "auto", seed=seed)


def left_empty(estimate: Estimate, y: Floats, longest: float, ends: bool) -> Estimate:
    missing = np.isnan(y)
    supplied = missing.copy()
    starts, stops = find_runs(missing)
    inside = (starts > 0) & (stops < len(y))
    supplied[missing] = np.repeat((stops - starts <= longest) & (inside | ends), stops - starts)
    if np.array_equal(supplied, missing):
        return estimate
    values, lower, upper = (np.where(supplied, part, y) for part in (estimate.values, estimate.lower, estimate.upper))
    return replace(estimate, values=values, lower=lower, upper=upper, unrestored=estimate.as_modelled)
