"""Build one notebook for make: run it, publish its outputs together, and record what it depends on."""

import argparse
import logging
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import nbformat
import yaml

from gapcast.atomic import replacing, unwinding_on_sigterm
from gapcast.pipeline.notebooks import NotebookError, defaults, execute, find
from gapcast.sources import reached
from gapcast.study import committed, paths

NEED_NO_TRACEBACK = ("ConnectionError", "NotCommittedError", "WorkersError")


def build(
    source: Path,
    destination: Path,
    parameters: Mapping[str, Any],
    *,
    results: Path = paths.ROOT,
    trials: Literal["compute", "reuse", "replay"] = "compute",
    form: str = "",
) -> tuple[set[Path], set[Path]]:
    """Nothing reaches `destination` unless the whole notebook ran. Returns the files it read and those it wrote.

    results: other notebooks' tables all come from under here, so that two studies are never mixed.
    trials: whether to pass over the committed trials, to reuse the unchanged ones, or to use nothing else.
    form: "pdf" or "svg" writes only figures of that form and LaTeX tables.
    """
    stored = committed.file_of(source.stem)
    values = defaults(source) | dict(parameters)
    if trials == "replay" and not (stored.exists() and committed.made_with(values, stored)):
        raise NotebookError(f"{source.stem} has no committed runs with these parameters; run `make all` first")
    paths.BUILD.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths.BUILD, prefix="staging-") as folder:
        staging, ledger, log = Path(folder, "outputs"), Path(folder, "ledger"), Path(folder, "trials")
        (staging / "notebooks").mkdir(parents=True)
        ledger.touch()
        log.touch()
        environment = {
            "GAPCAST_OUTPUT": str(staging),
            "GAPCAST_RESULTS": str(results),
            "GAPCAST_LEDGER": str(ledger),
            "GAPCAST_TRIAL_LOG": str(log),
            "GAPCAST_COMMITTED": {"compute": committed.IGNORE, "reuse": "", "replay": str(stored)}[trials],
            "GAPCAST_FORMAT": form,
            "SOURCE_DATE_EPOCH": "0",  # no date in a figure's file
        }
        notebook = execute(source, parameters, environment)
        nbformat.write(notebook, staging / "notebooks" / f"{source.stem}.ipynb")
        if trials == "compute":
            committed.pack(log, values, committed.file_of(source.stem, staging))
        written = _publish(staging, destination, [f"*.{form}", "*.tex"] if form else ["*"])
        read = set(map(Path, ledger.read_text(encoding="utf-8").splitlines()))
    own_code = {file for file in reached(["gapcast.pipeline.build"]).values() if file}
    return read | own_code, written


def _publish(staging: Path, destination: Path, patterns: list[str]) -> set[Path]:
    files = [file for pattern in patterns for file in staging.rglob(pattern) if file.is_file()]
    outputs = {file: destination / file.relative_to(staging) for file in files}
    for file, published in outputs.items():
        published.parent.mkdir(parents=True, exist_ok=True)
        with replacing(published) as temporary:
            shutil.copyfile(file, temporary)
    return set(outputs.values())


def make_rules(stamp: str, inputs: set[Path], outputs: set[Path]) -> str:
    """Rules by which the stamp is stale when an input is newer, or an input or output is gone."""

    def names(files: set[Path]) -> str:
        relative = (file.relative_to(paths.ROOT) if file.is_relative_to(paths.ROOT) else file for file in files)
        return " ".join(sorted(file.as_posix().replace(" ", "\\ ") for file in relative))

    gone = f"$(if $(filter-out {len(outputs)},$(words $(wildcard {names(outputs)}))),FORCE)"
    return f"{stamp}: {names(inputs)} {gone}\n{names(inputs)}:\n"


def _read_parameters(file: Path) -> dict[str, Any]:
    parameters = yaml.safe_load(file.read_bytes()) or {}
    if not isinstance(parameters, dict):
        raise NotebookError(f"{file} must hold lines of the form `name: value`")
    return parameters


@unwinding_on_sigterm()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook")
    parser.add_argument("--into", type=Path, required=True, help="the folder that gets figures/, data/ and notebooks/")
    parser.add_argument("--parameters", type=Path, help="a YAML file of parameter values")
    parser.add_argument("--whole", action="store_true", help="every notebook is built into that folder; read from it")
    parser.add_argument("--trials", choices=["compute", "reuse", "replay"], default="compute", help="see `build`")
    parser.add_argument("--format", choices=["", "pdf", "svg"], default="", help="vector figures and LaTeX tables")
    parser.add_argument("--name", default="", help="of a folder under --into")
    parser.add_argument("--stamp", help="make's stamp; its rules are written beside it")
    arguments = parser.parse_args()
    logging.getLogger("papermill").setLevel(logging.ERROR)
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)  # it would print an interrupted cell whole
    try:
        parameters = _read_parameters(arguments.parameters) if arguments.parameters else {}
        source = find(arguments.notebook)
        print(f"{source.stem}: running", file=sys.stderr)
        if arguments.name != Path(arguments.name).name or arguments.name.startswith("."):
            raise NotebookError(f"NAME must be a plain name for a folder, not {arguments.name!r}")
        into = arguments.into / arguments.name
        results = into.resolve() if arguments.whole else paths.ROOT
        options = {"results": results, "trials": arguments.trials, "form": arguments.format}
        inputs, outputs = build(source, into.resolve(), parameters, **options)
    except NotebookError as error:
        sys.exit(error.cause if error.kind in NEED_NO_TRACEBACK else str(error))
    except (OSError, yaml.YAMLError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(f"{arguments.notebook} was interrupted; its finished trials are kept")
    if arguments.stamp:
        with replacing(Path(f"{arguments.stamp}.mk")) as file:
            file.write_text(make_rules(arguments.stamp, inputs, outputs), encoding="utf-8")
    print(f"{source.stem}: wrote {len(outputs)} files under {into}", file=sys.stderr)


if __name__ == "__main__":
    main()
