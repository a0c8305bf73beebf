"""Find the periods of a gappy series: combs of spectral peaks that stand above their surroundings."""

from collections.abc import Sequence

import numpy as np
from scipy import fft, ndimage, special

from gapcast.arrays import Floats, Ints
from gapcast.auto.fill.holdout import STRETCH, typical_stretch
from gapcast.imputers.linear import linear

MOST_PERIODS = 3
FEW_READINGS = 200
PADDING = 8
HINT_EVIDENCE = 7.0  # evidence is -ln p throughout


def find_periods(y: Floats, hints: Sequence[float] = ()) -> tuple[float, ...]:
    """The periods of `y` in steps, shortest first. A hint needs less evidence than a period found by search."""
    seen = np.flatnonzero(~np.isnan(y))
    y = y[seen[0] : seen[-1] + 1]
    spread = np.nanmax(y) - np.nanmin(y)
    if len(seen) < 8 or spread == 0:
        return ()
    y = (y - np.nanmin(y)) / spread
    if len(y) <= STRETCH:
        return tuple(sorted(_search(y, hints)))
    # A long series is searched in one stretch for its short periods, and in block means for its long ones.
    block = -(-len(y) // STRETCH)
    means = linear(y)[: len(y) // block * block].reshape(-1, block).mean(axis=1)
    slow = [block * p for p in _search(means, [hint / block for hint in hints]) if block * p > STRETCH / 8]
    slow = [next((float(hint) for hint in hints if np.isclose(hint, p)), p) for p in slow]
    fast = [p for p in find_periods(y[typical_stretch(y)], hints) if p <= STRETCH / 8]
    return tuple(sorted(fast + slow)[:MOST_PERIODS])


class Spectrum:
    """The periodogram over its local background: about 1 where there is no cycle. Frequencies are cycles per step."""

    def __init__(self, y: Floats) -> None:
        self.n = len(y)
        time = np.linspace(-1, 1, self.n)
        filled = linear(y)
        filled -= np.polyval(np.polyfit(time, filled, 1), time)
        taper = np.sin(np.pi / 2 * np.minimum(1, (1 + 1 / self.n - np.abs(time)) / 0.3)) ** 2
        self.size = 2 * fft.next_fast_len(PADDING * self.n // 2)
        # The floor keeps rounding error from passing for a cycle.
        self.power = np.abs(fft.rfft(filled * taper, self.size)) ** 2 + 1e-9 * self.n
        bins = np.arange(len(self.power))
        # A running median misjudges a steep slope, so take the most cautious of three tilts.
        tilt = np.sin(np.pi * np.maximum(bins, 1) / self.size) ** 2
        background = np.zeros(len(bins))
        for order in range(3):
            coarse = (self.power * tilt**order)[PADDING::PADDING]
            median = ndimage.median_filter(coarse, size=min(41, len(coarse)) | 1, mode="reflect")
            background = np.maximum(background, np.interp(bins, bins[PADDING::PADDING], median) / tilt**order)
        self.ratio = self.power * np.log(2) / background
        self.taken = bins < 1.5 * PADDING

    def bins(self, frequencies: Floats) -> Ints:
        return np.minimum(np.rint(frequencies * self.size).astype(int), len(self.ratio) - 1)

    def evidence(self, period: float) -> float:
        """How surely the harmonics of `period` that no other period has taken stand out."""
        bins = self.bins(np.arange(1, min(period // 2, 16) + 1) / period)
        surprise = _surprise(self.ratio[bins[~self.taken[bins]]])
        if not len(surprise):
            return 0.0
        chance = special.gammaincc(np.arange(1, len(surprise) + 1), np.cumsum(surprise))
        return float(-np.log(chance.min() + 1e-300))

    def take(self, period: float) -> None:
        """Rule out the harmonics of `period`, with the skirts that a drifting cycle gives them."""
        frequencies = np.arange(len(self.ratio)) / self.size
        order = np.maximum(np.rint(frequencies * period), 1)
        # A long period's high harmonics lie so close together that they would cover everything.
        high = max(1.5 / self.n, 0.11 / period) if period < self.n / 10 else 0.0
        skirt = np.where(order <= 8, max(4 / self.n, 0.11 / period), high)
        self.taken |= np.abs(frequencies - order / period) < skirt

    def sharpen(self, period: float) -> float:
        """The nearby period that best fits the harmonics; a whole number where the record cannot tell them apart."""
        orders = np.arange(1, max(min(period // 2, 6), 1) + 1)
        frequencies = 1 / period + np.linspace(-0.4, 0.4, 65) / self.n
        fit = np.interp(np.outer(frequencies, orders) * self.size, np.arange(len(self.ratio)), self.ratio).sum(axis=1)
        best = max(float(1 / frequencies[np.argmax(fit)]), 2.0)
        return float(round(best)) if abs(1 / round(best) - 1 / best) < 0.08 / self.n else best


def _surprise(ratio: Floats) -> Floats:
    """-ln p of a ratio, allowing for a background estimated from few values."""
    return 14 * np.log1p(ratio / 14)


def _search(y: Floats, hints: Sequence[float]) -> list[float]:
    spectrum = Spectrum(y)
    readings = np.count_nonzero(~np.isnan(y))
    short = readings < FEW_READINGS
    found: list[float] = []

    def consider(period: float) -> None:
        if len(found) == MOST_PERIODS or not 2 <= period <= len(y) / 1.8 or period in found:
            return
        # The spectrum is too coarse for a season seen only a few times; a regression is not.
        scarce, needed = short or readings < 8 * period, 5 if short else 9
        if spectrum.evidence(period) > HINT_EVIDENCE or (scarce and _regression_evidence(y, period, found) > needed):
            found.append(float(period))
            spectrum.take(period)

    for hint in sorted(hints):
        consider(hint)
    while len(found) < MOST_PERIODS:
        # A season throws sidebands, so each further period must be plainer.
        peaks = ~spectrum.taken & (_surprise(spectrum.ratio) > np.log(len(y)) + 4 + 4 * len(found))
        peaks[: 3 * PADDING] = False
        if not peaks.any():
            break
        peak = spectrum.size / int(np.argmax(spectrum.power * peaks))
        period = spectrum.sharpen(peak)
        spectrum.take(period)
        # The strongest peak may be an overtone.
        longer = [spectrum.sharpen(k * period) for k in range(2, 8) if k * period <= len(y) / 3]
        evidence = np.array([spectrum.evidence(p) for p in longer])
        if longer and evidence.max() > 2 * HINT_EVIDENCE:
            fundamental = longer[int(np.argmax(evidence >= 0.8 * evidence.max()))]
            spectrum.take(fundamental)
            if fundamental > 4.5 * period and period > 12:  # a week of days: both have their own shape
                found.append(period)
            period = fundamental
        found.append(period)
        spectrum.take(peak)
    if short and not found:
        # Too few values for a background: try the whole numbers, at a threshold that allows for their count.
        whole = np.array([float(p) for p in range(2, min(len(y) // 4, 31) + 1) if spectrum.evidence(p) > 3])
        evidence = np.array([_regression_evidence(y, p, []) for p in whole])
        if len(whole) and evidence.max() > 9:
            found.append(float(whole[np.argmax(evidence)]))
    return found[:MOST_PERIODS]


def _regression_evidence(y: Floats, period: float, found: list[float]) -> float:
    """An F test of the first harmonics beside a trend, under whichever first-order autoregressive noise fits best."""
    time = np.flatnonzero(~np.isnan(y))
    trend = [(2 * time / len(y) - 1) ** power for power in range(4 if len(time) > 30 else 2)]
    known = [*trend, *(wave for p in found for wave in _waves(time, p, 3))]
    waves = _waves(time, period, 6)
    columns = np.column_stack([*known, *waves, y[time]])
    sizes = np.array([len(known) + k for k in sorted({min(2, len(waves)), min(4, len(waves)), len(waves)})])
    sizes = sizes[sizes < len(time) - 3]
    if not len(sizes):
        return 0.0
    squares, echo = np.full(len(sizes) + 1, np.inf), 0.0
    for memory in (0.0, 0.5, 0.8, 0.9, 0.97, 0.995, 0.9999):
        kept = memory ** np.diff(time)[:, None]
        spread = np.sqrt(1 - kept**2)
        white = (columns[1:] - kept * columns[:-1]) / spread * np.exp(np.log(spread).mean())
        gram = white.T @ white
        root = np.linalg.cholesky(gram + 1e-9 * np.trace(gram) * np.eye(len(gram)))
        left = np.cumsum(root[-1, ::-1] ** 2)[::-1]  # the residual sum of squares after each count of columns
        if left[-1] < squares[-1]:
            residuals = white @ np.linalg.solve(root.T, np.eye(len(root))[-1])
            echo = float(np.clip(residuals[1:] @ residuals[:-1], 0, 0.999))  # they have unit length
        squares = np.minimum(squares, left[[len(known), *sizes]])
    added, free = sizes - len(known), len(time) - 1 - sizes
    # Noise that is smoother still leaves the residuals correlated, and so worth fewer independent values.
    gain = np.maximum(squares[0] / squares[1:] - 1, 0) * (1 - echo) / (1 + echo)
    chance = special.fdtrc(added, free, gain * free / added)
    return float(-np.log(chance.min() + 1e-300))


def _waves(time: Ints, period: float, harmonics: int) -> list[Floats]:
    angles = [2 * np.pi * k * time / period for k in range(1, int(min(period // 2, harmonics)) + 1)]
    return [wave(angle) for angle in angles for wave in (np.cos, np.sin)]
