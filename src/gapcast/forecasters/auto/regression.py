"""For each lead, a robust linear regression of the coming change on the recent past and on earlier cycles."""

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.forecasters.auto.sampling import ladder
from gapcast.forecasters.auto.task import Task, block_means

CYCLES = np.array([1, 3, 8, 20])
MOST_FITS = 16
RIDGE = 15.0
HALF_LIFE = 0.5  # of an example's weight, as a share of the history


def regression(task: Task) -> Floats:
    """Fit at a ladder of leads. Leads between two rungs blend the coefficients of both."""
    x, examples = task.filled, task.examples
    times = np.concatenate([examples, task.origins])
    common = _recent_past(task, times)
    learn, ask = common[: len(examples)], common[len(examples) :]
    rungs = task.leads if len(task.leads) <= MOST_FITS else task.leads[ladder(len(task.leads), MOST_FITS) - 1]
    changes = task.outcomes(examples, rungs) - x[examples, None]
    recency = 0.5 ** ((len(task.known) - examples) / len(task.known) / HALF_LIFE)
    forecasts = np.repeat(x[task.origins, None], len(task.leads), axis=1)
    for rung, change in zip(rungs, changes.T, strict=True):
        seen = ~np.isnan(change)
        if not seen.any():
            continue
        design = np.hstack([learn[seen], _earlier_cycles(task, examples[seen], np.full(seen.sum(), rung))])
        coefficients = fit_median(design, change[seen], recency[seen], RIDGE * min(rung, 50))
        blend = np.interp(task.leads, rungs, rungs == rung)
        rows, columns = np.nonzero(np.broadcast_to(blend, forecasts.shape))
        own, cyclic = np.split(coefficients, [ask.shape[1]])
        cycles = _earlier_cycles(task, task.origins[rows], task.leads[columns])
        forecasts[rows, columns] += blend[columns] * ((ask @ own)[rows] + cycles @ cyclic)
    return forecasts


def fit_median(design: Floats, target: Floats, weights: Floats, ridge: float) -> Floats:
    """Least absolute errors by reweighting. The ridge relaxes as the fit explains more of the target."""
    sizes = np.sqrt(np.mean(design**2, axis=0)) + 1e-9
    design = design / sizes
    trust, unexplained = weights, 0.1
    for _ in range(3):
        weighted = design.T * (trust / trust.mean())
        penalty = (ridge * unexplained + 1e-6) * np.eye(len(sizes))
        coefficients = np.linalg.solve(weighted @ design + penalty, weighted @ target)
        misses = np.abs(target - design @ coefficients)
        trust = weights / np.maximum(misses, 0.25 * misses.mean() + 1e-12)
        unexplained = (misses.mean() / (np.abs(target).mean() + 1e-12)) ** 2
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
