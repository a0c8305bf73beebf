import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from gapcast.companions.forests.classifier import ARForestClassifier


def coupled(seed, count=20):
    """Each variable alone is white noise. The class is the sign with which the second follows the first."""
    rng = np.random.default_rng(seed)
    signs = np.resize([1, -1], count)
    noises = [rng.normal(size=rng.integers(25, 45)) for _ in signs]
    cases = [np.c_[noise[1:], sign * noise[:-1]] for noise, sign in zip(noises, signs, strict=True)]
    return cases, np.where(signs > 0, "with", "against")


TRAIN, TEST = coupled(0), coupled(1, 60)


def small(**options):
    fixed = {"lags": 1, "differences": False, "rule": "least-error", "n_estimators": 10, "random_state": 0}
    return ARForestClassifier(**{**fixed, **options})


@pytest.mark.parametrize("rule", ["least-error", "logistic"])
def test_only_multivariate_forests_see_how_variables_interact(rule):
    assert small(rule=rule).fit(*TRAIN).score(*TEST) == 1
    assert small(rule=rule, multivariate=False).fit(*TRAIN).score(*TEST) < 0.7


def test_the_time_index_tells_early_from_late():
    rng = np.random.default_rng(0)
    labels = np.resize([5, 15], 60)
    cases = rng.normal(size=(60, 20)) + 6 * (np.arange(20) == labels[:, None])
    assert small().fit(cases[:40], labels[:40]).score(cases[40:], labels[40:]) == 1


def test_cross_validation_takes_differences_when_levels_mislead():
    rng = np.random.default_rng(0)
    labels = np.resize([-1, 1], 20)
    cases = [rng.normal(scale=500) + np.cumsum(rng.normal(drift, size=20)) for drift in labels]
    model = small(differences="auto", rule="auto").fit(cases, labels)
    assert model.differences_
    assert len(model.cv_errors_) == 4
    assert model.cv_errors_[1, True, model.rule_] == 0


def test_cross_validation_finds_nothing_in_noise():
    cases = np.random.default_rng(0).normal(size=(60, 15, 2))
    assert min(small(rule="auto").fit(cases, np.resize([0, 1], 60)).cv_errors_.values()) > 0.3


def test_the_representation_is_by_class_then_variable_and_each_series_stands_alone():
    model = small().fit(*TRAIN)
    errors = model.transform(TEST[0])
    assert errors.shape == (60, 4)
    assert np.array_equal(model.classes_[errors[:, [1, 3]].argmin(axis=1)], TEST[1])
    assert model.transform(TEST[0][7:8])[0] == pytest.approx(errors[7])


def test_units_and_offsets_do_not_matter():
    def converted(cases):
        return [case * [1e-9, 1e3] + [0, 1e11] for case in cases]

    assert small().fit(converted(TRAIN[0]), TRAIN[1]).score(converted(TEST[0]), TEST[1]) == 1


def test_constant_variables_and_series_shorter_than_the_lag_are_accepted():
    cases = [np.c_[case, np.full(len(case), 0.1)] for case in TRAIN[0]]
    model = small(lags=3, rule="logistic").fit(cases, TRAIN[1])
    assert model.score(cases, TRAIN[1]) == 1
    assert np.isfinite(model.transform([cases[0][:2]])).all()


def test_scikit_learn_conventions():
    model = small().fit(*TRAIN)
    errors = model.transform(TEST[0])
    assert np.array_equal(clone(model).fit(*TRAIN).transform(TEST[0]), errors)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).transform([pd.DataFrame(x) for x in TEST[0]]), errors)
    assert not np.array_equal(small(random_state=1).fit(*TRAIN).transform(TEST[0]), errors)
    assert cross_val_score(small(), *TRAIN, cv=2).min() == 1
    with pytest.raises(NotFittedError):
        small().predict(TEST[0])
    with pytest.raises(ValueError, match="series 0 has 3 variables"):
        model.predict([np.ones((5, 3))])


GOOD = np.arange(10.0).reshape(5, 2)


@pytest.mark.parametrize(
    ("options", "cases", "labels", "cause"),
    [
        ({}, [], [], "no series"),
        ({}, [GOOD, GOOD], [0], "2 series but y has 1"),
        ({}, [GOOD, GOOD], [0, 0], "one class"),
        ({}, [GOOD, GOOD], [0.1, 0.7], "continuous"),
        ({}, [GOOD, GOOD * np.nan], [0, 1], "series 1 has missing"),
        ({}, [GOOD, GOOD[:1]], [0, 1], "series 1 has shape"),
        ({}, [GOOD, GOOD.T], [0, 1], "series 1 has 5 variables"),
        ({}, [GOOD, [["a", "b"]]], [0, 1], "series 1 is not an array of numbers"),
        ({"rule": "auto"}, [GOOD] * 3, ["a", "a", "b"], "class b has one series"),
        ({"lags": 1.5}, [GOOD, GOOD], [0, 1], "lags must"),
        ({"rule": "vote"}, [GOOD, GOOD], [0, 1], "rule must"),
        ({"differences": "yes"}, [GOOD, GOOD], [0, 1], "differences must"),
        ({"n_estimators": 0}, [GOOD, GOOD], [0, 1], "n_estimators"),
    ],
)
def test_wrong_input_is_named(options, cases, labels, cause):
    with pytest.raises(ValueError, match=cause):
        small(**options).fit(cases, labels)
