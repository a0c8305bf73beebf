# %% [markdown]
# # 5. Does WDC fill gaps better than its rivals?
#
# Chapter 4 of the [dissertation](../docs/references.md#chiewchanwattana2005) proposes *varied window clustering* (WDC):
# to fill a gap, find a stretch of the series that looks like the gap's surroundings, and copy from it. It reports that
# WDC beats the spline, multiple imputation (MI; [Rubin 1987](../docs/references.md#rubin1987)) and fuzzy c-means
# (OCSFCM; [Hathaway and Bezdek 2001](../docs/references.md#hathaway2001)) on four series;
# [notebook 02](02_fill_in_methods.ipynb) teaches those rivals. Here we build WDC, hide values, fill them, and count.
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
smallest_flank = 2  # WDC compares from this many values on each side of a gap
largest_flank = 20  # up to this many

# %%
import numpy as np
import pandas as pd
from scipy.stats import gmean

from gapcast.gaps import find_runs, hide
from gapcast.imputers import IMPUTERS
from gapcast.imputers.wdc import match_gaps, wdc
from gapcast.study import benchmark, charts, masks, rng_for, style
from gapcast.study.dissertation import claims, fill_claims, illustrations
from gapcast.study.dissertation.ensemble_charts import excess_as_shown
from gapcast.study.dissertation.wins import wdc_with
from gapcast.study.experiments import mask_of
from gapcast.study.indices import relative_excess
from gapcast.study.output import Chapter, listing, mean_and_spread, number, say, verdict_sentences
from gapcast.study.series import load_series, mackey_glass_every
from gapcast.study.tables import best_of_each

chapter = Chapter("05_wdc_imputation")
records = load_series(series, length=length)
chaos, spots, river = load_series(["mackey-glass", "sunspots", "gauge-height"]).values()
flanks = range(smallest_flank, largest_flank + 1)
our_wdc = {"wdc": wdc_with(flanks)}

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
# The next three figures follow **a gap that is chosen to teach, and is no evidence**. We hide lone values of the
# river, fill them from short windows and with the spline, and take the gap at which the copy gains most over the
# spline. The experiment below shows how the copy usually fares.

# %%
short_flank = min(smallest_flank + 1, largest_flank)
lone_gaps = masks.isolated(river.values, 2, rng_for(seed, "typical", river.name))
hidden = np.flatnonzero(np.isnan(lone_gaps))
copy_error = abs(wdc(lone_gaps, flanks=[short_flank]) - river.values)
spline_error = abs(IMPUTERS["spline"](lone_gaps) - river.values)
gain = spline_error[hidden] - copy_error[hidden]
best_gap = hide(river.values, hidden[gain.argmax()])
worst_gap = hide(river.values, hidden[gain.argmin()])

# %%
figure, (axes,) = style.panels()
match = match_gaps(best_gap, flanks=[short_flank])
illustrations.window_pair(axes, match, river.values)
illustrations.shifts(axes, match)
axes.set_ylabel(f"{river.title}, {river.unit}")
style.legend(figure)
caption = "The reference's middle, moved by the mean of the two shifts, fills the gap. The gap is chosen to teach."
chapter.figure(figure, "fig4-03_left_and_right_differences", caption)

# %% [markdown]
# A spline knows only the readings around the gap. The copy also brings what happened between similar readings
# elsewhere, for better or for worse. So beside the copy's best gap we set its worst.

# %%
figure, panels = style.panels(2)
examples = {"(a) Where the copy gains most": best_gap, "(b) Where it loses most": worst_gap}
for axes, (title, gappy) in zip(panels, examples.items(), strict=True):
    match = match_gaps(gappy, flanks=[short_flank])
    illustrations.window_pair(axes, match, river.values)
    illustrations.spline_across(axes, match)
    axes.set(title=title, ylabel=f"{river.title}, {river.unit}")
style.legend(figure)
caption = f"The spline, and the copy from a reference window, at the two extremes among {len(hidden)} lone gaps."
chapter.figure(figure, "fig4-04_spline_and_copy", caption)

# %% [markdown]
# Another window size may find another reference. WDC lets the sizes $K$ compete on a distance $\beta$, and the least
# wins. Of two equally close matches the longer has the lower $\beta$, since it is less likely to be luck. The distance
# sees only the surroundings, so the winner need not be the better fill.

# %%
figure, panels = style.panels(2, sharex=True, sharey=True)
longer_flank = min(2 * short_flank, largest_flank)
for axes, letter, flank in zip(panels, "ab", (short_flank, longer_flank), strict=True):
    match = match_gaps(best_gap, flanks=[flank])
    illustrations.window_pair(axes, match, river.values)
    axes.set_title(f"({letter}) K = {match.size[0]}, β = {number(match.beta[0], 2)}")
