"""The equal steps on which a column is modelled, which are not always the table's rows."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gapcast.arrays import Bools, Floats, Ints
from gapcast.gaps import find_runs
from gapcast.tool.grid.kinds import OffGrid, find_grid
from gapcast.tool.grid.own_steps import find_own_steps
from gapcast.tool.grid.rules import DAY, ticks_in

CLEARLY = 2.0  # standard errors by which one clock must fit the daily pattern better than the other
NOWHERE = -1


@dataclass(frozen=True)
class Axis:
    """The arrays have an entry for each row of the table, and then for each step of a forecast."""

    own: Bools  # the rows at which the column has a value at all
    places: Ints  # among the models' steps. Any other row has a place that holds no reading, or else NOWHERE
    periods: tuple[float, ...]  # the calendar's, in those steps
    words: str = ""  # which rows are its own, unless all are
    seasons: Ints | None = None  # their numbers, if it is kept for a part of each year
    other_places: Ints | None = None  # if the daily pattern may as well ignore a change of the clocks

    def of_readings(self, readings: Floats) -> Floats:
        """The table's readings on the models' steps."""
        places = self.places[: len(readings)]
        places, readings = places[places != NOWHERE], readings[places != NOWHERE]
        y = np.full(places.max() + 1, np.nan)
        y[places] = readings
        # The hour that the clocks repeat has room for one pass, whose readings must not stand for the other's gaps.
        for start, stop in zip(*find_runs(np.bincount(places) > 1), strict=True):
            if np.isnan(readings[(start <= places) & (places < stop)]).any():
                y[start:stop] = np.nan
        return y

    @property
    def is_plain(self) -> bool:
        """Whether the rows are the models' steps."""
        return bool(self.own.all()) and np.array_equal(self.places, np.arange(len(self.places)))


def find_axes(
    index: pd.Index, periods: tuple[float, ...], rows: Floats, dues: list[Bools] | None, *, together: bool, daily: bool
) -> list[Axis]:
    """An axis for each row of readings. The regular `index` may run on into a forecast.

    Without `dues`, which are as in `find_own_steps`, every step is each column's own. `daily` says that the method
    knows of daily patterns.
    """
    plain = Axis(np.ones(len(index), dtype=bool), np.arange(len(index)), periods)
    axes = [plain] * len(rows)
    if dues is not None:
        axes = [_on_own_steps(plain, index, row, due) for row, due in zip(rows, dues, strict=True)]
    if together:  # one model needs one axis, so the steps that are not a column's own are left out only afterwards
        shared = _by_wall_clock(plain, index, rows)
        return [replace(shared, own=axis.own, words=axis.words) for axis in axes]
    if daily:
        return [_by_wall_clock(axis, index, row[None]) for axis, row in zip(axes, rows, strict=True)]
    return axes


def _on_own_steps(plain: Axis, index: pd.Index, readings: Floats, due: Bools) -> Axis:
    steps = find_own_steps(index, ~np.isnan(readings), due)
    return _in_seasons(_on_schedule(plain, index, steps.on_schedule), index, steps.in_season)


def _on_schedule(axis: Axis, index: pd.Index, own: Bools) -> Axis:
    if own.all():
        return axis
    with suppress(OffGrid):
        grid = find_grid(index[own])
        if grid.positions[-1] + 1 == own.sum():
            return Axis(own, np.where(own, np.cumsum(own) - 1, NOWHERE), grid.periods, grid.step)
    # A schedule that is no grid, such as nights and weekends, keeps its holes.
    return replace(axis, own=own, words=f"a schedule with {own.mean():.0%} of the steps")


def _in_seasons(axis: Axis, index: pd.Index, in_season: Bools) -> Axis:
    """Join the seasons. The same whole weeks are cut from every year, so that each cycle of the calendar survives."""
    if in_season.all():
        return axis
    steps = np.maximum.accumulate(axis.places)
    openings, closings = find_runs(in_season)
    pause = (steps[openings[1:] - 1] - steps[closings[:-1] - 1]).min()
    shorter = [period for period in axis.periods if period <= pause]
    week = round(max(shorter, default=1))
    cut = pause // week * week
    years = [period - cut for period in axis.periods if period - cut >= 2 and period > pause]

    own = axis.own & in_season
    seasons = np.searchsorted(closings, np.arange(len(index)), side="right")
    places = steps - cut * seasons
    places = np.where(own, places - places[own][0], NOWHERE)
    opens, closes = (index[row].strftime("%d %B").lstrip("0") for row in (openings[1], closings[0] - 1))
    words = ", ".join(filter(None, [axis.words, f"{opens} to {closes} of each year"]))
    return Axis(own, places, (*shorter, *years), words, seasons)


def _by_wall_clock(axis: Axis, index: pd.Index, readings: Floats) -> Axis:
    """Count steps as the wall clock does, unless the readings show that they keep to the sun.

    `readings` has a row for each column. The hour that the clocks skip becomes a gap, and the one they repeat is one.
    """
    if getattr(index, "tz", None) is None or not axis.is_plain or len(index) < 2:
        return axis
    step, day = index.asi8[1] - index.asi8[0], ticks_in(DAY, index)
    offsets = index.tz_localize(None).asi8 - index.asi8
    shifts, rest = np.divmod(offsets - offsets[0], step)
    if step >= day or day % step or rest.any() or not shifts.any() or np.ptp(np.diff(index.asi8)):
        return axis
    unknown = np.isnan(readings)
    if unknown.all() or (not unknown.any() and len(index) == readings.shape[1]):  # nothing to go by, or to estimate
        return axis
    if any(map(_keeps_rising, readings)):  # a counter cannot go back with the clocks
        return axis
    places = axis.places + shifts
    verdict = _advantage(readings, places[: readings.shape[1]], day // step)
    if verdict < -CLEARLY or places.min() < 0:
        return axis
    if verdict > CLEARLY:
        return replace(axis, places=places)
    first, last = np.flatnonzero(~unknown.all(axis=0))[[0, -1]]
    unchanged = axis.places + shifts[axis.places.clip(first, last)]  # had the clocks not changed beyond the record
    return replace(axis, places=places, other_places=unchanged)


def _keeps_rising(y: Floats) -> bool:
    moves = np.diff(y[~np.isnan(y)])
    return bool(moves.sum() > 0.9 * np.abs(moves).sum())


def _advantage(readings: Floats, places: Ints, day: int) -> float:
    """By how many standard errors the wall clock fits the columns' mean daily patterns better than elapsed time."""
    table = pd.DataFrame(readings.T).rank(pct=True)  # so that no glitch or column outweighs the rest
    swings = table - table.rolling(day, center=True, min_periods=1).mean()

    def misfit(steps: Ints) -> pd.DataFrame:
        return (swings - swings.groupby(steps % day).transform("mean")) ** 2

    gains = (misfit(np.arange(len(places))) - misfit(places)).sum(axis=1)
    return float(gains.sum() / (np.linalg.norm(gains) + 1e-9))
