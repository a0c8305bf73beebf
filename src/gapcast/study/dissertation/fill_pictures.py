"""Worked pictures of chapter 2's fills."""

import numpy as np
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view

from gapcast.arrays import Floats
from gapcast.imputers.em import expect, moments
from gapcast.imputers.ksegments import principal_curve, project
from gapcast.imputers.ocsfcm import complete_rows
from gapcast.study.style import INK, colour, label, legend, panels

PROBES = 40


def three_views(values: Floats) -> Figure:
    """Windows of two values as points in a plane, and the second value that each method reads off from the first."""
    z = (values - values.mean()) / values.std()
    pairs = np.array(sliding_window_view(z, 2))
    firsts = np.linspace(np.quantile(z, 0.01), np.quantile(z, 0.99), PROBES)
    probes = np.column_stack([firsts, np.full(PROBES, np.nan)])
    rows = np.vstack([pairs, probes])
    first_guess = np.where(np.isnan(rows), rows[:, :1], rows)  # a missing second value starts as the first
    vertices = principal_curve(pairs, 4)
    answers: dict[str, Floats] = {
        "em": expect(probes, moments(pairs))[0],
        "ocsfcm": complete_rows(rows, first_guess, clusters=5)[-PROBES:],
        "k-segments": project(probes, vertices),
    }
    figure, grid = panels(3, columns=3, sharex=True, sharey=True)
    for axes, (method, answer) in zip(grid, answers.items(), strict=True):
        axes.plot(*pairs.T, ".", ms=2, color="#c0c0c0", label="Complete window")
        axes.plot(*answer.T, "o", ms=4, color=colour(method), mec=INK, mew=0.4, label="Second value, as filled")
        axes.set(title=label(method).removesuffix(", average"), xlabel="First value (standardised)")
    grid[2].plot(*vertices.T, color=INK, lw=0.8, label="Principal curve")
    grid[0].set_ylabel("Second value (standardised)")
    legend(figure)
    return figure
