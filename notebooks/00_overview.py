# %% [markdown]
# # What we found
#
# S. Chiewchanwattana's 2005 dissertation is about forecasting a series that has gaps. It proposes *ensembles*, which
# fill the gaps in several ways, train a neural network on each fill and join the networks. It also proposes to fill a
# gap by *copying* from a similar stretch of the series. We had only its abstracts, contents and captions, so **the
# methods are our reconstructions**. [The article](../article/article.pdf) tells the same story as a paper.

# %% tags=["parameters"]
studies = ["03_fi_gem", "04_rmd_fse", "05_wdc_imputation", "06_wdc_window_size", "09_many_series"]
companions = ["11_autoregressive_forests", "12_ensemble_pruning", "13_dynamic_bayesian_networks", "14_trend_estimators"]

# %%
import numpy as np
import pandas as pd

from gapcast.study import paths, style
from gapcast.study.claim_words import intervals
from gapcast.study.dissertation.findings import ensemble_claims, findings, result
from gapcast.study.dissertation.findings_chart import findings_chart
from gapcast.study.evidence import against_control, anchor, own_row, picture_of_readings
from gapcast.study.output import Chapter, listing, say, verdict_sentences
from gapcast.study.summary import collect
from gapcast.study.verdicts import REPLICATED

chapter, claims = Chapter("00_overview"), collect(studies + companions)
readers = claims["notebook"].str[:2] > paths.LAST_NOTEBOOK
thesis = claims["source"].str.startswith("Chiewchanwattana") & ~readers


def in_three_parts(rows):
    return verdict_sentences(rows, lambda row: f"#{anchor(row)}")


# %%
say(findings())

# %%
caption = (
    "The four findings. Errors are mean squared errors, and the lines of panel 1 are 95% intervals. Panels 2 and 3 "
    "show three chaotic series, and twins of them that swing alike but do not repeat themselves. Panel 3 "
    "has every case, and the finding counts those whose intervals leave no doubt."
)
chapter.figure(findings_chart(), "findings", caption)

# %% [markdown]
# ## What was claimed
#
# The source is Sirapat Chiewchanwattana's *Incomplete time-series data forecasting based on clustering fill-in
# technique and ensembling neural network model*, a doctoral dissertation at Chulalongkorn University
# ([2005](../docs/references.md#chiewchanwattana2005)).
#
# - **The fill-in generalised ensemble method (FI-GEM)**, in [notebook 03](03_fi_gem.ipynb), fills the history in five
#   ways, trains a network on each fill, and takes a weighted sum of their forecasts. It is said to beat each of its
#   networks, on the Mackey-Glass equation and on sunspots, with 2.5 to 15% of the values missing.
# - **The reconstructed missing data, finite impulse response selective ensemble (RMD-FSE)**, in
#   [notebook 04](04_rmd_fse.ipynb), has another kind of network, and a genetic algorithm chooses which to keep. It and
#   an extended form are said to beat each of their networks on sunspots and on a Thai river's gauge height, with
#   weights that differ by the missing rate.
# - **Varied window clustering (WDC)**, in [notebook 05](05_wdc_imputation.ipynb), is the fill by copying. It is said to
#   beat the cubic spline, multiple imputation (MI) and fuzzy c-means (OCSFCM) on those three series and a Thai air
#   temperature, with 10 to 70% missing. The abstracts add expectation-maximisation (EM), and say that WDC is comparable
#   or better on non-stationary series. Each series is said to have an appropriate range of window sizes
#   ([notebook 06](06_wdc_window_size.ipynb)).
#
# ## What the dissertation got right, and what we add

# %%
members = ensemble_claims()
signs = members["criterion"].str.extract(r"(\d+) of (\d+)").astype(int).sum()
on_chaos = claims[claims["claim"].str.startswith("wdc-beats") & claims["series"].eq("Mackey-Glass")]
worst_fill = result("07_sensitivity_each_fill").sort_values("effect").iloc[-1]
alone, weights = result("04_rmd_fse_single_network"), result("04_rmd_fse_weights_by_rate")
most_by_rate = result("07_sensitivity_weights_by_rate").sort_values("share").iloc[-1]
mended = result("09_many_series_mended").pivot_table("relative_error", "kind", "method", sort=False)
better = result("09_many_series_better_fill").query("fill == 'WDC'").sort_values("effect").iloc[-1]

# %%
say(f"""
- **The source's own test of the ensembles** asks that each network's mean excess error be above zero.
  Here it is in {signs[0]} of {signs[1]} comparisons.
- **Different fills guard against picking a bad one.** In the worst case, {worst_fill["control"]} have
  {np.exp(worst_fill["effect"]):.1f} times the error of {style.label(worst_fill["method"])} on {worst_fill["series"]}
  ([notebook 07](07_sensitivity.ipynb)).
- **On Mackey-Glass WDC beats {on_chaos["verdict"].eq(REPLICATED).sum()} of its {len(on_chaos)} rivals.** The strongest
  has {np.exp(on_chaos["effect"].min()):.0f} times its error. Given WDC's fill, {better["ensemble"]} forecasts
  {better["series"]} with {np.exp(-better["effect"]):.2f} of its usual error ([notebook 09](09_many_series.ipynb)).
- **RMD-FSE's weights.** The missing rate explains {weights["share"].min():.1%} to {weights["share"].max():.1%} of their
  variance, where chance gives {weights["by_chance"].max():.1%}. The most under any reading is
  {most_by_rate["share"]:.0%} ({most_by_rate["series"]}; {most_by_rate["reading"]}). RMD-FSE keeps a single network in
  {listing(f"{row.share:.0%} of the runs on {row.series}" for row in alone.itertuples())}.
- **Our own improvement: copy the mean of ten matches.** As a multiple of the error of straight lines, that takes WDC
  {listing(f"from {row['wdc']:.2f} to {row['mended-wdc']:.2f} on {kind.lower()}" for kind, row in mended.iterrows())}
  ([notebook 09](09_many_series.ipynb)).
""")

