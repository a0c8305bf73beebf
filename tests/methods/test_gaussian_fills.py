import numpy as np
import pytest
from scipy import linalg, signal, stats

from gapcast.imputers import IMPUTERS
from gapcast.imputers.em import Gaussian, draw, expect, fit_gaussian, moments
from gapcast.imputers.mi import imputations
from gapcast.imputers.regem import RIDGES, ridge_regression
from gapcast.imputers.windows import fill_by_windows

MODEL = Gaussian(np.array([1.0, -2.0, 0.5, 0.0]), linalg.toeplitz([2.0, 1.2, 0.5, 0.1]))


def gappy_rows(count, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.multivariate_normal(*MODEL, count)
    rows[:, 1:][rng.random((count, 3)) < 0.4] = np.nan
    return rows


def conditional(row):
    m, a, c = np.isnan(row), ~np.isnan(row), MODEL.covariance
    slope = c[np.ix_(m, a)] @ np.linalg.inv(c[np.ix_(a, a)])
    return MODEL.mean[m] + slope @ (row - MODEL.mean)[a], c[np.ix_(m, m)] - slope @ c[np.ix_(a, m)]


def test_the_e_step_is_the_textbook_conditional_with_its_likelihood():
    rows = gappy_rows(50)
    completed, spread, likelihood = expect(rows, MODEL)
    expected_spread, log_density = np.zeros((4, 4)), 0.0
    for row, done in zip(rows, completed, strict=True):
        m, a = np.isnan(row), ~np.isnan(row)
        mean, covariance = conditional(row)
        np.testing.assert_allclose(done[m], mean)
        expected_spread[np.ix_(m, m)] += covariance
        marginal = stats.multivariate_normal(MODEL.mean[a], MODEL.covariance[np.ix_(a, a)])
        log_density += marginal.logpdf(row[a]) + a.sum() / 2 * np.log(2 * np.pi)
    np.testing.assert_allclose(spread, expected_spread)
    assert likelihood == pytest.approx(log_density / 50)


def test_the_e_step_stays_exact_when_a_sine_leaves_its_covariance_almost_singular():
    covariance = linalg.toeplitz(np.cos(0.7 * np.arange(12))) + 1e-8 * np.eye(12)
    rows = np.where(np.eye(12), 1.0, np.nan)  # one reading in each
    completed, spread, _ = expect(rows, Gaussian(np.zeros(12), covariance))
    np.testing.assert_allclose(completed, covariance, atol=1e-5)
    np.testing.assert_allclose(spread, 12 * covariance - covariance @ covariance, atol=1e-4)


def test_em_reaches_andersons_closed_form_for_a_monotone_pattern():
    x, y = np.random.default_rng(1).multivariate_normal([1, 2], [[1, 0.7], [0.7, 2]], 300).T
    rows = np.column_stack([x, np.where(np.arange(300) < 180, y, np.nan)])
    slope, intercept = np.polyfit(x[:180], y[:180], 1)
    residual = np.var(y[:180] - slope * x[:180])
    mean, covariance = fit_gaussian(rows, np.nan_to_num(rows), tolerance=1e-14)
    np.testing.assert_allclose(mean, [x.mean(), intercept + slope * x.mean()], rtol=1e-5)
    expected = [[x.var(), slope * x.var()], [slope * x.var(), residual + slope**2 * x.var()]]
    np.testing.assert_allclose(covariance, expected, rtol=1e-5)


def test_ems_likelihood_never_falls():
    rows = gappy_rows(200)
    model, likelihoods = moments(np.nan_to_num(rows)), []
    for _ in range(20):
        completed, spread, likelihood = expect(rows, model)
        model = moments(completed, spread)
        likelihoods.append(likelihood)
    assert np.diff(likelihoods).min() > -1e-12


def test_draws_follow_the_conditional_distribution():
    row = np.array([2.0, np.nan, np.nan, 1.0])
    drawn = draw(np.tile(row, (40_000, 1)), MODEL, np.random.default_rng(0))[:, 1:3]
    mean, covariance = conditional(row)
    np.testing.assert_allclose(drawn.mean(axis=0), mean, atol=0.03)
    np.testing.assert_allclose(np.cov(drawn.T), covariance, atol=0.04)


def test_multiple_imputations_carry_the_parameters_uncertainty():
    """With half a column missing, its completed mean varies by 1/4 (1/100 + 1/100); fixed parameters give half that."""
    rng = np.random.default_rng(2)
    rows = rng.standard_normal((200, 2))
    rows[100:, 1] = np.nan
    means = [done[:, 1].mean() for done in imputations(rows, np.nan_to_num(rows), 600, rng)]
    assert np.var(means) / np.nanvar(rows[:, 1]) == pytest.approx(0.005, rel=0.2)


def test_the_ridge_is_the_one_that_minimises_gcv_computed_from_the_data():
    rng = np.random.default_rng(3)
    data = stats.zscore(rng.standard_normal((25, 6)) + rng.standard_normal((25, 1)))
    holes = np.array([False, True, False, False, True, False])
    x, y = data[:, ~holes], data[:, holes]

    def fit(ridge):
        solver = np.linalg.solve(x.T @ x + 25 * ridge * np.eye(4), x.T)
        residual = y - x @ solver @ y
        return np.sum(residual**2) / (24 - np.trace(x @ solver)) ** 2, solver @ y, residual.T @ residual / 25

    _, slopes, residual = min(map(fit, RIDGES), key=lambda found: found[0])
    coefficients, covariance = np.zeros((2, 6, 6))
    ridge_regression(data.T @ data / 25, holes, 25, RIDGES, coefficients, covariance)
    np.testing.assert_allclose(coefficients[np.ix_(holes, ~holes)], slopes.T)
    np.testing.assert_allclose(covariance[np.ix_(holes, holes)], residual)


@pytest.mark.parametrize("method", ["em", "regem", "mi"])
@pytest.mark.parametrize("polynomial", [[1, -0.8], [1, -1.3, 0.6]])
def test_within_a_quarter_of_the_exact_conditional_mean_on_a_gaussian_ar_series(method, polynomial):
    rng = np.random.default_rng(4)
    truth = signal.lfilter([1], polynomial, rng.standard_normal(1500))
    hidden = rng.random(1500) < 0.1
    whitener = linalg.toeplitz(np.pad(polynomial, (0, 1500 - len(polynomial))), np.zeros(1500))
    exact = np.linalg.lstsq(whitener[:, hidden], -whitener[:, ~hidden] @ truth[~hidden])[0]
    filled = IMPUTERS[method](np.where(hidden, np.nan, truth))
    assert np.mean((filled - truth)[hidden] ** 2) < 1.25 * np.mean((exact - truth[hidden]) ** 2)


def test_average_selection_takes_the_mean_of_the_estimates_and_random_selection_one_of_them():
    y = np.tile([-1.0, 1.0], 20)
    y[20:22] = np.nan

    def column_number(rows, start):
        return np.where(np.isnan(rows), np.arange(3.0), rows)

    assert fill_by_windows(y, column_number, width=3)[20] == 1
    picked = {fill_by_windows(y, column_number, width=3, pick=np.random.default_rng(s))[20] for s in range(30)}
    assert picked == {0, 1, 2}
