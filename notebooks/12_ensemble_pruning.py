# %% [markdown]
# # 12. Which members should an ensemble keep?
#
# Is a part of an ensemble better than the whole, and how should the part be picked? The dissertation picks it with a
# genetic algorithm, GASEN. Ma, Dai and others (2015, *Expert Systems with Applications* 42, 280-292) do something
# simpler: they add members one at a time, by one of four measures. They claim that the measure ReTSP-Trend is best,
# that pruning beats the whole pool, and that the pool's size matters little. We test all three on stock indices, and
# then put each measure in GASEN's place in RMD-FSE.

# %% tags=["parameters"]
indices = ["S&P 500", "NASDAQ", "DJIA", "NYSE"]
history_days = 400
test_days = 100
pools = [25, 50, 100]
kept = 10
runs = 20
tie_in_series = ["sunspots", "gauge-height"]
tie_in_length = 2000
tie_in_rate = 15
seed = 0

# %%
from itertools import product

import numpy as np
import pandas as pd

from gapcast.companions.pruning.measures import MEASURES, READINGS, prune
from gapcast.companions.pruning.svr_ensemble import PrunedSVREnsemble
from gapcast.forecasters.rmd_fse import rmd_fse
from gapcast.study import paths, rng_for, run_trials, style
from gapcast.study.masks import scattered
from gapcast.study.output import Chapter, intervals, listing, say, verdict_sentences
from gapcast.study.series import load_series
from gapcast.study.verdicts import INCONCLUSIVE, all_of, claim_row, judge, log_ratios, matters_little

chapter = Chapter("12_ensemble_pruning")

# %% [markdown]
# ## The measures
#
# Selection starts from the member of least error on a *pruning set*, which no member was trained on. Let $S$ be the
# members chosen so far, $e_S$ the signed error of their mean forecast, and $e_k$ that of a candidate. We have only the
# paper's opening, which describes the measures in words, so every formula here is a **reconstruction**.
#
# - **ComTSP** counts the samples where $|e_S| - |e_k|$ exceeds a margin, a tenth of the RMSE of $S$.
# - **ConTSP** scores $+2$ where only the candidate is good, $+1$ where both are, and $-2$ where neither is. Good means
#   an absolute error under the pool's median on that sample.
# - **ReTSP-Value** reduces the size of the error, while **ReTSP-Trend** also heeds "direction". That can mean the
#   direction of the series' *move* or of the forecast's *error*, so there are two readings:
#
# | Reading | ReTSP-Value minimises | ReTSP-Trend |
# |---|---|---|
# | move | $\sum (\lvert S\rvert e_S + e_k)^2$ | maximises the count of moves whose sign $S \cup \{k\}$ gets right |
# | error | $\sum (\lvert S\rvert \lvert e_S\rvert+\lvert e_k\rvert)^2$ | minimises $\sum (\lvert S\rvert e_S+e_k)^2$ |
#
# The sum $\sum (|S| e_S + e_k)^2$ ranks candidates as the RMSE of the enlarged subensemble does, and it also breaks the
# other measures' ties. Note that it is Value under one reading and Trend under the other. We judge each claim under
# both readings, and call it inconclusive where they disagree.
#
# ## The experiment
#
# The opening does not name its four financial series; ours are the daily closes of four US indices, which overlap in
# time and move together. A run takes one stretch of an index and splits it in time: three quarters of the history
# train the pool, the last quarter prunes it, and the days that follow test one-step forecasts.

# %%
FILES = {"S&P 500": "sp500", "NASDAQ": "nasdaq", "DJIA": "djia", "NYSE": "nyse"}
closes = {
    name: pd.read_csv(paths.raw(f"{FILES[name]}_daily.csv"), index_col="date", parse_dates=True) for name in indices
}
prices = {name: {"name": name, "values": table["close"].to_numpy()} for name, table in closes.items()}


def stretch(length, run, runs, history_days, test_days):
    """The history and test days of a run. The runs are spread evenly over the record."""
    split = history_days + run * (length - history_days - test_days) // max(runs - 1, 1)
    return slice(split - history_days, split), slice(split, split + test_days)


# %%
figure, axes = style.panels(len(closes), height=2.0)
for ax, (name, table) in zip(axes, closes.items(), strict=True):
    ax.plot(table["close"], color=style.GREY, linewidth=0.7, label="Daily close")
    for run in range(runs):
        _, test = stretch(len(table), run, runs, history_days, test_days)
        ax.plot(table["close"].iloc[test], color=style.PALETTE[0], label="Test days of a run")
    ax.set(title=name, ylabel="Index points")
style.legend(figure)
chapter.figure(figure, "indices", f"The indices. Each run learns from the {history_days} days before its test days.")

