import csv
import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import gapcast
from gapcast.atomic import replacing
from gapcast.tool.cli import main
from gapcast.tool.files import loading, text
from gapcast.tool.files.writing import as_text, write_csv

QUICK = ["--method", "linear"]


@pytest.fixture
def gauge(save):
    days = pd.date_range("2021-01-01", periods=90)
    stage = np.round(5 + np.sin(np.arange(90) / 5), 2)
    stage[[10, 40, 41, 42]] = -999
    return save("date;stage\n" + "".join(f"{day:%d.%m.%Y};{value}\n" for day, value in zip(days, stage, strict=True)))


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


def test_help_has_examples_and_imports_nothing_heavy():
    code = (
        "import sys; from gapcast.tool.cli import main\n"
        "for command in [], ['fill'], ['forecast'], ['compare']: assert main([*command, '--help']) == 0\n"
        "assert not {'numpy', 'pandas', 'scipy', 'numba', 'matplotlib', 'sklearn'} & set(sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert shown.count("Examples:") == 4


def test_fill_writes_the_table_and_tells_what_it_understood(gauge, run):
    status, out, err = run("fill", gauge, *QUICK, "--max-gap", 2)
    table = pd.read_csv(io.StringIO(out), index_col=0)
    assert status == 0
    assert out.startswith("time,stage,stage_lower,stage_upper,stage_filled\n2021-01-01,5.0,5.0,5.0,False\n")
    assert table.index[table["stage_filled"]].tolist() == ["2021-01-11"]
    assert table["stage"].iloc[10] == pytest.approx(table["stage"].iloc[[9, 11]].mean())
    assert table["stage"].isna().sum() == 3
    for fact in ("'date', read as day first", "1 day; 90 steps from 2021-01-01 to 2021-03-31", "code -999: 4"):
        assert fact in err


@pytest.mark.parametrize(("limit", "empty"), [("2", 3), ("3", 0), ("2D", 3), ("72h", 0)])
def test_max_gap_is_a_count_or_a_duration(limit, empty, gauge, run):
    assert pd.read_csv(io.StringIO(run("fill", gauge, *QUICK, "--max-gap", limit)[1]))["stage"].isna().sum() == empty


def test_estimates_have_two_more_decimals_than_the_readings(gauge, run):
    for command in (["fill"], ["forecast", "--horizon=5"], ["fill", "--totals=month"]):
        cells = run(*command, gauge)[1].replace("\n", ",").split(",")
        assert max(len(cell.partition(".")[2]) for cell in cells) == 4


def test_rounding_spares_the_readings_and_keeps_the_bounds(save, run):
    readings = [1 / 3, 2 / 3, None, 1 / 7, 3 / 7]
    out = run("fill", save(pd.Series(readings, name="v").to_csv(index_label="step")), "--max", 0.40000068)[1]
    written = pd.read_csv(io.StringIO(out), float_precision="round_trip")["v"]
    assert written.tolist() == [value or 0.40000068 for value in readings]


def test_totals_and_gaps(gauge, run):
    gauge.write_text(gauge.read_text().replace("stage", "=stage"))
    status, out, _ = run("fill", gauge, "--totals", "month", "--gaps", listed := gauge.with_name("gaps.csv"))
    totals, gaps = pd.read_csv(io.StringIO(out)), pd.read_csv(listed)
    assert (status, list(totals)) == (0, ["column", "time", "total", "lower", "upper", "share_filled", "steps"])
    assert totals["total"].to_numpy() == pytest.approx(
        np.add.reduceat(5 + np.sin(np.arange(90) / 5), [0, 31, 59]), abs=0.1
    )
    assert gaps.iloc[1, :4].tolist() == ["'=stage", "2021-02-10", "2021-02-12", 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--totals moon", "the period must be"),
        ("--gaps series.csv", "never overwritten"),
        ("--gaps a.csv -o a.csv", "--output and --gaps name the same file"),
        ("--gaps a.xlsx", "the output is CSV"),
        ("--gaps a.csv --totals year --quantity angle", "no totals"),
    ],
)
def test_wrong_totals_or_gaps_write_nothing(options, message, gauge, run, monkeypatch):
    monkeypatch.chdir(gauge.parent)
    status, out, err = run("fill", gauge, *options.split())
    assert (status, out, list(gauge.parent.iterdir())) == (1, "", [gauge])
    assert message in err


def test_a_max_gap_that_is_neither(gauge, run):
    status, out, err = run("fill", gauge, "--max-gap", "long")
    assert (status, out) == (1, "")
    assert err.endswith("a duration such as 6h, not 'long'\n")


