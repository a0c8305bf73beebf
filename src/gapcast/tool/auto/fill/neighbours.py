"""Which series on the same grid move like one, and a regression on them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.signal import lfilter

from gapcast.arrays import Floats
from gapcast.tool.auto.fill.structural import structural
from gapcast.tool.auto.sampling import STRETCH, thin, typical_stretch
from gapcast.tool.auto.waves import harmonics, waves

FEWEST_SHARED = 20
CHANCE_STRENGTH = 4  # a squared correlation of two standard errors
CLOSE = 4  # this many neighbours may lead, lag and bend; the others get one slope each
SPANS = (1, 4, 16, 64)  # changes over this many readings are regressed
MEMORY = 0.85  # of a neighbour's recent mean: about a week of daily readings
KNOTS = (0.25, 0.5, 0.75, 0.92)  # quantiles; the last lets floods have a slope of their own
HARMONICS = 3  # of each period, for the part of a season that is the station's own
ROUNDS = 6  # of fitting the structural model; more gained nothing on the development networks


def strengths(series: Sequence[Floats]) -> Floats:
    """For each pair: explained over unexplained variance of their changes, or 0 if chance could do as well."""
    scaled = [(y - np.nanmin(y)) / (np.nanmax(y) - np.nanmin(y) or 1.0) for y in series]  # so that no square overflows
    result = np.zeros((len(series), len(series)))
    for own, other in combinations(range(len(series)), 2):
        result[own, other] = result[other, own] = _strength(scaled[own], scaled[other])
    return result


def _strength(y: Floats, x: Floats) -> float:
    shared = ~np.isnan(y + x)
    y, x, best = y[shared], x[shared], 0.0
    for span in (1, 4, 16):
        if len(y) >= max(FEWEST_SHARED, 10 * span):
            a, b = y[span:] - y[:-span], x[span:] - x[:-span]
            explained = float((a @ b) ** 2 / ((a @ a) * (b @ b) or 1.0))
            if explained * len(y) / span > CHANCE_STRENGTH:
                best = max(best, explained / (1.001 - explained))
    return best


def regress(versions: Iterable[tuple[Floats, Floats]], periods: Sequence[float]) -> Iterator[Floats]:
    """For each version of a series and its filled neighbours: the part they explain, the fill and its variance.

    What they leave is carried across the gaps by a structural model, whose variances are fitted to the first version.
    """
    model = None
    for y, neighbours in versions:
        columns = regressors(neighbours, periods)
        explained = columns @ fit_slopes(y, columns)
        centre = np.nanmean(y - explained)
        rest = y - explained - centre
        if model is None:
            part = rest[typical_stretch(rest)]
            model = structural(part, ()).fitted(part, rounds=ROUNDS)
        smoothed = model.smoothed(rest)
        yield np.array([explained + centre, explained + centre + smoothed.mean, smoothed.variance])


def regressors(neighbours: Floats, periods: Sequence[float]) -> Floats:
    """The neighbours and the seasons. Close ones also come shifted, as a recent mean, and bent at their quantiles."""
    columns = list(neighbours.T)
    for x in neighbours.T[:CLOSE]:
        padded = np.pad(x, 2, mode="edge")
        columns += [padded[:-4], padded[1:-3], padded[3:-1], padded[4:]]
        columns += [x[0] + lfilter([1 - MEMORY], [1, -MEMORY], x - x[0])]
        columns += [np.maximum(x - knot, 0) for knot in np.quantile(x, KNOTS)]
    for period in periods:
        columns += list(waves(np.arange(len(neighbours)), harmonics(period, HARMONICS)).T)
    return np.array(columns).T


def fit_slopes(y: Floats, columns: Floats) -> Floats:
    """Ridge regression of changes on changes, which a slow drift between the stations does not disturb."""
    seen = thin(np.flatnonzero(~np.isnan(y)), STRETCH)
    table = np.column_stack([columns[seen], y[seen]])
    changes = [table[span:] - table[:-span] for span in SPANS if 2 * span < len(table)]
    moments = np.array([change.T @ change for change in changes])
    slopes = np.zeros(columns.shape[1])
    for _ in range(3):  # each span counts inversely to what is left unexplained over it
        rest = np.append(-slopes, 1)
        pooled = np.tensordot(1 / (moments @ rest @ rest + 1e-9), moments, 1)
        gram = pooled[:-1, :-1]
        penalty = (
            (pooled @ rest @ rest) / len(table) * 3 * len(slopes) * gram.diagonal().mean() / (pooled[-1, -1] + 1e-9)
        )
        slopes = np.linalg.solve(gram + (penalty + 1e-9 * (1 + gram.trace())) * np.eye(len(gram)), pooled[:-1, -1])
    return slopes
