"""Lay the columns on a grid. Readings that `step` puts together are merged as their kind of quantity demands."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.tool.auto.quantities.angle import Angle
from gapcast.tool.auto.quantities.classes import Classes
from gapcast.tool.auto.quantities.recognise import recognise
from gapcast.tool.auto.quantities.resets import find_resets
from gapcast.tool.grid.layout import Join, lay_out, sort_and_merge
from gapcast.tool.grid.moving import GivenStep, move
from gapcast.tool.grid.rules import Grid


def lay_out_kinds(
    data: pd.Series | pd.DataFrame, kinds: Sequence[str], step: GivenStep | None, *, latest: bool = False
) -> tuple[Floats, pd.Index, Grid, str]:
    """A row of values for each column, their labels, the grid, and a sentence on what `step` moved.

    With `latest`, a reading holds until the next, so of those that meet only the last counts.
    """
    join: Join = "sum" if set(kinds) == {"amount"} else "mean"
    if latest:
        join = "last"
    regular, grid, moved = lay_out(data, step=step, join=join)
    columns = np.array(regular.to_numpy().T, order="C", ndmin=2)
    if step is None or not moved or join != "mean":
        return columns, regular.index, grid, moved
    for row, (name, given), kind in zip(columns, pd.DataFrame(data).sort_index().items(), kinds, strict=True):
        merged, how = _merge(given, kind, step, row)
        if not np.array_equal(merged, row, equal_nan=True):
            row[:] = merged
            subject = f"In {name!r}, readings" if data.ndim == 2 else "Readings"
            moved += f"\n{subject} that met {how} instead"
    return columns, regular.index, grid, moved


def _merge(given: pd.Series, kind: str, step: GivenStep, means: Floats) -> tuple[Floats, str]:
    if kind == "amount":
        return lay_out(given, step=step, join="sum")[0].to_numpy(), "were summed"
    y = given.to_numpy(float)
    if kind == "counter":  # a mean would be the count of half a step later
        _refuse_reset_in_every_step(y, len(means))
        return lay_out(_nearest_to_grid(given, step), step=step)[
            0
        ].to_numpy(), "gave the one nearest to the step's time"
    quantity = recognise(y, kind)

    def averaged(parts: Floats) -> Floats:
        return lay_out(pd.DataFrame(parts, given.index).where(given.notna(), axis=0), step=step)[0].to_numpy()

    if isinstance(quantity, Angle):
        radians = 2 * np.pi * quantity.to_model() / quantity.dial.turn
        sines, cosines = averaged(np.column_stack([np.sin(radians), np.cos(radians)])).T
        angles = quantity.from_model(np.arctan2(sines, cosines) * quantity.dial.turn / (2 * np.pi))
        return np.where(quantity.distance(angles, means) < 1e-9, means, angles), "were averaged round the circle"
    if isinstance(quantity, Classes) and not quantity.guessed:  # a guess never turns a mean into something else
        commonest = quantity.codes[averaged(1.0 * (y[:, None] == quantity.codes)).argmax(axis=1)]
        return np.where(np.isnan(means), np.nan, commonest), "gave their commonest code"
    return means, ""


def _refuse_reset_in_every_step(y: Floats, steps: int) -> None:
    resets = find_resets(y)
    if resets.period and len(resets.steps) + 1 >= steps:
        raise ValueError("the counter starts again in every step, which would lose its count; give a shorter step")


def _nearest_to_grid(given: pd.Series, step: GivenStep) -> pd.Series:
    """Of the readings that meet, all but the nearest to their place are blanked."""
    given = sort_and_merge(given)[0]
    places = move(given.index, step)[0]
    times = given.index.to_timestamp() if isinstance(given.index, pd.PeriodIndex) else given.index
    distances = pd.Series(abs(places - times), given.index).where(given.notna())
    return given.where(distances == distances.groupby(places).transform("min"))
