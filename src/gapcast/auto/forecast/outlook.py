"""A forecast and its intervals."""

from dataclasses import dataclass, field

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.auto.forecast.spread import Spread
from gapcast.auto.scale import Warp


@dataclass(frozen=True)
class Outlook:
    """The median forecast, with a central interval at `level`. `centre` and `spread` are on the scale of `warp`."""

    leads: Ints  # counted from the last reading
    centre: Floats
    spread: Spread
    warp: Warp
    weights: dict[str, float]
    error: float = np.nan  # the mean absolute error from past origins; NaN if there were too few
    periods: tuple[float, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    level: float = 0.9
    bounds: tuple[float, float] = (-np.inf, np.inf)

    @property
    def values(self) -> Floats:
        return self._restore(self.centre)

    @property
    def lower(self) -> Floats:
        return self.band(self.level)[0]

    @property
    def upper(self) -> Floats:
        return self.band(self.level)[1]

    def band(self, level: float) -> tuple[Floats, Floats]:
        """The lower and upper ends of the interval at another level."""
        below, above = self.spread.margins(level, self.leads)
        return self._restore(self.centre - below), self._restore(self.centre + above)

    def _restore(self, z: Floats) -> Floats:
        return np.clip(self.warp.undo(z), *self.bounds)
