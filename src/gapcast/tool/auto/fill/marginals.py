"""The distribution of each missing value: it errs as the held-out readings did."""

from collections.abc import Iterator

import numpy as np
from scipy import special
from scipy.optimize import isotonic_regression

from gapcast.arrays import Bools, Floats
from gapcast.tool.auto.estimate import Bounds, HeldOut

SCORES = np.linspace(-3.5, 3.5, 29)  # standard normal scores, at which the errors' quantiles are tabulated
# These were set on the coverage and the roughness of draws in the development series and the panel.
PRIOR_ERRORS = 30  # the normal distribution counts as much as this many errors
DOUBT = 10  # the errors' variance is itself an estimate, so it is raised by this over their independent count
FURTHEST = 5  # standard deviations from its fill, for a value beyond the range of the readings
AT_ONCE = 20_000  # values looked up in one call: fewer cost overhead, and more cost memory
HEIGHTS = (0.1, 1e4)  # a fill counts as lying within this many standard deviations above the floor


class Marginals:
    """Errors are measured in standard deviations, as read off the width of each interval.

    Above a floor they are taken on a logarithmic scale, so a value lies on a bound only as often as the readings do.
    The mean of each value is its fill.
    """

    def __init__(
        self, y: Floats, fills: Floats, widths: Floats, held: HeldOut | None, level: float, bounds: Bounds
    ) -> None:
        self.bounds, self.span = bounds, 2 * special.ndtri((1 + level) / 2)
        self.floor_chance = self.ceiling_chance = np.zeros(len(fills))
        self.quantiles, self.trust = SCORES, 0.0
        if held is not None:
            self.floor_chance = _chance(held.truths <= bounds[0], -held.fills, held.weights, -fills)
            self.ceiling_chance = _chance(held.truths >= bounds[1], held.fills, held.weights, fills)
            inner = (bounds[0] < held.truths) & (held.truths < bounds[1])
            if inner.any():
                truths, held_fills, held_widths, weights = (part[inner] for part in held[:4])
                held_widths, widths = _tempered(np.abs(truths - held_fills), held_widths, widths, held.worth)
                self.quantiles = self._tabulate(truths, held_fills, held_widths, weights)
                self.trust = held.worth / (held.worth + PRIOR_ERRORS)
        self.inner_chance = np.maximum(1 - self.floor_chance - self.ceiling_chance, 1e-9)
        self.origin, self.height, self.spread = self._log_scale(fills, widths)
        if held is not None:
            self.spread *= np.sqrt(1 + DOUBT / held.worth)
        reach = FURTHEST * widths / self.span
        self.least = np.maximum(np.minimum(np.nanmin(y), fills - reach), bounds[0])
        self.most = np.minimum(np.maximum(np.nanmax(y), fills + reach), bounds[1])
        # The mean error is chance, and would add up in a total. Limits take back a part of each correction.
        density, wanted = special.softmax(-(SCORES**2) / 2), self.height
        scores = np.broadcast_to(SCORES[:, None], (len(SCORES), len(fills)))
        for _ in range(3):
            mean = sum(values * share for values, share in zip(self.at_each(scores), density, strict=True))
            self.height = self.height * (wanted / np.maximum(mean - self.origin, 1e-300)).clip(0.5, 2)

    def at_each(self, scores: Floats) -> Iterator[Floats]:
        """`at` for each row of scores."""
        for rows in np.array_split(scores, min(len(scores), scores.size // AT_ONCE + 1)):
            yield from self.at(rows)

    def at(self, scores: Floats) -> Floats:
        """Each value's quantile at its standard normal score."""
        chance = special.ndtr(scores)
        inner = special.ndtri(((chance - self.floor_chance) / self.inner_chance).clip(0, 1))
        errors = np.interp(inner, SCORES, self.quantiles)
        logs = self.spread * (self.trust * errors + (1 - self.trust) * scores)
        values = (self.origin + self.height * np.exp(logs.clip(max=30))).clip(self.least, self.most)
        values[chance < self.floor_chance], values[chance > 1 - self.ceiling_chance] = self.bounds
        return values

    def _log_scale(self, fills: Floats, widths: Floats) -> tuple[Floats, Floats, Floats]:
        """The logarithm's origin, each fill's height above it, and a standard deviation on that scale."""
        deviations = np.maximum(widths / self.span, 1e-300)
        height = np.clip(fills - self.bounds[0], HEIGHTS[0] * deviations, HEIGHTS[1] * deviations)
        return np.maximum(fills - height, self.bounds[0]), height, np.arcsinh(widths / height / 2) * 2 / self.span

    def _tabulate(self, truths: Floats, fills: Floats, widths: Floats, weights: Floats) -> Floats:
        """One table serves all fills. Split by the fill's size, each would hold so few gaps that it is too narrow."""
        origin, height, spread = self._log_scale(fills, widths)
        errors = np.log(np.maximum((truths - origin) / height, 1e-9)) / spread
        return np.quantile(errors, special.ndtr(SCORES), weights=weights, method="inverted_cdf")


def _tempered(sizes: Floats, held: Floats, wanted: Floats, worth: float) -> tuple[Floats, Floats]:
    """The held-out and the wanted widths, raised to the power at which the errors grew with them.

    If the widths vary more than the errors, a surprise in a calm spell would be drawn, scaled up, in a rough one.
    """
    logs = np.log(held)
    centred = logs - logs.mean()
    growth = np.mean(centred * np.log(np.maximum(sizes / held, 1e-3))) / (centred.var() + PRIOR_ERRORS / worth)
    # Beyond the widths that were held out, they count in full.
    tempered = (
        w * np.exp(np.clip(growth, -1, 0) * (np.log(w.clip(held.min(), held.max())) - logs.mean()))
        for w in (held, wanted)
    )
    return next(tempered), next(tempered)


def _chance(happened: Bools, held: Floats, weights: Floats, wanted: Floats) -> Floats:
    """A chance that rises with the fill, by isotonic regression."""
    order = np.lexsort((~happened, held))  # so that equal fills get one chance
    return np.interp(wanted, held[order], isotonic_regression(happened[order], weights=weights[order]).x)
