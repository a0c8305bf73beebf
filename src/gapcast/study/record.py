"""A series as a trial receives it. It stands apart from the loaders, so that editing one recomputes no trial."""

from dataclasses import dataclass

from gapcast.arrays import Floats


@dataclass(frozen=True)
class Record:
    name: str
    title: str  # ends in "(stand-in)" where it is one, so that every table and figure says so
    unit: str
    step: str
    stand_in: bool
    values: Floats  # NaN where the record itself has a gap; for a network, steps by stations
    kind: str = ""  # in a panel, such as "river"
    period: int | None = None  # the steps in one season, if known; 1 if there is none
    horizon: int = 0  # of its forecasts; a competition's series comes with one, and ends in the official test
    origins: tuple[int, ...] = ()  # the first step of each forecast

    @property
    def squared_unit(self) -> str:
        if self.unit == "dimensionless":
            return self.unit
        return f"({self.unit})²" if " " in self.unit or "/" in self.unit else f"{self.unit}²"
