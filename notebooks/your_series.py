# %% [markdown]
# # A study of your series
#
# Which fill-in method suits this series, and how far can its fill and forecast be trusted? We hide readings whose
# values we know, and measure.
#
# `make study DATA=file.csv` runs this study on one column of any file.

# %% tags=["parameters"]
file = ""
reading = {}  # options of gapcast.read, such as {"columns": "stage"}; the first column read is studied
together = False  # whether the other columns read inform its fill
filling = {}  # further options of gapcast.fill, such as {"max_gap": 3}
filled_csv = ""  # where to write the filled series, if anywhere
totals_by = ""  # such as "month"; by default, the shortest period that gives few enough rows
most_rows = 40  # of the tables of gaps and of totals
horizon = 14
level = 0.9
bounds = None
seed = 0
rates = [10, 30]  # per cent of the readings that the window study hides
runs = 3
length = 2000  # the most steps that the window study uses

# %%
import logging

import numpy as np

import gapcast
from gapcast.imputers.wdc import FLANKS, match_gaps
from gapcast.study import masks, paths, rng_for, run_trials, style
from gapcast.study.dissertation.window_charts import SIZE_LABEL
from gapcast.study.indices import appropriate_range, goodness
from gapcast.study.output import Chapter, number, say
from gapcast.tool.api.totals import fitting_period
from gapcast.tool.auto.quantities.resets import could_be_counter
from gapcast.tool.files.writing import write_csv
from gapcast.tool.grid.words import show_label

chapter = Chapter("your_series")
logging.getLogger("gapcast").setLevel(logging.ERROR)  # the notice of a first compilation is no part of a report

# %% [markdown]
# ## What was read
#
# Check this first. A misread date, or a missing code taken for a reading, spoils everything below.

# %%
if not file:
    file, reading = paths.raw("gauge_network_daily.csv"), {"columns": "stage_ft_02233500"}
frame = gapcast.read(file, **reading)
y = frame.iloc[:, 0]
used = frame if together else frame.iloc[:, :1]
quantity = reading.get("quantity", "auto")
modelling = {"quantity": quantity, "bounds": bounds, "seed": seed}
print(frame.attrs["understood"])
print(f"Studied: {y.name!r}" + " (--column chooses another)" * (frame.shape[1] > 1))

# %% [markdown]
# ## The gaps
#
# Short, scattered gaps are easy to fill. Long outages are where methods differ, and where the intervals matter.

# %%
result = gapcast.fill(used, level=level, together=together, **filling, **modelling)
caption = "The share of values missing over time, and the gaps by length."
chapter.figure(result.plot_gaps(columns=[y.name]), "gaps", caption)

# %%
say(f"{y.isna().sum():,} of the {len(y):,} values are missing." if y.hasnans else "This series has no gaps.")

# %% [markdown]
# ## Which method fills best?
#
# We hide readings in gaps like the real ones, let every method fill them, and take the root mean square error (RMSE)
# and the mean absolute error (MAE), both in the unit of the readings. All methods face the same gaps. The default is
# gapcast's own blend; the dissertation's methods are reconstructed from its text.

# %%
scores = gapcast.compare(used, together=together, **modelling).loc[y.name].dropna()
shown = scores.assign(name=scores.index.map(style.label))[["name", "rmse", "mae"]].reset_index()
shown.columns = ["Name in gapcast", "Method", "RMSE", "MAE"]
chapter.table(scores, "methods", "Errors on the hidden readings, best first.", shown=shown)

# %%
say(
    f"On {scores['count'].max():,} hidden readings, **{style.label(scores.index[0])}** has the least RMSE, "
    f"{number(scores['rmse'].iloc[0])}. Straight lines give {number(scores.loc['linear', 'rmse'])}. "
    "A difference of a few per cent can be chance."
)

# %% [markdown]
# ## Which window size suits WDC?
#
# Varied window clustering (WDC) fills a gap from the most similar stretch elsewhere in the series. A window of size K
# is the gap, counted as one position, with (K − 1) / 2 values on each side, and the sizes compete at every gap. The
# dissertation counts the gaps that each size wins. We count them too, after hiding readings at random, and also
# measure each size alone on the hidden readings. A long series is studied on its most complete stretch.


# %%
def window_trial(values, flanks, rate, run, seed):
    gappy, seen = values.copy(), ~np.isnan(values)
    gappy[seen] = masks.scattered(values[seen], rate, rng_for(seed, "mask", rate, run))
    match = match_gaps(gappy, flanks=flanks, seed=rng_for(seed, "fill", rate, run))
    hidden = seen & np.isnan(gappy)
    return {"mse": np.mean((match.values - values)[hidden] ** 2), "winners": match.size[match.flank > 0]}


end = 1 + y.notna().rolling(min(length, len(y))).sum().argmax()
sizes = {0: FLANKS} | {2 * flank + 1: [flank] for flank in FLANKS}  # at size 0 they compete
grid = {"flanks": sizes, "rate": rates, "run": range(runs)}
trials = run_trials(window_trial, grid, values=y.to_numpy()[:end][-length:], seed=seed)

