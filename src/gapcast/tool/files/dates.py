"""From written dates and clocks to times. pandas parses each distinct date, in the format that its shape has."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from gapcast.arrays import Floats, Ints
from gapcast.tool.files import calendar
from gapcast.tool.files.calendar import Times
from gapcast.tool.files.date_order import ORDERS, choose_order, refuse_disorder, refuse_partial_swap
from gapcast.tool.files.time_forms import ZEROS, Form, form_of, tidy_dates
from gapcast.tool.files.words import quote
from gapcast.tool.files.zones import zone_offsets

BLOCK = 250_000
YEAR = re.compile(r"\d{4}")
END_OF_DAY = re.compile(r"(?<![\d:])24(?=:00)")  # which strptime refuses
LOOSE = "%d %m %"  # a format that starts so may have its parts in another order
PARTS = {"Y": "year", "y": "year", "G": "year", "m": "month", "d": "day", "j": "day of the year", "V": "week"}


@dataclass
class Stamps:
    times: Times  # as on the wall clock; NaT where a cell is no time
    form: str  # in words, for the user
    offsets: Floats | None = None  # minutes east of UTC


class Split(NamedTuple):
    """A column's cells, each as a date and a clock. A cell that is no time, or is coarser than most, has neither."""

    dates: pd.DataFrame  # the distinct ones: their tidy text and its format
    date_of_cell: Ints  # a row of `dates`
    seconds: Floats
    offsets: Floats
    usual: Form | None


def split_cells(cells: list[str]) -> Split:
    texts, by_shape = np.array([cell.strip() for cell in cells], dtype=object), _rows_by_shape(cells)
    forms = {shape: form for shape in by_shape if (form := form_of(shape))}
    grains: Counter[str] = Counter()
    for shape, form in forms.items():
        grains[form.grain] += len(by_shape[shape])
    zones = zone_offsets({form.zone for form in forms.values() if form.zone})
    forms = {shape: form for shape, form in forms.items() if form.grain == grains.most_common(1)[0][0]}

    dates, date_of_cell, (seconds, offsets) = [("", "")], np.zeros(len(cells), int), np.full((2, len(cells)), np.nan)
    for shape, form in forms.items():
        for rows in np.array_split(by_shape[shape], 1 + len(by_shape[shape]) // BLOCK):
            (start, stop), end = form.clock, form.end
            codes, distinct = _distinct([f"{text[:start]} {text[stop:end]}" for text in texts[rows]])
            date_of_cell[rows] = len(dates) + codes
            dates += [(date, form.date_format) for date in tidy_dates(distinct)]
            codes, distinct = _distinct([text[start:stop] for text in texts[rows]])
            seconds[rows], offsets[rows] = (part[codes] for part in _read_clocks(distinct, form, zones))
    usual = forms[max(forms, key=lambda shape: len(by_shape[shape]))] if forms else None
    return Split(pd.DataFrame(dates, columns=["text", "format"], dtype=object), date_of_cell, seconds, offsets, usual)


def _distinct(texts: list[str]) -> tuple[Ints, list[str]]:
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    return codes, distinct.tolist()


def _rows_by_shape(cells: list[str]) -> dict[str, Ints]:
    shapes: dict[str, int] = {}
    codes = np.empty(len(cells), dtype=np.int32)
    for start in range(0, len(cells), BLOCK):
        local, distinct = _distinct("\0".join(cells[start : start + BLOCK]).translate(ZEROS).split("\0"))
        codes[start : start + BLOCK] = np.array([shapes.setdefault(s.strip(), len(shapes)) for s in distinct])[local]
    return dict(
        zip(shapes, np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]), strict=False)
    )


def _read_clocks(clocks: list[str], form: Form, zones: dict[str, float]) -> tuple[Floats, Floats]:
    """Seconds since midnight and minutes east of UTC. strptime would refuse 24:00, 13:00 PM and 0:30 AM."""

    def number(field: str, before: str = "") -> Floats:
        start, stop = (place - form.clock[0] for place in form.fields.get(field, (0, 0)))
        return (
            np.array([before + clock[start:stop] for clock in clocks], float) if stop > start else np.zeros(len(clocks))
        )

    hour = number("hour")
    if form.half:
        hour = np.where(hour <= 12, hour % 12 + 12 * (form.half == "p"), hour if form.half == "p" else np.nan)
    seconds = calendar.clock_seconds(hour, number("minute"), number("second") + number("fraction", "0."))
    if "zone_hour" not in form.fields:
        return seconds, np.full(len(clocks), zones.get(form.zone, np.nan))
    return seconds, (number("zone_hour") * 60 + number("zone_minute")) * (-1 if form.west else 1)


