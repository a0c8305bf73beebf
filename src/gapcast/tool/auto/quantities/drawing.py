"""Whole series that could have been, each of its quantity's kind."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from gapcast.arrays import Floats
from gapcast.tool.auto.estimate import Estimate
from gapcast.tool.auto.fill.default_fill import fill_series
from gapcast.tool.auto.fill.draws import Neighbour, draw_series
from gapcast.tool.auto.precision import decimals
from gapcast.tool.auto.quantities.chain import draw_classes
from gapcast.tool.auto.quantities.classes import Classes
from gapcast.tool.auto.quantities.counter import Counter
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.auto.random_walk import FEWEST_READINGS

TRIES = 8  # with one, a wet gap would too often get its whole rise in one lump


def draw_quantity(
    quantity: Quantity,
    estimate: Estimate,
    count: int,
    *,
    level: float,
    rng: np.random.Generator,
    neighbours: Sequence[Neighbour] = (),
    noise: Floats | None = None,
) -> Iterator[Floats]:
    """`count` completions of a series with gaps, around the default's `estimate`, to the readings' precision."""
    y = quantity.readings
    if isinstance(quantity, Classes) and not (len(quantity.codes) == 2 and neighbours):
        yield from map(quantity.settle, draw_classes(quantity, count, rng))
        return
    if isinstance(quantity, Counter) and np.count_nonzero(~np.isnan(np.diff(quantity.trusted))) >= FEWEST_READINGS:
        paths = _counts(quantity, count, level, rng)
    else:
        bounds = tuple(quantity.codes) if isinstance(quantity, Classes) else quantity.model_bounds
        y_model, estimate = quantity.to_model(), estimate.as_modelled
        paths = draw_series(
            y_model, estimate, count, level=level, bounds=bounds, rng=rng, neighbours=neighbours, noise=noise
        )
    if isinstance(quantity, Classes):
        yield from (quantity.settle(quantity.from_model(path)) for path in paths)
        return
    digits = decimals(y)
    for path in paths:  # rounded first so that no angle rounds up to a whole turn, and again for the last bit
        yield quantity.settle(quantity.from_model(path.round(digits)).round(digits) + 0.0)


def _counts(counter: Counter, count: int, level: float, rng: np.random.Generator) -> Iterator[Floats]:
    """A counter's rises are drawn like an amount. In each gap, the try nearest to the known rise is scaled to it."""
    total, steps = counter.to_model(), np.arange(len(counter.readings))
    time, rises = np.flatnonzero(~np.isnan(total)), np.diff(total, prepend=np.nan).clip(0)
    estimate = fill_series(rises, level=level, bounds=(0, np.inf), periods=counter.periods)
    # Where no rise at all was drawn, uneven specks put the whole of it on a few steps.
    speck = 1e-6 * (np.ptp(total[time]) or 1.0) / len(total)
    gap = np.searchsorted(time, steps)
    known, inside = np.diff(total[time], prepend=np.nan, append=np.nan), (gap > 0) & (gap < len(time))
    tries = draw_series(rises, estimate, count * TRIES, level=level, bounds=(0, np.inf), rng=rng)
    for _ in range(count):
        several = np.array(list(islice(tries, TRIES)))
        misses = np.abs([np.bincount(gap, drawn, len(known)) - known for drawn in several])
        drawn = several[np.nan_to_num(misses).argmin(axis=0)[gap], steps] + speck * rng.uniform(0.1, 1, len(steps)) ** 8
        drawn[inside] *= known[gap[inside]] / np.bincount(gap, drawn)[gap[inside]]
        path = drawn.cumsum()
        yield path + total[time[0]] - path[time[0]]
