import numpy as np
import pytest

from gapcast import datasets
from gapcast.gaps import find_runs
from gapcast.imputers.linear import linear
from gapcast.imputers.spline import spline
from gapcast.imputers.wdc import count_candidates, match_gaps, penalties, wdc
from gapcast.imputers.wdc_groups import Allowed, Gap, Series, find_groups, in_group, rough_copy, workspace
from gapcast.imputers.wdc_search import Rule, no_matches, sweep
from gapcast.study import masks

MARGIN, LENGTH, FLOOR = 6, 70, 0.01


def obvious_delta(values, weights, around, start, reference):
    w = weights[start + around] * weights[reference + around]
    a, b, u = np.diff(values[start + around]), np.diff(values[reference + around]), w[1:] * w[:-1]
    norm = np.sqrt(np.sum(u * a * a) * np.sum(u * b * b))
    return np.sum(u * a * b) / norm if norm > 1e-10 else 0


def obvious_sweep(values, weights, gaps, found, *, flanks, luck, separate, complete, matches, reach):
    """WDC's sweep, one window at a time. `found` holds each gap's score, flank and reference, and is updated."""
    for start, end in gaps:
        length, best = end - start, {}
        for flank in flanks:
            around = np.r_[-flank:0, length : length + flank]
            others = min(LENGTH, 2 * reach)
            if complete:
                windows = np.lib.stride_tricks.sliding_window_view(weights, 2 * flank + 1)
                others *= np.sum(windows.min(axis=1) == 1) / LENGTH
            others = max(others / (2 * flank + 1) if separate else others, 1)
            candidates = []
            for q in range(MARGIN + 1, len(values) - MARGIN - length):
                overlaps = q - flank < end and start < q + length + flank
                core, w = weights[q - 1 : q + length + 1], weights[start + around] * weights[q + around]
                if overlaps or abs(q - start) > reach or core.min() == 0 or w.sum() < 3:
                    continue
                if separate and (q - start) % (length + 2 * flank):
                    continue
                if complete and weights[q - flank : q + length + flank].min() < 1:
                    continue
                d, c = values[start + around] - values[q + around], w.sum()
                squares = np.sum(w * (d - np.average(d, weights=w)) ** 2)
                beta_squared = max(squares / (c - 1), FLOOR) * (others ** (2 / (c - 1)) if luck else 1 + 2 / c)
                candidates.append((obvious_delta(values, weights, around, start, q), beta_squared / core.mean(), q))
            group = [(score, q) for delta, score, q in candidates if delta >= max(candidates)[0] - 0.1]
            for score, q in group:
                if score <= best.get(q, (np.inf,))[0] + 1e-10:
                    best[q] = (score, flank)
        chosen = sorted(best, key=lambda q: (round(best[q][0], 10), -best[q][1], q))[:matches]
        if not chosen or best[chosen[0]][0] >= found[start][0] - 1e-10:
            continue
        copies = []
        for q in chosen:
            thetas = [values[start + o] - values[q + o] for o in (-1, length) if weights[start + o]]
            copies.append(values[q : q + length] + np.linspace(thetas[0], thetas[-1], length + 2)[1:-1])
        values[start:end] = np.mean(copies, axis=0)
        found[start] = (*best[chosen[0]], chosen[0])


@pytest.mark.parametrize("seed", range(24))
def test_two_sweeps_agree_with_a_slow_obvious_twin(seed):
    rng = np.random.default_rng(seed)
    missing = rng.random(LENGTH) < rng.uniform(0.1, 0.45)
    missing[[0, -1]] = seed % 4 == 0
    values = np.pad(np.sin(np.arange(LENGTH) / 2) + 0.3 * rng.standard_normal(LENGTH), MARGIN)
    weights = np.pad(np.where(missing, 0.5 * (seed % 2), 1.0), MARGIN)
    starts, ends = (edges + MARGIN for edges in find_runs(missing))
    flanks = [3, 5] if seed // 6 % 2 else [2, 3, 4, 5]
    luck = seed % 3 > 0
    matches = 3 if seed % 4 == 3 else 1
    where = {"separate": seed >= 12, "complete": seed % 5 < 2, "reach": 20 if seed % 6 == 2 else 99}
    rule = Rule(
        allowed=Allowed(np.isin(np.arange(MARGIN), flanks), where["separate"], where["complete"]),
        penalty=penalties(count_candidates(missing, MARGIN, **where), luck),
        floor=FLOOR,
        matches=matches,
        reach=where["reach"],
    )

    gaps = list(zip(starts, ends, strict=True))
    expected_values, expected = values.copy(), dict.fromkeys(starts, (np.inf, 0, 0))
    found = no_matches(len(starts))
    for _ in range(2):
        obvious_sweep(expected_values, weights, gaps, expected, flanks=flanks, luck=luck, matches=matches, **where)
        sweep(values, weights, starts, ends, rule, found)
        np.testing.assert_allclose(np.c_[found.score, found.flank, found.reference], list(expected.values()))
        np.testing.assert_allclose(values, expected_values, atol=1e-9)


