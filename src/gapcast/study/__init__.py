"""What the notebooks call: series, masks, the trial runner, verdicts, charts and output."""

from gapcast.study.seeds import rng_for
from gapcast.study.trials import run_trials

__all__ = ["rng_for", "run_trials"]
