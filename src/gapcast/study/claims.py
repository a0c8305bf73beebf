"""The dissertation's claims, each as a function of tidy per-run results. Notebook 07 reuses them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gapcast.forecasters.ensemble import FIVE_FILLS
from gapcast.forecasters.rmd_fse import SIX_FILLS
from gapcast.study.indices import require_scores
from gapcast.study.record import Record
from gapcast.study.style import label
from gapcast.study.verdicts import BETTER, NO_WORSE, UNDECIDED, Finding, all_of, claim_row, judge, log_ratios

Rows = list[dict[str, Any]]

CLAIMS = {
    "fi-gem-lowest": ("FI-GEM has the lowest P_d at every missing rate", "Figure 3.2"),
    "fi-gem-beats-members": ("FI-GEM beats each individual network", "Table 3.1"),
    "rmd-fse-beats-members": ("RMD-FSE beats each individual network", "Table 3.2"),
    "extended-rmd-fse-beats-members": ("Extended RMD-FSE beats each individual network", "Table 3.3"),
    "rmd-fse-weights-differ": ("RMD-FSE's GASEN weights differ with the missing rate", "Figure 3.3"),
    "extended-rmd-fse-weights-differ": ("Extended RMD-FSE's GASEN weights differ with the missing rate", "Figure 3.5"),
    "wdc-beats-spline": ("WDC beats the spline", "Table 4.5"),
    "wdc-beats-mi": ("WDC beats MI", "Table 4.5"),
    "wdc-beats-ocsfcm": ("WDC beats OCSFCM", "Table 4.5"),
    "wdc-no-worse": ("On non-stationary series WDC is no worse than the spline, MI, OCSFCM or EM", "abstracts"),
    "copying-beats-spline": ("Copying from a similar window beats the cubic spline at a gap", "Figure 4.4"),
    "window-range": ("Window sizes inside the appropriate range fill better than those outside", "Table 4.6"),
    "varied-beats-fixed": ("Varied windows beat the best fixed one (our wording)", "WDC's premise"),
}
MEMBERS = {"fi-gem": list(FIVE_FILLS), "rmd-fse": list(FIVE_FILLS), "extended-rmd-fse": list(SIX_FILLS)}
WDC_RIVALS = ["spline", "mi", "ocsfcm"]
ALL_SERIES = "All series at once"


def ensemble_beats_members(runs: pd.DataFrame, records: Mapping[str, Record], ensemble: str) -> Rows:
    return _rows(f"{ensemble}-beats-members", runs, records, lambda r: _beats_each(r, ensemble, MEMBERS[ensemble]))


def fi_gem_lowest(runs: pd.DataFrame, records: Mapping[str, Record]) -> Rows:
    def at_every_rate(rows: pd.DataFrame) -> Finding:
        by_rate = {f"{rate:g}%": same for rate, same in rows.groupby("rate")}
        members = MEMBERS["fi-gem"]
        return all_of(
            {f"{label(m)} at {rate}": _beats(same, "fi-gem", m) for rate, same in by_rate.items() for m in members}
        )

    return _rows("fi-gem-lowest", runs, records, at_every_rate)


def weights_differ(weights: pd.DataFrame, records: Mapping[str, Record], ensemble: str) -> Rows:
    """`weights` has a row per series, rate, run and member ("method"), with its evolved "weight"."""

    def finding(rows: pd.DataFrame) -> Finding:
        table = rows.pivot(index=["run", "rate"], columns="method", values="weight")
        runs, rates = rows["run"].nunique(), rows["rate"].nunique()
        return judge(spread_effects(table.to_numpy().reshape(runs, rates, -1))) if runs > 2 and rates > 1 else UNDECIDED

    return _rows(f"{ensemble}-weights-differ", weights, records, finding)


def spread_effects(weights: np.ndarray) -> np.ndarray:
    """Jackknife values, one per run, of log(mean squared distance between rates / between runs at one rate).

    `weights` is indexed by run, rate and member. Only pairs from different runs count, in both distances.
    """
    runs, rates, _ = weights.shape
    distances = np.square(weights[:, None, :, None] - weights[None, :, None, :]).sum(axis=-1)
    distances[np.arange(runs), np.arange(runs)] = 0
    same_rate = np.eye(rates, dtype=bool)
    between, within = distances[..., ~same_rate].mean(axis=-1), distances[..., same_rate].mean(axis=-1)
    whole = np.log(between.sum() / within.sum())
    without_one = np.log((between.sum() - 2 * between.sum(axis=0)) / (within.sum() - 2 * within.sum(axis=0)))
    return runs * whole - (runs - 1) * without_one


def wdc_against_rivals(runs: pd.DataFrame, records: Mapping[str, Record]) -> Rows:
    rows = []
    for rival in WDC_RIVALS:
        claim = f"wdc-beats-{rival}"
        parts = {str(title): _beats(same, "wdc", rival) for title, same in runs.groupby("series", sort=False)}
        rows += [_row(claim, finding, title, records[title].stand_in) for title, finding in parts.items()]
        if len(parts) > 1:
            rows.append(_row(claim, all_of(parts), ALL_SERIES, any(records[title].stand_in for title in parts)))
    measured = runs[[records[title].name != "mackey-glass" for title in runs["series"]]]
    return rows + _rows(
        "wdc-no-worse", measured, records, lambda r: _beats_each(r, "wdc", [*WDC_RIVALS, "em"], NO_WORSE)
    )


def copying_beats_spline(runs: pd.DataFrame, records: Mapping[str, Record]) -> Rows:
    return _rows("copying-beats-spline", runs, records, lambda rows: _beats(rows, "wdc", "spline"))


def window_range(runs: pd.DataFrame, records: Mapping[str, Record], ranges: Mapping[str, tuple[int, int]]) -> Rows:
    """`runs` has a "size" for each fixed window, and none for WDC's varied one; `ranges` come from other masks."""

    def finding(rows: pd.DataFrame) -> Finding:
        errors = _log_errors_by_size(rows)
        inside = errors.columns.to_series().between(*ranges[rows["series"].iloc[0]]).to_numpy()
        if inside.all() or not inside.any():
            return UNDECIDED
        return judge(errors.loc[:, ~inside].mean(axis=1) - errors.loc[:, inside].mean(axis=1))

    return _rows("window-range", runs, records, finding)


