# %% [markdown]
# # 12. Which members should an ensemble keep?
#
# Is a part of an ensemble better than the whole, and how should the part be picked? The dissertation picks it with a
# genetic algorithm, GASEN ([Zhou, Wu and Tang 2002](../docs/references.md#zhou2002)).
# [Ma, Dai and others (2015)](../docs/references.md#ma2015) do something simpler: they add members one at a time, by one
# of four measures. They claim that the measure ReTSP-Trend is best, and that the size of the pool matters little. That
# *pruning* the pool can beat keeping all of it is only their motive, so we count it as a question of ours. We test all
# three on stock indices, and then put each measure in GASEN's place in RMD-FSE, the ensemble of
# [notebook 04](04_rmd_fse.ipynb).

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

from gapcast.companions.pruning.measures import MEASURES, prune
from gapcast.companions.pruning.svr_ensemble import PrunedSVREnsemble
from gapcast.forecasters.rmd_fse import rmd_fse
from gapcast.study import paths, rng_for, run_trials, style
from gapcast.study.claim_words import intervals
from gapcast.study.masks import scattered
from gapcast.study.output import Chapter, listing, say, verdict_sentences
from gapcast.study.series import load_series
from gapcast.study.verdicts import (
    INCONCLUSIVE,
    NOT_REPLICATED,
    REPLICATED,
    Control,
    all_of,
    claim_row,
    judge,
    log_ratios,
    matters_little,
)

chapter = Chapter("12_ensemble_pruning")

# %% [markdown]
# ## The measures
#
# An ensemble forecasts by the mean of its members. Ranking builds a small one from a large *pool*
# ([source](../src/gapcast/companions/pruning/measures.py)):
#
# 1. Have every member forecast a *pruning set*, which none of them was trained on.
# 2. Start with the member of least root mean squared error (RMSE) there.
# 3. Score every other member by a *measure* of how well it would complete those chosen so far, and add the best.
# 4. Repeat step 3 until enough members are chosen.
#
# Let $S$ be the members chosen so far, $e_S$ the signed error of their mean forecast, and $e_k$ that of a candidate.
# The measures are named after complementarity, concurrency and reduced error, for time series prediction (TSP). We have
# only the paper's opening, which describes them in words, so every formula here is a **reconstruction**.
#
# - **ComTSP** counts the samples where $|e_S| - |e_k|$ exceeds a margin, a tenth of the RMSE of $S$.
# - **ConTSP** scores $+2$ where only the candidate is good, $+1$ where both are, and $-2$ where neither is. Good means
#   an absolute error under the pool's median on that sample.
# - **ReTSP-Value** reduces the size of the error, while **ReTSP-Trend** also heeds "direction". That can mean the
#   direction of the series' *move* or of the forecast's *error*, so there are two readings:
#
# | Reading | ReTSP-Value minimises | ReTSP-Trend |
# |---|---|---|
# | error | $\sum (\lvert S\rvert \lvert e_S\rvert+\lvert e_k\rvert)^2$ | minimises $\sum (\lvert S\rvert e_S+e_k)^2$ |
# | move | $\sum (\lvert S\rvert e_S + e_k)^2$ | maximises the count of moves whose sign $S \cup \{k\}$ gets right |
#
# Say that one member is chosen and errs by $+2$, and two candidates err by $+1$ and $-2$. Going by size alone picks the
# first, and the mean then errs by $1.5$. Heeding the sign picks the second, and the errors cancel.
#
# The sum $\sum (|S| e_S + e_k)^2$ ranks candidates as the RMSE of the enlarged ensemble does, and it also breaks the
# other measures' ties. It is Trend under one reading and Value under the other. The main reading is *error*, since only
# there does Trend keep the paper's promise to take the member that best supplements the rest. We named it the main one
# after seeing the results of both. [The manual](../docs/companions-forests-pruning.md) shows how to prune an ensemble
# of your own.

# %%
READINGS = ["error", "move"]


def named(measure, reading):
    """Only the two ReTSP measures depend on the reading."""
    return f"{measure} ({reading})" if measure.startswith("ReTSP") else measure


RULES = {named(m, r): {"measure": m, "reading": r} for m, r in product(MEASURES, READINGS)}

