"""FI-GEM: five fills, an EKF-trained perceptron on each, joined by GEM."""

from typing import Any

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.forecasters.ensemble import FIVE_FILLS, Ensemble
from gapcast.forecasters.members import Fills, members_on
from gapcast.forecasters.gem import gem
from gapcast.networks.mlp import train_mlp


def fi_gem(y: Floats, *, seed: Seed = 0, fills: Fills = FIVE_FILLS, learner: Any = train_mlp) -> Ensemble:
    """The trained ensemble. `fills` are imputers, and `learner` is a trainer or a scikit-learn regressor."""
    members = members_on(y, fills, learner, np.random.default_rng(seed))
    return Ensemble(members, gem(members.errors))
