import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from gapcast.companions.forests.class_forests import ClassForests, Forest, Recipe, lagged_rows


def test_lagged_rows_hold_the_past_and_never_the_present():
    assert lagged_rows(np.array([[1.0], [2], [3], [4]]), 2)[:, :, 0].tolist() == [[0, 0], [1, 0], [2, 1], [3, 2]]


@pytest.mark.parametrize("outputs", [1, 3])
def test_a_forest_predicts_as_scikit_learns_does(outputs):
    rng = np.random.default_rng(0)
    inputs, later, targets = rng.normal(size=(80, 7)), rng.normal(size=(30, 7)), rng.normal(size=(80, outputs))
    theirs = ExtraTreesRegressor(5, max_features=1 / 3, min_samples_leaf=3, random_state=4)
    expected = theirs.fit(inputs, targets.squeeze()).predict(later).reshape(30, outputs)
    np.testing.assert_allclose(Forest(inputs, targets, trees=5, seed=4).predict(later), expected, atol=1e-12)


@pytest.mark.parametrize("multivariate", [True, False])
@pytest.mark.parametrize("differences", [True, False])
def test_errors_match_a_step_by_step_twin(multivariate, differences):
    rng = np.random.default_rng(0)
    cases = [rng.normal(3, [1, 50], size=(length, 2)) for length in (9, 14, 2, 11)]
    model = ClassForests(cases, np.array([0, 1, 0, 1]), Recipe(2, differences, multivariate), trees=2, seed=0)
    modelled = [np.diff(case, axis=0) if differences else case for case in cases]
    pooled = np.vstack(modelled)
    expected = np.zeros((4, 2, 2))
    for i, case in enumerate(modelled):
        z = np.vstack([np.zeros((2, 2)), (case - pooled.mean(axis=0)) / pooled.std(axis=0)])
        for t in range(len(case)):
            for code, forests in enumerate(model.forests):
                if multivariate:
                    guess = forests[0].predict(np.array([[t, *z[t + 1], *z[t]]]))[0]
                else:
                    guess = [forests[v].predict(np.array([[t, z[t + 1, v], z[t, v]]]))[0, 0] for v in range(2)]
                expected[i, code] += (z[t + 2] - guess) ** 2 / len(case)
    assert model.errors(cases) == pytest.approx(expected)