# %% [markdown]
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
prices = {
    name: {"name": name, "values": table["close"].to_numpy(), "years": table.index.year.to_numpy()}
    for name, table in closes.items()
}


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
# Each member is a support vector regression (SVR; [Smola and Schölkopf 2004](../docs/references.md#smola2004);
# [source](../src/gapcast/companions/pruning/svr_ensemble.py)), which forecasts from the last $m$ values $\mathbf x$ by
# a sum of Gaussian bumps around training windows $\mathbf x_i$:
#
# $$f(\mathbf x) = b + \sum_i \alpha_i \exp(-\gamma \lVert \mathbf x - \mathbf x_i \rVert^2).$$
#
# Members differ in their bootstrap samples and in their random settings. The paper states that an ensemble procedure
# picks the time window $m$. In our reconstruction a small pool of mixed windows is pruned by RMSE, and the commonest
# window among the survivors is used for the real pool. Smaller pools are the leading members of the largest.
#
# The paper's equations (1) and (2) forecast a value from the last $m$ values, so the main reading forecasts *prices*.
# Far from every training window $f$ falls back to $b$, so such a model cannot follow a price to a new level. The other
# reading forecasts day-to-day *changes*, which have no such trouble.
#
# The **control** is pruning with its idea taken out: it keeps as many members, picked at random.

# %%
FORMS = {"prices": False, "changes": True}
RANDOM = "Random members"


def rankings(model, pool, size, rng):
    """The first `size` members that each measure, and the control, picks from the leading `pool`."""
    forecasts, targets = model.pruning_forecasts_[:, :pool], model.pruning_targets_
    for method, rule in RULES.items():
        yield method, prune(forecasts, targets, size=size, previous=model.pruning_previous_, **rule)
    yield RANDOM, rng.permutation(pool)[:size]


# %%
def subensembles(model, previous, members, pools, rng):
    """(method, pool, size, forecast) for the baselines and for each ranking's leading members."""
    *smaller, largest = sorted(pools)
    yield "Last value", largest, 0, previous
    yield "Whole pool", largest, largest, members.mean(axis=1)
    yield "Best member", largest, 1, members[:, model.kept_[0]]
    for pool in pools:
        wanted = {1, 2, 3, 5, model.n_kept, *smaller} if pool == largest else {model.n_kept}
        sizes = sorted(size for size in wanted if size <= pool)
        for method, order in rankings(model, pool, max(sizes, default=pool), rng):
            for size in sizes:
                yield method, pool, size, members[:, order[:size]].mean(axis=1)


# %%
def scores(forecast, previous, test):
    mse = np.mean((forecast - test) ** 2)
    right = np.mean(np.sign(forecast - previous) == np.sign(test - previous))
    return {"mse": mse, "relative": mse / np.mean((previous - test) ** 2), "right moves": right}


# %%
def prune_pool(series, form, run, runs, history_days, test_days, pools, kept, seed):
    before, during = stretch(len(series["values"]), run, runs, history_days, test_days)
    history, test = series["values"][before], series["values"][during]
    rng = rng_for(seed, "pool", series["name"], run)
    state = int(rng.integers(2**31))
    model = PrunedSVREnsemble(n_estimators=max(pools), n_kept=kept, differences=form, random_state=state).fit(history)
    previous = np.r_[history[-1], test[:-1]]
    training = history[: -len(model.pruning_targets_)]
    outside = np.mean((test < training.min()) | (test > training.max()))
    about = {"year": int(np.median(series["years"][during])), "window": model.window_, "outside": outside}
    return [
        about | {"method": method, "pool": pool, "size": size} | scores(forecast, previous, test)
        for method, pool, size, forecast in subensembles(model, previous, model.predict_members(test), pools, rng)
    ]


# %%
design = {"runs": runs, "history_days": history_days, "test_days": test_days, "pools": pools, "kept": kept}
trials = run_trials(prune_pool, {"series": prices, "form": FORMS, "run": range(runs)}, **design, seed=seed)
results = trials[(trials["size"] == kept) | ~trials["method"].isin([*RULES, RANDOM])]
main = results[results["pool"] == max(pools)]
chapter.save(results, "runs")

whole = main[main["method"] == "Whole pool"]
windows = pd.crosstab(whole["form"], whole["window"]).loc[list(FORMS)]
shown = windows.rename_axis(index="Forecasting", columns="Window (days)")
chapter.table(windows, "windows", "How many runs chose each time window.", shown=shown)

# %% [markdown]
# ## What came out
#
# Prices are close to a random walk, so every mean squared error (MSE) is given relative to that of forecasting no
# change, the *last value*. A ratio below 1 would be forecasting skill.


