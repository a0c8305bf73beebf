"""The series as the notebooks study them: complete, of one length, and labelled."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from gapcast import datasets
from gapcast.gaps import find_runs
from gapcast.study import paths
from gapcast.study.record import Record


def load_series(names: Iterable[str], *, length: int = 2000) -> dict[str, Record]:
    """By title, the last `length` values of each series' longest stretch without a gap."""
    records = [_record(name, length) for name in names]
    return {record.title: record for record in records}


def mackey_glass_every(every: int, *, length: int = 2000) -> Record:
    """Mackey-Glass at another sampling step."""
    values = pd.read_csv(paths.raw("mackey_glass.csv"))["x"].to_numpy()[::every][-length:].copy()
    return replace(_record("mackey-glass", length), step=f"{every} time units", values=values)


def _record(name: str, length: int) -> Record:
    series, entry = datasets.load(name), datasets.catalogue()[name]
    paths.used(datasets.DATA / "series.toml")
    path = paths.used(datasets.DATA / entry.get("original", entry["file"]))
    unit = entry["unit"]
    if "original" in entry:
        from gapcast.files.reading import read  # only a reader's own file loads the tool

        table = read(path)
        if table.shape[1] != 1:
            raise ValueError(f"{path.name} must hold one column of readings, but has {', '.join(table.columns)}")
        series, unit = table.iloc[:, 0], entry["original_unit"]
    stand_in = "stands_in_for" in entry and "original" not in entry
    starts, ends = find_runs(series.notna().to_numpy())
    longest = np.argmax(ends - starts)
    values = series.to_numpy(float)[starts[longest] : ends[longest]][-length:].copy()
    return Record(name, entry["title"] + " (stand-in)" * stand_in, unit, entry["step"], stand_in, values)
