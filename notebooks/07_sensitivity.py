# %% [markdown]
# # 7. Every claim under every reading, beside its control
#
# Much of notebooks 03 to 06 is **reconstructed**. A verdict that rests on one of our choices says more about us than
# about the [dissertation](../docs/references.md#chiewchanwattana2005). So wherever the source leaves a choice we try
# each reasonable one, or *reading*, and judge the claims again. Beside the proposed method we judge its *control*, the
# same method with its idea taken out. Where a reading lets the control win too, the win comes from the reading and not
# from the idea.
#
# These readings were drawn up after we had seen results, some of them knowing that they favour the dissertation. They
# show what the verdicts rest on, not what the author did.

# %% tags=["parameters"]
runs = 5  # for the fills, whose effects are large
rates = [10, 40, 70]  # per cent hidden, for the fills
lone_runs = 20  # for lone gaps and for sine waves, where a few gaps decide a run
forecast_runs = 16  # for RMD-FSE
forecast_rates = [5, 10, 15]
further_runs = 12  # for the further experiments on the ensembles
full_runs = 32  # for FI-GEM, so that its claim about every rate has its verdict of notebook 03
full_rates = [2.5, 5, 7.5, 10, 12.5, 15]
seed = 0
series = ["mackey-glass", "sunspots", "gauge-height", "air-temperature"]
length = 2000
short_length = 500
sampling_steps = [1, 3, 12]

# %%
import numpy as np
import pandas as pd

from gapcast.forecasters.ensemble import FIVE_FILLS
from gapcast.study import benchmark, masks, rng_for, style
from gapcast.study.claim_words import intervals, standing
from gapcast.study.dissertation import claims, fill_claims, variants
from gapcast.study.dissertation.ensemble_claims import explained_by_rate, judge_ensemble
from gapcast.study.dissertation.ensembles import DESIGNS, run_ensemble
from gapcast.study.dissertation.reading_pictures import show_readings
from gapcast.study.output import Chapter, listing, say
from gapcast.study.series import load_series, mackey_glass_every

chapter = Chapter("07_sensitivity")
records = load_series(series, length=length)

# %% [markdown]
# ## The readings
#
# Each reading changes one choice ([source](../src/gapcast/study/dissertation/variants.py)). Varied window clustering
# (WDC) meets the spline, multiple imputation (MI), fuzzy c-means (OCSFCM) and expectation-maximisation (EM).
#
# | Choice | Main reading | Others |
# |---|---|---|
# | WDC's references | Windows at every position | Separate segments; only windows with nothing missing; both |
# | WDC's sizes | Corrected for luck | Only the factor 1 + 2/c |
# | The spline's ends | Level beyond the last reading | Extrapolated |
# | MI's answer | The mean of 20 draws in each of a value's windows | One draw |
# | MI's windows | 12 values, at every position | Separate segments; 41 values, as far as WDC sees |
# | OCSFCM's windows | At every position | Separate segments |
# | EM's windows | 12 values | 41 values |
# | EM's selection | Among a value's estimates in overlapping windows | Among drawn imputations |
# | The networks' scale | Chosen by a pilot network | Fixed at two standard deviations |
# | GASEN's threshold for keeping a network | 1/N | Halved; doubled |
# | The series' length | 2,000 values | 500 |
# | Mackey-Glass's step | 6 time units | 1, 3 or 12 |
#
# A short series narrows the rivals' windows, to one value for every five readings, and separate segments further.
#
# The abstract speaks of separate subsequences, and of copying from a complete one. Our main reading takes both words
# loosely, which favours WDC: with 70% missing hardly any window is complete, so we count a filled one as complete. The
# reading *separate and complete* takes them literally.
#
# A reading has to pass two tests, which are the same for the proposed method and for its rivals.
#
# 1. It contradicts nothing that the source states. The source copies from one reference and names each ensemble's
#    rule, so a mean of ten matches or another rule would be another method.
# 2. It gets a known answer right. On sine waves with 10% missing, its mean squared error (MSE) on the median mask is
#    under 1% of their variance. Otherwise a verdict would rest on a fault of ours. We chose the median after seeing
#    that the mean would shut out OCSFCM itself.

