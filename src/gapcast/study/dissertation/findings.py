"""What was found, in sentences that the overview and the README share.

Every number is read from the results, and so is every word that depends on how a test came out.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gapcast.study import paths
from gapcast.study.dissertation.fill_claims import RIVALS
from gapcast.study.output import listing
from gapcast.study.tables import number
from gapcast.study.verdicts import NO_WORSE, REPLICATED

CLOSE = -NO_WORSE.to_replicate  # the margin within which the verdict rule calls two errors comparable


class Statement(NamedTuple):
    headline: str
    detail: str
    picture: str  # an address, from one notebook to another
    control: str


def result(name: str) -> pd.DataFrame:
    return pd.read_csv(paths.result(f"{name}.csv"))


def findings(folder: str = "") -> str:
    """A numbered Markdown list. `folder` is the way to the notebooks."""
    statements = [_ensembles(), _copying(), _non_stationarity(), _the_table()]
    lines = []
    for place, (headline, detail, picture, control) in enumerate(statements, start=1):
        lines.append(f"{place}. **{headline}** {detail} ([Picture]({folder}{picture}), [control]({folder}{control}))")
    return "\n".join(lines)


def ensemble_claims() -> pd.DataFrame:
    """That each ensemble beats its networks, on the series of the main study."""
    claims = pd.concat([result("03_fi_gem_claims"), result("04_rmd_fse_claims")], ignore_index=True)
    return claims[claims["claim"].str.endswith("beats-members")]


def signs_above_zero() -> pd.DataFrame:
    """How many of Table 4.5's values each method gets, under the main reading and if MI gives one draw."""
    signs = result("07_sensitivity_signs").set_index("reading").drop(columns="rival")
    one_draw = ["MI's answer: one draw" if rival == "mi" else rival for rival in RIVALS]
    return pd.DataFrame({"main": signs.loc[list(RIVALS)].sum(), "one draw": signs.loc[one_draw].sum()})


def values_in_the_table() -> int:
    return len(RIVALS) * result("05_wdc_imputation_controls")["series"].nunique()


def _ensembles() -> Statement:
    claims = ensemble_claims()
    beat = "beat" if claims["verdict"].eq(REPLICATED).all() else "do not always beat"
    fills_help = claims["control_verdict"].eq(REPLICATED)
    reason = "the different fills sometimes help" if fills_help.any() else "the different fills are not the reason"
    saved = 1 - np.exp(-claims["effect"])
    control = np.exp(claims["control_effect"])
    return Statement(
        f"The ensembles {beat} their own networks, and {reason}.",
        f"In the dissertation's experiments, as we rebuilt them, they err {saved.min():.0%} to {saved.max():.0%} less "
        f"than their best network. But as many networks on one fill have {control.min():.0%} to {control.max():.0%} of "
        "the ensembles' error.",
        picture="07_sensitivity.ipynb#07_sensitivity_readings_fi_gem_beats_members.png",
        control="03_fi_gem.ipynb#03_fi_gem_controls.csv",
    )


def _copying() -> Statement:
    by_noise = result("09_many_series_map").query("varied == 'noise' and recurrence == 1")
    clean = by_noise[by_noise["noise"] == by_noise["noise"].min()]
    factors = np.exp(clean["effect"])
    measured = result("09_many_series_advantages").query("method == 'wdc'")
    wins = measured["verdict"].eq(REPLICATED).sum()
    previous = result("05_wdc_imputation_controls").query("control == 'the previous value'")
    close = previous[previous["effect"].abs() < CLOSE]
    ahead = "wins" if clean["verdict"].eq(REPLICATED).all() else "does not always win"
    detail = (
        f"On {len(clean)} such series, all chaotic, a good linear method has {number(factors.min(), 2)} to "
        f"{number(factors.max(), 2)} times the error of copying. Of {len(measured)} measured series, copying "
        f"clearly beats that method on {wins}."
    )
    if len(close):
        series = listing(close["series"].str.lower().str.replace("(stand-in)", "(a stand-in)"))
        apart = np.expm1(close["effect"].abs().max())
        detail += f" On {series} its error is within {apart:.0%} of just repeating the previous value."
    return Statement(
        f"Copying {ahead} where a series repeats itself with little noise.",
        detail,
        picture="09_many_series.ipynb#09_many_series_map.png",
        control="05_wdc_imputation.ipynb#05_wdc_imputation_controls.csv",
    )


def _non_stationarity() -> Statement:
    turns = result("09_many_series_turns").set_index("against").loc["the source's rivals"]
    explains = "does not explain" if turns["losses_turned"] == 0 else "helps to explain"
    return Statement(
        f"A changing level or pattern (non-stationarity) {explains} those wins.",
        f"The dissertation claims its advantage for such series. We added such changes in {turns['losses']} cases "
        f"where copying clearly lost to its rivals, and it then clearly won in {turns['losses_turned'] or 'none'}.",
        picture="09_many_series.ipynb#09_many_series_map_by_change_against_source.png",
        control="09_many_series.ipynb#09_many_series_turns.csv",  # the same cases without the change
    )


def _the_table() -> Statement:
    signs = signs_above_zero()
    values = values_in_the_table()
    copying, at_random = signs.loc["wdc"], signs.loc["random-window"]
    whole = "comes back" if copying["main"] == values else "comes back only in part"
    return Statement(
        f"The dissertation's table of fills {whole}.",
        f"There copying wins all {values} comparisons, and here it wins {copying['main']}. If one rival, multiple "
        f"imputation, gives a single random draw and not a mean, it wins {copying['one draw']}; but copying from a "
        f"random place then wins {at_random['one draw']}.",
        picture="07_sensitivity.ipynb#07_sensitivity_readings_wdc_beats_mi.png",
        control="07_sensitivity.ipynb#07_sensitivity_signs.csv",
    )
