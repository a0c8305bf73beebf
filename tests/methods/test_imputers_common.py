"""What every imputer must do. A new entry in IMPUTERS is covered without more ado."""

import numpy as np
import pytest

from gapcast.imputers import IMPUTERS

nan = np.nan
every_imputer = pytest.mark.parametrize("impute", IMPUTERS.values(), ids=IMPUTERS)


def gappy_wave(seed, length=240, share=0.2):
    rng = np.random.default_rng(seed)
    truth = np.sin(np.arange(length) / 4) + 0.05 * rng.standard_normal(length)
    return truth, np.where(rng.random(length) < share, nan, truth)


@every_imputer
@pytest.mark.parametrize("seed", range(12))
def test_readings_come_back_untouched_and_every_gap_is_filled(impute, seed):
    rng = np.random.default_rng(seed)
    _, y = gappy_wave(seed, length=int(rng.integers(2, 25 * (seed + 1))), share=rng.uniform(0, 0.85))
    y[rng.integers(len(y))] = 0.0
    before = y.copy()
    filled = impute(y, seed=seed)
    assert y.tobytes() == before.tobytes()
    assert filled[~np.isnan(y)].tobytes() == y[~np.isnan(y)].tobytes()
    assert np.isfinite(filled).all()
    assert not np.shares_memory(filled, y)


@every_imputer
def test_a_smooth_series_is_filled_far_better_than_by_its_mean(impute):
    truth, y = gappy_wave(0)
    assert np.mean((impute(y) - truth)[np.isnan(y)] ** 2) < 0.1 * truth.var()


@every_imputer
def test_the_same_seed_gives_the_same_fill(impute):
    _, y = gappy_wave(1)
    assert np.array_equal(impute(y, seed=3), impute(y, seed=3))


@every_imputer
@pytest.mark.parametrize(("shift", "scale"), [(1e4, 1.0), (0.0, 1e-9), (-5e9, 1e9)])
def test_the_unit_does_not_matter(impute, shift, scale):
    _, y = gappy_wave(2)
    np.testing.assert_allclose((impute(shift + scale * y) - shift) / scale, impute(y), atol=1e-4)


@every_imputer
@pytest.mark.parametrize("y", [[7.0], [nan, 7.0, nan], [7.0, nan, nan, 7.0], [nan, *[7.0, 7.0, nan] * 40]])
def test_a_constant_stays_constant(impute, y):
    np.testing.assert_allclose(impute(np.array(y)), 7.0)


@every_imputer
@pytest.mark.parametrize(
    "holes", [np.s_[:30], np.s_[-30:], np.s_[40:200], np.s_[::2]], ids=["start", "end", "long", "alternate"]
)
def test_awkward_gaps_get_values_of_the_right_size(impute, holes):
    y, _ = gappy_wave(3)
    y[holes] = nan
    # A cubic may swing across a long hole, by up to a quarter of its length times the slopes at its ends.
    limit = 25 if "spline" in impute.__name__ and holes == np.s_[40:200] else 3
    assert np.abs(impute(y)).max() < limit


@every_imputer
@pytest.mark.parametrize("kind", ["line", "square wave", "one spike"])
def test_noise_free_series_with_singular_windows(impute, kind):
    t = np.arange(200.0)
    truth = {"line": t / 200, "square wave": t // 5 % 2, "one spike": 1.0 * (t == 100)}[kind]
    filled = impute(np.where(t % 7 == 3, nan, truth))
    assert np.abs(filled - 0.5).max() < 1.5
