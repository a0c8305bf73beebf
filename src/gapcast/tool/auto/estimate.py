"""The result of a fill or a forecast."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, Ints

Bounds = tuple[float, float]
Band = tuple[Floats, Floats]
UNBOUNDED = (-np.inf, np.inf)


class HeldOut(NamedTuple):
    """How a fill did on the readings hidden from it, in the models' units. Draws are made to err in the same way."""

    truths: Floats
    fills: Floats
    widths: Floats  # of their intervals
    weights: Floats  # which make them as deep in their gaps as the missing values
    worth: float  # of them all, in independent values
    folds: Sequence[Ints] = ()  # their positions


@dataclass(frozen=True)
class Estimate:
    """Values with their interval. In a fill, a reading is its own value and its own bounds."""

    values: Floats
    lower: Floats
    upper: Floats
    weights: dict[str, float] = field(default_factory=dict)  # averaged over the values supplied
    error: float = np.nan  # on held-out readings: a fill's RMSE or a forecast's MAE; NaN if there were too few
    periods: tuple[float, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)  # candidate -> why
    other_bands: dict[float, Band] = field(default_factory=dict)  # a forecast's intervals at other levels
    set_aside: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # readings kept from the models
    spikes: Floats = field(default_factory=lambda: np.zeros(0))  # their jumps, and zero for each other reading
    calm_widths: Floats | None = None  # of a fill's intervals, before those spikes widened them
    linear_error: float = np.nan  # linear interpolation's RMSE on the same held-out readings
    longest_tested: int = 0  # the longest gap that a held-out reading lay well inside
    held_out: HeldOut | None = None
    neighbours: tuple[int, ...] = ()  # the other columns that it drew on, the most alike first
    unrestored: "Estimate | None" = None  # as the models made it, if it has since been rescaled or partly emptied

    @property
    def as_modelled(self) -> "Estimate":
        return self.unrestored or self


def with_margins(
    y: Floats, fills: Floats, below: Floats, above: Floats, bounds: Bounds
) -> tuple[Floats, Floats, Floats]:
    """Values, lower and upper: `y` with the fills and their margins put in its gaps, within `bounds`."""
    missing, fills = np.isnan(y), np.clip(fills, *bounds)
    values, lower, upper = y.copy(), y.copy(), y.copy()
    values[missing] = fills
    lower[missing], upper[missing] = np.clip(fills - below, *bounds), np.clip(fills + above, *bounds)
    return values, lower, upper
