# %% [markdown]
# # 3. Do five fills forecast better than one? FI-GEM
#
# To forecast from a record with gaps, one fills the gaps and trains a network. But which fill? The
# [dissertation's](../docs/references.md#chiewchanwattana2005) first answer is to take five, train a network on each,
# and join the networks by the generalised ensemble method. It calls this *Fill-In Generalized Ensemble Method*
# (FI-GEM), and reports that it beats each of its networks at every missing rate.
#
# **Reconstructed.** The source names the fills, the training algorithm and the ensemble rule. The network's size, the
# split of the data and the formula for $P_d$ are ours. Table 3.1's caption speaks of six individual networks; we
# follow Figure 3.2, which names five.

# %% tags=["parameters"]
runs = 48
rates = [2.5, 5, 7.5, 10, 12.5, 15]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots"]
length = 2000
gaps = "scattered"  # or "outages" or "high values"
hidden = 6  # units in each network

# %%
import numpy as np

from gapcast.forecasters.gem import gem
from gapcast.networks.training import LAGS
from gapcast.study import masks, rng_for, style
from gapcast.study.dissertation import ensemble_charts, illustrations
from gapcast.study.dissertation.ensemble_claims import against_controls, judge_ensemble
from gapcast.study.dissertation.ensemble_trial import ensemble_trial
from gapcast.study.dissertation.ensembles import DESIGNS, against_reference, run_ensemble
from gapcast.study.indices import relative_excess
from gapcast.study.output import Chapter, say, show_source, verdict_sentences
from gapcast.study.series import load_series

chapter = Chapter("03_fi_gem")
records = load_series(series, length=length)
members = DESIGNS["fi-gem"].members

# %% [markdown]
# ## The method
#
# 1. Fill the history in five ways, all taught in [notebook 02](02_fill_in_methods.ipynb): the smoothing spline, and
#    expectation-maximisation (EM) and regularised EM, each with random and with average selection.
# 2. Train a multilayer perceptron (MLP) on the first three quarters of each fill.
# 3. Measure each network's one-step errors on the readings of the last quarter, the *validation part*.
# 4. Weigh the networks by those errors. The forecast is the weighted sum of theirs
#    ([source](../src/gapcast/forecasters/fi_gem.py)).

# %%
chapter.figure(illustrations.fi_gem_structure(), "fig3-01_fi_gem_structure", "The structure of FI-GEM.")

# %% [markdown]
# ### Training by the extended Kalman filter (EKF)

# %%
say(f"Each network has {LAGS} inputs and {hidden} hidden units.")

# %% [markdown]
# The filter ([Singhal and Wu 1989](../docs/references.md#singhal1989);
# [source](../src/gapcast/networks/mlp.py)) treats the weights $w$ as a state to be estimated, with covariance $P$. For
# each training window, in random order, it takes the error $e$ and the output's gradient $H$ by the weights, and sets
#
# $$K = \frac{P H^\top}{H P H^\top + R}, \qquad w \leftarrow w + K e, \qquad P \leftarrow P - K H P + Q.$$
#
# We start from small random weights and $P = 0.3\,I$, with $Q = 10^{-8} I$. The noise $R$ is the residual variance of a
# linear autoregression. Training stops after 30 passes, or after three that do not lower the validation error, and the
# best pass is kept. Inputs are centred and divided by 2, 6 or 16 standard deviations, whichever gives a pilot network
# the least validation error ([source](../src/gapcast/forecasters/ensemble.py)).
#
# ### The generalised ensemble method (GEM)
#
# Networks that err in different ways partly cancel. With $C_{ij}$ the mean product of the validation errors of networks
# $i$ and $j$, weights $\alpha$ that sum to one give the squared error $\alpha^\top C \alpha$. GEM
# ([Perrone and Cooper 1993](../docs/references.md#perrone1993); [source](../src/gapcast/forecasters/gem.py)) takes the
# least:
#
# $$f_{GEM} = \sum_i \alpha_i f_i, \qquad \alpha = \frac{C^{-1} \mathbf 1}{\mathbf 1^\top C^{-1} \mathbf 1}.$$
#
# Our networks are near duplicates, so we first raise the diagonal of $C$ by 0.1%. Here are two made-up networks whose
# errors share a part.

# %%
shared, own, other = rng_for(seed, "two networks").standard_normal((3, 400))
errors = np.column_stack([0.6 * shared + 0.7 * own, 0.6 * shared + other])
shares, best = np.linspace(0, 1, 51), gem(errors)
figure, (axes,) = style.panels(height=2.0)
axes.plot(shares, [np.mean((errors @ [share, 1 - share]) ** 2) for share in shares], color=style.INK)
axes.plot(best[0], np.mean((errors @ best) ** 2), "*", ms=13, color=style.colour("fi-gem"), label="GEM's weight")
axes.set(xlabel="Weight of the better network", ylabel="Mean squared error")
axes.legend()
chapter.figure(figure, "gem", "A weighted sum of two networks errs less than either alone, at the two ends.")

