# %% [markdown]
# # 13. Is a probabilistic fill more trustworthy than interpolation?
#
# [Kuhi, Kõrbe Kaare and Koppel (2015)](../docs/references.md#kuhi2015) propose a *dynamic Bayesian network* (DBN) for
# the missing performance indicators of a road network. Experts draw which indicator depends on which, the data tell how
# strongly, and each missing value comes back as a distribution. They conclude that such estimates are more trustworthy
# than those of traditional methods.
#
# **Reconstructed.** The paper has no experiment and no data, so both are ours. Its traditional methods give no
# intervals, so we count its one claim as a claim of smaller error. Whether its intervals can be trusted too is our own
# further question. We drew that line after seeing the results.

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
from matplotlib.ticker import LogLocator
from sklearn.base import clone

from gapcast.companions.bayesian_networks.belief import LEVELS, Belief, interpolation_belief
from gapcast.companions.bayesian_networks.network import DynamicBayesianNetwork
from gapcast.companions.bayesian_networks.roads import road_graph, simulate_roads
from gapcast.gaps import find_runs
from gapcast.imputers.spline import spline
from gapcast.imputers.wdc import wdc
from gapcast.study import charts, masks, paths, rng_for, run_trials, style
from gapcast.study.indices import mse
from gapcast.study.output import Chapter, listing, mean_and_spread, number, say, verdict_sentences
from gapcast.study.verdicts import Control, all_of, claim_row, judge, log_ratios

chapter = Chapter("13_dynamic_bayesian_networks")

# %% [markdown]
# ## The method
#
# Hidden *states* $X_t$ evolve linearly, and the *readings* $Y_t$ reflect them with Gaussian noise:
#
# $$X_t = A X_{t-1} + w_t, \qquad Y_t = C X_t + d + v_t.$$
#
# The graph says which entries of $A$ and $C$ are zero. The noises $w_t$ and $v_t$ have the covariance $Q$ and the
# variances $r_k$. The offset $d$ is our addition, as is the rule that linked states may be disturbed together.
#
# 1. **Filter.** Carry the state's mean $m$ and covariance $P$ forward a step: $m \leftarrow A m$ and
#    $P \leftarrow A P A^\top + Q$. Then take in each reading $y_k$ that is present, with $c$ its row of $C$:
#
#    $$F = c^\top P c + r_k, \qquad m \leftarrow m + \frac{P c}{F} (y_k - d_k - c^\top m), \qquad
#    P \leftarrow P - \frac{P c c^\top P}{F}.$$
#
#    This is the Kalman filter ([Kalman 1960](../docs/references.md#kalman1960);
#    [source](../src/gapcast/companions/bayesian_networks/indicator_smoother.py)). A missing reading is skipped.
# 2. **Smooth.** A pass backwards corrects each $m$ and $P$ for the readings that came later.
# 3. **Refit.** Regress each state on its parents' last values, and each reading on its states, using the smoothed means
#    and covariances in place of the unseen states. The residuals give $Q$ and $r_k$.
# 4. Repeat until the likelihood stops rising. This alternation is *expectation-maximisation* (EM;
#    [Shumway and Stoffer 1982](../docs/references.md#shumway1982);
#    [source](../src/gapcast/companions/bayesian_networks/em.py)).
#
# A missing reading is then Gaussian, with the mean $c^\top m + d_k$ and the variance $c^\top P c + r_k$
# ([source](../src/gapcast/companions/bayesian_networks/network.py)).
# [The manual](../docs/companions-networks-trends.md) shows how to fill a network of your own.
#
# ## Two networks
#
# The first is **simulated**, after the paper's example
# ([source](../src/gapcast/companions/bayesian_networks/roads.py)). Four road sections form two similar pairs. A
# section's rutting carries on 0.8 of its own last value and 0.15 of its partner's, and shows in three noisy readings:
# the measured rutting, a comfort index and a safety index. The model is exactly right here, so this is the method at
# its best.

# %%
ROADS, GAUGES = "Roads (simulated)", "River gauges"
roads = road_graph()

# %% [markdown]
# The second is real: daily water levels at four U.S. Geological Survey gauges, which move as two pairs. Each gauge
# reads its own state, and a state depends on its own last value and its partner's. Floods are far from Gaussian, so
# here the model is wrong.

# %%
gauges = pd.read_csv(paths.raw("gauge_network_daily.csv"), index_col="date").tail(days)
a, b, c, d = gauges.columns
partners = {a: [a, b], b: [a, b], c: [c, d], d: [c, d]}
own_state = {gauge: [gauge] for gauge in gauges.columns}
graphs = {ROADS: roads, GAUGES: (partners, own_state)}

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


