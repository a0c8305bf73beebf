"""`make study`: run the notebook your_series on the file named by DATA, and write a report with the filled CSV."""

import logging
import os
import shlex
import shutil
import sys
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import typer
from nbconvert import HTMLExporter
from nbformat import NotebookNode

import gapcast
from gapcast.atomic import replacing, unwinding_on_sigterm
from gapcast.pipeline.notebooks import NotebookError, execute, find
from gapcast.study import paths
from gapcast.tool import cli
from gapcast.tool.api.bounds import given_limits
from gapcast.tool.api.forecasting import MAX_HORIZON
from gapcast.tool.api.inputs import check_count, check_level
from gapcast.tool.api.totals import count_by_period

HORIZON = 14
FEWEST_READINGS = 20

PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{name}: a gapcast study</title>
<style>
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; color: #222; }}
header {{ color: #555; border-bottom: 1px solid #ddd; padding-bottom: 0.5rem; overflow-wrap: anywhere; }}
main {{ overflow-wrap: break-word; }}
h2 {{ margin-top: 2.2rem; }}
img {{ max-width: 100%; height: auto; }}
pre {{ background: #f5f5f5; padding: 0.7rem; font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere; }}
table {{ display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums; }}
th, td {{ padding: 0.15rem 0.9rem; border-bottom: 1px solid #e4e4e4; text-align: right; }}
th:nth-child(-n+2), td:nth-child(-n+2) {{ text-align: left; }}
@media (max-width: 600px) {{ th, td {{ padding: 0.15rem 0.25rem; font-size: 13px; }} }}
.gapcast-caption {{ color: #555; font-size: 14px; }}
.anchor-link, .gapcast-caption small {{ display: none; }}
</style>
</head>
<body>
<header>{name} &middot; the filled series is in <a href="{link}">{filled}</a></header>
<main>{body}</main>
</body>
</html>
"""


def notebook_parameters(file: Path, options: str) -> dict[str, Any]:
    """OPTIONS are those of `gapcast fill` and the horizon of `gapcast forecast`, parsed as there."""
    try:
        words = shlex.split(options)
    except ValueError as error:
        raise ValueError(f"cannot split OPTIONS into words: {str(error).lower()}") from None
    commands = typer.main.get_command(cli.app).commands  # type: ignore[attr-defined]
    command = commands["fill"]
    command.params += [option for option in commands["forecast"].params if option.name == "horizon"]
    given = command.make_context("study", [str(file), f"--horizon={HORIZON}", *words], help_option_names=[]).params
    if given["output"] or given["plot"] or given["gaps"]:
        raise ValueError("the study takes no --output, --plot or --gaps: its report holds the plots and the gaps")
    if len(given["columns"] or ()) > 1 and not given["together"]:
        raise ValueError("the study takes one column at a time; with --together, the others inform the first")
    bounds = cli.pair(given["low"], given["high"])
    if bounds:
        given_limits(bounds)
    check_level(given["level"])
    check_count("horizon", given["horizon"], least=1, most=MAX_HORIZON)
    reading = {name: given[name] for name in cli.READING if given[name]}
    filling = cli.fill_keywords(reading, method=given["method"], max_gap=given["max_gap"], no_ends=given["no_ends"])
    return {
        "file": str(file),
        "reading": {name: list(value) if isinstance(value, tuple) else value for name, value in reading.items()},
        "bounds": bounds and list(bounds),
        "filling": filling,
        "totals_by": given["totals"] or "",
        **{name: given[name] for name in ("together", "horizon", "level", "seed")},
    }


def check_file(file: Path, reading: dict[str, Any], totals_by: str) -> None:
    """Read the file before a kernel starts, to say what was understood or to refuse at once."""
    frame = gapcast.read(file, **reading)
    name, count = frame.columns[0], frame.iloc[:, 0].count()
    if count < FEWEST_READINGS:
        raise ValueError(f"a study needs {FEWEST_READINGS} readings, and {name!r} has {count}; try `gapcast fill`")
    if totals_by:
        count_by_period(frame.index, totals_by)
    cli.tell(frame.attrs["understood"])
    if frame.shape[1] > 1:
        cli.tell(f'Studying the first column, {name!r}; OPTIONS="--column NAME" chooses another.')


def as_page(notebook: NotebookNode, name: str, filled: str) -> str:
    """The prose and the outputs. nbconvert's whole-page templates fetch scripts, so the page around them is ours."""
    exporter = HTMLExporter(template_name="basic", exclude_input=True, exclude_output_prompt=True)
    body, _ = exporter.from_notebook_node(notebook)
    return PAGE.format(name=escape(name), link=quote(os.fsencode(filled)), filled=escape(filled), body=body)


def study(file: Path, options: str, folder: Path) -> tuple[Path, Path]:
    """Write the report and the filled CSV into `folder`: both, or neither if anything fails."""
    file = file.expanduser().absolute()
    report, filled = folder / f"{file.stem}.html", folder / f"{file.stem}_filled.csv"
    if any(path.exists() and file.exists() and path.samefile(file) for path in (report, filled)):
        raise ValueError(f"the study would overwrite its input {file.name!r}; move that out of {folder}")
    parameters = notebook_parameters(file, options)
    check_file(file, parameters["reading"], parameters["totals_by"])
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".") as staging:
        draft = Path(staging, "filled.csv")
        notebook = execute(find("your_series"), parameters | {"filled_csv": str(draft)}, {"GAPCAST_OUTPUT": staging})
        with replacing(report) as new_report, replacing(filled) as new_filled:
            new_report.write_text(as_page(notebook, file.name, filled.name), encoding="utf-8", errors="replace")
            shutil.move(draft, new_filled)
    return report, filled


@unwinding_on_sigterm()
def main() -> None:
    logging.getLogger("papermill").setLevel(logging.ERROR)
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)  # it would print an interrupted cell whole
    try:
        if not os.environ.get("DATA"):
            raise ValueError("name your file: make study DATA=file.csv")
        report, filled = study(Path(os.environ["DATA"]), os.environ.get("OPTIONS", ""), paths.BUILD / "study")
    except NotebookError as error:
        if error.kind not in ("ValueError", "TrialError"):
            raise
        message = error.cause
    except typer.TyperException as error:
        message = f"in OPTIONS: {error.format_message()}"
    except OSError as error:
        message = f"{error.filename!r}: {error.strerror}" if error.filename else str(error)
    except ValueError as error:
        message = str(error)
    except KeyboardInterrupt:
        message = "interrupted; nothing was written"
    else:
        print(f"Report: {report}\nFilled: {filled}")
        return
    sys.exit("study: " + " ".join(message.splitlines()))


if __name__ == "__main__":
    main()
