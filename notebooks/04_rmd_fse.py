# %% [markdown]
# # 4. Does a selective ensemble of FIR networks do better? RMD-FSE
#
# The [dissertation's](../docs/references.md#chiewchanwattana2005) second forecaster changes two things in
# [FI-GEM](03_fi_gem.ipynb). The networks are finite impulse response (FIR) networks, and a genetic algorithm chooses
# which of them to keep. Hence its name: *reconstructed missing data, finite impulse response selective ensemble*
# (RMD-FSE). The source reports that it and an extended form both beat each of their networks, and that the ensemble's
# weights differ with the missing rate.
#
# **Reconstructed.** The source does not list RMD-FSE's fills; we use FI-GEM's five. Nor does it say what the extension
# is. We add the k-segments fill, the one method of chapter 2 that is otherwise unused.

# %% tags=["parameters"]
runs = 48
rates = [2.5, 5, 7.5, 10, 12.5, 15]  # per cent hidden
seed = 0
series = ["sunspots", "gauge-height"]
length = 2000
gaps = "scattered"  # or "outages" or "high values"
hidden = 8  # units in each network
output_taps = 4  # from each unit; the taps from the input make up the rest of the 12 values that a network sees

# %%
import numpy as np
import pandas as pd

from gapcast.forecasters.gasen import evolve, select
from gapcast.networks.training import LAGS
from gapcast.study import masks, rng_for
from gapcast.study.dissertation import claims, ensemble_charts, illustrations
from gapcast.study.dissertation.ensemble_claims import against_controls, explained_by_rate, judge_ensemble
from gapcast.study.dissertation.ensembles import DESIGNS, against_reference, run_ensemble
from gapcast.study.indices import relative_excess
from gapcast.study.output import Chapter, listing, say, verdict_sentences
from gapcast.study.series import load_series
from gapcast.study.style import label

chapter = Chapter("04_rmd_fse")
records = load_series(series, length=length)
input_taps = LAGS + 1 - output_taps

# %% [markdown]
# ## The method
#
# 1. Fill the history in the five ways of FI-GEM. The extended form adds the k-segments fill of
#    [notebook 02](02_fill_in_methods.ipynb).
# 2. Train a FIR network on the first three quarters of each fill, scaled as in notebook 03.
# 3. Measure each network's one-step errors on the readings of the last quarter.
# 4. Evolve a weight for each network, and keep those whose weight is at least the mean.
# 5. Forecast by the plain average of the networks kept ([source](../src/gapcast/forecasters/rmd_fse.py)).
#
# ### The FIR network
#
# In a FIR network ([Wan 1993](../docs/references.md#wan1993); [source](../src/gapcast/networks/fir.py)) every
# connection is a filter: a weighted sum of the last few values, called its *taps*. A hidden unit $j$ has $M$ taps
# from the input and $T$ to the output:
#
# $$a_j(t) = \tanh\Big(b_j + \sum_{k=0}^{M-1} u_{jk}\, x_{t-k}\Big), \qquad
# \hat x_{t+1} = b + \sum_j \sum_{k=0}^{T-1} v_{jk}\, a_j(t-k).$$

# %%
say(f"Ours has {hidden} hidden units, $M = {input_taps}$ and $T = {output_taps}$, so that it too sees {LAGS} values.")

# %%
caption = f"One hidden unit. The same {input_taps} taps slide along the series, and feed {output_taps} taps more."
chapter.figure(illustrations.fir_unit(input_taps, output_taps), "fir_network", caption)

# %% [markdown]
# An activity $a_j(t)$ feeds $T$ forecasts, so *temporal backpropagation* sends their errors $e$ back through the same
# taps. It passes through the series in time order, with these updates at each step:
#
# $$\Delta v_{jk} = \eta\, e(t)\, a_j(t-k), \qquad \Delta u_{jk} = \eta\, \delta_j(t)\, x_{t-k},$$
#
# $$\delta_j(t) = (1 - a_j(t)^2) \sum_{k=0}^{T-1} v_{jk}\, e(t+k).$$
#
# Our weights start at random with a standard deviation of 0.15, and the rate in pass $p$ is $\eta = 0.015 / (1 + p /
# 10)$. Every tenth pass is validated. Training stops after five checks with no gain or 400 passes, and keeps the best.
#
# ### Selection by a genetic algorithm (GASEN)
#
# Averaging some networks can beat averaging all. GASEN ([Zhou, Wu and Tang 2002](../docs/references.md#zhou2002);
# [source](../src/gapcast/forecasters/gasen.py)) looks for weights $w \ge 0$ that sum to one and have the greatest
# fitness $1 / (w^\top C w)$, where $C$ holds the mean products of the validation errors.
#
# 1. Start with 60 random sets of weights.
# 2. Choose each parent as the fitter of two sets drawn at random.
# 3. Make a child by blending two parents, add noise to a fifth of its weights, and rescale them to sum to one.
# 4. Carry the fittest set over unchanged, and repeat for 100 generations with ever less noise.
# 5. Of $N$ networks, keep those with $w_i \ge 1/N$.
#
# In this made-up case two networks err independently, and the third has the errors of both and more.

