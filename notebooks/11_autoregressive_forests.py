# %% [markdown]
# # 11. Can a forecaster classify? Autoregressive forests
#
# Can a model that *forecasts* a series also tell what kind of series it is?
# [Tuncel and Baydogan (2018)](../docs/references.md#tuncel2018) fit one forecaster to each class and ask which of them
# a new series surprises least. They call the method the multivariate autoregressive forest (mv-ARF). We test two of
# their claims, that it is competitive with nearest-neighbour dynamic time warping (DTW) and that it beats forests
# fitted one variable at a time. Then we ask what they did not: how much accuracy is left when values go missing and are
# filled by the dissertation's methods?
#
# Their claim of nearly linear time is measured by `benchmarks/forests_scaling.py`, since timings do not reproduce.

# %% tags=["parameters"]
data_sets = ["JapaneseVowels", "BasicMotions"]
every = 1  # use every so-manyth case
lags = [2, 4, 8]
trees = 20
runs = 20
rates = [10, 30, 50, 70]
fills = ["linear", "spline", "regem", "wdc"]
mask_runs = 3
seed = 0

# %%
from functools import partial

import numpy as np
import pandas as pd

from gapcast.companions.dtw import nearest_by_dtw
from gapcast.companions.forests.classifier import ARForestClassifier
from gapcast.imputers import IMPUTERS
from gapcast.study import paths, rng_for, run_trials, style
from gapcast.study.masks import scattered
from gapcast.study.output import Chapter, listing, number, say, verdict_sentences
from gapcast.study.verdicts import BETTER, NO_CONTROL, NO_WORSE, Control, claim_row, judge_cases, no_room

chapter = Chapter("11_autoregressive_forests")

# %% [markdown]
# ## The data
#
# A *case* is one short series of several variables, with a label. In JapaneseVowels
# ([Kudo, Toyama and Shimbo 1999](../docs/references.md#kudo1999)) it is an utterance, described by cepstrum
# coefficients and labelled with its speaker. In BasicMotions
# ([Bagnall and others 2018](../docs/references.md#bagnall2018)) it is a smartwatch's record of an activity. Both come
# with a standard split.

# %%
FILES = {"JapaneseVowels": "japanese_vowels.csv", "BasicMotions": "basic_motions.csv"}


def load(name):
    table = pd.read_csv(paths.raw(FILES[name]))
    parts = {"name": name}
    for split, rows in table.set_index("case").groupby("split"):
        cases = [case.to_numpy() for _, case in rows.filter(regex=r"^x\d+$").groupby("case")]
        labels = rows["label"].groupby("case").first().to_numpy(str)
        parts[split] = cases[::every], labels[::every]
    return parts


sets = {name: load(name) for name in data_sets}


# %%
def describe(data):
    train, labels = data["train"]
    test, _ = data["test"]
    lengths = [len(case) for case in train + test]
    sizes = {"classes": len(set(labels)), "variables": train[0].shape[1], "training": len(train), "test": len(test)}
    return {"series": data["name"], **sizes, "shortest": min(lengths), "longest": max(lengths)}


table = pd.DataFrame(map(describe, sets.values()))
HEADINGS = ["Data set", "Classes", "Variables", "Training cases", "Test cases", "Fewest steps", "Most steps"]
chapter.table(table, "data", "The data sets.", shown=table.set_axis(HEADINGS, axis=1))

