"""Counts, steps and labels as messages word them."""

from typing import Any

import pandas as pd

UNITS = {"week": "W", "day": "D", "hour": "h", "minute": "min", "second": "s", "millisecond": "ms", "microsecond": "us"}


def counted(count: float, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration_in_words(length: pd.Timedelta) -> str:
    for noun, unit in UNITS.items():
        count, rest = divmod(length, pd.Timedelta(1, unit))
        if not rest:
            return counted(count, noun)
    return counted(length.value, "nanosecond")


def months_in_words(count: int) -> str:
    if count == 3:
        return "1 quarter"
    return counted(count, "month") if count % 12 else counted(count // 12, "year")


def show_label(label: Any) -> str:
    """A label as a message quotes it: a date has no 00:00:00."""
    if isinstance(label, pd.Timestamp) and label.tz is None and label == label.normalize():
        return str(label).removesuffix(" 00:00:00")
    return str(label)
