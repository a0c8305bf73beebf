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
    texts = np.array([cell.strip() for cell in cells], dtype=object)
    by_shape = _rows_by_shape(cells)
    forms = {shape: form for shape in by_shape if (form := form_of(shape))}
    zones = zone_offsets({form.zone for form in forms.values() if form.zone})
    forms = _of_usual_grain(forms, by_shape)

    dates = [("", "")]  # the first stands for no date
    date_of_cell = np.zeros(len(cells), int)
    seconds, offsets = np.full((2, len(cells)), np.nan)
    for shape, form in forms.items():
        start, stop = form.clock
        for rows in np.array_split(by_shape[shape], 1 + len(by_shape[shape]) // BLOCK):
            codes, distinct = _distinct([f"{text[:start]} {text[stop : form.end]}" for text in texts[rows]])
            date_of_cell[rows] = len(dates) + codes
            dates += [(date, form.date_format) for date in tidy_dates(distinct)]

            codes, distinct = _distinct([text[start:stop] for text in texts[rows]])
            clock_seconds, clock_offsets = _read_clocks(distinct, form, zones)
            seconds[rows] = clock_seconds[codes]
            offsets[rows] = clock_offsets[codes]
    usual = forms[max(forms, key=lambda shape: len(by_shape[shape]))] if forms else None
    return Split(pd.DataFrame(dates, columns=["text", "format"], dtype=object), date_of_cell, seconds, offsets, usual)


def _of_usual_grain(forms: dict[str, Form], by_shape: dict[str, Ints]) -> dict[str, Form]:
    """Among days, a cell that names only a month or a year is no time."""
    cells_by_grain: Counter[str] = Counter()
    for shape, form in forms.items():
        cells_by_grain[form.grain] += len(by_shape[shape])
    usual = max(cells_by_grain, key=cells_by_grain.__getitem__, default="")
    return {shape: form for shape, form in forms.items() if form.grain == usual}


def _distinct(texts: list[str]) -> tuple[Ints, list[str]]:
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    return codes, distinct.tolist()


def _rows_by_shape(cells: list[str]) -> dict[str, Ints]:
    shapes: dict[str, int] = {}  # each with its number
    numbers = np.empty(len(cells), dtype=np.int32)
    for start in range(0, len(cells), BLOCK):
        joined = "\0".join(cells[start : start + BLOCK])  # one long text is translated faster than many short ones
        codes, distinct = _distinct(joined.translate(ZEROS).split("\0"))
        of_distinct = np.array([shapes.setdefault(shape.strip(), len(shapes)) for shape in distinct])
        numbers[start : start + BLOCK] = of_distinct[codes]
    rows = np.argsort(numbers, kind="stable")
    ends = np.cumsum(np.bincount(numbers))
    return dict(zip(shapes, np.split(rows, ends[:-1]), strict=False))


def _read_clocks(clocks: list[str], form: Form, zones: dict[str, float]) -> tuple[Floats, Floats]:
    """Seconds since midnight and minutes east of UTC. strptime would refuse 24:00, 13:00 PM and 0:30 AM."""

    def number(field: str, before: str = "") -> Floats:
        if field not in form.fields:
            return np.zeros(len(clocks))
        start, stop = (place - form.clock[0] for place in form.fields[field])
        return np.array([before + clock[start:stop] for clock in clocks], float)

    hour = number("hour")
    if form.half == "a":
        hour = np.where(hour <= 12, hour % 12, np.nan)
    elif form.half == "p":
        hour = np.where(hour < 12, hour + 12, hour)
    seconds = calendar.clock_seconds(hour, number("minute"), number("second") + number("fraction", "0."))
    if "zone_hour" not in form.fields:
        return seconds, np.full(len(clocks), zones.get(form.zone, np.nan))
    minutes = number("zone_hour") * 60 + number("zone_minute")
    return seconds, -minutes if form.west else minutes


def read_dates(cells: list[str], *, date_format: str | None = None) -> Stamps:
    """Split the cells into dates and clocks, settle the era and the order of day and month, and parse them."""
    given_order = _order_in(date_format)
    if date_format and not given_order:
        return _read_with_format(cells, date_format)

    split = split_cells(cells)
    usual = split.usual
    if usual is None or usual.grain == "clock":
        return _read_with_format(cells, date_format) if date_format else unread(len(cells))

    years = _written_years(split.dates["text"])
    if usual.date_format == "%Y %m" and _are_seasons(years, split.dates["text"]):
        starts = calendar.calendar_dates(years, 1, 1)
        return Stamps(starts[split.date_of_cell], "seasons, each at its first year")
    buddhist = calendar.is_buddhist(years[split.date_of_cell])
    if buddhist:  # before parsing, since the leap years differ
        split.dates["text"] = split.dates["text"].str.replace(YEAR, _common_era, regex=True)
    short_years = bool(np.isnan(years).all())

    order, times = _times_in_best_order(split, given_order, cells)
    _refuse_swaps(times, cells, split.dates["format"][1:], usual, short_years=short_years)

    words = [_in_words(usual, order)]
    if buddhist:
        words.append("Buddhist era")
    if short_years:
        words.append("two-digit years")
    if usual.half:
        words.append("12-hour clock")
    offsets = None if np.isnan(split.offsets).all() else split.offsets
    return Stamps(times, ", ".join(words), offsets)


def unread(count: int) -> Stamps:
    return Stamps(np.full(count, calendar.NO_TIME), "")


def _order_in(date_format: str | None) -> str | None:
    """A format such as %d/%m/%Y settles only the order, so that it also serves cells that carry a clock."""
    found = re.search(r"%-?([dmyY])\W+%-?([dm])\W+%-?([dyY])", date_format or "")
    order = "".join(found.groups()).lower() if found else None
    return order if order in ORDERS else None


def _written_years(texts: pd.Series) -> Floats:
    """NaN where a date has no year of four digits."""
    found = map(YEAR.search, texts.tolist())
    return np.array([int(year[0]) if year else np.nan for year in found], float)


def _times_in_best_order(split: Split, given: str | None, cells: list[str]) -> tuple[str | None, Times]:
    """The order of day, month and year, which is None if no date leaves it open, and the time of each cell."""

    def in_order(order: str) -> Times:
        dates = _parse(split.dates, order)
        return calendar.add_seconds(dates[split.date_of_cell], split.seconds)

    formats = set(split.dates["format"])
    if not any(form.startswith(LOOSE) for form in formats):
        return None, in_order("dmy")
    if given:
        orders = [given]
    elif f"{LOOSE}Y" in formats:  # the year has four digits, and comes last
        orders = ["dmy", "mdy"]
    else:
        orders = list(ORDERS)
    return choose_order({order: in_order(order) for order in orders}, cells)


def _refuse_swaps(times: Times, cells: list[str], formats: pd.Series, usual: Form, *, short_years: bool) -> None:
    """Where a part of the date may have been taken for another, rows out of order show that it was."""
    loose = formats.drop_duplicates().str.startswith(LOOSE)
    if loose.any() and not loose.all():
        refuse_disorder(times, cells, "the dates are written in two ways, and day and month may have been swapped")
    elif usual.names_month and short_years and usual.grain == "month":
        refuse_disorder(times, cells, "these may be months and days without a year")
    elif usual.grain == "day" and not usual.names_month:
        refuse_partial_swap(times, cells)


def _in_words(usual: Form, order: str | None) -> str:
    if usual.names_month:
        return "dates with month names"
    if order:
        return ORDERS[order]
    parts = "-".join(PARTS[letter] for letter in usual.date_format if letter in PARTS)
    return parts.replace("month", "quarter") if usual.grain == "quarter" else parts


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
