"""Convex weights that minimise the members' joint absolute error, drawn toward prior ones."""

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.simplex import on_simplex

PRIOR_WINDOWS = 10.0  # the prior weights count as much as this many independent past forecasts
FEW_ORIGINS = 50  # this many make a shortness of one
# A short past ranks the members by luck. With its shortness, the prior weights count more and the handicap grows.
SHORT_WINDOWS, SHORT_HANDICAP = 80.0, 2.0
HANDICAP = 35.0  # a later prior must beat the first by this share over the squared count of independent forecasts
LEAD_BAND = 0.7  # leads within about this distance on a log scale share their evidence


def fit_weights(errors: Floats, origins: Ints, leads: Ints, priors: Floats) -> Floats:
    """Weights by member and lead, from errors by member, origin and lead (NaN where there was no reading).

    `priors` has a set of weights in each row. Each lead starts from, and is drawn toward, the set that erred least.
    """
    known = ~np.isnan(errors[0])
    if not known.any():
        return np.repeat(priors[0][:, None], len(leads), axis=1)
    errors = np.nan_to_num(errors)
    errors = errors / (np.abs(errors).sum(axis=1).min(axis=0) / np.maximum(known.sum(axis=0), 1) + 1e-12)
    errors = np.clip(errors, -1e4, 1e4)  # beside an exact member, the others would swamp the arithmetic
    nearness = np.exp(-0.5 * (np.log(leads[:, None] / leads) / LEAD_BAND) ** 2) + 1e-9
    nearness /= (nearness @ known.sum(axis=0))[:, None]
    windows = independent_windows(origins, leads)
    short = shortness(origins)
    losses = nearness @ np.abs(np.tensordot(priors, errors, 1)).sum(axis=1).T
    losses[:, 1:] *= 1 + HANDICAP / windows[:, None] ** 2 + SHORT_HANDICAP * short**3
    starts = priors[np.argmin(losses, axis=1)]
    penalties = (PRIOR_WINDOWS + SHORT_WINDOWS * short**2) / windows
    weights = starts.T
    for _ in range(8):  # reweighted least squares
        misses = np.abs(np.einsum("mol,ml->ol", errors, weights))
        products = np.tensordot(nearness, np.einsum("mol,nol->lmn", errors / np.maximum(misses, 0.1), errors), 1)
        weights = on_simplex(products, penalties, starts).T
    return weights


def shortness(origins: Ints) -> float:
    return FEW_ORIGINS / len(origins)


def independent_windows(origins: Ints, leads: Ints) -> Floats:
    """Roughly how many unrelated errors the origins give at each lead: overlapping forecasts err together."""
    return 1 + np.minimum(np.diff(origins)[:, None] / np.maximum(leads / 2, 1), 1).sum(axis=0)
