# %% [markdown]
# # 7. Do the verdicts survive other readings?
#
# Much of notebooks 03 to 06 is **reconstructed**. A verdict that depends on one of our choices says more about us than
# about the dissertation. So we change one choice at a time and judge the claims again, at two missing rates and with
# fewer runs.
#
# A verdict *flips* when a reading gives a clear verdict other than the full study's. The smaller design has wider
# intervals, so a verdict that merely fades to inconclusive is shown, but is no flip. The first reading changes nothing
# but the design, and what it changes is not held against the others. Nor do the hindsight bound and the control count
# as flips: they are not readings of the methods.

# %% tags=["parameters"]
runs = 10
rates = [20, 50]  # per cent hidden, for the fills
forecast_rates = [5, 15]
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000
sampling_steps = [1, 3, 12]

# %%
from functools import partial

import numpy as np
import pandas as pd

from gapcast.forecasters.ensemble import train_members
from gapcast.forecasters.gasen import evolve, select
from gapcast.forecasters.gem import gem
from gapcast.forecasters.rmd_fse import SIX_FILLS
from gapcast.imputers import IMPUTERS
from gapcast.imputers.wdc import FLANKS, match_gaps, wdc
from gapcast.networks.fir import train_fir
from gapcast.networks.mlp import train_mlp
from gapcast.study import claims, masks, paths, rng_for, run_trials, style
from gapcast.study.indices import MASK, appropriate_range, fill_scores, mse
from gapcast.study.output import Chapter, intervals, listing, say
from gapcast.study.protocol import split
from gapcast.study.series import load_series, mackey_glass_every
from gapcast.study.summary import flips, verdict_grid
from gapcast.study.verdicts import judge, log_ratios

chapter = Chapter("07_sensitivity")
records = load_series(series, length=length)
BASELINE = "As in the main study"
readings = []


def note(reading, rows, only=lambda row: True):
    readings.extend({"reading": reading} | row for row in rows if only(row))


# %% [markdown]
# ## The claims about WDC
#
# The trials are those of notebooks 05 and 06. To save time we fix only every third window size, and find the
# appropriate range on two further masks at each rate.


# %%
def fill_trial(series, rate, run, method, seed, hide):
    gappy = hide(series.values, rate, rng_for(seed, "mask", series.name, rate, run))
    filled = method(gappy, seed=rng_for(seed, "fill", series.name, rate, run))
    return fill_scores(filled, gappy, series.values)


def winning_sizes(series, rate, run, seed, hide, options):
    match = match_gaps(hide(series.values, rate, rng_for(seed, "range", series.name, rate, run)), **options)
    return [{"size": size} for size in match.size[match.flank > 0]]


# %%
RIVALS = {name: IMPUTERS[name] for name in ["spline", "em", "mi", "ocsfcm"]}


def fills(methods, records=records, hide=masks.scattered, rates=rates):
    grid = {"series": records, "rate": rates, "run": range(runs), "method": methods}
    return run_trials(fill_trial, grid, seed=seed, hide=hide)


def by_size(records=records, hide=masks.scattered, every=3, **options):
    fixed = {
        2 * flank + 1: partial(wdc, **options | {"flanks": [flank]}) for flank in options.get("flanks", FLANKS)[::every]
    }
    return fills({None: partial(wdc, **options)} | fixed, records, hide).rename(columns={"method": "size"})


# %%
def judge_wdc(records=records, hide=masks.scattered, **options):
    methods = RIVALS | {"wdc": partial(wdc, **options)}
    rows = claims.wdc_against_rivals(fills(methods, records, hide), records)
    if hide is masks.scattered:
        pair = {name: methods[name] for name in ["spline", "wdc"]}
        rows += claims.copying_beats_spline(fills(pair, records, masks.isolated, [2]), records)
    grid = {"series": records, "rate": rates, "run": range(2)}
    won = run_trials(winning_sizes, grid, seed=seed, hide=hide, options=options)
    ranges = {title: appropriate_range(same["size"].value_counts()) for title, same in won.groupby("series")}
    errors = by_size(records, hide, **options)
    return rows + claims.window_range(errors, records, ranges) + claims.varied_beats_fixed(errors, records)


# %% [markdown]
# First WDC's own steps: how it starts, whether the cosine picks a group, how many matches it copies from, how $\beta$
# is normalised, and which sizes compete.

# %%
WDC_READINGS = {
    BASELINE: {},
    "Random start counts": {"start": "random-counted"},
    "Linear start": {"start": "linear"},
    "No cosine step": {"cosine_margin": 2},
    "Ten matches": {"matches": 10},
    "β a plain variance": {"beta": "variance"},
    "β a sum of squares": {"beta": "sum"},
    "K from 5 to 17": {"flanks": range(2, 9)},
    "K from 17 to 41": {"flanks": range(8, 21)},
}
for reading, options in WDC_READINGS.items():
    note(reading, judge_wdc(**options))

