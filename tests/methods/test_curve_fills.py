from itertools import islice, pairwise, permutations, product

import numpy as np
import pytest
from scipy.interpolate import make_smoothing_spline

from gapcast.imputers import ksegments, ocsfcm
from gapcast.imputers.linear import linear
from gapcast.imputers.smoothing_spline import smooth, smoothing_spline
from gapcast.imputers.spline import spline

nan = np.nan


def test_linear_by_hand():
    assert linear(np.array([nan, 1, nan, nan, 4, nan])).tolist() == [1, 1, 2, 3, 4, 4]


def test_the_spline_recovers_a_cubic_away_from_its_ends():
    truth = (np.arange(60.0) - 25) ** 3
    y = truth.copy()
    y[[28, 29, 33]] = nan
    np.testing.assert_allclose(spline(y), truth, atol=1e-6)


@pytest.mark.parametrize("penalty", [0.01, 3.0, 1e4])
def test_the_smoothing_spline_and_its_gcv_match_scipys_smoother_matrix(penalty):
    rng = np.random.default_rng(0)
    times, y = np.cumsum(rng.integers(1, 4, 25)).astype(float), rng.standard_normal(25)
    smoother = np.array([make_smoothing_spline(times, unit, lam=penalty)(times) for unit in np.eye(25)]).T
    fitted, gcv = smooth(times, y, penalty)
    np.testing.assert_allclose(fitted, smoother @ y, atol=1e-9)
    assert gcv == pytest.approx(25 * np.sum((y - smoother @ y) ** 2) / (25 - np.trace(smoother)) ** 2)


def test_gcv_smooths_noise_and_spares_a_fast_clean_signal():
    rng, t = np.random.default_rng(1), np.arange(600)
    hidden = rng.random(600) < 0.1
    for signal, noise, share in ((np.sin(t / 30), 0.5, 0.1), (np.sin(t / 1.3), 0.0, 1.01)):
        y = np.where(hidden, nan, signal + noise * rng.standard_normal(600))
        smoothed, interpolated = (np.mean((fill(y) - signal)[hidden] ** 2) for fill in (smoothing_spline, spline))
        assert smoothed < share * interpolated


def clustered_rows(seed):
    rng = np.random.default_rng(seed)
    truth = np.array([[0, 0, 0], [10, 10, -10], [-10, 20, 10]])[np.arange(150) % 3] + rng.normal(0, 0.3, (150, 3))
    rows = truth.copy()
    rows[np.arange(0, 150, 4), rng.integers(3, size=38)] = nan
    return truth, rows, np.where(np.isnan(rows), np.nanmean(rows, axis=0), rows)


@pytest.mark.parametrize("seed", range(5))
def test_ocsfcms_objective_never_rises(seed):
    _, rows, start = clustered_rows(seed)
    objectives = [j for _, j in islice(ocsfcm.iterate(rows, start, 5, np.random.default_rng(seed)), 60)]
    assert np.diff(objectives).max() < 1e-9
    assert objectives[-1] < objectives[0] / 2


def test_ocsfcm_recovers_the_missing_coordinates_of_separate_clusters():
    truth, rows, start = clustered_rows(0)
    assert np.abs(ocsfcm.complete_rows(rows, start, clusters=3) - truth).max() < 1.2


def test_k_segments_recovers_a_noisy_arc():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, np.pi, 600)
    points = np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.04, (600, 2))
    curve = ksegments.principal_curve(points, 6)
    along = np.arctan2(curve[:, 0], curve[:, 1])
    assert np.abs(np.hypot(*curve.T) - 1).max() < 0.08
    assert np.ptp(along) > 0.9 * np.pi
    assert abs(np.sign(np.diff(along)).sum()) == len(along) - 1
    x = np.linspace(-0.8, 0.8, 9)
    heights = ksegments.project(np.column_stack([x, np.full(9, nan)]), curve)[:, 1]
    np.testing.assert_allclose(heights, np.sqrt(1 - x**2), atol=0.08)


def test_the_chain_is_the_cheapest_of_all_orders_and_directions():
    ends = np.random.default_rng(1).standard_normal((4, 2, 3))

    def cost(vertices):
        pieces = np.diff(vertices, axis=0)
        angles = [np.arccos(a @ b / np.linalg.norm(a) / np.linalg.norm(b)) for a, b in pairwise(pieces)]
        return np.sum(pieces[1::2] ** 2) + ksegments.ANGLE_PENALTY * sum(angles)

    chains = (
        np.concatenate([ends[i][::way] for i, way in zip(order, ways, strict=True)])
        for order in permutations(range(4))
        for ways in product([1, -1], repeat=4)
    )
    assert cost(ksegments.chain(ends)) == pytest.approx(min(map(cost, chains)))
