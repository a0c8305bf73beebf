"""The statsmodels rivals of notebook 08, on the series whose likelihoods are the hardest to climb."""

import numpy as np
import pytest

from gapcast.study import masks, paths
from gapcast.study.series import load_series

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def notebook():
    """The names that the notebook defines before its first experiment."""
    source = (paths.NOTEBOOKS / "08_modern_baselines.py").read_text("utf-8")
    names = {}
    exec(source[: source.index("# ## Filling")], names)
    return names


@pytest.mark.parametrize("rival", ["structural", "arima", "ets"])
def test_a_forecast_does_not_hinge_on_the_last_bit(notebook, rival):
    (record,) = load_series(["mackey-glass"], length=1000).values()
    rng = np.random.default_rng(0)
    gappy = masks.scattered(record.values, 50, rng)
    nudged = gappy * (1 + 1e-15 * rng.normal(size=len(gappy)))
    first, second = (notebook["extrapolated"](notebook[rival], y, 12) for y in (gappy, nudged))
    np.testing.assert_allclose(first, second, rtol=1e-6)
