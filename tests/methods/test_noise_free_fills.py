"""The Gaussian fills on series with no noise, whose covariance is all but singular."""

from functools import partial

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from gapcast.imputers.em import em, em_random
from gapcast.imputers.mi import mi
from gapcast.imputers.regem import regem, regem_random
from gapcast.imputers.windows import fill_by_windows
from gapcast.study import masks, paths

pytestmark = pytest.mark.filterwarnings("error")

T = np.arange(2000.0)
SERIES = {
    "sine": np.sin(0.7 * T),
    "two sines": np.sin(0.7 * T) + 0.5 * np.sin(0.23 * T + 1),
    "ramp": T,
    "Mackey-Glass": np.loadtxt(paths.ROOT / "data/raw/mackey_glass.csv", delimiter=",", skiprows=1)[-2000:, -1],
}
FILLS = {
    "em": em,
    "em-random": em_random,
    "em, drawn": partial(em_random, drawn=True),
    "regem": regem,
    "regem-random": regem_random,
    "regem, drawn": partial(regem_random, drawn=True),
    "mi": mi,
    "mi, one draw": partial(mi, draws=1),
    "mi, separate": partial(mi, separate=True),
}


def error(fill, truth, rate, **options):
    gappy = masks.scattered(truth, rate, np.random.default_rng(7))
    return np.mean((fill(gappy, **options) - truth)[np.isnan(gappy)] ** 2) / truth.var()


def knowing(truth, y, width):
    """The textbook conditional means, under the mean and covariance of the complete series."""
    windows = sliding_window_view((truth - np.nanmean(y)) / np.nanstd(y), width)
    mean, covariance = windows.mean(axis=0), np.cov(windows.T) + 1e-8 * np.eye(width)

    def conditional_mean(row):
        seen = ~np.isnan(row)
        return mean + covariance[:, seen] @ np.linalg.solve(covariance[np.ix_(seen, seen)], (row - mean)[seen])

    return fill_by_windows(y, lambda rows, start: np.array([conditional_mean(row) for row in rows]), width=width)


@pytest.mark.parametrize("width", [12, pytest.param(41, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", SERIES)
def test_with_a_tenth_missing_every_gaussian_fill_is_all_but_exact(name, width):
    errors = {method: error(fill, SERIES[name][:800], 10, width=width) for method, fill in FILLS.items()}
    assert max(errors.values()) < 1e-3, errors


@pytest.mark.parametrize(
    ("width", "rate"),
    [(12, 40), *(pytest.param(*case, marks=pytest.mark.slow) for case in [(12, 70), (41, 40), (41, 70)])],
)
@pytest.mark.parametrize("name", SERIES)
def test_em_and_mi_come_near_the_fill_that_knows_the_true_covariance(name, width, rate):
    """A window with fewer readings than the series has degrees of freedom leaves even that fill an error."""
    least = error(partial(knowing, SERIES[name]), SERIES[name], rate, width=width)
    for fill in (em, mi):
        assert error(fill, SERIES[name], rate, width=width) < 1.5 * least + 1e-8
