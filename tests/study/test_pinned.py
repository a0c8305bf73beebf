"""Today's code gives the committed numbers: a sample of each notebook's trials, and all its tables.

Only numbers are compared, never keys, so a refactoring passes, and so does another Python or processor.
"""

import runpy
import shutil

import numpy as np
import pandas as pd
import pytest

from gapcast.pipeline.verify import differences
from gapcast.study import committed, output, paths, trials

SOURCES = [
    source
    for source in sorted(paths.NOTEBOOKS.glob("*.py"))
    if source.stem[:2] <= paths.LAST_NOTEBOOK or source.stem == "your_series"
]


def sample(cases, turn):
    """The places of a case for each method, or of one case. Each `turn` draws other series, rates and runs."""
    places_by_method = {}
    for place, case in enumerate(cases):
        places_by_method.setdefault(case.labels.get("method"), []).append(place)
    rng = np.random.default_rng(turn)
    return [rng.choice(places) for places in places_by_method.values()]


def flattened(value, name):
    """Each number or text within a trial's rows, with a name that says where it is."""
    if isinstance(value, dict):
        parts = sorted(value.items())
    elif isinstance(value, list | tuple) or np.ndim(value):
        parts = enumerate(value)
    else:
        return [(name, value)]
    return [pair for label, part in parts for pair in flattened(part, f"{name}/{label}")]


def save(rows, case, file):
    """As a table of one line, so that a difference is reported under the name of its case and column."""
    file.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame([dict(flattened(rows, case.name))]).to_csv(file, index=False)


@pytest.mark.slow
@pytest.mark.usefixtures("own_cache")
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_the_notebook_gives_its_committed_trials_and_tables(source, tmp_path, monkeypatch):
    old, new = tmp_path / "committed", tmp_path / "rebuilt"
    calls = enumerate(committed._read(committed.file_of(source.stem)))

    def replay_and_recompute_a_sample(trial, cases, inputs):
        turn, call = next(calls, (None, {"rows": []}))
        assert len(call["rows"]) == len(cases), f"{trial.__name__} has other trials than are committed; run `make all`"
        for place in sample(cases, turn):
            file = paths.RESULTS / f"{source.stem}_call_{turn}_{trial.__name__}_{place}.csv"
            save(call["rows"][place], cases[place], old / file)
            save(trials._call(trial, cases[place]), cases[place], new / file)
        return call["rows"]

    monkeypatch.setattr(trials, "_results", replay_and_recompute_a_sample)
    monkeypatch.setattr(output.Chapter, "figure", lambda *arguments, **options: None)
    monkeypatch.setenv("GAPCAST_OUTPUT", str(new))
    monkeypatch.chdir(paths.NOTEBOOKS)
    runpy.run_path(str(source), run_name="__main__")

    assert next(calls, None) is None, "more trials are committed than the notebook runs; run `make all`"
    (old / paths.RESULTS).mkdir(parents=True, exist_ok=True)
    written = {table.name for table in (new / paths.RESULTS).iterdir()}
    for table in (paths.ROOT / paths.RESULTS).iterdir():
        if table.name in written or table.name.startswith(source.stem):
            shutil.copy(table, old / paths.RESULTS)
    faults = list(differences(old, new))
    assert not faults, "\n".join(faults)
