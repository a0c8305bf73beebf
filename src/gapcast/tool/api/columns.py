"""Work through the columns of a frame, in parallel where that repays starting the workers."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import joblib
from numba.core import event
from tqdm import tqdm

from gapcast.tool.api.inputs import Result, Table, naming_faults
from gapcast.workers import worker_count

MANY_COLUMNS, MANY_VALUES = 8, 200_000
QUIET_SECONDS = 2  # a quicker job shows no progress bar


class _Compiling(event.Listener):
    """numba calls this only when its cache lacks a function."""

    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("gapcast."):
            _announce_compiling()

    def on_end(self, compilation: event.Event) -> None:
        pass


@cache  # once in each process
def _announce_compiling() -> None:
    logging.getLogger("gapcast").warning(
        "gapcast is compiling its inner loops. This takes some seconds, the first time."
    )


def _do(job: Callable[[], Result]) -> Result:
    """A worker imports this module to find the function, and so listens too."""
    return job()


event.register("numba:compile", _Compiling())


def each_column(work: Callable[..., Result], table: Table, **options: Any) -> list[Result]:
    """`work(quantity, **options)` for each column alone, so that its company changes nothing."""
    return each_its_own([partial(work, **options)] * len(table.columns), table)


def each_its_own(works: Sequence[Callable[..., Result]], table: Table) -> list[Result]:
    """Likewise, with a function for each column."""
    alone = len(table.columns) == 1
    jobs = (
        partial(naming_faults, work, None if alone else name, quantity)
        for work, (name, quantity) in zip(works, table.columns.items(), strict=True)
    )
    return share_out(table.shape, jobs)


def share_out(shape: tuple[int, int], jobs: Iterable[Callable[[], Result]]) -> list[Result]:
    """The results of one job for each column of a table of that shape."""
    steps, count = shape
    if count == 1:
        return [job() for job in jobs]
    repays = count >= MANY_COLUMNS or count * steps >= MANY_VALUES
    workers = min(count, worker_count()) if repays else 1
    results = joblib.Parallel(n_jobs=workers, return_as="generator", max_nbytes=None)(
        joblib.delayed(_do)(job) for job in jobs
    )
    return list(tqdm(results, total=count, unit="column", delay=QUIET_SECONDS, leave=False))
