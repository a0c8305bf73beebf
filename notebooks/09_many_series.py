# %% [markdown]
# # 9. When does WDC win?
#
# The [dissertation's](../docs/references.md#chiewchanwattana2005) river and air temperature are lost, and one river in
# Florida says little of a Thai stream. So we first judge the claims over a [panel](../data/README.md) of 32 measured
# series. Then we ask three things that the dissertation does not. When does varied window clustering (WDC) win? Can it
# be mended where it loses? And does a better fill give a better forecast?
#
# **Ours.** The methods are our reconstructions. Ten of the twelve rivers are discharge, not gauge height, and none is
# Thai, so a verdict here says nothing certain of the lost records.

# %% tags=["parameters"]
runs = 5  # masks for each series and rate
reading_runs = 3  # of those, for the other readings of the fills
rates = [10, 40, 70]  # per cent hidden, for the fills
forecast_runs = 2
forecast_rates = [5, 15]
seed = 0
series = ["panel"]
length = 2000
short_length = 500
map_runs = 4  # each with its own noise, twin and mask
noise_levels = [0, 0.03, 0.1, 0.3, 1]  # in standard deviations of the system
change_noise_levels = [0, 0.1, 0.3]  # those at which each non-stationarity is tried
recurrences = [1, 0.99, 0.9, 0.5, 0]
map_rates = [10, 30, 50, 70]
gap_lengths = [1, 3, 10, 30]
better_fill_runs = 10

# %%
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from gapcast.forecasters.rmd_fse import SIX_FILLS
from gapcast.imputers.em import em
from gapcast.imputers.wdc import wdc
from gapcast.study import benchmark, entrants, masks, rng_for, run_trials, style
from gapcast.study.claim_words import intervals
from gapcast.study.defaults import default_imputer
from gapcast.study.dissertation import claims, fill_claims, map_charts, variants
from gapcast.study.dissertation.ensemble_claims import judge_ensemble
from gapcast.study.dissertation.ensembles import DESIGNS, against_reference, run_ensemble
from gapcast.study.dissertation.made_up import CHANGES, STATIONARY, STRETCH, lorenz, made_up
from gapcast.study.dissertation.map_charts import OWN, TWIN
from gapcast.study.dissertation.reading_pictures import show_readings
from gapcast.study.experiments import fill_trial
from gapcast.study.output import Chapter, listing, number, say, verdict_sentences
from gapcast.study.ratio_axis import ratio_axis
from gapcast.study.record import Record
from gapcast.study.series import KINDS, load_series
from gapcast.study.verdicts import REPLICATED, all_of, judge

chapter = Chapter("09_many_series")
records = load_series(series, length=length)

# %% [markdown]
# ## The claims over each kind of series
#
# The trials and the controls are those of notebooks 03 to 05. Each series gives one effect, the mean over its rates and
# masks, and the [verdict rule](01_data.ipynb) takes the interval over the series of a kind. Two more fills come along
# for later: expectation-maximisation (EM) on windows as wide as WDC's, and a mended WDC.

# %%
further = {"wide-em": partial(em, width=variants.WDC_REACH), "mended-wdc": "mended-wdc"}
standing = {name: name for name in ["linear", *fill_claims.RIVALS, "em", "wdc"]} | fill_claims.CONTROLS
board = benchmark(further, against=standing, series=records, rates=rates, runs=runs, seed=seed)
chapter.save(board.runs, "fill_runs")


# %%
def ensemble_rows(name, chosen, rule="", **changes):
    design = {"rates": forecast_rates, "runs": forecast_runs, "seed": seed}
    trained = run_ensemble(name, chosen, **design, **changes)
    return judge_ensemble(trained, chosen, rule=rule, split=claims.by_kind)


def fill_rows(errors, chosen):
    for kind, same in claims.by_kind(errors, chosen):
        yield from fill_claims.judge_fills(same, kind)


