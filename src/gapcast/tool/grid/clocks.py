"""Find the time zone whose clocks change when those of a record do."""

from collections.abc import Iterator
from zoneinfo import available_timezones

import numpy as np
import pandas as pd

from gapcast.tool.auto.sampling import thin

# Many zones share their rules. These are tried first, being the best known of each.
WELL_KNOWN = (
    "UTC Europe/Berlin Europe/London Europe/Athens America/New_York America/Chicago America/Denver "
    "America/Los_Angeles America/Anchorage America/Halifax Australia/Sydney Australia/Adelaide Pacific/Auckland"
)
MOST_CHECKED = 500  # times, besides those at a change


def _zones() -> Iterator[str]:
    yield from WELL_KNOWN.split()
    yield from sorted(name for name in available_timezones() if "/" in name)


def zone_with_offsets(instants: pd.DatetimeIndex, wall: pd.DatetimeIndex) -> str | None:
    """A zone whose clocks showed those times at those instants."""
    order = instants.argsort()
    instants, wall = instants[order], wall[order]
    offsets = wall - instants.tz_convert(None)
    changes = np.flatnonzero(offsets[1:] != offsets[:-1])
    rows = np.concatenate([changes, changes + 1, thin(np.arange(len(wall)), MOST_CHECKED)])
    instants, wall = instants[rows], wall[rows]
    return next((zone for zone in _zones() if (instants.tz_convert(zone).tz_localize(None) == wall).all()), None)


def zone_of_one_hour(instants: pd.DatetimeIndex) -> str | None:
    """A zone in which each instant starts a day, or else one in which all have the same time of day."""
    just_before = instants - pd.Timedelta(1, instants.unit)
    for zone in _zones():
        if (instants.tz_convert(zone).day != just_before.tz_convert(zone).day).all():
            return zone
    for zone in _zones():
        if len(times_of_day(instants.tz_convert(zone).tz_localize(None))) == 1:
            return zone
    return None


def times_of_day(wall: pd.DatetimeIndex) -> pd.TimedeltaIndex:
    return (wall - wall.normalize()).unique()
