"""Is mv-ARF's time nearly linear in the size of the problem and in its own parameters?

Each quantity in turn is multiplied by 8. Time growing as its power 1 is linear, and as its power 2 quadratic.
"""

import time

import numpy as np

from gapcast.companions.forests.classifier import ARForestClassifier

BASE = {"series": 40, "length": 100, "variables": 3, "lag": 4, "trees": 10}
GROWTH = 8
REPEATS = 3


def seconds(series, length, variables, lag, trees):
    """The least CPU time to fit on random walks of two classes and to classify them."""
    cases = np.random.default_rng(0).normal(size=(series, length, variables)).cumsum(axis=1)
    model = ARForestClassifier(lags=lag, differences=False, rule="least-error", n_estimators=trees, random_state=0)
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        model.fit(cases, np.arange(series) % 2).predict(cases)
        times.append(time.process_time() - start)
    return min(times)


def main():
    base = seconds(**BASE)
    print(f"mv-ARF, fit and predict: {base:.3f} s at {BASE}")
    for name, size in BASE.items():
        ratio = seconds(**{**BASE, name: GROWTH * size}) / base
        print(f"{GROWTH}x the {name:<9} {ratio:5.1f}x the time (power {np.log(ratio) / np.log(GROWTH):.2f})")


if __name__ == "__main__":
    main()
