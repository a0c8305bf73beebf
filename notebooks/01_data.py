# %% [markdown]
# # 1. The series, the gaps and the measures
#
# Every experiment in this compendium has one shape: take a complete series, hide some values, let a method work on
# the rest, and score it against what was hidden. This notebook introduces the three parts: the series, the ways of
# hiding values, and the scores.
#
# **Reconstructed.** We have the [dissertation's](../docs/references.md#chiewchanwattana2005) front matter only. It
# names the series and the indices; the lengths, the formulas and the verdict rule are ours.

# %% tags=["parameters"]
runs = 20
rates = [10, 20, 30, 40, 50, 60, 70]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000

# %%
import numpy as np
import pandas as pd

from gapcast.gaps import find_runs
from gapcast.study import masks, rng_for, run_trials, style
from gapcast.study.output import Chapter, listing, mean_and_spread, say
from gapcast.study.series import load_series
from gapcast.study.verdicts import judge

chapter = Chapter("01_data")
records = load_series(series, length=length)

# %% [markdown]
# ## The series
#
# Mackey-Glass ([Mackey and Glass 1977](../docs/references.md#mackey1977)) is a chaotic system without noise:
#
# $$\frac{dx}{dt} = \frac{0.2\, x(t-17)}{1 + x(t-17)^{10}} - 0.1\, x(t).$$
#
# The other three are measured. The dissertation's gauge height (Ban Luang) and air temperature (Nakhon Ratchasima) are
# not to be had, so a river in Florida and the air at Hyderabad **stand in** for them, and are labelled so throughout.
# The [data page](../data/README.md) gives the credits, and the setting that swaps the originals in.

# %%
MOST_SHOWN = {"mackey-glass": 200}  # it turns every few steps, so more would be a blur
figure, panels = style.panels(len(records), columns=1, height=1.7)
for axes, letter, record in zip(panels, "abcdefgh", records.values(), strict=False):
    values = record.values[: MOST_SHOWN.get(record.name)]
    title = f"({letter}) {record.title}"
    if len(values) < len(record.values):
        title += f": the first {len(values)} of its {len(record.values):,} values"
    axes.plot(values, lw=0.6, color=style.INK)
    axes.set(title=title, xlabel=f"Time (one step: {record.step})", ylabel=record.unit)
chapter.figure(figure, "fig5-01_the_series", f"The series, of which we study the last {length:,} values each.")

# %% [markdown]
# One number says much about how hard a series is to fill: how far a value lies from the mean of its two neighbours.

# %%
facts = pd.DataFrame(
    {
        "series": record.title,
        "unit": record.unit,
        "mean": record.values.mean(),
        "sd": record.values.std(),
        "lag-1 correlation": np.corrcoef(record.values[1:], record.values[:-1])[0, 1],
        "roughness": np.mean((np.diff(record.values, 2) / 2) ** 2) / record.values.var(),
    }
    for record in records.values()
)
shown = facts.rename(columns=str.capitalize).rename(columns={"Sd": "Standard deviation (SD)"})
caption = "Roughness is the mean squared error of the neighbours' mean, as a share of the series' variance."
chapter.table(facts, "series", caption, shown=shown)

# %%
say(f"From the smoothest to the roughest, the series are {listing(facts.sort_values('roughness')['series'])}.")

# %% [markdown]
# ## Kinds of gap
#
# The main studies hide values completely at random. Real records also lose whole runs, and lose the high values when
# a gauge fails in a flood; [notebook 07](07_sensitivity.ipynb) tries both.

# %%
kinds = {"Scattered": masks.scattered, "In runs": masks.in_runs, "At high values": masks.at_high_values}
(example,) = load_series(["gauge-height"], length=300).values()
figure, panels = style.panels(3, columns=1, height=1.5, sharex=True)
for axes, (kind, hide) in zip(panels, kinds.items(), strict=True):
    gappy = hide(example.values, 20, rng_for(seed, kind))
    axes.plot(gappy, ".", ms=3, color=style.INK, label="Reading")
    axes.plot(
        np.where(np.isnan(gappy), example.values, np.nan), "o", mfc="none", color=style.PALETTE[1], label="Hidden"
    )
    axes.set(title=f"{kind}: {example.title}", ylabel=example.unit)
