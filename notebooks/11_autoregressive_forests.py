# %% [markdown]
# # 11. Can a forecaster classify? Autoregressive forests
#
# Can a model that *forecasts* a series also tell what kind of series it is? Tuncel and Baydogan (2018, *Pattern
# Recognition*, doi:10.1016/j.patcog.2017.08.016) fit one forecaster to each class and ask which of them a new series
# surprises least. They call the method mv-ARF. We test two of their claims, that it is competitive with
# nearest-neighbour dynamic time warping (DTW) and that it beats forests fitted one variable at a time. Then we ask what
# they did not: how much accuracy is left when values go missing and are filled by the dissertation's methods?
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
from gapcast.study.output import Chapter, listing, say, verdict_sentences
from gapcast.study.verdicts import BETTER, NO_WORSE, claim_row, judge_cases

chapter = Chapter("11_autoregressive_forests")

# %% [markdown]
# ## The data
#
# A *case* is one short series of several variables, with a label. In JapaneseVowels (Kudo, Toyama and Shimbo 1999) it
# is an utterance, described by cepstrum coefficients and labelled with its speaker. In BasicMotions (UEA archive,
# Bagnall et al. 2018) it is a smartwatch's record of an activity. Both come with a standard split.

# %%
FILES = {"JapaneseVowels": "japanese_vowels.csv", "BasicMotions": "basic_motions.csv"}


def load(name):
    table, parts = pd.read_csv(paths.raw(FILES[name])), {"name": name}
    for split, rows in table.set_index("case").groupby("split"):
        cases = [case.to_numpy() for _, case in rows.filter(regex=r"^x\d+$").groupby("case")]
        parts[split] = cases[::every], rows["label"].groupby("case").first().to_numpy(str)[::every]
    return parts


sets = {name: load(name) for name in data_sets}


# %%
def describe(data):
    (train, labels), (test, _) = data["train"], data["test"]
    lengths = [len(case) for case in train + test]
    sizes = {"classes": len(set(labels)), "variables": train[0].shape[1], "training": len(train), "test": len(test)}
    return {"series": data["name"], **sizes, "shortest": min(lengths), "longest": max(lengths)}


chapter.table(pd.DataFrame(map(describe, sets.values())), "data", "The data sets: numbers of cases, and their lengths.")

# %% [markdown]
# ## The method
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
# That much is stated in the paper's opening pages, which are all that we have. The rest is **reconstructed**: the
# trees are extremely randomised trees on standardised variables, and cross-validation over the training cases chooses
# the lag bound $p$, whether to model levels or first differences, and the final rule. That rule is either the class of
# least $\sum_v E_{cv}$ or a logistic regression on out-of-fold $\log E_{cv}$.
#
# Each of the two variants makes its own choice, once, without seeing a test case.

# %%
VARIANTS = {"mv-ARF": True, "Per-variable forests": False}


def choose(data, multivariate, lags, trees, seed):
    model = ARForestClassifier(lags=lags, multivariate=multivariate, n_estimators=trees, random_state=seed)
    model.fit(*data["train"])
    error = model.cv_errors_[model.lag_, model.differences_, model.rule_]
    return {"lags": model.lag_, "differences": model.differences_, "rule": model.rule_, "cv error": error}


chosen = run_trials(choose, {"data": sets, "multivariate": VARIANTS}, lags=lags, trees=trees, seed=seed)
chosen = chosen.set_index(["data", "multivariate"]).rename_axis(["series", "method"])
chapter.table(chosen, "settings", "The settings that cross-validation chose, and their error rate in it.")

# %%
settings = chosen.drop(columns="cv error").to_dict("index")
tuned = {name: data | {method: settings[name, method] for method in VARIANTS} for name, data in sets.items()}


def fitted(data, method, trees, run, seed):
    state = int(rng_for(seed, "forests", data["name"], run).integers(2**31))
    model = ARForestClassifier(**data[method], multivariate=VARIANTS[method], n_estimators=trees, random_state=state)
    return model.fit(*data["train"])


# %% [markdown]
# ## What the representation looks like
#
# If the idea works, a test case has its least error under the forest of its own class. Below, the test cases are
# sorted by class, so that success is a dark staircase.


# %%
def represent(data, trees, seed):
    model, (cases, labels) = fitted(data, "mv-ARF", trees, 0, seed), data["test"]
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

# %% [markdown]
# The staircase is there. It is faintest for badminton, which its own forest predicts only a little better than the
# other forests do.
#
# ## Is it competitive, and do the variables need each other?
#
# Each run grows the forests from a new seed and notes which test cases they get wrong. DTW has no seed: it gives a
# case the label of the nearest training case, with all variables on one warping path of any width.


# %%
def classify(data, method, run, trees, seed):
    cases, labels = data["test"]
    return {"wrong": fitted(data, method, trees, run, seed).predict(cases) != labels}


def classify_by_dtw(data):
    (train, known), (cases, labels) = data["train"], data["test"]
    return {"method": "DTW", "run": 0, "wrong": known[nearest_by_dtw(cases, train)] != labels}


forests = run_trials(classify, {"data": tuned, "method": list(VARIANTS), "run": range(runs)}, trees=trees, seed=seed)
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
chapter.table(errors, "errors", f"Test error rates over {runs} seeds, with {trees} trees a forest.")

