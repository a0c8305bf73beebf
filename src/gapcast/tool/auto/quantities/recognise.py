"""Tell the kind of quantity from the readings, where it is evident."""

import numpy as np

from gapcast.arrays import Floats
from gapcast.tool.auto.estimate import UNBOUNDED
from gapcast.tool.auto.glitches import without_glitches
from gapcast.tool.auto.quantities.amount import Amount
from gapcast.tool.auto.quantities.angle import Angle, evident_dial, likeliest_dial
from gapcast.tool.auto.quantities.classes import COMMON, MOST_CODES, Classes, are_classes
from gapcast.tool.auto.quantities.counter import Counter, is_counter
from gapcast.tool.auto.quantities.level import Quantity
from gapcast.tool.auto.quantities.limits import Limits, find_limits, piles_up_at_zero

QUANTITIES = ("auto", "level", "amount", "counter", "angle", "class")


def check_quantity(name: str | None) -> str:
    if name is not None and name not in QUANTITIES:
        raise ValueError(f"unknown quantity {name!r}; choose from {', '.join(QUANTITIES)}")
    return name or "auto"


def recognise(
    y: Floats, name: str = "auto", *, limits: Limits | None = None, periods: tuple[float, ...] = ()
) -> Quantity:
    """`y` as the quantity of that name, or as the one that its readings show. Without `limits`, it has its own."""
    readings, auto, free = y[~np.isnan(y)], name == "auto", limits or Limits(UNBOUNDED, "")
    if not len(readings):
        return Quantity(y, free, periods, "")

    def sign(words: str) -> str:
        return words if auto else "as given"

    dial = evident_dial(readings) if name in ("auto", "angle") else None
    if dial or name == "angle":
        dial = dial or likeliest_dial(readings)
        passing = f"the readings pass from {dial.start + dial.turn:.3g} to {dial.start:.3g}"
        return Angle(y, free, periods, f"{sign(passing)}; an interval runs clockwise from lower to upper", dial)
    trusted = without_glitches(y, periods)
    wild, counts = np.unique(y[np.isnan(trusted) & ~np.isnan(y)], return_counts=True)
    coded = readings[~np.isin(readings, wild[counts < COMMON])]
    if name == "class" or (auto and are_classes(coded)):
        codes = np.unique(coded)
        if len(codes) > MOST_CODES:
            raise ValueError(f"the readings have {len(codes):,} values, and there may be at most {MOST_CODES} classes")
        return Classes(y, free, periods, sign(f"the readings keep to {len(codes)} codes"), codes)

    floored = Limits((0.0, np.inf), "zero is a floor") if np.nanmin(trusted) >= 0 else free
    if name == "counter" or (auto and is_counter(trusted)):
        return Counter(y, limits or floored, periods, sign("the readings never fall, except to start again"))
    limits = limits or (floored if name == "amount" else find_limits(trusted))
    if name == "amount" or (auto and limits.pair[0] == 0 and piles_up_at_zero(trusted[~np.isnan(trusted)])):
        return Amount(y, limits, periods, sign("the readings pile up at zero"))
    return Quantity(y, limits, periods, sign(""))
