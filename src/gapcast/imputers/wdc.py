"""Varied window clustering (WDC): fill each gap from the most similar stretch elsewhere in the series."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gapcast.arrays import Bools, Floats, Ints, Seed
from gapcast.gaps import find_runs
from gapcast.imputers.linear import linear
from gapcast.imputers.wdc_groups import LEAST_WEIGHT, Allowed
from gapcast.imputers.wdc_search import PARTS, Rule, no_matches, sweep

FLANKS = range(2, 21)
FILLED_WEIGHT = 0.5  # our choice: halfway between a reading and nothing
SAME_READING = 1e-9  # in standard deviations: readings this close differ by floating-point error alone
SETTLED = 0.01  # root mean square change of the filled values in a sweep, in standard deviations of the readings


class Matches(NamedTuple):
    """A WDC fill with its evidence, one entry per gap. A gap that found no match has flank 0 and a straight line.

    Attributes:
        values, initial: The filled series, and the random fill from which it started.
        sweeps: How many were made.
        start, end: Each gap's first position, and the one after its last.
        reference: Where the copied values start.
        flank: How many values were compared on each side of the gap.
        beta: The distance by which the reference won.
        reference_mse: The mean squared difference between the two windows, once their levels are aligned.
    """

    values: Floats
    initial: Floats
    sweeps: int
    start: Ints
    end: Ints
    reference: Ints
    flank: Ints
    beta: Floats
    reference_mse: Floats

    @property
    def size(self) -> Ints:
        """The window size K, a gap of any length counting as one position."""
        return 2 * self.flank + 1


def wdc(y: Floats, *, seed: Seed = 0, **reading: Any) -> Floats:
    """The filled series. `match_gaps` lists the options."""
    return match_gaps(y, seed=seed, **reading).values


def match_gaps(
    y: Floats,
    *,
    seed: Seed = 0,
    flanks: Sequence[int] = FLANKS,
    separate: bool = False,
    complete: bool = False,
    matches: int = 1,
    correct_for_luck: bool = True,
    sweeps: int = 30,
    reach: int = 2500,
) -> Matches:
    """Sweep over the gaps until the values settle, or `sweeps` times, and return the `Matches`.

    Args:
        flanks: how many values to compare on each side of a gap; the sizes compete.
        separate: cut the series into separate segments as wide as the window, instead of trying every position.
        complete: a reference must be a window with nothing missing, so that no filled value is ever copied.
        matches: how many of the best references to average.
        correct_for_luck: allow for short windows that match by luck. Without it, beta^2 = s^2 (1 + 2 / c), under which
            the shortest window wins.
        reach: how far from a gap a reference may lie, which keeps the cost linear in the length.
    """
    missing = np.isnan(y)
    readings = y[~missing]
    centre, scale = readings.mean(), readings.std() or 1.0
    starts, ends = find_runs(missing)
    initial = y.astype(float)
    initial[missing] = np.random.default_rng(seed).uniform(readings.min(), readings.max(), missing.sum())

    margin = max(flanks) + 1
    competing = np.zeros(margin, bool)
    competing[list(flanks)] = True
    candidates = count_candidates(missing, margin, separate=separate, complete=complete, reach=reach)
    rule = Rule(
        allowed=Allowed(competing=competing, separate=separate, complete=complete),
        penalty=penalties(candidates, correct_for_luck),
        floor=rounding_variance(readings / scale),
        matches=matches,
        reach=reach,
    )

    # Margins of no weight let every window run past the ends of the series. The random values have none either.
    zeros = np.zeros(margin)
    values = np.concatenate([zeros, (initial - centre) / scale, zeros])
    weights = np.concatenate([zeros, ~missing, zeros])
    holes = np.flatnonzero(missing) + margin
    line = (linear(y)[missing] - centre) / scale

    found = no_matches(len(starts))
    done = 0
    moving = bool(missing.any())
    while moving and done < sweeps:
        before = values[holes]
        sweep(values, weights, starts + margin, ends + margin, rule, found)
        done += 1
        if done == 1:
            unmatched = np.repeat(found.flank == 0, ends - starts)
            values[holes[unmatched]] = line[unmatched]
            weights[holes] = FILLED_WEIGHT
            found.score[:] = np.inf  # the first sweep's scores rest on other weights
        else:
            moving = np.mean((values[holes] - before) ** 2) > SETTLED**2

    filled = y.copy()
    filled[missing] = centre + scale * values[holes]
    return Matches(
        values=filled,
        initial=initial,
        sweeps=done,
        start=starts,
        end=ends,
        reference=found.reference - margin,
        flank=found.flank,
        beta=scale * np.sqrt(found.beta_squared),
        reference_mse=scale**2 * found.reference_mse,
    )


def count_candidates(missing: Bools, margin: int, *, separate: bool, complete: bool, reach: int) -> Floats:
    """N, by flank: about how many references a gap of one value has to choose from."""
    widths = 2 * np.arange(margin) + 1
    counts = np.full(margin, float(min(len(missing), 2 * reach)))
    if separate:
        counts /= widths
    if complete:
        starts, ends = find_runs(~missing)
        windows_by_run = np.maximum(ends - starts - widths[:, None] + 1, 0)
        counts *= windows_by_run.sum(axis=1) / len(missing)
    return np.maximum(counts, 1)


def penalties(candidates: Floats, correct_for_luck: bool) -> Floats:
    """beta^2 / s^2, by flank and by the points compared, c, in quarters.

    Among N unrelated windows the least s^2 falls about as N^(-2 / (c - 1)), so short windows match by luck alone.
    The factor N^(2 / (c - 1)) undoes that. It is tabulated because a power for each candidate is slow.
    """
    margin = len(candidates)
    c = np.maximum(np.arange(2 * margin * PARTS) / PARTS, LEAST_WEIGHT)
    if correct_for_luck:
        return candidates[:, None] ** (2 / (c - 1))
    return np.tile(1 + 2 / c, (margin, 1))


def rounding_variance(readings: Floats) -> float:
    """The variance that rounding gives a difference of two readings. A closer match than that is chance."""
    steps = np.diff(np.unique(readings))
    steps = steps[steps > SAME_READING]
    return float(steps.min() ** 2 / 6) if len(steps) else 0.0
