"""The default fill against statsmodels, growth with length, and what bounding WDC's search costs."""

import warnings
from functools import partial

import numpy as np
from statsmodels.tsa.statespace.sarimax import SARIMAX
from timing import speedup

import gapcast
from gapcast import datasets
from gapcast.imputers.wdc import wdc
from gapcast.study import masks
from gapcast.study.mackey_glass import mackey_glass


def hide(values, rate):
    return masks.scattered(np.asarray(values), rate, np.random.default_rng(0))


def against_arima(series):
    with warnings.catch_warnings(action="ignore"):
        return 1 / speedup(
            lambda: [gapcast.fill(y) for y in series],
            lambda: [SARIMAX(y, order=(2, 1, 2)).fit(disp=False) for y in series],
            repeats=2,
        )


def growth(call, length):
    """The time for ten times the length, over the time for the length."""
    rng, t = np.random.default_rng(0), np.arange(10 * length)
    y = hide(np.sin(2 * np.pi * t / 144) + 0.02 * rng.standard_normal(len(t)).cumsum() + rng.normal(0, 0.1, len(t)), 5)
    return speedup(lambda: call(y[:length]), lambda: call(y), repeats=1)


def cost_of_reach(truth):
    y = hide(truth, 10)
    bounded, full = (np.mean((fill - truth) ** 2) for fill in (wdc(y), wdc(y, reach=len(y))))
    return bounded / full


def main():
    long = [hide(datasets.load(name)[-3000:], 30) for name in datasets.catalogue()]
    short = [hide(values, 10) for values in np.split(datasets.load("sunspots").to_numpy()[-1200:], 20)]
    for name, series in (("3,000", long), ("60", short)):
        print(f"On {name} values, the default fill takes {against_arima(series):.2f} of the time of an ARIMA smoother")
    calls = {
        "fill": gapcast.fill,
        "WDC alone": wdc,
        "fill by WDC": partial(gapcast.fill, method="wdc"),
        "forecast": partial(gapcast.forecast, horizon=12),
    }
    for name, call in calls.items():
        print(f"{name}: 200,000 values take {growth(call, 20_000):.1f}x the time of 20,000")
    clean = mackey_glass(121_000)[1000::6]
    noisy = clean + np.random.default_rng(0).normal(0, 0.05, len(clean))
    for name, truth in (("Mackey-Glass", clean), ("the same with noise of SD 0.05", noisy)):
        print(f"On 20,000 values of {name}, bounded WDC has {cost_of_reach(truth):.2f}x the MSE of the full search")
