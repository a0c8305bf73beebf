"""A level, which the models take as it is. Every other kind of quantity changes a part of this."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.estimate import Band, Bounds, Estimate
from gapcast.tool.auto.quantities.limits import Limits

GIVEN = "as given"


@dataclass(frozen=True)
class Quantity:
    """A series and its kind. A path is on the models' scale, and covers all the steps or the last ones.

    For a forecast, the readings end in a gap as long as the horizon.
    """

    name: ClassVar[str] = "level"

    readings: Floats
    limits: Limits
    periods: tuple[float, ...]  # hints: the user's, and then the calendar's from the shortest up
    sign: str  # what showed the kind, or GIVEN

    @property
    def guessed(self) -> bool:
        """A guess may choose between fills, but never changes what a number means."""
        return self.sign != GIVEN

    @property
    def model_bounds(self) -> Bounds:
        return self.limits.pair

    def to_model(self) -> Floats:
        """The readings on the models' scale. One that cannot be of this kind is missing there."""
        return self.readings

    @property
    def strays(self) -> Ints:
        return np.flatnonzero(np.isnan(self.to_model()) & ~np.isnan(self.readings))

    def from_model(self, path: Floats) -> Floats:
        return path

    def band(self, path: Floats, lower: Floats, upper: Floats) -> Band:
        return self.from_model(lower), self.from_model(upper)

    def distance(self, values: Floats, others: Floats) -> Floats:
        return np.abs(values - others)

    def settle(self, values: Floats) -> Floats:
        """Values in the series' own units, held within its limits and put through its readings."""
        readings = self.readings[-len(values) :]
        return np.where(np.isnan(readings), np.clip(values, *self.limits.pair), readings)

    def restore(self, estimate: Estimate) -> Estimate:
        """An estimate on the models' scale, in the series' own units."""

        def band(lower: Floats, upper: Floats) -> Band:
            lower, upper = self.band(estimate.values, lower, upper)
            return self.settle(lower), self.settle(upper)

        lower, upper = band(estimate.lower, estimate.upper)
        return replace(
            estimate,
            values=self.settle(self.from_model(estimate.values)),
            lower=lower,
            upper=upper,
            other_bands={level: band(*edges) for level, edges in estimate.other_bands.items()},
            unrestored=None if self.to_model() is self.readings and self.name != "class" else estimate,
            set_aside=np.union1d(estimate.set_aside, self.strays),
        )
