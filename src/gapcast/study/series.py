"""The series as the notebooks study them: of one length, and labelled."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gapcast import datasets
from gapcast.gaps import find_runs
from gapcast.study import paths
from gapcast.study.record import Record

STUDIED = ("mackey-glass", "sunspots", "gauge-height", "air-temperature")
KINDS = {"river": "Rivers", "temperature": "Temperatures", "other": "Other series"}


def load_series(names: str | Iterable[str] = STUDIED, *, length: int = 2000) -> dict[str, Record]:
    """By title, the last `length` values of each series. A name may also be "panel", or a kind in it such as "river".

    A series of data/series.toml gives its longest stretch without a gap; one of the panel keeps its few real gaps.
    """
    records = [record for name in ([names] if isinstance(names, str) else names) for record in _named(name, length)]
    return {record.title: record for record in records}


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
    return Record(entry.name, entry.title, entry.unit, entry.step, False, values, entry.kind)


def mackey_glass_every(every: int, *, length: int = 2000) -> Record:
    """Mackey-Glass at another sampling step."""
    values = pd.read_csv(paths.raw("mackey_glass.csv"))["x"].to_numpy()[::every][-length:].copy()
    return replace(_record("mackey-glass", length), step=f"{every} time unit{'s' * (every != 1)}", values=values)


def _record(name: str, length: int) -> Record:
    series, entry = datasets.load(name), datasets.catalogue()[name]
    paths.used(datasets.DATA / "series.toml")
    path = paths.used(datasets.DATA / entry.get("original", entry["file"]))
    unit = entry["unit"]
    if "original" in entry:
        from gapcast.tool.files.reading import read  # only a reader's own file loads the tool

        table = read(path)
        if table.shape[1] != 1:
            raise ValueError(f"{path.name} must hold one column of readings, but has {', '.join(table.columns)}")
        series, unit = table.iloc[:, 0], entry["original_unit"]
    stand_in = "stands_in_for" in entry and "original" not in entry
    starts, ends = find_runs(series.notna().to_numpy())
    longest = np.argmax(ends - starts)
    values = series.to_numpy(float)[starts[longest] : ends[longest]][-length:].copy()
    kind = entry.get("kind", "")
    return Record(name, entry["title"] + " (stand-in)" * stand_in, unit, entry["step"], stand_in, values, kind)