# %%
sines = {step: np.sin(step * np.arange(length)) for step in (0.1, 0.3, 0.7)}
fills = {one.name: one.function() for method in variants.FILL_CHANGES for one in variants.variants(method)}
fills |= {f"{style.label(name)}, among draws": fill for name, fill in variants.AMONG_DRAWS.items() if name != "em"}
on_sines = benchmark(fills, against=(), series=sines, rates=[10], runs=lone_runs, seed=seed).errors
by_step = (on_sines / np.var(sines[0.3])).groupby("series")
medians, means = by_step.median().T, by_step.mean().T
shown = medians.map("{:.3%}".format).rename(index=style.label, columns="{} radians a step".format)
caption = "The second test: each reading's MSE on the median mask of a sine wave, as a share of its variance."
both = pd.DataFrame({"median": medians.stack(), "mean": means.stack()}).rename_axis(["reading", "radians"])
# Below a millionth an error is rounding, which differs between processors.
chapter.table(both.round(6), "sines", caption, shown=shown.rename_axis("Reading"))

# %%
say(
    f"Readings that fail it: {listing(medians.index[medians.max(axis=1) >= 0.01])}. By the mean over masks, which a "
    f"few bad gaps can decide, these would: {listing(map(style.label, means.index[means.max(axis=1) >= 0.01]))}."
)

# %% [markdown]
# The last two choices of the list concern the data. Each gives a set of series.

# %%
LENGTH, STEP = "the series' length", "Mackey-Glass's step"
data_readings = [({}, records), ({LENGTH: f"{short_length:,} values"}, load_series(series, length=short_length))]
if "mackey-glass" in series:
    for every in sampling_steps:
        resampled = mackey_glass_every(every, length=length)
        data_readings.append(({STEP: resampled.step}, {resampled.title: resampled}))

# %% [markdown]
# ## The claims about WDC
#
# Fills do not depend on each other. So on shared masks we pair every reading of WDC with every reading of its rivals,
# at no further cost, and search them all for the least change that reverses a verdict. The rivals on wide windows are
# slow, so they meet only the series of the main reading.


# %%
def every_fill(chosen):
    rivals = [*fill_claims.RIVALS, "em"]
    return fill_claims.every_fill(chosen, rivals, wide=chosen is records, rates=rates, runs=runs, seed=seed)


def wdc_readings(chosen):
    for record, errors in claims.by_series(every_fill(chosen), chosen):
        yield from fill_claims.judge_fills(errors, record)
    lone = fill_claims.every_fill(chosen, ["spline"], gaps=masks.isolated, rates=[2], runs=lone_runs, seed=seed)
    for record, errors in claims.by_series(lone, chosen):
        yield from fill_claims.judge_fills(errors, record, ["copying-beats-spline"])


of_wdc = pd.DataFrame(row | choice for choice, chosen in data_readings for row in wdc_readings(chosen))

# %% [markdown]
# Each picture has a row for the main reading and for each single change. Where it takes several changes to reverse a
# verdict, they have a row too. The grey mark is the control in WDC's place: a random window or the previous value,
# whichever is stronger on that series. With complete windows only, a gap that finds none gets a straight line, as
# most do at 70% missing, and so it does under the control.
# Notebook 05 has more runs and rates, so its effects differ a little. It is also where WDC is judged against the
# control itself.

# %%
show_readings(chapter, of_wdc)

# %% [markdown]
# ### When does the dissertation's table come back?
#
# Table 4.5 has a value of $P_{Imp}$ for each series and rival, and the source reports that all are above zero. We count
# how many are under each pairing of readings, and do the same with each control in WDC's place.