found = [*fill_rows(board.errors, records), *(row for name in DESIGNS for row in ensemble_rows(name, records))]

# %% [markdown]
# The dissertation tests WDC on a river and a temperature, and RMD-FSE on a river. So on those kinds the claims are its
# own, and we try every reading of [notebook 07](07_sensitivity.ipynb). The other rows are our questions.


# %%
def of_kinds(kinds, count):
    return {title: record for title, record in load_series(series, length=count).items() if record.kind in kinds}


def readings_at(count):
    chosen, rivers = of_kinds(["river", "temperature"], count), of_kinds(["river"], count)
    design = {"rates": rates, "runs": reading_runs, "seed": seed}
    errors = fill_claims.every_fill(chosen, [*fill_claims.RIVALS, "em"], wide=count == length, **design)
    yield from fill_rows(errors, chosen)
    changes = [*variants.TRAINING_CHANGES, *variants.THRESHOLD_CHANGES] if count == length else []
    for name in ["rmd-fse", "extended-rmd-fse"] if rivers else []:
        yield from ensemble_rows(name, rivers)
        for choice, option, arguments in changes:
            yield from (row | {choice: option} for row in ensemble_rows(name, rivers, **arguments))


shorter = {"the series' length": f"{short_length:,} values"}
readings = claims.in_order([*readings_at(length), *(row | shorter for row in readings_at(short_length))])
sources_own = {(row["claim"], row["series"]) for row in readings}
found = [row | {"claimed": (row["claim"], row["series"]) in sources_own} for row in claims.in_order(found)]
verdicts = chapter.claims(found, readings)

# %% [markdown]
# A claim is *true of* a series if its effect there is on the right side, however slightly. The pictures are
# those of notebook 07: a row for each change of reading, and the control in grey.

# %%
show_readings(chapter, pd.DataFrame(readings), verdicts)

# %%
say("### Our question on FI-GEM\n\n" + verdict_sentences(verdicts[verdicts["claim"] == "fi-gem-beats-members"]))

# %% [markdown]
# ## A map of when copying wins
#
# The abstracts say that WDC is as good as its rivals or better on *non-stationary* series, whose level, size or pattern
# changes with time. We ask whether that is what makes it win. A measured series cannot tell, since it has everything at
# once. So we make series in which we set one thing at a time ([source](../src/gapcast/study/dissertation/made_up.py)).
#
# - **The systems** are three chaotic ones: Mackey-Glass, Lorenz's equations ([1963](../docs/references.md#lorenz1963))
#   and a laser measured in the laboratory. Each comes back, again and again, close to shapes that it has had before.
#   We call that *recurrence*.
# - **A system's linear twin** has the same spectrum with random phases
#   ([Theiler and others 1992](../docs/references.md#theiler1992)). It swings alike but does not recur, and its best
#   fill is a linear one. Mixing a system with its twin lowers the recurrence and keeps the spectrum.
# - **The non-stationarities** are a wandering level, shifts of level, a growing amplitude, and two regimes that
#   alternate. Last comes white noise.

# %%
mackey_glass, laser = load_series(["mackey-glass", "santa_fe_laser"], length=length).values()
simulated = Record("lorenz", "Lorenz", "dimensionless", "0.1 time units", False, lorenz(length))
systems = {system.title: system for system in (mackey_glass, simulated, laser)}

# %%
examples = {"Mackey-Glass": (OWN, STATIONARY), "Its linear twin": (TWIN, STATIONARY)}
examples |= {change: (OWN, change) for change in CHANGES if change != STATIONARY}
figure, panels = style.panels(len(examples), height=1.4)
for axes, (title, (recurrence, change)) in zip(panels, examples.items(), strict=True):
    values = made_up(mackey_glass.values, recurrence, change, 0, rng_for(seed, "example"))
    axes.plot(
        values[:200] if change == STATIONARY else values, lw=0.8 if change == STATIONARY else 0.3, color=style.INK
    )
    axes.set_title(title)
