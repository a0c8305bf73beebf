"""The periodogram of a gappy series, and how surely a comb of its peaks stands above the background."""

import numpy as np
from scipy import fft, ndimage, special

from gapcast.arrays import Floats, Ints
from gapcast.imputers.linear import linear

PADDING = 8  # bins to each of the record's own frequencies
TAPERED = 0.3  # the share of the record under Tukey's taper
BACKGROUND_BINS = 41
BACKGROUND_WORTH = 14  # a median of 41 exponential values scatters about as a mean of this many does
SKIRT = 0.11  # of the fundamental frequency; wide enough for the drift of the sunspot cycle


class Spectrum:
    """The periodogram over its local background: about 1 where there is no cycle. Frequencies are cycles per step."""

    def __init__(self, y: Floats) -> None:
        self.n = len(y)
        time = np.linspace(-1, 1, self.n)
        filled = linear(y)
        filled -= np.polyval(np.polyfit(time, filled, 1), time)
        taper = np.sin(np.pi / 2 * np.minimum(1, (1 + 1 / self.n - np.abs(time)) / TAPERED)) ** 2
        self.size = 2 * fft.next_fast_len(PADDING * self.n // 2)
        # The floor keeps rounding error from passing for a cycle.
        self.power = np.abs(fft.rfft(filled * taper, self.size)) ** 2 + 1e-9 * self.n
        bins = np.arange(len(self.power))
        # A running median misjudges a steep slope, so take the most cautious of three tilts.
        tilt = np.sin(np.pi * np.maximum(bins, 1) / self.size) ** 2
        background = np.zeros(len(bins))
        for order in range(3):
            coarse = (self.power * tilt**order)[PADDING::PADDING]
            median = ndimage.median_filter(coarse, size=min(BACKGROUND_BINS, len(coarse)) | 1, mode="reflect")
            background = np.maximum(background, np.interp(bins, bins[PADDING::PADDING], median) / tilt**order)
        self.ratio = self.power * np.log(2) / background
        self.taken = bins < 1.5 * PADDING

    def bins(self, frequencies: Floats) -> Ints:
        return np.minimum(np.rint(frequencies * self.size).astype(int), len(self.ratio) - 1)

    def evidence(self, period: float) -> float:
        """How surely the harmonics of `period` that no other period has taken stand out."""
        bins = self.bins(np.arange(1, min(period // 2, 16) + 1) / period)
        surprise = surprise_of(self.ratio[bins[~self.taken[bins]]])
        if not len(surprise):
            return 0.0
        chance = special.gammaincc(np.arange(1, len(surprise) + 1), np.cumsum(surprise))
        return float(-np.log(chance.min() + 1e-300))

    def take(self, period: float) -> None:
        """Rule out the harmonics of `period`, with the skirts that a drifting cycle gives them."""
        frequencies = np.arange(len(self.ratio)) / self.size
        order = np.maximum(np.rint(frequencies * period), 1)
        # A long period's high harmonics lie so close together that they would cover everything.
        high = max(1.5 / self.n, SKIRT / period) if period < self.n / 10 else 0.0
        skirt = np.where(order <= 8, max(4 / self.n, SKIRT / period), high)
        self.taken |= np.abs(frequencies - order / period) < skirt

    def sharpen(self, period: float) -> float:
        """The nearby period that best fits the harmonics; a whole number where the record cannot tell them apart."""
        orders = np.arange(1, max(min(period // 2, 6), 1) + 1)
        frequencies = 1 / period + np.linspace(-0.4, 0.4, 65) / self.n
        fit = np.interp(np.outer(frequencies, orders) * self.size, np.arange(len(self.ratio)), self.ratio).sum(axis=1)
        best = max(float(1 / frequencies[np.argmax(fit)]), 2.0)
        return float(round(best)) if abs(1 / round(best) - 1 / best) < 0.08 / self.n else best


def surprise_of(ratio: Floats) -> Floats:
    """-ln p of a ratio, allowing for a background estimated from few values."""
    return BACKGROUND_WORTH * np.log1p(ratio / BACKGROUND_WORTH)
