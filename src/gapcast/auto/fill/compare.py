"""Every method's error on the same readings, hidden in gaps like the real ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gapcast.arrays import Floats
from gapcast.auto.estimate import UNBOUNDED, Bounds
from gapcast.auto.fill.holdout import deal_folds
from gapcast.auto.fill.series import fill_series
from gapcast.auto.sampling import typical_stretch
from gapcast.gaps import gap_lengths, hide
from gapcast.imputers import IMPUTERS

ENOUGH_HIDDEN = 1000


class Score(NamedTuple):
    rmse: float
    mae: float
    count: int  # type: ignore[assignment]


def compare_methods(
    y: Floats, *, bounds: Bounds = UNBOUNDED, periods: Sequence[float] = (), seed: int = 0
) -> dict[str, Score]:
    """Score "auto" and every imputer. None sees the hidden readings; one that refuses the series scores NaN."""
    part = y[typical_stretch(y)]
    folds = deal_folds(part, gap_lengths(y), folds=6, rng=np.random.default_rng(seed))
    if len(folds) < 2:
        raise ValueError("too few readings to hide any: a comparison needs at least 3")
    folds = folds[: 1 + np.searchsorted(np.cumsum([len(fold) for fold in folds]), ENOUGH_HIDDEN)]

    def fill(method: str, hidden: Floats) -> Floats:
        if method == "auto":
            return fill_series(hidden, bounds=bounds, periods=periods, seed=seed).values
        return np.clip(IMPUTERS[method](hidden, seed=seed), *bounds)

    scores = {}
    for method in ("auto", *IMPUTERS):
        try:
            sizes = np.abs(np.concatenate([(fill(method, hide(part, fold)) - part)[fold] for fold in folds]))
        except (ArithmeticError, ValueError):
            scores[method] = Score(np.nan, np.nan, 0)
        else:
            scores[method] = Score(float(np.hypot.reduce(sizes) / np.sqrt(len(sizes))), float(sizes.mean()), len(sizes))
    return scores
