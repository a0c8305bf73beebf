"""Errors and intervals stay honest where readings are set aside, beyond the record, and over several stations."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import gapcast
from gapcast.tool.auto.estimate import UNBOUNDED
from gapcast.tool.auto.fill.shared_noise import shared_noise
from gapcast.tool.auto.spikes import widened

N = 1000
STEPS = np.arange(N)
OUTAGES = (STEPS + 20) % 40 < 10


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def daily(values):
    return pd.Series(values, pd.date_range("2020-01-06", periods=len(values)))


def covered(result, truth):
    return (result.lower <= truth) & (truth <= result.upper)


def gap_sums_covered(draws, truth, hidden):
    sums = pd.DataFrame(np.c_[truth, draws][hidden]).groupby(np.cumsum(~hidden)[hidden]).sum().to_numpy()
    low, high = np.quantile(sums[:, 1:], [0.05, 0.95], axis=1, method="weibull")
    return (low <= sums[:, 0]) & (sums[:, 0] <= high)


SPIKY = {
    "bulk orders": lambda rng: rng.normal(20, 3, N) + (rng.random(N) < 0.08) * rng.uniform(200, 400, N),
    "orders of one size": lambda rng: np.where(rng.random(N) < 0.04, 500, rng.normal(20, 3, N)),
    "stoppages": lambda rng: rng.normal(500, 8, N) * np.where(rng.random(N) < 0.06, rng.uniform(0, 0.4, N), 1),
}


@pytest.mark.parametrize("name", SPIKY)
def test_recurring_spikes_stay_out_of_the_fit_but_count(name, rng):
    truth = daily(SPIKY[name](rng))
    result = gapcast.fill(truth.mask(OUTAGES))
    assert len(result.set_aside) > 20
    assert result.values[OUTAGES].mean() == pytest.approx(truth.median(), abs=3)
    assert result.error == pytest.approx(np.sqrt(np.mean((result.values - truth)[OUTAGES] ** 2)), rel=0.3)
    assert covered(result, truth)[OUTAGES].mean() > 0.87

    draws = result.draws(200)
    assert gap_sums_covered(draws, truth, OUTAGES).mean() > 0.8
    total = result.totals("YS")["total"].sum()
    assert total == pytest.approx(draws.sum().mean(), rel=0.01)
    assert total == pytest.approx(N * truth[~OUTAGES].mean(), rel=0.01)

    outlook = gapcast.forecast(truth[:800], 14)
    assert outlook.error == pytest.approx((truth - truth.median()).abs().mean(), rel=0.25)


def test_one_spike_does_not_recur(rng):
    y = np.where(OUTAGES, np.nan, rng.normal(20, 1, N))
    y[5] = 900
    result = gapcast.fill(y)
    assert result.error < 1.2
    assert result.draws(50)[OUTAGES].max() < 30


@pytest.mark.parametrize("share", [0.02, 0.1])
def test_a_widened_interval_has_the_quantiles_of_the_mixture(share, rng):
    train = (rng.random(100_000) < share) * rng.uniform(50, 100, 100_000)
    margin = np.full(1, stats.norm.ppf(0.95))
    _, upper = widened(np.zeros(1), (-margin, margin), train, 0.9, UNBOUNDED)
    assert upper[0] == pytest.approx(np.quantile(train + rng.normal(size=100_000), 0.95), rel=0.03)


@pytest.mark.parametrize("noise", [5, 25])
def test_two_closed_sundays_may_go_on(noise, rng):
    y = daily(rng.normal(200, noise, 364))
    y.iloc[[-8, -1]] = 0
    outlook = gapcast.forecast(y, 7)
    assert outlook.set_aside.empty
    assert outlook.lower.iloc[6] <= 0
    assert outlook.lower.iloc[2] > 100


def test_two_closed_mondays_may_also_end(rng):
    y = daily(np.resize([900, 850, 870, 880, 950, 300, 120], 700) + rng.normal(0, 15, 700))
    y.iloc[[-14, -7]] = 0
    outlook = gapcast.forecast(y, 7)
    assert outlook.lower.iloc[0] <= 0
    assert 900 < outlook.upper.iloc[0] < 1100


def growth(rng, n=144):
    time = np.arange(n)
    return 100 * np.exp(time / 90 + 0.2 * np.sin(np.pi * time / 6) + rng.normal(0, 0.01, n).cumsum())


def test_a_gap_at_either_end_of_a_trend_is_the_forecast(rng):
    y = growth(rng)[:120]
    outlook = gapcast.forecast(y, 24)
    after, before = (gapcast.fill(np.append(y, np.full(24, np.nan))[::way]) for way in (1, -1))
    for part in ("values", "lower", "upper"):
        assert getattr(after, part)[120:] == pytest.approx(getattr(outlook, part))
        assert getattr(before, part)[::-1][120:] == pytest.approx(getattr(outlook, part))
    assert after.weights == {"forecast": 1}


@pytest.mark.slow
@pytest.mark.parametrize("length", [2, 24])
@pytest.mark.parametrize("method", ["auto", "linear"])
def test_intervals_and_draws_hold_growth_beyond_the_record(method, length, rng):
    hidden = np.arange(144) >= 144 - length
    values, sums = [], []
    for _ in range(15):
        truth = growth(rng)
        result = gapcast.fill(np.where(hidden, np.nan, truth), method=method)
        values.append(covered(result, truth)[hidden])
        sums.append(gap_sums_covered(result.draws(100), truth, hidden))
    assert np.mean(values) >= 0.8
    assert np.mean(sums) >= 0.73


@pytest.mark.parametrize("method", ["auto", "linear"])
def test_the_reported_error_counts_a_gap_at_an_end(method, rng):
    reported, true = [], []
    for _ in range(6):
        truth = growth(rng)
        result = gapcast.fill(np.append(truth[:120], np.full(24, np.nan)), method=method)
        reported.append(result.error)
        true.append(np.sqrt(np.mean((result.values - truth)[120:] ** 2)))
    assert np.mean(reported) == pytest.approx(np.mean(true), rel=0.3)


def test_rain_beyond_the_record_is_its_mean_and_not_its_median(rng):
    rain = (rng.random(N) < 0.25) * rng.exponential(8, N).round(1)
    filled = gapcast.fill(np.where(STEPS < 900, rain, np.nan)).values[900:]
    assert filled.mean() == pytest.approx(rain[:900].mean(), rel=0.25)


def test_a_stations_end_is_forecast_only_beyond_its_neighbours_readings(rng):
    truth = growth(rng, 300)[:, None] * rng.normal(1, 0.002, (300, 3))
    frame = pd.DataFrame(truth.copy())
    frame.loc[250:, 0] = frame.loc[276:] = np.nan
    result = gapcast.fill(frame, together=True)
    assert result.values[0][250:276].to_numpy() == pytest.approx(truth[250:276, 0], rel=0.03)
    assert result.weights[0]["forecast"] == pytest.approx(24 / 50)
    assert covered(result, truth)[276:].mean(axis=None) > 0.75


def test_shared_noise_is_correlated_as_the_absent_stations_are_given_the_rest(rng):
    table = rng.normal(size=(20_000, 1)) + rng.normal(size=(20_000, 3))
    seen = np.ones(table.shape, dtype=bool)
    seen[100, :2] = seen[200] = False
    first, second, _ = shared_noise(table, seen, 20_000, rng)
    assert first.std(axis=1) == pytest.approx(1, abs=0.02)
    found = [np.corrcoef(first[0, :, step], second[0, :, step])[0, 1] for step in (0, 1)]
    assert found == pytest.approx([1 / 3, 1 / 2], abs=0.03)


@pytest.mark.slow
def test_sums_over_stations_that_are_out_together_hold_the_truth(rng):
    weather = signal.lfilter([1], [1, -0.9], rng.normal(size=(N, 1)), axis=0)
    truth = weather + rng.normal(0, 0.3, (N, 6))
    draws = gapcast.fill(pd.DataFrame(truth).mask(np.tile(OUTAGES, (6, 1)).T), together=True).draws(100)
    sums = draws.to_numpy().reshape(N, 6, 100).sum(axis=1)
    assert gap_sums_covered(sums, truth.sum(axis=1), OUTAGES).mean() >= 0.8


@pytest.mark.parametrize("seed", range(2))
def test_a_record_kept_for_two_months_a_year_is_forecast_among_its_readings(seed):
    rng = np.random.default_rng(seed)
    day = np.arange(4 * 365 + 62) % 365
    truth = 100 + 40 * np.exp(-(((day - 22) / 7) ** 2)) + rng.normal(0, 8, len(day))
    y = np.where(day < 62 + rng.integers(-3, 3, len(day)), truth, np.nan)[: 3 * 365 + 62]
    values = gapcast.forecast(daily(y), 365).values
    assert np.nanmin(y) < values.min() <= values.max() < np.nanmax(y)
