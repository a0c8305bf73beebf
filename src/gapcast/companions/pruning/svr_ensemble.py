"""A pruned pool of support vector regressions that forecasts a series (Ma, Dai and others 2015)."""

from collections import Counter
from numbers import Integral
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.svm import SVR
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from gapcast.arrays import Floats
from gapcast.companions.pruning.measures import check_measure, prune

# Members per candidate window in the mixed pool that votes on the window, and the number of voters.
SCOUTS = 5
# The fewest rows to train on, and to prune on.
LEAST_ROWS = 10
# An SVR's cost grows faster than the square of its rows, so on a long series each member draws no more than this.
MOST_ROWS = 1000
# Where the solver stops short of the optimum depends on rounding. At its usual 1e-3, that decides which members stay.
TOLERANCE = 1e-12


class Member:
    """An RBF support vector regression on one bootstrap sample of windows, with its own random C, gamma and epsilon."""

    def __init__(self, training: Floats, window: int, differences: bool, rng: np.random.RandomState) -> None:
        self.window, self.differences = window, differences
        modelled = np.diff(training) if differences else training
        self.centre = modelled.mean()
        self.scale = modelled.std() if np.ptp(modelled) > 0 else 1.0
        rows = sliding_window_view((modelled - self.centre) / self.scale, window + 1)
        sample = rng.randint(len(rows), size=min(len(rows), MOST_ROWS))
        drawn, repeats = np.unique(sample, return_counts=True)
        cost, width, tube = 10 ** rng.uniform([-1, -2, -2], [1, 0, -0.5])
        self.svr = SVR(C=cost, gamma=width / window, epsilon=tube, tol=TOLERANCE)
        inputs, targets = rows[drawn, :-1], rows[drawn, -1]
        self.svr.fit(inputs, targets, sample_weight=repeats)
        # A whole range of intercepts can be optimal, and rounding decides which the solver gives. Take the middle one.
        residuals = np.repeat(targets - self._bumps(inputs), repeats)
        self.intercept = np.median([residuals - tube, residuals + tube])

    def forecast_after(self, series: Floats, count: int) -> Floats:
        """Forecast the value that follows each of the last `count` values, from those up to it."""
        modelled = np.diff(series) if self.differences else series
        rows = sliding_window_view(modelled, self.window)[-count:]
        standard = self._bumps((rows - self.centre) / self.scale) + self.intercept
        predicted = self.centre + self.scale * standard
        return series[-count:] + predicted if self.differences else predicted

    def _bumps(self, inputs: Floats) -> Floats:
        """The sum that SVR.predict adds to its intercept, in a fraction of its time."""
        distances = cdist(inputs, self.svr.support_vectors_, "sqeuclidean")
        return np.exp(-self.svr.gamma * distances) @ self.svr.dual_coef_[0]


