"""What the readings are taken for, over many seeded series of each kind and of its lookalikes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from gapcast.tool.auto.glitches import find_glitches
from gapcast.tool.auto.quantities.recognise import recognise
from gapcast.tool.auto.quantities.resets import could_be_counter

PANEL = sorted((Path(__file__).parents[2] / "data/raw/panel").glob("*.csv"))
T = np.arange(480)
DAY = np.sin(T * np.pi / 12)
RUNS = 40


def weather(rng, length=480, memory=0.8):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=length))


def showers(rng):
    return (3 * np.maximum(weather(rng) - 0.8, 0) ** 1.3).round(1)


def spells(rng, codes, length=10):
    return np.repeat(rng.choice(codes, 480), rng.geometric(1 / length, 480))[:480].astype(float)


def put(y, places, values):
    y = y.astype(float)
    y[places] = values
    return y


def some(rng, count):
    return rng.choice(480, count, replace=False)


def gappy(y, rng):
    return np.where(rng.random(len(y)) < 0.15, np.nan, y)


def share_right(make, is_right):
    rng = np.random.default_rng(0)
    return np.mean([is_right(gappy(make(rng), rng)) for _ in range(RUNS)])


def river(rng):
    flow = 0.02 + lfilter([1], [1, -0.6], (rng.random(480) < 0.07) * rng.random(480))
    return (flow * rng.uniform(300, 359) / flow.max()).round(1)


def dipping_meter(rng):
    use = rng.gamma(2, 0.3, 480) * (rng.random(480) > 0.1)
    return (7000 + use.cumsum() - 0.07 * (use == 0) * (rng.random(480) < 0.3)).round(2)


def revenue(rng, unevenness):
    return (1000 * rng.normal(1.02, unevenness, 96).cumprod()).round()


def builds_through_the_week(rng):
    return (np.resize(np.geomspace(100, rng.uniform(300, 500), 7), 480) * rng.normal(1, 0.04, 480)).round()


def skewed_shop(rng):
    return np.where(rng.random(480) < 0.2, rng.exponential(25, 480), rng.normal(300, 22, 480)).round()


KINDS = {
    "angle": {
        "north wind": lambda rng: (355 + rng.normal(0, 12, 480)).round() % 360,
        "veering wind": lambda rng: (rng.standard_t(3, 480) * 20).cumsum() % 360,
        "daily wind": lambda rng: (300 + 90 * weather(rng, memory=0.4)).round() % 360,
        "sixteen points": lambda rng: 22.5 * (np.rint(2 * weather(rng)) % 16),
        "signed heading": lambda rng: (170 + 25 * weather(rng) + 180) % 360 - 180,
        "radians": lambda rng: 0.4 * weather(rng) % (2 * np.pi),
        "turntable": lambda rng: (7 * T + rng.normal(size=480)) % 360,
        "west wind with lulls": lambda rng: put(290 + 45 * weather(rng), some(rng, 15), rng.uniform(0, 360, 15)) % 360,
        "wind with a code": lambda rng: put(30 * weather(rng) % 360, some(rng, 4), 999),
        "wind with a code just off the dial": lambda rng: put(40 * weather(rng) % 360, some(rng, 20), -99),
        "tens with calms": lambda rng: put(10 * np.rint((30 + 6 * weather(rng)) % 36), some(rng, 60), 0),
        "eight points": lambda rng: 45 * (np.rint(1.5 * weather(rng, memory=0.9)) % 8),
        "a sea breeze": lambda rng: (np.where(DAY > 0, 40, 280) + 35 * weather(rng, memory=0.6)).round() % 360,
        "a valley's two winds": lambda rng: (spells(rng, [230, 230, 40], 3) + rng.normal(0, 45, 480)).round() % 360,
        "west or north": lambda rng: (spells(rng, [270, 10], 6) + rng.normal(0, 25, 480)).round() % 360,
        "a week of north wind": lambda rng: (20 * weather(rng, 168, 0.7)).round() % 360,
    },
    "counter": {
        "water meter": lambda rng: 500 + showers(rng).cumsum(),
        "power meter": lambda rng: 1e5 + (rng.gamma(8, 1, 480) * (2 + DAY)).cumsum().round(1),
        "events": lambda rng: (rng.random(480) < 0.1).cumsum(),
        "rolling over": lambda rng: rng.gamma(1, 5, 480).cumsum() % 1000,
        "from midnight": lambda rng: rng.gamma(1, 5, (20, 24)).cumsum(axis=1).ravel(),
        "hours run": lambda rng: 100 + spells(rng, [0, 1], 5).cumsum(),
        "steady, and replaced": lambda rng: rng.normal(10, 0.3, 480).cumsum() % 3000,
        "once misread": lambda rng: 8000 + rng.gamma(2, 2, 480).cumsum() - 90 * (T == 200),
        "with dropouts": lambda rng: put(900 + rng.gamma(1, 5, 480).cumsum(), some(rng, 4), 0),
        "at zero for half a day": lambda rng: put(900 + rng.gamma(1, 5, 480).cumsum(), slice(100, 112), 0),
        "with small dips": dipping_meter,
        "rain since midnight": lambda rng: showers(rng).reshape(20, 24).cumsum(axis=1).ravel(),
    },
    "class": {
        "codes": lambda rng: spells(rng, [1, 3, 7, 14]),
        "short spells": lambda rng: spells(rng, [1, 2, 3, 4, 5], 3),
        "numbered modes": lambda rng: spells(rng, [0, 1, 2, 3]),
        "on and off": lambda rng: spells(rng, [0, 1], 20),
        "weather codes": lambda rng: spells(rng, [0, 1, 2, 3, 45, 48, 51, 53, 55, 61, 63, 65, 71, 80, 95], 5),
        "on and off with a glitch": lambda rng: put(spells(rng, [0, 1]), 200, 255),
        "two speeds": lambda rng: spells(rng, [5, 355]),
    },
    "amount": {
        "rain": showers,
        "rain up to 358": lambda rng: (y := showers(rng)) * 358 / y.max(),
        "sun up to 360": lambda rng: (360 * np.maximum(DAY, 0) * rng.uniform(0.8, 1, 480)).round(),
        "rain in whole millimetres": lambda rng: showers(rng).round(),
        "orders in packs": lambda rng: rng.choice([0.0, 10, 20, 50, 100], 480, p=[0.6, 0.15, 0.1, 0.1, 0.05]),
        "orders in busy spells": lambda rng: spells(rng, [0, 0, 1]) * rng.choice([10, 20, 50], 480),
        "days with an event": lambda rng: 1.0 * (rng.random(480) < 0.2),
        "one long run": lambda rng: 230.0 * (abs(T - 200) < 50),
        "rare counts": lambda rng: rng.poisson(0.6, 480),
        "a shop shut on Sundays": lambda rng: (T % 7 > 0) * rng.uniform(280, 360, 480),
    },
    "level": {
        "a tide from 0 to 360": lambda rng: 180 + 175 * DAY + rng.uniform(-5, 5, 480),
        "weather from 0 to 360": lambda rng: np.interp(y := weather(rng), (y.min(), y.max()), (0.5, 359.5)),
        "two noisy loads": lambda rng: spells(rng, [12, 348]) + rng.normal(0, 3, 480),
        "a swing at almost every step": lambda rng: 170 * np.sin(2.8 * T) + rng.normal(0, 3, 480),
        "noise of about pi": lambda rng: rng.normal(size=480),
        "flat noise within three": lambda rng: rng.uniform(-3, 3, 480),
        "short skewed": lambda rng: rng.lognormal(4, 1, 15),
        "noisy growth": lambda rng: 100 + T + rng.normal(0, 0.6, 480),
        "smooth growth": lambda rng: 100 * np.exp(T / 300),
        "growing revenue": lambda rng: revenue(rng, 0.006),
        "sales that build through the week": builds_through_the_week,
        "a shop with a quiet day": lambda rng: (np.where(T % 7, 300, 25) * rng.normal(1, 0.05, 480)).round(),
        "a shop with holidays": lambda rng: put(rng.normal(310, 16, 480), some(rng, 48), rng.uniform(1, 40, 48)),
        "a shop with skewed quiet days": skewed_shop,
        "a shop with slack seasons": lambda rng: abs(spells(rng, [30, 300], 6) + rng.normal(0, 18, 480)).round(),
        "a hall of 360 seats": lambda rng: np.where(T % 7, rng.normal(330, 20, 480), rng.poisson(10, 480)).clip(0, 360),
        "an anomaly just beyond pi": lambda rng: (1.5 * weather(rng, memory=0.2)).round(2),
        "a river up to 360": river,
        "four sizes in any order": lambda rng: rng.choice([1.0, 3, 7, 14], 480),
        "a rate set in quarters": lambda rng: 20 + (rng.choice([-1, 0, 1], 480, p=[0.04, 0.92, 0.04]) / 4).cumsum(),
        "a rounded line": lambda rng: (1 + T * rng.uniform(0.5, 3)).round(),
        "a tank refilled": lambda rng: 100 - rng.gamma(2, 1, 480).cumsum() % 80,
        "whole degrees": lambda rng: (20 + 1.2 * weather(rng, memory=0.95)).round(),
        "Fahrenheit from Celsius": lambda rng: (1.8 * (20 + 1.2 * weather(rng, memory=0.95)).round() + 32).round(),
        "small counts": lambda rng: rng.poisson(3, 480),
        "a price that changes": lambda rng: np.repeat(10 + rng.normal(size=8).cumsum().round(2) / 4, 60),
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS for name in KINDS[kind]])
def test_kinds_and_their_lookalikes(kind, name):
    assert share_right(KINDS[kind][name], lambda y: recognise(y).name == kind) >= 0.95


def test_no_shop_that_nears_both_ends_of_the_dial_is_an_angle():
    assert share_right(skewed_shop, lambda y: recognise(y).name == "angle") == 0


def test_three_codes_in_spells_are_mostly_told_from_three_whole_degrees():
    def is_class(y):
        return recognise(y).name == "class"

    assert share_right(lambda rng: spells(rng, [1, 2, 3]), is_class) >= 0.9
    assert share_right(lambda rng: (20 + 0.5 * weather(rng)).round(), is_class) == 0


@pytest.mark.parametrize("name", KINDS["counter"])
def test_a_counters_totals_are_asked_about(name):
    assert share_right(KINDS["counter"][name], could_be_counter) >= 0.95


NO_COUNTERS = {
    "revenue with bad months": lambda rng: revenue(rng, 0.025),
    "a price with a few cuts": lambda rng: np.repeat(50 + np.resize([1.0, 2, 1, 2, -2], 20).cumsum(), 24),
    "showers": showers,
    "a constant": lambda rng: np.full(480, 7.0),
    "noisy growth": KINDS["level"]["noisy growth"],
}


@pytest.mark.parametrize("name", NO_COUNTERS)
def test_readings_that_fall_now_and_then_are_not_asked_about(name):
    assert share_right(NO_COUNTERS[name], could_be_counter) <= 0.05


def test_a_price_that_pauses_has_no_ceiling():
    price = np.repeat([10.0, 11, 12, 13, 14, 15, 14, 15, 14, 15], [12, 12, 12, 12, 12, 30, 3, 30, 3, 20])
    assert recognise(price).limits.pair[1] == np.inf
    assert recognise(np.repeat([96.0, 97, 98, 99, 100], 12)).limits.pair[1] == np.inf


CEILINGS = {
    "humidity": (100, lambda rng: np.minimum(100, 85 + 12 * DAY + 5 * weather(rng)).round()),
    "a coarse scale": (8, lambda rng: np.clip(8 + 3 * weather(rng), 3, 8).round()),
    "an inverter": (4.6, lambda rng: np.clip(6 * DAY + weather(rng), 0, 4.6).round(2)),
    "a sine": (np.inf, lambda rng: (50 + 20 * DAY + weather(rng)).round()),
    "whole degrees": (np.inf, lambda rng: (20 + 0.5 * weather(rng)).round()),
    "a level that touches 100": (np.inf, lambda rng: ((y := 10 * weather(rng)) + 100 - y.max()).round()),
    "a last plateau": (np.inf, lambda rng: np.minimum(T, 400) + (T < 400) * -rng.random(480)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CEILINGS)
def test_ceilings_and_floors_lie_where_the_readings_pile_up(name):
    ceiling, make = CEILINGS[name]
    assert share_right(make, lambda y: recognise(y).limits.pair[1] == ceiling) >= 0.95
    assert share_right(make, lambda y: recognise(-y).limits.pair[0] == -ceiling) >= (0.95 if ceiling != 100 else 0.5)


@pytest.mark.parametrize("noise", [0, 0.05, 0.3])
@pytest.mark.parametrize("toward", [-18, -4])
def test_steps_that_shrink_are_no_floor(toward, noise):
    def cooling(rng):
        y = toward + 60 * np.exp(-T / rng.uniform(20, 60))
        return (y + rng.normal(0, noise, 480))[y > 2]

    assert share_right(cooling, lambda y: recognise(y).limits.pair[0] == -np.inf) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("periods", [(), (24.0, 168.0)])
def test_nights_and_weekends_are_idle_but_dry_spells_are_not(periods):
    night, weekend = DAY < 0.01, T // 24 % 7 > 4

    def idle(y):
        return recognise(y, periods=periods).idle.likely

    assert share_right(lambda rng: ~night * rng.gamma(2, 9, 480), lambda y: np.array_equal(idle(y), night)) >= 0.95
    assert share_right(showers, lambda y: not idle(y).any()) >= 0.95
    if periods:
        shop = ~night & ~weekend
        assert np.array_equal(idle(shop * np.random.default_rng(0).gamma(2, 9, 480)), ~shop)


def test_the_idle_hours_follow_the_seasons():
    hours = np.arange(8760)
    sun = np.maximum(0, np.sin(hours * np.pi / 12) + 0.5 * np.cos(hours * np.pi / 4380))
    idle = recognise(gappy(sun, np.random.default_rng(0)), periods=(24.0,)).idle.likely
    assert not idle[sun > 0.02].any()
    assert idle[sun == 0].mean() > 0.97


def daily(rng):
    return 20 + 5 * DAY + rng.normal(0, 0.3, 480)


def flood(rng):
    rain = put(rng.gamma(0.3, 1, 480), rng.integers(50, 400), 300)
    return 1 + lfilter([1], [1, -0.5], rain)


GLITCHES = {
    "one": lambda rng: put(daily(rng), some(rng, 1), 850),
    "one of thrice the range": lambda rng: put(daily(rng), some(rng, 1), 55),
    "one in twelve": lambda rng: put(daily(rng), some(rng, 40), 850),
    "one in six": lambda rng: put(daily(rng), some(rng, 80), rng.uniform(200, 900, 80)),
    "a fit of nonsense": lambda rng: put(daily(rng), slice(200, 207), rng.uniform(500, 900, 7)),
    "two about a week apart": lambda rng: put(daily(rng), [50, 222], [850, 400]),
    "in a constant": lambda rng: put(np.full(480, 20), some(rng, 1), 850),
    "in a load that switches": lambda rng: put(15 + 10 * (DAY > 0.1) + rng.normal(0, 0.2, 480), some(rng, 2), 90),
    "of all sizes": lambda rng: put(daily(rng), some(rng, 20), rng.choice([-1, 1], 20) * 10 ** rng.uniform(2, 4, 20)),
    "a burst": lambda rng: put(daily(rng), slice(200, 203), rng.uniform(80, 90, 3)),
    "the last": lambda rng: put(daily(rng), -1, 85),
    "a code for half a day": lambda rng: put(daily(rng), slice(200, 212), -999),
    "a code on a beat": lambda rng: put(daily(rng), slice(7, None, 50), 850),
    "in a short series": lambda rng: put(daily(rng)[:16], 8, 850),
}
TRUE_PEAKS = {
    "a flood": flood,
    "showers": lambda rng: rng.gamma(0.5, 8, 480) * (rng.random(480) < 0.2),
    "a shift": lambda rng: daily(rng) + 60 * (T >= 470),
    "a spell": lambda rng: daily(rng) + 60 * (abs(T - 200) < 5),
    "a machine's short runs": lambda rng: daily(rng) + 80 * (T * rng.uniform(0.9, 1.1) % 60 < 5),
    "a nightly job": lambda rng: daily(rng) + 200 * (T % 24 == 3),
    "two jobs a day": lambda rng: daily(rng) + 200 * np.isin(T % 24, [7, 17]),
    "Sundays": lambda rng: np.where(T % 7, 300 + daily(rng), 12),
    "each month's first day": lambda rng: 100 + rng.normal(0, 2, 480) + 300 * (T % 30.44 < 1),
    "each December": lambda rng: 100 + rng.normal(0, 2, 40) + 300 * (T[:40] % 12 == 11),
    "a busy season": lambda rng: rng.normal(1, 0.1, 480) * np.where(abs(T - 200) < 20, 200, 2),
    "a launch": lambda rng: rng.normal(1, 0.1, 480) * np.where(T >= 470, 200, 2),
    "an outage at zero": lambda rng: put(1000 + daily(rng), slice(200, 220), 0),
}


@pytest.mark.parametrize("name", GLITCHES)
def test_glitches_are_found(name):
    def is_right(y):
        return np.array_equal(find_glitches(y, (24.0, 168.0)), np.flatnonzero(np.abs(y - 20) > 10))

    assert share_right(GLITCHES[name], is_right) >= 0.95


@pytest.mark.parametrize("name", TRUE_PEAKS)
def test_true_peaks_and_shifts_are_kept(name):
    assert share_right(TRUE_PEAKS[name], lambda y: not len(find_glitches(y, (7.0, 12.0)))) >= 0.9


WEEK = np.resize([100, 130, 170, 220, 300, 500, 400], 364)


@pytest.mark.parametrize("periods", [(), (7.0, 365.25)])
@pytest.mark.parametrize("place", [150, 358, 361, 363])
def test_a_lone_zero_stands_out_from_a_strong_week(place, periods):
    y = put(WEEK + np.random.default_rng(0).normal(0, 4, 364), place, 0)
    assert find_glitches(y, periods).tolist() == [place]


def test_holidays_are_set_aside_but_not_the_last_two_sundays():
    holidays = [30, 88, 155, 201, 310]
    y = put(200 + np.random.default_rng(0).normal(0, 5, 364), [*holidays, 353, 360], 0)
    assert find_glitches(y, (7.0,)).tolist() == holidays


def test_the_panel_is_all_levels_and_amounts_and_no_flood_is_set_aside():
    assert len(PANEL) == 32
    for path in PANEL:
        y = pd.read_csv(path)["value"].to_numpy(float)
        assert recognise(y).name in ("level", "amount"), path.stem
        assert not len(find_glitches(y)), path.stem


def test_gaps_turn_no_flood_of_the_panel_into_a_glitch():
    rng = np.random.default_rng(0)
    for path in (path for path in PANEL if path.stem.endswith(("flow", "stage"))):
        y = pd.read_csv(path)["value"].to_numpy(float)
        for rate in (0.1, 0.1, 0.3, 0.3, 0.5, 0.7):
            assert not len(find_glitches(np.where(rng.random(len(y)) < rate, np.nan, y))), (path.stem, rate)
