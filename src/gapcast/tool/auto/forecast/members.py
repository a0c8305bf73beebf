"""The members, and their forecasts from past origins."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.tool.auto.forecast.analogues import adjusted_analogues, analogues
from gapcast.tool.auto.forecast.plain import drift, last_cycle, last_value, median, theta
from gapcast.tool.auto.forecast.task import Task, readings_at
from gapcast.tool.auto.forecast.trend_filter import structural
from gapcast.tool.auto.sampling import ladder, thin

MOST_ORIGINS = 400
MOST_LEADS = 12
FIRST_ORIGIN = 0.45  # the share of the readings that is only learnt from


class Member(NamedTuple):
    forecast: Callable[[Task], Floats]
    prior: Callable[[float, float], float]  # its weight until the series gives evidence, by shortness and persistence
    alone: bool = False  # whether it is a plain guess, which may take the place of the blend
    fading: float | None = None  # how fast its own forecast fades past the tested leads, if it can make one there


# The priors were tuned on the development series and the competitions. A short history has few examples to learn from,
# and cannot prove the trend that it has. One that is not persistent may be noise, with no trend to follow.
MEMBERS = {
    "structural": Member(structural, lambda short, _: 0.25 + 1.9 * short),
    "analogues": Member(analogues, lambda *_: 0.15),
    "adjusted analogues": Member(adjusted_analogues, lambda *_: 0.15),
    "theta": Member(theta, lambda short, persistence: 0.2 * short**4 * persistence**3, fading=0.25),
    "drift": Member(drift, lambda short, persistence: 1.2 * short**4 * persistence**12, alone=True, fading=0.25),
    "last cycle": Member(last_cycle, lambda *_: 0.0, alone=True, fading=0.0),
    "last value": Member(last_value, lambda *_: 0.0, alone=True),
    "median": Member(median, lambda *_: 0.0, alone=True),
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
    task: Task


def backtest(task: Task) -> Backtest:
    """Run every member on the task, and from origins in the later part of its series, refitting as they advance."""
    seen = np.flatnonzero(~np.isnan(task.y))
    first = max(int(FIRST_ORIGIN * len(seen)), np.searchsorted(seen, task.cycle - 1))
    origins = thin(seen[first:-1], MOST_ORIGINS)
    # Where readings are far apart, only multiples of their spacing have outcomes.
    spacing = np.quantile(seen[np.searchsorted(seen, origins) + 1] - origins, 0.5, method="lower")
    leads = np.union1d(ladder(task.leads[-1], MOST_LEADS), spacing * ladder(task.leads[-1] // spacing, MOST_LEADS))
    # A short series changes its fit with every few readings, and refitting it is cheap.
    folds = np.array_split(origins, min(len(origins), 2 if len(seen) > 500 else 4))
    tasks = [replace(task, y=task.y[: fold[-1] + 1], origins=fold, leads=leads) for fold in folds]
    past, future, left_out = {}, [], {}
    for name, member in MEMBERS.items():
        if member.forecast is last_cycle and not task.cycle:
            continue
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                answers = [np.asarray_chkfinite(member.forecast(each)) for each in (*tasks, task)]
        except Exception as error:  # whatever the fault, the other members can still answer
            left_out[name] = str(error) or type(error).__name__
            continue
        past[name] = np.vstack(answers[:-1])
        future.append(answers[-1][0])
    return Backtest(
        names=list(past),
        origins=origins,
        leads=leads,
        forecasts=np.array(list(past.values())),
        outcomes=readings_at(task.y, origins[:, None] + leads),
        future=np.array(future),
        left_out=left_out,
        task=task,
    )
