"""Draw the missing values: a model says how their errors move together, and the held-out errors what each is like.

The two are joined as a Gaussian copula: a standard normal score stands for the same quantile of the held-out errors.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from gapcast.arrays import Floats
from gapcast.auto.estimate import Bounds, HeldOut
from gapcast.auto.fill.multiscale_smoother import System, smooth
from gapcast.auto.fill.simulation import simulate_errors

BATCH = 4_000_000  # values drawn at once, which bounds the memory
SCORES = np.linspace(-3.5, 3.5, 29)  # at which the errors' quantiles are tabulated
# These were set on the coverage and the roughness of draws in the development series.
BIN_ERRORS, MOST_BINS = 200, 10  # held-out errors are binned by the size of their fill
PRIOR_ERRORS = 30  # the normal distribution counts as much as this many errors
FURTHEST = 5  # standard deviations from its fill, for a value beyond the range of the readings


def normal_scores(y: Floats, system: System, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """For each draw, the model's errors at the missing values, each over its standard deviation."""
    y = np.where(np.isnan(y), np.nan, 0.0)
    deviations = np.sqrt(smooth(y, system).variance[np.isnan(y)])
    batch = max(1, BATCH // len(deviations))
    for done in range(0, count, batch):
        noise = rng.standard_normal((min(batch, count - done), len(deviations)))
        yield from simulate_errors(y, system, noise.T).T / deviations


@dataclass
class Marginals:
    """The distribution of each missing value. Its mean is the fill, as far as the bounds allow."""

    centres: Floats
    deviations: Floats
    bins: Floats  # each value's place among the rows of `quantiles`
    quantiles: Floats  # of the errors that lie within the bounds, in standard deviations: bins by SCORES
    trust: float  # in those, against the normal distribution
    floor_chance: Floats
    ceiling_chance: Floats
    least: Floats
    most: Floats

    def at(self, scores: Floats) -> Floats:
        chance = special.ndtr(scores)
        inner = (chance - self.floor_chance) / np.maximum(1 - self.floor_chance - self.ceiling_chance, 1e-9)
        place = np.interp(special.ndtri(inner.clip(0, 1)), SCORES, np.arange(len(SCORES)))
        errors = ndimage.map_coordinates(self.quantiles, [self.bins, place], order=1, mode="nearest")
        values = self.centres + self.deviations * (self.trust * errors + (1 - self.trust) * scores)
        values[chance < self.floor_chance], values[chance > 1 - self.ceiling_chance] = -np.inf, np.inf
        return values.clip(self.least, self.most)


def marginals(
    y: Floats, fills: Floats, widths: Floats, held: HeldOut | None, level: float, bounds: Bounds
) -> Marginals:
    """Each value errs as the held-out readings with such a fill did, scaled by the width of its interval."""
    span = 2 * special.ndtri((1 + level) / 2)
    rows, middles, at_bounds, trust = [SCORES], [0.0], [np.zeros(2)], 0.0
    if held is not None:
        rows, middles, at_bounds = [], [], []
        evidence, errors = held.evidence.sum(), (held.truths - held.fills) / held.widths * span
        order = np.argsort(held.fills, kind="stable")
        count = int(np.clip(len(order) // BIN_ERRORS, 1, MOST_BINS))
        outer = np.array([held.truths <= bounds[0], held.truths >= bounds[1]])
        trust = evidence / (evidence + PRIOR_ERRORS)
        for members in np.array_split(order, count):
            inner = members[~outer[:, members].any(axis=0)]
            shares, weights = special.ndtr(SCORES), held.evidence[inner]
            rows.append(
                np.quantile(errors[inner], shares, weights=weights, method="inverted_cdf") if len(inner) else SCORES
            )
            middles.append(np.average(held.fills[members], weights=held.evidence[members]))
            at_bounds.append(np.average(outer[:, members], axis=1, weights=held.evidence[members]))
    deviations = widths / span
    floor_chance, ceiling_chance = (np.interp(fills, middles, shares) for shares in np.transpose(at_bounds))
    least = np.where(floor_chance > 0, bounds[0], np.minimum(np.nanmin(y), fills - FURTHEST * deviations))
    most = np.where(ceiling_chance > 0, bounds[1], np.maximum(np.nanmax(y), fills + FURTHEST * deviations))
    bins = np.interp(fills, middles, np.arange(len(rows)))
    found = Marginals(
        fills,
        deviations,
        bins,
        np.array(rows),
        trust,
        floor_chance,
        ceiling_chance,
        least.clip(*bounds),
        most.clip(*bounds),
    )
    # A bin's mean error is chance, and would add up in a total. Bounds take back a part of each correction.
    density = special.softmax(-(SCORES**2) / 2)
    for _ in range(3):
        mean = sum(weight * found.at(np.full(len(fills), score)) for score, weight in zip(SCORES, density, strict=True))
        found.centres = found.centres + (fills - mean) / np.maximum(1 - floor_chance - ceiling_chance, 0.1)
    return found
