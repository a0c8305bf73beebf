"""Convex weights that minimise the members' joint absolute error, drawn toward the usual ones."""

import numpy as np
from scipy.optimize import nnls

from gapcast.arrays import Floats, Ints

PRIOR_WINDOWS = 5.0  # the usual weights count as much as this many independent past forecasts
HALF_LIFE = 0.5  # of an origin's say, as a share of the origins
LEAD_BAND = 0.7  # leads within about this distance on a log scale share their evidence


def fit_weights(errors: Floats, origins: Ints, leads: Ints, usual: Floats) -> Floats:
    """Weights by member and lead, from errors by member, origin and lead (NaN where there was no reading)."""
    known = ~np.isnan(errors[0])
    usual = usual / usual.sum() if usual.any() else np.full(len(usual), 1 / len(usual))
    weights = np.repeat(usual[:, None], len(leads), axis=1)
    if not known.any():
        return weights
    errors = np.nan_to_num(errors)
    errors = errors / (np.abs(errors).sum(axis=1).min(axis=0) / np.maximum(known.sum(axis=0), 1) + 1e-12)
    say = known * recency(len(origins))[:, None]
    nearness = np.exp(-0.5 * (np.log(leads[:, None] / leads) / LEAD_BAND) ** 2) + 1e-9
    pull = PRIOR_WINDOWS / independent_windows(origins, leads)
    for _ in range(6):  # reweighted least squares
        misses = np.abs(np.einsum("mol,ml->ol", errors, weights))
        products = np.einsum("mol,nol->lmn", errors * (say / np.maximum(misses, 0.1)), errors)
        products = np.tensordot(nearness / (nearness @ say.sum(axis=0))[:, None], products, 1)
        weights = np.column_stack([_on_simplex(*each, usual) for each in zip(products, pull, strict=True)])
    return weights


def recency(count: int) -> Floats:
    return 0.5 ** (np.arange(count)[::-1] / count / HALF_LIFE)


def independent_windows(origins: Ints, leads: Ints) -> Floats:
    """Roughly how many unrelated errors the origins give at each lead: overlapping forecasts err together."""
    return 1 + np.minimum(np.diff(origins)[:, None] / np.maximum(leads / 2, 1), 1).sum(axis=0)


def _on_simplex(products: Floats, pull: float, usual: Floats) -> Floats:
    """Minimise w'Pw + pull |w - usual|^2 over w >= 0 that sum to one.

    On the simplex this is a pure quadratic form, whose minimiser is the rescaled solution of a non-negative fit.
    """
    away = np.eye(len(usual)) - usual[:, None]
    values, vectors = np.linalg.eigh(products + pull * away.T @ away)
    root = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T
    weights = nnls(np.vstack([root, np.ones(len(usual))]), np.append(np.zeros(len(usual)), 1))[0]
    return weights / weights.sum()
