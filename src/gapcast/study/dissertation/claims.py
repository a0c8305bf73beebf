"""The dissertation's claims, and the forms that their tests take.

`errors` is always one series' table of MSEs, indexed by "run" and "rate", with a column per method.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.study.record import Record
from gapcast.study.style import label
from gapcast.study.verdicts import BETTER, UNDECIDED, Finding, Threshold, all_of, claim_row, judge


class Claim(NamedTuple):
    statement: str
    place: str
    claimed: bool = True  # by the dissertation itself, and by no other row


CLAIMS = {
    "fi-gem-beats-members": Claim("FI-GEM forecasts better than each of its networks", "Table 3.1"),
    "fi-gem-lowest": Claim("FI-GEM beats its networks at every missing rate", "Figure 3.2"),
    "rmd-fse-beats-members": Claim("RMD-FSE forecasts better than each of its networks", "Table 3.2"),
    "extended-rmd-fse-beats-members": Claim("Extended RMD-FSE forecasts better than each of its networks", "Table 3.3"),
    "rmd-fse-weights-differ": Claim("RMD-FSE's weights change with the missing rate", "Figure 3.3"),
    "extended-rmd-fse-weights-differ": Claim("Extended RMD-FSE's weights change with the missing rate", "Figure 3.5"),
    "wdc-beats-spline": Claim("WDC fills better than a cubic spline", "Table 4.5"),
    "wdc-beats-mi": Claim("WDC fills better than multiple imputation (MI)", "Table 4.5"),
    "wdc-beats-ocsfcm": Claim("WDC fills better than fuzzy clustering (OCSFCM)", "Table 4.5"),
    # The abstracts sum up Table 4.5, Figure 4.4 shows a single gap, and the last two are our wording.
    "wdc-no-worse": Claim("On measured series WDC is no worse than the spline, MI, OCSFCM and EM", "abstracts", False),
    "copying-beats-spline": Claim("At a lone gap, copying a like window beats the spline", "Figure 4.4", False),
    "window-range": Claim("Window sizes in the appropriate range fill better than others", "Table 4.6", False),
    "varied-beats-fixed": Claim("Varied window sizes beat the best fixed one", "WDC's premise", False),
}
WDC_RIVALS = ["spline", "mi", "ocsfcm"]


def row(claim: str, finding: Finding, series: Record, criterion: str = "") -> dict[str, Any]:
    statement, place, claimed = CLAIMS[claim]
    about = {"statement": statement, "source": f"Chiewchanwattana 2005, {place}", "criterion": criterion}
    return claim_row(claim, finding, series=series.title, claimed=claimed, stand_in=series.stand_in, **about)


def by_series(table: pd.DataFrame, records: Mapping[str, Record]) -> Iterator[tuple[Record, pd.DataFrame]]:
    """Each series with its rows of a table that is indexed by series, rate and run."""
    return ((records[str(title)], rows) for title, rows in table.groupby("series", sort=False))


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
    """The criterion of Tables 3.1 to 3.3 and 4.5, in the words that the overview counts."""
    return f"{sum(excess(errors, proposed, rival) > 0 for rival in rivals)} of {len(rivals)} values of {index} above 0"


def weights_differ(weights: pd.DataFrame) -> Finding:
    """Whether GASEN's weights lie further apart between rates than between runs at one rate, by the jackknife."""
    cube = _by_run_and_rate(weights)
    runs, rates, _ = cube.shape
    if runs < 3 or rates < 2:
        return UNDECIDED
    between, within = _distances(cube)
    without_one = np.log((between.sum() - 2 * between.sum(axis=0)) / (within.sum() - 2 * within.sum(axis=0)))
    return judge(runs * spread(weights) - (runs - 1) * without_one)


def spread(weights: pd.DataFrame) -> float:
    """log(mean squared distance between rates / between runs at one rate)."""
    between, within = _distances(_by_run_and_rate(weights))
    return float(np.log(between.sum() / within.sum()))


def _by_run_and_rate(weights: pd.DataFrame) -> Floats:
    runs = weights.index.get_level_values("run").nunique()
    return weights.sort_index(level=["run", "rate"]).to_numpy().reshape(runs, -1, weights.shape[1])


def _distances(cube: Floats) -> tuple[Floats, Floats]:
    """By pair of runs, at different rates and at the same rate. Only pairs from different runs count."""
    runs, rates, _ = cube.shape
    distances = np.square(cube[:, None, :, None] - cube[None, :, None, :]).sum(axis=-1) + 1e-12
    distances[np.arange(runs), np.arange(runs)] = 0
    same_rate = np.eye(rates, dtype=bool)
    return distances[..., ~same_rate].mean(axis=-1), distances[..., same_rate].mean(axis=-1)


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
