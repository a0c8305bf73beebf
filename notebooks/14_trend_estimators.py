# %% [markdown]
# # 14. Which trend estimator copes with uneven noise and outliers?
#
# [Kalina, Vidnerová and Tichavský (2021)](../docs/references.md#kalina2021) compare ten estimators of a trend $f$ in
# $Y_i = f_i + e_i$, where the noise $e_i$ is *heteroscedastic*: its variance changes with $i$. They conclude that
# robust networks win on contaminated data, that the Aitken model improves them further, and that the taut string
# overfits. We redo their four tables over repeated draws, and add what synthetic data allow and the tables leave out:
# the error against the true trend.
#
# **Reconstructed.** Our source is the talk's slides. They give the trends, the estimators' names, the scores and the
# results, but not the sample size, the noise, the contamination, the networks' sizes or the folds. We sized the noise
# and the outliers to match their tables, so agreement in mean squared error (MSE) is no evidence. Only the differences
# between methods are.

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
from gapcast.companions.trends.taut_string import TautString, sign_tested_string
from gapcast.imputers.linear import linear
from gapcast.imputers.smoothing_spline import smoothing_spline
from gapcast.imputers.spline import spline
from gapcast.imputers.wdc import wdc
from gapcast.study import masks, paths, rng_for, run_trials, style
from gapcast.study.indices import fill_scores, mse
from gapcast.study.output import Chapter, listing, mean_and_spread, number, say, verdict_sentences
from gapcast.study.series import load_series
from gapcast.study.verdicts import NO_CONTROL, REPLICATED, Control, all_of, claim_row, judge, no_room

chapter = Chapter("14_trend_estimators")

# %% [markdown]
# ## The estimators
#
# The **taut string** ([Davies and Kovac 2001](../docs/references.md#davies2001);
# [source](../src/gapcast/companions/trends/taut_string.py)) is the slope of the shortest path through a tube around the
# running sum of $Y$. It minimises
#
# $$\tfrac12 \sum_i (Y_i - f_i)^2 + \sum_i \lambda_i \, |f_{i+1} - f_i|,$$
#
# so $f$ is made of steps, and a radius $\lambda_i$ is the price of a step at $i$. The string tunes itself:
#
# 1. Start with wide radii, and fit.
# 2. Cut the series into blocks of 1, 2, 4, ... points. A block $I$ fails if its residuals sum to more than noise would,
#    $\sigma \sqrt{2.3 \, |I| \ln n}$ either way. One $\sigma$ serves all, from the median spread of $Y$'s differences.
# 3. Halve the radii in every block that fails, refit, and repeat until none does.
#
# The **L1 taut string** ([Dümbgen and Kovac 2009](../docs/references.md#dumbgen2009)) minimises $\sum_i |Y_i - f_i|$ in
# place of the squares. Its blocks fail when more residuals have one sign than a fair coin would give, so the size of an
# outlier does not matter to it.
#
# The other eight estimators are small neural networks with time as their one input
# ([source](../src/gapcast/companions/trends/small_networks.py)). The multilayer perceptron (**MLP**) is a sum of 4
# S-shaped curves, $f_i = b + \sum_j v_j \tanh(a_j i + c_j)$. The radial basis function (**RBF**) network is a weighted
# sum of 10 evenly spaced Gaussian bumps. With the squared residuals in rising order, each minimises
#
# $$\sum_i w_i \, r_{(i)}^2.$$
#
# The plain network has $w_i = 1$. Least weighted squares (**LWS**) lets $w_i$ fall linearly to zero. Least trimmed
# squares (**LTS**) keeps the smallest 80%. Backward selection (**Back**) drops the worst points in ten rounds until 80%
# are left. LWS and LTS are fitted by turns: rank the residuals, refit with the weights of those ranks, and repeat until
# the ranks stand. These six are the *robust* networks ([source](../src/gapcast/companions/trends/network.py)).
#
# Where $\operatorname{var} e_i = \sigma^2 k_i$ with $k_i$ known, the **Aitken model** divides each residual by
# $\sqrt{k_i}$ before all this, which makes the noise even. [The manual](../docs/companions-networks-trends.md) shows
# how to fit a trend of your own.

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
# whose standard deviation grows in proportion to $i$. Contamination raises a random 15% of the points by four times the
# noise's overall standard deviation ([source](../src/gapcast/companions/trends/data.py)).

