"""Regularised EM (Schneider 2001): EM whose regressions are ridges, each tuned by generalised cross-validation."""

import numpy as np

from gapcast.arrays import Bools, Floats, Ints, Seed, compiled
from gapcast.imputers.em import Fits, Gaussian, fill_by_gaussian, moments

# The values of h^2 tried. Near its minimum the GCV function is too flat for a finer search to matter.
RIDGES = np.logspace(-7, 3, 81)


def regem(y: Floats, *, seed: Seed = 0, width: int = 12, shared_fits: Fits | None = None) -> Floats:
    """Regularised EM with average selection."""
    return fill_by_gaussian(y, fit_rows, width=width, shared_fits=shared_fits)


def regem_random(
    y: Floats, *, seed: Seed = 0, width: int = 12, drawn: bool = False, shared_fits: Fits | None = None
) -> Floats:
    """Regularised EM with random selection; `drawn` as in `em_random`."""
    rng = np.random.default_rng(seed)
    return fill_by_gaussian(y, fit_rows, width=width, pick=rng, drawn=drawn, shared_fits=shared_fits)


def fit_rows(rows: Floats, start: Floats, *, tolerance: float = 0.01, rounds: int = 30) -> tuple[Floats, Gaussian]:
    """The completed rows and their model, once the estimates change by less than `tolerance` of their own size."""
    holes = np.isnan(rows)
    as_bytes = holes.view(f"V{holes.shape[1]}").ravel()  # a row as one item sorts far faster
    _, examples, pattern_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    patterns = holes[examples]
    completed, spread = start, np.zeros((rows.shape[1],) * 2)
    for _ in range(rounds):
        mean, covariance = moments(completed, spread)
        scale = np.sqrt(np.diag(covariance))
        scales = np.outer(scale, scale)
        estimates = (rows - mean) / scale
        spread = scales * _regress(estimates, covariance / scales, patterns, pattern_of, RIDGES)
        previous = completed
        completed = np.where(holes, mean + scale * estimates, rows)
        change = np.linalg.norm((completed - previous)[holes])
        if change <= tolerance * np.linalg.norm((previous - mean)[holes]):
            break
    return completed, moments(completed, spread)


@compiled
def _regress(rows: Floats, correlation: Floats, patterns: Bools, pattern_of: Ints, ridges: Floats) -> Floats:
    """Fill the standardised rows in place and return the sum of their residual covariances."""
    width = rows.shape[1]
    coefficients = np.zeros((len(patterns), width, width))
    residuals = np.zeros((len(patterns), width, width))
    for p in range(len(patterns)):
        if patterns[p].any():
            ridge_regression(correlation, patterns[p], len(rows), ridges, coefficients[p], residuals[p])
    spread = np.zeros((width, width))
    for r in range(len(rows)):
        p = pattern_of[r]
        for m in range(width):
            if patterns[p, m]:
                rows[r, m] = 0.0
                for j in range(width):
                    spread[m, j] += residuals[p, m, j]
                    if not patterns[p, j]:
                        rows[r, m] += coefficients[p, m, j] * rows[r, j]
    return spread


@compiled
def ridge_regression(
    correlation: Floats, holes: Bools, count: int, ridges: Floats, coefficients: Floats, residual: Floats
) -> None:
    """Add B' = C_ma (C_aa + h^2 I)^-1 and the residual covariance to the two zeroed, full-width outputs.

    With eigenvalues d of C_aa and g = h^2 / (d + h^2), h minimises trace(residual) / (count - 1 - rank + sum g)^2.
    """
    seen, lost = np.flatnonzero(~holes), np.flatnonzero(holes)
    rank = len(seen)
    block = np.empty((rank, rank))
    for i in range(rank):
        for j in range(rank):
            block[i, j] = correlation[seen[i], seen[j]]
    d, vectors = np.linalg.eigh(block)
    loadings, explained = np.zeros((rank, len(lost))), np.zeros(rank)
    for k in range(rank):
        for m in range(len(lost)):
            for i in range(rank):
                loadings[k, m] += vectors[i, k] * correlation[seen[i], lost[m]]
            explained[k] += loadings[k, m] ** 2 / d[k]

    ridge, least = ridges[0], np.inf
    for candidate in ridges:
        trace, freedom = float(len(lost)), count - 1.0 - rank
        for k in range(rank):
            g = candidate / (d[k] + candidate)
            trace -= (1 - g * g) * explained[k]
            freedom += g
        if trace / freedom**2 < least:
            ridge, least = candidate, trace / freedom**2

    for m in range(len(lost)):
        for other in lost:
            residual[lost[m], other] = correlation[lost[m], other]
        for k in range(rank):
            kept = (1 - (ridge / (d[k] + ridge)) ** 2) / d[k]
            for i in range(rank):
                coefficients[lost[m], seen[i]] += vectors[i, k] * loadings[k, m] / (d[k] + ridge)
            for j in range(len(lost)):
                residual[lost[m], lost[j]] -= kept * loadings[k, m] * loadings[k, j]
