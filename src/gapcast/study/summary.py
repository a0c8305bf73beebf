"""Every notebook's claims in one table, for the overview."""

import pandas as pd

from gapcast.study import paths


def collect(notebooks: list[str]) -> pd.DataFrame:
    """Their claims and those of a reader's own notebooks. The rows of one claim stand together."""
    numbered = sorted(source.stem for source in paths.NOTEBOOKS.glob("[0-9][0-9]_*.py"))
    readers = [name for name in numbered if name[:2] > paths.LAST_NOTEBOOK and name not in notebooks]
    readers = [name for name in readers if paths.result(f"{name}_claims.csv").exists()]
    tables = [pd.read_csv(paths.result(f"{name}_claims.csv")) for name in notebooks + readers]
    claims = pd.concat(tables, ignore_index=True)
    return claims.sort_values("claim", key=lambda names: names.factorize()[0], kind="stable", ignore_index=True)
