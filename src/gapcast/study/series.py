"""The series as the notebooks study them: of one length, and labelled."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gapcast import datasets
from gapcast.arrays import Floats
from gapcast.gaps import find_runs
from gapcast.study import paths
from gapcast.study.record import Record

STUDIED = ("mackey-glass", "sunspots", "gauge-height", "air-temperature")
KINDS = {"river": "Rivers", "temperature": "Temperatures", "other": "Other series"}


def load_series(names: str | Iterable[str] = STUDIED, *, length: int = 2000) -> dict[str, Record]:
    """By title, the last `length` values of each series. A name may also be "panel", or a kind in it such as "river".

    A series of data/series.toml gives its longest stretch without a gap; one of the panel keeps its few real gaps.
    """
    if isinstance(names, str):
        names = [names]
    return {record.title: record for name in names for record in _named(name, length)}


def _named(name: str, length: int) -> list[Record]:
    if name in datasets.catalogue():
        return [_record(name, length)]
    panel = pd.read_csv(paths.used(datasets.DATA / "panel.csv"))
    chosen = panel[(name == "panel") | (panel["kind"] == name) | (panel["name"] == name)]
    if chosen.empty:
        known = ", ".join([*datasets.catalogue(), "panel", *KINDS])
        raise ValueError(f"there is no series {name!r}; choose from {known}, or a name in data/panel.csv")
    return [_from_panel(entry, length) for entry in chosen.itertuples()]


def _from_panel(entry: Any, length: int) -> Record:
    values = pd.read_csv(paths.raw(f"panel/{entry.name}.csv"))["value"].to_numpy(float)[-length:].copy()
    return Record(
        name=entry.name,
        title=entry.title,
        unit=entry.unit,
        step=entry.step,
        stand_in=False,
        values=values,
        kind=entry.kind,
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
    )


def _longest_stretch(values: Floats) -> Floats:
    starts, ends = find_runs(~np.isnan(values))
    longest = np.argmax(ends - starts)
    return values[starts[longest] : ends[longest]]
