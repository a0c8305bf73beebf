"""Hold somebody's own function to what a fill-in method must do."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Seed

ROUNDING = 1e-6  # of the largest reading: scaling and single precision move a reading by less than this


def guarded(function: Callable[..., Any], name: str) -> Callable[..., Floats]:
    """The function as an imputer. A gap left, a reading changed or an exception is a ValueError that gives `name`."""
    return partial(_fill, function, name)


def call(function: Callable[..., Any], name: str, y: Floats, *arguments: Any, seed: Seed, length: int) -> Floats:
    """Its `length` finite values. It gets a copy of y, and a whole number as `seed` if it takes one."""
    number = int(seed.integers(2**31)) if isinstance(seed, np.random.Generator) else seed
    options = {"seed": number} if "seed" in inspect.signature(function).parameters else {}
    try:
        answer = function(y.copy(), *arguments, **options)
        values = np.array(answer, float)
    except Exception as error:
        raise ValueError(f"the method {name!r} raised {type(error).__name__}: {error}") from error
    if values.shape not in ((length,), (length, 1)):
        given = "nothing" if answer is None else f"an array of shape {values.shape}"
        raise ValueError(f"the method {name!r} returned {given}; it must return {length} values")
    if len(left := np.flatnonzero(~np.isfinite(values))):
        raise ValueError(f"the method {name!r} left {len(left)} missing or infinite, first at position {left[0]}")
    return values.ravel()


def _fill(function: Callable[..., Any], name: str, y: Floats, *, seed: Seed = 0) -> Floats:
    filled = call(function, name, y, seed=seed, length=len(y))
    if len(changed := np.flatnonzero(np.abs(filled - y) > ROUNDING * np.nanmax(np.abs(y)))):
        raise ValueError(f"the method {name!r} changed {len(changed)} of the readings, first at position {changed[0]}")
    return np.where(np.isnan(y), filled, y)
