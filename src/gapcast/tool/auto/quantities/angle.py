"""An angle, such as the wind's direction, whose greatest and least values are neighbours."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import bdtrc

from gapcast.arrays import Floats
from gapcast.tool.auto.estimate import UNBOUNDED, Band, Bounds
from gapcast.tool.auto.quantities.level import Quantity

ARC = 1 / 8  # of a turn: this near to the seam is beside it
STRAY_SHARE = 0.03  # of readings, such as 999 for a variable wind, may lie off the dial
WIDEST_REACH = 0.499  # of a turn; at a half, an interval's ends would meet
CHANCE = 1e-3  # that shuffled readings would join the ends of the dial as closely
GUIDE_READINGS, DETOUR = 9, 1.15  # see `Angle.unwound`


class Dial(NamedTuple):
    start: float
    turn: float

    def turns(self, y: Floats) -> Floats:
        """From 0 to 1, or NaN off the dial. Radians may be rounded past its end."""
        turns = (y - self.start) / self.turn
        return np.where(np.abs(turns - 0.5) <= 0.501, turns, np.nan)


DEGREES = (Dial(0.0, 360.0), Dial(-180.0, 360.0))
RADIANS = (Dial(0.0, 2 * np.pi), Dial(-np.pi, 2 * np.pi))


@dataclass(frozen=True)
class Angle(Quantity):
    name = "angle"

    dial: Dial

    @property
    def model_bounds(self) -> Bounds:
        return UNBOUNDED

    @cached_property
    def unwound(self) -> Floats:
        """Whole turns are added so that each reading lies near a guide. The steadiest guide that makes no long
        detours is taken, so that a gust does not wind the series up for good."""
        seen = ~np.isnan(self.dial.turns(self.readings))
        angles, turn = self.readings[seen], self.dial.turn
        arrows = np.exp(2j * np.pi * angles / turn)
        best = np.unwrap(angles, period=turn)
        longest = DETOUR * np.abs(np.diff(best)).sum()
        for mean in (uniform_filter1d(arrows, GUIDE_READINGS), arrows.mean(keepdims=True)):
            guide = np.unwrap(np.angle(mean)) / (2 * np.pi)
            guided = angles + turn * np.rint(guide - angles / turn)
            if np.abs(np.diff(guided)).sum() <= longest:
                best = guided
        unwound = np.full(len(seen), np.nan)
        unwound[seen] = best
        return unwound

    def to_model(self) -> Floats:
        return self.unwound

    def from_model(self, path: Floats) -> Floats:
        return self.dial.start + np.mod(path - self.dial.start, self.dial.turn)

    def band(self, path: Floats, lower: Floats, upper: Floats) -> Band:
        reach = WIDEST_REACH * self.dial.turn
        return super().band(path, np.maximum(lower, path - reach), np.minimum(upper, path + reach))

    def distance(self, values: Floats, others: Floats) -> Floats:
        return self.dial.turn * _short_way((values - others) / self.dial.turn)


def evident_dial(readings: Floats) -> Dial | None:
    dials = DEGREES if np.all(readings == np.rint(readings)) else DEGREES + RADIANS
    return next((dial for dial in dials if _crosses_seam(dial.turns(readings), strict=dial in RADIANS)), None)


def likeliest_dial(readings: Floats) -> Dial:
    """For readings said to be angles: the dial that holds most of them. Radians have to fill half of theirs."""
    radians = np.ptp(readings) > np.pi and np.any(readings != np.rint(readings))
    dials = RADIANS + DEGREES if radians else DEGREES
    strays = [np.isnan(dial.turns(readings)).mean() for dial in dials]
    if min(strays) > 0.5:
        raise ValueError("most readings are no angles: they lie neither from 0 to 360 nor from -180 to 180")
    return dials[int(np.argmin(strays))]


def _short_way(turns: Floats) -> Floats:
    return np.abs(turns - np.rint(turns))


def _ends_are_neighbours(turns: Floats) -> bool:
    """Steps join the first and last quarters of the dial more readily than opposite ones. A level's do less readily."""
    quarters = (4 * turns[turns > 0]).astype(np.int64).clip(0, 3)  # a calm is often written as zero
    apart, (first, second, third, last) = np.abs(np.diff(quarters)), np.bincount(quarters, minlength=4)
    share = first * last / (first * last + first * third + second * last)
    stays, _, opposite, across = np.bincount(apart, minlength=4)
    return bool(stays > across and bdtrc(across - 1, across + opposite, share) < CHANCE)


def _crosses_seam(turns: Floats, *, strict: bool) -> bool:
    """The series passes from one end of the dial to the other as it passes any other point."""
    if np.isnan(turns).mean() > STRAY_SHARE:
        return False
    turns = turns[~np.isnan(turns)]
    low, high = (turns > 0) & (turns <= ARC), (turns < 1) & (turns >= 1 - ARC)
    fewest = min(low.sum(), high.sum())
    if not fewest:
        return False
    steps = np.abs(np.diff(turns))
    crossing, short = steps >= 1 - 2 * ARC, _short_way(steps)
    count, ordinary = crossing.sum(), short[~crossing]
    if count < (1 if fewest > 1 else 2) or not ordinary.any():
        return False
    # A steady series seldom leaps across the dial, and crosses by steps like its others: a long step crosses oftener.
    alike = short[crossing].mean() <= (1.5 + 1.5 / np.sqrt(count)) * (ordinary @ ordinary) / ordinary.sum()
    steady = count > np.count_nonzero(ordinary > 2 * ARC) or _ends_are_neighbours(turns)
    if alike and steady and (len(turns) >= 30 or not strict):
        return True
    # A restless one is dense right up to both ends, and crosses at least half as often as it would if shuffled.
    values = np.unique(turns)
    tight = 1 - np.ptp(values) <= max(1.01 * np.diff(values).min(), min(5 * ARC / fewest, ARC / 8))
    ends = np.count_nonzero(steps[(low | high)[1:] & (low | high)[:-1]] > 0.5)
    return bool(tight and fewest >= max(8, len(turns) / 50) and ends >= max(3, low.sum() * high.sum() / len(turns)))
