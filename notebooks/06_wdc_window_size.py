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
largest_size = 121  # for the trial of larger windows

# %%
from functools import partial

import numpy as np
import pandas as pd

from gapcast.imputers.wdc import FLANKS, match_gaps, wdc
from gapcast.study import benchmark, masks, rng_for, run_trials, style
from gapcast.study.dissertation import claims, window_charts
from gapcast.study.dissertation.wins import counting_wdc
from gapcast.study.experiments import mask_of
from gapcast.study.indices import appropriate_range, goodness
from gapcast.study.output import Chapter, number, say, verdict_sentences
from gapcast.study.series import load_series

chapter = Chapter("06_wdc_window_size")
records = load_series(series, length=length)
design = {"series": records, "rates": rates, "runs": runs, "seed": seed}

# %% [markdown]
# ## Short windows match by luck
#
# A window of size $K$ is the gap, counted as one position, with $(K-1)/2$ values on each side. Among $N$ candidates,
# some will fit a few values closely by luck alone. The level is removed, so $c$ compared points leave $c - 1$
# dimensions, and the nearest of $N$ unrelated windows lies at a squared distance that falls as $N^{-2/(c-1)}$. Our
# $\beta^2$ multiplies by the inverse of that, so that the sizes start level.

# %%
(air,) = load_series(["air-temperature"], length=length).values()
gappy, sizes = masks.scattered(air.values, 10, rng_for(seed, "example")), [2 * flank + 1 for flank in FLANKS]
fixed = [match_gaps(gappy, flanks=[flank]) for flank in FLANKS]
figure, (axes,) = style.panels()
for match in fixed:
    sideways = np.linspace(-0.5, 0.5, len(match.beta))
    axes.plot(match.size + sideways, match.beta, ".", ms=3, mew=0, color=style.colour("wdc"), label="One gap")
axes.plot(sizes, [np.median(match.beta) for match in fixed], color=style.INK, label="Median")
raw = [np.median(match.reference_mse) ** 0.5 for match in fixed]
axes.plot(sizes, raw, "--", color=style.INK, label="Median distance before the correction for luck")
axes.set(title=air.title, xlabel=window_charts.SIZE_LABEL, ylabel=f"Least β ({air.unit})", xticks=sizes[::2])
axes.set_ylim(0, 4 * np.median(fixed[-1].beta))
style.legend(figure)
caption = f"The least β at each fixed size: {air.title}, 10% missing. The few greatest lie above the plot."
chapter.figure(figure, "fig4-02_least_beta_by_size", caption)

# %% [markdown]
# White noise has no right size, so a fair rule has no favourite there. That test, and no claim, is what we accept the
# rule by. We set it beside a rule with only the small-sample factor $1 + 2/c$.

# %%
rules = {"Corrected for luck": counting_wdc, "Factor 1 + 2/c": partial(counting_wdc, correct_for_luck=False)}
noise = {f"Noise {run}": rng_for(seed, "white noise", run).standard_normal(length) for run in range(runs)}
on_noise = benchmark(rules, against=(), series=noise, rates=rates[::3], runs=1, seed=seed)
won = {rule: window_charts.wins_table(on_noise, rule).groupby("rate").sum() for rule in rules}
fairness = pd.DataFrame({rule: 100 * q.max(axis=1) / q.sum(axis=1) for rule, q in won.items()})
caption = f"Over {runs} series of white noise, the per cent of the gaps won by whichever of the 19 sizes wins most."
chapter.table(fairness, "white_noise", caption, shown=fairness.round().rename_axis("Missing (%)"))

# %% [markdown]
# ## Which sizes win?
#
# $q_\kappa$ counts the gaps won by size $\kappa$, and the goodness of that size at $d\%$ missing is its share:
#
# $$G_{(d\%)}(\kappa_j) = q_{\kappa_j} \Big/ \sum_i q_{\kappa_i}.$$
#
# The counts come from the very fills that notebook 05 scores.

# %%
wins = window_charts.wins_table(benchmark("wdc", against=(), **design))
chapter.save(wins, "win_runs")
caption = "The number of gaps won by each window size, as a mean over runs."
chapter.figure(window_charts.wins_by_size(wins), "fig4-12_wins_by_size", caption)

# %%
shares = wins.groupby(["series", "rate"], sort=False).sum().apply(goodness, axis=1)
shown = (100 * shares.iloc[:, ::2]).round().rename(columns="K = {}".format).rename_axis(["Series", "Missing (%)"])
caption = "The goodness G of every other size, in per cent; the file has them all."
chapter.table(shares.stack().rename("goodness").to_frame(), "goodness", caption, shown=shown)

# %% [markdown]
# The appropriate range is the shortest run of sizes that wins 80% of the gaps, over all rates and runs. A range that
# touches an end of the sizes tried reflects where the search stopped as much as the series.

# %%
totals = wins.groupby("series", sort=False).sum()
ranges = {title: appropriate_range(q) for title, q in totals.iterrows()}
table = pd.DataFrame(ranges, ["smallest", "largest"]).T.rename_axis("series")
table["share_won"] = [goodness(totals.loc[title]).loc[low:high].sum() for title, (low, high) in ranges.items()]
table["commonest"] = totals.idxmax(axis=1)
table["touches_an_end"] = (table["smallest"] == sizes[0]) | (table["largest"] == sizes[-1])
shown = table.assign(share_won=table["share_won"].map("{:.0%}".format)).replace({True: "yes", False: "no"})
shown.columns, shown.index.name = ["From K", "To K", "Gaps won", "Commonest K", "Touches an end"], "Series"
chapter.table(table, "table4-6_appropriate_range", "The appropriate range of window sizes K.", shown=shown)

