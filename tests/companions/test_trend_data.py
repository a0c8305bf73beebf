import numpy as np
import pytest

from gapcast.companions.trends.data import draw_trend, trimmed_mse


def test_the_trends_are_the_published_ones():
    assert draw_trend("A").trend[[99, 199]].tolist() == [-50, 0]
    assert draw_trend("B").trend[[4, 199]].tolist() == [1, 40]


@pytest.mark.parametrize("power", [1, 2])
def test_noise_has_the_stated_variance(power):
    samples = [draw_trend("B", power=power, seed=seed) for seed in range(100)]
    variance = samples[0].variance
    assert variance.mean() == pytest.approx(140)
    assert variance[199] / variance[99] == pytest.approx(2**power)
    assert np.mean([(sample.raw - sample.trend) ** 2 / variance for sample in samples]) == pytest.approx(1, abs=0.04)


def test_contamination_raises_15_per_cent_by_four_deviations():
    sample = draw_trend("A")
    np.testing.assert_allclose(np.sort(sample.contaminated - sample.raw), np.repeat([0, 4 * 77**0.5], [170, 30]))


def test_trimmed_mse_of_a_worked_case():
    assert trimmed_mse(np.array([100.0, -1, 2, -50, 3, 4])) == (1 + 4 + 9 + 16) / 4
