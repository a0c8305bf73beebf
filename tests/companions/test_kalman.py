import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.stats import multivariate_normal

from gapcast.companions.bayesian_networks.indicator_smoother import StateSpace, posterior

STEPS, STATES, WIDTH = 7, 3, 4


def random_case(seed, *, exact=False):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(STATES, 1 if exact else STATES))
    noise = np.full(WIDTH, 1e-4) if exact else rng.uniform(0.1, 1, WIDTH)
    model = StateSpace(
        0.5 * rng.normal(size=(STATES, STATES)),
        root @ root.T,
        rng.normal(size=(WIDTH, STATES)),
        rng.normal(size=WIDTH),
        noise,
        np.diag(rng.uniform(1, 2, STATES)),
    )
    readings = np.where(rng.random((STEPS, WIDTH)) < (0.8 if exact else 0.35), np.nan, rng.normal(size=(STEPS, WIDTH)))
    readings[3] = np.nan
    return model, readings


def joint_gaussian(model, readings, rows):
    """Condition all the states at once on the first `rows` rows."""
    powers = [
        [np.linalg.matrix_power(model.transition, max(t - s, 0)) * (s <= t) for s in range(STEPS)] for t in range(STEPS)
    ]
    prior = (
        np.block(powers) @ block_diag(model.start_covariance, *[model.state_noise] * (STEPS - 1)) @ np.block(powers).T
    )
    seen = (~np.isnan(readings) & (np.arange(STEPS) < rows)[:, None]).ravel()
    loadings = np.kron(np.eye(STEPS), model.loadings)[seen]
    spread = loadings @ prior @ loadings.T + np.diag(np.tile(model.reading_noise, STEPS)[seen])
    gain = np.linalg.solve(spread, loadings @ prior).T
    centred = (readings - model.offsets).ravel()[seen]
    covariance = (prior - gain @ loadings @ prior).reshape(STEPS, STATES, STEPS, STATES)
    return (gain @ centred).reshape(STEPS, STATES), covariance, (centred, spread)


@pytest.mark.parametrize("exact", [False, True], ids=["noisy", "singular Q, nearly exact readings"])
@pytest.mark.parametrize("seed", range(5))
def test_smoother_and_likelihood_equal_the_joint_gaussian(seed, exact):
    model, readings = random_case(seed, exact=exact)
    mean, covariance, (centred, spread) = joint_gaussian(model, readings, STEPS)
    found, t = posterior(model, readings), np.arange(STEPS)
    np.testing.assert_allclose(found.smoothed.mean, mean, atol=1e-7)
    np.testing.assert_allclose(found.smoothed.covariance, covariance[t, :, t], atol=1e-7)
    np.testing.assert_allclose(found.lagged, covariance[t[:-1], :, t[1:]], atol=1e-7)
    assert found.log_likelihood == pytest.approx(multivariate_normal(cov=spread).logpdf(centred))


@pytest.mark.parametrize("t", range(STEPS))
def test_filter_and_prediction_equal_the_joint_gaussian_of_the_rows_they_may_see(t):
    model, readings = random_case(0)
    found = posterior(model, readings)
    for moments, rows in [(found.predicted, t), (found.filtered, t + 1)]:
        mean, covariance, _ = joint_gaussian(model, readings, rows)
        np.testing.assert_allclose(moments.mean[t], mean[t], atol=1e-10)
        np.testing.assert_allclose(moments.covariance[t], covariance[t, :, t], atol=1e-10)
