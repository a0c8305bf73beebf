"""The taut string (Davies and Kovac 2001) and its absolute-loss twin (Dumbgen and Kovac 2009).

Both minimise sum loss(y_i - f_i) + sum radius_i |f_{i+1} - f_i|. They start with wide radii, and halve them around
every dyadic block whose residuals do not look like noise, until all blocks do.
"""

from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from scipy.stats import binom, norm
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from gapcast.arrays import Bools, Floats, Ints, compiled
from gapcast.companions.trends.inputs import as_column, readings_in_order

# Ours. Below this the L1 string could follow a lone spike at either end of a short series.
LEAST_FIRST_RADIUS = 2


class TautString(RegressorMixin, BaseEstimator):
    """A piecewise constant trend with nothing to tune. `loss="absolute"` gives the L1 taut string.

    Only the order of the times matters to the fit, and NaN in `y` is skipped. `predict` joins the fitted values at
    neighbouring readings by straight lines, and holds the first and last beyond the ends.
    """

    def __init__(self, *, loss: Literal["squared", "absolute"] = "squared") -> None:
        self.loss = loss

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the trend of `y` over the times `X`."""
        if self.loss not in ("squared", "absolute"):
            raise ValueError(f"loss must be 'squared' or 'absolute'; got {self.loss!r}")
        self.times_, values, _ = readings_in_order(X, y)
        self.trend_ = _fit_squared(values) if self.loss == "squared" else sign_tested_string(values)
        return self

    def predict(self, X: Any) -> Floats:
        """The trend at the times `X`."""
        check_is_fitted(self)
        return np.interp(as_column(X, "X"), self.times_, self.trend_)


def _fit_squared(y: Floats) -> Floats:
    """A block I passes if |sum of residuals| <= sigma sqrt(2.3 |I| ln n)."""
    centred = y - y.mean()
    starts, ends = _dyadic_blocks(len(y))
    steps = np.diff(y)
    # Where most steps are equal the MAD is zero, and rounding errors alone would fail the test for ever.
    sigma = max(1.4826 * np.median(np.abs(steps - np.median(steps))) / np.sqrt(2), 1e-9 * np.abs(centred).max())
    limits = sigma * np.sqrt(2.3 * np.log(len(y)) * (ends - starts))

    def fails(residuals: Floats) -> Bools:
        return np.abs(_block_sums(residuals, starts, ends)) > limits

    widest = np.abs(np.cumsum(centred)).max()  # a tube this wide holds a constant fit
    return y.mean() + _squeeze(centred, string_through_tube, widest, fails)


def sign_tested_string(y: Floats, *, radius: float | None = None) -> Floats:
    """The L1 string, squeezed from `radius` until the residuals' signs in every block could be a fair coin's.

    The first radius and the test's level are the defaults of Kovac's R package ftnonpar. Signs cannot tell a coarse
    step from a slope, so a start wide enough to be constant ends in a staircase, far from a smooth trend.
    """
    if radius is None:
        radius = max(2 ** np.floor(np.log2(len(y))) / 16, LEAST_FIRST_RADIUS)
    starts, ends = _dyadic_blocks(len(y))
    sizes, size_of_block = np.unique(ends - starts, return_inverse=True)
    level = norm.sf(np.sqrt(2 * np.log(len(y))))
    limits = binom.isf(level, sizes, 0.5)[size_of_block]

    def fails(residuals: Floats) -> Bools:
        above = _block_sums(residuals > 0, starts, ends)
        below = _block_sums(residuals < 0, starts, ends)
        return np.maximum(above, below) > limits

    return _squeeze(y, least_absolute_string, float(radius), fails)


def _squeeze(
    y: Floats, solve: Callable[[Floats, Floats], Floats], radius: float, fails: Callable[[Floats], Bools]
) -> Floats:
    starts, ends = _dyadic_blocks(len(y))
    radii = np.full(len(y) - 1, radius)
    while True:
        trend = solve(y, radii)
        failed = fails(y - trend)
        if not failed.any():
            return trend
        # Joint j lies just before reading j, so a block touches the joints from its start to its end inclusive.
        opened = np.bincount(starts[failed], minlength=len(y) + 2)
        closed = np.bincount(ends[failed] + 1, minlength=len(y) + 2)
        touched = np.cumsum(opened - closed) > 0
        radii[touched[1 : len(y)]] /= 2


def _dyadic_blocks(length: int) -> tuple[Ints, Ints]:
    """Starts and exclusive ends of the blocks of 1, 2, 4, ... readings; the last of each size may be cut short."""
    sizes = 2 ** np.arange((length - 1).bit_length() + 1)
    starts = [np.arange(0, length, size) for size in sizes]
    ends = [np.minimum(start + size, length) for start, size in zip(starts, sizes, strict=True)]
    return np.concatenate(starts), np.concatenate(ends)


def _block_sums(values: Floats | Bools, starts: Ints, ends: Ints) -> Floats:
    running = np.append(0.0, np.cumsum(values))
    return running[ends] - running[starts]


@compiled
def string_through_tube(y: Floats, radii: Floats) -> Floats:
    """Minimise sum (y - f)^2 / 2 + sum radii |diff f|.

    f is the slope of the shortest path within `radii` of the running sum of y. From each knot, look ahead while one
    straight line still fits in the tube; when none does, the next knot is where the path last touched the wall.
    """
    trend = np.empty(len(y))
    start, offset = 0, 0.0
    while start < len(y):
        rise, floor, ceiling = -offset, -np.inf, np.inf
        floor_at = ceiling_at = start
        bends_up = False
        for i in range(start, len(y)):
            rise += y[i]
            radius = radii[i] if i < len(radii) else 0.0
            low, high = (rise - radius) / (i + 1 - start), (rise + radius) / (i + 1 - start)
            bends_up = low > ceiling
            if bends_up or high < floor:
                break
            if low >= floor:
                floor, floor_at = low, i
            if high <= ceiling:
                ceiling, ceiling_at = high, i
        knot, slope, side = (ceiling_at, ceiling, 1.0) if bends_up else (floor_at, floor, -1.0)
        for i in range(start, knot + 1):
            trend[i] = slope
        start = knot + 1
        offset = side * radii[knot] if knot < len(radii) else 0.0
    return trend


@compiled
def least_absolute_string(y: Floats, radii: Floats) -> Floats:
    """Minimise sum |y - f| + sum radii |diff f|, by dynamic programming.

    The least cost of the first i readings, as a function of f_i, has a slope that climbs in jumps from -reach to
    +reach. A reading adds a jump of 2 at its value. A joint clips the slope to its radius, and the two places where
    the clipping begins bound f_i once f_{i+1} is known. Where the minimum is flat, the last value takes its middle.
    """
    places, jumps = np.empty(len(y)), np.empty(len(y))
    lowest, highest = np.full(len(y), -np.inf), np.full(len(y), np.inf)
    first, last, reach = 0, -1, 0.0
    for i in range(len(y)):
        last += 1
        slot = last
        while slot > first and places[slot - 1] > y[i]:
            places[slot], jumps[slot] = places[slot - 1], jumps[slot - 1]
            slot -= 1
        places[slot], jumps[slot] = y[i], 2.0
        reach += 1
        excess = reach - (radii[i] if i < len(radii) else 0.0)
        if excess > 0:
            reach -= excess
            first, lowest[i] = _clip_end(places, jumps, first, last, 1, excess)
            last, highest[i] = _clip_end(places, jumps, last, first, -1, excess)
    trend = np.empty(len(y))
    trend[-1] = (lowest[-1] + highest[-1]) / 2
    for i in range(len(y) - 2, -1, -1):
        trend[i] = min(max(trend[i + 1], lowest[i]), highest[i])
    return trend


@compiled
def _clip_end(places: Floats, jumps: Floats, end: int, other_end: int, inward: int, excess: float) -> tuple[int, float]:
    """Take `excess` off the jumps at one end; give the new end and its place."""
    while end != other_end and jumps[end] < excess:
        excess -= jumps[end]
        end += inward
    jumps[end] -= excess
    return end, places[end]
