"""Find the table in the first rows of a file: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from statistics import median, median_low

from gapcast.tool.files.shapes import kind
from gapcast.tool.files.words import fold, month_number, tidy, time_role

SAMPLE_ROWS = 2000
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/?[AV]\b|#+(?:[,;\t]|$))|%|//(?!/))")
VALUES = ("number", "date", "clock")
NO_BREAK = "\xa0"
NAMED_DATE = re.compile(r"\b\d{1,2} ([^\W\d]{3,9})\.? \d{4}\b|\b([^\W\d]{3,9})\.? (?:\d{1,2},? )?\d{4}\b")

Row = list[str]


@dataclass
class Layout:
    header: int | None  # rows count from 0
    start: int
    key: int  # the column that tells a row of data from any other
    key_kind: str
    width: int


def bind_times(text: str) -> str:
    """Keep "3 May 2021" and "4:00 PM" each in one cell of a table that spaces separate."""
    if re.search("[A-Za-z]{3}", text[-100_000:]):  # spares millions of rows of figures a slow search
        text = NAMED_DATE.sub(lambda m: m[0].replace(" ", NO_BREAK) if month_number(m[1] or m[2]) else m[0], text)
    return re.sub(r" (?<=:\d\d )(?=[AaPp][Mm]\b)", NO_BREAK, text)


def split_line(line: str, separator: str) -> Row:
    if separator == " ":
        return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^ \t]+)', line)]
    return next(csv.reader([line[:100_000].replace("\n", " ")], delimiter=separator, skipinitialspace=True), [])


def is_comment(row: Row) -> bool:
    return bool(row) and COMMENT.match(row[0]) is not None


def find_separator(lines: list[str]) -> str:
    """The first of the usual separators that sets nearly as many digits free, as numbers and times, as any other."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[\s,;]*', lines[0], re.IGNORECASE)):
        return declared[1]
    lines = [line for line in lines if line.strip() and not COMMENT.match(line)]
    if _commas_match_header(lines):
        return ","
    lines = lines[-200:]
    freed = {}
    for separator in SEPARATORS:
        rows = [split_line(bind_times(line) if separator == " " else line, separator) for line in lines]
        cells = [cell for row in rows if len(row) > 1 for cell in row if kind(cell) in VALUES]
        freed[separator] = sum(map(str.isdigit, "".join(cells)))
    most = max(freed.values())
    whole = sum(map(str.isdigit, "".join(line for line in lines if kind(line.strip('"')) == "number")))
    if most <= whole / 2:
        return "\t"  # one column
    return next(separator for separator, digits in freed.items() if digits >= 0.7 * most)


def _commas_match_header(lines: list[str]) -> bool:
    """In "28 tammi 2021,1" spaces free more digits than the comma does, but the header has no spaces to match."""
    header, *rows = lines[:-1] or [""]  # the last line may be cut short
    alike = bool(rows) and all(row.count(",") == header.count(",") > 0 for row in rows)
    return alike and re.search(r"[\d;\t|]", header) is None and len(header.split()) < len(rows[0].split())


def find_layout(rows: list[Row], *, spaced: bool = False, wanted: tuple[str, ...] = ()) -> Layout:
    """`wanted` are names that the user gave, which help to tell the header from other rows of text."""
    kinds = [[] if is_comment(row) else [kind(cell) for cell in row] for row in rows]
    key, key_kind = _find_key(kinds)
    keyed = [i for i, row in enumerate(kinds) if row[key : key + 1] == [key_kind]]
    anchor = _first_of_run(keyed, kinds)
    body = [i for i in keyed if i >= anchor]
    width = Counter(len(rows[i]) for i in body).most_common(1)[0][0]
    used = {column for i in body for column, cell in enumerate(rows[i][:width]) if cell.strip()}
    valued = {column for i in body for column, found in enumerate(kinds[i]) if found in VALUES}

    above = [i for i in range(anchor) if i not in keyed and any(cell.strip(" #") for cell in rows[i])][-40:]
    scores: dict[int, float] = {}
    for distance, i in enumerate(reversed(above)):
        names = header_cells(rows[i])
        if len(names) <= max(used) and not any(rows[i + 1]) and not _names_time(names[:1]):
            if not scores:
                break  # prose ends here, and no header follows it
            continue
        if _could_be_header(names, used, comment=is_comment(rows[i]), distance=distance, spaced=spaced):
            scores[i] = _header_score(names, used, wanted)
    header = None
    if scores:
        best = [i for i in scores if scores[i] == max(scores.values())]
        header = best[0]
        # Of equal rows the lowest is the header if it names a time; otherwise it is a row of units.
        while header - 1 in best and width > 1 and not _names_time(rows[header]):
            header -= 1
        header = next(i for i in above if rows[i] == rows[header])

    def is_data(i: int) -> bool:
        """A row with a damaged time counts too, so that it is refused by name and not passed over."""
        cell = "".join(rows[i][key : key + 1]).strip()
        readings = any(found == "number" and column in valued - {key} for column, found in enumerate(kinds[i]))
        damaged = readings and (may_be_mistyped(cell) or kind(cell) == "missing")
        return i in keyed or damaged or (key_kind == "number" and set(kinds[i]) == {"missing"})

    if header is None:
        start = anchor
        while start and is_data(start - 1):
            start -= 1
    else:
        start = next(i for i in range(header + 1, anchor + 1) if is_data(i) or (width == 1 and not rows[i]))
    return Layout(header, start, key, key_kind, width)


