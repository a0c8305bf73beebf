"""What a grid is, and the evenly spaced one on which distinct, sorted times lie."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.int64]  # not gapcast.arrays': reading a file should not wait for numba to load

DAY = pd.Timedelta(days=1)
YEAR = 365.25 * DAY
UNITS = {"week": "W", "day": "D", "hour": "h", "minute": "min", "second": "s", "millisecond": "ms", "microsecond": "us"}


@dataclass(frozen=True)
class Grid:
    """A rule that gives every whole-numbered position a label. It costs nothing until labels are asked for."""

    positions: Ints  # of the times that it was found from; the first is 0
    label: Callable[[Ints], pd.Index]
    step: str  # in words
    periods: tuple[float, ...] = ()  # the calendar's cycles, in steps
    freq: Any = None  # pandas' name for the step, where it has one


class OffGrid(Exception):
    """The times flagged in `strays` miss the step that the others keep."""

    def __init__(self, strays: NDArray[np.bool_], step: str) -> None:
        self.strays, self.step = strays, step


def counted(count: float, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration_in_words(length: pd.Timedelta) -> str:
    for noun, unit in UNITS.items():
        count, rest = divmod(length, pd.Timedelta(1, unit))
        if not rest:
            return counted(count, noun)
    return counted(length.value, "nanosecond")


def commonest(values: NDArray[Any]) -> Any:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()]


def ticks_in(length: pd.Timedelta, times: pd.Index) -> int:
    return length // pd.Timedelta(1, times.unit)


def common_step(ticks: Ints, natural: int, in_words: Callable[[int], str]) -> int:
    """The commonest spacing, or a finer one where so many rows are absent that it is no longer the commonest."""
    spacings = np.diff(ticks)
    usual, finest = int(commonest(spacings)), int(np.gcd.reduce(spacings))
    if usual == finest:
        return usual
    thinned = np.mean(spacings % usual != 0) >= 0.25 and np.median(spacings) <= 6 * finest
    if thinned and finest in (spacings.min(), natural):
        return finest
    phases = ticks % usual
    raise OffGrid(phases != commonest(phases), in_words(usual))


def calendar_periods(step: pd.Timedelta) -> tuple[float, ...]:
    cycles = [DAY, 7 * DAY, YEAR] if step >= pd.Timedelta(minutes=1) else [DAY / 24, DAY]
    return tuple(cycle / step for cycle in cycles if cycle >= 2 * step)


def even_grid(times: pd.Index, step: pd.Timedelta) -> Grid:
    """Equal lengths of time."""
    ticks, size = times.asi8, ticks_in(step, times)
    start, unit = times[0], times.unit
    whole_days = not step % DAY and getattr(times, "tz", None) is None
    return Grid(
        (ticks - ticks[0]) // size,
        lambda positions: start + pd.TimedeltaIndex((positions * size).astype(f"m8[{unit}]")),
        duration_in_words(step),
        calendar_periods(step),
        pd.offsets.Day(step.days) if whole_days else step,
    )


def find_even(times: pd.Index) -> pd.Timedelta:
    def in_words(size: int) -> str:
        return duration_in_words(pd.Timedelta(size, times.unit))

    return pd.Timedelta(common_step(times.asi8, ticks_in(DAY, times), in_words), times.unit)
