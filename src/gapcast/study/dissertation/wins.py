"""WDC as the trials run it, noting which window sizes win, so that the window study needs no fill of its own."""

from typing import Any

import numpy as np

from gapcast.arrays import Floats
from gapcast.imputers.wdc import FLANKS, match_gaps
from gapcast.study.experiments import Noted


def counting_wdc(y: Floats, **options: Any) -> Noted:
    """`wins` counts the gaps won by each flank, from 0 (no match) up."""
    match = match_gaps(y, **options)
    return Noted(match.values, {"wins": np.bincount(match.flank, minlength=max(options.get("flanks", FLANKS)) + 1)})
