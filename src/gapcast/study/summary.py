"""The outcomes at a glance, for the overview and the README."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from gapcast.study import paths
from gapcast.study.output import listing, outcomes
from gapcast.study.readings import with_outcomes
from gapcast.study.series import KINDS, load_series
from gapcast.study.verdicts import DEPENDS, FAILS, HOLDS, OPEN

SIGNS = {HOLDS: "✓", DEPENDS: "◐", FAILS: "✗", OPEN: "?"}
KEY = (
    "✓ **holds**: replicated, and no reading refutes it. ◐ **depends**: some readings replicate it and some refute it. "
    "✗ **fails**: refuted, and no reading replicates it. ? **open**: the evidence decides neither way. "
    "† The Thai record is lost, so the outcome is that over many rivers or temperatures."
)


def collect(notebooks: list[str]) -> pd.DataFrame:
    """Their verdicts and those of a reader's own notebooks, each with its outcome.

    A stand-in takes the outcome of its kind in the panel, which `outcome_over` names.
    """
    numbered = sorted(source.stem for source in paths.NOTEBOOKS.glob("[0-9][0-9]_*.py"))
    readers = [name for name in numbered if name[:2] > paths.LAST_NOTEBOOK and name not in notebooks]
    readers = [name for name in readers if paths.result(f"{name}_claims.csv").exists()]
    tables = [pd.read_csv(paths.result(f"{name}_claims.csv")) for name in notebooks + readers]
    readings = pd.read_csv(paths.result("07_sensitivity_readings.csv"), low_memory=False)
    claims = pd.concat((t if "outcome" in t else with_outcomes(t, readings) for t in tables), ignore_index=True)
    claims = claims.fillna({"decided_by": "", "criterion": ""}).assign(outcome_over="")
    kinds = {title: KINDS.get(record.kind) for title, record in load_series().items() if record.stand_in}
    for row in pd.read_csv(paths.result("09_many_series_outcomes.csv"), keep_default_na=False).itertuples():
        stand_ins = claims["claim"].eq(row.claim) & claims["series"].map(kinds).eq(row.series)
        claims.loc[stand_ins, ["outcome", "decided_by", "outcome_over"]] = [row.outcome, row.decided_by, row.series]
    return claims


def glance(claims: pd.DataFrame, link: Callable[[Any], str]) -> str:
    """A Markdown table: each claim, its series under their outcomes, and the source's own criterion.

    `link(row)` is the address of a row's evidence.
    """
    lines = [["Claim", "Outcome", "By the source's own criterion"], ["---"] * 3]
    ordered = claims.assign(words=outcomes(claims), order=claims["outcome"].map(list(SIGNS).index))
    for _, rows in ordered.groupby("claim", sort=False):
        parts = []
        for words, same in rows.sort_values("order", kind="stable").groupby("words", sort=False):
            outcome, _, choice = str(words).partition(" ")
            series = ", ".join(f'<a href="{link(row)}">{_short(row)}</a>' for row in same.itertuples())
            parts.append(f"{SIGNS[outcome]} **{outcome}**{f' {choice}' if choice else ''}: {series}")
        lines.append([rows["statement"].iloc[0], "<br>".join(parts), total(rows["criterion"])])
    columns = 3 if any(line[2] for line in lines[2:]) else 2
    return "\n".join(f"| {' | '.join(line[:columns])} |" for line in lines)


def anchor(row: Any) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{row.claim} {row.series}".lower()).strip("-")


def tally(claims: pd.DataFrame) -> str:
    """Such as "3 hold, 1 depends on the reading and 2 are open"."""
    words = {HOLDS: "hold{s}", DEPENDS: "depend{s} on the reading", FAILS: "fail{s}", OPEN: "{are} open"}
    counts = claims["outcome"].value_counts()
    forms = {True: {"s": "s", "are": "is"}, False: {"s": "", "are": "are"}}
    return listing(
        f"{counts[key]} {text.format(**forms[counts[key] == 1])}" for key, text in words.items() if key in counts
    )


def total(criteria: pd.Series) -> str:
    """Criteria of the form "5 of 6 things" are added up; any others are listed."""
    given = criteria.dropna().loc[lambda texts: texts != ""].astype(str)
    parts = given.str.extract(r"^(\d+) of (\d+) (.*)$")
    if parts[2].isna().any() or parts[2].nunique() != 1:
        return "; ".join(given.unique())
    return f"{parts[0].astype(int).sum()} of {parts[1].astype(int).sum()} {parts[2].iloc[0]}"


def _short(row: Any) -> str:
    return re.sub(r" \((stand-in|synthetic)\)", "", row.series) + "†" * bool(row.outcome_over)
