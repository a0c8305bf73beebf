"""What was found out about one column, and how a printed result tells it."""

import textwrap
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from gapcast.arrays import Bools, Floats, Ints
from gapcast.gaps import find_runs
from gapcast.tool.auto.estimate import Estimate
from gapcast.tool.auto.precision import decimals
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.grid.words import counted, show_label

Along = TypeVar("Along", Floats, pd.Index)

MOST_LISTED = 3
EXTRA_DECIMALS = 2  # of a written estimate, beyond those of the readings


@dataclass(frozen=True)
class Column:
    name: Hashable
    quantity: Quantity
    estimate: Estimate
    rows: Bools | None = None  # those of the table that are its own, unless all are
    own_steps: str = ""  # the same in words
    modelled: "Column | None" = None  # the column on the models' steps, where those are not the table's rows
    places: Ints | None = None  # of the rows among those steps
    certain: bool = False  # the user has said what the gaps hold

    @cached_property
    def own(self) -> "Column":
        """A filled column at its own rows only."""
        if self.rows is None:
            return self
        quantity = replace(self.quantity, readings=self.readings[self.rows])
        parts = {part: getattr(self.estimate, part)[self.rows] for part in ("values", "lower", "upper")}
        estimate = replace(self.estimate, **parts)
        places = np.flatnonzero(self.rows) if self.places is None else self.places[self.rows]
        return replace(
            self, quantity=quantity, estimate=estimate, rows=None, modelled=self.modelled or self, places=places
        )

    def at_own_rows(self, along_table: Along) -> Along:
        return along_table if self.rows is None else along_table[self.rows]

    @property
    def readings(self) -> Floats:
        return self.quantity.readings

    @property
    def title(self) -> str:
        if isinstance(self.name, tuple):
            return "_".join(map(str, self.name))
        return "value" if self.name is None else str(self.name)

    @property
    def filled(self) -> Bools:
        return np.isnan(self.readings) & ~np.isnan(self.estimate.values)

    @cached_property
    def decimals(self) -> int:
        return decimals(self.readings) + EXTRA_DECIMALS

    def rounded(self, values: Floats) -> Floats:
        """Estimates without their idle digits. Readings, codes and bounds stay as they are."""
        short = np.clip(values.round(self.decimals) + 0.0, *self.quantity.limits.pair)
        return np.where(pd.Index(values).isin(self.readings), values, short)


def tell_span(index: pd.Index) -> str:
    return f"{show_label(index[0])} to {show_label(index[-1])}"


def tell_gaps(readings: Floats, index: pd.Index) -> str:
    starts, ends = find_runs(np.isnan(readings))
    if not len(starts):
        return "none"
    lengths = ends - starts
    return (
        f"{counted(int(lengths.sum()), 'value')} ({100 * lengths.sum() / len(readings):.3g}%) in "
        f"{counted(len(starts), 'gap')}; the longest is {counted(int(lengths.max()), 'step')} "
        f"from {show_label(index[starts[lengths.argmax()]])}"
    )


def tell_own_gaps(column: Column, index: pd.Index) -> dict[str, str]:
    steps = column.own_steps and f"{column.own_steps}; the other rows stay empty, unless you give the step"
    return {"own steps": steps, "gaps": tell_gaps(column.at_own_rows(column.readings), column.at_own_rows(index))}


def tell_left_empty(values: Floats) -> str:
    starts, ends = find_runs(np.isnan(values))
    if not len(starts):
        return ""
    outer = (starts == 0) | (ends == len(values))
    where = " or ".join(words for words, gaps in (("longer than max_gap", ~outer), ("at an end", outer)) if gaps.any())
    return f"{counted(int((ends - starts).sum()), 'value')} in {counted(len(starts), 'gap')} {where}"


def tell_set_aside(column: Column, index: pd.Index) -> str:
    times = column.estimate.set_aside
    listed = ", ".join(f"{column.readings[time]:g} at {show_label(index[time])}" for time in times[:MOST_LISTED])
    more = ", ..." if len(times) > MOST_LISTED else ""
    if len(column.estimate.spikes):
        more += "; they recur, so the error and the intervals count them (give bounds if they cannot be readings)"
    return f"{counted(len(times), 'wild reading')}, kept from the models: {listed}{more}" if listed else ""


def tell_model(column: Column, measure: str, index: pd.Index) -> dict[str, str]:
    estimate, quantity = column.estimate, column.quantity
    if np.isnan(column.readings).all():
        return {"left empty": "the column has no readings"}
    if column.certain:
        return {"methods": f"{', '.join(estimate.weights)}, as given, so there is no interval"}
    heaviest_first = sorted(estimate.weights.items(), key=lambda item: -item[1])
    measured = f"{measure} {estimate.error:.4g} on held-out readings"
    if not np.isnan(estimate.linear_error) and list(estimate.weights) != ["linear"]:
        measured += f"; linear interpolation has {estimate.linear_error:.4g}"
    return {
        "quantity": f"{quantity.name} ({quantity.sign})" if quantity.sign else quantity.name,
        "intervals": "run clockwise from lower to upper" if quantity.name == "angle" else "",
        "set aside": tell_set_aside(column, index),
        "methods": ", ".join(f"{name} {weight:.0%}" for name, weight in heaviest_first if weight >= 0.005),
        "periods": ", ".join(f"{period:.5g}" for period in estimate.periods) + " steps" if estimate.periods else "",
        "error": "not measured: no readings could be held out" if np.isnan(estimate.error) else measured,
        "bounds": quantity.limits.reason,
        "left out": "; ".join(f"{name} ({why})" for name, why in estimate.left_out.items()),
    }


def paragraph(title: str, facts: dict[str, str]) -> str:
    """The facts under their title, aligned, without the empty ones."""
    lines = [
        textwrap.fill(fact, 100, initial_indent=f"  {label:<12}", subsequent_indent=" " * 14, break_on_hyphens=False)
        for label, fact in facts.items()
        if fact
    ]
    return "\n".join([title, *lines])
