"""Chapter 3's split in time, and the forecasts that its networks are measured against."""

import numpy as np

from gapcast.arrays import Floats
from gapcast.forecasters.ensemble import train_members
from gapcast.imputers.linear import linear
from gapcast.networks.autoregression import train_autoregression

TEST_SHARE = 0.2


def split(values: Floats) -> tuple[Floats, Floats]:
    """The history (training and validation parts), where gaps fall, and the test part, which stays complete."""
    cut = round((1 - TEST_SHARE) * len(values))
    return values[:cut], values[cut:]


def baselines(gappy: Floats, test: Floats) -> dict[str, Floats]:
    """One-step forecasts of the test part by the last value, and by a linear autoregression on the linear fill."""
    filled = linear(gappy)
    return {
        "last-value": np.concatenate([filled[-1:], test[:-1]]),
        "autoregression": train_members(gappy, [filled], train_autoregression).predict(test)[:, 0],
    }