figure.supxlabel("Time (steps)", size=9)
caption = "The first 200 values of a system and of its twin, and the whole system under each non-stationarity."
chapter.figure(figure, "made_up_series", caption)

# %% [markdown]
# A trial makes a series and then fills it, as in notebook 05. WDC's *advantage* is a rival's mean squared error (MSE)
# over WDC's. The first rival is *wide EM*, on windows of 41 values. It sees as far as WDC does, and is linear: each
# estimate is a weighted sum of the readings around the gap.


# %%
def map_trial(system, recurrence, change, noise, rate, gaps, run, method, seed):
    values = made_up(system.values, recurrence, change, noise, rng_for(seed, "made up", system.name, run))
    return {"mse": fill_trial(replace(system, values=values), gaps, rate, run, method, seed)["mse"]}


USUAL = {"recurrence": [OWN, TWIN], "change": [STATIONARY], "noise": [0.1], "rate": [30]}
USUAL["gaps"] = {"scattered": masks.scattered}
CELL = ["system", *USUAL]


def map_errors(methods, **varied):
    grid = {"system": systems} | USUAL | varied | {"run": range(map_runs), "method": entrants.fills(methods)}
    for setting in ("recurrence", "noise"):
        grid[setting] = [float(value) for value in grid[setting]]
    return run_trials(map_trial, grid, seed=seed).pivot_table("mse", [*CELL, "run"], "method", sort=False)


def advantages(errors, rivals, proposed="wdc"):
    """For each cell, the advantage over the strongest of the rivals."""
    rows = []
    for cell, same in errors.groupby(CELL, sort=False):
        finding = all_of({rival: claims.beats(same, proposed, rival) for rival in rivals})
        rows.append(dict(zip(CELL, cell, strict=True)) | finding.columns() | {"rival": finding.part})
    return pd.DataFrame(rows)


# %% [markdown]
# We start from a stationary series with noise of 0.1 standard deviations and 30% missing at random, and vary one
# setting at a time.

# %%
in_outages = {str(steps): partial(masks.in_runs, shortest=steps, longest=steps) for steps in gap_lengths}
SWEEPS = {
    "noise": (noise_levels, "Noise, in standard deviations of the system"),
    "recurrence": (recurrences, "Recurrence: the system's share of the variance"),
    "rate": (map_rates, "Missing values (%)"),
    "gaps": (in_outages, "Length of every gap (steps)"),
}
entered = {"wdc": "wdc", "wide-em": further["wide-em"], "random-window": fill_claims.CONTROLS["random-window"]}
swept = {setting: map_errors(entered, **{setting: values}) for setting, (values, _) in SWEEPS.items()}
sweeps = pd.concat({setting: advantages(errors, ["wide-em"]) for setting, errors in swept.items()}, names=["varied"])
chapter.save(sweeps.droplevel(1), "map")

# %%
figure, panels = style.panels(len(SWEEPS), height=2.6, sharey=True)
for axes, letter, (setting, (_, words)) in zip(panels, "abcd", SWEEPS.items(), strict=True):
    map_charts.sweep(axes, sweeps.loc[setting], setting)
    axes.set(title=f"({letter})", xlabel=words)
ratio_axis(panels[0].yaxis, most=8)
figure.supylabel("WDC's advantage: wide EM's error over WDC's", size=9)
style.legend(figure, columns=3)
caption = f"WDC wins above the line at 1. Each point is a geometric mean over {map_runs} runs, with its 95% interval."
chapter.figure(figure, "map", caption)

# %%
by_noise = sweeps.loc["noise"].query("recurrence == @OWN").set_index("noise")
of_twins = sweeps[sweeps["recurrence"] == TWIN]
of_control = pd.concat(advantages(errors, ["wide-em"], "random-window") for errors in swept.values())


