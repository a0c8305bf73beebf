# %% [markdown]
# # 14. Which trend estimator copes with uneven noise and outliers?
#
# Kalina, Vidnerová and Tichavský (2021) compare ten estimators of a trend $f$ in $Y_i = f_i + e_i$, where the noise
# $e_i$ is *heteroscedastic*: its variance changes with $i$. They conclude that robust networks win on contaminated
# data, that the Aitken model improves them further, and that the taut string overfits. We redo their four tables over
# repeated draws, and add what synthetic data allow and the tables leave out: the error against the true trend.
#
# **Reconstructed.** Our source is the talk's slides. They give the trends, the estimators' names, the scores and the
# results, but not the sample size, the noise, the contamination, the networks' sizes or the folds. We sized the noise
# and the outliers to match their tables, so agreement in MSE is no evidence. Only the differences between methods are.

# %% tags=["parameters"]
runs = 20
folds = 10
seed = 0
rate = 30  # per cent hidden in the tie-in

# %%
from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import KFold

from gapcast.companions.trends.data import contaminate, draw_trend, trimmed_mse
from gapcast.companions.trends.network import TrendNetwork
from gapcast.companions.trends.taut_string import TautString
from gapcast.imputers.linear import linear
from gapcast.imputers.smoothing_spline import smoothing_spline
from gapcast.imputers.spline import spline
from gapcast.imputers.wdc import wdc
from gapcast.study import masks, paths, rng_for, run_trials, style
from gapcast.study.indices import fill_scores, mse
from gapcast.study.output import Chapter, listing, mean_and_spread, number, say, verdict_sentences
from gapcast.study.series import load_series
from gapcast.study.verdicts import all_of, claim_row, judge

chapter = Chapter("14_trend_estimators")

# %% [markdown]
# ## The estimators
#
# The **taut string** is the slope of the shortest path through a tube around the running sum of $Y$. It minimises
#
# $$\tfrac12 \sum_i (Y_i - f_i)^2 + \sum_i \lambda_i \, |f_{i+1} - f_i|,$$
#
# and the tube's radii $\lambda_i$ are halved wherever the residuals do not yet look like noise. The **L1 taut string**
# has the absolute loss, and looks only at the residuals' signs.
#
# The **MLP** has 4 tanh units and the **RBF** network 10 Gaussian ones. With the squared residuals in rising order,
# each minimises
#
# $$\sum_i w_i \, r_{(i)}^2.$$
#
# The plain network has $w_i = 1$. Least weighted squares (**LWS**) lets $w_i$ fall linearly to zero. Least trimmed
# squares (**LTS**) keeps the smallest 80%. Backward selection (**Back**) drops the worst points in ten rounds until 80%
# are left.
#
# Where $\operatorname{var} e_i = \sigma^2 k_i$ with $k_i$ known, the **Aitken model** divides each residual by
# $\sqrt{k_i}$ before all this, which makes the noise even.

# %%
strings = {"Taut string": TautString(), "L1 taut string": TautString(loss="absolute")}
PREFIXES = {"plain": "", "lws": "LWS-", "lts": "LTS-", "backward": "Back-"}
networks = {
    prefix + network.upper(): TrendNetwork(network=network, loss=loss)
    for network in ("mlp", "rbf")
    for loss, prefix in PREFIXES.items()
}
ROBUST = [name for name in networks if "-" in name]

# %% [markdown]
# ## The data
#
# Dataset A has $f_i = (i - 100)^2 / 200 - 50$ and dataset B has $f_i = i / 5$. We take 200 points and Gaussian noise
# whose standard deviation grows in proportion to $i$. Contamination raises a random 15% of the points by four times
# the noise's overall standard deviation.

# %%
LINES = {"Taut string": "#E69F00", "L1 taut string": "#009E73", "RBF": "#CC79A7", "LTS-RBF": "#0072B2"}
figure, panels = style.panels(4, height=2.6, sharex=True, sharey="row")
for axes, (dataset, data) in zip(panels, product("AB", ["raw", "contaminated"]), strict=True):
    sample = draw_trend(dataset, seed=rng_for(seed, "trend", dataset, 0))
    times, y = sample.times, getattr(sample, data)
    axes.plot(times, y, ".", color=style.GREY, ms=3, label="Reading")
    for name, colour in LINES.items():
        trend = clone((strings | networks)[name]).fit(times, y).predict(times)
        axes.plot(times, trend, color=colour, lw=1 if name in strings else 2, label=name)
    axes.plot(times, sample.trend, "--", color=style.INK, label="True trend")
    axes.set(title=f"Dataset {dataset}, {data}", xlabel="i", ylabel="Y")
    axes.label_outer()
style.legend(figure)
chapter.figure(figure, "examples", "The first draw of each dataset, with four of the ten estimators.")

