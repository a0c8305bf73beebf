"""Which source files a piece of code rests on, and a digest that changes when its behaviour may."""

import ast
import dis
import hashlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib.metadata import packages_distributions, version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib

SOURCE = Path(__file__).resolve().parents[2]
NUMERICAL_LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")

_WRITTEN = {file: file.stat().st_mtime_ns for file in SOURCE.glob("gapcast/**/*.py")}
_digested: set[Path] = set()


def refuse_edited_code() -> None:
    """Keys come from the files, and results from the code in memory. After an edit the two do not match."""
    for file in _digested:
        if file.stat().st_mtime_ns != _WRITTEN.setdefault(file, file.stat().st_mtime_ns):
            raise RuntimeError(f"{file.name} was edited after this notebook started; restart it")


def imported_files(path: Path) -> set[Path]:
    """The file, and every gapcast module that it imports, directly or not."""
    found, waiting = set(), [path]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _direct_imports(file)
    return found


def digest(thing: Any) -> str:
    """A hash of a value, or of a function with all the code and globals that it reaches. Comments do not count."""
    return joblib.hash([sys.version_info[:2], _library_versions(), _describe(thing, frozenset())])


def _describe(thing: Any, within: frozenset[int]) -> Any:
    if isinstance(thing, partial):
        return _describe((thing.func, thing.args, thing.keywords), within)
    if isinstance(thing, Mapping):
        return [(key, _describe(value, within)) for key, value in thing.items()]
    if isinstance(thing, list | tuple):
        return [_describe(item, within) for item in thing]
    if isinstance(thing, staticmethod | classmethod):
        return _describe(thing.__func__, within)
    if isinstance(thing, ModuleType):
        return thing.__name__, _module_digest(thing.__name__)
    named = callable(thing) and hasattr(thing, "__qualname__")
    module = getattr(thing if named else type(thing), "__module__", None) or ""
    if module.split(".")[0] not in {"gapcast", *sys.stdlib_module_names} and not _library(module):
        return "recursion" if id(thing) in within else _describe_own(thing, within | {id(thing)})
    if named:
        return module, thing.__qualname__, _module_digest(module)
    # A Record is plain data: the code that loaded it has no bearing on a trial.
    return joblib.hash(thing), None if module == "gapcast.study.series" else _module_digest(module)


def _describe_own(thing: Any, within: frozenset[int]) -> Any:
    """Something defined in a notebook: a function (perhaps compiled or cached), a class, or an instance."""
    if isinstance(thing := inspect.unwrap(thing), FunctionType):
        return _describe_function(thing, within)
    if isinstance(thing, type):
        members = (getattr(member, "fget", member) for member in vars(thing).values())
        plain = FunctionType | staticmethod | classmethod | int | float | tuple
        return _describe([*thing.__bases__, *(m for m in members if isinstance(m, plain))], within)
    return _describe([type(thing), vars(thing)], within)


def _describe_function(function: FunctionType, within: frozenset[int]) -> Any:
    """A notebook's own function: its bytecode, and whatever it takes from outside itself."""
    codes = list(_nested(function.__code__))
    steps = [step for code in codes for step in dis.get_instructions(code)]
    names = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & function.__globals__.keys())
    reached = [function.__globals__[name] for name in names]
    if sys.modules["gapcast"] in (value for value in reached if isinstance(value, ModuleType)):
        # `gapcast.fill(...)` rests on `fill`, not on everything that the package exports.
        package = sys.modules["gapcast"]
        reached = [value for value in reached if value is not package]
        reached += [
            getattr(package, n) for code in codes for n in code.co_names if n in getattr(package, "__all__", ())
        ]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    bodies = [(code.co_code, code.co_names, code.co_varnames, _constants(code)) for code in codes]
    return repr(bodies), _describe([reached, cells, function.__defaults__, function.__kwdefaults__], within)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _constants(code: CodeType) -> list[Any]:
    plain = (constant for constant in code.co_consts if not isinstance(constant, CodeType))
    return [sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant for constant in plain]


@cache
def _module_digest(module: str) -> str:
    if not (file := _file_of(module)):
        return " ".join(map(version, _library(module)))
    return hashlib.sha256("".join(map(_code, sorted(imported_files(file)))).encode()).hexdigest()


@cache
def _code(file: Path) -> str:
    _digested.add(file)
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)


@cache
def _direct_imports(file: Path) -> list[Path]:
    files = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            files += [_file_of(alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = file.relative_to(SOURCE).parts[: -node.level] if node.level else ()
            module = ".".join([*package, *filter(None, [node.module])])
            files += [_file_of(f"{module}.{alias.name}") or _file_of(module) for alias in node.names]
    return [file for file in files if file]


def _file_of(module: str) -> Path | None:
    path = SOURCE.joinpath(*module.split("."))
    options = (path / "__init__.py", path.with_suffix(".py")) if module.split(".")[0] == "gapcast" else ()
    return next((option for option in options if option.is_file()), None)


def _library(module: str) -> list[str]:
    """The installed distributions that provide a module."""
    return [] if module == "__main__" else _distributions().get(module.split(".")[0], [])


_distributions = cache(packages_distributions)


@cache
def _library_versions() -> list[str]:
    return list(map(version, NUMERICAL_LIBRARIES))
