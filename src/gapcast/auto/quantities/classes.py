"""Classes, such as weather codes or a pump that is on or off."""

from dataclasses import dataclass

import numpy as np

from gapcast.arrays import Floats
from gapcast.auto.quantities.level import Quantity

MOST_EVIDENT_CODES, MOST_CODES = 12, 60
COMMON, COMMON_SHARE = 4, 0.95  # a common code has this many readings, and such codes make up this share
UNEVEN = 2.1  # widest over narrowest spacing; whole degrees Celsius are 1 or 2 whole degrees Fahrenheit apart
STAYING, SKIPPING = 0.7, 0.2  # the shares of steps that keep a class, and of changes that pass one by


@dataclass(frozen=True)
class Classes(Quantity):
    """Whatever the models make of the codes goes to the nearest that occurs."""

    name = "class"

    codes: Floats

    def from_model(self, path: Floats) -> Floats:
        return self.codes[np.searchsorted((self.codes[1:] + self.codes[:-1]) / 2, path)]


def are_classes(readings: Floats) -> bool:
    """A few values recur, and they behave unlike a rounded level or a small count."""
    if len(np.unique(readings[:1000])) > MOST_EVIDENT_CODES:
        return False
    codes, ranks, counts = np.unique(readings, return_inverse=True, return_counts=True)
    changes = np.diff(ranks)[np.diff(ranks) != 0]
    if len(codes) == 2:
        return len(changes) >= 3 or codes.tolist() == [0, 1]
    common = counts >= COMMON
    if len(codes) > MOST_EVIDENT_CODES or counts[common].sum() < COMMON_SHARE * len(readings):
        return False
    if len(changes) < max(len(codes) + 2, 6):
        return False
    spacings = np.diff(codes[common])
    if len(spacings) > 1 and spacings.max() > UNEVEN * spacings.min():
        return True
    # Evenly spaced codes stay, and then leap. Dry spells stay too, so the commonest value does not count.
    stays = (np.diff(ranks) == 0)[ranks[:-1] != counts.argmax()]
    return bool(stays.mean() >= STAYING and np.mean(np.abs(changes) > 1) >= SKIPPING)
