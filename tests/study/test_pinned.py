"""Today's code gives the committed numbers: a sample of each notebook's trials, and all its tables.

Only numbers are compared, never keys, so a refactoring passes, and so does another Python or processor.
"""

import math
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest

from gapcast.pipeline.verify import differences
from gapcast.study import committed, output, paths, trials

FEW = 3  # cases of a trial's first grid in a notebook; of its further grids, one for each method is enough
SOURCES = [
    source
    for source in sorted(paths.NOTEBOOKS.glob("*.py"))
    if source.stem[:2] <= paths.LAST_NOTEBOOK or source.stem == "your_series"
]


def sample(cases, turn, least):
    """The places of `least` cases or more, some for each method. Each `turn` draws other series, rates and runs."""
    places_by_method = {}
    for place, case in enumerate(cases):
        places_by_method.setdefault(case.labels.get("method"), []).append(place)
    rng = np.random.default_rng(turn)
    each = math.ceil(least / len(places_by_method))
    return [place for places in places_by_method.values() for place in rng.permutation(places)[:each]]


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
    sampled = set()

    def replay_and_recompute_a_sample(trial, cases, inputs):
        turn, call = next(calls, (None, {"rows": []}))
        assert len(call["rows"]) == len(cases), f"{trial.__name__} has other trials than are committed; run `make all`"
        least = 1 if trial in sampled else FEW
        sampled.add(trial)
        for place in sample(cases, turn, least):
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
