"""Every method's error on the same readings, hidden in gaps like the real ones."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gapcast.arrays import Floats, Ints
from gapcast.gaps import gap_lengths, hide
from gapcast.imputers.guard import guarded, name_of
from gapcast.tool.auto.fill.holdout import copy_gaps, deal_folds
from gapcast.tool.auto.fill.methods import METHODS, Method, imputer_for, is_own
from gapcast.tool.auto.fill.stations import Run
from gapcast.tool.auto.fill.together import shared_stretch
from gapcast.tool.auto.glitches import without_glitches
from gapcast.tool.auto.periods import main_period
from gapcast.tool.auto.quantities.estimating import fill_quantities_together, fill_quantity
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.auto.sampling import typical_stretch

ENOUGH_HIDDEN = 1000


class Score(NamedTuple):
    rmse: float
    mae: float
    count: int  # type: ignore[assignment]


UNSCORED = Score(np.nan, np.nan, 0)


def compare_methods(quantity: Quantity, *, methods: Sequence[Method] = METHODS, seed: int = 0) -> dict[str, Score]:
    """No method sees the hidden readings, and none is scored on a glitch.

    One of our methods that refuses the series scores NaN. A fault in somebody's own function is raised.
    """
    if np.isnan(quantity.readings).all():
        return dict.fromkeys(map(name_of, methods), UNSCORED)
    stretch = typical_stretch(quantity.readings)
    trusted = without_glitches(quantity.to_model()[stretch], quantity.periods)
    folds = deal_folds(trusted, gap_lengths(quantity.readings), folds=6, rng=np.random.default_rng(seed))
    if len(folds) < 2:
        raise ValueError("too few readings to hide any: a comparison needs at least 3")
    part = replace(quantity, readings=quantity.readings[stretch])
    return _scores(part, folds[: _enough([len(fold) for fold in folds])], methods, seed)


def compare_together(
    quantities: Sequence[Quantity], *, methods: Sequence[Method], seed: int, run: Run
) -> list[dict[str, Score]]:
    """Readings are hidden in all columns at once.

    "auto" and somebody's own methods fill them together. Our other methods, and "auto-alone", go column by column.
    """
    trusted = [y if np.isnan(y := each.to_model()).all() else without_glitches(y, each.periods) for each in quantities]
    stretch = shared_stretch(trusted)
    masks = copy_gaps(np.array(trusted).T, stretch, folds=6, seed=seed)
    masks = masks[: _enough(masks.sum(axis=1).mean(axis=1))]
    parts = [replace(each, readings=each.readings[stretch]) for each in quantities]
    folds = [list(map(np.flatnonzero, column)) for column in masks.transpose(2, 0, 1)]
    tables = [list(map(_hidden, parts, fold)) for fold in zip(*folds, strict=True)]

    named = [method for method in methods if not is_own(method)]
    columns = run(partial(_scores, *pair, named, seed) for pair in zip(parts, folds, strict=True))
    for method in methods:
        if method == "auto":
            fills = [[each.values for each in fill_quantities_together(table, seed=seed, run=run)] for table in tables]
            for scores in columns:
                scores["auto-alone"] = scores["auto"]
        elif is_own(method):
            fills = [_fill_table(method, table, seed) for table in tables]
        else:
            continue
        for place, scores in enumerate(columns):
            scores[name_of(method)] = _score(parts[place], folds[place], (fill[place] for fill in fills))
    return columns


def _fill_table(method: Method, quantities: list[Quantity], seed: int) -> list[Floats]:
    """Each column as somebody's own method fills it. Empty ones are kept from it, since scikit-learn drops them."""
    read = {place: each for place, each in enumerate(quantities) if not np.isnan(each.readings).all()}
    table = np.column_stack([each.to_model() for each in read.values()])
    try:
        filled = guarded(method, name_of(method))(table, seed=seed, period=main_period(quantities[0].periods))
    except ValueError as fault:
        raise ValueError(
            f"{fault}. With together=True your method gets a table, here of {len(table)} steps by {len(read)} columns; "
            "if it is written for one series, leave together out"
        ) from fault
    columns = [each.readings for each in quantities]
    for (place, each), path in zip(read.items(), filled.T, strict=True):
        columns[place] = each.settle(each.from_model(path))
    return columns


def _enough(counts: ArrayLike) -> int:
    """How many folds to use, of those that hide these counts of readings."""
    return 1 + int(np.searchsorted(np.cumsum(counts), ENOUGH_HIDDEN))


def _hidden(quantity: Quantity, fold: Ints) -> Quantity:
    return replace(quantity, readings=hide(quantity.readings, fold))


def _scores(quantity: Quantity, folds: list[Ints], methods: Sequence[Method], seed: int) -> dict[str, Score]:
    def fill(method: Method, hidden: Quantity) -> Floats:
        imputer = imputer_for(method, hidden.periods)
        if imputer is None:
            return fill_quantity(hidden, seed=seed).values
        return hidden.settle(hidden.from_model(imputer(hidden.to_model(), seed=seed)))

    def score(method: Method) -> Score:
        try:
            return _score(quantity, folds, (fill(method, _hidden(quantity, fold)) for fold in folds))
        except (ArithmeticError, ValueError):
            if is_own(method):
                raise
            return UNSCORED

    return {name_of(method): score(method) for method in methods}


def _score(quantity: Quantity, folds: list[Ints], fills: Iterable[Floats]) -> Score:
    if not any(map(len, folds)):
        return UNSCORED
    sizes = np.concatenate(
        [quantity.distance(fill, quantity.readings)[fold] for fill, fold in zip(fills, folds, strict=True)]
    )
    return Score(float(np.hypot.reduce(sizes) / np.sqrt(len(sizes))), float(sizes.mean()), len(sizes))
