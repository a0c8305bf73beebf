# %% [markdown]
# # 2. How do the classical fills work, and how well?
#
# Chapter 2 of the [dissertation](../docs/references.md#chiewchanwattana2005) gathers the tools that its forecasters are
# built from: ways to fill gaps, and a neural network. This notebook teaches each one, and measures every fill in the
# package at the rates of chapter 3.
#
# **Reconstructed.** The source names the methods. The algorithms are the standard ones. How a multivariate method is
# applied to one series, and what "random" and "average selection" mean, is our reading. The
# [methods page](../docs/methods.md) sets what is stated apart from what is ours.

# %% tags=["parameters"]
runs = 20
rates = [2.5, 5, 7.5, 10, 12.5, 15]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height"]
length = 2000
methods = []  # names, or "module:function"; none means every imputer of the package but "zero"
gaps = ["scattered"]  # or "outages", "high values" or "module:function"

# %%
import numpy as np
import pandas as pd

from gapcast.imputers import IMPUTERS
from gapcast.study import benchmark, charts, masks, rng_for, style
from gapcast.study.dissertation import fill_pictures, illustrations
from gapcast.study.experiments import fill_trial
from gapcast.study.output import Chapter, listing, say, show_source
from gapcast.study.series import load_series
from gapcast.study.tables import best_of_each

chapter = Chapter("02_fill_in_methods")
records = load_series(series, length=length)
(example,) = load_series(["mackey-glass"], length=length).values()

# %% [markdown]
# ## The smoothing spline
#
# The idea is to draw a smooth curve near the readings, and to read the missing values off it. The cubic smoothing
# spline ([Reinsch 1967](../docs/references.md#reinsch1967);
# [source](../src/gapcast/imputers/smoothing_spline.py)) is the curve $f$ that minimises
#
# $$\sum_t (x_t - f(t))^2 + \lambda \int f''(t)^2 \, dt.$$
#
# At $\lambda = 0$ it passes through every reading, and is the *interpolating* spline of chapter 4. The fitted values
# are $S_\lambda x$ for some matrix $S_\lambda$.
#
# 1. For each $\lambda$ from $10^{-4}$ to $10^8$, fit the spline to the $n$ readings.
# 2. Keep the $\lambda$ with the least generalised cross-validation (GCV) score,
#    $n \lVert x - S_\lambda x \rVert^2 / \operatorname{tr}(I - S_\lambda)^2$.
# 3. Fill each gap from that curve. The readings stay as they are.
#
# ## From a series to a table
#
# The other methods were made for tables. So we standardise the series and write each *lagged window* of it as a row.
# A missing value then lies in several rows, here in three.

# %%
toy = np.array([3, 5, np.nan, 8, 6, 4])
rows = pd.DataFrame(np.lib.stride_tricks.sliding_window_view(toy, 3), columns=["First", "Second", "Third"])
chapter.table(
    rows, "windows", "The series 3, 5, ?, 8, 6, 4 in windows of three.", shown=rows.astype(object).fillna("?")
)

# %% [markdown]
# A method estimates the value once in each row. *Average selection* takes the mean of those estimates, and *random
# selection* takes one of them ([source](../src/gapcast/imputers/windows.py)). Every method starts from straight lines
# across the gaps, and a row with no reading is left out.
#
# With windows of two values the rows are points in a plane, and each method's idea can be seen.
# Expectation-maximisation (EM) fits a straight line to the cloud, fuzzy c-means (OCSFCM) a few centres, and k-segments
# a bent line through its middle.

# %%
logistic = [0.3]
for _ in range(600):
    x = logistic[-1]
    logistic.append(3.9 * x * (1 - x))
noisy = np.array(logistic) + rng_for(seed, "logistic").normal(0, 0.02, len(logistic))
caption = "Windows of two values of a noisy logistic map, and the second value that each method infers from the first."
chapter.figure(fill_pictures.three_views(noisy), "three_views", caption)

