"""WDC's flanks as the notebooks' parameters."""

import numpy as np
import pandas as pd
import pytest

from gapcast.imputers.wdc import FLANKS, match_gaps
from gapcast.study import benchmark, entrants, masks
from gapcast.study.dissertation.window_charts import wins_by_size, wins_table
from gapcast.study.dissertation.wins import wdc_with
from gapcast.study.experiments import mask_of
from gapcast.study.keys import digest
from gapcast.study.series import load_series


def key_of(method):
    return digest(entrants.fills({"wdc": method})["wdc"])


def test_the_usual_flanks_share_the_trials_of_every_benchmark_and_others_do_not():
    assert key_of(wdc_with(range(min(FLANKS), max(FLANKS) + 1))) == key_of("wdc")
    assert key_of(wdc_with(range(3, 9))) != key_of("wdc")
    assert key_of(wdc_with(range(3, 9))) != key_of(wdc_with(range(3, 10)))


@pytest.mark.parametrize("flanks", [range(1, 5), range(6, 5)])
def test_flanks_that_cannot_match_are_refused(flanks):
    with pytest.raises(ValueError, match="smallest_flank"):
        wdc_with(flanks)


def test_the_wins_are_counted_for_the_sizes_that_competed(tmp_path, monkeypatch):
    monkeypatch.setenv("GAPCAST_CACHE", str(tmp_path))
    monkeypatch.setenv("GAPCAST_WORKERS", "1")
    records = load_series(["sunspots"], length=200)
    board = benchmark({"wdc": wdc_with(range(3, 6))}, against=(), series=records, rates=[10], runs=1)
    match = match_gaps(mask_of(records["Sunspots"], masks.scattered, 10, 0, 0), flanks=range(3, 6))
    counted = wins_table(board, smallest_flank=3).iloc[0].to_dict()
    assert counted == {size: np.sum(match.size == size) for size in (7, 9, 11)}


def test_only_the_largest_size_is_marked_as_open_ended():
    cases = pd.MultiIndex.from_tuples([("A", 10)], names=["series", "rate"])
    wins = pd.DataFrame(1, cases, columns=range(5, 29, 2))
    (axes,) = wins_by_size(wins).axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["7", "11", "15", "19", "23", "27\nor more"]
