"""Convex weights for the candidates, fitted to their held-out errors and varying with the depth into a gap."""

import numpy as np
from scipy.optimize import nnls

from gapcast.arrays import Floats, Ints

KNOTS = np.array([-1.0, 1, 3, 5, 7, 9, 11])  # log2 of the depth; weights are linear in between
# Only these state their own uncertainty, so only they are trusted deeper into a hole than anything held out.
MODELS = ("structural", "structural-log", "neighbours", "neighbours-log")
PRIOR = dict.fromkeys(MODELS, 1.0) | {"seasonal-profile": 1.0, "autoregression": 0.5}  # the rest must earn their place


def fit_weights(names: list[str], errors: Floats, depth: Floats, evidence: Floats) -> Floats:
    """A row of weights for each knot. Thin evidence leaves them near the overall weights, and those near the prior."""
    prior = np.array([PRIOR.get(name, 1e-12) for name in names])
    # The fewer the errors, the less their ranking of the candidates is believed.
    overall = _drawn_toward(errors, evidence, prior / prior.sum(), 5000 / np.sqrt(len(errors)))
    beyond = (overall + 0.01) * [1 if name in MODELS else 1e-12 for name in names]
    rows = []
    for knot, share in zip(KNOTS, weights_at(np.eye(len(KNOTS)), depth).T, strict=True):
        if share.any():
            rows.append(_drawn_toward(errors, evidence * share, overall, 300))
        else:
            rows.append(beyond / beyond.sum() if 2**knot > depth.max() else overall)
    return np.array(rows)


def weights_at(table: Floats, depth: Floats) -> Floats:
    position = np.log2(depth)
    return np.column_stack([np.interp(position, KNOTS, column) for column in table.T])


def unseen_errors(names: list[str], errors: Floats, depth: Floats, evidence: Floats, fold: Ints) -> Floats:
    """The combination's error on each held-out value, under weights fitted without that value's fold."""
    combined = np.empty(len(errors))
    for group in np.unique(fold % 3):
        out = fold % 3 == group
        table = fit_weights(names, errors[~out], depth[~out], evidence[~out])
        combined[out] = np.sum(errors[out] * weights_at(table, depth[out]), axis=1)
    return combined


def _drawn_toward(errors: Floats, evidence: Floats, prior: Floats, pull: float) -> Floats:
    """Minimise the weighted squared error plus `pull` typical squared errors times the squared distance to `prior`."""
    moments = errors.T @ (errors * evidence[:, None]) / evidence.sum()
    moments = (moments + 1e-18) / (moments.diagonal().min() + 1e-18)
    return on_simplex(moments, pull / evidence.sum(), prior)


def on_simplex(products: Floats, pull: float, prior: Floats) -> Floats:
    """Minimise w'Pw + pull |w - prior|^2 over w >= 0 that sum to one, where it is a pure quadratic form."""
    away = np.eye(len(prior)) - prior[:, None]
    # For a quadratic form w'Mw, the least |Rx|^2 + (sum x - 1)^2 over x >= 0 is a multiple of the simplex's optimum.
    values, vectors = np.linalg.eigh(products + pull * away.T @ away)
    root = np.sqrt(np.maximum(values, 1e-9))[:, None] * vectors.T
    weights = nnls(np.vstack([root, np.ones(len(prior))]), np.append(np.zeros(len(prior)), 1), maxiter=1000)[0]
    return weights / weights.sum()
