"""WDC's compiled sweep: among the members of a gap's groups, find the nearest window and copy from it.

A pair of points, one in the target window and one in the reference, weighs the product w of their weights. With
d = target - reference:

    c = sum w                                      the points compared
    s^2 = (sum w d^2 - (sum w d)^2 / c) / (c - 1)  the level-free distance
    beta^2 = max(s^2, floor) penalty(c)            which lets windows of different sizes compete
    score = beta^2 doubt                           doubt is 1 / the mean weight of what would be copied
"""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, Ints, compiled, inlined
from gapcast.imputers.wdc_groups import (
    Allowed,
    Gap,
    Groups,
    Series,
    find_groups,
    in_group,
    may_be_in_group,
    rough_copy,
    surely_in_group,
    update_steps,
    workspace,
)

PARTS = 4  # weights are 0, 1/2 or 1, so c is a whole number of quarters
TIE = 1e-10  # rounded readings match exactly in many places; rounding error must not choose among them


class Rule(NamedTuple):
    """The options of `match_gaps`, as the compiled code takes them."""

    allowed: Allowed
    penalty: Floats  # by flank and by c in quarters
    floor: float
    matches: int
    reach: int


class Found(NamedTuple):
    """The best match so far, by gap."""

    reference: Ints
    flank: Ints
    beta_squared: Floats
    reference_mse: Floats
    score: Floats  # what a later match has to beat


class Match(NamedTuple):
    score: float
    flank: int
    reference: int


class Differences(NamedTuple):
    """Sums over the pairs of points in two windows."""

    compared: float  # c
    total: float  # sum w d
    squares: float  # sum w d^2


def no_matches(gaps: int) -> Found:
    return Found(
        reference=np.zeros(gaps, np.int64),
        flank=np.zeros(gaps, np.int64),
        beta_squared=np.full(gaps, np.inf),
        reference_mse=np.full(gaps, np.inf),
        score=np.full(gaps, np.inf),
    )


@compiled
def sweep(values: Floats, weights: Floats, starts: Ints, ends: Ints, rule: Rule, found: Found) -> None:
    """Refill in place each gap that finds a better match than the one it has."""
    margin = len(rule.allowed.competing)
    series = Series(values, weights)
    rough = rough_copy(series, rule.allowed.complete)
    sums, groups = workspace(margin, min(len(values), 2 * rule.reach + 1))
    for number in range(len(starts)):
        start, end = starts[number], ends[number]
        first = max(margin + 1, start - rule.reach)
        stop = min(len(values) - margin - (end - start), start + rule.reach + 1)
        if stop <= first:
            continue
        gap = Gap(start=start, length=end - start, first=first, candidates=stop - first)

        find_groups(series, rough, gap, rule.allowed, sums, groups)
        matches = _nearest(series, gap, groups, rule, found.score[number])
        if not matches or matches[0].score >= found.score[number] - TIE:
            continue

        best = matches[0]
        found.score[number] = best.score
        found.reference[number] = best.reference
        found.flank[number] = best.flank
        found.beta_squared[number] = best.score / _doubt(series, best.reference, gap.length)
        found.reference_mse[number] = _aligned_mse(series, gap, best)
        _copy(series, gap, matches)
        update_steps(rough, series, gap)


@inlined
def _nearest(series: Series, gap: Gap, groups: Groups, rule: Rule, present_score: float) -> list[Match]:
    """The best matches among the members of the groups, best first, each at the flank where it scores least."""
    # The score to reach. A single match is of use only if it beats the present one; runners-up need not.
    bar = present_score if rule.matches == 1 else np.inf
    least_factors = _least_factors(series, gap, rule)
    matches = []
    for q in _members(gap, groups):
        reference, widest = gap.first + q, groups.widest[q]
        match = Match(score=np.inf, flank=0, reference=reference)
        sums = Differences(compared=0.0, total=0.0, squares=0.0)
        for flank in range(1, widest + 1):
            sums = _widen(sums, series, gap, reference, flank)
            if _spread(sums) * least_factors[widest] > sums.compared * (bar + TIE):
                break  # (c - 1) s^2 only grows with the window, so no wider one can reach the bar
            if not may_be_in_group(groups, q, flank):
                continue
            score = _beta_squared(sums, rule, flank) * _doubt(series, reference, gap.length)
            if score > min(bar, match.score) + TIE:
                continue
            if surely_in_group(groups, q, flank) or in_group(series, gap, groups, q, flank):
                match = Match(score=score, flank=flank, reference=reference)
        if match.flank > 0:
            matches.append(match)
            _rank_last(matches, rule.matches)
            if len(matches) == rule.matches:
                bar = matches[-1].score
    return matches


