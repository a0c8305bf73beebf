"""Execute a notebook's .py through papermill, into an .ipynb that is the same on every run."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jupytext
import nbformat
import papermill
from nbconvert.preprocessors import CoalesceStreamsPreprocessor

from gapcast.study import paths

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
LAST_CELL = "from gapcast.study.paths import note_modules; note_modules()"


class NotebookError(Exception):
    """A notebook could not be run. `cause` is the failing cell's own message, and `kind` its exception's name."""

    def __init__(self, message: str, *, kind: str = "", cause: str = "") -> None:
        super().__init__(message)
        self.kind, self.cause = kind, cause


def find(name: str) -> Path:
    """The notebook called "05" or "05_wdc_imputation"."""
    sources = sorted(paths.NOTEBOOKS.glob("*.py"))
    for source in sources:
        if name in (source.stem, source.stem.split("_")[0]):
            return source
    raise NotebookError(f"there is no notebook {name!r}; choose from {', '.join(s.stem for s in sources)}")


def defaults(source: Path) -> dict[str, Any]:
    """The values in a notebook's parameters cell."""
    known: dict[str, Any] = {}
    for cell in _read(source).cells:
        if "parameters" in cell.metadata.get("tags", ()):
            exec(cell.source, {}, known)
    return known


def _read(source: Path) -> nbformat.NotebookNode:
    return jupytext.reads(source.read_text(encoding="utf-8"), fmt="py:percent")


def execute(
    source: Path, parameters: Mapping[str, Any] | None = None, environment: Mapping[str, str] | None = None
) -> nbformat.NotebookNode:
    """Run it with `environment` added to ours. Its standard error goes to ours, and is not kept."""
    notebook, known = _read(source), defaults(source)
    notebook.metadata = {"kernelspec": KERNEL}
    if unknown := sorted(set(parameters or ()) - set(known)):
        raise NotebookError(f"{source.stem} has no parameter {', '.join(unknown)}; it has {', '.join(known)}")

    notebook.cells.append(nbformat.v4.new_code_cell(LAST_CELL))
    # The kernel is whichever `python` comes first on PATH.
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    settings = {"PATH": search_path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **(environment or {})}
    try:
        with patch.dict(os.environ, settings):
            executed = papermill.execute_notebook(
                notebook,
                None,
                dict(parameters or {}),
                progress_bar=False,
                log_output=True,
                stderr_file=sys.stderr,
                cwd=source.parent,
                extra_arguments=["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.enabled=False"],
            )
    except papermill.PapermillExecutionError as error:
        trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
        message = f"{trace}\n\n{source.name} failed in code cell {error.exec_count}: {error.ename}: {error.evalue}"
        raise NotebookError(message, kind=error.ename, cause=error.evalue) from None
    executed.cells.pop()
    return _tidy(executed)


def _tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop what differs from run to run: ids, timings, progress, and the way streams were split."""
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            if cell.source.startswith(("say(", "show_source(")):
                cell.metadata["jupyter"] = {"source_hidden": True}
    return CoalesceStreamsPreprocessor().preprocess(notebook, {})[0]
