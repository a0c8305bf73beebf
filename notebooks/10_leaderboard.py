# %% [markdown]
# # 10. The leaderboard, and how to enter it
#
# Which method fills best, and which forecasts best from a gappy history? Here the dissertation's methods, the standard
# rivals, two neural networks of today and gapcast's defaults meet the same gaps. One more method is written in this
# notebook, as the example to copy for your own.
#
# **Ours.** The dissertation makes no such comparison, and its methods are our reconstructions. *gapcast default* is
# `gapcast.fill` or `gapcast.forecast`, which gets the values and the period, as its rivals do, and no dates.
#
# **The test is held out.** No default was tuned on these [20 series](../data/README.md), although an earlier version
# was scored on them once. Of the four networks, two share a source with records that were in view, and are marked. We
# fixed the design below first, ran it once, and changed no method afterwards. Every method that takes a `period` is
# told the same one.

# %% tags=["parameters"]
runs = 2  # masks for each series, kind of gap and rate
rates = [10, 40]  # per cent hidden
origins = 4  # forecasts of each series under each kind of gap
horizon = 12
seed = 0
series = ["second-panel"]  # or "panel", the 32 series of notebook 09
length = 2000
methods = []  # fills, as names or "module:function"; none means all of the package's
forecasters = []  # the same for forecasts
gaps = ["scattered", "outages"]  # or "high values" or "module:function"
networks = ["networks"]
network_gaps = ["scattered", "outages", "blackouts"]
network_rates = [20]
network_runs = 1  # one mask hides thousands of a network's readings
rivers = ["river"]

# %%
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from gapcast.study import benchmark, benchmark_forecasts, style
from gapcast.study.entrants import FILLS, FORECASTS
from gapcast.study.leaderboard import NETWORK_FILLS, standings, stored, with_guests
from gapcast.study.output import Chapter, say
from gapcast.study.series import KINDS, SECOND_KINDS, load_series
from gapcast.study.tables import best_of_each, number
from gapcast.study.time_chart import error_against_time

chapter = Chapter("10_leaderboard")
records = load_series(series, length=length)

# %% [markdown]
# ## A method of your own
#
# An imputer is a function from an array with NaN to a filled one. If it takes a `seed`, it is given one. This one
# follows MissForest ([Stekhoven and Bühlmann 2012](../docs/references.md#stekhoven2012)): start from a rough fill, then
# let a random forest predict each missing value from the rest of its row, and repeat. A row here is the three values on
# each side. Forests cannot go beyond what they have seen, so ours predicts the departure from the neighbours' mean.


# %%
def miss_forest(y, seed=0):
    missing = np.isnan(y)
    filled = pd.Series(y).interpolate(limit_direction="both").to_numpy(copy=True)
    for _ in range(2):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(filled, 3, "edge"), 7)
        level = (windows[:, 2] + windows[:, 4]) / 2
        others = np.delete(windows, 3, axis=1) - level[:, None]
        forest = RandomForestRegressor(20, min_samples_leaf=5, max_features=0.5, random_state=seed)
        forest.fit(others[~missing], (y - level)[~missing])
        filled[missing] = level[missing] + forest.predict(others[missing])
    return filled


# %% [markdown]
# ## Fills
#
# One call runs it beside the others, on every core. Finished trials are kept, so after an edit only your own method
# runs again. An *outage* is a run of 2 to 10 missing values. The [methods page](../docs/methods.md) describes each
# rival, and *mended WDC* is our own change to WDC, from [notebook 09](09_many_series.ipynb).

# %%
design = {"series": records, "gaps": gaps, "seed": seed}
fills = benchmark({"MissForest": miss_forest}, against=methods or FILLS, rates=rates, runs=runs, **design)
chapter.save(fills.runs, "fill_runs")

# %% [markdown]
# The ranking goes by the mean squared error (MSE). Two other scores stand beside it. The mean absolute scaled error
# (MASE) is 1 for an error as large as the series' usual change over one season. The continuous ranked probability score
# (CRPS) rewards honest intervals too; a method that gives none scores its absolute error there.


# %%
def report(board, task):
    table = standings(board, task)
    shown = board.shown.drop(columns="Mean MSE", errors="ignore")
    shown["MASE"] = table["mase"].to_numpy()
    shown["Relative CRPS"] = table["relative_crps"].to_numpy()
    shown["Seconds"] = table["seconds"].map(lambda seconds: number(seconds, 2), na_action="ignore").to_numpy()
    chapter.table(table, task.lower(), f"{task}. {board.caption}", shown=shown)
    caption = f"{task}: the mean ranks with their 95% intervals, and the relative errors."
    chapter.figure(board.plot(), task.lower(), caption)
    return table


