import numpy as np
import pytest

from gapcast.imputers.linear import linear
from gapcast.imputers.wdc import wdc
from gapcast.study import masks
from gapcast.study.dissertation import variants

SINE = np.sin(np.arange(1000) * 2 * np.pi / 50)
GAPPY = masks.scattered(SINE, 10, np.random.default_rng(1))


@pytest.mark.parametrize("variant", variants.variants("wdc"), ids=lambda variant: variant.name)
def test_no_reading_of_wdc_that_decides_an_outcome_fails_on_a_pure_sine(variant):
    ratio = np.mean((wdc(GAPPY, **variant.options) - SINE) ** 2) / np.mean((linear(GAPPY) - SINE) ** 2)
    if variant.options.get("start") == "random-counted":
        assert ratio > 1
        assert variant.columns["departs"]
    else:
        assert ratio < 0.05
