"""Numbers that stand for no reading, such as -9999."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from gapcast.arrays import Floats

CODE = re.compile(
    r"-?9{2,}(\.9+)?|-?9\.99+|-9(\.9)?|-?9{2,}[0-8]|-999\.25|-?([78])\3{2,}(\.\3+)?|-([1-6])\5{3,}|-?[67]999"
    r"|-?3276[5-8]|-?3276\.[78]|-?327\.6[78]|6553[45]|6553\.5|655\.35|-?214748364[78]|4294967295"
)
PERCENT = re.compile(r"%|pct|per ?cent|prozent", re.IGNORECASE)
HIGHEST_PEAK = 100  # times the next largest reading; set high, since below it the user is asked
HUGE, LEAP = 1e20, 1e6  # a fill value such as 9.97e36 is at least so large, and so many times any reading


def written(value: float) -> str:
    """Seven digits, since a code stored in single precision comes out as -999.900024."""
    return f"{value:.0f}" if value == round(value) and abs(value) < 1e15 else f"{value:.7g}"


def find_codes(
    values: Floats, name: str, *, keep: tuple[float, ...] = (), known: Collection[float] = ()
) -> tuple[list[float], list[float]]:
    """The values that are surely codes, and those that may be codes or readings. Other columns use those `known`."""
    values = values[~np.isnan(values)]
    counts = pd.Series(values).value_counts(sort=False).sort_index()
    levels = counts.index.to_numpy()
    rounded = levels[(np.abs(levels) >= 9) & np.isclose(levels, np.round(levels.clip(-1e99, 1e99), 4), 1e-7, 0)]
    spelt = [value for value in rounded.tolist() if CODE.fullmatch(written(value))]
    suspects = [value for value in spelt + _fill_values(levels) if value not in keep]
    readings = counts.drop(suspects)
    if readings.empty:
        sure = [code for code in suspects if code <= -99 or code >= 999 or code in known]
        return sure, [code for code in suspects if code >= 99 and len(suspects) == 1 and not sure]
    others = readings.index.to_numpy()
    far = [code for code in suspects if _is_far(code, counts[code], others)]
    possible = [code for code in far if _may_be_peak(code, counts[code], others) or _may_be_share(code, others, name)]
    sure = [code for code in far if code in known or code not in possible]
    values = values[~np.isin(values, sure)]
    unsure = [code for code in suspects if code not in sure]
    doubtful = [code for code in unsure if code in far or _stands_out(code, values, counts[code], readings)]
    return sure, doubtful or [code for code in _repeated_extremes(counts.drop(sure)) if code not in keep]


def _fill_values(levels: Floats) -> list[float]:
    """Huge numbers that stand alone at the top. Readings of that size, such as joules in an ocean, have company."""
    sizes = np.unique(np.abs(np.append(levels, 0)))
    while sizes[-1] >= HUGE and sizes[-1] / LEAP > sizes[-2]:
        sizes = sizes[:-1]
    return levels[np.abs(levels) > sizes[-1]].tolist()


def _may_be_peak(code: float, count: int, readings: Floats) -> bool:
    """Counts, and amounts that fall to near zero, do leap now and then: to 99 mm of rain, or to 999 orders."""
    leaps = readings[0] >= 0 and ((readings % 1 == 0).all() or readings[0] < readings[-1] / 2)
    return bool(0 < code <= min(999, HIGHEST_PEAK * readings[-1]) and code != 99.99 and count < 3 and leaps)


def _may_be_share(code: float, readings: Floats, name: str) -> bool:
    """A percentage, such as cloud cover, may be 99 again and again. Finer readings would not meet on a whole number."""
    whole = code % 1 == 0 and (readings % 1 == 0).all()
    return bool(0 < code < 100 and readings[0] >= 0 and (whole or PERCENT.search(name)))


def _distance(code: float, readings: Floats) -> float:
    return max(readings[0] - code, code - readings[-1], 0.0)


def _all_nines(code: float) -> bool:
    return re.fullmatch(r"-?[9.]+", written(code)) is not None


def _is_far(code: float, count: int, readings: Floats) -> bool:
    """Far in units of the readings' spread; the less likely a reading is to be spelt so, the nearer will do."""
    distance, spread = _distance(code, readings), readings[-1] - readings[0]
    if distance < abs(code) / 2:
        return False
    if abs(code) < 99 and written(code) != "-9.99":
        return distance > 10 * spread and count >= 3 and len(readings) >= 10
    if code < 0 <= readings[0]:
        return True
    if code < 0 and _all_nines(code) and (count >= 3 or code % 1 != 0):
        return distance > spread / 3
    if abs(code) >= 999 or (_all_nines(code) and count >= 3):
        return distance > spread
    return distance > (3 if _all_nines(code) else 5) * spread


def _stands_out(code: float, values: Floats, count: int, readings: pd.Series) -> bool:
    """Apart from the readings, or commoner than its neighbours in size and unlike its neighbours in time."""
    levels = readings.index.to_numpy()
    if code < 0 <= levels[0] and count >= 3:
        return True
    if not _all_nines(code):
        return False
    if abs(code) >= 99 and _distance(code, levels) > max((levels[-1] - levels[0]) / 2, abs(code) / 4):
        return True
    is_code = values == code
    steps, edges = np.abs(np.diff(values)), is_code[1:] != is_code[:-1]
    others = steps[~is_code[1:] & ~is_code[:-1]]
    if len(others) < 10 or not edges.any():
        return False
    jump = np.median(steps[edges])
    if abs(code) > 900 and jump > 3 * others.max() > 0:
        return True
    nearest = readings.to_numpy()[np.argsort(np.abs(levels - code))[:10]]
    crowded = count >= 3 and count > 4 * np.median(nearest) and count > nearest.max()
    return bool(abs(code) >= 99 and crowded and jump > 4 * others.mean())


def _repeated_extremes(counts: pd.Series) -> list[float]:
    """Any other number that recurs alone below zero, as -200 may, or ten times as far from the rest as they spread."""
    levels = counts.index.to_numpy()
    if len(levels) <= 10:
        return []
    return [
        float(code)
        for code, rest in ((levels[0], levels[1:]), (levels[-1], levels[:-1]))
        if abs(code) >= 99
        and counts[code] >= 3
        and (code < 0 <= rest[0] or _distance(code, rest) > 10 * (rest[-1] - rest[0]))
    ]
