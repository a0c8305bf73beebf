"""The dissertation's two ensembles, with intervals from their errors on their validation part."""

from collections.abc import Sequence

import numpy as np

from gapcast.arrays import Floats, Ints
from gapcast.forecasters.fi_gem import fi_gem
from gapcast.forecasters.rmd_fse import rmd_fse
from gapcast.tool.auto.estimate import Estimate
from gapcast.tool.auto.forecast.spread import measure_spread
from gapcast.tool.auto.sampling import latest
from gapcast.tool.auto.scale import Scale

ENSEMBLES = {"fi-gem": fi_gem, "rmd-fse": rmd_fse}
MOST_READINGS = 4000
LONGEST_TESTED_LEAD = 200


def run_ensemble(y: Floats, leads: Ints, levels: Sequence[float], method: str, seed: int) -> Estimate:
    """Forecast those leads past the end of y, which starts and ends with a reading."""
    y = latest(y, MOST_READINGS)
    ensemble = ENSEMBLES[method](y, seed=seed)
    tested = np.arange(1, min(leads[-1], LONGEST_TESTED_LEAD, max(len(y) // 10, 1)) + 1)
    errors = ensemble.validation_errors(len(tested))
    values = ensemble.extrapolate(int(leads[-1]))[leads - 1]
    spread = measure_spread(errors, np.arange(len(errors)), tested)
    bands = {level: spread.band(values, level, leads, Scale()) for level in levels}
    error = spread.mean_error(errors, tested, leads)
    return Estimate(values, *bands[levels[0]], {method: 1.0}, error, other_bands=bands)