def may_be_mistyped(cell: str) -> bool:
    """Whether text in place of a time is more like a damaged time than a label."""
    return cell.strip()[:1].isdigit() or sum(map(str.isdigit, cell)) > max(3, sum(map(str.isalpha, cell)))


def header_cells(row: Row) -> Row:
    """The names in a row, without the mark that makes it a comment."""
    if is_comment(row):
        row = [row[0].lstrip("#%/ "), *row[1:]]
    return [tidy(cell) for cell in row]


def _find_key(kinds: list[Row]) -> tuple[int, str]:
    """The column of dates, or failing that the first column of numbers."""
    places: dict[tuple[int, str], list[int]] = {}
    for i, row in enumerate(kinds):
        for column, found in enumerate(row):
            if found in ("date", "number"):
                places.setdefault((column, found), []).append(i)
    if not places:
        raise ValueError("the file holds no rows of numbers" if any(kinds) else "the file is empty")
    fullest = max(places.values(), key=len)
    for wanted, share in (("date", 0.25), ("number", 0.6)):
        for (column, found), rows in sorted(places.items()):
            if found == wanted and len(rows) >= share * len(fullest) and rows[-1] >= median(fullest):
                return column, found
    return max(places, key=lambda place: len(places[place]))


def _first_of_run(keyed: list[int], kinds: list[Row]) -> int:
    """The first of three rows of data in a row. Prose and export details seldom look like data three times running."""
    words = median_low(kinds[i].count("word") for i in keyed)
    typical = {i for i in keyed if kinds[i].count("word") <= words + 1}
    breaks = [i for i, row in enumerate(kinds) if i in typical or "word" in row]
    for length in (3, 2):
        for first, i in enumerate(breaks[: len(breaks) - length + 1]):
            if typical.issuperset(breaks[first : first + length]):
                return i
    return max(typical)


def _could_be_header(names: Row, used: set[int], *, comment: bool, distance: int, spaced: bool) -> bool:
    kinds = [kind(name) for name in names if name]
    timed = any(map(time_role, names))
    if not re.search(r"[^\W_]", "".join(names)) or (set(kinds) == {"missing"} and len(names[0]) > 1 and not timed):
        return False
    if 0 < kinds.count("date") <= 3:
        return False  # a detail of the export
    if spaced and _is_prose(names):
        return False
    if comment:
        return distance < 4 and (len(kinds) == len(used) or (timed and not spaced and len(names) > max(used) > 0))
    if len(kinds) == 1 < len(used) and names[0]:
        return timed and len(names) > 1  # otherwise a title
    return timed or spaced or len(kinds) >= len(used) - 1 or len(names) > max(used)


def _is_prose(words: Row) -> bool:
    """Punctuated like a sentence. A header may have a comma before a unit, or a colon after every name."""
    stops = r"[;:]$|[a-z\d]{5}\.$" + ("" if _names_time(words) else "|,$")
    return 0 < sum(re.search(stops, word) is not None for word in words) < len(words)


def _names_time(names: Row) -> bool:
    """Shorter names are as likely to be units."""
    return any(time_role(name) not in (None, "zone") and len(name.strip("# ")) > 2 for name in names)


def _header_score(names: Row, used: set[int], wanted: tuple[str, ...]) -> float:
    placed = [name for column, name in enumerate(names) if column in used and name]
    patterns = sum(bool(re.match(r"(?i)[(\[]?(yy|dd|mm|hh)+\W", name)) for name in placed)
    return (
        2 * any(fold(name) in wanted for name in placed)
        + 1.5 * (_names_time(placed) and len(placed) > len(used) / 2)
        + len(set(placed)) / len(used)
        - sum(kind(name) in VALUES for name in placed) / len(used) / 2
        - any(name.endswith(":") for name in placed)
        - 0.25 * bool(patterns)
        - 0.5 * (sum(map(bool, names)) > max(used) + 1)
    )
