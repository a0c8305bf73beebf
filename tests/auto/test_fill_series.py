"""What the default fill must get right without being told."""

import numpy as np
import pytest
from scipy import signal

from gapcast.imputers import IMPUTERS
from gapcast.imputers.linear import linear
from gapcast.tool.auto.fill import candidates
from gapcast.tool.auto.fill.default_fill import fill_series
from gapcast.tool.auto.quantities.compare import compare_methods
from gapcast.tool.auto.quantities.recognise import recognise

METHODS = ["auto", *IMPUTERS]
NAN = np.nan


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def seasonal(n, seed=0):
    return 10 + 3 * np.sin(2 * np.pi * np.arange(n) / 24) + signal.lfilter([0.4], [1, -0.8], noise(n, seed))


def scattered(y, rate=0.25, seed=100):
    return np.where(np.random.default_rng(seed).random(len(y)) < rate, NAN, y)


def holed(y, *holes):
    y = y.copy()
    for hole in holes:
        y[hole] = NAN
    return y


def rmse(values, truth, y):
    return np.sqrt(np.nanmean((values - truth)[np.isnan(y)] ** 2))


def coverage(result, truth, y):
    return np.mean(((result.lower <= truth) & (truth <= result.upper))[np.isnan(y)])


def checked_fill(y, **options):
    """Fill, and check what holds for every series."""
    before, seen = y.copy(), ~np.isnan(y)
    result = fill_series(y, **options)
    assert y.tobytes() == before.tobytes()
    for part in (result.values, result.lower, result.upper):
        assert np.isfinite(part).all()
        assert part[seen].tobytes() == y[seen].tobytes()
    assert np.all((result.lower <= result.values) & (result.values <= result.upper))
    assert seen.all() or sum(result.weights.values()) == pytest.approx(1)
    return result


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_series_stays_constant(method):
    result = checked_fill(holed(np.full(50, 0.1), 0, slice(10, 30)), method=method)
    assert np.array([result.values, result.lower, result.upper]) == pytest.approx(0.1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("readings", [[4.0], [4.0, 6.0], [4.0, 6.0, 5.0]])
def test_very_short_series(readings, method):
    y = np.array([NAN, readings[0], NAN, *readings[1:], NAN, NAN])
    result = checked_fill(y, method=method)
    width = result.upper - result.lower
    assert width[-1] > width[-2] > 0
    if method == "auto":
        assert np.all((min(readings) <= result.values) & (result.values <= max(readings)))


def test_no_gaps():
    result = checked_fill(seasonal(100))
    assert np.isnan(result.error)


@pytest.mark.parametrize("method", ["auto", "linear", "spline"])
@pytest.mark.parametrize("seed", range(3))
def test_intervals_widen_into_a_hole_longer_than_the_rest_and_at_the_ends(method, seed):
    truth = noise(760, seed).cumsum()
    result = checked_fill(holed(truth, slice(30), slice(180, 580), slice(730, None)), method=method)
    width = result.upper - result.lower
    assert width[180] < width[190] < width[380] > width[569] > width[579]
    assert width[0] > width[25] > width[29]
    assert width[759] > width[734] > width[730]
    if method == "auto":
        assert np.abs(result.values - truth.mean()).max() < np.ptp(truth)


def test_trend_and_season_carry_on_into_gaps_at_the_ends():
    time = np.arange(144)
    truth = 100 * np.exp(time / 90 + 0.2 * np.sin(np.pi * time / 6) + 0.01 * noise(144))
    y = holed(truth, slice(12), slice(-12, None))
    assert checked_fill(y, periods=(12,)).values == pytest.approx(truth, rel=0.08)


def test_every_other_value_missing():
    truth = seasonal(600)
    y = holed(truth, slice(1, None, 2))
    result = checked_fill(y)
    assert rmse(result.values, truth, y) < 1.1 * rmse(linear(y), truth, y)
    assert coverage(result, truth, y) > 0.85


@pytest.mark.parametrize(
    ("function", "name"),
    [
        ("structural", "structural"),
        ("likeliest_margin", "structural-log"),
        ("conditional_mean", "autoregression"),
        ("analogues", "near-analogues"),
    ],
)
def test_a_failing_candidate_is_left_out(function, name, monkeypatch):
    def fail(*args, **options):
        raise np.linalg.LinAlgError("singular")

    monkeypatch.setattr(candidates, function, fail)
    truth = seasonal(400)
    y = scattered(truth)
    result = checked_fill(y)
    assert result.left_out[name] == "singular"
    assert name not in result.weights
    assert rmse(result.values, truth, y) < rmse(linear(y), truth, y)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e12, 0), (1, 1e7), (3, -1e3), (1e200, 0), (1e-200, 0)])