def example(network, case, models):
    truth, gappy = case(network, "outages", 0)
    belief = clone(models[network]).fit(gappy).infer(gappy)
    return {"truth": truth, "gappy": gappy, **belief._asdict(), "line": interpolation_belief(gappy).mean}


examples = run_trials(example, {"network": list(models)}, case=case, models=models).set_index("network")

# %%
DBN = {"label": "DBN", "color": "#332288", "marker": "D"}
UNITS = {ROADS: ("Month", "Rutting of section 1 (mm)"), GAUGES: ("Day", "Height at 02228500 (ft)")}
figure, panels = style.panels(2)
for axes, (name, truth, gappy, mean, std, line) in zip(panels, examples.itertuples(), strict=True):
    span = around_longest_gap(gappy[:, 0])
    charts.fills_in_time(axes, truth[:, 0], gappy[:, 0], {}, span)
    lower, upper = Belief(mean, std).interval(0.9)
    axes.fill_between(span, lower[span, 0], upper[span, 0], color=DBN["color"], alpha=0.15, lw=0, label="90% interval")
    axes.plot(span, mean[span, 0], color=DBN["color"], label="DBN")
    axes.plot(span, line[span, 0], "--", color=style.colour("linear"), label="Linear")
    axes.set(title=name, xlabel=UNITS[name][0], ylabel=UNITS[name][1])
style.legend(figure)
chapter.figure(figure, "outage", "One outage in each network. The DBN sees the other columns; the line does not.")

# %% [markdown]
# ## The experiment
#
# Every DBN is fitted by EM to the gappy data alone. Its rival is linear interpolation, which has no intervals of its
# own. We give it fair ones: the error that the column's own differences at the same distances imply. The **control**
# takes the paper's idea out: it is a DBN with *no links*, in which each column has a state to itself.
#
# Each column is scored in units of its standard deviation, first by the mean squared error (MSE) of its fills. The
# *calibration error* is the mean distance between promised and actual coverage over the 10% to 90% intervals. The
# *interval score* of the 90% interval is its width plus 20 times any miss, so it rewards intervals that are both honest
# and narrow ([Gneiting and Raftery 2007](../docs/references.md#gneiting2007);
# [source](../src/gapcast/companions/bayesian_networks/belief.py)).


# %%
def scores(belief, truth, gappy):
    hidden = np.isnan(gappy) & ~np.isnan(truth)
    unit = np.nanstd(truth, axis=0)
    belief = Belief(belief.mean / unit, belief.std / unit).at(hidden)
    truth = (truth / unit)[hidden]
    return {
        "mse": mse(belief.mean, truth),
        "calibration_error": belief.calibration_error(truth),
        "interval_score": belief.interval_score(truth),
    } | {f"covered_{level:.0%}": 100 * belief.coverage(truth, level) for level in LEVELS}


# %%
UNLINKED = "DBN, no links"


def belief_trial(network, gaps, run, case, models):
    truth, gappy = case(network, gaps, run)
    model = models[network]
    alone = {name: [name] for name in model.readings}
    beliefs = {
        "DBN": clone(model).fit(gappy).infer(gappy),
        UNLINKED: clone(model).set_params(states=alone, readings=alone).fit(gappy).infer(gappy),
        "Linear": interpolation_belief(gappy),
    }
    return [{"method": method} | scores(belief, truth, gappy) for method, belief in beliefs.items()]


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
misses = means[list(SHOWN)].assign(**{"covered_90%": (means["covered_90%"] - 90).abs()})
stars = np.where(misses == misses.groupby(["network", "gaps"]).transform("min"), " ★", "")
shown = (groups[list(SHOWN)].agg(mean_and_spread) + stars).rename(columns=SHOWN).rename_axis(index=str.capitalize)
caption = f"Scores on the {rate}% of values hidden; mean ± standard deviation of {runs} runs. ★ marks the best mean."
chapter.table(means, "scores", caption, shown=shown)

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
def coverage_in_words(name):
    spans = {
        method: [f"{rows[level].min():.1f}% to {rows[level].max():.1f}%" for level in ("covered_50%", "covered_90%")]
        for method, rows in means.loc[name].groupby("method")
    }
    return (
        f"**{name}.** Over the three kinds of gap, the DBN's 50% intervals hold {spans['DBN'][0]} of the hidden values "
        f"and its 90% intervals {spans['DBN'][1]}. Interpolation's hold {listing(spans['Linear'])}."
    )


