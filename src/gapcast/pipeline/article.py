"""Typeset the article from the results. `python -m gapcast.pipeline.article [FILE.pdf]`.

The Typst files in article/ read the tables themselves. This gives them the figures, and what only the package knows.
"""

import inspect
import json
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib as mpl
import typst
from matplotlib.figure import Figure

from gapcast.atomic import replacing
from gapcast.pipeline.notebooks import defaults, find
from gapcast.study import paths, style, verdicts
from gapcast.study.claim_words import three_parts
from gapcast.study.dissertation.ensemble_trial import TEST_SHARE
from gapcast.study.dissertation.findings import findings, result
from gapcast.study.dissertation.findings_chart import findings_chart
from gapcast.study.dissertation.map_charts import by_series
from gapcast.study.dissertation.variants import variants
from gapcast.study.reading_chart import reading_chart
from gapcast.study.series import load_series
from gapcast.study.time_chart import error_against_time

SOURCE = paths.ROOT / "article"
PDF = SOURCE / "article.pdf"
FINDING = re.compile(r"^\d+\. \*\*(.+?)\*\* (.+?) \(\[", re.MULTILINE)  # its headline and detail, without its links


def build(pdf: Path) -> None:
    """The same results give the same bytes. A sentence that they no longer bear out raises `typst.TypstError`."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for file in [*SOURCE.glob("*.typ"), paths.ROOT / "docs/references.bib"]:
            shutil.copy(file, folder)
        shutil.copytree(paths.result("claims.csv").parent, folder / "results")
        claims = result("claims")
        claims.join(three_parts(claims)).to_csv(folder / "results/claims_in_words.csv", index=False)
        (folder / "package.json").write_text(json.dumps(_from_the_package()), encoding="utf-8")
        _draw_figures(folder)
        document = typst.compile(folder / "article.typ", ignore_system_fonts=True)
    with replacing(pdf) as file:
        file.write_bytes(document)


def _from_the_package() -> dict[str, Any]:
    """The findings, the methods' names, and the design of the experiments."""
    (mackey_glass,) = load_series(["mackey-glass"]).values()
    main_reading, *_ = variants("mi")
    mi_options = inspect.signature(main_reading.function()).parameters
    return {
        "findings": FINDING.findall(findings()),
        "labels": {method: style.label(method) for method in style.METHODS},
        "notebooks": {number: defaults(find(number)) for number in ("03", "04", "05", "07", "09", "10")},
        "mackey_glass_step": mackey_glass.step,
        "test_share": TEST_SHARE,
        "mi_draws": mi_options["draws"].default,
        "mi_width": mi_options["width"].default,
        "least_gain": verdicts.BETTER.to_refute,
        "margin": -verdicts.NO_WORSE.to_replicate,
    }


def _draw_figures(folder: Path) -> None:
    mpl.rcdefaults()  # a reader's own settings would change the bytes
    mpl.rcParams["svg.hashsalt"] = "article"
    # In inches. Each is as narrow as its labels allow, since the page's width would shrink the lettering of a wide one.
    figures = {
        "findings": (findings_chart(), (8.6, 5.6)),
        "readings": (_readings_against_mi(), (7.8, 4.0)),
        "measured": (_measured_series(), (7.8, 3.3)),
        "time": (_leaderboard_times(), (8.2, 4.7)),
    }
    for name, (figure, size) in figures.items():
        figure.set_size_inches(size)
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None})


def _readings_against_mi() -> Figure:
    return reading_chart(result("07_sensitivity_readings").query("claim == 'wdc-beats-mi'"))


def _measured_series() -> Figure:
    advantages = result("09_many_series_advantages")
    figure = by_series(advantages, advantages["kind"].unique())
    figure.supxlabel("Wide EM's error over the method's", size=9)
    return figure


def _leaderboard_times() -> Figure:
    tables = {task: result(f"10_leaderboard_{task.lower()}").set_index("method") for task in ("Fills", "Forecasts")}
    return error_against_time(tables)


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]) if sys.argv[1:] else PDF)
    except typst.TypstError as error:
        sys.exit(error.diagnostic)