# %% [markdown]
# ## Expectation-maximisation (EM) and its regularised form
#
# EM ([Dempster, Laird and Rubin 1977](../docs/references.md#dempster1977); [source](../src/gapcast/imputers/em.py))
# takes the rows, of 12 values each, to be Gaussian. It alternates between two steps until the likelihood stops rising.
#
# 1. Estimate the mean $\mu$ and the covariance $C$ of the completed rows. Add to $C$ the mean of the rows' conditional
#    covariances $V$, or it would be too small.
# 2. In each row, replace the missing part $m$ by its regression on the available part $a$:
#
# $$\hat x_m = \mu_m + C_{ma} (C_{aa} + h^2 I)^{-1} (x_a - \mu_a), \qquad V = C_{mm} - C_{ma} C_{aa}^{-1} C_{am}.$$
#
# Plain EM has $h = 0$. Regularised EM ([Schneider 2001](../docs/references.md#schneider2001);
# [source](../src/gapcast/imputers/regem.py)) scales the columns to unit variance, and chooses $h$ for each pattern of
# gaps by GCV. With $d_i$ the $r$ eigenvalues of $C_{aa}$ and $g_i = h^2 / (d_i + h^2)$, it minimises the residual
# variance over $(n - 1 - r + \sum_i g_i)^2$, and $V$ is the covariance of that ridge's residuals. It stops when the
# fills change by less than 1%.
#
# ## Multiple imputation (MI)
#
# EM gives the likeliest value, as if nothing were in doubt. MI ([Rubin 1987](../docs/references.md#rubin1987)) gives
# several values that could each have been. We draw them by data augmentation
# ([Tanner and Wong 1987](../docs/references.md#tanner1987); [source](../src/gapcast/imputers/mi.py)).
#
# 1. Start from EM's $\mu$ and $C$.
# 2. In each row, draw the missing part from $\mathcal N(\hat x_m, V)$.
# 3. From the $n$ completed rows, with mean $\bar x$ and covariance $S$, draw $C \sim \mathcal W^{-1}(n - 1, nS)$, an
#    inverse Wishart matrix, and then $\mu \sim \mathcal N(\bar x, C / n)$.
# 4. Repeat steps 2 and 3, keeping every third completion until there are twenty. The fill is their mean.
#
# One draw has about twice the squared error of that mean, since its own scatter adds to the truth's. That matters in
# [notebook 07](07_sensitivity.ipynb).

# %%
(spots,) = load_series(["sunspots"], length=length).values()
gappy = masks.in_runs(spots.values, 25, rng_for(seed, "draws"), longest=6)
span = slice(100, 160)
times = np.arange(len(gappy))
figure, (axes,) = style.panels(height=2.2)
for draw in range(8):
    drawn = IMPUTERS["mi"](gappy, draws=1, seed=draw)
    axes.plot(times[span], drawn[span], lw=0.5, color="#F0C674", label="One draw")
charts.fills_in_time(axes, spots.values, gappy, {"mi": IMPUTERS["mi"](gappy)}, span)
axes.set(xlabel=f"Time (one step: {spots.step})", ylabel=spots.unit)
style.legend(figure)
chapter.figure(figure, "draws", "Eight single draws of MI on the sunspots, and the mean of twenty.")

# %% [markdown]
# ## Fuzzy c-means with the optimal completion strategy (OCSFCM)
#
# Rows that look alike probably miss alike values. OCSFCM
# ([Hathaway and Bezdek 2001](../docs/references.md#hathaway2001); [source](../src/gapcast/imputers/ocsfcm.py)) gives
# each row $x_k$ a membership $u_{ik}$ in each centre $v_i$, and minimises $\sum_{ik} u_{ik}^2 \lVert x_k - v_i
# \rVert^2$. Ours has windows of 4 values and 32 centres, which start at random rows. It repeats three updates until
# that sum stops falling:
#
# $$u_{ik} = \frac{\lVert x_k - v_i \rVert^{-2}}{\sum_l \lVert x_k - v_l \rVert^{-2}}, \qquad
# v_i = \frac{\sum_k u_{ik}^2 x_k}{\sum_k u_{ik}^2}, \qquad
# \hat x_{kj} = \frac{\sum_i u_{ik}^2 v_{ij}}{\sum_i u_{ik}^2}.$$
#
# ## The k-segments principal curve
#
# A principal curve is a line that bends through the middle of a cloud. The k-segments method
# ([Verbeek, Vlassis and Kröse 2002](../docs/references.md#verbeek2002);
# [source](../src/gapcast/imputers/ksegments.py)) builds it from straight pieces, here on the complete windows of 4.
#
# 1. Fit one segment along the cloud's first principal axis, reaching 1.5 standard deviations each way.
# 2. Find the point at which a new centre would save the most squared distance, and fit a segment to the points that
#    it would win.
# 3. Give each point to its nearest segment and refit the segments, until no point moves.
# 4. Chain the segments into one line. A link costs its squared length plus its two angles, and the cheapest order wins.
# 5. Repeat from step 2 up to eight segments. Keep the line with the least $\log \ell + \tfrac{3}{2} \log \sigma^2$,
#    where $\ell$ is its length and $\sigma^2$ the mean squared distance of the points from it.
#
# To fill a row, find the point of the line that is nearest in the row's observed coordinates, and read off the rest.
# Here is each method at work on one stretch.

