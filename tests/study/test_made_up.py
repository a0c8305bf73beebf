import numpy as np
import pytest
from scipy.integrate import solve_ivp

from gapcast.study.dissertation import made_up as module
from gapcast.study.dissertation.made_up import CHANGES, STATIONARY, linear_twin, lorenz, made_up

SYSTEM = lorenz(2000)


def series(recurrence=1, change=STATIONARY, noise=0):
    return made_up(SYSTEM, recurrence, change, noise, np.random.default_rng(0))


def test_lorenz_follows_scipys_solver(monkeypatch):
    def slopes(_, state):
        x, y, z = state
        return [10 * (y - x), 28 * x - y - x * z, x * y - 8 * z / 3]

    monkeypatch.setattr(module, "TRANSIENT", 0)
    solved = solve_ivp(slopes, (0, 2.1), [1, 1, 1], t_eval=0.1 * np.arange(1, 21), rtol=1e-10, atol=1e-10)
    np.testing.assert_allclose(lorenz(20), solved.y[0], atol=2e-3)


@pytest.mark.parametrize("length", [999, 1000])
def test_a_twin_has_the_same_spectrum_and_other_values(length):
    twin = linear_twin(SYSTEM[:length], np.random.default_rng(0))
    np.testing.assert_allclose(np.abs(np.fft.rfft(twin)), np.abs(np.fft.rfft(SYSTEM[:length])), atol=1e-8)
    assert abs(np.corrcoef(twin, SYSTEM[:length])[0, 1]) < 0.2


def test_recurrence_is_the_systems_share_of_the_variance():
    shares = [np.corrcoef(series(recurrence), SYSTEM)[0, 1] ** 2 for recurrence in (1, 0.9, 0.5, 0)]
    assert shares == pytest.approx([1, 0.9, 0.5, 0], abs=0.06)


@pytest.mark.parametrize("change", CHANGES)
def test_each_setting_leaves_the_others_as_they_were(change):
    noise = series(noise=0.3) - series()
    assert noise.std() == pytest.approx(0.3, rel=0.05)
    np.testing.assert_allclose(series(0.5, change, 0.3) - series(0.5, change), noise, atol=1e-12)


@pytest.mark.parametrize("change", [change for change in CHANGES if change != STATIONARY])
def test_each_change_moves_the_level_the_size_or_the_roughness_between_stretches(change):
    def spreads(values):
        stretches = values.reshape(8, -1)
        return np.std([stretches.mean(axis=1), stretches.std(axis=1), np.diff(stretches).std(axis=1)], axis=1)

    assert np.max(spreads(series(change=change)) / spreads(series())) > 3
