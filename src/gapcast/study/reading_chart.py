"""One claim in one picture: a row for each change of reading, with the control beside the proposed method."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gapcast.study import style
from gapcast.study.ratio_axis import ratio_axis
from gapcast.study.readings import changes, least_reversals
from gapcast.study.verdicts import INCONCLUSIVE, NOT_REPLICATED, REPLICATED

MAIN = "Main reading"
MARKS = {REPLICATED: ("#0072B2", "o"), INCONCLUSIVE: ("#E69F00", "s"), NOT_REPLICATED: ("#D55E00", "X")}
CONTROL_MARK: dict[str, Any] = {"color": style.GREY, "marker": "D", "mfc": "white", "ms": 4}
ROW_HEIGHT, BESIDE = 0.3, 0.17


def reading_chart(readings: pd.DataFrame, *, margin: float = 0.0) -> Figure:
    """A panel for each series of one claim. The claim needs its interval to the right of `margin`, a log ratio."""
    shown = {title: _rows_shown(rows) for title, rows in readings.groupby("series", sort=False)}
    labels = list(dict.fromkeys(label for rows in shown.values() for label in rows.index))
    labels.sort(key=lambda label: label.count("\n"))
    lines = sum(1 + 0.4 * label.count("\n") for label in labels)
    figure, panels = style.panels(len(shown), columns=len(shown), height=ROW_HEIGHT * lines + 0.8, sharey=True)
    for axes, (title, rows) in zip(panels, shown.items(), strict=True):
        _draw(axes, rows.assign(place=rows.index.map(labels.index)))
        axes.axvline(margin, color=style.INK, lw=0.8)
        axes.set_title(str(title).replace(" (", "\n("), size=9)
        ratio_axis(axes.xaxis, most=12 // len(shown) + 2)
    panels[0].set_yticks(range(len(labels)), [label[0].upper() + label[1:] for label in labels], size=8)
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    figure.supxlabel("The rival's error over the method's. The claim needs an interval right of the line.", size=9)
    keys: dict[str, Any] = {
        verdict.capitalize(): {"color": shade, "marker": mark} for verdict, (shade, mark) in MARKS.items()
    }
    if readings["swapped_effect"].notna().any():
        keys["The control in its place"] = CONTROL_MARK
    figure.legend([Line2D([], [], **key) for key in keys.values()], keys, loc="outside upper center", ncols=4)
    return figure


def _rows_shown(readings: pd.DataFrame) -> pd.DataFrame:
    """By label: the main reading, every single change and, if it takes more to reverse the verdict, that reading."""
    changed = changes(readings)
    wanted = (changed.map(len) <= 1) | readings.index.isin(least_reversals(readings).index)
    return readings[wanted].set_axis([_label(listed) for listed in changed[wanted]])


def _label(changed: list[str]) -> str:
    if len(changed) > 2:
        return f"{len(changed)} changes at once,\nas named below"
    return "\nplus ".join(changed) or MAIN


def _draw(axes: Axes, rows: pd.DataFrame) -> None:
    axes.grid(False, axis="y")
    for row in rows.itertuples():
        shade, mark = MARKS[row.verdict]
        if row.place % 2 == 0:
            axes.axhspan(row.place - 0.5, row.place + 0.5, color="#f4f4f4", lw=0, zorder=0)
        axes.plot([row.low, row.high], [row.place - BESIDE] * 2, color=shade)
        axes.plot(row.effect, row.place - BESIDE, mark, color=shade, ms=5.5)
        axes.plot([row.swapped_low, row.swapped_high], [row.place + BESIDE] * 2, color=style.GREY, lw=1)
        axes.plot(row.swapped_effect, row.place + BESIDE, **CONTROL_MARK)
