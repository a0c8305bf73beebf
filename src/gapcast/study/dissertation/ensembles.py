"""The three ensembles of chapter 3, and their trials as tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from gapcast.arrays import Floats
from gapcast.forecasters.ensemble import FIVE_FILLS, UNITS
from gapcast.forecasters.rmd_fse import SIX_FILLS
from gapcast.networks import fir, mlp
from gapcast.networks.training import Trainer
from gapcast.study.dissertation.ensemble_trial import ensemble_trial, reference_trial
from gapcast.study.masks import scattered
from gapcast.study.record import Record
from gapcast.study.trials import run_trials

Fills = Mapping[str, Callable[..., Floats]]
BASELINES = ["autoregression", "last-value"]
CONTROL_FILL = "em"
# With their sizes named, so that a notebook which names the same sizes shares these trials.
MLP = partial(mlp.train_mlp, hidden=mlp.HIDDEN)
FIR = partial(fir.train_fir, hidden=fir.HIDDEN, output_taps=fir.OUTPUT_TAPS)


class Design(NamedTuple):
    train: Trainer
    fills: Fills  # what one trial trains: the two forms of RMD-FSE share their first five networks
    members: list[str]
    rule: str
    series: tuple[str, ...]  # on which the dissertation tests it


DESIGNS = {
    "fi-gem": Design(MLP, FIVE_FILLS, list(FIVE_FILLS), "GEM", ("mackey-glass", "sunspots")),
    "rmd-fse": Design(FIR, SIX_FILLS, list(FIVE_FILLS), "GASEN", ("sunspots", "gauge-height")),
    "extended-rmd-fse": Design(FIR, SIX_FILLS, list(SIX_FILLS), "GASEN", ("sunspots", "gauge-height")),
}


class Trained(NamedTuple):
    """An ensemble's trials, indexed by series, rate and run."""

    name: str
    train: Trainer
    trials: pd.DataFrame

    def errors(self, rule: str = "") -> pd.DataFrame:
        """Test MSEs, a column for each member, for the ensemble (under its own rule, or another) and each baseline."""
        design = DESIGNS[self.name]
        joined = self.trials[f"{rule or design.rule} of {len(design.members)}"].rename(self.name)
        errors = pd.concat([self.trials[design.members], joined, self.trials[BASELINES]], axis=1)
        return errors.rename_axis(columns="method")

    def control(self, fill: str = CONTROL_FILL) -> "Trained":
        """As many networks on this one fill, from the same trials."""
        scores = pd.DataFrame(self.trials[f"all on {fill}"].tolist(), self.trials.index)
        return self._replace(trials=scores.join(self.trials[BASELINES]))

    def weights(self) -> pd.DataFrame:
        """GASEN's evolved weights, a column for each member."""
        members = pd.Index(DESIGNS[self.name].members, name="method")
        return pd.DataFrame(self.trials[f"weights of {len(members)}"].tolist(), self.trials.index, members)


def run_ensemble(
    name: str,
    records: Mapping[str, Record],
    *,
    rates: Iterable[float],
    runs: int,
    seed: int,
    sizes: Mapping[str, int] | None = None,
    fills: Fills | None = None,
    controls: Iterable[str] = (CONTROL_FILL,),
    gaps: Callable[..., Floats] = scattered,
    units: Sequence[float] = UNITS,
) -> Trained:
    """Run `ensemble_trial` over the grid.

    sizes: the networks' sizes, as keywords of their trainer.
    fills: replaces the fills of the members that it names.
    controls: the members on whose one fill all the networks are trained again.
    """
    design = DESIGNS[name]
    train = partial(design.train, **(sizes or {}))
    used = {member: (fills or {}).get(member, fill) for member, fill in design.fills.items()}
    grid = {"series": records, "rate": rates, "run": range(runs)}
    fixed = {"train": train, "fills": used, "gaps": gaps, "units": units, "controls": list(controls)}
    trials = run_trials(ensemble_trial, grid, seed=seed, **fixed)
    return Trained(name, train, trials.set_index(list(grid)))


def against_reference(trained: Trained, records: Mapping[str, Record], seed: int) -> pd.DataFrame:
    """A row per series, rate, run and method, with its test `mse`, and that over the reference network's, `p_d`."""
    runs = trained.errors().stack().rename("mse").reset_index()
    grid = {"series": records, "run": runs["run"].unique().tolist()}
    runs = runs.merge(run_trials(reference_trial, grid, seed=seed, train=trained.train), how="left")
    return runs.assign(p_d=runs["mse"] / runs["reference"])