def test_shift_and_scale_change_nothing(scale, shift):
    y = scattered(np.exp(seasonal(400) / 5))
    plain, moved = fill_series(y), checked_fill(y * scale + shift)
    for part in ("values", "lower", "upper"):
        assert (getattr(moved, part) - shift) / scale == pytest.approx(getattr(plain, part), abs=1e-3)
    assert moved.error / scale == pytest.approx(plain.error, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_is_not_predicted(seed):
    y = scattered(noise(1000, seed))
    result = checked_fill(y, periods=(7, 24))
    assert result.periods == ()
    assert result.values[np.isnan(y)].std() < 0.15
    assert result.error > 0.99 * np.nanstd(y)


@pytest.mark.parametrize("method", ["auto", "em-random"])
def test_same_seed_same_answer(method):
    y = scattered(seasonal(320))
    first, again, other = (fill_series(y, method=method, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal([first.values, first.lower, first.upper], [again.values, again.lower, again.upper])
    assert not np.array_equal(first.upper, other.upper)


@pytest.mark.parametrize("method", METHODS)
def test_bounds_hold_and_a_named_method_keeps_its_own_values(method):
    y = scattered(np.clip(seasonal(100) - 10, 0, 2.5))
    result = checked_fill(y, bounds=(0, 2.5), method=method)
    assert result.lower.min() >= 0
    assert result.upper.max() <= 2.5
    assert result.error > 0
    if method != "auto":
        assert np.array_equal(result.values, np.clip(IMPUTERS[method](y, seed=0), 0, 2.5))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["auto", "linear"])
@pytest.mark.parametrize("level", [0.5, 0.9])
@pytest.mark.parametrize("outages", [False, True])
def test_error_and_intervals_are_honest(outages, level, method):
    truth = seasonal(4000)
    y = holed(truth, np.arange(4000) % 47 < 10) if outages else scattered(truth, 0.4)
    result = checked_fill(y, level=level, method=method)
    assert coverage(result, truth, y) == pytest.approx(level, abs=0.06)
    assert result.error == pytest.approx(rmse(result.values, truth, y), rel=0.15)


def test_one_wild_reading_does_not_spoil_the_rest():
    truth = noise(800).cumsum()
    y = scattered(truth)
    wild = y.copy()
    wild[np.flatnonzero(~np.isnan(y))[300]] = 9999
    assert rmse(checked_fill(wild).values, truth, y) < 1.05 * rmse(linear(y), truth, y)


def test_a_long_hole_in_a_long_series_follows_a_season_longer_than_the_models_see():
    time = np.arange(200_000)
    truth = np.sin(2 * np.pi * time / 40_000) + signal.lfilter([0.05], [1, -0.9], noise(len(time)))
    y = holed(truth, slice(122_000, 138_000))
    result = checked_fill(y, periods=(40_000,))
    assert rmse(result.values, truth, y) < 0.3 * rmse(linear(y), truth, y)
    assert coverage(result, truth, y) > 0.8


@pytest.mark.parametrize("seed", range(30))
def test_odd_series_get_finite_fills_near_their_readings(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(9, 70))
    time = np.arange(n, dtype=float)
    shapes = [time, time % 2, time % 5, 1.0 * (time > n / 2), 1.0 * (time == 4), rng.standard_cauchy(n), 1.5**time]
    y = scattered(shapes[seed % 7], rng.uniform(0.1, 0.6), seed)
    y[4], y[5] = shapes[seed % 7][4], NAN
    result = checked_fill(y, periods=(4, 12))
    reach = 2 * (np.nanmax(y) - np.nanmin(y))
    assert np.all((np.nanmin(y) - reach <= result.values) & (result.values <= np.nanmax(y) + reach))


@pytest.mark.parametrize(("options", "message"), [({"method": "magic"}, "unknown method"), ({"level": 90}, "level")])
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        fill_series(np.array([1, NAN, 2]), **options)


def test_compare_scores_every_method_on_the_same_values():
    y = scattered(seasonal(330))
    scores = compare_methods(recognise(y))
    assert list(scores) == METHODS
    assert {score.count for score in scores.values()} == {np.count_nonzero(~np.isnan(y))}
    assert scores["auto"].mae < scores["auto"].rmse < scores["linear"].rmse


@pytest.mark.parametrize("method", ["auto", "linear", "spline"])
def test_one_storm_in_a_dry_record_does_not_blow_up_the_interval(method):
    y = holed(50.0 * (np.arange(200) == 30), slice(100, 110))
    assert fill_series(y, method=method, bounds=(0, np.inf)).upper.max() <= 50.001


@pytest.mark.slow
@pytest.mark.parametrize(("n", "hints"), [(60, (12,)), (150, (7,)), (400, (24, 168))])
def test_a_period_is_seldom_reported_for_a_random_walk(n, hints):
    walks = (scattered(noise(n, seed).cumsum(), 0.15) for seed in range(20))
    assert sum(bool(fill_series(y, periods=hints).periods) for y in walks) <= 2
