"""RMD-FSE: five fills, a FIR network on each, joined by GASEN. The extended form adds the k-segments fill."""

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.forecasters.ensemble import FIVE_FILLS, Ensemble, train_members
from gapcast.forecasters.gasen import evolve, select
from gapcast.imputers.ksegments import ksegments
from gapcast.networks.fir import train_fir

SIX_FILLS = {**FIVE_FILLS, "k-segments": ksegments}


def rmd_fse(y: Floats, *, seed: Seed = 0, extended: bool = False) -> Ensemble:
    rng = np.random.default_rng(seed)
    fills = SIX_FILLS if extended else FIVE_FILLS
    members = train_members(y, [fill(y, seed=rng) for fill in fills.values()], train_fir, seed=rng)
    return Ensemble(members, select(evolve(members.errors, seed=rng)))
