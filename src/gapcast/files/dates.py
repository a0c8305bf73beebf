"""From written dates and clocks to times, with the order of day and month decided from the whole column."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gapcast.arrays import Floats
from gapcast.files.shapes import ZEROS, Shape, parse_shape
from gapcast.files.words import quote
from gapcast.files.zones import zone_offsets

Times = NDArray[np.datetime64]

BLOCK = 250_000
BUDDHIST_ERA = 543
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass
class Stamps:
    times: Times  # as on the wall clock; NaT where a cell is no time
    form: str  # in words, for the user
    offsets: Floats | None = None  # minutes east of UTC


def calendar_dates(year: Floats, month: Floats | int, day: Floats | int) -> Times:
    """NaT where there is no such date. Years that all lie past 2400 count from the Buddhist era."""
    if np.any(year > 0) and np.median(year[year > 0]) > 2400:
        year = year - BUDDHIST_ERA
    valid = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    valid &= (year + month + day) % 1 == 0
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("M8[M]")
    dates = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype("m8[D]")
    return np.where(valid & (dates.astype("M8[M]") == months), dates, np.datetime64("NaT")).astype("M8[us]")


def ordinal_dates(year: Floats, yday: Floats) -> Times:
    first = calendar_dates(year, 1, 1)
    dates = add_seconds(first, np.round((yday - 1) * 1440) * 60)
    return np.where(dates.astype("M8[Y]") == first.astype("M8[Y]"), dates, np.datetime64("NaT"))


def week_dates(year: Floats, week: Floats) -> Times:
    """The Monday of each ISO week."""
    fourth = calendar_dates(year, 1, 4)
    weekday = (fourth.astype("M8[D]").astype(np.int64) + 3) % 7
    return add_seconds(fourth, np.where((week >= 1) & (week <= 53), (week - 1) * 7 - weekday, np.nan) * 86400)


def add_seconds(times: Times, seconds: Floats) -> Times:
    known = np.abs(seconds) < 1e12
    shift = np.round(np.where(known, seconds, 0) * 1e6).astype("m8[us]")
    return np.where(known, times + shift, np.datetime64("NaT"))


def clock_seconds(hour: Floats, minute: Floats, second: Floats) -> Floats:
    """Seconds since midnight, up to 24:00; NaN for a time that no clock shows."""
    seconds = hour * 3600 + minute * 60 + second
    return np.where((hour >= 0) & (minute < 60) & (second < 61) & (seconds <= 86400), seconds, np.nan)


def full_years(year: Floats) -> Floats:
    """Two-digit years as the shortest run that holds them all and ends at most ten years from now."""
    short = np.unique(year[year < 100])
    if len(short) == 0:
        return year
    last = short[np.diff(short, append=short[0] + 100).argmax()]
    end = last + (pd.Timestamp.now().year + 10 - last) // 100 * 100
    return np.where(year < 100, end - (last - year) % 100, year)


def read_fields(cells: list[str]) -> tuple[dict[str, Floats], Shape | None]:
    """The numbers in each cell, NaN where it is no time or is coarser than most, and the commonest shape."""
    shapes: dict[str, int] = {}
    codes = np.empty(len(cells), dtype=np.int32)
    for start in range(0, len(cells), BLOCK):
        block = "\0".join(cells[start : start + BLOCK]).translate(ZEROS).split("\0")
        local, distinct = pd.factorize(np.array(block, dtype=object))
        codes[start : start + BLOCK] = np.array([shapes.setdefault(shape, len(shapes)) for shape in distinct])[local]
    counts = np.bincount(codes)
    parsed = [parse_shape(shape.strip()) for shape in shapes]
    grains: Counter[str] = Counter()
    for shape, count in zip(parsed, counts, strict=True):
        grains[shape.grain if shape else ""] += count * bool(shape)
    grain = grains.most_common(1)[0][0]
    zones = zone_offsets({shape.zone for shape in parsed if shape and shape.zone})

    fields = {name: np.full(len(cells), np.nan) for name in ("year", "month", "day", "loose", "seconds", "offset")}
    texts = np.array(cells, dtype=object)
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(counts)[:-1])
    for text, shape, group in zip(shapes, parsed, groups, strict=True):
        if shape and shape.grain == grain:
            for rows in np.array_split(group, 1 + len(group) // BLOCK):
                letters = np.frombuffer("".join(texts[rows]).encode("ascii", "replace"), dtype=np.uint8)
                letters = letters.reshape(len(rows), -1)[:, len(text) - len(text.lstrip()) :]
                for name, values in _cut(letters, shape, zones).items():
                    fields[name][rows] = values
    usual = [parsed[i] for i in np.argsort(-counts, kind="stable")]
    return fields, next((shape for shape in usual if shape and shape.grain == grain), None)


def _cut(letters: NDArray[np.uint8], shape: Shape, zones: dict[str, float]) -> dict[str, Floats]:
    def number(name: str, default: int = 0) -> Floats:
        start, stop = shape.spans.get(name, (0, 0))
        powers = 10.0 ** np.arange(stop - start)[::-1]
        return (letters[:, start:stop] - ord("0")) @ powers + (0 if stop else default)

    hour = number("hour")
    if shape.half:
        hour = np.where(hour <= 12, hour % 12 + 12 * (shape.half == "p"), hour if shape.half == "p" else np.nan)
    start, stop = shape.spans.get("fraction", (0, 0))
    offset = (number("zone_hour") * 60 + number("zone_minute")) * (-1 if shape.west else 1)
    return {
        "year": number("year"),
        "month": number("quarter") * 3 - 2 if shape.grain == "quarter" else number("month", shape.month or 1),
        "day": number(shape.grain if shape.grain in ("yday", "week") else "day", 1),
        "loose": np.full(len(letters), shape.loose),
        "seconds": clock_seconds(hour, number("minute"), number("second") + number("fraction") / 10 ** (stop - start)),
        "offset": offset if "zone_hour" in shape.spans else np.full(len(letters), zones.get(shape.zone, np.nan)),
    }


def read_dates(cells: list[str], *, date_format: str | None = None) -> Stamps:
    # A format such as %d/%m/%Y settles only the order, so that it also serves cells that carry a clock.
    order = re.search(r"%-?([dmyY])\W+%-?([dm])\W+%-?([dyY])", date_format or "")
    given = "".join(order.groups()).lower() if order else None
    if date_format and given not in ORDERS:
        return _read_with_format(cells, date_format)
    fields, usual = read_fields(cells)
    if usual is None or usual.grain == "clock":
        none = np.full(len(cells), np.datetime64("NaT", "us"))
        return _read_with_format(cells, date_format) if date_format else Stamps(none, "")
    year, month, day = fields["year"], fields["month"], fields["day"]
    loose = fields["loose"] == 1
    if (
        usual.grain == "month"
        and np.nanmax(np.abs((year + 1) % 100 - month)) == 0
        and np.nanmax(year) > np.nanmin(year)
    ):
        return Stamps(calendar_dates(year, 1, 1), "seasons, each at its first year")  # 2010/11, 2011/12

    def in_order(order: str) -> Times:
        swap, turn = loose & (order == "mdy"), loose & (order == "ymd")
        years = full_years(np.where(turn, day, year))
        dates = calendar_dates(years, np.where(swap, day, month), np.where(swap, month, np.where(turn, year, day)))
        return add_seconds(dates, fields["seconds"])

    parts = [part for part in ("year", "quarter", "month", "week", "yday", "day") if part in usual.spans]
    form = "-".join(sorted(parts, key=usual.spans.__getitem__)).replace("yday", "day of the year")
    if usual.grain in ("yday", "week"):
        times = add_seconds((ordinal_dates if usual.grain == "yday" else week_dates)(year, day), fields["seconds"])
    elif loose.any():
        orders = [given] if given else ["dmy", "mdy"] + ["ymd"] * bool((year[loose] < 100).all())
        chosen, times = _choose_order({order: in_order(order) for order in orders}, cells)
        form = ORDERS[chosen]
    else:
        times = in_order("")
    if loose.any() and (fields["loose"] == 0).any():
        _refuse_disorder(times, cells, "the dates are written in two ways, and day and month may have been swapped")
    elif usual.month and usual.grain == "month" and np.nanmax(year) < 100:
        _refuse_disorder(times, cells, "these may be months and days without a year")
    elif usual.grain == "day" and not usual.month:
        _refuse_partial_swap(times, cells)
    form = ("dates with month names" if usual.month else form) + ", Buddhist era" * bool(np.nanmedian(year) > 2400)
    form += ", two-digit years" * bool(np.nanmax(year) < 100) + ", 12-hour clock" * bool(usual.half)
    return Stamps(times, form, None if np.isnan(fields["offset"]).all() else fields["offset"])


def _read_with_format(cells: list[str], date_format: str) -> Stamps:
    if not re.search("%[yYGcx]", date_format):
        raise ValueError(f"the date format {quote(date_format)} has no year; write it like %d/%m/%Y")
    if repeated := re.search(r"(%[a-zA-Z]).*\1", date_format):
        raise ValueError(f"the date format {quote(date_format)} has {repeated[1]} twice; months are %m and minutes %M")
    zoned = "%z" in date_format.lower()
    cells = [cell.strip() for cell in cells]
    if re.fullmatch("(%[yYmdHMS])+", date_format):  # saved as a number, 01022021 has lost its first zero
        width = len(date_format) + 2 * date_format.count("Y")
        cells = [cell.zfill(width) if len(cell) == width - 1 else cell for cell in cells]
    times = pd.to_datetime(cells, format=date_format, errors="coerce", utc=zoned)
    return Stamps(
        times.tz_localize(None).as_unit("us").to_numpy(), date_format, np.zeros(len(cells)) if zoned else None
    )


def _choose_order(readings: dict[str, Times], cells: list[str]) -> tuple[str, Times]:
    """The order in which the dates exist and, if they exist in several, the only one that makes a compact series."""
    faults = {order: int(np.isnat(times).sum()) for order, times in readings.items()}
    # A few impossible dates may be typing errors, which must not hand the column to another order.
    orders = [order for order in readings if faults[order] <= min(faults.values()) + max(1, len(cells) // 50)]
    if len(orders) > 1:
        density = {order: _density(readings[order]) for order in orders}
        if (best := max(density.values())) >= 0.5:
            orders = [order for order in orders if density[order] > best / 4]
            if len(cells) >= 20:
                orders = [order for order in orders if density[order] == best and not _turns(readings[order])] or orders
    orders = [order for order in orders if faults[order] == min(faults[other] for other in orders)]
    first = readings[orders[0]]
    for other in orders[1:]:
        differ = np.flatnonzero((first != readings[other]) & ~np.isnat(first) & ~np.isnat(readings[other]))
        if len(differ):
            cell = cells[differ[0]].strip()
            mark = re.findall(r"\d([-/. ])", cell + " ")[0]
            year = "%Y" if re.search(r"\d{4}", cell) else "%y"
            formats = [mark.join(year if part == "y" else f"%{part}" for part in order) for order in orders]
            raise ValueError(
                f"the date {quote(cell)} may be {' or '.join(ORDERS[order] for order in orders)}, and no other row "
                f"settles it; give {' or '.join(f'--date-format {form!r}' for form in formats)}"
            )
    return orders[0], first


def _density(times: Times) -> float:
    """The share of the steps between the first time and the last that are present."""
    times = np.unique(times[~np.isnat(times)])
    if len(times) < 2:
        return 0.0
    months = times.astype("M8[M]")
    steps = np.diff(months if np.ptp(times - months) == np.timedelta64(0) else times).astype(np.float64)
    return float(np.quantile(steps, 0.25, method="lower") / steps.mean())


def _turns(times: Times) -> int:
    """How many rows go against the direction of the rest."""
    steps = np.diff(times[~np.isnat(times)]).astype(np.int64)
    return int(min((steps < 0).sum(), (steps > 0).sum()))


def _refuse_partial_swap(times: Times, cells: list[str]) -> None:
    """A spreadsheet set for another country swaps day and month where it can, which is up to the 12th."""
    if not (turns := _turns(times)):
        return
    index = pd.DatetimeIndex(times)
    year, month, day = (part.to_numpy(dtype=float) for part in (index.year, index.month, index.day))
    swapped = np.where(day <= 12, calendar_dates(year, day, month) + (times - times.astype("M8[D]")), times)
    if (day > 12).any() and _turns(swapped) < turns / 4 and _density(swapped) >= max(0.5, 0.9 * _density(times)):
        _refuse_disorder(times, cells, "day and month seem to be swapped in the dates up to the 12th of each month")


def _refuse_disorder(times: Times, cells: list[str], cause: str) -> None:
    known = np.flatnonzero(~np.isnat(times))
    steps = np.sign(np.diff(times[known]).astype(np.int64))
    against = known[1:][steps == (-1 if steps.sum() >= 0 else 1)]
    if len(against):
        raise ValueError(f"{quote(cells[against[0]])} is out of order: {cause}; write all dates like 2021-01-31")
