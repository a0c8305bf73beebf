"""Networks that each learn from their own fill of one gappy history, and their weighted combination."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from gapcast.arrays import Floats, Ints, Seed
from gapcast.imputers.em import em, em_random
from gapcast.imputers.regem import regem, regem_random
from gapcast.imputers.smoothing_spline import smoothing_spline
from gapcast.networks.training import LAGS, Network, Trainer, inputs

# In the order of the dissertation's Figure 3.2.
FIVE_FILLS = {
    "smoothing-spline": smoothing_spline,
    "em-random": em_random,
    "regem-random": regem_random,
    "em": em,
    "regem": regem,
}
TRAINING_SHARE = 0.75
# Standard deviations to the networks' unit. The first leaves tanh its bend; under the last a network is almost linear,
# and copes with values beyond its training range.
UNITS = (2, 6, 16)
FEWEST_TARGETS, FEWEST_ORIGINS = 10, 3
FEWEST_READINGS = 4 * LAGS


@dataclass(frozen=True)
class Members:
    """Trained networks, with the standardised fill that each reads."""

    networks: list[Network]
    fills: Floats
    centre: float
    scale: float
    unit: float  # the scale, in standard deviations of the readings
    history: Floats
    validation_times: Ints  # the readings of the validation part: filled values are never scored

    @property
    def validation_targets(self) -> Floats:
        return self.history[self.validation_times]

    @property
    def validation_forecasts(self) -> Floats:
        """One-step forecasts of the validation targets, a column per member."""
        return self.one_step(self.windows_before(self.validation_times))

    @property
    def errors(self) -> Floats:
        return self.validation_targets[:, None] - self.validation_forecasts

    def predict(self, continuation: Floats) -> Floats:
        """One-step forecasts of complete values that follow the history, a column per member."""
        later = (continuation - self.centre) / self.scale
        continued = [np.concatenate([fill[-LAGS:], later]) for fill in self.fills]
        return self.one_step(np.array([inputs(z) for z in continued]))

    def windows_before(self, times: Ints) -> Floats:
        return self.fills[:, times[:, None] + np.arange(-LAGS, 0)]

    def one_step(self, windows: Floats) -> Floats:
        outputs = [network(rows) for network, rows in zip(self.networks, windows, strict=True)]
        return self.centre + self.scale * np.column_stack(outputs)


def train_members(
    history: Floats, fills: Sequence[Floats], train: Trainer, *, seed: Seed = 0, units: Sequence[float] = UNITS
) -> Members:
    """Train one network on the first three quarters of each fill, stopping on the readings of the last quarter.

    A pilot network, which is not kept, chooses one of the `units` for all of them by its validation error.
    A member's random start depends on its place alone, so adding a member leaves the others as they are.
    """
    seen = np.flatnonzero(~np.isnan(history))
    if len(seen) < FEWEST_READINGS:
        raise ValueError(f"the networks need at least {FEWEST_READINGS} readings, and the series has {len(seen)}")
    split = int(np.clip(TRAINING_SHARE * len(history), seen[2 * LAGS], seen[-FEWEST_TARGETS]))
    times = seen[seen >= split]
    centre = float(np.nanmean(history[:split]))
    scale = float(np.nanstd(history[:split]))
    # After a constant training part only the later readings show the scale. With none, forecasts are that constant.
    scale = scale or float(np.nanstd(history)) or 1e-100

    def trained(z: Floats, rng: np.random.Generator) -> tuple[Network, float]:
        windows = inputs(z)[times - LAGS]
        targets = z[times]

        def error(network: Network) -> float:
            return float(np.mean((network(windows) - targets) ** 2))

        network = train(z[:split], error, rng)
        return network, error(network)

    pilot, *starts = np.random.default_rng(seed).spawn(1 + len(fills))

    def pilot_error(unit: float) -> float:
        _, error = trained((fills[0] - centre) / (unit * scale), pilot)
        return unit**2 * error

    unit = min(units, key=pilot_error) if len(units) > 1 else units[0]
    scale *= unit
    standardised = (np.array(fills) - centre) / scale
    networks = [trained(z, start)[0] for z, start in zip(standardised, starts, strict=True)]
    return Members(networks, standardised, centre, scale, unit, history=history, validation_times=times)


@dataclass(frozen=True)
class Ensemble:
    members: Members
    weights: Floats

    def extrapolate(self, horizon: int) -> Floats:
        """The steps after the history, each forecast being fed back as the next input."""
        return self._paths(np.array([len(self.members.history)]), horizon)[0]

    def validation_errors(self, horizon: int, *, most_origins: int = 500) -> Floats:
        """Truth minus forecast, by origin in the validation part and step ahead; NaN where there is no reading."""
        times = self.members.validation_times
        # A gap just before an origin was filled with the help of what is to be forecast.
        times = times[~np.isnan(self.members.history[times - 1])]
        if len(times) < FEWEST_ORIGINS:
            raise ValueError("the last quarter of the series has too few consecutive readings to test a forecast on")
        origins = times[:: ceil(len(times) / most_origins)]
        truth = np.pad(self.members.history, (0, horizon), constant_values=np.nan)
        return truth[origins[:, None] + np.arange(horizon)] - self._paths(origins, horizon)

    def _paths(self, origins: Ints, horizon: int) -> Floats:
        windows = self.members.windows_before(origins)
        paths = np.empty((len(origins), horizon))
        for step in range(horizon):
            paths[:, step] = self.members.one_step(windows) @ self.weights
            windows = np.roll(windows, -1, axis=2)
            windows[:, :, -1] = (paths[:, step] - self.members.centre) / self.members.scale
        return paths
