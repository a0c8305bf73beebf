"""The one way to compare methods: on shared masks, in parallel and cached."""

from collections.abc import Callable, Iterable
from typing import Any

from gapcast.study import entrants
from gapcast.study.board import Board
from gapcast.study.entrants import Entrants
from gapcast.study.experiments import Function, fill_trial, forecast_trial
from gapcast.study.series import STUDIED
from gapcast.study.trials import run_trials


def benchmark(
    methods: Entrants = (),
    *,
    against: Entrants = ("linear", "spline", "em", "mi", "ocsfcm", "wdc", "auto"),
    series: Any = STUDIED,
    gaps: Entrants = "scattered",
    rates: Iterable[float] = (10, 40),
    runs: int = 3,
    seed: int = 0,
    length: int = 2000,
) -> Board:
    """Hide readings, let every method fill the same gaps, and rank the methods by mean squared error.

    Args:
        methods: Imputers, as a dict from names to functions, or a list of functions or of names. A function takes an
            array with NaN, and `seed` if it likes, and returns the filled array.
        against: The rivals, given in the same way.
        series: Names in data/series.toml or data/panel.csv; "panel", "river", "temperature" or "other"; or your own
            array, Series, DataFrame or dict of them. Real gaps stay missing and are never scored.
        gaps: "scattered", "outages", "high values", a function `(values, rate, rng)` that returns the values with
            some as NaN, or a list or dict of these.
        rates: The per cent of the readings to hide.
        runs: The masks drawn for each series, kind of gap and rate.
        seed: Sets the masks, and the seeds that the methods get.
        length: How many of the latest values of a named series to use. Your own series is used whole.
    """
    grid = _grid(entrants.fills, methods, against, series=series, gaps=gaps, rates=rates, runs=runs, length=length)
    return Board(run_trials(fill_trial, grid, seed=seed))


def benchmark_forecasts(
    methods: Entrants = (),
    *,
    against: Entrants = ("last-value", "fi-gem", "rmd-fse", "auto"),
    series: Any = STUDIED,
    gaps: Entrants = "scattered",
    rates: Iterable[float] = (20,),
    runs: int = 3,
    horizon: int = 12,
    seed: int = 0,
    length: int = 2000,
) -> Board:
    """The same for forecasts from gappy histories. The other arguments are those of `benchmark`.

    Args:
        methods: Functions that take a history with NaN, the horizon and, if they like, `seed`, and return that many
            values.
        against: Among "last-value", "autoregression", "fi-gem", "rmd-fse" and "auto", or functions.
        runs: The origins of the forecasts, which are spread evenly over the last 30% of each series.
        horizon: The steps ahead. A forecast's error is the mean over them.
    """
    grid = _grid(entrants.forecasts, methods, against, series=series, gaps=gaps, rates=rates, runs=runs, length=length)
    for title, record in grid["series"].items():
        if not 1 <= horizon <= len(record.values) // 4:
            raise ValueError(f"the horizon must be from 1 to a quarter of the length of {title}")
    return Board(run_trials(forecast_trial, grid, seed=seed, origins=runs, horizon=horizon), pooled=True)


def _grid(
    resolve: Callable[[Entrants], dict[str, Function]],
    methods: Entrants,
    against: Entrants,
    *,
    series: Any,
    gaps: Entrants,
    rates: Iterable[float],
    runs: int,
    length: int,
) -> dict[str, Any]:
    own = resolve(methods)
    rivals = resolve(against)
    if twice := sorted(own.keys() & rivals.keys()):
        raise ValueError(f"{twice[0]!r} is both a method and a rival; rename yours, or leave it out of `against`")
    grid: dict[str, Any] = {
        "series": entrants.records(series, length),
        "gaps": entrants.kinds_of_gap(gaps),
        "rate": list(rates),
        "run": range(runs),
        "method": rivals | own,
    }
    if empty := [name for name, axis in grid.items() if not axis]:
        raise ValueError(f"a benchmark needs at least one {empty[0]}")
    return grid
