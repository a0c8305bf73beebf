"""Fill one series: measure the candidates on hidden readings, combine them, and calibrate an interval."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from gapcast.arrays import Floats, Ints
from gapcast.gaps import find_runs, hide
from gapcast.imputers.linear import linear
from gapcast.tool.auto import random_walk
from gapcast.tool.auto.estimate import UNBOUNDED, Bounds, Estimate, HeldOut, with_margins
from gapcast.tool.auto.fill.candidates import Proposals
from gapcast.tool.auto.fill.intervals import Clues, margins
from gapcast.tool.auto.fill.methods import Method, imputer_for, name_of
from gapcast.tool.auto.fill.showers import most_expected
from gapcast.tool.auto.fill.trial import NAMED, Named, Trial, run_trial
from gapcast.tool.auto.fill.weights import NETWORK, fit_weights, unseen_errors, weights_at
from gapcast.tool.auto.glitches import find_glitches, last_jumps
from gapcast.tool.auto.sampling import STRETCH, typical_stretch

FEWEST_BLOCKS = 16
MODEL_SHARPNESS = 4  # a model with a fifth more squared error than the best counts half as much
LEAST_DISAGREEMENT = 0.05  # of the model's variance; keeps the logarithm finite where the candidates agree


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
    imputer = imputer_for(method)
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}")
    glitches = find_glitches(y, periods)
    fill = partial(fill_trusted, level=level, bounds=bounds, periods=periods, seed=seed)
    if imputer is None:
        return with_glitches(fill(hide(y, glitches)), y, glitches, bounds)
    return fill(y, named=Named(name_of(method), imputer, glitches))


def with_glitches(estimate: Estimate, y: Floats, glitches: Ints, bounds: Bounds) -> Estimate:
    """Put the readings back. Beyond one that ends the record, the interval also holds the level that it may start."""
    if not len(glitches):
        return estimate
    time, jump = np.flatnonzero(~np.isnan(y)), np.zeros(len(y))
    jump[time[-1] :] = last_jumps(y, glitches)[-1:].sum()
    jump[: time[0]] = last_jumps(y[::-1], len(y) - 1 - glitches[::-1])[-1:].sum()
    below, above = estimate.values - estimate.lower - jump.clip(max=0), estimate.upper - estimate.values + jump.clip(0)
    missing = np.isnan(y)
    values, lower, upper = with_margins(y, estimate.values[missing], below[missing], above[missing], bounds)
    return replace(estimate, values=values, lower=lower, upper=upper, set_aside=glitches)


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
    missing = np.isnan(y)
    if not missing.any():
        return Estimate(y.copy(), y.copy(), y.copy())
    own, method = (named.imputer(y, seed=seed), named.name) if named else (None, "auto")
    stretch = typical_stretch(y)
    if random_walk.too_plain(y[stretch]):
        filled, name = (linear(y), "linear") if own is None else (own, method)
        reach = random_walk.margin(y, np.flatnonzero(missing), level) + np.abs(filled - linear(y))[missing]
        return Estimate(*with_margins(y, filled[missing], reach, reach, bounds), weights={name: 1.0})

    trial = trial or run_trial(y, stretch, hints=periods, bounds=bounds, named=named, seed=seed)
    if own is not None:
        trial.real.values[NAMED] = (np.clip(own[missing], *bounds) - trial.centre) / trial.unit
    names = [name for name in trial.held.values if name not in trial.left_out] if own is None else [NAMED]
    errors = trial.truth[:, None] - _columns(trial.held, names)
    evidence = trial.evidence
    table = fit_weights(names, errors, trial.held.depth, evidence)
    unseen = unseen_errors(names, errors, trial.held.depth, evidence, trial.fold)

    _, held_clues, _ = _combine(trial.held, names, table, trial)
    fills, clues, weights = _combine(trial.real, names, table, trial)
    fills = trial.centre + trial.unit * fills if own is None else own[missing]
    held_fills = np.clip(trial.centre + trial.unit * (trial.truth - unseen), *bounds)
    # The held-out readings get intervals too, by which their errors are scaled for the draws.
    centres, clues = np.append(fills, held_fills), Clues(*map(np.append, clues, held_clues))
    below, above = margins(unseen, evidence, held_clues, clues, level=level)
    # Clues that each widen an interval can multiply to absurdity, so only the model may take it beyond all readings.
    reach = 2 * special.ndtri((1 + level) / 2) * trial.unit * np.exp(clues.log_sd)
    below = np.minimum(trial.unit * below, np.maximum(reach, centres - np.nanmin(y)))
    above = np.minimum(trial.unit * above, np.maximum(reach, np.nanmax(y) - centres))
    widths = np.minimum(below, centres - bounds[0]) + np.minimum(above, bounds[1] - centres)
    below, above, held_widths = below[: len(fills)], above[: len(fills)], widths[len(fills) :]
    lone = own is None and NETWORK not in names
    if lone:
        kept = 1 / np.maximum(fills / most_expected(y, trial.periods), 1)
        fills, below, above = fills * kept, below * kept, above + fills * (1 - kept)
    rmse, linear_rmse = (
        float(trial.unit * np.sqrt(np.average(misses**2, weights=trial.importance)))
        for misses in (unseen, trial.truth - trial.held.values["linear"])
    )
    heaviest = np.argsort(-weights)
    estimate = Estimate(
        *with_margins(y, fills, below, above, bounds),
        weights={method: 1.0} if named else {names[i]: float(weights[i]) for i in heaviest if weights[i] > 1e-9},
        error=rmse,
        periods=trial.proven_periods if own is None else (),
        left_out=trial.left_out if own is None else {},
        linear_error=linear_rmse,
        longest_tested=trial.longest_tested,
        held_out=HeldOut(y[trial.positions], held_fills, held_widths, trial.importance, evidence.sum()),
    )
    if lone and len(y) > STRETCH:
        return _follow_slow_changes(y, estimate, level=level, bounds=bounds, hints=periods, seed=seed)
    return estimate


def _columns(proposals: Proposals, names: list[str]) -> Floats:
    return np.column_stack([proposals.values[name] for name in names])


def _combine(proposals: Proposals, names: list[str], table: Floats, trial: Trial) -> tuple[Floats, Clues, Floats]:
    """The weighted fills, the clues to the size of their errors, and the mean weights."""
    values, weights = _columns(proposals, names), weights_at(table, proposals.depth)
    fills = np.einsum("ij,ij->i", values, weights)
    models = [name for name in proposals.variances if name not in trial.left_out]
    variance, level_effect, disagreement = proposals.depth, np.zeros(len(fills)), np.zeros(len(fills))
    if models:
        # A model counts inversely to its held-out error, sharply, so that the best one shapes the interval.
        squares = np.array([np.mean((trial.held.values[name] - trial.truth) ** 2) + 1e-18 for name in models])
        shares = (squares.min() / squares) ** MODEL_SHARPNESS
        logs = np.column_stack([np.log(proposals.variances[name] + 1e-18) for name in models])
        variance = np.exp(logs @ shares / shares.sum())
        level_effect = (logs[:, -1] - logs[:, max(len(models) - 2, 0)]) / 2
        if len(names) == 1:  # a named method is also as wrong as it is far from the model
            variance = variance + (fills - proposals.values[models[0]]) ** 2
        disagreement = np.log(LEAST_DISAGREEMENT + values.var(axis=1) / variance) / 2
    clues = Clues(np.log(variance) / 2, level_effect, disagreement, *proposals.local_volatility.T)
    return fills, clues, weights.mean(axis=0)


def _follow_slow_changes(
    y: Floats, estimate: Estimate, *, level: float, bounds: Bounds, hints: Sequence[float], seed: int
) -> Estimate:
    """In the longest holes of a long series, take the level from a fill of its block means.

    The candidates learn from one stretch, so they know nothing of slower changes, such as the year in minute data.
    """
    block = round(max([STRETCH / 32, *estimate.periods]))
    missing, count = np.isnan(y), len(y) // block
    starts, ends = find_runs(missing)
    if count < FEWEST_BLOCKS or np.max(ends - starts) < 2 * block:
        return estimate
    means = estimate.values[: count * block].reshape(count, block).mean(axis=1)
    empty = missing[: count * block].reshape(count, block).all(axis=1)
    if empty.all():
        return estimate
    coarse_hints = [hint / block for hint in hints]
    coarse = fill_series(np.where(empty, np.nan, means), level=level, periods=coarse_hints, seed=seed)
    time, centres = np.flatnonzero(missing), (np.arange(count) + 0.5) * block
    shift, below, above = (
        np.interp(time, centres, part)
        for part in (coarse.values - means, coarse.values - coarse.lower, coarse.upper - coarse.values)
    )
    fills = estimate.values[time]
    below, above = np.maximum(below, fills - estimate.lower[time]), np.maximum(above, estimate.upper[time] - fills)
    values, lower, upper = with_margins(y, fills + shift, below, above, bounds)
    slow = [next((hint for hint in hints if np.isclose(hint, p * block)), p * block) for p in coarse.periods]
    return replace(estimate, values=values, lower=lower, upper=upper, periods=(*estimate.periods, *slow))
