"""An MLP and an RBF network of one input in [-1, 1], fitted to convergence by weighted least squares.

Each minimises sum w_i (y_i - f(x_i))^2 + DECAY |output weights|^2. The MLP adds tether |hidden weights - start|^2, the
start spreading its units evenly. That keeps the units apart, where decay towards zero would merge them, so the minimum
is isolated and a fit does not hinge on rounding errors. y should be standardised.
"""

import numpy as np

from gapcast.arrays import Floats, compiled

DECAY = 0.01
MAX_STEPS = 2000


class RBF:
    """Gaussian units at fixed, even centres, each as wide as 1.5 spacings, under a linear output."""

    def __init__(self, units: int) -> None:
        self.centres = np.linspace(-1, 1, units)
        self.parameters = np.zeros(units + 1)

    def refit(self, x: Floats, y: Floats, weights: Floats) -> Floats:
        """Solve for the output weights and return the residuals."""
        design = self._design(x)
        decay = np.diag(np.append(np.full(len(self.centres), DECAY), 0))
        self.parameters[:] = np.linalg.solve(design.T * weights @ design + decay, design.T @ (weights * y))
        return y - design @ self.parameters

    def __call__(self, x: Floats) -> Floats:
        return self._design(x) @ self.parameters

    def _design(self, x: Floats) -> Floats:
        width = 1.5 * (self.centres[1] - self.centres[0])
        return np.column_stack([np.exp(-0.5 * ((x[:, None] - self.centres) / width) ** 2), np.ones(len(x))])


class MLP:
    """One layer of tanh units under a linear output. Parameters: each unit's slope, bias and output weight; a bias."""

    def __init__(self, units: int) -> None:
        slopes = np.full(units, units / 2)
        middles = (2 * np.arange(units) + 1) / units - 1
        self.start = np.append(np.column_stack([slopes, -slopes * middles, np.zeros(units)]), 0.0)
        self.parameters = self.start

    def refit(self, x: Floats, y: Floats, weights: Floats) -> Floats:
        """Descend from the present parameters by damped Newton steps and return the residuals."""
        self.parameters = _descend(self.parameters, self.start, x, y, weights, self.tether(x, y, weights))
        return y - self(x)

    def tether(self, x: Floats, y: Floats, weights: Floats) -> float:
        """1, or more if the units as they start leave large residuals, whose pull would make the descent chaotic."""
        slopes, biases, _ = self.start[:-1].reshape(-1, 3).T
        root = np.sqrt(weights)
        design = np.column_stack([np.tanh(x[:, None] * slopes + biases), np.ones(len(x))]) * root[:, None]
        residuals = root * y - design @ np.linalg.lstsq(design, root * y)[0]
        return max(1.0, float(np.mean(residuals**2)) ** 2)

    def __call__(self, x: Floats) -> Floats:
        slopes, biases, outputs = self.parameters[:-1].reshape(-1, 3).T
        return np.tanh(x[:, None] * slopes + biases) @ outputs + self.parameters[-1]


@compiled
def _descend(parameters: Floats, start: Floats, x: Floats, y: Floats, weights: Floats, tether: float) -> Floats:
    """Levenberg-Marquardt steps, which follow the slope steadily; then Newton's, which finish fast near a minimum."""
    loss, gradient, outer, bends = mlp_objective(parameters, start, x, y, weights, tether)
    damping = 0.0
    for _ in range(MAX_STEPS):
        step = _solve(outer + bends, gradient, damping)
        if np.isnan(step[0]):
            step = _solve(outer, gradient, damping)
        trial = parameters - step
        # A gain this small is lost in the loss's rounding, but the step is still right: take it untested.
        if np.dot(step, gradient) <= 1e-12 * loss:
            return trial
        reached = mlp_objective(trial, start, x, y, weights, tether)
        if reached[0] < loss:
            parameters, damping = trial, damping / 4
            loss, gradient, outer, bends = reached
        else:
            damping = max(4 * damping, DECAY)
    return parameters


@compiled
def _solve(hessian: Floats, gradient: Floats, damping: float) -> Floats:
    """Solve (H + damping I) step = gradient from H's upper triangle; NaN unless that is positive definite."""
    size = len(gradient)
    matrix, step = hessian.copy(), gradient.copy()
    for i in range(size):
        matrix[i, i] += damping
        if matrix[i, i] <= 0:
            return np.full(size, np.nan)
        for j in range(i + 1, size):
            factor = matrix[i, j] / matrix[i, i]
            step[j] -= factor * step[i]
            for k in range(j, size):
                matrix[j, k] -= factor * matrix[i, k]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            step[i] -= matrix[i, j] * step[j]
        step[i] /= matrix[i, i]
    return step


@compiled
def mlp_objective(
    parameters: Floats, start: Floats, x: Floats, y: Floats, weights: Floats, tether: float
) -> tuple[float, Floats, Floats, Floats]:
    """Half the penalised loss, its gradient, and its Hessian as the Gauss-Newton part and the rest (upper triangle)."""
    size = len(parameters)
    loss, gradient, bends = 0.0, np.zeros(size), np.zeros((size, size))
    jacobian = np.ones((len(x), size))
    for i in range(len(x)):
        row = jacobian[i]
        error = parameters[-1] - y[i]
        for u in range(0, size - 1, 3):
            activity = 1 - 2 / (1 + np.exp(2 * (parameters[u] * x[i] + parameters[u + 1])))  # tanh, but faster
            row[u + 1] = parameters[u + 2] * (1 - activity * activity)
            row[u] = row[u + 1] * x[i]
            row[u + 2] = activity
            error += parameters[u + 2] * activity
        pull = weights[i] * error
        loss += pull * error / 2
        for u in range(0, size - 1, 3):
            bend = -2 * pull * row[u + 2] * row[u + 1]
            slope = pull * (1 - row[u + 2] * row[u + 2])
            bends[u, u] += bend * x[i] * x[i]
            bends[u, u + 1] += bend * x[i]
            bends[u + 1, u + 1] += bend
            bends[u, u + 2] += slope * x[i]
            bends[u + 1, u + 2] += slope
        root = np.sqrt(weights[i])
        for j in range(size):
            gradient[j] += pull * row[j]
            row[j] *= root
    outer = np.dot(jacobian.T, jacobian)
    for j in range(size - 1):
        stiffness = DECAY if j % 3 == 2 else tether
        loss += stiffness * (parameters[j] - start[j]) ** 2 / 2
        gradient[j] += stiffness * (parameters[j] - start[j])
        outer[j, j] += stiffness
    return loss, gradient, outer, bends
