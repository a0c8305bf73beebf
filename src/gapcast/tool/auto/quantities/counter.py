"""A counter, such as a meter, which never falls except when it is reset."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gapcast.arrays import Bools, Floats
from gapcast.gaps import gap_lengths, hide
from gapcast.imputers.linear import linear
from gapcast.tool.auto.estimate import UNBOUNDED, Band, Bounds, Estimate
from gapcast.tool.auto.fill.holdout import deal_folds
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.auto.quantities.resets import Resets, find_resets, without_misreadings

LIKELY_RESET = 0.05  # an interval reaches down to zero where a reset has this chance


@dataclass(frozen=True)
class Counter(Quantity):
    """The models see the running total: the readings with all that resets took from them."""

    name = "counter"

    @property
    def model_bounds(self) -> Bounds:
        return UNBOUNDED

    @cached_property
    def trusted(self) -> Floats:
        return without_misreadings(self.readings)

    @cached_property
    def resets(self) -> Resets:
        return find_resets(self.trusted)

    @cached_property
    def total(self) -> Floats:
        """Known at the readings and, by the usual rate, just before each reset."""
        y, resets = self.trusted, self.resets
        time = np.flatnonzero(~np.isnan(y))
        past = resets.steps[resets.steps <= time[-1]]
        restarts = resets.restarts[: len(past)]
        # The counter went on from its last reading, or from the reset before if that came later.
        before, earlier = time[np.searchsorted(time, past) - 1], np.append(0, past[:-1])
        from_reading = y[before] + resets.rate * (past - 1 - before)
        reached = np.where(before >= earlier, from_reading, resets.rate * (past - earlier))
        taken = np.zeros(len(y))
        taken[past] = reached - restarts
        lost = taken.cumsum()
        total = y + lost
        total[past - 1] = lost[past] + restarts
        return total

    @cached_property
    def may_reset(self) -> Bools:
        """The steps of gaps that hold a reset, or are long enough that they well may."""
        time, steps = np.flatnonzero(~np.isnan(self.trusted)), np.arange(len(self.trusted))
        past = self.resets.steps[self.resets.steps <= time[-1]]
        gap = np.searchsorted(time, steps)
        holds_one = np.isin(gap, np.searchsorted(time, past))
        if self.resets.period:
            return holds_one
        length = np.where(steps > time[-1], steps - time[-1], np.bincount(gap)[gap] - 1)
        return holds_one | (length * len(past) > LIKELY_RESET * (time[-1] - time[0]))

    def to_model(self) -> Floats:
        return np.where(np.isnan(self.trusted), np.nan, self.total)

    def from_model(self, path: Floats) -> Floats:
        rising = self._rising(path)
        return self._within_readings(rising - self._lost(rising))[-len(path) :]

    def band(self, path: Floats, lower: Floats, upper: Floats) -> Band:
        lost = self._lost(self._rising(path))
        low, high = (self._within_readings(self._rising(edge) - lost) for edge in (lower, upper))
        # A reset may come at any step of its gap, so the counter may be at zero, or have gone on as if there were none.
        last = np.maximum.accumulate(np.where(np.isnan(self.trusted), 0, np.arange(len(lost))))
        unreset = np.fmax(high, self._whole(upper) - lost[last])
        low, high = np.where(self.may_reset, np.minimum(low, 0), low), np.where(self.may_reset, unreset, high)
        for stray in self.strays[self.strays > last[-1]][-1:]:  # a wild last reading may yet prove true
            jump = self.readings[stray] - self.readings[last[-1]]
            (low if jump < 0 else high)[stray:] += jump
        return low[-len(path) :], high[-len(path) :]

    def restore(self, estimate: Estimate) -> Estimate:
        restored = super().restore(estimate)
        is_fill = len(estimate.values) == len(self.readings)
        if not is_fill or self.resets.period or not self.may_reset[np.isnan(self.readings)].any():
            return restored
        # The models' error is that of the running total. A reset put a step too early errs by the whole count.
        error = self._error_across_resets()
        return replace(restored, error=max(estimate.error, error), linear_error=max(estimate.linear_error, error))

    def _error_across_resets(self) -> float:
        """The RMSE of straight lines on held-out readings, with the resets found afresh each time."""
        y = self.trusted
        misses: list[float] = []
        for fold in deal_folds(y, gap_lengths(y), folds=6, rng=np.random.default_rng(0)):
            hidden = replace(self, readings=hide(y, fold))
            misses.extend(hidden.from_model(linear(hidden.to_model()))[fold] - y[fold])
        return float(np.hypot.reduce(misses) / np.sqrt(max(len(misses), 1)))

    def rises(self, values: Floats) -> Floats:
        """What a completed series counted from each step to the next. A dip counts back, so its end adds nothing."""
        values, resets = values.copy(), self.resets
        values[self.strays] = self._misread_as
        rises = np.diff(values)
        rises[resets.steps - 1] = 0
        # What a count from midnight shows at midnight is the new day's.
        counted_at = np.minimum(resets.steps, len(rises) - 1) if resets.period else resets.steps - 1
        rises[counted_at] += values[resets.steps] - resets.restarts
        return rises

    @cached_property
    def _misread_as(self) -> Floats:
        return self.from_model(linear(self.to_model()))[self.strays]

    def _whole(self, path: Floats) -> Floats:
        return np.append(linear(self.total)[: -len(path)], path)

    def _rising(self, path: Floats) -> Floats:
        low, high = np.fmax.accumulate(self.total), np.fmin.accumulate(self.total[::-1])[::-1]
        return np.maximum.accumulate(np.fmax(np.fmin(self._whole(path), high), low))

    def _lost(self, rising: Floats) -> Floats:
        taken = np.zeros(len(rising))
        taken[self.resets.steps] = rising[self.resets.steps - 1] - self.resets.restarts
        return np.maximum.accumulate(taken)

    def _within_readings(self, values: Floats) -> Floats:
        """Between two readings with no reset a value keeps to them exactly, whatever the sums have rounded."""
        y, steps = self.trusted, np.arange(len(values))
        time, resets = np.flatnonzero(~np.isnan(y)), self.resets.steps
        after = np.searchsorted(time, steps).clip(max=len(time) - 1)
        after, before = time[after], time[np.maximum(after - (time[after] > steps), 0)]
        run = np.searchsorted(resets, steps, side="right")
        low = np.where((before <= steps) & (run[before] == run), y[before], -np.inf)
        high = np.where((after >= steps) & (run[after] == run), y[after], np.inf)
        return np.clip(values, low, high)
