"""A simulated road network, after the example of Kuhi, Korbe Kaare and Koppel (2015). Every number in it is ours."""

import numpy as np

from gapcast.arrays import Floats, Seed

# Each indicator's usual value, its change for a millimetre of rutting, and the deviation of its own noise.
INDICATORS = {"rutting": (12.0, 1.0, 1.0), "comfort": (70.0, -2.0, 3.0), "safety": (80.0, -1.5, 3.0)}
OWN_PAST, SIMILAR_PAST = 0.8, 0.15
BURN_IN = 200


def road_graph(pairs: int = 2) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The states and readings of `DynamicBayesianNetwork`. Sections 1 and 2 are similar, as are 3 and 4, and so on."""
    sections = [f"section {number + 1}" for number in range(2 * pairs)]
    states = {section: [section, sections[number ^ 1]] for number, section in enumerate(sections)}
    return states, {f"{indicator}, {section}": [section] for section in sections for indicator in INDICATORS}


def simulate_roads(steps: int, *, pairs: int = 2, seed: Seed = 0) -> Floats:
    """Complete readings, one column for each reading of `road_graph`."""
    rng = np.random.default_rng(seed)
    similar = np.arange(2 * pairs) ^ 1
    rutting = rng.normal(size=(BURN_IN + steps, 2 * pairs))
    for t in range(1, len(rutting)):
        rutting[t] += OWN_PAST * rutting[t - 1] + SIMILAR_PAST * rutting[t - 1, similar]
    usual, slope, noise = np.array(list(INDICATORS.values())).T
    return rng.normal(usual + slope * rutting[BURN_IN:, :, None], noise).reshape(steps, -1)
