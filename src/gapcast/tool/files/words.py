"""The words that tables use for months, parts of a time, missing values and labels."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

MONTHS = [
    "january januar jänner janvier enero gennaio januari janeiro มกราคม มค",
    "february februar février febrero febbraio februari fevereiro กุมภาพันธ์ กพ",
    "march märz mrz mars marzo maart mrt março มีนาคม มีค",
    "april avril abril aprile เมษายน เมย",
    "may mai mayo maggio mei maio maj พฤษภาคม พค",
    "june juni juin junio giugno junho มิถุนายน มิย",
    "july juli juillet julio luglio julho กรกฎาคม กค",
    "august août agosto augustus augusti สิงหาคม สค",
    "september septembre septiembre settembre setembro กันยายน กย",
    "october oktober octobre octubre ottobre outubro ตุลาคม ตค",
    "november novembre noviembre novembro พฤศจิกายน พย",
    "december dezember décembre diciembre dicembre dezembro ธันวาคม ธค",
]

# What a column's name says it holds. The first match counts.
TIME_NAMES = {
    "yday": r"doy|yday|jday|jdn?|julian( day| date)?|day of (the )?year|dayofyear|ddd",
    "year": r"(decimal |water )?year|yr|yyyy|yy|jahr|jaar|annee|an+o|ปี",
    "quarter": r"quarter|qtr|quartal|trimestre",
    "month": r"month|mon|mo|monat|maand|mois|mese?|เดือน",
    "week": r"(iso )?week|woche|kw|semaine|semana",
    "day": r"day( of month)?|dy|dd|tag|dag|jour|dia|giorno|วัน",
    "hour": r"hour( ending)?|hh|hh ?mm|hrmn|hr mn|stunde|uur|heure|hora|ora",
    "minute": r"minutes?|minuto|minuut",
    "second": r"seconds?|ss|sekunde",
    "zone": r"tz( cd)?|(time )?zone|timezone|zeitzone|(utc|gmt|tz) offset|offset",
    "date": r".*\b(date|datetime|datum|fecha|dato|yearmoda|yearmonth)\b.*|(yy|aa)+ ?mm.*|วันที่",
    "time": r".*\b(time(stamp)?|(uhr)?zeit|zeitstempel|tijd|epoch|unix(time)?)\b.*|ts|dt|ds|data|period|utc|gmt|เวลา"
    r"|stamp|elapsed( \w+)?|\w+s (since .*|elapsed)|datenum|mjd",
    "step": r"t|step|index|timestep",
}

# Names that stand for a part of the time in some files and for a reading in others: mm of rain, min temperature.
DOUBTFUL_NAMES = {
    "year": ("y",),
    "month": ("mm", "m", "mn"),
    "day": ("d", "da"),
    "hour": ("hr", "h", "he"),
    "minute": ("mm", "min", "mi", "mn", "m"),
    "second": ("sec", "s"),
}

SITE_NAME = re.compile(r"(stations?|stn|site|sensor|device|gauge|location|unique|series)( ?(id|no|number|code|name))?")
ID_NAME = re.compile(r"|id|.* id|record( no| number)?|row|nr|wban|usaf|wmo|staid|souid|unnamed \d+")
NOTE_NAME = re.compile(
    r"\b(flags?|cd|code|qc|qa|qn|qual|quality|qualifiers?|status|attributes|lat|latitude|lon|long|longitude)\b"
)
SUMMARY = re.compile(
    r"\b((sub)?totals?|sum|summe|gesamt|mean|average|avg|mittel(wert)?|moyenne|median|min(imum)?|max(imum)?|count"
    r"|std|st(d ?| )?dev|summary)\b|รวม|เฉลี่ย"
)
MISSING = re.compile(
    r"[-–—−_.*?/#xX\s]*|:|-?nan|na|n[/.][ae]\.?|n[/.]?d\.?|n\.?v\.?|k\.a\.|s/d|<na>|nat|null|\(null\)|\\n|none|m|mm|msng"
    r"|miss(ing)?|no ?data|not available|unavailable|unknown"
    r"|[-+]?inf(inity)?|-?∞|-?1\.#\w+|#[a-z/0]+[!?]?|err(or)?|err:\d+",
    re.IGNORECASE,
)
TRUTHS = {"false": 0.0, "true": 1.0}


def fold(text: str) -> str:
    """Text without letter case, Latin accents or padding, for comparing."""
    return " ".join(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold().split())


def tidy(name: str) -> str:
    """A name on one line, with no control character to reach a terminal or a plot."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", name)).split())


def plain(name: str) -> str:
    """The words of a name, without punctuation and without a unit in brackets."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", re.sub(r"(?<=\S)\s*[(\[].*", "", name))
    return " ".join(re.findall("[\u0e01-\u0e4e]+|[^\\W_]+", fold(spaced)))


@lru_cache(maxsize=4096)
def time_role(name: str) -> str | None:
    words = plain(name)
    bare = re.sub(r" (utc|gmt|lst|local)$", "", words)
    return next((role for role, pattern in TIME_NAMES.items() if re.fullmatch(pattern, bare)), None)


def names_clock(name: str) -> bool:
    return time_role(name) in ("time", "hour") and not re.search("max|min|peak|gust|high|low|sun", plain(name))


@lru_cache(maxsize=4096)
def month_number(word: str) -> int | None:
    """The month that a name or its first three or more letters stand for."""
    word = fold(word).replace(".", "")
    months = {
        number
        for number, names in enumerate(MONTHS, start=1)
        for name in fold(names).split()
        if name == word or (len(word) >= 3 and name.startswith(word))
    }
    return months.pop() if len(months) == 1 else None


def is_missing(cell: str) -> bool:
    return MISSING.fullmatch(cell.strip()) is not None


def are_truths(cells: Iterable[str]) -> bool:
    """Whether there are cells, and each is true, false or missing."""
    present = (fold(cell) for cell in cells if not is_missing(cell))
    return next(present, None) in TRUTHS and all(word in TRUTHS for word in present)


def quote(text: str) -> str:
    """A user's text as a message shows it: short, on one line, with no control character."""
    text = text.strip()
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Iterable[str], most: int = 8) -> str:
    """The first few names, so that a message stays one short line."""
    names = [name for name in names if name]
    return ", ".join(map(quote, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")
