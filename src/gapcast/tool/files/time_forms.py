"""The form of a written time: where its clock stands, and which of the candidate formats its date has.

A cell's shape is its text with every digit made 0. Millions of times have only a few shapes, each worked out once.
"""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from gapcast.tool.files.words import fold, month_number

ZEROS = str.maketrans("123456789", "000000000")

AFTER_CLOCK = (
    r"(?:\s*(?P<half>(?i:[ap]\.?\s?m\b)\.?))?"
    # After a space, -12 is more likely the next cell than an offset.
    r"(?:(?:\s?(?:UTC|GMT)\s?|\s(?=\+00|.00:?00))?(?P<sign>[-+−])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?(?![-/.0])"
    r"|\s*\(?(?P<zone>Z|UTC|[A-Z]{2,3}T|MES?Z)\b\)?)?"
)
CLOCKS = [
    re.compile(clock + AFTER_CLOCK)
    for clock in (
        r"(?<=^0{8})[T :_]?(?P<hour>00)(?::?(?P<minute>00)(?::?(?P<second>00)(?:\.(?P<fraction>0+))?)?)?(?![0:])",
        r"(?<![0:+])(?P<hour>00?)[:h](?P<minute>00?)(?::(?P<second>00?)(?:[.,:](?P<fraction>0+))?)?",
        r"(?<!0)(?P<hour>00?)(?=\s?(?i:[ap]m\b))",
        r"(?:(?<=[-/.]00)|(?<=[-/.]0{4}))[ T](?P<hour>00?)(?:\.?(?P<minute>00)(?:\.(?P<second>00))?)?(?=Z?$)",
    )
]
TOKEN = re.compile("[0-9]+|[\u0e01-\u0e4e][\u0e01-\u0e4e.]*|[^\\W\\d_][^\\W\\d_]*")
WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag samstag "
    "sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miercoles jueves viernes sabado domingo"
)
FILLER = re.compile("t|h|st|nd|rd|th|er|of|at|de|um|uhr|น\\.?|[年月日년월일]")
# Between the ends of a span. ISO 8601 has a slash, and a bare hyphen after a clock may start an offset instead.
UNTIL = re.compile(r"\s+(?:[-—~/]|(?i:to|until|till|bis|tot|au|al|a|à))\s+|\s*–\s*|/(?=0000-00-00)")

# The formats of a date as `tidy_date` spells it, and the finest part that each gives.
GRAINS = {
    "%Y %m %d": "day", "%d %m %Y": "day", "%d %m %y": "day", "%Y D %j": "yday", "%G W %V %u": "week",
    "%Y N %m %d": "day", "%d N %m %Y": "day", "N %m %d %Y": "day", "%d N %m %y": "day", "N %m %d %y": "day",
    "%Y %m": "month", "%m %Y": "month", "%Y N %m": "month", "N %m %Y": "month", "N %m %y": "month",
    "%Y Q %m": "quarter", "Q %m %Y": "quarter", "%Y": "year",
}  # fmt: skip

Span = tuple[int, int]


class Form(NamedTuple):
    date_format: str  # empty where there is only a clock
    clock: Span
    end: int  # of the time; an interval stands for its start
    fields: dict[str, Span]  # the numbers of the clock and its offset
    half: str  # "a" or "p" on a 12-hour clock
    west: bool  # the offset is negative
    zone: str

    @property
    def grain(self) -> str:
        return GRAINS.get(self.date_format, "clock")

    @property
    def names_month(self) -> bool:
        return "N" in self.date_format


def tidy_dates(texts: list[str]) -> list[str]:
    """`tidy_date` of texts that share one shape: the shape is tidied once, and each text lends it its digits."""
    shape = texts[0].translate(ZEROS)
    places = iter(place for place, letter in enumerate(shape) if letter == "0")
    template = re.sub("(?<!N 1)0", lambda _: f"{{0[{next(places)}]}}", tidy_date(shape) or "")
    return list(map(template.format, texts))


def shape_of(cell: str) -> str:
    return cell.strip().translate(ZEROS)


@lru_cache(maxsize=2**14)
def form_of(shape: str) -> Form | None:
    """None if the shape is no time."""
    if "0" not in shape or len(shape) > 90:
        return None
    if start := _start_of_span(shape):
        return start
    form = Form("", (len(shape), len(shape)), len(shape), {}, "", False, "")
    if clock := next(filter(None, (pattern.search(shape) for pattern in CLOCKS)), None):
        groups = clock.groupdict("")
        fields = {name: clock.span(name) for name, text in groups.items() if text.startswith("0")}
        west = groups["sign"] in ("-", "−")
        form = Form("", clock.span(), len(shape), fields, groups["half"][:1].lower(), west, groups["zone"])
    date = tidy_date(f"{shape[: form.clock[0]]} {shape[form.clock[1] :]}".replace("0", "1"))
    if not date:
        return None if date is None else form
    for date_format in GRAINS:
        with suppress(ValueError):
            datetime.strptime(date, date_format)
            return form._replace(date_format=date_format)
    return None


def _start_of_span(shape: str) -> Form | None:
    """The first of two times, as in "08:00 to 09:00". Both have a clock, or both are days or months."""
    for mark in UNTIL.finditer(shape):
        start, end = form_of(shape[: mark.start()]), form_of(shape[mark.end() :])
        if not (start and end):
            continue
        if start.fields and end.fields and ":" in shape[: mark.start()]:
            return start
        if start.grain == end.grain and start.grain in ("day", "month"):
            return start
    return None


def tidy_date(text: str) -> str | None:
    """The date's numbers between single spaces, or None if the text is no date. A letter marks a month that was given
    by name (N), a quarter (Q), a week (W) or a day of the year (D): "mar. 12 janv. 2021" becomes "12 N 1 2021"."""
    text = re.sub(r"^(\d{4})-?[Mm](?=\d\d?$)", r"\1-", text.strip())  # 2021M01
    if re.search(r"[^-/.,'\w \xa0\u0e01-\u0e4e]|^-", text):
        return None
    parts: list[str] = []
    for word in TOKEN.findall(text):
        if word.isdecimal():
            parts.append(word)
        elif month := month_number(word):
            parts = [*(part for part in parts if part[0] != "N"), f"N {month}"]  # a French Tuesday looks like March
        elif (word := fold(word)) in ("q", "w"):
            parts.append(word.upper())
        elif not (FILLER.fullmatch(word) or (len(word) > 1 and f" {word}" in f" {WEEKDAYS}")):
            return None
    tidy = " ".join(parts)
    if tidy.replace(" ", "").isdecimal():
        # Numbers set apart like this are neighbouring cells, or have a decimal comma.
        if re.search(r",.|  ", text) or (len(parts) == 2 and " " in text and len(parts[1]) != 3):
            return None
        tidy = re.sub(r"^(\d{4}) ?(\d{3})$", r"\1 D \2", tidy)
        return re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3", tidy).strip()
    # "Jan 21" may be a day, and a short Thai year may count from either of two eras.
    if not re.search(r"\d{4}", tidy) and re.search("[\u0e01-\u0e4e]" if len(parts) > 2 else "^[^-/']*$", text):
        return None if parts else ""
    return f"{tidy} 1" if "W" in parts else tidy
