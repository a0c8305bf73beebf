"""The errors behind a forecast's interval come from weights that never saw them."""

from dataclasses import replace

import numpy as np

from gapcast.tool.auto.forecast.combination import _cross_fitted
from gapcast.tool.auto.forecast.members import backtest
from gapcast.tool.auto.forecast.task import Task
from gapcast.tool.auto.scale import Scale


def test_each_half_is_forecast_under_the_weights_of_the_other():
    y = np.random.default_rng(0).normal(size=120).cumsum()
    past = backtest(Task(y, np.array([len(y) - 1]), np.arange(1, 4), (), 0, Scale(0.0, 1.0), 0))
    half = len(past.origins) // 2
    before = _cross_fitted(past)
    for own, other in [(slice(half), slice(half, None)), (slice(half, None), slice(half))]:
        outcomes = past.outcomes.copy()
        outcomes[own] = past.forecasts[-1, own]  # here the last member is now exactly right
        after = _cross_fitted(replace(past, outcomes=outcomes))
        np.testing.assert_array_equal(after[own], before[own])
        assert np.abs(after - past.forecasts[-1])[other].mean() < np.abs(before - past.forecasts[-1])[other].mean()
