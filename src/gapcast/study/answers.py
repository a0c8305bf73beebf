"""What somebody's method may return: values, quantiles, or the result of `gapcast.fill` or `gapcast.forecast`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline
from scipy.special import ndtri

from gapcast.arrays import Floats, Seed
from gapcast.imputers.guard import ask, checked, keeping_readings
from gapcast.study.scores import DECILES, Noted


def filled_by(method: Any, name: str, y: Floats, *, seed: Seed = 0, period: int | None = None) -> Noted:
    answer = _read(ask(method, name, y, seed=seed, period=period), name, y.shape)
    return answer._replace(values=keeping_readings(answer.values, name, y))


def forecast_by(method: Any, name: str, y: Floats, horizon: int, *, seed: Seed = 0, period: int | None = None) -> Noted:
    return _read(ask(method, name, y, horizon, seed=seed, period=period), name, (horizon,))


def _read(answer: Any, name: str, shape: tuple[int, ...]) -> Noted:
    given = _by_level(answer)
    if 0.5 not in given or not all(0 < level < 1 for level in given):
        raise ValueError(f"the quantiles of the method {name!r} must have levels between 0 and 1, and 0.5 among them")
    quantiles = {level: checked(values, name, shape) for level, values in given.items()}
    return Noted(quantiles[0.5], {}, _deciles(quantiles) if len(quantiles) > 1 else None)


def _by_level(answer: Any) -> dict[float, Any]:
    """Plain values count as the median."""
    if isinstance(answer, Mapping | pd.DataFrame):
        levels = pd.to_numeric(pd.Index(list(answer), tupleize_cols=False), errors="coerce")  # they may be texts
        if isinstance(answer, Mapping) or ((levels > 0) & (levels < 1)).all():
            return {round(float(level), 6): answer[key] for level, key in zip(levels, answer, strict=True)}
    if hasattr(answer, "level") and hasattr(answer, "lower"):
        return {(1 - answer.level) / 2: answer.lower, 0.5: answer.values, (1 + answer.level) / 2: answer.upper}
    return {0.5: answer}


def _deciles(quantiles: dict[float, Floats]) -> Floats:
    """Between and beyond the levels given, the distribution is taken as normal. Quantiles that cross are sorted."""
    levels = sorted(quantiles)
    in_order = np.sort([quantiles[level] for level in levels], axis=0)
    return make_interp_spline(ndtri(np.round(levels, 9)), in_order, k=1)(ndtri(DECILES))
