"""What each reading was expected to be, by a model of medians that no few wild readings can sway."""

from collections.abc import Sequence

import numpy as np
from scipy import fft, ndimage

from gapcast.arrays import Floats
from gapcast.tool.auto.sampling import typical_stretch

LONGEST_BURST = 3  # more wild readings in a row are a new level
FEWEST_CYCLES = 3  # so that a median can outvote one


def without_season(y: Floats, periods: Sequence[float]) -> Floats:
    """`y` less the profile of whichever cycle leaves it smoothest, if any does."""
    stretch = typical_stretch(y)
    part = y[stretch]
    time = np.flatnonzero(~np.isnan(part))
    best, least = np.zeros(1), np.abs(np.diff(part[time])).sum()
    for cycle in _cycles(part, periods):
        if cycle > 1 and FEWEST_CYCLES * cycle <= len(time):
            profile = _profile(part, cycle)
            # A profile fits by chance the better, the fewer readings there are at each phase.
            roughness = np.abs(np.diff(part[time] - profile[time % cycle])).sum() / (1 - cycle / len(time)) ** 2
            if roughness < least:
                best, least = profile, roughness
    return y - best[(np.arange(len(y)) - stretch.start) % len(best)]


def running_level(readings: Floats) -> Floats:
    """The median of the readings around each. A burst at either end does not move it."""
    width = 2 * LONGEST_BURST + 1
    ends = np.median(readings[:width]), np.median(readings[-width:])
    padded = np.pad(readings, LONGEST_BURST, constant_values=ends)
    return ndimage.median_filter(padded, width)[LONGEST_BURST:-LONGEST_BURST]


def _cycles(y: Floats, periods: Sequence[float]) -> list[int]:
    """The calendar's cycles and the series' own, unless that is only a near miss of one of them."""
    cycles, own = sorted(map(round, periods)), _likeliest_cycle(y)
    return cycles if any(abs(own - cycle) <= 1 for cycle in cycles) else [*cycles, own]


def _likeliest_cycle(y: Floats) -> int:
    """The lag at which the directions of the changes agree most."""
    directions = np.nan_to_num(np.sign(np.diff(y)))
    lags = np.arange(2, len(directions) // FEWEST_CYCLES)
    if not len(lags):
        return 0
    size = fft.next_fast_len(2 * len(directions), real=True)
    agreements = fft.irfft(np.abs(fft.rfft(directions, size)) ** 2, size).round()
    return int(lags[np.argmax(agreements[lags])])


def _profile(y: Floats, cycle: int) -> Floats:
    """The effect of each phase, by Tukey's median polish of a table with a row for each cycle."""
    table = np.pad(y, (0, -len(y) % cycle), constant_values=np.nan).reshape(-1, cycle)
    levels = _row_medians(table - _row_medians(table.T))
    profile = _row_medians(table.T - levels)
    return profile - profile.mean()


def _row_medians(table: Floats) -> Floats:
    """Zero for an empty row. NumPy's `nanmedian` is several times slower, and warns of those."""
    counts = np.count_nonzero(~np.isnan(table), axis=1)
    middle = np.column_stack([(counts - 1) // 2, counts // 2])
    return np.nan_to_num(np.take_along_axis(np.sort(table, axis=1), middle, axis=1).mean(axis=1))
