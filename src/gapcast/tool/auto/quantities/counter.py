"""A counter, such as a meter, which never falls except when it is reset."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Bools, Floats, Ints
from gapcast.imputers.linear import linear
from gapcast.tool.auto.estimate import UNBOUNDED, Band, Bounds
from gapcast.tool.auto.glitches import last_jumps, usual_step, without_glitches
from gapcast.tool.auto.quantities.level import Quantity

FEWEST_RISES, FEWEST_STEADY_RISES = 6, 30  # for a series that often stands still, and for one that never does
STILL_SHARE = 0.2
RISES_PER_RESET = 3
FALSE_SHARE = 0.03  # of the readings may be a lone dip or peak
UNEVEN, UNEVEN_SHARE = 0.1, 0.25  # this share of the rises differ by this much from the one before
STALL, FEWEST_STALLS = 3, 2  # a stall is this many steps with no rise, and then two rises in a row
LIKELY_RESET = 0.05  # an interval reaches down to zero where a reset has this chance


class Tally(NamedTuple):
    total: Floats  # the readings with all that resets took from them
    lost: Floats  # what resets have taken by each step
    resets: Ints  # the first step after each; those on a schedule go on past the last reading
    doubt: Bools  # the steps of gaps that may hold a reset


@dataclass(frozen=True)
class Counter(Quantity):
    name = "counter"

    @property
    def model_bounds(self) -> Bounds:
        return UNBOUNDED

    @cached_property
    def trusted(self) -> Floats:
        y = without_glitches(self.readings, self.periods)
        # Last readings that fall and then count up again follow a reset, and are no glitch.
        last = np.flatnonzero(~np.isnan(y))[-1]
        since = self.readings[last + 1 :][~np.isnan(self.readings[last + 1 :])]
        if len(since) > 1 and np.all(np.diff(since) >= 0) and 0 <= since[0] < since[-1] < y[last]:
            y[last:] = self.readings[last:]
        return trusted_counts(y)

    @cached_property
    def tally(self) -> Tally:
        y = self.trusted
        time, steps = np.flatnonzero(~np.isnan(y)), np.arange(len(y))
        rises, spans = np.diff(y[time]), np.diff(time)
        rate = rises[rises >= 0].sum() / max(spans[rises >= 0].sum(), 1)
        resets, scheduled = _place_resets(y, time, rate)
        past = resets[resets <= time[-1]]
        # Before a reset, the counter went on at its usual rate from its last reading, or from the reset before.
        before, earlier = time[np.searchsorted(time, past) - 1], np.append(0, past[:-1])
        lost = np.zeros(len(y))
        lost[past] = np.where(before >= earlier, y[before] + rate * (past - 1 - before), rate * (past - earlier))
        lost = lost.cumsum()
        total = y + lost
        total[past - 1] = lost[past]
        gap = np.searchsorted(time, steps)
        length = np.where(steps > time[-1], steps - time[-1], np.bincount(gap)[gap] - 1)
        likely = length * (0 if scheduled else len(past)) > LIKELY_RESET * (time[-1] - time[0])
        return Tally(total, lost, resets, np.isin(gap, np.searchsorted(time, past)) | likely)

    def to_model(self) -> Floats:
        return np.where(np.isnan(self.trusted), np.nan, self.tally.total)

    def from_model(self, path: Floats) -> Floats:
        rising = self._rising(path)
        return self._within_readings(rising - self._lost(rising))[-len(path) :]

    def band(self, path: Floats, lower: Floats, upper: Floats) -> Band:
        total, _, _, doubt = self.tally
        lost = self._lost(self._rising(path))
        low, high = (self._within_readings(self._rising(edge) - lost) for edge in (lower, upper))
        # A reset may come at any step of its gap, so the counter may be at zero, or have gone on as if there were none.
        last = np.maximum.accumulate(np.where(np.isnan(self.trusted), 0, np.arange(len(total))))
        unreset = np.fmax(high, self._whole(upper) - lost[last])
        low, high = np.where(doubt, np.minimum(low, 0), low), np.where(doubt, unreset, high)
        for jump in last_jumps(self.readings, self.strays)[-1:]:  # a wild last reading may yet prove true
            beyond = slice(self.strays[-1], None)
            (low if jump < 0 else high)[beyond] += jump
        return low[-len(path) :], high[-len(path) :]

    def _whole(self, path: Floats) -> Floats:
        return np.append(linear(self.tally.total)[: -len(path)], path)

    def _rising(self, path: Floats) -> Floats:
        total = self.tally.total
        low, high = np.fmax.accumulate(total), np.fmin.accumulate(total[::-1])[::-1]
        return np.maximum.accumulate(np.fmax(np.fmin(self._whole(path), high), low))

    def _lost(self, rising: Floats) -> Floats:
        _, lost, resets, _ = self.tally
        taken = np.zeros(len(lost))
        taken[resets] = rising[resets - 1]
        return np.maximum.accumulate(taken)

    def _within_readings(self, values: Floats) -> Floats:
        """Between two readings with no reset a value keeps to them exactly, whatever the sums have rounded."""
        y, steps = self.trusted, np.arange(len(values))
        time, resets = np.flatnonzero(~np.isnan(y)), self.tally.resets
        after = np.searchsorted(time, steps).clip(max=len(time) - 1)
        after, before = time[after], time[np.maximum(after - (time[after] > steps), 0)]
        run = np.searchsorted(resets, steps, side="right")
        low = np.where((before <= steps) & (run[before] == run), y[before], -np.inf)
        high = np.where((after >= steps) & (run[after] == run), y[after], np.inf)
        return np.clip(values, low, high)


def trusted_counts(y: Floats) -> Floats:
    """Without each lone reading that lies outside two that are in order, and at which the series would fall far."""
    y = y.copy()
    time = np.flatnonzero(~np.isnan(y))
    before, now, after = y[time[:-2]], y[time[1:-1]], y[time[2:]]
    far = (now < before / 2) | (now > 2 * after) | (np.maximum(before - now, now - after) > usual_step(y[time]))
    y[time[1:-1][(before <= after) & (before > 0) & far]] = np.nan
    return y


def is_counter(y: Floats) -> bool:
    """It falls only to start again, and has done so or rises too unevenly to be a smooth curve that may turn."""
    trusted = trusted_counts(y)
    time = np.flatnonzero(~np.isnan(trusted))
    readings, spans = trusted[time], np.diff(time)
    rises = np.diff(readings)
    falls, moves = rises < 0, np.flatnonzero(rises > 0)
    fewest = FEWEST_RISES if np.count_nonzero(rises == 0) > STILL_SHARE * len(rises) else FEWEST_STEADY_RISES
    if readings.min() < 0 or len(moves) < max(fewest, RISES_PER_RESET * falls.sum()):
        return False
    rates = rises[moves] / spans[moves]
    restarts = readings[1:] <= np.maximum(readings[:-1] / 2, (spans > 1) * spans * rates.mean())
    # Among many resets, a few come in a shower, and the count is soon high again.
    if np.any(falls & ~restarts & (readings[1:] > spans * rates.max())) or np.sum(falls & ~restarts) > falls.sum() / 5:
        return False
    if len(time) < (1 - FALSE_SHARE) * np.count_nonzero(~np.isnan(y)):
        return False
    stalls = (np.diff(moves)[:-1] > STALL) & (np.diff(time[moves + 1])[1:] == 1)
    if falls.any() or stalls.sum() >= FEWEST_STALLS:
        return True
    # Rounding alone makes a rise differ by one digit, and the wait for it by one step.
    digit, waits = np.diff(np.unique(np.append(0, rises[moves].round(9)))).min(initial=np.inf), np.diff(time[moves])
    sizes = np.abs(np.diff(rates)) > np.maximum(1.5 * digit, UNEVEN * rates[1:])
    pauses = np.abs(np.diff(waits)) > np.maximum(2 * spans.mean(), waits[1:] / 2)
    return bool(max(sizes.mean(), pauses.mean()) >= UNEVEN_SHARE)


def _place_resets(y: Floats, time: Ints, rate: float) -> tuple[Ints, bool]:
    """The first step after each reset, and whether they keep a schedule, as a count that starts each midnight does."""
    falls = np.flatnonzero(np.diff(y[time]) < 0)
    before, after = time[falls], time[falls + 1]
    seen = after[after - before == 1]
    period = int(np.gcd.reduce(np.diff(seen))) if len(seen) > 2 else 0
    if period > RISES_PER_RESET:
        due = np.arange(seen[0] % period, len(y), period)
        kept = np.searchsorted(due, after, side="right") > np.searchsorted(due, before, side="right")
        if kept.all() and np.count_nonzero(due <= time[-1]) <= 3 * len(falls):
            return due[due > time[0]], True
    # Otherwise the reading after a gap tells how long ago the count began.
    since = np.minimum(np.abs(y[after]) / (rate or 1.0), after - before).astype(np.int64)
    return np.clip(after - since + 1, before + 1, after), False
