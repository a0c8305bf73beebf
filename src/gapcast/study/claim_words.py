"""The three parts in which every page reports a claim: the verdict, what reverses it, and the control."""

from typing import Any

import numpy as np
import pandas as pd

from gapcast.study.verdicts import INCONCLUSIVE, NOT_REPLICATED, REPLICATED

TEXTS = ("why", "won", "reverses_if", "control", "control_then")  # a CSV file gives an empty one back as NaN
STANDING = {REPLICATED: "ahead of", NOT_REPLICATED: "no better than", INCONCLUSIVE: "not clearly better than"}


def three_parts(claims: pd.DataFrame) -> pd.DataFrame:
    """A column of text for each part."""
    rows = list(claims.astype(dict.fromkeys(TEXTS, object)).fillna(dict.fromkeys(TEXTS, "")).itertuples())
    parts = {"Verdict": map(_verdict, rows), "Reverses if": map(_reverses_if, rows), "The control": map(_control, rows)}
    return pd.DataFrame({heading: list(texts) for heading, texts in parts.items()}, claims.index)


def standing(verdict: str, high: float) -> str:
    """How the proposed method stands to a control, from the verdict on its being better and that interval's top."""
    return "behind" if high < 0 else STANDING[verdict]


def intervals(table: pd.DataFrame, prefix: str = "") -> list[str]:
    """Each row's effect and interval as text. The prefix "control_" gives those against the control."""
    cells = table[[f"{prefix}effect", f"{prefix}low", f"{prefix}high"]].to_numpy(float)
    return ["" if np.isnan(row).any() else "{:+.3f} [{:+.3f}, {:+.3f}]".format(*row) for row in cells]


def _verdict(row: Any) -> str:
    notes = [row.why] if row.why else []
    if row.won:
        notes.append(f"true of {row.won} series")
    return f"{row.verdict} ({'; '.join(notes)})" if notes else row.verdict


def _reverses_if(row: Any) -> str:
    if row.verdict == INCONCLUSIVE:
        return "no verdict to reverse"
    if np.isnan(row.readings):
        return "not known: the runs on which the readings were tried give another verdict"
    if not row.readings:
        return "no other reading was tried"
    if not row.reverses_if:
        return "no reading that we tried"
    return f"{row.reverses_if} (the control then {row.control_then})" if row.control_then else row.reverses_if


def _control(row: Any) -> str:
    if not row.control:
        return "none"
    text = f"{standing(row.control_verdict, row.control_high)} {row.control}"
    both_win = row.verdict == row.swapped_verdict == REPLICATED
    return f"{text}, which gets the same verdict" if both_win else text
