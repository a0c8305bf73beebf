"""What was found, in sentences that the overview and the README share.

Every number is read from the results, and so is every word that depends on how a test came out.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gapcast.study import paths
from gapcast.study.claim_words import standing
from gapcast.study.dissertation.fill_claims import RIVALS
from gapcast.study.tables import number
from gapcast.study.verdicts import REPLICATED


class Statement(NamedTuple):
    headline: str
    detail: str
    notebook: str  # where the evidence is


def result(name: str) -> pd.DataFrame:
    return pd.read_csv(paths.result(f"{name}.csv"))


def findings(folder: str = "") -> str:
    """A numbered Markdown list. `folder` is the way to the notebooks."""
    statements = [_ensembles(), _copying(), _non_stationarity(), _her_table()]
    lines = []
    for place, (headline, detail, notebook) in enumerate(statements, start=1):
        lines.append(f"{place}. **{headline}** {detail} ([Evidence]({folder}{notebook}.ipynb))")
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


def values_in_her_table() -> int:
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
        f"They err {saved.min():.0%} to {saved.max():.0%} less than their best network. As many networks on one fill "
        f"have {control.min():.3f} to {control.max():.3f} times the ensembles' error.",
        "03_fi_gem",
    )


def _copying() -> Statement:
    by_noise = result("09_many_series_map").query("varied == 'noise' and recurrence == 1")
    clean = by_noise[by_noise["noise"] == by_noise["noise"].min()]
    factors = np.exp(clean["effect"])
    measured = result("09_many_series_advantages").query("method == 'wdc'")
    wins = measured["verdict"].eq(REPLICATED).sum()
    previous = result("05_wdc_imputation_controls").query("control == 'the previous value'")
    useless = previous[previous["verdict"] != REPLICATED]
    ahead = "wins" if clean["verdict"].eq(REPLICATED).all() else "does not always win"
    detail = (
        f"On {len(clean)} chaotic series a good linear method has {number(factors.min(), 2)} to "
        f"{number(factors.max(), 2)} times its error. Among {len(measured)} measured series it clearly beats that "
        f"method on {wins}."
    )
    if len(useless):
        case = useless.iloc[0]
        detail += (
            f" On {case['series'].lower()} it is {standing(case['verdict'], case['high'])} repeating the last reading."
        )
    return Statement(f"Copying {ahead} where a series repeats itself with little noise.", detail, "09_many_series")


def _non_stationarity() -> Statement:
    turns = result("09_many_series_turns").set_index("against").loc["the source's rivals"]
    explains = "does not explain" if turns["losses_turned"] == 0 else "helps to explain"
    return Statement(
        f"A changing level or pattern (non-stationarity) {explains} those wins.",
        f"The dissertation claims its advantage for such series. We added such changes in {turns['losses']} cases "
        f"where copying lost to her rivals, and it then won in {turns['losses_turned']}.",
        "09_many_series",
    )


def _her_table() -> Statement:
    signs = signs_above_zero()
    values = values_in_her_table()
    copying, at_random = signs.loc["wdc"], signs.loc["random-window"]
    whole = "comes back" if copying["main"] == values else "comes back only in part"
    return Statement(
        f"Her table of fills {whole}.",
        f"She reports that copying wins all {values} comparisons, and we find {copying['main']}. If one rival, "
        f"multiple imputation, gives a single random draw and not a mean, it wins {copying['one draw']}; but copying "
        f"from a random place then wins {at_random['one draw']}.",
        "07_sensitivity",
    )
