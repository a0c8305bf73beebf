"""`gapcast.compare`."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from gapcast.imputers.guard import name_of
from gapcast.tool.api.bounds import Bounds, Kinds
from gapcast.tool.api.columns import each_column, share_out
from gapcast.tool.api.inputs import Values, check_count, prepare
from gapcast.tool.auto.fill.methods import METHODS, Method, imputer_for
from gapcast.tool.auto.quantities.compare import Score, compare_methods, compare_together
from gapcast.tool.grid.moving import GivenStep


def compare(
    y: pd.Series | pd.DataFrame | Values,
    *,
    methods: Sequence[Method] = METHODS,
    quantity: Kinds = "auto",
    bounds: Bounds = None,
    step: GivenStep | None = None,
    period: float | None = None,
    together: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """Fill-in methods' errors on the same readings, hidden for the purpose in gaps like the series' own.

    `methods` lists names, functions or, with `together`, scikit-learn imputers; by default, all of ours. The other
    arguments are as in `fill`. The result has a row for each method, best first, with its `rmse`, its `mae` and the
    `count` of hidden readings. For a frame, the rows are indexed by column and method.

    With `together`, your own methods get an array of steps by columns, and "auto" lets the columns inform each other.
    A further row, "auto-alone", shows the default without that help. Our other methods go column by column.
    """
    check_count("seed", seed, least=0)
    check_methods(methods)
    table = prepare(y, step=step, period=period, quantity=quantity, bounds=bounds, together=together)
    if together:
        quantities = list(table.columns.values())
        scores = compare_together(quantities, methods=list(methods), seed=seed, run=partial(share_out, table.shape))
    else:
        scores = each_column(compare_methods, table, methods=list(methods), seed=seed)
    rankings = list(map(ranked, scores))
    if isinstance(table.given, pd.DataFrame):
        return pd.concat(rankings, keys=table.given.columns.to_flat_index(), names=["column"])
    return rankings[0]


def check_methods(methods: Sequence[Method]) -> None:
    if isinstance(methods, str) or not isinstance(methods, Sequence) or not methods:
        raise ValueError(f"methods must be a list of names or functions, not {methods!r}")
    for method in methods:
        imputer_for(method)
    names = pd.Index(map(name_of, methods))
    if names.has_duplicates:
        raise ValueError(
            f"two methods are named {names[names.duplicated()][0]!r}; call one from a function of another name"
        )


def ranked(scores: dict[str, Score]) -> pd.DataFrame:
    rows = [(method, score.rmse, score.mae, score.count) for method, score in scores.items()]
    table = pd.DataFrame(rows, columns=["method", "rmse", "mae", "count"])
    return table.set_index("method").sort_values("rmse", kind="stable")
