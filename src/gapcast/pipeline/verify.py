"""Compare a rebuild with the committed tables and figures. `python -m gapcast.pipeline.verify FOLDER`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from gapcast.study import paths

# Another processor rounds differently in the last bits, and iterative fits magnify that.
RELATIVE, ABSOLUTE = 1e-3, 1e-9
CHANGED_PIXELS, SHADES = 0.005, 48
SHOWN = 3


def differences(committed: Path, rebuilt: Path) -> Iterator[str]:
    for folder, compare in ((paths.RESULTS, _table_differences), (paths.FIGURES, _figure_differences)):
        old, new = ({file.name for file in (root / folder).glob("[!.]*")} for root in (committed, rebuilt))
        for name in sorted(old | new):
            if name in old and name in new:
                found = list(compare(committed / folder / name, rebuilt / folder / name))
            else:
                found = ["committed, but not rebuilt" if name in old else "rebuilt, but not committed"]
            yield from (f"{folder.as_posix()}/{name}: {line}" for line in found)


def _table_differences(committed: Path, rebuilt: Path) -> Iterator[str]:
    old, new = (pd.read_csv(file, dtype=str, keep_default_na=False) for file in (committed, rebuilt))
    if list(old.columns) != list(new.columns) or len(old) != len(new):
        yield f"{len(old)} rows of {', '.join(old.columns)} committed, {len(new)} of {', '.join(new.columns)} rebuilt"
        return
    for column in old.columns:
        a, b = (pd.to_numeric(table[column], errors="coerce").to_numpy(float) for table in (old, new))
        rows = np.flatnonzero((old[column] != new[column]) & ~np.isclose(a, b, RELATIVE, ABSOLUTE))
        for row in rows[:SHOWN]:
            yield f"line {row + 2}, {column}: {old[column][row]} committed, {new[column][row]} rebuilt"
        if len(rows) > SHOWN:
            yield f"and {len(rows) - SHOWN} more in {column}"


def _figure_differences(committed: Path, rebuilt: Path) -> Iterator[str]:
    old, new = (np.asarray(Image.open(file).convert("RGB"), int) for file in (committed, rebuilt))
    if old.shape != new.shape:
        yield "the picture's size differs"
    elif (changed := np.mean(np.abs(old - new).max(axis=2) > SHADES)) > CHANGED_PIXELS:
        yield f"{changed:.1%} of the pixels differ"


if __name__ == "__main__":
    if faults := list(differences(paths.ROOT, Path(sys.argv[1]))):
        sys.exit("\n".join(["The rebuild differs from the committed results:", *faults]))
    print(f"Every number agrees within {RELATIVE:.1%}, every verdict is the same, and so is every figure.")
