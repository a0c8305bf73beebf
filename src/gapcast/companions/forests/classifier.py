"""mv-ARF (Tuncel and Baydogan 2018): classify a multivariate series by how well each class's forest predicts it."""

from itertools import product
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from gapcast.arrays import Floats, Ints
from gapcast.companions.forests.class_forests import ClassForests, Recipe

RULES = ("least-error", "logistic")
FOLDS = 5
# Keeps the logarithm finite for a variable that a class holds constant.
ERROR_FLOOR = 1e-6

Folds = list[tuple[Ints, Ints]]


class ARForestClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):
    """One autoregressive forest per class; a series is represented, and classified, by its errors under each.

    `X` is a list of (length, variables) arrays, whose lengths may differ. Whatever the options leave open is chosen
    by cross-validation over the training series.

    Args:
        lags: the upper bound on the lags that the trees may use, or several bounds to choose from.
        differences: model first differences (True) or levels (False), or choose ("auto").
        rule: "least-error" takes the class of least total error, "logistic" fits a logistic regression to the
            out-of-fold log errors, and "auto" chooses.
        multivariate: False gives the paper's ablation, a separate forest for each variable on its own lags.
        n_estimators: trees in each forest.
        random_state: seeds the folds and the trees.

    Attributes:
        classes_, n_variables_: the labels, sorted, and the number of variables.
        lag_, differences_, rule_: the settings in use.
        cv_errors_: the cross-validated error rate of each (lag, differences, rule) tried.
    """

    def __init__(
        self,
        *,
        lags: int | tuple[int, ...] = (2, 4, 8),
        differences: bool | str = "auto",
        rule: str = "auto",
        multivariate: bool = True,
        n_estimators: int = 100,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.lags = lags
        self.differences = differences
        self.rule = rule
        self.multivariate = multivariate
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Choose the open settings, then fit each class's forest on all its series."""
        recipes, rules = self._candidates()
        cases, labels = _checked_cases(X), column_or_1d(y)
        if len(labels) != len(cases):
            raise ValueError(f"X has {len(cases)} series but y has {len(labels)} labels")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class; at least two are needed")
        self.n_variables_ = cases[0].shape[1]
        seed = check_random_state(self.random_state).randint(2**31 - 1)

        recipe, self.rule_ = recipes[0], rules[0]
        self.cv_errors_: dict[tuple[int, bool, str], float] = {}
        if len(recipes) > 1 or "logistic" in rules:
            folds = self._folds(codes, seed)
            # The folds share the trees, so that trying a recipe costs about as much as the final fit.
            trees = -(-self.n_estimators // len(folds))
            errors = {each: _out_of_fold_errors(cases, codes, each, folds, trees, seed) for each in recipes}
            rates = {(each, rule): _error_rate(errors[each], codes, rule, folds) for each in recipes for rule in rules}
            recipe, self.rule_ = min(rates, key=lambda key: (rates[key], -_margin(errors[key[0]], codes)))
            self.cv_errors_ = {(each.lag, each.differences, rule): rate for (each, rule), rate in rates.items()}
            if self.rule_ == "logistic":
                self.logistic_ = _logistic().fit(_log_features(errors[recipe]), codes)
        self.lag_, self.differences_ = recipe.lag, recipe.differences
        self.forests_ = ClassForests(cases, codes, recipe, trees=self.n_estimators, seed=seed)
        return self

    def transform(self, X: Any) -> Floats:
        """Return the error representation: a row per series, a column per class and variable, class by class.

        A training series has an optimistically small error under its own class.
        """
        errors = self._errors(X)
        return errors.reshape(len(errors), -1)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each series."""
        errors = self._errors(X)
        if self.rule_ == "logistic":
            return self.classes_[self.logistic_.predict(_log_features(errors))]
        return self.classes_[errors.sum(axis=2).argmin(axis=1)]

    def _errors(self, X: Any) -> Floats:
        check_is_fitted(self, "forests_")
        return self.forests_.errors(_checked_cases(X, self.n_variables_))

    def _candidates(self) -> tuple[list[Recipe], tuple[str, ...]]:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        lags = np.unique(self.lags)
        if lags.dtype.kind not in "iu" or not lags.size or lags[0] < 1:
            raise ValueError(f"lags must be one or more whole numbers of at least 1, not {self.lags!r}")
        if self.differences not in (True, False, "auto"):
            raise ValueError(f"differences must be True, False or 'auto', not {self.differences!r}")
        if self.rule not in (*RULES, "auto"):
            raise ValueError(f"rule must be 'least-error', 'logistic' or 'auto', not {self.rule!r}")
        forms = (False, True) if self.differences == "auto" else (bool(self.differences),)
        recipes = [Recipe(int(lag), form, self.multivariate) for form, lag in product(forms, lags)]
        return recipes, RULES if self.rule == "auto" else (self.rule,)

    def _folds(self, codes: Ints, seed: int) -> Folds:
        counts = np.bincount(codes)
        if counts.min() < 2:
            raise ValueError(
                f"class {self.classes_[counts.argmin()]} has one series, too few to cross-validate; "
                "add another, or give one lag, differences=True or False, and rule='least-error'"
            )
        splitter = StratifiedKFold(min(FOLDS, int(counts.min())), shuffle=True, random_state=seed)
        return list(splitter.split(codes, codes))


def _checked_cases(X: Any, variables: int | None = None) -> list[Floats]:
    """Each series as a (length, variables) array. A 1-D series, or a row of a table, has one variable."""
    cases = []
    for number, given in enumerate(np.asarray(X) if hasattr(X, "shape") else X):
        try:
            case = np.asarray(given, dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"series {number} is not an array of numbers: {error}") from error
        if case.ndim not in (1, 2) or len(case) < 2 or not case.size:
            raise ValueError(f"series {number} has shape {case.shape}; give (length, variables), with 2 steps or more")
        case = case.reshape(len(case), -1)
        variables = variables or case.shape[1]
        if case.shape[1] != variables:
            raise ValueError(f"series {number} has {case.shape[1]} variables (columns), not {variables}")
        if not np.isfinite(case).all():
            raise ValueError(f"series {number} has missing or infinite values; fill it first, as gapcast.fill does")
        cases.append(case)
    if not cases:
        raise ValueError("X holds no series")
    return cases


def _out_of_fold_errors(
    cases: list[Floats], codes: Ints, recipe: Recipe, folds: Folds, trees: int, seed: int
) -> Floats:
    """Whole series are held out: a forest's own out-of-bag rows overlap the rows it was fitted on."""
    errors = np.empty((len(cases), codes.max() + 1, cases[0].shape[1]))
    for kept, held in folds:
        forests = ClassForests([cases[i] for i in kept], codes[kept], recipe, trees=trees, seed=seed)
        errors[held] = forests.errors([cases[i] for i in held])
    return errors


def _error_rate(errors: Floats, codes: Ints, rule: str, folds: Folds) -> float:
    if rule == "logistic":
        return float(np.mean(cross_val_predict(_logistic(), _log_features(errors), codes, cv=folds) != codes))
    return float(np.mean(errors.sum(axis=2).argmin(axis=1) != codes))


def _margin(errors: Floats, codes: Ints) -> float:
    """Mean log ratio of the nearest other class's error to the own class's. Error rates on few series often tie."""
    totals = np.log(errors.sum(axis=2) + ERROR_FLOOR)
    own = codes[:, None] == np.arange(totals.shape[1])
    return float(np.mean(np.where(own, np.inf, totals).min(axis=1) - totals[own]))


def _log_features(errors: Floats) -> Floats:
    return np.log(errors + ERROR_FLOOR).reshape(len(errors), -1)


def _logistic() -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
