"""The specification curve (Simonsohn, Simmons and Nelson 2020): one claim's effect under every reading."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gapcast.study import style
from gapcast.study.output import listing
from gapcast.study.readings import choices, deciding_choice, faithful
from gapcast.study.verdicts import INCONCLUSIVE, NOT_REPLICATED, REPLICATED

SHADES = {REPLICATED: ("#0072B2", "^"), INCONCLUSIVE: ("#9A9A9A", "o"), NOT_REPLICATED: ("#D55E00", "v")}
DEPARTS = "departs from the source"
SHADES[DEPARTS] = ("#C9A7D8", "s")
CURVE_HEIGHT, ROW_HEIGHT = 1.7, 0.135


def specification_curve(readings: pd.DataFrame) -> Figure:
    """A column per series: the effects in order, with their intervals, above the options that gave each.

    Each series' first row is its main reading.
    """
    options = [(name, option) for name in choices(readings) for option in readings[name].dropna().unique()]
    by_series = readings.groupby("series", sort=False)
    heights = [CURVE_HEIGHT, ROW_HEIGHT * (len(options) + 1)]
    layout: dict[str, Any] = {"height": sum(heights) / 2 + 0.2, "height_ratios": heights, "sharex": "col"}
    figure, axes = style.panels(2 * len(by_series), columns=len(by_series), **layout)
    for curve, marks, (title, rows) in zip(axes, axes[len(by_series) :], by_series, strict=False):
        rows = rows.assign(place=rows["effect"].rank(method="first", na_option="top"))
        rows.loc[rows.index.difference(faithful(rows).index), "verdict"] = DEPARTS
        size = float(np.clip(160 / len(rows) / len(by_series) + 1.5, 2, 5))
        for verdict, (shade, marker) in SHADES.items():
            same = rows[rows["verdict"] == verdict]
            curve.vlines(same["place"], same["low"], same["high"], color=shade, lw=0.6, alpha=0.5)
            curve.plot(same["place"], same["effect"], marker, color=shade, ms=size, mew=0, label=verdict.capitalize())
            for level, (name, option) in enumerate(options):
                places = same.loc[same[name] == option, "place"]
                marks.plot(places, np.full(len(places), level), "|", color=shade, ms=6, mew=size / 2.5)
        for panel in (curve, marks):
            panel.axvline(rows["place"].iloc[0], color=style.INK, lw=0.7, ls=":", label="Main reading")
            panel.grid(False)
        curve.axhline(0, color=style.INK, lw=0.7)
        curve.set_title(str(title).replace(" (", "\n("), size=9)
        for row in np.flatnonzero(pd.factorize(pd.Series([name for name, _ in options]))[0] % 2 == 0):
            marks.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", lw=0, zorder=0)
        marks.set(xticks=[], yticks=[], ylim=(len(options) - 0.5, -0.5 - (not options)), xlabel="Sorted by effect")
    labels = [f"{name[0].upper()}{name[1:]}: {option}" for name, option in options]
    axes[len(by_series)].set_yticks(range(len(options)), labels, size=7.5)
    axes[0].set_ylabel("Effect (log ratio)")
    style.legend(figure, markerscale=2)
    return figure


def explain(readings: pd.DataFrame) -> str:
    """A Markdown list: for one claim on each series, how the readings divide, and the choice that divides them."""
    lines = []
    for title, rows in faithful(readings).groupby("series", sort=False):
        counts = rows["verdict"].value_counts()
        replicate, refute = counts.get(REPLICATED, 0), counts.get(NOT_REPLICATED, 0)
        line = f"- {title}: of {len(rows)} readings, {replicate} replicate it and {refute} refute it."
        if replicate and refute:
            choice = deciding_choice(rows)
            wins = rows["verdict"].eq(REPLICATED).groupby(rows[choice], sort=False)
            shares = listing(f"{won.sum()} of {len(won)} with *{option}*" for option, won in wins)
            line += f" It turns most on **{choice}**: it is replicated in {shares}."
        lines.append(line)
    return "\n".join(lines)