# %%
by_series = [errors for _, errors in claims.by_series(every_fill(records), records)]
of_ours = [variant.name for variant in variants.variants("wdc")]
controls = list(fill_claims.every_control())
proposals = [*of_ours, *controls]
counts = {}
for rival in fill_claims.RIVALS:
    for reading in variants.variants(rival):
        above = {ours: sum(claims.excess(errors, ours, reading.name) > 0 for errors in by_series) for ours in proposals}
        counts[rival, reading.name] = above
signs = pd.DataFrame(counts).T.rename_axis(["rival", "reading"])
shown = signs.droplevel("rival").T.rename(index=style.label, columns=style.label).rename_axis("Method")
caption = f"On how many of the {len(records)} series each method has P Imp above zero, against each column's rival."
chapter.table(signs, "signs", caption, shown=shown)

# %%
kindest = signs.groupby("rival", sort=False)["wdc"].idxmax()
main_count = signs.groupby("rival").head(1).sum()
kindest_count = signs.loc[kindest].sum()
at_best = signs.groupby("rival").max().sum()  # for each column, against the weakest reading of each rival

# %%
say(f"""
Under the main reading, {main_count["wdc"]} of the table's {len(kindest) * len(records)} values are above zero. With WDC
unchanged, {kindest_count["wdc"]} are when the rivals are read most kindly to it
({listing(reading for rival, reading in kindest if reading != rival)}). Against those rivals a random window gets
{kindest_count["random-window"]}, and the previous value {kindest_count["previous"]}. No pairing gives WDC more than
{at_best[of_ours].max()}, or a control more than {at_best[controls].max()}.
""")

# %% [markdown]
# Why should these choices matter so much? A copy of one match carries that match's noise, and so does one draw of MI.
# Either has at least twice the squared error of a mean. A comparison is won by the side that averages, unless the
# series repeats itself so exactly that there is little noise to carry. Separate windows hurt a rival in another way: a
# value at a window's edge is seen from one side only.
#
# ## The claims about the ensembles
#
# Each change but a threshold trains the networks again, on the masks and from the random starts of notebooks 03 and
# 04. So does the control, which has as many networks on one fill, and in the ensemble's place has to beat its own
# networks. The effects on Mackey-Glass are larger, and it gets half as many runs.


# %%
def tested_on(name, chosen):
    return {title: record for title, record in chosen.items() if record.name in DESIGNS[name].series}


def design_of(name):
    if name == "fi-gem":
        return {"rates": full_rates, "runs": full_runs, "seed": seed}
    return {"rates": forecast_rates, "runs": forecast_runs, "seed": seed}


