"""Draw the errors of the Kalman smoother, which move together inside a gap.

This is de Jong and Shephard's simulation smoother, for the missing values alone. Going back in time, each error is
drawn given the readings and the errors after it. With F the variance of the one-step prediction and k = P z:

    C = F - k' N k,    error = k' r + sqrt(C) noise,    v = z - N k,    r += v noise / sqrt(C),    N += v v' / C
"""

import numpy as np

from gapcast.arrays import Floats, compiled
from gapcast.tool.auto.fill.multiscale_smoother import JITTER, Gains, System, filtered

LEAST_SHARE = 1e-7  # of F, for C: in a very smooth series, rounding error swamps anything less


def simulate_errors(y: Floats, system: System, noise: Floats) -> Floats:
    """Turn standard normal `noise`, a row for each missing value and a column for each draw, into errors."""
    _, path, blocks = filtered(y, system)
    size, errors = len(system.decay), noise.copy()
    r, information, row = np.zeros((size, noise.shape[1])), np.zeros((size, size)), len(noise)
    for first, gains in blocks:
        row = _draw_back(y, first, system.decay, gains, path.variance, r, information, errors, row)
    return errors


@compiled
def _draw_back(
    y: Floats,
    first: int,
    decay: Floats,
    gains: Gains,
    variances: Floats,
    r: Floats,
    information: Floats,
    errors: Floats,
    row: int,
) -> int:
    """One block. The rows of `errors` before `row` still hold noise; returns how many do so afterwards."""
    size, draws = r.shape
    v, foretold, pull = np.empty(size), np.empty(draws), np.empty(draws)
    for t in range(min(first + len(gains.loadings), len(y)) - 1, first - 1, -1):
        z, k, variance = gains.loadings[t - first], gains.covariances[t - first], variances[t]
        foretold[:], v[:] = 0.0, 0.0
        for i in range(size):
            d, load = decay[i], k[i]
            for draw in range(draws):
                r[i, draw] *= d
                foretold[draw] += load * r[i, draw]
            for j in range(size):
                information[i, j] *= d * decay[j]
                v[j] += load * information[i, j]
        explained = 0.0
        for j in range(size):
            explained += k[j] * v[j]
        if np.isnan(y[t]):
            row, deviation = row - 1, np.sqrt(max(variance - explained, LEAST_SHARE * variance, JITTER))
            for draw in range(draws):
                pull[draw] = errors[row, draw]
                errors[row, draw] = foretold[draw] + deviation * pull[draw]
            for j in range(size):
                v[j] = (z[j] - v[j]) / deviation
            for i in range(size):
                load = v[i]
                for draw in range(draws):
                    r[i, draw] += load * pull[draw]
                for j in range(size):
                    information[i, j] += load * v[j]
        else:
            for j in range(size):
                v[j] = (v[j] - (1 + explained / variance) / 2 * z[j]) / variance
            for i in range(size):
                zi, vi, load = z[i], v[i], z[i] / variance
                for draw in range(draws):
                    r[i, draw] -= load * foretold[draw]
                for j in range(size):
                    information[i, j] -= zi * v[j] + vi * z[j]
    return row
