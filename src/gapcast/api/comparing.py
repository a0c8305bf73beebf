"""`gapcast.compare`."""

import pandas as pd

from gapcast.api.bounds import Bounds, choose_limits
from gapcast.api.columns import each_column
from gapcast.api.inputs import Values, check_count, prepare
from gapcast.auto.fill.compare import Score, compare_methods
from gapcast.grid.moving import GivenStep


def compare(
    y: pd.Series | pd.DataFrame | Values, *, bounds: Bounds = None, step: GivenStep | None = None, seed: int = 0
) -> pd.DataFrame:
    """Every fill-in method's error on the same readings, hidden for the purpose in gaps like the series' own.

    The arguments are as in `fill`. The result has a row for each method, best first, with its `rmse`, its `mae` and
    the `count` of hidden readings. For a frame, the rows are indexed by column and method.
    """
    check_count("seed", seed, least=0)
    table = prepare(y, step=step)
    scores = each_column(compare_methods, table, choose_limits(table.columns, bounds), seed=seed)
    rankings = [ranked(by_method) for by_method in scores]
    if isinstance(y, pd.DataFrame):
        return pd.concat(rankings, keys=y.columns.to_flat_index(), names=["column"])
    return rankings[0]


def ranked(scores: dict[str, Score]) -> pd.DataFrame:
    rows = [(method, score.rmse, score.mae, score.count) for method, score in scores.items()]
    table = pd.DataFrame(rows, columns=["method", "rmse", "mae", "count"])
    return table.set_index("method").sort_values("rmse", kind="stable")