# %%
LINES = {"Taut string": "#E69F00", "L1 taut string": "#009E73", "RBF": "#CC79A7", "LTS-RBF": "#0072B2"}
CONDITIONS = {"dataset": ["A", "B"], "data": ["raw", "contaminated"]}


def example(dataset, data, estimators, seed):
    sample = draw_trend(dataset, seed=rng_for(seed, "trend", dataset, 0))
    times, y = sample.times, getattr(sample, data)
    fits = {name: clone(estimator).fit(times, y).predict(times) for name, estimator in estimators.items()}
    return {"times": times, "y": y, "truth": sample.trend, "fits": fits}


examples = run_trials(example, CONDITIONS, estimators={name: (strings | networks)[name] for name in LINES}, seed=seed)

# %%
figure, panels = style.panels(4, height=2.6, sharex=True, sharey="row")
for axes, (dataset, data, times, y, truth, fits) in zip(panels, examples.itertuples(index=False), strict=True):
    axes.plot(times, y, ".", color=style.GREY, ms=3, label="Reading")
    for name, trend in fits.items():
        axes.plot(times, trend, color=LINES[name], lw=1 if name in strings else 2, label=name)
    axes.plot(times, truth, "--", color=style.INK, label="True trend")
    axes.set(title=f"Dataset {dataset}, {data}", xlabel="i", ylabel="Y")
    axes.label_outer()
style.legend(figure)
chapter.figure(figure, "examples", "The first draw of each dataset, with four of the ten estimators.")

# %% [markdown]
# ## The experiment
#
# With $h = \lfloor 0.8 n \rfloor$, the slides' two scores are the mean squared error and its trimmed form,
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
        known_there = {name: values[train] for name, values in known.items()}
        fitted = clone(estimator).fit(times[train], y[train], **known_there)
        held_out[test] = fitted.predict(times[test])
    return {"fit": clone(estimator).fit(times, y, **known).predict(times), "cross-validation": held_out}


# %%
def trend_trial(dataset, data, run, power, standard, aitken, folds, seed):
    rng = rng_for(seed, "trend", dataset, run)
    sample = draw_trend(dataset, power=power, seed=rng)
    times, y = sample.times, getattr(sample, data)
    splits = list(KFold(folds, shuffle=True, random_state=rng.integers(2**32)).split(times))
    trends = {("standard", name): fit_and_cross_validate(e, times, y, splits) for name, e in standard.items()}
    for name, estimator in aitken.items():
        trends["Aitken", name] = fit_and_cross_validate(estimator, times, y, splits, variance=sample.variance)
    trends["known", "True trend"] = dict.fromkeys(["fit", "cross-validation"], sample.trend)
    return [
        {"scored_on": scored_on, "approach": approach, "method": name}
        | {"mse": mse(trend, y), "tmse": trimmed_mse(y - trend), "trend_mse": mse(trend, sample.trend)}
        for (approach, name), both in trends.items()
        for scored_on, trend in both.items()
    ]


grid = CONDITIONS | {"run": range(runs)}
design = {"folds": folds, "seed": seed}
results = run_trials(trend_trial, grid, power=2, standard=strings | networks, aitken=networks, **design)
chapter.save(results, "runs")

# %% [markdown]
# ## What came out
#
# Each cell has our mean ± standard deviation over the draws, then the published number in brackets. The slides do not
# cross-validate the taut strings; we do, joining the fitted values by straight lines. ★ marks our least mean in each
# column, leaving the true trend aside.

# %%
KEYS = ["dataset", "scored_on", "approach", "method", "data"]
published = pd.read_csv(paths.used(paths.ROOT / "data/published/kalina_2021.csv"), index_col=KEYS)
groups = results.groupby(KEYS, sort=False)[["mse", "tmse"]]
summary = groups.mean().join(groups.std().add_suffix("_sd")).join(published.add_suffix("_published"))
theirs = published.map(" [{:.1f}]".format).reindex(summary.index, fill_value="")
rivals = groups.mean().query("approach != 'known' and (approach == 'standard' or scored_on != 'fit')")
least = (rivals == rivals.groupby(["dataset", "scored_on", "data"]).transform("min")).reindex(summary.index)
cells = (groups.agg(mean_and_spread) + theirs + np.where(least.eq(True), " ★", "")).rename(columns=str.upper)


