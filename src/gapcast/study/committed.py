"""The finished trials that are committed beside the results, so that redrawing a figure need not recompute them.

A build logs each call of `run_trials`, and the log becomes data/trials/NOTEBOOK.json.xz. GAPCAST_COMMITTED says how the
files are used: "ignore", for a real rebuild; a file's path, to replay it; by default, wherever a trial's key is equal.
"""

import json
import lzma
import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gapcast.study import paths

Rows = list[dict[str, Any]]
IGNORE = "ignore"
PLAIN_KINDS = "biufU"  # of NumPy's types: truth values, numbers and text
ADVICE = "Run `make all` to recompute them, or `make figures FORMAT=pdf` to draw them as they were, into build/."


class NotCommittedError(RuntimeError):
    """A notebook that is being redrawn asks for trials other than those committed."""


def file_of(notebook: str, root: Path = paths.ROOT) -> Path:
    return root / paths.TRIALS / f"{notebook}.json.xz"


def unchanged(keys: list[str]) -> dict[str, Rows]:
    """The committed rows of those trials whose code and arguments are the same."""
    known = {} if os.environ.get("GAPCAST_COMMITTED") else _by_key()
    return {key: known[key] for key in keys if key in known}


def replayed(trial: str, grid: str, inputs: str) -> list[Rows] | None:
    """While a notebook is redrawn, the rows of its next call, which must have this grid and this fingerprint."""
    file = os.environ.get("GAPCAST_COMMITTED")
    if not file or file == IGNORE:
        return None
    call = next(_calls(Path(file)), None)
    notebook = Path(file).name.split(".")[0]
    if call is None or call["grid"] != grid:
        raise NotCommittedError(f"the trials of {notebook} are not the committed ones; run `make all` to compute them")
    if call["rows"] is not None and call.get("inputs") != inputs:
        change = f"{notebook}: the code or data of {trial} have changed since its results were committed"
        if not os.environ.get("GAPCAST_FORMAT"):
            raise NotCommittedError(f"{change}. {ADVICE}")
        print(f"{change}; these are the committed results", file=sys.stderr)  # a paper's figures go only into build/
    return call["rows"]


def is_logging() -> bool:
    """Whether make runs this notebook."""
    return bool(os.environ.get("GAPCAST_TRIAL_LOG"))


def log(grid: str, inputs: str, keys: list[str], rows: list[Rows]) -> None:
    if file := os.environ.get("GAPCAST_TRIAL_LOG"):
        try:
            call = {"grid": grid, "inputs": inputs, "keys": keys, "rows": _encode(rows)}
        except TypeError:  # rows of objects other than numbers, text and arrays are not kept, and are computed again
            call = {"grid": grid, "inputs": inputs, "keys": [], "rows": None}
        with Path(file).open("a", encoding="utf-8") as lines:
            print(json.dumps(call), file=lines)


def pack(log_file: Path, parameters: Mapping[str, Any], file: Path) -> None:
    """The notebook's parameters on the first line, and then its log."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(lzma.compress(f"{_line(parameters)}\n".encode() + log_file.read_bytes()))


def made_with(parameters: Mapping[str, Any], file: Path) -> bool:
    return _lines(file)[0] == _line(parameters)


def _line(parameters: Mapping[str, Any]) -> str:
    return json.dumps(parameters, default=repr)


def _lines(file: Path) -> list[str]:
    return lzma.decompress(file.read_bytes()).decode().splitlines()


@cache
def _calls(file: Path) -> Iterator[dict[str, Any]]:
    return _read(file)


def _read(file: Path) -> Iterator[dict[str, Any]]:
    return (json.loads(line, object_hook=_decode) for line in _lines(file)[1:])


@cache
def _by_key() -> dict[str, Rows]:
    calls = (call for file in sorted((paths.ROOT / paths.TRIALS).glob("*.json.xz")) for call in _read(file))
    return {key: rows for call in calls for key, rows in zip(call["keys"], call["rows"] or (), strict=True)}


def _encode(value: Any) -> Any:
    """Raises TypeError for whatever JSON would give back as something else, such as a named tuple."""
    if type(value) is dict and all(type(name) is str for name in value):
        return {name: _encode(part) for name, part in value.items()}
    if type(value) is list:
        return [_encode(part) for part in value]
    if type(value) is tuple:
        return {"__tuple__": _encode(list(value))}
    if type(value) is np.ndarray and value.dtype.kind in PLAIN_KINDS:
        return {"__array__": value.ravel().tolist(), "dtype": value.dtype.str, "shape": value.shape}
    if isinstance(value, np.generic) and value.dtype.kind in PLAIN_KINDS:
        return value.item()
    if value is None or type(value) in (bool, int, float, str):
        return value
    raise TypeError


def _decode(fields: dict[str, Any]) -> Any:
    if "__array__" in fields:
        return np.array(fields["__array__"], fields["dtype"]).reshape(fields["shape"])
    return tuple(fields["__tuple__"]) if "__tuple__" in fields else fields