panels[0].set_ylabel(f"{river.title}, {river.unit}")
style.legend(figure)
caption = "The best reference at two window sizes, for the gap that is chosen to teach."
chapter.figure(figure, "fig4-05_window_partitions", caption)

# %% [markdown]
# ## The steps
#
# Here is WDC in plain NumPy, a function for each step. The [package's version](../src/gapcast/imputers/wdc.py) gives
# the same values, faster.
#
# A *gap* is a run of $L$ missing values, which the code knows by its `start` and `length`. Every value has a weight: 1
# for a reading, and at first 0 for a missing value, whose random starting value therefore has no influence. We add a
# margin of places with no weight at both ends of the series, so that any window may pass an end.

# %%
margin = largest_flank + 1

# %% [markdown]
# ### Step 1: windows
#
# For a *flank* $f$, the target is the $f$ values on each side of the gap, without the gap itself. Its size is
# $K = 2f + 1$. A candidate is the same arrangement around any other stretch of $L$ values, its *core*.


# %%
def windows(values, starts, length, flank):
    """The window around the stretch at one start, or a row for each of several starts."""
    left = np.arange(-flank, 0)
    right = np.arange(length, length + flank)
    offsets = np.concatenate([left, right])
    return values[np.add.outer(starts, offsets)]


# %% [markdown]
# ### Step 2: candidates
#
# A pair of compared points weighs the product $w$ of their two weights, and $c = \sum w$. A candidate counts if
# $c \ge 3$, if neither its core nor its flanks overlap the gap, and if every value of its core, with the neighbour on
# each side, has some weight. Call the mean weight of those $L + 2$ values $\bar w$.


# %%
def candidates(weight, start, length, flank):
    """For the candidates that count: where each core starts, the weights w, and the core's mean weight."""
    places = np.arange(margin, len(weight) - margin - length)
    w = windows(weight, start, length, flank) * windows(weight, places, length, flank)
    core_weights = weight[np.add.outer(places, np.arange(-1, length + 1))]
    enough_compared = w.sum(axis=1) >= 3
    clear_of_gap = abs(places - start) >= length + flank
    core_known = core_weights.min(axis=1) > 0
    counts = enough_compared & clear_of_gap & core_known
    return places[counts], w[counts], core_weights[counts].mean(axis=1)


# %% [markdown]
# ### Step 3: the group
#
# Let $a$ and $b$ be the first differences of the target's and the candidate's $2f$ values, the step across the middle
# among them. A step weighs the product $u$ of the $w$ at its two ends. The cosine is
#
# $$\delta = \frac{\sum u\,a\,b}{\sqrt{\sum u\,a^2 \sum u\,b^2}},$$
#
# or 0 if the divisor is. At each flank, the group is the candidates whose $\delta$ is within 0.1 of the greatest.


# %%
def in_group(target, others, w):
    a = np.diff(target)
    b = np.diff(others)
    u = w[:, :-1] * w[:, 1:]
    divisor = np.sqrt(np.sum(u * a**2, axis=1) * np.sum(u * b**2, axis=1))
    delta = np.sum(u * a * b, axis=1) / np.where(divisor > 0, divisor, np.inf)
    return delta >= delta.max(initial=-1) - 0.1


# %% [markdown]
# ### Step 4: the distance
#
# With $d$ the target minus the candidate, and $\bar d$ its weighted mean,
#
# $$s^2 = \frac{\sum w\,(d - \bar d)^2}{c - 1}, \qquad \beta^2 = \max(s^2,\ r^2/6)\; N^{2/(c-1)}.$$
#
# Here $N$ is the length of the series, and $r$ is the least step between two distinct readings. Rounded readings match
# exactly by chance, hence the floor. The last factor undoes luck, as [notebook 06](06_wdc_window_size.ipynb) explains.


# %%
def beta_squared(target, others, w, n, r):
    c = w.sum(axis=1)
    d = target - others
    d_mean = np.sum(w * d, axis=1) / c
    s_squared = np.sum(w * (d - d_mean[:, None]) ** 2, axis=1) / (c - 1)
    luck = n ** (2 / (c - 1))
    return np.maximum(s_squared, r**2 / 6) * luck


# %% [markdown]
# ### Step 5: the reference
#
# Every flank from `smallest_flank` to `largest_flank` competes. The reference is the member of any flank's group with
# the least score $\beta^2 / \bar w$. A tie goes to the longer flank, and then to the earlier place.


