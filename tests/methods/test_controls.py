import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gapcast.gaps import find_runs
from gapcast.imputers.linear import linear
from gapcast.imputers.previous import previous
from gapcast.imputers.random_window import random_window
from gapcast.study import masks

NOISE = np.random.default_rng(0).standard_normal(20_000)


def gappy(values, rate, seed=1):
    return masks.scattered(values, rate, np.random.default_rng(seed))


@pytest.mark.parametrize("seed", range(5))
def test_the_previous_value_is_pandas_forward_fill(seed):
    y = gappy(NOISE[:30], 60, seed)
    assert np.array_equal(previous(y), pd.Series(y).ffill().bfill())


def test_a_random_window_has_twice_a_straight_lines_error_on_white_noise():
    # A line errs by 1 + 1/2 of the variance, and the copy adds as much again.
    y = masks.isolated(NOISE, 10, np.random.default_rng(1))
    assert np.mean((random_window(y) - NOISE)[np.isnan(y)] ** 2) == pytest.approx(3, rel=0.08)


def test_each_gap_gets_the_shape_of_some_stretch_of_readings_shifted_to_its_neighbours():
    y = gappy(NOISE[:300], 25)
    y[[0, -1]] = 0.0
    filled = random_window(y)
    for start, end in zip(*find_runs(np.isnan(y)), strict=True):
        stretches = np.lib.stride_tricks.sliding_window_view(y, end - start + 2)
        # The shift is a straight line, so it leaves the second differences as they were.
        same_bends = np.isclose(np.diff(stretches, 2), np.diff(filled[start - 1 : end + 1], 2)).all(axis=1)
        assert same_bends.any()


def test_the_stretch_is_drawn_evenly_and_not_by_likeness():
    y = np.array([0, np.nan, 0, 0, 1, 4, 10, 20, 35.0])
    _, counts = np.unique([random_window(y, seed=seed)[1] for seed in range(500)], return_counts=True)
    assert len(counts) == 5
    assert stats.chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize("rate", [10, 70, 90])
def test_a_random_window_keeps_the_readings_and_continues_a_line(rate):
    line = np.arange(200.0)
    y = np.concatenate([line[:1], gappy(line[1:-1], rate), line[-1:]])
    np.testing.assert_allclose(random_window(y), line)


def test_at_an_end_one_neighbour_sets_the_shift():
    assert random_window(np.array([np.nan, 1, 2, 3, 4, np.nan])).tolist() == [0, 1, 2, 3, 4, 5]


def test_with_nothing_to_copy_a_gap_gets_a_straight_line():
    y = np.array([1, np.nan, np.nan, 4, 9])
    assert np.array_equal(random_window(y), linear(y))


def test_the_complete_reading_needs_two_readings_on_each_side_of_what_it_copies():
    y = np.array([0, np.nan, 0, 1, 4, 10, 20.0])
    assert {random_window(y, seed=seed, complete=True)[1] for seed in range(20)} == {4 - (1 + 10) / 2}
    assert random_window(y[:-1], complete=True)[1] == 0


def test_a_separate_window_lies_a_whole_number_of_widths_from_the_gap():
    y = np.arange(30.0) ** 3
    y[2] = np.nan
    # The copy of a cubic bends by -3 times its place, about the line between the gap's neighbours.
    places = {(14 - random_window(y, seed=seed, separate=True)[2]) / 3 for seed in range(60)}
    assert places == {7, 12, 17, 22, 27}
