# %% [markdown]
# # 9. The claims over many series: when does WDC win?
#
# The dissertation's river and air temperature are lost, and one river in Florida says little of a Thai stream. Here we
# judge the claims over a [panel](../data/README.md) of 32 measured series, with the series as the sample. Then we ask
# two things that the dissertation does not: when does WDC win, and does a better fill give a better forecast?
#
# **Ours.** The methods are our reconstructions. Ten of the twelve rivers are discharge, not gauge height, and none is
# Thai, so an outcome here says nothing certain of the lost records.

# %% tags=["parameters"]
runs = 2  # masks for each series and rate; the other readings of the fills take the first
rates = [10, 40, 70]  # per cent hidden, for the fills
forecast_runs = 3
forecast_rates = [5, 15]
seed = 0
series = ["panel"]
length = 2000
short_length = 500
noise_levels = [0, 0.02, 0.05, 0.1, 0.2, 0.5]  # added to Mackey-Glass, in its standard deviations
better_fill_runs = 10

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from gapcast.study.specification import explain

from gapcast.forecasters.rmd_fse import SIX_FILLS
from gapcast.imputers.mi import mi
from gapcast.imputers.wdc import match_gaps, wdc
from gapcast.study import benchmark, charts, masks, rng_for, run_trials, style
from gapcast.study.defaults import default_fill
from gapcast.study.dissertation import claims, variants
from gapcast.study.dissertation.ensembles import DESIGNS, against_reference, run_ensemble
from gapcast.study.experiments import mask_of
from gapcast.study.indices import fill_scores
from gapcast.study.output import Chapter, intervals, listing, number, outcomes, say
from gapcast.study.readings import with_outcomes
from gapcast.study.series import KINDS, load_series
from gapcast.study.verdicts import NO_WORSE

chapter = Chapter("09_many_series")
records = load_series(series, length=length)

# %% [markdown]
# ## The claims over each kind of series
#
# The trials are those of notebooks 03 to 05. Each series gives one effect, the mean over its rates and masks, and the
# [verdict rule](01_data.ipynb) takes the interval over the series of a kind. First the main reading.

# %%
fills = {"rates": rates, "runs": runs, "seed": seed}
board = benchmark("wdc", against=["linear", "em", *claims.WDC_RIVALS], series=records, **fills)
chapter.save(board.runs, "fill_runs")
found = []
for kind, errors in variants.by_kind(board.errors, records):
    found += [claims.row(f"wdc-beats-{name}", claims.beats(errors, "wdc", name), kind) for name in claims.WDC_RIVALS]
    found += [claims.row("wdc-no-worse", claims.beats_each(errors, "wdc", [*claims.WDC_RIVALS, "em"], NO_WORSE), kind)]

# %%
forecasts = {"rates": forecast_rates, "runs": forecast_runs, "seed": seed}
trained = {name: run_ensemble(name, records, **forecasts) for name in DESIGNS}
chapter.save(
    pd.concat({name: one.errors().stack() for name, one in trained.items()}, names=["ensemble"]).to_frame("mse"),
    "forecast_runs",
)
found += [row for one in trained.values() for row in variants.judge_ensemble(one, records, kinds=True)]
verdicts = pd.DataFrame(found).drop_duplicates(["claim", "series"])  # an ensemble's own rule comes first
verdicts = verdicts.drop(columns=["source_index", "the combining rule", "departs", "criterion", "stand_in"])
cells = verdicts.assign(cell=verdicts["verdict"] + " " + intervals(verdicts))
shown = cells.pivot_table("cell", "statement", "series", "first", sort=False).rename_axis("Claim")
caption = (
    "Verdicts over each kind of series under the main reading, with the effect and its 95% interval. A claim of "
    "several parts shows its least, and the interval is before Holm's correction."
)
chapter.table(verdicts, "verdicts", caption, shown=shown)

# %% [markdown]
# ### Outcomes for the two lost records
#
# The dissertation tests WDC on a river and a temperature, and RMD-FSE on a river. So on those kinds we judge every
# reading of [notebook 07](07_sensitivity.ipynb) as well. These outcomes stand for the Thai records in the overview.


# %%
def of_kinds(kinds, count):
    return {title: record for title, record in load_series(series, length=count).items() if record.kind in kinds}


