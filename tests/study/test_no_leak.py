"""Hidden and future values reach nothing but the score, in the trials that the notebooks run, under every reading."""

from dataclasses import replace

import numpy as np
import pytest

from gapcast.imputers import IMPUTERS
from gapcast.study import entrants, experiments, masks, rng_for
from gapcast.study.dissertation import ensemble_trial, fill_claims, variants
from gapcast.study.dissertation.ensembles import CONTROL_FILL, DESIGNS, UNITS
from gapcast.study.series import load_series

(SERIES,) = load_series(["sunspots"], length=400).values()
HISTORY, CHANGED_FROM = 320, 30
FILLS = IMPUTERS | {one.name: one.function() for method in variants.FILL_CHANGES for one in variants.variants(method)}
FILLS |= entrants.fills(fill_claims.every_control()) | entrants.fills(["mended-wdc", "kalman", "stl", "auto"])
TRAININGS = {"main": {}} | {one.choice: one.arguments for one in variants.TRAINING_CHANGES}


def watch(monkeypatch, values, design, changes):
    """What the trial learned from the gappy history, and each method's forecasts."""
    trained, train_members = [], ensemble_trial.train_members
    options = {"fills": design.fills | changes.get("fills", {}), "units": changes.get("units", UNITS)}
    options["controls"] = [CONTROL_FILL]
    with monkeypatch.context() as patch:
        patch.setattr(
            ensemble_trial, "train_members", lambda *a, **k: trained.append(train_members(*a, **k)) or trained[-1]
        )
        patch.setattr(ensemble_trial, "score", lambda forecast, test: forecast)
        series = replace(SERIES, values=values)
        row = ensemble_trial.ensemble_trial(series, 15, 0, 0, design.train, gaps=masks.scattered, **options)
    row |= {f"control, {name}": value for name, value in row.pop(f"all on {CONTROL_FILL}").items()}
    learned = [row.pop(name) for name in list(row) if "weights" in name]
    for members in trained[0], trained[-1]:  # the ensemble and its control
        learned += [members.fills, members.centre, members.scale, *(net.args[0] for net in members.networks)]
    return learned, row


@pytest.mark.parametrize("changes", TRAININGS.values(), ids=TRAININGS)
@pytest.mark.parametrize("name", ["fi-gem", "extended-rmd-fse"])
def test_changing_hidden_or_later_values_changes_no_fill_scaler_weight_or_earlier_forecast(name, changes, monkeypatch):
    hidden = np.isnan(masks.scattered(SERIES.values[:HISTORY], 15, rng_for("mask", 0, SERIES.name, 15, 0)))
    changed = SERIES.values.copy()
    changed[np.flatnonzero(hidden)] += 500
    changed[HISTORY + CHANGED_FROM :] += 500
    (learned, forecasts), (learned_after, forecasts_after) = (
        watch(monkeypatch, values, DESIGNS[name], changes) for values in (SERIES.values, changed)
    )
    for before, after in zip(learned, learned_after, strict=True):
        assert np.array_equal(before, after)
    for method, before in forecasts.items():
        same = before == forecasts_after[method]
        assert same[: CHANGED_FROM + 1].all(), method
        assert not same[CHANGED_FROM + 1], method


@pytest.mark.parametrize("method", FILLS)
def test_changing_hidden_values_changes_no_fill(method, monkeypatch):
    monkeypatch.setattr(experiments, "scores", lambda answer, *_: {"filled": answer.values})
    filled = experiments.fill_trial(SERIES, masks.scattered, 30, 0, FILLS[method], 0)["filled"]
    gappy = experiments.mask_of(SERIES, masks.scattered, 30, 0, 0)
    changed = replace(SERIES, values=np.nan_to_num(gappy, nan=-999))
    assert np.array_equal(filled, experiments.fill_trial(changed, masks.scattered, 30, 0, FILLS[method], 0)["filled"])


def test_a_forecaster_sees_only_readings_from_before_the_values_that_score_it():
    seen, clock = [], replace(SERIES, values=np.arange(400.0), origins=(280, 340, 396), horizon=4)
    (spy,) = entrants.forecasts(lambda y, horizon: seen.append(y) or np.full(horizon, len(y) - 1)).values()
    for run in range(3):
        row = experiments.forecast_trial(clock, masks.scattered, 20, run, spy, 0)
        assert row["errors"].tolist() == [1, 2, 3, 4]
        assert np.isnan(seen[-1]).mean() == pytest.approx(0.2, abs=0.01)
        assert np.nanmax(seen[-1]) < len(seen[-1])
