"""Hold somebody's own function, or scikit-learn imputer, to what a method must do."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Seed

ROUNDING = 1e-6  # of the largest reading: scaling and single precision move a reading by less than this


def name_of(method: Any) -> str:
    if isinstance(method, str):
        return method
    return getattr(getattr(method, "func", method), "__name__", type(method).__name__)  # a partial has a `func`


def is_estimator(method: Any) -> bool:
    return hasattr(method, "fit_transform")


def guarded(method: Any, name: str) -> Callable[..., Floats]:
    """The method as an imputer. A gap left, a reading changed or an exception is a ValueError that gives `name`."""
    return partial(_fill, method, name)


def call(
    function: Callable[..., Any],
    name: str,
    y: Floats,
    *arguments: Any,
    seed: Seed,
    length: int,
    period: int | None = None,
) -> Floats:
    """Its `length` finite values."""
    return checked(ask(function, name, y, *arguments, seed=seed, period=period), name, (length,))


def ask(method: Any, name: str, y: Floats, *arguments: Any, seed: Seed, period: int | None = None) -> Any:
    """Its answer for a copy of y. If it takes them, it gets a whole number as `seed`, and the `period`."""
    if is_estimator(method) and y.ndim == 1:  # it would put the mean in every gap
        raise ValueError(
            f"the method {name!r} fills a row from its other columns, so it needs a table and together=True, "
            "in compare or benchmark"
        )
    function = partial(_transform, method) if is_estimator(method) else method
    takes = inspect.signature(function).parameters
    options: dict[str, Any] = {}
    if "seed" in takes:
        options["seed"] = int(seed.integers(2**31)) if isinstance(seed, np.random.Generator) else seed
    # A period that the caller has bound stands, and so does the function's default where the series has none known.
    if "period" in takes and "period" not in getattr(function, "keywords", {}):
        is_needed = takes["period"].default is inspect.Parameter.empty
        if period or is_needed:
            options["period"] = period or 1
    try:
        return function(y.copy(), *arguments, **options)
    except Exception as error:
        raise ValueError(f"the method {name!r} raised {type(error).__name__}: {error}") from error


def checked(answer: Any, name: str, shape: tuple[int, ...]) -> Floats:
    """The answer as finite numbers of that shape."""
    wanted = f"it must return {' by '.join(map(str, shape))} values"
    try:
        values = np.array(answer, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the method {name!r} returned a {type(answer).__name__}; {wanted}") from error
    if values.shape not in (shape, (*shape, 1)):
        given = "nothing" if answer is None else f"an array of shape {values.shape}"
        raise ValueError(f"the method {name!r} returned {given}; {wanted}")
    if len(left := np.argwhere(~np.isfinite(values))):
        raise ValueError(f"the method {name!r} left {len(left)} missing or infinite, first at position {left[0, 0]}")
    return values.reshape(shape)


def keeping_readings(filled: Floats, name: str, y: Floats) -> Floats:
    if len(changed := np.argwhere(np.abs(filled - y) > ROUNDING * np.nanmax(np.abs(y), axis=0))):
        first = changed[0, 0]
        raise ValueError(f"the method {name!r} changed {len(changed)} of the readings, first at position {first}")
    return np.where(np.isnan(y), filled, y)


def _fill(method: Any, name: str, y: Floats, *, seed: Seed = 0, period: int | None = None) -> Floats:
    answer = ask(method, name, y, seed=seed, period=period)
    return keeping_readings(checked(answer, name, y.shape), name, y)


def _transform(estimator: Any, y: Floats, seed: int) -> Any:
    """A fresh copy learns from y alone. It is seeded, unless it has a seed of its own."""
    from sklearn.base import clone

    fresh = clone(estimator, safe=False)
    settings = fresh.get_params() if hasattr(fresh, "get_params") else {}
    for name, value in settings.items():
        if name.endswith("random_state") and value is None:
            fresh.set_params(**{name: seed})
    filled = fresh.fit_transform(y)
    for _, step in reversed(getattr(fresh, "steps", [])):  # a pipeline's scalers are undone
        if hasattr(step, "inverse_transform") and not hasattr(step, "missing_values"):
            filled = step.inverse_transform(filled)
    return filled