# %%
def geometric_mean(values):
    return np.exp(np.log(values).mean())


ratios = main[main["method"] != "Last value"].pivot_table(
    "relative", ["form", "method"], "series", geometric_mean, sort=False
)
shown = ratios.map("{:.3f}".format) + np.where(ratios == ratios.groupby("form").transform("min"), " ★", "")
caption = (
    f"Test MSE over the last value's, geometric mean of {runs} runs. Each measure keeps {kept} of {max(pools)} SVRs; "
    "★ marks the least error."
)
chapter.table(ratios, "errors", caption, shown=shown.rename_axis(index=["Forecasting", "Method"], columns=None))

# %%
curves = trials[trials["pool"] == max(pools)].groupby(["form", "method", "size"])["relative"].agg(geometric_mean)
LINES = [method for method in RULES if method != "ReTSP-Value (move)"]
figure, axes = style.panels(2, height=3.4)
for ax, form in zip(axes, FORMS, strict=True):
    for method, colour, marker in zip(LINES, style.PALETTE, style.MARKERS, strict=False):
        ax.plot(curves[form, method], color=colour, marker=marker, label=method)
    ax.plot(curves[form, RANDOM], color=style.GREY, marker="x", label=f"{RANDOM} (the control)")
    ax.axhline(curves[form, "Whole pool", max(pools)], color=style.INK, linestyle="--", label="Whole pool")
    ax.axhline(1, color=style.INK, linestyle=":", label="Last value")
    ax.set(title=f"Forecasting {form}", xscale="log", xlabel="Members kept", ylabel="Test MSE / last value's")
    sizes = curves[form, RANDOM].index
    ax.set_xticks(sizes, sizes)
    ax.minorticks_off()
style.legend(figure, columns=4)
caption = (
    "Error as members are added, geometric mean over indices and runs; the panels have different scales. Below the "
    "dashed line, pruning pays. ReTSP-Value (move) is the same as ReTSP-Trend (error)."
)
chapter.figure(figure, "curves", caption)

# %%
on_prices = whole[whole["form"] == "prices"]
by_range = on_prices["relative"].groupby(np.where(on_prices["outside"] > 0.5, "most", "half or fewer"))
by_range = [
    f"{ratio:.1f} in runs where {share} of the days do" for share, ratio in by_range.agg(geometric_mean).items()
]
moves = main.query("method == 'ReTSP-Trend (move)' and form == 'changes'")["right moves"].mean()


def in_words(form):
    table = ratios.loc[form].stack()
    method, size = curves[form].drop("Last value").idxmin()
    best = "keeping only the best member" if size == 1 and method != RANDOM else f"{method} with {size} members"
    return (
        f"On {form}, the table's ratios run from {table.min():.3f} to {table.max():.3f}, and {(table < 1).sum()} of "
        f"the {len(table)} beat the last value. The least error in the figure comes from {best}."
    )


# %%
say(f"""
{in_words("prices")} Of the test days, {on_prices["outside"].mean():.0%} lie outside the range of the training prices.
The whole pool's ratio is {listing(by_range)}.

{in_words("changes")} The measure that selects for the direction of the move gets it right on {moves:.1%} of test days.
""")

# %% [markdown]
# A larger pool gives the measure more to choose from. Does that lower the error?

# %%
trend = results[results["method"].str.startswith("ReTSP-Trend")]
by_pool = trend.pivot_table("relative", ["form", "method"], "pool", geometric_mean, sort=False).sort_index(axis=1)
shown = by_pool.map("{:.3f}".format) + np.where(by_pool.eq(by_pool.min(axis=1), axis=0), " ★", "")
caption = f"The same ratio over all indices, keeping {kept} members of pools of each size. ★ marks the best size."
chapter.table(by_pool, "pool_sizes", caption, shown=shown.rename_axis(index=["Forecasting", "Method"], columns="Pool"))

# %% [markdown]
# ## Verdicts
#
# The rule is in [notebook 01](01_data.ipynb). A run's effect is the log of the rival's test MSE over the proposed
# method's. The indices move together, so they get one verdict, and two runs that test on the same months are not
# independent. We therefore average the effects of all runs whose middle test day falls in one calendar year. The years
# are the sample, and the 95% interval is taken over them.
#
# ReTSP-Trend must beat each other measure; it must do within 0.05, either way, on each smaller pool of what it does on
# the largest; and each measure must beat the whole pool. Each claim is judged under four readings, prices or changes
# with either form of ReTSP, and again with the control in the proposed method's place.
#
# An interval that spans zero still refutes "better" if it ends below 0.01, since any gain is then under 1%. A claim of
# several parts is refuted only after [Holm's](../docs/references.md#holm1979) correction for their number, so one bad
# part can leave it inconclusive.


