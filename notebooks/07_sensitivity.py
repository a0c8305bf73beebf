# %% [markdown]
# # 7. Every claim under every reading
#
# Much of notebooks 03 to 06 is **reconstructed**. A verdict that rests on one of our choices says more about us than
# about the dissertation. So wherever the source is silent we try each reasonable choice, or *reading*, and judge the
# claims again. Which choice decides a claim is worth more than any one verdict.
#
# These readings were drawn up after we had seen results, some of them knowing that they favour the dissertation. They
# show what the verdicts rest on, not what the author did.

# %% tags=["parameters"]
runs = 5  # for the fills, whose effects are large
rates = [10, 40, 70]  # per cent hidden, for the fills
forecast_runs = 24  # for readings that train the networks again
forecast_rates = [5, 10, 15]
full_runs = 48  # for readings that only recombine the networks of notebooks 03 and 04
full_rates = [2.5, 5, 7.5, 10, 12.5, 15]
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000
short_length = 500
sampling_steps = [1, 3, 12]

# %%
from itertools import product

import pandas as pd

from gapcast.forecasters.rmd_fse import SIX_FILLS
from gapcast.imputers import IMPUTERS
from gapcast.study import benchmark, masks, paths, style
from gapcast.study.dissertation import claims, variants, window_charts
from gapcast.study.dissertation.ensembles import DESIGNS, run_ensemble
from gapcast.study.indices import appropriate_range
from gapcast.study.output import Chapter, intervals, listing, say
from gapcast.study.readings import faithful
from gapcast.study.series import load_series, mackey_glass_every
from gapcast.study.specification import explain, specification_curve

chapter = Chapter("07_sensitivity")
records = load_series(series, length=length)
LENGTH, STEP = "the series' length", "the sampling step"

# %% [markdown]
# ## The readings
#
# For each choice the main reading comes first ([source](../src/gapcast/study/dissertation/variants.py)).
#
# - **WDC's references** are windows at every position. Or the series is cut into separate segments as wide as the
#   target, as the abstract's "separate subsequences" suggests.
# - **WDC's answer** is a copy of the best match; or the mean of ten matches; or that of the best match of each size.
# - **WDC's search** corrects the sizes for luck. Or it has the factor 1 + 2/c; no cosine step; a random start that
#   carries weight; or a start on straight lines.
# - **MI's draws.** Multiple imputation pools twenty draws, or gives one.
# - **MI's and OCSFCM's windows** are lagged, at every position. Or they are separate, end to end, and fuzzy c-means
#   (OCSFCM) starts at random. Separate windows are narrower where there are too few of them for their width.
# - **The spline's ends** are level beyond the last reading, or extrapolated.
# - **The combining rule** is the ensemble's own. Or it is the other ensemble's; a plain average; or the genetic
#   selection (GASEN) with another threshold, or weighted by its evolved weights.
# - **EM's selection.** Expectation-maximisation selects among a value's estimates in overlapping windows. Or it selects
#   among drawn imputations: one of them, or the mean of five.
# - **The networks' scale** is chosen by a pilot network, or fixed at two standard deviations.
# - **The series** have 2,000 values, or 500. Mackey-Glass is sampled every 6 time units, or every 1, 3 or 12.
#
# Fills do not depend on each other, so on shared masks every reading of WDC is paired with every reading of a rival.
# WDC's search varies only under its main references and answer. The ensembles' training changes in one way at a time,
# and each is joined by every rule.
#
# The source states WDC's cosine and its random start, and names each ensemble's rule. A variant without them is another
# method, which can neither refute nor rescue the claim. It is drawn as *departing from the source*, and decides no
# outcome.
#
# The random start that carries weight is set aside too, though only after we had seen it lose by far. It copies values
# that are still random, where the source copies from a complete window, and so fails even on a pure sine wave. That
# fault is ours.


