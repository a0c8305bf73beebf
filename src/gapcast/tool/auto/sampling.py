"""Thinning, which bounds the cost on long series and long horizons."""

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.gaps import find_runs

GOLDEN = (5**0.5 - 1) / 2
LONGEST_TESTED_LEAD = 20_000
STRETCH = 2**15  # the most steps that models are fitted and measured on


def scatter(count: int) -> Floats:
    """Fractions that cover 0 to 1 evenly and keep step with no period."""
    return np.mod(np.arange(count) * GOLDEN, 1.0)


def thin(times: Ints, most: int) -> Ints:
    """At most that many of the times, spread evenly but with no fixed stride that a period could lock on to."""
    if len(times) <= most:
        return times
    return times[np.unique(((np.arange(most) + scatter(most)) * len(times) / most).astype(int))]


def ladder(top: int, rungs: int) -> Ints:
    """At most that many whole numbers from 1 to `top`: consecutive at first, then in a steady ratio."""
    steps = [1]
    while steps[-1] < top:
        ratio = (top / steps[-1]) ** (1 / (rungs - len(steps)))
        steps.append(max(steps[-1] + 1, round(steps[-1] * ratio)))
    return np.array(steps)


def latest(y: Floats, readings: int) -> Floats:
    """The end of y that holds that many readings."""
    return y[np.flatnonzero(~np.isnan(y))[-readings:][0] :]


def testable_lead(y: Floats, leads: Ints) -> int:
    """The longest of the leads that the history is long enough both to learn and to test."""
    return int(max(1, min(leads[-1], np.count_nonzero(~np.isnan(y)) // 3, LONGEST_TESTED_LEAD)))


def typical_stretch(y: Floats, length: int = STRETCH) -> slice:
    """All of `y`, or a stretch of a long series that is rich in changing readings and lies among its gaps."""
    if len(y) <= length:
        return slice(0, len(y))
    time = np.flatnonzero(~np.isnan(y))
    changes, gaps = time[1:][np.diff(y[time]) != 0], find_runs(np.isnan(y))[0]
    starts = np.append(np.arange(0, len(y) - length, length // 8), len(y) - length)
    changes, gaps = (np.searchsorted(at, starts + length) - np.searchsorted(at, starts) for at in (changes, gaps))
    start = int(starts[np.argmax(changes * np.log(2 + gaps))])
    return slice(start, start + length)
