"""Classes, such as weather codes or a pump that is on or off."""

from dataclasses import dataclass

import numpy as np

from gapcast.arrays import Floats
from gapcast.tool.auto.quantities.level import Quantity

FEW_CODES, MOST_EVIDENT_CODES, MOST_CODES = 12, 30, 60
COMMON, COMMON_SHARE = 4, 0.95  # a common code has this many readings, and such codes make up this share
UNEVEN = 2.1  # widest over narrowest spacing; whole degrees Celsius are 1 or 2 whole degrees Fahrenheit apart
STAYING = 0.7  # the share of steps that keep a class
SKIPPING, SKIPPING_AMONG_MANY = 0.2, 0.6  # the share of changes that pass one by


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
    """A few values recur, and they behave unlike a rounded level or a small count."""
    if len(np.unique(readings[:1000])) > MOST_EVIDENT_CODES:
        return False
    codes, ranks, counts = np.unique(readings, return_inverse=True, return_counts=True)
    changes = np.diff(ranks)[np.diff(ranks) != 0]
    common, few = counts >= COMMON, len(codes) <= FEW_CODES
    if len(codes) == 2:
        return len(changes) >= 3 or codes.tolist() == [0, 1] or bool(common.all() and (len(changes) > 1 or 0 in codes))
    if len(codes) > MOST_EVIDENT_CODES or counts[common].sum() < COMMON_SHARE * len(readings):
        return False
    if len(changes) < (max(len(codes) + 1, 5) if few else 2 * len(codes)):
        return False
    spacings = np.diff(codes[common])
    if few and len(spacings) > 1 and spacings.max() > UNEVEN * spacings.min():
        return True
    # Other codes stay, and then leap. Dry spells stay too, so the commonest value does not count.
    stays = (np.diff(ranks) == 0)[ranks[:-1] != counts.argmax()]
    return bool(stays.mean() >= STAYING and np.mean(np.abs(changes) > 1) >= (SKIPPING if few else SKIPPING_AMONG_MANY))
