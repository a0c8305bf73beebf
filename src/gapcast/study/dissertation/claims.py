"""The dissertation's claims, and the forms that their tests take.

`errors` is always one series' table of MSEs, indexed by "run" and "rate", with a column per method.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.study.record import Record
from gapcast.study.series import KINDS
from gapcast.study.style import label
from gapcast.study.verdicts import BETTER, UNDECIDED, Finding, Threshold, all_of, claim_row, judge

Row = dict[str, Any]


class Claim(NamedTuple):
    statement: str
    place: str
    claimed: bool = True  # by the dissertation itself


CLAIMS = {
    "fi-gem-beats-members": Claim("FI-GEM forecasts better than each of its networks", "Table 3.1"),
    "fi-gem-lowest": Claim("FI-GEM beats its networks at every missing rate", "Figure 3.2"),
    "rmd-fse-beats-members": Claim("RMD-FSE forecasts better than each of its networks", "Table 3.2"),
    "extended-rmd-fse-beats-members": Claim("Extended RMD-FSE forecasts better than each of its networks", "Table 3.3"),
    "wdc-beats-spline": Claim("WDC fills better than a cubic spline", "Table 4.5"),
    "wdc-beats-mi": Claim("WDC fills better than multiple imputation (MI)", "Table 4.5"),
    "wdc-beats-ocsfcm": Claim("WDC fills better than fuzzy clustering (OCSFCM)", "Table 4.5"),
    "wdc-no-worse": Claim("On non-stationary series WDC is no worse than the spline, MI, OCSFCM and EM", "abstracts"),
    # Figure 4.4 shows a single gap, and the last two are our wording.
    "copying-beats-spline": Claim("At a lone gap, copying a like window beats the spline", "Figure 4.4", False),
    "window-range": Claim("Window sizes in the appropriate range fill better than others", "Table 4.6", False),
    "varied-beats-fixed": Claim("Varied window sizes beat the best fixed one", "WDC's premise", False),
}


def row(claim: str, finding: Finding, series: Record, criterion: str = "", **more: Any) -> Row:
    """`more` goes to `claim_row`."""
    statement, place, claimed = CLAIMS[claim]
    about: Row = {"statement": statement, "source": f"Chiewchanwattana 2005, {place}", "criterion": criterion}
    return claim_row(claim, finding, series=series.title, claimed=claimed, stand_in=series.stand_in, **about, **more)


def in_order(rows: Iterable[Row]) -> list[Row]:
    """Claim by claim, as they are listed above."""
    return sorted(rows, key=lambda row: list(CLAIMS).index(row["claim"]))


def by_series(table: pd.DataFrame, records: Mapping[str, Record]) -> Iterator[tuple[Record, pd.DataFrame]]:
    """Each series with its rows of a table that is indexed by series, rate and run."""
    return ((records[str(title)], rows) for title, rows in table.groupby("series", sort=False))


def by_kind(table: pd.DataFrame, records: Mapping[str, Record]) -> Iterator[tuple[Record, pd.DataFrame]]:
    """Each kind of series with its rows, in which the series take the place of the runs: they are the sample."""
    kinds = table.index.get_level_values("series").map(lambda title: records[title].kind)
    for kind, rows in table.groupby(kinds, sort=False):
        first = records[rows.index.get_level_values("series")[0]]
        whole = replace(first, name=kind, title=KINDS[kind])
        yield whole, rows.rename_axis(index={"run": "mask", "series": "run"})


def series_won(errors: pd.DataFrame, proposed: str, rivals: Sequence[str], threshold: Threshold = BETTER) -> str:
    """For a kind's rows, on how many of its series the method passes the threshold against every rival."""
    if "mask" not in errors.index.names:
        return ""
    least = np.min([effects(errors, proposed, rival) for rival in rivals], axis=0)
    return f"{np.sum(least > threshold.to_replicate)} of {len(least)}"


def effects(errors: pd.DataFrame, proposed: Any, rival: Any) -> Floats:
    """Each run's log(rival's error / proposed method's error), averaged over the rates."""
    runs = pd.factorize(errors.index.get_level_values("run"), sort=True)[0]
    return np.bincount(runs, np.log(errors[rival].to_numpy() / errors[proposed].to_numpy())) / np.bincount(runs)


def beats(errors: pd.DataFrame, proposed: Any, rival: Any, threshold: Threshold = BETTER) -> Finding:
    return judge(effects(errors, proposed, rival), threshold)


def beats_each(errors: pd.DataFrame, proposed: str, rivals: Sequence[str], threshold: Threshold = BETTER) -> Finding:
    return all_of({label(rival): beats(errors, proposed, rival, threshold) for rival in rivals})


def beats_each_at_every_rate(errors: pd.DataFrame, proposed: str, rivals: Sequence[str]) -> Finding:
    by_rate = errors.groupby("rate")
    return all_of({f"{label(r)} at {rate:g}%": beats(same, proposed, r) for rate, same in by_rate for r in rivals})


def excess(errors: pd.DataFrame, proposed: Any, rival: Any) -> float:
    """The source's own criterion, P'_d or P_Imp: the mean of (rival's error - proposed's) / proposed's."""
    return float(np.mean(errors[rival].to_numpy() / errors[proposed].to_numpy()) - 1)


def signs(errors: pd.DataFrame, proposed: str, rivals: Sequence[str], index: str) -> str:
    """The criterion of Tables 3.1 to 3.3 and 4.5, in words."""
    above = sum(excess(errors, proposed, rival) > 0 for rival in rivals)
    if len(rivals) == 1:
        return f"{index} is above 0" if above else f"{index} is not above 0"
    return f"{above} of {len(rivals)} values of {index} above 0"


def range_is_better(errors: pd.DataFrame, sizes: Sequence[int], smallest: int, largest: int) -> Finding:
    """Whether the fixed sizes inside a range err less than those outside. A size's column is its number."""
    logs = np.log(errors[list(sizes)]).groupby("run").mean()
    inside = np.array([smallest <= size <= largest for size in sizes])
    if inside.all() or not inside.any():
        return UNDECIDED
    return judge(logs.loc[:, ~inside].mean(axis=1) - logs.loc[:, inside].mean(axis=1))


def beats_best_size(errors: pd.DataFrame, proposed: str, sizes: Sequence[int]) -> Finding:
    """For each run the best fixed size is chosen on the other runs, so that its own luck does not choose it."""
    by_size = np.column_stack([effects(errors, proposed, size) for size in sizes])
    best = (by_size.sum(axis=0) - by_size).argmin(axis=1)
    return judge(by_size[np.arange(len(best)), best])