# %% [markdown]
# Each member is a support vector regression (SVR) on its own bootstrap sample, with its own random hyperparameters. The
# paper states that an ensemble procedure picks the time window $m$. In our reconstruction a small pool of mixed
# windows is pruned by RMSE, and the commonest window among the survivors is used for the real pool.
#
# The paper's equations (1) and (2) forecast a *level* from the last $m$ levels, so the claims are judged on levels. As
# a check we repeat everything on day-to-day *changes*. Smaller pools are the leading members of the largest.

# %%
FORMS = {"levels": False, "changes": True}


def subensembles(model, previous, members, pools, sizes):
    """(method, reading, pool, size, forecast) for the baselines and for each measure's leading members."""
    for reading in READINGS:
        yield "Last value", reading, max(pools), 0, previous
        yield "Whole pool", reading, max(pools), max(pools), members.mean(axis=1)
        yield "Best member", reading, max(pools), 1, members[:, model.kept_[0]]
    for measure, reading, pool in product(MEASURES, READINGS, pools):
        ranked = pool if pool == max(pools) else model.n_kept
        rule = {"measure": measure, "reading": reading, "size": ranked, "previous": model.pruning_previous_}
        order = prune(model.pruning_forecasts_[:, :pool], model.pruning_targets_, **rule)
        yield from ((measure, reading, pool, n, members[:, order[:n]].mean(axis=1)) for n in sizes if n <= ranked)


# %%
def prune_pool(series, form, run, runs, history_days, test_days, pools, kept, seed):
    history, test = (
        series["values"][days] for days in stretch(len(series["values"]), run, runs, history_days, test_days)
    )
    state = int(rng_for(seed, "pool", series["name"], run).integers(2**31))
    model = PrunedSVREnsemble(n_estimators=max(pools), n_kept=kept, differences=form, random_state=state).fit(history)
    previous, sizes = np.r_[history[-1], test[:-1]], sorted({1, 2, 3, 5, kept, *pools})
    rows = []
    for method, reading, pool, size, forecast in subensembles(
        model, previous, model.predict_members(test), pools, sizes
    ):
        row = {"window": model.window_, "method": method, "reading": reading, "pool": pool, "size": size}
        right = np.mean(np.sign(forecast - previous) == np.sign(test - previous))
        mse = np.mean((forecast - test) ** 2)
        rows.append(row | {"mse": mse, "relative": mse / np.mean((previous - test) ** 2), "right moves": right})
    return rows


# %%
design = {"runs": runs, "history_days": history_days, "test_days": test_days, "pools": pools, "kept": kept}
trials = run_trials(prune_pool, {"series": prices, "form": FORMS, "run": range(runs)}, **design, seed=seed)
results = trials[(trials["size"] == kept) | ~trials["method"].isin(MEASURES)]
main = results[results["pool"] == max(pools)]
chapter.save(results, "runs")

windows = main.drop_duplicates(["series", "form", "run"])
chapter.table(pd.crosstab(windows["form"], windows["window"]), "windows", "How many runs chose each time window.")

# %% [markdown]
# ## What came out
#
# Prices are close to a random walk, so every error is given relative to that of forecasting no change, the *last
# value*. A ratio below 1 would be forecasting skill.


# %%
def geometric_mean(values):
    return np.exp(np.log(values).mean())


def named(rows):
    """Each distinct method once: only the two ReTSP measures depend on the reading."""
    twofold = rows["method"].str.startswith("ReTSP")
    names = rows["method"].where(~twofold, rows["method"] + " (" + rows["reading"] + ")")
    return rows.assign(method=names)[twofold | (rows["reading"] == READINGS[0])]


ratios = named(main).pivot_table("relative", ["form", "method"], "series", geometric_mean, sort=False)
caption = f"Test MSE relative to the last value's, geometric mean of {runs} runs; {kept} of {max(pools)} SVRs are kept."
chapter.table(ratios, "errors", caption)

# %%
curves = named(trials[trials["pool"] == max(pools)]).groupby(["form", "method", "size"], sort=False)["relative"]
curves = curves.agg(geometric_mean).sort_index()
LINES = ["ComTSP", "ConTSP", "ReTSP-Value (error)", "ReTSP-Trend (move)", "ReTSP-Trend (error)"]
figure, axes = style.panels(2, height=3.4)
for ax, form in zip(axes, FORMS, strict=True):
    for method, colour, marker in zip(LINES, style.PALETTE, style.MARKERS, strict=False):
        ax.plot(curves[form, method], color=colour, marker=marker, label=method)
    ax.axhline(1, color=style.INK, linestyle=":", label="Last value")
    ax.set(title=f"SVRs on {form}", xscale="log", xlabel="Members kept", ylabel="Test MSE / last value's")
    ax.xaxis.set_major_formatter("{x:g}")
