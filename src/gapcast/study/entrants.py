"""A benchmark's methods and kinds of gap, given as names or functions, turned into axes of its grid."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.imputers import IMPUTERS
from gapcast.imputers.guard import is_estimator, name_of
from gapcast.study import masks
from gapcast.study.answers import filled_by, forecast_by
from gapcast.study.dissertation.wins import counting_wdc
from gapcast.study.experiments import Function, answer_of
from gapcast.study.simple_forecasts import autoregression, last_value

Entrants = str | Function | Iterable[str | Function] | Mapping[str, str | Function]
OWN_FILLS: dict[str, Function] = IMPUTERS | {"wdc": counting_wdc, "mended-wdc": partial(IMPUTERS["wdc"], matches=10)}
FILLS = (*OWN_FILLS, "kalman", "stl", "arima", "auto")
SIMPLE_FORECASTS: dict[str, Function] = {"last-value": last_value, "autoregression": autoregression}
RIVAL_FORECASTS = ("seasonal-naive", "arima", "ets", "theta")
FORECASTS = (*SIMPLE_FORECASTS, *RIVAL_FORECASTS, "fi-gem", "rmd-fse", "auto")


def fills(given: Entrants, *, together: bool = False) -> dict[str, Function]:
    """With `together` each takes steps by stations, and those that know only one series take a station at a time."""

    def resolve(entry: Any, label: str) -> Function:
        if entry in ("auto", "auto-alone"):
            from gapcast.study.defaults import default_fill

            return partial(filled_by, partial(default_fill, together=entry == "auto"), label)
        if not isinstance(entry, str) and not _is_ours(entry):
            return partial(filled_by, entry, label)
        method = _named_fill(entry) if isinstance(entry, str) else entry
        return partial(_by_station, method) if together else method

    return _functions(given, (*FILLS, "auto-alone") if together else FILLS, resolve)


def forecasts(given: Entrants) -> dict[str, Function]:
    def resolve(entry: Any, label: str) -> Function:
        if not isinstance(entry, str):
            return partial(forecast_by, entry, label)
        if entry in SIMPLE_FORECASTS:
            return SIMPLE_FORECASTS[entry]
        if entry in RIVAL_FORECASTS:
            from gapcast.study import rivals

            return partial(forecast_by, rivals.FORECASTS[entry], label)
        from gapcast.study.defaults import tool_forecast

        return partial(forecast_by, partial(tool_forecast, entry), label)

    return _functions(given, FORECASTS, resolve)


def kinds_of_gap(given: Entrants, *, together: bool = False) -> dict[str, Function]:
    """With `together`, a named kind strikes each station by itself, except that blackouts strike them all at once."""

    def resolve(entry: Any, _: str) -> Function:
        if not isinstance(entry, str):
            return entry
        hide = masks.GAPS[entry]
        return partial(masks.at_each_station, hide) if together and entry != "blackouts" else hide

    return _functions(given, masks.GAPS, resolve)


def _named_fill(name: str) -> Function:
    if name in OWN_FILLS:
        return OWN_FILLS[name]
    from gapcast.study import rivals

    return partial(filled_by, rivals.FILLS[name], name)


def _by_station(method: Function, table: Floats, *, seed: Seed, period: int | None) -> Floats:
    return np.column_stack([answer_of(method, y.copy(), seed=seed, period=period).values for y in table.T])


def _functions(given: Entrants, known: Iterable[str], resolve: Callable[[Any, str], Function]) -> dict[str, Function]:
    """By label. A text is one of the `known` names, or "module:function", which a parameter file can hold."""
    listed: Any = [given] if isinstance(given, str) or callable(given) or is_estimator(given) else given
    pairs = list(listed.items()) if isinstance(listed, Mapping) else [(_label(entry), entry) for entry in listed]
    functions = {}
    for label, entry in pairs:
        if label in functions:
            raise ValueError(f"two entries are called {label!r}; give a dict of names and functions")
        if isinstance(entry, str) and ":" in entry:
            entry = resolve_name(entry)
        elif isinstance(entry, str) and entry not in known:
            raise ValueError(f"there is no {entry!r}; choose from {', '.join(known)}, or give a function")
        functions[label] = resolve(entry, label)
    return functions


def _label(entry: Any) -> str:
    return name_of(entry).rpartition(":")[2]


def _is_ours(entry: Any) -> bool:
    """One of the package's imputers at other settings needs no guard, and so meets the same random numbers."""
    return any(getattr(entry, "func", entry) is imputer for imputer in (*IMPUTERS.values(), counting_wdc))
