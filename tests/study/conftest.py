import os
import shutil
import subprocess
import sys

import pytest

from gapcast.study import paths


class Checkout:
    """A copy of the project with no results, in a folder whose name has a space, on this interpreter's packages."""

    def __init__(self, root):
        self.root = root
        for folder in ("src", "data/raw", "docs/examples", "notebooks/quick"):
            shutil.copytree(paths.ROOT / folder, root / folder)
        for name in ("Makefile", "data/series.toml", "data/panel.csv", "data/second_panel.csv", "data/networks.csv"):
            shutil.copy(paths.ROOT / name, root / name)

    def add_notebook(self, name):
        shutil.copy(paths.NOTEBOOKS / f"{name}.py", self.root / "notebooks")

    def edit(self, name, old, new):
        text = (self.root / name).read_text("utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), "utf-8")

    def make(self, *arguments):
        return self._run("make", f'PY="{sys.executable}"', "ENV=", *arguments)

    def python(self, code):
        done = self._run(sys.executable, "-c", code)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _run(self, *command):
        steering = ("MAKE", "GAPCAST", "TQDM")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
        environment = inherited | {"PYTHONPATH": str(self.root / "src"), "GAPCAST_WORKERS": "1"}
        return subprocess.run(command, cwd=self.root, env=environment, capture_output=True, text=True)


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "a checkout")


@pytest.fixture(scope="session")
def source_without_the_tool(tmp_path_factory):
    """A folder for PYTHONPATH, with the package but for gapcast/tool/, and with the data beside it."""
    copy = Checkout(tmp_path_factory.mktemp("no-tool"))
    shutil.rmtree(copy.root / "src/gapcast/tool")
    assert copy.python("import importlib.util; print(importlib.util.find_spec('gapcast.tool'))") == "None\n"
    return copy.root / "src"


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GAPCAST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GAPCAST_COMMITTED", "ignore")
    monkeypatch.setenv("GAPCAST_WORKERS", "1")
    monkeypatch.delenv("GAPCAST_SCHEDULER", raising=False)