def test_no_ends_fills_only_inside_the_record(save, run):
    file = save("step,v\n1,\n2,1.5\n3,\n4,3.5\n5,4.5\n6,\n")
    table = pd.read_csv(io.StringIO(run("fill", file, *QUICK, "--no-ends")[1]))
    np.testing.assert_array_equal(table["v"], [np.nan, 1.5, 2.5, 3.5, 4.5, np.nan])


@pytest.mark.parametrize(("options", "value", "told"), [([], 0.5, "averaged"), (["--quantity=amount"], 12, "summed")])
def test_amounts_are_summed_onto_a_step(options, value, told, save, run):
    hours = pd.date_range("2021-01-01", periods=96, freq="h")
    file = save(pd.Series(np.where(hours.hour == 5, 12, 0), hours, name="rain").to_csv())
    _, out, err = run("fill", file, *QUICK, "--step", "1D", *options)
    assert pd.read_csv(io.StringIO(out))["rain"].tolist() == [value] * 4
    assert f"were {told}" in err


@pytest.mark.parametrize("names", [["stage"], ["=a", "Höhe"], ["id", "7", "month"]])
def test_a_filled_file_reads_back_as_its_readings(names, gauge, run):
    frame = pd.concat(dict.fromkeys(names, gapcast.read(gauge)["stage"]), axis=1)
    frame.iloc[5, 0] = 9999  # a reading, as after --keep
    out = gauge.with_name("out.csv")
    write_csv(gapcast.fill(frame, method="linear", max_gap=2).to_frame(), out)
    pd.testing.assert_frame_equal(gapcast.read(out), frame)


def test_a_forecast_reads_back_as_one_series(read_text):
    assert read_text("time,v,v_lower,v_upper\n2021-01-01,2,1,3\n2021-01-02,4,2,6\n").to_dict("list") == {"v": [2, 4]}


@pytest.mark.slow
def test_sigterm_leaves_no_draft(gauge):
    code = (
        "import os, signal, sys; from gapcast.tool.cli import main; from gapcast.tool.files import writing\n"
        "writing.print_csv = lambda *_: os.kill(os.getpid(), signal.SIGTERM)\n"
        "sys.exit(main(['fill', 'series.csv', '--method=linear', '-o', 'out.csv']))"
    )
    ended = subprocess.run([sys.executable, "-c", code], cwd=gauge.parent, capture_output=True, check=False)
    assert (ended.returncode, list(gauge.parent.iterdir())) == (130, [gauge])


def test_forecast_writes_the_future_alone(gauge, run):
    status, out, _ = run("forecast", gauge, "--horizon", 3, "--max", 6.5)
    table = pd.read_csv(io.StringIO(out), index_col=0)
    assert (status, list(table)) == (0, ["stage", "stage_lower", "stage_upper"])
    assert table.index.tolist() == ["2021-04-01", "2021-04-02", "2021-04-03"]
    assert table.to_numpy().max() <= 6.5


def test_compare_writes_the_ranking(gauge, run):
    status, out, _ = run("compare", gauge)
    table = pd.read_csv(io.StringIO(out))
    assert (status, list(table)) == (0, ["column", "method", "rmse", "mae", "count"])
    assert {"auto", "linear", "wdc"} <= set(table["method"])
    assert table["rmse"].dropna().is_monotonic_increasing


def test_compare_takes_together(tmp_path, run):
    walk = np.random.default_rng(0).normal(size=60).cumsum()
    pd.DataFrame({"a": walk, "b": 2 * walk}, pd.date_range("2020-01-01", periods=60)).to_csv(tmp_path / "pair.csv")
    status, out, _ = run("compare", tmp_path / "pair.csv", "--together")
    errors = pd.read_csv(io.StringIO(out), index_col=["column", "method"])["rmse"]
    assert status == 0
    assert errors["a", "auto"] < errors["a", "auto-alone"]


def test_values_logged_on_change_hold_until_the_next(save, run):
    log = save("time,set\n2023-01-01 17:00,15\n2023-01-01 18:05,21\n2023-01-01 18:20,17\n2023-01-01 21:00,12\n")
    rows = run("fill", log, "--method=previous", "--step=1h")[1].splitlines()[1:]
    assert [float(row.split(",")[1]) for row in rows] == [15, 17, 17, 17, 12]


