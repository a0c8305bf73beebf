"""The rule that turns paired runs into a verdict, and the row in which a claim is reported."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from gapcast.arrays import Floats, Seed
from gapcast.study.indices import require_scores


class Threshold(NamedTuple):
    """An interval wholly above `to_replicate` replicates a claim. Failing that, one below `to_refute` refutes it."""

    to_replicate: float
    to_refute: float


# The sources claim a sign, not a size. A gain that is not shown, and is surely under 1%, counts as none.
BETTER, NO_WORSE = Threshold(0.0, 0.01), Threshold(-0.05, -0.05)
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
    why: str = ""  # for a test that could not have been won, the reason

    def columns(self, prefix: str = "") -> dict[str, Any]:
        """The numbers and the verdict, for a table's row."""
        return {f"{prefix}{name}": getattr(self, name) for name in ("effect", "low", "high", "verdict")}


UNDECIDED = Finding(np.nan, np.nan, np.nan, INCONCLUSIVE, 1.0)
NOT_TESTED = UNDECIDED._replace(verdict="")


class Control(NamedTuple):
    """The proposed method with its idea taken out. A win that the control also gets says nothing for the idea."""

    name: str  # as it follows "ahead of", such as "a random window"
    against: Finding  # whether the proposed method is better than the control
    in_its_place: Finding = NOT_TESTED  # the claim itself, judged with the control in the proposed method's place


NO_CONTROL = Control("", NOT_TESTED)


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


def judge(effects: ArrayLike, threshold: Threshold = BETTER) -> Finding:
    """Compare the 95% t interval of the runs' mean effect with the threshold, BETTER or NO_WORSE."""
    sample = np.asarray_chkfinite(effects, float)
    if len(sample) < 2:
        return UNDECIDED
    mean, error = sample.mean(), max(sample.std(ddof=1) / np.sqrt(len(sample)), 1e-100)
    half = stats.t.isf(TAIL, len(sample) - 1) * error
    p_against = stats.t.cdf((mean - threshold.to_refute) / error, len(sample) - 1)
    return _decide(mean, mean - half, mean + half, threshold, p_against)


def judge_cases(differences: ArrayLike, threshold: Threshold = BETTER, *, seed: Seed = 0) -> Finding:
    """For error rates: each test case's error under the rival minus under the proposed method, resampled."""
    sample = np.asarray_chkfinite(differences, float)
    means = np.random.default_rng(seed).choice(sample, (RESAMPLES, len(sample))).mean(axis=1)
    low, high = np.quantile(means, [TAIL, 1 - TAIL])
    return _decide(sample.mean(), low, high, threshold, np.mean(means >= threshold.to_refute))


def all_of(parts: Mapping[str, Finding]) -> Finding:
    """Replicated if every part is; not replicated if a part is not, after Holm's correction. Shows the least effect."""
    p_against = float(holm([1.0 if part.verdict == REPLICATED else part.p_against for part in parts.values()]).min())
    holds = all(part.verdict == REPLICATED for part in parts.values())
    verdict = REPLICATED if holds else NOT_REPLICATED if p_against < TAIL else INCONCLUSIVE
    name = min(parts, key=lambda name: parts[name].effect)
    part = ", ".join(filter(None, [name, parts[name].part]))
    return parts[name]._replace(verdict=verdict, p_against=p_against, part=part)


def holm(p_values: ArrayLike) -> Floats:
    """The p values after Holm's correction for their number."""
    p = np.asarray(p_values, float)
    order = p.argsort()
    return np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)[order.argsort()]


def matters_little(effects: ArrayLike) -> Finding:
    """No worse, both ways."""
    sample = np.asarray(effects, float)
    return all_of({"": judge(sample, NO_WORSE), "reversed": judge(-sample, NO_WORSE)})


def no_room(finding: Finding, reason: str) -> Finding:
    """A test that could not have been won is inconclusive, and says why."""
    return finding._replace(verdict=INCONCLUSIVE, why=f"no room to win: {reason}")


def claim_row(
    claim: str,
    finding: Finding,
    *,
    statement: str,
    source: str,
    series: str,
    claimed: bool = True,
    criterion: str = "",
    stand_in: bool = False,
    control: Control = NO_CONTROL,
    won: str = "",
) -> dict[str, Any]:
    """A row of claims.csv. `claim` is a short name that is unique across the papers.

    claimed: the source itself makes this claim. Otherwise it is a question of ours.
    criterion: what the source's own criterion gives here, if it has one, such as "5 of 5 values of P'_d above zero".
    won: where the sample is several series, on how many the proposed method won, such as "3 of 12".
    """
    return {
        "claim": claim,
        "source": source,
        "series": series,
        **finding.columns(),
        "part": finding.part,
        "why": finding.why,
        "won": won,
        "control": control.name,
        **control.against.columns("control_"),
        **control.in_its_place.columns("swapped_"),
        "claimed": claimed,
        "criterion": criterion,
        "stand_in": stand_in,
        "statement": statement,
    }


def _decide(effect: float, low: float, high: float, threshold: Threshold, p_against: float) -> Finding:
    if low > threshold.to_replicate:
        verdict = REPLICATED
    elif high < threshold.to_refute:
        verdict = NOT_REPLICATED
    else:
        verdict = INCONCLUSIVE
    return Finding(float(effect), float(low), float(high), verdict, float(p_against))
