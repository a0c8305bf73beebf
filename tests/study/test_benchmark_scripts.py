"""The scripts behind the manual's figures, each on a tiny input."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest

from gapcast.study import paths

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("own_cache")]


def script(name):
    return runpy.run_path(str(paths.ROOT / f"benchmarks/{name}.py"))


def printed_rows(capsys):
    """The cells of a printed Markdown table, below its header."""
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| ")]
    return [line.strip("| ").split(" | ") for line in lines[1:]]


def per_cent(cell):
    return int(cell.removesuffix("%"))


def test_competitions_prints_a_row_for_each_set(capsys):
    script("competitions")["main"](["m3-yearly", "m3-quarterly"], most=3)
    yearly, quarterly = printed_rows(capsys)
    assert yearly[:3] == ["m3-yearly", "3", "6"]
    assert quarterly[:3] == ["m3-quarterly", "3", "8"]
    assert float(yearly[4]) < float(yearly[3])  # these three trend, which the naive forecast ignores


def test_short_series_sets_the_default_against_each_rival(capsys):
    script("short_series")["main"]({"tourism-quarterly": 2})
    ratios = {rival: float(ratio) for rival, ratio in printed_rows(capsys)}
    assert set(ratios) == {"linear", "stl", "kalman", "airline", "best in hindsight"}
    assert ratios["best in hindsight"] == max(ratios.values())
    assert ratios["linear"] < 1


def test_the_airline_rival_restores_a_season_on_a_trend():
    truth = 1000 + 5 * np.arange(48) + np.tile([30, -10, 0, -20], 12) + np.random.default_rng(0).normal(size=48)
    y = truth.copy()
    y[[1, 20, 21, 22, 47]] = np.nan
    assert script("short_series")["airline"](y, 4) == pytest.approx(truth, abs=5)


def test_aqi36_scores_only_the_hidden_readings_of_its_months(tmp_path, capsys):
    rng = np.random.default_rng(0)
    hours = pd.date_range("2014-05-27", periods=240, freq="h").strftime("%Y/%m/%d %H:%M:%S")  # June starts at row 120
    air = 100 + 5 * rng.normal(size=(240, 1)).cumsum(axis=0)
    truth = pd.DataFrame(air + rng.normal(size=(240, 3)), hours.rename("datetime"), ["001001", "001002", "001003"])
    truth.iloc[150, 0] = np.nan
    masked = truth.copy()
    masked.iloc[[*range(50, 60), *range(145, 155)], 0] = np.nan
    truth.to_csv(tmp_path / "ground.txt")
    masked.to_csv(tmp_path / "missing.txt")
    script("aqi36")["main"](tmp_path / "ground.txt", tmp_path / "missing.txt")
    count, error = re.search(r"On (\d+) readings the MAE is ([\d.]+),", capsys.readouterr().out).groups()
    assert int(count) == 9
    assert 0 < float(error) < 3


def test_intervals_prints_its_three_tables(capsys):
    tables = script("intervals")
    tables["filled_values"](["mackey-glass"])
    assert [per_cent(row[2]) > 80 for row in printed_rows(capsys)] == [True, True]

    tables["sums_of_gaps"]([["fulda_flow"]], masks=3, length=600)
    [(_, gaps, covered, _)] = printed_rows(capsys)
    assert int(gaps) > 3
    assert per_cent(covered) > 50

    tables["far_leads"](count=3)
    assert [per_cent(row[1]) > 60 for row in printed_rows(capsys)] == [True, True, True]