def show_table(dataset, scored_on, caption):
    table = summary.xs(dataset).xs(scored_on)
    text = cells.xs(dataset).xs(scored_on)
    wide = pd.concat({f"{data.capitalize()} data": text.xs(data, level="data") for data in grid["data"]}, axis=1)
    if scored_on == "fit":
        table = table.drop(index="Aitken", level="approach")
        wide = wide.drop(index="Aitken", level="approach")
    name = f"{dataset.lower()}_{scored_on.replace('-', '_')}"
    chapter.table(table, name, f"Dataset {dataset}: {caption}", shown=wide.rename_axis(["Model", "Estimator"]))


# %%
for dataset in grid["dataset"]:
    show_table(dataset, "fit", f"errors on the fitted points, over {runs} draws.")
    show_table(dataset, "cross-validation", f"errors in {folds}-fold cross-validation, over {runs} draws.")

# %%
column = summary.xs("cross-validation", level="scored_on").xs("contaminated", level="data").sort_index()


def spread(values):
    return f"{number(values.min())} to {number(values.max())}"


def tmse_in_words(dataset):
    standard, aitken, known = (column.loc[dataset, approach] for approach in ("standard", "Aitken", "known"))
    return (
        f"**Dataset {dataset}, contaminated.** In cross-validated TMSE the plain networks score "
        f"{spread(standard['tmse'][['MLP', 'RBF']])}, the robust ones {spread(standard['tmse'][ROBUST])} and the true "
        f"trend itself {number(known['tmse'].item())}. With the Aitken model the plain networks score "
        f"{spread(aitken['tmse'][['MLP', 'RBF']])} and the robust ones {spread(aitken['tmse'][ROBUST])}, where the "
        f"slides have {spread(aitken['tmse_published'][ROBUST])}."
    )


# %%
say("\n\n".join(map(tmse_in_words, grid["dataset"])))

# %% [markdown]
# A trend that has not seen the scored points cannot be expected to do much better than the true one, so that mark
# limits what the Aitken model can gain on our data. The slides' outliers, or the scale on which they scored, may differ
# from ours. The Aitken model also has a risk: it trusts the early, quiet points most, and so any outlier among them.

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
shown = (to_trend.map(number) + np.where(to_trend == to_trend.min(), " ★", "")).rename_axis(["Model", "Estimator"])
caption = f"MSE against the true trend; geometric mean of {runs} draws. ★ marks the least."
chapter.table(to_trend, "true_trend", caption, shown=shown)

# %%
plain = to_trend.loc["standard"]

# %%
say(f"""
    On raw dataset A the taut string is {plain.loc["Taut string", "A, raw"]:.1f} from the trend and the plain RBF
    network {plain.loc["RBF", "A, raw"]:.1f}. Trimming takes that network to {plain.loc["LTS-RBF", "A, raw"]:.1f} on raw
    data, and from {plain.loc["RBF", "A, contaminated"]:.1f} to {plain.loc["LTS-RBF", "A, contaminated"]:.1f} on
    contaminated data.
""")

# %% [markdown]
# ### Why does the slides' L1 string fit so closely?
#
# In the slides the L1 string has the lowest fitted MSE of all ten estimators. On contaminated dataset B it has under
# half the MSE of any other, which takes a fit that runs through the outliers. Yet an L1 string exists to ignore them:
# it follows a lone point only once the two radii beside it sum to 1 or less, and a sign test cannot fail on so short a
# run.
#
# The solver is not in doubt, since the tests hold it to the optimum of a linear programme. What the slides leave open
# is the radius that the squeezing starts from. Signs cannot tell a coarse step from a slope, so a wide start stops at a
# staircase. We take the first radius, 8 for 200 points, and the sign test's level from the R package ftnonpar, by one
# of the method's authors. We did so after seeing how badly a start of 200 fitted. Here are both starts and a very
# narrow one, on the draws above and on the bare trend, where the right answer is known.


