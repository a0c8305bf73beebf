"""Ways of hiding values. Each returns a copy with NaN in exactly `rate` per cent of the places, and at least one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Ints


def scattered(values: Floats, rate: float, rng: np.random.Generator) -> Floats:
    """Completely at random."""
    return _without(values, rng.choice(len(values), _count(values, rate), replace=False))


def in_runs(values: Floats, rate: float, rng: np.random.Generator, *, shortest: int = 2, longest: int = 10) -> Floats:
    """In outages of `shortest` to `longest` steps that never touch each other.

    Every step is as likely to be hidden, so an outage may be under way at either end. Those and one more are shorter.
    """
    count = _count(values, rate)
    lengths = rng.integers(shortest, longest + 1, count)  # more than enough
    outage = np.repeat(np.arange(count), lengths)[:count]  # of each hidden value
    outages = outage[-1] + 1
    if outages >= len(values) - count:
        raise ValueError(f"a rate of {rate} per cent leaves too few readings to keep the outages apart")
    # Each outage comes after another number of readings, so that no two touch.
    readings_before = np.sort(rng.choice(np.arange(1, len(values) - count), outages, replace=False))
    places = np.arange(count) + readings_before[outage]
    return _without(values, (places + rng.integers(len(values))) % len(values))


def at_high_values(values: Floats, rate: float, rng: np.random.Generator) -> Floats:
    """With a chance that grows as the cube of the value's rank, as when a gauge fails in floods."""
    rank = 1.0 + values.argsort(kind="stable").argsort()
    chance = rank**3
    return _without(values, rng.choice(len(values), _count(values, rate), replace=False, p=chance / chance.sum()))


def isolated(values: Floats, rate: float, rng: np.random.Generator) -> Floats:
    """Single values, one in the middle half of each of equal stretches, so that the windows around them are whole."""
    count = _count(values, rate)
    in_stretches = np.arange(count) + rng.uniform(0.25, 0.75, count)
    places = in_stretches * len(values) / count
    return _without(values, places.astype(int))


def at_each_station(hide: Callable[..., Floats], table: Floats, rate: float, rng: np.random.Generator) -> Floats:
    return np.column_stack([hide_readings(station, hide, rate, rng) for station in table.T])


# Given steps by stations, `in_runs` hides whole rows, which is a blackout.
GAPS: dict[str, Callable[..., Floats]] = {
    "scattered": scattered,
    "outages": in_runs,
    "high values": at_high_values,
    "blackouts": in_runs,
}


def hide_readings(values: Floats, hide: Callable[..., Any], rate: float, rng: np.random.Generator) -> Floats:
    """Apply any way of hiding, and keep only its NaNs. It gets a series less its real gaps, or a whole table."""
    steps = np.flatnonzero(~np.isnan(values)) if values.ndim == 1 else np.arange(len(values))
    answer = np.asarray(hide(values[steps], rate, rng))
    hidden = answer if answer.dtype == bool else np.isnan(answer)
    gappy = values.astype(float)
    if hidden.shape == gappy[steps].shape:
        gappy[steps] = np.where(hidden, np.nan, gappy[steps])
    if np.isnan(gappy).sum() == np.isnan(values).sum():
        count = " by ".join(map(str, values[steps].shape))
        raise ValueError(f"a kind of gap must return the {count} values that it is given, some of them as NaN")
    if np.isnan(gappy).all(axis=0).any():
        raise ValueError("a kind of gap must leave some readings of every series or station")
    return gappy


def _count(values: Floats, rate: float) -> int:
    count = round(len(values) * rate / 100)
    if rate <= 0 or count >= len(values):
        raise ValueError(f"a rate of {rate} per cent hides {count} of {len(values)} values; it must hide some, not all")
    return max(count, 1)


def _without(values: Floats, places: Ints) -> Floats:
    gappy = values.astype(float)
    gappy[places] = np.nan
    return gappy
