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

    Each half of the record is held out in turn, and the other says how common each code is, and how sticky.
    """
    size = len(distances)
    halves = np.array_split(size * ranks[:-1] + ranks[1:], 2)
    first, second = (np.bincount(half, minlength=size**2).reshape(size, size) for half in halves)
    surprise = 0.0
    for known, held_out in ((first, second), (second, first)):
        arrivals = known.sum(axis=0) - known.diagonal() + 1
        log_chances = special.log_softmax(np.log(arrivals) - np.multiply.outer(STICKINESS, distances), axis=2)
        best = np.sum(known * log_chances, axis=(1, 2)).argmax()
        surprise -= np.sum(held_out * log_chances[best])
    return float(surprise)
