"""A level that has shifted. Models that have seen no other such leap would take it for noise, and go back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.gaps import hide
from gapcast.tool.auto.glitches import (
    ALIKE,
    find_glitches,
    last_jumps,
    longest_ordinary_step,
    new_schedules,
    usual_step,
)

MOST_SHIFTS = 3  # more are a habit of the series, for the members to learn
SETTLED_READINGS = 8  # until a level has lasted this long, it may be a burst of glitches
LEARNT_READINGS = 24


class History(NamedTuple):
    trusted: Floats
    glitches: Ints
    doubts: list[float]  # how far from the present level the series may truly lie


def at_present_level(y: Floats, periods: Sequence[float]) -> History:
    """`y` without its glitches, and with the readings before a shift moved to the level after it."""
    glitches = find_glitches(y, periods)
    jumps = last_jumps(y, glitches)
    if len(jumps) > 1 and 0 < np.ptp(jumps) < abs(jumps[-1]) / ALIKE:  # they differ a little, as true readings do
        trusted, doubts = _without_shifts(hide(y, glitches[: -len(jumps)]))
        if doubts:
            return History(trusted, glitches[: -len(jumps)], doubts)
    trusted, doubts = _without_shifts(hide(y, glitches))
    return History(trusted, glitches, [*doubts, *jumps[-1:]])


def under_new_schedules(y: Floats, future: Ints, periods: Sequence[float]) -> Floats:
    """Where a phase of a cycle has lately changed, as when a shop shuts on Sundays, what may come there; else NaN.

    One row has the phase's last reading, and the other its last before the change.
    """
    values = np.full((2, len(future)), np.nan)
    for cycle, run in new_schedules(y, periods):
        at_phase = (future - run[-1]) % cycle == 0
        values[0, at_phase] = y[run[-1]]
        earlier = y[run[0] % cycle : run[0] : cycle]
        earlier = earlier[~np.isnan(earlier)]
        if len(earlier):
            values[1, at_phase] = earlier[-1]
    return values


def _without_shifts(y: Floats) -> tuple[Floats, list[float]]:
    """A shift is far longer than any other step, and the series goes on changing after it."""
    time = np.flatnonzero(~np.isnan(y))
    steps, step = np.diff(y[time]), usual_step(y[time])
    sizes = np.abs(steps) / np.sqrt(np.diff(time))
    shifts = np.flatnonzero(sizes > longest_ordinary_step(y[time]))
    if np.isnan(step) or not 0 < len(shifts) <= MOST_SHIFTS or not steps[shifts[-1] + 1 :].any():
        return y, []
    if sizes[shifts].min() < ALIKE * np.delete(sizes, shifts).max():
        return y, []
    moves = np.zeros(len(y))
    moves[time[shifts]] = steps[shifts]
    # A shift is measured with one ordinary step in it, which the models need some readings to unlearn.
    age, doubts = len(steps) - shifts[-1], []
    if age < LEARNT_READINGS:
        doubts += [-step, step]
    if age < SETTLED_READINGS:
        doubts.append(-steps[shifts[-1]])
    return y + moves[::-1].cumsum()[::-1], doubts