# %% [markdown]
# ## The experiment
#
# With $h = \lfloor 0.8 n \rfloor$, the slides' two scores are
#
# $$\text{MSE} = \frac1n \sum_{i=1}^n r_i^2, \qquad \text{TMSE} = \frac1h \sum_{i=1}^h r_{(i)}^2.$$
#
# A trial draws a dataset and scores every estimator twice: on the points it was fitted to, and on each point's
# prediction from the other folds. Aitken fits get the true $k_i$ and are scored on $Y$'s own scale, like the rest. The
# true trend is scored too, as a mark of what is attainable.


# %%
def fit_and_cross_validate(estimator, times, y, splits, **known):
    held_out = np.empty(len(y))
    for train, test in splits:
        fitted = clone(estimator).fit(times[train], y[train], **{name: values[train] for name, values in known.items()})
        held_out[test] = fitted.predict(times[test])
    return {"fit": clone(estimator).fit(times, y, **known).predict(times), "cross-validation": held_out}


# %%
def trend_trial(dataset, data, run, power, folds, seed):
    rng = rng_for(seed, "trend", dataset, run)
    sample = draw_trend(dataset, power=power, seed=rng)
    times, y = sample.times, getattr(sample, data)
    splits = list(KFold(folds, shuffle=True, random_state=rng.integers(2**32)).split(times))
    trends = {
        ("standard", name): fit_and_cross_validate(e, times, y, splits) for name, e in (strings | networks).items()
    }
    for name, estimator in networks.items():
        trends["Aitken", name] = fit_and_cross_validate(estimator, times, y, splits, variance=sample.variance)
    trends["known", "True trend"] = dict.fromkeys(["fit", "cross-validation"], sample.trend)
    return [
        {"scored_on": scored_on, "approach": approach, "method": name}
        | {"mse": mse(trend, y), "tmse": trimmed_mse(y - trend), "trend_mse": mse(trend, sample.trend)}
        for (approach, name), both in trends.items()
        for scored_on, trend in both.items()
    ]


grid = {"dataset": ["A", "B"], "data": ["raw", "contaminated"], "run": range(runs)}
results = run_trials(trend_trial, grid, power=2, folds=folds, seed=seed)
chapter.save(results, "runs")

# %% [markdown]
# ## What came out
#
# Each cell has our mean ± standard deviation over the draws, then the published number in brackets. The slides do not
# cross-validate the taut strings; we do, joining the fitted values by straight lines.

# %%
KEYS = ["dataset", "scored_on", "approach", "method", "data"]
published = pd.read_csv(paths.used(paths.ROOT / "data/published/kalina_2021.csv"), index_col=KEYS)
groups = results.groupby(KEYS, sort=False)[["mse", "tmse"]]
summary = groups.mean().join(groups.std().add_suffix("_sd")).join(published.add_suffix("_published"))
theirs = published.map(" [{:.1f}]".format).reindex(summary.index, fill_value="")
cells = (groups.agg(mean_and_spread) + theirs).rename(columns=str.upper)


def show_table(dataset, scored_on, caption):
    table, text = (t.xs(dataset).xs(scored_on) for t in (summary, cells))
    wide = pd.concat({data: text.xs(data, level="data") for data in grid["data"]}, axis=1)
    if scored_on == "fit":
        table, wide = (t.drop(index="Aitken", level="approach") for t in (table, wide))
    chapter.table(
        table, f"{dataset.lower()}_{scored_on.replace('-', '_')}", f"Dataset {dataset}: {caption}", shown=wide
    )


# %%
for dataset in grid["dataset"]:
    show_table(dataset, "fit", f"errors on the fitted points, over {runs} draws.")
    show_table(dataset, "cross-validation", f"errors in {folds}-fold cross-validation, over {runs} draws.")

# %% [markdown]
# The first two claims rest on one column of those tables: the cross-validated TMSE on contaminated data.

# %%
APPROACHES = {"standard": (-0.15, "#0072B2", "o"), "Aitken": (0.15, "#D55E00", "s")}
TICKS = [20, 30, 50, 100, 200, 500]
column = summary.xs("cross-validation", level="scored_on").xs("contaminated", level="data").sort_index()
figure, panels = style.panels(2, sharey=True)
for axes, dataset in zip(panels, grid["dataset"], strict=True):
    for approach, (shift, colour, marker) in APPROACHES.items():
        rows, places = column.loc[dataset, approach].loc[list(networks)], np.arange(len(networks)) + shift
        axes.errorbar(rows["tmse"], places, xerr=rows["tmse_sd"], fmt=marker, color=colour, label=f"Ours, {approach}")
        axes.plot(rows["tmse_published"], places, marker, color=colour, mfc="w", label=f"Published, {approach}")
    axes.axvline(column.loc[(dataset, "known", "True trend"), "tmse"], color=style.INK, ls="--", label="True trend")
    axes.set(title=f"Dataset {dataset}", xlabel="TMSE, log scale", xscale="log", xlim=(20, 550), ylim=(7.6, -0.6))
    axes.set(xticks=TICKS, xticklabels=TICKS, yticks=range(len(networks)), yticklabels=list(networks))
    axes.minorticks_off()
