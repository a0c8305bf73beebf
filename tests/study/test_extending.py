"""The three examples of docs/extending.md, followed in a copy of the project."""

import re
import shutil

import pandas as pd

from gapcast.study import paths

PAGE = (paths.ROOT / "docs/extending.md").read_text("utf-8")
EXAMPLES = paths.ROOT / "docs/examples"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def append(path, text):
    path.write_text(f"{path.read_text('utf-8')}\n{text}", "utf-8")


def run(checkout, command):
    checkout.add_notebook("02_fill_in_methods")
    made = checkout.make(*command.split()[1:])
    assert made.returncode == 0, made.stderr
    assert not (checkout.root / "data/results").exists()
    return pd.read_csv(checkout.root / "build/run/data/results/02_fill_in_methods_runs.csv")


def test_change_a_parameter(checkout):
    assert blocks("yaml") == [(EXAMPLES / "fewer_runs.yaml").read_text()]
    runs = run(checkout, blocks("sh")[0])
    assert (set(runs["run"]), set(runs["rate"]), set(runs["series"])) == ({0, 1, 2}, {30}, {"Sunspots"})


def test_add_a_series_and_an_imputer(checkout):
    function, entry = blocks("python")
    assert function in (EXAMPLES / "previous.py").read_text()
    append(checkout.root / "data/series.toml", blocks("toml")[0])
    shutil.copy(EXAMPLES / "previous.py", checkout.root / "src/gapcast/imputers")
    append(checkout.root / "src/gapcast/imputers/__init__.py", entry)
    errors = run(checkout, blocks("sh")[1]).groupby(["series", "method"])["mse"].mean()["Daily maximum"]
    assert errors["linear"] < errors["previous"] < 3 * errors["linear"]