# %% [markdown]
# As a bound on any rule for choosing one size, let WDC use the size that turns out best on each mask. No real method
# can, since this reads the hidden values.

# %%
hindsight = (
    by_size(every=1).dropna(subset="size").groupby(MASK, sort=False)["mse"].min().reset_index().assign(method="wdc")
)
note("Best K in hindsight", claims.wdc_against_rivals(pd.concat([fills(RIVALS), hindsight]), records))

# %% [markdown]
# The rivals deserve the same care. Their main setting is the width of their windows.

# %%
for reading, gaussian, clustered in [("Rivals' windows halved", 6, 2), ("Rivals' windows doubled", 24, 8)]:
    widths = {"em": gaussian, "mi": gaussian, "ocsfcm": clustered}
    rivals = RIVALS | {name: partial(IMPUTERS[name], width=width) for name, width in widths.items()}
    rows = claims.wdc_against_rivals(fills(rivals | {"wdc": partial(wdc)}), records)
    note(reading, rows, only=lambda row: row["claim"] != "wdc-beats-spline")

# %% [markdown]
# ## The claims about the ensembles
#
# One trial trains the networks once and joins them by every rule. A threshold of 1 is GASEN's usual $1/N$.


# %%
def ensemble_trial(series, rate, run, seed, hide, fills, train, sizes):
    key = (seed, series.name, rate, run)
    history, test = split(series.values)
    gappy = hide(history, rate, rng_for("mask", *key))
    filled = [fill(gappy, seed=rng_for(name, *key)) for name, fill in fills.items()]
    members = train_members(gappy, filled, train, seed=rng_for("networks", *key))
    each, errors = members.predict(test), members.errors
    rows = [{"method": name, "mse": mse(forecast, test)} for name, forecast in zip(fills, each.T, strict=True)]
    for ensemble, size in sizes.items():
        evolved = evolve(errors[:, :size], seed=rng_for("gasen", *key))
        rules = {"Plain average": np.full(size, 1 / size), "GEM": gem(errors[:, :size]), "GASEN": select(evolved)}
        rules |= {f"GASEN, threshold {t}/N": select(evolved, threshold=t) for t in (0.5, 2)}
        rows += [{"method": ensemble, "rule": rule, "mse": mse(each[:, :size] @ w, test)} for rule, w in rules.items()]
        rows += [{"ensemble": ensemble, "method": name, "weight": w} for name, w in zip(fills, evolved, strict=False)]
    return rows


# %%
FAMILIES = [
    (train_mlp, {"fi-gem": 5}, ["mackey-glass", "sunspots"]),
    (train_fir, {"rmd-fse": 5, "extended-rmd-fse": 6}, ["sunspots", "gauge-height"]),
]
OWN_RULE = {"fi-gem": "GEM", "rmd-fse": "GASEN", "extended-rmd-fse": "GASEN"}


def ensembles(records=records, hide=masks.scattered, fills=SIX_FILLS, training=lambda train: train):
    """Each ensemble's name, with the rows of its trials."""
    for train, sizes, names in FAMILIES:
        chosen = {title: record for title, record in records.items() if record.name in names}
        grid = {"series": chosen, "rate": forecast_rates, "run": range(runs)}
        used = dict(list(fills.items())[: max(sizes.values())])
        rows = run_trials(ensemble_trial, grid, seed=seed, hide=hide, fills=used, train=training(train), sizes=sizes)
        yield from ((ensemble, rows) for ensemble in sizes if chosen)


# %%
def scores(rows, rule):
    return rows[rows["mse"].notna() & (rows["rule"].isna() | (rows["rule"] == rule))]


def judge_ensembles(rule=None, **reading):
    found = []
    for ensemble, rows in ensembles(**reading):
        if rule != OWN_RULE[ensemble]:
            errors = scores(rows, rule or OWN_RULE[ensemble])
            found += claims.fi_gem_lowest(errors, records) if ensemble == "fi-gem" else []
            found += claims.ensemble_beats_members(errors, records, ensemble)
        if rule is None and ensemble != "fi-gem":
            found += claims.weights_differ(rows[rows["ensemble"] == ensemble], records, ensemble)
    return found


# %%
note(BASELINE, judge_ensembles())
for rule in ["Plain average", "GEM", "GASEN", "GASEN, threshold 0.5/N", "GASEN, threshold 2/N"]:
    note(rule, judge_ensembles(rule))

# %% [markdown]
# In the main study a pilot network chooses the scale of the inputs. With the scale fixed at two standard deviations,
# tanh flattens the highest sunspot peaks, and every network forecasts them worse.


