"""Tell the kind of quantity. A series is a level, unless another kind foretells held-out readings clearly better."""

import numpy as np

from gapcast.arrays import Floats
from gapcast.tool.auto.estimate import UNBOUNDED
from gapcast.tool.auto.glitches import without_glitches
from gapcast.tool.auto.quantities.amount import Amount
from gapcast.tool.auto.quantities.angle import Angle, evident_dial, likeliest_dial
from gapcast.tool.auto.quantities.classes import MOST_CODES, Classes, are_classes
from gapcast.tool.auto.quantities.counter import Counter
from gapcast.tool.auto.quantities.evidence import CLEAR_GAIN
from gapcast.tool.auto.quantities.level import GIVEN, Quantity
from gapcast.tool.auto.quantities.limits import Limits, find_limits, piles_up_at_zero
from gapcast.tool.auto.quantities.resets import could_be_counter, gain_as_counter

QUANTITIES = ("auto", "level", "amount", "counter", "angle", "class")
FREE, FLOORED = Limits(UNBOUNDED, ""), Limits((0.0, np.inf), "zero is a floor")


def check_quantity(name: str | None) -> str:
    if name is not None and name not in QUANTITIES:
        raise ValueError(f"unknown quantity {name!r}; choose from {', '.join(QUANTITIES)}")
    return name or "auto"


def recognise(
    y: Floats, name: str = "auto", *, limits: Limits | None = None, periods: tuple[float, ...] = ()
) -> Quantity:
    """`y` as the quantity of that name, or as the one that its readings show. Without `limits`, it has its own."""
    if np.isnan(y).all():
        return Quantity(y, limits or FREE, periods, "")
    return _guessed(y, limits, periods) if name == "auto" else _named(y, name, limits, periods)


def _named(y: Floats, name: str, limits: Limits | None, periods: tuple[float, ...]) -> Quantity:
    readings = y[~np.isnan(y)]
    if name == "angle":
        return Angle(y, limits or FREE, periods, GIVEN, evident_dial(y, periods) or likeliest_dial(readings))
    if name == "class":
        codes = np.unique(readings)
        if len(codes) > MOST_CODES:
            raise ValueError(f"the readings have {len(codes):,} values, and there may be at most {MOST_CODES} classes")
        return Classes(y, limits or FREE, periods, GIVEN, codes)
    trusted = without_glitches(y, periods)
    if name == "level":
        return Quantity(y, limits or find_limits(trusted), periods, GIVEN)
    kind = Counter if name == "counter" else Amount
    return kind(y, limits or (FLOORED if np.nanmin(trusted) >= 0 else FREE), periods, GIVEN)


def _guessed(y: Floats, limits: Limits | None, periods: tuple[float, ...]) -> Quantity:
    if dial := evident_dial(y, periods):
        sign = f"the readings pass from {dial.start + dial.turn:.3g} to {dial.start:.3g}"
        return Angle(y, limits or FREE, periods, sign, dial)

    trusted = without_glitches(y, periods)
    readings = trusted[~np.isnan(trusted)]
    if are_classes(readings):
        codes = np.unique(readings)
        return Classes(y, limits or FREE, periods, f"the readings keep to {len(codes)} codes, in spells", codes)

    if could_be_counter(y) and gain_as_counter(y) > CLEAR_GAIN:
        return Counter(y, limits or FLOORED, periods, "the readings hardly fall, except to start again")

    limits = limits or find_limits(trusted)
    if limits.pair[0] == 0 and piles_up_at_zero(readings):
        return Amount(y, limits, periods, "the readings pile up at zero")
    return Quantity(y, limits, periods, "")
