# %% [markdown]
# # 4. Does a selective ensemble of FIR networks do better? RMD-FSE
#
# The dissertation's second forecaster changes two things in [FI-GEM](03_fi_gem.ipynb). The networks are finite impulse
# response (FIR) networks, and a genetic algorithm (GASEN) chooses which of them to keep. It reports that this
# ensemble, RMD-FSE, and an extended form both beat each of their networks, and that GASEN's weights differ with the
# missing rate.
#
# **Reconstructed.** The source does not list RMD-FSE's fills; we use FI-GEM's five. Nor does it say what the extension
# is. We add the k-segments fill, the one method of chapter 2 that is otherwise unused.

# %% tags=["parameters"]
runs = 20
rates = [2.5, 5, 7.5, 10, 12.5, 15]  # per cent hidden
seed = 0
series = ["sunspots", "gauge-height"]
length = 2000

# %%
import numpy as np

from gapcast.forecasters.ensemble import FIVE_FILLS, train_members
from gapcast.forecasters.gasen import evolve, select
from gapcast.forecasters.rmd_fse import SIX_FILLS
from gapcast.networks.fir import train_fir
from gapcast.study import charts, claims, masks, rng_for, run_trials, style
from gapcast.study.indices import error_ratio, mse, relative_excess
from gapcast.study.output import Chapter, say, verdict_sentences
from gapcast.study.protocol import baselines, split
from gapcast.study.series import load_series

chapter = Chapter("04_rmd_fse")
records = load_series(series, length=length)

# %% [markdown]
# ## The method
#
# In a FIR network every connection is a filter over the recent past. Ours has 8 hidden units, with 9 taps from the
# input and 4 to the output, so it too sees 12 values:
#
# $$a_j(t) = \tanh\Big(b_j + \sum_{k=0}^{8} u_{jk}\, x_{t-k}\Big), \qquad
# \hat x_{t+1} = b + \sum_j \sum_{k=0}^{3} v_{jk}\, a_j(t-k).$$
#
# *Temporal backpropagation* sends the errors $e$ backward through the same filters:
#
# $$\delta_j(t) = (1 - a_j(t)^2) \sum_{k=0}^{3} v_{jk}\, e(t+k), \qquad \Delta u_{jk} = \eta\, \delta_j(t)\, x_{t-k}.$$
#
# GASEN evolves weights $w \ge 0$ that sum to one, with fitness $1 / (w^\top C w)$, where $C$ is the second moment of
# the validation errors. Of $N$ networks, those with $w_i \ge 1/N$ stay, and are averaged plainly.
#
# ## The experiment
#
# The split, the reference and the baselines are those of notebook 03. One trial trains six networks: RMD-FSE chooses
# among the first five, and the extended form among all six.


# %%
def rmd_fse_trial(series, rate, run, seed):
    key = (seed, series.name, rate, run)
    history, test = split(series.values)
    gappy = masks.scattered(history, rate, rng_for("mask", *key))
    fills = [fill(gappy, seed=rng_for(name, *key)) for name, fill in SIX_FILLS.items()]
    members = train_members(gappy, fills, train_fir, seed=rng_for("networks", *key))
    reference = train_members(history, [history], train_fir, seed=rng_for("reference", *key))

    each = members.predict(test)
    forecasts, rows = dict(zip(SIX_FILLS, each.T, strict=True)), []
    for ensemble, names in {"rmd-fse": FIVE_FILLS, "extended-rmd-fse": SIX_FILLS}.items():
        evolved = evolve(members.errors[:, : len(names)], seed=rng_for("gasen", *key))
        forecasts[ensemble] = each[:, : len(names)] @ select(evolved)
        rows += [{"ensemble": ensemble, "method": n, "weight": w} for n, w in zip(names, evolved, strict=True)]
    forecasts |= baselines(gappy, test) | {"reference": reference.predict(test)[:, 0]}
    return rows + [{"method": name, "mse": mse(forecast, test)} for name, forecast in forecasts.items()]


# %%
rows = run_trials(rmd_fse_trial, {"series": records, "rate": rates, "run": range(runs)}, seed=seed)
weights = rows.dropna(subset="weight").drop(columns="mse")
results = rows.dropna(subset="mse").drop(columns=["ensemble", "weight"])
results["p_d"] = error_ratio(results, "reference")
chapter.save(results, "runs")
chapter.save(weights.round({"weight": 4}), "weight_runs")

# %% [markdown]
# ## RMD-FSE
#
# First the weights. If they depend on the missing rate, the groups of bars should differ by more than the whiskers.

# %%
caption = "GASEN's evolved weight for each FIR network of {}; mean ± SD over runs."
figure = charts.ensemble_weights(weights.query("ensemble == 'rmd-fse'"))
chapter.figure(figure, "fig3-03_rmd_fse_weights", caption.format("RMD-FSE"))

# %%
figure = charts.performance(results, [*FIVE_FILLS, "rmd-fse"])
chapter.figure(figure, "fig3-04_rmd_fse_performance", "P_d of the five networks and of RMD-FSE; mean ± SD over runs.")


# %%
def excess_table(ensemble, name):
    rivals = results[results["method"].isin([ensemble, *claims.MEMBERS[ensemble], "last-value", "autoregression"])]
    table = relative_excess(rivals, ensemble).rename(columns={"mean": "p_d_prime"})
    caption = f"P'_d, its SD over runs, and the mean log ratio. Above zero favours {style.label(ensemble)}."
    chapter.table(table, name, caption, shown=table.rename(index=style.label, level="method"))


excess_table("rmd-fse", "table3-2_rmd_fse")

# %% [markdown]
# ## Extended RMD-FSE

# %%
figure = charts.ensemble_weights(weights.query("ensemble == 'extended-rmd-fse'"))
chapter.figure(figure, "fig3-05_extended_rmd_fse_weights", caption.format("extended RMD-FSE"))

# %%
figure = charts.performance(results, [*SIX_FILLS, "extended-rmd-fse"])
caption = "P_d of the six networks and of extended RMD-FSE; mean ± SD over runs."
chapter.figure(figure, "fig3-06_extended_rmd_fse_performance", caption)

# %%
excess_table("extended-rmd-fse", "table3-3_extended_rmd_fse")
ratios = np.exp(relative_excess(results, "rmd-fse")["mean_log_ratio"]).unstack().loc[list(records)]

# %%
say(
    "As a geometric mean over rates and runs, against RMD-FSE's MSE:\n\n"
    + "\n".join(
        f"- {title}: the best single network has {row[list(FIVE_FILLS)].min():.2f} times as much, the extended form "
        f"{row['extended-rmd-fse']:.2f} times, and the linear autoregression {row['autoregression']:.2f} times."
        for title, row in ratios.iterrows()
    )
)

# %% [markdown]
# ## Verdicts
#
# For the weights, the effect is the log of their mean squared distance between rates over that between runs at one
# rate. Each run contributes its jackknife value, which makes the interval rather too wide when the weights do not
# differ. The rule is in [notebook 01](01_data.ipynb).

# %%
found = []
for ensemble, evolved in weights.groupby("ensemble", sort=False):
    found += claims.ensemble_beats_members(results, records, ensemble) + claims.weights_differ(
        evolved, records, ensemble
    )
verdicts = chapter.claims(found)

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# The ensembles do beat their networks, but narrowly, and neither beats a linear autoregression on the plain linear
# fill. The sixth network adds nothing that we can measure. The weights of any one run differ widely from rate to rate,
# which may be what the dissertation saw; they differ about as widely between two runs at one rate.