# %% [markdown]
# ## The method
#
# A *regression tree* splits its training rows by one input at a time, and predicts the mean target of the rows in a
# leaf. A *forest* averages many trees. A forest that has learnt how one class of series moves should forecast that
# class well and the others badly, so its errors can name the class.
#
# Write $\mathbf x_t$ for the $V$ variables at step $t$. For each class $c$, one multi-output forest $f_c$ learns from
# that class's training cases to predict all the variables from the time index and the last $p$ steps:
#
# $$\hat{\mathbf x}_t = f_c(t, \mathbf x_{t-1}, \dots, \mathbf x_{t-p}).$$
#
# A case of any length $T$ is then represented by a fixed number of errors, one for each class and variable:
#
# $$E_{cv} = \frac1T \sum_t \left(x_{tv} - f_{cv}(t, \mathbf x_{t-1}, \dots, \mathbf x_{t-p})\right)^2.$$
#
# The paper's ablation gives each variable a forest of its own, which sees the time index and that variable's lags.
#
# That much is stated in the paper's opening pages, which are all that we have. The details of these steps are
# **reconstructed**:
#
# 1. Standardise each variable, or its first differences, over the training set.
# 2. Make a row of each step of each case: the inputs are $t$ and the $p$ steps before, and the targets are $\mathbf
#    x_t$. Lags before a case's start take the mean.
# 3. Grow a forest of *extremely randomised trees* ([Geurts, Ernst and Wehenkel 2006](../docs/references.md#geurts2006);
#    [source](../src/gapcast/companions/forests/class_forests.py)) on each class's rows. At a node, such a tree draws
#    one random cut for each of a random third of the inputs, and takes the cut that most reduces the squared error of
#    all the targets.
# 4. Compute $E_{cv}$ for a new case. Its class is that of least $\sum_v E_{cv}$, or else the answer of a logistic
#    regression trained on the $\log E_{cv}$ of held-out training cases.
#
# The idea is that a class shows in how its series *move*. The **control** takes that idea out: it is mv-ARF on cases
# whose steps have been shuffled, which keep their values and lose their order.
#
# Five-fold cross-validation over the training cases chooses $p$, levels or differences, and the rule of step 4. mv-ARF,
# the ablation and the control each make their own choice, once, without seeing a test case
# ([source](../src/gapcast/companions/forests/classifier.py)). [The manual](../docs/companions-forests-pruning.md) shows
# how to use the classifier on your own cases.

# %%
SHUFFLED = "mv-ARF on shuffled steps"
MULTIVARIATE = {"mv-ARF": True, "Per-variable forests": False, SHUFFLED: True}


def seen_by(method, data, split, seed):
    cases, labels = data[split]
    if method == SHUFFLED:
        rng = rng_for(seed, "shuffle", data["name"], split)
        cases = [rng.permutation(case) for case in cases]
    return cases, labels


# %%
def choose(data, method, lags, trees, seed):
    model = ARForestClassifier(lags=lags, multivariate=MULTIVARIATE[method], n_estimators=trees, random_state=seed)
    model.fit(*seen_by(method, data, "train", seed))
    error = model.cv_errors_[model.lag_, model.differences_, model.rule_]
    return {"lags": model.lag_, "differences": model.differences_, "rule": model.rule_, "cv error": error}


chosen = run_trials(choose, {"data": sets, "method": list(MULTIVARIATE)}, lags=lags, trees=trees, seed=seed)
chosen = chosen.set_index(["data", "method"]).rename_axis(["series", "method"])
shown = chosen.replace({"differences": {True: "differences", False: "levels"}}).rename_axis(["Data set", "Method"])
shown.columns = ["Lags", "Modelled", "Final rule", "Error rate in cross-validation"]
chapter.table(chosen, "settings", "The settings that cross-validation chose.", shown=shown)

# %%
settings = chosen.drop(columns="cv error").to_dict("index")
tuned = {name: data | {method: settings[name, method] for method in MULTIVARIATE} for name, data in sets.items()}


def fitted(data, method, trees, run, seed):
    state = int(rng_for(seed, "forests", data["name"], run).integers(2**31))
    model = ARForestClassifier(multivariate=MULTIVARIATE[method], n_estimators=trees, random_state=state)
    model.set_params(**data[method])
    return model.fit(*seen_by(method, data, "train", seed))


# %% [markdown]
# ## What the representation looks like
#
# If the idea works, a test case has its least error under the forest of its own class. Below, the test cases are
# sorted by class, so that success is a dark staircase.


# %%
def represent(data, trees, seed):
    model = fitted(data, "mv-ARF", trees, 0, seed)
    cases, labels = data["test"]
    totals = model.transform(cases).reshape(len(cases), len(model.classes_), -1).sum(axis=2)
    ratios = (totals / totals.min(axis=1, keepdims=True))[labels.argsort(kind="stable")]
    return {"classes": model.classes_, "ratios": ratios, "counts": np.unique(labels, return_counts=True)[1]}


