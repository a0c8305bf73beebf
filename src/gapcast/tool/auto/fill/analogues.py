"""Fill a gap from the places whose surroundings look most like its own, by a regression over those places alone."""

import numpy as np
from numpy.typing import NDArray

from gapcast.arrays import Floats, Ints, compiled

FLANK = 6  # readings compared on each side of a gap
REACH = 2000  # steps searched each way, which keeps the time linear in the length
LONGEST_GAP = 1000
SHAPE = 0.9  # the share of a difference in level that the comparison forgives


def analogues(y: Floats, draft: Floats, positions: Ints, *, matches: int, ridge: float, span: int) -> Floats:
    """Values at the missing `positions`, from flanks that reach at least `span` steps from each gap.

    `draft` is `y` already filled. It is what is searched, and it stands where there is too little to search.
    """
    time, filled = np.flatnonzero(~np.isnan(y)), draft.copy()
    after = np.unique(time.searchsorted(positions))
    after = after[(after > 0) & (after < len(time))]
    _fill(draft, time, after, matches, ridge, span, filled)
    return filled[positions]


@compiled
def _fill(draft: Floats, time: Ints, afters: Ints, matches: int, ridge: float, span: int, filled: Floats) -> None:
    """Each gap is given by the rank of the reading after it."""
    flank, weight = np.empty(2 * FLANK, np.int64), np.empty(2 * FLANK)
    coarse = draft.astype(np.float32)  # twice as quick to search
    for after in afters:
        start, end = time[after - 1] + 1, time[after]
        if end - start > LONGEST_GAP:
            continue
        # The nearest readings, then ever sparser ones out to about the gap's own length.
        size, width = 0, max(span, end - start)
        for side in (-1, 1):
            rank = after - 1 if side < 0 else after
            edge = time[rank]
            for j in range(FLANK):
                while 0 <= rank < len(time) and abs(time[rank] - edge) < j * j * width // (FLANK - 1) ** 2:
                    rank += side
                if 0 <= rank < len(time) and abs(time[rank] - edge) < 4 * width:
                    flank[size], weight[size] = time[rank], 1 / (1 + j)
                    size += 1
                rank += side
        shifts, closeness = _nearest(coarse, flank[:size], weight[:size], start, end, matches)
        if len(shifts) >= 4:
            _regress(draft, flank[:size], weight[:size], start, end, shifts, closeness, ridge, filled)


@compiled
def _nearest(
    draft: NDArray[np.float32], flank: Ints, weight: Floats, start: int, end: int, matches: int
) -> tuple[Ints, Floats]:
    """The shifts in time at which the flanks match best, and a weight for each."""
    low, high = max(-REACH, -flank.min()), min(REACH, len(draft) - 1 - flank.max())
    count = high - low + 1
    distance, offset = np.zeros(count, np.float32), np.zeros(count, np.float32)
    for j in range(0, len(flank), 2):  # two readings a sweep; an odd one out is paired with itself, at no weight
        k = min(j + 1, len(flank) - 1)
        others, own, w = draft[flank[j] + low : flank[j] + high + 1], draft[flank[j]], np.float32(weight[j])
        more, second, v = draft[flank[k] + low : flank[k] + high + 1], draft[flank[k]], np.float32(weight[k] * (k - j))
        for i in range(count):
            a, b = others[i] - own, more[i] - second
            offset[i] += w * a + v * b
            distance[i] += w * a * a + v * b * b
    share = np.float32(SHAPE / weight.sum())
    for i in range(count):
        distance[i] -= share * offset[i] * offset[i]
    distance[max(0, start - end - low) : end - start - low + 1] = np.inf
    # Bisect for a radius that holds about that many matches: counting vectorises, and sorting does not.
    matches = min(matches, count // 8)
    inner, outer, inside = -24.0, 12.0, count
    for _ in range(14):
        middle = (inner + outer) / 2
        radius, found = np.float32(np.exp(middle)), np.int32(0)
        for i in range(count):
            found = np.int32(found + (distance[i] < radius))
        if found < matches:
            inner = middle
        else:
            outer, inside = middle, int(found)
            if found <= 1.2 * matches:
                break
    radius, stride = np.float32(np.exp(outer)), max(1, inside // max(matches, 1))  # thin out exact ties
    shifts, closeness, met, kept = np.empty(2 * matches + 1, np.int64), np.empty(2 * matches + 1), 0, 0
    for i in range(count):
        if distance[i] < radius:
            if met % stride == 0 and kept < len(shifts):
                shifts[kept], closeness[kept] = i + low, 1.001 - distance[i] / radius
                kept += 1
            met += 1
    return shifts[:kept], closeness[:kept]


@compiled
def _regress(
    draft: Floats,
    flank: Ints,
    weight: Floats,
    start: int,
    end: int,
    shifts: Ints,
    closeness: Floats,
    ridge: float,
    filled: Floats,
) -> None:
    """Ridge regression, over the matches, of the gap's departure from a straight line on the flanks."""
    size, matches, total = len(flank), len(shifts), closeness.sum()
    rows, query, roots = np.empty((matches, size)), np.zeros(size), np.sqrt(closeness)
    for i in range(matches):
        shift, share = shifts[i], closeness[i] / total
        base = (draft[start - 1 + shift] + draft[end + shift]) / 2
        for j in range(size):
            rows[i, j] = draft[flank[j] + shift] - base
            query[j] += share * rows[i, j]
    for j in range(size):
        mean, scale = query[j], np.sqrt(weight[j])
        for i in range(matches):
            rows[i, j] = (rows[i, j] - mean) * scale * roots[i]
        query[j] = (draft[flank[j]] - (draft[start - 1] + draft[end]) / 2 - mean) * scale
    gram, penalty = rows.T @ rows, 1e-12
    for j in range(size):
        penalty += ridge * gram[j, j] / size
    for j in range(size):
        gram[j, j] += penalty
    for j in range(size):  # Gauss-Jordan: the matrix is tiny and positive definite
        for k in range(size):
            if k != j:
                factor = gram[k, j] / gram[j, j]
                query[k] -= factor * query[j]
                for column in range(j, size):
                    gram[k, column] -= factor * gram[j, column]
    leverage = 0.0
    for j in range(size):
        query[j] /= gram[j, j]
    influence = np.zeros(matches)
    for i in range(matches):
        for j in range(size):
            influence[i] += rows[i, j] * query[j] * roots[i]
        leverage += influence[i] ** 2
    # A gap unlike all its matches would be a wild extrapolation, so the regression is reined in there.
    trust = 1 / max(1.0, leverage)
    for t in range(start, end):
        along = (t - start + 1) / (end - start + 1)
        filled[t] = (1 - along) * draft[start - 1] + along * draft[end]
    for i in range(matches):
        share, shift = closeness[i] / total + trust * influence[i], shifts[i]
        for t in range(start, end):
            along = (t - start + 1) / (end - start + 1)
            line = (1 - along) * draft[start - 1 + shift] + along * draft[end + shift]
            filled[t] += share * (draft[t + shift] - line)
