from functools import partial

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.signal import lfilter

from gapcast.forecasters.ensemble import FIVE_FILLS, Ensemble, train_members
from gapcast.forecasters.fi_gem import fi_gem
from gapcast.forecasters.gasen import evolve, select
from gapcast.forecasters.gem import gem
from gapcast.forecasters.members import sharing
from gapcast.forecasters.rmd_fse import SIX_FILLS, rmd_fse
from gapcast.imputers import em, regem
from gapcast.imputers.linear import linear
from gapcast.networks.autoregression import train_autoregression
from gapcast.networks.mlp import train_mlp
from gapcast.study import masks
from gapcast.study.dissertation.ensemble_trial import ensemble_trial
from gapcast.study.series import load_series

WAVE = 10 + np.sin(np.arange(620) / 3)


def member_errors(seed):
    rng = np.random.default_rng(seed)
    return (
        rng.standard_normal((300, 1)) * rng.uniform(0.8, 1.5, 6)
        + rng.standard_normal((300, 6)) * rng.uniform(0.2, 1, 6)
        + 0.1
    )


def optimum(errors, bounds=None):
    sums_to_one = {"type": "eq", "fun": lambda w: w.sum() - 1}
    return minimize(
        lambda w: np.mean((errors @ w) ** 2), np.full(6, 1 / 6), bounds=bounds, constraints=sums_to_one, tol=1e-14
    )


@pytest.mark.parametrize("seed", range(6))
def test_gem_is_the_exact_optimum(seed):
    errors = member_errors(seed)
    best = optimum(errors)
    np.testing.assert_allclose(gem(errors, ridge=0), best.x, atol=1e-5)
    assert np.mean((errors @ gem(errors)) ** 2) < 1.001 * best.fun


def test_gem_shares_the_weight_between_duplicates():
    errors = member_errors(0)[:, [0, 0, 1]]
    twin, other, _ = gem(errors)
    assert twin == pytest.approx(other)
    assert twin + other == pytest.approx(gem(errors[:, 1:])[0], abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_the_genetic_algorithm_finds_the_exact_optimum_on_the_simplex(seed):
    errors = member_errors(seed)
    np.testing.assert_allclose(evolve(errors, seed=seed), optimum(errors, [(0, 1)] * 6).x, atol=0.01)


def test_gasen_averages_the_members_at_or_above_the_threshold():
    evolved = np.array([0.4, 0.25, 0.2, 0.15])
    assert select(evolved).tolist() == [0.5, 0.5, 0, 0]
    assert select(evolved, threshold=2).tolist() == [1, 0, 0, 0]


def gappy_wave():
    return np.where(np.random.default_rng(0).random(600) < 0.1, np.nan, WAVE[:600])


@pytest.mark.parametrize("fit", [fi_gem, rmd_fse, lambda y: rmd_fse(y, fills=SIX_FILLS)])
def test_the_ensembles_continue_a_gappy_wave(fit):
    np.testing.assert_allclose(fit(gappy_wave()).extrapolate(12), WAVE[600:612], atol=0.15)


@pytest.mark.parametrize("fit", [fi_gem, rmd_fse])
def test_a_constant_is_forecast_as_itself_and_a_short_series_is_refused(fit):
    np.testing.assert_allclose(fit(np.full(80, 3.0)).extrapolate(5), 3.0)
    with pytest.raises(ValueError, match="at least 48 readings"):
        fit(WAVE[:30])


DRAWN_FILLS = {
    **{f"mean of {f.__name__}": partial(em.mean_of_draws, f) for f in (em.em_random, regem.regem_random)},
    **{f"one of {f.__name__}": partial(f, drawn=True) for f in (em.em_random, regem.regem_random)},
}


def test_sharing_changes_no_fill_whatever_the_series_and_width():
    fits = {}
    for y in (gappy_wave(), gappy_wave() ** 2):
        for fill in [*FIVE_FILLS.values(), *DRAWN_FILLS.values(), partial(em.em, width=5)]:
            np.testing.assert_array_equal(sharing(fill, fits)(y, seed=1), fill(y, seed=1))
    assert len(fits) == 6


def test_an_ensemble_and_a_trial_each_fit_em_once_and_regularised_em_once(monkeypatch):
    fitted = []
    for module, name in ((em, "fit_gaussian"), (regem, "fit_rows")):
        fit = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *rows, fit=fit, name=name: fitted.append(name) or fit(*rows))
    fills = FIVE_FILLS | DRAWN_FILLS
    fi_gem(gappy_wave(), fills=fills, learner=train_autoregression)
    [series] = load_series(["sunspots"]).values()
    ensemble_trial(series, 10, 0, 0, train=train_autoregression, fills=fills, gaps=masks.scattered, units=[1])
    assert fitted == ["fit_gaussian", "fit_rows"] * 2


def test_validation_counts_readings_only_and_its_errors_line_up_with_their_origins():
    y = gappy_wave()
    members = train_members(y, [linear(y)], train_autoregression)
    assert members.validation_times.tolist() == [t for t in range(450, 600) if not np.isnan(y[t])]
    errors = Ensemble(members, np.ones(1)).validation_errors(3)
    after_a_reading = ~np.isnan(y[members.validation_times - 1])
    np.testing.assert_allclose(errors[:, :1], members.errors[after_a_reading])
    assert np.isnan(errors[-1, 1:]).all()


def test_validation_errors_are_as_large_as_real_ones_although_the_fills_saw_their_targets():
    rng = np.random.default_rng(0)
    y = np.where(rng.random(4000) < 0.4, np.nan, lfilter([1], [1, -0.9], rng.standard_normal(4000)))
    assert np.nanmean(fi_gem(y).validation_errors(1) ** 2) > 0.9


def test_the_networks_follow_a_series_beyond_its_training_range():
    y = lfilter([1], [1, -0.95], np.random.default_rng(1).standard_normal(1200)) * np.repeat([1, 1, 1, 4], 300)
    members = train_members(y, [y], train_mlp)
    assert np.mean(members.errors**2) < 1.2 * np.mean(np.diff(y[899:]) ** 2)
