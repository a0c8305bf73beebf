"""Classes, such as weather codes or a pump that is on or off."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.quantities.evidence import CHANCE, CLEAR_GAIN, FEWEST_EVENTS
from gapcast.tool.auto.quantities.level import Quantity

MOST_CODES = 60
STICKINESS = np.arange(0, 12, 0.25)  # how fast a chance falls with distance; the rate that foretells best is taken


@dataclass(frozen=True)
class Classes(Quantity):
    """Whatever the models make of the codes goes to the nearest that occurs."""

    name = "class"

    codes: Floats

    def to_model(self) -> Floats:
        return np.where(np.isin(self.readings, self.codes), self.readings, np.nan)

    def from_model(self, path: Floats) -> Floats:
        return self.codes[np.searchsorted((self.codes[1:] + self.codes[:-1]) / 2, path)]


def are_classes(readings: Floats) -> bool:
    """A few codes come in spells, and return. Their order does not help to foretell them, as a level's would."""
    changes = np.count_nonzero(np.diff(readings))
    if changes < FEWEST_EVENTS or 2 * changes > len(readings):
        return False
    codes, ranks, counts = np.unique(readings, return_inverse=True, return_counts=True)
    if len(codes) > MOST_CODES or changes + 1 < 2 * len(codes):
        return False
    # An amount stays at zero too, so the commonest value does not count.
    stays = (np.diff(ranks) == 0)[ranks[:-1] != counts.argmax()]
    if special.bdtr(np.count_nonzero(~stays), len(stays), 0.5) > CHANCE:  # a coin could stay as often
        return False
    if len(codes) == 2:  # these have no order to test
        return True
    apart = np.abs(codes[:, None] - codes) / np.median(np.diff(codes))
    return _surprise(ranks, apart) - _surprise(ranks, np.sign(apart)) > CLEAR_GAIN


def _surprise(ranks: Ints, distances: Floats) -> float:
    """Minus the logarithm of the readings' probability, where each is likelier the nearer it is to the one before.

    Each change is held out in turn, and the others say how common each code is.
    """
    size = len(distances)
    passes = np.bincount(size * ranks[:-1] + ranks[1:], minlength=size**2).reshape(size, size)
    arrivals = passes.sum(axis=0) - passes.diagonal() + 1
    nearness = np.exp(-np.multiply.outer(STICKINESS, distances)) + np.finfo(float).tiny
    weights = arrivals * nearness
    held_out = nearness * (passes * distances > 0)
    chances = (weights - held_out) / (weights.sum(axis=2, keepdims=True) - held_out)
    return float(-np.sum(passes * np.log(chances), axis=(1, 2)).max())
