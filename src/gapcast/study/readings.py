"""A claim under every reading of the methods: its outcome, and the choice that decides it.

A table of readings has a row per claim, series and reading, with the columns of a finding. Each other column is a
choice, such as "MI", and holds the option taken; it is empty where that choice does not bear on the claim. A row that
`departs` from what the source states decides no outcome.
"""

import pandas as pd

from gapcast.study.verdicts import DEPENDS, NOT_REPLICATED, REPLICATED, outcome

KEY = ["claim", "series"]
NOT_CHOICES = {*KEY, "effect", "low", "high", "verdict", "part", "criterion", "source_index", "departs"}
NOT_CHOICES |= {"source", "statement", "claimed", "stand_in", "notebook"}


def choices(readings: pd.DataFrame) -> list[str]:
    """The choices that vary among these rows."""
    return [name for name in readings if name not in NOT_CHOICES and readings[name].nunique() > 1]


def faithful(readings: pd.DataFrame) -> pd.DataFrame:
    return readings[~readings["departs"]] if "departs" in readings else readings


def deciding_choice(readings: pd.DataFrame) -> str:
    """Among one claim's rows on one series, the choice that most often reverses the verdict by itself.

    Those that reverse the first row, the main reading, go before the others.
    """
    support, names = readings["verdict"].map({REPLICATED: 1, NOT_REPLICATED: -1}).fillna(0), choices(readings)
    change = {}
    for name in names:
        others = [readings[other] for other in names if other != name] or [readings["claim"]]
        alike = support.groupby(others, dropna=False)
        span = (alike.max() - alike.min())[alike.size() > 1]
        reverses_main = (alike.transform("max") - alike.transform("min")).iloc[0] == 2
        change[name] = (reverses_main, (span == 2).mean(), span.mean()) if len(span) else (False, 0, 0)
    return max(change, key=change.__getitem__, default="")


def with_outcomes(claims: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """The main verdicts, each with its `outcome` over the readings and, where that depends, `decided_by`."""
    by_claim = dict(iter(faithful(readings).groupby(KEY)))
    rows = []
    for row in claims.itertuples():
        own = by_claim.get((row.claim, row.series), readings[:0])
        result = outcome(row.verdict, own["verdict"])
        rows.append((result, deciding_choice(own) if result == DEPENDS else ""))
    return claims.assign(outcome=[result for result, _ in rows], decided_by=[choice for _, choice in rows])