def until(rows):
    won = rows.index[rows["verdict"] == REPLICATED]
    return f"clearly ahead up to a noise of {won.max():g}" if len(won) else "never clearly ahead"


# %%
say(
    "\n".join(
        f"- {system}: at the least noise WDC's advantage is {number(np.exp(rows['effect'].iloc[0]), 2)}, and it is "
        f"{until(rows)}."
        for system, rows in by_noise.groupby("system", sort=False)
    )
    + f"\n- On the twins its advantage is never above {np.exp(of_twins['effect'].max()):.2f}."
    + f"\n- The control, a random window, never has an advantage above {np.exp(of_control['effect'].max()):.2f}."
)

# %% [markdown]
# ### Does non-stationarity help WDC?
#
# If it is what makes WDC win, a non-stationarity should turn a loss into a win somewhere. We try each kind on every
# system and twin, at several levels of noise. The noise, the twin and the mask of a run stay the same.

# %%
entered = {name: name for name in ["wdc", *fill_claims.RIVALS]} | {"wide-em": further["wide-em"]}
changed = map_errors(entered, change=list(CHANGES), noise=change_noise_levels)
RIVAL_SETS = {"wide EM": ["wide-em"], "the source's rivals": fill_claims.RIVALS}
by_change = {words: advantages(changed, rivals) for words, rivals in RIVAL_SETS.items()}
chapter.save(pd.concat(by_change, names=["against"]).droplevel(1), "map_by_change")
caption = "WDC's advantage over wide EM. Blue is a win, and ★ marks one whose 95% interval lies above 1."
chapter.figure(map_charts.by_change(by_change["wide EM"]), "map_by_change", caption)

# %% [markdown]
# The dissertation did not have that rival. To be fair to it, here is the advantage over the strongest of its own three:
# the spline, multiple imputation (MI) and fuzzy c-means (OCSFCM).

# %%
caption = "The same against whichever of the spline, MI and OCSFCM is the strongest in each cell."
chapter.figure(map_charts.by_change(by_change["the source's rivals"]), "map_by_change_against_source", caption)

# %% [markdown]
# Now we pair each non-stationary cell with the stationary one at the top of its column. How often does a clear loss
# become a clear win, or the reverse?


# %%
def turns(effects):
    effects = effects.assign(result=np.select([effects["low"] > 0, effects["high"] < 0], ["win", "loss"], "unclear"))
    stationary = effects[effects["change"] == STATIONARY]
    others = effects[effects["change"] != STATIONARY]
    pairs = others.merge(stationary, on=["system", "recurrence", "noise"], suffixes=("", "_before"))
    after_loss = pairs.loc[pairs["result_before"] == "loss", "result"]
    after_win = pairs.loc[pairs["result_before"] == "win", "result"]
    return {
        "losses": len(after_loss),
        "losses_turned": (after_loss == "win").sum(),
        "wins": len(after_win),
        "wins_turned": (after_win == "loss").sum(),
    }


each = by_change | {style.label(rival): advantages(changed, [rival]) for rival in fill_claims.RIVALS}
turned = pd.DataFrame([{"against": words} | turns(effects) for words, effects in each.items()])
shown = {
    "Against": turned["against"],
    "Losses that become wins": [f"{row.losses_turned} of {row.losses}" for row in turned.itertuples()],
    "Wins that become losses": [f"{row.wins_turned} of {row.wins}" for row in turned.itertuples()],
}
caption = "How often a non-stationarity turns WDC's result round. Only clear wins and losses count."
chapter.table(turned, "turns", caption, shown=pd.DataFrame(shown))

# %% [markdown]
# A count can hide a help that is real but too small to win by. So here is the factor by which each kind changes the
# advantage over each rival, on the same run. It is a geometric mean over the systems or their twins, and the noise.


