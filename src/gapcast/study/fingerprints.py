"""Whether committed trials are still those that a notebook asks for, on whatever machine it is redrawn.

A trial's key changes with Python's version, the libraries' versions and the last bit of an argument. A fingerprint
takes the same parts, but leaves those three out: it changes when the code or the data do.
"""

import ast
import inspect
import linecache
from collections.abc import Iterable
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from gapcast.sources import is_installed, syntax_of
from gapcast.study.keys import Hasher, hash_of, hash_of_files

BITS = 20  # of each number that count, which is six digits
NAMED_TUPLE_METHODS = {"_make", "_replace", "_asdict"}


def fingerprint(thing: Any) -> str:
    hasher = _PortableHasher()
    own = hasher.hash(thing)
    return hash_of(own, hash_of_files(frozenset(hasher.modules)))


class _PortableHasher(Hasher):
    def hash(self, thing: Any, within: tuple[int, ...] = ()) -> str:
        if type(thing) is float or isinstance(thing, np.floating):
            thing = np.array(thing)
        elif isinstance(thing, np.generic):
            thing = thing.item()
        return super().hash(thing, within)

    def parts(self, thing: Any) -> Iterable[Any]:
        if isinstance(thing, CodeType):
            return thing.co_name, _source(thing)
        if isinstance(thing, pd.DataFrame | pd.Series):
            return *thing.axes, thing.to_numpy()
        if isinstance(thing, pd.Index):
            return [thing.to_numpy()]
        if type(thing) is np.ndarray and thing.dtype.kind == "f":
            return thing.shape, *_rounded(thing)
        if type(thing) is dict:  # a scikit-learn estimator notes the version that pickled it
            return [item for item in thing.items() if item[0] != "_sklearn_version"]
        return super().parts(thing)

    def members(self, kind: type) -> dict[str, Any]:
        return {name: value for name, value in super().members(kind).items() if not _is_generated(name, value)}

    def unreadable(self) -> str:
        return ""


def _rounded(values: np.ndarray) -> tuple[str, bytes]:
    """The size of the largest value, and each value in units of that size, both rounded."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1.0
    steps = np.round(values.astype(float) / largest * 2**BITS) + 0.0  # adding zero turns -0.0 into 0.0
    return f"{largest:.6g}", np.where(np.isnan(steps), np.nan, steps).tobytes()  # a NaN's sign differs by processor


def _source(code: CodeType) -> list[str]:
    """The functions that start on this code's first line. A library's, or one that Python wrote, counts for nothing."""
    if is_installed(Path(code.co_filename)):
        return []
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda))
    return [syntax_of(node) for node in functions if _first_line(node) == code.co_firstlineno]


def _first_line(function: ast.FunctionDef | ast.Lambda) -> int:
    return min(node.lineno for node in [function, *getattr(function, "decorator_list", [])])


def _is_generated(name: str, member: Any) -> bool:
    """What Python adds to a class, such as a dataclass's methods, differs from version to version."""
    if not name.startswith("__"):
        return name in NAMED_TUPLE_METHODS
    function = inspect.unwrap(member)
    return not (inspect.isfunction(function) and _source(function.__code__))
