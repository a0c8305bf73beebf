"""The generalised ensemble method (Perrone and Cooper 1993)."""

import numpy as np

from gapcast.arrays import Floats


def gem(errors: Floats, *, ridge: float = 1e-3) -> Floats:
    """alpha = C^-1 1 / (1' C^-1 1), C being the second moment of the members' errors (one column each).

    Members are near duplicates, so C's diagonal is raised by the share `ridge`.
    """
    moment = errors.T @ errors / len(errors)
    raised = moment + np.diag(ridge * np.diag(moment) + 1e-100)
    weights = np.linalg.solve(raised, np.ones(len(moment)))
    return weights / weights.sum()