# %% [markdown]
# ## The dissertation's claims
#
# Where the source leaves a choice we tried each reasonable one, called a *reading*. Each claim has three parts: the
# verdict under our main reading; the least change of reading that reverses it; and how the method stands to its
# *control*, which is the method with its idea taken out. [Notebook 01](01_data.ipynb) gives the rule, and notebooks
# [07](07_sensitivity.ipynb) and [09](09_many_series.ipynb) draw the readings.
#
# The two Thai records are lost, so one series stands in for each, beside twelve rivers and nine temperatures. Follow a
# series' name to its effect and interval, and the links in brackets to its picture of readings and to its control.

# %%
say(in_three_parts(claims[thesis & claims["claimed"]]))

# %% [markdown]
# ## The companion papers
#
# - [Tuncel and Baydogan (2018)](../docs/references.md#tuncel2018) classify series of several variables by the errors
#   of autoregressive forests, and compare them with dynamic time warping:
#   [notebook 11](11_autoregressive_forests.ipynb).
# - [Ma, Dai and Liu (2015)](../docs/references.md#ma2015) prune an ensemble of forecasters by four measures, of
#   which the one called ReTSP-Trend is said to be the best: [notebook 12](12_ensemble_pruning.ipynb). The four stock
#   indices move together, so they give one verdict.
# - [Kuhi, Kõrbe Kaare and Koppel (2015)](../docs/references.md#kuhi2015) propose, with no experiment, to estimate
#   missing road indicators by a dynamic Bayesian network: [notebook 13](13_dynamic_bayesian_networks.ipynb).
# - [Kalina, Vidnerová and Tichavský (2021)](../docs/references.md#kalina2021) compare ten estimators of a trend under
#   uneven noise and outliers: [notebook 14](14_trend_estimators.ipynb).

# %%
say(in_three_parts(claims[~thesis & ~readers & claims["claimed"]]))

# %% [markdown]
# ## Our further questions
#
# These take a claim to other series, rest on a single illustration, or are in our own words. They count for and against
# no source.

# %%
say(
    in_three_parts(claims[~readers & ~claims["claimed"]])
    + (f"\n\n## Your own notebooks\n\n{in_three_parts(claims[readers])}" if readers.any() else "")
)

# %% [markdown]
# ## Limits
#
# - **The author has not been asked**, and has not seen these results. A verdict is about our readings of the methods.
# - **Some rules were set after we had seen results**: the verdict rule, the controls, WDC's correction for luck, the
#   list of readings, the networks' candidate scales, and the sampling step of Mackey-Glass. The
#   [methods page](../docs/methods.md) gives the reason for each.
# - **The two Thai records are lost to us.** Rivers and air temperatures from elsewhere take their place, and say
#   nothing certain of them.
# - **An interval covers masks and seeds on one series**, unless it is over a kind of series.
# - **One page of the full text would settle most of what a reading reverses.** The set-up of chapter 4's experiments
#   would tell whether MI gave one draw or a mean, whether the windows overlapped, and how densely Mackey-Glass was
#   sampled.
#
# ## Every effect and its interval
#
# An effect is the log of the rival's error over the proposed method's, so +0.1 means that the rival errs about a tenth
# more. For classification it is a difference of error rates. A claim with several parts shows its least.

# %%
say("The evidence is in notebooks " + listing(f"[{n[:2]}]({n}.ipynb)" for n in sorted(set(claims["notebook"]))) + ".")

# %%
rows = list(claims.itertuples())
links = {
    "Readings": [picture_of_readings(row) for row in rows],
    "Against the control": [against_control(row) for row in rows],
    "Notebook": [own_row(row) for row in rows],
}
shown = {
    "Claim": claims["statement"],
    "Series": claims["series"],
    "Effect": intervals(claims),
    "Verdict": claims["verdict"],
    "Readings": ["picture" if address else "" for address in links["Readings"]],
    "Against the control": intervals(claims, "control_"),
    "Notebook": claims["notebook"].str[:2],
}
caption = (
    "Each claim on each series under the main reading: its effects against the rival and against the control. "
    "A claim has a picture if other readings were tried."
)
shown = pd.DataFrame(shown).set_index(["Claim", "Series"])
chapter.table(claims, "all_claims", caption, shown=shown, ids=map(anchor, rows), links=links)

# %% [markdown]
# ## Where to read on
#
# - Notebooks [01](01_data.ipynb) and [02](02_fill_in_methods.ipynb) teach the series, the measures and the classical
#   fills.
# - [Notebook 08](08_modern_baselines.ipynb) sets the dissertation's methods beside today's.
# - [Notebook 10](10_leaderboard.ipynb) ranks fills and forecasts on held-out series and on networks of stations, and
#   shows how to enter your own.
# - [Your series](your_series.ipynb) runs the study on a file of your own.
# - [The article](../article/article.pdf) is the replication as a paper, to print or to send.
# - [Rebuilding](../docs/reproducing.md) tells how to compute all this again.
