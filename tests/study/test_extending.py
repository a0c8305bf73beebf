"""The blocks of docs/extending.md, run as they stand."""

import re
import shutil

import nbformat
import pandas as pd
import pytest
from nbconvert import LatexExporter, MarkdownExporter

from gapcast.study import paths

PAGE = (paths.ROOT / "docs/extending.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def made(checkout, *arguments):
    done = checkout.make(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.mark.slow
@pytest.mark.usefixtures("own_cache")
def test_the_python_blocks_lead_from_an_imputer_to_a_table_a_figure_and_a_verdict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAPCAST_OUTPUT", str(tmp_path))
    names = {"__name__": "__main__"}
    for block in blocks("python"):
        exec(block, names)
    assert re.search(r"\\toprule.*\nPrevious & ", (tmp_path / "ranking.tex").read_text(), re.DOTALL)
    assert re.search(
        r"\\caption.*& Seconds.*\nblackouts & .*MICE & ", (tmp_path / "network.tex").read_text(), re.DOTALL
    )
    assert re.search(
        r"\\caption.*& Seconds.*Seasonal naive[^\n]* & 1\.425 & ", (tmp_path / "m3.tex").read_text(), re.DOTALL
    )
    assert names["backtest"].by_lead.shape == (30, 2)
    assert (tmp_path / "ranks.pdf").read_bytes().startswith(b"%PDF")
    assert 1 < names["board"].table.loc["Previous", "relative_error"] < 4
    assert pd.read_csv(tmp_path / "data/results/20_mine_claims.csv")["claim"].tolist() == ["previous-beats-wdc"]


@pytest.mark.slow
def test_a_new_series_and_other_parameters(checkout):
    assert blocks("yaml") == [(paths.ROOT / "docs/examples/new_series.yaml").read_text()]
    settings = checkout.root / "data/series.toml"
    settings.write_text(f"{settings.read_text('utf-8')}\n{blocks('toml')[0]}", "utf-8")
    checkout.add_notebook("02_fill_in_methods")
    made(checkout, *blocks("sh")[0].split()[1:])
    assert not (checkout.root / "data/results").exists()
    runs = pd.read_csv(checkout.root / "build/run/maximum/data/results/02_fill_in_methods_runs.csv")
    found = [set(runs[column]) for column in ("series", "gaps", "rate", "run", "method")]
    assert found == [{"Daily maximum"}, {"outages"}, {10}, {0, 1, 2}, {"linear", "em", "wdc"}]


@pytest.mark.slow
def test_a_readers_notebook_is_built_exported_redrawn_and_summed_up(checkout):
    root = checkout.root
    (root / "notebooks/20_mine.py").write_text(blocks("py")[0], "utf-8")
    assert "stamps/20_mine" in checkout.make("--dry-run", "all").stdout
    made(checkout, "build/stamps/20_mine")
    executed = nbformat.read(root / "notebooks/20_mine.ipynb", as_version=4)
    del executed.cells[0]  # prose needs pandoc
    for exporter in (LatexExporter, MarkdownExporter):
        exported = exporter().from_notebook_node(executed)[0]
        assert "Relative MSE" in exported
        assert "Geometric mean MSE relative to Linear" in exported

    shutil.rmtree(root / "build/cache")
    assert "trial/s" not in made(checkout, "figures", "FORMAT=pdf", "NOTEBOOKS=20_mine")
    assert (root / "build/pdf/figures/20_mine_ranks.pdf").read_bytes().startswith(b"%PDF")
    assert r"\midrule" in (root / "build/pdf/tables/20_mine_ranking.tex").read_text("utf-8")

    checkout.add_notebook("00_overview")
    shutil.copytree(paths.ROOT / paths.RESULTS, root / paths.RESULTS, dirs_exist_ok=True)
    made(checkout, "run", "NB=00")
    overview = (root / "build/run/notebooks/00_overview.ipynb").read_text("utf-8")
    assert re.search(r'"## Your own notebooks.*\*\*A spline beats a line\.\*\*.*River</a> \| ', overview, re.DOTALL)
