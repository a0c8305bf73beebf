"""The dissertation's performance indices. It names them; the formulas of P_d, P'_d, P_Imp and G are reconstructed."""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from gapcast.arrays import Floats

CASE = ("series", "gaps", "rate", "run")


def cases(runs: pd.DataFrame) -> list[str]:
    """The columns that tell one mask from another."""
    return [column for column in CASE if column in runs]


def mse(estimate: Floats, truth: Floats) -> float:
    return float(np.mean((estimate - truth) ** 2))


def corr(estimate: Floats, truth: Floats) -> float:
    """Pearson's correlation; NaN where either side is constant."""
    return float(np.corrcoef(estimate, truth)[0, 1]) if np.ptp(estimate) and np.ptp(truth) else np.nan


def fill_scores(filled: Floats, gappy: Floats, truth: Floats) -> dict[str, float]:
    """MSE and CORR over the hidden values alone. A real gap has no truth, and is not scored."""
    hidden = np.isnan(gappy) & ~np.isnan(truth)
    return {"mse": mse(filled[hidden], truth[hidden]), "corr": corr(filled[hidden], truth[hidden])}


def require_scores(runs: pd.DataFrame, error: str = "mse", *, methods: Sequence[Any] = (), by: str = "method") -> None:
    """Refuse a score that is missing, infinite or zero. pandas would skip it, and so reward a method for failing."""
    keys = cases(runs)

    def refuse(method: Any, case: Iterable[Any], fault: str) -> NoReturn:
        place = ", ".join(f"{name} {value}" for name, value in zip(keys, case, strict=True))
        raise ValueError(f"the {error} of {by} {method} is {fault} for {place}")

    usable = np.isfinite(runs[error].astype(float)) & (runs[error] > 0)
    for _, row in runs[~usable].iterrows():
        refuse(row[by], row[keys], "missing" if pd.isna(row[error]) else f"{row[error]:g}, which has no log ratio,")
    counts = runs.groupby([*keys, by], dropna=False).size().unstack(fill_value=0)
    counts = counts.reindex(columns=methods or counts.columns, fill_value=0)
    has_fewer_rows = counts.lt(counts.max(axis=1), axis=0)
    for case, method in np.argwhere(has_fewer_rows):
        refuse(counts.columns[method], counts.index.to_frame().iloc[case], "missing")


def error_ratio(runs: pd.DataFrame, base: str) -> pd.Series:
    """Each row's MSE over that of the method `base` on the same mask."""
    require_scores(runs)
    only_base = runs["mse"].where(runs["method"] == base)
    by_mask = only_base.groupby([runs[key] for key in cases(runs)])
    return runs["mse"] / by_mask.transform("max")  # the one value in each mask that is not NaN


def relative_excess(runs: pd.DataFrame, proposed: str) -> pd.DataFrame:
    """The mean of (E - E_proposed) / E_proposed over rates and runs, and its standard deviation over runs.

    This is P'_d for forecasts and P_Imp for fills. A mean of ratios lies above zero even for two equally good methods,
    so the mean log ratio, which does not, stands beside it.
    """
    ratio = error_ratio(runs, proposed)
    rivals = runs.assign(excess=ratio - 1, log_ratio=np.log(ratio))[runs["method"] != proposed]
    per_run = rivals.groupby(["series", "method", "run"], sort=False)[["excess", "log_ratio"]].mean()
    return per_run.groupby(["series", "method"], sort=False).agg(
        mean=("excess", "mean"), sd=("excess", "std"), mean_log_ratio=("log_ratio", "mean")
    )


def goodness(wins: pd.Series) -> pd.Series:
    """G: each window size's share of the gaps won."""
    return wins / wins.sum()


def appropriate_range(wins: pd.Series, share: float = 0.8) -> tuple[int, int]:
    """The shortest range of sizes that wins `share` of the gaps; of two as short, the one that wins more."""
    wins = wins.sort_index()
    held = {(low, high): wins.loc[low:high].sum() for low, high in combinations_with_replacement(wins.index, 2)}
    enough = [bounds for bounds, count in held.items() if count >= share * wins.sum()]
    smallest, largest = min(enough, key=lambda bounds: (bounds[1] - bounds[0], -held[bounds]))
    return int(smallest), int(largest)