tables = {"Fills": report(fills, "Fills")}

# %% [markdown]
# No method need be best everywhere, so here is each kind of gap in each kind of series.


# %%
def with_intervals(table, order):
    """A column for each part of a board."""
    numbers = table[["relative_error", "low", "high"]].map(lambda x: f"{x:.2f}" if x >= 0.1 else number(x, 2))
    spans = " [" + numbers["low"] + ", " + numbers["high"] + "]"
    cells = numbers["relative_error"] + spans.where(table["low"] < table["high"], "")  # one run has no interval
    errors, cells = (column.unstack(0, sort=False).loc[order] for column in (table["relative_error"], cells))
    return best_of_each(errors, cells).rename(index=style.label).rename_axis(index="Method", columns=None)


# %%
def by_kind(board, task):
    kinds = pd.Series({title: (KINDS | SECOND_KINDS).get(one.kind, title) for title, one in records.items()})
    titles = {"All": kinds.index} | {f"{kind} ({len(same)})": same.index for kind, same in kinds.groupby(kinds)}
    for gap in board.runs["gaps"].unique():
        parts = {kind: board.where(series=chosen, gaps=gap).table for kind, chosen in titles.items()}
        table = pd.concat(parts, names=["kind"])
        caption = f"{task}, {gap}: MSE relative to {style.label(board.base)}, with its 95% interval over the series."
        shown = with_intervals(table, board.table.index)
        chapter.table(table, f"{task.lower()}_{gap.replace(' ', '_')}", caption, shown=shown)


by_kind(fills, "Fills")

# %% [markdown]
# These series are also a fresh test of the dissertation's WDC. Here are those on which it has less error than each of
# its own rivals. We added this table after seeing the results. ARIMA stands beside them as a rival of today.

# %%
OF_THE_SOURCE = ["spline", "mi", "ocsfcm", "em"]
errors = fills.errors.reindex(columns=["wdc", *OF_THE_SOURCE, "arima"])
over_wdc = np.exp(np.log(errors.div(errors["wdc"], axis=0)).groupby("series").mean()).drop(columns="wdc")
won = over_wdc[over_wdc[OF_THE_SOURCE].min(axis=1) > 1]
caption = f"Each rival's MSE over WDC's, on the {len(won)} of {len(over_wdc)} series where WDC beats the first four."
chapter.table(won, "wdc_wins", caption, shown=won.rename(columns=style.label).rename_axis("Series"))

# %% [markdown]
# ## Forecasts
#
# A forecaster is a function from a gappy history and a horizon to that many values. Each history has a fifth missing,
# so about one in five ends in a gap.
#
# Two *guests* need PyTorch: [Chronos-2](../docs/references.md#ansari2025), a pretrained forecaster, and further down
# [SAITS](../docs/references.md#du2023), a network that learns to fill each table. `make guests` scores them in an
# environment of their own, and they join a board only if they met its very masks. Most of these series are public, so
# Chronos-2 may have met some of them in its pretraining. SAITS's training is limited to about two minutes a table, and
# more might help it. It hides only scattered readings as it learns, so it never practises on a blackout.

# %%
guests = stored("settings")

# %%
say(
    "\n".join(
        [
            *(f"- **{row.guest}.** {row.settings}" for row in guests.itertuples()),
            f"\nVersions: {guests['versions'][0]}.",
        ]
    )
)

# %%
forecasts = benchmark_forecasts(against=forecasters or FORECASTS, runs=origins, horizon=horizon, **design)
forecasts = with_guests(forecasts, stored("forecasts"))
chapter.save(forecasts.runs, "forecast_runs")
tables["Forecasts"] = report(forecasts, "Forecasts")

# %%
by_kind(forecasts, "Forecasts")

# %% [markdown]
# ## Networks of stations
#
# With `together=True` a method gets all the stations at once. Scattered gaps and outages strike each station by itself,
# and a *blackout* is an outage of them all, in which no neighbour can help. MICE (multivariate imputation by chained
# equations) and KNN (k nearest neighbours) are scikit-learn's `IterativeImputer` and `KNNImputer`, the first with
# up to 100 rounds. They read across the stations and know nothing of time. The methods for one series take a station
# at a time.
#
# A † marks a network that shares its source with records on which the defaults were developed. Chicago rail
# may even include stations on which `together=True` was developed.

# %%
masks = {"gaps": network_gaps, "rates": network_rates, "runs": network_runs, "seed": seed}
stations = benchmark(against=NETWORK_FILLS, series=networks, together=True, length=length, **masks)
stations = with_guests(stations, stored("networks"))
chapter.save(stations.runs, "network_runs")
tables["Networks"] = report(stations, "Networks")