# %%
def factors_on(recurrence, rival):
    errors = changed.xs(recurrence, level="recurrence")
    logs = np.log(errors[rival] / errors["wdc"]).groupby(["run", "change"]).mean().unstack("change")
    for change in CHANGES:
        if change != STATIONARY:
            factor, low, high = np.exp(judge(logs[change] - logs[STATIONARY])[:3])
            yield {"change": change, "rival": rival, "factor": factor, "low": low, "high": high}


rows = []
for on, recurrence in {"Systems": OWN, "Twins": TWIN}.items():
    for rival in ["wide-em", *fill_claims.RIVALS]:
        rows += [{"on": on} | row for row in factors_on(recurrence, rival)]
factors = pd.DataFrame(rows)

# %%
cells = [f"{row.factor:.2f} [{row.low:.2f}, {row.high:.2f}]" for row in factors.itertuples()]
shown = factors.assign(cell=cells).pivot_table("cell", ["on", "change"], "rival", "first", sort=False)
shown = shown.rename(columns=style.label).rename_axis(["On", "Non-stationarity"])
caption = "The factor on WDC's advantage, with its 95% interval over the runs. Above 1, the change helps WDC."
chapter.table(factors, "factors", caption, shown=shown)

# %%
on_systems, on_twins = (factors.loc[factors["on"] == on, "factor"] for on in ("Systems", "Twins"))

# %%
say(
    f"On the systems the factors run from {on_systems.min():.2f} to {on_systems.max():.2f}. On the twins, where WDC "
    f"has no shapes to find, they run from {on_twins.min():.2f} to {on_twins.max():.2f}."
)

# %% [markdown]
# ### Where the measured series lie
#
# We cannot place them along the map's settings, since a measured series does not tell its noise from its lack of
# recurrence. But we can measure the same advantage, with an interval over the masks of each series. The picture also
# has the mended WDC of the next section.

# %%
rows = []
for record, errors in claims.by_series(board.errors, records):
    for method in ("wdc", "mended-wdc"):
        about = {"series": record.title, "kind": KINDS.get(record.kind, "Other series"), "method": method}
        over_mi = claims.beats(errors, method, "mi").columns("mi_")
        rows.append(about | claims.beats(errors, method, "wide-em").columns() | over_mi)
measured = pd.DataFrame(rows)
chapter.save(measured, "advantages")
figure = map_charts.by_series(measured, measured["kind"].unique())
figure.supxlabel("The advantage: wide EM's error over the method's", size=9)
caption = (
    f"The advantage on each measured series, with its 95% interval over {runs} runs. A win lies right of the line."
)
chapter.figure(figure, "measured_series", caption)


