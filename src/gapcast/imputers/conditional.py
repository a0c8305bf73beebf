"""The distribution of a Gaussian row's missing entries, given its observed ones.

With the precision P, and a centred row x whose missing part is m and whose observed part is o, x_m has the mean
-P_mm^-1 P_mo x_o and the covariance P_mm^-1. Each row needs its own factor P_mm = L L', so eight rows that miss equally
many entries are worked on at once, one in each lane of a vector.
"""

import numpy as np
from numpy.typing import NDArray

from gapcast.arrays import Floats, Ints, compiled
from gapcast.vectors import LANES, aligned_zeros, load, repeated, root, store

Places = NDArray[np.uint32]  # unsigned, which spares numba its test for a negative index


def condition(rows: Floats, precision: Floats, noise: Floats | None = None) -> tuple[Floats, Floats, float]:
    """The centred rows completed by their conditional means, the sum of P_mm^-1 and the sum of log det P_mm.

    Given standard normal `noise` like the rows, the missing entries are drawn instead, and the sums are left at zero.
    """
    completed = rows.copy()
    places, counts = _zero_holes(completed)
    pulls = completed @ -precision
    spread = np.zeros_like(precision)
    log_det = _condition(completed, places, counts, pulls, precision, noise, spread)
    return completed, spread + np.tril(spread, -1).T, log_det


@compiled
def _condition(
    completed: Floats,
    places: Places,
    counts: Ints,
    pulls: Floats,
    precision: Floats,
    noise: Floats | None,
    spread: Floats,
) -> float:
    width = len(precision)
    solved = aligned_zeros(width * LANES).reshape(width, LANES)
    factor = aligned_zeros(width * width * LANES).reshape(width, width, LANES)
    inverse = aligned_zeros(width * width * LANES).reshape(width, width, LANES)
    log_det = 0.0
    for count in range(1, width + 1):
        alike = np.flatnonzero(counts == count)
        for first in range(0, len(alike), LANES):
            batch = alike[first : first + LANES]
            for lane, row in enumerate(batch):
                for a in range(count):
                    solved[a, lane] = pulls[row, places[row, a]]
                    for b in range(a + 1):
                        factor[a, b, lane] = precision[places[row, a], places[row, b]]

            # x_m = L'^-1 (L^-1 pull + noise)
            _cholesky(factor, count)
            _solve_forward(factor, solved, count)
            if noise is not None:
                for lane, row in enumerate(batch):
                    for a in range(count):
                        solved[a, lane] += noise[row, a]
            _solve_backward(factor, solved, count)
            for lane, row in enumerate(batch):
                for a in range(count):
                    completed[row, places[row, a]] = solved[a, lane]

            if noise is None:
                _invert(factor, inverse, count)
                for lane, row in enumerate(batch):
                    for a in range(count):
                        log_det -= 2 * np.log(factor[a, a, lane])
                        for b in range(a + 1):
                            spread[places[row, a], places[row, b]] += inverse[a, b, lane]
    return log_det


@compiled
def _zero_holes(rows: Floats) -> tuple[Places, Ints]:
    """Set the NaNs to zero. Return each row's missing columns, at the start of a row of places, and their count."""
    places = np.empty(rows.shape, np.uint32)
    counts = np.empty(len(rows), np.int64)
    for row in range(len(rows)):
        count = 0
        for column in range(rows.shape[1]):
            missing = np.isnan(rows[row, column])
            rows[row, column] = 0.0 if missing else rows[row, column]
            places[row, count] = column  # overwritten next time, unless it is missing
            count += missing
        counts[row] = count
    return places, counts


@compiled
def _cholesky(factor: Floats, size: int) -> None:
    """Replace the lower triangles by L. The diagonal is stored as its reciprocal, to spare divisions."""
    for b in range(size):
        for a in range(b, size):
            rest = load(factor, (a, b))
            for k in range(b):
                rest -= load(factor, (a, k)) * load(factor, (b, k))
            store(factor, (a, b), 1 / root(rest) if a == b else rest * load(factor, (b, b)))


@compiled
def _solve_forward(factor: Floats, x: Floats, size: int) -> None:
    """Replace x by L^-1 x."""
    for a in range(size):
        rest = load(x, (a, 0))
        for k in range(a):
            rest -= load(factor, (a, k)) * load(x, (k, 0))
        store(x, (a, 0), rest * load(factor, (a, a)))


@compiled
def _solve_backward(factor: Floats, x: Floats, size: int) -> None:
    """Replace x by L'^-1 x."""
    for a in range(size - 1, -1, -1):
        rest = load(x, (a, 0))
        for k in range(a + 1, size):
            rest -= load(factor, (k, a)) * load(x, (k, 0))
        store(x, (a, 0), rest * load(factor, (a, a)))


@compiled
def _invert(factor: Floats, inverse: Floats, size: int) -> None:
    """Write (L L')^-1, from its last row up: L' times it is L^-1, which is zero above the diagonal."""
    for a in range(size - 1, -1, -1):
        reciprocal = load(factor, (a, a))
        for b in range(size - 1, a - 1, -1):
            rest = reciprocal if a == b else repeated(0.0)
            for k in range(a + 1, size):
                rest -= load(factor, (k, a)) * load(inverse, (b, k))
            store(inverse, (a, b), rest * reciprocal)
            store(inverse, (b, a), rest * reciprocal)
