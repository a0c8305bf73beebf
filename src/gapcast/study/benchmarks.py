"""The one way to compare methods: on shared masks, in parallel and cached."""

from collections.abc import Iterable
from typing import Any

from gapcast.study import entrants, subjects
from gapcast.study.board import Board
from gapcast.study.entrants import Entrants
from gapcast.study.experiments import Function, fill_trial, forecast_trial
from gapcast.study.scores import METRICS, Metric, column_of
from gapcast.study.series import STUDIED
from gapcast.study.trials import run_trials

USUAL_RIVALS = ("last-value", "fi-gem", "rmd-fse", "auto")
COMPETITION_RIVALS = ("seasonal-naive", "theta", "auto")


def benchmark(
    methods: Entrants = (),
    *,
    against: Entrants = ("linear", "spline", "em", "mi", "ocsfcm", "wdc", "auto"),
    series: Any = STUDIED,
    together: bool = False,
    gaps: Entrants = "scattered",
    rates: float | Iterable[float] = (10, 40),
    runs: int = 3,
    metric: str | Metric = "mse",
    period: int | None = None,
    timed: bool = False,
    seed: int = 0,
    length: int = 2000,
) -> Board:
    """Hide readings, let every method fill the same gaps, and rank the methods.

    Args:
        methods: A dict from names to methods, or a list of methods or of names. A method is a scikit-learn imputer, or
            a function that takes an array with NaN, and `seed` and `period` if it likes. It returns the filled array,
            a dict from quantile levels to such arrays, or a result of `gapcast.fill`.
        against: The rivals, given in the same way.
        series: Names of our series or sets of series, such as "sunspots", "second-panel" or "networks"; or your own
            array, Series, DataFrame or dict of them. Real gaps stay missing and are never scored.
        together: Whether a table is one network, whose methods get an array of steps by stations.
        gaps: "scattered", "outages", "high values", "blackouts", a function `(values, rate, rng)` that returns the
            values with some as NaN, or a list or dict of these.
        rates: The per cent of the readings to hide.
        runs: The masks drawn for each series, kind of gap and rate.
        metric: What the ranking goes by. It is "mse", "mae", "mase", "crps" or a function `(truth, estimate)` whose
            result is above zero and smaller for a better estimate.
        period: The steps in a season. By default it is that of a named series, or else what the dates suggest.
        timed: Whether to measure the seconds of each call. Every method then runs on this machine.
        seed: Sets the masks, and the seeds that the methods get.
        length: How many of the latest values of a named series to use. Your own and a competition's are used whole.
    """
    grid = {
        "series": subjects.records(series, length, together=together, period=period),
        "gaps": entrants.kinds_of_gap(gaps, together=together),
        "rate": _listed(rates),
        "run": range(runs),
        "method": _field(entrants.fills(methods, together=together), entrants.fills(against, together=together)),
    }
    return _board(fill_trial, grid, metric=metric, timed=timed, seed=seed)


def benchmark_forecasts(
    methods: Entrants = (),
    *,
    against: Entrants | None = None,
    series: Any = STUDIED,
    gaps: Entrants = "scattered",
    rates: float | Iterable[float] = (20,),
    runs: int | None = None,
    origins: Iterable[Any] | None = None,
    horizon: int | None = None,
    metric: str | Metric = "mse",
    period: int | None = None,
    timed: bool = False,
    seed: int = 0,
    length: int = 2000,
) -> Board:
    """The same for forecasts from gappy histories. The other arguments are those of `benchmark`.

    Args:
        methods: Functions that take a history with NaN and the horizon. They return that many values, a dict from
            quantile levels to that many values, or a result of `gapcast.forecast`.
        against: Among "last-value", "seasonal-naive", "autoregression", "arima", "ets", "theta", "fi-gem", "rmd-fse"
            and "auto", or functions. By default they are the first and the last three. A competition's series are too
            short for the ensembles, so there they are "seasonal-naive", "theta" and "auto".
        series: As in `benchmark`, or a competition's set, such as "m3-quarterly", which brings its official split.
        rates: The per cent of each history's readings to hide. At 0 it has only its real gaps.
        runs: How many origins to spread over the last 30% of each series, 3 by default. Where the origins are given
            or official, it counts the masks for each, 1 by default.
        origins: The first step of each forecast, as a position from 0, a negative one from the end, or a time.
        horizon: The steps ahead, by default 12 or the competition's. A forecast's error is the mean over them.
    """
    found = subjects.records(series, length, period=period)
    if against is None:
        against = COMPETITION_RIVALS if subjects.are_competitions(found) else USUAL_RIVALS
    placed = subjects.with_origins(found, series, origins, horizon, runs)
    count = max((len(record.origins) for record in placed.values()), default=0)
    are_fixed = origins is not None or subjects.are_competitions(found)
    grid = {
        "series": placed,
        "gaps": entrants.kinds_of_gap(gaps),
        "rate": _listed(rates),
        "run": range(count * runs if are_fixed and runs is not None else count),
        "method": _field(entrants.forecasts(methods), entrants.forecasts(against)),
    }
    return _board(forecast_trial, grid, metric=metric, timed=timed, seed=seed)


def _listed(rates: float | Iterable[float]) -> list[float]:
    return list(rates) if isinstance(rates, Iterable) else [rates]


def _field(own: dict[str, Function], rivals: dict[str, Function]) -> dict[str, Function]:
    if twice := sorted(own.keys() & rivals.keys()):
        raise ValueError(f"{twice[0]!r} is both a method and a rival; rename yours, or leave it out of `against`")
    return rivals | own


def _board(trial: Function, grid: dict[str, Any], *, metric: str | Metric, timed: bool, seed: int) -> Board:
    if empty := [name for name, axis in grid.items() if not axis]:
        raise ValueError(f"a benchmark needs at least one {empty[0]}")
    if not callable(metric) and metric not in METRICS:
        raise ValueError(f"there is no metric {metric!r}; choose from {', '.join(METRICS)}, or give a function")
    # Every trial works out all the named metrics, so another of them needs no new trial.
    own = metric if callable(metric) else None
    return Board(run_trials(trial, grid, seed=seed, metric=own, timed=timed), column_of(metric))
