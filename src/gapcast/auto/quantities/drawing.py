"""Whole series that could have been, each of its quantity's kind."""

from collections.abc import Iterator

import numpy as np

from gapcast.arrays import Floats
from gapcast.auto.estimate import Bounds, Estimate
from gapcast.auto.fill.draws import marginals, normal_scores
from gapcast.auto.fill.series import fill_series
from gapcast.auto.fill.simulation import RANDOM_WALK
from gapcast.auto.precision import decimals
from gapcast.auto.quantities.chain import draw_classes
from gapcast.auto.quantities.classes import Classes
from gapcast.auto.quantities.counter import Counter
from gapcast.auto.quantities.level import Quantity
from gapcast.auto.random_walk import FEWEST_READINGS
from gapcast.gaps import hide


def draw_quantity(
    quantity: Quantity, estimate: Estimate, count: int, *, level: float, rng: np.random.Generator
) -> Iterator[Floats]:
    """`count` complete series around the default's `estimate`, written to the precision of the readings."""
    y = quantity.readings
    if np.isnan(y).all() or not np.isnan(y).any():
        yield from [y] * count
        return
    if isinstance(quantity, Classes) and not (len(quantity.codes) == 2 and estimate.neighbours):
        yield from map(quantity.settle, draw_classes(quantity, count, rng))
        return
    if isinstance(quantity, Counter) and np.count_nonzero(~np.isnan(np.diff(quantity.trusted))) >= FEWEST_READINGS:
        paths = _counts(quantity, count, level, rng)
    else:
        bounds = tuple(quantity.codes) if isinstance(quantity, Classes) else quantity.model_bounds
        paths = _paths(quantity.to_model(), estimate.unrestored or estimate, bounds, count, level, rng)
    digits = decimals(y)
    for path in paths:
        values = quantity.from_model(path if isinstance(quantity, Classes) else path.round(digits))
        yield quantity.settle(values if isinstance(quantity, Classes) else values.round(digits) + 0.0)


def _paths(
    y: Floats, estimate: Estimate, bounds: Bounds, count: int, level: float, rng: np.random.Generator
) -> Iterator[Floats]:
    """Draws on the models' scale."""
    trusted, missing, held = hide(y, estimate.set_aside), np.isnan(y), estimate.held_out
    widths, wanted = (estimate.upper - estimate.lower)[missing], missing[np.isnan(trusted)]
    laws = marginals(trusted, estimate.values[missing], widths, held, level, bounds)
    for scores in normal_scores(trusted, held.system if held else RANDOM_WALK, count, rng):
        path = y.copy()
        path[missing] = laws.at(scores[wanted])
        yield path


def _counts(counter: Counter, count: int, level: float, rng: np.random.Generator) -> Iterator[Floats]:
    """A counter's rises are drawn like an amount, then scaled to meet the reading at the far end of each gap."""
    total, steps = counter.to_model(), np.arange(len(counter.readings))
    time, rises = np.flatnonzero(~np.isnan(total)), np.diff(total, prepend=np.nan).clip(0)
    estimate = fill_series(rises, level=level, bounds=(0, np.inf), periods=counter.periods)
    # Where no rise at all was drawn, the whole of it comes at one step.
    speck = 1e-6 * (np.ptp(total[time]) or 1.0) / len(total)
    gap = np.searchsorted(time, steps)
    known, inside = np.diff(total[time], prepend=np.nan, append=np.nan), (gap > 0) & (gap < len(time))
    for drawn in _paths(rises, estimate, (0, np.inf), count, level, rng):
        drawn = drawn + speck * rng.random(len(drawn)) ** 8
        drawn[inside] *= (known / np.bincount(gap, drawn, len(known)).clip(1e-300))[gap[inside]]
        path = drawn.cumsum()
        yield path + total[time[0]] - path[time[0]]
