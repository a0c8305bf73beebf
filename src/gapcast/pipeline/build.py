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
    stored, values = committed.file_of(source.stem), defaults(source) | dict(parameters)
    if trials == "replay" and not (stored.exists() and committed.made_with(values, stored)):
        raise NotebookError(f"{source.stem} has no committed runs with these parameters; run `make all` first")
    paths.BUILD.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths.BUILD, prefix="staging-") as folder:
        staging, ledger, log = Path(folder, "outputs"), Path(folder, "ledger"), Path(folder, "trials")
        (staging / "notebooks").mkdir(parents=True)
        ledger.touch()
        log.touch()
        use = {"compute": committed.IGNORE, "reuse": "", "replay": stored}[trials]
        places = {"OUTPUT": staging, "RESULTS": results, "LEDGER": ledger, "TRIAL_LOG": log, "COMMITTED": use}
        environment = {f"GAPCAST_{name}": str(value) for name, value in {**places, "FORMAT": form}.items()}
        notebook = execute(source, parameters, environment | {"SOURCE_DATE_EPOCH": "0"})  # no date in a figure's file
        nbformat.write(notebook, staging / "notebooks" / f"{source.stem}.ipynb")
        if trials == "compute":
            committed.pack(log, values, committed.file_of(source.stem, staging))
        files = [*staging.rglob(f"*.{form}"), *staging.rglob("*.tex")] if form else staging.rglob("*")
        outputs = {file: destination / file.relative_to(staging) for file in files if file.is_file()}
        for file, published in outputs.items():
            published.parent.mkdir(parents=True, exist_ok=True)
            with replacing(published) as temporary:
                shutil.copyfile(file, temporary)
        read = set(map(Path, ledger.read_text(encoding="utf-8").splitlines()))
    return read | set(filter(None, reached(["gapcast.pipeline.build"]).values())), set(outputs.values())


def make_rules(stamp: str, inputs: set[Path], outputs: set[Path]) -> str:
    """Rules by which the stamp is stale when an input is newer, or an input or output is gone."""

    def names(files: set[Path]) -> str:
        relative = (file.relative_to(paths.ROOT) if file.is_relative_to(paths.ROOT) else file for file in files)
        return " ".join(sorted(file.as_posix().replace(" ", "\\ ") for file in relative))

    gone = f"$(if $(filter-out {len(outputs)},$(words $(wildcard {names(outputs)}))),FORCE)"
    return f"{stamp}: {names(inputs)} {gone}\n{names(inputs)}:\n"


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
        parameters = (yaml.safe_load(arguments.parameters.read_bytes()) or {}) if arguments.parameters else {}
        if not isinstance(parameters, dict):
            raise NotebookError(f"{arguments.parameters} must hold lines of the form `name: value`")
        source = find(arguments.notebook)
        print(f"{source.stem}: running", file=sys.stderr)
        if arguments.name != Path(arguments.name).name or arguments.name.startswith("."):
            raise NotebookError(f"NAME must be a plain name for a folder, not {arguments.name!r}")
        into = arguments.into / arguments.name
        results = into.resolve() if arguments.whole else paths.ROOT
        options = {"results": results, "trials": arguments.trials, "form": arguments.format}
        inputs, outputs = build(source, into.resolve(), parameters, **options)
    except NotebookError as error:
        sys.exit(error.cause if error.kind in ("ConnectionError", "NotCommittedError") else str(error))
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
