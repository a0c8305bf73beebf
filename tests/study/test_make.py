import shutil

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

NOTEBOOK = """# %% tags=["parameters"]
runs = 2

# %%
from gapcast.study import paths
from gapcast.study.indices import mse
from gapcast.study.output import Chapter
from gapcast.study import run_trials

level = float(paths.raw("level.txt").read_text())


def trial(run, level):
    return {"mse": mse(level, run)}


Chapter("09_toy").save(run_trials(trial, {"run": range(runs)}, level=level), "runs")

# %%
assert level > 0, "too low"
"""
STAMP, TABLE = "build/stamps/09_toy", "data/results/09_toy_runs.csv"


def toy(checkout):
    (checkout.root / "notebooks/09_toy.py").write_text(NOTEBOOK)
    (checkout.root / "data/raw/level.txt").write_text("3")


def test_make_reruns_exactly_what_changed(checkout):
    def remake():
        """Whether the notebook ran, whether it computed a trial, and its first result."""
        log = checkout.make(STAMP).stderr
        return "running" in log, "trial:" in log, pd.read_csv(checkout.root / TABLE)["mse"][0]

    toy(checkout)
    assert remake() == (True, True, 9)
    first = (checkout.root / "notebooks/09_toy.ipynb").read_bytes()
    assert b"stderr" not in first
    assert remake() == (False, False, 9)
    checkout.edit("src/gapcast/imputers/wdc.py", "SETTLED = 0.01", "SETTLED = 0.02")
    assert remake() == (False, False, 9)

    (checkout.root / TABLE).unlink()
    assert remake() == (True, False, 9)
    assert (checkout.root / "notebooks/09_toy.ipynb").read_bytes() == first
    checkout.edit("src/gapcast/study/style.py", "WIDTH = 9.0", "WIDTH = 8.0")
    assert remake() == (True, False, 9)
    checkout.edit("src/gapcast/study/indices.py", "(estimate - truth) ** 2", "(estimate - truth) ** 4")
    assert remake() == (True, True, 81)
    checkout.edit("data/raw/level.txt", "3", "2")
    assert remake() == (True, True, 16)


def test_a_failed_notebook_names_its_cell_and_publishes_nothing(checkout):
    toy(checkout)
    checkout.edit("data/raw/level.txt", "3", "-1")
    made = checkout.make(STAMP)
    assert made.returncode
    assert "09_toy.py failed in code cell 3: AssertionError: too low" in made.stderr
    assert not any((checkout.root / name).exists() for name in (STAMP, TABLE, "notebooks/09_toy.ipynb"))


def test_a_misspelt_parameter_is_refused(checkout):
    toy(checkout)
    (checkout.root / "my $(file).yaml").write_text("rnus: 3")
    made = checkout.make("run", "NB=09", "PARAMS=my $(file).yaml")
    assert made.returncode
    assert "has no parameter rnus; it has runs" in made.stderr


def test_committed_trials_serve_a_redrawing_and_a_run_but_never_a_rebuild(checkout):
    def computes(*arguments):
        shutil.rmtree(checkout.root / "build", ignore_errors=True)
        made = checkout.make(*arguments)
        assert made.returncode == 0, made.stderr
        return "trial/s" in made.stderr, "from the committed runs" in made.stderr

    redraw = ["figures", "FORMAT=svg", "NOTEBOOKS=09_toy"]
    toy(checkout)
    assert computes(STAMP) == (True, False)
    assert computes(*redraw) == (False, False)
    assert computes("run", "NB=09") == (False, True)
    assert computes(STAMP) == (True, False)
    checkout.edit("data/raw/level.txt", "3", "2")
    assert computes("run", "NB=09") == (True, False)
    checkout.edit("notebooks/09_toy.py", "runs = 2", "runs = 3")
    assert "no committed runs with these parameters" in checkout.make(*redraw).stderr


def test_a_redrawing_stops_for_changed_code_before_it_writes_but_not_for_other_libraries(checkout):
    def committed_files():
        files = [*checkout.root.glob("data/*/*"), *checkout.root.glob("notebooks/*.ipynb")]
        return {file: file.read_bytes() for file in files if file.is_file()}

    toy(checkout)
    (checkout.root / "notebooks/08_plain.py").write_text("# %%\nprint('first')")
    for summary in ("readme", "article"):  # the toys have no claims to sum up
        (checkout.root / f"src/gapcast/pipeline/{summary}.py").write_text("")
    assert checkout.make(STAMP, "build/stamps/08_plain").returncode == 0
    redraw = ["figures", "NOTEBOOKS=08_plain 09_toy"]

    checkout.edit("src/gapcast/study/keys.py", "cache(version)", "cache(lambda library: 'another')")
    checkout.edit("notebooks/09_toy.py", 'level=level), "runs"', 'level=level + 1e-15) * 2, "runs"')
    assert checkout.make(*redraw).returncode == 0
    assert pd.read_csv(checkout.root / TABLE)["mse"][0] == 18

    before = committed_files()
    checkout.edit("notebooks/08_plain.py", "first", "second")
    checkout.edit("notebooks/09_toy.py", "mse(level, run)", "mse(level, -run)")
    stopped = checkout.make(*redraw)
    assert stopped.returncode
    assert "09_toy: the code or data of trial have changed" in stopped.stderr
    assert "Run `make all`" in stopped.stderr
    for_a_paper = checkout.make("figures", "NOTEBOOKS=09_toy", "FORMAT=pdf")
    assert for_a_paper.returncode == 0
    assert "have changed" in for_a_paper.stderr
    assert committed_files() == before
