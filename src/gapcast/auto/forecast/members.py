"""The members, and their forecasts from past origins."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.auto.forecast.analogues import adjusted_analogues, analogues
from gapcast.auto.forecast.regression import regression
from gapcast.auto.forecast.task import Task, readings_at
from gapcast.auto.forecast.trend_filter import structural
from gapcast.auto.sampling import ladder, thin

MOST_ORIGINS = 400
MOST_LEADS = 12
FIRST_ORIGIN = 0.45  # the share of the readings that is only learnt from


def last_value(task: Task) -> Floats:
    return np.repeat(task.y[task.origins, None], len(task.leads), axis=1)


def median(task: Task) -> Floats:
    return np.full((len(task.origins), len(task.leads)), np.nanmedian(task.known))


# Each member, with the weight it has until the series gives evidence, as tuned on the development series.
MEMBERS: dict[str, tuple[Callable[[Task], Floats], float]] = {
    "structural": (structural, 0.45),
    "regression": (regression, 0.25),
    "analogues": (analogues, 0.15),
    "adjusted analogues": (adjusted_analogues, 0.15),
    "last value": (last_value, 0.0),
    "median": (median, 0.0),
}


@dataclass(frozen=True)
class Backtest:
    """The forecasts of the members that never failed, by member, origin and lead."""

    names: list[str]
    origins: Ints
    leads: Ints
    forecasts: Floats
    outcomes: Floats  # by origin and lead; NaN where there is no reading
    future: Floats  # by member and lead, for the task itself
    left_out: dict[str, str]


def backtest(task: Task) -> Backtest:
    """Run every member on the task, and from origins in the later part of its series, refitting as they advance."""
    seen = np.flatnonzero(~np.isnan(task.y))
    origins = thin(seen[int(FIRST_ORIGIN * len(seen)) : -1], MOST_ORIGINS)
    # Where readings are far apart, only multiples of their spacing have outcomes.
    spacing = np.quantile(seen[np.searchsorted(seen, origins) + 1] - origins, 0.5, method="lower")
    leads = np.union1d(ladder(task.leads[-1], MOST_LEADS), spacing * ladder(task.leads[-1] // spacing, MOST_LEADS))
    # A short series changes its fit with every few readings, and refitting it is cheap.
    folds = np.array_split(origins, min(len(origins), 2 if len(seen) > 500 else 4))
    tasks = [replace(task, y=task.y[: fold[-1] + 1], origins=fold, leads=leads) for fold in folds]
    past, future, left_out = {}, [], {}
    for name, (member, _) in MEMBERS.items():
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                forecasts = [np.asarray_chkfinite(member(each)) for each in (*tasks, task)]
        except Exception as error:  # whatever the fault, the other members can still answer
            left_out[name] = str(error) or type(error).__name__
            continue
        past[name] = np.vstack(forecasts[:-1])
        future.append(forecasts[-1][0])
    outcomes = readings_at(task.y, origins[:, None] + leads)
    return Backtest(list(past), origins, leads, np.array(list(past.values())), outcomes, np.array(future), left_out)
