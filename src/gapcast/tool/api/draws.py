"""One column's draws, made as they are read, so that a worker can be handed them and memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gapcast.arrays import Floats
from gapcast.gaps import hide
from gapcast.tool.api.summary import Column
from gapcast.tool.auto.fill.draws import Neighbour
from gapcast.tool.auto.fill.shared_noise import shared_noise
from gapcast.tool.auto.quantities.drawing import draw_quantity
from gapcast.tool.auto.quantities.estimating import fill_quantity


@dataclass(frozen=True)
class Draws:
    """What could have been does not depend on the method chosen, so the draws are always the default's."""

    column: Column
    neighbours: list[Column]
    count: int
    level: float
    seeds: tuple[int, int]
    refill_seed: int | None  # if another method made the column's fill
    noise: Floats | None = None  # if it is shared with other stations

    def __iter__(self) -> Iterator[Floats]:
        column = self.column
        if column.certain or not column.filled.any():
            yield from [column.estimate.values] * self.count
            return
        filled = column.filled
        for path in self._on_the_models_steps():
            yield np.where(filled, path if column.places is None else path[column.places], column.readings)

    def _on_the_models_steps(self) -> Iterator[Floats]:
        column = self.column.modelled or self.column
        quantity, estimate = column.quantity, column.estimate
        if self.refill_seed is not None:
            estimate = fill_quantity(quantity, level=self.level, seed=self.refill_seed)
        neighbours = [other.modelled or other for other in self.neighbours]
        others = [Neighbour(other.estimate.as_modelled.values, ~np.isnan(other.readings)) for other in neighbours]
        rng = np.random.default_rng(self.seeds)
        return draw_quantity(
            quantity, estimate, self.count, level=self.level, rng=rng, neighbours=others, noise=self.noise
        )


def drawn_jointly(draws: list[Draws], seed: int) -> list[Draws]:
    """The columns' draws, with the noise shared among the stations that were filled together."""
    neighbours = {other for each in draws for other in each.column.estimate.neighbours}
    stations = [place for place, each in enumerate(draws) if each.neighbours or place in neighbours]
    if not stations:
        return draws
    columns = [draws[place].column.modelled or draws[place].column for place in stations]
    filled = np.column_stack([column.estimate.as_modelled.values for column in columns])
    trusted = np.column_stack(
        [hide(column.quantity.to_model(), column.estimate.as_modelled.set_aside) for column in columns]
    )
    noises = shared_noise(filled, ~np.isnan(trusted), draws[0].count, np.random.default_rng((seed, len(draws))))
    by_place = dict(zip(stations, noises, strict=True))
    return [replace(each, noise=by_place.get(place)) for place, each in enumerate(draws)]
