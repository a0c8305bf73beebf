"""Convex weights by least squares, on which both defaults build."""

import numpy as np
from scipy.optimize import nnls

from gapcast.arrays import Floats


def on_simplex(products: Floats, penalty: float | Floats, prior: Floats) -> Floats:
    """Minimise w'Pw + penalty |w - prior|^2 over w >= 0 that sum to one, where it is a pure quadratic form.

    Several such problems may be stacked along a first axis.
    """
    size = prior.shape[-1]
    away = np.eye(size) - prior[..., None]
    # For a quadratic form w'Mw, the least |Rx|^2 + (sum x - 1)^2 over x >= 0 is a multiple of the simplex's optimum.
    values, vectors = np.linalg.eigh(products + np.asarray(penalty)[..., None, None] * away.swapaxes(-1, -2) @ away)
    roots = np.sqrt(np.maximum(values, 1e-9))[..., None] * vectors.swapaxes(-1, -2)
    designs, target = np.insert(roots.reshape(-1, size, size), size, 1, axis=1), np.eye(size + 1)[-1]
    weights = np.reshape([nnls(design, target, maxiter=1000)[0] for design in designs], prior.shape)
    return weights / weights.sum(axis=-1, keepdims=True)
