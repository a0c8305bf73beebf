"""A row for each gap: how wrong its fill may be, and what that fill rests on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gapcast.arrays import Ints
from gapcast.gaps import find_runs
from gapcast.tool.api.draws import Draws
from gapcast.tool.api.summary import Column


def column_gaps(draws: Draws, index: pd.Index) -> pd.DataFrame:
    """The expected error is the root mean square distance from the fill to the draws."""
    column = draws.column
    estimate, missing = column.estimate, np.flatnonzero(np.isnan(column.readings))
    starts, stops = find_runs(np.isnan(column.readings))
    lengths, filled = stops - starts, column.filled[starts]
    fills, sizes, count = estimate.values[missing], np.zeros(len(missing)), 0
    for draw in draws if filled.any() else ():
        sizes, count = np.hypot(sizes, column.quantity.distance(draw[missing], fills)), count + 1
    errors = np.hypot.reduceat(sizes, lengths.cumsum() - lengths) / np.sqrt(lengths * max(count, 1))

    first, last, long = starts == 0, stops == len(index), lengths > estimate.longest_tested
    sides = np.select([first, last], ["later readings only", "earlier readings only"], "readings on both sides")
    rests_on = pd.Series(sides, dtype=str)
    if draws.neighbours:
        rests_on += _tell_neighbours(draws.neighbours, starts, stops)
    rests_on += np.where(first | last, ", beyond the record", "")
    rests_on += np.where(long, ", longer than any gap tested", "")
    return pd.DataFrame(
        {
            "column": pd.Series([column.title if column.name is None else column.name] * len(starts), dtype=object),
            "start": index[starts],
            "end": index[stops - 1],
            "length": lengths,
            "expected_error": np.where(filled, errors, np.nan),
            "tested": filled & ~(first | last | long),
            "rests_on": rests_on.where(filled, "left empty"),
        }
    )


def _tell_neighbours(neighbours: Sequence[Column], starts: Ints, stops: Ints) -> list[str]:
    """Those with readings in each gap, and for how much of it."""
    counts = np.array([np.append(0, np.cumsum(~np.isnan(other.readings))) for other in neighbours])
    told = []
    for shares in ((counts[:, stops] - counts[:, starts]) / (stops - starts)).T:
        present = [
            other.title + (f" ({np.clip(share, 0.01, 0.99):.0%} of the gap)" if share < 1 else "")
            for other, share in zip(neighbours, shares, strict=True)
            if share
        ]
        told.append(f", with {' and '.join(present)}" if present else ", no close neighbour present")
    return told
