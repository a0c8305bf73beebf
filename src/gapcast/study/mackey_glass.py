"""The Mackey-Glass series. `python -m gapcast.study.mackey_glass` prints data/raw/mackey_glass.csv."""

import numpy as np

from gapcast.arrays import Floats

STEPS_PER_UNIT = 10
DELAY = 17 * STEPS_PER_UNIT
TRANSIENT = 1000
UNITS = 24_000


def mackey_glass(units: int) -> Floats:
    """x at whole times from 0, where dx/dt = 0.2 x(t-17) / (1 + x(t-17)^10) - 0.1 x(t), x(0) = 1.2 and x = 0 before.

    Runge-Kutta 4 in steps of 0.1; the delayed value at a half step is the mean of its two neighbours.
    """
    h, x = 1 / STEPS_PER_UNIT, [1.2]
    for i in range((units - 1) * STEPS_PER_UNIT):
        before, after = (x[i - DELAY], x[i - DELAY + 1]) if i >= DELAY else (0.0, 0.0)
        k1 = _slope(x[i], before)
        k2 = _slope(x[i] + h / 2 * k1, (before + after) / 2)
        k3 = _slope(x[i] + h / 2 * k2, (before + after) / 2)
        k4 = _slope(x[i] + h * k3, after)
        x.append(x[i] + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4))
    return np.array(x[::STEPS_PER_UNIT])


def _slope(now: float, delayed: float) -> float:
    return 0.2 * delayed / (1 + delayed**10) - 0.1 * now


if __name__ == "__main__":
    rows = (f"{t},{x:.8f}" for t, x in enumerate(mackey_glass(TRANSIENT + UNITS)) if t >= TRANSIENT)
    print("t,x", *rows, sep="\n")