rows, (main, *retrainings) = [], variants.retrainings()
for count in (length, short_length):
    size, chosen, rivers = f"{count:,} values", of_kinds(["river", "temperature"], count), of_kinds(["river"], count)
    for kind, errors in variants.by_kind(variants.every_fill(chosen, **fills | {"runs": 1}), chosen):
        rows += [row | {"the series' length": size} for row in variants.judge_wdc(errors, kind)]
    for choices, changes in [main, *retrainings] if count == length else [main]:
        for name in ["rmd-fse", "extended-rmd-fse"] if rivers else []:
            judged = variants.judge_ensemble(run_ensemble(name, rivers, **forecasts | changes), rivers, kinds=True)
            rows += [row | choices | {"the series' length": size} for row in judged]
readings = pd.DataFrame(rows)
chapter.save(readings.drop(columns=["source", "statement", "claimed", "criterion", "stand_in"]), "readings")

# %%
judged = with_outcomes(verdicts.merge(readings[["claim", "series"]].drop_duplicates()), readings)
shown = judged.assign(cell=outcomes(judged)).pivot_table("cell", "statement", "series", "first", sort=False)
chapter.table(judged, "outcomes", "Outcomes over all readings.", shown=shown.rename_axis("Claim"))

# %%
say("\n\n".join(f"**{statement}.**\n\n{explain(own)}" for statement, own in readings.groupby("statement", sort=False)))

# %% [markdown]
# ## When does WDC win?
#
# WDC's *advantage* on a series is the error of pooled multiple imputation (MI) over WDC's, as a geometric mean. To
# watch it change, we add Mackey-Glass under rising noise.

# %%
(chaos,) = load_series("mackey-glass", length=length).values()
noise = chaos.values.std() * rng_for(seed, "noise").standard_normal(len(chaos.values))
noisy = {
    f"Mackey-Glass, {level:.0%} noise": replace(chaos, values=chaos.values + level * noise, kind="noisy")
    for level in noise_levels
}
errors = pd.concat([board.errors, benchmark("wdc", against="mi", series=noisy, **fills).errors])
advantage = np.exp(np.log(errors["mi"] / errors["wdc"]).groupby("series", sort=False).mean())
studied = records | noisy

# %% [markdown]
# Could a user foresee it? We take three measures from a series that has 10% missing, with no sight of the lost values:
#
# - *Roughness* is the mean squared difference between a reading and the mean of its neighbours, over the variance.
# - *Match error* is the mean squared difference between WDC's windows and their references, over that same mean squared
#   difference from the neighbours. It is small where the series repeats itself more closely than it can be
#   interpolated.
# - *Winning size* is the median size of WDC's windows.
#
# A user can also simply try, as `gapcast.compare` does: the *self-test* hides another tenth of the readings, and takes
# the advantage on those.


# %%
def measures_trial(series, seed):
    y = mask_of(series, masks.scattered, 10, 0, seed)
    match, off_the_line = match_gaps(y), np.nanmean((np.diff(y, 2) / 2) ** 2)
    gappier = masks.hide_readings(y, masks.scattered, 10, rng_for(seed, "self-test", series.name))
    by_mi, by_wdc = (fill_scores(fill(gappier), gappier, y)["mse"] for fill in (mi, wdc))
    return {
        "Roughness": off_the_line / np.nanvar(y),
        "Match error": np.mean(match.reference_mse[match.flank > 0]) / off_the_line,
        "Winning size": np.median(match.size),
        "Self-test": by_mi / by_wdc,
    }


measures = run_trials(measures_trial, {"series": studied}, seed=seed).set_index("series").assign(advantage=advantage)

# %% [markdown]
# Every other series of the panel is set aside. On the rest, with the noisy Mackey-Glass series, we choose the measure
# that ranks the advantage best, and the threshold that most often tells a win from a loss.

# %%
measures["held_out"] = measures.index.isin(list(records)[1::2])
shaping, held_out = measures[~measures["held_out"]], measures[measures["held_out"]]
candidates = ["Roughness", "Match error", "Winning size"]
agreement = shaping[candidates].corrwith(shaping["advantage"], method="spearman")
measure = agreement.abs().idxmax()
sign, ordered = np.sign(agreement[measure]), np.sort(shaping[measure].unique())
cuts = np.sqrt(ordered[1:] * ordered[:-1])
threshold = max(cuts, key=lambda cut: np.sum((sign * shaping[measure] > sign * cut) == (shaping["advantage"] > 1)))
chapter.save(measures, "measures")