# %% [markdown]
# A test case's effect is how often the rival gets it wrong minus how often mv-ARF does, over the seeds. The interval
# comes from resampling the test cases, so it speaks of other cases from the same source, given this training set.
# It leaves out the choice of settings, which was made once.
# "Competitive" needs the interval above $-0.05$, and "beats" needs it above $+0.01$.

# %%
wrong = {key: np.mean(list(rows["wrong"]), axis=0) for key, rows in by_method}
CLAIMS = [
    ("arf-competitive-with-dtw", "mv-ARF is competitive with nearest-neighbour DTW", "DTW", NO_WORSE),
    ("arf-beats-per-variable", "Multivariate forests beat per-variable ones", "Per-variable forests", BETTER),
]
rows = []
for claim, statement, rival, threshold in CLAIMS:
    for name in sets:
        finding = judge_cases(wrong[name, rival] - wrong[name, "mv-ARF"], threshold, seed=seed)
        rows.append(claim_row(claim, finding, statement=statement, source="Tuncel and Baydogan 2018", series=name))
claims = chapter.claims(rows)

# %%
say(verdict_sentences(claims))

# %%
mistakes = {key: f"{cases.sum():.1f}" for key, cases in wrong.items()}
counts = [
    f"Of the {len(data['test'][1])} test cases of {name}, mv-ARF gets {mistakes[name, 'mv-ARF']} wrong on average, the "
    f"per-variable forests {mistakes[name, 'Per-variable forests']} and DTW {mistakes[name, 'DTW']}."
    for name, data in sets.items()
]

# %%
say(" ".join(counts))

# %% [markdown]
# mv-ARF holds its own against DTW. That modelling the variables together helps is not shown: on JapaneseVowels the gap
# is a few cases, and on BasicMotions the per-variable forests leave nothing to improve. Two easy data sets are a weak
# test of that claim, which the paper makes over many. Our error rates differ from the published ones in both
# directions, as those of a reconstruction, and of another variant of DTW, may.

# %% [markdown]
# ## Tie-in: classifying incomplete series
#
# The forests learn from complete cases, as above. In each test case we then hide a share of every variable at random,
# fill each variable from its own remaining values, and classify. All the fills see the same masks. Linear
# interpolation, which the dissertation leaves out, stands beside three of its methods. A variable left with fewer than
# ten values is too short for regularised EM, which then draws straight lines; on JapaneseVowels that is common.


# %%
def by_variable(change, cases):
    return [np.column_stack([change(values) for values in case.T]) for case in cases]


def classify_filled(data, rate, run, methods, trees, seed):
    model, (cases, labels) = fitted(data, "mv-ARF", trees, run, seed), data["test"]
    rng = rng_for(seed, "mask", data["name"], rate, run)
    gappy, rows = by_variable(partial(scattered, rate=rate, rng=rng), cases), []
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
caption = (
    f"mv-ARF's accuracy by the per cent of test values hidden, and the fill's RMSE in training standard deviations. "
    f"Means of {mask_runs} masks."
)
shown = (
    tie_in.unstack("rate").reindex(tie_in.index.droplevel("rate").unique()).rename(index=style.label, level="method")
)
chapter.table(tie_in, "tie_in", caption, shown=shown)

# %%
figure, axes = style.panels(len(sets), sharey=True)
for ax, name in zip(axes, sets, strict=True):
    ax.axhline(1 - errors.loc[(name, "mv-ARF"), "mean"], color=style.INK, linestyle=":", label="Nothing hidden")
    for method in fills:
        accuracy = gaps.query("data == @name and method == @method").groupby("rate")["accuracy"]
        ax.plot(accuracy.mean(), **style.look(method))
        ax.fill_between(sorted(rates), accuracy.min(), accuracy.max(), color=style.colour(method), alpha=0.15, lw=0)
    ax.set(title=name, xlabel="Test values hidden (%)", ylabel="Accuracy", xticks=rates)
style.legend(figure)
chapter.figure(figure, "tie_in", "Accuracy on filled test cases. Bands run from the worst mask to the best.")

# %%
hardest = tie_in["accuracy"].xs(max(rates), level="rate")
outcomes = [
    f"On {name}, accuracy is {1 - errors.loc[(name, 'mv-ARF'), 'mean']:.3f} with nothing hidden. With {max(rates)}% "
    f"hidden it is {listing(f'{value:.3f} ({style.label(method)})' for method, value in hardest[name].items())}."
    for name in sets
]

# %%
say(" ".join(outcomes))

# %% [markdown]
# The vowels hardly notice the gaps, whichever fill is used. Their variables move slowly, so a few values of each say
# most of what there is to say. The motions are fast and rough: accuracy holds until about half the values are gone
# and then falls, least under regularised EM, whose fills are also the closest. But closeness is not the whole story:
# WDC's fills are further from the truth than straight lines, and are classified no worse. With so few masks and test
# cases, small differences between fills are not to be trusted.
#
# ## Summary
#
# A **partial replication**. The error representation separates the classes, and the classifier is competitive with
# DTW; its advantage over per-variable forests does not show on these two data sets. Filling first and classifying
# after costs little accuracy until most of a series is missing.
