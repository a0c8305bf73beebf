"""The section that notebooks 07 and 09 give each claim: its picture of readings, and its three parts."""

import pandas as pd

from gapcast.study.dissertation.fill_claims import TESTS
from gapcast.study.output import Chapter, parts_table, say
from gapcast.study.reading_chart import reading_chart
from gapcast.study.readings import KEY, with_reversals


def show_readings(chapter: Chapter, readings: pd.DataFrame, verdicts: pd.DataFrame | None = None) -> None:
    """`verdicts` are the claims of the main study. Without them, how the method stands to its control is left to it."""
    judged = with_reversals(readings.drop_duplicates(KEY), readings) if verdicts is None else verdicts
    for claim, own in readings.groupby("claim", sort=False):
        statement = own["statement"].iloc[0]
        say(f"### {statement}")
        margin = TESTS[claim].threshold.to_replicate if claim in TESTS else 0.0
        caption = f"{statement}: the 95% interval under each change of reading, with the control's beneath it."
        if own["part"].any():
            caption += " Only the weakest part is shown, so a verdict may be less clear than its interval."
        chapter.figure(reading_chart(own, margin=margin), f"readings_{claim.replace('-', '_')}", caption)
        say(parts_table(judged[judged["claim"] == claim], control=verdicts is not None))
