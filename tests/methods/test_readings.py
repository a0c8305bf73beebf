"""The other readings of the fills, each on a case whose answer is known."""

from functools import partial

import numpy as np
import pytest
from scipy.signal import lfilter

from gapcast.imputers.em import em_random, mean_of_draws
from gapcast.imputers.mi import mi
from gapcast.imputers.ocsfcm import ocsfcm
from gapcast.imputers.regem import regem_random
from gapcast.imputers.spline import spline
from gapcast.imputers.windows import fill_by_windows
from gapcast.study import masks

RNG = np.random.default_rng(0)
NOISE = RNG.standard_normal(6000)


def error(fill, truth, rate=15, **options):
    gappy = masks.scattered(truth, rate, np.random.default_rng(1))
    return np.mean((fill(gappy, **options) - truth)[np.isnan(gappy)] ** 2)


@pytest.mark.parametrize("fill", [partial(mi, draws=1), *(partial(f, drawn=True) for f in (em_random, regem_random))])
def test_one_draw_has_twice_the_variance_of_white_noise_as_its_error(fill):
    assert error(fill, NOISE) == pytest.approx(2, rel=0.12)


@pytest.mark.parametrize("fill", [em_random, regem_random])
def test_the_mean_of_five_draws_adds_a_fifth_to_the_error(fill):
    assert error(partial(mean_of_draws, fill), NOISE) / error(fill, NOISE) == pytest.approx(1.2, rel=0.06)


def test_pooled_draws_come_near_the_variance():
    assert error(mi, NOISE, draws=5) == pytest.approx(1, rel=0.12)


def test_mi_on_separate_segments_has_the_error_of_an_autoregressions_conditional_mean():
    # A value inside a segment has both neighbours; one at either end of the twelve has one.
    expected = (10 / (1 + 0.9**2) + 2) / 12 * (1 + 1 / 20)
    truth = lfilter([1], [1, -0.9], np.random.default_rng(2).standard_normal(60_000))
    assert error(mi, truth, 2, separate=True) == pytest.approx(expected, rel=0.12)


def test_separate_windows_hold_each_value_once():
    y, seen = np.where(np.arange(400) == 7, np.nan, np.arange(400.0)), []
    fill_by_windows(y, lambda rows, start: seen.append(start) or start, width=4, separate=True)
    np.testing.assert_allclose(seen[0].ravel() * np.nanstd(y) + np.nanmean(y), np.arange(400), atol=1e-9)


def test_ocsfcm_on_segments_recovers_two_repeating_shapes():
    truth = np.array([[0.0, 1, 0, 1], [5, 7, 6, 4]])[RNG.integers(2, size=200)].ravel() + 0.02 * NOISE[:800]
    assert error(ocsfcm, truth, 5, separate=True, clusters=2) < 0.01


def test_the_extrapolating_spline_continues_a_line():
    y = np.array([np.nan, 1, 2, 3, np.nan])
    assert (spline(y).tolist(), spline(y, extrapolate=True).round(9).tolist()) == ([1, 1, 2, 3, 3], [0, 1, 2, 3, 4])