panels[-1].set_xlabel(f"Time (one step: {example.step})")
style.legend(figure)
chapter.figure(figure, "kinds_of_gap", "Three ways to hide a fifth of the values.")

# %% [markdown]
# Even scattered losses join up as the rate grows, and whole windows become rare. That matters for a method that
# copies from complete windows.


# %%
def gap_trial(rate, run, length, seed):
    hidden = np.isnan(masks.scattered(np.zeros(length), rate, rng_for(seed, rate, run)))
    starts, ends = find_runs(hidden)
    whole = ~np.lib.stride_tricks.sliding_window_view(hidden, 5).any(axis=1)
    return {"mean gap": np.mean(ends - starts), "longest gap": np.max(ends - starts), "whole windows of 5": whole.sum()}


gaps = run_trials(gap_trial, {"rate": rates, "run": range(runs)}, length=length, seed=seed)
shown = gaps.drop(columns="run").groupby("rate").agg(mean_and_spread).rename(columns=str.capitalize)
shown.index.name = "Hidden (%)"
chapter.table(gaps, "gap_runs", f"Gaps among {length:,} values by per cent hidden; mean ± SD over runs.", shown=shown)

# %% [markdown]
# ## The measures
#
# A fill is scored on the $M$ hidden values alone, by Pearson's correlation (CORR) and by the mean squared error,
#
# $$\mathrm{MSE} = \frac1M \sum_m (x_m - \hat x_m)^2.$$
#
# A forecaster's test MSE $E^T$ is compared with $E^{RN}$, that of the same network trained on complete data, over $R$
# runs; and with $E^{RF}$, that of the proposed ensemble, over the runs and $L$ missing rates:
#
# $$P_d = \frac1R \sum_j \frac{E^T_j}{E^{RN}_j}, \qquad
# P'_d = \frac1{LR} \sum_{d} \sum_j \frac{E^T_j - E^{RF}_j}{E^{RF}_j}.$$
#
# $P_{Imp}$ is $P'_d$ for fills, with WDC as the proposed method. A value above zero is meant to favour the proposal.
# But a mean of ratios is biased. Here are two methods that are equally good, with errors that vary from run to run:

# %%
first, second = np.exp(0.3 * rng_for(seed, "equal methods").standard_normal((2, 10_000)))
index, finding = np.mean((first - second) / second), judge(np.log(first / second))

# %%
say(f"Their $P'_d$ is {index:+.3f}, as if the second were better. Their mean log ratio is {finding.effect:+.3f}.")

# %% [markdown]
# ## The verdict rule
#
# So verdicts rest on the log ratio. A run's *effect* is log(rival's error / proposed method's error) on the same mask,
# averaged over the rates. We take the 95% $t$ interval over runs and compare it with a threshold.
#
# | Form of claim | Replicated | Not replicated |
# |---|---|---|
# | Better | the interval lies above 0 | otherwise, it lies below +0.01 |
# | No worse | the interval lies above −0.05 | it lies below −0.05 |
# | All of several parts | every part is | a part is not, after [Holm's](../docs/references.md#holm1979) correction |
#
# Anything else is inconclusive. An interval covers masks and seeds on one series, and says nothing of other series.
# Over a kind of series, such as the rivers of [notebook 09](09_many_series.ipynb), each series gives one effect.
#
# ## How a claim is reported
#
# Where the source is silent we had to choose, and each reasonable choice is a *reading* of the method. A *control* is
# the proposed method with its idea taken out. Every page reports a claim, on each series, in the same three parts:
#
# - **The verdict** says whether it is so under our main reading.
# - **Reverses if** names the least change of reading that gives the opposite verdict, among those that
#   [notebook 07](07_sensitivity.ipynb) tries. For a claim that is not replicated, this is how the source's result may
#   have come about.
# - **The control** tells whether the proposed idea does the work. The method is *ahead of* its control if it is better
#   by the rule above, *no better than* it if that is refuted, and *behind* it if the whole interval lies below 0. A win
#   that the control also gets says nothing for the idea.
#
# We add up no verdicts, since series and readings are not votes. A stand-in and its kind of series are two rows, and
# neither says anything certain of the Thai record. A test that could not have been won is inconclusive, and says why.
# These rules were [set after we had seen results](../docs/methods.md#rules-that-were-set-after-results-had-been-seen).