class PrunedSVREnsemble(BaseEstimator):
    """Train a pool of SVRs on the start of a series, prune it on the end, and average the members that stay.

    Args:
        measure, reading: how members are ranked; see `prune`.
        n_estimators: the size of the pool.
        n_kept: the size of the subensemble; None keeps the leading members of least RMSE on the pruning set.
        windows: how many past values (or changes) a member reads, or several such numbers to choose from.
        differences: model changes. False models levels, as the paper does, and cannot follow a series to a new level.
        pruning_share: the share of the series, at its end, that is the pruning set.
        random_state: seeds the members.

    Attributes:
        window_: the window in use.
        members_, kept_: the pool, and the positions in it of the subensemble in order of selection.
        pruning_forecasts_, pruning_targets_, pruning_previous_: the pruning set, as `prune` takes it.
    """

    def __init__(
        self,
        *,
        measure: str = "ReTSP-Trend",
        reading: str = "error",
        n_estimators: int = 100,
        n_kept: int | None = 10,
        windows: int | tuple[int, ...] = (2, 4, 8, 16),
        differences: bool = True,
        pruning_share: float = 0.25,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.measure = measure
        self.reading = reading
        self.n_estimators = n_estimators
        self.n_kept = n_kept
        self.windows = windows
        self.differences = differences
        self.pruning_share = pruning_share
        self.random_state = random_state

    def fit(self, series: ArrayLike) -> Self:
        """Choose the window, train the pool and prune it. `series` is complete and evenly spaced."""
        windows = self._checked_windows()
        history = _checked_series(series)
        held = round(self.pruning_share * len(history))
        training = history[: len(history) - held]
        if held < LEAST_ROWS or len(training) <= windows[-1] + LEAST_ROWS:
            raise ValueError(
                f"the series is too short: it gives {len(training)} values to train on and {held} to prune on, "
                f"where a window of {windows[-1]} needs {windows[-1] + LEAST_ROWS + 1} and {LEAST_ROWS}"
            )
        rng = check_random_state(self.random_state)
        self.history_ = history
        self.pruning_targets_ = history[-held:]
        self.pruning_previous_ = history[-held - 1 : -1]
        self.window_ = windows[0] if len(windows) == 1 else self._vote_on_window(training, windows, rng)
        self.members_ = [Member(training, self.window_, self.differences, rng) for _ in range(self.n_estimators)]
        self.pruning_forecasts_ = _forecasts(self.members_, history[:-1], held)
        self.kept_ = prune(
            self.pruning_forecasts_,
            self.pruning_targets_,
            measure=self.measure,
            reading=self.reading,
            size=self.n_kept,
            previous=self.pruning_previous_,
        )
        return self

    def predict(self, continuation: ArrayLike) -> Floats:
        """Forecast each value of `continuation`, which follows the fitted series, from the values before it."""
        return self._one_step(self._subensemble(), continuation).mean(axis=1)

    def predict_members(self, continuation: ArrayLike) -> Floats:
        """Return (steps, members): the forecasts of `predict` by each member of the whole pool."""
        check_is_fitted(self, "kept_")
        return self._one_step(self.members_, continuation)

    def extrapolate(self, horizon: int) -> Floats:
        """Forecast the `horizon` steps after the fitted series, feeding each forecast back as an input."""
        members = self._subensemble()
        check_scalar(horizon, "horizon", Integral, min_val=1)
        path = list(self.history_[-self.window_ - 1 :])
        for _ in range(horizon):
            path.append(_forecasts(members, np.array(path[-self.window_ - 1 :]), 1).mean())
        return np.array(path[-horizon:])

    def _subensemble(self) -> list[Member]:
        check_is_fitted(self, "kept_")
        return [self.members_[position] for position in self.kept_]

    def _one_step(self, members: list[Member], continuation: ArrayLike) -> Floats:
        later = _checked_series(continuation)
        return _forecasts(members, np.concatenate([self.history_, later[:-1]]), len(later))

    def _vote_on_window(self, training: Floats, windows: list[int], rng: np.random.RandomState) -> int:
        """Prune a pool of mixed windows by RMSE; the commonest window left wins, or in a tie the first selected."""
        scouts = [Member(training, window, self.differences, rng) for window in windows for _ in range(SCOUTS)]
        forecasts = _forecasts(scouts, self.history_[:-1], len(self.pruning_targets_))
        voters = prune(forecasts, self.pruning_targets_, measure="ReTSP-Value", reading="move", size=SCOUTS)
        return Counter(scouts[voter].window for voter in voters).most_common(1)[0][0]

    def _checked_windows(self) -> list[int]:
        """Check every option before any training, and return the candidate windows in rising order."""
        check_measure(self.measure, self.reading)
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        if self.n_kept is not None:
            check_scalar(self.n_kept, "n_kept", Integral, min_val=1, max_val=self.n_estimators)
        if not 0 < self.pruning_share < 1:
            raise ValueError(f"pruning_share must lie between 0 and 1, not {self.pruning_share!r}")
        windows = np.unique(self.windows)
        if windows.dtype.kind not in "iu" or not windows.size or windows[0] < 1:
            raise ValueError(f"windows must be one or more whole numbers of at least 1, not {self.windows!r}")
        return windows.tolist()


def _forecasts(members: list[Member], series: Floats, count: int) -> Floats:
    return np.column_stack([member.forecast_after(series, count) for member in members])


def _checked_series(series: ArrayLike) -> Floats:
    values = np.array(series, dtype=float)
    if values.ndim != 1 or not values.size:
        raise ValueError(f"give one series as a 1-D array of values, not an array of shape {values.shape}")
    if not np.isfinite(values).all():
        raise ValueError(
            f"value {np.isfinite(values).argmin()} is missing or infinite; fill the series first, as gapcast.fill does"
        )
    return values
