# %% [markdown]
# # 13. Is a probabilistic fill more trustworthy than interpolation?
#
# Kuhi, Kõrbe Kaare and Koppel (2015) propose a *dynamic Bayesian network* (DBN) for the missing performance indicators
# of a road network. Experts draw which indicator depends on which, EM learns how strongly, and each missing value comes
# back as a distribution. They conclude that such estimates are more trustworthy than those of traditional methods.
#
# **Reconstructed.** The paper has no experiment and no data, so both are ours. We read "trustworthy" as two things: a
# small error, and intervals that hold the truth as often as they promise.

# %% tags=["parameters"]
runs = 20
seed = 0
rate = 20  # per cent hidden
outage = [10, 30]  # shortest and longest, in steps
months = 360  # of the simulated roads
days = 2000  # the last of the gauges' record

# %%
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from gapcast.companions.bayesian_networks.belief import LEVELS, Belief, interpolation_belief
from gapcast.companions.bayesian_networks.network import DynamicBayesianNetwork
from gapcast.companions.bayesian_networks.roads import road_graph, simulate_roads
from gapcast.gaps import find_runs
from gapcast.imputers.spline import spline
from gapcast.imputers.wdc import wdc
from gapcast.study import charts, masks, paths, rng_for, run_trials, style
from gapcast.study.indices import mse
from gapcast.study.output import Chapter, mean_and_spread, say, verdict_sentences
from gapcast.study.verdicts import all_of, claim_row, judge, log_ratios

chapter = Chapter("13_dynamic_bayesian_networks")

# %% [markdown]
# ## The method
#
# Hidden *states* $X_t$ evolve linearly, and the *readings* $Y_t$ reflect them with Gaussian noise:
#
# $$X_t = A X_{t-1} + w_t, \qquad Y_t = C X_t + d + v_t.$$
#
# The graph says which entries of $A$ and $C$ are zero. The Kalman filter gives the state's distribution from the
# readings so far, and the smoother from all of them; both skip whatever is missing. EM alternates between smoothing
# and refitting the free entries and the noise. The offset $d$ is our addition, as is the rule that linked states may
# be disturbed together.
#
# ## Two networks
#
# The first is **simulated**, after the paper's example. Four road sections form two similar pairs. A section's rutting
# carries on 0.8 of its own last value and 0.15 of its partner's, and shows in three noisy readings: the measured
# rutting, a comfort index and a safety index. The model is exactly right here, so this is the method at its best.

# %%
ROADS, GAUGES = "Roads (simulated)", "River gauges"
graphs = {ROADS: road_graph()}
graphs[ROADS][0]

# %% [markdown]
# The second is real: daily water levels at four U.S. Geological Survey gauges, which move as two pairs. Each gauge
# reads its own state, and a state depends on its own last value and its partner's. Floods are far from Gaussian, so
# here the model is wrong.

# %%
gauges = pd.read_csv(paths.raw("gauge_network_daily.csv"), index_col="date").tail(days)
a, b, c, d = gauges.columns
graphs[GAUGES] = {a: [a, b], b: [a, b], c: [c, d], d: [c, d]}, {gauge: [gauge] for gauge in gauges.columns}

# %% [markdown]
# We hide values in three ways: *scattered* at random, in *outages* that strike each column separately, and in
# *blackouts* that strike all columns at once. The roads are drawn afresh in each run. The gauges keep their few real
# gaps, which are not scored.


# %%
def hide(truth, gaps, rng, rate, outage):
    in_runs = partial(masks.in_runs, shortest=outage[0], longest=outage[1])
    if gaps == "blackouts":
        return truth + in_runs(np.zeros(len(truth)), rate, rng)[:, None]
    return np.apply_along_axis(masks.scattered if gaps == "scattered" else in_runs, 0, truth, rate, rng)


def draw(network, gaps, run, seed, months, levels, rate, outage):
    truth = levels if network == GAUGES else simulate_roads(months, seed=rng_for(seed, "roads", run))
    return truth, hide(truth, gaps, rng_for(seed, "mask", network, gaps, run), rate, outage)


case = partial(draw, seed=seed, months=months, levels=gauges.to_numpy(), rate=rate, outage=outage)
models = {name: DynamicBayesianNetwork(*graph, tol=1e-4) for name, graph in graphs.items()}

# %% [markdown]
# Here is the longest outage in the first column of each network, in the first run.


