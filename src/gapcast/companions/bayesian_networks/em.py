"""Expectation-maximisation for a state-space model in which a graph fixes the zeros of A, Q and C."""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Bools, Floats
from gapcast.companions.bayesian_networks.indicator_smoother import Posterior, StateSpace, posterior

# Of a standardised reading's variance. It keeps the likelihood bounded where one column copies another.
LEAST_NOISE = 1e-8


class Structure(NamedTuple):
    """The entries that EM may change; the others keep their starting values.

    With several lags the state stacks x_t, x_{t-1}, ...; `transition` and `state_noise` cover the rows of x_t alone.
    `state_noise` must be made of blocks, since only then is masking a covariance its maximum-likelihood estimate.
    """

    transition: Bools
    state_noise: Bools
    loadings: Bools


def fit_by_em(
    model: StateSpace, free: Structure, readings: Floats, *, max_iter: int, tol: float
) -> tuple[StateSpace, Floats]:
    """Improve `model` until a round gains under `tol` of log-likelihood a reading. Also gives each round's value."""
    least_gain = tol * np.count_nonzero(~np.isnan(readings))
    states = posterior(model, readings)
    history = [states.log_likelihood]
    for _ in range(max_iter):
        model = _refit_readings(_refit_dynamics(model, free, states), free, states, readings)
        states = posterior(model, readings)
        history.append(states.log_likelihood)
        if history[-1] - history[-2] < least_gain:
            break
    return model, np.array(history)


def _refit_dynamics(model: StateSpace, free: Structure, states: Posterior) -> StateSpace:
    """A given Q by generalised least squares, then Q given A. Neither step can lower the likelihood."""
    count = len(free.state_noise)
    mean, covariance = states.smoothed
    before = covariance[:-1].sum(axis=0) + mean[:-1].T @ mean[:-1]
    after = (covariance[1:].sum(axis=0) + mean[1:].T @ mean[1:])[:count, :count]
    across = (states.lagged.sum(axis=0).T + mean[1:].T @ mean[:-1])[:count]

    precision = np.linalg.inv(model.state_noise[:count, :count])
    rows, columns = np.nonzero(free.transition)
    normal = precision[np.ix_(rows, rows)] * before[np.ix_(columns, columns)]
    transition, state_noise = model.transition.copy(), model.state_noise.copy()
    transition[rows, columns] = np.linalg.solve(normal, (precision @ across)[rows, columns])

    top = transition[:count]
    scatter = (after - top @ across.T - across @ top.T + top @ before @ top.T) / (len(mean) - 1)
    spectrum, axes = np.linalg.eigh(scatter * free.state_noise)
    state_noise[:count, :count] = (axes * np.maximum(spectrum, LEAST_NOISE)) @ axes.T * free.state_noise
    return model._replace(transition=transition, state_noise=state_noise)


def _refit_readings(model: StateSpace, free: Structure, states: Posterior, readings: Floats) -> StateSpace:
    """Regress each column on its parents and a constant, over the rows where it was read."""
    mean, covariance = states.smoothed
    seen = ~np.isnan(readings)
    spreads = np.tensordot(seen.T.astype(float), covariance, axes=1)
    regressors = np.column_stack([mean, np.ones(len(mean))])
    coefficients = np.column_stack([model.loadings, model.offsets])
    noise = np.empty(len(coefficients))
    for k, row in enumerate(coefficients):
        x, y = regressors[seen[:, k]], readings[seen[:, k], k]
        moment = x.T @ x
        moment[:-1, :-1] += spreads[k]
        loose = np.append(free.loadings[k], True)
        row[loose] += np.linalg.solve(moment[loose][:, loose], (x.T @ y - moment @ row)[loose])
        noise[k] = (np.sum((y - x @ row) ** 2) + row[:-1] @ spreads[k] @ row[:-1]) / len(y)
    return model._replace(
        loadings=coefficients[:, :-1], offsets=coefficients[:, -1], reading_noise=np.maximum(noise, LEAST_NOISE)
    )
