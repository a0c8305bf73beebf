"""For each lead, a robust linear regression of the coming change on the recent past and on earlier cycles."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.forecast.task import Task, block_means, readings_at
from gapcast.tool.auto.sampling import ladder, scatter

CYCLES = np.array([1, 3, 8, 20])
MOST_FITS = 16
RIDGE = 15.0  # per step of lead, up to RIDGE_LEAD, since far examples overlap; tuned on the development series
RIDGE_LEAD = 50
LARGEST_CHANGE = 1.5  # times the largest on record
HALF_LIFE = 0.5  # of an example's weight, as a share of the history


def regression(task: Task) -> Floats:
    """Fit at a ladder of leads. Each rung learns from leads all round it, and those between two rungs blend both."""
    x, examples = task.filled, task.examples
    learn, ask = np.split(_recent_past(task, np.concatenate([examples, task.origins])), [len(examples)])
    rungs = ladder(task.leads[-1], MOST_FITS)
    recency = 0.5 ** ((len(task.known) - examples) / len(task.known) / HALF_LIFE)
    forecasts = np.repeat(x[task.origins, None], len(task.leads), axis=1)
    for below, rung, above in sliding_window_view(np.concatenate([[0], rungs, [rungs[-1] + 1]]), 3):
        leads = below + 1 + (scatter(len(examples)) * (above - below - 1)).astype(int)
        changes = readings_at(task.known, examples + leads) - x[examples]
        seen = ~np.isnan(changes)
        if not seen.any():
            continue
        design = np.hstack([learn[seen], _earlier_cycles(task, examples[seen], leads[seen])])
        coefficients = fit_median(design, changes[seen], recency[seen], RIDGE * min(rung, RIDGE_LEAD))
        blend = np.interp(task.leads, [below, rung, above], [0, 1, 0])
        rows, columns = np.nonzero(np.broadcast_to(blend, forecasts.shape))
        own, cyclic = np.split(coefficients, [ask.shape[1]])
        change = (ask @ own)[rows] + _earlier_cycles(task, task.origins[rows], task.leads[columns]) @ cyclic
        # A past unlike any example must not throw the forecast far beyond every change on record.
        most = LARGEST_CHANGE * np.abs(changes[seen]).max()
        forecasts[rows, columns] += blend[columns] * np.clip(change, -most, most)
    return forecasts


def fit_median(design: Floats, target: Floats, weights: Floats, ridge: float) -> Floats:
    """Least absolute errors by reweighting. The ridge relaxes as the fit explains more of the target."""
    sizes = np.sqrt(np.mean(design**2, axis=0)) + 1e-3 * np.abs(target).mean() + 1e-12
    design = design / sizes
    trust, unexplained = weights, 0.1
    for _ in range(3):
        weighted = design.T * (trust / trust.mean())
        penalty = (ridge * unexplained + 1e-6) * np.eye(len(sizes))
        coefficients = np.linalg.solve(weighted @ design + penalty, weighted @ target)
        residuals = np.abs(target - design @ coefficients)
        trust = weights / np.maximum(residuals, 0.25 * residuals.mean() + 1e-12)
        unexplained = (residuals.mean() / (np.abs(target).mean() + 1e-12)) ** 2
    return coefficients / sizes


def _recent_past(task: Task, times: Ints) -> Floats:
    x = task.filled
    levels = np.column_stack([block_means(x, times, task.lags)[:, 1:], np.cumsum(x)[times] / (times + 1)])
    return np.column_stack([levels - x[times, None], np.ones(len(times))])


def _earlier_cycles(task: Task, times: Ints, leads: Ints) -> Floats:
    """How the series moved over the same span in earlier cycles, and where it stood then against now."""
    x = task.filled
    columns = [(task.seasonal[times + leads] - task.seasonal[times])[:, None]]
    for period in (p for p in task.periods if 2 * p <= len(task.known)):
        depth = min(CYCLES[-1], int(len(task.known) / period))
        back = np.rint(period * (np.ceil(leads / period)[:, None] + np.arange(depth))).astype(int)
        then = times[:, None] - back
        inside = then >= 0
        averages = np.arange(depth)[:, None] < np.unique(np.minimum(CYCLES, depth))
        counts = np.maximum(inside @ averages.astype(float), 1)
        start = x.take(then, mode="clip")
        for change in (x.take(then + leads[:, None], mode="clip") - start, start - x[times, None]):
            columns.append((change * inside) @ averages / counts)
    return np.hstack(columns)
