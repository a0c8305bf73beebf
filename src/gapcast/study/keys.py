"""The key of a cached trial: a hash of its arguments and of all the code that it could reach.

Where in doubt, more is hashed: a name that is only an attribute still counts as a global or a module of that name, and
a package counts whole. A needless recomputation costs time, but a missed one gives a wrong number.
"""

import ast
import sys
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import packages_distributions, version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd

from gapcast.sources import reached, source_of, with_submodules
from gapcast.study import paths

NUMERICAL_LIBRARIES = ("numba", "numpy", "pandas", "scipy", "sklearn")
PLAIN = (type(None), int, float, complex, str, bytes, range, np.ndarray, np.generic, pd.DataFrame, pd.Series, pd.Index)
# What Python adds to a class by itself, and what tells only where it was written.
BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"}
BOOKKEEPING |= {"__annotations__", "__dataclass_fields__", "__dataclass_params__", "__orig_bases__"}

_loaded_as = {file: file.stat().st_mtime_ns for file in Path(__file__).absolute().parents[1].rglob("*.py")}
_in_keys: set[Path] = set()


def refuse_edited_code() -> None:
    """Keys come from the files, and results from the code in memory. After an edit the two do not match."""
    for file in _in_keys:
        if file.stat().st_mtime_ns != _loaded_as[file]:
            raise RuntimeError(f"{file.name} was edited after this notebook started; restart it")


def digest(thing: Any) -> str:
    """A hash of a value, or of a function with its globals and its modules' files. Comments do not count."""
    modules = set(NUMERICAL_LIBRARIES)
    described = _describe(thing, modules, frozenset())
    return joblib.hash([sys.version_info[:2], described, _describe_modules(frozenset(modules))])


def _describe(thing: Any, modules: set[str], within: frozenset[int]) -> Any:
    """`thing` as nested lists of plain values. The modules that it rests on are added to `modules`."""
    if isinstance(thing, PLAIN):
        return thing
    if id(thing) in within:
        return "recursion"
    described = [_describe(part, modules, within | {id(thing)}) for part in _parts(thing, modules)]
    return sorted(map(joblib.hash, described)) if isinstance(thing, set | frozenset) else described


def _parts(thing: Any, modules: set[str]) -> Any:
    if type(thing) in (list, tuple, set, frozenset):
        return [type(thing).__name__, *thing]
    if isinstance(thing, Mapping):
        return [type(thing), *thing.items()]
    if isinstance(thing, ModuleType):
        modules.update(with_submodules(thing.__name__))
        return [thing.__name__]
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_exceptiontable, thing.co_names, thing.co_varnames, thing.co_consts
    if isinstance(thing, property | cached_property):
        return [thing.fget if isinstance(thing, property) else thing.func]
    if isinstance(thing, FunctionType | type):
        modules.add(thing.__module__ or "")
        if _is_published(thing):
            return thing.__module__, thing.__qualname__
        if isinstance(thing, type):
            return thing.__bases__, {name: value for name, value in vars(thing).items() if name not in BOOKKEEPING}
        return _function_parts(thing, modules)
    if wrapped := getattr(thing, "__wrapped__", None):  # compiled, cached, or a static method
        return [wrapped]
    try:
        recipe = thing.__reduce_ex__(4)  # how pickle would rebuild it
    except TypeError:
        return [type(thing)]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _is_published(thing: FunctionType | type) -> bool:
    """Whether its name and its module's files say all about it: it is gapcast's or a library's, and no closure."""
    top = (thing.__module__ or "").split(".")[0]
    library = top in sys.stdlib_module_names or (top in _distributions() and not source_of(top))
    return (top == "gapcast" or library) and top != "__main__" and not getattr(thing, "__closure__", None)


def _function_parts(function: FunctionType, modules: set[str]) -> Any:
    names = sorted(_names(function.__code__))
    modules.update(module for name in names for module in with_submodules(name))  # any may be imported inside
    own = (function.__module__ or "").split(".")[0] not in sys.stdlib_module_names
    outside = {name: function.__globals__[name] for name in names if own and name in function.__globals__}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return function.__code__, outside, cells, function.__defaults__, function.__kwdefaults__, vars(function)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


@cache
def _describe_modules(modules: frozenset[str]) -> str:
    found = reached(modules)
    libraries = {name for module, file in found.items() if not file for name in _providers(module)}
    return joblib.hash([sorted(map(_release, libraries)), sorted(map(_code, filter(None, found.values())))])


@cache
def _code(file: Path) -> str:
    """A file's code without its comments and docstrings. From now on make and `refuse_edited_code` watch it."""
    _in_keys.add(paths.used(file))
    _loaded_as.setdefault(file, file.stat().st_mtime_ns)
    if file.suffix != ".py":
        return joblib.hash(file.read_bytes())
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return joblib.hash([file.name, ast.dump(tree)])


def _providers(module: str) -> list[str]:
    return _distributions().get(module.split(".")[0], [])


@cache
def _release(distribution: str) -> str:
    return f"{distribution} {version(distribution)}"


_distributions = cache(packages_distributions)
