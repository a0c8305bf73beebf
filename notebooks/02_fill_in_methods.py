# %% [markdown]
# # 2. How do the classical fills work, and how well?
#
# Chapter 2 of the dissertation gathers the tools that its forecasters are built from: ways to fill gaps, and a neural
# network. This notebook states each one and measures every fill in the package at the rates of chapter 3.
#
# **Reconstructed.** The source names the methods. The algorithms are the standard ones. How a multivariate method is
# applied to one series, and what "random" and "average selection" mean, is our reading. The
# [methods page](../docs/methods.md) has the details.

# %% tags=["parameters"]
runs = 20
rates = [2.5, 5, 7.5, 10, 12.5, 15]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height"]
length = 2000

# %%
from gapcast.imputers import IMPUTERS
from gapcast.study import charts, illustrations, masks, rng_for, run_trials, style
from gapcast.study.indices import error_ratio, fill_scores
from gapcast.study.output import Chapter, mean_and_spread, say
from gapcast.study.series import load_series

chapter = Chapter("02_fill_in_methods")
records = load_series(series, length=length)

# %% [markdown]
# ## The fills
#
# The **cubic smoothing spline** is the curve $f$ that minimises
#
# $$\sum_t (x_t - f(t))^2 + \lambda \int f''(t)^2 \, dt,$$
#
# with $\lambda$ chosen by generalised cross-validation (GCV). At $\lambda = 0$ it is the interpolating spline.
#
# The other methods see the series as a matrix whose rows are lagged windows. **EM** takes the rows to be Gaussian. It
# alternates between estimating the mean $\mu$ and covariance $C$, and replacing each row's missing part $m$ by its
# regression on the available part $a$:
#
# $$\hat x_m = \mu_m + C_{ma} (C_{aa} + h^2 I)^{-1} (x_a - \mu_a), \qquad h = 0.$$
#
# **Regularised EM** chooses $h > 0$ by GCV. A missing value lies in several rows and so has several estimates:
# *average selection* takes their mean, and *random selection* one of them. **Multiple imputation** (MI) draws the
# missing parts and the parameters instead of estimating them, and pools twenty draws.
#
# Two methods assume no distribution. **OCSFCM** clusters the rows, with memberships $u_{ik}$ in centres $v_i$, and sets
#
# $$\hat x_{kj} = \sum_i u_{ik}^2 v_{ij} \Big/ \sum_i u_{ik}^2.$$
#
# The **k-segments principal curve** is a polygonal line through the cloud of rows. A row is projected on it by its
# readings, and the rest is read off the line.

# %%
shown = ["smoothing-spline", "em", "em-random", "ocsfcm", "k-segments"]
figure, panels = style.panels(len(records), columns=1, height=2.0)
for axes, record in zip(panels, records.values(), strict=True):
    gappy = masks.scattered(record.values, 15, rng_for(seed, "example", record.name))
    fills = {name: IMPUTERS[name](gappy, seed=seed) for name in shown}
    charts.fills_in_time(axes, record.values, gappy, fills, slice(100, 170))
    axes.set(title=record.title, xlabel=f"Time (one step: {record.step})", ylabel=record.unit)
style.legend(figure, columns=4)
chapter.figure(figure, "example_fills", "Five fills of a short stretch with 15% of the series hidden.")

# %% [markdown]
# ## The experiment
#
# Hide, fill, score. Every method in `IMPUTERS` takes part, so one that you add appears here.


# %%
def fill_trial(series, rate, run, method, seed):
    gappy = masks.scattered(series.values, rate, rng_for(seed, "mask", series.name, rate, run))
    filled = method(gappy, seed=rng_for(seed, "fill", series.name, rate, run))
    return fill_scores(filled, gappy, series.values)


results = run_trials(fill_trial, {"series": records, "rate": rates, "run": range(runs), "method": IMPUTERS}, seed=seed)
chapter.save(results, "runs")

# %% [markdown]
# ## What came out

# %%
results["ratio"] = error_ratio(results, "linear")
per_run = results.groupby(["series", "method", "run"], sort=False)["ratio"].mean().reset_index()
table = per_run.groupby(["series", "method"], sort=False)["ratio"].agg(["mean", "std"])
wide = per_run.pivot_table("ratio", "method", "series", mean_and_spread, sort=False).rename(index=style.label)
chapter.table(table, "relative_mse", "MSE over linear interpolation's, all rates; mean ± SD over runs.", shown=wide)

# %%
say(
    "\n".join(
        f"- {title}: the least error is {row.min():.2f} of linear interpolation's ({style.label(row.idxmin())}). "
        f"Random selection has {row['em-random'] / row['em']:.2f} times the error of average selection, and "
        f"regularised EM {row['regem'] / row['em']:.2f} times that of plain EM."
        for title, row in per_run.pivot_table("ratio", "series", "method", sort=False).iterrows()
    )
)

# %% [markdown]
# Random selection sometimes picks a row in which the missing value lies at an edge, seen from one side only, so it
# errs more. Regularisation changes little, since there are far more rows than columns. So chapter 3's five fills are
# fewer than they seem: two pairs of near twins, and a spline.
#
# ## The network
#
# The forecaster is a perceptron with one hidden layer, which maps the last $k = 12$ values to the next:
#
# $$o^{(1)}_j = \tanh\Big(\sum_i w^{(1)}_{i,j}\, x_{t-i} + b_j\Big), \qquad
# \hat x_t = \sum_j w^{(2)}_{j}\, o^{(1)}_j + b.$$

# %%
chapter.figure(illustrations.perceptron(), "fig2-01_feedforward_network", "A multilayer feedforward network.")

# %% [markdown]
# [Notebook 03](03_fi_gem.ipynb) trains one on each fill and joins them.
