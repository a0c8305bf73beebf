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
    return module.split(".")[0] == "gapcast" or not is_installed(file)


def is_installed(file: Path) -> bool:
    return file.is_relative_to(STANDARD_LIBRARY) or "site-packages" in file.parts or "dist-packages" in file.parts


def source_of(module: str) -> Path | None:
    """The file of an editable module, or the folder of a package that has no __init__.py. Nothing is imported."""
    top, *inner = module.split(".")
    if not top.isidentifier() or top == "__main__":
        return None
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    if spec is None:
        return None
    options = []
    for folder in spec.submodule_search_locations or ():
        place = Path(folder, *inner)
        options += [place / "__init__.py", place.with_suffix(".py"), place]
    if not options and not inner and spec.has_location and spec.origin:
        options = [Path(spec.origin)]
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
            found[module] = None
            if path and path.is_file():
                found[module] = path
                waiting += _imports(module, path)
    return found


@cache
def imports_stamp(module: str) -> str:
    """A short hash of the editable files that a module imports."""
    files = sorted(file for name, file in reached([module]).items() if file and name != module)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def syntax_of(node: object) -> str:
    """Parsed code as text, without docstrings. Unlike `ast.dump`, it is the same under every version of Python."""
    if isinstance(node, list):
        return ", ".join(filter(None, map(syntax_of, node)))
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""
    fields = (f"{name}=[{syntax_of(value)}]" for name, value in ast.iter_fields(node) if value not in (None, []))
    return f"{type(node).__name__}({' '.join(fields)})"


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
