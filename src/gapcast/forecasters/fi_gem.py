"""FI-GEM: five fills, an EKF-trained perceptron on each, joined by GEM."""

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.forecasters.ensemble import FIVE_FILLS, Ensemble, train_members
from gapcast.forecasters.gem import gem
from gapcast.networks.mlp import train_mlp


def fi_gem(y: Floats, *, seed: Seed = 0) -> Ensemble:
    rng = np.random.default_rng(seed)
    members = train_members(y, [fill(y, seed=rng) for fill in FIVE_FILLS.values()], train_mlp, seed=rng)
    return Ensemble(members, gem(members.errors))
