"""Convex weights by least squares, on which both defaults build."""

import numpy as np
from scipy.optimize import nnls

from gapcast.arrays import Floats


def on_simplex(products: Floats, penalty: float, prior: Floats) -> Floats:
    """Minimise w'Pw + penalty |w - prior|^2 over w >= 0 that sum to one, where it is a pure quadratic form."""
    away = np.eye(len(prior)) - prior[:, None]
    # For a quadratic form w'Mw, the least |Rx|^2 + (sum x - 1)^2 over x >= 0 is a multiple of the simplex's optimum.
    values, vectors = np.linalg.eigh(products + penalty * away.T @ away)
    root = np.sqrt(np.maximum(values, 1e-9))[:, None] * vectors.T
    weights = nnls(np.vstack([root, np.ones(len(prior))]), np.append(np.zeros(len(prior)), 1), maxiter=1000)[0]
    return weights / weights.sum()