def read_dates(cells: list[str], *, date_format: str | None = None) -> Stamps:
    # A format such as %d/%m/%Y settles only the order, so that it also serves cells that carry a clock.
    order = re.search(r"%-?([dmyY])\W+%-?([dm])\W+%-?([dyY])", date_format or "")
    given = "".join(order.groups()).lower() if order else None
    if date_format and given not in ORDERS:
        return _read_with_format(cells, date_format)
    dates, date_of_cell, seconds, offsets, usual = split_cells(cells)
    if usual is None or usual.grain == "clock":
        none = np.full(len(cells), np.datetime64("NaT", "us"))
        return _read_with_format(cells, date_format) if date_format else Stamps(none, "")
    years = np.array([year[0] if (year := YEAR.search(text)) else "nan" for text in dates["text"].tolist()], float)
    if usual.date_format == "%Y %m" and _are_seasons(years, dates["text"]):
        return Stamps(calendar.calendar_dates(years, 1, 1)[date_of_cell], "seasons, each at its first year")
    if buddhist := calendar.is_buddhist(years[date_of_cell]):  # before parsing, since the leap years differ
        dates["text"] = dates["text"].str.replace(YEAR, _common_era, regex=True)

    def in_order(order: str) -> Times:
        return calendar.add_seconds(_parse(dates, order)[date_of_cell], seconds)

    loose, named, short = (
        dates["format"][1:].drop_duplicates().str.startswith(LOOSE),
        "N" in usual.date_format,
        np.isnan(years).all(),
    )
    form = "-".join(PARTS[letter] for letter in usual.date_format if letter in PARTS)
    if loose.any():
        orders = ["dmy", "mdy"] if dates["format"].eq(f"{LOOSE}Y").any() else list(ORDERS)
        chosen, times = choose_order({order: in_order(order) for order in ([given] if given else orders)}, cells)
        form = ORDERS[chosen]
    else:
        times = in_order("dmy")
    if loose.any() and not loose.all():
        refuse_disorder(times, cells, "the dates are written in two ways, and day and month may have been swapped")
    elif named and short and usual.grain == "month":
        refuse_disorder(times, cells, "these may be months and days without a year")
    elif usual.grain == "day" and not named:
        refuse_partial_swap(times, cells)
    form = "dates with month names" if named else form.replace("month", "quarter") if usual.grain == "quarter" else form
    remarks = {"Buddhist era": buddhist, "two-digit years": short, "12-hour clock": usual.half}
    form = ", ".join([form, *(remark for remark, holds in remarks.items() if holds)])
    return Stamps(times, form, None if np.isnan(offsets).all() else offsets)


def _are_seasons(years: Floats, texts: pd.Series) -> bool:
    """2010/11, 2011/12 and so on."""
    following = texts.str.extract(r" (\d+)")[0].to_numpy(float)
    return bool(np.nanmax(np.abs((years + 1) % 100 - following)) == 0 and np.nanmax(years) > np.nanmin(years))


def _common_era(year: re.Match[str]) -> str:
    return f"{int(year[0]) - calendar.BUDDHIST_ERA:04}"


def _parse(dates: pd.DataFrame, order: str) -> Times:
    """Each distinct date, with the loose ones taken in that order; NaT where there is no such date."""
    year, month, day = np.full((3, len(dates)), np.nan)
    for form, rows in dates[1:].groupby("format"):
        if str(form).startswith(LOOSE):
            form = " ".join(f"%{part}" for part in order).replace("y", str(form)[-1])
        parsed = pd.to_datetime(rows["text"], format=form, errors="coerce").dt
        year[rows.index] = parsed.year % 100 if "%y" in str(form) else parsed.year
        month[rows.index] = 3 * parsed.month - 2 if "Q" in str(form) else parsed.month
        day[rows.index] = parsed.day
    return calendar.calendar_dates(calendar.full_years(year), month, day)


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
    midnights = [END_OF_DAY.sub("00", cell) if "24:00" in cell else cell for cell in cells]
    times = pd.to_datetime(midnights, format=date_format, errors="coerce", utc=zoned).tz_localize(None)
    days_on = np.fromiter(map(str.__ne__, cells, midnights), int).astype("m8[D]")
    return Stamps(times.as_unit("us").to_numpy() + days_on, date_format, np.zeros(len(cells)) if zoned else None)