# %%
def best_reference(x, weight, start, length, n, r):
    """Where the reference's core starts, and its score, which is infinite if no candidate counts."""
    reference, least = None, np.inf
    for flank in reversed(flanks):
        places, w, core_weight = candidates(weight, start, length, flank)
        target = windows(x, start, length, flank)
        others = windows(x, places, length, flank)
        group = in_group(target, others, w)
        scores = beta_squared(target, others, w, n, r) / core_weight
        scores = scores.round(10)  # so that rounding error breaks no tie
        for place, score in zip(places[group], scores[group], strict=True):
            if score < least:
                reference, least = place, score
    return reference, least


# %% [markdown]
# ### Step 6: the copy
#
# $\theta_l$ and $\theta_r$ are target minus reference at the left and right neighbours; at an end of the series, the
# one that exists serves for both. Value $i$ of the gap, from 1 to $L$, becomes
#
# $$\hat x_i = x_i^{(\mathbf{v}_q)} + \theta_l + \frac{i}{L + 1} (\theta_r - \theta_l).$$


# %%
def shifted_copy(x, weight, start, length, reference):
    theta_l = x[start - 1] - x[reference - 1]
    theta_r = x[start + length] - x[reference + length]
    if weight[start - 1] == 0:
        theta_l = theta_r
    if weight[start + length] == 0:
        theta_r = theta_l
    i = np.arange(1, length + 1)
    return x[reference : reference + length] + theta_l + i / (length + 1) * (theta_r - theta_l)


# %% [markdown]
# ### Sweeps
#
# A *sweep* takes the gaps from left to right, and refills at once each one that finds a lower score than it has.
# Without that condition the values would wander for ever.


# %%
def sweep(x, weight, holes, scores, n, r):
    """Change `x` in place, and `scores`, which holds each gap's score under its start."""
    starts, ends = find_runs(holes)
    for start, length in zip(starts, ends - starts, strict=True):
        reference, score = best_reference(x, weight, start, length, n, r)
        if score < scores.get(start, np.inf):
            x[start : start + length] = shifted_copy(x, weight, start, length, reference)
            scores[start] = score


# %% [markdown]
# A gap that finds no reference holds a straight line, so we may as well start from those lines. After the first sweep,
# filled values weigh 0.5, since at high rates hardly any window is complete, and the scores start afresh. The sweeps
# stop when one moves the fills by a root mean square of at most 1% of the readings' standard deviation, or after 30.


# %%
def plain_wdc(y):
    missing = np.isnan(y)
    readings = y[~missing]
    r = np.diff(np.unique(readings)).min()
    x = np.pad(IMPUTERS["linear"](y), margin)
    weight = np.pad(np.where(missing, 0.0, 1.0), margin)
    holes = np.pad(missing, margin)

    sweep(x, weight, holes, {}, len(y), r)
    weight[holes] = 0.5
    scores = {}
    for _ in range(2, 31):  # sweeps 2 to 30
        before = x[holes]
        sweep(x, weight, holes, scores, len(y), r)
        moved = np.sqrt(np.mean((x[holes] - before) ** 2))
        if moved <= 0.01 * readings.std():
            break
    return x[margin:-margin]


# %% [markdown]
# The next cell stops the notebook unless this plain version and the package's
# [compiled search](../src/gapcast/imputers/wdc_search.py) agree to eight decimals, on 200 sunspot numbers with 30%
# hidden.

# %%
small = masks.scattered(spots.values[:200], 30, rng_for(seed, "plain"))
np.testing.assert_allclose(plain_wdc(small), wdc(small, flanks=flanks), atol=1e-8)

# %% [markdown]
# ## The experiment
#
# The trial is that of notebook 02: hide values at random, fill them, and score the hidden ones by their mean squared
# error (MSE) and Pearson's correlation (CORR). Every method meets the same gaps, and the rivals have their default
# settings. We add linear interpolation, which the dissertation leaves out, and expectation-maximisation (EM), which its
# Thai abstract names.

# %%
design = {"series": records, "gaps": gaps, "rates": rates, "runs": runs, "seed": seed}
standing = {name: name for name in ["linear", *fill_claims.RIVALS]} | our_wdc
added = [name for name in methods if name not in standing]
board = benchmark(added, against=standing, **design)
chapter.save(board.runs, "runs")

# %% [markdown]
# ## What came out

# %%
TABLES = {"mackey-glass": "table4-1", "sunspots": "table4-2", "gauge-height": "table4-3", "air-temperature": "table4-4"}


def starred_by_rate(rows, score, best):
    means = rows.pivot_table(score, "method", "rate", "mean", sort=False)
    cells = rows.pivot_table(score, "method", "rate", mean_and_spread, sort=False)
    return best_of_each(means, cells, best=best).T.rename(columns=style.label)


