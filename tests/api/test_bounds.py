"""When zero is taken for a floor, over many seeded series of each kind."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import gapcast
from gapcast.tool.auto.quantities.limits import find_floor


def weather(rng, length):
    return lfilter([0.6], [1, -0.8], rng.normal(size=length))


def down_to(y, least):
    return y - y.min() + least


FLOORED = {
    "rain": lambda rng: rng.gamma(0.7, 5, 30) * (rng.random(30) < 0.4),
    "sunshine": lambda rng: np.maximum(0, np.sin(np.arange(72) * np.pi / 12)) * rng.uniform(0.5, 1, 72),
    "flow": lambda rng: np.exp(weather(rng, 120)),
    "concentration": lambda rng: rng.lognormal(0, 0.6, 200),
    "counts": lambda rng: rng.poisson(2, 120).astype(float),
    "recession": lambda rng: np.exp(-np.arange(40) / 8 + 0.05 * weather(rng, 40)),
}
FREE = {
    "autumn": lambda rng: down_to(np.linspace(20, 0, 90) + 2.5 * weather(rng, 90), 0.1),
    "whole degrees that touch zero": lambda rng: down_to(np.linspace(20, 0, 90) + 2 * weather(rng, 90), 0).round(),
    "long noisy cooling": lambda rng: down_to(np.linspace(20, 0, 1500) + rng.normal(size=1500), 0.1),
    "mild year": lambda rng: down_to(8 * np.cos(np.arange(365) / 58) + 2 * weather(rng, 365), 0.2),
    "pressure": lambda rng: 1013 + 8 * weather(rng, 500),
    "rain with one negative code": lambda rng: np.append(rng.gamma(0.7, 5, 99) * (rng.random(99) < 0.4), -1),
}


@pytest.mark.parametrize("kind", FLOORED | FREE)
def test_floor(kind):
    rng, right = np.random.default_rng(0), 0
    for _ in range(50):
        y = (FLOORED | FREE)[kind](rng) * 10.0 ** rng.integers(-9, 9)
        y[:-1][rng.random(len(y) - 1) < 0.15] = np.nan
        right += find_floor(y).pair == (0 if kind in FLOORED else -np.inf, np.inf)
    assert right >= 48


def test_bounds_override_the_floor_column_by_column():
    rain = np.array([0, 0, 3, 0, 1.0])
    limits = gapcast.fill(pd.DataFrame(dict.fromkeys("abc", rain)), bounds={"a": (None, None), "b": (None, 100)}).bounds
    assert list(limits.values()) == [(-np.inf, np.inf), (-np.inf, 100), (0, np.inf)]
