# %% [markdown]
# # 5. Does WDC fill gaps better than its rivals?
#
# Chapter 4 of the dissertation proposes *varied window clustering* (WDC): to fill a gap, find a stretch of the series
# that looks like the gap's surroundings, and copy from it. It reports that WDC beats the spline, multiple imputation
# (MI) and fuzzy c-means (OCSFCM) on four series. Here we hide values, fill them, and count.
#
# **Reconstructed.** The source gives WDC's idea and its symbols, but not its steps. The steps below are ours, and
# [notebook 07](07_sensitivity.ipynb) tries other readings of them.

# %% tags=["parameters"]
runs = 20
rates = [10, 20, 30, 40, 50, 60, 70]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000

# %%
import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from gapcast.imputers import IMPUTERS
from gapcast.imputers.wdc import match_gaps
from gapcast.study import charts, claims, illustrations, masks, rng_for, run_trials, style
from gapcast.study.indices import error_ratio, fill_scores, relative_excess
from gapcast.study.output import Chapter, listing, mean_and_spread, say, verdict_sentences
from gapcast.study.series import load_series, mackey_glass_every

chapter = Chapter("05_wdc_imputation")
records = load_series(series, length=length)

# %% [markdown]
# ## The method
#
# A series repeats itself in shape more often than in level. Two windows point the same way when the cosine between
# their first differences,
#
# $$\delta = \frac{\Delta\mathbf{v}_\tau \cdot \Delta\mathbf{v}_q}
# {\lVert\Delta\mathbf{v}_\tau\rVert \, \lVert\Delta\mathbf{v}_q\rVert},$$
#
# is near one. Such windows form a group.

# %%
example = mackey_glass_every(6)
figure, (axes,) = style.panels(height=2.4)
illustrations.like_directions(axes, example.values[:110], size=5)
axes.set(xlabel=f"Time (steps of {example.step})", ylabel=f"{example.title} ({example.unit})")
style.legend(figure)
chapter.figure(figure, "fig4-01_pattern_groups", "Two groups of five-value windows, each alike in direction.")

# %% [markdown]
# The *target* $\mathbf{v}_\tau$ is the gap with 2 to 20 values on each side. Its group is the windows whose $\delta$
# is within 0.1 of the best. In the group, the *reference* $\mathbf{v}_q$ is the one at the least distance
#
# $$\beta^2 = s^2 \, (1 + 2/c),$$
#
# where $s^2$ is the variance of target minus reference over the $c$ points compared. The reference's value is then
# shifted by the differences $\theta_l$ and $\theta_r$ at the gap's two neighbours:
#
# $$\hat x_m = x_m^{(\mathbf{v}_q)} + \tfrac12 (\theta_l + \theta_r).$$
#
# The next three figures follow one hidden value: the largest of the sunspot numbers in the middle tenth of the record.


# %%
def hide_peak(record):
    peak = 900 + record.values[900:1100].argmax()
    return peak, np.where(np.arange(len(record.values)) == peak, np.nan, record.values)


(spots,) = load_series(["sunspots"]).values()
place, one_gap = hide_peak(spots)
hidden_ring = {"marker": "o", "ls": "none", "mfc": "none", "mec": style.INK, "ms": 10, "label": "Hidden value"}

# %%
figure, (axes,) = style.panels()
match = match_gaps(one_gap, flanks=[4])
illustrations.window_pair(axes, match, 0)
axes.plot(0, spots.values[place], **hidden_ring)
axes.plot(0, match.values[place], ls="none", **style.look("wdc"))
axes.set_ylabel(f"{spots.title} ({spots.unit})")
style.legend(figure)
chapter.figure(figure, "fig4-03_left_and_right_differences", "A target, its reference, and the two shifts.")

# %% [markdown]
# A spline sees only the gap's neighbours. The copy also brings what happened between similar neighbours elsewhere,
# for better or for worse. Beside our gap we hide the largest value in the middle tenth of Mackey-Glass.

# %%
figure, panels = style.panels(2)
for axes, record in zip(panels, (example, spots), strict=True):
    peak, gappy = hide_peak(record)
    near = np.arange(peak - 4, peak + 5)
    curve, times = CubicSpline(near[near != peak], gappy[near[near != peak]]), np.linspace(near[0], near[-1], 200)
    axes.plot(times, curve(times), color=style.colour("spline"), lw=0.8)
    fills = {"spline": IMPUTERS["spline"](gappy), "wdc": match_gaps(gappy, flanks=[4]).values}
    charts.fills_in_time(axes, record.values, gappy, fills, slice(peak - 4, peak + 5))
    axes.set(title=record.title, xlabel=f"Time (one step: {record.step})", ylabel=record.unit)