# %%
figure, panels = style.panels(2, height=3.6, sharey=True)
kinds = pd.Series({title: KINDS.get(record.kind, "Mackey-Glass with noise") for title, record in studied.items()})
for axes, name, cut in zip(panels, [measure, "Self-test"], [threshold, 1], strict=True):
    for (kind, same), shade, marker in zip(measures.groupby(kinds, sort=False), style.PALETTE, "os^D", strict=False):
        faces = np.where(same["held_out"], "white", shade)
        axes.scatter(same[name], same["advantage"], 28, faces, marker=marker, edgecolors=shade)
        axes.plot([], [], marker, color=shade, label=kind)
    axes.axhline(1, color=style.INK, lw=0.7)
    axes.axvline(cut, color=style.INK, lw=0.7, ls="--")
    axes.set(xscale="log", xlabel=f"{name}, log scale")
    axes.xaxis.set_major_formatter("{x:g}")
for title, row in measures.loc[list(records)].query("advantage > 1.3").iterrows():
    panels[0].annotate(title, (row[measure], row["advantage"]), (5, 0), textcoords="offset points", size=7, va="center")
charts.log_axis(panels[0])
panels[0].set_ylabel("WDC's advantage: MI's error / WDC's")
style.legend(figure)
caption = "WDC wins above the solid line. The dashed line is the rule's threshold, which hollow points did not shape."
chapter.figure(figure, "when_wdc_wins", caption)

# %%
won = held_out["advantage"] > 1
by_rule, by_test = sign * held_out[measure] > sign * threshold, held_out["Self-test"] > 1
winners = advantage[list(records)].loc[lambda ratios: ratios > 1].sort_values(ascending=False)

# %%
say(f"""
WDC beats MI on {len(winners)} of the {len(records)} measured series:
{listing(f"{title} ({ratio:.1f} times)" for title, ratio in winners.items())}. On Mackey-Glass its advantage is
{listing(f"{number(advantage[title], 2)} at {title.split(', ')[1]}" for title in noisy)}.

**A rule of thumb.** Expect WDC to win where the {measure.lower()} is {"above" if sign > 0 else "below"}
{number(threshold, 2)}. (The rank correlations were
{listing(f"{value:+.2f} for {name.lower()}" for name, value in agreement.items())}.)

Of the {len(won)} series set aside, WDC wins on {won.sum()}. The rule finds {(by_rule & won).sum()} of those, and
wrongly expects {(by_rule & ~won).sum()} more. The self-test finds {(by_test & won).sum()}, and wrongly expects
{(by_test & ~won).sum()} more. With so few wins, that is a weak test of either.
""")

# %% [markdown]
# ## Does a better fill give a better forecast?
#
# The dissertation never joins its two halves. So we give all of an ensemble's networks WDC's fill, or gapcast's
# [default fill](../docs/default-fill.md), in place of the five. The masks and the networks' random starts are those of
# notebooks 03 and 04, at the highest rate.

# %%
rows, design = [], {"rates": forecast_rates[-1:], "runs": better_fill_runs, "seed": seed}
OTHER_FILLS = {"The five fills": None, "WDC": wdc, "Default fill": default_fill}
for name in ["fi-gem", "rmd-fse"]:
    chosen, p_d = load_series(DESIGNS[name].series, length=length), {}
    for title, fill in OTHER_FILLS.items():
        ensemble = run_ensemble(name, chosen, fills=fill and dict.fromkeys(SIX_FILLS, fill), **design)
        scores = against_reference(ensemble, chosen, seed).query("method == @name")
        p_d[title] = scores.set_index(["series", "rate", "run"])["p_d"]
    for record, same in claims.by_series(pd.DataFrame(p_d), chosen):
        for title in OTHER_FILLS:
            effect = claims.beats(same, title, "The five fills")[:3]
            rows.append((style.label(name), record.title, title, same[title].mean(), *effect))
better = pd.DataFrame(rows, columns=["ensemble", "series", "fill", "p_d", "effect", "low", "high"])

# %%
gains = pd.Series(intervals(better)).where(better["fill"] != "The five fills", "")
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