# %%
def yearly_log_errors(form):
    """A row for each year, and a column for each method and pool."""
    rows = results[results["form"] == form]
    return rows.assign(mse=np.log(rows["mse"])).pivot_table("mse", "year", ["method", "pool"])


def ahead(logs, method, rival):
    return judge(logs[rival, max(pools)] - logs[method, max(pools)])


def size_matters_little(logs, method):
    *smaller, largest = sorted(pools)
    return all_of({f"pool of {n}": matters_little(logs[method, n] - logs[method, largest]) for n in smaller})


# %%
def findings(logs, proposed, measures, others):
    """The three claims, with `proposed` as the best of `measures`, and `others` as its rivals."""
    return {
        "pruning-trend-is-best": all_of({rival: ahead(logs, proposed, rival) for rival in others}),
        "pruning-pool-size": size_matters_little(logs, proposed),
        "pruning-beats-whole-pool": all_of({method: ahead(logs, method, "Whole pool") for method in measures}),
    }


STATEMENTS = {
    "pruning-trend-is-best": "Of four rules for picking an ensemble's members, ReTSP-Trend is best",
    "pruning-pool-size": "It matters little how large a pool the members are picked from",
    "pruning-beats-whole-pool": "A few picked members forecast better than the whole pool",
}
FORM, RETSP = "what is forecast", "the form of ReTSP"


# %%
def claim_rows(form, reading):
    logs = yearly_log_errors(form)
    trend = named("ReTSP-Trend", reading)
    measures = [named(measure, reading) for measure in MEASURES]
    others = [measure for measure in measures if measure != trend]
    swapped = findings(logs, RANDOM, [RANDOM], others)
    for claim, finding in findings(logs, trend, measures, others).items():
        ours = claim == "pruning-beats-whole-pool"
        against = all_of({method: ahead(logs, method, RANDOM) for method in (measures if ours else [trend])})
        yield claim_row(
            claim,
            finding,
            statement=STATEMENTS[claim],
            source="Ma, Dai et al. 2015",
            series="US stock indices",
            claimed=not ours,
            control=Control("members picked at random", against, swapped[claim]),
        )


# %%
judged = {(form, reading): list(claim_rows(form, reading)) for form, reading in product(FORMS, READINGS)}
readings = [row | {FORM: form, RETSP: reading} for (form, reading), rows in judged.items() for row in rows]
claims = chapter.claims(judged["prices", "error"], readings)

# %%
TITLES = ["ReTSP-Trend is best", "The pool's size matters little", "Pruning beats the whole pool"]
MARKS = {REPLICATED: ("o", "#0072B2"), NOT_REPLICATED: ("X", "#D55E00"), INCONCLUSIVE: ("s", style.GREY)}
table = pd.DataFrame(readings)


def draw_readings(ax, rows):
    places = np.arange(len(rows))
    ax.hlines(places - 0.12, rows["low"], rows["high"], color=style.INK, lw=0.9)
    for verdict, (marker, colour) in MARKS.items():
        if (same := rows["verdict"] == verdict).any():
            ax.plot(rows["effect"][same], places[same] - 0.12, marker, color=colour, ms=6, label=verdict)
    ax.hlines(places + 0.12, rows["swapped_low"], rows["swapped_high"], color=style.GREY, lw=0.7)
    ax.plot(rows["swapped_effect"], places + 0.12, "d", color=style.GREY, mfc="w", label="the control in its place")
    ax.set_yticks(places, "ReTSP: " + rows[RETSP])
    ax.set_ylim(len(rows) - 0.5, -0.5)


# %%
figure, axes = style.panels(6, columns=3, height=1.7, sharey=True)
titles = dict(zip(STATEMENTS, TITLES, strict=True))
for ax, (form, claim) in zip(axes, product(FORMS, STATEMENTS), strict=True):
    draw_readings(ax, table[(table[FORM] == form) & (table["claim"] == claim)])
    ax.axvline(-0.05 if claim == "pruning-pool-size" else 0, color=style.INK, ls="--", label="the claim needs more")
    ax.set(title=f"{titles[claim]}\non {form}", xlabel="Effect (log ratio of MSEs)")
    ax.locator_params(axis="x", nbins=4)