# %%
def around_longest_gap(column, margin=15):
    starts, ends = find_runs(np.isnan(column))
    longest = np.argmax(ends - starts)
    return np.arange(max(starts[longest] - margin, 0), min(ends[longest] + margin, len(column)))


examples = {name: case(name, "outages", 0) for name in models}
beliefs = {name: clone(models[name]).fit(gappy).infer(gappy) for name, (_, gappy) in examples.items()}

# %%
DBN = {"label": "DBN", "color": "#332288", "marker": "D"}
UNITS = {ROADS: ("Month", "Rutting of section 1 (mm)"), GAUGES: ("Day", "Height at 02228500 (ft)")}
figure, panels = style.panels(2)
for axes, (name, (truth, gappy)) in zip(panels, examples.items(), strict=True):
    span = around_longest_gap(gappy[:, 0])
    charts.fills_in_time(axes, truth[:, 0], gappy[:, 0], {}, span)
    lower, upper = beliefs[name].interval(0.9)
    axes.fill_between(span, lower[span, 0], upper[span, 0], color=DBN["color"], alpha=0.15, lw=0, label="90% interval")
    axes.plot(span, beliefs[name].mean[span, 0], color=DBN["color"], label="DBN")
    axes.plot(span, interpolation_belief(gappy).mean[span, 0], "--", color=style.colour("linear"), label="Linear")
    axes.set(title=name, xlabel=UNITS[name][0], ylabel=UNITS[name][1])
style.legend(figure)
chapter.figure(figure, "outage", "One outage in each network. The DBN follows it through the other readings.")

# %% [markdown]
# ## The experiment
#
# Every DBN is fitted by EM to the gappy data alone. Its rival is linear interpolation, which has no intervals of its
# own. We give it fair ones: the error that the column's own differences at the same distances imply.
#
# Each column is scored in units of its standard deviation. The *calibration error* is the mean distance between
# promised and actual coverage over the 10% to 90% intervals. The *interval score* of the 90% interval is its width
# plus 20 times any miss, so it rewards intervals that are both honest and narrow.


# %%
def scores(belief, truth, gappy):
    hidden, unit = np.isnan(gappy) & ~np.isnan(truth), np.nanstd(truth, axis=0)
    belief, truth = Belief(belief.mean / unit, belief.std / unit).at(hidden), (truth / unit)[hidden]
    return {
        "mse": mse(belief.mean, truth),
        "calibration_error": belief.calibration_error(truth),
        "interval_score": belief.interval_score(truth),
    } | {f"covered_{level:.0%}": 100 * belief.coverage(truth, level) for level in LEVELS}


def belief_trial(network, gaps, run, case, models):
    truth, gappy = case(network, gaps, run)
    rivals = {"DBN": clone(models[network]).fit(gappy).infer(gappy), "Linear": interpolation_belief(gappy)}
    return [{"method": method} | scores(belief, truth, gappy) for method, belief in rivals.items()]


grid = {"network": list(models), "gaps": ["scattered", "outages", "blackouts"], "run": range(runs)}
results = run_trials(belief_trial, grid, case=case, models=models)
chapter.save(results, "runs")

# %% [markdown]
# ## What came out

# %%
SHOWN = {
    "mse": "MSE",
    "covered_90%": "90% interval covers (%)",
    "calibration_error": "Calibration error",
    "interval_score": "Interval score",
}
groups = results.groupby(["network", "gaps", "method"], sort=False)
means = groups.mean().drop(columns="run")
shown = groups[list(SHOWN)].agg(mean_and_spread).rename(columns=SHOWN)
chapter.table(means, "scores", f"Scores on the {rate}% of values hidden; mean ± SD over {runs} runs.", shown=shown)

# %%
promised, covered = 100 * np.array(LEVELS), means.filter(like="covered")
figure, panels = style.panels(6, columns=3, height=2.5, sharex=True, sharey=True)
for axes, ((name, gaps), rows) in zip(panels, covered.groupby(["network", "gaps"], sort=False), strict=True):
    axes.plot([0, 100], [0, 100], color=style.INK, lw=0.6, label="As promised")
    axes.plot(promised, rows.loc[name, gaps, "DBN"], **DBN)
    axes.plot(promised, rows.loc[name, gaps, "Linear"], **style.look("linear"))
    axes.set(title=f"{name}, {gaps}", xlabel="Promised coverage (%)", ylabel="Actual coverage (%)")
    axes.label_outer()
style.legend(figure)
chapter.figure(figure, "calibration", "Actual against promised coverage. Above the diagonal, intervals are too wide.")

