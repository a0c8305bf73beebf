"""WDC's first step: at each size, group the windows that point the same way as the target.

With a and b the first differences of the target and of a reference (the step across the gap is one of them), and w the
product of the weights of the four points that a pair of steps joins,

    delta = sum w a b / sqrt(sum w a^2 sum w b^2)

The group holds the windows whose delta is within COSINE_MARGIN of the best. Every window needs a delta at every size,
so `find_groups` works fast and roughly, in single precision. `in_group` settles the close calls in double precision.

The compiler turns the loops over the candidates q into vector instructions. It can do so only if they index by q
alone, which is why each loop is given slices that begin at the first candidate.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapcast.arrays import Bools, Floats, Ints, compiled, inlined

COSINE_MARGIN = 0.1
LEAST_WEIGHT = 3.0  # fewer points than this match by chance alone
FLAT = 1e-20  # added under the root, so that a flat window has a delta of 0
ROUNDING = 1e-10  # an exact delta this close to the border is on it

UNIT = 16_000  # a rough delta is UNIT times delta, as a short integer: a maximum of those vectorises
ROUGH_MARGIN = round(COSINE_MARGIN * UNIT)
SLACK = 3  # more than the error in a difference of two rough deltas
RULED_OUT = -2 * UNIT

Singles = NDArray[np.float32]
Shorts = NDArray[np.int16]


class Series(NamedTuple):
    values: Floats
    weights: Floats


class Gap(NamedTuple):
    """A gap and its candidates. Candidate q would copy the values from `first + q` on."""

    start: int
    length: int
    first: int
    candidates: int


class Allowed(NamedTuple):
    """Which windows may be references. `match_gaps` describes the options."""

    competing: Bools  # by flank
    separate: bool
    complete: bool


class Rough(NamedTuple):
    """The series in single precision. Step t runs from point t to point t + 1."""

    weights: Singles
    steps: Singles
    step_weights: Singles
    usable: NDArray[np.int32]  # how many values in a row, from this one on, may be copied


class Sums(NamedTuple):
    """Running sums for one gap, by candidate."""

    compared: Singles  # c, the weight of the points compared
    dot: Singles  # sum w a b
    target_square: Singles  # sum w a^2
    reference_square: Singles  # sum w b^2


class Groups(NamedTuple):
    """The groups of one gap, roughly."""

    deltas: Shorts  # by flank and candidate
    border: Ints  # by flank: the least delta of a member
    widest: Shorts  # by candidate: the widest flank at which it may be a member, or 0


@compiled
def rough_copy(series: Series, complete: bool) -> Rough:
    values, weights = series
    steps = np.zeros(len(values), np.float32)
    step_weights = np.zeros(len(values), np.float32)
    usable = np.zeros(len(values), np.int32)
    for t in range(len(values) - 2, -1, -1):
        steps[t] = values[t + 1] - values[t]
        step_weights[t] = weights[t + 1] * weights[t]
        may_be_copied = weights[t] == 1 if complete else weights[t] > 0
        if may_be_copied:
            usable[t] = usable[t + 1] + 1
    return Rough(weights=weights.astype(np.float32), steps=steps, step_weights=step_weights, usable=usable)


@inlined
def update_steps(rough: Rough, series: Series, gap: Gap) -> None:
    """Bring the rough steps up to date with a gap that has been refilled."""
    for t in range(gap.start - 1, gap.start + gap.length):
        rough.steps[t] = series.values[t + 1] - series.values[t]


@compiled
def workspace(flanks: int, candidates: int) -> tuple[Sums, Groups]:
    """Memory that serves one gap after another."""
    sums = Sums(
        compared=np.zeros(candidates, np.float32),
        dot=np.zeros(candidates, np.float32),
        target_square=np.zeros(candidates, np.float32),
        reference_square=np.zeros(candidates, np.float32),
    )
    groups = Groups(
        deltas=np.zeros((flanks, candidates), np.int16),
        border=np.full(flanks, UNIT),  # the deltas of a flank that does not compete stay at 0, far below this
        widest=np.zeros(candidates, np.int16),
    )
    return sums, groups


@inlined
def find_groups(series: Series, rough: Rough, gap: Gap, allowed: Allowed, sums: Sums, groups: Groups) -> None:
    """Grow the windows by a point on each side at a time, and note in `groups` the group at each size."""
    _begin(series, gap, sums)
    groups.widest[:] = 0
    some_too_short = True
    for flank in range(1, len(allowed.competing)):
        if some_too_short:  # here c matters only until it reaches LEAST_WEIGHT
            some_too_short = _add_weights(rough, gap, flank, sums)
        if flank > 1:
            _add_steps(rough, gap, flank, sums)
        if allowed.competing[flank]:
            _rough_deltas(rough, gap, flank, allowed.complete, sums, groups)
            _rule_out_overlaps(gap, flank, groups)
            if allowed.separate:
                _keep_separate(gap, flank, groups)
            _note_members(gap, flank, groups)


@inlined
def _begin(series: Series, gap: Gap, sums: Sums) -> None:
    """No point is compared yet, and the only step is the one across the gap."""
    values, weights = series
    before, after = -1, gap.length
    a = values[gap.start + after] - values[gap.start + before]
    target_weight = weights[gap.start + after] * weights[gap.start + before]
    left, left_weights = values[gap.first + before :], weights[gap.first + before :]
    right, right_weights = values[gap.first + after :], weights[gap.first + after :]
    for q in range(gap.candidates):
        w = target_weight * left_weights[q] * right_weights[q]
        b = right[q] - left[q]
        sums.compared[q] = 0
        sums.dot[q] = w * a * b
        sums.target_square[q] = w * a * a
        sums.reference_square[q] = w * b * b


@inlined
def _add_weights(rough: Rough, gap: Gap, flank: int, sums: Sums) -> bool:
    """Add the outermost point on each side to c. Return whether some candidate still compares too few."""
    before, after = -flank, gap.length + flank - 1
    target_left, target_right = rough.weights[gap.start + before], rough.weights[gap.start + after]
    left, right = rough.weights[gap.first + before :], rough.weights[gap.first + after :]
    some_too_short = False
    for q in range(gap.candidates):
        sums.compared[q] += target_left * left[q] + target_right * right[q]
        some_too_short |= sums.compared[q] < LEAST_WEIGHT
    return some_too_short


@inlined
def _add_steps(rough: Rough, gap: Gap, flank: int, sums: Sums) -> None:
    """Add the outermost step on the left (1) and on the right (2)."""
    before, after = -flank, gap.length + flank - 2
    a1, target_weight1 = rough.steps[gap.start + before], rough.step_weights[gap.start + before]
    a2, target_weight2 = rough.steps[gap.start + after], rough.step_weights[gap.start + after]
    left, left_weights = rough.steps[gap.first + before :], rough.step_weights[gap.first + before :]
    right, right_weights = rough.steps[gap.first + after :], rough.step_weights[gap.first + after :]
    if target_weight1 == 0 and target_weight2 == 0:
        return
    for q in range(gap.candidates):
        w1, b1 = target_weight1 * left_weights[q], left[q]
        w2, b2 = target_weight2 * right_weights[q], right[q]
        sums.dot[q] += w1 * b1 * a1 + w2 * b2 * a2
        sums.target_square[q] += w1 * (a1 * a1) + w2 * (a2 * a2)
        sums.reference_square[q] += w1 * b1 * b1 + w2 * b2 * b2


@inlined
def _rough_deltas(rough: Rough, gap: Gap, flank: int, complete: bool, sums: Sums, groups: Groups) -> None:
    """A candidate counts if it compares enough, and if its core and the values beside it are usable."""
    beside = flank if complete else 1
    usable = rough.usable[gap.first - beside :]
    needed = np.int32(gap.length + 2 * beside)
    deltas = groups.deltas[flank]
    for q in range(gap.candidates):
        norm = np.sqrt(sums.target_square[q] * sums.reference_square[q] + np.float32(FLAT))
        delta = np.int32(np.float32(UNIT) * sums.dot[q] / norm)
        counts = (sums.compared[q] >= LEAST_WEIGHT) & (usable[q] >= needed)
        deltas[q] = delta if counts else RULED_OUT


@inlined
def _rule_out_overlaps(gap: Gap, flank: int, groups: Groups) -> None:
    """No part of a reference may lie in the gap."""
    target = gap.start - gap.first
    too_near = gap.length + flank - 1
    groups.deltas[flank, max(target - too_near, 0) : target + too_near + 1] = RULED_OUT


@inlined
def _keep_separate(gap: Gap, flank: int, groups: Groups) -> None:
    """Separate segments lie a whole number of window widths from the target. Rule out all between them."""
    width = gap.length + 2 * flank
    first_segment = (gap.start - gap.first) % width
    for segment in range(first_segment - width, gap.candidates, width):
        groups.deltas[flank, max(segment + 1, 0) : segment + width] = RULED_OUT


@inlined
def _note_members(gap: Gap, flank: int, groups: Groups) -> None:
    """Set the group's border at this flank, and mark the candidates that may lie within it."""
    deltas = groups.deltas[flank]
    best = np.int16(-UNIT)
    for q in range(gap.candidates):
        best = max(best, deltas[q])
    groups.border[flank] = best - ROUGH_MARGIN
    lowest = np.int16(groups.border[flank] - SLACK)
    for q in range(gap.candidates):
        member_at = np.int16(flank if deltas[q] >= lowest else 0)
        groups.widest[q] = max(groups.widest[q], member_at)


