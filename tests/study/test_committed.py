import numpy as np
import pytest

from gapcast.study import committed, paths
from gapcast.study.verdicts import UNDECIDED


def stored_and_replayed(value, tmp_path, monkeypatch):
    monkeypatch.setenv("GAPCAST_TRIAL_LOG", str(tmp_path / "log"))
    monkeypatch.setenv("GAPCAST_COMMITTED", str(tmp_path / "packed"))
    committed.log("grid", "inputs", ["key"], [[{"x": value}]])
    committed.pack(tmp_path / "log", {}, tmp_path / "packed")
    return committed.replayed("trial", "grid", "inputs")


@pytest.mark.parametrize(
    "value", [np.nan, 0.1 + 0.2, (1, ["a", None]), {"a": np.float32([[1.1], [np.inf]])}, np.zeros((0, 2), int)]
)
def test_a_stored_row_comes_back_as_it_was(value, tmp_path, monkeypatch):
    assert repr(stored_and_replayed(value, tmp_path, monkeypatch)[0][0]["x"]) == repr(value)


@pytest.mark.parametrize("value", [UNDECIDED, {1: 2}, np.array(["2020"], "M8[ns]"), object()])
def test_a_row_that_would_not_is_left_to_be_computed(value, tmp_path, monkeypatch):
    assert stored_and_replayed(value, tmp_path, monkeypatch) is None


def test_all_our_trials_are_stored():
    files = [file for file in (paths.ROOT / paths.TRIALS).iterdir() if file.name[:2] <= paths.LAST_NOTEBOOK]
    assert len(files) == 15
    assert all(call["rows"] for file in files for call in committed._read(file))
