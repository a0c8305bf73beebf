# %% [markdown]
# # 6. Which window size suits a series?
#
# [WDC](05_wdc_imputation.ipynb) lets window sizes compete at every gap. Section 4.4 of the
# [dissertation](../docs/references.md#chiewchanwattana2005) counts which sizes win, and concludes that each series has
# an *appropriate range* of them. We repeat the count. Then we ask what the count cannot tell: do the winning sizes also
# fill best?
#
# **Reconstructed.** The source gives the figures' captions and the symbols $q_\kappa$ and $G_{(d\%)}$. The definitions
# below, and the 80% rule for the range, are ours.

# %% tags=["parameters"]
runs = 20
rates = [10, 20, 30, 40, 50, 60, 70]  # per cent hidden
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000
smallest_flank = 2  # WDC compares from this many values on each side of a gap
largest_flank = 20  # up to this many
largest_size = 121  # for the trial of larger windows

# %%
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import gmean

from gapcast.imputers.wdc import match_gaps, wdc
from gapcast.study import benchmark, masks, rng_for, run_trials, style
from gapcast.study.dissertation import claims, window_charts
from gapcast.study.dissertation.wins import wdc_with
from gapcast.study.experiments import mask_of
from gapcast.study.indices import appropriate_range, goodness
from gapcast.study.output import Chapter, say, verdict_sentences
from gapcast.study.series import load_series

chapter = Chapter("06_wdc_window_size")
records = load_series(series, length=length)
design = {"series": records, "rates": rates, "runs": runs, "seed": seed}
flanks = range(smallest_flank, largest_flank + 1)
sizes = [2 * flank + 1 for flank in flanks]
our_wdc = wdc_with(flanks)
wins_table = partial(window_charts.wins_table, smallest_flank=smallest_flank)

# %% [markdown]
# ## Short windows match by luck
#
# A window of size $K$ is the gap, counted as one position, with $(K-1)/2$ values on each side. Among $N$ candidates,
# some will fit a few values closely by luck alone. The level is removed, so $c$ compared points leave $c - 1$
# dimensions, and the nearest of $N$ unrelated windows lies at a squared distance that falls as $N^{-2/(c-1)}$. Our
# $\beta^2$ multiplies by the inverse of that, so that the sizes start level.

# %%
(air,) = load_series(["air-temperature"], length=length).values()
gappy = masks.scattered(air.values, 10, rng_for(seed, "example"))
fixed = [match_gaps(gappy, flanks=[flank]) for flank in flanks]
corrected = [np.median(match.beta) for match in fixed]
raw = [np.sqrt(np.median(match.reference_mse)) for match in fixed]

# %%
figure, (axes,) = style.panels()
for match in fixed:
    sideways = np.linspace(-0.5, 0.5, len(match.beta))
    axes.plot(match.size + sideways, match.beta, ".", ms=3, mew=0, color=style.colour("wdc"), label="One gap")
axes.plot(sizes, corrected, color=style.INK, label="Median")
axes.plot(sizes, raw, "--", color=style.INK, label="Median distance before the correction for luck")
window_charts.size_axis(axes, sizes)
axes.set(title=air.title, ylabel=f"Least β ({air.unit})")
axes.set_ylim(0, 4 * corrected[-1])
style.legend(figure)
caption = f"The least β at each fixed size: {air.title}, 10% missing. The few greatest lie above the plot."
chapter.figure(figure, "fig4-02_least_beta_by_size", caption)

# %% [markdown]
# White noise has no right size, so a fair rule has no favourite there. That test, and no claim, is what we accept the
# rule by. We set it beside a rule with only the small-sample factor $1 + 2/c$.

# %%
rules = {"Corrected for luck": our_wdc, "Factor 1 + 2/c": partial(our_wdc, correct_for_luck=False)}
noise = {f"Noise {run}": rng_for(seed, "white noise", run).standard_normal(length) for run in range(runs)}
on_noise = benchmark(rules, against=(), series=noise, rates=rates[::3], runs=1, seed=seed)
fairness = pd.DataFrame()
for rule in rules:
    won = wins_table(on_noise, rule).groupby("rate").sum()
    fairness[rule] = 100 * won.max(axis=1) / won.sum(axis=1)
caption = f"Over {runs} series of white noise, the per cent of the gaps won by the commonest of {len(sizes)} sizes."
chapter.table(fairness, "white_noise", caption, shown=fairness.round().rename_axis("Missing (%)"))

