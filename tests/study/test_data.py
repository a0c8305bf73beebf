import hashlib
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from gapcast import datasets
from gapcast.gaps import find_runs
from gapcast.study import indices, masks, paths
from gapcast.study.mackey_glass import TRANSIENT, mackey_glass
from gapcast.study.series import load_series


def test_every_raw_file_has_its_checksum_on_the_data_page():
    listed = re.findall(r"^([0-9a-f]{64})  raw/(\S+)$", (datasets.DATA / "README.md").read_text("utf-8"), re.MULTILINE)
    for folder in ("panel", "second_panel", "networks"):
        rows = pd.read_csv(datasets.DATA / f"{folder}.csv").itertuples()
        listed += [(row.sha256, f"{folder}/{row.name}.csv") for row in rows]
    assert len(listed) >= 11 + 32 + 20 + 4
    for checksum, name in listed:
        assert hashlib.sha256(paths.raw(name).read_bytes()).hexdigest() == checksum, name


def test_mackey_glass_decays_exactly_until_the_delay_and_regenerates_the_committed_start():
    x = mackey_glass(TRANSIENT + 50)
    np.testing.assert_allclose(x[:18], 1.2 * np.exp(-0.1 * np.arange(18)), rtol=1e-9)
    np.testing.assert_allclose(x[TRANSIENT:], pd.read_csv(paths.raw("mackey_glass.csv"))["x"][:50], atol=1e-7)


def test_the_datasets_load_whole_with_their_times():
    assert datasets.load("sunspots").index.freqstr == "MS"
    assert datasets.load("mackey-glass").index[:2].tolist() == [1000, 1006]
    assert all(datasets.load(name).notna().all() for name in ("gauge-height", "air-temperature"))
    with pytest.raises(ValueError, match="choose from mackey-glass"):
        datasets.load("tides")


def test_one_setting_swaps_an_original_in_and_drops_the_label(tmp_path, monkeypatch):
    assert list(load_series(["gauge-height"])) == ["Gauge height (stand-in)"]
    data = shutil.copytree(datasets.DATA, tmp_path / "data", ignore=shutil.ignore_patterns("results"))
    monkeypatch.setattr(datasets, "DATA", data)
    settings = data / "series.toml"
    settings.write_text(settings.read_text("utf-8").replace('# original = "raw/ban', 'original = "raw/ban'), "utf-8")
    days = [f"1990-01-{day:02},{day / 10}" for day in range(1, 29) if day != 5]
    (data / "raw/ban_luang.csv").write_text("\n".join(["date,level", *days]))
    ((title, record),) = load_series(["gauge-height"]).items()
    assert (title, record.stand_in, record.unit) == ("Gauge height", False, "m")
    np.testing.assert_allclose(record.values, np.arange(6, 29) / 10)


@pytest.mark.parametrize("hide", [masks.scattered, masks.in_runs, masks.at_high_values, masks.isolated])
@pytest.mark.parametrize("rate", [2.5, 20, 50])
def test_a_mask_hides_exactly_its_rate_and_changes_nothing_else(hide, rate):
    values = np.arange(400.0)
    gappy = hide(values, rate, np.random.default_rng(0))
    assert np.isnan(gappy).sum() == 4 * rate
    assert np.array_equal(gappy[~np.isnan(gappy)], np.flatnonzero(~np.isnan(gappy)))
    assert not np.isnan(values).any()


def test_the_kinds_of_gap_are_what_they_say():
    values, rng = np.arange(2000.0), np.random.default_rng(0)
    starts, ends = find_runs(np.isnan(masks.in_runs(values, 50, rng)))
    lengths = (ends - starts)[1:-1]  # those at the ends, and one more, may be cut short
    assert set(lengths) - {1} == set(range(2, 11))
    assert np.count_nonzero(lengths == 1) <= 1
    assert values[np.isnan(masks.at_high_values(values, 10, rng))].mean() > 1500
    assert np.diff(np.flatnonzero(np.isnan(masks.isolated(values, 2, rng)))).min() > 20


@pytest.mark.parametrize("hide", [masks.scattered, masks.in_runs])
def test_every_step_is_as_likely_to_be_hidden_the_first_and_the_last_too(hide):
    rng = np.random.default_rng(0)
    shares = np.mean([np.isnan(hide(np.zeros(60), 50, rng)) for _ in range(2000)], axis=0)
    assert shares == pytest.approx(0.5, abs=0.05)


def test_the_indices_by_hand():
    scores = indices.fill_scores(np.array([9.0, 1, 2, 5]), np.array([0, np.nan, np.nan, np.nan]), np.arange(4.0))
    assert scores == pytest.approx({"mse": 4 / 3, "corr": 4 / np.sqrt(2 * 26 / 3)})
    runs = pd.DataFrame({"series": "s", "rate": 10, "run": [0, 0, 1, 1], "method": list("abab"), "mse": [2, 1, 1, 2]})
    assert indices.error_ratio(runs, "b").tolist() == [2, 1, 0.5, 1]
    assert indices.relative_excess(runs, "b").loc["s", "a"].tolist() == pytest.approx([0.25, 0.75 * 2**0.5, 0])
    wins = pd.Series({5: 5, 7: 40, 9: 30, 11: 15, 13: 10})
    assert indices.goodness(wins)[7] == 0.4
    assert indices.appropriate_range(wins) == (7, 11)
