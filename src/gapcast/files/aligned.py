"""Tables whose columns are set apart by spaces, where an empty cell leaves no trace but its place."""

import re

import numpy as np
import pandas as pd

from gapcast.files.layout import Row, split_line
from gapcast.files.shapes import Span, kind
from gapcast.files.words import month_number

NO_BREAK = "\xa0"
NAMED_DATE = re.compile(r"\b\d{1,2} ([^\W\d]{3,9})\.? \d{4}\b|\b([^\W\d]{3,9})\.? (?:\d{1,2},? )?\d{4}\b")


def bind_times(text: str) -> str:
    """Keep "3 May 2021" and "4:00 PM" each in one cell."""
    if re.search("[A-Za-z]", text[len(text) // 2 :][:10_000]) is None and len(text) > 20_000:
        return text
    text = NAMED_DATE.sub(lambda m: m[0].replace(" ", NO_BREAK) if month_number(m[1] or m[2]) else m[0], text)
    return re.sub(r"(?<=:\d\d) (?=[AaPp][Mm]\b)", NO_BREAK, text)


def column_spans(lines: list[str]) -> list[Span]:
    """The stretches that are not blank in every line."""
    inked = np.zeros(max(map(len, lines)), dtype=bool)
    for shape in set(re.sub(r"[^ \n]", "x", "\n".join(lines)).split("\n")):
        inked[: len(shape)] |= np.frombuffer(shape.encode(), dtype=np.uint8) != ord(" ")
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def realign(cells: pd.DataFrame, lines: pd.Series) -> pd.DataFrame:
    """`cells` were split at every run of spaces. Where some rows came out short, cut all by position instead."""
    reach = np.zeros(len(cells), dtype=int)
    for column in cells:
        codes, distinct = pd.factorize(cells[column])
        is_value = np.array([bool(cell) and (kind(cell) != "word") for cell in distinct[:50_000]])
        reach[np.append(is_value, True)[np.minimum(codes, len(is_value))]] = column + 1
    short = cells.index[reach < reach.max()]
    only_time = cells.loc[short].map(lambda cell: not cell or kind(cell) in ("date", "clock")).all(axis=1)
    if only_time.all():
        return cells
    lines = lines.str.expandtabs()
    spans = column_spans(lines.tolist())
    cut = pd.DataFrame({i: lines.str[start:stop].str.strip() for i, (start, stop) in enumerate(spans)}, dtype=object)
    if any(cut[column].str.contains(r"\d +[-+.]?\d").any() for column in cut):
        if reach.max() == 2 and cells[0].astype(bool).all() and cells[0].is_unique and _counts_up(cells[0]):
            return cells
        raise ValueError(
            f"row {only_time.idxmin()} has fewer values than other rows, and the columns are not aligned, "
            "so it is unclear which is missing; write NA in its place"
        )
    return cut


def _counts_up(cells: pd.Series) -> bool:
    return bool(pd.to_numeric(cells, errors="coerce").is_monotonic_increasing)


def place_names(header: str, lines: list[str], first: Row) -> Row:
    """A name for each cell of the row `first`, or none where the header cannot be matched to the columns."""
    header = re.sub(r"^(\s*)[#%]", r"\1 ", header).expandtabs()
    clocks = [i for i in range(1, len(first)) if (kind(first[i - 1]), kind(first[i])) == ("date", "clock")]
    for names in (split_line(header, " "), re.split(r" {2,}", header.strip())):
        if len(names) == len(first):
            return names
        if clocks and len(names) == len(first) - 1:
            return [*names[: clocks[0]], "clock", *names[clocks[0] :]]
    if header.startswith('"') and len(names := split_line(header, " ")) == len(first) - 1:
        return ["", *names]  # R leaves its row names unnamed
    spans = column_spans([line.expandtabs() for line in lines])
    if len(spans) != len(first):
        return []
    placed: list[Row] = [[] for _ in spans]
    for word in re.finditer(r"\S+", header):
        overlaps = [min(stop, word.end()) - max(start, word.start()) for start, stop in spans]
        placed[int(np.argmax(overlaps))].append(word[0])
    return [" ".join(words) for words in placed]