style.legend(figure)
chapter.figure(figure, "contaminated_tmse", "Cross-validated TMSE on contaminated data; ours are mean ± SD over draws.")

# %%
on_a = column.loc["A"]
standard, aitken = (on_a.loc[approach].loc[ROBUST] for approach in APPROACHES)


def spread(values):
    return f"{number(values.min())} to {number(values.max())}"


# %%
say(f"""
    Robustness pays, as published. On dataset A the plain networks score
    {spread(on_a.loc["standard", "tmse"][["MLP", "RBF"]])} and the robust ones {spread(standard["tmse"])}. The true
    trend itself scores {on_a.loc[("known", "True trend"), "tmse"]:.1f}, which leaves the Aitken model almost nothing to
    gain. With it the robust networks score {spread(aitken["tmse"])} here, against the published
    {spread(aitken["tmse_published"])}. On our data, a trend that has not seen the scored points cannot be expected to
    come near those figures. The slides' outliers, or the scale on which they scored, may differ from ours.

    The Aitken model makes the plain networks worse. It trusts the early, quiet points most, and so trusts the outliers
    among them most of all. How much worse depends on how stiff the network is, which is our choice.
""")

# %% [markdown]
# ### Against the true trend
#
# MSE and TMSE measure the distance to the noisy readings, and most of that is the noise itself. The distance to the
# true trend is what a trend estimator is for. It is skewed over draws, so we give its geometric mean.

# %%
fits = results.query("scored_on == 'fit' and approach != 'known'")
logs = fits.assign(trend_mse=np.log(fits["trend_mse"]))
to_trend = np.exp(logs.pivot_table("trend_mse", ["approach", "method"], ["dataset", "data"], sort=False))
to_trend.columns = [f"{dataset}, {data}" for dataset, data in to_trend.columns]
chapter.table(to_trend, "true_trend", f"MSE against the true trend; geometric mean of {runs} draws.")

# %%
raw_a, spoilt_a = to_trend["A, raw"], to_trend["A, contaminated"]

# %%
say(f"""
    This reverses the first impression. The taut string has the lowest fitted MSE, yet on raw dataset A it is
    {raw_a["standard", "Taut string"]:.1f} from the trend, against the plain RBF network's
    {raw_a["standard", "RBF"]:.1f}. It assumes one noise level, so where the noise is larger it chases single points.
    Our L1 string errs the other way, with steps too coarse for a slope. In the slides it has the lowest MSE of all,
    which we do not reproduce.

    Robustness has a price on raw data, where LTS-RBF is at {raw_a["standard", "LTS-RBF"]:.1f}, and a far larger return
    on contaminated data: {spoilt_a["standard", "LTS-RBF"]:.1f} against {spoilt_a["standard", "RBF"]:.1f}. The Aitken
    model does help here in a way that TMSE hides. It brings the robust networks closer to the trend on raw data, and
    LTS on contaminated data too ({spoilt_a["Aitken", "LTS-RBF"]:.1f}), but not LWS, which leaves outliers some weight.
""")

# %% [markdown]
# ## Verdicts
#
# The rule is in [notebook 01](01_data.ipynb), and each claim must hold in all its parts. Each of the six robust
# networks must beat its plain network, and must do better with the Aitken model than without. The slides do not define
# overfitting. We call it so when the ratio of cross-validated to fitted MSE is higher than for both plain networks,
# on raw and on contaminated data.


# %%
def findings(rows):
    logs = np.log(rows.pivot(index="run", columns=["data", "scored_on", "approach", "method"], values=["mse", "tmse"]))
    logs = logs.sort_index(axis=1)
    tmse = logs["tmse", "contaminated", "cross-validation"]
    optimism = {
        data: (logs["mse", data, "cross-validation"] - logs["mse", data, "fit"])["standard"] for data in grid["data"]
    }
    effects = {
        "trend-robust-wins": {name: tmse["standard", name[-3:]] - tmse["standard", name] for name in ROBUST},
        "trend-aitken-improves": {name: tmse["standard", name] - tmse["Aitken", name] for name in ROBUST},
    }
    for claim, string in zip(["trend-string-overfits", "trend-l1-string-overfits"], strings, strict=True):
        effects[claim] = {
            f"{name}, {data}": gap[string] - gap[name] for data, gap in optimism.items() for name in ("MLP", "RBF")
        }
    return {claim: all_of({part: judge(e) for part, e in parts.items()}) for claim, parts in effects.items()}


