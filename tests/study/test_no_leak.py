"""Hidden and future values reach nothing but the score, in the notebooks' own trial functions."""

import ast
from dataclasses import replace

import numpy as np
import pytest

from gapcast.imputers import IMPUTERS
from gapcast.pipeline.notebooks import find
from gapcast.study import masks, rng_for
from gapcast.study.series import load_series

(SERIES,) = load_series(["sunspots"], length=400).values()
HISTORY, CHANGED_FROM = 320, 30


def definitions(notebook):
    """A notebook's imports and functions, without running its experiment."""
    tree = ast.parse(find(notebook).read_text("utf-8"))
    tree.body = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)]
    names = {}
    exec(compile(tree, notebook, "exec"), names)
    return names


def watch(notebook, trial, values):
    """What the trial learned from the gappy history, and each method's forecasts."""
    names, trained, forecasts = definitions(notebook), [], []
    train_members = names["train_members"]
    names["train_members"] = lambda *a, **k: trained.append(train_members(*a, **k)) or trained[-1]
    names["mse"] = lambda forecast, truth: forecasts.append(forecast)
    rows = names[trial](replace(SERIES, values=values), rate=15, run=0, seed=0)
    members = trained[0]
    weights = [network.args[0] for network in members.networks]
    learned = [
        members.fills,
        members.centre,
        members.scale,
        *weights,
        [row["weight"] for row in rows if "weight" in row],
    ]
    return learned, dict(zip([row["method"] for row in rows if "mse" in row], forecasts, strict=True))


@pytest.mark.parametrize(("notebook", "trial"), [("03", "fi_gem_trial"), ("04", "rmd_fse_trial")])
def test_changing_hidden_or_later_values_changes_no_fill_scaler_weight_or_earlier_forecast(notebook, trial):
    hidden = np.isnan(masks.scattered(SERIES.values[:HISTORY], 15, rng_for("mask", 0, SERIES.name, 15, 0)))
    changed = SERIES.values.copy()
    changed[np.flatnonzero(hidden)] += 500
    changed[HISTORY + CHANGED_FROM :] += 500
    (learned, forecasts), (learned_after, forecasts_after) = (
        watch(notebook, trial, v) for v in (SERIES.values, changed)
    )
    for before, after in zip(learned, learned_after, strict=True):
        assert np.array_equal(before, after)
    for method, before in forecasts.items():
        same = before == forecasts_after[method]
        assert same[: CHANGED_FROM + 1].all() == (method != "reference"), method
        assert not same[CHANGED_FROM + 1], method


@pytest.mark.parametrize("notebook", ["02", "05"])
@pytest.mark.parametrize("method", IMPUTERS)
def test_changing_hidden_values_changes_no_fill(notebook, method):
    names = definitions(notebook)
    names["fill_scores"] = lambda filled, gappy, truth: (filled, gappy)
    extra = {"hide": masks.scattered} if notebook == "05" else {}
    filled, gappy = names["fill_trial"](SERIES, 30, 0, IMPUTERS[method], 0, **extra)
    changed = replace(SERIES, values=np.nan_to_num(gappy, nan=-999))
    assert np.array_equal(filled, names["fill_trial"](changed, 30, 0, IMPUTERS[method], 0, **extra)[0])
