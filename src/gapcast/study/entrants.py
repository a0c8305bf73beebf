"""What a benchmark is given, as names, functions or data, turned into the axes of its grid."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from gapcast.imputers import IMPUTERS
from gapcast.imputers.guard import guarded
from gapcast.study import masks
from gapcast.study.dissertation.wins import counting_wdc
from gapcast.study.experiments import Function
from gapcast.study.record import Record
from gapcast.study.series import load_series
from gapcast.study.simple_forecasts import autoregression, guarded_forecast, last_value

Entrants = str | Function | Iterable[str | Function] | Mapping[str, str | Function]
FILLS = (*IMPUTERS, "auto")
SIMPLE_FORECASTS: dict[str, Function] = {"last-value": last_value, "autoregression": autoregression}
FORECASTS = (*SIMPLE_FORECASTS, "fi-gem", "rmd-fse", "auto")
FEWEST_READINGS = 20


def fills(given: Entrants) -> dict[str, Function]:
    def ours(name: str) -> Function:
        if name == "auto":
            from gapcast.study.defaults import default_fill

            return default_fill
        return counting_wdc if name == "wdc" else IMPUTERS[name]

    return _functions(given, FILLS, ours, guarded)


def forecasts(given: Entrants) -> dict[str, Function]:
    def ours(name: str) -> Function:
        if name in SIMPLE_FORECASTS:
            return SIMPLE_FORECASTS[name]
        from gapcast.study.defaults import forecast_by

        return partial(forecast_by, name)

    return _functions(given, FORECASTS, ours, lambda function, name: partial(guarded_forecast, function, name))


def kinds_of_gap(given: Entrants) -> dict[str, Function]:
    return _functions(given, masks.GAPS, masks.GAPS.__getitem__, lambda function, _: function)


def records(given: Any, length: int) -> dict[str, Record]:
    """Names of ours, cut to `length`; or a reader's own array, Series, DataFrame or dict of them, whole."""
    if isinstance(given, str) or (isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)):
        return load_series(given, length=length)
    if not isinstance(given, Mapping | pd.DataFrame):
        given = {getattr(given, "name", None) or "series": given}
    return {str(title): _record(str(title), values) for title, values in given.items()}


def _record(title: str, given: Any) -> Record:
    if isinstance(given, Record):
        return given
    values = np.array(given, float)
    if values.ndim != 1 or np.isinf(values).any() or np.isfinite(values).sum() < FEWEST_READINGS:
        raise ValueError(f"the series {title!r} must be one column of at least {FEWEST_READINGS} finite readings")
    if not np.nanstd(values):
        raise ValueError(f"the series {title!r} is constant, so it cannot tell methods apart")
    return Record(name=title, title=title, unit="", step="step", stand_in=False, values=values)


def _functions(
    given: Entrants, known: Iterable[str], ours: Callable[[str], Function], guard: Callable[[Function, str], Function]
) -> dict[str, Function]:
    """By label. A text is one of the `known` names, or "module:function", which a parameter file can hold."""
    listed = [given] if isinstance(given, str) or callable(given) else given
    pairs = list(listed.items()) if isinstance(listed, Mapping) else [(_label(entry), entry) for entry in listed]
    functions = {}
    for label, entry in pairs:
        if label in functions:
            raise ValueError(f"two entries are called {label!r}; give a dict of names and functions")
        if isinstance(entry, str) and ":" not in entry:
            if entry not in known:
                raise ValueError(f"there is no {entry!r}; choose from {', '.join(known)}, or give a function")
            functions[label] = ours(entry)
        elif callable(entry) and _is_ours(entry):
            functions[label] = entry
        else:
            functions[label] = guard(resolve_name(entry) if isinstance(entry, str) else entry, label)
    return functions


def _label(entry: str | Function) -> str:
    if isinstance(entry, str):
        return entry.rpartition(":")[2]
    function = getattr(entry, "func", entry)  # a partial goes by its function's name
    return getattr(function, "__name__", "")


def _is_ours(entry: Any) -> bool:
    """One of the package's imputers at other settings needs no guard, and so meets the same random numbers."""
    return any(getattr(entry, "func", entry) is imputer for imputer in (*IMPUTERS.values(), counting_wdc))
