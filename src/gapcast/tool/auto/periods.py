"""Find the periods of a gappy series: combs of spectral peaks that stand above their surroundings."""

from collections.abc import Sequence

import numpy as np
from scipy import special
from scipy.optimize import minimize_scalar

from gapcast.arrays import Floats
from gapcast.imputers.linear import linear
from gapcast.tool.auto.sampling import STRETCH, ladder, typical_stretch
from gapcast.tool.auto.spectrum import PADDING, Spectrum, surprise_of
from gapcast.tool.auto.waves import MOST_READINGS, fit_season, harmonics, shortest_period, waves

MOST_PERIODS = 3
FEW_READINGS = 200
# Evidence is -ln p throughout. The thresholds were raised until noise and random walks seldom passed them.
HINT_EVIDENCE = 7.0
REGRESSION_EVIDENCE, SHORT_SERIES_EVIDENCE = 9.0, 5.0
ROUNDER_DEVIANCE = 6.0  # a whole number may fit this much worse and still be preferred
FEW_CYCLES, FEW_CYCLES_EVIDENCE = 3, 14.0  # a long random walk often seems to swing twice
# Changes over a cycle must be this small beside those over shorter spans. One short random walk in twenty passes.
REPEAT_RATIO, RATIO_PER_REPEAT = 0.5, 0.075
LENGTH_PRICE = 0.15  # a power of the cycle: a week must repeat a quarter more closely than a day


def find_periods(y: Floats, hints: Sequence[float] = ()) -> tuple[float, ...]:
    """The periods of `y` in steps, shortest first. A hint needs less evidence than a period found by search."""
    proven = _candidates(y, hints)
    return tuple(p if p in hints else _refitted(y, p) for p in proven if p >= shortest_period(y))


def main_period(hints: Sequence[float]) -> int | None:
    """What somebody's own function is told: the first hint, untested, in whole steps."""
    return round(hints[0]) if hints else None


def repeating_cycle(y: Floats, periods: Sequence[float]) -> int:
    """The period, in whole steps, over which `y` plainly repeats, or zero. It need not have come round twice."""

    def unlikeness(lag: int) -> tuple[float, int]:
        changes = y[lag:] - y[:-lag]
        changes = changes[~np.isnan(changes)]
        if len(changes) < max(3, lag / 4):
            return np.nan, 0
        return float(np.abs(changes - changes.mean()).sum() / (len(changes) - 1)), len(changes)

    def repeats(cycle: int) -> bool:
        size, count = unlikeness(cycle)
        shorter = [spread for spread, pairs in map(unlikeness, ladder(cycle // 2, 6)) if pairs]
        return bool(shorter and size < np.mean(shorter) * min(REPEAT_RATIO, count * RATIO_PER_REPEAT))

    cycles = filter(repeats, sorted({round(period) for period in periods}))
    return min(cycles, key=lambda cycle: unlikeness(cycle)[0] * cycle**LENGTH_PRICE, default=0)


def _candidates(y: Floats, hints: Sequence[float]) -> tuple[float, ...]:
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
    fast = [p for p in _candidates(y[typical_stretch(y)], hints) if p <= STRETCH / 8]
    return tuple(sorted(fast + slow)[:MOST_PERIODS])


def _search(y: Floats, hints: Sequence[float]) -> list[float]:
    spectrum = Spectrum(y)
    readings = np.count_nonzero(~np.isnan(y))
    short = readings < FEW_READINGS
    found: list[float] = []

    def consider(period: float) -> None:
        if len(found) == MOST_PERIODS or not 2 <= period <= len(y) / 1.8 or period in found:
            return
        # The spectrum is too coarse for a season seen only a few times; a regression is not.
        scarce, needed = short or readings < 8 * period, SHORT_SERIES_EVIDENCE if short else REGRESSION_EVIDENCE
        if not short and len(y) < FEW_CYCLES * period:
            needed = FEW_CYCLES_EVIDENCE
        if spectrum.evidence(period) > HINT_EVIDENCE or (scarce and _regression_evidence(y, period, found) > needed):
            found.append(float(period))
            spectrum.take(period)

    for hint in sorted(hints):
        consider(hint)
    while len(found) < MOST_PERIODS:
        # A season throws sidebands, so each further period must be plainer.
        peaks = ~spectrum.taken & (surprise_of(spectrum.ratio) > np.log(len(y)) + 4 + 4 * len(found))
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
        if len(whole) and evidence.max() > REGRESSION_EVIDENCE:
            found.append(float(whole[np.argmax(evidence)]))
    return found[:MOST_PERIODS]


def _regression_evidence(y: Floats, period: float, found: list[float]) -> float:
    """An F test of the first harmonics beside a trend, under whichever first-order autoregressive noise fits best."""
    time = np.flatnonzero(~np.isnan(y))
    curved = len(time) > 30 and len(y) >= 4 * period  # over fewer cycles, a cubic and the waves mimic a random walk
    trend = [(2 * time / len(y) - 1) ** power for power in range(4 if curved else 2)]
    known = [*trend, *(wave for p in found for wave in waves(time, harmonics(p, 3)).T)]
    tested = waves(time, harmonics(period, 6))
    columns = np.column_stack([*known, tested, y[time]])
    sizes = np.array([len(known) + k for k in sorted({min(k, tested.shape[1]) for k in (2, 4, 12)})])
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


def _refitted(y: Floats, period: float) -> float:
    """Refit a period found in the spectrum to the readings, since a forecast compounds any error in it.

    The nearest whole number, and then the period as found, is kept unless it fits clearly worse.
    """
    y = y / np.nanmax(np.abs(y))  # so that no square underflows
    y = (y - np.nanmean(y)) / np.nanstd(y)
    readings = min(int(np.count_nonzero(~np.isnan(y))), MOST_READINGS)
    orders = np.arange(1, max(1, min(int(period / shortest_period(y)), 4, readings // 8)) + 1)

    def deviance(frequency: float) -> float:
        return readings * np.log(fit_season(y, np.multiply(frequency, orders)).variance + 1e-12)

    slip = 0.3 / len(y)
    span = (1 / period - slip, min(1 / period + slip, 0.5))
    best = minimize_scalar(deviance, bounds=span, options={"xatol": 1e-3 * slip})
    rounder = (
        p
        for p in (round(period), period)
        if span[0] <= 1 / p <= span[1] and deviance(1 / p) < best.fun + ROUNDER_DEVIANCE
    )
    return float(next(rounder, 1 / best.x))
