"""The dissertation's four series, as listed in data/series.toml."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries its own copy of the data; a checkout keeps it at the top.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1] / "data"


def catalogue() -> dict[str, dict[str, Any]]:
    """Each series' file, column, title and unit, and the record it stands in for, if any."""
    return tomllib.loads((DATA / "series.toml").read_text(encoding="utf-8"))


def load(name: str) -> pd.Series:
    """One of "mackey-glass", "sunspots", "gauge-height" and "air-temperature", whole.

    The last two are stand-ins for the dissertation's Thai records. Mackey-Glass is sampled every 6 time units.
    """
    entries = catalogue()
    if name not in entries:
        raise ValueError(f"there is no series {name!r}; choose from {', '.join(entries)}")
    entry = entries[name]
    table = pd.read_csv(DATA / entry["file"], index_col=0)
    if table.index.name == "date":
        table.index = pd.DatetimeIndex(table.index, freq="infer")
    return table[entry["column"]].iloc[:: entry.get("every", 1)].astype(float).rename(name)
