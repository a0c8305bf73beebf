# %% [markdown]
# # Which claims hold?
#
# S. Chiewchanwattana's 2005 dissertation proposes two ways to forecast a series with gaps (FI-GEM and RMD-FSE) and one
# way to fill them (WDC). We have its abstract, contents and captions, but none of its numbers. So we **reconstructed**
# the methods and tested what it claims, and did the same for four companion papers.
#
# Each claim gets, per series, an effect from paired runs, a 95% interval and a verdict, by the one rule in
# [notebook 01](01_data.ipynb). A claim that fails here fails *under our reading*, and on stand-ins for the two Thai
# records. Follow a claim's link for the evidence.

# %% tags=["parameters"]
studies = ["03_fi_gem", "04_rmd_fse", "05_wdc_imputation", "06_wdc_window_size"]
companions = ["11_autoregressive_forests", "12_ensemble_pruning", "13_dynamic_bayesian_networks", "14_trend_estimators"]

# %%
import pandas as pd

from gapcast.study import paths
from gapcast.study.output import Chapter, intervals, say
from gapcast.study.summary import KEY, glance, tally

chapter = Chapter("00_overview")
claims = pd.concat(pd.read_csv(paths.result(f"{name}_claims.csv")) for name in studies + companions)
readings = pd.read_csv(paths.result("07_sensitivity_verdicts.csv"))
flipped = readings[readings["flips"]].groupby(["claim", "series"])["reading"].agg("; ".join).rename("flips_under")
claims = claims.join(flipped, on=["claim", "series"]).reset_index(drop=True)
claims["flips"] = claims["flips_under"].notna()
own = claims[claims["notebook"].isin(studies)]
holds = own["verdict"] == "replicated"
outcome = "full" if holds.all() else "partial" if holds.any() else "failed"

# %% [markdown]
# ## The dissertation

# %%
say(f"The replication is **{outcome}**: of {len(own)} verdicts, {tally(own)}.\n\n{glance(own)}\n\n{KEY}")

# %% [markdown]
# In short: the ensembles are a little better than their own networks, but no better for using several fills. WDC wins
# on a noise-free series and mostly loses on measured ones. [Notebook 07](07_sensitivity.ipynb) shows which reading
# flips which verdict.
#
# ## The companion papers

# %%
say(f"Here the verdicts are {tally(claims.drop(own.index))}.\n\n{glance(claims.drop(own.index))}")

# %% [markdown]
# ## How large, and how sure?
#
# An effect is the log of the rival's error over the proposed method's, so +0.1 means that the rival errs about a tenth
# more. For classification it is a difference of error rates. A claim with several parts shows its worst. The intervals
# cover masks and seeds on these series, not other series.

# %%
marks = claims["stand_in"].map({True: " †", False: ""}) + claims["flips"].map({True: " ‡", False: ""})
shown = claims.assign(effect=intervals(claims), verdict=claims["verdict"] + marks).set_index(["claim", "series"])
chapter.table(
    claims, "all_claims", "Every verdict, with its effect and 95% interval.", shown=shown[["effect", "verdict"]]
)

# %% [markdown]
# ## Where to read on
#
# - [01](01_data.ipynb) and [02](02_fill_in_methods.ipynb) introduce the series, the measures and the classical fills.
# - [08](08_modern_baselines.ipynb) sets the dissertation's methods beside today's.
# - [Your series](your_series.ipynb) runs the same study on a file of your own.