pictures = run_trials(represent, {"data": tuned}, trees=trees, seed=seed)

# %%
figure, axes = style.panels(len(sets), height=3.2)
for ax, row in zip(axes, pictures.itertuples(), strict=True):
    image = ax.imshow(row.ratios.T, aspect="auto", cmap="Blues_r", vmin=1, vmax=3, interpolation="nearest")
    ax.set_xticks(row.counts.cumsum() - row.counts / 2 - 0.5, row.classes)
    ax.set_yticks(range(len(row.classes)), row.classes)
    ax.set(title=row.data, xlabel="Test cases, by true class")
    ax.grid(False)
axes[0].set_ylabel("Forest")
figure.colorbar(image, ax=axes, extend="max", label="Error / the case's least error")
chapter.figure(figure, "representation", "Each test case's total error under each class's forest, in one run.")

# %%
own_is_least = [
    f"{np.mean(row.ratios.argmin(axis=1) == np.repeat(range(len(row.counts)), row.counts)):.0%} of the test cases of "
    f"{row.data}"
    for row in pictures.itertuples()
]

# %%
say(f"The forest of a case's own class has the least error for {listing(own_is_least)}.")

# %% [markdown]
# ## Is it competitive, and do the variables need each other?
#
# The usual benchmark is **dynamic time warping** ([Sakoe and Chiba 1978](../docs/references.md#sakoe1978);
# [source](../src/gapcast/companions/dtw.py)). It stretches two series $\mathbf a$ and $\mathbf b$ in time until they
# match best. The cost of matching their first $i$ and $j$ steps is
#
# $$D_{ij} = \lVert \mathbf a_i - \mathbf b_j \rVert^2 + \min(D_{i-1,j},\ D_{i,j-1},\ D_{i-1,j-1}),$$
#
# and a test case takes the label of the training case with the least final cost. DTW uses no random numbers. The
# forests do, so each run grows them from a new seed and notes which test cases they get wrong.


# %%
def classify(data, method, run, trees, seed):
    cases, labels = seen_by(method, data, "test", seed)
    return {"wrong": fitted(data, method, trees, run, seed).predict(cases) != labels}


def classify_by_dtw(data):
    train, known = data["train"]
    cases, labels = data["test"]
    return {"method": "DTW", "run": 0, "wrong": known[nearest_by_dtw(cases, train)] != labels}


grid = {"data": tuned, "method": list(MULTIVARIATE), "run": range(runs)}
forests = run_trials(classify, grid, trees=trees, seed=seed)
results = pd.concat([forests, run_trials(classify_by_dtw, {"data": sets})]).rename(columns={"data": "series"})
results["error"] = results["wrong"].map(np.mean)
chapter.save(results.drop(columns="wrong"), "runs")

# %% [markdown]
# The published error rates are those tabulated by the seq2tens project (github.com/tgcsaba/seq2tens,
# `tsc/configs/ext_baselines.yaml`). It has none for BasicMotions.

# %%
PUBLISHED = {("JapaneseVowels", "mv-ARF"): 0.041, ("JapaneseVowels", "DTW"): 0.038}
by_method = results.groupby(["series", "method"], sort=False)
errors = by_method["error"].agg(["mean", "min", "max"]).loc[data_sets]
errors["published"] = [PUBLISHED.get(key, np.nan) for key in errors.index]
least = errors["mean"] == errors["mean"].groupby("series").transform("min")
shown = errors.map("{:.1%}".format, na_action="ignore").rename_axis(["Data set", "Method"])
shown["mean"] += np.where(least, " ★", "")
shown.columns = ["Test cases wrong", "Best seed", "Worst seed", "Published"]
caption = f"Test error rates over {runs} seeds, with {trees} trees a forest. ★ marks the least."
chapter.table(errors, "errors", caption, shown=shown)

