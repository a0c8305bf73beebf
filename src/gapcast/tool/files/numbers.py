"""From a column of text to its readings."""

import re
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gapcast.arrays import Bools, Floats
from gapcast.tool.files.table import WORKBOOK, Table
from gapcast.tool.files.words import TRUTHS, are_truths, fold, is_missing, quote

CENSORED = {"limit": 1.0, "half": 0.5, "missing": np.nan}

CELL = re.compile(
    r"(?P<bound>[<>≤≥]=?)? ?(?P<sign>[-+]?)(?P<currency>[$€£¥฿]?) ?(?P<late_sign>-?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?|[.,]?\d[\d.,]*)(?:[eEdD](?P<exponent>[-+]?\d+))?"
    r"(?P<last_sign>-?) ?(?P<suffix>[^\d\s.,][^\s]{0,11})?"
)
SIMPLE = re.compile(r"\s*-?\d+(\.\d+)?([eE][-+]?\d+)?\s*", re.ASCII)  # as Python reads it
CODE = re.compile(r"\s*-9{2,}(\.[09]+)?\s*|\s*9{3,}\.9{1,2}\s*")
TRACE = ("t", "tr", "trace")
EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
WELL_FORMED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
FLAG = re.compile(r"[*#†?]+|\(?[A-IPRVeps]\)?")  # not k or M, nor O or l, which are mistyped digits
SIZES = ("k", "K", "M", "bn")
BILLIONS = ("B", "G")  # which are flags too


@dataclass(frozen=True)
class NumberRules:
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    censored: str | None = None


class BadCell(ValueError):
    def __init__(self, cell: str, cause: str | None = None) -> None:
        option = quote(f"--missing={cell.strip()}")
        super().__init__(cause or f"is not a number; correct it, or give {option} if it stands for no reading")
        self.cell = cell


def read_numbers(table: Table, column: int, rules: NumberRules) -> tuple[Floats, Bools, Counter[str], list[str]]:
    """The readings, the rows that hold a number given as missing, how many cells each spelling of a missing value
    took, and remarks for the user."""
    codes, cells = pd.factorize(table.cells[column].to_numpy())
    counts = np.bincount(codes)
    try:
        values, treatments = _convert(cells, table, rules)
    except BadCell as bad:
        row = (table.cells[column] == bad.cell).idxmax()
        raise ValueError(f"{table.place(row, column)}: {quote(bad.cell)} {bad}") from None
    were_numbers = ~np.isnan(values)
    for code in map(_normalise, rules.missing):
        with suppress(ValueError):  # a word
            values[values == float(code.replace(",", "."))] = np.nan
    values[np.isinf(values)] = np.nan
    missing: Counter[str] = Counter()
    for i in np.flatnonzero(np.isnan(values)):
        if i in treatments["limits"]:
            missing["limits"] += counts[i]
        else:
            spelling = quote(cells[i]) if cells[i].strip() else "empty"
            missing[spelling] += counts[i]
    remarks = ["decimal comma"] if treatments.pop("comma", None) else []
    told = {"limits": f"limits taken as {rules.censored}", "flags": "flags dropped", "traces": "traces taken as 0"}
    remarks += [f"{told[what]}: {counts[list(which)].sum():,}" for what, which in treatments.items() if which]
    return values[codes], (were_numbers & np.isnan(values))[codes], missing, remarks


def _convert(cells: NDArray[np.object_], table: Table, rules: NumberRules) -> tuple[Floats, dict[str, set[int]]]:
    """The value of each distinct cell, and which cells needed which treatment."""
    values = np.full(len(cells), np.nan)
    treatments: dict[str, set[int]] = defaultdict(set)
    if are_truths(cells):
        return np.array([TRUTHS.get(fold(cell), np.nan) for cell in cells]), treatments
    declared = {fold(code) for code in rules.missing}
    simple = np.fromiter(map(bool, map(SIMPLE.fullmatch, cells)), dtype=bool, count=len(cells))
    others: dict[int, re.Match[str]] = {}
    for i in np.flatnonzero(~simple).tolist():
        if is_missing(cells[i]) or fold(cells[i]) in declared:
            continue
        if fold(cells[i]) in TRACE:
            values[i] = 0
            treatments["traces"].add(i)
        else:
            others[i] = _parts(cells[i])

    mark = rules.decimal or _decimal_mark(table, [*cells[simple], *(parts["digits"] for parts in others.values())])
    if mark is None:
        doubtful = next(cell for cell in cells if EITHER_WAY.search(cell))
        raise BadCell(
            doubtful, "may have a decimal or a thousands mark; name the decimal one: --decimal . or --decimal ,"
        )
    if mark == ",":
        treatments["comma"].add(0)
        others |= {
            i: _parts(cells[i])
            for i in np.flatnonzero(simple).tolist()
            if "." in cells[i] and not CODE.fullmatch(cells[i])
        }
    values[simple] = cells[simple].astype(float)

    unit = _shared_unit(list(others.values()), readings=simple.sum() + len(others))
    if unit:
        for cell in cells[simple & (values != 0)]:
            if not CODE.fullmatch(cell) and fold(cell) not in declared:
                raise BadCell(cell, f"has no unit, although the others have {quote(unit)}")
    for i, parts in others.items():
        values[i] = _value(cells[i], parts, mark)
    in_millions = (np.abs(values) >= 1e6).any()
    for i, parts in others.items():
        if parts["suffix"] not in (None, unit):
            billions = parts["suffix"] in BILLIONS and in_millions and 0 < abs(values[i]) < 1000
            if billions or parts["suffix"] in SIZES or (unit and parts["suffix"].isalpha()):
                raise BadCell(cells[i], "is in another unit or size than other readings; write all in one unit")
            if not FLAG.fullmatch(parts["suffix"]) or parts["last_sign"]:
                raise BadCell(cells[i])
            treatments["flags"].add(i)
        if parts["bound"]:
            if rules.censored is None:
                raise BadCell(
                    cells[i], "is a limit, not a reading; say what to take: --censored limit, half or missing"
                )
            if parts["bound"][0] in "<≤" or rules.censored == "missing":
                values[i] *= CENSORED[rules.censored]
            treatments["limits"].add(i)
    return values, treatments


