"""Run the candidates on hidden readings and on the real gaps, all on a standardised scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.gaps import gap_lengths, hide
from gapcast.tool.auto.estimate import Bounds
from gapcast.tool.auto.fill.candidates import SHORT, Candidates, Proposals
from gapcast.tool.auto.fill.holdout import deal_folds, likeness, longest_tested
from gapcast.tool.auto.fill.multiscale_smoother import scaled_deviance
from gapcast.tool.auto.fill.structural import structural
from gapcast.tool.auto.periods import FEW_READINGS, find_periods

ENOUGH_HIDDEN = 1000  # for a named method, which may be slow
HINT_PRICE = 3.0  # in deviance: between Akaike's price for one variance and for two
NAMED = "named"  # its place among the candidates, whatever it is called


class Named(NamedTuple):
    """A method run alone. It sees every reading, but the models that shape its interval do not see the glitches."""

    name: str
    imputer: Callable[..., Floats]
    glitches: Ints


@dataclass(frozen=True, kw_only=True)
class Trial:
    centre: float
    unit: float
    periods: tuple[float, ...]
    proven_periods: tuple[float, ...]  # one too faint to prove may still help, but is not reported
    left_out: dict[str, str]
    real: Proposals
    held: Proposals
    positions: Ints  # of the held-out readings
    truth: Floats
    fold: Ints
    importance: Floats
    longest_tested: int
    drafts: list[Floats]  # of the stretch, with each fold hidden
    named_fills: Floats | None  # a named method's values in the real gaps, in the series' own units

    @property
    def evidence(self) -> Floats:
        """Errors within one gap move together, so a deep value is worth less than a lone one."""
        return self.importance / np.sqrt(np.maximum(1, self.held.depth))

    def in_own_units(self, values: Floats) -> Floats:
        return self.centre + self.unit * values

    def rmse(self, errors: Floats) -> float:
        """Of standardised errors at the held-out readings, in the series' own units."""
        return float(self.unit * np.sqrt(np.average(errors**2, weights=self.importance)))


def run_trial(
    y: Floats,
    stretch: slice,
    *,
    hints: Sequence[float],
    bounds: Bounds,
    named: Named | None,
    seed: int,
    folds: list[Ints] | None = None,
) -> Trial:
    """The models are fitted, and readings hidden, within `stretch` alone. `folds` count from its start."""
    whole, centre, unit = _standardised(hide(y, named.glitches) if named else y)
    part = whole[stretch]
    missing = np.flatnonzero(np.isnan(y))
    proven = find_periods(part, hints)
    periods = proven or _likely_periods(part, hints)
    extent = float(np.nanmin(whole)), float(np.nanmax(whole))
    left_out: dict[str, str] = {}
    fit = partial(Candidates, periods=periods, extent=extent, left_out=left_out, seed=seed, models_only=bool(named))

    candidates = fit(part)
    real = candidates.propose(whole, missing)
    named_fills = None
    if named:
        named_fills = named.imputer(y, seed=seed)[missing]
        real.values[NAMED] = (named_fills - centre) / unit

    short = len(part) <= SHORT  # then the models are fitted afresh for each fold
    folds = folds or deal_folds(part, gap_lengths(y), folds=8 if short else 6, rng=np.random.default_rng(seed))
    by_fold: list[Proposals] = []
    for positions in folds:
        hidden = hide(part, positions)
        proposals = (fit(hidden) if short else candidates).propose(hidden, positions)
        by_fold.append(proposals)
        if named:
            filled = named.imputer(hide(y[stretch], positions), seed=seed)
            proposals.values[NAMED] = (filled[positions] - centre) / unit
            if sum(np.sum(1 / np.maximum(1, each.depth)) for each in by_fold) >= ENOUGH_HIDDEN:
                break
    folds = folds[: len(by_fold)]
    held = _joined(by_fold)

    limits = (np.array(bounds) - centre) / unit
    for values in (*real.values.values(), *held.values.values()):
        np.clip(values, *limits, out=values)
    positions = stretch.start + np.concatenate(folds)
    return Trial(
        centre=centre,
        unit=unit,
        periods=periods,
        proven_periods=proven,
        left_out=left_out,
        real=real,
        held=held,
        positions=positions,
        truth=whole[positions],
        fold=np.repeat(np.arange(len(folds)), [len(each) for each in folds]),
        importance=likeness(held.depth, real.depth),
        longest_tested=longest_tested(part, folds),
        drafts=[each.draft for each in by_fold],
        named_fills=named_fills,
    )


def _standardised(y: Floats) -> tuple[Floats, float, float]:
    """`y` with mean 0 and variance 1, and the centre and the unit that undo that."""
    low = float(np.nanmin(y))
    spread = float(np.nanmax(y)) - low
    y = (y - low) / spread  # first to the unit range, so that no square overflows
    mean, deviation = float(np.nanmean(y)), float(np.nanstd(y))
    return (y - mean) / deviation, low + spread * mean, spread * deviation


def _likely_periods(y: Floats, hints: Sequence[float]) -> tuple[float, ...]:
    """A short series may hide a season from the spectrum, so there the structural model judges the hints."""
    usable = [float(hint) for hint in hints if 2 <= hint <= len(y) / 1.8]
    if not usable or np.count_nonzero(~np.isnan(y)) >= FEW_READINGS:
        return ()
    choices = [(), *((hint,) for hint in usable)]
    return min(
        choices,
        key=lambda choice: scaled_deviance(y, structural(y, choice).fitted(y).system) + HINT_PRICE * len(choice),
    )


def _joined(by_fold: list[Proposals]) -> Proposals:
    """The folds end to end, for the candidates that answered in all of them."""

    def join(folds: list[dict[str, Floats]]) -> dict[str, Floats]:
        return {name: np.concatenate([f[name] for f in folds]) for name in folds[0] if all(name in f for f in folds)}

    depth = np.concatenate([s.depth for s in by_fold])
    volatility = np.concatenate([s.local_volatility for s in by_fold])
    return Proposals(depth, volatility, join([s.values for s in by_fold]), join([s.variances for s in by_fold]))
