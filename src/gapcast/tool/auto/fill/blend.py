"""The candidates of a trial, joined by the weights that did best on its held-out readings."""

from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats
from gapcast.tool.auto.fill.candidates import Proposals
from gapcast.tool.auto.fill.intervals import Clues
from gapcast.tool.auto.fill.trial import NAMED, Trial
from gapcast.tool.auto.fill.weights import fit_weights, unseen_errors, weights_at

MODEL_SHARPNESS = 4  # a model with a fifth more squared error than the best counts half as much
LEAST_DISAGREEMENT = 0.05  # of the model's variance; keeps the logarithm finite where the candidates agree


class Blend(NamedTuple):
    fills: Floats  # of the real gaps, in the series' own units
    clues: Clues
    weights: dict[str, float]  # averaged over the fills, heaviest first
    unseen: Floats  # the standardised error of each held-out reading, under weights fitted without its fold
    held_clues: Clues


def blend_candidates(trial: Trial) -> Blend:
    """A named method is a blend of one, and keeps its own values."""
    names = [name for name in trial.held.values if name not in trial.left_out]
    if NAMED in names:
        names = [NAMED]
    errors = trial.truth[:, None] - _columns(trial.held, names)
    table = fit_weights(names, errors, trial.held.depth, trial.evidence)

    fills, clues = _combine(trial.real, names, table, trial)
    _, held_clues = _combine(trial.held, names, table, trial)
    shares = weights_at(table, trial.real.depth).mean(axis=0)
    return Blend(
        fills=trial.in_own_units(fills) if trial.named_fills is None else trial.named_fills,
        clues=clues,
        weights={names[i]: float(shares[i]) for i in np.argsort(-shares) if shares[i] > 1e-9},
        unseen=unseen_errors(names, errors, trial.held.depth, trial.evidence, trial.fold),
        held_clues=held_clues,
    )


def _columns(proposals: Proposals, names: list[str]) -> Floats:
    return np.column_stack([proposals.values[name] for name in names])


def _combine(proposals: Proposals, names: list[str], table: Floats, trial: Trial) -> tuple[Floats, Clues]:
    """The weighted fills, and the clues to the size of their errors."""
    values = _columns(proposals, names)
    fills = np.einsum("ij,ij->i", values, weights_at(table, proposals.depth))
    logs = {name: np.log(each + 1e-18) for name, each in proposals.variances.items() if name not in trial.left_out}

    variance = proposals.depth  # a random walk's, should every model have failed
    level_effect = disagreement = np.zeros(len(fills))
    if logs:
        variance = _pooled_variance(logs, trial)
        if names == [NAMED]:  # a named method is also as wrong as it is far from the model
            variance = variance + (fills - proposals.values[next(iter(logs))]) ** 2
        disagreement = np.log(LEAST_DISAGREEMENT + values.var(axis=1) / variance) / 2
    if "structural" in logs and "structural-log" in logs:
        level_effect = (logs["structural-log"] - logs["structural"]) / 2
    return fills, Clues(np.log(variance) / 2, level_effect, disagreement, *proposals.local_volatility.T)


def _pooled_variance(logs: dict[str, Floats], trial: Trial) -> Floats:
    """A model counts inversely to its held-out error, sharply, so that the best one shapes the interval."""
    squares = np.array([np.mean((trial.held.values[name] - trial.truth) ** 2) + 1e-18 for name in logs])
    shares = (squares.min() / squares) ** MODEL_SHARPNESS
    return np.exp(np.column_stack(list(logs.values())) @ shares / shares.sum())
