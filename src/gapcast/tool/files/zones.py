"""Offsets from UTC and time zones."""

import re
from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.tool.files.words import quote
from gapcast.tool.grid.clocks import times_of_day, zone_with_offsets

HOURS_EAST = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT", -4: "AST EDT", -3.5: "NST",
    -3: "ADT", -2.5: "NDT", 0: "Z UTC GMT WET", 1: "CET MEZ BST WEST", 2: "CEST MESZ EET SAST", 3: "EEST", 7: "ICT",
    8: "AWST HKT SGT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
MINUTES_EAST = {name: 60.0 * hours for hours, names in HOURS_EAST.items() for name in names.split()}
SEVERAL_MEANINGS = {"AST", "BST", "CST", "PST"}  # known only beside their summer or winter partner
OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+]?)(\d\d?)(?::?(\d\d))?")


def zone_offsets(labels: set[str]) -> dict[str, float]:
    """Minutes east of UTC for each label. A single label of unclear meaning needs none: the clock is steady."""
    offsets = {}
    for label in labels:
        name = label.strip().upper()
        if written := OFFSET.fullmatch(name):
            offsets[label] = (-1.0 if written[1] == "-" else 1.0) * (int(written[2]) * 60 + int(written[3] or 0))
        elif name in MINUTES_EAST and (len(labels) > 1 or name not in SEVERAL_MEANINGS):
            offsets[label] = MINUTES_EAST[name]
        elif len(labels) > 1:
            raise ValueError(f"the times are in several zones, and {quote(label)} is not known; write it like +02:00")
    return offsets


def with_offsets(times: pd.DatetimeIndex, offsets: Floats) -> pd.DatetimeIndex:
    """The instants in a zone whose clocks change as the offsets do, or else at one offset, the standard time's."""
    standard = offsets.min()
    changing = standard < offsets.max()
    if changing and len(times_of_day(times)) == 1:
        return times  # daily readings by the wall clock are a day apart, even when it has 23 hours
    steady = times - ((offsets - standard) * 60).astype(np.int64).astype("m8[s]")
    instants = steady.tz_localize(timezone(timedelta(minutes=standard)))
    zone = zone_with_offsets(instants, times) if changing else None
    return instants.tz_convert(zone) if zone else instants


def in_zone(times: pd.DatetimeIndex, name: str) -> pd.DatetimeIndex:
    """Wall-clock times in a named zone, NaT where the clocks skipped. A repeated hour is read in the file's order."""
    try:
        zone = ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"there is no time zone {quote(name)}; name one like Europe/Berlin") from None
    if times.tz is not None:
        return times.tz_convert(zone)
    direction = -1 if times[0] > times[-1] else 1
    times = times[::direction]
    # Winter time starts at the first row that is no later than one before it.
    latest = pd.Series(times).groupby(times.normalize()).cummax().shift()
    skipped = "shift_forward" if (times == times.normalize()).all() else "NaT"  # a date exists without its midnight
    return times.tz_localize(zone, ambiguous=~(times <= latest.to_numpy()), nonexistent=skipped)[::direction]
