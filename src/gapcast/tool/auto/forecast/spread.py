"""Intervals from the errors of past forecasts."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.signal import lfilter
from scipy.special import stdtrit

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.estimate import Band
from gapcast.tool.auto.forecast.weights import LEAD_BAND, independent_windows, shortness
from gapcast.tool.auto.scale import Scale

PRIOR_WINDOWS = 15.0  # Student's t counts as much as this many independent errors
ROUGHNESS_MEMORY = 0.95  # about twenty readings
SD_PER_MEAN_ERROR = 1.25  # a Gaussian's, sqrt(pi / 2)
MOST_FREEDOM = 10  # forecast errors keep heavy tails however many are seen


@dataclass(frozen=True)
class Spread:
    """Errors (outcome - forecast) by origin and lead, NaN where unknown, and the unrelated ones among each lead's."""

    leads: Ints
    errors: Floats
    windows: Floats
    span: int  # of the origins, which is about half of the history
    short: float  # their shortness
    slope: float  # the size of the history's mean step

    def margins(self, level: float, leads: Ints) -> tuple[Floats, Floats]:
        """How far the interval reaches below and above the forecast. Neither shrinks with the lead."""
        tail = (1 - level) / 2
        sizes = np.nanmean(np.abs(self.errors), axis=0)
        shapes = self.errors / (sizes + 1e-300)
        near = np.abs(np.log(self.leads[:, None] / self.leads)) < LEAD_BAND
        known = ~np.isnan(shapes)
        seen = np.array([np.quantile(shapes[known & columns], [tail, 1 - tail]) for columns in near]).T * [[-1], [1]]
        student = SD_PER_MEAN_ERROR * -stdtrit(np.minimum(self.windows, MOST_FREEDOM), tail)
        # A short history's errors lean to one side by luck, so its own quantiles count for less.
        trust = self.windows / (self.windows + PRIOR_WINDOWS * (1 + self.short**2))
        reaches = sizes * (trust * np.maximum(seen, 0) + (1 - trust) * student)
        reaches *= np.sqrt(1 + 2 / self.windows)  # the size is itself an estimate, and the series may change
        beyond = self._beyond(leads)
        below, above = (
            np.interp(leads, self.leads, isotonic_regression(reach, weights=self.windows).x) * beyond
            for reach in reaches
        )
        # A short history may never have seen its trend change. That doubt is at most as great as all the rest.
        doubt = self.short * self.slope * leads
        return np.hypot(below, np.minimum(doubt, below)), np.hypot(above, np.minimum(doubt, above))

    def band(self, centre: Floats, level: float, leads: Ints, scale: Scale) -> Band:
        """The interval about a forecast that is, like the errors, on `scale`."""
        below, above = self.margins(level, leads)
        return scale.undo(centre - below), scale.undo(centre + above)

    def mean_error(self, errors: Floats, tested: Ints, leads: Ints) -> float:
        """The mean size of `errors`, by origin and tested lead, over `leads`. It grows as the interval does."""
        known = ~np.isnan(errors).all(axis=0)
        sizes = np.interp(leads, tested[known], np.nanmean(np.abs(errors[:, known]), axis=0))
        return float(np.mean(sizes * self._beyond(leads)))

    def _beyond(self, leads: Ints) -> Floats:
        """By how much errors grow past the last lead tested: as a power of the lead, a random walk's where in doubt."""
        power, sizes = 0.5, np.nanmean(np.abs(self.errors), axis=0)
        if len(self.leads) > 2:
            slope = np.polyfit(np.log(self.leads), np.log(sizes + 1e-300), 1, w=np.sqrt(self.windows))[0]
            trust = self.windows[0] / (self.windows[0] + PRIOR_WINDOWS)
            power = trust * np.clip(slope, 0.05, 1) + (1 - trust) * power
        # The drift is an estimate too: from n steps, it makes a walk's variance h (1 + h / n).
        ahead, tested = (h * (1 + h / (2 * self.span)) for h in (leads, self.leads[-1]))
        return np.maximum(ahead / tested, 1) ** power


def measure_spread(errors: Floats, origins: Ints, leads: Ints, *, slope: float = 0.0) -> Spread:
    counts = np.count_nonzero(~np.isnan(errors), axis=0)
    windows = np.minimum(independent_windows(origins, leads), counts)
    return Spread(
        leads=leads[counts > 0],
        errors=errors[:, counts > 0],
        windows=windows[counts > 0],
        span=int(np.ptp(origins)) + 1,
        short=shortness(origins),
        slope=slope,
    )


def at_present_roughness(errors: Floats, y: Floats, origins: Ints, leads: Ints) -> Floats:
    """Rescale the errors from the roughness of y at their origin to its roughness now, as far as it foretold them."""
    seen = np.flatnonzero(~np.isnan(y))
    changes = np.abs(np.diff(y[seen], prepend=y[seen[0]]))
    usual = changes.mean() + 1e-300
    recent = lfilter([1 - ROUGHNESS_MEMORY], [1, -ROUGHNESS_MEMORY], changes / usual - 1) + 1.05  # never quite zero
    then = recent[np.searchsorted(seen, origins), None] / recent[-1]
    then = then ** (1 / (1 + leads * (1 - ROUGHNESS_MEMORY) / 2))  # a calm or a storm says little of the far future
    misses = np.abs(errors) / (np.nansum(np.abs(errors), axis=0) + 1e-300)

    def surprise(power: float) -> float:  # of a Laplace law whose scale goes as roughness ** power
        return np.log(np.nansum(misses / then**power) + 1e-300) + power * np.log(then[~np.isnan(errors)]).mean()

    return errors / then ** min((0, 0.25, 0.5, 0.75, 1.0), key=surprise)
