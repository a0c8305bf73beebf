# %% [markdown]
# # Which claims hold?

# %% tags=["parameters"]
studies = ["03_fi_gem", "04_rmd_fse", "05_wdc_imputation", "06_wdc_window_size"]
companions = ["11_autoregressive_forests", "12_ensemble_pruning", "13_dynamic_bayesian_networks", "14_trend_estimators"]

# %%
import pandas as pd

from gapcast.study import paths
from gapcast.study.output import Chapter, intervals, listing, outcomes, say
from gapcast.study.summary import KEY, anchor, collect, glance, tally, total

chapter, claims = Chapter("00_overview"), collect(studies + companions)
readers = claims["notebook"].str[:2] > paths.LAST_NOTEBOOK
thesis = claims["source"].str.startswith("Chiewchanwattana") & ~readers
own = claims[thesis & claims["claimed"]]
holds = own["outcome"] == "holds"
extent = "full" if holds.all() else "failed" if own["outcome"].eq("fails").all() else "partial"


def at_a_glance(rows):
    return glance(rows, lambda row: f"#{anchor(row)}")


def result(name):
    return pd.read_csv(paths.result(f"{name}.csv"))


# %%
say(f"""
S. Chiewchanwattana's 2005 dissertation proposes two ways to forecast a series that has gaps, FI-GEM and RMD-FSE, and
one way to fill the gaps, WDC. **Our replication is {extent}.** Taking each claim once on each series that the source
tests, there are {len(own)} outcomes: {tally(own)}.

We had the abstracts, contents and captions, but no page of the text, so **the methods are our reconstructions**. Where
the source is silent we tried each reasonable choice, called a *reading*. Follow a series' name to its effect and
interval.

{at_a_glance(own)}

{KEY}
""")

# %% [markdown]
# ## What was claimed
#
# The source is Sirapat Chiewchanwattana's *Incomplete time-series data forecasting based on clustering fill-in
# technique and ensembling neural network model*, a doctoral dissertation at Chulalongkorn University
# ([2005](../docs/references.md#chiewchanwattana2005)).
#
# - **FI-GEM**, the fill-in generalised ensemble method ([notebook 03](03_fi_gem.ipynb)), fills the history in five
#   ways, trains a neural network on each fill, and takes a weighted sum of their forecasts. It is said to beat each of
#   its networks, on the Mackey-Glass equation and on sunspots, with 2.5 to 15% of the values missing.
# - **RMD-FSE**, the reconstructed missing data, finite impulse response selective ensemble
#   ([notebook 04](04_rmd_fse.ipynb)), has another kind of network, and a genetic algorithm (GASEN) chooses which to
#   keep. It and an extended form are said to beat each of their networks on sunspots and on a Thai river's gauge
#   height, with weights that differ by the missing rate.
# - **WDC**, varied window clustering ([notebook 05](05_wdc_imputation.ipynb)), fills a gap by copying from a similar
#   stretch of the series. It is said to beat the cubic spline, multiple imputation (MI) and fuzzy c-means (OCSFCM) on
#   those three series and a Thai air temperature, with 10 to 70% missing. Each series is said to have an appropriate
#   range of window sizes ([notebook 06](06_wdc_window_size.ipynb)).
#
# The source's own criterion is the sign of a rival's mean excess error, P′d for forecasts and P Imp for fills. Ours is
# stricter: the 95% interval of the paired effect must lie above zero. [Notebook 01](01_data.ipynb) gives the rule.
#
# ## Why the outcomes are as they are
#
# ### The ensembles

# %%
members = own[own["claim"].str.endswith("beats-members")]
control, alone = result("07_sensitivity_control"), result("04_rmd_fse_single_network")
better = result("09_many_series_better_fill").query("low > 0")

# %%
say(f"""
- **The source's criterion** gives {total(members["criterion"])}. Under the main reading, the gain over the best network
  runs from {members["effect"].min():+.1%} to {members["effect"].max():+.1%}. A gain of a per cent or two
  can be real on one series, and yet vanish on a shorter one or over a dozen rivers.
- **Do different fills help, or only different networks?** Against as many networks on one fill, the different fills
  clearly win in {(control["low"] > 0).sum()} of {len(control)} cases, and clearly lose in
  {(control["high"] < 0).sum()} ([notebook 07](07_sensitivity.ipynb)).
- **GASEN keeps a single network** in
  {listing(f"{row.share:.0%} of the runs on {row.series}" for row in alone.itertuples())}. In those runs RMD-FSE is a
  way to choose a network, and no ensemble.
- **A better fill clearly improves the forecast** in these cases:
  {listing(f"{row.fill} for {row.ensemble} on {row.series}" for row in better.itertuples())}
  ([notebook 09](09_many_series.ipynb)).
""")

# %% [markdown]
# ### WDC
#
# A copy of one similar window carries that window's noise, whereas a mean of many estimates carries little. The source
# does not say whether WDC and its rivals give one value or a mean, nor whether their windows overlap.

