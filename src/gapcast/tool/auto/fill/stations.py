"""One model over all stations, which adds two candidates to each station's trial.

Kriging fills every station from whoever is present. "neighbours" is a regression on the stations so filled, and
"network" is that regression less the error that boosted trees expect of it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gapcast.arrays import Bools, Floats, Ints
from gapcast.tool.auto.estimate import Bounds
from gapcast.tool.auto.fill.boosting import foretell
from gapcast.tool.auto.fill.candidates import Proposals
from gapcast.tool.auto.fill.kriging import Kriged, covariances, krige
from gapcast.tool.auto.fill.neighbours import regress
from gapcast.tool.auto.fill.trial import Trial
from gapcast.tool.auto.fill.weights import NETWORK
from gapcast.tool.auto.scale import Scale, choose_scale

Run = Callable[[Iterable[Callable[[], Any]]], list[Any]]  # does a job for each column, perhaps in parallel

SD_PER_SIZE = np.sqrt(np.pi / 2)  # a Gaussian's standard deviation over its mean absolute value
# A mean error within this share of the readings' mean height above their least is left: it matters little to a total,
# and mending it would raise the typical error.
HARMLESS_BIAS = 0.02


class Station(NamedTuple):
    """A column that the network fills."""

    neighbours: Ints  # closest first
    trial: Trial
    held_fills: Floats  # its lone fill at the trial's held-out readings
    bounds: Bounds


class Standard(NamedTuple):
    """A station's readings with mean 0 and variance 1, after a logarithm if their changes grow with their level."""

    scale: Scale
    mean: float
    deviation: float

    def apply(self, y: Floats) -> Floats:
        return (self.scale.apply(y) - self.mean) / self.deviation

    def undo(self, z: Floats) -> Floats:
        return self.scale.undo(self.mean + self.deviation * z)

    def unbent(self, z: Floats) -> Floats:
        """Without the logarithm: from 0 to 1 over the range of the readings."""
        return (self.undo(z) - self.scale.centre) / self.scale.unit


class Version(NamedTuple):
    """The table as it was given, or its stretch with one fold hidden."""

    filled: Floats
    seen: Bools
    asked: Bools  # the real gaps, or that fold

    def of(self, columns: Sequence[int]) -> "Version":
        return Version(self.filled[:, columns], self.seen[:, columns], self.asked[:, columns[0]])


class Cases(NamedTuple):
    """A station's missing values and then its held-out readings, on its standard scale."""

    guess: Floats
    size: Floats  # a rough expected error
    levels: Floats
    circumstances: Floats


def with_network(
    table: Floats, alone: Floats, stations: dict[int, Station], stretch: slice, *, seed: int, run: Run
) -> dict[int, Trial]:
    """The stations' trials with the network's candidates. `alone` is `table` with each column filled alone."""
    standards = [_standard(y) for y in table.T]
    versions = _versions(table, alone, stations, standards, stretch)
    circles = {own: [own, *station.neighbours] for own, station in stations.items()}

    def for_each(job: Callable[[int], Callable[[], Any]]) -> dict[int, Any]:
        return dict(zip(stations, run(map(job, stations)), strict=True))

    tied = np.array([covariances(version.filled, version.seen) for version in versions])
    kriged = for_each(
        lambda own: partial(
            _krige, [v.of(circles[own]) for v in versions], tied[..., circles[own], :][..., circles[own]]
        )
    )
    for own, (guesses, _) in kriged.items():
        for version, guess in zip(versions, guesses, strict=True):
            version.filled[~version.seen[:, own], own] = guess
    cases = for_each(
        lambda own: partial(
            _cases,
            [version.of(circles[own]) for version in versions],
            [standards[column] for column in circles[own]],
            kriged.pop(own)[1],
            stations[own].trial,
        )
    )
    truths = {own: standards[own].apply(table[station.trial.positions, own]) for own, station in stations.items()}
    corrected = _corrected(cases, truths, stations, seed)
    return {own: _added(stations[own], standards[own], cases[own].guess, *corrected[own]) for own in stations}


def _standard(y: Floats) -> Standard:
    scale = choose_scale(y)
    scaled = scale.apply(y[~np.isnan(y)])
    return Standard(scale, scaled.mean(), scaled.std() or 1.0)


def _versions(
    table: Floats, alone: Floats, stations: dict[int, Station], standards: list[Standard], stretch: slice
) -> list[Version]:
    filled = np.array([standard.apply(y) for standard, y in zip(standards, alone.T, strict=True)]).T
    seen = ~np.isnan(table)
    versions = [Version(filled, seen, ~seen)]
    for fold in np.unique(next(iter(stations.values())).trial.fold):
        part, hidden = filled[stretch].copy(order="F"), np.zeros_like(seen[stretch])
        for own, (_, trial, held_fills, bounds) in stations.items():
            steps = trial.positions[trial.fold == fold] - stretch.start
            # The real gaps are filled afresh too, since their first fill had seen the fold.
            fills = np.where(seen[stretch, own], table[stretch, own], trial.in_own_units(trial.drafts[fold]))
            fills[steps] = held_fills[trial.fold == fold]
            hidden[steps, own] = True
            part[:, own] = standards[own].apply(fills.clip(*bounds))
        versions.append(Version(part, seen[stretch] & ~hidden, hidden))
    return versions


