"""Fill the columns of a table so that neighbouring stations inform each other."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.gaps import hide
from gapcast.tool.auto.estimate import UNBOUNDED, Bounds, Estimate, with_margins
from gapcast.tool.auto.fill.default_fill import fill_trusted, finished
from gapcast.tool.auto.fill.holdout import COPIED_SHARE, copy_gaps
from gapcast.tool.auto.fill.neighbours import CLOSE, FEWEST_SHARED, strengths
from gapcast.tool.auto.fill.stations import Run, Station, with_network
from gapcast.tool.auto.fill.trial import Trial, run_trial
from gapcast.tool.auto.glitches import find_glitches, judge_with_neighbours
from gapcast.tool.auto.random_walk import depth
from gapcast.tool.auto.sampling import typical_stretch

MOST_NEIGHBOURS = 16  # so that the work grows in step with the count of columns
TWIN_STRENGTH = 2  # two thirds of the changes' variance is shared
ENOUGH_HIDDEN, FOLDS = 4000, (3, 6)  # readings of a column, over all folds; and the fewest and most folds


def in_turn(jobs: Iterable[Callable[[], Any]]) -> list[Any]:
    return [job() for job in jobs]


def fill_together(
    table: Floats,
    *,
    level: float = 0.9,
    bounds: Sequence[Bounds] | None = None,
    periods: Sequence[float] = (),
    seed: int = 0,
    run: Run = in_turn,
) -> list[Estimate]:
    """One estimate for each column of `table`. A column that moves like no other is filled alone."""
    given = [np.ascontiguousarray(column) for column in table.T]
    nearest, glitches = _neighbours_and_glitches(given, periods)
    series = list(map(hide, given, glitches))
    table = np.array(series).T
    stretch = shared_stretch(series)
    helped = [
        own for own, y in enumerate(given) if len(nearest[own]) and np.isnan(y).any() and _rich(series[own][stretch])
    ]
    count = int(np.clip(np.ceil(ENOUGH_HIDDEN / COPIED_SHARE / len(table[stretch])), *FOLDS))
    masks = copy_gaps(table[:, helped], stretch, folds=count, seed=seed)
    folds = {own: list(map(np.flatnonzero, masks[..., place])) for place, own in enumerate(helped)}

    bounds = bounds or [UNBOUNDED] * len(series)
    fill = partial(fill_trusted, level=level, periods=periods, seed=seed)
    try_out = partial(run_trial, stretch=stretch, hints=periods, named=None, seed=seed)
    alone = run(partial(_fill_alone, fill, try_out, y, bounds[own], folds.get(own)) for own, y in enumerate(series))
    estimates = [estimate for estimate, _ in alone]
    stations = {own: Station(nearest[own], alone[own][1], estimates[own].held_out.fills, bounds[own]) for own in helped}
    if stations:
        filled = np.array([estimate.values for estimate in estimates]).T
        for own, trial in with_network(table, filled, stations, stretch, seed=seed, run=run).items():
            estimate = fill(series[own], bounds=bounds[own], trial=trial)
            estimate = _no_surer(estimate, estimates[own], series[own], table[:, nearest[own]], bounds[own])
            estimates[own] = replace(estimate, neighbours=tuple(nearest[own][:CLOSE].tolist()))

    finish = partial(finished, level=level, periods=periods, seed=seed)
    jobs = []
    for own, y in enumerate(given):
        informed = np.any(~np.isnan(table[:, nearest[own]]), axis=1) if own in stations else None
        jobs.append(partial(finish, estimates[own], y, glitches[own], bounds=bounds[own], informed=informed))
    return run(jobs)


def _no_surer(helped: Estimate, alone: Estimate, y: Floats, neighbours: Floats, bounds: Bounds) -> Estimate:
    """Where all neighbours are as deep in gaps of their own, the interval is at least as wide as the lone fill's.

    Few such outages can be held out, so what they show of the errors is not believed.
    """
    missing = np.flatnonzero(np.isnan(y))
    down = np.isnan(neighbours[missing]).all(axis=1)
    blind = np.zeros(len(missing))
    blind[down] = np.min([depth(x, missing[down]) for x in neighbours.T], axis=0) / depth(y, missing[down])
    least = np.sqrt(blind.clip(max=1))
    below, above = (
        np.maximum(np.abs(edge - helped.values)[missing], least * np.abs(lone - alone.values)[missing])
        for edge, lone in ((helped.lower, alone.lower), (helped.upper, alone.upper))
    )
    _, lower, upper = with_margins(y, helped.values[missing], below, above, bounds)
    return replace(helped, lower=lower, upper=upper)


def shared_stretch(series: Sequence[Floats]) -> slice:
    """Of the columns' typical stretches, the one in which most columns can be measured."""
    stretches = {stretch.start: stretch for stretch in map(typical_stretch, series)}
    return max(stretches.values(), key=lambda stretch: sum(_rich(y[stretch]) for y in series))


def _rich(y: Floats) -> bool:
    readings = y[~np.isnan(y)]
    return len(readings) >= FEWEST_SHARED and readings.min() < readings.max()


def _neighbours_and_glitches(given: list[Floats], periods: Sequence[float]) -> tuple[list[Ints], list[Ints]]:
    glitches = [find_glitches(y, periods) for y in given]
    alike = strengths(list(map(hide, given, glitches)))
    nearest = [np.argsort(-row)[: min(MOST_NEIGHBOURS, np.count_nonzero(row))] for row in alike]
    for own, chosen in enumerate(nearest):
        close = [given[other] for other in chosen[:CLOSE]]
        twins = close[: np.count_nonzero(alike[own] > TWIN_STRENGTH)]
        glitches[own] = judge_with_neighbours(given[own], glitches[own], close, twins)
    return nearest, glitches


def _fill_alone(
    fill: Callable[..., Estimate], try_out: Callable[..., Trial], y: Floats, bounds: Bounds, folds: list[Ints] | None
) -> tuple[Estimate, Trial | None]:
    trial = try_out(y, bounds=bounds, folds=folds) if folds else None
    return fill(y, bounds=bounds, trial=trial), trial
