"""What a member is asked, and the views of the series that several members share."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.imputers.linear import linear
from gapcast.tool.auto.sampling import ladder, thin
from gapcast.tool.auto.scale import Scale
from gapcast.tool.auto.waves import Season, choose_season

MOST_EXAMPLES = 3000
LONGEST_LAG = 400


@dataclass(frozen=True)
class Task:
    """Forecast `leads` steps on from each of the `origins`, which are times of readings, in order.

    A member learns from the series up to the first origin, and each forecast sees it up to its own origin only.
    """

    y: Floats
    origins: Ints
    leads: Ints
    periods: tuple[float, ...] = ()
    seed: int = 0
    scale: Scale = field(default_factory=Scale)  # that y is on
    cycle: int = 0  # the period over which it plainly repeats, if any

    @property
    def known(self) -> Floats:
        return self.y[: self.origins[0] + 1]

    @cached_property
    def season(self) -> Season:
        return choose_season(self.known, tuple(p for p in self.periods if p < len(self.known)))

    @cached_property
    def seasonal(self) -> Floats:
        """The fixed seasonal curve, out to the last time asked for."""
        return self.season.curve(len(self.y) + self.leads[-1])

    @cached_property
    def filled(self) -> Floats:
        """Gaps bridged by straight lines about the seasonal curve. Unlike a smoother's, this fill of the times before
        a reading owes nothing to those after it, so one fill serves every origin."""
        seasonal = self.seasonal[: len(self.y)]
        return np.where(np.isnan(self.y), linear(self.y - seasonal) + seasonal, self.y)

    @cached_property
    def persistence(self) -> float:
        """Near 1 for a series that wanders or trends, and 0 for noise about its season (after von Neumann's ratio)."""
        x = self.filled - self.seasonal[: len(self.y)]
        return float(max(0, 1 - np.mean(np.diff(x) ** 2) / (2 * x.var() + 1e-24)))

    @cached_property
    def lags(self) -> Ints:
        """The far ends of the blocks that sum up the past: single steps at first, then ever longer stretches."""
        longest = max(1, min(len(self.known) // 5, max(LONGEST_LAG, 2 * self.leads[-1])))
        return ladder(longest, int(3 * np.log(longest)) + 1)

    @cached_property
    def examples(self) -> Ints:
        """The past origins to learn from."""
        seen = np.flatnonzero(~np.isnan(self.known[:-1]))
        return thin(seen[min(self.lags[-1] // 2, len(seen) // 5) :], MOST_EXAMPLES)


def readings_at(y: Floats, times: Ints) -> Floats:
    return np.where(times < len(y), y.take(times, mode="clip"), np.nan)


def block_means(x: Floats, times: Ints, lags: Ints) -> Floats:
    """For each time, the mean of x over each block of lags. The first column is x at that time."""
    edges = np.concatenate([[0], lags])
    sums = np.cumsum(np.concatenate([np.full(lags[-1] + 1, x[: lags[-1]].mean()), x]))
    return -np.diff(sums[times[:, None] + lags[-1] + 1 - edges], axis=1) / np.diff(edges)
