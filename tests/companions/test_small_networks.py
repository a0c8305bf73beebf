import numpy as np
from scipy.optimize import approx_fprime, least_squares
from sklearn.linear_model import Ridge

from gapcast.companions.trends.small_networks import DECAY, MLP, RBF, mlp_objective

rng = np.random.default_rng(0)
X = np.linspace(-1, 1, 60)
Y, WEIGHTS = np.sin(3 * X) + 0.3 * rng.normal(size=60), rng.uniform(0, 2, 60)


def test_rbf_equals_weighted_ridge_regression_on_gaussian_bumps():
    bumps = np.exp(-((X[:, None] - np.linspace(-1, 1, 5)) ** 2) / (2 * 0.75**2))
    expected = Ridge(alpha=DECAY).fit(bumps, Y, sample_weight=WEIGHTS).predict(bumps)
    np.testing.assert_allclose(Y - RBF(5).refit(X, Y, WEIGHTS), expected, atol=1e-9)


def test_mlp_derivatives_equal_finite_differences():
    start = MLP(3).start
    point = start + np.random.default_rng(1).normal(size=10)
    _, gradient, outer, bends = mlp_objective(point, start, X, Y, WEIGHTS, 3.0)
    slopes, curvatures = (
        approx_fprime(point, lambda p, k=k: mlp_objective(p, start, X, Y, WEIGHTS, 3.0)[k]) for k in (0, 1)
    )
    np.testing.assert_allclose(gradient, slopes, atol=1e-4)
    np.testing.assert_allclose(np.triu(outer + bends), np.triu(curvatures), atol=1e-4)


def test_mlp_reaches_the_minimum_that_a_general_solver_finds():
    network = MLP(3)

    def errors(p):
        fitted = np.tanh(np.outer(X, p[0:9:3]) + p[1:9:3]) @ p[2:9:3] + p[9]
        penalty = np.sqrt([1, 1, DECAY] * 3 + [0]) * (p - network.start)
        return np.append(np.sqrt(WEIGHTS) * (fitted - Y), penalty)

    network.refit(X, Y, WEIGHTS)
    best = least_squares(errors, network.start, "3-point", ftol=1e-15, xtol=1e-15, gtol=1e-15).x
    np.testing.assert_allclose(network.parameters, best, atol=1e-5)