def test_calls_too_close_for_the_rough_deltas_are_settled_exactly():
    """After the target come the likest window, and 200 whose delta is within 0.0001 of the group's border."""
    likest = 0.99997
    angles = np.arccos(np.r_[1, likest, likest - 0.1 + np.linspace(-1e-4, 1e-4, 200)])
    steps = np.column_stack([np.cos(angles), np.zeros(len(angles)), np.sin(angles)])
    flank_values = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0)))
    windows = np.insert(flank_values, 2, 0.0, axis=1)
    values = np.pad(windows, ((0, 0), (3, 3))).ravel()
    weights = np.pad(np.ones_like(windows), ((0, 0), (3, 3))).ravel()
    cores = 5 + 11 * np.arange(len(angles))

    series = Series(values, weights)
    gap = Gap(start=cores[0], length=1, first=4, candidates=len(values) - 8)
    allowed = Allowed(competing=np.array([False, False, True]), separate=False, complete=False)
    sums, groups = workspace(3, gap.candidates)
    find_groups(series, rough_copy(series, False), gap, allowed, sums, groups)
    members = [in_group(series, gap, groups, core - gap.first, 2) for core in cores[2:]]
    rough_members = groups.deltas[2, cores[2:] - gap.first] >= groups.border[2]
    assert members == [False] * 100 + [True] * 100
    assert members != list(rough_members)


def test_a_repeating_shape_on_a_trend_is_copied_exactly():
    truth = np.tile(np.random.default_rng(0).standard_normal(17), 20) + 0.3 * np.arange(340)
    y = truth.copy()
    y[[0, 40, 41, 42, 100, 215, 339]] = np.nan
    np.testing.assert_allclose(wdc(y), truth, atol=1e-9)


def test_the_reported_distances_are_those_of_the_reported_match():
    y = np.random.default_rng(1).standard_normal(300).cumsum()
    y[150] = np.nan
    match = match_gaps(y, flanks=[4])
    around = np.r_[-4:0, 1:5]
    difference = y[150 + around] - y[match.reference[0] + around]
    assert match.size[0] == 9
    assert match.reference_mse[0] == pytest.approx(difference.var())
    assert match.beta[0] ** 2 == pytest.approx(difference.var(ddof=1) * 300 ** (2 / 7))


@pytest.mark.parametrize("rate", [10, 20, 30, 40])
def test_under_half_the_splines_error_on_mackey_glass_and_the_values_settle(rate):
    truth = datasets.load("mackey-glass").to_numpy()[-2000:]
    y = masks.scattered(truth, rate, np.random.default_rng(rate))
    match = match_gaps(y)
    assert np.mean((match.values - truth) ** 2) < 0.5 * np.mean((spline(y) - truth) ** 2)
    assert match.sweeps < 30


def test_complete_references_hold_nothing_missing_and_a_gap_without_one_gets_its_line():
    y = masks.scattered(datasets.load("sunspots").to_numpy()[:600], 55, np.random.default_rng(0))
    match = match_gaps(y, complete=True)
    assert 0 < np.mean(match.flank == 0) < 0.5
    for start, end, reference, flank in zip(match.start, match.end, match.reference, match.flank, strict=True):
        if flank:
            assert np.isfinite(y[reference - flank : reference + end - start + flank]).sum() == end - start + 2 * flank
        else:
            np.testing.assert_allclose(match.values[start:end], linear(y)[start:end])


def test_random_starting_values_leave_no_trace():
    y = masks.scattered(datasets.load("sunspots").to_numpy()[:400], 70, np.random.default_rng(0))
    np.testing.assert_allclose(wdc(y, seed=1), wdc(y, seed=2))


def test_a_match_close_to_its_gap_reports_its_distance_too():
    match = match_gaps(masks.scattered(np.random.default_rng(2).standard_normal(150), 20, np.random.default_rng(0)))
    assert np.abs(match.reference - match.start).min() < 20
    assert (match.beta**2 >= match.reference_mse).all()


@pytest.mark.parametrize("rate", [10, 40, 70])
@pytest.mark.parametrize("decimals", [8, 0])
def test_on_white_noise_no_size_wins_over_a_fifth_of_the_gaps(rate, decimals):
    rng = np.random.default_rng(rate)
    noises = rng.normal(0, 2, (8 if rate == 10 else 1, 2000)).round(decimals)
    sizes = np.concatenate([match_gaps(masks.scattered(noise, rate, rng)).size for noise in noises])
    assert np.bincount(sizes).max() <= 0.2 * len(sizes)


def test_without_the_correction_for_luck_the_shortest_window_wins_on_white_noise():
    rng = np.random.default_rng(0)
    match = match_gaps(masks.scattered(rng.standard_normal(2000), 10, rng), correct_for_luck=False)
    assert np.mean(match.size == 5) > 0.8