# %%
def radius_trial(dataset, data, run, radii, seed):
    sample = draw_trend(dataset, seed=rng_for(seed, "trend", dataset, run))
    y = getattr(sample, data)
    fits = {name: sign_tested_string(y, radius=radius) for name, radius in radii.items()}
    return [{"method": name, "mse": mse(fit, y), "trend_mse": mse(fit, sample.trend)} for name, fit in fits.items()]


WIDE, USUAL, NARROW = "L1 string from radius 200", "L1 string from radius 8 (ours)", "L1 string from radius 1"
RADII = {WIDE: 200, USUAL: None, NARROW: 1}
cases = grid | {"data": {"no noise": "trend", "raw": "raw", "contaminated": "contaminated"}}
by_radius = run_trials(radius_trial, cases, radii=RADII, seed=seed)
by_radius = by_radius.groupby(["method", "dataset", "data"], sort=False)[["mse", "trend_mse"]].mean()

# %%
string_fits = summary.xs("fit", level="scored_on").xs("standard", level="approach")
ours = string_fits["mse"].unstack("method")[list(strings)]
slides = string_fits["mse_published"].unstack("method")[list(strings)]
fitted = pd.concat(
    [
        by_radius["mse"].unstack("method")[list(RADII)].drop("no noise", level="data"),
        ours["Taut string"].rename("Taut string (ours)"),
        slides.add_suffix(" (slides)"),
    ],
    axis=1,
)
distances = by_radius["trend_mse"].unstack("method")[list(RADII)]
table = pd.concat({"MSE on the fitted points": fitted.T, "MSE against the true trend": distances.T})
table = table[list(product(cases["dataset"], cases["data"]))].rename_axis(["Score", "Estimator"])
table.columns = [f"{dataset}, {data}" for dataset, data in table.columns]
chapter.table(
    table, "l1_radius", f"The L1 string by its first radius, beside the other strings; means of {runs} draws."
)

# %%
noisy = distances.drop("no noise", level="data")
wide, usual, narrow = noisy[WIDE], noisy[USUAL], noisy[NARROW]
labelled = np.abs(ours / slides - 1)
exchanged = np.abs(ours / slides[["L1 taut string", "Taut string"]].to_numpy() - 1)

# %%
say(f"""
    On the noisy draws, the start of 200 leaves the string {spread(wide / usual)} times as far from the true trend as
    ours does, and the start of 1 leaves it {spread(narrow / usual)} times as far. Our fitted MSE is
    {spread(ours["L1 taut string"] / slides["L1 taut string"])} times that of the slides' L1 string.

    Our two strings' fitted MSEs differ from the slides' by {labelled.mean(axis=None):.0%} on average as the slides
    label their two rows, and by {exchanged.mean(axis=None):.0%} with the labels exchanged. The slides alone cannot tell
    whether the rows were exchanged or the strings had other settings.
""")

# %% [markdown]
# ## Verdicts
#
# The rule is in [notebook 01](01_data.ipynb), and each claim must hold in all its parts. In cross-validated TMSE on
# contaminated data, each of the six robust networks must beat its plain network, and must do better with the Aitken
# model than without. The slides' own criterion is simply the lower TMSE. A claim of several parts is refuted only after
# [Holm's](../docs/references.md#holm1979) correction for their number, so a worst part just below zero can leave it
# inconclusive.
#
# A test needs room to win. We put the true trend in the proposed method's place, and where even that would not
# replicate the claim, the verdict is inconclusive. The distance to the true trend always leaves room, so we also ask
# whether the Aitken model shortens it. That question is our own.
#
# The **control** of the robust networks trims blindly: it is the plain network without every fifth point, whatever its
# residual. The Aitken model needs none, since its rival is already the same network with the weights taken out.
#
# The slides do not define overfitting. We call it so when the ratio of cross-validated to fitted MSE is higher than for
# both plain networks, on raw and on contaminated data. They make that remark of "the taut string", so whether the L1
# string overfits too is our own question.
#
# The slides' tables fit about as well with a *variance* that grows in proportion to $i$. That makes the noise less
# uneven, and the Aitken weights less extreme. It is the second reading, for which we fit only what the claims need.