# %%
def data_readings(count):
    """The choices made about the data, each with its series."""
    yield {LENGTH: f"{count:,} values"}, load_series(series, length=count)
    for every in sampling_steps if "mackey-glass" in series else []:
        resampled = mackey_glass_every(every, length=count)
        yield {LENGTH: f"{count:,} values"}, {resampled.title: resampled}


def noted(rows, choices, chosen):
    for row in rows:
        record = chosen[row["series"]]
        yield row | choices | ({STEP: record.step} if record.name == "mackey-glass" else {})


# %% [markdown]
# ## The claims about WDC

# %%
rows, few = [], {"runs": runs, "seed": seed}
for choices, chosen in [*data_readings(length), *data_readings(short_length)]:
    for record, errors in claims.by_series(variants.every_fill(chosen, rates=rates, **few), chosen):
        rows += noted(variants.judge_wdc(errors, record), choices, chosen)
    lone = variants.every_fill(chosen, ["wdc", "spline"], gaps=masks.isolated, rates=[2], **few)
    for record, errors in claims.by_series(lone, chosen):
        rows += noted(variants.pairings(errors, record, "spline", "copying-beats-spline"), choices, chosen)

# %% [markdown]
# Our two questions on window sizes need a fill at each fixed size. To save time we ask them again of the short series
# only, with five fixed sizes.

