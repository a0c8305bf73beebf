"""The rule that turns paired runs into a verdict."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from gapcast.arrays import Seed
from gapcast.study.indices import require_scores

BETTER, NO_WORSE = 0.01, -0.05
REPLICATED, NOT_REPLICATED, INCONCLUSIVE = "replicated", "not replicated", "inconclusive"
TAIL = 0.025
RESAMPLES = 9999


class Finding(NamedTuple):
    """An effect (above zero favours the claim), its 95% interval and the verdict."""

    effect: float
    low: float
    high: float
    verdict: str
    p_against: float  # one-sided p value for the effect lying below the threshold
    part: str = ""  # of a claim with several parts, the one shown


UNDECIDED = Finding(np.nan, np.nan, np.nan, INCONCLUSIVE, 1.0)


def log_ratios(runs: pd.DataFrame, *, rival: str, proposed: str, error: str = "mse") -> pd.Series:
    """Each run's log(rival's error / proposed method's error), averaged over its rows (the rates, say).

    `runs` has the columns "method", "run" and `error`, and the same masks for both methods.
    """
    require_scores(runs[runs["method"].isin([rival, proposed])], error, methods=[rival, proposed])
    logs = [
        np.log(rows[error]).groupby(rows["run"]).mean()
        for rows in (runs[runs["method"] == m] for m in (rival, proposed))
    ]
    return logs[0] - logs[1]


def judge(effects: ArrayLike, threshold: float = BETTER) -> Finding:
    """Compare the 95% t interval of the runs' mean effect with the threshold, BETTER or NO_WORSE."""
    sample = np.asarray_chkfinite(effects, float)
    if len(sample) < 2:
        return UNDECIDED
    mean, error = sample.mean(), max(sample.std(ddof=1) / np.sqrt(len(sample)), 1e-100)
    half = stats.t.isf(TAIL, len(sample) - 1) * error
    return _decide(mean, mean - half, mean + half, threshold, stats.t.cdf((threshold - mean) / error, len(sample) - 1))


def judge_cases(differences: ArrayLike, threshold: float = BETTER, *, seed: Seed = 0) -> Finding:
    """For error rates: each test case's error under the rival minus under the proposed method, resampled."""
    sample = np.asarray_chkfinite(differences, float)
    means = np.random.default_rng(seed).choice(sample, (RESAMPLES, len(sample))).mean(axis=1)
    low, high = np.quantile(means, [TAIL, 1 - TAIL])
    return _decide(sample.mean(), low, high, threshold, np.mean(means < threshold))


def all_of(parts: Mapping[str, Finding]) -> Finding:
    """Replicated if every part is; not replicated if a part is not, after Holm's correction. Shows the worst part."""
    # Holm's procedure rejects something exactly when its first step does.
    refuted = min(part.p_against for part in parts.values()) < TAIL / len(parts)
    name = min(parts, key=lambda name: parts[name].p_against if refuted else parts[name].low)
    holds = all(part.verdict == REPLICATED for part in parts.values())
    verdict = NOT_REPLICATED if refuted else REPLICATED if holds else INCONCLUSIVE
    return parts[name]._replace(verdict=verdict, part=", ".join(filter(None, [name, parts[name].part])))


def matters_little(effects: ArrayLike) -> Finding:
    """No worse, both ways."""
    sample = np.asarray(effects, float)
    return all_of({"": judge(sample, NO_WORSE), "reversed": judge(-sample, NO_WORSE)})


def claim_row(
    claim: str, finding: Finding, *, statement: str, source: str, series: str, stand_in: bool = False
) -> dict[str, Any]:
    """A row of claims.csv. `claim` is a short name that is unique across the papers."""
    numbers = {field: getattr(finding, field) for field in ("effect", "low", "high", "verdict", "part")}
    return {"claim": claim, "source": source, "series": series, **numbers, "stand_in": stand_in, "statement": statement}


def _decide(effect: float, low: float, high: float, threshold: float, chance_below: float) -> Finding:
    verdict = REPLICATED if low > threshold else NOT_REPLICATED if high < threshold else INCONCLUSIVE
    return Finding(float(effect), float(low), float(high), verdict, float(1 - chance_below))