def judged(name, chosen, choice, rule="", **changes):
    for title, record in tested_on(name, chosen).items():
        design = design_of(name) | changes
        if record.name == "mackey-glass":
            design["runs"] = max(design["runs"] // 2, 2)
        trained = run_ensemble(name, {title: record}, **design)
        for row in judge_ensemble(trained, {title: record}, rule=rule):
            yield row | choice


# %%
def ensemble_readings(name):
    for choice, chosen in data_readings:
        yield from judged(name, chosen, choice)
    thresholds = variants.THRESHOLD_CHANGES if DESIGNS[name].rule == "GASEN" else []
    for choice, option, arguments in [*variants.TRAINING_CHANGES, *thresholds]:
        yield from judged(name, records, {choice: option}, **arguments)


of_ensembles = pd.DataFrame(row for name in DESIGNS for row in ensemble_readings(name))
chapter.readings(pd.concat([of_ensembles, of_wdc]))

# %% [markdown]
# Notebooks 03 and 04 judge the ensembles against the control itself.

# %%
show_readings(chapter, of_ensembles)

# %% [markdown]
# ### RMD-FSE's weights under each reading
#
# Notebook 04 asks how much of the variance of GASEN's weights the missing rate explains. Here is that share again.

# %%
shares, chosen = {}, tested_on("rmd-fse", records)
trainings = {f"{choice}: {option}": arguments for choice, option, arguments in variants.TRAINING_CHANGES}
for reading, arguments in ({"main reading": {}} | trainings).items():
    weights = run_ensemble("rmd-fse", chosen, **design_of("rmd-fse"), **arguments).weights()
    for record, evolved in claims.by_series(weights, chosen):
        shares[reading, record.title] = explained_by_rate(evolved, rng_for(seed, "shares"))
shares = pd.DataFrame(shares).T.rename_axis(["reading", "series"])
shown = shares.map("{:.1%}".format).set_axis(["Explained by the rate", "At most", "By chance"], axis=1)
caption = "The share of the variance of RMD-FSE's weights that the missing rate explains, by reading."
chapter.table(shares, "weights_by_rate", caption, shown=shown.rename_axis(index=str.capitalize))

# %% [markdown]
# ## Further experiments
#
# These are no readings of the source, so they reverse no verdict. The ensembles are tried at the highest rate, where
# the fills matter most.
#
# ### Was the control's one fill a lucky choice?
#
# The control's fill is EM with average selection. Someone who had to pick one fill might pick a worse one, and five
# fills may guard against that. So we give the control each of the five in turn.

# %%
at_highest_rate = {"rates": forecast_rates[-1:], "runs": further_runs, "seed": seed}


def against_each_fill(name):
    chosen = tested_on(name, records)
    trained = run_ensemble(name, chosen, controls=FIVE_FILLS, **at_highest_rate)
    errors = trained.errors()[[name]]
    for fill in FIVE_FILLS:
        errors[fill] = trained.control(fill).errors()[name]
    for record, same in claims.by_series(errors, chosen):
        for fill in FIVE_FILLS:
            finding = claims.beats(same, name, fill)
            control = f"networks on one fill ({style.label(fill)})"
            yield {"method": name, "series": record.title, "control": control, **finding.columns()}


each_fill = chapter.controls([*against_each_fill("fi-gem"), *against_each_fill("rmd-fse")], "each_fill")

# %% [markdown]
# ### Other kinds of gap
#
# Real records lose runs of values, and lose the high ones when a gauge fails in a flood. Every method keeps its main
# reading.


# %%
def under_gaps(kind):
    methods = ["wdc", *fill_claims.RIVALS]
    board = benchmark(
        methods, against=fill_claims.CONTROLS, series=records, gaps=kind, rates=rates, runs=runs, seed=seed
    )
    for record, errors in claims.by_series(board.errors, records):
        yield from fill_claims.judge_fills(errors, record, ["wdc-beats-spline", "wdc-beats-mi", "wdc-beats-ocsfcm"])
    for name in ["fi-gem", "rmd-fse"]:
        chosen = tested_on(name, records)
        trained = run_ensemble(name, chosen, gaps=masks.GAPS[kind], **at_highest_rate)
        yield from (row for row in judge_ensemble(trained, chosen) if row["claim"].endswith("members"))


other = pd.DataFrame(
    {"gaps": kind} | row for kind in ["outages", "high values"] for row in claims.in_order(under_gaps(kind))
)

# %%
shown = {
    "Gaps": other["gaps"].str.capitalize(),
    "Claim": other["statement"],
    "Series": other["series"],
    "Effect": intervals(other),
    "Verdict": other["verdict"],
    "The control": [f"{standing(row.control_verdict, row.control_high)} {row.control}" for row in other.itertuples()],
}
caption = "The main claims under other kinds of gap. An effect above zero favours the claim."
saved = other.drop(columns=["source", "why", "won", "claimed", "criterion", "stand_in", "statement"])
chapter.table(saved, "other_gaps", caption, shown=pd.DataFrame(shown).set_index(["Gaps", "Claim", "Series"]))

# %% [markdown]
# Two of the four series are stand-ins. [Notebook 09](09_many_series.ipynb) repeats these readings over many rivers and
# temperatures, and [the overview](00_overview.ipynb) says what was found.