# %%
class BlindlyTrimmed(TrendNetwork):
    def fit(self, times, y):
        return super().fit(times, np.where(np.arange(len(y)) % 5 == 2, np.nan, y))


PLAIN = ["MLP", "RBF"]
blind_ones = {f"Blind-{name}": BlindlyTrimmed(network=name.lower(), loss="plain") for name in PLAIN}
plain_ones = strings | {name: networks[name] for name in PLAIN}
robust_ones = {name: networks[name] for name in ROBUST}


def more_trials(power, data, standard, aitken):
    return run_trials(trend_trial, grid | {"data": [data]}, power=power, standard=standard, aitken=aitken, **design)


# %%
MAIN, MILDER = "deviation grows with i", "variance grows with i"
blind = more_trials(2, "contaminated", blind_ones, {}).query("approach != 'known'")
milder_raw = more_trials(1, "raw", plain_ones, {})
milder_contaminated = more_trials(1, "contaminated", plain_ones | robust_ones | blind_ones, robust_ones)
NOISES = {MAIN: pd.concat([results, blind]), MILDER: pd.concat([milder_raw, milder_contaminated])}


def log_scores(noise, dataset, score, data, scored_on):
    """A row for each draw, and a column for each approach and method."""
    rows = NOISES[noise].query("dataset == @dataset and data == @data and scored_on == @scored_on")
    rows = rows[rows[score] > 0]  # the true trend is at no distance from itself
    return np.log(rows.pivot(index="run", columns=["approach", "method"], values=score))


# %% [markdown]
# Each part of the first two claims sets one fit against a rival. A fit is named by its approach and its method.

# %%
TRUTH = ("known", "True trend")
PLAIN_OF = {name: name.split("-")[1] for name in ROBUST}
ROBUST_FITS = {name: ("standard", name) for name in ROBUST}
PLAIN_FITS = {name: ("standard", PLAIN_OF[name]) for name in ROBUST}
BLIND_FITS = {name: ("standard", f"Blind-{PLAIN_OF[name]}") for name in ROBUST}
AITKEN_FITS = {name: ("Aitken", name) for name in ROBUST}
TRUE_FITS = dict.fromkeys(ROBUST, TRUTH)
CONTESTS = {"trend-robust-wins": (ROBUST_FITS, PLAIN_FITS), "trend-aitken-improves": (AITKEN_FITS, ROBUST_FITS)}


def gains(logs, proposed, rivals):
    return {name: logs[rivals[name]] - logs[proposed[name]] for name in ROBUST}


def judged_gains(logs, proposed, rivals):
    return {name: judge(effects) for name, effects in gains(logs, proposed, rivals).items()}


def held_out_tmse(noise, dataset):
    return log_scores(noise, dataset, "tmse", "contaminated", "cross-validation")


# %%
TITLES = {"trend-robust-wins": "robust against plain", "trend-aitken-improves": "Aitken against standard"}
places = np.arange(len(ROBUST))
figure, panels = style.panels(4, height=2.3, sharex="row", sharey=True)
for axes, (claim, dataset) in zip(panels, product(TITLES, grid["dataset"]), strict=True):
    proposed, rivals = CONTESTS[claim]
    for noise, shift, marker in zip(NOISES, (-0.15, 0.15), "os", strict=True):
        parts = pd.DataFrame(judged_gains(held_out_tmse(noise, dataset), proposed, rivals).values())
        axes.errorbar(parts["effect"], places + shift, xerr=parts["high"] - parts["effect"], fmt=marker, label=noise)
    room = pd.DataFrame(gains(held_out_tmse(MAIN, dataset), TRUE_FITS, rivals)).mean()
    axes.plot(room, places - 0.15, "|", color=style.INK, ms=10, mew=1.5, label="the true trend's gain")
    in_slides = gains(np.log(column.loc[dataset, "tmse_published"]), proposed, rivals)
    axes.plot(list(in_slides.values()), places, "D", color=style.INK, mfc="w", label="the slides")
    axes.axvline(0, color=style.INK, lw=0.8)
    axes.set(title=f"Dataset {dataset}: {TITLES[claim]}", xlabel="Gain (log ratio of TMSEs)", ylim=(5.6, -0.6))
    axes.set_yticks(places, ROBUST)
