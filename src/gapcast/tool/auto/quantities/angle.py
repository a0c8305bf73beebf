"""An angle, such as the wind's direction, whose greatest and least values are neighbours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.ndimage import convolve1d, uniform_filter1d

from gapcast.arrays import Bools, Floats, Ints
from gapcast.tool.auto.estimate import UNBOUNDED, Band, Bounds
from gapcast.tool.auto.periods import find_periods
from gapcast.tool.auto.quantities.evidence import CLEAR_GAIN, FEWEST_EVENTS
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.auto.sampling import typical_stretch

WIDEST_REACH = 0.499  # of a turn; at a half, an interval's ends would meet
GUIDE_READINGS, DETOUR = 9, 1.15  # see `Angle.unwound`
# Both kinds try each of these, and are judged by their best.
MEMORIES = (0, 0.25, 0.5, 0.75)  # how much of a reading's distance from its usual value carries over to the next
SMOOTHING = (1, 2, 4, 8, 16, 32)  # of the errors' histogram, in degrees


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


def evident_dial(y: Floats, periods: Sequence[float]) -> Dial | None:
    """The dial, if any, on which the readings are foretold clearly better than as a level."""
    readings = y[~np.isnan(y)]
    for dial in DEGREES if np.all(readings == np.rint(readings)) else DEGREES + RADIANS:
        if _could_turn(readings, dial) and _earns_its_place(y[typical_stretch(y)], dial, periods):
            return dial
    return None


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


def _could_turn(readings: Floats, dial: Dial) -> bool:
    """The short way leads across the seam several times, and no value but one code lies just off the dial."""
    turns = dial.turns(readings)
    off = np.isnan(turns)
    crossings = np.count_nonzero(np.abs(np.diff(turns[~off & (readings != 0)])) > 0.5)
    if crossings < FEWEST_EVENTS or len(np.unique(readings[~off])) <= FEWEST_EVENTS:
        return False
    middle = dial.start + dial.turn / 2
    just_off = readings[off & (np.abs(readings - middle) < dial.turn)]
    return len(np.unique(just_off)) <= 1 and 2 * off.sum() < len(readings)


def _earns_its_place(y: Floats, dial: Dial, periods: Sequence[float]) -> bool:
    if not _could_turn(y[~np.isnan(y)], dial):  # the stretch of a long series may lack the crossings
        return False
    whole = {1, *(round(period) for period in periods or find_periods(y) if period == round(period))}
    without_calms = np.where(y == 0, np.nan, y)  # zero may be north, or stand for no wind
    return any(_gain_on_dial(dial.turns(each), whole) > CLEAR_GAIN for each in (without_calms, y))


def _gain_on_dial(turns: Floats, periods: set[int]) -> float:
    """How much less the readings surprise on a circle than on a line. The two get the same ways to foretell them.

    Either may switch between two states: a shop has its quiet days, and a wind two prevailing directions. A level
    may also vary more where it is high, as a river does.
    """
    time = np.flatnonzero(~np.isnan(turns))
    # A rounded reading stands for any angle that rounds to it.
    rounding = np.diff(np.unique(turns[time])).min()
    degrees = 360 * (turns[time] + rounding * np.random.default_rng(0).uniform(-0.5, 0.5, len(time)))
    # Square roots stretch the low readings. A chance on their scale is one on the readings' own, times that stretch.
    roots = np.sqrt(360 * (degrees - degrees.min() + 1))
    stretch = np.log(180 / roots)

    def as_angle(part: Bools, phases: Ints) -> float:
        return _least_surprise(degrees[part], phases[part], on_circle=True)

    def as_level(part: Bools, phases: Ints) -> float:
        plain, rooted = (_least_surprise(scale[part], phases[part], on_circle=False) for scale in (degrees, roots))
        return min(plain, rooted - stretch[part].sum())

    def best(surprise: Callable[[Bools, Ints], float], states: Bools, phases: Ints) -> float:
        together = surprise(np.ones_like(states), phases)
        apart = sum(surprise(states == state, phases) for state in np.unique(states))
        return min(together, apart + _surprise_of_states(states, phases))

    radians = np.radians(degrees)
    axis = np.angle(np.exp(2j * radians).mean()) / 2  # doubling brings opposite directions together
    on_line = min(best(as_level, turns[time] > 0.5, time % period) for period in periods)
    on_circle = min(best(as_angle, np.cos(radians - axis) > 0, time % period) for period in periods)
    return on_line - on_circle


def _least_surprise(degrees: Floats, phases: Ints, *, on_circle: bool) -> float:
    """Each reading is foretold by the others at its phase, and by the one before it. Or by that one alone."""
    if on_circle:
        radians = np.radians(degrees)
        usual = np.degrees(np.arctan2(_usual(np.sin(radians), phases), _usual(np.cos(radians), phases)))
        apart = (degrees - usual + 180) % 360 - 180
    else:
        apart = degrees - _usual(degrees, phases)
    before = np.append(0, apart[:-1])
    tries = [apart - memory * before for memory in MEMORIES]
    tries.append(np.diff(degrees, prepend=degrees[0]))
    return min(_surprise(errors - np.median(errors), on_circle=on_circle) for errors in tries)


def _usual(values: Floats, groups: Ints) -> Floats:
    """For each value, the mean of the others in its group, or of all values if it is alone there."""
    others = np.bincount(groups)[groups] - 1
    sums = np.bincount(groups, values)[groups] - values
    return np.where(others > 0, sums / np.maximum(others, 1), values.mean())


def _surprise(errors: Floats, *, on_circle: bool) -> float:
    """Minus the logarithm of the errors' probability, each held out from a bell or a histogram of the others."""
    if on_circle:
        errors = (errors + 180) % 360 - 180
    cells = np.rint(errors).astype(np.int64)
    counts = 1.0 * (np.bincount(cells % 360, minlength=360) if on_circle else np.bincount(cells - cells.min()))
    taken = counts > 0
    surprises = [len(errors) * np.log(max(len(counts), 180))]  # a flat histogram, over half the dial at least
    for width in SMOOTHING:
        kernel = special.softmax(-(np.linspace(-4, 4, 8 * width + 1) ** 2) / 2)
        others = convolve1d(counts, kernel, mode="wrap" if on_circle else "constant") - kernel.max()
        chances = (others[taken] + 1 / 360) / len(errors)  # one more error is spread over the whole dial
        surprises.append(-counts[taken] @ np.log(chances))
    in_histogram = min(surprises) + np.log(len(SMOOTHING))  # the price of choosing its width afterwards
    return float(min(in_histogram, _surprise_in_bell(errors - errors.mean())))


def _surprise_in_bell(errors: Floats) -> float:
    """A normal distribution needs fewer readings than a histogram, which counts in a short record."""
    others = len(errors) - 1
    if others < FEWEST_EVENTS:
        return np.inf
    variances = (errors @ errors - errors**2) / others + 1  # no narrower than a histogram's cell
    densities = np.exp(-(errors**2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    return float(-np.log((others * densities + 1 / 360) / len(errors)).sum())


def _surprise_of_states(states: Bools, phases: Ints) -> float:
    """The same for each reading's state, given its phase and the state before."""
    situations = 2 * phases[1:] + states[:-1]
    outcomes = 2 * situations + states[1:]
    chances = (np.bincount(outcomes)[outcomes] - 0.5) / np.bincount(situations)[situations]
    return float(-np.log(chances).sum())
