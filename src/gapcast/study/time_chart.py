"""Accuracy against time."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from gapcast.study import charts, style


def error_against_time(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each table, which has each method's `relative_error` and `seconds`. The keys list the best first."""
    figure, panels = style.panels(len(tables), columns=3, height=3.9)
    for axes, (title, table) in zip(panels, tables.items(), strict=True):
        for method, row in table.dropna(subset="seconds").iterrows():
            axes.plot(row["seconds"], row["relative_error"], ls="none", ms=6.5, **style.look(str(method)))
        axes.set(title=title, xscale="log", xlabel="Seconds for one call")
        charts.log_axis(axes)
        below = {"loc": "upper center", "bbox_to_anchor": (0.45, -0.18)}
        axes.legend(ncols=2, fontsize=8, handletextpad=0.1, columnspacing=0.4, **below)
    panels[0].set_ylabel("MSE relative to the plainest method")
    return figure
