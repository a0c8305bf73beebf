"""A fill-in method, given by name or as somebody's own function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.imputers import IMPUTERS
from gapcast.imputers.guard import guarded

Method = str | Callable[..., Any]
METHODS = ("auto", *IMPUTERS)
STATED = ("zero", "previous")  # these say what a missing value is, so no guess about the series may alter them


def zero(y: Floats, *, seed: Seed = 0) -> Floats:
    """For records that leave out what was nothing, such as days with no sale. It is no rival to the other methods."""
    return np.where(np.isnan(y), 0.0, y)


def name_of(method: Method) -> str:
    if isinstance(method, str):
        return method
    return getattr(getattr(method, "func", method), "__name__", type(method).__name__)  # a partial has a `func`


def imputer_for(method: Method) -> Callable[..., Floats] | None:
    """None stands for the default."""
    if callable(method):
        return guarded(method, name_of(method))
    if method == "zero":
        return zero
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; give a function, or choose from {', '.join(METHODS)}, zero")
    return IMPUTERS.get(method)
