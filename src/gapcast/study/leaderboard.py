"""What notebook 10 shares with `make guests`, which scores the methods that need PyTorch and times every method."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

from gapcast.study import paths
from gapcast.study.board import Board
from gapcast.study.indices import CASE

FOLDER = paths.ROOT / "data/guests"
BY_STATION = ("linear", "wdc", "mended-wdc", "kalman", "stl", "arima", "auto-alone")
ACROSS_STATIONS = {"MICE": IterativeImputer(max_iter=100), "KNN": KNNImputer(), "auto": "auto"}
NETWORK_FILLS = {name: name for name in BY_STATION} | ACROSS_STATIONS
SAME = 1e-4  # the stored scores have six digits


def stored(name: str) -> pd.DataFrame:
    """A table that `make guests` wrote."""
    return pd.read_csv(paths.used(FOLDER / f"{name}.csv"))


def with_guests(board: Board, guests: pd.DataFrame) -> Board:
    """The board with the guests' runs, if they met its very masks, and else as it is.

    Their runs come with those of the plainest method, whose errors are the same only on the same masks.
    """
    plain = board.errors[board.base]
    by_case = guests.set_index(list(CASE))
    theirs = by_case.loc[by_case["method"] == board.base, board.metric].reindex(plain.index)
    if not np.allclose(theirs, plain, rtol=SAME, atol=0):
        print("The guests are left out, since they were scored on other masks.", file=sys.stderr)
        return board
    added = by_case[by_case.index.isin(plain.index) & ~by_case["method"].isin(board.errors.columns)]
    return replace(board, trials=pd.concat([board.trials, added.reset_index()], ignore_index=True))


def standings(board: Board, task: str) -> pd.DataFrame:
    """The board's table, with its other scores and the stored seconds beside it."""
    table = board.table.reindex(columns=["relative_error", "low", "high", "rank", "wins", "covered"])
    table["mase"] = board.scored_by("mase").table["mase"]
    table["relative_crps"] = board.scored_by("crps").table["relative_error"]
    times = stored("seconds")
    table["seconds"] = times[times["task"] == task].set_index("method")["seconds"]
    return table
