"""The conditional mean of the missing values under an autoregression fitted by stochastic EM."""

import numpy as np
from scipy.linalg import lapack

from gapcast.arrays import Floats, Ints, compiled

LONGEST_ORDER = 24
ORDER_PENALTY = 4  # twice Akaike's, since filled values make a long filter look better than it is
PIECE = 2**15  # steps solved at once, which bounds the memory


def fit_autoregression(y: Floats, draft: Floats, *, rounds: int, rng: np.random.Generator) -> Floats:
    """The whitening filter (1, -a1, ..., -ap) of a centred series, starting from its fill `draft`."""
    readings = int(np.count_nonzero(~np.isnan(y)))
    longest = int(np.clip(readings // 8, 1, LONGEST_ORDER))
    missing = _inner_gaps(y, longest)
    sample, moments = draft.copy(), np.zeros((longest + 1, longest + 1))
    steps = np.arange(len(y) - longest)[:, None] + np.arange(longest + 1)
    for done in range(rounds):
        windows = sample.take(steps)
        # The later rounds are averaged, to quieten the noise of the draws.
        moments += (windows.T @ windows / len(windows) - moments) / max(1, done + 1 - 2 * rounds // 3)
        whitener, variance = _best_order(moments, readings)
        if not len(missing):
            break
        sample[missing] = _solve(sample, missing, whitener, np.sqrt(variance) * rng.standard_normal(len(missing)))
    return whitener


def conditional_mean(y: Floats, draft: Floats, whitener: Floats) -> Floats:
    """`y` filled. Gaps at the ends, and values within the filter's length of them, keep those of `draft`."""
    filled = draft.copy()
    for first in range(0, len(y), PIECE):
        piece = slice(first, first + PIECE)
        missing = _inner_gaps(y[piece], len(whitener) - 1)
        if len(missing):
            filled[first + missing] = _solve(draft[piece], missing, whitener, np.zeros(len(missing)))
    return filled


def _inner_gaps(y: Floats, order: int) -> Ints:
    missing, seen = np.flatnonzero(np.isnan(y)), np.flatnonzero(~np.isnan(y))
    if not len(seen):
        return seen
    return missing[(missing >= max(order, seen[0])) & (missing < min(len(y) - order, seen[-1]))]


@compiled
def _best_order(moments: Floats, readings: int) -> tuple[Floats, float]:
    """The filter and noise variance of the order that an information criterion prefers, run both ways in time."""
    size = len(moments)
    swept = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            swept[i, j] = (moments[i, j] + moments[size - 1 - i, size - 1 - j]) / 2
        swept[i, i] += 1e-12 * (1 + moments[0, 0])
    whitener, least, order, variance = np.ones(size), np.inf, 1, np.nan
    for lag in range(1, size):  # Gauss-Jordan: each lag swept out leaves the regression on the lags so far
        for i in range(size):
            factor = swept[i, lag] / swept[lag, lag] if i != lag else 0.0
            for j in range(size):
                swept[i, j] -= factor * swept[lag, j]
        criterion = readings * np.log(swept[0, 0]) + ORDER_PENALTY * lag
        if criterion < least:
            least, order, variance = criterion, lag, swept[0, 0]
            for i in range(1, lag + 1):
                whitener[i] = -swept[i, 0] / swept[i, i]
    return whitener[: order + 1], variance


def _solve(values: Floats, missing: Ints, whitener: Floats, noise: Floats) -> Floats:
    """Minimise the squared filter output over the missing values: a banded system. With `noise`, draw from it."""
    band, right_side = _normal_equations(values, missing, np.correlate(whitener, whitener, "full")[len(whitener) - 1 :])
    root, failed = lapack.dpbtrf(band.T, lower=1, overwrite_ab=1)
    if failed:
        raise np.linalg.LinAlgError("the autoregression does not determine the missing values")
    half = lapack.dtbtrs(root, right_side, uplo="L")[0]
    return lapack.dtbtrs(root, half + noise, uplo="L", trans="T")[0]


@compiled
def _normal_equations(values: Floats, missing: Ints, kernel: Floats) -> tuple[Floats, Floats]:
    """For each missing value, its coupling to itself and to those after it, and the pull of the readings."""
    band, right_side = np.zeros((len(missing), len(kernel))), np.zeros(len(missing))
    known = values.copy()
    for t in missing:
        known[t] = 0.0
    for row in range(len(missing)):
        t = missing[row]
        band[row, 0] = kernel[0] * (1 + 1e-13)
        for k in range(1, len(kernel)):
            right_side[row] -= kernel[k] * (known[t - k] + known[t + k])
            if row + k < len(missing) and missing[row + k] - t < len(kernel):
                band[row, k] = kernel[missing[row + k] - t]
    return band, right_side