# %% [markdown]
# ## Which sizes win?
#
# $q_\kappa$ counts the gaps won by size $\kappa$, and the goodness of that size at $d\%$ missing is its share:
#
# $$G_{(d\%)}(\kappa_j) = q_{\kappa_j} \Big/ \sum_i q_{\kappa_i}.$$
#
# The counts come from the very fills that notebook 05 scores. The largest size also collects gaps that still larger
# ones would win, so the figure sets it apart.

# %%
varied = benchmark({"wdc": our_wdc}, against=(), **design)
wins = wins_table(varied)
chapter.save(wins, "win_runs")
caption = f"The gaps won by each window size, as a mean over runs. No size above {sizes[-1]} was tried."
chapter.figure(window_charts.wins_by_size(wins), "fig4-12_wins_by_size", caption)

# %%
shares = wins.groupby(["series", "rate"], sort=False).sum().apply(goodness, axis=1)
per_cent = (100 * shares[sizes[::2]]).round()
shown = per_cent.rename(columns="K = {}".format).rename_axis(["Series", "Missing (%)"])
caption = "The goodness G of every other size, in per cent; the file has them all."
chapter.table(shares.stack().rename("goodness").to_frame(), "goodness", caption, shown=shown)

# %% [markdown]
# ### Larger windows
#
# To see where the wins level off, we let many more sizes compete, on a few masks.