# %%
caption = "Networks, by kind of gap: MSE relative to Linear, with its 95% interval over the networks."
by_gap = stations.by("gaps")
chapter.table(by_gap, "networks_by_gap", caption, shown=with_intervals(by_gap, stations.table.index))
caption = "Each network: MSE relative to Linear, as a geometric mean over the kinds of gap."
each = stations.by("series")
chapter.table(each, "each_network", caption, shown=with_intervals(each, stations.table.index))

# %% [markdown]
# ## Accuracy against time
#
# `make guests` also times every method but MissForest, on this design and on one machine, with one processor core for
# each call and no graphics card. A call fills or forecasts one whole series or network, so SAITS's time includes its
# training. Chronos-2's leaves out its pretraining.

# %%
caption = "Each method's error against the median time of a call. Lower left is better; each key lists the best first."
chapter.figure(error_against_time(tables), "error_against_time", caption)

# %% [markdown]
# ## Which differences are clear?
#
# The intervals above are wide because the series differ. `versus` sets two methods against each other series by series,
# which is sharper. The more rivals, the likelier a false win, so its p values carry
# [Holm's](../docs/references.md#holm1979) correction. Over only four networks, even a large difference may not pass it.
#
# A geometric mean can owe much to one series. So, having seen the results, we added the last two columns, which leave
# out the series on which the default gains most over that rival.


# %%
def against_default(board):
    errors = board.runs.pivot_table("mse", ["series", "gaps", "rate"], "method")
    by_case = errors if board is forecasts else board.errors  # as the board does, pool a forecast's origins
    gains = np.log(by_case.div(by_case["auto"], axis=0)).groupby("series").mean()
    rest = (gains.sum() - gains.max()) / (len(gains) - 1)
    return board.versus("auto").assign(left_out=gains.idxmax(), effect_without_it=rest)


# %%
boards = {"Fills": fills, "Forecasts": forecasts, "Networks": stations}
versus = {task: against_default(board) for task, board in boards.items() if "auto" in board.errors}
versus = pd.concat(versus, names=["task"])
ratios = ["{:.2f} [{:.2f}, {:.2f}]".format(*row) for row in np.exp(versus[["effect", "low", "high"]].to_numpy())]
shown = {
    "Its MSE over the default's": ratios,
    "Corrected p": versus["p"],
    "The default is": versus["verdict"],
    "Without this series": versus["left_out"],
    "The ratio is": np.exp(versus["effect_without_it"]),
}
shown = pd.DataFrame(shown).rename(style.label).rename_axis(["Task", "Rival"])
chapter.table(versus, "versus", "gapcast's default against each rival, with the 95% interval.", shown=shown)

# %% [markdown]
# ## Rivers
#
# The held-out series include no river, and a flood is harder to fill than most things. So here are the rivers of the
# first panel. **This part is not held out**: the default was
# [developed on them](../docs/default-fill.md#what-the-defaults-were-developed-on).

# %%
few = ["linear", "spline", "wdc", "mended-wdc", "kalman", "arima", "auto"]
on_rivers = benchmark(against=few, series=rivers, length=length, gaps=gaps, rates=rates, runs=runs, seed=seed)
caption = "Rivers, by kind of gap: MSE relative to Linear, with its 95% interval over the rivers."
by_gap = on_rivers.by("gaps")
chapter.table(by_gap, "rivers", caption, shown=with_intervals(by_gap, on_rivers.table.index))

# %% [markdown]
# ## Summary


# %%
def leader(task, board):
    best, second = board.table.index[:2]
    verdicts = board.versus(best)["verdict"]
    close = "; ".join(style.label(rival) for rival in board.table.index[1:] if verdicts[rival] != "better")
    errors = board.table[["relative_error", "low", "high"]].apply(
        lambda row: "{:.2f} [{:.2f}, {:.2f}]".format(*row), axis=1
    )
    return (
        f"- {task}: **{style.label(best)}** leads, with {errors[best]} of the MSE of {style.label(board.base)}, and "
        f"has a mean rank of {board.table['rank'][best]:.1f}. {style.label(second)} follows, with "
        f"{errors[second]}. After Holm's correction the leader is not told apart from these: {close or 'none'}."
    )


# %%
say("\n".join(leader(task, board) for task, board in boards.items()))

# %% [markdown]
# To enter your own method, copy `miss_forest` and the call to `benchmark` into a new notebook.
# [Extending](../docs/extending.md) goes on from there to a paper's table and figure.
