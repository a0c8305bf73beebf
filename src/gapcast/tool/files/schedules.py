"""Series that share a file's rows, but not its grid."""

from contextlib import suppress

import pandas as pd

from gapcast.tool.grid.axis import find_axes
from gapcast.tool.grid.layout import GridError, lay_out


def on_own_steps(frame: pd.DataFrame, due: dict[str, pd.Index]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The regular frame without the rows that are no series' own, and the steps of each series that has fewer.

    `due` has the times at which the file says that each series should have had a reading.
    """
    rows = frame.to_numpy().T
    gappy = frame.columns[frame.isna().any()]
    dues = [frame.index.isin(due[name] if name in gappy else []) for name in frame]
    axes = dict(zip(frame, find_axes(frame.index, (), rows, dues, together=False, daily=False), strict=True))
    schedules = {name: axis.words for name, axis in axes.items() if axis.words}

    own = pd.DataFrame({name: axis.own for name, axis in axes.items()}, frame.index)
    used = own.any(axis=1)
    if not used.all():
        with suppress(GridError):  # where the rest are no grid, the rows stay
            regular = lay_out(frame[used])[0]
            if len(regular) == used.sum():
                frame = regular
    frame.attrs["own_steps"] = {name: not own[name].reindex(frame.index, fill_value=False).all() for name in frame}
    return frame, schedules