def _krige(versions: list[Version], tied: Floats) -> tuple[list[Floats], Kriged]:
    """The first column's guesses at all the gaps of each version, and the rest at the steps asked for, end to end."""
    each = [krige(version.filled, version.seen, pair) for version, pair in zip(versions, tied, strict=True)]
    asked = np.concatenate([version.asked[~version.seen[:, 0]] for version in versions])
    joined: list[Any] = [np.concatenate(field)[asked].astype(np.float32) for field in zip(*each, strict=True)]
    return [kriged.guess for kriged in each], Kriged(*joined)


def _cases(versions: list[Version], standards: list[Standard], kriged: Kriged, trial: Trial) -> Cases:
    def regressed(tables: Iterable[Floats]) -> Floats:
        pairs = ((np.where(v.seen[:, 0], x[:, 0], np.nan), x[:, 1:]) for v, x in zip(versions, tables, strict=True))
        return np.hstack([fit[:, v.asked] for v, fit in zip(versions, regress(pairs, trial.periods), strict=True)])

    explained, guess, variance = regressed(version.filled for version in versions)
    straight = guess
    if standards[0].scale.bend:  # flows add up, though their errors multiply, so neither scale is always the better

        def unbent(table: Floats) -> Floats:
            return np.array([s.unbent(z) for s, z in zip(standards, table.T, strict=True)])

        wholes = unbent(versions[0].filled)
        means, deviations = wholes.mean(axis=1), wholes.std(axis=1)
        fill = regressed((unbent(version.filled).T - means) / deviations for version in versions)[1]
        scale = standards[0].scale
        straight = standards[0].apply(scale.centre + scale.unit * np.maximum(means[0] + deviations[0] * fill, 0))

    both = (trial.real, trial.held)
    lone_variance = np.concatenate([part.variances.get("structural", part.depth) for part in both])
    steps = np.append(np.flatnonzero(versions[0].asked), trial.positions)
    circumstances = [
        kriged.circumstances,
        np.vstack([part.local_volatility for part in both]),
        steps % min(trial.periods, default=1),
    ]
    return Cases(
        (guess + straight) / 2,
        np.sqrt(np.maximum(variance + kriged.absence * lone_variance, 1e-18)),
        np.column_stack([kriged.levels, explained, guess]).astype(np.float32),
        np.column_stack(circumstances).astype(np.float32),
    )


def _corrected(
    cases: dict[int, Cases], truths: dict[int, Floats], stations: dict[int, Station], seed: int
) -> dict[int, tuple[Floats, Floats]]:
    """Each station's guesses as the trees correct them, and the expected sizes of their errors.

    Stations are pooled in units of their own mean error.
    """
    features, sizes, errors, units, held = [], [], [], [], []
    for own, (guess, size, levels, circumstances) in cases.items():
        is_held = np.arange(len(guess)) >= len(guess) - len(truths[own])
        error = truths[own] - guess[is_held]
        unit = np.abs(error).mean() + 1e-12
        relative = (levels - guess[:, None]) / unit
        columns = [guess, size / unit, np.full(len(guess), own), relative, circumstances]
        features.append(np.column_stack(columns).astype(np.float32))
        sizes.append(size / size[is_held].mean())
        errors.append(error / unit)
        units.append(unit)
        held.append(is_held)
    trials = [station.trial for station in stations.values()]
    pooled = foretell(
        np.concatenate(features),
        np.concatenate(sizes),
        np.concatenate(held),
        np.concatenate(errors),
        np.concatenate([trial.positions for trial in trials]),
        np.concatenate([trial.evidence for trial in trials]),
        seed=seed,
    )
    parts = np.split(np.array(pooled), np.cumsum([len(size) for size in sizes[:-1]], dtype=int), axis=1)
    return {
        own: (cases[own].guess + unit * error, unit * size)
        for own, unit, (error, size) in zip(cases, units, parts, strict=True)
    }


def _added(station: Station, standard: Standard, guess: Floats, corrected: Floats, size: Floats) -> Trial:
    """The network's variance replaces the lone models', which know nothing of who was present."""
    trial, count = station.trial, len(station.trial.real.depth)
    sizes = (standard.undo(corrected + size) - standard.undo(corrected - size)) / 2 / trial.unit
    variance = (SD_PER_SIZE * sizes) ** 2
    limits = (np.array(station.bounds) - trial.centre) / trial.unit
    values = {
        name: _summable((standard.undo(z) - trial.centre) / trial.unit, sizes, limits, trial)
        for name, z in (("neighbours", guess), (NETWORK, corrected))
    }

    def added(proposals: Proposals, rows: slice) -> Proposals:
        more = {name: each[rows] for name, each in values.items()}
        return replace(proposals, values=proposals.values | more, variances={NETWORK: variance[rows]})

    return replace(trial, real=added(trial.real, slice(count)), held=added(trial.held, slice(count, None)))


def _summable(fills: Floats, sizes: Floats, limits: Floats, trial: Trial) -> Floats:
    """Move each fill by one multiple of its expected error, so that the held-out readings add up about right.

    The logarithm and the trees both discount large errors, which would leave totals of rain and flow too low.
    """
    fills, held = fills.clip(*limits), slice(len(trial.real.depth), None)
    parts = [trial.truth - fills[held], trial.truth - trial.truth.min(), sizes[held]]
    bias, height, size = np.average(parts, axis=1, weights=trial.importance)
    excess = bias - np.clip(bias, -HARMLESS_BIAS * height, HARMLESS_BIAS * height)
    return (fills + excess * sizes / (size + 1e-18)).clip(*limits)
