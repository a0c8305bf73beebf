"""Every method's error on the same readings, hidden in gaps like the real ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats
from gapcast.auto.fill.holdout import deal_folds
from gapcast.auto.fill.methods import METHODS, Method, imputer_for, name_of
from gapcast.auto.glitches import without_glitches
from gapcast.auto.quantities.estimating import fill_quantity
from gapcast.auto.quantities.level import Quantity
from gapcast.auto.sampling import typical_stretch
from gapcast.gaps import gap_lengths, hide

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
    part, trusted = quantity.readings[stretch], without_glitches(quantity.to_model()[stretch], quantity.periods)
    folds = deal_folds(trusted, gap_lengths(quantity.readings), folds=6, rng=np.random.default_rng(seed))
    if len(folds) < 2:
        raise ValueError("too few readings to hide any: a comparison needs at least 3")
    folds = folds[: 1 + np.searchsorted(np.cumsum([len(fold) for fold in folds]), ENOUGH_HIDDEN)]

    def misses(method: Method, readings: Floats) -> Floats:
        hidden, imputer = replace(quantity, readings=readings), imputer_for(method)
        if imputer is None:
            return quantity.distance(fill_quantity(hidden, seed=seed).values, part)
        return quantity.distance(hidden.settle(hidden.from_model(imputer(hidden.to_model(), seed=seed))), part)

    def score(method: Method) -> Score:
        try:
            sizes = np.concatenate([misses(method, hide(part, fold))[fold] for fold in folds])
        except (ArithmeticError, ValueError):
            if callable(method):
                raise
            return UNSCORED
        return Score(float(np.hypot.reduce(sizes) / np.sqrt(len(sizes))), float(sizes.mean()), len(sizes))

    return {name_of(method): score(method) for method in methods}
