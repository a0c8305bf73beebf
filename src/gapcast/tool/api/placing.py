"""Between the rows of a user's table and the steps on which each column is modelled."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from gapcast.arrays import Floats, Ints
from gapcast.tool.api.inputs import Table
from gapcast.tool.api.summary import Column
from gapcast.tool.auto.estimate import Band, Estimate
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.grid.axis import Axis


def steps_ahead(axis: Axis, quantity: Quantity) -> int:
    """How many of the models' steps a forecast has to cover."""
    last = axis.places[axis.own].max()
    if axis.other_places is not None:
        last = max(last, axis.other_places.max())
    return int(max(last + 1 - len(quantity.readings), 1))


def placed_columns(table: Table, estimates: list[Estimate], level: float) -> list[Column]:
    """The models' estimates at the table's rows or, if the table has a horizon, at the rows that follow."""
    columns = []
    for (name, quantity), axis, readings, estimate in zip(
        table.columns.items(), table.axes, table.readings, estimates, strict=True
    ):
        column = Column(name, quantity, estimate)
        columns.append(column if axis.is_plain else _placed(column, axis, readings, level))
    return columns


def _placed(modelled: Column, axis: Axis, readings: Floats, level: float) -> Column:
    quantity, estimate = modelled.quantity, modelled.estimate
    history, future = slice(len(readings)), slice(len(readings), None)
    forecasting = len(axis.own) > len(readings)
    rows, first_place = (future, len(quantity.readings)) if forecasting else (history, 0)
    known = np.full(len(axis.own), np.nan)
    known[history] = readings

    def at(places: Ints, path: Floats) -> Floats:
        supplied = np.where(axis.own[rows], path.take(places[rows] - first_place, mode="clip"), np.nan)
        return np.where(np.isnan(known[rows]), supplied, known[rows])

    values = at(axis.places, estimate.values)

    def band(edges: Band, share: float) -> Band:
        lower, upper = (at(axis.places, edge) for edge in edges)
        if quantity.name not in ("level", "amount"):
            return lower, upper
        if axis.other_places is not None:
            lower = np.minimum(lower, at(axis.other_places, edges[0]))
            upper = np.maximum(upper, at(axis.other_places, edges[1]))
        if axis.seasons is not None and forecasting:
            margin = _new_season_margin(axis, readings, share)[rows]
            lower = np.clip(values - np.hypot(values - lower, margin), *quantity.limits.pair)
            upper = np.clip(values + np.hypot(upper - values, margin), *quantity.limits.pair)
        return lower, upper

    lower, upper = band((estimate.lower, estimate.upper), level)
    placed = replace(
        estimate,
        values=values,
        lower=lower,
        upper=upper,
        other_bands={share: band(edges, share) for share, edges in estimate.other_bands.items()},
        set_aside=np.flatnonzero(np.isin(axis.places[history], estimate.set_aside) & ~np.isnan(readings)),
    )
    return Column(
        modelled.name,
        replace(quantity, readings=readings),
        placed,
        rows=None if axis.own[history].all() else axis.own[history],
        own_steps=axis.words,
        modelled=modelled,
        places=axis.places[history],
    )


def _new_season_margin(axis: Axis, readings: Floats, level: float) -> Floats:
    """For each row, how far its season's level may lie from the last one's, by the changes from year to year so far.

    The models are tested mostly within a season, and so know little of such changes.
    """
    assert axis.seasons is not None
    read = np.flatnonzero(~np.isnan(readings))
    y, year = axis.of_readings(readings), round(max(axis.periods, default=1))
    read = read[axis.places[read] >= year]
    changes = readings[read] - y[axis.places[read] - year]
    seasons, changes = axis.seasons[read][~np.isnan(changes)], changes[~np.isnan(changes)]
    shifts = np.array([changes[seasons == season].mean() for season in np.unique(seasons)])
    if not len(shifts):
        return np.zeros(len(axis.own))
    margin = stdtrit(len(shifts), (1 + level) / 2) * np.sqrt(np.mean(shifts**2))
    return np.where(axis.seasons > seasons[-1], margin, 0.0)
