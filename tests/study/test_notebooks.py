import json
import re
import shutil

import jupytext
import nbformat
import pandas as pd
import pytest
import yaml
from PIL import Image

from gapcast.pipeline.build import build
from gapcast.pipeline.readme import README_SECTION, readme_section
from gapcast.pipeline.verify import differences
from gapcast.study import paths
from gapcast.study.dissertation.claims import CLAIMS

SOURCES = [*sorted(paths.NOTEBOOKS.glob("[0-9][0-9]_*.py")), paths.NOTEBOOKS / "your_series.py"]
OURS = [source for source in SOURCES if not paths.LAST_NOTEBOOK < source.stem[:2] <= "99"]


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_the_notebook_runs_at_a_small_size_without_a_warning(source, tmp_path, monkeypatch, capfd, request):
    monkeypatch.setenv("GAPCAST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GAPCAST_WORKERS", "1")
    if "01" <= source.stem[:2] <= "07":  # the dissertation's own studies need nothing of the tool
        monkeypatch.setenv("PYTHONPATH", str(request.getfixturevalue("source_without_the_tool")))
    small = next(paths.NOTEBOOKS.glob(f"quick/{source.stem[:2]}*.yaml"), None)
    parameters = yaml.safe_load(small.read_bytes()) if small else {}
    _, outputs = build(source, tmp_path, parameters)
    assert tmp_path / "notebooks" / f"{source.stem}.ipynb" in outputs
    tables = [pd.read_csv(output) for output in outputs if output.suffix == ".csv"]
    assert tables or source not in OURS
    assert not any(table.empty for table in tables)
    assert "Warning" not in capfd.readouterr().err


@pytest.mark.parametrize("source", OURS, ids=lambda source: source.stem)
def test_the_committed_notebook_is_its_source_executed_light_and_clean(source):
    path = source.with_suffix(".ipynb")
    executed = nbformat.read(path, as_version=4)
    assert [cell.source for cell in executed.cells] == [cell.source for cell in jupytext.read(source).cells]
    assert all(cell.execution_count for cell in executed.cells if cell.cell_type == "code")
    assert path.stat().st_size < 2 * 2**20
    outputs = [output for cell in executed.cells for output in cell.get("outputs", ())]
    text = json.dumps([output for output in outputs if "image/png" not in output.get("data", ())])
    assert not re.search(
        r"stderr|Warning|site-packages|/home/|/tmp/|(?<!np\.)\bnan\b|" + re.escape(str(paths.ROOT)), text
    )


def test_every_table_and_figure_of_the_dissertation_is_committed_once():
    def numbers(folder, kind):
        names = (file.name for file in (paths.ROOT / folder).glob(f"{kind}*"))
        return sorted(tuple(map(int, re.findall(r"\d+", name)[:2])) for name in names)

    def expected(**counts):
        return [(int(chapter[1]), n + 1) for chapter, count in counts.items() for n in range(count)]

    assert numbers(paths.RESULTS, "table") == expected(c3=3, c4=6)
    assert numbers(paths.FIGURES, "fig") == expected(c2=1, c3=6, c4=44, c5=1)


def test_every_claim_has_its_rows_and_the_readme_its_findings():
    claims = pd.read_csv(paths.result("claims.csv"))
    assert set(CLAIMS) <= set(claims["claim"])
    assert not claims.duplicated(["claim", "series"]).any()
    assert claims.groupby("claim")["source"].nunique().max() == 1
    own = claims[claims["claimed"] & claims["claim"].isin(CLAIMS)]
    assert own[["control", "control_effect", "control_low", "control_high"]].notna().all(axis=None)
    # Empty where the readings' smaller design does not give the main study's verdict.
    assert own["readings"].gt(0).all()
    assert README_SECTION.search((paths.ROOT / "README.md").read_text("utf-8"))[0] == readme_section()


def test_there_are_at_most_four_findings_each_with_a_number_a_link_and_no_abbreviation():
    lines = readme_section().strip().splitlines()
    assert 1 <= len(lines) <= 4
    for line in lines:
        text, *links = re.fullmatch(r"\d\. (.*) \(\[Picture\]\((.*)\), \[control\]\((.*)\)\)", line).groups()
        for notebook, output in (link.split("#") for link in links):
            assert f'id=\\"{output}\\"' in (paths.ROOT / notebook).read_text("utf-8")
        assert re.search(r"\d", text)
        assert not re.search(r"[A-Z]{2}", text)


def test_verify_passes_on_a_copy_and_names_whatever_differs(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / paths.RESULTS).mkdir(parents=True)
    for name in ("data/results/claims.csv", "data/results/table4-5_p_imp.csv", "figures/fig5-01_the_series.png"):
        shutil.copy(paths.ROOT / name, tmp_path / name)
    rebuilt = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-rebuilt"))
    table = pd.read_csv(path := rebuilt / "data/results/table4-5_p_imp.csv")
    table["p_imp"] *= 1 + 1e-5
    table.to_csv(path, index=False)
    assert not list(differences(tmp_path, rebuilt))

    table.loc[4, "p_imp"] *= 1.01
    table.to_csv(path, index=False)
    (rebuilt / "data/results/claims.csv").unlink()
    figure = rebuilt / "figures/fig5-01_the_series.png"
    Image.open(figure).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(figure)
    missing, altered, redrawn = differences(tmp_path, rebuilt)
    assert missing == "data/results/claims.csv: committed, but not rebuilt"
    assert altered.startswith("data/results/table4-5_p_imp.csv: line 6, p_imp:")
    assert redrawn.endswith("of the pixels differ")