# %%
short, sizes = load_series(series, length=short_length), {f"K = {size}": size for size in range(5, 42, 8)}
for wdc in variants.variants("wdc"):
    fixed = {name: wdc.function(flanks=[size // 2]) for name, size in sizes.items()}
    board = benchmark(fixed, against={"wdc": wdc.function()}, series=short, rates=rates, **few)
    wins, tried = window_charts.wins_table(board).groupby("series").sum(), list(sizes.values())
    for record, errors in claims.by_series(board.errors.rename(columns=sizes), short):
        in_range = claims.range_is_better(errors, tried, *appropriate_range(wins.loc[record.title]))
        findings = {"window-range": in_range, "varied-beats-fixed": claims.beats_best_size(errors, "wdc", tried)}
        rows += [claims.row(claim, finding, record) | wdc.columns for claim, finding in findings.items()]


# %%
def show(claim):
    own = table[table["claim"] == claim]
    if len(own):
        statement = claims.CLAIMS[claim].statement
        say(f"**{statement}.**\n\n{explain(own)}")
        caption = f"{statement}: the effect and its 95% interval under each reading, with the choices made beneath."
        chapter.figure(specification_curve(own), f"curve_{claim.replace('-', '_')}", caption)


table = pd.DataFrame(rows)

# %% [markdown]
# Each figure is a *specification curve* ([Simonsohn, Simmons and Nelson 2020](../docs/references.md#simonsohn2020)).
# The readings are sorted by their effect, and above zero favours the claim. The marks beneath a point show the choices
# that gave it. A choice decides the claim where its marks gather at one side.

# %%
for rival in claims.WDC_RIVALS:
    show(f"wdc-beats-{rival}")

# %% [markdown]
# ### When does the dissertation's table come back?
#
# Table 4.5 has a value of $P_{Imp}$ for each series and rival, and the source reports that all are above zero. We count
# how many are under each reading, on the series as the main study has them.

# %%
usual = table[
    (table[LENGTH] == f"{length:,} values") & table.reindex(columns=[STEP])[STEP].isin(["6 time units", None])
]
positive = {}
for ours, *rivals in product(*map(variants.variants, ["wdc", *claims.WDC_RIVALS])):
    if ours.columns["departs"]:
        continue
    count = 0
    for rival in rivals:
        choices = ours.choices | rival.choices
        same = usual[usual["claim"].eq(f"wdc-beats-{rival.method}") & usual[list(choices)].eq(choices).all(axis=1)]
        count += (same["source_index"] > 0).sum()
    positive[tuple(", ".join(variant.choices.values()) for variant in (ours, *rivals))] = count
signs = pd.Series(positive, name="above_zero").rename_axis(["wdc", "spline", "mi", "ocsfcm"])

# %%
shown = signs.xs("level", level="spline").unstack(["mi", "ocsfcm"], sort=False).rename_axis("WDC's reading")
shown.columns = [f"MI: {mi}. OCSFCM: {ocsfcm}" for mi, ocsfcm in shown.columns]
caption = f"How many of Table 4.5's {3 * len(records)} values are above zero, by the readings of WDC and of its rivals."
chapter.table(signs.to_frame(), "signs", caption, shown=shown)
of_table = faithful(usual[usual["claim"].str.startswith("wdc-beats")])
greatest = of_table.groupby(["claim", "series"])["source_index"].max()
never = [f"{style.label(claim.split('-')[-1])} on {title}" for claim, title in greatest.index[greatest <= 0]]
with_main_wdc = signs.xs(signs.index[0][0]).xs("level")
best_rivals = with_main_wdc.index[with_main_wdc == with_main_wdc.max()]

# %%
say(
    f"Under the main reading, {signs.iloc[0]} of the {3 * len(records)} values are above zero. With WDC unchanged, up "
    f"to {with_main_wdc.max()} are, when the rivals are read as "
    + " or as ".join(f"*MI {mi}; OCSFCM {ocsfcm}*" for mi, ocsfcm in best_rivals)
    + f". Over all {len(signs)} combinations the count runs from {signs.min()} to {signs.max()}, and "
    f"{(signs == 3 * len(records)).sum()} of them give the dissertation's whole table. No reading gives a value above "
    f"zero for: {listing(never)}."
)

# %% [markdown]
# Why should these choices matter so much? A copy of one match carries that match's noise, and so does one draw of MI.
# Either has about twice the squared error of a mean. A comparison is won by the side that averages, unless the series
# repeats itself so exactly that there is little noise to carry. Separate windows hurt a rival in another way: a value
# at a window's edge is seen from one side only.
#
# ### Our further questions

# %%
for claim in ["wdc-no-worse", "copying-beats-spline", "window-range", "varied-beats-fixed"]:
    show(claim)

# %% [markdown]
# ## The claims about the ensembles
#
# Other combining rules need no new training, so they are judged on all the runs of notebooks 03 and 04. The other
# readings train again on a part of those masks, from the same random starts. Another sampling step gets half as many
# runs.


# %%
def train(name, chosen, **changes):
    tested = {title: record for title, record in chosen.items() if record.name in DESIGNS[name].series}
    design = {"rates": forecast_rates, "runs": forecast_runs, "seed": seed} | changes
    return run_ensemble(name, tested, **design) if tested else None


(main, _), *retrainings = variants.retrainings()
(whole, _), *resampled = data_readings(length)
plans = [(main | whole, records, {"rates": full_rates, "runs": full_runs})]
plans += [(choices | whole, records, changes) for choices, changes in retrainings]
plans += [(main | {LENGTH: f"{short_length:,} values"}, short, {})]
plans += [(main | whole, chosen, {"runs": max(forecast_runs // 2, 2)}) for _, chosen in resampled]

# %%
for name, (choices, chosen, changes) in product(DESIGNS, plans):
    if trained := train(name, chosen, **changes):
        rows += noted(variants.judge_ensemble(trained, chosen), choices, chosen)
table = pd.DataFrame(rows)
chapter.save(table.drop(columns=["source", "statement", "claimed", "criterion", "stand_in"]), "readings")

# %%
for claim in claims.CLAIMS:
    if claim.startswith(tuple(DESIGNS)):
        show(claim)

# %% [markdown]
# ## Are these designs large enough?
#
# A smaller design has wider intervals, and could fade every verdict to inconclusive. So we judge the main reading at
# the smaller sizes too, and set it beside the committed verdicts of notebooks 03 to 05.

# %%
smaller = [
    row for name in DESIGNS if (trained := train(name, records)) for row in variants.judge_ensemble(trained, records)
]
smaller = pd.DataFrame(smaller + rows).drop_duplicates(["claim", "series"])
studies = ["03_fi_gem", "04_rmd_fse", "05_wdc_imputation"]
full = pd.concat(pd.read_csv(paths.result(f"{name}_claims.csv")) for name in studies)
both = full.merge(smaller, on=["claim", "series"], suffixes=("", "_smaller"))
differing = both[both["verdict"] != both["verdict_smaller"]]

# %%
say(
    f"The verdict is the same in {len(both) - len(differing)} of {len(both)} cases.\n\n"
    + "\n".join(
        f"- *{row.statement}*, {row.series}: {row.verdict} in the main study, and {row.verdict_smaller} here."
        for row in differing.itertuples()
    )
)

# %% [markdown]
# ## Further experiments
#
# These are no readings of the source, so they decide no outcome.
#
# ### Many networks, one fill
#
# An ensemble of networks usually beats its members whatever they were trained on, because their random starts differ.
# The dissertation's idea is that *different fills* help. So we train the same number of networks on one fill, EM with
# average selection, and compare the two ensembles directly.


# %%
def effects_table(found, names, stem, caption):
    effects = pd.DataFrame([finding[:4] for finding in found.values()], columns=["effect", "low", "high", "verdict"])
    effects.index = pd.MultiIndex.from_tuples(found, names=names)
    shown = pd.DataFrame({"Effect": intervals(effects), "Verdict": effects["verdict"]})
    chapter.table(effects, stem, caption, shown=shown.rename_axis(index=str.capitalize))
    return effects


found = {}
for name in DESIGNS:
    if many := train(name, records):
        one = train(name, records, fills=dict.fromkeys(SIX_FILLS, IMPUTERS["em"]))
        for record, errors in claims.by_series(many.errors().assign(control=one.errors()[name]), records):
            found[style.label(name), record.title] = claims.beats(errors, name, "control")
caption = "Do different fills beat one? The effect is the log of the one-fill ensemble's error over the usual one's."
control = effects_table(found, ["ensemble", "series"], "control", caption)

# %%
say(
    f"Different fills clearly beat the one fill in {(control['low'] > 0).sum()} of {len(control)} cases"
    f" ({listing(f'{name} on {title}' for name, title in control.index[control['low'] > 0])}), and clearly lose to it "
    f"in {(control['high'] < 0).sum()}."
)

# %% [markdown]
# ### Other kinds of gap
#
# Real records lose runs of values, and lose the high ones when a gauge fails in a flood. The methods keep their main
# reading, and the ensembles are tried at the highest of their rates.

# %%
found = {}
for kind in ["outages", "high values"]:
    board = benchmark("wdc", against=claims.WDC_RIVALS, series=records, gaps=kind, rates=rates, **few)
    for (record, errors), rival in product(claims.by_series(board.errors, records), claims.WDC_RIVALS):
        found[kind.capitalize(), record.title, f"WDC beats {style.label(rival)}"] = claims.beats(errors, "wdc", rival)
    for name, design in DESIGNS.items():
        trained = train(
            name, records, gaps=masks.GAPS[kind], rates=forecast_rates[-1:], runs=max(forecast_runs // 2, 2)
        )
        for record, errors in claims.by_series(trained.errors(), records) if trained else ():
            question = f"{style.label(name)} beats its networks"
            found[kind.capitalize(), record.title, question] = claims.beats_each(errors, name, design.members)
caption = "The main claims under other kinds of gap. Above zero favours the claim."
kinds = effects_table(dict(sorted(found.items())), ["gaps", "series", "claim"], "other_gaps", caption)

# %% [markdown]
# Two of the four series are stand-ins. [Notebook 09](09_many_series.ipynb) repeats these readings over many rivers and
# temperatures, and [the overview](00_overview.ipynb) sums them all up as outcomes.