# %% [markdown]
# ## The experiment
#
# The first 80% of a series is the history, and the gaps fall there. The last 20% is complete, and scores one-step
# forecasts by their mean squared error (MSE). We add two baselines that the dissertation leaves out: the last value,
# and a linear autoregression (AR) on the same inputs. Notebooks 03, 04, 07 and 09 share this trial.

# %%
show_source(ensemble_trial)

# %% [markdown]
# The 48 runs of the committed study were fixed beforehand. In a pilot of 20 runs, no comparison of an ensemble with a
# member on a measured series, averaged over the rates, had a standard deviation above 0.017. So 48 runs give an
# interval of about ±0.005, half the margin of the [verdict rule](01_data.ipynb). At a single rate it is 2.4 times as
# wide.
#
# Each trial also trains a control, in which all five networks get one fill.

# %%
design = {"rates": rates, "runs": runs, "seed": seed, "gaps": masks.GAPS[gaps], "sizes": {"hidden": hidden}}
trained = run_ensemble("fi-gem", records, **design)
results = against_reference(trained, records, seed)
chapter.save(results, "runs")

# %% [markdown]
# ## What came out
#
# $P_d$ is a network's test MSE over that of the *reference*, the same network trained with nothing hidden. Lower is
# better, and 1 means that the gaps cost nothing.

# %%
caption = "Mean Pd of the five networks and of FI-GEM. Whiskers are 95% intervals of the paired ratio to FI-GEM."
chapter.figure(ensemble_charts.performance(results, "fi-gem", members), "fig3-02_fi_gem_performance", caption)
p_d = results.pivot_table("p_d", ["series", "rate"], "method")[[*members, "fi-gem"]]
lowest = p_d.idxmin(axis=1).eq("fi-gem").groupby("series").sum()

# %%
say(
    "\n".join(
        f"- {title}: FI-GEM's $P_d$ runs from {rows['fi-gem'].min():.2f} to {rows['fi-gem'].max():.2f}, and is the "
        f"lowest at {lowest[title]} of the {len(rows)} rates."
        for title, rows in p_d.groupby("series")
    )
)

# %% [markdown]
# $P'_d$ is a rival's excess error over FI-GEM's, averaged over the rates. The dissertation found it above zero for
# every network.

# %%
table = relative_excess(results, "fi-gem").rename(columns={"mean": "p_d_prime"})
caption = "Each network and baseline against FI-GEM. Above zero favours FI-GEM, and ★ marks its strongest rival."
chapter.table(table, "table3-1_fi_gem", caption, shown=ensemble_charts.excess_as_shown(table, "P′d"))

# %%
say(
    "As a geometric mean over rates and runs, against FI-GEM's MSE:\n\n"
    + "\n".join(
        f"- {title}: the best single network ({style.label(row[members].idxmin())}) has "
        f"{row[members].min():.2f} times as much, the linear autoregression {row['autoregression']:.2f} "
        f"times, and the last value {row['last-value']:.2f} times."
        for title, row in np.exp(table["mean_log_ratio"]).unstack().iterrows()
    )
)

# %% [markdown]
# ## The controls: is it the fills that help?
#
# Networks differ by their random starts alone, so almost any ensemble beats its members. A *control* is the method with
# one of its ideas taken out. It meets the same masks, and its networks have the same random starts and scale.
#
# - FI-GEM's own idea is the *different fills*. The control trains all five networks on one fill, EM with average
#   selection, and joins them by GEM.
# - For *GEM's weights*, the controls are a plain average of the five networks, and the one that validates best.

# %%
controls = chapter.controls(against_controls(trained, records))

# %% [markdown]
# ## Verdicts
#
# Both claims have several parts, and each must hold. [Notebook 01](01_data.ipynb) gives the rule, and
# [notebook 07](07_sensitivity.ipynb) tries the other readings.

# %%
found = list(judge_ensemble(trained, records))
for row in found:
    if row["claim"] == "fi-gem-lowest":
        row["criterion"] = f"{lowest[row['series']]} of {len(rates)} rates with the lowest mean Pd"
verdicts = chapter.claims(found, tried_in="07_sensitivity")

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# [Notebook 09](09_many_series.ipynb) tries FI-GEM on many more series, and gives the networks a better fill.
