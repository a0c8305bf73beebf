"""Fill one series: measure the candidates on hidden readings, combine them, and calibrate an interval."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import linalg, special

from gapcast.arrays import Bools, Floats, Ints
from gapcast.gaps import find_runs, hide
from gapcast.imputers.guard import name_of
from gapcast.imputers.linear import linear
from gapcast.tool.auto import random_walk
from gapcast.tool.auto.estimate import UNBOUNDED, Band, Bounds, Estimate, HeldOut, with_margins
from gapcast.tool.auto.fill.blend import Blend, blend_candidates
from gapcast.tool.auto.fill.ends import with_ends_forecast
from gapcast.tool.auto.fill.intervals import Calibration, Clues, calibrate
from gapcast.tool.auto.fill.methods import Method, imputer_for
from gapcast.tool.auto.fill.showers import most_expected
from gapcast.tool.auto.fill.trial import NAMED, Named, Trial, run_trial
from gapcast.tool.auto.fill.weights import NETWORK
from gapcast.tool.auto.glitches import find_glitches
from gapcast.tool.auto.sampling import STRETCH, typical_stretch
from gapcast.tool.auto.spikes import spike_train, widened

FEWEST_BLOCKS = 16


def fill_series(
    y: Floats,
    *,
    level: float = 0.9,
    bounds: Bounds = UNBOUNDED,
    periods: Sequence[float] = (),
    method: Method = "auto",
    seed: int = 0,
) -> Estimate:
    """Fill the NaNs of `y`, with intervals that should hold a share `level` of the lost values.

    `periods` are hints, in steps, to be tested. `method` is "auto", a key of IMPUTERS or a function. Errors and
    intervals assume that gaps do not depend on the values lost.
    """
    imputer = imputer_for(method, periods)
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}")
    glitches = find_glitches(y, periods)
    fill = partial(fill_trusted, level=level, bounds=bounds, periods=periods, seed=seed)
    finish = partial(finished, y=y, glitches=glitches, level=level, bounds=bounds, periods=periods, seed=seed)
    if imputer is None:
        return finish(fill(hide(y, glitches)))
    estimate = finish(fill(y, named=Named(name_of(method), imputer, glitches)), keep_values=True)
    # A named method has seen every reading, so its values already count the spikes.
    return replace(estimate, set_aside=glitches[:0], spikes=np.zeros(0))


def finished(
    estimate: Estimate,
    y: Floats,
    glitches: Ints,
    *,
    level: float,
    bounds: Bounds,
    periods: Sequence[float],
    seed: int,
    informed: Bools | None = None,
    keep_values: bool = False,
) -> Estimate:
    """Put the glitches back, forecast the ends, and count the spikes that recur."""
    estimate = _with_readings(replace(estimate, set_aside=glitches), y)
    estimate = with_ends_forecast(
        estimate, y, level=level, bounds=bounds, periods=periods, seed=seed, informed=informed, keep_values=keep_values
    )
    return _with_spikes(estimate, y, spike_train(y, glitches, periods, bounds), level, bounds)


def _with_readings(estimate: Estimate, y: Floats) -> Estimate:
    """Put back the readings that were kept from the models."""
    values, lower, upper = (
        np.where(np.isnan(y), part, y) for part in (estimate.values, estimate.lower, estimate.upper)
    )
    return replace(estimate, values=values, lower=lower, upper=upper)


def _with_spikes(estimate: Estimate, y: Floats, train: Floats, level: float, bounds: Bounds) -> Estimate:
    """Count the spikes in the errors and the intervals, and keep them for the draws."""
    if not len(train):
        return estimate
    lower, upper = widened(estimate.values, (estimate.lower, estimate.upper), train, level, bounds)
    size = linalg.norm(train) / np.sqrt(len(train))
    counted = replace(
        estimate,
        lower=lower,
        upper=upper,
        error=float(np.hypot(estimate.error, size)),
        linear_error=float(np.hypot(estimate.linear_error, size)),
        spikes=train,
        calm_widths=estimate.upper - estimate.lower,
    )
    return _with_readings(counted, y)


def fill_trusted(
    y: Floats,
    *,
    level: float,
    bounds: Bounds,
    periods: Sequence[float],
    seed: int,
    named: Named | None = None,
    trial: Trial | None = None,
) -> Estimate:
    """Fill a series whose glitches are hidden or, for a `named` method, known. Its `trial` may be ready."""
    if not np.isnan(y).any():
        return Estimate(y.copy(), y.copy(), y.copy())
    stretch = typical_stretch(y)
    if random_walk.too_plain(y[stretch]):
        return _fill_plain(y, level=level, bounds=bounds, named=named, seed=seed)

    # 1. Hide readings, and let every candidate fill them.
    trial = trial or run_trial(y, stretch, hints=periods, bounds=bounds, named=named, seed=seed)
    # 2. Weigh the candidates by their errors there.
    blend = blend_candidates(trial)
    # 3. Measure the blend on readings that had no say in its weights.
    error = trial.rmse(blend.unseen)
    # 4. Scale the intervals to cover those errors.
    estimate = _with_intervals(y, trial, blend, level=level, bounds=bounds)

    if named:
        return replace(estimate, error=error, weights={named.name: 1.0})
    estimate = replace(estimate, error=error, periods=trial.proven_periods, left_out=trial.left_out)
    if _is_lone(trial) and len(y) > STRETCH:
        return _follow_slow_changes(y, estimate, level=level, bounds=bounds, hints=periods, seed=seed)
    return estimate


def _fill_plain(y: Floats, *, level: float, bounds: Bounds, named: Named | None, seed: int) -> Estimate:
    """With too little to measure, the interval is a random walk's about straight lines."""
    missing = np.flatnonzero(np.isnan(y))
    lines = linear(y)[missing]
    fills = named.imputer(y, seed=seed)[missing] if named else lines
    reach = random_walk.margin(y, missing, level) + np.abs(fills - lines)
    return Estimate(*with_margins(y, fills, reach, reach, bounds), weights={named.name if named else "linear": 1.0})