# %%
pictured = ["smoothing-spline", "em", "em-random", "mi", "ocsfcm", "k-segments"]
gappy = masks.scattered(example.values, 15, rng_for(seed, "example"))
figure, panels = style.panels(len(pictured), height=1.6, sharex=True, sharey=True)
for axes, name in zip(panels, pictured, strict=True):
    charts.fills_in_time(axes, example.values, gappy, {name: IMPUTERS[name](gappy, seed=seed)}, slice(100, 150))
    axes.set_title(style.label(name))
figure.supxlabel(f"Time (one step: {example.step})", size=9)
handles, labels = panels[0].get_legend_handles_labels()
figure.legend(handles[:2], labels[:2], loc="outside upper center", ncols=2)  # the titles name the fills
chapter.figure(
    figure, "example_fills", "Six fills of Mackey-Glass with 15% hidden. A good fill (in colour) lies in its ring."
)

# %% [markdown]
# ## The experiment
#
# Every comparison of fills in this compendium runs one trial, which `benchmark` maps over series, gaps, rates, runs and
# methods. [Notebook 10](10_leaderboard.ipynb) shows how to enter a method of your own.
#
# Two plain fills give the scale. *Linear* interpolation draws a straight line across each gap, and `previous` carries
# the last reading forward. A method that does not beat them has gained nothing by its work.

# %%
show_source(fill_trial)

# %%
usual = [name for name in IMPUTERS if name != "zero"]  # zero is a fill only for amounts, such as rain
entered = [name for name in methods or usual if name != "linear"]
board = benchmark(entered, against="linear", series=records, gaps=gaps, rates=rates, runs=runs, seed=seed)
chapter.save(board.runs, "runs")

# %%
table = pd.concat({title: board.where(series=title).table for title in records}, names=["series"])
relative = table["relative_error"].unstack("series").loc[board.errors.columns, list(records)]
shown = best_of_each(relative).rename(index=style.label).rename_axis(index="Method")
caption = "Mean squared error (MSE) relative to linear interpolation's, as a geometric mean. ★ marks the least."
chapter.table(table, "relative_mse", caption, shown=shown)

# %%
twins = {"em-random": "Random selection", "regem": "Regularised EM"}
ratios = {}
for name, words in twins.items():
    if name in relative.index and "em" in relative.index:
        ratios[words] = relative.loc[name] / relative.loc["em"]

# %%
say(
    "\n".join(
        f"- {words} has this multiple of the error of plain EM with average selection: "
        f"{listing(f'{ratio:.2f} on {title}' for title, ratio in row.items())}."
        for words, row in ratios.items()
    )
)

# %% [markdown]
# Random selection may pick a row in which the missing value lies at an edge, and is seen from one side only.
# Regularisation is made for tables with few rows, and these have far more rows than columns.
#
# ## The network
#
# The forecaster is a multilayer perceptron (MLP) with one hidden layer, which maps the last $k$ values to the next:
#
# $$o^{(1)}_j = \tanh\Big(\sum_i w^{(1)}_{i,j}\, x_{t-i} + b_j\Big), \qquad
# \hat x_t = \sum_j w^{(2)}_{j}\, o^{(1)}_j + b.$$

# %%
chapter.figure(illustrations.perceptron(), "fig2-01_feedforward_network", "A multilayer feedforward network.")

# %% [markdown]
# [Notebook 03](03_fi_gem.ipynb) trains one on each fill and joins them.
