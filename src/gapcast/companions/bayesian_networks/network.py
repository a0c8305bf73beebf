"""A linear-Gaussian dynamic Bayesian network for missing indicators (Kuhi, Korbe Kaare and Koppel 2015)."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, check_scalar

from gapcast.arrays import Bools, Floats
from gapcast.companions.bayesian_networks.belief import Belief
from gapcast.companions.bayesian_networks.em import LEAST_NOISE, Structure, fit_by_em
from gapcast.companions.bayesian_networks.indicator_smoother import StateSpace, posterior
from gapcast.imputers.linear import linear

Graph = Mapping[str, Sequence[str]]


class DynamicBayesianNetwork(BaseEstimator):
    """Hidden states that evolve along a dependency graph, seen through noisy and partly missing readings.

    `states` maps each hidden state to the states whose last `lags` values it depends on, and `readings` maps each
    column of the data to the states it reflects. States that the graph joins, directly or not, may also be disturbed
    together. The data have one row a time step and NaN where missing; a DataFrame's columns are taken by name, an
    array's in the order of `readings`.

    EM stops once a round gains under `tol` of log-likelihood a reading, or after `max_iter` rounds. Nothing is random.
    After `fit`, `model_` holds the matrices for the standardised columns and `log_likelihoods_` each round's value.
    """

    def __init__(
        self, states: Graph, readings: Graph, *, lags: int = 1, max_iter: int = 500, tol: float = 1e-5
    ) -> None:
        self.states = states
        self.readings = readings
        self.lags = lags
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Any, y: None = None) -> Self:
        """Estimate the parameters by EM from the readings there are."""
        check_scalar(self.lags, "lags", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        links, parents = _edges(self.states, self.states), _edges(self.readings, self.states)
        if not self.states:
            raise ValueError("the graph has no states")
        for state, readers in zip(self.states, parents.T, strict=True):
            if not readers.any():
                raise ValueError(f"no reading depends on the state {state!r}, so nothing can be learnt about it")
        table = self._table(X)
        needed = 3 + max(self.lags * links.sum(axis=1).max(), parents.sum(axis=1).max())
        for name, column in zip(self.readings, table.T, strict=True):
            read = column[~np.isnan(column)]
            if len(read) < needed:
                raise ValueError(f"{name!r} has {len(read)} readings; this graph needs at least {needed}")
            if np.ptp(read) == 0:
                raise ValueError(f"{name!r} never changes, so it says nothing about any state; leave it out")
        self.centre_, self.scale_ = np.nanmean(table, axis=0), np.nanstd(table, axis=0)
        standard = (table - self.centre_) / self.scale_
        start, free = _first_guess(links, parents, self.lags, standard)
        self.model_, self.log_likelihoods_ = fit_by_em(start, free, standard, max_iter=self.max_iter, tol=self.tol)
        return self

    def infer(self, X: Any, *, evidence: Literal["all", "so-far", "earlier"] = "all") -> Belief:
        """The belief about every value, with columns in the order of `readings`.

        `evidence` is all rows (the smoother), the rows up to and including its own (the filter), or the earlier rows
        alone (one-step prediction; append a row of NaN to predict beyond the data).
        """
        check_is_fitted(self)
        table, model = self._table(X), self.model_
        states = posterior(model, (table - self.centre_) / self.scale_)
        choices = {"all": states.smoothed, "so-far": states.filtered, "earlier": states.predicted}
        if evidence not in choices:
            raise ValueError(f"evidence must be one of {', '.join(choices)}; got {evidence!r}")
        state_mean, covariance = choices[evidence]
        mean = (state_mean @ model.loadings.T + model.offsets) * self.scale_ + self.centre_
        variance = np.sum(model.loadings @ covariance * model.loadings, axis=2) + model.reading_noise
        known = ~np.isnan(table) & (evidence != "earlier")
        return Belief(np.where(known, table, mean), np.sqrt(np.where(known, 0, variance)) * self.scale_)

    def transform(self, X: Any) -> Floats:
        """The data with each missing value replaced by its mean given all the readings."""
        return self.infer(X).mean

    def predict(self, X: Any) -> Floats:
        """Each row's forecast from the rows before it."""
        return self.infer(X, evidence="earlier").mean

    def _table(self, X: Any) -> Floats:
        if hasattr(X, "columns"):
            if absent := [name for name in self.readings if name not in X.columns]:
                raise ValueError(f"the graph names readings that are not columns of the data: {absent}")
            X = X[list(self.readings)]
        table = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan")
        if table.shape[1] != len(self.readings):
            raise ValueError(f"the data have {table.shape[1]} columns but the graph has {len(self.readings)} readings")
        return table


def _edges(graph: Graph, states: Graph) -> Bools:
    """One row a node of `graph`, marking its parents among `states`."""
    for node, parents in graph.items():
        if isinstance(parents, str):
            raise ValueError(f"the parents of {node!r} must be a list, such as [{parents!r}]")
        if unknown := [parent for parent in parents if parent not in states]:
            raise ValueError(f"{node!r} depends on {unknown[0]!r}, which is not one of the states")
    marks = [[state in parents for state in states] for parents in graph.values()]
    return np.array(marks, dtype=bool).reshape(len(graph), len(states))


def _first_guess(links: Bools, parents: Bools, lags: int, standard: Floats) -> tuple[StateSpace, Structure]:
    """Start each state as a persistent copy of one reading, its anchor, whose loading stays 1 to fix the scale."""
    count, size = len(links), len(links) * lags
    # The reading with the fewest other parents is the purest view of a state.
    anchors = np.where(parents, parents.sum(axis=1, keepdims=True), np.inf).argmin(axis=0)
    anchored = np.arange(len(parents))[:, None] == anchors
    filled = np.apply_along_axis(linear, 0, standard)
    loadings = np.zeros(parents.shape)
    for k, own in enumerate(parents):
        loadings[k, own] = np.linalg.lstsq(filled[:, anchors[own]], filled[:, k], rcond=1e-8)[0]
    loadings[anchored] = 1
    jitter = np.maximum(np.mean(np.diff(filled, axis=0) ** 2, axis=0), LEAST_NOISE)

    transition, state_noise = np.eye(size, k=-count), np.zeros((size, size))
    transition[:count, :count] = np.diag(links.diagonal() * (1 - jitter[anchors] / 2))
    state_noise[:count, :count] = np.diag(jitter[anchors] / 2)
    earlier_lags = ((0, 0), (0, size - count))
    model = StateSpace(
        transition=transition,
        state_noise=state_noise,
        loadings=np.pad(loadings, earlier_lags),
        offsets=np.zeros(len(parents)),
        reading_noise=jitter / 4,
        start_covariance=np.eye(size),
    )
    _, group = connected_components(links, directed=False)
    free = Structure(
        transition=np.tile(links, lags),
        state_noise=group[:, None] == group,
        loadings=np.pad(parents & ~anchored, earlier_lags),
    )
    return model, free