def _is_lone(trial: Trial) -> bool:
    """Whether the fill is the default's, and rests on the series alone."""
    return NAMED not in trial.held.values and NETWORK not in trial.held.values


def _with_intervals(y: Floats, trial: Trial, blend: Blend, *, level: float, bounds: Bounds) -> Estimate:
    """The blend's fills within their intervals, and the record of how the held-out readings fared."""
    calibration = calibrate(blend.unseen, trial.evidence, blend.held_clues, level=level)
    fills = blend.fills
    below, above = _margins_about(fills, blend.clues, y, trial.unit, calibration, level)
    if _is_lone(trial):
        kept = 1 / np.maximum(fills / most_expected(y, trial.periods), 1)
        below = below * kept
        above = above + fills * (1 - kept)
        fills = fills * kept

    # The held-out readings get intervals too, by which their errors are scaled for the draws.
    held_fills = np.clip(trial.in_own_units(trial.truth - blend.unseen), *bounds)
    held_below, held_above = _margins_about(held_fills, blend.held_clues, y, trial.unit, calibration, level)
    held_out = HeldOut(
        truths=y[trial.positions],
        fills=held_fills,
        widths=np.minimum(held_below, held_fills - bounds[0]) + np.minimum(held_above, bounds[1] - held_fills),
        weights=trial.importance,
        worth=trial.evidence.sum(),
        folds=[trial.positions[trial.fold == fold] for fold in np.unique(trial.fold)],
    )
    return Estimate(
        *with_margins(y, fills, below, above, bounds),
        weights=blend.weights,
        linear_error=trial.rmse(trial.truth - trial.held.values["linear"]),
        longest_tested=trial.longest_tested,
        held_out=held_out,
    )


def _margins_about(fills: Floats, clues: Clues, y: Floats, unit: float, calibration: Calibration, level: float) -> Band:
    """How far the intervals reach below and above those fills, in the series' own units."""
    below, above = calibration.margins(clues)
    # Clues that each widen an interval can multiply to absurdity, so only the model may take it beyond all readings.
    reach = 2 * special.ndtri((1 + level) / 2) * unit * np.exp(clues.log_sd)
    below = np.minimum(unit * below, np.maximum(reach, fills - np.nanmin(y)))
    above = np.minimum(unit * above, np.maximum(reach, np.nanmax(y) - fills))
    return below, above


def _follow_slow_changes(
    y: Floats, estimate: Estimate, *, level: float, bounds: Bounds, hints: Sequence[float], seed: int
) -> Estimate:
    """In the longest holes of a long series, take the level from a fill of its block means.

    The candidates learn from one stretch, so they know nothing of slower changes, such as the year in minute data.
    """
    block = round(max([STRETCH / 32, *estimate.periods]))
    count = len(y) // block
    missing = np.isnan(y)
    starts, ends = find_runs(missing)
    if count < FEWEST_BLOCKS or np.max(ends - starts) < 2 * block:
        return estimate
    means = estimate.values[: count * block].reshape(count, block).mean(axis=1)
    empty = missing[: count * block].reshape(count, block).all(axis=1)
    if empty.all():
        return estimate
    coarse_hints = [hint / block for hint in hints]
    coarse = fill_series(np.where(empty, np.nan, means), level=level, periods=coarse_hints, seed=seed)
    time = np.flatnonzero(missing)
    at_gaps = partial(np.interp, time, (np.arange(count) + 0.5) * block)
    fills = estimate.values[time]
    shift = at_gaps(coarse.values - means)
    below = np.maximum(at_gaps(coarse.values - coarse.lower), fills - estimate.lower[time])
    above = np.maximum(at_gaps(coarse.upper - coarse.values), estimate.upper[time] - fills)
    values, lower, upper = with_margins(y, fills + shift, below, above, bounds)
    slow = [next((hint for hint in hints if np.isclose(hint, p * block)), p * block) for p in coarse.periods]
    return replace(estimate, values=values, lower=lower, upper=upper, periods=(*estimate.periods, *slow))
