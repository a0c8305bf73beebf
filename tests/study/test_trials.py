import time

import pandas as pd
import pytest
from distributed import LocalCluster

from gapcast import sources
from gapcast.imputers.linear import linear
from gapcast.imputers.spline import spline
from gapcast.study import keys, rng_for, run_trials, trials

pytestmark = pytest.mark.usefixtures("own_cache")


def as_in_a_notebook(source, **names):
    names |= {"__name__": "__main__", "rng_for": rng_for, "time": time}
    exec(source, names)
    return names["trial"]


NOISE = "def trial(rate, run): return {'x': rng_for(rate, run).random()}"
LOGGED = """
def trial(run, log, method=None):
    with open(log, "a") as calls:
        calls.write(str(run))
    if run == 2 and open(log).read() == "012":
        raise OSError("interrupted")
    return [{"x": run}, {"x": -run}]
"""


@pytest.mark.slow
def test_results_do_not_depend_on_order_workers_or_the_rest_of_the_grid(tmp_path, monkeypatch):
    alone = run_trials(as_in_a_notebook(NOISE), {"rate": [10, 20], "run": range(3)})
    monkeypatch.setenv("GAPCAST_CACHE", str(tmp_path / "other"))
    monkeypatch.setenv("GAPCAST_WORKERS", "2")
    among_others = run_trials(as_in_a_notebook(NOISE), {"run": range(5), "rate": [30, 20.0, 10]})
    assert alone["x"].nunique() == 6
    assert len(alone.merge(among_others)) == 6


def test_a_failed_grid_resumes_and_a_new_method_recomputes_only_itself(tmp_path):
    trial, log = as_in_a_notebook(LOGGED), tmp_path / "log"
    grid = {"run": range(4), "method": {"linear": linear}}
    with pytest.raises(trials.TrialError, match="failed for run 2, method linear: OSError: interrupted"):
        run_trials(trial, grid, log=log)
    assert run_trials(trial, grid, log=log)["x"].tolist() == [0, 0, 1, -1, 2, -2, 3, -3]
    assert log.read_text() == "012" + "23"
    both = run_trials(trial, {"run": [0], "method": {"linear": linear, "spline": spline}}, log=log)
    assert log.read_text() == "012" + "23" + "0"
    assert both["method"].tolist() == ["linear", "linear", "spline", "spline"]


def test_the_key_follows_a_notebooks_helpers_and_globals_but_not_its_comments():
    source = "def helper(x): return x + 1\ndef trial(x): return [helper(x) * scale for _ in 'ab']"
    key = keys.digest(as_in_a_notebook(source, scale=2))
    assert key == keys.digest(as_in_a_notebook(f"# a comment\n\n{source}", scale=2, unused=1))
    assert key != keys.digest(as_in_a_notebook(source, scale=3))
    assert key != keys.digest(as_in_a_notebook(source.replace("x + 1", "x + 2"), scale=2))


def test_a_method_rests_on_what_it_imports_and_on_no_other_method_plot_or_reader():
    files = {file.name for file in sources.reached(["gapcast.imputers.mi"]).values() if file}
    assert files == {
        "mi.py",
        "em.py",
        "conditional.py",
        "windows.py",
        "linear.py",
        "arrays.py",
        "sources.py",
        "vectors.py",
    }


DIES_ONCE = """
def trial(rate, run, marker):
    if marker and run == 5 and not marker.exists():
        marker.touch()
        import os
        os._exit(1)
    time.sleep(0.02)
    return {"x": rng_for(rate, run).random()}
"""


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_although_a_worker_dies(tmp_path, monkeypatch):
    trial, grid = as_in_a_notebook(DIES_ONCE), {"rate": [10, 20], "run": range(12)}
    local = run_trials(trial, grid, marker=None)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        monkeypatch.setenv("GAPCAST_SCHEDULER", cluster.scheduler_address)
        remote = run_trials(trial, grid, marker=tmp_path / "died")
    assert (tmp_path / "died").exists()
    pd.testing.assert_frame_equal(local, remote, check_exact=True)


@pytest.mark.slow
def test_a_scheduler_that_is_gone_gives_a_clear_error(monkeypatch):
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        monkeypatch.setenv("GAPCAST_SCHEDULER", cluster.scheduler_address)
    monkeypatch.setattr(trials, "CONNECTION_SECONDS", 0.3)
    with pytest.raises(ConnectionError, match=r"no Dask scheduler answers at tcp://127\.0\.0\.1"):
        run_trials(as_in_a_notebook(NOISE), {"rate": [10], "run": [0]})


@pytest.mark.parametrize(
    "helper",
    [
        "import functools\n@functools.cache\ndef helper(): return 1",
        "import numba\n@numba.njit\ndef helper(): return 1",
        "class helper:\n    @property\n    def value(self): return 1",
        "class Kind:\n    def value(self): return 1\nhelper = Kind()",
        "class helper:\n    kind = 'a1'",
        "class helper:\n    sizes = [1]",
        "class helper:\n    size1 = 0",
        "class helper:\n    options = {'size': 0}\nhelper.options['size'] = 1",
        "import dataclasses\n@dataclasses.dataclass\nclass helper:\n    size: int = 1",
        "def helper(): return helper.size\nhelper.size = 1",
        "class Kind:\n    def value(self): return self.size\nkind = Kind()\nkind.size = 1\nhelper = kind.value",
        "from sklearn.linear_model import Ridge\nhelper = Ridge(alpha=1)",
    ],
)
def test_the_key_follows_decorated_helpers_and_classes(helper):
    source = f"{helper}\ndef trial(): return helper"
    same, again, edited = (keys.digest(as_in_a_notebook(s)) for s in (source, source, source.replace("1", "2")))
    assert same == again != edited


def test_code_edited_since_the_start_is_refused_rather_than_cached_under_the_new_key(monkeypatch, tmp_path):
    monkeypatch.setitem(keys._loaded_as, sources.source_of("gapcast.imputers.linear"), 0)
    with pytest.raises(RuntimeError, match=r"linear\.py was edited"):
        run_trials(as_in_a_notebook(LOGGED), {"run": [0]}, log=tmp_path / "log", method=linear)


@pytest.mark.parametrize("workers", ["0", "1.5", "two"])
def test_workers_that_are_no_count_give_a_clear_error(workers, monkeypatch):
    monkeypatch.setenv("GAPCAST_WORKERS", workers)
    with pytest.raises(ValueError, match=f"GAPCAST_WORKERS must be a number of processes or auto, not '{workers}'"):
        run_trials(as_in_a_notebook(NOISE), {"rate": [10], "run": [0]})
