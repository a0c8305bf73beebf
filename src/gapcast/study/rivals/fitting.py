"""Maximum likelihood that ends at the same fit on every processor, and the choice among fits."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from gapcast.arrays import Floats

STRIDE = 0.5
FARTHEST = 100  # an exact fit would draw an autoregression on to a unit root, where its filter cannot start
CLOSE_ENOUGH = 0.02  # in log likelihood, where a parameter's standard error is worth 0.5


def climb(log_likelihood: Callable[[Floats], float], start: Floats) -> tuple[Floats, float]:
    """The peak and its height.

    Slopes by finite differences magnify rounding errors, until two processors end at different fits. The Nelder-Mead
    search only asks which of its points is higher, so it takes the same path on both.
    """
    if not len(start):
        return start, log_likelihood(start)
    corners = np.vstack([start, start + STRIDE * np.eye(len(start))])
    options = {"initial_simplex": corners, "fatol": CLOSE_ENOUGH, "xatol": np.inf}
    bounds = [(-FARTHEST, FARTHEST)] * len(start)
    found = minimize(lambda point: -log_likelihood(point), start, method="Nelder-Mead", bounds=bounds, options=options)
    return found.x, -found.fun


def aicc(log_likelihood: float, parameters: int, readings: int) -> float:
    """Akaike's information criterion, corrected for small samples. The errors' variance is one more parameter."""
    count = parameters + 1
    spare = readings - count - 1
    return -2 * log_likelihood + 2 * count * readings / spare if spare > 0 else np.inf
