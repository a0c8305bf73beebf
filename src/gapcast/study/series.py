"""The series as the notebooks study them: of one length, and labelled."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gapcast import datasets
from gapcast.arrays import Floats
from gapcast.gaps import find_runs
from gapcast.study import competitions, paths
from gapcast.study.record import Record

STUDIED = ("mackey-glass", "sunspots", "gauge-height", "air-temperature")
KINDS = {"river": "Rivers", "temperature": "Temperatures", "other": "Other series"}
SECOND_KINDS = {"environment": "Environment", "energy": "Energy", "economy": "Economy", "people": "People"}
# Each is a list in data/, and a folder of data/raw/.
COLLECTIONS = {"panel": "panel", "second-panel": "second_panel", "networks": "networks"}


def load_series(names: str | Iterable[str] = STUDIED, *, length: int = 2000) -> dict[str, Record]:
    """By title, the last `length` values of each series. A name may also be a collection, or a kind such as "river".

    A series of data/series.toml gives its longest stretch without a gap; one of a collection keeps its few real gaps.
    A competition's series are whole.
    """
    if isinstance(names, str):
        names = [names]
    return {record.title: record for name in names for record in _named(name, length)}


def _named(name: str, length: int) -> list[Record]:
    if name in datasets.catalogue():
        return [_record(name, length)]
    if name in competitions.SETS:
        return competitions.load_set(name)
    for collection, folder in COLLECTIONS.items():
        listed = pd.read_csv(paths.used(datasets.DATA / f"{folder}.csv"))
        chosen = listed[(name == collection) | (listed["kind"] == name) | (listed["name"] == name)]
        if len(chosen):
            return [_from_collection(folder, entry, length) for entry in chosen.itertuples()]
    known = ", ".join([*datasets.catalogue(), *COLLECTIONS, *KINDS, *SECOND_KINDS, *competitions.SETS])
    raise ValueError(f"there is no series {name!r}; choose from {known}, or a name in a collection's list in data/")


def _from_collection(folder: str, entry: Any, length: int) -> Record:
    table = pd.read_csv(paths.raw(f"{folder}/{entry.name}.csv"), index_col=0)
    return Record(
        name=entry.name,
        title=entry.title,
        unit=entry.unit,
        step=entry.step,
        stand_in=False,
        values=table.squeeze("columns").to_numpy(float)[-length:].copy(),
        kind=entry.kind,
        period=entry.period,
    )


def mackey_glass_every(every: int, *, length: int = 2000) -> Record:
    """Mackey-Glass at another sampling step."""
    values = pd.read_csv(paths.raw("mackey_glass.csv"))["x"].to_numpy()[::every][-length:].copy()
    step = "1 time unit" if every == 1 else f"{every} time units"
    return replace(_record("mackey-glass", length), step=step, values=values)


def _record(name: str, length: int) -> Record:
    series = datasets.load(name)
    entry = datasets.catalogue()[name]
    paths.used(datasets.DATA / "series.toml")
    path = paths.used(datasets.DATA / entry.get("original", entry["file"]))
    unit = entry["unit"]
    if "original" in entry:
        from gapcast.tool.files.reading import read  # only a reader's own file loads the tool

        table = read(path)
        if table.shape[1] != 1:
            raise ValueError(f"{path.name} must hold one column of readings, but has {', '.join(table.columns)}")
        series = table.iloc[:, 0]
        unit = entry["original_unit"]
    stand_in = "stands_in_for" in entry and "original" not in entry
    return Record(
        name=name,
        title=f"{entry['title']} (stand-in)" if stand_in else entry["title"],
        unit=unit,
        step=entry["step"],
        stand_in=stand_in,
        values=_longest_stretch(series.to_numpy(float))[-length:].copy(),
        kind=entry.get("kind", ""),
        period=entry.get("period"),
    )


def _longest_stretch(values: Floats) -> Floats:
    starts, ends = find_runs(~np.isnan(values))
    longest = np.argmax(ends - starts)
    return values[starts[longest] : ends[longest]]
