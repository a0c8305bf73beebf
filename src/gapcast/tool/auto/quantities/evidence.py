"""What it takes to believe a guess about a series. Every kind of quantity and every limit is held to this."""

import numpy as np

FEWEST_EVENTS = 3  # separate ones, such as crossings of a dial's seam or returns to a ceiling
CHANCE = 1e-3  # of so much evidence by luck
CLEAR_GAIN = -np.log(CHANCE)  # the same, as a gain in the logarithm of the held-out readings' probability