for title, rows in board.runs.groupby("series", sort=False):
    record = records[title]
    groups = rows.groupby(["series", "rate", "method"], sort=False)
    table = groups.agg(mse=("mse", "mean"), mse_sd=("mse", "std"), corr=("corr", "mean"), corr_sd=("corr", "std"))
    parts = {"MSE": starred_by_rate(rows, "mse", best="min"), "CORR": starred_by_rate(rows, "corr", best="max")}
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
original = p_imp.query("method in @fill_claims.RIVALS")["p_imp"]

# %%
say(f"Of the {len(original)} values for the dissertation's three rivals, {(original > 0).sum()} are above zero here.")

# %% [markdown]
# ### Filled against true values
#
# A perfect fill lies on the diagonal. Each figure is the first run, at the rate that the dissertation shows.

# %%
FIGURE_AND_RATE = {"mackey-glass": (8, 60), "sunspots": (9, 30), "gauge-height": (10, 50), "air-temperature": (11, 50)}
for record in records.values():
    if record.name not in FIGURE_AND_RATE:
        continue
    figure_number, rate = FIGURE_AND_RATE[record.name]
    gappy = mask_of(record, masks.scattered, rate, 0, seed)
    trial = (seed, "fill", record.name, rate, 0)  # what the first run's random numbers come from
    match = match_gaps(gappy, flanks=flanks, seed=rng_for(*trial))
    fills = {"Random start": match.initial, "wdc": match.values}
    for rival in ("spline", "mi"):
        fills[rival] = IMPUTERS[rival](gappy, seed=rng_for(*trial))
    figure = charts.filled_against_true(record.values, gappy, fills, record.unit)
    figure.suptitle(f"{record.title}, {rate}% missing")
    name = f"fig4-{figure_number:02}_scatter_{record.name.replace('-', '_')}"
    chapter.figure(figure, name, f"Filled against true values of {record.title} at {rate}% missing.")

# %% [markdown]
# ### One gap at a time
#
# Figure 4.4 of the source shows one gap at which the copy beats the spline. To ask whether that is usual, we hide
# single values far apart, so that the windows around them are whole.

# %%
against = {"spline": "spline"} | fill_claims.CONTROLS
lone = benchmark(our_wdc, against=against, series=records, gaps=masks.isolated, rates=[2], runs=runs, seed=seed)
chapter.save(lone.runs, "single_gap_runs")
ratios = lone.errors["wdc"] / lone.errors["spline"]
at_lone_gaps = ratios.groupby("series", sort=False).agg(gmean)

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
by_step = benchmark(our_wdc, against="spline", series=steps, rates=rates[::3], runs=min(runs, 5), seed=seed).errors
ratios = by_step["wdc"] / by_step["spline"]
table = ratios.groupby(["series", "rate"]).agg(gmean).rename("ratio")
caption = "WDC's MSE over the spline's on Mackey-Glass, by sampling step, as a geometric mean. Below 1 favours WDC."
chapter.table(table.to_frame(), "sampling_step", caption, shown=table.unstack("series").rename_axis("Missing (%)"))

# %% [markdown]
# ## The controls: is it the search that helps?
#
# A *control* is the method with its idea taken out. WDC's idea is the search for a similar window. So one control
# copies a *random* window, with the same shifts $\theta_l$ and $\theta_r$
# ([source](../src/gapcast/imputers/random_window.py)). The other carries the previous value forward. Neither knows
# anything of the series' shapes, so a rival that they beat too says nothing for WDC. We show straight lines as well.

# %%
controlled = benchmark(fill_claims.CONTROLS, against=standing | {"em": "em"}, **design)
chapter.save(controlled.where(method=fill_claims.CONTROLS).runs, "control_runs")
by_series = list(claims.by_series(controlled.errors, records))
controls = chapter.controls(row for record, errors in by_series for row in fill_claims.against_controls(errors, record))

# %% [markdown]
# ## Verdicts
#
# [Notebook 01](01_data.ipynb) gives the rule, and [notebook 07](07_sensitivity.ipynb) tries the other readings. The
# intervals cover masks and seeds on these series, not other series. Of the two controls, the stronger is shown. The
# abstracts make their claim for *non-stationary* series, which we take to be the measured ones.

# %%
found = [row for record, errors in by_series for row in fill_claims.judge_fills(errors, record)]
for record, errors in claims.by_series(lone.errors, records):
    found += fill_claims.judge_fills(errors, record, ["copying-beats-spline"])
verdicts = chapter.claims(claims.in_order(found), tried_in="07_sensitivity")

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# Copying pays where like surroundings imply a like middle. In a noisy series the copied value brings the reference's
# noise with it, on top of the noise at the gap itself, whereas a mean of many estimates brings little. So much turns on
# whether MI gave one draw or a mean, which the source does not say. [Notebook 09](09_many_series.ipynb) maps where
# copying wins, and mends WDC by averaging.
