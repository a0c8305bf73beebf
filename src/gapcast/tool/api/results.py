"""What `fill` and `forecast` return."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
import pandas as pd

from gapcast.tool.api.columns import share_out
from gapcast.tool.api.draws import Draws, drawn_jointly
from gapcast.tool.api.gap_table import column_gaps
from gapcast.tool.api.inputs import Table, check_count
from gapcast.tool.api.summary import (
    Column,
    paragraph,
    tell_left_empty,
    tell_model,
    tell_own_gaps,
    tell_set_aside,
    tell_span,
)
from gapcast.tool.api.totals import check_summable, column_totals, count_by_period, count_draws, period_edges
from gapcast.tool.grid.words import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Like = TypeVar("Like")

MOST_DRAWN = 250_000_000  # values that `draws` returns at once: 2 GB
GAP_DRAWS = 400
ASSUMPTION = "The error and the {level:g}% intervals assume that the gaps do not depend on the values lost"


class Result(Generic[Like]):
    """Values with their interval, each shaped like the input.

    For a DataFrame, `error`, `weights`, `periods`, `bounds`, `quantity`, `set_aside` and `left_out` are dictionaries
    by column name.

    Attributes:
        values: The filled series, or the forecast.
        lower, upper: The interval around each value. A reading is its own bounds.
        level: The share of true values that the intervals should hold.
        error: The error on held-out readings: the root mean square for a fill, the mean absolute for a forecast.
        weights: The methods combined, each with its share.
        periods: The cycles found, in steps.
        bounds: The limits kept to, as (low, high).
        quantity: The kind of quantity that the series was taken for.
        set_aside: The readings taken for glitches, as a Series by time.
        left_out: Each candidate that could not be used, and why.
    """

    parts: tuple[str, ...] = ("values", "lower", "upper")

    def __init__(self, table: Table, columns: list[Column], index: pd.Index, level: float) -> None:
        def per_column(fact: Callable[[Column], Any]) -> Any:
            several = isinstance(table.given, pd.DataFrame)
            return {column.name: fact(column) for column in columns} if several else fact(columns[0])

        self.values: Like = table.like_given([column.estimate.values for column in columns], index)
        self.lower: Like = table.like_given([column.estimate.lower for column in columns], index)
        self.upper: Like = table.like_given([column.estimate.upper for column in columns], index)
        self.level = level
        self.error = per_column(lambda column: column.estimate.error)
        self.weights = per_column(lambda column: column.estimate.weights)
        self.periods = per_column(lambda column: column.estimate.periods)
        self.bounds = per_column(lambda column: column.quantity.limits.pair)
        self.quantity = per_column(lambda column: column.quantity.name)
        self.set_aside = per_column(
            lambda column: pd.Series(column.readings, table.index, name=column.name).iloc[column.estimate.set_aside]
        )
        self.left_out = per_column(lambda column: column.estimate.left_out)
        self._columns, self._index, self._history = columns, index, table.index
        self._step, self._moved = table.grid.step, table.moved

    def to_frame(self, *, rounded: bool = False) -> pd.DataFrame:
        """NAME, NAME_lower, NAME_upper and, for a fill, NAME_filled, for each column, indexed by time.

        `rounded` gives the estimates two more decimal places than the readings have, as the command line writes them.
        """

        def part_of(column: Column, part: str) -> pd.Series:
            if part == "filled":
                return pd.Series(column.filled, name=f"{column.title}_filled")
            values, name = getattr(column.estimate, part), column.title + ("" if part == "values" else f"_{part}")
            return pd.Series(column.rounded(values) if rounded else values, name=name)

        parts = [part_of(column, part) for column in self._columns for part in self.parts]
        names = pd.Index(["time", *(part.name for part in parts)])
        if names.has_duplicates:
            twice = names[names.duplicated()][0]
            raise ValueError(f"the output would have two columns named {twice!r}; rename that column or leave it out")
        return pd.concat(parts, axis=1).set_axis(self._index.rename("time"))

    def _chosen(self, names: Sequence[Hashable] | None) -> list[Column]:
        by_name = {column.name: column for column in self._columns}
        names = list(by_name) if names is None else [names] if isinstance(names, str) else names
        if not len(names) or any(name not in by_name for name in names):
            raise ValueError(f"cannot plot {names!r}; the columns are {list(by_name)!r}")
        return [by_name[name] for name in names]

    def _tell(self, verb: str, facts: Callable[[Column], dict[str, str]], caveat: str) -> str:
        steps = counted(len(self._index), "step") + ("" if self._step == "1" else f" of {self._step}")
        lines = [f"{verb} {steps}, {tell_span(self._index)}", self._moved]
        lines += [paragraph(column.title, facts(column)) for column in self._columns]
        return "\n".join([*filter(None, lines), ASSUMPTION.format(level=100 * self.level) + caveat])


class Filled(Result[Like]):
    """The series with its gaps filled. It has all that a `Result` has, such as `values`, `lower` and `upper`.

    Attributes:
        filled: True exactly where gapcast supplied the value.
    """

    parts = (*Result.parts, "filled")

    def __init__(self, table: Table, columns: list[Column], level: float, *, by_default: bool, seed: int) -> None:
        super().__init__(table, columns, table.index, level)
        self.filled: Like = table.like_given([column.filled for column in columns], table.index)
        self._shape, self._by_default, self._seed = table.shape, by_default, seed

    def draws(self, n: int, *, seed: int | None = None) -> Any:
        """`n` whole series that could have been, a column for each: an array for an array, or else a DataFrame.

        For a frame, the columns have two levels, so that `draws(n)[name]` is one series' draws. A gap that the fill
        left empty is empty here too. `seed` is the fill's by default.
        """
        check_count("n", n, least=1, most=max(1, MOST_DRAWN // (len(self._index) * len(self._columns))))
        check_count("seed", seed := self._seed if seed is None else seed, least=0)
        paths = np.empty((n * len(self._columns), len(self._index)))
        for row, path in enumerate(chain.from_iterable(drawn_jointly(self._draws(int(n), seed), seed))):
            paths[row] = path
        if isinstance(self.values, np.ndarray):
            return paths.T
        labels: pd.Index = pd.RangeIndex(n, name="draw")
        if isinstance(self.values, pd.DataFrame):
            labels = pd.MultiIndex.from_product([self.values.columns.to_flat_index(), labels], names=["column", "draw"])
        return pd.DataFrame(paths.T, self._index, labels, copy=False)

    def totals(self, period: str, *, rounded: bool = False) -> pd.DataFrame:
        """Sums by calendar period: `total`, `lower`, `upper`, `share_filled`, and the count of `steps`.

        `period` is "day", "week", "month", "quarter", "year" or a pandas frequency such as "MS". A period with a value
        left empty has no total. For a frame, the rows are indexed by column and time. `rounded` is as in `to_frame`.

        After a fill with `quantity="counter"`, a total is what was counted from the period's start to its end.
        Readings that could be a counter's raise a ValueError, unless the fill was given their `quantity`.
        """
        count_by_period(self._index, period)  # a wrong period is the first thing to tell
        check_summable(self._columns)
        jobs = []
        for draws, times in self._own_draws(count_draws(self.level)):
            counts = count_by_period(times, period)
            edges = period_edges(times, counts.index, period)
            jobs.append(partial(column_totals, draws, counts, edges, rounded=rounded))
        tables = share_out(self._shape, jobs)
        if isinstance(self.values, pd.DataFrame):
            return pd.concat(tables, keys=self.values.columns.to_flat_index(), names=["column"])
        return tables[0]

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """A row for each gap: `column`, `start`, `end`, `length`, `expected_error`, `tested` and what it `rests_on`."""
        jobs = (partial(column_gaps, *pair) for pair in self._own_draws(GAP_DRAWS))
        return pd.concat(share_out(self._shape, jobs), ignore_index=True)

    def _own_draws(self, count: int) -> Iterator[tuple[Draws, pd.Index]]:
        """Each column's draws at its own rows only, and the times of those."""
        for draws in self._draws(count, self._seed):
            column = draws.column
            neighbours = [replace(other, rows=column.rows).own for other in draws.neighbours]
            yield replace(draws, column=column.own, neighbours=neighbours), column.at_own_rows(self._index)

    def _draws(self, count: int, seed: int) -> list[Draws]:
        columns, refill_seed = self._columns, None if self._by_default else self._seed
        neighbours = ([columns[other] for other in column.estimate.neighbours] for column in columns)
        return [
            Draws(columns[position], others, count, self.level, (seed, position), refill_seed)
            for position, others in enumerate(neighbours)
        ]

    def __repr__(self) -> str:
        def facts(column: Column) -> dict[str, str]:
            gaps = tell_own_gaps(column, self._index)
            if gaps["gaps"] == "none":
                return {**gaps, "set aside": tell_set_aside(column, self._index)}
            empty = tell_left_empty(column.own.estimate.values)
            return {**gaps, "left empty": empty, **tell_model(column, "RMSE", self._index)}

        return self._tell("Fill of", facts, ".")

    def plot(self, *, columns: Sequence[Hashable] | None = None, rows: slice = slice(None)) -> "Figure":
        """The readings, and the filled values with their interval. `rows` is a slice of positions or of times."""
        by_position = all(isinstance(end, Integral | None) for end in (rows.start, rows.stop))
        rows = rows if by_position else self._index.slice_indexer(rows.start, rows.stop)
        if self._index[rows].empty:
            raise ValueError(f"there are no such rows to plot; the series runs from {tell_span(self._index)}")
        return _plots().plot_fill(self._chosen(columns), self._index, rows, self.level)

    def plot_gaps(self, *, columns: Sequence[Hashable] | None = None) -> "Figure":
        """Where the gaps are, and how long."""
        return _plots().plot_gaps(self._chosen(columns), self._index)


class Forecast(Result[Like]):
    """The steps that follow the series. It has all that a `Result` has, such as `values`, `lower` and `upper`."""

    def __repr__(self) -> str:
        def facts(column: Column) -> dict[str, str]:
            history = {"history": tell_span(self._history), **tell_own_gaps(column, self._history)}
            return history | tell_model(column, "MAE", self._history)

        return self._tell("Forecast of", facts, ",\nand that the series goes on behaving as it has.")

    def plot(self, *, columns: Sequence[Hashable] | None = None) -> "Figure":
        """The latest readings, and the forecast in a fan of intervals."""
        return _plots().plot_forecast(self._chosen(columns), self._history, self._index, self.level)


def _plots() -> Any:
    """Loaded late, for matplotlib is slow to import; and by name, so that editing a plot recomputes no cached trial."""
    return import_module("gapcast.tool.api.plots")