# %%
wide_flanks = range(smallest_flank, max(largest_size // 2, largest_flank) + 1)
few_masks = design | {"rates": rates[::3], "runs": min(runs, 3)}
wide_board = benchmark({"wdc": wdc_with(wide_flanks)}, against={"usual": our_wdc}, **few_masks)
wide_wins = wins_table(wide_board)
caption = f"The gaps won by each size when sizes up to {wide_wins.columns[-1]} compete, as a mean over runs."
chapter.figure(window_charts.wins_by_size(wide_wins), "larger_windows", caption)
wide_shares = wide_wins.groupby("series", sort=False).sum().apply(goodness, axis=1)

# %%
say(
    "\n".join(
        f"- {title}: half of the gaps are won by K ≤ {(row.cumsum() >= 0.5).idxmax()}, and nine tenths by K ≤ "
        f"{(row.cumsum() >= 0.9).idxmax()}; the largest size wins {row.iloc[-1]:.0%}. The fill has "
        f"{wide_board.where(series=title).table.loc['wdc', 'relative_error']:.2f} times the error that it has with "
        f"sizes up to {sizes[-1]}."
        for title, row in wide_shares.iterrows()
    )
)

# %% [markdown]
# ## How close are the winning matches?
#
# A match's *reference MSE* is its mean squared difference from the target, once their levels are aligned. Each point
# is one gap of the first run; the closest hundredth are drawn along the floor of the plot. A short window wins only
# with a very close match, so the points rise with $K$. Each panel of the sheets is also a figure of its own.


# %%
def matches_trial(series, rate, flanks, seed):
    gappy = mask_of(series, masks.scattered, rate, 0, seed)
    match = match_gaps(gappy, flanks=flanks)
    found = match.flank > 0
    return {"size": match.size[found], "reference_mse": match.reference_mse[found]}


matches = run_trials(matches_trial, {"series": records, "rate": rates}, flanks=flanks, seed=seed)
matches = matches.explode(["size", "reference_mse"], ignore_index=True).infer_objects()

# %%
FIRST_FIGURE = {"mackey-glass": 13, "sunspots": 21, "gauge-height": 29, "air-temperature": 37}
FIGURE_OFFSET = {None: 0, 10: 1, 20: 2, 30: 3, 40: 4, 50: 5, 60: 6, 70: 7}


def scatter(record, points, rate, colours):
    figure, (axes,) = style.panels()
    window_charts.reference_errors(axes, points, record, sizes, colours)
    level = f"{rate:g}% missing" if rate else "all missing rates"
    axes.set_title(f"{record.title}, {level}")
    style.legend(figure, columns=8, markerscale=2, columnspacing=1, handletextpad=0.2)
    name = f"reference_mse_{record.name.replace('-', '_')}_{rate or 'all'}"
    if record.name in FIRST_FIGURE and rate in FIGURE_OFFSET:
        name = f"fig4-{FIRST_FIGURE[record.name] + FIGURE_OFFSET[rate]}_{name}"
    chapter.figure(figure, name, f"Reference MSE against the winning size: {record.title}, {level}.", shown=not rate)


# %%
for title, points in matches.groupby("series", sort=False):
    record = records[title]
    colours = window_charts.rate_colours(points["rate"])
    scatter(record, points, None, colours)
    for rate, same in points.groupby("rate"):
        scatter(record, same, rate, colours)
    sheet = window_charts.reference_sheet(points, record, sizes)
    chapter.figure(sheet, f"sheet_{record.name.replace('-', '_')}", f"The same rate by rate: {title}.")

# %% [markdown]
# ## Do the winning sizes fill best?
#
# The *appropriate range* is the shortest run of sizes that wins 80% of the gaps, over all rates and runs.

# %%
totals = wins.groupby("series", sort=False).sum()
ranges = {title: appropriate_range(q) for title, q in totals.iterrows()}

# %% [markdown]
# A close match is not yet a good fill. So we fill the same masks at fixed sizes, and score against the hidden values,
# which the counts of wins never saw. To halve the work, only every other size is tried.

# %%
tried = sizes[::2]
columns = {f"K = {size}": size for size in tried}
one_size = {name: partial(wdc, flanks=[size // 2]) for name, size in columns.items()}
board = benchmark(one_size, against={"wdc": our_wdc}, **design)
chapter.save(board.runs.drop(columns=["gaps", "corr"]), "fixed_size_runs")
errors = board.errors.rename(columns=columns)

# %%
caption = "The true error of each fixed size over WDC's on the same masks: the geometric mean and its 95% interval."
chapter.figure(window_charts.errors_by_size(errors, tried, ranges), "error_by_size", caption)

# %% [markdown]
# The table sets each range beside the fixed size that fills best. A range or a best size at a limit of the search tells
# where the search stopped, as much as what suits the series.

# %%
ratios = errors[tried].div(errors["wdc"], axis=0)
typical = ratios.groupby("series", sort=False).agg(gmean)
hindsight = ratios.min(axis=1).groupby("series", sort=False).agg(gmean)

table = pd.DataFrame.from_dict(ranges, orient="index", columns=["smallest", "largest"]).rename_axis("series")
table["share_won"] = [goodness(totals.loc[title]).loc[low:high].sum() for title, (low, high) in ranges.items()]
table["commonest"] = totals.idxmax(axis=1)
table["touches_an_end"] = (table["smallest"] == sizes[0]) | (table["largest"] == sizes[-1])
table["best_fixed"] = typical.idxmin(axis=1)
table["best_at_an_end"] = table["best_fixed"].isin([tried[0], tried[-1]])

# %%
YES_OR_NO = {True: "yes", False: "no"}
shown = pd.DataFrame(
    {
        "From K": table["smallest"],
        "To K": table["largest"],
        "Gaps won": table["share_won"].map("{:.0%}".format),
        "Commonest K": table["commonest"],
        "Range at a limit": table["touches_an_end"].map(YES_OR_NO),
        "Best fixed K": table["best_fixed"],
        "Best at a limit": table["best_at_an_end"].map(YES_OR_NO),
    }
)
caption = (
    f"The appropriate range among the window sizes K from {sizes[0]} to {sizes[-1]}, and the fixed size with the least "
    f"true error, of every other size from {tried[0]} to {tried[-1]}."
)
chapter.table(table, "table4-6_appropriate_range", caption, shown=shown.rename_axis("Series"))

# %%
say(
    "\n".join(
        f"- {title}: the best fixed size, K = {row.idxmin()}, has {row.min():.2f} times the error of varied "
        f"windows. The best size for each mask, which only hindsight can choose, has {hindsight[title]:.2f} times."
        for title, row in typical.iterrows()
    )
)

# %% [markdown]
# ## Verdicts
#
# Both questions are ours: the dissertation gives the ranges, but its captions do not say that they fill better. For
# each run, the best fixed size is chosen on the other runs.

# %%
found = []
for record, same in claims.by_series(errors, records):
    found.append(claims.row("window-range", claims.range_is_better(same, tried, *ranges[record.title]), record))
    found.append(claims.row("varied-beats-fixed", claims.beats_best_size(same, "wdc", tried), record))
verdicts = chapter.claims(found)

# %%
say(verdict_sentences(verdicts))