style.legend(figure)
caption = (
    "Error as members are added, geometric mean over indices and runs; the panels have different scales. Each curve "
    "runs from the best member to the whole pool. ReTSP-Value (move) is the same as ReTSP-Trend (error)."
)
chapter.figure(figure, "curves", caption)


# %%
def outside_training(name, run):
    values = prices[name]["values"]
    history, test = (values[days] for days in stretch(len(values), run, runs, history_days, test_days))
    training = history[: len(history) * 3 // 4]
    return np.mean((test < training.min()) | (test > training.max()))


whole = named(main).query("form == 'levels' and method == 'Whole pool'")
outside = np.array([outside_training(name, run) for name, run in zip(whole["series"], whole["run"], strict=True)])
by_range = whole["relative"].groupby(np.where(outside > 0.5, "most", "half or fewer")).agg(geometric_mean)
on_levels, on_changes = (ratios.loc[form].drop("Last value").stack() for form in FORMS)
moves = named(main).query("method == 'ReTSP-Trend (move)'").groupby("form")["right moves"].mean()

# %%
say(f"""
On levels, every forecaster is far worse than the last value, with {on_levels.min():.1f} to {on_levels.max():.1f} times
its MSE. An SVR with a Gaussian kernel cannot follow a price out of the range it was trained on, and
{outside.mean():.0%} of the test days lie outside it. The whole pool's ratio is
{listing(f"{ratio:.1f} in runs where {share} of the days do" for share, ratio in by_range.items())}.

On changes that fault is gone, and so is nearly every difference: the ratios run from {on_changes.min():.3f} to
{on_changes.max():.3f}. Even the measure that selects for the direction of the move gets it right on only
{moves["changes"]:.1%} of test days.
""")

# %% [markdown]
# The two panels tell opposite stories. On levels, the best single member is the best ensemble, and each member added
# makes it worse. On changes, the best single member is the worst, having been picked for its luck, and averaging helps.
#
# The size of the pool follows suit. On levels a larger pool offers more of the few members that cope; on changes there
# is nothing to find.

# %%
trend = named(results[results["method"] == "ReTSP-Trend"])
by_pool = trend.pivot_table("relative", ["form", "method"], "pool", geometric_mean, sort=False).sort_index(axis=1)
chapter.table(by_pool, "pool_sizes", f"The same ratio over all indices, keeping {kept} members of pools of each size.")

# %% [markdown]
# ## Verdicts
#
# A run's effect is the log of the rival's test MSE over the proposed method's. The 95% interval covers stretches and
# seeds on one index. ReTSP-Trend must beat each other measure; each measure must beat the whole pool; and ReTSP-Trend
# must do within 0.05, either way, on each smaller pool of what it does on the largest.


# %%
def trend_is_best(rows):
    rows = rows[rows["pool"] == max(pools)]
    return all_of({m: judge(log_ratios(rows, rival=m, proposed="ReTSP-Trend")) for m in MEASURES if m != "ReTSP-Trend"})


def beats_whole_pool(rows):
    rows = rows[rows["pool"] == max(pools)]
    return all_of({m: judge(log_ratios(rows, rival="Whole pool", proposed=m)) for m in MEASURES})


def size_matters_little(rows):
    logs = np.log(rows[rows["method"] == "ReTSP-Trend"].pivot_table("mse", "run", "pool"))
    return all_of({f"pool of {n}": matters_little(logs[n] - logs[max(pools)]) for n in sorted(pools)[:-1]})


# %%
CLAIMS = {
    "pruning-trend-is-best": ("ReTSP-Trend is the best of the four measures", trend_is_best),
    "pruning-beats-whole-pool": ("Pruning beats the whole pool", beats_whole_pool),
    "pruning-pool-size": ("The pool's size matters little after pruning", size_matters_little),
}
groups = results.groupby(["form", "series", "reading"], sort=False)
findings = {(claim, *key): test(rows) for claim, (_, test) in CLAIMS.items() for key, rows in groups}
keys = pd.MultiIndex.from_tuples(findings, names=["claim", "form", "series", "reading"])
readings = pd.DataFrame(findings.values(), keys).drop(columns="p_against")
shown = readings["verdict"].unstack(["form", "reading"])
chapter.table(readings, "readings", "Each verdict under each reading, on levels and on changes.", shown=shown)


# %% [markdown]
# The recorded verdict is that on levels. Its row shows the less favourable reading, so an interval wholly below zero
# can still be inconclusive, where the other reading disagrees.


# %%
def under_both_readings(claim, name):
    both = {reading: findings[claim, "levels", name, reading] for reading in READINGS}
    reading, worse = min(both.items(), key=lambda item: item[1].low)
    agreed = len({finding.verdict for finding in both.values()}) == 1
    part = f"{worse.part} ({reading} reading{'' if agreed else '; the other disagrees'})"
    return worse._replace(verdict=worse.verdict if agreed else INCONCLUSIVE, part=part)


claims = chapter.claims(
    claim_row(claim, under_both_readings(claim, name), statement=statement, source="Ma, Dai et al. 2015", series=name)
    for claim, (statement, _) in CLAIMS.items()
    for name in indices
)

# %%
say(verdict_sentences(claims))

# %% [markdown]
# Nowhere is ReTSP-Trend shown to be best. On levels it ties with ReTSP-Value under the error reading, and clearly
# behind it under the move reading. Each of the other two claims holds in one form only: pruning beats the whole pool on
# levels, where the pool is poor, and the pool's size matters little on changes, where pruning gains next to nothing.
#
# ## Tie-in: each measure in GASEN's place
#
# RMD-FSE trains a FIR network on each of five fills of a gappy history, and GASEN picks which to average. Here the same
# five networks are ranked by each measure on the readings of the validation part. As GASEN decides for itself how many
# to keep, so does each measure: it keeps the leading members of least validation RMSE. The complete last fifth of the
# series is the test. Where the value before a validation reading is hidden, its move is taken from the mean fill.


# %%
def selections(ensemble):
    members = ensemble.members
    forecasts, targets = members.validation_forecasts, members.validation_targets
    previous = members.centre + members.scale * members.fills.mean(axis=0)[members.validation_times - 1]
    for reading in READINGS:
        yield "GASEN", reading, np.flatnonzero(ensemble.weights)
        yield "Whole pool", reading, np.arange(len(ensemble.weights))
        yield "Best member", reading, prune(forecasts, targets, size=1)
    for measure, reading in product(MEASURES, READINGS):
        yield measure, reading, prune(forecasts, targets, measure=measure, reading=reading, previous=previous)


# %%
def replace_gasen(series, run, rate, seed):
    history, test = np.split(series.values, [len(series.values) * 4 // 5])
    gappy = scattered(history, rate, rng_for(seed, "mask", series.name, rate, run))
    ensemble = rmd_fse(gappy, seed=rng_for(seed, "rmd-fse", series.name, rate, run))
    errors = ensemble.members.predict(test) - test[:, None]
    return [
        {"method": method, "reading": reading, "kept": len(chosen), "mse": np.mean(errors[:, chosen].mean(axis=1) ** 2)}
        for method, reading, chosen in selections(ensemble)
    ]


records = load_series(tie_in_series, length=tie_in_length)
swaps = named(run_trials(replace_gasen, {"series": records, "run": range(runs)}, rate=tie_in_rate, seed=seed))

# %%
tie_in = swaps.groupby(["series", "method"], sort=False)[["kept", "mse"]].mean()
gains = [judge(log_ratios(swaps[swaps["series"] == name], rival="GASEN", proposed=m)) for name, m in tie_in.index]
tie_in[["effect", "low", "high"]] = [gain[:3] for gain in gains]
caption = (
    f"RMD-FSE with {tie_in_rate}% of its history hidden, over {runs} runs: mean members kept, mean test MSE, and the "
    "mean log of GASEN's MSE over the method's with its 95% interval. Above zero is better than GASEN."
)
shown = tie_in[["kept", "mse"]].assign(gain=np.where(tie_in.index.isin(["GASEN"], level=1), "", intervals(tie_in)))
chapter.table(tie_in, "tie_in", caption, shown=shown)
measures = tie_in[tie_in.index.get_level_values("method").str.contains("TSP")]

# %%
say(f"""
The measures' gains over GASEN run from {measures["effect"].min():+.3f} to {measures["effect"].max():+.3f}. Of their
{len(measures)} intervals, {(measures["low"] > 0).sum()} lie wholly above zero and {(measures["high"] < 0).sum()} wholly
below. The whole pool's gain is
{listing(f"{gain:+.3f} on {name}" for name, gain in tie_in["effect"].xs("Whole pool", level=1).items())}.
""")

# %% [markdown]
# With five members there is little to search, and a greedy ranking by RMSE does what the genetic algorithm does, with
# no random numbers and no settings.
#
# ## Summary
#
# A **partial replication**, of measures reconstructed from their descriptions. Pruning does beat a poor pool, but the
# single best member beats both, and the last value beats them all. We find no sign that ReTSP-Trend is the best
# measure. In RMD-FSE, ranking is a simpler substitute for GASEN, not a better one.