# %%
def drift(values):
    """The share of the variance that lies between the means of long stretches."""
    values = pd.Series(values)
    return values.groupby(values.index // STRETCH).transform("mean").var() / values.var()


def winners(rows, prefix=""):
    won = rows[rows[f"{prefix}verdict"] == REPLICATED].sort_values(f"{prefix}effect", ascending=False)
    named = (
        f"{title} ({np.exp(effect):.1f})" for title, effect in zip(won["series"], won[f"{prefix}effect"], strict=True)
    )
    return f"{len(won)} of the {len(rows)} series: {listing(named)}"


plain = measured[measured["method"] == "wdc"]
with_drift = spearmanr([drift(records[title].values) for title in plain["series"]], plain["effect"])

# %%
say(f"""
WDC clearly beats wide EM on {winners(plain)}. It clearly beats MI, which sees only 12 values, on
{winners(plain, "mi_")}.

Do the series whose level moves most favour it? The rank correlation between the advantage and the share of the variance
that lies between stretches of {STRETCH} values is {with_drift.statistic:+.2f} (p = {with_drift.pvalue:.2g}).

We know of no rule of thumb that tells a win beforehand. To see whether WDC suits your own series, run
`gapcast.compare(y)`, which hides some of its readings and scores each fill on them.
""")

# %% [markdown]
# ## Mending WDC
#
# **This is our own improvement, and no part of the replication.** The source copies from the one most similar window,
# and so copies that window's noise. The mean of the ten best matches, `wdc(y, matches=10)`, keeps their common shape
# and little of their noise. We tried ten after seeing results, and no other number.

# %%
COMPARED = ["wdc", "mended-wdc", "mi", "wide-em", "random-window", "previous"]
rows = []
for kind, errors in claims.by_kind(board.errors, records):
    for method in COMPARED:
        by_series = np.log(errors[method] / errors["linear"]).groupby("run").mean()
        ratio, low, high = np.exp(judge(by_series)[:3])
        rows.append({"kind": kind.title, "method": method, "relative_error": ratio, "low": low, "high": high})
mended = pd.DataFrame(rows)
cells = [f"{row.relative_error:.2f} [{row.low:.2f}, {row.high:.2f}]" for row in mended.itertuples()]
shown = mended.assign(cell=cells).pivot_table("cell", "method", "kind", "first", sort=False)
caption = "MSE relative to straight lines, as a geometric mean with its 95% interval over the series. Lower is better."
chapter.table(mended, "mended", caption, shown=shown.rename(index=style.label).rename_axis("Fill"))

# %%
say(f"The mended WDC clearly beats wide EM on {winners(measured[measured['method'] == 'mended-wdc'])}.")

# %% [markdown]
# ## Does a better fill give a better forecast?
#
# The dissertation never joins its two halves. So we give all of an ensemble's networks WDC's fill, or gapcast's
# [default fill](../docs/default-fill.md), in place of the five. The masks and the networks' random starts are those of
# notebooks 03 and 04, at the highest rate.

# %%
FIVE = "The five fills"
OTHER_FILLS = {
    FIVE: {},
    "WDC": {"fills": dict.fromkeys(SIX_FILLS, wdc), "controls": ()},
    "Default fill": {"fills": dict.fromkeys(SIX_FILLS, default_imputer), "controls": ()},
}


def on_other_fills(name):
    chosen, p_d = load_series(DESIGNS[name].series, length=length), {}
    for title, changes in OTHER_FILLS.items():
        ensemble = run_ensemble(name, chosen, rates=forecast_rates[-1:], runs=better_fill_runs, seed=seed, **changes)
        scores = against_reference(ensemble, chosen, seed).query("method == @name")
        p_d[title] = scores.set_index(["series", "rate", "run"])["p_d"]
    for record, same in claims.by_series(pd.DataFrame(p_d), chosen):
        for title in OTHER_FILLS:
            about = {"ensemble": style.label(name), "series": record.title, "fill": title, "p_d": same[title].mean()}
            yield about | claims.beats(same, title, FIVE).columns()


better = pd.DataFrame([*on_other_fills("fi-gem"), *on_other_fills("rmd-fse")]).drop(columns="verdict")

# %%
gains = pd.Series(intervals(better)).where(better["fill"] != FIVE, "")
shown = better.assign(Pd=better["p_d"], Effect=gains).set_index(["ensemble", "series", "fill"])[["Pd", "Effect"]]
caption = (
    f"With {forecast_rates[-1]:g}% missing: the ensemble's error over that of a network trained on complete data (Pd), "
    "and the effect against the five fills, which is above zero where the other fill is better."
    " Pd can be below 1, since the reference is a single network."
)
chapter.table(better, "better_fill", caption, shown=shown.rename_axis(index=str.capitalize))


# %%
def cases(rows):
    return listing(
        f"{row.fill} for {row.ensemble} on {row.series} ({np.exp(-row.effect):.2f})" for row in rows.itertuples()
    )


# %%
say(f"""
With the error as a multiple of that on the five fills:

- Clearly better: {cases(better[better["low"] > 0])}.
- Clearly worse: {cases(better[better["high"] < 0])}.

A fill's errors reach the network as noise in its training data. They matter where the series has less noise of its own.
""")
