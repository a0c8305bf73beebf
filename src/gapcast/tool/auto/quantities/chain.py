"""The default for more than two classes, whose codes have no order: a Markov chain that may follow the clock."""

from collections.abc import Iterator, Sequence

import numpy as np

from gapcast.arrays import Floats, Ints, compiled
from gapcast.gaps import find_runs, gap_lengths, hide
from gapcast.tool.auto.estimate import Band, Estimate
from gapcast.tool.auto.fill.holdout import deal_folds, longest_tested
from gapcast.tool.auto.periods import find_periods
from gapcast.tool.auto.quantities.classes import Classes
from gapcast.tool.auto.sampling import thin, typical_stretch

LONGEST_PERIOD = 2016  # a week of readings every five minutes
TESTED_ORIGINS = 20
CLOCK_PRICE = 3.0  # the log likelihood that a period must gain on left-out changes
PHASE_PRIORS = (0.1, 1.0, 10.0)  # how many changes the overall chances count as, at each phase


def estimate_classes(quantity: Classes, levels: Sequence[float], *, horizon: int = 0, seed: int = 0) -> Estimate:
    """The likeliest code at each step, or at the last `horizon`, and the span of the fewest that hold each level."""
    y, codes = quantity.to_model(), quantity.codes
    ranks, transitions = _fit_chain(quantity, horizon)
    chances = class_chances(ranks, transitions)

    def in_gaps(chosen: Ints) -> Floats:
        values = y.copy()
        values[np.isnan(y)] = codes[chosen]
        return quantity.settle(values[-horizon:])

    def band(level: float) -> Band:
        ordered = -np.sort(-chances, axis=1)
        needed = np.argmax(ordered.cumsum(axis=1) >= level, axis=1)
        likely = chances >= ordered[np.arange(len(ordered)), needed, None]
        return in_gaps(likely.argmax(axis=1)), in_gaps(len(codes) - 1 - likely[:, ::-1].argmax(axis=1))

    misses, tested = _held_out_misses(ranks, codes, len(transitions), horizon, seed)
    error = np.nan if not len(misses) else misses.mean() if horizon else np.sqrt(np.mean(misses**2))
    return Estimate(
        in_gaps(chances.argmax(axis=1)),
        *band(levels[0]),
        weights={"Markov chain": 1.0},
        error=float(error),
        periods=(float(len(transitions)),) if len(transitions) > 1 else (),
        other_bands={level: band(level) for level in levels[1:]},
        longest_tested=tested,
        set_aside=quantity.strays,
    )