@inlined
def may_be_in_group(groups: Groups, q: int, flank: int) -> bool:
    return groups.deltas[flank, q] >= groups.border[flank] - SLACK


@inlined
def surely_in_group(groups: Groups, q: int, flank: int) -> bool:
    return groups.deltas[flank, q] > groups.border[flank] + SLACK


@compiled
def in_group(series: Series, gap: Gap, groups: Groups, q: int, flank: int) -> bool:
    """Whether candidate q, which may be a member, is one. The truly best delta is among the roughly best."""
    near_the_best = groups.border[flank] + ROUGH_MARGIN - SLACK
    best = -1.0
    for rival in range(gap.candidates):
        if groups.deltas[flank, rival] >= near_the_best:
            best = max(best, _exact_delta(series, gap, rival, flank))
    return _exact_delta(series, gap, q, flank) >= best - COSINE_MARGIN - ROUNDING


@compiled
def _exact_delta(series: Series, gap: Gap, q: int, flank: int) -> float:
    """Walk along the target's flanks, jumping the gap."""
    values, weights = series
    shift = gap.first + q - gap.start
    dot = target_square = reference_square = 0.0
    t = gap.start - flank
    for _ in range(2 * flank - 1):
        following = gap.start + gap.length if t == gap.start - 1 else t + 1
        w = weights[t] * weights[following] * weights[t + shift] * weights[following + shift]
        a = values[following] - values[t]
        b = values[following + shift] - values[t + shift]
        dot += w * a * b
        target_square += w * a * a
        reference_square += w * b * b
        t = following
    return float(dot / np.sqrt(target_square * reference_square + FLAT))