# %% [markdown]
# ## Verdicts
#
# A test case's effect is how often the rival gets it wrong minus how often mv-ARF does, over the seeds. The interval
# comes from resampling the test cases, so it speaks of other cases from the same source, given this training set.
# It leaves out the choice of settings, which was made once. "About as well" needs the interval above $-0.05$, and
# "better" needs it above zero. A rival that makes no error leaves no room to win, so that test is inconclusive.
#
# The control takes mv-ARF's place against DTW. The second claim needs no control, since its rival is already mv-ARF
# with the joint modelling taken out.

# %%
wrong = {key: np.mean(list(rows["wrong"]), axis=0) for key, rows in by_method}
CLAIMS = {
    "arf-competitive-with-dtw": (
        "Classifying series by their forecast errors works about as well as the usual method, time warping",
        "DTW",
        NO_WORSE,
    ),
    "arf-beats-per-variable": (
        "Classifying by forecast errors works better with all variables modelled together than one at a time",
        "Per-variable forests",
        BETTER,
    ),
}


# %%
def compared(name, method, rival, threshold):
    finding = judge_cases(wrong[name, rival] - wrong[name, method], threshold, seed=seed)
    if threshold == BETTER and not wrong[name, rival].any():
        return no_room(finding, "the rival makes no error")
    return finding


def control_on(name):
    against = compared(name, "mv-ARF", SHUFFLED, BETTER)
    in_its_place = compared(name, SHUFFLED, "DTW", NO_WORSE)
    return Control("the same forests on shuffled steps", against, in_its_place)


# %%
def claim_on(name, claim, statement, rival, threshold):
    return claim_row(
        claim,
        compared(name, "mv-ARF", rival, threshold),
        statement=statement,
        source="Tuncel and Baydogan 2018",
        series=name,
        criterion=f"{wrong[name, 'mv-ARF'].mean():.1%} of cases wrong against {wrong[name, rival].mean():.1%}",
        control=control_on(name) if rival == "DTW" else NO_CONTROL,
    )


claims = chapter.claims([claim_on(name, claim, *test) for claim, test in CLAIMS.items() for name in sets])

# %%
figure, axes = style.panels(len(CLAIMS), height=1.3, sharex=True, sharey=True)
for ax, (claim, (_, rival, threshold)) in zip(axes, CLAIMS.items(), strict=True):
    rows = claims[claims["claim"] == claim]
    ax.hlines(rows["series"], 100 * rows["low"], 100 * rows["high"], color=style.PALETTE[0])
    ax.plot(100 * rows["effect"], rows["series"], "o", label="Mean and 95% interval")
    ax.axvline(100 * threshold.to_replicate, color=style.INK, ls="--", label="The claim needs more than this")
    ax.set(title=f"Rival: {rival}", xlabel="Fewer cases wrong (percentage points)")
    ax.set_ylim(len(sets) - 0.5, -0.5)
style.legend(figure)
chapter.figure(figure, "effects", "mv-ARF's lead over each rival, on the same test cases.")

# %%
mistakes = {key: f"{cases.sum():.1f}" for key, cases in wrong.items()}
counts = [
    f"Of the {len(data['test'][1])} test cases of {name}, mv-ARF gets {mistakes[name, 'mv-ARF']} wrong on average, the "
    f"per-variable forests {mistakes[name, 'Per-variable forests']}, DTW {mistakes[name, 'DTW']} and the control "
    f"{mistakes[name, SHUFFLED]}."
    for name, data in sets.items()
]

# %%
say(" ".join(counts))

# %% [markdown]
# ## Tie-in: classifying incomplete series
#
# The forests learn from complete cases, as above. In each test case we then hide a share of every variable at random,
# fill each variable from its own remaining values, and classify. All the fills see the same masks. Linear
# interpolation, which the dissertation leaves out, stands beside three of its methods: the spline and regularised
# expectation-maximisation (EM) of [notebook 02](02_fill_in_methods.ipynb), and varied window clustering (WDC) of
# [notebook 05](05_wdc_imputation.ipynb). A variable left with fewer than ten values is too short for regularised EM,
# which then draws straight lines.


