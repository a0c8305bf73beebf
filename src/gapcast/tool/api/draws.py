"""One column's draws, made as they are read, so that a worker can be handed them and memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gapcast.arrays import Floats
from gapcast.tool.api.summary import Column
from gapcast.tool.auto.fill.draws import Neighbour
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
        return draw_quantity(quantity, estimate, self.count, level=self.level, rng=rng, neighbours=others)
