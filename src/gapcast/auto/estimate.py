"""The result of a fill, and the one for a series with too little in it to measure anything."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from gapcast.arrays import Floats
from gapcast.auto.fill.holdout import depth
from gapcast.imputers.linear import linear

Bounds = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A filled series. A reading is its own value and its own bounds."""

    values: Floats
    lower: Floats
    upper: Floats
    weights: dict[str, float] = field(default_factory=dict)  # averaged over the filled values
    errors: dict[str, float] = field(default_factory=dict)  # each candidate's held-out RMSE
    error: float = np.nan  # the held-out RMSE of `values`
    periods: tuple[float, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)  # candidate -> why


def with_margins(
    y: Floats, fills: Floats, below: Floats, above: Floats, bounds: Bounds
) -> tuple[Floats, Floats, Floats]:
    """Values, lower and upper: `y` with the fills and their margins put in its gaps, within `bounds`."""
    missing, fills = np.isnan(y), np.clip(fills, *bounds)
    values, lower, upper = y.copy(), y.copy(), y.copy()
    values[missing] = fills
    lower[missing], upper[missing] = np.clip(fills - below, *bounds), np.clip(fills + above, *bounds)
    return values, lower, upper


def random_walk_estimate(y: Floats, filled: Floats, method: str, *, level: float, bounds: Bounds) -> Estimate:
    """`filled` with the interval of a random walk whose steps are like those between the readings."""
    time, missing = np.flatnonzero(~np.isnan(y)), np.flatnonzero(np.isnan(y))
    size = float(np.ptp(y[time]))
    if size:
        size *= np.sqrt(np.mean((np.diff(y[time]) / size) ** 2 / np.diff(time)))
        size *= special.stdtrit(len(time) - 1, (1 + level) / 2)
    elif len(time) / (len(time) + 1) < level:
        # After n equal readings the next differs with a chance of 1 / (n + 1), and only their size hints how much.
        size = (abs(y[time[0]]) or 1.0) / len(time)
    reach = size * np.sqrt(depth(y, missing)) + np.abs(filled - linear(y))[missing]
    return Estimate(*with_margins(y, filled[missing], reach, reach, bounds), weights={method: 1.0})
