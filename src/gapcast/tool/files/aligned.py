"""Tables whose columns are set apart by spaces, where an empty cell leaves no trace but its place."""

import re

import numpy as np
import pandas as pd

from gapcast.tool.files.layout import Row, split_line
from gapcast.tool.files.shapes import kind
from gapcast.tool.files.time_forms import Span


def column_spans(lines: list[str]) -> list[Span]:
    """The stretches that are not blank in every line."""
    inked = np.zeros(max(map(len, lines)), dtype=bool)
    for shape in set(re.sub(r"[^ \n]", "x", "\n".join(lines)).split("\n")):
        inked[: len(shape)] |= np.frombuffer(shape.encode(), dtype=np.uint8) != ord(" ")
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def realign(cells: pd.DataFrame, lines: pd.Series) -> pd.DataFrame:
    """`cells` were split at every run of spaces. Where some rows came out short, cut all by position instead."""
    reach = np.zeros(len(cells), dtype=int)  # how many cells a row has, without the remarks at its end
    for column in cells:
        reach[~cells[column].isin(["", *_words(cells[column])])] = column + 1
    short = cells.index[reach < reach.max()]
    only_time = cells.loc[short].map(lambda cell: not cell or kind(cell) in ("date", "clock")).all(axis=1)
    if only_time.all():
        return cells
    lines = lines.map(str.expandtabs)
    spans = column_spans(lines.tolist())
    cut = pd.DataFrame({i: lines.str[start:stop].str.strip() for i, (start, stop) in enumerate(spans)}, dtype=object)
    if any(cut[column].str.contains(r"\d +[-+.]?\d").any() for column in cut):
        if reach.max() == 2 and pd.to_numeric(cells[0], errors="coerce").is_monotonic_increasing:
            return cells  # a time without its one reading
        raise ValueError(
            f"row {only_time.idxmin()} has fewer values than other rows, and the columns are not aligned; "
            "write NA for the one that is missing, or pass over a title with --skip"
        )
    return cut


def _words(cells: pd.Series) -> list[str]:
    return [cell for cell in cells.unique() if not cell[-1:].isdigit() and kind(cell) == "word"]


def place_names(header: str, lines: list[str], first: Row) -> Row:
    """A name for each cell of the row `first`, or none where the header cannot be matched to the columns."""
    header = re.sub(r"^(\s*)[#%]", r"\1 ", header).expandtabs()
    spans = column_spans([line.expandtabs() for line in lines])
    aligned, phrases = len(spans) == len(first), list(re.finditer(r"\S+( \S+)*", header))

    def overlaps(text: re.Match[str]) -> list[int]:
        return [min(stop, text.end()) - max(start, text.start()) for start, stop in spans]

    def covered(text: re.Match[str]) -> int:
        return sum(overlap > 0 for overlap in overlaps(text))

    if not (aligned and len(phrases) > 1 and all(covered(phrase) == 1 for phrase in phrases)) or '"' in header:
        clocks = [i for i in range(1, len(first)) if (kind(first[i - 1]), kind(first[i])) == ("date", "clock")]
        for names in (split_line(header, " "), [phrase[0] for phrase in phrases]):
            if len(names) == len(first):
                return names
            if clocks and len(names) == len(first) - 1:
                return [*names[: clocks[0]], "", *names[clocks[0] :]]
            if '"' in header and len(names) == len(first) - 1:
                return ["", *names]  # R leaves its row names unnamed
    if not aligned:
        return []
    placed: list[Row] = [[] for _ in spans]
    for phrase in phrases:
        for name in re.compile(r"\S+").finditer(header, *phrase.span()) if covered(phrase) > 1 else [phrase]:
            placed[int(np.argmax(overlaps(name)))].append(name[0])
    return [" ".join(words) for words in placed]
