"""Where the year, month, day, clock and zone stand in a written time.

A cell's shape is its text with every digit made 0. Millions of times have only a few shapes, so each shape is worked
out once and the digits are then cut out of all its cells together.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from gapcast.files.words import fold, is_missing, month_number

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
TOKEN = re.compile("0+|[\u0e01-\u0e4e][\u0e01-\u0e4e.]*|[^\\W\\d_][^\\W\\d_]*")
WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag samstag "
    "sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miercoles jueves viernes sabado domingo"
)
FILLER = re.compile("t|h|st|nd|rd|th|er|of|at|de|um|uhr|น\\.?|[年月日년월일]")
NUMBER = re.compile(
    r"[<>≤≥]?=?\s*[-+−–(]?[$€£¥฿]?\s?[-−]?(0[0.,'’]*|0{1,3}(\s000)+([.,]0*)?|[.,]0+)([eEdD][-+]?0+)?\s?[-)%*#]?"
)
NUMBER_WITH_TEXT = re.compile(r"[-+−]?0+[.,]0+\s?[^\s0]{1,6}|[-+−]?0+\s[^\s0]{1,3}")

Span = tuple[int, int]


@dataclass
class Shape:
    spans: dict[str, Span] = field(default_factory=dict)
    grain: str = "clock"  # the finest part of the date; "clock" where there is no date
    month: int = 0  # of a month given by name
    loose: bool = False  # day and month may be the other way round
    half: str = ""  # "a" or "p" on a 12-hour clock
    west: bool = False  # the offset is negative
    zone: str = ""


def shape_of(cell: str) -> str:
    return cell.strip().translate(ZEROS)


def kind(cell: str) -> str:
    """One of "missing", "number", "date", "clock" and "word"."""
    return _kind(shape_of(cell)) if not is_missing(cell) else "missing"


@lru_cache(maxsize=2**14)
def _kind(shape: str) -> str:
    found = parse_shape(shape)
    if NUMBER.fullmatch(shape) and not (found and re.match(r"0+\.0+\.0{2}", shape)):
        return "number"
    if found:
        return "clock" if found.grain == "clock" else "date"
    return "number" if NUMBER_WITH_TEXT.fullmatch(shape) else "word"


@lru_cache(maxsize=2**14)
def parse_shape(shape: str) -> Shape | None:
    """The fields of a shape, or None if it is no time."""
    if "0" not in shape or len(shape) > 70:
        return None
    shape = re.sub(r"(?<=0:00)\s+[-–]\s+.*0:00.*", "", shape)  # an interval stands for its start
    found = Shape()
    clock = next(filter(None, (pattern.search(shape) for pattern in CLOCKS)), None)
    if clock:
        groups = clock.groupdict()
        found.spans = {name: clock.span(name) for name, text in groups.items() if text and text[0] == "0"}
        found.half, found.zone = (groups["half"] or "")[:1].lower(), groups["zone"] or ""
        found.west = groups["sign"] in ("-", "−")
        shape = shape[: clock.start()] + " " * len(clock[0]) + shape[clock.end() :]
    if re.search(r"[^-/.,'\w \xa0\u0e01-\u0e4e]|^-", shape):
        return None
    numbers, marks = [], []
    for token in TOKEN.finditer(shape):
        word = fold(token[0])
        if word[0] == "0":
            numbers.append(token.span())
        elif month := month_number(word):
            found.month, marks = month, ["before" if not numbers else "after"]
        elif word in ("q", "w", "m"):
            marks.append(word)
        elif not (FILLER.fullmatch(word) or (len(word) > 1 and f" {word}" in f" {WEEKDAYS}")):
            return None
    if not numbers:
        return None if marks else found
    fields = _date_fields(shape.strip(), [stop - start for start, stop in numbers], "".join(marks))
    if fields is None:
        return None
    if len(numbers) == 1 < len(fields):
        start, stop = numbers[0]
        numbers = [(start, start + 4), (start + 4, start + 6), (start + 6, stop)]
        if len(fields) == 2:
            numbers = [numbers[0], (start + 4, stop)]
    found.spans |= dict(zip(fields, numbers, strict=True))
    found.loose = fields == ["day", "month", "year"]
    found.grain = next((f for f in ("day", "yday", "week", "quarter") if f in fields), "month")
    if fields == ["year"] and not found.month:
        found.grain = "year"
    return found


def _date_fields(shape: str, widths: list[int], mark: str) -> list[str] | None:
    """What each run of digits means, from their widths and from any month name or letter among them."""
    named = mark in ("before", "after")
    match widths:
        case [4, 1] | [1, 4] if mark == "q":
            return ["year", "quarter"] if widths[0] == 4 else ["quarter", "year"]
        case [4, 1 | 2] if mark == "w":
            return ["year", "week"]
        case [4, 1 | 2] if named:
            return ["year", "day"]
        case [1 | 2, 2 | 4] if named:
            # A short Thai year may count from either of two eras.
            return None if widths[1] == 2 and re.search("[\u0e01-\u0e4e]", shape) else ["day", "year"]
        case [2] if mark == "before" and re.search("[-/']", shape):
            return ["year"]
        case [4] if named or not mark:
            return ["year"]
        case [4, 1 | 2] if mark in ("", "m") and not re.search("[, ]", shape):
            return ["year", "month"]
        case _ if mark or re.search(",.|  ", shape):
            return None
        case [8] | [4, 1 | 2, 1 | 2]:
            return ["year", "month", "day"]
        case [7] | [4, 3]:
            return ["year", "yday"]
        case [6]:
            return ["year", "month"]
        case [1 | 2, 4] if " " not in shape:
            return ["month", "year"]
        case [1 | 2, 1 | 2, 2 | 4]:
            return ["day", "month", "year"]
    return None
