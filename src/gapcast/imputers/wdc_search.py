"""WDC's compiled search. The inner loops run over the candidate references, so that they vectorise.

A pair of points, one in the target window and one in the reference, weighs the product w of their weights. With
d = target - reference, and a and b the two windows' first differences (the step across the gap is one of them):

    c = sum w                                      the points compared
    s^2 = (sum w d^2 - (sum w d)^2 / c) / (c - 1)  the level-free distance
    beta^2 = max(s^2, floor) penalty(c)            which lets windows of different sizes compete
    delta = sum w a b / sqrt(sum w a^2 sum w b^2)  the cosine between the directions
"""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Bools, Floats, Ints, compiled

PARTS = 4  # weights are 0, 1/2 or 1, so c is a whole number of quarters
LEAST_WEIGHT = 3.0  # fewer points than this match by chance alone
COSINE_MARGIN = 0.1  # windows whose delta is within this of the best form the group
TIE = 1e-10  # rounded readings match exactly in many places; rounding error must not choose among them


class Rule(NamedTuple):
    """The options of `match_gaps`, as the compiled code takes them."""

    competing: Bools  # by flank
    penalty: Floats  # by flank and by c in quarters
    floor: float
    separate: bool
    complete: bool
    matches: int
    reach: int


class Found(NamedTuple):
    """The best match so far, by gap."""

    reference: Ints
    flank: Ints
    beta_squared: Floats
    reference_mse: Floats
    score: Floats  # beta^2 times the reference's doubt: what a later match has to beat


class Weighted(NamedTuple):
    values: Floats
    weights: Floats


class Candidates(NamedTuple):
    """Running sums for one gap, by candidate reference."""

    compared: Floats  # c
    difference: Floats  # sum w d
    squared_difference: Floats  # sum w d^2
    dot: Floats  # sum w a b
    target_square: Floats  # sum w a^2
    reference_square: Floats  # sum w b^2
    likeness: Floats  # 2 + delta |delta|, which ranks as delta does and needs no square root; 0 if ruled out
    doubt: Floats  # 1 / mean weight of what would be copied; infinite if ruled out
    score: Floats  # the least over the flanks so far
    flank: Floats  # the flank that gave it


def no_matches(gaps: int) -> Found:
    return Found(*np.zeros((2, gaps), np.int64), *np.full((3, gaps), np.inf))


@compiled
def sweep(values: Floats, weights: Floats, starts: Ints, ends: Ints, rule: Rule, found: Found) -> None:
    """Refill in place each gap that finds a better match than the one it has."""
    margin = len(rule.competing)
    points, steps = Weighted(values, weights), Weighted(values[1:] - values[:-1], weights[1:] * weights[:-1])
    weight_before, unknown_before = np.zeros(len(values) + 1), np.zeros(len(values) + 1)
    for t in range(len(values)):
        weight_before[t + 1] = weight_before[t] + weights[t]
        unknown_before[t + 1] = unknown_before[t] + (weights[t] == 0)
    memory = _aligned_rows(10, min(len(values), 2 * rule.reach))
    for gap in range(len(starts)):
        start, length = starts[gap], ends[gap] - starts[gap]
        first = max(margin + 1, start - rule.reach)
        count = min(len(values) - margin - length, start + rule.reach + 1) - first
        if count <= 0:
            continue
        candidates = _candidates(memory, count)
        doubt, score, flank = candidates.doubt, candidates.score, candidates.flank
        # What is copied, with its two neighbours, must carry weight; the less it carries, the worse it scores.
        low, high = weight_before[first - 1 :], weight_before[first + length + 1 :]
        low_unknown, high_unknown = unknown_before[first - 1 :], unknown_before[first + length + 1 :]
        for q in range(count):
            doubt[q] = (length + 2) / (high[q] - low[q]) if high_unknown[q] == low_unknown[q] else np.inf
        _score(points, steps, start, length, first, rule, candidates)

        best = _best(score, flank)
        if best < 0 or score[best] >= found.score[gap] - TIE:
            continue
        found.score[gap], found.reference[gap], found.flank[gap] = score[best], first + best, flank[best]
        found.beta_squared[gap] = score[best] * (high[best] - low[best]) / (length + 2)
        found.reference_mse[gap] = _aligned_mse(values, weights, start, length, first + best, int(flank[best]))
        chosen = _several_best(score, flank, best, rule.matches)
        _copy(values, weights, start, length, first + chosen[chosen >= 0])
        for t in range(start - 1, start + length):
            steps.values[t] = values[t + 1] - values[t]


