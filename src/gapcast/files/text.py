"""From a path to its bytes, and from bytes to text."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

MAX_BYTES = 2**30

# Left free, or given more code pages, the detector reads short headers in the wrong script.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp874"]

OTHER_FORMATS: dict[bytes | tuple[bytes, ...], str] = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook or a locked one; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"%PDF": "a PDF; export the table as CSV",
    b"PAR1": "a Parquet file; load it with pandas and call gapcast.fill",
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


def decode(content: bytes, *, encoding: str | None = None) -> str:
    """The text, with one kind of line end and without the control characters that loggers and old systems leave."""
    encodings = [encoding] if encoding else ENCODINGS
    # No threshold: a table of numbers looks like noise to a detector made for prose.
    match = from_bytes(content, cp_isolation=encodings, threshold=float("inf"), preemptive_behaviour=False).best()
    if match is None:
        raise ValueError(f"the file is not text in {encoding or 'a known encoding'}; name its encoding with --encoding")
    text = str(match)
    for control in "\0\x1a\ufeff\u200b":
        text = text.replace(control, "")
    return re.sub(r"\r+\n|\r", "\n", text)
