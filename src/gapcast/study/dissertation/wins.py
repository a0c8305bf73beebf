"""WDC as the trials run it, noting which window sizes win, so that the window study needs no fill of its own."""

from functools import partial
from typing import Any

import numpy as np

from gapcast.arrays import Floats
from gapcast.imputers.wdc import FLANKS, match_gaps
from gapcast.study.experiments import Function
from gapcast.study.scores import Noted


def counting_wdc(y: Floats, **options: Any) -> Noted:
    """`wins` counts the gaps won by each flank, from 0 (no match) up."""
    match = match_gaps(y, **options)
    largest_flank = max(options.get("flanks", FLANKS))
    return Noted(match.values, {"wins": np.bincount(match.flank, minlength=largest_flank + 1)})


def wdc_with(flanks: range) -> Function:
    """WDC at these flanks. At the usual ones it is the "wdc" of every benchmark, and so shares their cached trials."""
    if not flanks or min(flanks) < 2:
        raise ValueError("smallest_flank must be at least 2, and largest_flank no less than it")
    return counting_wdc if flanks == FLANKS else partial(counting_wdc, flanks=flanks)
