"""A claim under every reading of the methods, and the least change of reading that reverses its verdict.

A table of readings has a row for each claim, series and reading, with the columns of `claim_row`. Each other column is
a choice, such as "MI's answer", and holds the option taken; it may be empty for the main option.
For each claim and series, the main reading comes first.
"""

from typing import Any

import numpy as np
import pandas as pd

from gapcast.study.verdicts import NOT_REPLICATED, REPLICATED, UNDECIDED, claim_row

KEY = ["claim", "series"]
NOT_CHOICES = list(claim_row("", UNDECIDED, statement="", source="", series=""))
OPPOSITE = {REPLICATED: NOT_REPLICATED, NOT_REPLICATED: REPLICATED}
EITHER, BOTH = "; or ", ", plus "


def changes(readings: pd.DataFrame) -> pd.Series:
    """For one claim on one series: how each row differs from the main reading, as a list of "choice: option"."""
    choices = readings.drop(columns=NOT_CHOICES, errors="ignore")
    options = [dict(zip(choices, row, strict=True)) for row in choices.astype(object).to_numpy(na_value="")]
    main = options[0]
    listed = [[f"{choice}: {option}" for choice, option in row.items() if option != main[choice]] for row in options]
    return pd.Series(listed, readings.index)


def least_reversals(readings: pd.DataFrame) -> pd.DataFrame:
    """The rows with the opposite of the main verdict: each single change, or else the clearest of the fewest."""
    opposite = readings["verdict"] == OPPOSITE.get(readings["verdict"].iloc[0])
    counts = changes(readings)[opposite].map(len)
    fewest = readings.loc[counts.index[counts == counts.min()]]
    if fewest.empty or counts.min() == 1:
        return fewest
    moved = (fewest["effect"] - readings["effect"].iloc[0]).abs()
    return fewest.loc[[moved.round(4).idxmax()]]


def with_reversals(claims: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """The claims with `reverses_if`, `control_then` and the number of other `readings` that were tried.

    Readings may rest on fewer runs. Unless their main reading has the claim's verdict, `readings` is left empty.
    """
    tried = dict(iter(readings.groupby(KEY))) if len(readings) else {}
    rows = []
    for claim in claims.itertuples():
        own = tried.get((claim.claim, claim.series))
        if own is None:
            rows.append({"reverses_if": "", "control_then": "", "readings": 0})
        elif own["verdict"].iloc[0] != claim.verdict:
            rows.append({"reverses_if": "", "control_then": "", "readings": np.nan})
        else:
            rows.append(_reversal(own))
    return claims.join(pd.DataFrame(rows, claims.index))


def _reversal(readings: pd.DataFrame) -> dict[str, Any]:
    reversals = least_reversals(readings)
    described = changes(readings)[reversals.index].map(BOTH.join)
    return {
        "reverses_if": EITHER.join(described),
        "control_then": _control_then(reversals),
        "readings": len(readings) - 1,
    }


def _control_then(reversals: pd.DataFrame) -> str:
    """Where a reading makes the proposed method win, whether the control wins in its place."""
    wins = reversals[(reversals["verdict"] == REPLICATED) & reversals["swapped_effect"].notna()]
    also = wins["swapped_verdict"] == REPLICATED
    if wins.empty:
        return ""
    if also.all():
        return "wins too"
    return "wins too under some" if also.any() else "does not win"
