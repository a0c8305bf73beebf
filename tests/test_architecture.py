"""The direction of imports, as docs/architecture.md draws it."""

import ast
import subprocess
import sys

import pytest

from gapcast.study import paths

PACKAGE = paths.ROOT / "src/gapcast"
BASICS = {"arrays", "atomic", "gaps", "paper_figure", "sources", "vectors", "workers"}
METHODS = {"imputers", "networks", "forecasters", "companions"}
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
    "report": {"api", "cli", "study", "pipeline"},
    "pipeline": {"study"},
}
# The tool reads a reader's own file and gives the default methods, and is loaded only for those.
ON_REQUEST = {
    ("study/series.py", "gapcast.tool.files.reading"),
    ("study/defaults.py", "gapcast.tool.api.filling"),
    ("study/defaults.py", "gapcast.tool.api.inputs"),
    ("study/defaults.py", "gapcast.tool.api.forecasting"),
}
TOPS = {PACKAGE / "__init__.py", PACKAGE / "tool/__init__.py"}
FILES = sorted(file.relative_to(PACKAGE) for file in set(PACKAGE.rglob("*.py")) - TOPS)


def imports(file):
    for node in ast.walk(ast.parse((PACKAGE / file).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            is_top = node.module in ("gapcast", "gapcast.tool")
            yield from (f"{node.module}.{alias.name}" if is_top else node.module for alias in node.names)


def group_of(file):
    return group_of_module(".".join(["gapcast", *file.with_suffix("").parts]))


def group_of_module(name):
    """The tool's parts count as groups of their own."""
    return name.removeprefix("gapcast.").removeprefix("tool.").split(".")[0]


@pytest.mark.parametrize("group", sorted(set(map(group_of, FILES))))
def test_imports_run_one_way(group):
    found = {(file.as_posix(), name) for file in FILES if group_of(file) == group for name in imports(file)}
    inner = {(file, name) for file, name in found - ON_REQUEST if name.startswith("gapcast.")}
    assert not [pair for pair in inner if group_of_module(pair[1]) not in {group, *BASICS, *MAY_IMPORT[group]}]


def test_numerical_code_knows_no_pandas_files_or_plots():
    numerical = (file for file in FILES if group_of(file) in {"imputers", "networks", "forecasters", "auto"})
    libraries = {name.split(".")[0] for file in numerical for name in imports(file)}
    assert not libraries & {"pandas", "pathlib", "matplotlib"}


@pytest.mark.slow
def test_what_the_notebooks_call_loads_nothing_of_the_tool():
    code = (
        "from gapcast.study import run_trials, rng_for, benchmark, charts, output, series; import sys\n"
        "from gapcast.study.dissertation import claims, ensembles, variants\n"
        "series.load_series(['sunspots']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    groups = {name.split(".")[1] for name in loaded if name.startswith("gapcast.")}
    assert "study" in groups
    assert not groups & {"tool", "pipeline"}
