"""Where the study reads and writes. The notebook runner steers it through the environment."""

import os
import sys
from pathlib import Path

from gapcast.sources import is_editable

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
NOTEBOOKS = ROOT / "notebooks"
LAST_NOTEBOOK = "14"  # those with a higher number are a reader's own
RESULTS = Path("data/results")
TRIALS = Path("data/trials")
FIGURES = Path("figures")


def output_root() -> Path:
    """Where a notebook writes. One run by hand, in JupyterLab, leaves the committed results alone."""
    return Path(os.environ.get("GAPCAST_OUTPUT", BUILD / "run"))


def cache() -> Path:
    return Path(os.environ.get("GAPCAST_CACHE", BUILD / "cache"))


def raw(name: str) -> Path:
    """A file of data/raw/. Reading it through here makes the notebook rerun when it changes."""
    return used(ROOT / "data" / "raw" / name)


def result(name: str) -> Path:
    """Another notebook's table: the committed one, unless every notebook is being built into one other folder."""
    path = Path(os.environ.get("GAPCAST_RESULTS", ROOT)) / RESULTS / name
    return used(path) if path.exists() else path


def used(path: Path) -> Path:
    """Note that the running notebook depends on this file."""
    if ledger := os.environ.get("GAPCAST_LEDGER"):
        with Path(ledger).open("a", encoding="utf-8") as lines:
            print(path, file=lines)
    return path


def note_modules() -> None:
    """Note every editable module that the running notebook has loaded, by whatever means."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and is_editable(name, Path(file)) and Path(file).is_file():
            used(Path(file).absolute())
