"""The k-segments principal curve (Verbeek, Vlassis and Krose 2002), and fills by projection on it."""

from functools import partial
from itertools import pairwise
from math import ceil

import numpy as np
from scipy.spatial.distance import cdist

from gapcast.arrays import Floats, Ints, Seed, compiled
from gapcast.imputers.windows import fill_by_windows

HALF_LENGTH = 1.5  # in standard deviations along a region's first principal axis
ANGLE_PENALTY = 1.0  # per radian, in units of the standardised data's variance
SMALLEST_REGION = 3
MOST_POINTS = 1000  # choosing where to insert a segment is quadratic in the points


def ksegments(y: Floats, *, seed: Seed = 0, width: int = 4, segments: int = 8) -> Floats:
    """Project each lagged window on the curve by its readings and read off the rest, with average selection."""
    return fill_by_windows(y, partial(_complete, segments=segments), width=width)


def _complete(rows: Floats, start: Floats, segments: int) -> Floats:
    whole = ~np.isnan(rows).any(axis=1)
    # With too few whole windows to carry the segments, the curve is fitted to the straight-line first guess.
    points = rows[whole] if whole.sum() >= 10 * segments else start
    sample = points[:: ceil(len(points) / MOST_POINTS)].copy()
    return project(rows, principal_curve(sample, segments))


def principal_curve(points: Floats, segments: int) -> Floats:
    """The vertices of the likeliest polygonal line of at most `segments` segments, with the links between them."""
    between = cdist(points, points, "sqeuclidean")
    ends = [_fit_segment(points)]
    curves = [ends[0]]
    while len(ends) < segments:
        distances = _distances(points, ends).min(axis=0)
        worth = _worth(distances, between)
        if worth.max() <= 1e-12:
            break
        won = points[between[worth.argmax()] < distances]
        ends = _settle(points, [*ends, _fit_segment(won)])
        curves.append(chain(np.array(ends)))
    return min(curves, key=partial(_misfit, points))


@compiled
def _worth(distances: Floats, between: Floats) -> Floats:
    """The squared distance that a new segment at each point would save; zero where it would win too few points."""
    worth = np.zeros(len(distances))
    for i in range(len(distances)):
        saved, won = 0.0, 0
        for j in range(len(distances)):
            saved += max(distances[j] - between[i, j], 0.0)
            won += between[i, j] < distances[j]
        worth[i] = saved if won >= SMALLEST_REGION else 0.0
    return worth


def _misfit(points: Floats, vertices: Floats) -> float:
    """Minus the log likelihood of points spread evenly along the line, with Gaussian noise across it."""
    length = np.linalg.norm(np.diff(vertices, axis=0), axis=1).sum()
    noise = np.mean((points - project(points, vertices)) ** 2)
    return float(np.log(length + 1e-12) + (points.shape[1] - 1) / 2 * np.log(noise + 1e-12))


def project(rows: Floats, vertices: Floats) -> Floats:
    """The point of the polygonal line nearest each row, measured over the row's observed coordinates."""
    best, least = np.empty_like(rows), np.full(len(rows), np.inf)
    for first, last in pairwise(vertices):
        nearest, distance = _nearest(rows, first, last)
        # Where the readings cannot tell two pieces apart, rounding must not choose between them.
        closer = distance < least - 1e-12
        best[closer], least[closer] = nearest[closer], distance[closer]
    return best


def chain(ends: Floats) -> Floats:
    """Order and orient the segments at the least cost of links, exactly, by dynamic programming over subsets.

    A link costs its squared length plus a penalty on the angles it makes with its two segments.
    """
    directed = np.concatenate([ends, ends[:, ::-1]])
    headings = _unit(directed[:, 1] - directed[:, 0])
    links = directed[None, :, 0] - directed[:, None, 1]
    leaving = _angle(links, headings[:, None])
    arriving = _angle(links, headings[None])
    cost = np.sum(links**2, axis=2) + ANGLE_PENALTY * (leaving + arriving)

    bits = 1 << (np.arange(len(directed)) % len(ends))  # a set of segments is a sum of these
    least = _cheapest_chains(cost, bits)
    # Walk back from the best last segment. A chain and its reverse cost the same, so ties are broken after rounding.
    path = [int(least[-1].round(9).argmin())]
    used = len(least) - 1
    while len(path) < len(ends):
        used -= bits[path[0]]
        path.insert(0, int((least[used] + cost[:, path[0]]).argmin()))
    return directed[path].reshape(-1, ends.shape[2])


@compiled
def _cheapest_chains(cost: Floats, bits: Ints) -> Floats:
    """The least cost of a chain, by the set of segments that it uses and by the last of them."""
    least = np.full((2 * bits.max(), len(bits)), np.inf)
    for last in range(len(bits)):
        least[bits[last], last] = 0
    for used in range(1, len(least)):
        for added in range(len(bits)):
            if not used & bits[added]:
                longer = used + bits[added]
                for last in range(len(bits)):
                    least[longer, added] = min(least[longer, added], least[used, last] + cost[last, added])
    return least


def _settle(points: Floats, ends: list[Floats], rounds: int = 50) -> list[Floats]:
    """Give each point to its nearest segment and refit the segments, until no point moves."""
    ends = list(ends)
    distances = _distances(points, ends)
    regions = np.full(len(points), -1)
    for _ in range(rounds):
        previous = regions
        regions = distances.argmin(axis=0)
        if np.array_equal(previous, regions):
            break
        for i in range(len(ends)):
            members = points.compress(regions == i, axis=0)
            if len(members) >= SMALLEST_REGION:
                ends[i] = _fit_segment(members)
                _, distances[i] = _nearest(points, *ends[i])
    return ends


@compiled
def _fit_segment(points: Floats) -> Floats:
    """Its two ends, along the points' first principal axis."""
    mean = points.sum(axis=0) / len(points)
    centred = points - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    axis = axes[:, -1] * np.copysign(1, axes[0, -1])
    reach = HALF_LENGTH * np.sqrt(max(variances[-1], 0)) * axis
    return np.stack((mean - reach, mean + reach))


def _distances(points: Floats, ends: list[Floats]) -> Floats:
    return np.array([_nearest(points, first, last)[1] for first, last in ends])


@compiled
def _nearest(rows: Floats, first: Floats, last: Floats) -> tuple[Floats, Floats]:
    """The point of the segment nearest each row, and its squared distance, over the row's observed coordinates."""
    nearest = np.empty(rows.shape)
    distance = np.zeros(len(rows))
    span = last - first
    for r in range(len(rows)):
        along, squared_span = 0.0, 1e-12
        for j in range(len(span)):
            if not np.isnan(rows[r, j]):
                along += (rows[r, j] - first[j]) * span[j]
                squared_span += span[j] ** 2
        share = min(max(along / squared_span, 0.0), 1.0)
        for j in range(len(span)):
            nearest[r, j] = first[j] + share * span[j]
            if not np.isnan(rows[r, j]):
                distance[r] += (rows[r, j] - nearest[r, j]) ** 2
    return nearest, distance


def _angle(links: Floats, headings: Floats) -> Floats:
    cosines = np.sum(_unit(links) * headings, axis=2)
    return np.arccos(np.clip(cosines, -1, 1))


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
