# %% [markdown]
# # 6. Which window size suits a series?
#
# [WDC](05_wdc_imputation.ipynb) lets window sizes compete at every gap. Section 4.4 of the dissertation counts which
# sizes win, and concludes that each series has an *appropriate range* of them. We repeat the count. Then we ask what
# the count cannot tell: do the winning sizes also fill best?
#
# **Reconstructed.** The source gives the figures' captions and the symbols $q_\kappa$ and $G_{(d\%)}$. The definitions
# below, and the 80% rule for the range, are ours.

# %% tags=["parameters"]
runs = 20
rates = [10, 20, 30, 40, 50, 60, 70]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000

# %%
import numpy as np
import pandas as pd

from gapcast.imputers.wdc import FLANKS, match_gaps
from gapcast.study import claims, masks, rng_for, run_trials, style, window_charts
from gapcast.study.indices import appropriate_range, fill_scores, goodness
from gapcast.study.output import Chapter, say, verdict_sentences
from gapcast.study.series import load_series

chapter = Chapter("06_wdc_window_size")
records = load_series(series, length=length)
grid = {"series": records, "rate": rates, "run": range(runs)}

# %% [markdown]
# ## Short windows match by chance
#
# A window of size $K$ is the gap, counted as one position, with $(K-1)/2$ values on each side. Among two thousand
# candidates, some will fit a few values closely by luck alone. So the least distance $\beta$ grows with $K$.

# %%
(air,) = load_series(["air-temperature"], length=length).values()
gappy = masks.scattered(air.values, 10, rng_for(seed, "example"))
fixed = [match_gaps(gappy, flanks=[flank]) for flank in FLANKS]
figure, (axes,) = style.panels()
for match in fixed:
    sideways = np.linspace(-0.5, 0.5, len(match.beta))
    axes.plot(match.size + sideways, match.beta, ".", ms=3, mew=0, color=style.colour("wdc"), label="One gap")
axes.plot(
    [2 * flank + 1 for flank in FLANKS], [np.median(match.beta) for match in fixed], color=style.INK, label="Median"
)
axes.set(title=air.title, xlabel=window_charts.SIZE_LABEL, ylabel=f"Least β ({air.unit})", xticks=range(5, 42, 4))
style.legend(figure)
chapter.figure(figure, "fig4-02_least_beta_by_size", f"The least β at each fixed size: {air.title}, 10% missing.")

# %% [markdown]
# ## Which sizes win?
#
# $q_\kappa$ counts the gaps won by size $\kappa$, and the goodness of that size at $d\%$ missing is its share:
#
# $$G_{(d\%)}(\kappa_j) = q_{\kappa_j} \Big/ \sum_i q_{\kappa_i}.$$


# %%
def winning_windows(series, rate, run, seed):
    gappy = masks.scattered(series.values, rate, rng_for(seed, "mask", series.name, rate, run))
    match = match_gaps(gappy, seed=rng_for(seed, "fill", series.name, rate, run))
    found = match.flank > 0
    return {"size": match.size[found], "reference_mse": match.reference_mse[found]}


gaps = run_trials(winning_windows, grid, seed=seed).explode(["size", "reference_mse"]).infer_objects()
cells = pd.MultiIndex.from_product(
    [list(records), rates, range(runs), [2 * f + 1 for f in FLANKS]], names=[*grid, "size"]
)
wins = gaps.groupby(cells.names).size().reindex(cells, fill_value=0).rename("wins").reset_index()
chapter.save(wins, "win_runs")

# %%
caption = "The number of gaps won by each window size, by per cent missing; mean ± SD over runs."
chapter.figure(window_charts.wins_by_size(wins), "fig4-12_wins_by_size", caption)

# %%
by_rate = wins.groupby(["series", "rate", "size"], sort=False)["wins"].sum()
shares = by_rate.groupby(["series", "rate"]).transform(goodness).rename("goodness")
shown = shares.unstack().loc[list(records)].iloc[:, :8].round(3)
chapter.table(shares.reset_index(), "goodness", "G by per cent missing, for the eight smallest sizes.", shown=shown)

# %% [markdown]
# The appropriate range is the shortest run of sizes that wins 80% of the gaps, over all rates and runs.

# %%
ranges, rows = {}, []
for title, same in wins.groupby("series", sort=False):
    q = same.groupby("size")["wins"].sum()
    smallest, largest = ranges[title] = appropriate_range(q)
    inside = same["wins"].where(same["size"].between(smallest, largest), 0)
    per_run = inside.groupby(same["run"]).sum() / same.groupby("run")["wins"].sum()
    at_end = smallest == q.index.min() or largest == q.index.max()
    rows.append((title, smallest, largest, per_run.mean(), per_run.std(), at_end))
