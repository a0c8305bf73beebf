"""What the notebooks call: series, masks, the trial runner, benchmarks, verdicts, charts and output."""

from importlib import import_module
from typing import Any

from gapcast.study.seeds import rng_for
from gapcast.study.trials import run_trials

__all__ = ["benchmark", "benchmark_forecasts", "rng_for", "run_trials"]


def __getattr__(name: str) -> Any:
    """The benchmarks load every method and the plots, which a worker or a notebook may not need."""
    if name in ("benchmark", "benchmark_forecasts"):
        return getattr(import_module("gapcast.study.benchmarks"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
