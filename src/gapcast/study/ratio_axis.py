"""An axis that holds effects, which are log ratios, and is labelled with the ratios themselves."""

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

# From fine to coarse. Each is repeated in every power of ten.
LADDERS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
NARROW = 3  # a range of ratios narrower than this gets even steps


def ratio_axis(axis: Axis, *, most: int = 6) -> None:
    """Label at most `most` round ratios. Call it after drawing."""
    assert axis.axes is not None
    axis.axes.autoscale_view()
    low, high = np.exp(np.sort(axis.get_view_interval()))
    if high / low < NARROW:
        options = [np.array(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high))]
    else:
        options = [np.outer(10.0 ** np.arange(-12, 12), ladder).ravel() for ladder in LADDERS]
        options += [10.0 ** np.arange(-12, 12, stride) for stride in (2, 3, 4)]
    within = [ratios[(low <= ratios) & (ratios <= high)] for ratios in options]
    ratios = next((ratios for ratios in within if len(ratios) <= most), within[-1])
    axis.set_ticks(np.log(ratios), [f"{ratio:.4g}" for ratio in ratios])
