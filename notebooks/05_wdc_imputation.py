# %% [markdown]
# # 5. Does WDC fill gaps better than its rivals?
#
# Chapter 4 of the dissertation proposes *varied window clustering* (WDC): to fill a gap, find a stretch of the series
# that looks like the gap's surroundings, and copy from it. It reports that WDC beats the spline, multiple imputation
# (MI) and fuzzy c-means (OCSFCM) on four series; [notebook 02](02_fill_in_methods.ipynb) teaches those rivals. Here we
# build WDC, hide values, fill them, and count.
#
# **Reconstructed.** The source gives WDC's idea and its symbols, but not its steps. The steps below are our main
# reading, and [notebook 07](07_sensitivity.ipynb) tries others.

# %% tags=["parameters"]
runs = 20
rates = [10, 20, 30, 40, 50, 60, 70]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000
methods = ["em"]  # beside the dissertation's four and linear interpolation: names, or "module:function"
gaps = ["scattered"]  # or "outages", "high values" or "module:function"

# %%
import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from gapcast.gaps import find_runs
from gapcast.imputers import IMPUTERS
from gapcast.imputers.wdc import match_gaps, wdc
from gapcast.study import benchmark, charts, masks, rng_for, style
from gapcast.study.dissertation import claims, illustrations
from gapcast.study.dissertation.ensemble_charts import excess_as_shown
from gapcast.study.experiments import mask_of
from gapcast.study.indices import relative_excess
from gapcast.study.output import Chapter, listing, mean_and_spread, number, say, verdict_sentences
from gapcast.study.series import load_series, mackey_glass_every
from gapcast.study.tables import best_of_each
from gapcast.study.verdicts import NO_WORSE

chapter = Chapter("05_wdc_imputation")
records = load_series(series, length=length)
chaos, spots = load_series(["mackey-glass", "sunspots"]).values()

# %% [markdown]
# ## The idea
#
# A series repeats itself in shape more often than in level. Two windows have the same shape when they rise and fall
# together, and such windows form a *group*.

# %%
figure, (axes,) = style.panels(height=2.4)
illustrations.like_directions(axes, chaos.values[:110], size=5)
axes.set(xlabel=f"Time (steps of {chaos.step})", ylabel=f"{chaos.title} ({chaos.unit})")
style.legend(figure)
chapter.figure(figure, "fig4-01_pattern_groups", "Two groups of five-value windows, each alike in direction.")

# %% [markdown]
# The window around a gap is the *target* $\mathbf{v}_\tau$. The closest window of its group is the *reference*
# $\mathbf{v}_q$. WDC copies the reference's middle, and shifts it by the differences $\theta_l$ and $\theta_r$ between
# the two windows at the gap's neighbours.
#
# The next three figures follow a typical gap. We hide 40 lone values, fill them with windows of nine and with the
# spline, and take the gap at which the copy's gain over the spline is the median.


