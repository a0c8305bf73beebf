import numpy as np
import pytest

from gapcast.companions.dtw import dtw_distances, nearest_by_dtw


def over_every_path(a, b):
    here = np.sum((a[0] - b[0]) ** 2)
    onward = [over_every_path(a[i:], b[j:]) for i, j in [(0, 1), (1, 0), (1, 1)] if i < len(a) and j < len(b)]
    return here + min(onward, default=0)


def test_distances_match_a_search_over_every_path():
    rng = np.random.default_rng(0)
    queries, references = ([rng.normal(size=(n, 3)) for n in lengths] for lengths in [(1, 4, 6), (5, 2)])
    expected = np.array([[over_every_path(a, b) for b in references] for a in queries])
    assert dtw_distances(queries, references) == pytest.approx(expected)


def test_a_slowed_copy_is_nearest():
    references = list(np.random.default_rng(1).normal(size=(4, 10, 2)))
    assert nearest_by_dtw([np.repeat(references[2], 3, axis=0)], references).tolist() == [2]


@pytest.mark.parametrize("other", [np.ones((3, 1)), np.full((3, 2), np.nan), np.ones(3)])
def test_unlike_or_incomplete_series_are_refused(other):
    with pytest.raises(ValueError, match="same variables"):
        dtw_distances([np.ones((3, 2))], [other])