style.legend(figure)
chapter.figure(figure, "fig4-04_spline_and_copy", "The spline and the shifted copy at one gap; one gap proves nothing.")

# %% [markdown]
# Another window size finds another reference. WDC lets the sizes $K$ compete on $\beta$.

# %%
figure, panels = style.panels(2, sharey=True)
for axes, letter, flank in zip(panels, "ab", (3, 7), strict=True):
    match = match_gaps(one_gap, flanks=[flank])
    illustrations.window_pair(axes, match, 0, aligned=True)
    axes.plot(0, spots.values[place], **hidden_ring)
    axes.set(title=f"({letter}) K = {match.size[0]}, β = {match.beta[0]:.1f}", ylabel=f"{spots.title} ({spots.unit})")
style.legend(figure)
chapter.figure(figure, "fig4-05_window_partitions", "The best reference for the same gap at two window sizes.")

# %% [markdown]
# Missing values start at random and carry no weight. After the first sweep over the gaps, filled values count half as
# much as readings, and sweeps go on until the values settle.
#
# ## The experiment
#
# A trial hides values at random, fills them, and scores the hidden ones. The mask depends on the series, the rate and
# the run, so every method meets the same gaps. We add linear interpolation, which the dissertation leaves out, and EM,
# which its Thai abstract names. Every method runs at its defaults: none is tuned on these scores.


# %%
def fill_trial(series, rate, run, method, seed, hide):
    gappy = hide(series.values, rate, rng_for(seed, "mask", series.name, rate, run))
    filled = method(gappy, seed=rng_for(seed, "fill", series.name, rate, run))
    return fill_scores(filled, gappy, series.values)


methods = {name: IMPUTERS[name] for name in ["linear", "spline", "em", "mi", "ocsfcm", "wdc"]}
grid = {"series": records, "rate": rates, "run": range(runs), "method": methods}
results = run_trials(fill_trial, grid, seed=seed, hide=masks.scattered)
chapter.save(results, "runs")

# %% [markdown]
# ## What came out

# %%
TABLES = {"mackey-glass": "table4-1", "sunspots": "table4-2", "gauge-height": "table4-3", "air-temperature": "table4-4"}
for title, rows in results.groupby("series", sort=False):
    record, groups = records[title], rows.groupby(["series", "rate", "method"], sort=False)
    table = groups.agg(mse=("mse", "mean"), mse_sd=("mse", "std"), corr=("corr", "mean"), corr_sd=("corr", "std"))
    cells = groups[["mse", "corr"]].agg(mean_and_spread).loc[title].rename(index=style.label, level="method")
    shown = pd.concat({score.upper(): cells[score].unstack()[list(map(style.label, methods))] for score in cells})
    caption = f"{title}: MSE ({record.squared_unit}) and CORR by per cent missing; mean ± SD over {runs} runs."
    name = f"{TABLES.get(record.name, 'errors')}_{record.name.replace('-', '_')}"
    chapter.table(table, name, caption, shown=shown)

# %%
pairs = [list(records)[first : first + 2] for first in range(0, len(records), 2)]
for place, titles in enumerate(pairs):
    figure, panels = style.panels(len(titles))
    for axes, letter, title in zip(panels, "ab", titles, strict=False):
        charts.lines(axes, results[results["series"] == title])
        charts.log_axis(axes)
        axes.set(title=f"({letter}) {title}", ylabel=f"MSE ({records[title].squared_unit}), log scale")
    style.legend(figure)
    name = f"fig4-0{6 + place}_mse_by_rate" if place < 2 else f"mse_by_rate_{place}"
    chapter.figure(figure, name, f"MSE of the fills on {listing(titles)}; mean ± SD over runs.")

# %%
ratios = results.assign(ratio=np.log(error_ratio(results, "linear")))
to_linear = np.exp(ratios.pivot_table("ratio", "series", "method", sort=False))
wins = ratios.pivot_table("ratio", ["series", "rate"], "method").idxmin(axis=1).eq("wdc").groupby("series").sum()

