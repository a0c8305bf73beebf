"""Map a trial over a grid, in parallel, keeping each finished trial."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from gapcast.atomic import replacing
from gapcast.study import committed, paths
from gapcast.study.fingerprints import fingerprint
from gapcast.study.keys import digest, hash_of, refuse_edited_code
from gapcast.workers import worker_count

Row = dict[str, Any]
Trial = Callable[..., Row | list[Row]]
CONNECTION_SECONDS = 10

# Only this process shows progress. tqdm's own lock is a semaphore, which a kernel that is stopped would leak.
tqdm.set_lock(threading.RLock())


class TrialError(RuntimeError):
    """A trial raised. The message names its place in the grid."""


class Case(NamedTuple):
    """One point of a grid."""

    labels: Row
    arguments: Row
    key: str

    @property
    def name(self) -> str:
        return ", ".join(f"{axis} {label}" for axis, label in self.labels.items())


def run_trials(trial: Trial, grid: Mapping[str, Iterable[Any]], **fixed: Any) -> pd.DataFrame:
    """Call `trial` with each combination of the grid's axes, and the `fixed` arguments, by name.

    An axis is a list of values, or a dict from labels to values. A trial returns a row (a dict) or a list of rows; the
    result has them in grid order, after a column of labels for each axis. A trial is cached under its arguments and the
    code that it reaches, so it must take its data as arguments and its random numbers from `rng_for`.
    """
    axes = {name: _labelled(axis) for name, axis in grid.items()}
    cases = _cases(trial, axes, fixed)
    refuse_edited_code()
    inputs = fingerprint((trial, axes, fixed)) if committed.is_logging() else ""
    results = _results(trial, cases, inputs)
    return pd.DataFrame(case.labels | row for case, rows in zip(cases, results, strict=True) for row in rows)


def _labelled(axis: Iterable[Any]) -> dict[Any, Any]:
    return dict(axis) if isinstance(axis, Mapping) else {value: value for value in axis}


def _cases(trial: Trial, axes: dict[str, dict[Any, Any]], fixed: Row) -> list[Case]:
    shared_key = digest((trial, fixed))
    value_keys = {(name, label): digest((name, value)) for name, axis in axes.items() for label, value in axis.items()}
    cases = []
    for point in product(*axes.values()):
        labels = dict(zip(axes, point, strict=True))
        arguments = {name: axes[name][label] for name, label in labels.items()}
        key = hash_of(shared_key, *sorted(value_keys[place] for place in labels.items()))
        cases.append(Case(labels, arguments | fixed, key))
    return cases


def _results(trial: Trial, cases: list[Case], inputs: str) -> list[list[Row]]:
    """Each case's rows, replayed or else logged. `inputs` is the fingerprint of the whole call."""
    grid = hash_of(trial.__name__, *(case.name for case in cases))
    if results := committed.replayed(trial.__name__, grid, inputs):
        return results
    results = _finished(trial, cases)
    committed.log(grid, inputs, [case.key for case in cases], results)
    return results


def _finished(trial: Trial, cases: list[Case]) -> list[list[Row]]:
    """Each case's rows: from the cache, else from the committed trials, else computed."""
    folder = paths.cache() / trial.__name__
    folder.mkdir(parents=True, exist_ok=True)
    absent = {case.key: case for case in cases if not (folder / case.key).exists()}
    reused = committed.unchanged(list(absent)) if absent else {}
    if reused:
        print(f"  {trial.__name__}: {len(reused):,} unchanged trials come from the committed runs", file=sys.stderr)
    if waiting := [case for key, case in absent.items() if key not in reused]:
        _compute(trial, waiting, folder)
    keys = [case.key for case in cases]
    return [reused[key] if key in reused else pickle.loads((folder / key).read_bytes()) for key in keys]


def _compute(trial: Trial, cases: list[Case], folder: Path) -> None:
    with _workers() as parallel:
        finished = parallel(joblib.delayed(_call)(trial, case) for case in cases)
        progress = tqdm(finished, desc=f"  {trial.__name__}", total=len(cases), unit="trial", mininterval=2, ncols=88)
        for rows, case in zip(progress, cases, strict=True):
            refuse_edited_code()
            with replacing(folder / case.key) as temporary:
                temporary.write_bytes(pickle.dumps(rows))


def _call(trial: Trial, case: Case) -> list[Row]:
    # Threaded sums depend on the number of threads, and results must not.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        try:
            rows = trial(**case.arguments)
        except Exception as error:
            raise TrialError(f"{trial.__name__} failed for {case.name}: {type(error).__name__}: {error}") from error
    return [rows] if isinstance(rows, dict) else rows


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding the pools costs more than a small trial, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def _workers() -> Iterator[joblib.Parallel]:
    """Every core, or GAPCAST_WORKERS of them, or the Dask cluster at GAPCAST_SCHEDULER."""
    if not (scheduler := os.environ.get("GAPCAST_SCHEDULER")):
        yield joblib.Parallel(worker_count(), return_as="generator", max_nbytes=None)
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CONNECTION_SECONDS)
    except (OSError, ValueError):
        raise ConnectionError(f"no Dask scheduler answers at {scheduler}; check SCHEDULER, or leave it out") from None
    with client, joblib.parallel_config(backend="dask"):
        yield joblib.Parallel(-1, return_as="generator")
