# %% [markdown]
# # 8. How do the methods of 2005 stand today?
#
# The dissertation compares its methods with a few rivals of its day. A reader with a gappy series now has others:
# Kalman smoothers, exponential smoothing, and this package's own defaults. Here they all meet the same gaps in the
# same four series.
#
# **Ours.** The dissertation makes no such comparison, so this notebook adds no verdict. WDC, FI-GEM and RMD-FSE are our
# reconstructions. These series were also among those on which the defaults were developed, which favours the defaults.

# %% tags=["parameters"]
runs = 4  # masks for each kind of gap
origins = 16  # forecasts of each series
horizon = 12
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000
gaps = ["10% scattered", "50% scattered", "20% in outages"]
methods = ["spline", "em", "mi", "ocsfcm", "wdc"]  # fills beside the rivals and the default, or "module:function"

# %%
from functools import partial

import numpy as np
import pandas as pd

from gapcast.study import benchmark, benchmark_forecasts, masks, rivals, style
from gapcast.study.board import Board
from gapcast.study.output import Chapter, listing, say
from gapcast.study.series import load_series
from gapcast.study.tables import best_of_each

chapter = Chapter("08_modern_baselines")
records = load_series(series, length=length)

# %% [markdown]
# ## The rivals
#
# The [standard rivals](../docs/methods.md#standard-rivals) are tuned to no series. Each is told the period of its
# series: a year for the daily ones, 11 years for sunspots, and none for Mackey-Glass.
#
# | Rival | Fills | Forecasts | What it is |
# |---|---|---|---|
# | Kalman smoother | Yes | | A level with a drifting slope, plus noise |
# | STL | Yes | | Straight lines around the season of a seasonal-trend decomposition by loess |
# | ARIMA | Yes | Yes | An autoregressive integrated moving average, whose orders the series chooses |
# | ETS | | Yes | Exponential smoothing with no trend, a straight one or a damped one |
# | Theta | | Yes | Simple exponential smoothing with a drift |
# | Seasonal naive | | Yes | The latest reading of the same season |
#
# The Kalman smoother, ARIMA, ETS and Theta model what is left once the season is taken out, and read the gaps as they
# are. With no period, STL is linear interpolation and seasonal naive is the last value.
#
# gapcast's [default fill](../docs/default-fill.md) and [default forecast](../docs/default-forecast.md) take the
# dissertation's idea further: run several methods, and join them by weights measured on the series itself. They are
# told the same periods.
#
# ## Filling
#
# A trial hides values, singly or in outages of 2 to 30 steps, and scores the fill on them.

# %%
GAPS = {
    "10% scattered": (masks.scattered, 10),
    "50% scattered": (masks.scattered, 50),
    "20% in outages": (partial(masks.in_runs, longest=30), 20),
}
others = list(dict.fromkeys(["linear", *methods, *rivals.FILLS, "auto"]))  # each once


def fill_trials(kind):
    hide, rate = GAPS[kind]
    board = benchmark(against=others, series=records, gaps={kind: hide}, rates=[rate], runs=runs, seed=seed)
    return board.trials


fills = Board(pd.concat(map(fill_trials, gaps)))
chapter.save(fills.runs, "fill_runs")

# %% [markdown]
# The series differ in size, so we divide each mean squared error (MSE) by that of the plainest method.


# %%
def relative(board, rows, name, caption):
    means = board.errors.groupby(rows, sort=False).mean()
    ratios = means.div(means[board.base], axis=0).drop(columns=board.base)
    shown = best_of_each(ratios.T).T.rename(columns=style.label).rename_axis(index=str.capitalize)
    chapter.table(ratios, name, f"{caption} ★ marks the least.", shown=shown)
    return ratios


caption = f"MSE of each fill over linear interpolation's, as means over {runs} masks."
fill_ratios = relative(fills, ["series", "gaps"], "fills", caption)

# %% [markdown]
# How sure are the differences? Each line below sets the default against the best of the others on that series, with
# the 95% interval of [notebook 01](01_data.ipynb). Picking the best rival afterwards favours the rival.


# %%
def against_best(board):
    lines = []
    for title in records:
        leads = board.where(series=title).versus("auto")
        rival = leads["effect"].idxmin()
        row = leads.loc[rival]
        ratio, low, high = np.exp(-row[["effect", "high", "low"]].astype(float))
        standing = "lower" if high < 1 else "higher" if low > 1 else "not told apart"
        lines.append(f"- {title}: {ratio:.2f} [{low:.2f}, {high:.2f}] of the MSE of {style.label(rival)}; {standing}.")
    return "The default has, as a geometric mean:\n\n" + "\n".join(lines)


# %%
say(against_best(fills))

# %%
best_rival = fill_ratios[list(rivals.FILLS)].min(axis=1)
wdc_wins = fill_ratios.index[fill_ratios.get("wdc", np.inf) < best_rival]

# %%
say(
    f"WDC beats all three standard fills in {len(wdc_wins)} of the {len(fill_ratios)} cases "
    f"({listing(wdc_wins.unique('series'))})."
    if "wdc" in methods
    else ""
)

# %% [markdown]
# ## Forecasting
#
# The origins are spread evenly over the last 30% of a series. At each, a trial hides a fifth of the history at random,
# fits a method afresh, and forecasts the next steps. Chapter 3 scores FI-GEM and RMD-FSE one step ahead; to go further
# they read their own forecasts.

# %%
forecasts = benchmark_forecasts(list(rivals.FORECASTS), series=records, runs=origins, horizon=horizon, seed=seed)
chapter.save(forecasts.runs, "forecast_runs")
caption = f"MSE over {horizon} steps and {origins} origins, divided by the last value's."
forecast_ratios = relative(forecasts, "series", "forecasts", caption)

# %%
say(against_best(forecasts))

# %%
figure, panels = style.panels(len(records), height=2.6)
for axes, letter, (title, record) in zip(panels, "abcdefgh", records.items(), strict=False):
    for method, errors in forecasts.where(series=title).by_lead.items():
        axes.plot(errors, **style.look(method))
    axes.locator_params("x", integer=True)
    axes.set(title=f"({letter}) {title}", xlabel="Steps ahead", ylabel=f"Error ({record.unit})", ylim=(0, None))
style.legend(figure)
caption = f"Mean absolute error by steps ahead, over {origins} origins. Where methods agree, one line hides the others."
chapter.figure(figure, "error_by_step", caption)

# %% [markdown]
# gapcast draws the intervals of its three methods from their errors on the history, and the rivals from their models'
# normal distributions. An honest 80% interval holds about 80% of the outcomes. The steps of one forecast miss together,
# so one series gives only a rough figure.

# %%
coverage = 100 * forecasts.runs.pivot_table("covered", "series", "method", sort=False)
coverage.loc["All"] = coverage.mean()
shown = coverage.rename(columns=style.label).round().rename_axis("Series")
chapter.table(coverage, "coverage", "Per cent of outcomes inside the 80% interval.", shown=shown)

# %% [markdown]
# ## Summary


# %%
def ranking(ratios):
    overall = np.exp(np.log(ratios).mean()).sort_values()
    return "; ".join(f"{style.label(method)} {ratio:.2f}" for method, ratio in overall.items())


# %%
say(f"""
As geometric means over the cases, best first:

- Fills, MSE relative to linear interpolation: {ranking(fill_ratios)}.
- Forecasts, MSE relative to the last value: {ranking(forecast_ratios)}.
""")

# %% [markdown]
# A mean over so few series is swayed by any one of them, above all by one with no noise.
# [Notebook 10](10_leaderboard.ipynb) ranks the methods on 20 series that no default was tuned on.
