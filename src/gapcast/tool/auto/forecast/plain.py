"""Members with little or nothing to learn, which a short history can therefore support."""

import numpy as np
from scipy.signal import lfilter

from gapcast.arrays import Floats
from gapcast.tool.auto.forecast.task import Task

SMOOTHING = (0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
RECENCY = 0.4  # the last step counts 1 + this, and the first 1 - this; tuned on the competitions


def last_value(task: Task) -> Floats:
    return np.repeat(task.y[task.origins, None], len(task.leads), axis=1)


def median(task: Task) -> Floats:
    return np.full((len(task.origins), len(task.leads)), np.nanmedian(task.known))


def drift(task: Task) -> Floats:
    """A random walk that goes on at its mean step so far, in which later steps count more."""
    x, origins = _adjusted(task), task.origins
    whole = x[origins] - x[0]
    later = 2 * (x[origins] - np.cumsum(x)[origins] / (origins + 1))
    return _extended(task, x[origins], ((1 - RECENCY) * whole + RECENCY * later) / np.maximum(origins, 1))


def theta(task: Task) -> Floats:
    """Exponential smoothing with half the slope of the least-squares line (Hyndman and Billah 2003)."""
    x, count = _adjusted(task), task.origins + 1.0
    moment = np.cumsum(x * np.arange(len(x)))[task.origins] - np.cumsum(x)[task.origins] * task.origins / 2
    slope = 6 * moment / np.maximum(count**3 - count, 1)
    levels = {gain: x[0] + lfilter([gain], [1, gain - 1], x - x[0]) for gain in SMOOTHING}
    last = task.origins[0]
    gain = min(SMOOTHING, key=lambda gain: np.sum((x[1 : last + 1] - levels[gain][:last]) ** 2))
    lag = (1 - (1 - gain) ** count) / gain - 1  # by which the smoothed level trails a line
    return _extended(task, levels[gain][task.origins] + slope * lag, slope)


def last_cycle(task: Task) -> Floats:
    """The latest reading at the same phase, plus the mean growth from cycle to cycle."""
    if not task.cycle:
        return last_value(task)
    cycle = task.cycle
    time = np.arange(len(task.y) + -len(task.y) % task.cycle)
    seen = np.isin(time, np.flatnonzero(~np.isnan(task.y))) | (time < cycle)
    latest = np.maximum.accumulate((time * seen).reshape(-1, cycle)).ravel()
    changes = np.append(np.full(cycle, np.nan), task.y[cycle:] - task.y[:-cycle])
    growth = (np.nancumsum(changes) / np.maximum(np.cumsum(~np.isnan(changes)), 1))[task.origins, None]
    targets = task.origins[:, None] + task.leads
    then = targets - cycle * -(-task.leads // cycle)
    source = latest[np.maximum(then, 0)]
    return np.where(then < 0, last_value(task), task.filled[source] + growth * (targets - source) / cycle)


def _adjusted(task: Task) -> Floats:
    """Without the season, in the series' own units: growth on a logarithm would run on too fast."""
    return task.scale.undo(task.filled - task.seasonal[: len(task.y)])


def _extended(task: Task, levels: Floats, slopes: Floats) -> Floats:
    lines = task.scale.apply(levels[:, None] + slopes[:, None] * task.leads)
    return lines + task.seasonal[task.origins[:, None] + task.leads]
