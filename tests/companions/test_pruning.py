import numpy as np
import pytest

from gapcast.companions.pruning.measures import (
    MEASURES,
    READINGS,
    complementarity,
    concurrency,
    prune,
    right_moves,
    signed_loss,
    unsigned_loss,
)

# Four samples by five members. Member 0 has the least RMSE (1), so it is the first subensemble.
ERRORS = np.array(
    [
        [1.0, 0.0, -2.0, 1.2, 0.95],
        [1.0, 0.0, -2.0, 1.2, 0.95],
        [1.0, 0.0, -2.0, 1.2, 3.00],
        [1.0, 5.0, -2.0, 1.2, 0.00],
    ]
)
TARGETS = np.full(4, 10.0)
FORECASTS = TARGETS[:, None] + ERRORS
EVERY_RULE = [(measure, reading) for measure in MEASURES for reading in READINGS]


def first_two(**options):
    return prune(FORECASTS, TARGETS, size=2, **options).tolist()


def test_comtsp_counts_the_samples_a_candidate_improves_by_the_margin():
    # The margin is 0.1, so member 4's gains of 0.05 do not count.
    assert complementarity(ERRORS, [0]).tolist() == [0, 3, 0, 0, 1]
    assert first_two(measure="ComTSP") == [0, 1]


def test_contsp_rewards_most_where_the_subensemble_is_bad():
    # The medians are 1, 1, 1.2 and 1.2: the subensemble is bad on the first two samples and good on the last two.
    assert concurrency(ERRORS, [0]).tolist() == [-2 - 2 + 1 + 1, 2 + 2 + 1 + 0, -4, -4, 2 + 2 + 0 + 1]
    # Members 1 and 4 tie, and 4 gives the smaller RMSE.
    assert first_two(measure="ConTSP") == [0, 4]


def test_only_the_signed_loss_lets_opposite_errors_cancel():
    rest = [4 * 2.2**2, 2 * 1.95**2 + 16 + 1]
    assert signed_loss(ERRORS, [0]) == pytest.approx([16, 3 + 36, 4 * 1, *rest])
    assert unsigned_loss(ERRORS, [0]) == pytest.approx([16, 3 + 36, 4 * 9, *rest])
    assert first_two(measure="ReTSP-Value", reading="error") == [0, 3]
    assert first_two(measure="ReTSP-Trend", reading="error") == [0, 2]
    assert first_two(measure="ReTSP-Value", reading="move") == [0, 2]


def test_a_larger_subensemble_weighs_by_its_size():
    # Members 0 and 2 have e_S = -0.5, so |S| e_S = -1.
    assert signed_loss(ERRORS, [0, 2])[3] == pytest.approx(4 * 0.2**2)
    assert unsigned_loss(ERRORS, [0, 2])[3] == pytest.approx(4 * 2.2**2)


def test_trend_by_moves_counts_right_directions():
    # The series rose by 0.25 each time. Only the pair (0, 2), which is 0.5 too low, forecasts a fall.
    assert right_moves(FORECASTS - 9.75, TARGETS - 9.75, [0]).tolist() == [4, 4, 0, 4, 4]
    assert first_two(measure="ReTSP-Trend", reading="move", previous=TARGETS - 0.25) == [0, 3]


def random_pool(seed):
    rng = np.random.default_rng(seed)
    targets = rng.normal(size=40)
    return targets[:, None] + rng.normal(size=(40, 9)) + rng.normal(size=9), targets, rng.normal(size=40)


def rmse(forecasts, targets, members):
    return np.sqrt(np.mean((forecasts[:, members].mean(axis=1) - targets) ** 2))


@pytest.mark.parametrize("seed", range(5))
def test_signed_ranking_is_greedy_search_on_rmse(seed):
    forecasts, targets, _ = random_pool(seed)
    chosen = []
    for _ in range(9):
        chosen.append(min(set(range(9)) - set(chosen), key=lambda k: rmse(forecasts, targets, [*chosen, k])))
    assert prune(forecasts, targets, size=9).tolist() == chosen


@pytest.mark.parametrize(("measure", "reading"), EVERY_RULE)
@pytest.mark.parametrize("seed", range(3))
def test_ranking_ignores_units_and_member_order_and_stops_at_the_best_size(measure, reading, seed):
    forecasts, targets, previous = random_pool(seed)
    rule = {"measure": measure, "reading": reading}
    order = prune(forecasts, targets, size=9, previous=previous, **rule)
    assert sorted(order) == list(range(9))
    mirrored = prune(64 * forecasts[:, ::-1] + 5, 64 * targets + 5, size=9, previous=64 * previous + 5, **rule)
    assert (8 - mirrored).tolist() == order.tolist()
    best = min((order[:size].tolist() for size in range(1, 10)), key=lambda kept: rmse(forecasts, targets, kept))
    assert prune(forecasts, targets, previous=previous, **rule).tolist() == best


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"measure": "GASEN"}, "measure must be"),
        ({"reading": "first"}, "reading must be"),
        ({"size": 6}, "size == 6"),
        ({"size": 0}, "size == 0"),
        ({"reading": "move"}, "previous must hold"),
        ({"targets": TARGETS[:3]}, "targets must hold"),
        ({"forecasts": FORECASTS * np.nan}, "no missing"),
        ({"forecasts": TARGETS}, "samples, members"),
    ],
)
def test_wrong_input_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        prune(**{"forecasts": FORECASTS, "targets": TARGETS, **change})
