"""What a user may say of each column: its kind of quantity, and the limits that its estimates keep to."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np

from gapcast.tool.auto.quantities.limits import Limits

Pair = tuple[float | None, float | None]
Bounds = Pair | Mapping[Any, Pair] | None
Kinds = str | Mapping[Any, str]


def by_column(option: str, value: Any, names: Collection[Hashable]) -> list[Any]:
    """The option's value for each column, or None for one that a dictionary leaves out."""
    by_name = value if isinstance(value, Mapping) else dict.fromkeys(names, value)
    if unknown := [name for name in by_name if name not in names]:
        raise ValueError(f"{option} names {unknown[0]!r}, which is not a column")
    return [by_name.get(name) for name in names]


def given_limits(bounds: Any) -> Limits:
    try:
        low, high = bounds
        low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise ValueError(f"bounds must be a pair such as (0, None) or (0, 100), not {bounds!r}") from None
    if not low < high:
        raise ValueError(f"the lower bound must be less than the upper one, unlike {bounds!r}")
    return Limits((low, high), f"{low:g} to {high:g}, as given")