# %%
dbn = means.xs("DBN", level="method")
cover_90, cover_50 = dbn["covered_90%"], dbn["covered_50%"]

# %%
say(f"""
    On the simulated roads the DBN's 90% intervals cover {cover_90[ROADS].min():.1f}% to {cover_90[ROADS].max():.1f}% of
    the hidden values, and the other levels are as true. So are interpolation's, once it is given intervals: what the
    DBN adds there is narrower ones.

    On the gauges neither is calibrated. A river is calm on most days and leaps on a few, and one Gaussian cannot
    describe both. With scattered gaps the DBN's 50% intervals cover {cover_50[GAUGES, "scattered"]:.0f}%, while in
    blackouts its 90% intervals cover only {cover_90[GAUGES, "blackouts"]:.0f}%.
""")

# %% [markdown]
# ### Grades
#
# The paper wants a missing indicator reported as a discrete grade, with the probability that it is right. We cut the
# rutting at 10 and 15 mm, and take each grade's probability from the Gaussian belief.

# %%
CUTS, GRADES = [10, 15], {"Good, under 10 mm": "#009E73", "Fair": "#F0E442", "Poor, 15 mm or more": "#D55E00"}
truth, gappy = examples[ROADS]
span = around_longest_gap(gappy[:, 0], margin=4)
chances = beliefs[ROADS].grades(CUTS)[span, 0]
bottoms, true_grade = chances.cumsum(axis=1) - chances, np.digitize(truth[span, 0], CUTS)

# %%
figure, (axes,) = style.panels(height=2.2)
for grade, (name, colour) in enumerate(GRADES.items()):
    axes.bar(span, chances[:, grade], bottom=bottoms[:, grade], color=colour, label=name)
middles = (bottoms + chances / 2)[np.arange(len(span)), true_grade]
axes.plot(span, middles, "o", mfc="w", mec=style.INK, label="True grade", clip_on=False)
axes.set(title=f"{ROADS}, rutting of section 1", xlabel="Month", ylabel="Probability")
style.legend(figure)
chapter.figure(figure, "grades", "Grade probabilities through the same outage; a dot sits in the true grade's bar.")

# %% [markdown]
# Does the likeliest grade come true as often as its probability says?


# %%
def grade_trial(run, case, model, cuts):
    truth, gappy = case(ROADS, "outages", run)
    hidden = np.isnan(gappy) & [name.startswith("rutting") for name in model.readings]
    chances = clone(model).fit(gappy).infer(gappy).at(hidden).grades(cuts)
    right = chances.argmax(axis=1) == np.digitize(truth[hidden], cuts)
    return [{"stated": chance, "right": hit} for chance, hit in zip(chances.max(axis=1), right, strict=True)]


graded = run_trials(grade_trial, {"run": range(runs)}, case=case, model=models[ROADS], cuts=CUTS)
bands = pd.cut(graded["stated"], [0, 0.6, 0.7, 0.8, 0.9, 1]).rename("probability")
table = graded.groupby(bands).agg(values=("right", "size"), stated=("stated", "mean"), right=("right", "mean"))
chapter.table(table, "grade_reliability", f"{ROADS}: the likeliest grade's mean probability, and the share right.")

# %%
say(f"It does, to within {100 * (table['stated'] - table['right']).abs().max():.1f} percentage points in every band.")

# %% [markdown]
# ### One step ahead
#
# The paper's last equation predicts the next slice from the evidence so far. We fit on the first two thirds of the data
# with scattered gaps, and predict each row of the last third from the gappy rows before it.


# %%
def forecast_trial(network, run, case, models):
    truth, gappy = case(network, "scattered", run)
    split = 2 * len(truth) // 3
    belief = clone(models[network]).fit(gappy[:split]).infer(gappy, evidence="earlier")
    last = pd.DataFrame(gappy).ffill().shift().to_numpy()
    scored, unit = ~np.isnan(truth) & (np.arange(len(truth)) >= split)[:, None], np.nanstd(truth, axis=0)
    errors = [mse((guess / unit)[scored], (truth / unit)[scored]) for guess in (belief.mean, last)]
    return {
        "MSE over the last value's": errors[0] / errors[1],
        "90% interval covers (%)": 100 * belief.at(scored).coverage(truth[scored]),
    }


