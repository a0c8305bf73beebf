"""The four findings in one figure, a panel for each."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gapcast.study import style
from gapcast.study.dissertation.findings import ensemble_claims, result, signs_above_zero, values_in_the_table
from gapcast.study.dissertation.made_up import STATIONARY
from gapcast.study.dissertation.map_charts import OWN, TWIN
from gapcast.study.ratio_axis import ratio_axis

PROPOSED, CONTROL = style.colour("wdc"), style.GREY
IN_WORDS = {"fi-gem": "Weighted sum", "rmd-fse": "Selection of 5", "extended-rmd-fse": "Selection of 6"}
ADVANTAGE = "Linear method's error / copying's"


def findings_chart() -> Figure:
    figure, panels = style.panels(4, height=2.7)
    for axes, draw in zip(panels, (_ensembles, _noise, _non_stationarity, _the_table), strict=True):
        draw(axes)
    return figure


def _ensembles(axes: Axes) -> None:
    claims = ensemble_claims()
    places = np.arange(len(claims))
    for prefix, beside, shade, name in (
        ("", -0.15, PROPOSED, "Different fills"),
        ("swapped_", 0.15, CONTROL, "One fill"),
    ):
        saved = 100 * (1 - np.exp(-claims[[f"{prefix}effect", f"{prefix}low", f"{prefix}high"]].to_numpy()))
        axes.hlines(places + beside, saved[:, 1], saved[:, 2], color=shade)
        axes.plot(saved[:, 0], places + beside, "D" if prefix else "o", color=shade, label=name)
    ensembles = claims["claim"].str.removesuffix("-beats-members").map(IN_WORDS)
    names = ensembles + "\n" + claims["series"]
    axes.set_yticks(places, names, size=8)
    axes.invert_yaxis()
    axes.axvline(0, color=style.INK, lw=0.8)
    axes.set(title="1. Ensembles", xlabel="Error saved on their best network (%)")
    axes.legend(loc="lower right")


def _noise(axes: Axes) -> None:
    effects = result("09_many_series_map").query("varied == 'noise'")
    noises = effects["noise"].unique().tolist()
    for recurrence, shade, dashes, name in ((OWN, PROPOSED, "-", "Repeats itself"), (TWIN, CONTROL, "--", "Does not")):
        by_system = effects[effects["recurrence"] == recurrence].pivot(index="noise", columns="system", values="effect")
        lines = axes.plot(range(len(noises)), by_system.loc[noises], color=shade, ls=dashes, marker=".")
        lines[0].set_label(name)
    axes.axhline(0, color=style.INK, lw=0.8)
    axes.set_xticks(range(len(noises)), [f"{noise:.0%}" for noise in noises])
    axes.set(
        title="2. Copying wins above the line", xlabel="Noise, as a share of the standard deviation", ylabel=ADVANTAGE
    )
    ratio_axis(axes.yaxis)
    axes.legend()


def _non_stationarity(axes: Axes) -> None:
    effects = result("09_many_series_map_by_change").query('against == "the source\'s rivals"')
    by_change = effects.pivot(index=["recurrence", "system", "noise"], columns="change", values="effect")
    steady = by_change.pop(STATIONARY)
    for recurrence, shade, marker, name in ((OWN, PROPOSED, "o", "Repeats itself"), (TWIN, CONTROL, "D", "Does not")):
        lines = axes.plot(steady[recurrence], by_change.loc[recurrence], marker, color=shade, ms=3.5, alpha=0.7, mew=0)
        lines[0].set_label(name)
    axes.axhline(0, color=style.INK, lw=0.8)
    axes.axvline(0, color=style.INK, lw=0.8)
    axes.text(0.02, 0.97, "Losses turned\ninto wins", transform=axes.transAxes, va="top", size=8)
    axes.set(title="3. The best rival's error / copying's", xlabel="On a steady series", ylabel="With a change added")
    ratio_axis(axes.xaxis)
    ratio_axis(axes.yaxis)
    axes.legend(loc="lower right")


def _the_table(axes: Axes) -> None:
    signs, places = signs_above_zero(), np.arange(2)
    for method, beside, shade, name in (
        ("wdc", -0.2, PROPOSED, "Copying"),
        ("random-window", 0.2, CONTROL, "From a random place"),
    ):
        axes.bar_label(axes.bar(places + beside, signs.loc[method], 0.38, color=shade, label=name))
    axes.axhline(values_in_the_table(), color=style.INK, lw=0.8, ls="--", label="As reported")
    axes.set_xticks(places, ["Multiple imputation\ngives a mean", "It gives\na single draw"])
    axes.set(
        title="4. The dissertation's table of fills", ylabel="Comparisons won", ylim=(0, 1.35 * values_in_the_table())
    )
    axes.grid(False, axis="x")
    axes.set_yticks(range(0, values_in_the_table() + 1, 3))
    axes.legend(loc="upper center", ncols=3, fontsize=8, columnspacing=1, handlelength=1.4)
