"""What kind of thing a cell holds, judged by its shape."""

import re
from functools import lru_cache

from gapcast.tool.files.time_forms import form_of, shape_of
from gapcast.tool.files.words import is_missing

NUMBER = re.compile(
    r"[<>≤≥]?=?\s*[-+−–(]?[$€£¥฿]?\s?[-−]?(0[0.,'’]*|0{1,3}(\s000)+([.,]0*)?|[.,]0+)([eEdD][-+]?0+)?\s?[-)%*#]?"
)
NUMBER_WITH_TEXT = re.compile(r"[-+−]?0+[.,]0+\s?[^\s0]{1,6}|[-+−]?0+\s[^\s0]{1,3}")


@lru_cache(maxsize=2**14)
def kind(cell: str) -> str:
    """One of "missing", "number", "date", "clock" and "word"."""
    return _kind(shape_of(cell)) if not is_missing(cell) else "missing"


@lru_cache(maxsize=2**14)
def _kind(shape: str) -> str:
    found = form_of(shape)
    if NUMBER.fullmatch(shape) and not (found and re.match(r"0+\.0+\.0{2}", shape)):
        return "number"
    if found:
        return "clock" if found.grain == "clock" else "date"
    return "number" if NUMBER_WITH_TEXT.fullmatch(shape) else "word"
