"""The season of a gappy series: by STL (seasonal-trend decomposition by loess), or as a sum of waves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from statsmodels.tsa.seasonal import STL, DecomposeResult
from statsmodels.tsa.stattools import acf

from gapcast.arrays import Floats, Ints
from gapcast.imputers.linear import linear
from gapcast.study.rivals.fitting import aicc

LONGEST_SHORT_PERIOD = 24
MOST_HARMONICS = 12
MEMORIES = 1 - 0.5 ** np.arange(12)  # autocorrelations to try, from none to nearly a random walk's
CYCLES_SMOOTHED = 11  # the seasonal window of R's na_seadec, na.interp and stlf


class Season(NamedTuple):
    """A series is its adjusted values times `factor`, plus `shift`."""

    factor: Floats
    shift: Floats


def stl_fill(y: Floats, *, period: int = 1) -> Floats:
    """Take out the season, join the readings by straight lines, and put the season back."""
    if not _repeats(y, period):
        return linear(y)
    return _filled_around(y, _decompose(y, period).seasonal)


def find_season(y: Floats, period: int, horizon: int = 0) -> Season:
    """Over the series and `horizon` steps beyond it."""
    steps = len(y) + horizon
    none = Season(factor=np.ones(steps), shift=np.zeros(steps))
    if not _repeats(y, period):
        return none
    if period > LONGEST_SHORT_PERIOD:  # STL would take each step's season from a handful of readings
        return none._replace(shift=_waves(y, period, steps))
    added = _decompose(y, period)
    if not _is_seasonal(added.observed, period):
        return none
    if np.nanmin(y) > 0:
        logs = _decompose(np.log(y), period)
        if np.nanvar(y - np.exp(logs.trend + logs.seasonal)) < np.nanvar(y - added.trend - added.seasonal):
            return none._replace(factor=_continued(np.exp(logs.seasonal), period, horizon))
    return none._replace(shift=_continued(added.seasonal, period, horizon))


def _repeats(y: Floats, period: int) -> bool:
    return period > 1 and len(y) > 2 * period


def _is_seasonal(filled: Floats, period: int) -> bool:
    """The Theta method's test, at 90%, of the autocorrelation one period apart."""
    if not np.ptp(filled):
        return False
    correlations = acf(filled, nlags=period)
    error = np.sqrt((1 + 2 * np.sum(correlations[1:-1] ** 2)) / len(filled))
    return abs(correlations[-1]) > 1.645 * error


def _decompose(y: Floats, period: int) -> DecomposeResult:
    """STL takes no gaps, so they are first filled around a fixed season of waves."""
    filled = _filled_around(y, _waves(y, period, len(y)))
    jump = 1 + period // 10  # as in R, the slow smoothers are computed at every few steps
    return STL(filled, period, seasonal=CYCLES_SMOOTHED, seasonal_deg=0, trend_jump=jump, low_pass_jump=jump).fit()


def _filled_around(y: Floats, season: Floats) -> Floats:
    return np.where(np.isnan(y), linear(y - season) + season, y)


def _continued(season: Floats, period: int, horizon: int) -> Floats:
    return np.concatenate([season, np.resize(season[-period:], horizon)])


def _waves(y: Floats, period: int, steps: int) -> Floats:
    """Regress on a line and Fourier terms, with as many harmonics, from none, as the AICc favours.

    The errors are taken as a first-order autoregression. As independent errors, every flood would earn a harmonic.
    """
    times = np.flatnonzero(~np.isnan(y))
    most = min(MOST_HARMONICS, period // 2, len(times) // 4)
    angles = 2 * np.pi / period * np.outer(np.arange(steps), np.arange(1, most + 1))
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(steps, 2 * most)
    table = np.column_stack([y[times], np.ones(len(times)), times / len(y), waves[times]])
    fits = [fit for memory in MEMORIES for fit in _regressions(table, times, memory)]
    _, weights = min(fits, key=lambda fit: fit[0])
    return waves[:, : len(weights)] @ weights


def _regressions(table: Floats, times: Ints, memory: float) -> Iterator[tuple[float, Floats]]:
    """For each number of harmonics, the AICc and the waves' weights. A row is a reading, the line and the waves."""
    kept = np.append(0, memory ** np.diff(times))[:, None]  # of the error at the reading before
    deviations = np.sqrt(1 - kept**2)
    news = (table - kept * np.roll(table, 1, axis=0)) / deviations
    triangle = np.asarray(np.linalg.qr(news, mode="r"))  # has the same sums of squares in few rows
    readings, terms = triangle[:, 0], triangle[:, 1:]
    for count in range(2, terms.shape[1] + 1, 2):
        weights = np.linalg.lstsq(terms[:, :count], readings, rcond=1e-8)[0].astype(float)
        squares = np.sum((readings - terms[:, :count] @ weights) ** 2) + np.finfo(float).tiny  # a fit may be exact
        log_likelihood = -len(times) / 2 * np.log(squares) - np.log(deviations).sum()
        yield aicc(log_likelihood, count + 1, len(times)), weights[2:]
