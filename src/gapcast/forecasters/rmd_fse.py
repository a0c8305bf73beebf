"""RMD-FSE: five fills, a FIR network on each, joined by GASEN. The extended form adds the k-segments fill."""

from typing import Any

import numpy as np

from gapcast.arrays import Floats, Seed
from gapcast.forecasters.ensemble import FIVE_FILLS, Ensemble
from gapcast.forecasters.members import Fills, members_on
from gapcast.forecasters.gasen import evolve, select
from gapcast.imputers.ksegments import ksegments
from gapcast.networks.fir import train_fir

SIX_FILLS = {**FIVE_FILLS, "k-segments": ksegments}


def rmd_fse(y: Floats, *, seed: Seed = 0, fills: Fills = FIVE_FILLS, learner: Any = train_fir) -> Ensemble:
    """The trained ensemble; the arguments are those of `fi_gem`. With `fills=SIX_FILLS` it is the extended form."""
    rng = np.random.default_rng(seed)
    members = members_on(y, fills, learner, rng)
    return Ensemble(members, select(evolve(members.errors, seed=rng)))
