"""WDC's compiled search. The inner loops run over the candidate references, so that they vectorise.

A pair of points (one in the target window, one in the reference) weighs the product of their weights. With
d = target - reference, c the total weight and s^2 the weighted sample variance of d, beta^2 = s^2 (1 + 2 / c).
delta is the weighted cosine between the windows' first differences, the step across the gap being one of them.
"""

import numpy as np

from gapcast.arrays import Bools, Floats, Ints, compiled

BETA_FORMS = ("adjusted", "variance", "sum")
LEAST_WEIGHT = 3.0  # fewer points than this match by chance alone
TIE = 1e-10  # rounded readings match exactly in many places; rounding error must not choose among them


@compiled
def sweep(
    values: Floats,
    weights: Floats,
    starts: Ints,
    ends: Ints,
    competing: Bools,
    cosine_margin: float,
    beta_form: int,
    matches: int,
    reach: int,
    found: Ints,
    fit: Floats,
) -> None:
    """Refill in place each gap that finds a better match than the one it has.

    By gap, `found` holds the reference and the flank; `fit` holds beta^2, the reference MSE and the score to beat.
    """
    margin = len(competing)
    steps = values[1:] - values[:-1]
    step_weights = weights[1:] * weights[:-1]
    weight_before, unknown_before = np.zeros(len(values) + 1), np.zeros(len(values) + 1)
    for t in range(len(values)):
        weight_before[t + 1] = weight_before[t] + weights[t]
        unknown_before[t + 1] = unknown_before[t] + (weights[t] == 0)
    # Rows that start on a cache line are stored to much faster.
    width = (min(len(values), 2 * reach) // 8 + 1) * 8
    memory = np.empty(10 * width + 8)
    work = memory[-np.int64(memory.ctypes.data) % 64 // 8 :][: 10 * width].reshape(10, width)
    for gap in range(len(starts)):
        start, length = starts[gap], ends[gap] - starts[gap]
        first = max(margin + 1, start - reach)
        count = min(len(values) - margin - length, start + reach + 1) - first
        if count <= 0:
            continue
        # What is copied, with its two neighbours, must carry weight; the less it carries, the worse it scores.
        doubt, score, flank = work[7, :count], work[8, :count], work[9, :count]
        low, high = weight_before[first - 1 :], weight_before[first + length + 1 :]
        low_unknown, high_unknown = unknown_before[first - 1 :], unknown_before[first + length + 1 :]
        for q in range(count):
            doubt[q] = (length + 2) / (high[q] - low[q]) if high_unknown[q] == low_unknown[q] else np.inf
        series = (values, weights, steps, step_weights)
        _score(series, start, length, first, count, competing, cosine_margin, beta_form, work)

        copied, taken = np.zeros(length), 0
        while taken < matches:
            best = _best(score, flank)
            if best < 0 or (taken == 0 and score[best] >= fit[2, gap] - TIE):
                break
            if taken == 0:
                fit[2, gap] = score[best]
                found[0, gap], found[1, gap] = first + best, flank[best]
                fit[0, gap] = score[best] * (high[best] - low[best]) / (length + 2)
                fit[1, gap] = _aligned_mse(values, weights, start, length, first + best, int(flank[best]))
            _add_shifted(copied, values, weights, start, first + best)
            score[best] = np.inf
            taken += 1
        if taken:
            for i in range(length):
                values[start + i] = copied[i] / taken
            for t in range(start - 1, start + length):
                steps[t] = values[t + 1] - values[t]


@compiled
def _score(
    series: tuple[Floats, Floats, Floats, Floats],
    start: int,
    length: int,
    first: int,
    count: int,
    competing: Bools,
    cosine_margin: float,
    beta_form: int,
    work: Floats,
) -> None:
    """Grow the window a point each side at a time, keeping each candidate's least score and the flank that gave it."""
    values, weights, steps, step_weights = series
    total, summed, squares = work[0, :count], work[1, :count], work[2, :count]
    dot, own, other, likeness = work[3, :count], work[4, :count], work[5, :count], work[6, :count]
    doubt, score = work[7, :count], work[8, :count]
    across = values[start + length] - values[start - 1]
    across_weight = weights[start + length] * weights[start - 1]
    left, right = values[first - 1 :], values[first + length :]
    left_weight, right_weight = weights[first - 1 :], weights[first + length :]
    for q in range(count):
        total[q] = summed[q] = squares[q] = 0.0
        score[q] = np.inf
    for q in range(count):
        weight, step = across_weight * left_weight[q] * right_weight[q], right[q] - left[q]
        dot[q], own[q], other[q] = weight * across * step, weight * across * across, weight * step * step

    for flank in range(1, len(competing)):
        before, after = start - flank, start + length + flank - 1
        _add_points(total, summed, squares, values, weights, before, after, first - start)
        if flank > 1:
            _add_steps(dot, own, other, steps, step_weights, before, after - 1, first - start)
        if not competing[flank]:
            continue

        for q in range(max(start - length - flank + 1 - first, 0), min(start + length + flank - first, count)):
            doubt[q] = np.inf  # this reference overlaps the gap
        # 2 + delta |delta| needs no square root, and positive floats sort as integers, whose maximum vectorises.
        for q in range(count):
            rank = 2 + dot[q] * abs(dot[q]) / (own[q] * other[q] + TIE * TIE)
            likeness[q] = rank if (total[q] >= LEAST_WEIGHT) & (doubt[q] < np.inf) else 0.0
        bits, top = likeness.view(np.int64), np.zeros(1, np.int64)
        highest = 0
        for q in range(count):
            highest = max(highest, bits[q])
        top[0] = highest
        signed_square = top.view(np.float64)[0] - 2
        lowest = max(np.copysign(np.sqrt(abs(signed_square)), signed_square) - cosine_margin, -1.0)
        _keep_least(work, count, 2 + lowest * abs(lowest) - TIE, beta_form, flank)


@compiled
def _add_points(
    total: Floats, summed: Floats, squares: Floats, values: Floats, weights: Floats, before: int, after: int, shift: int
) -> None:
    left, left_weights, right, right_weights = _opposite(values, weights, before, after, shift)
    x, u, y, v = values[before], weights[before], values[after], weights[after]
    for q in range(len(total) if u or v else 0):
        w1, d1, w2, d2 = u * left_weights[q], x - left[q], v * right_weights[q], y - right[q]
        total[q] += w1 + w2
        summed[q] += w1 * d1 + w2 * d2
        squares[q] += w1 * d1 * d1 + w2 * d2 * d2


@compiled
def _add_steps(
    dot: Floats, own: Floats, other: Floats, steps: Floats, weights: Floats, before: int, after: int, shift: int
) -> None:
    left, left_weights, right, right_weights = _opposite(steps, weights, before, after, shift)
    x, u, y, v = steps[before], weights[before], steps[after], weights[after]
    for q in range(len(dot) if u or v else 0):
        w1, s1, w2, s2 = left_weights[q], left[q], right_weights[q], right[q]
        dot[q] += u * x * (w1 * s1) + v * y * (w2 * s2)
        own[q] += u * x * x * w1 + v * y * y * w2
        other[q] += u * (w1 * s1 * s1) + v * (w2 * s2 * s2)


@compiled
def _opposite(
    values: Floats, weights: Floats, before: int, after: int, shift: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """What each candidate holds at the target's two places. Views from zero let the compiler drop index checks."""
    return values[before + shift :], weights[before + shift :], values[after + shift :], weights[after + shift :]


@compiled
def _keep_least(work: Floats, count: int, threshold: float, beta_form: int, flank: int) -> None:
    total, summed, squares, likeness = work[0], work[1], work[2], work[6]
    doubt, score, best_flank = work[7], work[8], work[9]
    allowance = 2.0 if beta_form == 0 else 0.0
    for q in range(count):
        c = total[q]
        divisor = c * (c + allowance) if beta_form == 2 else c * c * (c - 1)
        value = max(c * squares[q] - summed[q] * summed[q], 0.0) * (c + allowance) / divisor * doubt[q]
        # A tie goes to the longer window, which has more evidence behind it.
        wins = (likeness[q] >= threshold) & (value <= score[q] + TIE)
        least, winner = score[q], best_flank[q]
        score[q] = value if wins else least
        best_flank[q] = flank if wins else winner


@compiled
def _best(score: Floats, flank: Floats) -> int:
    best, least = -1, np.inf
    for q in range(len(score)):
        if score[q] < least + TIE and (score[q] < least - TIE or flank[q] > flank[best]):
            best, least = q, score[q]
    return best


@compiled
def _add_shifted(copied: Floats, values: Floats, weights: Floats, start: int, reference: int) -> None:
    """Add the reference's values, shifted along the line from theta_l to theta_r."""
    length = len(copied)
    left, right = values[start - 1] - values[reference - 1], values[start + length] - values[reference + length]
    if weights[start - 1] == 0:
        left = right
    if weights[start + length] == 0:
        right = left
    for i in range(length):
        copied[i] += values[reference + i] + left + (right - left) * (i + 1) / (length + 1)


@compiled
def _aligned_mse(values: Floats, weights: Floats, start: int, length: int, reference: int, flank: int) -> float:
    total = summed = squares = 0.0
    for step in range(1, flank + 1):
        for offset in (-step, length + step - 1):
            pair = weights[start + offset] * weights[reference + offset]
            difference = values[start + offset] - values[reference + offset]
            total, summed, squares = total + pair, summed + pair * difference, squares + pair * difference**2
    return max(squares / total - (summed / total) ** 2, 0.0)