@inlined
def _members(gap: Gap, groups: Groups) -> Ints:
    """The candidates that may be in some group. This is np.flatnonzero without the branch that makes it slow."""
    members = np.empty(gap.candidates, np.int64)
    count = 0
    for q in range(gap.candidates):
        members[count] = q
        count += groups.widest[q] > 0
    return members[:count]


@inlined
def _least_factors(series: Series, gap: Gap, rule: Rule) -> Floats:
    """By flank, the least that penalty(c) / (c - 1) can be: c is at most the weight of the target's own points."""
    factors = np.zeros(len(rule.penalty))
    c = 0.0
    for flank in range(1, len(factors)):
        c += series.weights[gap.start - flank] + series.weights[gap.start + gap.length + flank - 1]
        factors[flank] = rule.penalty[flank, int(PARTS * c)] / (c - 1)
    return factors


@compiled
def _rank_last(matches: list[Match], keep: int) -> None:
    """Move the last match up to its place in the list, and keep only so many."""
    place = len(matches) - 1
    while place > 0 and _beats(matches[place], matches[place - 1]):
        matches[place - 1], matches[place] = matches[place], matches[place - 1]
        place -= 1
    if len(matches) > keep:
        matches.pop()


@compiled
def _beats(match: Match, other: Match) -> bool:
    """A tie goes to the longer window, which has more evidence behind it."""
    if abs(match.score - other.score) < TIE:
        return match.flank > other.flank
    return match.score < other.score


@inlined
def _widen(sums: Differences, series: Series, gap: Gap, reference: int, flank: int) -> Differences:
    """Add the outermost pair of points on the left (1) and on the right (2)."""
    values, weights = series
    before, after = -flank, gap.length + flank - 1
    w1 = weights[gap.start + before] * weights[reference + before]
    w2 = weights[gap.start + after] * weights[reference + after]
    d1 = values[gap.start + before] - values[reference + before]
    d2 = values[gap.start + after] - values[reference + after]
    return Differences(
        compared=sums.compared + (w1 + w2),
        total=sums.total + (w1 * d1 + w2 * d2),
        squares=sums.squares + (w1 * d1 * d1 + w2 * d2 * d2),
    )


@inlined
def _spread(sums: Differences) -> float:
    """c (c - 1) s^2, which needs no division."""
    return sums.compared * sums.squares - sums.total**2


@inlined
def _beta_squared(sums: Differences, rule: Rule, flank: int) -> float:
    c = sums.compared
    variance = _spread(sums) / (c * (c - 1))
    return max(variance, rule.floor) * rule.penalty[flank, int(PARTS * c)]


@inlined
def _doubt(series: Series, reference: int, length: int) -> float:
    """What is copied counts with its two neighbours, which set its shift."""
    total = 0.0
    for t in range(reference - 1, reference + length + 1):
        total += series.weights[t]
    return (length + 2) / total


@inlined
def _aligned_mse(series: Series, gap: Gap, match: Match) -> float:
    sums = Differences(compared=0.0, total=0.0, squares=0.0)
    for flank in range(1, match.flank + 1):
        sums = _widen(sums, series, gap, match.reference, flank)
    return max(_spread(sums) / sums.compared**2, 0.0)


@inlined
def _copy(series: Series, gap: Gap, matches: list[Match]) -> None:
    """Fill the gap with the mean of the references' values, each shifted along the line from theta_l to theta_r."""
    values, weights = series
    start, end = gap.start, gap.start + gap.length
    values[start:end] = 0.0
    for match in matches:
        theta_left = values[start - 1] - values[match.reference - 1]
        theta_right = values[end] - values[match.reference + gap.length]
        if weights[start - 1] == 0:
            theta_left = theta_right
        if weights[end] == 0:
            theta_right = theta_left
        for i in range(gap.length):
            shift = theta_left + (theta_right - theta_left) * (i + 1) / (gap.length + 1)
            values[start + i] += (values[match.reference + i] + shift) / len(matches)