# %%
say("\n\n".join(map(coverage_in_words, models)))

# %% [markdown]
# All these methods give Gaussian intervals that are as wide in a calm spell as in a flood. A river is calm on most days
# and leaps on a few, and one Gaussian cannot describe both.

# %% [markdown]
# ### Grades
#
# The paper wants a missing indicator reported as a discrete grade, with the probability that it is right. We cut the
# rutting at 10 and 15 mm, and take each grade's probability from the Gaussian belief.

# %%
CUTS = [10, 15]
GRADES = {"Good, under 10 mm": "#009E73", "Fair": "#F0E442", "Poor, 15 mm or more": "#D55E00"}
truth, gappy, mean, std, _ = examples.loc[ROADS]
belief = Belief(mean, std)
span = around_longest_gap(gappy[:, 0], margin=4)
chances = belief.grades(CUTS)[span, 0]
bottoms = chances.cumsum(axis=1) - chances
true_grade = np.digitize(truth[span, 0], CUTS)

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
table = graded.groupby(bands, observed=True).agg(
    values=("right", "size"), stated=("stated", "mean"), right=("right", "mean")
)
shown = table.set_axis(["Hidden values", "Mean stated probability", "Share right"], axis=1)
shown = shown.rename(index=lambda band: f"{band.left:g} to {band.right:g}").rename_axis("Stated probability")
chapter.table(table, "grade_reliability", f"{ROADS}: how often the likeliest grade is the true one.", shown=shown)

# %%
say(f"The two differ by at most {100 * (table['stated'] - table['right']).abs().max():.1f} percentage points.")

# %% [markdown]
# ### One step ahead
#
# The paper's last equation predicts the next slice from the evidence so far. We fit on the first two thirds of the data
# with scattered gaps, and predict each row of the last third from the gappy rows before it.


# %%
def scaled_mse(guess, truth, scored):
    unit = np.nanstd(truth, axis=0)
    return mse((guess / unit)[scored], (truth / unit)[scored])


def forecast_trial(network, run, case, models):
    truth, gappy = case(network, "scattered", run)
    split = 2 * len(truth) // 3
    belief = clone(models[network]).fit(gappy[:split]).infer(gappy, evidence="earlier")
    last = pd.DataFrame(gappy).ffill().shift().to_numpy()
    scored = ~np.isnan(truth)
    scored[:split] = False
    return {
        "MSE over the last value's": scaled_mse(belief.mean, truth, scored) / scaled_mse(last, truth, scored),
        "90% interval covers (%)": 100 * belief.at(scored).coverage(truth[scored]),
    }


forecasts = run_trials(forecast_trial, {"network": list(models), "run": range(runs)}, case=case, models=models)
groups = forecasts.drop(columns="run").groupby("network", sort=False)
caption = "The DBN's one-step forecasts; mean ± standard deviation over runs. A ratio below 1 beats the last value."
chapter.table(groups.mean(), "one_step", caption, shown=groups.agg(mean_and_spread).rename_axis("Network"))

# %% [markdown]
# ## Verdicts
#
# The rule is in [notebook 01](01_data.ipynb). A claim must hold on scattered gaps and on outages. Blackouts are left
# out, since the paper supposes that related indicators are still read. For the gauges, the intervals cover masks on
# this one record. The paper gives its model as equations, so there is one reading only. The control is also judged in
# the DBN's place: where it beats straight lines too, that win needs no graph.

# %%
CLAIMS = {
    "dbn-error": ("mse", "A Bayesian network of related series fills gaps more accurately than straight lines"),
    "dbn-calibration": ("calibration_error", "A Bayesian network's error bars are more honest than a straight line's"),
    "dbn-interval-score": (
        "interval_score",
        "A Bayesian network's error bars beat a line's on width and misses together",
    ),
}
SOURCE = "Kuhi et al. 2015, conclusions"


# %%
def finding(rows, error, proposed, rival):
    parts = {}
    for gaps in ("scattered", "outages"):
        parts[gaps] = judge(log_ratios(rows[rows["gaps"] == gaps], rival=rival, proposed=proposed, error=error))
    return all_of(parts)


def claim_on(claim, network):
    error, statement = CLAIMS[claim]
    compared = partial(finding, results[results["network"] == network], error)
    control = Control("the same network with no links", compared("DBN", UNLINKED), compared(UNLINKED, "Linear"))
    about = {"statement": statement, "source": SOURCE, "series": network, "claimed": error == "mse"}
    return claim_row(claim, compared("DBN", "Linear"), control=control, **about)