forecasts = run_trials(forecast_trial, {"network": list(models), "run": range(runs)}, case=case, models=models)
groups = forecasts.drop(columns="run").groupby("network", sort=False)
chapter.table(groups.mean(), "one_step", "One-step forecasts; mean ± SD over runs.", shown=groups.agg(mean_and_spread))

# %% [markdown]
# ## Verdicts
#
# The rule is in [notebook 01](01_data.ipynb). A claim must hold on scattered gaps and on outages. Blackouts are left
# out, since the paper supposes that related indicators are still read. For the gauges, the intervals cover masks on
# this one record.

# %%
CLAIMS = {
    "dbn-error": ("mse", "The DBN's estimates have a lower error than interpolation's"),
    "dbn-calibration": ("calibration_error", "The DBN's intervals are better calibrated than interpolation's"),
    "dbn-interval-score": ("interval_score", "The DBN's 90% intervals score better than interpolation's"),
}


def finding(rows, error):
    by_gaps = {gaps: rows[rows["gaps"] == gaps] for gaps in ("scattered", "outages")}
    return all_of(
        {gaps: judge(log_ratios(same, rival="Linear", proposed="DBN", error=error)) for gaps, same in by_gaps.items()}
    )


claims = chapter.claims(
    claim_row(claim, finding(rows, error), statement=statement, source="Kuhi et al. 2015, conclusions", series=name)
    for claim, (error, statement) in CLAIMS.items()
    for name, rows in results.groupby("network", sort=False)
)

# %%
say(verdict_sentences(claims))

# %% [markdown]
# The replication is partial. The estimates are better, and the intervals are more useful because they are narrower.
# But being probabilistic does not in itself make them more honest than intervals put around a straight line.

# %% [markdown]
# ## Tie-in: beside WDC and the spline
#
# The dissertation's methods fill one column at a time. To see how much of the DBN's lead comes from its neighbours, we
# add a DBN with *no links*, in which each column has a state to itself. We also add one with *two lags*, which goes
# beyond the paper's equations and can follow a rate of change. All meet the same masks as before.


# %%
def fill_trial(network, gaps, run, case, models, seed):
    (truth, gappy), model = case(network, gaps, run), models[network]
    alone = {name: [name] for name in model.readings}
    fills = {
        "DBN, two lags": clone(model).set_params(lags=2).fit(gappy).transform(gappy),
        "DBN, no links": clone(model).set_params(states=alone, readings=alone).fit(gappy).transform(gappy),
        "Spline": np.apply_along_axis(spline, 0, gappy),
        "WDC": np.apply_along_axis(wdc, 0, gappy, seed=rng_for(seed, "fill", network, gaps, run)),
    }
    hidden, unit = np.isnan(gappy) & ~np.isnan(truth), np.nanstd(truth, axis=0)
    return [{"method": name, "mse": mse((fill / unit)[hidden], (truth / unit)[hidden])} for name, fill in fills.items()]


fills = run_trials(fill_trial, grid, case=case, models=models, seed=seed)
chapter.save(fills, "tie_in_runs")

# %%
errors = pd.concat([results, fills]).pivot_table("mse", ["network", "gaps", "run"], "method", sort=False)
ratios = errors.drop(columns="Linear").div(errors["Linear"], axis=0)
tie_in = np.exp(np.log(ratios).groupby(["network", "gaps"], sort=False).mean())
chapter.table(tie_in, "tie_in", f"MSE over linear interpolation's; geometric mean of {runs} runs. Below 1 is better.")

# %%
say(f"""
    Much of the lead comes from the links. In outages on the gauges the DBN has
    {tie_in.loc[(GAUGES, "outages"), "DBN"]:.2f} of linear interpolation's error, but
    {tie_in.loc[(GAUGES, "outages"), "DBN, no links"]:.2f} without links and
    {tie_in.loc[(GAUGES, "blackouts"), "DBN"]:.2f} when the neighbours are out too. On scattered gaps in those smooth
    series the spline, at {tie_in.loc[(GAUGES, "scattered"), "Spline"]:.2f}, is close to the DBN's
    {tie_in.loc[(GAUGES, "scattered"), "DBN"]:.2f} with no neighbours at all, because it follows the slope. A second lag
    lets the DBN do so too, and brings it to {tie_in.loc[(GAUGES, "scattered"), "DBN, two lags"]:.2f}.

    WDC's error is {tie_in["WDC"].min():.2f} to {tie_in["WDC"].max():.2f} times linear interpolation's. The spline
    swings wildly across long gaps in noisy readings.
""")