@compiled
def _aligned_rows(rows: int, length: int) -> Floats:
    """Rows that start on a 64-byte cache line, which are stored to much faster."""
    width = (length // 8 + 1) * 8
    memory = np.empty(rows * width + 8)
    return memory[-np.int64(memory.ctypes.data) % 64 // 8 :][: rows * width].reshape(rows, width)


@compiled
def _candidates(memory: Floats, count: int) -> Candidates:
    def row(number: int) -> Floats:
        return memory[number, :count]

    return Candidates(row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7), row(8), row(9))


@compiled
def _score(
    points: Weighted,
    steps: Weighted,
    start: int,
    length: int,
    first: int,
    rule: Rule,
    candidates: Candidates,
) -> None:
    """Grow the window a point each side at a time, keeping each candidate's least score and the flank that gave it."""
    _begin(points, start, length, first, candidates)
    for flank in range(1, len(rule.competing)):
        before, after = start - flank, start + length + flank - 1
        _add_points(candidates, points, before, after, first - start)
        if flank > 1:
            _add_steps(candidates, steps, before, after - 1, first - start)
        if rule.complete:
            for q in range(len(candidates.doubt)):
                left, right = points.weights[first + q - flank], points.weights[first + q + length + flank - 1]
                if candidates.doubt[q] > 1 or left < 1 or right < 1:
                    candidates.doubt[q] = np.inf
        if rule.competing[flank]:
            overlapping = slice(max(start - length - flank + 1 - first, 0), max(start + length + flank - first, 0))
            candidates.doubt[overlapping] = np.inf
            # Separate segments lie a whole number of window widths from the target.
            stride = length + 2 * flank if rule.separate else 1
            least_likeness = _group(candidates, (start - first) % stride, stride)
            _keep_least(candidates, least_likeness, rule.penalty[flank], rule.floor, flank)


@compiled
def _begin(points: Weighted, start: int, length: int, first: int, candidates: Candidates) -> None:
    """No point is compared yet, and the only step is the one across the gap."""
    compared, difference, squared_difference, dot, target_square, reference_square, _, _, score, _ = candidates
    left, left_weights, right, right_weights = _opposite(points, start - 1, start + length, first - start)
    across = points.values[start + length] - points.values[start - 1]
    across_weight = points.weights[start + length] * points.weights[start - 1]
    for q in range(len(score)):
        compared[q] = difference[q] = squared_difference[q] = 0.0
        score[q] = np.inf
    for q in range(len(score)):
        w, step = across_weight * left_weights[q] * right_weights[q], right[q] - left[q]
        dot[q], target_square[q], reference_square[q] = w * across * step, w * across * across, w * step * step


@compiled
def _add_points(candidates: Candidates, points: Weighted, before: int, after: int, shift: int) -> None:
    compared, difference, squared_difference = candidates[:3]
    left, left_weights, right, right_weights = _opposite(points, before, after, shift)
    target_left, target_right = points.values[before], points.values[after]
    weight_left, weight_right = points.weights[before], points.weights[after]
    for q in range(len(compared) if weight_left or weight_right else 0):
        w1, d1 = weight_left * left_weights[q], target_left - left[q]
        w2, d2 = weight_right * right_weights[q], target_right - right[q]
        compared[q] += w1 + w2
        difference[q] += w1 * d1 + w2 * d2
        squared_difference[q] += w1 * d1 * d1 + w2 * d2 * d2


@compiled
def _add_steps(candidates: Candidates, steps: Weighted, before: int, after: int, shift: int) -> None:
    dot, target_square, reference_square = candidates[3:6]
    left, left_weights, right, right_weights = _opposite(steps, before, after, shift)
    a1, a2 = steps.values[before], steps.values[after]
    weight_left, weight_right = steps.weights[before], steps.weights[after]
    for q in range(len(dot) if weight_left or weight_right else 0):
        w1, b1, w2, b2 = left_weights[q], left[q], right_weights[q], right[q]
        dot[q] += weight_left * a1 * (w1 * b1) + weight_right * a2 * (w2 * b2)
        target_square[q] += weight_left * a1 * a1 * w1 + weight_right * a2 * a2 * w2
        reference_square[q] += weight_left * (w1 * b1 * b1) + weight_right * (w2 * b2 * b2)


@compiled
def _opposite(series: Weighted, before: int, after: int, shift: int) -> tuple[Floats, Floats, Floats, Floats]:
    """What each candidate holds at the target's two places. Views from zero let the compiler drop index checks."""
    values, weights = series
    return values[before + shift :], weights[before + shift :], values[after + shift :], weights[after + shift :]


@compiled
def _group(candidates: Candidates, offset: int, stride: int) -> float:
    """Set each candidate's likeness, and return the least likeness of the target's group."""
    compared, _, _, dot, target_square, reference_square, likeness, doubt, _, _ = candidates
    for q in range(len(likeness)):
        rank = 2 + dot[q] * abs(dot[q]) / (target_square[q] * reference_square[q] + TIE * TIE)
        likeness[q] = rank if (compared[q] >= LEAST_WEIGHT) & (doubt[q] < np.inf) else 0.0
    if stride > 1:
        on_stride = likeness[offset::stride].copy()
        likeness[:] = 0.0
        likeness[offset::stride] = on_stride
    # Positive floats sort as their bits do, and a maximum of integers vectorises.
    bits, highest = likeness.view(np.int64), 0
    for q in range(len(bits)):
        highest = max(highest, bits[q])
    signed_square = np.full(1, highest).view(np.float64)[0] - 2
    least_delta = max(np.copysign(np.sqrt(abs(signed_square)), signed_square) - COSINE_MARGIN, -1.0)
    return 2 + least_delta * abs(least_delta) - TIE


@compiled
def _keep_least(candidates: Candidates, least_likeness: float, penalty: Floats, floor: float, flank: int) -> None:
    """Score the members of the group."""
    compared, difference, squared_difference, _, _, _, likeness, doubt, score, best_flank = candidates
    for q in range(len(score)):
        if likeness[q] >= least_likeness:
            c = compared[q]
            variance = (c * squared_difference[q] - difference[q] * difference[q]) / (c * (c - 1))
            value = max(variance, floor) * penalty[int(PARTS * c)] * doubt[q]
            if value <= score[q] + TIE:  # a tie goes to the longer window, which has more evidence behind it
                score[q], best_flank[q] = value, flank


@compiled
def _best(score: Floats, flank: Floats) -> int:
    best, least = -1, np.inf
    for q in range(len(score)):
        if score[q] < least + TIE and (score[q] < least - TIE or flank[q] > flank[best]):
            best, least = q, score[q]
    return best


@compiled
def _several_best(score: Floats, flank: Floats, best: int, count: int) -> Ints:
    chosen = np.full(count, best)
    for place in range(1, count):
        score[best] = np.inf
        chosen[place] = _best(score, flank)
        best = max(chosen[place], 0)
    return chosen


@compiled
def _copy(values: Floats, weights: Floats, start: int, length: int, references: Ints) -> None:
    """Fill the gap with the mean of the references' values, each shifted along the line from theta_l to theta_r."""
    values[start : start + length] = 0.0
    for reference in references:
        left, right = values[start - 1] - values[reference - 1], values[start + length] - values[reference + length]
        if weights[start - 1] == 0:
            left = right
        if weights[start + length] == 0:
            right = left
        for i in range(length):
            shift = left + (right - left) * (i + 1) / (length + 1)
            values[start + i] += (values[reference + i] + shift) / len(references)


@compiled
def _aligned_mse(values: Floats, weights: Floats, start: int, length: int, reference: int, flank: int) -> float:
    total = summed = squares = 0.0
    for step in range(1, flank + 1):
        for offset in (-step, length + step - 1):
            pair = weights[start + offset] * weights[reference + offset]
            difference = values[start + offset] - values[reference + offset]
            total, summed, squares = total + pair, summed + pair * difference, squares + pair * difference**2
    return max(squares / total - (summed / total) ** 2, 0.0)
