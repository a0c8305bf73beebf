"""Which readings the models may trust. One wild reading would make a least-squares fit distrust all the others."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from gapcast.arrays import Bools, Floats, Ints
from gapcast.gaps import hide

LONGEST_BURST = 3  # more wild readings in a row are a new level
FEWEST_STEPS, FEWEST_LEAPS = 6, 4
# These were set so that no peak of the panel or the development series (floods, heartbeats, storms) is a glitch.
WILD_STEPS = 7  # the shortest jump of a glitch, in usual steps
STIRRED_STEPS = 3  # readings that move by more usual steps than this are stirred
PEAK_RATIOS = (40, 4)  # a true peak is at most this many times the moves beside it, if they are stirred and if not
ALIKE = 3  # jumps within this factor are of one size
TAIL, GAUSSIAN_TAIL = 0.97, 1.9  # a quantile of the changes, and how many usual steps it is for Gaussian ones
FLASHY_TAIL = 2 * GAUSSIAN_TAIL  # rivers and showers have a heavier one
EVEN_LEAPS = 2  # leaps are of one kind if the longest is at most this many times that quantile
LONGEST_BEAT = 31  # one value that returns on a longer beat, and not by the calendar, is a code
FEW_READINGS = 60  # with this many, a jump must be twice as long, since the usual step is less sure
CODE_RANGES, CODE_SHARE = 5, 0.1  # how far out a logger's code lies, and the most of a record that it fills
FAR_RATIO, FAR_SHARE = 6, 0.25  # how many times further from the median than the rest, and the most that may be so
MOSTLY = 0.8  # the share of peaks, or of the readings at one phase, that must keep time
CHANCE = 1e-4  # that glitches fill one phase of a beat
LONGEST_FIT = 12  # of a logger that writes nonsense


def find_glitches(y: Floats, periods: Sequence[float] = ()) -> Ints:
    """The times of readings that jump far out and straight back, or that lie far from all the rest."""
    time = np.flatnonzero(~np.isnan(y))
    wild = _codes(y[time]) | _outlying(y[time], time)
    wild[~wild] = _spikes(y[time[~wild]], time[~wild])
    for side in (y[time] > np.median(y[time]), y[time] <= np.median(y[time])) if wild.any() else ():
        if _keep_time(y, time[wild & side], periods):
            wild &= ~side
    return time[wild]


def without_glitches(y: Floats, periods: Sequence[float] = ()) -> Floats:
    return hide(y, find_glitches(y, periods))


def judge_with_neighbours(y: Floats, glitches: Ints, neighbours: Sequence[Floats], twins: Sequence[Floats]) -> Ints:
    """The glitches less those that a neighbour confirms, and with smaller jumps that none of its `twins` makes.

    Twins are the neighbours that follow `y` so closely that a jump stands out from the difference.
    """
    own, suspect = _leaps(y), np.zeros(len(y), dtype=bool)
    suspect[glitches] = True
    for x in twins:
        shared = ~np.isnan(y - x)
        slope = usual_step(y[shared]) / usual_step(x[shared]) * np.sign(np.nansum(np.sign(own * _leaps(x))))
        apart = find_glitches(y - slope * x) if np.isfinite(slope) else glitches[:0]
        suspect[apart[np.abs(own[apart]) > STIRRED_STEPS]] = True
    times = np.flatnonzero(suspect)
    for x in neighbours if len(times) else ():
        # A flood may arrive a step apart. The very same reading is the logger's fault, and confirms nothing.
        near = np.clip(times[:, None] + np.arange(-1, 2), 0, len(y) - 1)
        theirs, size = _leaps(x)[near] * np.sign(own[times, None]), np.abs(own[times, None])
        alike = (theirs > np.maximum(STIRRED_STEPS / 2, size / ALIKE**2)) & (theirs < size * ALIKE**2)
        suspect[times[(alike & (x[near] != y[times, None])).any(axis=1)]] = False
    return np.flatnonzero(suspect)


def _leaps(y: Floats) -> Floats:
    """The jumps, in usual steps."""
    leaps, seen = y.copy(), ~np.isnan(y)
    leaps[seen] = _jumps(y[seen]) / usual_step(y[seen])
    return leaps


def _jumps(readings: Floats) -> Floats:
    """How far each reading lies from the median of those around it. A burst at either end counts as a jump."""
    inner = 2 * LONGEST_BURST + 1
    ends = np.median(readings[:inner]), np.median(readings[-inner:])
    padded = np.pad(readings, LONGEST_BURST, constant_values=ends)
    return readings - ndimage.median_filter(padded, inner)[LONGEST_BURST:-LONGEST_BURST]


def usual_step(readings: Floats) -> float:
    """The upper quartile of the changes, which a glitch in every tenth reading hardly moves. NaN if they are few."""
    steps = np.abs(np.diff(readings))
    return float(np.quantile(steps[steps > 0], 0.75)) if np.count_nonzero(steps) >= FEWEST_STEPS else np.nan


def _spikes(readings: Floats, time: Ints) -> Bools:
    step, size = usual_step(readings), np.abs(_jumps(readings))
    unsure = 1 + FEW_READINGS / len(readings)
    far = size > WILD_STEPS * step * unsure
    if not far.any():
        return far
    moves, size = np.abs(np.diff(readings[~far])), size[far]
    tail = np.quantile(moves[moves > 0], TAIL) / step if moves.any() else 0.0
    shifts = np.sort(moves[moves > WILD_STEPS * step])
    # A load switches between levels: its leaps are of one size, and outnumber the moves of middling size.
    middling = int(np.count_nonzero(moves > STIRRED_STEPS * step)) - len(shifts)
    if len(shifts) >= max(FEWEST_LEAPS, ALIKE * middling) and shifts[-1] < EVEN_LEAPS * tail * step:
        far[far] = size > ALIKE * moves.max()
        return far
    # A true peak, such as a flood or a heartbeat, stirs the readings beside it. A glitch may land among stirred
    # readings by chance, so the jumps of about one size are judged together.
    spans = np.diff(time[~far]) / np.median(np.diff(time))
    beside = ndimage.maximum_filter1d(moves / np.sqrt(np.maximum(spans, 1)), 3).take(
        np.cumsum(~far)[far] - 1, mode="clip"
    )
    stirred = size < beside * np.where(beside > STIRRED_STEPS * step, *PEAK_RATIOS)
    # Lasting changes of level that recur also vote: the gaps may have cut other such spells down to a burst.
    for_peak = _count_alike(size, np.sort(size[stirred])) + LONGEST_BURST / 2 * (_count_alike(size, shifts) - 1).clip(0)
    peaks = size[for_peak >= _count_alike(size, np.sort(size[~stirred]))]
    # Where ordinary changes have a heavy tail, as showers do, a long jump is only more of the same.
    far[far] = size > max(ALIKE * peaks.max(initial=0), WILD_STEPS * step * unsure * (tail / GAUSSIAN_TAIL) ** 2)
    if tail > FLASHY_TAIL and far.any():
        # Gaps may hide a flood's rise and fall, but lesser floods lead up to its height.
        heights = readings - np.median(readings)
        ladder = np.sort(heights[heights >= heights[~far].max()])
        top = ladder[np.append(ladder[1:] > ALIKE * ladder[:-1], True).argmax()]
        far &= (heights < 0) | (heights > top)
    return far


def _count_alike(sizes: Floats, among: Floats) -> Ints:
    return np.searchsorted(among, sizes * ALIKE) - np.searchsorted(among, sizes / ALIKE)


def _codes(readings: Floats) -> Bools:
    """The highest or lowest value, if it is repeated to the digit far from all others. Zero is a true reading."""
    wild = np.zeros(len(readings), dtype=bool)
    for code in (readings.min(), readings.max()):
        same = readings == code
        if code and 1 < same.sum() <= CODE_SHARE * len(readings) and usual_step(rest := readings[~same]) > 0:
            wild |= same & (np.abs(rest - code).min() > CODE_RANGES * np.ptp(rest))
    return wild


def _outlying(readings: Floats, time: Ints) -> Bools:
    """Readings far beyond all others, if they mostly come alone or make one short, erratic fit. Spells are true."""
    centre, none = np.median(readings), np.zeros(len(readings), dtype=bool)
    distances = np.abs(readings - centre)
    outer = np.sort(distances)[int((1 - FAR_SHARE) * len(readings)) :]
    inside = np.where(outer[:-1] > 0, outer[:-1], abs(centre))  # a constant has only its size to go by
    breaks = outer[1:] > FAR_RATIO * (1 + FEW_READINGS / len(readings)) * inside
    if not centre or not breaks.any():
        return none
    far = (distances > outer[breaks.argmax()]) & (readings != 0)
    step = usual_step(readings[~far])
    if far.sum() < LONGEST_BURST and step > 0:  # so few may be a flood's peak, which the readings beside them tell
        return none
    close = np.diff(time) == np.diff(time).min()
    within, edges = close & far[1:] & far[:-1], close & (far[1:] != far[:-1])
    if 2 * within.sum() <= edges.sum():
        return far
    erratic = np.median(np.abs(np.diff(readings))[within]) > WILD_STEPS * step
    return far if erratic and far.sum() <= LONGEST_FIT and not far[-1] else none


def _keep_time(y: Floats, times: Ints, periods: Sequence[float]) -> bool:
    """Peaks that come by the clock, such as a nightly job or December's sales, are the series' own."""
    starts = times[np.diff(times, prepend=-2) > 1]
    if len(starts) < 2:
        return False
    spacings = np.diff(starts)
    usual = np.quantile(spacings, 0.5, method="lower")
    lively = len(starts) > 3 and (np.ptp(y[times]) > 0 or usual <= LONGEST_BEAT)
    beats = [round(period) for period in periods if period == round(period)]
    own = [int(np.median(starts[count:] - starts[:-count])) for count in (1, 2, 3)] if lively else []
    readings = np.count_nonzero(~np.isnan(y))
    for beat in [*beats, *own]:
        phases, counts = np.unique(times % beat, return_counts=True)
        full = counts.max() > MOSTLY * np.count_nonzero(~np.isnan(y[phases[counts.argmax()] :: beat]))
        if full and beat * (len(times) / readings) ** counts.max() < CHANCE:
            return True
    on_time = np.abs(spacings - usual * np.maximum(np.rint(spacings / usual), 1)) <= usual // 10
    # The calendar's beat is exact, but for years and months, and a third of its beats must have their peak.
    uneven = [part for period in periods if period > 300 or period % 1 for part in (period, period / 12)]
    by_calendar = usual in beats or usual / 2 in beats or np.isclose([[usual], [usual / 2]], uneven, rtol=0.03).any()
    by_calendar = by_calendar and 3 * len(starts) * usual >= readings
    return bool(on_time.mean() >= MOSTLY and (by_calendar or lively))


def last_jumps(y: Floats, glitches: Ints) -> Floats:
    """The jumps of the glitches that end the record. No reading has yet shown that they are not a new level."""
    trusted = hide(y, glitches)
    last = np.flatnonzero(~np.isnan(trusted))[-1]
    return y[glitches[glitches > last]] - y[last]
