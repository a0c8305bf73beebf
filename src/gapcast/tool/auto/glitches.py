"""Which readings the models may learn from. One wild reading would make a least-squares fit distrust all the others.

A reading is wild if it lies far further from what was expected than all ordinary readings do. Floods and showers are
not, since lesser ones lead up to them. What is set aside here is still counted: see spikes.py.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from gapcast.arrays import Bools, Floats, Ints
from gapcast.gaps import find_runs, hide
from gapcast.tool.auto.expected import FEWEST_CYCLES, LONGEST_BURST, running_level, without_season
from gapcast.tool.auto.sampling import STRETCH

FEWEST_STEPS = 6
ALIKE = 3  # sizes within this factor are of one kind
WILD_STEPS = 7  # the shortest jump of a wild reading, in usual steps
FEW_READINGS = 60  # with this many, a jump must be twice as long, since the usual step is less sure
WILD_SHARE = 0.25  # of the readings, at most
LONGEST_FIT = 12  # of a logger that writes nonsense
ON_TIME, SLIP = 0.8, 0.1  # the share of peaks that must keep to a beat, and by what share of it they may miss
CHANCE = 0.01  # that stray glitches look like a new schedule


def find_glitches(y: Floats, periods: Sequence[float] = ()) -> Ints:
    """The times of the wild readings, except those that come by the clock."""
    time = np.flatnonzero(~np.isnan(y))
    adjusted = without_season(y, periods)[time]
    wild = _nonsense(adjusted, y[time])
    wild[~wild] = _spikes(adjusted[~wild])
    if not wild.any():
        return time[wild]
    upward = adjusted > np.interp(time, time[~wild], adjusted[~wild])
    scheduled = [run for _, run in new_schedules(y, periods)]
    scheduled += [side for side in (time[wild & upward], time[wild & ~upward]) if _keep_time(y, side, periods)]
    return np.setdiff1d(time[wild], np.concatenate([[], *scheduled]))


def without_glitches(y: Floats, periods: Sequence[float] = ()) -> Floats:
    return hide(y, find_glitches(y, periods))


def _spikes(adjusted: Floats) -> Bools:
    """Readings that jump from the running level and straight back."""
    level = running_level(adjusted)
    jumps = np.abs(adjusted - level)
    shifts = np.abs(np.diff(level))
    for ordinary in _breaks(np.append(jumps, shifts), ALIKE):
        wild = jumps > ordinary
        # Where lasting changes of that size are common too, the gaps have only cut some of them short.
        if not ALIKE * np.count_nonzero(shifts > ordinary) < wild.sum() <= WILD_SHARE * len(wild):
            continue
        # A flood does not come straight back: it leaves the level raised.
        left = np.abs(np.diff(adjusted[~wild]))[np.diff(np.flatnonzero(~wild)) > 1]
        if jumps[wild].min() > longest_ordinary_step(adjusted[~wild]) > (np.median(left) if len(left) else 0):
            return wild
    return np.zeros(len(adjusted), dtype=bool)


def _nonsense(adjusted: Floats, readings: Floats) -> Bools:
    """Readings far from all the rest, if they repeat one code or leap about in short fits. Zero is a true reading."""
    distances = np.abs(adjusted - np.median(adjusted))
    for ordinary in _breaks(distances, ALIKE**2):
        far = (distances > ordinary) & (readings != 0)
        if not (LONGEST_BURST < far.sum() <= WILD_SHARE * len(far) and usual_step(readings[~far]) > 0):
            continue
        longest = longest_ordinary_step(adjusted[~far])
        step = np.median(np.abs(np.diff(readings[far])))
        starts, ends = find_runs(far)
        in_fits = np.max(ends - starts) <= LONGEST_FIT and not far[-LONGEST_BURST - 1 :].all()
        if distances[far].min() > longest and (step == 0 or (step > longest and in_fits)):
            return far
    return np.zeros(len(adjusted), dtype=bool)


def _breaks(sizes: Floats, ratio: float) -> Floats:
    """Those of the greater half of the sizes after which the next is more than `ratio` times as great."""
    ladder = np.sort(sizes)[len(sizes) // 2 :]
    return ladder[:-1][ladder[1:] > ratio * ladder[:-1]]


def usual_step(readings: Floats) -> float:
    """The upper quartile of the changes, which a glitch in every tenth reading hardly moves. NaN if they are few."""
    steps = np.abs(np.diff(readings))
    return float(np.quantile(steps[steps > 0], 0.75)) if np.count_nonzero(steps) >= FEWEST_STEPS else np.nan


def longest_ordinary_step(readings: Floats) -> float:
    """A constant has only its size to go by, so in a record of zeros nothing is wild."""
    step = usual_step(readings)
    if np.isnan(step):
        step = np.abs(readings).max() or np.inf
    return WILD_STEPS * step * (1 + FEW_READINGS / len(readings))


def _keep_time(y: Floats, times: Ints, periods: Sequence[float]) -> bool:
    """Whether peaks come on a steady beat, as a month's first day does. Few or equal ones must keep the calendar's."""
    spacings = np.diff(times[np.diff(times, prepend=-2) > 1])
    if not len(spacings):
        return False
    beat = np.quantile(spacings, 0.5, method="lower")
    slips = np.abs(spacings - beat * np.maximum(np.rint(spacings / beat), 1))
    by_calendar = np.any(np.abs(np.outer(periods, [1, 2]) - beat) < 1)  # a gap may hide one
    lively = len(spacings) >= FEWEST_CYCLES and np.ptp(y[times]) > 0
    return bool(np.mean(slips <= SLIP * beat) >= ON_TIME and (by_calendar or lively))


def new_schedules(y: Floats, periods: Sequence[float]) -> Iterator[tuple[int, Ints]]:
    """Each calendar cycle and run of times at which the last readings at one phase all departed the same way."""
    start = max(0, len(y) - STRETCH)
    time = start + np.flatnonzero(~np.isnan(y[start:]))
    cycles = [round(period) for period in periods if period == round(period)]
    if not cycles or not len(time):
        return
    leaps = _leaps(without_season(y[start:], periods))[time - start]
    for odd in (leaps > ALIKE, leaps < -ALIKE):
        for cycle in cycles:
            phases, counts = np.unique(time[odd] % cycle, return_counts=True)
            for phase in phases[counts > 1]:
                own = time % cycle == phase
                run = time[own & (time > time[own & ~odd].max(initial=-1))]
                if len(run) > 1 and cycle * odd.mean() ** len(run) < CHANCE:
                    yield cycle, run


def last_jumps(y: Floats, glitches: Ints) -> Floats:
    """The jumps of the glitches that end the record. No reading has yet shown that they are not a new level."""
    trusted = hide(y, glitches)
    last = np.flatnonzero(~np.isnan(trusted))[-1]
    return y[glitches[glitches > last]] - y[last]


def judge_with_neighbours(y: Floats, glitches: Ints, neighbours: Sequence[Floats], twins: Sequence[Floats]) -> Ints:
    """The glitches less those that a neighbour confirms, and with smaller jumps that none of its `twins` makes.

    Twins are the neighbours that follow `y` so closely that a jump stands out from the difference.
    """
    own = _leaps(y)
    for x in twins:
        shared = ~np.isnan(y - x)
        slope = usual_step(y[shared]) / usual_step(x[shared]) * np.sign(np.nansum(np.sign(own * _leaps(x))))
        if np.isfinite(slope):
            apart = find_glitches(y - slope * x)
            glitches = np.union1d(glitches, apart[np.abs(own[apart]) > ALIKE])
    for x in neighbours if len(glitches) else ():
        glitches = glitches[~_confirmed(y, glitches, own[glitches], x)]
    return glitches


def _confirmed(y: Floats, times: Ints, leaps: Floats, neighbour: Floats) -> Bools:
    """A flood may arrive a step apart. The very same reading is the logger's fault, and confirms nothing."""
    near = np.clip(times[:, None] + np.arange(-1, 2), 0, len(y) - 1)
    theirs = _leaps(neighbour)[near] * np.sign(leaps[:, None])
    size = np.abs(leaps[:, None])
    alike = (theirs > np.maximum(ALIKE / 2, size / ALIKE**2)) & (theirs < size * ALIKE**2)
    return (alike & (neighbour[near] != y[times, None])).any(axis=1)


def _leaps(y: Floats) -> Floats:
    """How far each reading lies from those around it, in usual steps."""
    leaps, seen = y.copy(), ~np.isnan(y)
    leaps[seen] = (y[seen] - running_level(y[seen])) / usual_step(y[seen])
    return leaps
