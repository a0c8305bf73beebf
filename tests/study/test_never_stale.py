"""No edit may leave old numbers in place."""

import shutil

import pandas as pd
import pytest

from gapcast.study import paths

pytestmark = pytest.mark.slow

KEYS = """
import gapcast.imputers.wdc
import mine
from gapcast.study.keys import digest
from mine import fill

def by_attribute(y): return gapcast.imputers.wdc.wdc(y)
def imported_inside(y):
    from gapcast.imputers.wdc import wdc
def from_the_package(y):
    from gapcast.imputers import wdc
def by_own_module(y): return mine.fill(y)
def by_own_function(y): return fill(y)
def unrelated(y):
    from gapcast.imputers.spline import spline

for trial in (by_attribute, imported_inside, from_the_package, by_own_module, by_own_function, unrelated):
    print(digest(trial))
"""


def test_the_key_follows_a_module_however_it_is_imported(checkout):
    (checkout.root / "mine.py").write_text("def fill(y):\n    from gapcast.imputers.wdc import wdc\n    return wdc(y)")
    before = checkout.python(KEYS).split()
    checkout.edit("src/gapcast/imputers/wdc_search.py", "TIE = 1e-10", "TIE = 1e-9")
    assert [old == new for old, new in zip(before, checkout.python(KEYS).split(), strict=True)] == [False] * 5 + [True]


def test_compiled_code_follows_a_constant_from_another_file(checkout):
    (checkout.root / "sizes.py").write_text("LAGS = 12")
    kernel = "from gapcast.arrays import compiled\nfrom sizes import LAGS\n@compiled\ndef lags(): return LAGS"
    (checkout.root / "kernel.py").write_text(kernel)
    call = "from kernel import lags; print(lags(), len(lags.stats.cache_hits))"
    assert [checkout.python(call), checkout.python(call)] == ["12 0\n", "12 1\n"]
    checkout.edit("sizes.py", "12", "160")
    assert checkout.python(call) == "160 0\n"


OWN_MODULES = """# %%
from shift import SHIFT

from gapcast.study import run_trials
from gapcast.study.output import Chapter


def trial(run):
    from lazy import SCALE

    return {"x": SCALE}


Chapter("20_own").save(run_trials(trial, {"run": [0]}) + SHIFT, "runs")
"""


def test_make_follows_a_readers_own_modules(checkout):
    def remake():
        made = checkout.make("build/stamps/20_own")
        assert made.returncode == 0, made.stderr
        return pd.read_csv(checkout.root / "data/results/20_own_runs.csv")["x"][0]

    for name, text in {"20_own": OWN_MODULES, "shift": "SHIFT = 1", "lazy": "SCALE = 10"}.items():
        (checkout.root / f"notebooks/{name}.py").write_text(text)
    assert remake() == 11
    checkout.edit("notebooks/shift.py", "1", "20")
    assert remake() == 30
    checkout.edit("notebooks/lazy.py", "10", "300")
    assert remake() == 320


def test_the_overview_never_takes_up_a_toy_run(checkout):
    name = "03_fi_gem_claims.csv"
    checkout.add_notebook("00_overview")
    shutil.copytree(paths.ROOT / paths.RESULTS, checkout.root / paths.RESULTS)
    run = checkout.root / "build/run" / paths.RESULTS
    run.mkdir(parents=True)
    pd.read_csv(paths.result(name)).assign(effect=99.0).to_csv(run / name, index=False)
    assert checkout.make("run", "NB=00").returncode == 0
    assert (run / "claims.csv").read_bytes() == paths.result("claims.csv").read_bytes()