# %%
def at_one_scale(train, z, validation_error, rng):
    def rescaled(network):
        return lambda windows: 2 * z.std() * network(windows / (2 * z.std()))

    return rescaled(train(z / (2 * z.std()), lambda network: validation_error(rescaled(network)), rng))


note("One input scale", judge_ensembles(training=lambda train: partial(at_one_scale, train)))

# %% [markdown]
# ### A control: many networks, one fill
#
# An ensemble of networks usually beats its members whatever they were trained on, because their random starts differ.
# The dissertation's idea is that *different fills* help. So we train the same number of networks on one fill, EM with
# average selection, and compare the two ensembles directly.

# %%
one_fill = dict.fromkeys(SIX_FILLS, IMPUTERS["em"])
note("Control: one fill", judge_ensembles(fills=one_fill), only=lambda row: "weights" not in row["claim"])

rows = []
for (ensemble, many), (_, one) in zip(ensembles(), ensembles(fills=one_fill), strict=True):
    many, one = (scores(trials, OWN_RULE[ensemble]).query("method == @ensemble") for trials in (many, one))
    for title, both in pd.concat([many, one.assign(method="control")]).groupby("series", sort=False):
        finding = judge(log_ratios(both, rival="control", proposed=ensemble))
        rows.append((style.label(ensemble), title, *finding[:4]))
control = pd.DataFrame(rows, columns=["ensemble", "series", "effect", "low", "high", "verdict"])
shown = control[["ensemble", "series"]].assign(effect=intervals(control), verdict=control["verdict"])
chapter.table(
    control, "control", "Do different fills beat one? Log of the control's MSE over the ensemble's.", shown=shown
)

# %%
say(
    f"Different fills clearly beat the one fill in {(control['verdict'] == 'replicated').sum()} of {len(control)} "
    f"cases, and clearly fail to in {(control['verdict'] == 'not replicated').sum()}. The effects run from "
    f"{control['effect'].min():+.2f} to {control['effect'].max():+.2f}."
)

# %% [markdown]
# ## The data
#
# These readings bear on both families of claims: other kinds of gap, and Mackey-Glass sampled at other steps.

# %%
for reading, hide in {"Gaps in runs": masks.in_runs, "Gaps at high values": masks.at_high_values}.items():
    note(reading, judge_wdc(hide=hide) + judge_ensembles(hide=hide))

for every in sampling_steps if "mackey-glass" in series else []:
    resampled = mackey_glass_every(every, length=length)
    changed = records | {resampled.title: resampled}
    rows = judge_wdc(changed) + judge_ensembles(records=changed)
    note(
        f"Mackey-Glass step {every}",
        rows,
        only=lambda row, new=resampled: row["series"] in (new.title, claims.ALL_SERIES),
    )

# %% [markdown]
# ## What came out

# %%
studies = ["03_fi_gem", "04_rmd_fse", "05_wdc_imputation", "06_wdc_window_size"]
full = pd.concat(pd.read_csv(paths.result(f"{name}_claims.csv")) for name in studies)
table = pd.DataFrame(readings).drop(columns=["source", "statement"])
table["flips"] = flips(table, full, baseline=BASELINE) & ~table["reading"].str.contains("hindsight|Control")
chapter.save(table, "verdicts")
with_full = pd.concat([full.assign(reading="Full study", flips=False), table], ignore_index=True)
about_fills = with_full["claim"].isin(full.loc[full["notebook"] >= "05", "claim"])

# %%
caption = "The verdicts on the ensembles under each reading that bears on them."
chapter.figure(verdict_grid(with_full[~about_fills]), "ensemble_verdicts", caption)

# %%
caption = "The verdicts on WDC under each reading that bears on them."
chapter.figure(verdict_grid(with_full[about_fills]), "wdc_verdicts", caption)
flipped = table[table["flips"]].groupby(["claim", "series", "verdict"], sort=False)["reading"].agg(listing)

# %%
say(
    f"Of the {len(full)} verdicts, {len(flipped.droplevel('verdict').index.unique())} flip under some reading. Every "
    "effect and interval is in `data/results/07_sensitivity_verdicts.csv`.\n\n"
    + "\n".join(
        f"- *{claims.CLAIMS[claim][0]}*, {title}: **{verdict}** under {names}."
        for (claim, title, verdict), names in flipped.sort_index().items()
    )
)

# %% [markdown]
# Two findings survive every reading: on the measured series WDC never beats MI, and the abstract's claim that it is no
# worse than its rivals is never replicated. Its lead on Mackey-Glass is less secure, and depends on the sampling step
# and on not trusting the random start. The reading that helps WDC most on noisy series is to average ten matches,
# though the source speaks of one.
#
# For the ensembles the smaller design is mostly too small to decide, since their gains are slight. The control is the
# telling result: networks trained on one fill do as well together as networks trained on several. The gain comes from
# having several networks, not several fills.
