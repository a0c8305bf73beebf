"""A grid of trials on two workers against one, with nothing cached."""

import os
import tempfile
from unittest.mock import patch

from timing import speedup

from gapcast.imputers.wdc import wdc
from gapcast.study import masks, rng_for, run_trials
from gapcast.study.indices import fill_scores
from gapcast.study.series import load_series


def trial(series, rate, run):
    gappy = masks.scattered(series.values, rate, rng_for(rate, run))
    return fill_scores(wdc(gappy), gappy, series.values)


def grid_on(workers):
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, GAPCAST_CACHE=cache, GAPCAST_WORKERS=str(workers)),
    ):
        run_trials(trial, {"series": load_series(["sunspots"]), "rate": [10, 40, 70], "run": range(20)})


def main():
    print(
        f"A grid of trials on two workers: {speedup(lambda: grid_on(2), lambda: grid_on(1), 2):.2f}x faster than on one"
    )
