"""Draws, totals and the table of gaps, on processes whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

import gapcast

N = 1600
STEPS = np.arange(N)
OUTAGES = (STEPS + 12) % 40 < 10


def ar(rng, memory):
    return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=N))


def rain(rng):
    return (8 * np.maximum(ar(rng, 0.5) - 0.5, 0) ** 1.5).round(1)


def spells(rng, codes):
    return np.repeat(rng.choice(codes, N), rng.geometric(0.15, N))[:N].astype(float)


PROCESSES = {
    "noise": lambda rng: rng.normal(size=N),
    "walk": lambda rng: rng.normal(size=N).cumsum(),
    "river": lambda rng: np.exp(0.7 * ar(rng, 0.9)),
    "rain": rain,
    "counts": lambda rng: 1.0 * rng.poisson(np.exp(0.5 * ar(rng, 0.9))),
    "humidity": lambda rng: np.minimum(88 + 12 * ar(rng, 0.85), 100).round(),
    "meter": lambda rng: rain(rng).cumsum().round(1),
    "wind": lambda rng: (15 * rng.normal(size=N).cumsum()).round() % 360,
    "pump": lambda rng: spells(rng, [0, 1]),
    "weather": lambda rng: spells(rng, [0, 1, 5, 20]),
}


def daily(values):
    return pd.Series(values, pd.date_range("2020-01-01", periods=len(values)), name="y")


def covered(truth, draws, hidden):
    """For each gap, whether the true sum ranks among the middle 90% of the drawn ones. Ties are broken at random."""
    sums = pd.DataFrame(np.c_[truth, draws][hidden]).groupby(np.cumsum(~hidden)[hidden]).sum().to_numpy()
    sums = sums + np.random.default_rng(0).normal(0, 1e-6, sums.shape)
    return np.abs((sums[:, 1:] < sums[:, :1]).mean(axis=1) - 0.5) < 0.45


def changes(values, name):
    sizes = np.abs(np.diff(values, axis=0))[OUTAGES[1:] | OUTAGES[:-1]]
    return np.minimum(sizes, 360 - sizes) if name == "wind" else sizes


@pytest.mark.slow
@pytest.mark.parametrize("name", PROCESSES)
def test_draws_are_like_the_truth(name):
    truths = [PROCESSES[name](np.random.default_rng(seed)) for seed in range(3)]
    draws = [gapcast.fill(np.where(OUTAGES, np.nan, truth)).draws(100) for truth in truths]
    assert np.mean([covered(*pair, OUTAGES) for pair in zip(truths, draws, strict=True)]) == pytest.approx(
        0.9, abs=0.08
    )
    truth, drawn = np.transpose(truths), np.hstack(draws)
    assert np.array_equal(drawn[~OUTAGES], truth.repeat(100, axis=1)[~OUTAGES])
    assert changes(drawn, name).mean() == pytest.approx(changes(truth, name).mean(), rel=0.2)
    for bound in (0, 100):
        assert np.mean(drawn[OUTAGES] == bound) == pytest.approx(np.mean(truth[OUTAGES] == bound), abs=0.05)
    assert {
        "noise": True,
        "walk": True,
        "river": drawn.min() > 0,
        "rain": drawn.min() == 0 and np.array_equal(drawn, drawn.round(1)),
        "counts": drawn.min() == 0 and np.array_equal(drawn, drawn.round()),
        "humidity": drawn.max() == 100,
        "meter": np.diff(drawn, axis=0).min() == 0,
        "wind": 0 <= drawn.min() < drawn.max() < 360,
        "pump": np.isin(drawn, truth).all(),
        "weather": np.isin(drawn, truth).all(),
    }[name]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["auto", "linear"])
def test_a_random_walk_gets_the_brownian_bridge(method):
    result = gapcast.fill(np.where(OUTAGES, np.nan, PROCESSES["walk"](np.random.default_rng(0))), method=method)
    sums = result.draws(300)[OUTAGES].reshape(-1, 10, 300).sum(axis=1)
    assert sums.std(axis=1).mean() == pytest.approx(np.sqrt(10 * 11 * 12 / 12), rel=0.12)
    assert result.gaps["expected_error"].mean() == pytest.approx(np.sqrt(12 / 6), rel=0.12)


@pytest.mark.slow
def test_together_errors_move_as_the_neighbour_leaves_them():
    rng = np.random.default_rng(0)
    river, both_out = rng.normal(size=N).cumsum(), OUTAGES & (STEPS % 160 < 40)
    truth = river + 0.3 * rng.normal(size=N)
    frame = pd.DataFrame(
        {"empty": np.nan, "a": np.where(OUTAGES, np.nan, truth), "b": np.where(both_out, np.nan, river)}
    )
    result = gapcast.fill(frame, together=True)
    draws = result.draws(200)["a"].to_numpy()
    helped, alone = (draws[steps].reshape(-1, 10, 200).sum(axis=1) for steps in (OUTAGES & ~both_out, both_out))
    assert helped.std(axis=1).mean() == pytest.approx(0.3 * np.sqrt(10), rel=0.4)
    assert alone.std(axis=1).mean() == pytest.approx(np.sqrt(110), rel=0.3)
    gaps = result.gaps.set_index("column").loc["a"]
    unaided = both_out[gaps["start"]]
    assert set(gaps["rests_on"][unaided]) == {"readings on both sides, no close neighbour present"}
    assert set(gaps["rests_on"][~unaided]) == {"readings on both sides, with b"}
    assert gaps["expected_error"][unaided].mean() > 3 * gaps["expected_error"][~unaided].mean()


def test_draws_keep_the_shape_the_bounds_and_the_empty_gaps(gappy):
    gappy.iloc[:2] = np.nan
    frame = pd.DataFrame({"a": gappy, "twin": gappy, "full": 1.0, "empty": np.nan})
    result = gapcast.fill(frame, max_gap=3, ends=False, bounds=(17.5, 21))
    draws = result.draws(20)
    assert draws["a"].shape == (140, 20)
    assert draws.index.equals(gappy.index)
    for name in frame:
        assert draws[name].isna().eq(result.values[name].isna(), axis=0).all(axis=None)
    assert draws["a"][result.filled["a"]].stack().between(17.5, 21).all()
    assert not draws["a"].equals(draws["twin"])
    assert draws.equals(result.draws(20))
    assert not draws.equals(result.draws(20, seed=1))


@pytest.mark.parametrize("quantity", ["level", "amount", "counter", "angle", "class"])
@pytest.mark.parametrize("readings", [[4], [4, 4], [1, 2.5, 7], [0] * 12, [*range(9)], [0, None, 1, None] * 6])
def test_the_plainest_series_have_draws_and_gaps(readings, quantity):
    result = gapcast.fill([None, readings[0], None, *readings[1:], None], quantity=quantity)
    assert np.isfinite(result.draws(3)).all()
    assert np.isfinite(result.gaps["expected_error"]).all()


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_changes_nothing(gappy, scale):
    plain, scaled = (gapcast.fill(y).gaps["expected_error"].to_numpy() for y in (gappy, gappy * scale))
    assert scaled / scale == pytest.approx(plain, rel=0.01)


@pytest.mark.parametrize("n", [0, 2.5, 10**9])
def test_a_wrong_count_of_draws_is_refused(gappy, n):
    with pytest.raises(ValueError, match="n must be a whole number from 1 to"):
        gapcast.fill(gappy).draws(n)


def test_totals_are_the_sums_and_their_intervals_hold_the_truth():
    truth = daily(rain(np.random.default_rng(5)))
    result = gapcast.fill(truth.mask(OUTAGES), level=0.8)
    totals, true = result.totals("MS"), truth.resample("MS").sum()
    assert totals["total"].to_numpy() == pytest.approx(result.values.resample("MS").sum())
    assert totals["share_filled"].to_numpy() == pytest.approx(result.filled.resample("MS").mean())
    assert totals["steps"].tolist() == truth.resample("MS").size().tolist()
    whole = totals["share_filled"] == 0
    assert totals["lower"][whole].equals(totals["upper"][whole])
    assert true.between(totals["lower"] - 1e-9, totals["upper"])[~whole].mean() == pytest.approx(0.83, abs=0.12)


def test_a_period_with_a_gap_left_empty_has_no_total(gappy):
    totals = gapcast.fill(gappy, max_gap=3).totals("month")
    assert totals[["total", "lower", "upper"]].isna().sum(axis=1).tolist() == [0, 0, 3, 0, 0]


def test_a_counters_total_is_what_it_counted():
    used = daily(rain(np.random.default_rng(0))[:366])
    used.iloc[-1] = 0
    # The meter is read at midnight, so it shows a day's use on the next day.
    meter = used.shift(fill_value=0).groupby(used.index >= "2020-07-10").cumsum() + 500 * (used.index < "2020-07-10")
    meter["2020-02-20":"2020-03-10"] = meter["2020-05-05":"2020-05-20"] = np.nan
    totals, true = gapcast.fill(meter, quantity="counter").totals("MS"), used.resample("MS").sum()
    for part in ("total", "lower", "upper"):
        assert totals[part].to_numpy()[3:] == pytest.approx(true[3:])
    assert totals["total"].iloc[1:3].sum() == pytest.approx(true.iloc[1:3].sum())
    assert totals["lower"].iloc[1] < totals["total"].iloc[1] < totals["upper"].iloc[1]


@pytest.mark.parametrize("period", ["W", "MS", "ME", "QS"])
@pytest.mark.parametrize("step", ["6h", "D", "5D"])
def test_a_meters_period_runs_from_midnight_to_midnight(period, step):
    times = pd.date_range("2021-01-01 03:00", "2021-12-31", freq=step, tz="Europe/Berlin")
    hours = pd.date_range(times[0], times[-1], freq="h", inclusive="left")
    meter = pd.Series(900 + 2 * (times - times[0]) / pd.Timedelta("1h"), times)
    totals = gapcast.fill(meter, quantity="counter").totals(period)
    np.testing.assert_allclose(totals["total"], pd.Series(2, hours).resample(period).sum())


def test_a_meters_week_may_begin_at_a_midnight_that_the_clocks_skip():
    hours = pd.date_range("2024-04-20", periods=400, freq="h", tz="Africa/Cairo")
    totals = gapcast.fill(pd.Series(np.arange(400.0), hours), quantity="counter").totals("W-THU")
    assert totals["total"].tolist() == [144, 167, 88]


def test_a_count_from_midnight_totals_its_last_reading_of_the_day():
    counts = np.random.default_rng(0).poisson(5, (10, 24)).cumsum(axis=1)
    y = pd.Series(counts.ravel(), pd.date_range("2020-01-01", periods=240, freq="h"))
    assert gapcast.fill(y, quantity="counter").totals("day")["total"].tolist()[1:] == counts[1:, -1].tolist()


@pytest.mark.parametrize("restart", [3, 120, 5000])
def test_a_new_meter_counts_from_where_it_starts(restart):
    used = np.random.default_rng(0).gamma(4, 1, 200)
    meter = np.append(7000 + used[:100].cumsum(), restart + used[100:].cumsum())
    result = gapcast.fill(daily(meter).mask(OUTAGES[:200] & (STEPS[:200] < 190)), quantity="counter")
    assert result.totals("year")["total"].item() == pytest.approx(used[1:].sum(), abs=8)


@pytest.mark.parametrize("months", [8, 96])
def test_readings_that_never_fall_are_totalled_only_as_the_user_says(months):
    growth = np.random.default_rng(0).normal(1.02, 0.005, months)
    revenue = pd.Series(1000 * growth.cumprod(), pd.date_range("2015", periods=months, freq="MS"), name="revenue")
    with pytest.raises(ValueError, match=r"'revenue' hardly ever fall.*quantity 'counter'"):
        gapcast.fill(revenue).totals("year")
    sums, rises = (gapcast.fill(revenue, quantity=kind).totals("year")["total"] for kind in ("level", "counter"))
    np.testing.assert_allclose(sums, revenue.resample("YS").sum())
    assert rises.sum() == pytest.approx(revenue.iloc[-1] - revenue.iloc[0])


@pytest.mark.parametrize(("name", "kind"), [("wind", "angle"), ("weather", "class"), ("pump", "class")])
def test_a_guessed_kind_is_summed(name, kind):
    result = gapcast.fill(daily(PROCESSES[name](np.random.default_rng(0))[:400]).mask(OUTAGES[:400]))
    assert result.quantity == kind
    expected = result.draws(400).mean(axis=1) if kind == "class" else result.values
    np.testing.assert_allclose(result.totals("MS")["total"], expected.resample("MS").sum())


def test_angles_have_no_totals(gappy):
    totals = gapcast.fill(pd.DataFrame({"a": gappy, "b": gappy}), quantity={"b": "angle"}).totals("year")
    assert totals["total"].isna().groupby("column").all().to_dict() == {"a": False, "b": True}
    with pytest.raises(ValueError, match="angles and classes have no totals"):
        gapcast.fill(gappy, quantity="angle").totals("year")


@pytest.mark.parametrize(
    ("index", "period", "steps"),
    [
        (pd.date_range("2021-03-27", periods=71, freq="h", tz="Europe/Berlin"), "day", [24, 23, 24]),
        (pd.bdate_range("2021-01-07", periods=4), "D", [1, 1, 1, 1]),
        (pd.period_range("2020-01", periods=24, freq="M"), "YS-OCT", [9, 12, 3]),
    ],
)
def test_totals_follow_the_calendar(index, period, steps):
    assert gapcast.fill(pd.Series(1.0, index)).totals(period)["total"].tolist() == steps


@pytest.mark.parametrize(
    ("period", "message"), [("moon", "must be"), (3, "must be"), ("0D", "must be"), ("ms", "shorter")]
)
def test_a_wrong_period_is_refused(gappy, period, message):
    with pytest.raises(ValueError, match=message):
        gapcast.fill(gappy).totals(period)


def test_totals_need_dates(gappy):
    with pytest.raises(ValueError, match="not labelled by dates"):
        gapcast.fill(gappy.to_numpy()).totals("MS")


def test_the_table_of_gaps_marks_what_was_not_tested():
    y = daily(PROCESSES["walk"](np.random.default_rng(0))[:400])
    y.iloc[[0, 1, 50, *range(100, 250), 399]] = np.nan
    gaps = gapcast.fill(y).gaps
    assert gaps["start"].tolist() == y.index[[0, 50, 100, 399]].tolist()
    assert gaps["end"].tolist() == y.index[[1, 50, 249, 399]].tolist()
    assert gaps["length"].tolist() == [2, 1, 150, 1]
    assert gaps["tested"].tolist() == [False, True, False, False]
    assert gaps["rests_on"].tolist() == [
        "later readings only, beyond the record",
        "readings on both sides",
        "readings on both sides, longer than any gap tested",
        "earlier readings only, beyond the record",
    ]
    assert gaps["expected_error"].idxmax() == 2
    cautious = gapcast.fill(y, max_gap=10).gaps
    assert (cautious["rests_on"][2], cautious["expected_error"].isna().sum()) == ("left empty", 1)


def test_a_series_without_gaps_has_an_empty_table(truth):
    assert gapcast.fill(truth).gaps.shape == (0, 7)


def test_the_printed_error_stands_beside_that_of_straight_lines(gappy):
    assert f"linear interpolation has {gapcast.fill(gappy, method='linear').error:.4g}" in str(gapcast.fill(gappy))


@pytest.mark.slow
def test_short_records_give_sums_the_doubt_that_their_few_readings_leave():
    hidden = (STEPS[:40] >= 15) & (STEPS[:40] < 25)
    truths = [PROCESSES["walk"](np.random.default_rng(seed))[:40] for seed in range(150)]
    held = [covered(truth, gapcast.fill(np.where(hidden, np.nan, truth)).draws(100), hidden) for truth in truths]
    assert np.mean(held) == pytest.approx(0.9, abs=0.05)
