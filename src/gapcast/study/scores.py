"""How far an answer lies from the values that were hidden from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gapcast.arrays import Floats
from gapcast.imputers.guard import name_of

METRICS = ("mse", "mae", "mase", "crps")
DECILES = np.arange(1, 10) / 10
EXACT = 1e-12  # of the series' variance: what an exact answer scores, so that ratios of errors stay finite
Metric = Callable[[Floats, Floats], float]


class Noted(NamedTuple):
    """A method's answer, with facts about it that become columns of the trial's row."""

    values: Floats
    notes: dict[str, Any]
    deciles: Floats | None = None  # nine arrays like the values, if the method says how sure it is


def scores(answer: Noted, truth: Floats, known: Floats, period: int | None, own: Metric | None) -> dict[str, float]:
    """The errors over the places where `truth` is not NaN. The `known` values give the scale of MASE."""
    scored = ~np.isnan(truth)
    errors = np.abs(answer.values - truth)
    least = np.sqrt(EXACT * np.nanvar(known, axis=0))
    floor = np.min(least, where=least > 0, initial=np.max(least))
    scaled = (np.maximum(errors, least) / naive_error(known, period))[scored]
    scaled = scaled[~np.isnan(scaled)]  # a station that never changes has no scale
    row = {
        "mse": max(np.mean(errors[scored] ** 2), floor**2),
        "mae": max(np.mean(errors[scored]), floor),
        "mase": np.mean(scaled) if len(scaled) else np.nan,
    }
    if answer.deciles is None:
        row["crps"] = row["mae"]  # of a distribution that is one point
    else:
        row["crps"] = max(crps(answer.deciles[:, scored], truth[scored]), floor)
        inside = (answer.deciles[0] <= truth) & (truth <= answer.deciles[-1])
        row["covered"] = np.mean(inside[scored])
    if own:
        row[column_of(own)] = float(own(truth[scored], answer.values[scored]))
    return row


def naive_error(known: Floats, period: int | None) -> Floats:
    """For each station, the mean absolute change over one season, or over one step if no season is seen twice."""
    lag = period or 1
    changes = np.abs(known[lag:] - known[:-lag])
    counts = np.count_nonzero(~np.isnan(changes), axis=0)
    if lag > 1 and not np.all(counts):
        return naive_error(known, 1)
    means = np.nansum(changes, axis=0) / np.maximum(counts, 1)
    return np.where(means > 0, means, np.nan)


def crps(deciles: Floats, truth: Floats) -> float:
    """The continuous ranked probability score, as twice the mean pinball loss of the nine deciles."""
    shortfall = truth - deciles
    levels = DECILES[:, None]
    return float(2 * np.mean(np.maximum(levels * shortfall, (levels - 1) * shortfall)))


def column_of(metric: str | Metric) -> str:
    name = name_of(metric).replace("<lambda>", "score")
    return f"own {name}" if callable(metric) and name in METRICS else name
