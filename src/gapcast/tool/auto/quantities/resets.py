"""Why a counter's readings fall: a misreading, a small dip or a reset. And whether they are a counter's at all."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from gapcast.arrays import Bools, Floats, Ints
from gapcast.tool.auto.quantities.evidence import FEWEST_EVENTS
from gapcast.tool.auto.quantities.limits import NEIGHBOURS

LONGEST_MISREADING = 3  # different values in a row
FALSE_SHARE = 0.03  # of a counter's readings may be misread, and of its count may be taken back by dips


class Resets(NamedTuple):
    steps: Ints  # the first after each; those on a schedule go on past the last reading
    restarts: Floats  # what each sets the counter to: zero, unless another meter was put in
    period: int  # of that schedule, such as a day for a count that starts each midnight; 0 for none
    rate: float  # the mean rise in a step


def could_be_counter(y: Floats) -> bool:
    """It rises several times for each fall. Apart from resets it falls little, and far less than a level would."""
    readings = y[~np.isnan(y)]
    moves = np.diff(readings)
    if np.count_nonzero(moves > 0) < FEWEST_EVENTS * max(int(np.count_nonzero(moves < 0)), 1):
        return False
    trusted = without_misreadings(y)
    time = np.flatnonzero(~np.isnan(trusted))
    if trusted[time].min() < 0 or len(readings) - len(time) > np.ceil(FALSE_SHARE * len(readings)):
        return False
    counting = ~_from_zero(trusted[time], np.diff(time))
    moves, spans = np.diff(trusted[time])[counting], np.diff(time)[counting]
    dips, due = -moves.clip(max=0).sum(), _falls_due(moves, _drift(moves, spans)).sum()
    return bool(dips <= FALSE_SHARE * moves.sum() and FEWEST_EVENTS * dips <= due)


def gain_as_counter(y: Floats) -> float:
    """The falls that a level would have had, less those that came. Each that stays away gains about 1 in log chance."""
    y = without_misreadings(y)
    time, period = np.flatnonzero(~np.isnan(y)), find_resets(y).period
    moves, spans = np.diff(y[time]), np.diff(time)
    if period:  # a level would follow that cycle too, and expect its fall
        moves, phases = moves[spans == 1], time[1:][spans == 1] % period
        usual = np.bincount(phases, moves)[phases] / np.bincount(phases)[phases]
        moves, drift = moves[usual > 0], usual[usual > 0]
    else:
        drift = _drift(moves, spans)
    return float(np.count_nonzero(_falls_due(moves, drift)) - np.count_nonzero(moves < 0))


def _drift(moves: Floats, spans: Ints) -> Floats:
    """The rise that a level would expect of each move, from those around it."""
    return spans * uniform_filter1d(moves / spans, 2 * NEIGHBOURS + 1).clip(0)


def _falls_due(moves: Floats, drift: Floats) -> Floats:
    """A level strays from its drift both ways alike, so this is how far the mirror image of each move falls."""
    return (moves - 2 * drift).clip(0)


def without_misreadings(y: Floats) -> Floats:
    """Without a few values in a row that lie far outside two that are in order, and without a wild one at an end."""
    y = y.copy()
    for width in range(1, LONGEST_MISREADING + 1):
        time = np.flatnonzero(~np.isnan(y))
        starts = time[np.diff(y[time], prepend=np.nan) != 0]  # a value that repeats counts once
        moves = np.abs(np.diff(y[starts]))
        if len(starts) < width + 2:
            return y
        windows = sliding_window_view(starts, width + 2)
        before, inner, after = y[windows[:, :1]], y[windows[:, 1:-1]], y[windows[:, -1:]]
        outside = np.maximum(before - inner, inner - after).min(axis=1)
        rise = (after - before)[:, 0]
        # After a true reset, the counter may have had time to count all the way back.
        could_count = np.median(moves) * (windows[:, -1] - windows[:, 1])
        for window in windows[(rise >= 0) & (outside > np.maximum(rise, could_count))]:
            y[window[1] : window[-1]] = np.nan
    # Nothing confirms a first or last reading that leaps further than all the other moves together.
    time = np.flatnonzero(~np.isnan(y))
    moves = np.abs(np.diff(y[time]))
    inner_moves = moves[1:-1]
    if np.count_nonzero(inner_moves) >= FEWEST_EVENTS:
        y[time[[0, -1]][moves[[0, -1]] > inner_moves.sum()]] = np.nan
    return y


def find_resets(y: Floats) -> Resets:
    """A fall is a reset if the count starts from zero, or if no step's rise would make it good. Others are dips."""
    time = np.flatnonzero(~np.isnan(y))
    moves, spans = np.diff(y[time]), np.diff(time)
    rate = moves[moves >= 0].sum() / max(spans[moves >= 0].sum(), 1)
    fastest = (moves / spans).max(initial=0)
    falls = np.flatnonzero(_from_zero(y[time], spans) | (-moves > fastest))
    before, after = time[falls], time[falls + 1]
    if len(due := _schedule(before, after, time, len(y))):
        return Resets(due, np.zeros(len(due)), period=int(due[1] - due[0]), rate=rate)
    # The reading after a gap tells how long ago the count began, unless it is too high to have begun at zero.
    since = np.minimum(np.abs(y[after]) / (rate or 1.0), after - before).astype(np.int64)
    steps = np.clip(after - since + 1, before + 1, after)
    replaced = y[after] > 2 * fastest * (after - before)
    restarts = np.where(replaced, y[after] - rate * (after - steps + 1), 0.0)
    return Resets(steps, restarts, period=0, rate=rate)


def _from_zero(readings: Floats, spans: Ints) -> Bools:
    """The falls that end nearer to zero than to their start, or at what could be counted from zero in their gap."""
    moves = np.diff(readings)
    in_gap = (spans > 1) * spans * (moves / spans).max(initial=0)
    return (moves < 0) & (readings[1:] <= np.maximum(readings[:-1] / 2, in_gap))


def _schedule(before: Ints, after: Ints, time: Ints, length: int) -> Ints:
    """The steps of a fixed beat that explains each reset, which lies between those two readings. Empty if none does."""
    seen = after[after - before == 1]
    period = int(np.gcd.reduce(np.diff(seen))) if len(seen) >= FEWEST_EVENTS else 0
    if period > FEWEST_EVENTS:
        due = np.arange(seen[0] % period, length, period)
        kept = np.searchsorted(due, after, side="right") > np.searchsorted(due, before, side="right")
        # A beat shows no fall after a day on which nothing was counted, but a good share of them must.
        if kept.all() and np.count_nonzero(due <= time[-1]) <= 3 * len(after):
            return due[due > time[0]]
    return seen[:0]
