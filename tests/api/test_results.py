"""Results as users meet them: shaped like the input, printed, tabulated and plotted; frames; `compare`."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import gapcast
from gapcast.imputers import IMPUTERS
from gapcast.tool.api import columns, plots


@pytest.fixture
def frame(gappy, truth):
    wander = np.random.default_rng(1).normal(size=140).cumsum()
    return pd.DataFrame({"here": gappy + wander, "there": 2 * (truth + wander)})


def test_a_series_keeps_its_name_and_index_and_the_summary_tells_what_was_done(gappy):
    result = gapcast.fill(gappy)
    for part in (result.values, result.lower, result.upper, result.filled):
        assert part.name == "level"
        pd.testing.assert_index_equal(part.index, gappy.index)
    assert 7 in result.periods
    assert 0.2 < result.error < 0.5  # the noise alone gives 0.3
    for fact in (
        "140 steps of 1 day, 2021-01-01 to 2021-05-20",
        "13 values (9.29%) in 4 gaps; the longest is 8 steps from 2021-03-12",
        max(result.weights, key=result.weights.get),
        f"RMSE {result.error:.4g}",
        "the gaps do not depend on the values lost",
    ):
        assert fact in str(result)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_a_series_without_gaps_comes_back_as_it_is(truth):
    result = gapcast.fill(truth)
    pd.testing.assert_series_equal(result.values, truth, check_exact=True)
    assert not result.filled.any()


def test_to_frame(frame):
    table = gapcast.fill(frame, method="linear").to_frame()
    assert list(table) == [name + part for name in frame for part in ("", "_lower", "_upper", "_filled")]
    assert (table.index.name, table["here_filled"].dtype) == ("time", bool)
    np.testing.assert_allclose(table["here"], frame["here"].interpolate())
    outlook = gapcast.forecast(frame["here"].to_numpy(), 2).to_frame()
    assert (list(outlook), list(outlook.index)) == (["value", "value_lower", "value_upper"], [140, 141])


def test_many_columns_in_parallel_equal_each_column_alone(gappy, monkeypatch, capsys):
    monkeypatch.setattr(columns, "QUIET_SECONDS", 0)
    monkeypatch.setattr(columns, "MANY_COLUMNS", 3)
    monkeypatch.setenv("GAPCAST_WORKERS", "2")
    frame = pd.DataFrame({f"s{k}": np.roll(gappy, 5 * k) - 3 * k for k in range(3)}, index=gappy.index)
    result = gapcast.fill(frame)
    assert "/3" in capsys.readouterr().err
    for name in frame:
        alone = gapcast.fill(frame[name])
        pd.testing.assert_frame_equal(result.to_frame().filter(like=name), alone.to_frame(), check_exact=True)
        assert result.error[name] == alone.error


def test_together_in_parallel_equals_together_in_turn(frame, monkeypatch, capsys):
    def tables():
        result = gapcast.fill(frame, together=True)
        return result.to_frame(), result.totals("month"), result.gaps

    in_turn = tables()
    monkeypatch.setattr(columns, "QUIET_SECONDS", 0)
    monkeypatch.setattr(columns, "MANY_COLUMNS", 2)
    monkeypatch.setenv("GAPCAST_WORKERS", "2")
    for pair in zip(tables(), in_turn, strict=True):
        pd.testing.assert_frame_equal(*pair, check_exact=True)
    assert "/2" in capsys.readouterr().err


def test_only_together_lets_a_neighbour_help(frame):
    truth, missing = frame["there"] / 2, frame["here"].isna()
    alone, together = (gapcast.fill(frame, together=choice).values for choice in (False, True))
    assert alone["here"].equals(gapcast.fill(frame["here"]).values)
    assert abs(together["here"] - truth)[missing].mean() < 0.2 * abs(alone["here"] - truth)[missing].mean()
    assert together.where(frame.notna()).equals(frame)


def test_compare_together_scores_the_default_with_and_without_its_neighbours(frame):
    scores = gapcast.compare(frame.assign(dead=np.nan), methods=["auto", "linear"], together=True)
    here = scores.loc["here"]
    assert list(here.index) == ["auto", "auto-alone", "linear"]
    assert here.rmse["auto"] < 0.8 * here.rmse["auto-alone"]
    assert here["count"].nunique() == 1
    assert not scores.loc["dead", "count"].any()


def test_a_fault_in_one_column_names_it(frame):
    frame.loc[frame.index[4:], "here"] = np.nan
    with pytest.raises(ValueError, match="column 'here'"):
        gapcast.forecast(frame, 2, method="fi-gem")


def test_compare_ranks_every_method_on_the_same_readings(gappy):
    table = gapcast.compare(gappy[:70].to_frame()).loc["level"]
    assert set(table.index) == {"auto", *IMPUTERS}
    assert table["rmse"].is_monotonic_increasing
    assert table["count"].nunique() == 1
    assert table.loc["auto", "rmse"] < 0.5 * table.loc["linear", "rmse"]


def drawn(figure, label):
    return next(line.get_ydata() for line in figure.axes[0].lines if line.get_label() == label)


def test_plots_show_the_result(gappy):
    result, outlook = gapcast.fill(gappy, method="linear"), gapcast.forecast(gappy, 5)
    np.testing.assert_array_equal(drawn(result.plot(), "observed"), gappy)
    np.testing.assert_array_equal(drawn(result.plot(), "filled"), result.values.where(result.filled))
    assert [bar.get_height() for bar in result.plot_gaps().axes[1].patches] == [2, 0, 1, 1]
    fan = outlook.plot()
    np.testing.assert_array_equal(drawn(fan, "forecast"), outlook.values)
    assert [band.get_label() for band in fan.axes[0].collections] == ["50% interval", "80% interval", "90% interval"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(30),
        pd.period_range("2020-01", periods=30, freq="M"),
        pd.timedelta_range(0, periods=30, freq="min"),
        pd.date_range("2021-10-30 12:00", periods=30, freq="h", tz="Europe/Berlin"),
    ],
)
def test_every_index_plots_and_names_stay_text(index, gappy):
    name = r"_cost $\nonsense$ in US$"
    y = pd.Series(gappy.to_numpy()[:30], index=index, name=name)
    result = gapcast.fill(y, method="linear")
    for figure in (result.plot(), result.plot_gaps(), gapcast.forecast(y, 1).plot()):
        figure.savefig(io.BytesIO(), dpi=20)
        assert figure.axes[0].get_title("left") == name


def test_a_long_series_is_thinned_but_keeps_its_spikes():
    y = np.zeros(1_000_000)
    y[[123_457, 765_431]], y[1000:9000] = (9, -4), np.nan
    _, thinned = plots.extremes(np.arange(len(y)), y)
    assert len(thinned) <= 2 * plots.MAX_POINTS
    assert (np.nanmax(thinned), np.nanmin(thinned), np.isnan(thinned).any()) == (9, -4, True)


def test_columns_to_plot(frame):
    result = gapcast.fill(frame, method="linear")
    assert [axes.get_title("left") for axes in result.plot(columns=["there"]).axes] == ["there"]
    with pytest.raises(ValueError, match="the columns are"):
        result.plot(columns=["elsewhere"])


def test_rows_to_plot(gappy):
    result = gapcast.fill(gappy, method="linear")
    for rows in (slice(31, 59), slice("2021-02", "2021-02")):
        np.testing.assert_array_equal(drawn(result.plot(rows=rows), "observed"), gappy["2021-02"])
    with pytest.raises(ValueError, match="no such rows"):
        result.plot(rows=slice("2030", None))


@pytest.mark.filterwarnings("error:Glyph")
def test_a_name_that_the_usual_font_lacks_gets_one_that_has_it(gappy):
    name = "\N{MATHEMATICAL SCRIPT CAPITAL A}"  # in STIX, which comes with matplotlib
    figure = gapcast.fill(gappy.rename(name), method="linear").plot()
    figure.savefig(io.BytesIO(), dpi=20)
    assert len(plots.fonts_for(name)) == len(plots.fonts_for("level")) + 1


@pytest.mark.parametrize("name", ["time", "v_lower"])
def test_output_columns_never_share_a_name(name):
    result = gapcast.fill(pd.DataFrame({"v": [1.0, None, 3.0], name: [1.0, 2.0, 3.0]}))
    with pytest.raises(ValueError, match=f"two columns named '{name}'"):
        result.to_frame()


def test_a_column_with_no_readings_is_left_empty_and_stops_no_other(frame):
    frame["dead"] = None
    for result in (gapcast.fill(frame), gapcast.fill(frame, together=True), gapcast.forecast(frame, 3)):
        assert result.values.notna().mean().tolist() == [1, 1, 0]
        assert "the column has no readings" in str(result)
        assert len(result.plot().axes) == 3
    assert gapcast.compare(frame, methods=["linear"])["count"].tolist() == [127, 140, 0]


def test_without_ends_each_column_is_filled_inside_its_own_record():
    frame = pd.DataFrame({"early": [1, None, 3, None, None], "late": [None, None, 3, None, 5]})
    result = gapcast.fill(frame, ends=False)
    assert result.filled.to_numpy().T.tolist() == [[0, 1, 0, 0, 0], [0, 0, 0, 1, 0]]
    assert "2 values in 1 gap at an end" in str(result)


@pytest.mark.parametrize(
    ("freq", "max_gap"),
    [("h", "2h"), ("h", "150min"), ("D", pd.Timedelta(days=2)), ("B", "2D"), ("MS", "2 months"), ("QE", "6 months")],
)
def test_max_gap_as_a_duration(freq, max_gap):
    y = pd.Series([1, None, None, 4, None, None, None, 8], pd.date_range("2024-01-01", periods=8, freq=freq))
    assert np.flatnonzero(gapcast.fill(y, max_gap=max_gap).filled).tolist() == [1, 2]


def test_a_function_gets_the_intervals_and_scores_of_the_same_method_by_name(gappy):
    seeds = set()

    def structural(y, seed):  # a candidate's name does no harm
        seeds.add(seed)
        return pd.Series(y).interpolate(limit_direction="both")

    own, named = (gapcast.fill(gappy, method=method, seed=3) for method in (structural, "linear"))
    pd.testing.assert_frame_equal(own.to_frame(), named.to_frame())
    assert (own.weights, seeds) == ({"structural": 1}, {3})
    scores = gapcast.compare(gappy, methods=["linear", structural])
    np.testing.assert_allclose(scores.loc["structural"], scores.loc["linear"])


def test_a_faulty_function_is_named(gappy):
    with pytest.raises(ValueError, match="'copy' left"):
        gapcast.fill(gappy, method=np.copy)
    for methods, message in (([np.copy], "'copy' left"), (["em", "em"], "two methods"), ("em", "list"), (["x"], "'x'")):
        with pytest.raises(ValueError, match=message):
            gapcast.compare(gappy, methods=methods)
