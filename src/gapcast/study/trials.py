"""Map a trial over a grid, in parallel, keeping each finished trial."""

import hashlib
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from gapcast.atomic import replacing
from gapcast.study import committed, paths
from gapcast.study.keys import digest, refuse_edited_code

Row = dict[str, Any]
CONNECTION_SECONDS = 10

# Only this process shows progress. tqdm's own lock is a semaphore, which a kernel that is stopped would leak.
tqdm.set_lock(threading.RLock())


class TrialError(RuntimeError):
    """A trial raised. The message names its place in the grid."""


def run_trials(trial: Callable[..., Row | list[Row]], grid: Mapping[str, Iterable[Any]], **fixed: Any) -> pd.DataFrame:
    """Call `trial` with each combination of the grid's axes, and the `fixed` arguments, by name.

    An axis is a list of values, or a dict from labels to values. A trial returns a row (a dict) or a list of rows; the
    result has them in grid order, after a column of labels for each axis. A trial is cached under its arguments and the
    code that it reaches, so it must take its data as arguments and its random numbers from `rng_for`.
    """
    axes = [
        [(name, label, value, digest(value)) for label, value in _labelled(axis).items()] for name, axis in grid.items()
    ]
    points = list(product(*axes))
    cases = [", ".join(f"{name} {label}" for name, label, _, _ in point) for point in points]
    shared = digest((trial, fixed))
    keys = [_hash(shared, *sorted(f"{name}={key}" for name, _, _, key in point)) for point in points]
    refuse_edited_code()
    if call := committed.replayed(_hash(trial.__name__, *cases)):
        results = call["rows"]
        if call["keys"] != keys:
            print(f"  {trial.__name__}: the code or libraries have changed since it was committed", file=sys.stderr)
    else:
        arguments = [{name: value for name, _, value, _ in point} | fixed for point in points]
        results = _finished(trial, keys, cases, arguments)
        committed.log(_hash(trial.__name__, *cases), keys, results)
    return pd.DataFrame(
        {name: label for name, label, _, _ in point} | row
        for point, rows in zip(points, results, strict=True)
        for row in rows
    )


def _finished(
    trial: Callable[..., Row | list[Row]], keys: list[str], cases: list[str], arguments: list[Row]
) -> list[list[Row]]:
    """Each case's rows: from the cache, else from the committed trials, else computed."""
    folder = paths.cache() / trial.__name__
    folder.mkdir(parents=True, exist_ok=True)
    absent = {key: (case, given) for key, case, given in zip(keys, cases, arguments, strict=True)}
    absent = {key: case for key, case in absent.items() if not (folder / key).exists()}
    reused = committed.unchanged(list(absent)) if absent else {}
    if reused:
        print(f"  {trial.__name__}: {len(reused):,} unchanged trials come from the committed runs", file=sys.stderr)
    if waiting := {folder / key: case for key, case in absent.items() if key not in reused}:
        _compute(trial, waiting)
    return [reused[key] if key in reused else pickle.loads((folder / key).read_bytes()) for key in keys]


def _hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _labelled(axis: Iterable[Any]) -> Mapping[Any, Any]:
    return axis if isinstance(axis, Mapping) else {value: value for value in axis}


def _compute(trial: Callable[..., Row | list[Row]], waiting: dict[Path, tuple[str, Row]]) -> None:
    with _workers() as parallel:
        finished = parallel(joblib.delayed(_call)(trial, *case) for case in waiting.values())
        progress = tqdm(finished, desc=f"  {trial.__name__}", total=len(waiting), unit="trial", mininterval=2, ncols=88)
        for rows, file in zip(progress, waiting, strict=True):
            refuse_edited_code()
            with replacing(file) as temporary:
                temporary.write_bytes(pickle.dumps(rows))


def _call(trial: Callable[..., Row | list[Row]], case: str, arguments: Row) -> list[Row]:
    # Threaded sums depend on the number of threads, and results must not.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        try:
            rows = trial(**arguments)
        except Exception as error:
            raise TrialError(f"{trial.__name__} failed for {case}: {type(error).__name__}: {error}") from error
    return [rows] if isinstance(rows, dict) else rows


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding the pools costs more than a small trial, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def _workers() -> Iterator[joblib.Parallel]:
    """Every core, or GAPCAST_WORKERS of them, or the Dask cluster at GAPCAST_SCHEDULER."""
    if not (scheduler := os.environ.get("GAPCAST_SCHEDULER")):
        yield joblib.Parallel(int(os.environ.get("GAPCAST_WORKERS") or -1), return_as="generator", max_nbytes=None)
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CONNECTION_SECONDS)
    except (OSError, ValueError):
        raise ConnectionError(f"no Dask scheduler answers at {scheduler}; check SCHEDULER, or leave it out") from None
    with client, joblib.parallel_config(backend="dask"):
        yield joblib.Parallel(-1, return_as="generator")
