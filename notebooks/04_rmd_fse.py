# %% [markdown]
# # 4. Does a selective ensemble of FIR networks do better? RMD-FSE
#
# The dissertation's second forecaster changes two things in [FI-GEM](03_fi_gem.ipynb). The networks are finite impulse
# response (FIR) networks, and a genetic algorithm chooses which of them to keep. Hence its name: *reconstructed missing
# data, finite impulse response selective ensemble* (RMD-FSE). The source reports that it and an extended form both beat
# each of their networks, and that the ensemble's weights differ with the missing rate.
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

# %%
import numpy as np
import pandas as pd

from gapcast.forecasters.gasen import evolve, select
from gapcast.study import masks, rng_for
from gapcast.study.dissertation import claims, ensemble_charts, illustrations
from gapcast.study.dissertation.ensembles import DESIGNS, against_reference, run_ensemble
from gapcast.study.indices import relative_excess
from gapcast.study.output import Chapter, listing, say, verdict_sentences
from gapcast.study.series import load_series
from gapcast.study.style import label

chapter = Chapter("04_rmd_fse")
records = load_series(series, length=length)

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
# connection is a filter: a weighted sum of the last few values, called its *taps*. Ours has 8 hidden units, with 9 taps
# from the input and 4 to the output, so that it too sees 12 values:
#
# $$a_j(t) = \tanh\Big(b_j + \sum_{k=0}^{8} u_{jk}\, x_{t-k}\Big), \qquad
# \hat x_{t+1} = b + \sum_j \sum_{k=0}^{3} v_{jk}\, a_j(t-k).$$

# %%
caption = "One hidden unit of the FIR network. The same nine taps slide along the series, and feed four taps more."
chapter.figure(illustrations.fir_unit(), "fir_network", caption)

# %% [markdown]
# An activity $a_j(t)$ feeds four forecasts, so *temporal backpropagation* sends their errors $e$ back through the same
# taps. It passes through the series in time order, with these updates at each step:
#
# $$\Delta v_{jk} = \eta\, e(t)\, a_j(t-k), \qquad \Delta u_{jk} = \eta\, \delta_j(t)\, x_{t-k},$$
#
# $$\delta_j(t) = (1 - a_j(t)^2) \sum_{k=0}^{3} v_{jk}\, e(t+k).$$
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
# The trial, the reference, the baselines and the number of runs are those of notebook 03. One trial trains six
# networks: RMD-FSE chooses among the first five, and the extended form among all six.

# %%
design = {"rates": rates, "runs": runs, "seed": seed, "gaps": masks.GAPS[gaps]}
trained = {name: run_ensemble(name, records, **design) for name in ["rmd-fse", "extended-rmd-fse"]}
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
# ## Verdicts
#
# The weights of any one run differ from rate to rate by chance alone, which may be what the dissertation saw. So the
# effect is the log of their mean squared distance between rates, over that between runs at one rate. Each run
# contributes its jackknife value, which makes the interval rather too wide when the weights do not differ. The rule is
# in [notebook 01](01_data.ipynb).

# %%
found = []
for name, ensemble in trained.items():
    members = DESIGNS[name].members
    for record, errors in claims.by_series(ensemble.errors(), records):
        signs = claims.signs(errors, name, members, "P′d")
        found.append(claims.row(f"{name}-beats-members", claims.beats_each(errors, name, members), record, signs))
for name in trained:
    for record, evolved in claims.by_series(weights[name], records):
        found.append(claims.row(f"{name}-weights-differ", claims.weights_differ(evolved), record))
verdicts = chapter.claims(found)

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# [Notebook 07](07_sensitivity.ipynb) tries other readings of the ensemble, and [notebook 09](09_many_series.ipynb)
# tries it on twelve rivers.