# %%
def typical_gap(record):
    gappy = masks.isolated(record.values, 2, rng_for(seed, "typical", record.name))
    gain = abs(IMPUTERS["spline"](gappy) - record.values) - abs(wdc(gappy, flanks=[4]) - record.values)
    hidden = np.flatnonzero(np.isnan(gappy))
    place = hidden[np.argsort(gain[hidden])[len(hidden) // 2]]
    return place, np.where(np.arange(len(gappy)) == place, np.nan, record.values)


place, one_gap = typical_gap(spots)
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
# for better or for worse.

# %%
figure, panels = style.panels(2)
for axes, record in zip(panels, (chaos, spots), strict=True):
    middle, gappy = typical_gap(record)
    near = np.arange(middle - 4, middle + 5)
    curve, times = CubicSpline(near[near != middle], gappy[near[near != middle]]), np.linspace(near[0], near[-1], 200)
    axes.plot(times, curve(times), color=style.colour("spline"), lw=0.8)
    fills = {"spline": IMPUTERS["spline"](gappy), "wdc": match_gaps(gappy, flanks=[4]).values}
    charts.fills_in_time(axes, record.values, gappy, fills, slice(middle - 4, middle + 5))
    axes.set(title=record.title, xlabel=f"Time (one step: {record.step})", ylabel=record.unit)
style.legend(figure)
chapter.figure(figure, "fig4-04_spline_and_copy", "The spline and the shifted copy at a typical gap of two series.")

# %% [markdown]
# Another window size finds another reference. WDC lets the sizes $K$ compete on a distance $\beta$, which sees
# only the surroundings. In a noisy series the closer match need not be the better fill.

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
# ## The steps
#
# A *gap* is a run of $L$ missing values. Every value has a weight: 1 for a reading, and 0 for a missing value, which
# starts at random and so has no influence. Places beyond the ends of the series weigh 0 too. A *sweep* takes the gaps
# from left to right, and does the following at each ([source](../src/gapcast/imputers/wdc.py)).
#
# 1. **Windows.** For each flank $f$ from 2 to 20, the target is the $f$ values on each side of the gap, without the gap
#    itself. Its size is $K = 2f + 1$. A candidate is the same arrangement around any other stretch of $L$ values, its
#    *core*. A pair of compared points weighs the product $w$ of their two weights, and $c = \sum w$.
# 2. **Candidates.** A candidate counts if $c \ge 3$, if neither its core nor its flanks overlap the gap, and if every
#    value of its core, with the neighbour on each side, has some weight. Call the mean weight of those $L + 2$ values
#    $\bar w$.
# 3. **The group.** Let $a$ and $b$ be the first differences of the target's and the candidate's $2f$ values, the step
#    across the middle among them. A step weighs the product $u$ of the $w$ at its two ends. The cosine is
#
#    $$\delta = \frac{\sum u\,a\,b}{\sqrt{\sum u\,a^2 \sum u\,b^2}},$$
#
#    or 0 if the divisor is. At each flank, the group is the candidates whose $\delta$ is within 0.1 of the greatest.
# 4. **The distance.** With $d$ the target minus the candidate, and $\bar d$ its weighted mean,
#
#    $$s^2 = \frac{\sum w\,(d - \bar d)^2}{c - 1}, \qquad \beta^2 = \max(s^2,\ r^2/6)\; N^{2/(c-1)}.$$
#
#    Here $N$ is the length of the series, and $r$ is the least step between two distinct readings. Rounded readings
#    match exactly by chance, hence the floor. The last factor undoes luck, as [notebook 06](06_wdc_window_size.ipynb)
#    explains.
# 5. **The reference** is the member of any flank's group with the least score $\beta^2 / \bar w$. A tie goes to the
#    longer flank, and then to the earlier place.
# 6. **The copy.** $\theta_l$ and $\theta_r$ are target minus reference at the left and right neighbours; at an end of
#    the series, the one that exists serves for both. Value $i$ of the gap, from 1 to $L$, becomes at once
#
#    $$\hat x_i = x_i^{(\mathbf{v}_q)} + \theta_l + \frac{i}{L + 1} (\theta_r - \theta_l).$$
#
# After a sweep, a gap that has never found a reference gets a straight line, which any later reference replaces. From
# the second sweep on, filled values weigh 0.5, since at high rates hardly any window is complete. From the third on, a
# gap is refilled only for a lower score than the one it has, or the values would wander for ever. Sweeps stop when one
# after the first moves the fills by a root mean square of at most 1% of the readings' standard deviation, or
# after 30.
#
# Here are those steps in plain NumPy. First steps 1 to 4, for one gap and one flank:


# %%
def group_scores(x, weight, start, end, flank, n, floor):
    around = np.r_[-flank:0, end - start : end - start + flank]
    q = np.arange(21, len(x) - 21 - (end - start))  # where each candidate's core starts
    core = weight[q[:, None] + np.arange(-1, end - start + 1)]
    w = weight[start + around] * weight[q[:, None] + around]
    counts = (w.sum(axis=1) >= 3) & (core.min(axis=1) > 0) & (abs(q - start) >= end - start + flank)
    q, core, w = q[counts], core[counts], w[counts]
    target, candidates, c = x[start + around], x[q[:, None] + around], w.sum(axis=1)

    a, b, u = np.diff(target), np.diff(candidates), w[:, 1:] * w[:, :-1]
    delta = (u * a * b).sum(axis=1) / np.sqrt((u * a * a).sum(axis=1) * (u * b * b).sum(axis=1) + 1e-20)
    d = target - candidates
    s2 = (w * (d - (w * d).sum(axis=1, keepdims=True) / c[:, None]) ** 2).sum(axis=1) / (c - 1)
    score = np.maximum(s2, floor) * n ** (2 / (c - 1)) / core.mean(axis=1)
    group = delta >= delta.max(initial=-1) - 0.1
    return [(round(value, 10), -flank, place) for value, place in zip(score[group], q[group], strict=True)]


# %% [markdown]
# Then steps 5 and 6, and the sweeps. The series is padded with places of no weight, so that windows may pass its ends.


# %%
def plain_wdc(y):
    missing, readings, holes = np.isnan(y), y[~np.isnan(y)], np.pad(np.isnan(y), 21)
    x, weight, line = (np.pad(v, 21) for v in (np.nan_to_num(y), 1.0 * ~missing, IMPUTERS["linear"](y)))
    floor, scores = np.diff(np.unique(readings)).min() ** 2 / 6, {}
    for sweep in range(30):
        before = x[holes]
        for start, end in zip(*find_runs(holes), strict=True):
            found = [one for f in range(2, 21) for one in group_scores(x, weight, start, end, f, len(y), floor)]
            if found and (sweep < 2 or min(found)[0] < scores.get(start, np.inf)):
                (scores[start], _, q), count = min(found), end - start
                thetas = [x[start + side] - x[q + side] for side in (-1, count) if weight[start + side]]
                x[start:end] = x[q : q + count] + np.linspace(thetas[0], thetas[-1], count + 2)[1:-1]
            elif start not in scores:
                x[start:end] = line[start:end]
        weight[holes] = 0.5
        if sweep and np.sqrt(np.mean((x[holes] - before) ** 2)) <= 0.01 * readings.std():
            break
    return x[21:-21]


small = masks.scattered(spots.values[:200], 30, rng_for(seed, "plain"))
np.testing.assert_allclose(plain_wdc(small), wdc(small), atol=1e-8)

# %% [markdown]
# That cell stops the notebook unless the plain version and the package's
# [compiled search](../src/gapcast/imputers/wdc_search.py) agree to eight decimals, on 200 sunspot numbers with 30%
# hidden.
#
# ## The experiment
#
# The trial is that of notebook 02: hide values at random, fill them, and score the hidden ones by their mean squared
# error (MSE) and Pearson's correlation (CORR). Every method meets the same gaps, at its default settings. We add linear
# interpolation, which the dissertation leaves out, and expectation-maximisation (EM), which its Thai abstract names.

# %%
design = {"series": records, "gaps": gaps, "rates": rates, "runs": runs, "seed": seed}
standing = ["linear", *claims.WDC_RIVALS, "wdc"]
board = benchmark([name for name in methods if name not in standing], against=standing, **design)
chapter.save(board.runs, "runs")

# %% [markdown]
# ## What came out

# %%
TABLES = {"mackey-glass": "table4-1", "sunspots": "table4-2", "gauge-height": "table4-3", "air-temperature": "table4-4"}
for title, rows in board.runs.groupby("series", sort=False):
    record, groups = records[title], rows.groupby(["series", "rate", "method"], sort=False)
    table = groups.agg(mse=("mse", "mean"), mse_sd=("mse", "std"), corr=("corr", "mean"), corr_sd=("corr", "std"))
    parts = {}
    for score, best in {"mse": "min", "corr": "max"}.items():
        means, cells = (rows.pivot_table(score, "method", "rate", how, sort=False) for how in ("mean", mean_and_spread))
        parts[score.upper()] = best_of_each(means, cells, best=best).T.rename(columns=style.label)
    caption = f"{title}: MSE, {record.squared_unit}, and CORR; mean ± standard deviation over runs. ★ marks the best."
    name = f"{TABLES.get(record.name, 'errors')}_{record.name.replace('-', '_')}"
    chapter.table(table, name, caption, shown=pd.concat(parts, names=["Score", "Missing (%)"]))

# %% [markdown]
# In each figure the upper panels show the errors, as the dissertation does. The lower ones divide them by linear
# interpolation's on the same mask, which sets close methods apart.

# %%
pairs = [list(records)[first : first + 2] for first in range(0, len(records), 2)]
for count, titles in enumerate(pairs):
    figure, panels = style.panels(2 * len(titles), columns=len(titles), height=2.5)
    for upper, lower, letter, title in zip(panels, panels[len(titles) :], "ab", titles, strict=False):
        errors = board.where(series=title).errors
        for axes, values in ((upper, errors), (lower, errors.div(errors["linear"], axis=0))):
            charts.lines(axes, values)
            charts.log_axis(axes)
        upper.set(title=f"({letter}) {title}", ylabel=f"MSE, {records[title].squared_unit}")
        lower.set(ylabel="MSE / linear interpolation's")
    style.legend(figure)
    name = f"fig4-0{6 + count}_mse_by_rate" if count < 2 else f"mse_by_rate_{count}"
    chapter.figure(figure, name, f"Mean MSE of the fills on {listing(titles)}, with 95% intervals, on log scales.")

# %%
relative = {title: board.where(series=title).table["relative_error"] for title in records}

# %%
say(
    "Over all rates, as a geometric mean of MSE relative to linear interpolation's:\n\n"
    + "\n".join(
        f"- {title}: WDC {number(row['wdc'], 2)}, the spline {number(row['spline'], 2)} and MI {number(row['mi'], 2)}. "
        f"The least error is that of {style.label(row.idxmin())}."
        for title, row in relative.items()
    )
)

# %% [markdown]
# The dissertation sums this up as $P_{Imp}$, which we take to be the mean over rates and runs of
# $(E - E_{WDC}) / E_{WDC}$. It found every value above zero.

# %%
p_imp = relative_excess(board.runs, "wdc").rename(columns={"mean": "p_imp"})
caption = "Each rival against WDC. Above zero favours WDC, and ★ marks its strongest rival."
chapter.table(p_imp, "table4-5_p_imp", caption, shown=excess_as_shown(p_imp, "P Imp"))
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
    gappy = mask_of(record, masks.scattered, rate, 0, seed)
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
# Figure 4.4 of the source shows one gap at which the copy beats the spline. To ask whether that is usual, we hide
# single values far apart, so that the windows around them are whole.

# %%
lone = benchmark("wdc", against="spline", **design | {"gaps": masks.isolated, "rates": [2]})
chapter.save(lone.runs, "single_gap_runs")
at_lone_gaps = np.exp(np.log(lone.errors["wdc"] / lone.errors["spline"]).groupby("series", sort=False).mean())

# %%
say(f"WDC's MSE over the spline's is {listing(f'{number(x, 2)} on {title}' for title, x in at_lone_gaps.items())}.")

# %% [markdown]
# ### The sampling step decides Mackey-Glass
#
# The source does not say how densely it sampled Mackey-Glass. We chose every 6 time units, as the usual forecasting
# benchmark does, and we knew that the choice matters. Sampled at every unit, the curve is so smooth that a spline is
# all but exact across a short gap.

# %%
steps = {f"Every {every}": mackey_glass_every(every, length=length) for every in (1, 6)}
by_step = benchmark("wdc", against="spline", series=steps, rates=rates[::3], runs=min(runs, 5), seed=seed).errors
table = np.exp(np.log(by_step["wdc"] / by_step["spline"]).groupby(["series", "rate"]).mean()).rename("ratio")
caption = "WDC's MSE over the spline's on Mackey-Glass, by sampling step, as a geometric mean. Below 1 favours WDC."
chapter.table(table.to_frame(), "sampling_step", caption, shown=table.unstack("series").rename_axis("Missing (%)"))

# %% [markdown]
# ## Verdicts
#
# The rule is in [notebook 01](01_data.ipynb). The intervals cover masks and seeds on these series, not other series.
# The abstracts' claim, that WDC is no worse than any rival, sums up the first three and so is not counted again.

# %%
found, others = [], [*claims.WDC_RIVALS, *(["em"] if "em" in methods else [])]
for rival in claims.WDC_RIVALS:
    for record, errors in claims.by_series(board.errors, records):
        sign = claims.signs(errors, "wdc", [rival], "P Imp")
        found.append(claims.row(f"wdc-beats-{rival}", claims.beats(errors, "wdc", rival), record, sign))
for record, errors in claims.by_series(board.errors, records):
    if record.name != "mackey-glass":
        found.append(claims.row("wdc-no-worse", claims.beats_each(errors, "wdc", others, NO_WORSE), record))
for record, errors in claims.by_series(lone.errors, records):
    found.append(claims.row("copying-beats-spline", claims.beats(errors, "wdc", "spline"), record))
verdicts = chapter.claims(found)

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# Copying pays where like surroundings imply a like middle. In a noisy series the copied value brings the reference's
# noise with it, on top of the noise at the gap itself, whereas a mean of many estimates brings little. So much turns on
# whether WDC and its rivals give one value or a mean, which the source does not say.
# [Notebook 07](07_sensitivity.ipynb) tries each.