# %%
say(
    "Over all rates, as a geometric mean of MSE relative to linear interpolation's:\n\n"
    + "\n".join(
        f"- {title}: WDC {row['wdc']:.2f}, the spline {row['spline']:.2f}. "
        f"The lowest is {row.min():.2f} ({style.label(row.idxmin())}). "
        f"WDC is the lowest at {wins[title]} of the {len(rates)} rates."
        for title, row in to_linear.iterrows()
    )
)

# %% [markdown]
# The dissertation sums this up as $P_{Imp}$, which we take to be the mean over rates and runs of
# $(E - E_{WDC}) / E_{WDC}$. It found every value above zero.

# %%
p_imp = relative_excess(results, "wdc").rename(columns={"mean": "p_imp"})
caption = "P_Imp of each rival, its SD over runs, and the mean log ratio of errors. Above zero favours WDC."
chapter.table(p_imp, "table4-5_p_imp", caption, shown=p_imp.rename(index=style.label, level="method"))
original = p_imp.query("method in @claims.WDC_RIVALS")["p_imp"]

# %%
say(f"Of the {len(original)} values for the dissertation's three rivals, {(original > 0).sum()} are above zero here.")

# %% [markdown]
# ### Filled against true values
#
# A perfect fill lies on the diagonal. Each figure is the first run, at the rate that the dissertation shows.

# %%
SCATTERS = {"mackey-glass": (8, 60), "sunspots": (9, 30), "gauge-height": (10, 50), "air-temperature": (11, 50)}
for record in (record for record in records.values() if record.name in SCATTERS):
    (figure_number, rate), truth = SCATTERS[record.name], record.values
    gappy = masks.scattered(truth, rate, rng_for(seed, "mask", record.name, rate, 0))
    match = match_gaps(gappy, seed=rng_for(seed, "fill", record.name, rate, 0))
    fills = {"Random start": match.initial, "wdc": match.values}
    fills |= {
        name: IMPUTERS[name](gappy, seed=rng_for(seed, "fill", record.name, rate, 0)) for name in ("spline", "mi")
    }
    figure = charts.filled_against_true(truth, gappy, fills, record.unit)
    figure.suptitle(f"{record.title}, {rate}% missing")
    name = f"fig4-{figure_number:02}_scatter_{record.name.replace('-', '_')}"
    chapter.figure(figure, name, f"Filled against true values of {record.title} at {rate}% missing.")

# %% [markdown]
# ### One gap at a time
#
# Figure 4.4 claims that the copy beats the spline *at a gap*. To test that alone we hide single values far apart, so
# that the windows around them are whole.

# %%
pair = {name: IMPUTERS[name] for name in ["spline", "wdc"]}
single_gaps = run_trials(fill_trial, grid | {"rate": [2], "method": pair}, seed=seed, hide=masks.isolated)
chapter.save(single_gaps, "single_gap_runs")

# %% [markdown]
# ### The sampling step decides Mackey-Glass
#
# The source does not say how densely it sampled Mackey-Glass. We chose every 6 time units, as the usual forecasting
# benchmark does, and we knew that the choice matters. Sampled at every unit, the curve is so smooth that a spline is
# all but exact.

# %%
steps = {f"every {every}": mackey_glass_every(every, length=length) for every in (1, 6)}
by_step = run_trials(fill_trial, grid | {"series": steps, "method": pair}, seed=seed, hide=masks.scattered)
by_step["ratio"] = error_ratio(by_step, "spline")
table = by_step[by_step["method"] == "wdc"].groupby(["series", "rate"])["ratio"].agg(["mean", "std"])
shown = by_step[by_step["method"] == "wdc"].pivot_table("ratio", "rate", "series", mean_and_spread)
chapter.table(table, "sampling_step", "WDC's MSE over the spline's on Mackey-Glass; mean ± SD over runs.", shown=shown)

# %%
say(
    "\n".join(
        f"- Sampled {step}, WDC has {ratio.min():.2f} to {ratio.max():.2f} times the spline's error, by rate."
        for step, ratio in table["mean"].groupby("series")
    )
)

# %% [markdown]
# ## Verdicts
#
# The rule is in [notebook 01](01_data.ipynb). The intervals cover masks and seeds on these series, not other series.

# %%
verdicts = chapter.claims(
    claims.wdc_against_rivals(results, records) + claims.copying_beats_spline(single_gaps, records)
)

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# Copying pays where the series is deterministic, so that like surroundings imply a like middle. In a noisy series the
# copied value brings the reference's noise with it, on top of the noise at the gap itself, and a regression on the
# neighbours (EM, MI) does better. The abstract's claim is about the measured series, and there it fails under our
# reading.
