"""The limits that fills, forecasts and intervals keep to: the user's, or zero where it is evidently a floor."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from gapcast.arrays import Floats

Pair = tuple[float | None, float | None]
Bounds = Pair | Mapping[Any, Pair] | None

# Were zero no floor, a series due to cross it this often would fail to about once in twenty (e^-3).
CROSSINGS_DUE = 3.0
NEIGHBOURS = 10  # on each side


class Limits(NamedTuple):
    pair: tuple[float, float]
    reason: str


def choose_limits(columns: Mapping[Hashable, Floats], bounds: Bounds) -> list[Limits]:
    by_name = bounds if isinstance(bounds, Mapping) else dict.fromkeys(columns, bounds)
    if unknown := [name for name in by_name if name not in columns]:
        raise ValueError(f"bounds names {unknown[0]!r}, which is not a column")
    return [find_floor(y) if by_name.get(name) is None else given_limits(by_name[name]) for name, y in columns.items()]


def given_limits(bounds: Any) -> Limits:
    try:
        low, high = bounds
        low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise ValueError(f"bounds must be a pair such as (0, None) or (0, 100), not {bounds!r}") from None
    if not low < high:
        raise ValueError(f"the lower bound must be less than the upper one, unlike {bounds!r}")
    return Limits((low, high), f"{low:g} to {high:g}, as given")


def find_floor(y: Floats) -> Limits:
    readings = y[~np.isnan(y)]
    if readings.min() < 0:
        return Limits((-np.inf, np.inf), "no floor at zero (some readings are negative)")
    readings = readings / (readings.max() or 1.0)
    if piles_up_at_zero(readings):
        return Limits((0.0, np.inf), "zero is a floor (the readings pile up at it)")
    if spread_shrinks_toward_zero(readings) or crossings_due(readings) >= CROSSINGS_DUE:
        return Limits((0.0, np.inf), "zero is a floor (the readings' spread shrinks toward it)")
    return Limits((-np.inf, np.inf), "no floor at zero (no reading is negative, but nothing shows that none can be)")


def piles_up_at_zero(readings: Floats) -> bool:
    """Zero is the commonest reading, or makes up a good part of a series that keeps returning to it."""
    values, counts = np.unique(readings, return_counts=True)
    returns = np.count_nonzero((readings[1:] == 0) & (readings[:-1] > 0))
    commonest = counts[0] > counts[1:].max(initial=0)
    return bool(values[0] == 0 and (commonest or (returns >= 3 and counts[0] >= 0.1 * len(readings))))


def spread_shrinks_toward_zero(readings: Floats) -> bool:
    """Changes between readings grow with their level beyond doubt, and about as fast as its square root or faster."""
    levels, changes = (readings[1:] + readings[:-1]) / 2, np.abs(np.diff(readings))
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
