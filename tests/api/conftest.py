import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def close_figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture
def truth():
    """A weekly cycle with noise, well clear of zero."""
    noise = np.random.default_rng(0).normal(0, 0.3, 140)
    days = pd.date_range("2021-01-01", periods=140, name="day")
    return pd.Series(20 + 3 * np.sin(2 * np.pi * np.arange(140) / 7) + noise, index=days, name="level")


@pytest.fixture
def gappy(truth):
    y = truth.copy()
    y.iloc[[10, 30, 31, 32, *range(70, 78), 100]] = np.nan
    return y