style.legend(figure)
caption = (
    "Gains in cross-validated TMSE on contaminated data, paired by draw, with 95% intervals under both noise models. "
    "A claim needs all six to the right of zero. The true trend's gain, under the first model, is the room to win."
)
chapter.figure(figure, "contaminated_tmse", caption)


# %%
def contest(claim, noise, dataset):
    """The finding, criterion and control of a claim about TMSE."""
    logs = held_out_tmse(noise, dataset)
    proposed, rivals = CONTESTS[claim]
    parts = judged_gains(logs, proposed, rivals)
    finding = all_of(parts)
    ceiling = all_of(judged_gains(logs, TRUE_FITS, rivals))
    if REPLICATED not in (finding.verdict, ceiling.verdict):
        finding = no_room(finding, "even the true trend is not clearly better than every rival")
    control = NO_CONTROL
    if claim == "trend-robust-wins":
        against = all_of(judged_gains(logs, proposed, BLIND_FITS))
        control = Control("networks that trim blindly", against, all_of(judged_gains(logs, BLIND_FITS, rivals)))
    lower = sum(part.effect > 0 for part in parts.values())
    criterion = f"lower trimmed error in {lower} of {len(parts)} networks"
    return {"finding": finding, "control": control, "criterion": criterion}


# %%
def overfits(string, noise, dataset):
    parts = {}
    for data in grid["data"]:
        held_out = log_scores(noise, dataset, "mse", data, "cross-validation")["standard"]
        optimism = held_out - log_scores(noise, dataset, "mse", data, "fit")["standard"]
        for name in PLAIN:
            parts[f"{name}, {data}"] = judge(optimism[string] - optimism[name])
    return all_of(parts)


def aitken_nears_the_trend(noise, dataset, data):
    return judged_gains(log_scores(noise, dataset, "trend_mse", data, "fit"), AITKEN_FITS, ROBUST_FITS)


# %%
STATEMENTS = {
    "trend-robust-wins": "Among outliers, robust neural networks estimate a trend better than plain ones",
    "trend-aitken-improves": "Giving noisier points less weight (the Aitken model) improves the robust networks",
    "trend-string-overfits": "The taut string, a trend made of steps, follows the noise too closely",
    "trend-l1-string-overfits": "The taut string's robust (L1) form also follows the noise too closely",
    "trend-aitken-nears-trend": "Among outliers, the Aitken model brings every robust network closer to the true trend",
}


def claim_on(claim, dataset, noise):
    if claim in CONTESTS:
        found = contest(claim, noise, dataset)
    elif claim == "trend-string-overfits":
        found = {"finding": overfits("Taut string", noise, dataset)}
    elif claim == "trend-l1-string-overfits":
        found = {"finding": overfits("L1 taut string", noise, dataset), "claimed": False}
    else:
        found = {"finding": all_of(aitken_nears_the_trend(noise, dataset, "contaminated")), "claimed": False}
    about = {"source": "Kalina et al. 2021, conclusion", "series": f"Dataset {dataset} (synthetic)"}
    return claim_row(claim, statement=STATEMENTS[claim], **about, **found)


# %%
judged = {noise: [claim_on(*case, noise) for case in product(STATEMENTS, grid["dataset"])] for noise in NOISES}
readings = [row | {"the noise model": noise} for noise, rows in judged.items() for row in rows]
claims = chapter.claims(judged[MAIN], readings)

# %%
CLAIM_TITLES = ["Robust beats plain", "Aitken helps", "String overfits", "L1 string overfits", "Aitken nears the trend"]
figure, panels = style.panels(len(grid["dataset"]), height=2.6, sharey=True)
for axes, (title, rows) in zip(panels, pd.DataFrame(readings).groupby("series"), strict=True):
    for noise, shift, marker in zip(NOISES, (-0.15, 0.15), "os", strict=True):
        same = rows[rows["the noise model"] == noise]
        reach = [same["effect"] - same["low"], same["high"] - same["effect"]]
        axes.errorbar(same["effect"], np.arange(len(same)) + shift, xerr=reach, fmt=marker, label=noise)
    axes.axvline(0, color=style.INK, lw=0.8)
    axes.set(title=title, xlabel="Effect (log ratio)", ylim=(len(STATEMENTS) - 0.5, -0.5))
    axes.set_yticks(range(len(STATEMENTS)), CLAIM_TITLES)
