"""Rank-based ensemble pruning (Ma, Dai and others 2015): add members one at a time, by one of four measures.

The paper's opening describes the measures in words only, so the formulas are reconstructions. Below, e_S is the
signed error of the subensemble's mean forecast, |S| its size, and e_k the signed error of a candidate.
"""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from gapcast.arrays import Floats, Ints

MEASURES = ("ComTSP", "ConTSP", "ReTSP-Value", "ReTSP-Trend")
# The "direction" that ReTSP-Trend heeds is that of the series' move, or that of the forecast error.
READINGS = ("move", "error")
# ComTSP's margin as a share of the subensemble's RMSE, so that the series' unit does not matter.
MARGIN = 0.1


def complementarity(errors: Floats, chosen: list[int]) -> Floats:
    """ComTSP: the number of samples on which |e_S| - |e_k| exceeds the margin."""
    current = errors[:, chosen].mean(axis=1, keepdims=True)
    return np.sum(np.abs(current) - np.abs(errors) > MARGIN * np.sqrt(np.mean(current**2)), axis=0, dtype=float)


def concurrency(errors: Floats, chosen: list[int]) -> Floats:
    """ConTSP: +2 a sample where only the candidate is good, +1 where both are, -2 where neither is.

    Good is an absolute error under the pool's median on that sample.
    """
    median = np.median(np.abs(errors), axis=1, keepdims=True)
    candidate_good = np.abs(errors) < median
    current_good = np.abs(errors[:, chosen].mean(axis=1, keepdims=True)) < median
    return np.where(current_good, 1.0 * candidate_good, 4.0 * candidate_good - 2).sum(axis=0)


def signed_loss(errors: Floats, chosen: list[int]) -> Floats:
    """Sum of (|S| e_S + e_k)^2, which ranks candidates as the RMSE of the enlarged subensemble does."""
    return np.sum((errors[:, chosen].sum(axis=1, keepdims=True) + errors) ** 2, axis=0)


def unsigned_loss(errors: Floats, chosen: list[int]) -> Floats:
    """Sum of (|S| |e_S| + |e_k|)^2, in which opposite errors cannot cancel."""
    return np.sum((np.abs(errors[:, chosen].sum(axis=1, keepdims=True)) + np.abs(errors)) ** 2, axis=0)


def right_moves(forecast_moves: Floats, true_moves: Floats, chosen: list[int]) -> Floats:
    """The number of samples on which the enlarged subensemble moves the way that the series did."""
    enlarged = forecast_moves[:, chosen].sum(axis=1, keepdims=True) + forecast_moves
    return np.sum(np.sign(enlarged) == np.sign(true_moves)[:, None], axis=0, dtype=float)


def check_measure(measure: str, reading: str) -> None:
    """Refuse an unknown measure or reading."""
    if measure not in MEASURES:
        raise ValueError(f"measure must be one of {', '.join(MEASURES)}, not {measure!r}")
    if reading not in READINGS:
        raise ValueError(f"reading must be one of {', '.join(READINGS)}, not {reading!r}")


def prune(
    forecasts: ArrayLike,
    targets: ArrayLike,
    *,
    measure: str = "ReTSP-Trend",
    reading: str = "error",
    size: int | None = None,
    previous: ArrayLike | None = None,
) -> Ints:
    """Return the columns of `forecasts` (samples, members) to average, in the order of their selection.

    The member of least RMSE comes first, and the measure's ties go to the least RMSE of the enlarged subensemble.
    Selection stops at `size` members; with None, all are ranked and the leading ones of least RMSE are kept.
    `previous`, the value before each target, is needed by ReTSP-Trend under the reading "move".
    """
    check_measure(measure, reading)
    forecasts = np.asarray(forecasts, dtype=float)
    if forecasts.ndim != 2 or not forecasts.size or not np.isfinite(forecasts).all():
        raise ValueError("forecasts must be a (samples, members) array with no missing or infinite value")
    targets = _one_per_sample(targets, "targets", len(forecasts))
    if size is not None:
        check_scalar(size, "size", Integral, min_val=1, max_val=forecasts.shape[1])
    errors = forecasts - targets[:, None]

    def merit(chosen: list[int]) -> Floats:
        match measure, reading:
            case "ComTSP", _:
                return complementarity(errors, chosen)
            case "ConTSP", _:
                return concurrency(errors, chosen)
            case "ReTSP-Value", "error":
                return -unsigned_loss(errors, chosen)
            case "ReTSP-Trend", "move":
                last = _one_per_sample(previous, "previous", len(errors))
                return right_moves(forecasts - last[:, None], targets - last, chosen)
        return -signed_loss(errors, chosen)

    chosen = [int(signed_loss(errors, []).argmin())]
    while len(chosen) < (size or errors.shape[1]):
        ranking = np.lexsort((signed_loss(errors, chosen), -merit(chosen)))
        chosen.append(next(int(member) for member in ranking if member not in chosen))
    if size is None:
        leading = errors[:, chosen].cumsum(axis=1) / np.arange(1, len(chosen) + 1)
        size = int(np.sum(leading**2, axis=0).argmin()) + 1
    return np.array(chosen[:size])


def _one_per_sample(values: ArrayLike | None, name: str, samples: int) -> Floats:
    checked = np.asarray(values, dtype=float)
    if checked.shape != (samples,) or not np.isfinite(checked).all():
        raise ValueError(f"{name} must hold one finite value for each of the {samples} rows of forecasts")
    return checked
