"""A fill-in method, given by name or as somebody's own function or scikit-learn imputer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.imputers import IMPUTERS
from gapcast.imputers.guard import guarded, is_estimator, name_of
from gapcast.tool.auto.periods import main_period


class Transformer(Protocol):
    def fit_transform(self, table: Any, /) -> Any: ...


Method = str | Callable[..., Any] | Transformer
METHODS = ("auto", *IMPUTERS)
STATED = ("zero", "previous")  # these say what a missing value is, so no guess about the series may alter them


def zero(y: Floats, *, seed: Seed = 0) -> Floats:
    """For records that leave out what was nothing, such as days with no sale. It is no rival to the other methods."""
    return np.where(np.isnan(y), 0.0, y)


def is_own(method: Method) -> bool:
    return callable(method) or is_estimator(method)


def imputer_for(method: Method, hints: Sequence[float] = ()) -> Callable[..., Floats] | None:
    """None stands for the default."""
    if is_own(method):
        return partial(guarded(method, name_of(method)), period=main_period(hints))
    if method == "zero":
        return zero
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; give a function, or choose from {', '.join(METHODS)}, zero")
    return IMPUTERS.get(name_of(method))