def _shared_unit(numbers: list[re.Match[str]], *, readings: int) -> str | None:
    """The suffix that most of the readings have, unless it is a flag."""
    suffixes = Counter(parts["suffix"] for parts in numbers if parts["suffix"])
    for suffix, count in suffixes.items():
        if count > max(1, readings / 2) and not FLAG.fullmatch(suffix):
            return suffix
    return None


def _parts(cell: str) -> re.Match[str]:
    if parts := CELL.fullmatch(_normalise(cell)):
        return parts
    if re.fullmatch(r"\s*\([\d.,]+\)\s*", cell):
        raise BadCell(cell, "may be negative or an estimate; write it without brackets, with a minus sign if negative")
    raise BadCell(cell)


def _value(cell: str, parts: re.Match[str], mark: str) -> float:
    digits = _bare(parts["digits"])
    if not WELL_FORMED[mark].fullmatch(digits):
        raise BadCell(cell, f"is not a number with the decimal mark {mark!r} of the rest; correct it or give --decimal")
    sign = "-" if "-" in (parts["sign"], parts["late_sign"], parts["last_sign"]) else ""
    digits = digits.replace("," if mark == "." else ".", "").replace(",", ".")
    return float(f"{sign}{digits}e{parts['exponent'] or 0}")


def _bare(digits: str) -> str:
    """Without sign, exponent and the thousands marks that leave no doubt."""
    return re.sub(r"[eE].*|[-+\s'’]", "", digits)


def _normalise(cell: str) -> str:
    """Full-width digits, no-break spaces and typographic minus signs in their plain forms."""
    return re.sub("[−–]", "-", unicodedata.normalize("NFKC", re.sub("[²³¹]", "^", cell))).strip()


def _votes(numbers: list[str]) -> Counter[str]:
    """The decimal marks that these numbers prove. A missing code may come from software with other habits."""
    votes: Counter[str] = Counter()
    for digits in (_bare(number) for number in numbers if not CODE.fullmatch(number)):
        fits = [mark for mark, pattern in WELL_FORMED.items() if pattern.fullmatch(digits)]
        if len(fits) == 1:
            votes[fits[0]] += 1
    return votes


def _decimal_mark(table: Table, numbers: list[str]) -> str | None:
    """The column's decimal mark: from its own numbers, or else from the other columns'. None if neither tells."""
    if votes := _votes(numbers[:: 1 + len(numbers) // 5000]) or _votes(numbers):
        return votes.most_common(1)[0][0]
    digits = [
        _bare(number) for number in numbers if not CODE.fullmatch(number) and not re.fullmatch(r"-?9999+", number)
    ]
    seen = {text[-4] for text in digits if EITHER_WAY.fullmatch(text)}
    if not seen:
        return "."
    if len(seen) == 2:
        return None
    mark = seen.pop()
    if mark == "." and any(CODE.fullmatch(number) and "." in number for number in numbers):
        return mark  # as in -999.000
    other = "," if mark == "." else "."
    whole = [len(text) for text in digits if text.isdigit()]
    if max(whole, default=0) > 3:
        return mark  # thousands are written without a mark here
    samples = (cell for column in table.cells if table.kind(column) == "number" for cell in table.sample(column))
    elsewhere = _votes([parts["digits"] for cell in samples if (parts := CELL.fullmatch(_normalise(cell)))])
    if len(elsewhere) == 1:
        return next(iter(elsewhere))
    # Readings that pass from 998 to 1,003 do not pass from 998 to one.
    crosses_thousand = 3 in whole and min(int(text[:-4]) for text in digits if not text.isdigit()) < 10
    if mark == "." and table.separator == ",":  # where points are seldom thousands marks
        return None if crosses_thousand else "."
    if mark == "." and table.separator not in (";", WORKBOOK) and 3 not in whole:
        return "."
    return other if crosses_thousand else None
