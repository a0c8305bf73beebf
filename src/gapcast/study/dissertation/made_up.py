"""Made-up series for the map of when copying wins: each property can be set without touching the others."""

from collections.abc import Callable

import numpy as np

from gapcast.arrays import Floats

STRETCH = 250  # steps between two shifts of level, or two changes of regime
LEVEL_SPREAD = 2.0  # the standard deviation of a moving level, in those of the system
LORENZ_STEP, STEPS_PER_SAMPLE, TRANSIENT = 0.01, 10, 100

State = tuple[float, float, float]


def made_up(system: Floats, recurrence: float, change: str, noise: float, rng: np.random.Generator) -> Floats:
    """A chaotic system, in its standard deviations, with less recurrence, a non-stationarity and noise.

    recurrence: the share of the variance that is the system's own. The rest is its linear twin's.
    change: a key of CHANGES.
    noise: the standard deviation of the white noise that is added last.
    """
    # Each part has random numbers of its own, so that setting one leaves the others as they were.
    for_twin, for_change, for_noise = rng.spawn(3)
    own = _standardised(system)
    mixed = np.sqrt(recurrence) * own + np.sqrt(1 - recurrence) * linear_twin(own, for_twin)
    return CHANGES[change](mixed, for_change) + noise * for_noise.standard_normal(len(system))


def linear_twin(values: Floats, rng: np.random.Generator) -> Floats:
    """The same spectrum with random phases (Theiler and others 1992), whose best fill is a linear one."""
    spectrum = np.fft.rfft(values)
    # The mean, and the wave of two steps in a series of even length, have no phase.
    turning = slice(1, (len(values) + 1) // 2)
    spectrum[turning] *= np.exp(2j * np.pi * rng.random(len(spectrum[turning])))
    return np.fft.irfft(spectrum, len(values))


def lorenz(count: int) -> Floats:
    """x of Lorenz's (1963) equations every 0.1 time units, which is about as many samples a cycle as Mackey-Glass has.

    It is chaotic, but Python's own sums and products round alike on every processor, so it need not be stored.
    """
    state, samples = (1.0, 1.0, 1.0), []
    for _ in range(TRANSIENT + count):
        for _ in range(STEPS_PER_SAMPLE):
            state = _runge_kutta(state)
        samples.append(state[0])
    return np.array(samples[TRANSIENT:])


def _runge_kutta(state: State) -> State:
    k1 = _slopes(state)
    k2 = _slopes(_moved(state, k1, LORENZ_STEP / 2))
    k3 = _slopes(_moved(state, k2, LORENZ_STEP / 2))
    k4 = _slopes(_moved(state, k3, LORENZ_STEP))
    for slopes, weight in ((k1, 1), (k2, 2), (k3, 2), (k4, 1)):
        state = _moved(state, slopes, weight * LORENZ_STEP / 6)
    return state


def _slopes(state: State) -> State:
    x, y, z = state
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def _moved(state: State, slopes: State, time: float) -> State:
    return state[0] + time * slopes[0], state[1] + time * slopes[1], state[2] + time * slopes[2]


def _wandering_level(values: Floats, rng: np.random.Generator) -> Floats:
    return values + LEVEL_SPREAD * _standardised(np.cumsum(rng.standard_normal(len(values))))


def _shifts_of_level(values: Floats, rng: np.random.Generator) -> Floats:
    stretch = np.arange(len(values)) // STRETCH
    return values + rng.normal(0, LEVEL_SPREAD, stretch[-1] + 1)[stretch]


def _growing_amplitude(values: Floats, rng: np.random.Generator) -> Floats:
    return values * np.geomspace(0.5, 2, len(values))


def _alternating_regimes(values: Floats, rng: np.random.Generator) -> Floats:
    """The record switches between the quantity and its rate of change, which has other shapes and another spectrum."""
    stretch = np.arange(len(values)) // STRETCH
    rate_of_change = _standardised(np.diff(values, prepend=values[0]))
    return np.where(stretch % 2 == 0, values, rate_of_change)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()


STATIONARY = "Stationary"
CHANGES: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {
    STATIONARY: lambda values, rng: values,
    "Wandering level": _wandering_level,
    "Shifts of level": _shifts_of_level,
    "Growing amplitude": _growing_amplitude,
    "Alternating regimes": _alternating_regimes,
}
