# %% [markdown]
# # 10. The leaderboard, and how to enter it
#
# Which method fills best, and which forecasts best from a gappy history? Here every method of the package meets the
# same gaps in the 32 measured series of the [panel](../data/README.md). One more is written in this notebook, as the
# example to copy for a method of your own.
#
# **Ours.** The dissertation makes no such comparison, and its methods are our reconstructions. The panel was in view
# while parts of gapcast's defaults were developed, which may flatter them.

# %% tags=["parameters"]
runs = 2  # masks for each series, kind of gap and rate
rates = [10, 40]  # per cent hidden
origins = 3  # forecasts of each series under each kind of gap
horizon = 12
seed = 0
series = ["panel"]
length = 2000
methods = []  # fills, as names or "module:function"; none means all of the package's
forecasters = []  # the same for forecasts
gaps = ["scattered", "outages"]  # or "high values" or "module:function"

# %%
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from gapcast.study import benchmark, benchmark_forecasts, style
from gapcast.study.claim_words import intervals
from gapcast.study.entrants import FILLS, FORECASTS
from gapcast.study.output import Chapter, listing, say
from gapcast.study.series import KINDS, load_series
from gapcast.study.tables import best_of_each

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
# runs again. An *outage* is a run of 2 to 10 missing values.

# %%
design = {"series": records, "gaps": gaps, "seed": seed}
board = benchmark({"MissForest": miss_forest}, against=methods or FILLS, rates=rates, runs=runs, **design)
chapter.save(board.runs, "fill_runs")


# %%
def report(board, name):
    for kind in board.runs["gaps"].unique():
        part, stem = board.where(gaps=kind), f"{name}_{kind.replace(' ', '_')}"
        chapter.table(part.table, stem, f"{name.capitalize()}, {kind}. {part.caption}", shown=part.shown)
        caption = f"{name.capitalize()}, {kind}: the mean ranks with their 95% intervals, and the relative errors."
        chapter.figure(part.plot(), stem, caption)


report(board, "fills")

# %% [markdown]
# No method need be best everywhere, so here are the kinds of series apart.

# %%
titles = pd.Series({title: KINDS.get(record.kind, title) for title, record in records.items()})
parts = {kind: board.where(series=same.index) for kind, same in titles.groupby(titles, sort=False)}
by_kind = pd.DataFrame({kind: part.table["relative_error"] for kind, part in parts.items()}).loc[board.table.index]
caption = f"Mean squared error (MSE) relative to {style.label(board.base)}, by kind of series. ★ marks the least."
chapter.table(by_kind, "fills_by_kind", caption, shown=best_of_each(by_kind).rename(style.label).rename_axis("Method"))

# %% [markdown]
# `versus` sets one method against each rival. The more rivals, the likelier a false win, so its p values carry
# [Holm's](../docs/references.md#holm1979) correction.

# %%
versus = board.versus("MissForest")
shown = pd.DataFrame({"Effect": intervals(versus), "Corrected p": versus["p"], "MissForest is": versus["verdict"]})
caption = "MissForest against each rival: the log of the rival's MSE over its own, with the 95% interval."
chapter.table(versus, "versus", caption, shown=shown.rename(style.label).rename_axis("Rival"))

# %% [markdown]
# ## Forecasts
#
# A forecaster is a function from a gappy history and a horizon to that many values. Each history has a fifth missing.

# %%
outlooks = benchmark_forecasts(against=forecasters or FORECASTS, runs=origins, horizon=horizon, **design)
chapter.save(outlooks.runs, "forecast_runs")
report(outlooks, "forecasts")

# %% [markdown]
# ## Summary


# %%
def leader(board, task):
    best = board.table.index[0]
    close = board.versus(best).query("verdict != 'better'").index
    lead = f"It is not told apart from {listing(map(style.label, close))}" if len(close) else "It beats every other"
    error = board.table.loc[best, "relative_error"]
    return f"- {task}: **{style.label(best)}** leads, with {error:.2f} of the MSE of {style.label(board.base)}. {lead}."


# %%
say(f"{leader(board, 'Fills')}\n{leader(outlooks, 'Forecasts')}")

# %% [markdown]
# To enter your own method, copy `miss_forest` and the call to `benchmark` into a new notebook.
# [Extending](../docs/extending.md) goes on from there to a paper's table and figure.
