"""The cubic smoothing spline, by Reinsch's algorithm, with its penalty by generalised cross-validation (GCV).

scipy's own search for the penalty is local, and on Mackey-Glass stops at a minimum that smooths the signal away.
"""

import numpy as np

from gapcast.arrays import Floats, Seed, compiled
from gapcast.imputers.spline import spline

PENALTIES = np.logspace(-4, 8, 97)  # time is in steps: from all but interpolation to a kernel 100 steps wide
FEWEST_READINGS = 5


def smoothing_spline(y: Floats, *, seed: Seed = 0) -> Floats:
    """Fill from the f that minimises sum (y - f)^2 + penalty * integral f''^2; the readings stay as they are."""
    seen = ~np.isnan(y)
    if seen.sum() < FEWEST_READINGS:
        return spline(y)
    times, readings = np.flatnonzero(seen).astype(float), y[seen]
    penalty = min(PENALTIES, key=lambda penalty: smooth(times, readings, penalty)[1])
    smoothed = y.copy()
    smoothed[seen] = smooth(times, readings, penalty)[0]
    return np.where(seen, y, spline(smoothed))


@compiled
def smooth(times: Floats, y: Floats, penalty: float) -> tuple[Floats, float]:
    """The fitted values S y, and GCV = n |y - S y|^2 / trace(I - S)^2.

    With Q the second differences and B = R + penalty Q'Q, I - S = penalty Q B^-1 Q'. The trace needs only the five
    central diagonals of B^-1, which follow from B = L D L' (Hutchinson and de Hoog 1985).
    """
    inner = len(y) - 2
    # Two spare places at the end of each array stand for the zeros beyond both ends of the band.
    a, b, c = np.zeros((3, inner + 2))  # the three entries in each column of Q
    q0, q1, q2 = np.zeros((3, inner + 2))  # Q'Q: its diagonal, and the two beside it
    d, l1, l2 = np.zeros((3, inner + 2))  # D, and the two diagonals of L below its ones
    g = np.zeros(inner + 2)  # L^-1 Q'y, and then B^-1 Q'y
    for i in range(inner):
        a[i] = 1 / (times[i + 1] - times[i])
        c[i] = 1 / (times[i + 2] - times[i + 1])
        b[i] = -a[i] - c[i]
    for i in range(inner):
        q0[i] = a[i] ** 2 + b[i] ** 2 + c[i] ** 2
        q1[i] = b[i] * a[i + 1] + c[i] * b[i + 1]
        q2[i] = c[i] * a[i + 2]
        d[i] = (times[i + 2] - times[i]) / 3 + penalty * q0[i] - l1[i - 1] ** 2 * d[i - 1] - l2[i - 2] ** 2 * d[i - 2]
        if i + 1 < inner:
            l1[i] = ((times[i + 2] - times[i + 1]) / 6 + penalty * q1[i] - l1[i - 1] * l2[i - 1] * d[i - 1]) / d[i]
        l2[i] = penalty * q2[i] / d[i]
        g[i] = a[i] * (y[i] - y[i + 1]) + c[i] * (y[i + 2] - y[i + 1]) - l1[i - 1] * g[i - 1] - l2[i - 2] * g[i - 2]

    residuals = np.zeros(len(y))
    trace = next_diagonal = next_beside = last_diagonal = 0.0
    for i in range(inner - 1, -1, -1):
        g[i] = g[i] / d[i] - l1[i] * g[i + 1] - l2[i] * g[i + 2]
        residuals[i] += penalty * a[i] * g[i]
        residuals[i + 1] += penalty * b[i] * g[i]
        residuals[i + 2] += penalty * c[i] * g[i]
        beside = -l1[i] * next_diagonal - l2[i] * next_beside
        beyond = -l1[i] * next_beside - l2[i] * last_diagonal
        diagonal = 1 / d[i] - l1[i] * beside - l2[i] * beyond
        trace += penalty * (diagonal * q0[i] + 2 * beside * q1[i] + 2 * beyond * q2[i])
        next_diagonal, next_beside, last_diagonal = diagonal, beside, next_diagonal
    return y - residuals, len(y) * np.sum(residuals**2) / trace**2
