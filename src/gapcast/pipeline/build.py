"""Build one notebook for make: run it, publish its outputs together, and record what it depends on."""

import argparse
import logging
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import yaml

from gapcast.atomic import replacing, unwinding_on_sigterm
from gapcast.pipeline.notebooks import NotebookError, execute, find
from gapcast.sources import reached
from gapcast.study import paths


def build(
    source: Path, destination: Path, parameters: Mapping[str, Any], *, results: Path = paths.ROOT
) -> tuple[set[Path], set[Path]]:
    """Nothing reaches `destination` unless the whole notebook ran. Returns the files it read and those it wrote.

    Other notebooks' tables all come from under `results`, so that two studies are never mixed.
    """
    paths.BUILD.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths.BUILD, prefix="staging-") as folder:
        staging, ledger = Path(folder, "outputs"), Path(folder, "ledger")
        (staging / "notebooks").mkdir(parents=True)
        ledger.touch()
        places = {"GAPCAST_OUTPUT": staging, "GAPCAST_RESULTS": results, "GAPCAST_LEDGER": ledger}
        notebook = execute(source, parameters, {name: str(path) for name, path in places.items()})
        nbformat.write(notebook, staging / "notebooks" / f"{source.stem}.ipynb")
        outputs = {file: destination / file.relative_to(staging) for file in staging.rglob("*") if file.is_file()}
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
        into = arguments.into.resolve()
        inputs, outputs = build(source, into, parameters, results=into if arguments.whole else paths.ROOT)
    except NotebookError as error:
        sys.exit(error.cause if error.kind == "ConnectionError" else str(error))
    except (OSError, yaml.YAMLError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(f"{arguments.notebook} was interrupted; its finished trials are kept")
    if arguments.stamp:
        with replacing(Path(f"{arguments.stamp}.mk")) as file:
            file.write_text(make_rules(arguments.stamp, inputs, outputs), encoding="utf-8")
    print(f"{source.stem}: wrote {len(outputs)} files under {arguments.into}", file=sys.stderr)


if __name__ == "__main__":
    main()