style.legend(figure)
caption = "The weakest part of each claim under both noise models. A claim needs its 95% interval right of the line."
chapter.figure(figure, "readings", caption)

# %% [markdown]
# Can our Aitken fit win at all? Without outliers it should, since weighting by the true precision is then the best that
# least squares can do. Here is its effect on the distance to the true trend, without outliers and with them.


# %%
def helped_in_words(dataset, data):
    parts = aitken_nears_the_trend(MAIN, dataset, data)
    effects = [part.effect for part in parts.values()]
    closer = listing(name for name, part in parts.items() if part.low > 0)
    further = listing(name for name, part in parts.items() if part.high < 0)
    return (
        f"- Dataset {dataset}, {data}: from {min(effects):+.2f} to {max(effects):+.2f}. Clearly closer: {closer}. "
        f"Clearly further: {further}."
    )


# %%
say("\n".join(helped_in_words(dataset, data) for data in grid["data"] for dataset in grid["dataset"]))

# %% [markdown]
# ## Tie-in: a trend as the fill of a contaminated series
#
# The dissertation's fills, such as the spline of [notebook 02](02_fill_in_methods.ipynb) and varied window clustering
# (WDC) of [notebook 05](05_wdc_imputation.ipynb), trust every reading. Here we contaminate a series, hide values at
# random, and score each fill against what the hidden values were *before* contamination. Beside the two datasets we use
# a year of air temperature, a different one in each run, with outliers of four times the year's standard deviation. The
# same year without outliers shows what a smooth trend gives up.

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
    start = rng.integers(len(source) - 365)
    year = source[start : start + 365]
    return year, contaminate(year, year.std(), seed=rng)


# %%
def fill_trial(series, run, rate, seed):
    source, has_outliers = series
    rng = rng_for(seed, "tie-in", run)
    clean, spoilt = clean_and_spoilt(source, rng)
    gappy = masks.scattered(spoilt if has_outliers else clean, rate, rng)
    times = np.arange(len(clean))
    fills = {name: impute(gappy, seed=rng) for name, impute in IMPUTERS.items()}
    fills |= {name: clone(e).fit(times, gappy).predict(times) for name, e in (strings | networks).items()}
    return [{"method": name, "mse": fill_scores(fill, gappy, clean)["mse"]} for name, fill in fills.items()]


fills = run_trials(fill_trial, {"series": CASES, "run": range(runs)}, rate=rate, seed=seed)
chapter.save(fills, "tie_in_runs")
logs = fills.assign(mse=np.log(fills["mse"])).pivot_table("mse", "method", "series", sort=False)
tie_in = np.exp(logs - logs.loc["Linear"]).drop(index="Linear")
shown = (tie_in.map(number) + np.where(tie_in == tie_in.min(), " ★", "")).rename_axis(index="Fill", columns=None)
caption = (
    f"MSE over linear interpolation's with {rate}% hidden; geometric mean of {runs} runs. Below 1 beats it, and ★ "
    "marks the least."
)
chapter.table(tie_in, "tie_in", caption, shown=shown)

# %%
spoilt_year = tie_in[f"{title}, contaminated"]
clean_year = tie_in[f"{title}, clean"]

# %%
say(f"""
    On the contaminated year the robust networks have {spread(spoilt_year[ROBUST])} of linear interpolation's error. The
    smoothing spline, which averages the outliers in, has {number(spoilt_year["Smoothing spline"])}. WDC and the spline,
    which pass them on, have {number(spoilt_year["WDC"])} and {number(spoilt_year["Spline"])}. On the clean year the
    same networks have {spread(clean_year[ROBUST])}; a smooth trend knows the season but not the week's weather.
""")

# %% [markdown]
# ## Summary
#
# The data are our reconstruction. The last two claims are our own questions.

# %%
say(verdict_sentences(claims))
