"""The conditional mean of the missing values under an autoregression fitted by stochastic EM."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import lapack

from gapcast.arrays import Floats, Ints

LONGEST_ORDER = 24
ORDER_PENALTY = 4  # twice Akaike's, since filled values make a long filter look better than it is
PIECE = 2**15  # steps solved at once, which bounds the memory


def fit_autoregression(y: Floats, draft: Floats, *, rounds: int, rng: np.random.Generator) -> Floats:
    """The whitening filter (1, -a1, ..., -ap) of a centred series, starting from its fill `draft`."""
    readings = int(np.count_nonzero(~np.isnan(y)))
    longest = int(np.clip(readings // 8, 1, LONGEST_ORDER))
    missing = _inner_gaps(y, longest)
    sample, moments = draft.copy(), np.zeros((longest + 1, longest + 1))
    for done in range(rounds):
        windows = np.ascontiguousarray(sliding_window_view(sample, longest + 1))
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


def _best_order(moments: Floats, readings: int) -> tuple[Floats, float]:
    """The filter and noise variance of the order that an information criterion prefers, run both ways in time."""
    moments = (moments + moments[::-1, ::-1]) / 2
    moments = np.roll(moments, (-1, -1), axis=(0, 1)) + 1e-12 * (1 + moments[0, 0]) * np.eye(len(moments))
    root = np.linalg.cholesky(moments)
    variances = np.cumsum(root[-1, ::-1] ** 2)[::-1][1:]
    order = 1 + int(np.argmin(readings * np.log(variances) + ORDER_PENALTY * np.arange(len(variances))))
    slopes = np.linalg.solve(root[:order, :order].T, root[-1, :order])
    return np.concatenate([[1.0], -slopes]), float(variances[order - 1])


def _solve(values: Floats, missing: Ints, whitener: Floats, noise: Floats) -> Floats:
    """Minimise the squared filter output over the missing values: a banded system. With `noise`, draw from it."""
    order = len(whitener) - 1
    kernel = np.correlate(whitener, whitener, "full")
    known = values.copy()
    known[missing] = 0
    right_side = -np.convolve(known, kernel, "same")[missing]
    width = int((np.searchsorted(missing, missing + order, side="right") - np.arange(len(missing))).max())
    later = sliding_window_view(np.concatenate([missing, np.full(width - 1, missing[-1] + order + 1)]), width)
    band = np.append(kernel[order:], 0.0).take(later - missing[:, None], mode="clip").T
    band[0] *= 1 + 1e-13
    root, failed = lapack.dpbtrf(band, lower=1, overwrite_ab=1)
    if failed:
        raise np.linalg.LinAlgError("the autoregression does not determine the missing values")
    half = lapack.dtbtrs(root, right_side, uplo="L")[0]
    return lapack.dtbtrs(root, half + noise, uplo="L", trans="T")[0]
