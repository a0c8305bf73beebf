"""A fill-in method, given by name or as somebody's own function."""

from collections.abc import Callable
from typing import Any

from gapcast.arrays import Floats
from gapcast.imputers import IMPUTERS
from gapcast.imputers.guard import guarded

Method = str | Callable[..., Any]
METHODS = ("auto", *IMPUTERS)


def name_of(method: Method) -> str:
    if isinstance(method, str):
        return method
    return getattr(getattr(method, "func", method), "__name__", type(method).__name__)  # a partial has a `func`


def imputer_for(method: Method) -> Callable[..., Floats] | None:
    """None stands for the default."""
    if callable(method):
        return guarded(method, name_of(method))
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; give a function, or choose from {', '.join(METHODS)}")
    return IMPUTERS.get(method)