claims = chapter.claims([claim_on(claim, network) for claim in CLAIMS for network in models])

# %% [markdown]
# ## Tie-in: beside WDC and the spline
#
# The dissertation's methods fill one column at a time: the spline of [notebook 02](02_fill_in_methods.ipynb) by a
# curve, and varied window clustering (WDC) of [notebook 05](05_wdc_imputation.ipynb) by copying from similar windows.
# We also add a DBN with *two lags*, which goes beyond the paper's equations and can follow a rate of change. All meet
# the same masks as before.


# %%
def fill_trial(network, gaps, run, case, models, seed):
    truth, gappy = case(network, gaps, run)
    fills = {
        "DBN, two lags": clone(models[network]).set_params(lags=2).fit(gappy).transform(gappy),
        "Spline": np.apply_along_axis(spline, 0, gappy),
        "WDC": np.apply_along_axis(wdc, 0, gappy, seed=rng_for(seed, "fill", network, gaps, run)),
    }
    hidden = np.isnan(gappy) & ~np.isnan(truth)
    return [{"method": name, "mse": scaled_mse(fill, truth, hidden)} for name, fill in fills.items()]


fills = run_trials(fill_trial, grid, case=case, models=models, seed=seed)
chapter.save(fills, "tie_in_runs")

# %%
errors = pd.concat([results, fills]).pivot_table("mse", ["network", "gaps", "run"], "method", sort=False)
ratios = errors.drop(columns="Linear").div(errors["Linear"], axis=0)
tie_in = np.exp(np.log(ratios).groupby(["network", "gaps"], sort=False).mean())
shown = tie_in.map(number) + np.where(tie_in.eq(tie_in.min(axis=1), axis=0), " ★", "")
caption = f"MSE over linear interpolation's; geometric mean of {runs} runs. Below 1 beats it, and ★ marks the least."
chapter.table(tie_in, "tie_in", caption, shown=shown.rename_axis(index=["Network", "Gaps"], columns=None))

# %%
figure, panels = style.panels(6, columns=3, height=1.6, sharex=True, sharey=True)
for axes, ((name, gaps), rows) in zip(panels, ratios.groupby(["network", "gaps"], sort=False), strict=True):
    for place, method in enumerate(rows):
        axes.plot(rows[method], np.full(len(rows), place), "|", color=style.GREY, label="One run")
    axes.plot(tie_in.loc[name, gaps], range(rows.shape[1]), "D", color=DBN["color"], label="Geometric mean")
    axes.axvline(1, color=style.INK, ls="--", lw=0.8, label="Linear interpolation")
    axes.set(title=f"{name}, {gaps}", xscale="log", xlabel="MSE / linear interpolation's", ylim=(4.5, -0.5))
    axes.set_yticks(range(rows.shape[1]), rows.columns)
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter="")
    axes.label_outer()
style.legend(figure)
chapter.figure(figure, "tie_in", "Each fill against linear interpolation on the same mask. Further left is better.")

# %%
on_gauges = tie_in.loc[GAUGES]
winners = tie_in.idxmin(axis=1).value_counts()

# %%
say(f"""
    In outages on the gauges the DBN has {on_gauges.loc["outages", "DBN"]:.2f} of linear interpolation's error. Without
    its links it has {on_gauges.loc["outages", UNLINKED]:.2f}, and when the neighbours are out too,
    {on_gauges.loc["blackouts", "DBN"]:.2f}. On scattered gaps there it has {on_gauges.loc["scattered", "DBN"]:.2f}. The
    spline, which follows the slope and has no neighbours, has {on_gauges.loc["scattered", "Spline"]:.2f}, and the DBN
    with two lags, which can use both, {on_gauges.loc["scattered", "DBN, two lags"]:.2f}.

    Over the {len(tie_in)} cases, WDC's ratio runs from {tie_in["WDC"].min():.2f} to {tie_in["WDC"].max():.2f} and the
    spline's from {tie_in["Spline"].min():.2f} to {tie_in["Spline"].max():.2f}. The least ratio is that of
    {listing(f"*{method}* in {count}" for method, count in winners.items())}.
""")

# %% [markdown]
# ## Summary
#
# The first claim is the paper's, in an experiment of our design. The other two are our questions.

# %%
say(verdict_sentences(claims))