def varied_beats_fixed(runs: pd.DataFrame, records: Mapping[str, Record]) -> Rows:
    """For each run the best fixed size is chosen on the other runs, so that its own luck does not choose it."""

    def finding(rows: pd.DataFrame) -> Finding:
        errors, varied = _log_errors_by_size(rows), rows[rows["size"].isna()]
        best = (errors.sum() - errors).to_numpy().argmin(axis=1)
        fixed = errors.to_numpy()[np.arange(len(errors)), best]
        return judge(fixed - np.log(varied["mse"]).groupby(varied["run"]).mean())

    return _rows("varied-beats-fixed", runs, records, finding)


def _log_errors_by_size(rows: pd.DataFrame) -> pd.DataFrame:
    require_scores(rows.fillna({"size": 0}), by="size")
    return rows.assign(log_mse=np.log(rows["mse"])).pivot_table("log_mse", "run", "size")


def _beats(rows: pd.DataFrame, proposed: str, rival: str, threshold: float = BETTER) -> Finding:
    return judge(log_ratios(rows, rival=rival, proposed=proposed), threshold)


def _beats_each(rows: pd.DataFrame, proposed: str, rivals: list[str], threshold: float = BETTER) -> Finding:
    return all_of({label(rival): _beats(rows, proposed, rival, threshold) for rival in rivals})


def _rows(
    claim: str, runs: pd.DataFrame, records: Mapping[str, Record], test: Callable[[pd.DataFrame], Finding]
) -> Rows:
    by_series = runs.groupby("series", sort=False)
    return [_row(claim, test(rows), str(title), records[str(title)].stand_in) for title, rows in by_series]


def _row(claim: str, finding: Finding, series: str, stand_in: bool) -> dict[str, Any]:
    statement, place = CLAIMS[claim]
    source = f"Chiewchanwattana 2005, {place}"
    return claim_row(claim, finding, statement=statement, source=source, series=series, stand_in=stand_in)
