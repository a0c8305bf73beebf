"""The series that a benchmark is given, as names or as a reader's own data, turned into records."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from gapcast.study.record import Record
from gapcast.study.series import load_series

FEWEST_READINGS = 10
SHORTEST_HISTORY = 3  # readings
USUAL_HORIZON, USUAL_RUNS = 12, 3
FIRST_ORIGIN = 0.7  # of the series' length
DAY, YEAR = pd.Timedelta(days=1), pd.Timedelta(days=365.25)


def records(given: Any, length: int, *, together: bool = False, period: int | None = None) -> dict[str, Record]:
    """By title. Names of ours are cut to `length`. A DataFrame is one network if `together`, else a series a column."""
    if period is not None and (not isinstance(period, Integral) or period < 1):
        raise ValueError(f"the period must be a whole number of steps, 1 for no season, not {period!r}")
    if _is_named(given):
        found = load_series(given, length=length)
    else:
        found = {title: _record(title, values) for title, values in _by_title(given, together).items()}
    for title, record in found.items():
        if together and record.values.ndim == 1:
            raise ValueError(f"together=True needs a table of steps by stations, and {title!r} is one series")
        if not together and record.values.ndim == 2:
            raise ValueError(f"{title!r} is a table of stations; fill it with together=True, or give a DataFrame")
    return {title: replace(record, period=period or record.period) for title, record in found.items()}


def with_origins(
    found: dict[str, Record], given: Any, origins: Iterable[Any] | None, horizon: int | None, runs: int | None
) -> dict[str, Record]:
    """Each record with its horizon and its origins: those asked for, else its official one, else `runs` spread out."""
    if horizon is not None and (not isinstance(horizon, Integral) or horizon < 1):
        raise ValueError(f"the horizon must be a whole number of steps, at least 1, not {horizon!r}")
    own = {} if _is_named(given) else _by_title(given, together=False)
    wanted = None if origins is None else list(origins) if pd.api.types.is_list_like(origins) else [origins]
    placed = {}
    for title, record in found.items():
        steps = horizon or record.horizon or USUAL_HORIZON
        if wanted is not None:
            places = [_position(origin, len(record.values), own.get(title)) for origin in wanted]
        elif record.horizon:
            places = [len(record.values) - record.horizon]
        else:
            places = _spread_out(record, steps, USUAL_RUNS if runs is None else runs)
        placed[title] = replace(record, horizon=steps, origins=tuple(places))
        _check_origins(placed[title])
    return placed


def are_competitions(found: dict[str, Record]) -> bool:
    return all(record.horizon for record in found.values())


def _is_named(given: Any) -> bool:
    return isinstance(given, str) or (isinstance(given, list | tuple) and all(isinstance(name, str) for name in given))


def _by_title(given: Any, together: bool) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return {str(title): _regular(values) for title, values in given.items()}
    given = _regular(given)
    if together:
        return {"network": given}
    if isinstance(given, pd.DataFrame):
        return {str(title): column for title, column in given.items()}
    return {str(getattr(given, "name", None) or "series"): given}


def _regular(given: Any) -> Any:
    if not isinstance(given, pd.Series | pd.DataFrame):
        return given
    from gapcast.study.defaults import on_grid

    return on_grid(given)


def _record(title: str, given: Any) -> Record:
    if isinstance(given, Record):
        return given
    try:
        values = np.array(given, float)
    except (TypeError, ValueError):
        raise ValueError(f"the series {title!r} must be an array of numbers; give several series as a dict") from None
    if values.ndim not in (1, 2) or np.isinf(values).any() or np.isfinite(values).sum(axis=0).min() < FEWEST_READINGS:
        raise ValueError(f"the series {title!r} must have at least {FEWEST_READINGS} finite readings in each column")
    if not np.nanstd(values, axis=0).any():
        raise ValueError(f"the series {title!r} is constant, so it cannot tell methods apart")
    return Record(title, title, unit="", step="step", stand_in=False, values=values, period=_usual_period(given))


def _usual_period(given: Any) -> int | None:
    """By convention: a day for readings more frequent than daily, a week for daily ones, and a year for the rest."""
    index = getattr(given, "index", None)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex):
        return None
    step = index.to_series().diff().median()
    if step == DAY:
        return index.day_of_week.nunique()  # five, for working days
    return max(round((DAY if step < DAY else YEAR) / step), 1)


def _position(origin: Any, length: int, given: Any) -> int:
    """A whole number counts steps, from the end if it is negative. Anything else is a time in the series' index."""
    if isinstance(origin, Integral):
        return int(origin) + length if origin < 0 else int(origin)
    if not isinstance(getattr(given, "index", None), pd.DatetimeIndex | pd.PeriodIndex):
        raise ValueError(f"the origin {origin!r} must be a whole number, since the series has no times in its index")
    if origin not in given.index:
        raise ValueError(f"the origin {origin!r} is no time of the series, from {given.index[0]} to {given.index[-1]}")
    return int(np.min(np.arange(length)[given.index.get_loc(origin)]))  # "2020-03" may cover many steps


def _spread_out(record: Record, horizon: int, count: int) -> list[int]:
    """Readings, evenly over the last part of those that leave room for the horizon."""
    readings = np.flatnonzero(~np.isnan(record.values[: max(len(record.values) - horizon + 1, 0)]))
    if len(readings) <= SHORTEST_HISTORY:
        raise ValueError(f"a horizon of {horizon} leaves too little history of {record.title}")
    places = np.linspace(FIRST_ORIGIN * len(readings), len(readings) - 1, count)
    return readings[places.astype(int)].tolist()


def _check_origins(record: Record) -> None:
    seen = ~np.isnan(record.values)
    for origin in record.origins:
        place = f"the origin {origin} of {record.title}"
        if origin < 0 or seen[:origin].sum() < SHORTEST_HISTORY:
            raise ValueError(f"{place} has fewer than {SHORTEST_HISTORY} readings before it")
        if origin + record.horizon > len(seen):
            raise ValueError(f"{place} leaves no room for a horizon of {record.horizon} in its {len(seen)} steps")
        if not seen[origin : origin + record.horizon].any():
            raise ValueError(f"{place} is followed by no reading within the horizon, so nothing can be scored")