# %%
errors = np.sqrt(trials.groupby("flanks")["mse"].mean()).rename_axis("size")
varied, fixed = errors[0], errors.drop(0)
winners = trials.loc[trials["flanks"] == 0, "winners"].explode()
wins = winners.value_counts().reindex(fixed.index, fill_value=0)
chapter.save(fixed.to_frame("rmse").assign(wins=wins), "window_sizes")

# %%
figure, (left, right) = style.panels(2)
left.bar(wins.index, 100 * goodness(wins), width=1.5, color=style.colour("wdc"))
left.set(xlabel=SIZE_LABEL, ylabel="Gaps won (%)", xticks=range(5, 42, 4))
right.plot(fixed, "s-", ms=3, color=style.INK, label="One size alone")
right.axhline(varied, color=style.colour("wdc"), label="Sizes competing")
right.set(xlabel=SIZE_LABEL, ylabel="RMSE", xticks=range(5, 42, 4))
right.legend()
chapter.figure(figure, "window_sizes", "The share of gaps that each size wins, and the error of each size alone.")

# %%
smallest, largest = appropriate_range(wins)

# %%
say(
    f"The shortest run of sizes that wins 80% of the gaps is K = {smallest} to {largest}. With the sizes competing, "
    f"the RMSE is {number(varied)}. The best single size is K = {fixed.idxmin()}, with {number(fixed.min())}; it was "
    "picked on these same readings, which flatters it. These gaps differ from those of the table above, so the errors "
    "do too."
)

# %% [markdown]
# ## The fill
#
# The default weighs its candidates by their errors on hidden readings, and sets its intervals by the same errors.

# %%
print(result)
if filled_csv:
    write_csv(result.to_frame(rounded=True), filled_csv)

# %%
method = filling.get("method", "auto")
if y.hasnans and method in scores.index and np.isfinite(result.error[y.name]):
    say(
        f"**Why two errors?** Here the RMSE is {number(result.error[y.name])}, and the table of methods has "
        f"{number(scores.loc[method, 'rmse'])}. The fill hides other readings than the comparison does, and some "
        "readings are harder than others. Use the table to rank the methods, and this error to judge the fill."
    )

# %%
chapter.figure(result.plot(columns=[y.name]), "fill", "The readings, and the filled values with their interval.")

# %%
if y.hasnans:
    gap = y.notna().cumsum()[y.isna()]
    longest = y.index.get_indexer(gap.index[gap == gap.mode()[0]])
    margin = max(30, 2 * len(longest))
    around = slice(max(longest[0] - margin, 0), longest[-1] + margin + 1)
    chapter.figure(result.plot(columns=[y.name], rows=around), "longest_gap", "The same around the longest gap.")

# %% [markdown]
# ## Which gaps can be trusted?
#
# One error for the whole series hides that some gaps are much harder than others. The expected error of a gap is the
# RMSE of its fill against hundreds of *draws*: whole series that could have been. It is itself less sure where the
# gap lies beyond the record, or is longer than any gap tested on hidden readings.

# %%
if y.hasnans:
    gaps = result.gaps[result.gaps["column"] == y.name].drop(columns="column")
    worst = gaps.sort_values("expected_error", ascending=False).head(most_rows // 2)
    shown = worst.drop(columns="tested").assign(start=worst["start"].map(show_label), end=worst["end"].map(show_label))
    shown.columns = ["From", "To", "Steps", "Expected error", "Rests on"]
    chapter.table(worst, "gaps", f"Gaps by expected error, greatest first: {len(worst)} of {len(gaps):,}.", shown=shown)
else:
    say("There are no gaps to list.")

# %% [markdown]
# ## Totals
#
# A total adds up the readings and the filled values of a period; with `--quantity counter`, it is how much they rose.
# Errors inside a gap move together, so the interval comes from the totals of the draws. The first and last periods may
# be incomplete, and one with a gap left empty has no total. For a level, such as a temperature, a total divided by its
# steps is the period's mean.

# %%
period = totals_by or fitting_period(y.index, most_rows)
if not period or quantity in ("angle", "class"):
    say("There are no totals, since they need dates and readings that can be summed.")
elif quantity == "auto" and could_be_counter(y.to_numpy()):
    say("These readings could be a meter's. Give `--quantity counter` for their rises, or `--quantity level` for sums.")
else:
    totals = result.totals(period).loc[y.name]
    places = max(0, 4 - int(np.log10(totals["total"].abs().fillna(0).max() or 1)))  # five digits in the greatest
    sums = totals[["total", "lower", "upper"]].map(f"{{:,.{places}f}}".format, na_action="ignore")
    shown = sums.rename(columns=str.capitalize).assign(Filled=totals["share_filled"].map("{:.0%}".format))
    shown.insert(0, "Steps", totals["steps"])
    shown = shown.rename(index=show_label).rename_axis("Period")
    chapter.table(totals, "totals", f"Totals by {period}, with {100 * level:g}% intervals.", shown=shown)

# %% [markdown]
# ## A forecast
#
# The forecast starts from the readings, gaps and all. Its intervals come from its own errors on the series' past.

# %%
outlook = gapcast.forecast(y, horizon, level=level, **modelling)
print(outlook)
chapter.figure(outlook.plot(), "forecast", "The latest readings, and the forecast with its intervals.")

# %% [markdown]
# Every error on this page was measured on readings that survived. If values went missing because they were extreme,
# as when a flood takes out the gauge, the true errors are larger.