# %%
def by_variable(change, cases):
    return [np.column_stack([change(values) for values in case.T]) for case in cases]


def classify_filled(data, rate, run, methods, trees, seed):
    model = fitted(data, "mv-ARF", trees, run, seed)
    cases, labels = data["test"]
    rng = rng_for(seed, "mask", data["name"], rate, run)
    gappy = by_variable(partial(scattered, rate=rate, rng=rng), cases)
    rows = []
    for method, fill in methods.items():
        filled = by_variable(partial(fill, seed=rng_for(seed, method, data["name"], rate, run)), gappy)
        misses = (np.vstack(filled) - np.vstack(cases)) / np.vstack(data["train"][0]).std(axis=0)
        rmse = np.sqrt(np.mean(misses[np.isnan(np.vstack(gappy))] ** 2))
        rows.append({"method": method, "accuracy": model.score(filled, labels), "fill rmse": rmse})
    return rows


# %%
grid = {"data": tuned, "rate": rates, "run": range(mask_runs)}
gaps = run_trials(classify_filled, grid, methods={name: IMPUTERS[name] for name in fills}, trees=trees, seed=seed)
by_fill = gaps.rename(columns={"data": "series"}).groupby(["series", "method", "rate"], sort=False)
tie_in = by_fill[["accuracy", "fill rmse"]].mean()
by_case = tie_in.groupby(["series", "rate"])
most_right = np.isclose(tie_in["accuracy"], by_case["accuracy"].transform("max"))
least_error = np.isclose(tie_in["fill rmse"], by_case["fill rmse"].transform("min"))
is_best = np.column_stack([most_right, least_error])
cells = pd.DataFrame({"Cases right": tie_in["accuracy"].map("{:.1%}".format)})
cells["Error of the fill"] = tie_in["fill rmse"].map(number)
shown = (cells + np.where(is_best, " ★", "")).unstack("rate").reindex(tie_in.index.droplevel("rate").unique())
shown = shown.rename(index=style.label, level="method").rename_axis(["Data set", "Fill"])
shown = shown.rename(columns="{:g}% hidden".format, level="rate")
caption = (
    "mv-ARF's accuracy on filled test cases, and the fill's root mean squared error in training standard deviations. "
    f"Means of {mask_runs} masks; ★ marks the best fill."
)
chapter.table(tie_in, "tie_in", caption, shown=shown.rename_axis(columns=[None, "Hidden (%)"]))

# %%
figure, axes = style.panels(len(sets))
for ax, name in zip(axes, sets, strict=True):
    ax.axhline(1 - errors.loc[(name, "mv-ARF"), "mean"], color=style.INK, linestyle=":", label="Nothing hidden")
    for method in fills:
        accuracy = gaps.query("data == @name and method == @method").groupby("rate")["accuracy"]
        ax.plot(accuracy.mean(), **style.look(method))
        ax.fill_between(sorted(rates), accuracy.min(), accuracy.max(), color=style.colour(method), alpha=0.15, lw=0)
    ax.set(title=name, xlabel="Test values hidden (%)", ylabel="Accuracy", xticks=rates)
style.legend(figure)
caption = "Accuracy on filled test cases; each panel has its own scale. Bands run from the worst mask to the best."
chapter.figure(figure, "tie_in", caption)

# %%
hardest = tie_in.xs(max(rates), level="rate").rename(index=style.label, level="method")
losses = [
    f"On {name}, {1 - errors.loc[(name, 'mv-ARF'), 'mean']:.1%} of the cases are right with nothing hidden. With "
    f"{max(rates)}% hidden the share is "
    f"{listing(f'{share:.1%} ({fill})' for fill, share in hardest.loc[name, 'accuracy'].items())}."
    for name in sets
]

# %%
say(" ".join(losses) + " Read a difference between fills against the bands, which show how much the mask matters.")

# %% [markdown]
# ## Summary
#
# The paper makes its claims over many data sets, so the few here are a weak test of them. Cross-validation settles
# what the paper leaves open, so there is one reading only.

# %%
say(verdict_sentences(claims))
