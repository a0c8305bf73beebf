"""From a column of text to its readings."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from gapcast.arrays import Floats
from gapcast.files.table import WORKBOOK, Table
from gapcast.files.words import fold, is_missing, quote

CENSORED = {"limit": 1.0, "half": 0.5, "missing": np.nan}

CELL = re.compile(
    r"(?P<bound>[<>≤≥]=?)? ?(?P<sign>[-+]?)(?P<currency>[$€£¥฿]?) ?(?P<late_sign>-?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?|[.,]?\d[\d.,]*)(?:[eEdD](?P<exponent>[-+]?\d+))?"
    r"(?P<last_sign>-?) ?(?P<suffix>[^\d\s.,][^\s]{0,11})?"
)
PLAIN = re.compile(r"\s*-?\d+(\.\d+)?\s*", re.ASCII)
EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
WELL_FORMED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
FLAG = re.compile(r"[*#†?]+|\(?[A-IPRVeps]\)?")  # not k or M, nor O or l, which are mistyped digits


@dataclass(frozen=True)
class NumberRules:
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    censored: str | None = None


def read_numbers(table: Table, column: int, rules: NumberRules) -> tuple[Floats, Counter[str], list[str]]:
    """The readings, how many cells each spelling of a missing value took, and remarks for the user."""
    codes, distinct = pd.factorize(table.cells[column].to_numpy())
    counts = np.bincount(codes)

    def refuse(i: int, cause: str) -> NoReturn:
        row = table.cells.index[(codes == i).argmax()]
        raise ValueError(f"{table.place(row, column)}: {quote(distinct[i])} {cause}")

    def refuse_text(i: int) -> NoReturn:
        option = quote(f"--missing={distinct[i].strip()}")
        refuse(i, f"is not a number; correct it, or give {option} if it stands for no reading")

    declared = {fold(code) for code in rules.missing}
    missing: Counter[str] = Counter()
    cells: dict[int, re.Match[str] | None] = {}
    digits: dict[int, str] = {}
    for i, cell in enumerate(distinct):
        if PLAIN.fullmatch(cell) and cell.strip() not in declared:
            digits[i] = cell.strip().lstrip("-")
        elif is_missing(cell) or fold(cell) in declared:
            missing[quote(cell) if cell.strip() else "empty"] += counts[i]
        else:
            cells[i] = parts = CELL.fullmatch(_normalise(cell))
            digits[i] = re.sub("[ '’]", "", parts["digits"]) if parts else refuse_text(i)

    mark = rules.decimal or _decimal_mark(table, list(digits.values()))
    if mark is None:
        doubtful = next(i for i, text in digits.items() if EITHER_WAY.fullmatch(text))
        refuse(doubtful, "may have a decimal or a thousands mark; name the decimal mark: --decimal . or --decimal ,")

    suffixes = Counter(parts["suffix"] for parts in cells.values() if parts and parts["suffix"])
    unit = next((suffix for suffix, count in suffixes.items() if count > max(1, len(digits) / 2)), None)
    values = np.full(len(distinct), np.nan)
    flagged = bounded = 0
    for i, text in digits.items():
        if mark == "." and i not in cells:
            values[i] = float(distinct[i])
            continue
        if not WELL_FORMED[mark].fullmatch(text):
            refuse(i, f"is not a number with the decimal mark {mark!r} of the rest; correct it or give --decimal")
        parts = cells.get(i) or CELL.fullmatch(distinct[i].strip())
        assert parts is not None
        sign = "-" if "-" in (parts["sign"], parts["late_sign"], parts["last_sign"]) else ""
        text = text.replace("," if mark == "." else ".", "").replace(",", ".")
        values[i] = float(f"{sign}{text}e{parts['exponent'] or 0}")
        if parts["suffix"] not in (None, unit):
            if not FLAG.fullmatch(parts["suffix"]) or parts["last_sign"]:
                refuse_text(i)
            flagged += counts[i]
        if parts["bound"]:
            if rules.censored is None:
                refuse(i, "is a limit, not a reading; say what to take with --censored limit, half or missing")
            below = parts["bound"][0] in "<≤"
            values[i] *= CENSORED[rules.censored] if below or rules.censored == "missing" else 1
            bounded += counts[i]

    for code in rules.missing:
        if re.fullmatch(r"[-+]?[\d]*[.,]?\d+([eE][-+]?\d+)?", code := _normalise(code)):
            hit = values == float(code.replace(",", "."))
            missing[quote(code)] += counts[hit].sum()
            values[hit] = np.nan
    missing["infinite"] = counts[np.isinf(values)].sum()
    values[np.isinf(values)] = np.nan
    remarks = [
        *["decimal comma"] * (mark == ","),
        *[f"flags dropped from {flagged:,} values"] * bool(flagged),
        *[f"{bounded:,} limits taken as {rules.censored}"] * bool(bounded),
    ]
    return values[codes], +missing, remarks


def _normalise(cell: str) -> str:
    """Full-width digits, no-break spaces and typographic minus signs in their plain forms."""
    return re.sub("[−–]", "-", unicodedata.normalize("NFKC", re.sub("[²³¹]", "^", cell))).strip()


def _votes(digits: list[str]) -> Counter[str]:
    """The decimal marks that these numbers prove."""
    votes: Counter[str] = Counter()
    for text in digits:
        fits = [mark for mark, pattern in WELL_FORMED.items() if pattern.fullmatch(text)]
        if len(fits) == 1:
            votes[fits[0]] += 1
    return votes


def _decimal_mark(table: Table, digits: list[str]) -> str | None:
    """The column's decimal mark: from its own numbers, or else from the other columns'. None if neither tells."""
    if votes := _votes(digits[:: 1 + len(digits) // 5000]) or _votes(digits):
        return votes.most_common(1)[0][0]
    seen = {text[-4] for text in digits if EITHER_WAY.fullmatch(text)}
    if not seen or (seen == {"."} and table.separator == WORKBOOK):
        return "."
    if len(seen) == 2:
        return None
    mark = seen.pop()
    other = "," if mark == "." else "."
    whole = [len(text) for text in digits if text.isdigit()]
    if max(whole, default=0) > 3:
        return mark  # thousands are written without a mark here
    samples = (cell for column in table.cells if table.kind(column) == "number" for cell in table.sample(column))
    elsewhere = _votes([parts["digits"] for cell in samples if (parts := CELL.fullmatch(_normalise(cell)))])
    if len(elsewhere) == 1:
        return next(iter(elsewhere))
    if mark == "." and (table.separator == "," or (table.separator != ";" and 3 not in whole)):
        return "."
    # Readings that pass from 998 to 1,003 do not pass from 998 to one.
    marked = [int(text[:-4]) for text in digits if not text.isdigit()]
    return other if 3 in whole and min(marked) < 10 else None
