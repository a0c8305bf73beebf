"""Chapter 4's claims, each beside its control, under the main reading or under every reading of the fills."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from gapcast.imputers.random_window import random_window
from gapcast.study.benchmarks import benchmark
from gapcast.study.dissertation import claims
from gapcast.study.dissertation.variants import REFERENCES, Variant, variants
from gapcast.study.record import Record
from gapcast.study.style import label
from gapcast.study.verdicts import BETTER, NO_WORSE, Control, Finding, Threshold, all_of

Comparison = Callable[[str, str, Threshold], Finding]


class FillTest(NamedTuple):
    rivals: tuple[str, ...]
    threshold: Threshold = BETTER


RIVALS = ("spline", "mi", "ocsfcm")
TESTS = {
    "wdc-beats-spline": FillTest(("spline",)),
    "wdc-beats-mi": FillTest(("mi",)),
    "wdc-beats-ocsfcm": FillTest(("ocsfcm",)),
    "wdc-no-worse": FillTest((*RIVALS, "em"), NO_WORSE),
    "copying-beats-spline": FillTest(("spline",)),
}
AT_SCATTERED_GAPS = ("wdc-beats-spline", "wdc-beats-mi", "wdc-beats-ocsfcm", "wdc-no-worse")
# Two fills that know nothing of the series' shapes, as entrants of a benchmark and in words.
CONTROLS: dict[str, Any] = {"random-window": random_window, "previous": "previous"}
CONTROL_NAMES = {"random-window": "a random window", "previous": "the previous value", "linear": "straight lines"}
STATIONARY = "mackey-glass"  # so the abstracts' claim is not about it


def random_window_under(ours: Variant) -> tuple[str, Any]:
    """The control's name and function under a reading of WDC. Fewer references leave more gaps to straight lines."""
    references = ours.choices.get(REFERENCES)
    if not references:
        return "random-window", random_window
    return f"Random window: {references}", partial(random_window, **ours.arguments)


def every_control() -> dict[str, Any]:
    return CONTROLS | dict(map(random_window_under, variants("wdc")))


def every_fill(
    records: Mapping[str, Record], rivals: Iterable[str], *, wide: bool = True, **design: Any
) -> pd.DataFrame:
    """The errors of every control and reading, of WDC and of these rivals. `design` goes to `benchmark`.

    wide: whether to include the rivals on wide windows, which take as long as all the other fills together.
    """
    readings = [variant for method in ["wdc", *rivals] for variant in variants(method)]
    functions = {one.name: one.function() for one in readings if wide or "width" not in one.arguments}
    return benchmark(functions, against=every_control(), series=records, **design).errors


def judge_fills(errors: pd.DataFrame, series: Record, names: Iterable[str] = AT_SCATTERED_GAPS) -> Iterator[claims.Row]:
    """These claims under each pairing of the readings that `errors` holds, the main reading first."""
    compare = cache(partial(claims.beats, errors))
    for claim in names:
        if claim == "wdc-no-worse" and series.name == STATIONARY:
            continue
        methods = ["wdc", *TESTS[claim].rivals]
        held = [[variant for variant in variants(method) if variant.name in errors] for method in methods]
        for ours, *rivals in product(*held):
            yield _row(claim, errors, series, compare, ours, rivals)


def against_controls(errors: pd.DataFrame, series: Record) -> Iterator[dict[str, Any]]:
    """WDC against each control, and against straight lines."""
    for method in [*CONTROLS, "linear"]:
        finding = claims.beats(errors, "wdc", method)
        yield {"method": "wdc", "series": series.title, "control": CONTROL_NAMES[method], **finding.columns()}


def _row(
    claim: str, errors: pd.DataFrame, series: Record, compare: Comparison, ours: Variant, rivals: Sequence[Variant]
) -> claims.Row:
    threshold, columns = TESTS[claim].threshold, [rival.name for rival in rivals]

    def tested(proposed: str) -> Finding:
        if len(rivals) == 1:
            return compare(proposed, columns[0], threshold)
        return all_of({label(rival.method): compare(proposed, rival.name, threshold) for rival in rivals})

    # WDC has to beat both controls, so the stronger one is shown.
    columns_of = {"random-window": random_window_under(ours)[0], "previous": "previous"}
    against = {control: compare(ours.name, column, BETTER) for control, column in columns_of.items()}
    stronger = min(against, key=lambda control: against[control].effect)
    control = Control(CONTROL_NAMES[stronger], against[stronger], tested(columns_of[stronger]))
    criterion = claims.signs(errors, ours.name, columns, "P Imp") if claim.startswith("wdc-beats") else ""
    won = claims.series_won(errors, ours.name, columns, threshold)
    row = claims.row(claim, tested(ours.name), series, criterion, control=control, won=won)
    for variant in (ours, *rivals):
        row |= variant.choices
    return row
