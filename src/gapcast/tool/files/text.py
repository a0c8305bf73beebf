"""From a path to its bytes, and from bytes to text."""

import codecs
import re
from pathlib import Path

import chardet

from gapcast.tool.files.words import quote

MAX_BYTES = 2**30

# No detector tells old code pages apart on the few letters of a header, so it is given only one.
CODE_PAGE = "cp1252"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", CODE_PAGE]
ASSUMED = f"code page {CODE_PAGE} assumed (if letters look wrong, give --encoding)"

OTHER_FORMATS: dict[bytes | tuple[bytes, ...], str] = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook or a locked one; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"%PDF": "a PDF; export the table as CSV",
    (b"\x89HDF", b"CDF\x01", b"CDF\x02"): "a NetCDF or HDF file; load it with xarray and call gapcast.fill",
    (b"\x89PNG", b"\xff\xd8\xff"): "a picture, not a table",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML, not a table; export the table as CSV",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"): "JSON, not a table; export the table as CSV",
}


def load_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        size = path.stat().st_size or MAX_BYTES  # a pipe has no size to ask for, so the read is bounded too
        if size > MAX_BYTES or len(content := file.read(size + 1)) > MAX_BYTES:
            raise ValueError(f"the file is larger than the limit of {MAX_BYTES / 2**20:,.0f} MiB")
    for signature, description in OTHER_FORMATS.items():
        if content.startswith(signature):
            raise ValueError(f"the file is {description}")
    return content


def decode(content: bytes, *, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, with one kind of line end and without loggers' control characters, and a note on what was assumed."""
    used = encoding or chardet.detect(content, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"] or "utf-8"
    try:
        text = content.decode(used)
    except (UnicodeError, LookupError):
        raise ValueError(f"the file is not text in {quote(used)}; name its encoding with --encoding") from None
    assumed = not encoding and not text.isascii() and codecs.lookup(used).name == CODE_PAGE
    for control in "\0\x1a\ufeff\u200b":
        text = text.replace(control, "")
    return re.sub(r"\r(?:\r*\n)?", "\n", text), [ASSUMED] if assumed else []