# %% [markdown]
# ### Larger windows
#
# The largest size also collects the gaps that still larger ones would win, so wins pile up there. To see where they
# level off, we let many more sizes compete, on a few masks.

# %%
wider = {"wdc": partial(counting_wdc, flanks=range(2, largest_size // 2 + 1))}
wide_board = benchmark(wider, against={"usual": "wdc"}, **design | {"rates": rates[::3], "runs": min(runs, 3)})
wide_wins = window_charts.wins_table(wide_board)
caption = f"The gaps won by each size when sizes up to {largest_size} compete, as a mean over runs."
chapter.figure(window_charts.wins_by_size(wide_wins), "larger_windows", caption)
cumulative = wide_wins.groupby("series", sort=False).sum().apply(goodness, axis=1).cumsum(axis=1)

# %%
say(
    "\n".join(
        f"- {title}: half of the gaps are won by K ≤ {(row >= 0.5).idxmax()}, and nine tenths by K ≤ "
        f"{(row >= 0.9).idxmax()}; the largest size wins {1 - row.iloc[-2]:.0%}. The fill has "
        f"{wide_board.where(series=title).table.loc['wdc', 'relative_error']:.2f} times the error that it has with "
        f"sizes up to {sizes[-1]}."
        for title, row in cumulative.iterrows()
    )
)

# %% [markdown]
# ## How close are the winning matches?
#
# A match's *reference MSE* is its mean squared difference from the target, once their levels are aligned. Each point
# is one gap of the first run; the closest hundredth are drawn along the floor of the plot. A short window wins only
# with a very close match, so the points rise with $K$. Each panel of the sheets is also a figure of its own.


# %%
def matches_trial(series, rate, seed):
    match = match_gaps(mask_of(series, masks.scattered, rate, 0, seed))
    found = match.flank > 0
    return {"size": match.size[found], "reference_mse": match.reference_mse[found]}


matches = run_trials(matches_trial, {"series": records, "rate": rates}, seed=seed)
matches = matches.explode(["size", "reference_mse"], ignore_index=True).infer_objects()

# %%
FIRST_FIGURE = {"mackey-glass": 13, "sunspots": 21, "gauge-height": 29, "air-temperature": 37}
FIGURE_OFFSET = {None: 0, 10: 1, 20: 2, 30: 3, 40: 4, 50: 5, 60: 6, 70: 7}


def scatter(record, points, rate, colours):
    figure, (axes,) = style.panels()
    window_charts.reference_errors(axes, points, record, colours)
    level = f"{rate:g}% missing" if rate else "all missing rates"
    axes.set_title(f"{record.title}, {level}")
    style.legend(figure, columns=8, markerscale=2, columnspacing=1, handletextpad=0.2)
    name = f"reference_mse_{record.name.replace('-', '_')}_{rate or 'all'}"
    if record.name in FIRST_FIGURE and rate in FIGURE_OFFSET:
        name = f"fig4-{FIRST_FIGURE[record.name] + FIGURE_OFFSET[rate]}_{name}"
    chapter.figure(figure, name, f"Reference MSE against the winning size: {record.title}, {level}.", shown=not rate)


# %%
for title, points in matches.groupby("series", sort=False):
    record, colours = records[title], window_charts.rate_colours(points["rate"])
    scatter(record, points, None, colours)
    for rate, same in points.groupby("rate"):
        scatter(record, same, rate, colours)
    sheet = window_charts.reference_sheet(points, record)
    chapter.figure(sheet, f"sheet_{record.name.replace('-', '_')}", f"The same rate by rate: {title}.")

# %% [markdown]
# ## Do the winning sizes fill best?
#
# A close match is not yet a good fill. So we fill the same masks at every other fixed size, and score against the
# hidden values. The counts of wins never saw those values.

# %%
columns = {f"K = {size}": size for size in sizes[::2]}
one_size = {name: partial(wdc, flanks=[size // 2]) for name, size in columns.items()}
board = benchmark(one_size, against="wdc", **design)
chapter.save(board.runs.drop(columns=["gaps", "corr"]), "fixed_size_runs")
errors, tried = board.errors.rename(columns=columns), list(columns.values())

# %%
caption = "The true error of each fixed size over WDC's on the same masks: the geometric mean and its 95% interval."
chapter.figure(window_charts.errors_by_size(errors, tried, ranges), "error_by_size", caption)
logs = np.log(errors[tried].div(errors["wdc"], axis=0))
typical, hindsight = (np.exp(some.groupby("series", sort=False).mean()) for some in (logs, logs.min(axis=1)))

# %%
say(
    "\n".join(
        f"- {title}: the range is K = {ranges[title][0]} to {ranges[title][1]}. The best fixed size is "
        f"K = {row.idxmin()}, with {number(row.min(), 2)} times the error of varied windows. The best size for each "
        f"mask, which only hindsight can choose, has {number(hindsight[title], 2)} times."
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
