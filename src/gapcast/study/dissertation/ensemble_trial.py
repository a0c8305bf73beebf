"""Chapter 3's trial: hide values in the history, train a network on each fill, and forecast the test part."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gapcast.arrays import Floats
from gapcast.forecasters.ensemble import FIVE_FILLS, Members, train_members
from gapcast.forecasters.gasen import evolve, select
from gapcast.forecasters.gem import gem
from gapcast.forecasters.members import sharing
from gapcast.imputers.em import Fits
from gapcast.imputers.linear import linear
from gapcast.imputers.previous import previous
from gapcast.networks.autoregression import train_autoregression
from gapcast.networks.training import Trainer
from gapcast.study.indices import mse
from gapcast.study.masks import hide_readings
from gapcast.study.record import Record
from gapcast.study.seeds import rng_for

TEST_SHARE = 0.2


def ensemble_trial(
    series: Record,
    rate: float,
    run: int,
    seed: int,
    train: Trainer,
    fills: Mapping[str, Callable[..., Floats]],
    gaps: Callable[..., Floats],
    units: Sequence[float],
    controls: Sequence[str] = (),
) -> dict[str, Any]:
    """The test MSE of each network, of the ensemble under each rule, and of two baselines.

    For each member in `controls`, the same for an ensemble whose networks all get that member's fill.
    """
    key = (seed, series.name, rate, run)
    history, test = split(series.values)
    gappy = hide_readings(history, gaps, rate, rng_for("mask", *key))
    names = {fill: name for name, fill in fills.items()}  # members that share a fill compute it once
    fits: Fits = {}
    filled = {fill: sharing(fill, fits)(gappy, seed=rng_for(name, *key)) for fill, name in names.items()}

    inputs = [filled[fill] for fill in fills.values()]
    members = train_members(gappy, inputs, train, seed=rng_for("networks", *key), units=units)
    row = ensemble_scores(members, list(fills), test, key)
    row |= {name: score(forecast, test) for name, forecast in baselines(gappy, test).items()}
    for name in controls:
        # Only the fills differ: the networks have the ensemble's random starts and its scale.
        inputs = [filled[fills[name]]] * len(fills)
        on_one_fill = train_members(gappy, inputs, train, seed=rng_for("networks", *key), units=[members.unit])
        row[f"all on {name}"] = ensemble_scores(on_one_fill, list(fills), test, key)
    return row


def ensemble_scores(members: Members, names: list[str], test: Floats, key: tuple[Any, ...]) -> dict[str, Any]:
    """Each network's test MSE; and for the first five and for all, GASEN's weights and the MSE under each rule."""
    each, errors = one_step(members, test), members.errors
    scores: dict[str, Any] = {name: score(forecast, test) for name, forecast in zip(names, each.T, strict=True)}
    for size in sorted({len(FIVE_FILLS), len(names)}):
        evolved = evolve(errors[:, :size], seed=rng_for("gasen", *key))
        scores[f"weights of {size}"] = evolved
        for rule, weights in combinations(errors[:, :size], evolved).items():
            scores[f"{rule} of {size}"] = score(each[:, :size] @ weights, test)
    return scores


def reference_trial(series: Record, run: int, seed: int, train: Trainer) -> dict[str, float]:
    """The same network, trained with nothing hidden."""
    history, test = split(series.values)
    members = train_members(history, [linear(history)], train, seed=rng_for("reference", seed, series.name, run))
    return {"reference": score(one_step(members, test)[:, 0], test)}


def split(values: Floats) -> tuple[Floats, Floats]:
    """The history (training and validation parts), where gaps fall, and the test part."""
    cut = round((1 - TEST_SHARE) * len(values))
    return values[:cut], values[cut:]


def combinations(errors: Floats, evolved: Floats) -> dict[str, Floats]:
    """The members' weights under each rule, from their validation errors and GASEN's evolved weights."""
    count = len(evolved)
    best = np.mean(errors**2, axis=0).argmin()
    return {
        "GEM": gem(errors),
        "GASEN": select(evolved),
        "GASEN, threshold 0.5/N": select(evolved, threshold=0.5),
        "GASEN, threshold 2/N": select(evolved, threshold=2),
        "plain average": np.full(count, 1 / count),
        "best network": np.eye(count)[best],
    }


def baselines(gappy: Floats, test: Floats) -> dict[str, Floats]:
    """One-step forecasts by the last value, and by a linear autoregression on the linear fill."""
    line = train_members(gappy, [linear(gappy)], train_autoregression, units=[1])
    return {"last-value": _carried(gappy, test)[:-1], "autoregression": one_step(line, test)[:, 0]}


def one_step(members: Members, test: Floats) -> Floats:
    return members.predict(_carried(members.history, test)[1:])


def score(forecast: Floats, test: Floats) -> float:
    seen = ~np.isnan(test)
    return mse(forecast[seen], test[seen])


def _carried(history: Floats, test: Floats) -> Floats:
    """The last reading and then the test part. A real gap repeats the reading before it: a line would look ahead."""
    return previous(np.concatenate([history, test]))[len(history) - 1 :]