# %%
fills = own[own["claim"].str.startswith("wdc-beats")]
signs, measures = result("07_sensitivity_signs"), result("09_many_series_measures")
same_wdc = signs[signs["wdc"] == signs["wdc"][0]]
kindest = same_wdc.loc[same_wdc["above_zero"].idxmax()]
panel = measures[~measures["series"].str.startswith("Mackey-Glass")].sort_values("advantage", ascending=False)
winners = panel[panel["advantage"] > 1]

# %%
say(f"""
- **Under our main reading** the source's criterion gives {total(fills["criterion"])}, where the source has them all.
- **With WDC unchanged and its rivals read otherwise** (MI: {kindest["mi"]}; OCSFCM: {kindest["ocsfcm"]}),
  {kindest["above_zero"]} of the {len(fills)} are above zero. Of all {len(signs)} combinations of readings, the
  kindest gives {signs["above_zero"].max()} ([notebook 07](07_sensitivity.ipynb)).
- **Over {len(panel)} other measured series**, WDC beats pooled MI on {len(winners)}:
  {listing(winners["series"])}. [Notebook 09](09_many_series.ipynb) gives a rule of thumb for telling beforehand.
""")

# %% [markdown]
# ## The companion papers
#
# - [Tuncel and Baydogan (2018)](../docs/references.md#tuncel2018) classify series of several variables by the errors
#   of autoregressive forests (mv-ARF), and compare them with dynamic time warping (DTW):
#   [notebook 11](11_autoregressive_forests.ipynb).
# - [Ma, Dai and Liu (2015)](../docs/references.md#ma2015) prune an ensemble of forecasters by four measures, of
#   which ReTSP-Trend is said to be the best: [notebook 12](12_ensemble_pruning.ipynb). The four stock indices move
#   together, so they are hardly four tests.
# - [Kuhi, Kõrbe Kaare and Koppel (2015)](../docs/references.md#kuhi2015) propose, with no experiment, to estimate
#   missing road indicators by a dynamic Bayesian network (DBN): [notebook 13](13_dynamic_bayesian_networks.ipynb).
# - [Kalina, Vidnerová and Tichavský (2021)](../docs/references.md#kalina2021) compare ten estimators of a trend under
#   uneven noise and outliers: [notebook 14](14_trend_estimators.ipynb).

# %%
say(at_a_glance(claims[~thesis & ~readers & claims["claimed"]]))

# %% [markdown]
# ## Our further questions
#
# These repeat another claim, rest on a single illustration, or are in our own words. They count for and against no
# source.

# %%
say(
    at_a_glance(claims[~readers & ~claims["claimed"]])
    + (f"\n\n## Your own notebooks\n\n{at_a_glance(claims[readers])}" if readers.any() else "")
)

# %% [markdown]
# ## Limits
#
# - **The author has not been asked**, and has not seen these results. An outcome is about our readings of the methods.
# - **Some rules were set after we had seen results**: the verdict rule, WDC's correction for luck, the list of
#   readings, the networks' candidate scales, and the sampling step of Mackey-Glass. The
#   [methods page](../docs/methods.md) gives the reason for each.
# - **The two Thai records are lost to us.** Twelve rivers and nine air temperatures from elsewhere take their place,
#   and say nothing certain of them.
# - **An interval covers masks and seeds on one series**, unless it is over a kind of series.
# - **One page of the full text would settle most of what depends.** The set-up of chapter 4's experiments would tell
#   whether MI gave one draw or a mean, whether the rivals' windows overlapped, and how densely Mackey-Glass was
#   sampled.
#
# ## Every effect and its interval
#
# An effect is the log of the rival's error over the proposed method's, so +0.1 means that the rival errs about a tenth
# more. For classification it is a difference of error rates. A claim with several parts shows its least.

# %%
say(f"The evidence is in notebooks {listing(f'[{name[:2]}]({name}.ipynb)' for name in claims['notebook'].unique())}.")

# %%
over = claims["outcome_over"].where(claims["outcome_over"] == "", " (over " + claims["outcome_over"].str.lower() + ")")
shown = {
    "Claim": claims["statement"],
    "Series": claims["series"],
    "Effect": intervals(claims),
    "Main reading": claims["verdict"],
    "Outcome": outcomes(claims) + over,
    "Notebook": claims["notebook"].str[:2],
}
caption = "Each claim on each series: the effect, its 95% interval and the verdict under the main reading; the outcome."
chapter.table(claims, "all_claims", caption, shown=pd.DataFrame(shown), ids=map(anchor, claims.itertuples()))

# %% [markdown]
# ## Where to read on
#
# - Notebooks [01](01_data.ipynb) and [02](02_fill_in_methods.ipynb) teach the series, the measures and the classical
#   fills.
# - [Notebook 08](08_modern_baselines.ipynb) sets the dissertation's methods beside today's, and
#   [notebook 10](10_leaderboard.ipynb) ranks them all and shows how to enter your own.
# - [Your series](your_series.ipynb) runs the study on a file of your own.
# - [Rebuilding](../docs/reproducing.md) tells how to compute all this again.
