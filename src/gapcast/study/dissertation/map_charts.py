"""The pictures of when copying wins. Each takes a table of effects: log(rival's error / WDC's) with its interval."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gapcast.study import style
from gapcast.study.ratio_axis import ratio_axis
from gapcast.study.tables import number
from gapcast.study.verdicts import REPLICATED

OWN, TWIN = 1.0, 0.0  # the recurrence of a system and of its linear twin
STRONGEST_SHADE = np.log(8)


def sweep(axes: Axes, effects: pd.DataFrame, setting: str) -> None:
    """A line for each system along one setting, and a dashed one for its twin. The settings are evenly spaced."""
    settings = effects[setting].unique().tolist()
    for shade, marker, (system, rows) in zip(
        style.PALETTE, style.MARKERS, effects.groupby("system", sort=False), strict=False
    ):
        is_twin = (rows["recurrence"] == TWIN) & (setting != "recurrence")
        for line, look in (
            (rows[~is_twin], {"label": system}),
            (rows[is_twin], {"label": f"{system}'s linear twin", "ls": "--", "mfc": "white", "lw": 0.9}),
        ):
            if len(line):
                places = line[setting].map(settings.index)
                axes.plot(places, line["effect"], color=shade, marker=marker, **look)
                axes.vlines(places, line["low"], line["high"], color=shade, lw=0.8)
    axes.axhline(0, color=style.INK, lw=0.8)
    axes.set_xticks(range(len(settings)), [f"{one:g}" if isinstance(one, float) else one for one in settings])


def by_change(effects: pd.DataFrame) -> Figure:
    """A coloured table for each system and each twin: the kinds of non-stationarity against the noise."""
    systems = effects["system"].unique()
    figure, panels = style.panels(2 * len(systems), columns=len(systems), height=1.7, sharex=True, sharey=True)
    cases = [(system, recurrence) for recurrence in (OWN, TWIN) for system in systems]
    for axes, (system, recurrence) in zip(panels, cases, strict=True):
        _coloured_table(axes, effects[(effects["system"] == system) & (effects["recurrence"] == recurrence)])
        axes.set_title(system if recurrence == OWN else f"{system}'s linear twin")
    figure.supxlabel("Noise, in standard deviations of the system", size=9)
    return figure


def _coloured_table(axes: Axes, rows: pd.DataFrame) -> None:
    changes, noises = rows["change"].unique().tolist(), rows["noise"].unique().tolist()
    grid = rows.pivot_table("effect", "change", "noise", sort=False)
    axes.imshow(grid, cmap="RdBu", vmin=-1.6 * STRONGEST_SHADE, vmax=1.6 * STRONGEST_SHADE, aspect="auto")
    for row in rows.itertuples():
        won = row.verdict == REPLICATED
        ink = "white" if abs(row.effect) > STRONGEST_SHADE else style.INK
        text = number(np.exp(row.effect), 2) + (" ★" if won else "")
        axes.text(noises.index(row.noise), changes.index(row.change), text, ha="center", va="center", color=ink)
    axes.set_xticks(range(len(noises)), [f"{noise:g}" for noise in noises])
    axes.set_yticks(range(len(changes)), changes)
    axes.grid(False)


def by_series(effects: pd.DataFrame, kinds: Sequence[str]) -> Figure:
    """A panel for each kind of measured series, with a row for each: WDC as it is, and mended."""
    figure, panels = style.panels(len(kinds), columns=len(kinds), height=3.4, sharex=True)
    looks = {"wdc": style.look("wdc"), "mended-wdc": style.look("mended-wdc")}
    for axes, kind in zip(panels, kinds, strict=True):
        rows = effects[effects["kind"] == kind]
        order = rows[rows["method"] == "wdc"].sort_values("effect")["series"].tolist()
        for (method, look), beside in zip(looks.items(), (0.15, -0.15), strict=True):
            own = rows[rows["method"] == method]
            places = own["series"].map(order.index) + beside
            axes.hlines(places, own["low"], own["high"], color=look["color"], lw=1)
            axes.plot(own["effect"], places, ls="none", **look)
        axes.axvline(0, color=style.INK, lw=0.8)
        axes.set_yticks(range(len(order)), order, size=8)
        axes.set_title(kind)
    ratio_axis(panels[0].xaxis, most=4)
    style.legend(figure)
    return figure