table = pd.DataFrame(rows, columns=["series", "smallest", "largest", "share_won", "share_sd", "touches_an_end"])
chapter.table(table, "table4-6_appropriate_range", "The appropriate range of K, and the share of gaps that it wins.")

# %%
say(
    f"{table['touches_an_end'].sum()} of the {len(table)} ranges touch an end of the sizes tried. "
    "Such a range reflects where the search began as much as the series."
)

# %% [markdown]
# ## How close are the winning matches?
#
# A match's *reference MSE* is its mean squared difference from the target, once their levels are aligned. Each point
# is one gap of the first run, and exact matches lie along the floor of the plot. Each panel of the sheets is also
# written as a figure of its own.

# %%
FIRST_FIGURE = {"mackey-glass": 13, "sunspots": 21, "gauge-height": 29, "air-temperature": 37}
FIGURE_OFFSET = {None: 0, 10: 1, 20: 2, 30: 3, 40: 4, 50: 5, 60: 6, 70: 7}


def scatter(record, points, rate, colours):
    figure, (axes,) = style.panels()
    window_charts.reference_errors(axes, points, record, colours)
    level = f"{rate:g}% missing" if rate else "all missing rates"
    axes.set_title(f"{record.title}, {level}")
    if not rate:
        figure.legend(loc="outside upper center", ncols=7, markerscale=2, columnspacing=0.6, handletextpad=0)
    name = f"reference_mse_{record.name.replace('-', '_')}_{rate or 'all'}"
    if record.name in FIRST_FIGURE and rate in FIGURE_OFFSET:
        name = f"fig4-{FIRST_FIGURE[record.name] + FIGURE_OFFSET[rate]}_{name}"
    chapter.figure(figure, name, f"Reference MSE against the winning size: {record.title}, {level}.", shown=not rate)


# %%
for title, points in gaps[gaps["run"] == 0].groupby("series", sort=False):
    record, colours = records[title], window_charts.rate_colours(points["rate"])
    scatter(record, points, None, colours)
    for rate, same in points.groupby("rate"):
        scatter(record, same, rate, colours)
    sheet = window_charts.reference_sheet(points, record)
    chapter.figure(sheet, f"sheet_{record.name.replace('-', '_')}", f"The same rate by rate: {title}.")

# %% [markdown]
# ## Do the winning sizes fill best?
#
# A close match is not yet a good fill. So we draw fresh masks, fill them at each fixed size and with the sizes
# competing, and score against the hidden values.


# %%
def fixed_window(series, rate, run, size, seed):
    gappy = masks.scattered(series.values, rate, rng_for(seed, "fresh mask", series.name, rate, run))
    filled = match_gaps(gappy, flanks=size, seed=rng_for(seed, "fill", series.name, rate, run)).values
    return {"mse": fill_scores(filled, gappy, series.values)["mse"]}


sizes = {None: FLANKS} | {2 * flank + 1: [flank] for flank in FLANKS}  # no size: they compete
errors = run_trials(fixed_window, grid | {"size": sizes}, seed=seed)
chapter.save(errors, "fixed_size_runs")

# %%
caption = "The true error of each fixed size over WDC's on the same masks; geometric mean over rates, ± SD over runs."
chapter.figure(window_charts.errors_by_size(errors, ranges), "error_by_size", caption)
typical = np.exp(errors.assign(log=np.log(errors["mse"])).fillna({"size": 0}).pivot_table("log", "series", "size"))

# %%
say(
    "\n".join(
        f"- {title}: the range is K = {ranges[title][0]} to {ranges[title][1]}. The best fixed size is "
        f"K = {row.drop(0).idxmin():.0f}, with {row.drop(0).min() / row[0]:.2f} times the error of varied windows."
        for title, row in typical.loc[list(records)].iterrows()
    )
)

# %% [markdown]
# ## Verdicts
#
# That varied windows beat the best fixed one is our wording of WDC's premise, not a sentence of the dissertation. For
# each run, the best fixed size is chosen on the other runs.

# %%
verdicts = chapter.claims(claims.window_range(errors, records, ranges) + claims.varied_beats_fixed(errors, records))

# %%
say(verdict_sentences(verdicts))

# %% [markdown]
# Under our $\beta$ the competition favours short windows because they match by chance, not because they fill well.
# [Notebook 07](07_sensitivity.ipynb) varies $\beta$ and the sizes allowed.
