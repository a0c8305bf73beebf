import numpy as np
import pytest

from gapcast.study import experiments, masks, subjects
from gapcast.study.dissertation import variants

FILLS = {one.name: one.function() for method in variants.FILL_CHANGES for one in variants.variants(method)}
FILLS |= {f"{name} among draws": fill for name, fill in variants.AMONG_DRAWS.items()}


@pytest.mark.slow
@pytest.mark.parametrize("step", [0.1, 0.3, 0.7])
@pytest.mark.parametrize("reading", FILLS)
def test_every_reading_of_wdc_and_of_its_rivals_fills_a_sine(reading, step):
    (sine,) = subjects.records({step: np.sin(step * np.arange(2000))}, 2000).values()
    errors = [experiments.fill_trial(sine, masks.scattered, 10, run, FILLS[reading], 0)["mse"] for run in range(20)]
    assert np.median(errors) < 0.01 * sine.values.var()
