"""Work through the columns of a frame, in parallel where that repays starting the workers."""

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import joblib
from tqdm import tqdm

from gapcast.api.bounds import Limits
from gapcast.api.inputs import Table
from gapcast.arrays import Floats

Result = TypeVar("Result")

MANY_COLUMNS, MANY_VALUES = 8, 200_000
QUIET_SECONDS = 2  # a quicker job shows no progress bar


def each_column(work: Callable[..., Result], table: Table, limits: Sequence[Limits], **options: Any) -> list[Result]:
    """`work(y, bounds=..., periods=..., **options)` for each column alone, so that its company changes nothing."""
    alone = len(table.columns) == 1
    jobs = (
        partial(naming_faults, work, None if alone else name, y, bounds=limit.pair, periods=table.periods, **options)
        for (name, y), limit in zip(table.columns.items(), limits, strict=True)
    )
    return share_out(table, jobs)


def share_out(table: Table, jobs: Iterable[Callable[[], Result]]) -> list[Result]:
    """The results of one job for each column."""
    count = len(table.columns)
    repays = count >= MANY_COLUMNS or count * len(table.index) >= MANY_VALUES
    workers = min(count, int(os.environ.get("GAPCAST_WORKERS") or joblib.cpu_count())) if repays else 1
    results = joblib.Parallel(n_jobs=workers, return_as="generator", max_nbytes=None)(
        joblib.delayed(job)() for job in jobs
    )
    return list(tqdm(results, total=count, unit="column", delay=QUIET_SECONDS, leave=False, disable=count == 1))


def naming_faults(work: Callable[..., Result], name: Hashable, y: Floats, **options: Any) -> Result:
    try:
        return work(y, **options)
    except ValueError as fault:
        if name is None:
            raise
        raise ValueError(f"column {name!r}: {fault}") from fault
