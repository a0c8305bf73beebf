"""Chapter 3's claims, each beside its control."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.study.dissertation import claims
from gapcast.study.dissertation.ensembles import DESIGNS, Trained
from gapcast.study.record import Record
from gapcast.study.verdicts import TAIL, Control

ONE_FILL = "as many networks on one fill"
RESAMPLES = 999


def judge_ensemble(
    trained: Trained,
    records: Mapping[str, Record],
    *,
    rule: str = "",
    split: Callable[..., Iterator[tuple[Record, pd.DataFrame]]] = claims.by_series,
) -> Iterator[claims.Row]:
    """An ensemble's claims on each series or, with `split=by_kind`, over each kind. `rule` joins both ensembles."""
    name, members = trained.name, DESIGNS[trained.name].members
    pairs = zip(split(trained.errors(rule), records), split(trained.control().errors(rule), records), strict=True)
    for (series, errors), (_, one_fill) in pairs:
        against = claims.beats(errors.assign(control=one_fill[name]), name, "control")
        # In the ensemble's place, the control has to beat its own networks.
        yield claims.row(
            f"{name}-beats-members",
            claims.beats_each(errors, name, members),
            series,
            claims.signs(errors, name, members, "P′d"),
            control=Control(ONE_FILL, against, claims.beats_each(one_fill, name, members)),
            won=claims.series_won(errors, name, members),
        )
        if name == "fi-gem" and split is claims.by_series:
            yield claims.row(
                "fi-gem-lowest",
                claims.beats_each_at_every_rate(errors, name, members),
                series,
                control=Control(ONE_FILL, against, claims.beats_each_at_every_rate(one_fill, name, members)),
            )


def against_controls(trained: Trained, records: Mapping[str, Record]) -> Iterator[dict[str, Any]]:
    """The ensemble against each of its controls: one fill for the fills, and two plainer rules for its rule."""
    name = trained.name
    controls = {
        ONE_FILL: trained.control().errors()[name],
        "a plain average": trained.errors("plain average")[name],
        "the network that validates best": trained.errors("best network")[name],
    }
    for series, errors in claims.by_series(trained.errors().assign(**controls), records):
        for plainer in controls:
            finding = claims.beats(errors, name, plainer)
            yield {"method": name, "series": series.title, "control": plainer, **finding.columns()}


def explained_by_rate(weights: pd.DataFrame, rng: np.random.Generator) -> dict[str, float]:
    """The share of the variance of one series' weights that lies between the missing rates.

    Its upper bound comes from resampling the runs. By chance alone the share is (rates - 1) / (trials - 1).
    """
    runs = weights.index.get_level_values("run").nunique()
    cube = weights.sort_index(level=["run", "rate"]).to_numpy().reshape(runs, -1, weights.shape[1])
    resampled = [_share_between_rates(rng.choice(cube, runs)) for _ in range(RESAMPLES)]
    return {
        "share": _share_between_rates(cube),
        "upper_bound": float(np.quantile(resampled, 1 - TAIL)),
        "by_chance": (cube.shape[1] - 1) / (len(weights) - 1),
    }


def _share_between_rates(cube: Floats) -> float:
    """`cube` is by run, rate and member."""
    between = cube.mean(axis=0).var(axis=0).sum()
    total = cube.var(axis=(0, 1)).sum()
    return float(between / total) if total else 0.0
