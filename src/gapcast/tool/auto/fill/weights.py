"""Convex weights for the candidates, fitted to their held-out errors and varying with the depth into a gap."""

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.simplex import on_simplex

KNOTS = np.array([-1.0, 1, 3, 5, 7, 9, 11])  # log2 of the depth; weights are linear in between
NETWORK = "network"
# Only these state their own uncertainty, so only they are trusted deeper into a hole than anything held out.
MODELS = ("structural", "structural-log", "neighbours", NETWORK)
PRIOR = dict.fromkeys(MODELS, 1.0) | {"seasonal-profile": 1.0, "autoregression": 0.5}  # the rest must earn their place
PRIOR[NETWORK] = 10.0  # it has weighed the rest already, on the evidence of every station
# How firmly weights are held to their prior, in typical squared errors. Both were tuned on the development series.
OVERALL_PENALTY = 5000.0  # over the root of the count of errors: 500 for a hundred errors, and 50 for ten thousand
KNOT_PENALTY = 300.0
LEAST_MODEL_WEIGHT = 0.01  # so that some model is left to count in the deepest holes


def fit_weights(names: list[str], errors: Floats, depth: Floats, evidence: Floats) -> Floats:
    """A row of weights for each knot. Thin evidence leaves them near the overall weights, and those near the prior."""
    prior = np.array([PRIOR.get(name, 1e-12) for name in names])
    # The fewer the errors, the less their ranking of the candidates is believed.
    overall = _drawn_toward(errors, evidence, prior / prior.sum(), OVERALL_PENALTY / np.sqrt(len(errors)))
    beyond = (overall + LEAST_MODEL_WEIGHT) * [1 if name in MODELS else 1e-12 for name in names]
    rows = []
    for knot, share in zip(KNOTS, weights_at(np.eye(len(KNOTS)), depth).T, strict=True):
        if share.any():
            rows.append(_drawn_toward(errors, evidence * share, overall, KNOT_PENALTY))
        else:
            rows.append(beyond / beyond.sum() if 2**knot > depth.max() else overall)
    return np.array(rows)


def weights_at(table: Floats, depth: Floats) -> Floats:
    position = np.log2(depth)
    return np.column_stack([np.interp(position, KNOTS, column) for column in table.T])


def unseen_errors(names: list[str], errors: Floats, depth: Floats, evidence: Floats, fold: Ints) -> Floats:
    """The combination's error on each held-out value, under weights fitted without that value's fold."""
    if len(names) == 1:
        return errors[:, 0]
    combined = np.empty(len(errors))
    for group in np.unique(fold % 3):
        out = fold % 3 == group
        table = fit_weights(names, errors[~out], depth[~out], evidence[~out])
        combined[out] = np.sum(errors[out] * weights_at(table, depth[out]), axis=1)
    return combined


def _drawn_toward(errors: Floats, evidence: Floats, prior: Floats, penalty: float) -> Floats:
    """Minimise the squared error plus `penalty` typical squared errors times the squared distance to `prior`."""
    moments = errors.T @ (errors * evidence[:, None]) / evidence.sum()
    moments = (moments + 1e-18) / (moments.diagonal().min() + 1e-18)
    return on_simplex(moments, penalty / evidence.sum(), prior)
