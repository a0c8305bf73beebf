"""The direction of imports, as docs/architecture.md draws it."""

import ast
import subprocess
import sys

import pytest

from gapcast.study import paths

PACKAGE = paths.ROOT / "src/gapcast"
BASICS = {"arrays", "atomic", "gaps", "sources"}
METHODS = {"imputers", "networks", "forecasters", "companions"}
TOOL = {"auto", "grid", "api", "files", "cli"}
MAY_IMPORT = {
    **dict.fromkeys([*BASICS, "datasets", "imputers", "networks"], frozenset()),
    "forecasters": {"imputers", "networks"},
    "companions": {"imputers"},
    "study": METHODS | {"datasets"},
    "auto": METHODS,
    "grid": {"auto"},
    "files": {"auto", "grid"},
    "api": {"auto", "grid", "imputers"},
    "cli": {"api", "files"},
    "pipeline": {"study", "api", "cli"},
}
# The tool reads a reader's own file and gives the default methods, and is loaded only for those.
ON_REQUEST = {
    ("study/series.py", "gapcast.files.reading"),
    ("study/defaults.py", "gapcast.auto.fill.series"),
    ("study/defaults.py", "gapcast.auto.forecast.series"),
}
FILES = sorted(file.relative_to(PACKAGE) for file in PACKAGE.rglob("*.py") if file != PACKAGE / "__init__.py")


def imports(file):
    for node in ast.walk(ast.parse((PACKAGE / file).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"gapcast.{alias.name}" if node.module == "gapcast" else node.module for alias in node.names)


def group_of(file):
    return file.parts[0].removesuffix(".py")


@pytest.mark.parametrize("group", sorted(set(map(group_of, FILES))))
def test_imports_run_one_way(group):
    found = {(file.as_posix(), name) for file in FILES if group_of(file) == group for name in imports(file)}
    inner = {(file, name) for file, name in found - ON_REQUEST if name.startswith("gapcast.")}
    assert not [pair for pair in inner if pair[1].split(".")[1] not in {group, *BASICS, *MAY_IMPORT[group]}]


def test_numerical_code_knows_no_pandas_files_or_plots():
    numerical = (file for file in FILES if group_of(file) in {"imputers", "networks", "forecasters", "auto"})
    libraries = {name.split(".")[0] for file in numerical for name in imports(file)}
    assert not libraries & {"pandas", "pathlib", "matplotlib"}


def test_what_the_notebooks_call_loads_nothing_of_the_tool():
    code = (
        "from gapcast.study import run_trials, rng_for, benchmark, charts, output, series; import sys\n"
        "from gapcast.study.dissertation import claims, ensembles, variants\n"
        "series.load_series(['sunspots']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    groups = {name.split(".")[1] for name in loaded if name.startswith("gapcast.")}
    assert "study" in groups
    assert not groups & {*TOOL, "pipeline"}
