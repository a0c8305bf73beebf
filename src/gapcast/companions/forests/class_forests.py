"""The autoregressive forests of mv-ARF, one a class, and the errors they make on a series."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from gapcast.arrays import Floats, Ints


@dataclass(frozen=True)
class Recipe:
    """What a forest reads: how many lags, of levels or first differences, and of all variables or only one."""

    lag: int
    differences: bool
    multivariate: bool


def lagged_rows(series: Floats, lag: int) -> Floats:
    """Return (steps, lag, variables): for each step the values 1 to `lag` steps earlier, and 0 before the start."""
    padded = np.vstack([np.zeros((1, series.shape[1])), series])
    earlier = np.arange(len(series))[:, None] - np.arange(lag)
    return padded[np.maximum(earlier, 0)]


class Forest:
    """scikit-learn's ExtraTreesRegressor, tree for tree, without the checks that cost more than trees this small."""

    def __init__(self, inputs: Floats, targets: Floats, *, trees: int, seed: int) -> None:
        rows = inputs.astype(np.float32)
        rng = np.random.RandomState(seed)
        grower = ExtraTreeRegressor(max_features=1 / 3, min_samples_leaf=3, random_state=rng)
        self.trees = []
        with config_context(skip_parameter_validation=True):
            for tree_seed in rng.randint(2**31 - 1, size=trees):
                rng.seed(tree_seed)
                self.trees.append(grower.fit(rows, targets, check_input=False).tree_)

    def predict(self, inputs: Floats) -> Floats:
        """Return (rows, targets): the mean over the trees of each row's leaf."""
        rows = inputs.astype(np.float32)
        return np.mean([tree.value[tree.apply(rows), :, 0] for tree in self.trees], axis=0)


class ClassForests:
    """Forests that predict each step of a series from its time index and its lags, fitted class by class.

    `codes` numbers the classes from 0, and every class has a series.
    """

    def __init__(self, cases: list[Floats], codes: Ints, recipe: Recipe, *, trees: int, seed: int) -> None:
        self.recipe = recipe
        steps = np.vstack(self._modelled(cases))
        # On a common scale no variable dominates the splits, and the zeros before a start stand for the mean.
        self.centre = steps.mean(axis=0)
        self.scale = np.where(np.ptp(steps, axis=0) > 0, steps.std(axis=0), 1.0)
        problems, lengths = self._regressions(cases)
        row_codes = np.repeat(codes, lengths)
        self.forests: list[list[Forest]] = []
        for code in range(codes.max() + 1):
            own = row_codes == code
            forests = [Forest(inputs[own], targets[own], trees=trees, seed=seed) for inputs, targets in problems]
            self.forests.append(forests)

    def errors(self, cases: list[Floats]) -> Floats:
        """Return (cases, classes, variables): mean squared one-step errors, in units of the training variance."""
        problems, lengths = self._regressions(cases)
        targets = np.hstack([targets for _, targets in problems])
        starts = np.cumsum(lengths) - lengths
        totals = []
        for forests in self.forests:
            predicted = [forest.predict(inputs) for forest, (inputs, _) in zip(forests, problems, strict=True)]
            totals.append(np.add.reduceat((np.column_stack(predicted) - targets) ** 2, starts))
        return np.stack(totals, axis=1) / lengths[:, None, None]

    def _modelled(self, cases: list[Floats]) -> list[Floats]:
        return [np.diff(case, axis=0) for case in cases] if self.recipe.differences else cases

    def _regressions(self, cases: list[Floats]) -> tuple[list[tuple[Floats, Floats]], Ints]:
        """The (inputs, targets) of each of a class's forests, and the number of rows that each case gives."""
        scaled = [(case - self.centre) / self.scale for case in self._modelled(cases)]
        time = np.concatenate([np.arange(len(case)) for case in scaled])
        lags = np.concatenate([lagged_rows(case, self.recipe.lag) for case in scaled])
        targets = np.vstack(scaled)
        groups = [slice(None)] if self.recipe.multivariate else [slice(v, v + 1) for v in range(targets.shape[1])]
        problems = [(np.c_[time, lags[:, :, group].reshape(len(time), -1)], targets[:, group]) for group in groups]
        return problems, np.array([len(case) for case in scaled])
