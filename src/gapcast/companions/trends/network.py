"""Neural trend estimators, plain and robust, with the Aitken model (Kalina, Vidnerova and Tichavsky 2021)."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from scipy.ndimage import median_filter
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, check_scalar

from gapcast.arrays import Floats
from gapcast.companions.trends.inputs import as_column, readings_in_order
from gapcast.companions.trends.small_networks import MLP, RBF

NETWORKS: dict[str, tuple[type[MLP | RBF], int]] = {"mlp": (MLP, 4), "rbf": (RBF, 10)}
LOSSES = ("plain", "lws", "lts", "backward")
MAX_REWEIGHTINGS = 200
BACKWARD_ROUNDS = 10

# Fits with one weight a reading, and gives the squared residuals, each divided by its relative variance.
Refit = Callable[[Floats], Floats]


class TrendNetwork(RegressorMixin, BaseEstimator):
    """A smooth trend from an MLP or an RBF network of `units` hidden units (by default 4 and 10).

    `loss` is least squares ("plain"); least weighted squares ("lws"), with weights falling linearly from the smallest
    squared residual to the largest; least trimmed squares ("lts"), over the `keep` share of readings that fit best; or
    "backward", which drops the worst readings in rounds until that share is left. Only "lts" withstands outliers
    of any size. NaN in `y` is skipped and nothing is random. After `fit`, `weights_` gives each row's say in the fit,
    from 0 (dropped or missing) to 1.
    """

    def __init__(
        self,
        *,
        network: Literal["mlp", "rbf"] = "rbf",
        loss: Literal["plain", "lws", "lts", "backward"] = "lts",
        units: int | None = None,
        keep: float = 0.8,
    ) -> None:
        self.network = network
        self.loss = loss
        self.units = units
        self.keep = keep

    def fit(self, X: Any, y: Any, variance: Any = None) -> Self:
        """Fit the trend of `y` over the times `X`. Noise variances, known up to a factor, give the Aitken model."""
        self._check_options()
        times, values, rows = readings_in_order(X, y)
        precision = _precision(variance, len(y))[rows]
        precision *= np.mean(1 / precision)
        self.span_ = (times[0], times[-1])
        self.centre_ = np.median(values)
        self.scale_ = 1.4826 * np.median(np.abs(values - self.centre_)) or values.std() or 1.0
        x = self._position(times)
        standard = (values - self.centre_) / self.scale_
        build, usual_units = NETWORKS[self.network]
        self.network_ = build(self.units or usual_units)

        def refit(weights: Floats) -> Floats:
            return precision * self.network_.refit(x, standard, weights * precision) ** 2

        count = len(x)
        kept = int(self.keep * count)
        if self.loss == "plain":
            weights = np.ones(count)
            refit(weights)
        elif self.loss == "backward":
            weights = _drop_worst(refit, count, kept)
        else:
            ranks = np.arange(count, dtype=np.float64)
            # A least-squares start can bend towards the outliers far enough to hide them; a running median does not.
            pilot = median_filter(standard, size=2 * max(count // 20, 2) + 1, mode="mirror")
            by_rank = 1 - ranks / count if self.loss == "lws" else (ranks < kept).astype(np.float64)
            weights = _reweight(refit, by_rank, precision * (standard - pilot) ** 2)
        self.weights_ = np.zeros(len(y))
        self.weights_[rows] = weights
        return self

    def predict(self, X: Any) -> Floats:
        """The trend at the times `X`. Beyond the first and last readings it stays level."""
        check_is_fitted(self)
        return self.centre_ + self.scale_ * self.network_(self._position(as_column(X, "X")))

    def _position(self, times: Floats) -> Floats:
        first, last = self.span_
        # Beyond the data an RBF network would swing back to its bias, whatever the trend was doing.
        return np.clip(2 * (times - first) / (last - first) - 1, -1, 1)

    def _check_options(self) -> None:
        for name, value, choices in (("network", self.network, NETWORKS), ("loss", self.loss, LOSSES)):
            if value not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
        check_scalar(self.keep, "keep", Real, min_val=0.5, max_val=1)
        if self.units is not None:
            check_scalar(self.units, "units", Integral, min_val=2)


def _precision(variance: Any, length: int) -> Floats:
    if variance is None:
        return np.ones(length)
    variance = as_column(variance, "variance")
    if len(variance) != length or (variance <= 0).any():
        raise ValueError(f"variance must hold one positive number for each of the {length} values of y")
    return 1 / variance


def _reweight(refit: Refit, by_rank: Floats, squares: Floats) -> Floats:
    """Alternate between weighting by rank and refitting, until the weights stand."""
    weights = np.zeros(len(squares))
    for _ in range(MAX_REWEIGHTINGS):
        order = np.argsort(squares, kind="stable")
        if np.array_equal(weights[order], by_rank):
            break
        weights[order] = by_rank
        squares = refit(weights)
    return weights


def _drop_worst(refit: Refit, count: int, kept: int) -> Floats:
    """Fit to all, then drop the worst of those left and refit, in equal rounds. A dropped reading never returns."""
    weights = np.ones(count)
    squares = refit(weights)
    dropped_by_round = np.arange(1, BACKWARD_ROUNDS + 1) * (count - kept) // BACKWARD_ROUNDS
    for dropped in np.unique(dropped_by_round[dropped_by_round > 0]):
        badness = np.where(weights > 0, squares, np.inf)
        worst_first = np.argsort(-badness, kind="stable")
        weights[worst_first[:dropped]] = 0
        squares = refit(weights)
    return weights
