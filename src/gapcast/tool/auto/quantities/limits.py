"""The floor and the ceiling that the readings show."""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats
from gapcast.gaps import find_runs
from gapcast.imputers.linear import linear
from gapcast.tool.auto.estimate import Bounds
from gapcast.tool.auto.quantities.evidence import CHANCE, FEWEST_EVENTS

NEIGHBOURS = 10  # on each side
FEWEST_VALUES = 5  # with fewer, rounding alone can make the last one the commonest
STEADY_DESCENT = 0.9  # its correlation with time
BEYOND_ZERO = 1.05  # a decay toward zero itself must not seem to pass it


class Limits(NamedTuple):
    pair: Bounds
    reason: str


def find_limits(y: Floats) -> Limits:
    (low, high), reason = find_floor(y)
    readings = y[~np.isnan(y)]
    if readings.min() != 0 and piles_up_at_top(-readings):
        low = float(readings.min())
        reason = f"{low:g} is a floor (the readings pile up at it)"
    if piles_up_at_top(readings):
        high = float(readings.max())
        reason += f"; {high:g} is a ceiling (the readings pile up at it)"
    return Limits((low, high), reason)


def find_floor(y: Floats) -> Limits:
    if np.nanmin(y) < 0:
        return Limits((-np.inf, np.inf), "no floor at zero (some readings are negative)")
    y = y / (np.nanmax(y) or 1.0)
    readings = y[~np.isnan(y)]
    if piles_up_at_zero(readings):
        return Limits((0.0, np.inf), "zero is a floor (the readings pile up at it)")
    shrinks = grow_with((readings[1:] + readings[:-1]) / 2, np.abs(np.diff(readings)))
    if (shrinks or crossings_due(readings) >= FEWEST_EVENTS) and not heads_through_zero(y):
        return Limits((0.0, np.inf), "zero is a floor (the readings' spread shrinks toward it)")
    return Limits((-np.inf, np.inf), "no floor at zero (no reading is negative, but nothing shows that none can be)")


def piles_up_at_zero(readings: Floats) -> bool:
    """Zero is the commonest reading, or makes up a good part of a series that keeps returning to it."""
    values, counts = np.unique(readings, return_counts=True)
    returns = np.count_nonzero((readings[1:] == 0) & (readings[:-1] > 0))
    commonest = counts[0] > counts[1:].max(initial=0)
    return bool(values[0] == 0 and (commonest or (returns >= FEWEST_EVENTS and counts[0] >= 0.1 * len(readings))))


def piles_up_at_top(readings: Floats) -> bool:
    """The series keeps returning to its greatest value, and is there far more than just under it. 100 needs less."""
    returns, _ = find_runs(readings == readings.max())
    if len(returns) < FEWEST_EVENTS:
        return False
    values, counts = np.unique(readings, return_counts=True)
    if len(values) == 2:  # such as no and yes; a level would go further on about half of its returns
        return 0.5 ** len(returns) < CHANCE
    if len(values) < FEWEST_VALUES:
        return False
    if values[-1] == 100 and values[0] >= 0:
        return bool(counts[-1] >= counts[-4:-1].mean())
    # A price stays wherever it is, so the readings are counted in stays of the mean length.
    stay = len(readings) / (1 + np.count_nonzero(np.diff(readings)))
    top, under = counts[-1] / stay, counts[-4:-1].max() / stay
    return bool(top > 2 * under + 3 * np.sqrt(under))


def heads_through_zero(y: Floats) -> bool:
    """The record is mostly one descent that, slowing as it has, ends below zero, and its noise does not fade."""
    descent = linear(y)[np.nanargmax(y) : np.flatnonzero(~np.isnan(y))[-1] + 1]
    if len(descent) < max(6, len(y) / 3) or not np.ptp(descent):
        return False
    if np.corrcoef(descent, np.arange(len(descent)))[0, 1] > -STEADY_DESCENT:
        return False
    first, second, third = descent[len(descent) % 3 :].reshape(3, -1).mean(axis=1)
    earlier, later = first - second, second - third
    to_come = later**2 / (earlier - later) if earlier > later else np.inf  # Aitken's sum of a geometric series
    noise = np.abs(np.diff(y, 2))
    levels, noise = y[1:-1][~np.isnan(noise)], noise[~np.isnan(noise)]
    fades = noise.sum() > len(noise) * np.abs(np.diff(descent)).mean() / 2 and grow_with(levels, noise)
    return bool(to_come > BEYOND_ZERO * third and not fades)


def grow_with(levels: Floats, changes: Floats) -> bool:
    """The changes grow with their level beyond doubt, and about as fast as its square root or faster."""
    if len(changes) < 6 or np.ptp(changes) < 1e-9 or np.ptp(levels) < 1e-9:
        return False
    order, third = np.argsort(levels, kind="stable"), len(levels) // 3
    low, high = order[:third], order[-third:]
    proportionate = changes[low].mean() <= changes[high].mean() * (levels[low].mean() / levels[high].mean()) ** 0.4
    correlation = np.clip(np.corrcoef(np.sqrt(levels), np.sqrt(changes))[0, 1], -0.999, 0.999)
    return bool(proportionate and np.arctanh(correlation) * np.sqrt(len(changes) - 3) > 3)


def crossings_due(readings: Floats) -> float:
    """How many readings would be negative if each strayed from its neighbours as the others do, up or down alike."""
    if len(readings) < 6:
        return 0.0
    # The two nearest readings alone would lend their own noise to the level, and make it seem to come nearer zero.
    around = (
        np.convolve(np.pad(readings, NEIGHBOURS, mode="symmetric"), np.ones(2 * NEIGHBOURS + 1), "valid") - readings
    )
    design = np.column_stack([np.ones(len(readings) - 2), readings[:-2] + readings[2:], around[1:-1]])
    expected = design @ np.linalg.lstsq(design, readings[1:-1])[0]
    strays = np.sort(np.abs(readings[1:-1] - expected))
    return float(np.sum(1 - np.searchsorted(strays, expected, side="right") / len(strays)) / 2)
