"""What a paper needs of a benchmark: networks, scores, quantiles, origins, periods, times, tables and figures."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.metrics import mean_absolute_error, mean_pinball_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gapcast
from gapcast.sources import reached
from gapcast.study import benchmark, benchmark_forecasts, experiments, masks, subjects
from gapcast.study.scores import DECILES
from gapcast.study.series import load_series
from gapcast.study.trials import TrialError

pytestmark = pytest.mark.usefixtures("own_cache")
RNG = np.random.default_rng(0)
NOISE = RNG.standard_normal(3000)
TWINS = pd.DataFrame(NOISE[:300, None] + 0.05 * RNG.standard_normal((300, 4)))
MONTHS = pd.Series(NOISE[:120].cumsum(), pd.date_range("2000", periods=120, freq="MS"))


def zeros(y, horizon):
    return np.zeros(horizon)


def one_forecast(method, **options):
    """The row of the one trial, which forecasts all but the first 1,000 values of the noise."""
    design = {"against": (), "series": NOISE, "origins": [1000], "horizon": 2000, "rates": [0]}
    return benchmark_forecasts({"mine": method}, **design | options).runs.iloc[0]


def test_an_imputer_of_scikit_learn_gains_from_the_neighbours_unless_they_are_out_too():
    board = benchmark(KNNImputer(), against="linear", series=TWINS, together=True, gaps=["outages", "blackouts"])
    errors = board.where(rate=10).by("gaps")["relative_error"]
    assert errors["outages", "KNNImputer"] < 0.05
    assert errors["blackouts", "KNNImputer"] > 0.4


def test_a_network_is_scored_on_its_hidden_readings_and_each_station_has_its_own_scale():
    table = (TWINS * [1, 10, 100, 1000]).mask(TWINS > 1.5)
    board = benchmark(SimpleImputer(), against=(), series=table, together=True, rates=[20], runs=1)
    (record,) = subjects.records(table, 0, together=True).values()
    gappy = pd.DataFrame(experiments.mask_of(record, partial(masks.at_each_station, masks.scattered), 20, 0, 0))
    errors = (table - gappy.mean()).abs().where(gappy.isna())
    assert errors.count().tolist() == (0.2 * table.count()).round().tolist()
    assert board.runs["mae"].item() == pytest.approx(np.nanmean(errors))
    assert board.runs["mase"].item() == pytest.approx(np.nanmean(errors / table.diff().abs().mean()))


def test_mase_ignores_the_stations_units_and_a_station_that_never_changes():
    def mase(table):
        return benchmark(against="linear", series=table, together=True, runs=1).runs["mase"].tolist()

    assert mase(TWINS * [1, 1, 1, 1e7] + [0, 0, 1e7, 0]) == pytest.approx(mase(TWINS))
    assert mase(TWINS.assign(still=5.0)) == pytest.approx(mase(TWINS))


def test_a_pipeline_answers_in_the_stations_units_and_an_imputer_needs_a_table():
    piped = {"piped": make_pipeline(StandardScaler(), SimpleImputer())}
    board = benchmark(piped, against=SimpleImputer(), series=100 + 9 * TWINS, together=True, runs=1)
    assert board.table["relative_error"].tolist() == pytest.approx([1, 1])
    with pytest.raises(TrialError, match="together=True"):
        benchmark(piped, against=(), series=TWINS)
    with pytest.raises(ValueError, match="together=True"):
        gapcast.fill(TWINS[0].mask(TWINS[0] > 1), method=KNNImputer())


def test_an_object_cannot_carry_readings_from_one_trial_to_the_next():
    class Remembering:
        last = 0.0

        def __call__(self, y):
            self.last = np.where(np.isnan(y), self.last, y)
            return self.last

    board = benchmark(Remembering(), against={"zero": np.nan_to_num}, series=NOISE[:200], runs=3)
    assert board.table["relative_error"].tolist() == [1, 1]


def test_a_frame_gives_the_same_board_however_it_is_laid_out():
    wide = pd.DataFrame({"a": MONTHS, "b": MONTHS**2})
    wide.iloc[50:53] = np.nan
    long = wide.dropna().rename_axis("ds").reset_index().melt("ds", var_name="unique_id", value_name="y")
    forms = [wide, wide.dropna(), wide[::-1], wide.astype("Float64"), wide.reset_index(), long]
    boards = [benchmark_forecasts(against="last-value", series=form, metric="mase") for form in forms]
    for board in boards[1:]:
        assert board.errors.equals(boards[0].errors)


def test_forecasts_of_the_same_values_are_not_counted_as_more_evidence():
    design = {"against": "last-value", "series": MONTHS, "rates": 0, "horizon": 10}
    once, often = (benchmark_forecasts(zeros, origins=[60, 80, 100], runs=runs, **design) for runs in (1, 10))
    pd.testing.assert_frame_equal(once.versus("zeros"), often.versus("zeros"))
    assert "over 3 separate origins" in benchmark_forecasts(zeros, origins=range(20, 110), **design).caption


def test_answers_that_differ_only_by_rounding_tie():
    def nudged(y):
        return np.nan_to_num(y, nan=1 + 1e-15)

    board = benchmark(nudged, against={"ones": partial(np.nan_to_num, nan=1)}, series=NOISE[:100], runs=10)
    assert not board.errors["ones"].equals(board.errors["nudged"])
    assert board.table[["rank", "wins"]].to_numpy().tolist() == [[1.5, 20], [1.5, 20]]
    assert board.versus("nudged")["verdict"].item() == "not told apart"


def test_a_metric_may_share_a_name_with_one_of_ours():
    def mae(truth, estimate):
        return 7

    row = one_forecast(zeros, metric=mae)
    assert (row["own mae"], row["mae"]) == pytest.approx((7, np.abs(NOISE[1000:]).mean()))


def test_ones_own_kind_of_gap_gets_the_whole_network():
    def first_station(table, rate, rng):
        table[:50, 0] = np.nan
        return table

    def neighbour(table):
        assert np.isnan(table).sum(axis=0).tolist() == [50, 0, 0, 0]
        return np.where(np.isnan(table), table[:, [1]], table)

    board = benchmark(neighbour, against=(), series=TWINS, together=True, gaps=first_station, rates=[1], runs=1)
    assert board.runs["mse"].item() == pytest.approx(((TWINS[0] - TWINS[1])[:50] ** 2).mean())


def test_the_scores_agree_with_scikit_learn_and_the_closed_form():
    truth = NOISE[1000:]
    normal = {level: np.full(2000, stats.norm.ppf(level)) for level in DECILES}
    row = one_forecast(lambda y, horizon: normal, period=12, metric=mean_absolute_error)
    pinballs = [mean_pinball_loss(truth, values, alpha=level) for level, values in normal.items()]
    assert row["crps"] == pytest.approx(2 * np.mean(pinballs))
    assert row["crps"] == pytest.approx(1 / np.sqrt(np.pi), rel=0.12)  # nine deciles leave out the tails
    assert row["covered"] == pytest.approx(np.mean(np.abs(truth) <= stats.norm.ppf(0.9)))
    assert row["mae"] == pytest.approx(row["mean_absolute_error"])
    assert row["mase"] == pytest.approx(row["mae"] / np.abs(NOISE[12:1000] - NOISE[:988]).mean())
    point = one_forecast(zeros)
    assert point["crps"] == point["mae"] == pytest.approx(row["mae"])


def test_the_same_distribution_scores_the_same_at_whatever_levels_it_is_given():
    def normal(levels, y, horizon):
        return pd.DataFrame(np.tile(stats.norm.ppf(np.array(levels, float)), (horizon, 1)), columns=levels)

    fine, coarse, inner = (
        one_forecast(partial(normal, levels))[["crps", "covered"]].tolist()
        for levels in (np.arange(0.05, 1, 0.05), ["0.975", "0.5", "0.025"], np.float32([0.4, 0.5, 0.6]))
    )
    assert fine == pytest.approx(coarse)
    assert fine == pytest.approx(inner, rel=1e-5)


@pytest.mark.slow
def test_the_default_is_what_a_user_gets_and_our_results_are_taken_as_they_are():
    fills = benchmark({"fill": partial(gapcast.fill, level=0.8)}, against="auto", series=MONTHS, runs=1).runs
    forecasts = benchmark_forecasts(partial(gapcast.forecast, level=0.8), against="auto", series=MONTHS, runs=1).runs
    for runs in fills, forecasts:
        ours, theirs = (rows[["mse", "crps", "covered"]].to_numpy() for _, rows in runs.groupby("method"))
        assert np.isfinite(ours).all()
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("answer", [{0.1: 0, 0.9: 1}, {0.5: 0, 90.0: 1}, {"mean": 0, "lo-80": -1}])
def test_quantiles_need_a_median_and_levels_below_one(answer):
    with pytest.raises(TrialError, match=r"between 0 and 1, and 0\.5 among them"):
        one_forecast(lambda y, horizon: {level: np.full(horizon, value) for level, value in answer.items()})


def test_at_rate_zero_a_history_has_only_its_real_gaps_and_origins_are_steps_or_times():
    def gaps_seen(y, horizon):
        return np.full(horizon, np.isnan(y).sum() + len(y) / 1000)

    y = (MONTHS * 0).mask(MONTHS.index.year == 2003)
    y.iloc[0] = 1
    origins = [30, "2005-01", pd.Timestamp("2006-01-01"), -40]
    board = benchmark_forecasts(gaps_seen, against=(), series=y, rates=[0], origins=origins, horizon=40)
    assert board.runs["origin"].tolist() == [30, 60, 72, 80]
    assert board.runs["mae"].tolist() == pytest.approx([0.030, 12.060, 12.072, 12.080])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"origins": [115]}, "no room for a horizon of 12"),
        ({"origins": [1]}, "fewer than 3 readings before"),
        ({"origins": ["1990-01"]}, "no time of the series"),
        ({"origins": ["2005-01"], "series": NOISE}, "must be a whole number"),
        ({"origins": []}, "at least one run"),
        ({"horizon": 119}, "too little history"),
        ({"metric": "rmse"}, "no metric 'rmse'"),
        ({"period": 0.5}, "whole number of steps"),
        ({"series": "networks"}, "is a table of stations"),
        ({"series": [NOISE[:50], NOISE[:60]]}, "give several series as a dict"),
        ({"gaps": "outages", "rates": 95}, "keep the outages apart"),
    ],
)
def test_a_protocol_that_cannot_be_run_is_refused(options, cause):
    with pytest.raises((ValueError, TrialError), match=cause):
        benchmark_forecasts(**{"against": "last-value", "series": MONTHS} | options)


def test_errors_by_lead_on_a_line():
    lines = {"slow": np.arange(100.0), "fast": 50 * np.arange(100.0)}
    board = benchmark_forecasts(against="last-value", series=lines, rates=[0], horizon=3)
    assert board.by_lead["last-value"].to_dict() == pytest.approx({1: 1, 2: 2, 3: 3})
    assert board.where(series="fast").by_lead["last-value"].tolist() == pytest.approx([50, 100, 150])
    assert board.scored_by("mase").table["mase"].item() == pytest.approx(2)


def test_a_method_is_told_the_period_but_keeps_its_own_where_none_is_known():
    def told(y, horizon, period=5):
        return np.full(horizon, period)

    def heard(method, index=None, **options):
        y = pd.Series(np.arange(60.0) < 10, index)
        return benchmark_forecasts(method, against=(), series=y, runs=1, **options).runs["mae"].item()

    periods = {"MS": 12, "QE": 4, "YS": 1, "W": 52, "D": 7, "B": 5, "h": 24, "10min": 144}
    assert {step: heard(told, pd.date_range("2000", periods=60, freq=step)) for step in periods} == periods
    assert heard(told) == 5
    assert heard(told, period=9) == 9
    assert heard(partial(told, period=3), period=9) == 3
    assert heard(lambda y, horizon, period: told(y, horizon, period)) == 1


def test_times_are_taken_only_when_asked_for_and_change_no_score():
    plain, timed = (benchmark(against="linear", series=NOISE[:100], timed=timed) for timed in (False, True))
    assert timed.runs.drop(columns="seconds").equals(plain.runs)
    assert timed.table["seconds"].item() == timed.runs["seconds"].median() > 0
    assert "& Seconds" in timed.to_latex()


def test_the_table_has_its_caption_and_the_figure_suits_a_journal():
    board = benchmark(against=["linear", "previous", "spline"], series={"a": NOISE[:30], "b": MONTHS}, runs=1)
    assert rf"\caption{{{board.caption[:40]}" in board.to_latex()
    assert "\\caption{50\\% hidden}\n\\label{tab:a}" in board.to_latex(caption="50% hidden", label="tab:a")
    assert board.to_latex(caption=False).startswith(r"\begin{tabular}")
    assert board.to_latex(by="rate").count("Spline &") == 2
    figure = board.plot()
    spans = np.concatenate([lines.get_segments()[0][:, 0] for lines in figure.axes[0].collections])
    assert (spans.min(), spans.max()) == (1, 3)
    for each in figure, gapcast.fill(MONTHS, method="linear").plot():
        each.savefig(drawn := io.BytesIO(), format="pdf")
        assert b"/Type3" not in drawn.getvalue()
        assert b"/FontFile2" in drawn.getvalue()


def test_the_defaults_trials_rest_on_no_plot_file_reader_or_command():
    modules = reached(["gapcast.study.defaults"])
    assert "gapcast.tool.auto.fill.default_fill" in modules
    assert not [
        name for name in modules if name.startswith(("matplotlib.pyplot", "gapcast.tool.files", "gapcast.tool.cli"))
    ]


@pytest.mark.parametrize(("name", "count", "axes"), [("panel", 32, 1), ("second-panel", 20, 1), ("networks", 4, 2)])
def test_each_collection_loads_by_name(name, count, axes):
    records = load_series(name).values()
    assert [record.values.ndim for record in records] == [axes] * count
    assert all(record.period >= 1 for record in records)
