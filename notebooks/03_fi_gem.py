# %% [markdown]
# # 3. Do five fills forecast better than one? FI-GEM
#
# To forecast from a record with gaps, one fills the gaps and trains a network. But which fill? The dissertation's
# first answer is to take five, train a network on each, and join the networks by the generalised ensemble method
# (GEM). It reports that this ensemble, FI-GEM, beats each of its networks at every missing rate.
#
# **Reconstructed.** The source names the fills, the training algorithm and the ensemble rule. The network's size, the
# split of the data and the formula for $P_d$ are ours. Table 3.1's caption speaks of six individual networks; we
# follow Figure 3.2, which names five.

# %% tags=["parameters"]
runs = 20
rates = [2.5, 5, 7.5, 10, 12.5, 15]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots"]
length = 2000

# %%
import numpy as np

from gapcast.forecasters.ensemble import FIVE_FILLS, train_members
from gapcast.forecasters.gem import gem
from gapcast.networks.mlp import train_mlp
from gapcast.study import charts, claims, illustrations, masks, rng_for, run_trials, style
from gapcast.study.indices import error_ratio, mse, relative_excess
from gapcast.study.output import Chapter, say, verdict_sentences
from gapcast.study.protocol import baselines, split
from gapcast.study.series import load_series

chapter = Chapter("03_fi_gem")
records = load_series(series, length=length)

# %% [markdown]
# ## The method

# %%
chapter.figure(illustrations.fi_gem_structure(), "fig3-01_fi_gem_structure", "The structure of FI-GEM.")

# %% [markdown]
# Each network has 12 inputs and 6 hidden units, and is trained by the extended Kalman filter. The filter treats the
# weights $w$ as a state with covariance $P$. For each sample, with error $e$ and Jacobian $H$,
#
# $$K = \frac{P H^\top}{H P H^\top + R}, \qquad w \leftarrow w + K e, \qquad P \leftarrow P - K H P + Q.$$
#
# GEM then weighs the networks by the second moment $C_{ij}$ of their errors on the validation part:
#
# $$f_{GEM} = \sum_i \alpha_i f_i, \qquad \alpha = \frac{C^{-1} \mathbf 1}{\mathbf 1^\top C^{-1} \mathbf 1}.$$
#
# ## The experiment
#
# The first 60% of a series trains the networks, and the next 20% stops their training and sets $\alpha$. Gaps fall in
# these two parts. The last 20% is complete, and scores one-step forecasts. The *reference* is the same network trained
# with nothing hidden. We add two baselines that the dissertation leaves out: the last value, and a linear
# autoregression on the same 12 inputs.


# %%
def fi_gem_trial(series, rate, run, seed):
    key = (seed, series.name, rate, run)
    history, test = split(series.values)
    gappy = masks.scattered(history, rate, rng_for("mask", *key))
    fills = [fill(gappy, seed=rng_for(name, *key)) for name, fill in FIVE_FILLS.items()]
    members = train_members(gappy, fills, train_mlp, seed=rng_for("networks", *key))
    reference = train_members(history, [history], train_mlp, seed=rng_for("reference", *key))

    each = members.predict(test)
    forecasts = dict(zip(FIVE_FILLS, each.T, strict=True)) | {"fi-gem": each @ gem(members.errors)}
    forecasts |= baselines(gappy, test) | {"reference": reference.predict(test)[:, 0]}
    return [{"method": name, "mse": mse(forecast, test)} for name, forecast in forecasts.items()]


# %%
results = run_trials(fi_gem_trial, {"series": records, "rate": rates, "run": range(runs)}, seed=seed)
results["p_d"] = error_ratio(results, "reference")
chapter.save(results, "runs")

# %% [markdown]
# ## What came out
#
# $P_d$ is a network's test MSE over the reference's. Lower is better, and 1 means that the gaps cost nothing.

# %%
figure = charts.performance(results, [*FIVE_FILLS, "fi-gem"])
chapter.figure(figure, "fig3-02_fi_gem_performance", "P_d of the five networks and of FI-GEM; mean ± SD over runs.")
p_d = results.pivot_table("p_d", ["series", "rate"], "method")[[*FIVE_FILLS, "fi-gem"]]

# %%
say(
    "\n".join(
        f"- {title}: FI-GEM's $P_d$ runs from {rows['fi-gem'].min():.2f} to {rows['fi-gem'].max():.2f}, and is the "
        f"lowest at {(rows.idxmin(axis=1) == 'fi-gem').sum()} of the {len(rows)} rates."
        for title, rows in p_d.groupby("series")
    )
)

# %% [markdown]
# $P'_d$ is a rival's excess error over FI-GEM's, averaged over the rates. The dissertation found it above zero for
# every network.

# %%
table = relative_excess(results.query("method != 'reference'"), "fi-gem").rename(columns={"mean": "p_d_prime"})
caption = "P'_d of each network and baseline, its SD over runs, and the mean log ratio. Above zero favours FI-GEM."
chapter.table(table, "table3-1_fi_gem", caption, shown=table.rename(index=style.label, level="method"))

# %%
say(
    "As a geometric mean over rates and runs, against FI-GEM's MSE:\n\n"
    + "\n".join(
        f"- {title}: the best single network ({style.label(row[list(FIVE_FILLS)].idxmin())}) has "
        f"{row[list(FIVE_FILLS)].min():.2f} times as much, the linear autoregression {row['autoregression']:.2f} "
        f"times, and the last value {row['last-value']:.2f} times."
        for title, row in np.exp(table["mean_log_ratio"]).unstack().iterrows()
    )
)

# %% [markdown]
# ## Verdicts
#
# Both claims have several parts, and each row shows its worst. The rule is in [notebook 01](01_data.ipynb).

# %%
verdicts = chapter.claims(
    claims.fi_gem_lowest(results, records) + claims.ensemble_beats_members(results, records, "fi-gem")
)

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# The means point the dissertation's way, but the runs at a single rate vary too much to confirm every comparison. On
# Mackey-Glass, which has no noise of its own, the fills' errors are all the noise there is: gaps cost a great deal, and
# the ensemble wins a little of it back. On sunspots gaps cost next to nothing, the ensemble's gain is about as small as
# the rule's threshold, and a linear autoregression does about as well.
#
# Beating its own members is a low bar for an ensemble. [Notebook 07](07_sensitivity.ipynb) asks whether five networks
# on *one* fill would do as well.
