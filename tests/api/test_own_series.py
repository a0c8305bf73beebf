"""`make study`, from a file to its report."""

from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

import gapcast
from gapcast.pipeline.notebooks import NotebookError
from gapcast.study import paths
from gapcast.tool import cli
from gapcast.tool import report as own_series


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "BUILD", tmp_path / "build")
    monkeypatch.setenv("GAPCAST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GAPCAST_WORKERS", "1")
    monkeypatch.chdir(tmp_path)

    def run(file, options=""):
        monkeypatch.setenv("DATA", str(file))
        monkeypatch.setenv("OPTIONS", options)
        own_series.main()

    return run


def written():
    return sorted(path.name for path in Path("build/study").glob("*"))


@pytest.mark.slow
def test_a_report_in_which_names_stay_text(run, gappy):
    name, file = r"=<script>x</script> $\oops$ *é*", Path("<i>my {{1}} $(gauge) #1.csv")
    pd.DataFrame({"other": np.arange(60) % 5, name: gappy[:60].round(2).fillna(-1)}).to_csv(file)
    before = file.read_bytes()
    run(file, f"--column '{name}' --missing=-1 --horizon 3")

    assert file.read_bytes() == before
    assert written() == [f"{file.stem}.html", f"{file.stem}_filled.csv"]
    filled = pd.read_csv(f"build/study/{file.stem}_filled.csv", index_col=0)
    assert filled.columns[0] == f"'{name}"
    np.testing.assert_allclose(filled.iloc[:, 0], gapcast.fill(gappy[:60].round(2)).values, atol=1e-4)

    page = Page(Path(f"build/study/{file.stem}.html"))
    assert not {"script", "link", "i", "iframe"} & set(page.tags)
    assert page.tags.count("img") == 5
    assert [address for address in page.addresses if not address.startswith(("data:", "#"))] == [
        "%3Ci%3Emy%20%7B%7B1%7D%7D%20%24%28gauge%29%20%231_filled.csv"
    ]
    for fact in (name, file.name, "4 of the 60 values are missing", "best single size", "2021-03-02 to 2021-03-04"):
        assert fact in page.text
    assert "Totals by week" in page.text
    assert "Why two errors?" in page.text
    assert "greatest first: 2 of 2" in page.text
    assert str(Path.cwd()) not in page.text


@pytest.mark.slow
@pytest.mark.parametrize("options", ["--together --max-gap 1", "--method previous --no-ends"])
def test_the_study_fills_as_the_command_does(run, gappy, options):
    frame = pd.DataFrame({"here": gappy[:60], "near": 2 * gappy[:60].interpolate().shift(1)}).round(2)
    frame.iloc[-1, 0] = np.nan
    frame.to_csv("gauge.csv")
    run("gauge.csv", f"{options} --totals month")
    assert cli.main(["fill", "gauge.csv", "-o", "filled.csv", *options.split()]) == 0

    studied = pd.read_csv("build/study/gauge_filled.csv")
    pd.testing.assert_frame_equal(studied, pd.read_csv("filled.csv")[studied.columns])
    assert studied["here"].hasnans
    text = Page(Path("build/study/gauge.html")).text
    assert "Totals by month" in text
    assert "nan" not in text.lower().split()


def test_no_option_of_the_fill_command_is_passed_over():
    def parameters(options):
        return own_series.notebook_parameters(Path("gauge.csv"), options)

    values = {"level": "0.5", "censored": "half"}
    for option in typer.main.get_command(cli.app).commands["fill"].params:
        if option.name not in ("file", "output", "plot", "gaps"):
            words = option.opts[0] if option.is_flag else f"{option.opts[0]}={values.get(option.name, 2)}"
            assert parameters(words) != parameters(""), words


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("", "", "make study DATA=file.csv"),
        ("absent.csv", "", "absent.csv"),
        ("short.csv", "", "needs 20 readings, and 'level' has 5"),
        ("gauge.csv", "--column flow", "flow"),
        ("gauge.csv", "--column a --column b", "one column at a time"),
        ("gauge.csv", "--colum level", "--colum"),
        ("gauge.csv", "--column 'level", "no closing quotation"),
        ("gauge.csv", "--horizon 0", "horizon"),
        ("gauge.csv", "--level 90", "level must"),
        ("gauge.csv", "-o out.csv", "takes no --output"),
        ("gauge.csv", "--gaps gaps.csv", "or --gaps"),
        ("gauge.csv", "--totals fortnight", "fortnight"),
        ("gauge.csv", "--max-gap=-1", "--max-gap takes"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, gappy, file, options, message):
    gappy.to_csv("gauge.csv")
    gappy[:5].to_csv("short.csv")
    with pytest.raises(SystemExit, match=message) as stop:
        run(file, options)
    assert "\n" not in stop.value.code
    assert written() == []


def test_the_input_is_never_overwritten(run, gappy):
    file = Path("build/study/gauge.html")
    file.parent.mkdir(parents=True)
    gappy.to_csv(file)
    with pytest.raises(SystemExit, match="would overwrite its input"):
        run(file)
    assert file.read_text() == gappy.to_csv()


def test_a_study_that_fails_midway_leaves_nothing(run, gappy, monkeypatch):
    def fail_after_the_fill(source, parameters, environment):
        Path(parameters["filled_csv"]).write_text("time")
        raise NotebookError("a traceback", kind="ValueError", cause="the cause")

    monkeypatch.setattr(own_series, "execute", fail_after_the_fill)
    gappy.to_csv("gauge.csv")
    with pytest.raises(SystemExit, match=r"^study: the cause$"):
        run("gauge.csv")
    assert written() == []