style.legend(figure)
caption = (
    f"The weakest part of each claim under every reading, with its 95% interval over {results['year'].nunique()} "
    "years. Each panel has its own scale."
)
chapter.figure(figure, "readings", caption)

# %%
over_control = table[(table["claim"] == "pruning-trend-is-best") & (table[RETSP] == "error")]
leads = zip(intervals(over_control, "control_"), over_control[FORM], strict=True)

# %%
say(f"""
ReTSP-Trend's effect against members picked at random is {listing(f"{lead} on {form}" for lead, form in leads)}. Where
picking by a measure gains nothing, a larger pool to pick from cannot gain anything either.
""")

# %% [markdown]
# ## Tie-in: each measure in GASEN's place
#
# RMD-FSE trains a finite impulse response (FIR) network ([Wan 1993](../docs/references.md#wan1993)) on each of five
# fills of a gappy history, and GASEN picks which to average. Here the same five networks are ranked by each measure on
# the readings of the validation part. As GASEN decides for itself how many to keep, so does each measure: it keeps the
# leading members of least validation RMSE. The complete last fifth of the series is the test. Where the value before a
# validation reading is hidden, its move is taken from the mean fill.


# %%
def selections(ensemble):
    members = ensemble.members
    forecasts, targets = members.validation_forecasts, members.validation_targets
    previous = members.centre + members.scale * members.fills.mean(axis=0)[members.validation_times - 1]
    yield "GASEN", np.flatnonzero(ensemble.weights)
    yield "Whole pool", np.arange(len(ensemble.weights))
    yield "Best member", prune(forecasts, targets, size=1)
    for method, rule in RULES.items():
        yield method, prune(forecasts, targets, previous=previous, **rule)


# %%
def replace_gasen(series, run, rate, seed):
    history, test = np.split(series.values, [len(series.values) * 4 // 5])
    gappy = scattered(history, rate, rng_for(seed, "mask", series.name, rate, run))
    ensemble = rmd_fse(gappy, seed=rng_for(seed, "rmd-fse", series.name, rate, run))
    errors = ensemble.members.predict(test) - test[:, None]
    return [
        {"method": method, "kept": len(chosen), "mse": np.mean(errors[:, chosen].mean(axis=1) ** 2)}
        for method, chosen in selections(ensemble)
    ]


records = load_series(tie_in_series, length=tie_in_length)
swaps = run_trials(replace_gasen, {"series": records, "run": range(runs)}, rate=tie_in_rate, seed=seed)

# %%
tie_in = swaps.groupby(["series", "method"], sort=False)[["kept", "mse"]].mean()
gains = [judge(log_ratios(swaps[swaps["series"] == name], rival="GASEN", proposed=m)) for name, m in tie_in.index]
tie_in[["effect", "low", "high"]] = [gain[:3] for gain in gains]
caption = (
    f"RMD-FSE with {tie_in_rate}% of its history hidden; means of {runs} runs. The gain is the log of GASEN's MSE over "
    "the method's, with its 95% interval. ★ marks the least error."
)
least = tie_in["mse"] == tie_in["mse"].groupby("series").transform("min")
shown = tie_in[["kept"]].rename(columns={"kept": "Members kept"}).rename_axis(["Series", "Method"])
shown["Test MSE"] = tie_in["mse"].map("{:.5g}".format) + np.where(least, " ★", "")
shown["Gain over GASEN"] = np.where(tie_in.index.isin(["GASEN"], level=1), "", intervals(tie_in))
chapter.table(tie_in, "tie_in", caption, shown=shown)
measures = tie_in[tie_in.index.isin(RULES, level="method")]

# %%
say(f"""
The measures' gains over GASEN run from {measures["effect"].min():+.3f} to {measures["effect"].max():+.3f}, where 0.01
is about 1% of the MSE. Of their {len(measures)} intervals, {(measures["low"] > 0).sum()} lie wholly above zero and
{(measures["high"] < 0).sum()} wholly below. The whole pool's gain is
{listing(f"{gain:+.3f} on {name}" for name, gain in tie_in["effect"].xs("Whole pool", level=1).items())}.
Unlike the genetic algorithm, a ranking needs no random numbers.
""")

# %% [markdown]
# ## Summary
#
# The measures are reconstructed from their descriptions, and the indices are our choice. The last claim is our own
# question.

# %%
say(verdict_sentences(claims))