def draw_classes(quantity: Classes, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Paths of the chain through the readings."""
    ranks, transitions = _fit_chain(quantity, 0)
    starts, stops = find_runs(np.isnan(ranks))
    for _ in range(count):
        yield quantity.codes[_draw_path(ranks, starts, stops, transitions, rng.random(len(ranks))).astype(np.int64)]


@compiled
def _draw_path(ranks: Floats, starts: Ints, stops: Ints, transitions: Floats, uniforms: Floats) -> Floats:
    """Filter forward through each gap, then draw backward from the reading after it."""
    period, size, _ = transitions.shape
    path, forward = ranks.copy(), np.empty(((stops - starts).max(), size))
    for gap in range(len(starts)):
        start, stop = starts[gap], stops[gap]
        chances = np.ones(size) / size if start == 0 else 1.0 * (np.arange(size) == ranks[start - 1])
        for t in range(start, stop):
            forward[t - start] = chances = chances @ transitions[t % period]
        for t in range(stop - 1, start - 1, -1):
            if t + 1 < len(path):
                forward[t - start] *= transitions[(t + 1) % period, :, int(path[t + 1])]
            running = forward[t - start].cumsum()
            path[t] = np.sum(running < uniforms[t] * running[-1])
    return path


def _fit_chain(quantity: Classes, horizon: int) -> tuple[Floats, Floats]:
    """The readings' ranks among the codes, and the chances of passing from each to each."""
    y, codes = quantity.to_model(), quantity.codes
    ranks = np.where(np.isnan(y), np.nan, np.searchsorted(codes, y))
    periods = {*quantity.periods, *find_periods(ranks[: len(y) - horizon])}
    whole = sorted(round(period) for period in periods if period == round(period) and period <= LONGEST_PERIOD)
    return ranks, fit_transitions(ranks, len(codes), whole)


def fit_transitions(ranks: Floats, size: int, periods: Sequence[int]) -> Floats:
    """The chance of each class given the one before, by phase of the period that best foretells a left-out change."""
    time = np.flatnonzero(~np.isnan(ranks))
    classes = ranks[time].astype(np.int64)
    close = np.diff(time) == np.diff(time).min(initial=len(ranks))
    time, old, new = time[1:][close], classes[:-1][close], classes[1:][close]

    def fit(period: int, prior: Floats, weight: float) -> tuple[float, Floats, Floats]:
        counts = np.zeros((period, size, size))
        np.add.at(counts, (time % period, old, new), 1)
        totals, phase = counts.sum(axis=2, keepdims=True), time % period
        left_out = (counts[phase, old, new] - 1 + weight * prior) / (totals[phase, old, 0] - 1 + weight)
        return float(np.log(left_out).sum()), left_out, counts

    shares = (np.bincount(classes, minlength=size) + 0.5) / (len(classes) + 0.5 * size)
    least, plain, counts = fit(1, shares[new], 1.0)
    best = overall = (counts + shares) / (counts.sum(axis=2, keepdims=True) + 1)
    for period in periods:
        for weight in PHASE_PRIORS:
            likelihood, _, counts = fit(period, plain, weight)
            if likelihood > least + CLOCK_PRICE:
                least, best = likelihood, (counts + weight * overall) / (counts.sum(axis=2, keepdims=True) + weight)
    return best


def class_chances(ranks: Floats, transitions: Floats) -> Floats:
    """A row for each missing step, given the readings on both sides of its gap."""
    return _forward_backward(ranks, *find_runs(np.isnan(ranks)), transitions)


@compiled
def _forward_backward(ranks: Floats, starts: Ints, stops: Ints, transitions: Floats) -> Floats:
    period, size, _ = transitions.shape
    chances, row = np.empty(((stops - starts).sum(), size)), 0
    for gap in range(len(starts)):
        start, stop = starts[gap], stops[gap]
        forward = np.ones(size) / size if start == 0 else 1.0 * (np.arange(size) == ranks[start - 1])
        for t in range(start, stop):
            forward = forward @ transitions[t % period]
            chances[row + t - start] = forward
        backward = np.ones(size) if stop == len(ranks) else 1.0 * (np.arange(size) == ranks[stop])
        for t in range(stop - 1, start - 1, -1):
            backward = transitions[(t + 1) % period] @ backward
            joint = chances[row + t - start] * backward
            chances[row + t - start] = joint / joint.sum()
        row += stop - start
    return chances


def _held_out_misses(ranks: Floats, codes: Floats, period: int, horizon: int, seed: int) -> tuple[Floats, int]:
    """The errors' sizes on readings hidden like the gaps or after earlier origins, and the longest gap so tested."""
    part = ranks[typical_stretch(ranks)]
    time = np.flatnonzero(~np.isnan(part))
    if horizon:
        origins = thin(time[len(time) // 2 : -1], TESTED_ORIGINS)
        trials = [
            (part[: origin + horizon + 1], time[(time > origin) & (time <= origin + horizon)]) for origin in origins
        ]
    else:
        trials = [
            (part, fold) for fold in deal_folds(part, gap_lengths(ranks), folds=6, rng=np.random.default_rng(seed))
        ]
    misses = [np.zeros(0)]
    for truth, positions in trials:
        hidden = hide(truth, positions)
        chosen = class_chances(hidden, fit_transitions(hidden, len(codes), [period])).argmax(axis=1)
        chosen = chosen[np.searchsorted(np.flatnonzero(np.isnan(hidden)), positions)]
        misses.append(np.abs(codes[chosen] - codes[truth[positions].astype(np.int64)]))
    return np.concatenate(misses), 0 if horizon else longest_tested(part, [fold for _, fold in trials])