def test_every_reading_option_reaches_the_reader(gauge, run, monkeypatch):
    def spy(path, **options):
        raise ValueError(sorted(name for name, value in options.items() if value))

    names = sorted(gapcast.read.__kwdefaults__)
    monkeypatch.setattr(gapcast, "read", spy, raising=False)
    texts = [name for name in names if name not in ("skip", "latest")]
    options = [f"--{name.replace('columns', 'column').replace('_', '-')}=half" for name in texts]
    options += ["--skip=1", "--latest"]
    for command in (["fill"], ["forecast", "--horizon=1"], ["compare"]):
        assert run(*command, gauge, *options)[2] == f"gapcast: {names}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fill absent.csv", "No such file"),
        ("fill .", "directory"),
        ("fill series.csv --column rain", "no column 'rain'"),
        ("fill series.csv --colum stage", "No such option"),
        ("fill series.csv --max-gap=-1", "--max-gap"),
        ("fill series.csv --date-format %Q", "%Q"),
        ("fill series.csv --date-format %Y%Q", "%Q"),
        ("fill series.csv --step often", "often"),
        ("fill series.csv --timezone Mars/Base", "no time zone 'Mars/Base'"),
        ("fill series.csv --encoding klingon", "klingon"),
        ("fill series.csv --separator ;;", "one character"),
        ("fill series.csv --missing=0,-1", "once for each value"),
        ("fill series.csv --keep many", "'many'"),
        ("fill series.csv -o absent/out.csv", "no folder 'absent'"),
        ("fill series.csv -o out.xlsx", "the output is CSV"),
        ("fill series.csv -o out.parquet", "the output is CSV"),
        ("fill series.csv -o out.csv.gz", "the output is CSV"),
        ("fill series.csv --quantity size", "choose from"),
        ("fill series.csv --skip=-1", "--skip"),
        ("fill series.csv -o .", "is a folder"),
        ("fill series.csv --plot out.doc", "--plot takes"),
        ("forecast series.csv", "--horizon"),
        ("mend series.csv", "No such command"),
    ],
)
def test_a_mistake_gives_one_line(arguments, cause, gauge, run, monkeypatch):
    monkeypatch.chdir(gauge.parent)
    status, out, err = run(*arguments.split())
    assert status != 0
    assert (out, err.count("\n")) == ("", 1)
    assert err.startswith("gapcast: ")
    assert cause in err
    assert list(gauge.parent.iterdir()) == [gauge]


@pytest.mark.parametrize("alias", [None, os.symlink, os.link])
@pytest.mark.parametrize(("option", "name"), [("-o", "alias.csv"), ("--plot", "alias.png")])
def test_the_input_is_never_overwritten(alias, option, name, gauge, run):
    before, target = gauge.read_bytes(), gauge.with_name(name)
    source = gauge if alias else gauge.rename(target)
    if alias:
        alias(source, target)
    status, _, err = run("fill", source, option, target, *QUICK)
    assert (status, source.read_bytes()) == (1, before)
    assert "is the input" in err


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(save):
    old = save("old")
    with pytest.raises(KeyboardInterrupt), replacing(old) as draft:
        draft.write_text("half of the ne")
        raise KeyboardInterrupt
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


def test_a_replaced_file_keeps_its_permissions(save):
    old = save("old")
    old.chmod(0o600)
    write_csv(pd.DataFrame({"v": [1.5]}, index=[7]), old)
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("time,v\n7,1.5\n", 0o600)


def test_names_stay_text_in_the_csv_the_plot_and_the_terminal(gauge, run):
    gauge.write_text(gauge.read_text().replace("stage", "=SUM(A1) $\\bad{$ <b>\x1b[31m"))
    out, plot = gauge.with_name("out.csv"), gauge.with_name("out.svg")
    status, printed, err = run("fill", gauge, *QUICK, "-o", out, "--plot", plot)
    header = next(csv.reader(out.read_text().splitlines()))
    assert (status, printed) == (0, "")
    assert all(name.startswith("'=SUM(A1)") for name in header[1:])
    assert "\x1b" not in err + out.read_text() + plot.read_text()
    assert "<b>" not in plot.read_text()


@pytest.mark.parametrize(
    ("name", "safe"),
    [("+1", "'+1"), ("-a", "'-a"), ("@a", "'@a"), ("\t=a", "' =a"), ("a;=b", "a;'=b"), ("a-b=c", "a-b=c")],
)
def test_formulas_are_disarmed(name, safe):
    assert as_text(name) == safe


@pytest.mark.parametrize(("module", "limit"), [(text, "MAX_BYTES"), (loading, "MAX_CELLS")])
def test_input_past_a_limit_is_refused(module, limit, gauge, monkeypatch):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(ValueError, match="than the limit"):
        gapcast.read(gauge)
