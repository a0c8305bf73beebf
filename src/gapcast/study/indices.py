"""The dissertation's performance indices. It names them; the formulas of P_d, P'_d, P_Imp and G are reconstructed."""

import numpy as np
import pandas as pd

from gapcast.arrays import Floats

MASK = ["series", "rate", "run"]


def mse(estimate: Floats, truth: Floats) -> float:
    return float(np.mean((estimate - truth) ** 2))


def corr(estimate: Floats, truth: Floats) -> float:
    """Pearson's correlation; NaN where either side is constant."""
    return float(np.corrcoef(estimate, truth)[0, 1]) if np.ptp(estimate) and np.ptp(truth) else np.nan


def fill_scores(filled: Floats, gappy: Floats, truth: Floats) -> dict[str, float]:
    """MSE and CORR over the hidden values alone."""
    hidden = np.isnan(gappy)
    return {"mse": mse(filled[hidden], truth[hidden]), "corr": corr(filled[hidden], truth[hidden])}


def error_ratio(runs: pd.DataFrame, base: str) -> pd.Series:
    """Each row's MSE over that of the method `base` on the same mask. Against the reference, its mean is P_d."""
    base_errors = runs["mse"].where(runs["method"] == base).groupby([runs[key] for key in MASK]).transform("max")
    return runs["mse"] / base_errors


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
    sizes = wins.sort_index().index
    held = {(a, b): wins[(wins.index >= a) & (wins.index <= b)].sum() for a in sizes for b in sizes if a <= b}
    enough = (bounds for bounds, count in held.items() if count >= share * wins.sum())
    smallest, largest = min(enough, key=lambda bounds: (bounds[1] - bounds[0], -held[bounds]))
    return int(smallest), int(largest)