# %%
STATEMENTS = {
    "trend-robust-wins": "On contaminated data the robust networks have the lower cross-validated TMSE",
    "trend-aitken-improves": "The Aitken model improves the robust networks further",
    "trend-string-overfits": "The taut string overfits",
    "trend-l1-string-overfits": "The L1 taut string overfits",
}


def claim_rows(results):
    found = {f"Dataset {dataset} (synthetic)": findings(rows) for dataset, rows in results.groupby("dataset")}
    return [
        claim_row(claim, found[name][claim], statement=statement, source="Kalina et al. 2021, conclusion", series=name)
        for claim, statement in STATEMENTS.items()
        for name in found
    ]


claims = chapter.claims(claim_rows(results))

# %%
say(verdict_sentences(claims))

# %% [markdown]
# The replication is partial: robustness wins and the taut string overfits, but the Aitken model brings no further gain
# in TMSE. (A claim of several parts fails only after Holm's correction, so a worst part just below zero can leave it
# inconclusive.) The slides do not say whether their remark on overfitting covers the L1 string, so it has its own rows.

# %% [markdown]
# ### Another reading of the noise
#
# The slides' tables fit about as well with a *variance* that grows in proportion to $i$. That makes the noise less
# uneven, and the Aitken weights less extreme. Do the verdicts depend on our choice?

# %%
other = pd.DataFrame(claim_rows(run_trials(trend_trial, grid, power=1, folds=folds, seed=seed)))
table = other[["claim", "series", "effect", "low", "high", "verdict", "part"]]
chapter.table(table, "other_noise", "The same claims when the variance, not the deviation, is proportional to i.")

# %%
changed = other[other["verdict"] != claims["verdict"]]
changes = listing(f"`{row.claim}` becomes {row.verdict} on {row.series}" for row in changed.itertuples())

# %%
say(f"Of the {len(other)} verdicts, {len(other) - len(changed)} stand. Changed: {changes}.")

# %% [markdown]
# ## Tie-in: a trend as the fill of a contaminated series
#
# The dissertation's fills trust every reading. Here we contaminate a series, hide values at random, and score each
# fill against what the hidden values were *before* contamination. Beside the two datasets we use a year of air
# temperature, a different one in each run, with outliers of four times the year's standard deviation. The same
# year without outliers shows what a smooth trend gives up.

# %%
((title, temperature),) = load_series(["air-temperature"]).items()
CASES = {
    "Dataset A, contaminated": ("A", True),
    "Dataset B, contaminated": ("B", True),
    f"{title}, contaminated": (temperature.values, True),
    f"{title}, clean": (temperature.values, False),
}
IMPUTERS = {"Linear": linear, "Spline": spline, "Smoothing spline": smoothing_spline, "WDC": wdc}


def clean_and_spoilt(source, rng):
    if isinstance(source, str):
        sample = draw_trend(source, seed=rng)
        return sample.raw, sample.contaminated
    year = source[rng.integers(len(source) - 365) :][:365]
    return year, contaminate(year, year.std(), seed=rng)


# %%
def fill_trial(series, run, rate, seed):
    (source, has_outliers), rng = series, rng_for(seed, "tie-in", run)
    clean, spoilt = clean_and_spoilt(source, rng)
    gappy, times = masks.scattered(spoilt if has_outliers else clean, rate, rng), np.arange(len(clean))
    fills = {name: impute(gappy, seed=rng) for name, impute in IMPUTERS.items()}
    fills |= {name: clone(e).fit(times, gappy).predict(times) for name, e in (strings | networks).items()}
    return [{"method": name, "mse": fill_scores(fill, gappy, clean)["mse"]} for name, fill in fills.items()]


fills = run_trials(fill_trial, {"series": CASES, "run": range(runs)}, rate=rate, seed=seed)
chapter.save(fills, "tie_in_runs")
logs = fills.assign(mse=np.log(fills["mse"])).pivot_table("mse", "method", "series", sort=False)
tie_in = np.exp(logs - logs.loc["Linear"]).drop(index="Linear")
caption = f"MSE over linear interpolation's with {rate}% hidden; geometric mean of {runs} runs. Below 1 is better."
chapter.table(tie_in, "tie_in", caption)

# %%
spoilt_year, clean_year = (tie_in[f"{title}, {state}"] for state in ("contaminated", "clean"))

# %%
say(f"""
    With outliers about, a robust trend is much the better fill. On the contaminated year the robust networks have
    {spread(spoilt_year[ROBUST])} of linear interpolation's error. The smoothing spline, which averages the outliers in,
    has {number(spoilt_year["Smoothing spline"])}. WDC and the spline pass them on, at {number(spoilt_year["WDC"])} and
    {number(spoilt_year["Spline"])}. On the clean year the same networks have {spread(clean_year[ROBUST])}, because a
    smooth trend knows the season but not the week's weather.
""")