# %%
first, second, more = rng_for(seed, "three networks").standard_normal((3, 400))
made_up = np.column_stack([first, second, first + second + more])
evolved = evolve(made_up, seed=seed)
worked = {"Mean squared error (MSE)": np.mean(made_up**2, axis=0), "Evolved weight": evolved, "Share": select(evolved)}
worked = pd.DataFrame(worked, pd.Index(["First", "Second", "Third"], name="Network")).round(2)
chapter.table(worked, "gasen", "GASEN on three made-up networks, and each one's share of the forecast.")

# %% [markdown]
# ## The experiment
#
# The trial, the reference, the baselines, the control and the number of runs are those of notebook 03. One trial trains
# six networks: RMD-FSE chooses among the first five, and the extended form among all six.

# %%
design = {"rates": rates, "runs": runs, "seed": seed, "gaps": masks.GAPS[gaps]}
sizes = {"hidden": hidden, "output_taps": output_taps}
trained = {name: run_ensemble(name, records, sizes=sizes, **design) for name in ["rmd-fse", "extended-rmd-fse"]}
results = {name: against_reference(ensemble, records, seed) for name, ensemble in trained.items()}
weights = {name: ensemble.weights() for name, ensemble in trained.items()}
chapter.save(pd.concat(results.values()).drop_duplicates(["series", "rate", "run", "method"]), "runs")
chapter.save(pd.concat(weights, names=["ensemble"]).round(4), "weight_runs")


# %%
def report(name, weights_figure, errors_figure, errors_table):
    title, stem = label(name), name.replace("-", "_")
    caption = f"GASEN's mean evolved weight for each FIR network of {title}, with its 95% interval."
    chapter.figure(ensemble_charts.ensemble_weights(weights[name]), f"{weights_figure}_{stem}_weights", caption)
    figure = ensemble_charts.performance(results[name], name, DESIGNS[name].members)
    caption = f"Mean Pd of the networks and of {title}. Whiskers are 95% intervals of the paired ratio to {title}."
    chapter.figure(figure, f"{errors_figure}_{stem}_performance", caption)
    table = relative_excess(results[name], name).rename(columns={"mean": "p_d_prime"})
    caption = f"Each network and baseline against {title}. Above zero favours it, and ★ marks its strongest rival."
    chapter.table(table, f"{errors_table}_{stem}", caption, shown=ensemble_charts.excess_as_shown(table, "P′d"))


# %% [markdown]
# ## RMD-FSE
#
# First the weights. If they depend on the missing rate, a network's bars should differ by more than their whiskers.

# %%
report("rmd-fse", "fig3-03", "fig3-04", "table3-2")

# %% [markdown]
# ## Extended RMD-FSE

# %%
report("extended-rmd-fse", "fig3-05", "fig3-06", "table3-3")

# %%
both = trained["rmd-fse"].errors().join(trained["extended-rmd-fse"].errors()["extended-rmd-fse"])
ratios = np.exp(np.log(both.div(both["rmd-fse"], axis=0)).groupby("series", sort=False).mean())
alone = weights["rmd-fse"].apply(lambda evolved: select(evolved).max() == 1, axis=1).groupby("series").mean()
chapter.save(alone.to_frame("share"), "single_network")

# %%
say(
    "As a geometric mean over rates and runs, against RMD-FSE's MSE:\n\n"
    + "\n".join(
        f"- {title}: the best single network has {row[DESIGNS['rmd-fse'].members].min():.3f} times as much, the "
        f"extended form {row['extended-rmd-fse']:.3f} times, and the linear autoregression {row['autoregression']:.3f}."
        for title, row in ratios.iterrows()
    )
    + "\n\nGASEN keeps a single network in "
    + listing(f"{alone[title]:.0%} of the runs on {title}" for title in records)
    + ". In those runs RMD-FSE is no ensemble, but a way to choose one network."
)

# %% [markdown]
# ## Do the weights depend on the missing rate?
#
# The source says of its figures that the weights differ with the rate. That describes a picture, so it gets no verdict.
# The weights of any one run differ from rate to rate by chance, which may be what the dissertation saw. We give the
# share of the weights' variance that lies between the rates, beside the share that chance alone gives. The upper bound
# is the 97.5th percentile when the runs are resampled, which errs on the high side.

# %%
shares = {}
for name in trained:
    for record, evolved in claims.by_series(weights[name], records):
        shares[label(name), record.title] = explained_by_rate(evolved, rng_for(seed, "shares"))
shares = pd.DataFrame(shares).T.rename_axis(["ensemble", "series"])
shown = shares.map("{:.1%}".format).set_axis(["Explained by the rate", "At most", "By chance"], axis=1)
caption = "The share of the variance of GASEN's weights that the missing rate explains."
chapter.table(shares, "weights_by_rate", caption, shown=shown.rename_axis(index=str.capitalize))

# %% [markdown]
# ## The controls: is it the fills that help?
#
# As in notebook 03, one control trains as many networks on one fill, and selects among them by GASEN. The controls for
# the selection itself are a plain average of all the networks, and the one that validates best.

# %%
controls = chapter.controls(row for name in trained for row in against_controls(trained[name], records))

# %% [markdown]
# ## Verdicts
#
# [Notebook 01](01_data.ipynb) gives the rule, and [notebook 07](07_sensitivity.ipynb) tries the other readings.

# %%
found = [row for name in trained for row in judge_ensemble(trained[name], records)]
verdicts = chapter.claims(found, tried_in="07_sensitivity")

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# [Notebook 09](09_many_series.ipynb) judges these claims over twelve rivers.
