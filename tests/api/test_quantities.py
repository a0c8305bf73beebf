"""Dirty series and kinds of quantity, as users meet them in fills, forecasts and intervals."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import gapcast
from gapcast.tool.auto.quantities.chain import class_chances

T = np.arange(480)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def cycle(rng):
    return 20 + 5 * np.sin(T * np.pi / 12) + rng.normal(0, 0.3, 480)


def hourly(y):
    return pd.Series(y, pd.date_range("2024-01-01", periods=len(y), freq="h"))


def holed(y):
    return np.where((np.random.default_rng(1).random(len(y)) < 0.1) | (T[: len(y)] % 110 >= 98), np.nan, y)


def covers(result, truth):
    return (result.lower <= truth) & (truth <= result.upper)


def round_the_dial(difference):
    return np.abs((difference + 180) % 360 - 180)


def assert_through_readings(result, y):
    for part in (result.values, result.lower, result.upper):
        np.testing.assert_array_equal(part[~np.isnan(y)], y[~np.isnan(y)])


def test_glitches_come_back_untouched_and_listed_and_spoil_nothing(cycle, rng):
    y = holed(cycle)
    places = np.sort(rng.choice(np.flatnonzero(~np.isnan(y)), 20, replace=False))
    y[places] = 850
    assert "give bounds" in " ".join(str(gapcast.fill(y)).split())
    result = gapcast.fill(y, bounds=(-50, 60))
    assert_through_readings(result, y)
    assert result.set_aside.to_dict() == dict.fromkeys(places, 850)
    assert f"20 wild readings, kept from the models: 850 at {places[0]}" in str(result)
    assert np.abs(result.values - cycle)[result.filled].max() < 1.5
    assert result.error < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("wild", [[-1], [-2], [-3], [-2, -1], [-3, -2, -1]])
def test_after_wild_last_readings_the_interval_holds_what_is_still_possible(wild, cycle):
    y = cycle[:456].copy()
    y[wild] += 60
    for result in (gapcast.forecast(y, 24), gapcast.fill(np.append(y, np.full(24, np.nan)))):
        lower, upper = result.lower[-24:], result.upper[-24:]
        assert np.mean((lower <= cycle[456:]) & (cycle[456:] <= upper)) > 0.75
        assert np.mean(cycle[456:] + 60 <= upper) > 0.75 if -1 in wild else upper.max() < 30


@pytest.mark.parametrize("since", [2, 3, 5, 8, 12, 40])
def test_a_level_that_has_shifted_is_followed(since, cycle):
    truth = cycle + 60 * (456 - since <= T)
    result = gapcast.forecast(truth[:456], 6)
    assert np.abs(result.values - truth[456:462]).mean() < 2.5
    assert covers(result, truth[456:462]).mean() > 0.6
    assert result.set_aside.empty


@pytest.fixture
def stations(rng):
    weather = 15 + 2 * np.sin(T / 9) + rng.normal(0, 1, 480)
    frame = pd.DataFrame({name: weather + rng.normal(0, 0.2, 480) for name in "abc"})
    frame.loc[200:209, "a"] = np.nan
    return frame, weather[205]


@pytest.mark.parametrize("jump", [835, 9])
def test_a_glitch_in_a_neighbour_does_not_cross(jump, stations):
    frame, truth = stations
    frame.loc[205, "b"] += jump
    result = gapcast.fill(frame, together=True)
    assert abs(result.values["a"][205] - truth) < 1.5
    assert {name: list(aside.index) for name, aside in result.set_aside.items()} == {"a": [], "b": [205], "c": []}


def test_a_peak_that_the_neighbours_confirm_is_no_glitch(stations):
    frame, truth = stations
    frame.loc[205, ["b", "c"]] += 40
    result = gapcast.fill(frame, together=True)
    assert result.values["a"][205] == pytest.approx(truth + 40, abs=8)
    assert all(aside.empty for aside in result.set_aside.values())


def test_an_angle_takes_the_short_way():
    result = gapcast.fill([352, 356, None, 4, 8], quantity="angle")
    assert round_the_dial(result.values[2]) < 1
    assert result.lower[2] > 300 and result.upper[2] < 60
    assert "clockwise from lower to upper" in str(result)
    assert gapcast.fill([352, 356, None, 4, 8]).values[2] == 180  # one crossing is no evidence
    assert gapcast.fill([340, None, 20], quantity="angle").values[1] == 0


@pytest.mark.parametrize("memory", [0.3, 0.9, 1.0])
def test_wind_is_filled_forecast_and_compared_round_the_dial(memory, rng):
    truth = (350 + lfilter([15], [1, -memory], rng.normal(size=480))) % 360
    y = holed(truth)
    filled, outlook = gapcast.fill(y), gapcast.forecast(y[:474], 6)
    assert_through_readings(filled, y)
    assert round_the_dial(filled.values - truth)[filled.filled].mean() < 25
    assert round_the_dial(outlook.values - truth[474:]).mean() < 45
    inside = (truth - filled.lower) % 360 <= (filled.upper - filled.lower) % 360
    assert inside[filled.filled].mean() > 0.75
    for result in (filled, outlook):
        assert 0 <= np.min([result.values, result.lower, result.upper]) <= np.max([result.lower, result.upper]) <= 360
    assert gapcast.compare(y, methods=["linear"])["mae"].item() < 30


@pytest.mark.parametrize("method", ["auto", "spline"])
def test_a_meter_and_its_interval_never_run_back(method, rng):
    truth = (7000 + ((rng.random(480) < 0.2) * rng.gamma(1, 5, 480)).cumsum()).round(1)
    y = holed(truth)
    y[300], y[:2] = 0, np.nan
    filled, outlook = gapcast.fill(y, method=method), gapcast.forecast(y, 24)
    assert_through_readings(filled, y)
    assert list(filled.set_aside.index) == [300]
    for part in ("values", "lower", "upper"):
        assert np.diff(np.delete(getattr(filled, part), 300)).min() >= 0
        assert np.diff(getattr(outlook, part), prepend=np.nanmax(y)).min() >= 0
    assert covers(filled, truth)[filled.filled].mean() > 0.8


def test_a_reset_inside_a_gap_is_one_fall(rng):
    truth = rng.gamma(2, 1, 480).cumsum()
    truth[215:] -= truth[214]
    result = gapcast.fill(holed(truth))
    (fall,) = np.flatnonzero(np.diff(result.values) < 0)
    assert abs(fall - 214) <= 3
    assert covers(result, truth)[208:220].all()


def test_the_reported_error_counts_resets_put_at_the_wrong_step(rng):
    reported, true = [], []
    for _ in range(6):
        truth = rng.gamma(2, 2, 480).cumsum() % 200
        result = gapcast.fill(holed(truth), quantity="counter")
        reported.append(result.error**2)
        true.append(np.mean((result.values - truth)[result.filled] ** 2))
    assert np.sqrt(np.mean(reported)) == pytest.approx(np.sqrt(np.mean(true)), rel=0.5)


@pytest.mark.parametrize("since", [1, 2, 3])
def test_a_reset_among_the_last_readings_is_followed_or_held_by_the_interval(since, rng):
    meter = 5000 + rng.gamma(3, 1, 480).cumsum()
    reset = np.where(470 - since > T, meter, meter - meter[469 - since])
    outlook = gapcast.forecast(reset[:470], 10)
    assert covers(outlook, reset[470:]).mean() > 0.7
    assert covers(outlook, meter[470:]).mean() > 0.7 if since == 1 else outlook.upper.max() < 100


def test_a_count_from_midnight_starts_again_in_gaps_and_forecasts(rng):
    truth = rng.gamma(4, 1, (20, 24)).cumsum(axis=1).ravel()
    filled, outlook = gapcast.fill(holed(truth)), gapcast.forecast(holed(truth)[:420], 48)
    for result, true in ((filled, truth), (outlook, truth[420:468])):
        np.testing.assert_array_equal(np.diff(result.values) < 0, np.diff(true) < 0)
        assert np.abs(result.values - true).mean() < 10
        assert np.all(covers(result, result.values))


@pytest.mark.parametrize("codes", [[0, 1], [1, 3, 7, 14]])
@pytest.mark.parametrize("method", ["auto", "linear"])
def test_classes_get_codes_that_occur(codes, method, rng):
    truth = np.repeat(rng.choice(codes, 48), rng.integers(10, 20, 48))[:480].astype(float)
    y = holed(truth)
    filled, outlook = gapcast.fill(y, method=method), gapcast.forecast(y, 5)
    assert_through_readings(filled, y)
    for result in (filled, outlook):
        assert {*result.values, *result.lower, *result.upper} <= set(codes)
        assert np.all(covers(result, result.values)) and result.error > 0
    assert np.mean((filled.values == truth)[filled.filled]) > 0.65
    assert covers(filled, truth)[filled.filled].mean() > 0.85


def test_classes_follow_the_clock():
    tariff = np.select([T % 24 < 7, T % 24 < 17, T % 24 < 20], [1.0, 14, 3], 7)
    np.testing.assert_array_equal(gapcast.fill(hourly(holed(tariff))).values, tariff)
    np.testing.assert_array_equal(gapcast.forecast(holed(tariff)[:400], 80).values, tariff[400:])


def test_the_chances_of_classes_equal_a_sum_over_all_paths(rng):
    transitions, expected = rng.dirichlet(np.ones(3), (2, 3)), np.zeros((3, 3))
    for inner in itertools.product(range(3), repeat=3):
        path = (2, *inner, 0)
        expected[range(3), inner] += np.prod([transitions[t % 2, path[t - 1], path[t]] for t in range(1, 5)])
    chances = class_chances(np.array([2, np.nan, np.nan, np.nan, 0]), transitions)
    np.testing.assert_allclose(chances, expected / expected.sum(axis=1, keepdims=True))


def test_humidity_stops_at_its_ceiling(cycle):
    y = holed(np.minimum(100, 35 + 3 * cycle).round())
    assert gapcast.fill(y).upper.max() == gapcast.forecast(y, 24).upper.max() == 100


def test_no_sun_at_night(rng):
    sun = hourly((800 * np.maximum(0, np.sin(T * np.pi / 12)) * np.repeat(rng.uniform(0.3, 1, 160), 3)).round())
    y = hourly(holed(sun))
    for result in (gapcast.fill(y), gapcast.forecast(y[:432], 48)):
        night = sun[result.values.index] == 0
        assert result.upper[night].max() == 0
        assert result.values[~night].mean() > 200


@pytest.mark.parametrize("seed", range(4))
def test_a_downpour_ends_as_the_showers_on_record_do(seed):
    rain = (3 * np.maximum(lfilter([0.5], [1, -0.87], np.random.default_rng(seed).normal(size=720)) - 0.8, 0)).round(1)
    wettest = pd.Series(rain).rolling(24).sum().max()
    rain[396:400], rain[400:424] = np.array([0.5, 1, 1.5, 2]) * rain.max(), np.nan
    lost = gapcast.fill(rain).values[400:424]
    assert lost[0] > np.nanmean(rain[rain > 0]) and lost.sum() < wettest


def test_a_freezer_cools_past_zero():
    freezer = (-18 + 50 * np.exp(-np.arange(55) / 35)).round(1)
    outlook = gapcast.forecast(freezer[:33], 22)
    assert outlook.values[-1] < -3


def test_a_forecast_held_at_a_floor_keeps_an_interval():
    outlook = gapcast.forecast(80 * np.exp(-np.arange(50) / 15), 40)
    assert outlook.lower.min() >= 0 and outlook.upper[-1] > 80 * np.exp(-89 / 15)


def test_a_week_is_found_without_a_calendar(rng):
    hour = np.arange(672)
    load = 20 + 80 * ((hour % 24 < 11) & (hour // 24 % 7 < 5)) + rng.normal(0, 2, 672)
    assert np.abs(gapcast.forecast(load[:504], 168).values - load[504:]).mean() < 3.5


def test_readings_that_meet_are_merged_as_their_kind_demands(tmp_path, rng):
    gusts = rng.normal(0, 6, (2, 12)).round()
    gusts = rng.permuted(np.hstack([gusts, -gusts]), axis=1).ravel()  # each day's mean is due north
    frame = pd.DataFrame(
        {
            "rain": [10.0] + [0] * 47,
            "wind": gusts % 360,
            "sky": [1.0, 1, 14, 3] * 12,
            "t": T[:48] % 9,
        },
        hourly(T[:48]).index,
    )
    result = gapcast.fill(frame, step="1D", quantity={"rain": "amount", "sky": "class"})
    first = result.values.iloc[0]
    assert (first["rain"], first["sky"], first["t"]) == (10, 1, frame["t"][:24].mean())
    assert round_the_dial(first["wind"]) < 1e-9
    assert "In 'rain', readings that met were summed" in str(result)
    assert gapcast.fill(frame["rain"], step="1D", quantity="amount").values.tolist() == [10, 0]
    assert "averaged" in str(gapcast.fill(frame["rain"], step="1D"))
    frame.to_csv(tmp_path / "station.csv", index_label="time")
    read = gapcast.read(tmp_path / "station.csv", step="1D")
    np.testing.assert_array_equal(read, gapcast.fill(frame, step="1D").values)
    assert "In 'wind', readings that met were averaged round the circle" in read.attrs["understood"]


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_a_step_leaves_a_counters_rises_on_their_days(zone, rng):
    meter = hourly(rng.gamma(2, 1, 480).cumsum()).tz_localize(zone)
    totals = gapcast.fill(meter, step="1D", quantity="counter").totals("day")["total"]
    np.testing.assert_allclose(totals[:-1], np.diff(meter[::24]), atol=0.01)


@pytest.mark.parametrize("index", [pd.period_range("2024", periods=7, freq="h"), pd.RangeIndex(7)])
def test_of_a_counters_readings_that_meet_the_nearest_is_kept(index):
    meter = pd.Series([0, 1, 3, 6, 10, 15, np.nan], index)
    step = 3 if isinstance(index, pd.RangeIndex) else "3h"
    assert gapcast.fill(meter, step=step, quantity="counter").values.tolist() == [0, 6, 15]


def test_a_step_may_not_swallow_a_count_from_midnight(rng):
    count = hourly(rng.poisson(3, (20, 24)).cumsum(axis=1).ravel())
    with pytest.raises(ValueError, match="starts again in every step"):
        gapcast.fill(count, step="1D", quantity="counter")


def test_a_machine_is_totalled_as_running_for_its_share_of_a_long_gap():
    power = hourly(np.resize(np.repeat([0.0, 500, 0, 1500, 500, 0, 1500], [20, 6, 20, 6, 6, 20, 6]), 720))
    result = gapcast.fill(power.mask((power.index.day > 10) & (power.index.day <= 22)))
    assert result.quantity == "class"
    assert result.totals("month")["total"].item() == pytest.approx(power.sum(), rel=0.1)


@pytest.mark.filterwarnings("error")
def test_a_counter_that_stays_at_zero_is_drawn_at_zero():
    assert not gapcast.fill(holed(np.zeros(200)), quantity="counter").draws(5).any()


def test_guessed_classes_that_meet_are_averaged(rng):
    power = hourly(np.repeat(rng.choice([0.0, 500, 1500, 2000], 96), 5))
    assert gapcast.fill(power).quantity == "class"
    np.testing.assert_allclose(gapcast.fill(power, step="1D").values, power.resample("D").mean())


def test_a_shop_with_a_quiet_day_goes_on_selling(rng):
    sales = (np.where(T % 7, 290 + T / 8, 25) * rng.normal(1, 0.03, 480)).round()
    assert np.abs(gapcast.forecast(sales[:466], 14).values - sales[466:]).mean() < 15


def test_orders_in_packs_are_filled_with_their_mean(rng):
    orders = rng.choice([0.0, 10, 20, 50, 100], 480, p=[0.6, 0.15, 0.1, 0.1, 0.05])
    result = gapcast.fill(holed(orders))
    assert result.values[result.filled].mean() == pytest.approx(orders.mean(), rel=0.25)


def test_days_with_and_without_an_event_keep_between_no_and_yes(rng):
    result = gapcast.fill(holed(1.0 * (rng.random(480) < 0.4)))
    assert result.values[result.filled].mean() == pytest.approx(0.4, abs=0.08)
    assert set(result.draws(20).ravel()) == {0, 1}


def test_a_winter_does_not_make_spring_mornings_certainly_dark(rng):
    hours = np.arange(24 * 100)
    sun = 700 * np.maximum(0, np.sin(hours * np.pi / 12) - 0.6 + (hours / 2400) ** 2) * rng.uniform(0.6, 1, 2400)
    result = gapcast.fill(hourly(np.where(hours < 24 * 60, sun.round(), np.nan)))
    assert result.upper[sun > 50].min() > 0
    assert result.values[hours % 24 == 18].max() == 0


@pytest.mark.parametrize("low", [7015.87, 7014.5])
def test_a_dip_is_no_reset(low, rng):
    rises = rng.gamma(2, 0.5, 100).round(2)
    meter = np.concatenate([7015.94 - rises.cumsum()[::-1], [7015.94, np.nan, low], low + rises.cumsum()])
    result = gapcast.fill(hourly(meter), quantity="counter")
    assert low <= result.lower.iloc[101] <= result.upper.iloc[101] <= 7015.94 + rises[:3].sum()
    assert result.totals("year")["total"].item() == pytest.approx(meter[-1] - meter[0])


@pytest.mark.parametrize("quantity", ["level", "amount", "counter", "angle", "class"])
@pytest.mark.parametrize(
    "y", [[None, 4.0, None], [5, None, 3, 3, None, 9, 2, 2, 8, None, 1, 4, 4, None], [0] * 9 + [None]]
)
def test_any_series_can_be_given_any_kind(quantity, y):
    filled, outlook = gapcast.fill(y, quantity=quantity), gapcast.forecast(y, 3, quantity=quantity)
    assert_through_readings(filled, np.array(y, float))
    for result in (filled, outlook):
        assert result.quantity == quantity
        assert np.isfinite([result.values, result.lower, result.upper]).all()
        assert quantity == "angle" or np.all(covers(result, result.values))
