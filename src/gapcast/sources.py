"""Which source files a module rests on. Every cache in the project is keyed by these, so that none goes stale."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def is_editable(module: str, file: Path) -> bool:
    """gapcast's modules and a reader's own, as opposed to installed libraries, which go by their version."""
    installed = file.is_relative_to(STANDARD_LIBRARY) or {"site-packages", "dist-packages"} & set(file.parts)
    return module.split(".")[0] == "gapcast" or not installed


def source_of(module: str) -> Path | None:
    """The file of an editable module, or the folder of a package that has no __init__.py. Nothing is imported."""
    top, *inner = module.split(".")
    if not top.isidentifier() or top == "__main__":
        return None
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    if spec and spec.submodule_search_locations:
        places = [Path(folder, *inner) for folder in spec.submodule_search_locations]
        options = [option for place in places for option in (place / "__init__.py", place.with_suffix(".py"), place)]
    else:
        options = [Path(spec.origin)] if spec and spec.has_location and spec.origin and not inner else []
    return next((path.absolute() for path in options if is_editable(top, path) and path.exists()), None)


def with_submodules(module: str) -> list[str]:
    """Whoever holds a package can reach all of it."""
    path = source_of(module)
    if path is None or (path.is_file() and path.name != "__init__.py"):
        return [module]
    folder = path if path.is_dir() else path.parent
    names = (".".join([module, *file.relative_to(folder).with_suffix("").parts]) for file in folder.rglob("*.py"))
    return [name.removesuffix(".__init__") for name in names]


def reached(modules: Iterable[str]) -> dict[str, Path | None]:
    """These modules and all that the editable ones import, anywhere in their text, each with its editable file."""
    found: dict[str, Path | None] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in found:
            path = source_of(module)
            found[module] = file = path if path and path.is_file() else None
            waiting += _imports(module, file) if file else []
    return found


@cache
def imports_stamp(module: str) -> str:
    """A short hash of the editable files that a module imports."""
    files = sorted(file for name, file in reached([module]).items() if file and name != module)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


@cache
def _imports(module: str, file: Path) -> list[str]:
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    statements = _statements(ast.parse(file.read_bytes())) if file.suffix == ".py" else ()
    return [name for statement in statements for name in _imported(statement, package)]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Unlike `ast.walk`, this passes over expressions, which are most of a file and hold no import."""
    yield node
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from _statements(child)


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield from with_submodules(alias.name if alias.asname else alias.name.split(".")[0])
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        module = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            inner = f"{module}.{alias.name}"
            yield from with_submodules(inner) if source_of(inner) else [module]
