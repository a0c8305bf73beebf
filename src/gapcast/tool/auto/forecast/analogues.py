"""What followed similar moments of the past: the median change, with a forest as the judge of similarity.

The forest is our own because it grows only the branches that hold a query. In a trial, scikit-learn's, which grows
whole trees, made forecasts 3.5 times slower.
"""

import numpy as np

from gapcast.arrays import Floats, Ints, compiled
from gapcast.tool.auto.forecast.task import Task, block_means
from gapcast.tool.auto.sampling import ladder
from gapcast.tool.auto.waves import waves

LEAF = 4
TREES, TREES_FOR_ONE_ORIGIN = 20, 100
DRAWS = 2**14


def analogues(task: Task) -> Floats:
    """Changes of the series itself, counted from its last value."""
    return _follow(task, np.zeros(len(task.seasonal)), 1)


def adjusted_analogues(task: Task) -> Floats:
    """Changes of the series less its seasonal curve, counted from the mean of its last four values."""
    return _follow(task, task.seasonal, 4)


def _follow(task: Task, seasonal: Floats, anchor_steps: int) -> Floats:
    """A quantile regression forest (Meinshausen 2006) of extremely randomised trees (Geurts and others 2006)."""
    x, leads = task.filled - seasonal[: len(task.y)], ladder(task.leads[-1], 5)
    anchor = block_means(x, np.arange(len(x)), np.array([min(anchor_steps, len(task.known))]))[:, 0]
    forecasts = anchor[task.origins, None] + seasonal[task.origins[:, None] + task.leads]
    examples = task.examples[task.examples + leads[-1] < len(task.known)]
    if not len(examples):
        return forecasts
    changes = x[examples[:, None] + leads] - anchor[examples, None]
    # arcsinh keeps a few great leaps from deciding every split.
    targets = np.arcsinh(changes / (np.abs(changes).mean(axis=0) + 1e-12))
    features = _describe(task, x, np.concatenate([examples, task.origins]), leads)
    trees = TREES if len(task.origins) > 1 else TREES_FOR_ONE_ORIGIN
    closeness = share_leaves(features, targets, trees, np.random.default_rng(task.seed).random(DRAWS))
    used = closeness.any(axis=1)
    examples, closeness = examples[used], closeness[used]
    readings = task.known - seasonal[: len(task.known)]
    for column, lead in enumerate(task.leads):
        observed = readings[examples + lead] - anchor[examples]
        order = np.argsort(observed)[: np.count_nonzero(~np.isnan(observed))]
        forecasts[:, column] += weighted_medians(observed, order, closeness)
    return forecasts


def _describe(task: Task, x: Floats, times: Ints, leads: Ints) -> Floats:
    """One row per feature: the level, the shape of the past, its roughness, and the place in each cycle."""
    blocks = block_means(x, times, task.lags)
    roughness = np.abs(np.diff(blocks[:, :6])).sum(axis=1)
    columns = [task.filled[times], blocks[:, 0], blocks[:, 1:] - blocks[:, :1], roughness]
    if task.periods:
        coming = task.seasonal[times[:, None] + leads[::2]] - task.seasonal[times, None]
        columns += [waves(times, 1 / np.array(task.periods)), coming]
    return np.ascontiguousarray(np.column_stack(columns).T)


@compiled
def share_leaves(features: Floats, targets: Floats, trees: int, draws: Floats) -> Floats:
    """The weight of each example (row) for each query (column). `features` has the examples first, then the queries.

    Only the branches that hold a query are grown, so one query costs little. Each node reads its own stretch of
    the uniform `draws`, so no query changes the trees of another.
    """
    width, total = features.shape
    count, outputs = targets.shape
    closeness = np.zeros((count, total - count))
    rows, queries = np.arange(count), np.arange(count, total)
    sums, left_sums, values = np.zeros(outputs), np.zeros(outputs), np.zeros(count)
    tries = max(3, width // 3)
    room = len(draws) - 2 * tries - 2
    nodes = [(0, count, 0, total - count, int(draws[tree] * room)) for tree in range(trees)]
    while nodes:
        start, stop, first, last, draw = nodes.pop()
        size = stop - start
        best_gain, best_feature, best_cut = 0.0, -1, 0.0
        if size >= 2 * LEAF:
            sums[:] = 0.0
            for i in range(start, stop):
                for k in range(outputs):
                    sums[k] += targets[rows[i], k]
            for attempt in range(draw + 2, draw + 2 + 2 * tries, 2):
                feature = int(draws[attempt] * width)
                low, high = np.inf, -np.inf
                for i in range(start, stop):
                    values[i] = features[feature, rows[i]]
                    low, high = min(low, values[i]), max(high, values[i])
                cut = low + draws[attempt + 1] * (high - low)
                left_sums[:] = 0.0
                left = 0
                for i in range(start, stop):
                    below = values[i] < cut
                    left += below
                    for k in range(outputs):
                        left_sums[k] += below * targets[rows[i], k]
                if min(left, size - left) < LEAF or high - low < 1e-10:
                    continue
                gain = 0.0
                for k in range(outputs):
                    gain += (left_sums[k] - sums[k] * left / size) ** 2 / (left * (size - left))
                if gain > best_gain * (1 + 1e-6) + 1e-18:  # rounding must not break a tie
                    best_gain, best_feature, best_cut = gain, feature, cut
        if best_feature < 0:
            for i in range(start, stop):
                for j in range(first, last):
                    closeness[rows[i], queries[j] - count] += 1 / size
            continue
        middle = _partition(rows, start, stop, features[best_feature], best_cut)
        between = _partition(queries, first, last, features[best_feature], best_cut)
        if between > first:
            nodes.append((start, middle, first, between, (int(draws[draw] * room) + start) % room))
        if between < last:
            nodes.append((middle, stop, between, last, (int(draws[draw + 1] * room) + stop) % room))
    return closeness


@compiled
def _partition(order: Ints, start: int, stop: int, values: Floats, cut: float) -> int:
    for i in range(start, stop):
        if values[order[i]] < cut:
            order[i], order[start] = order[start], order[i]
            start += 1
    return start


@compiled
def weighted_medians(values: Floats, order: Ints, weights: Floats) -> Floats:
    """The median of values[order], which ascend, under each column of weights; zero where a column has none."""
    queries = weights.shape[1]
    remaining, medians = np.zeros(queries), np.zeros(queries)
    for i in order:
        for j in range(queries):
            remaining[j] += weights[i, j] / 2
    for i in order:
        for j in range(queries):
            if remaining[j] > 1e-9:
                medians[j] = values[i]
            remaining[j] -= weights[i, j]
    return medians
