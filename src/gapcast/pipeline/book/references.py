"""Write docs/references.md from the .bib file. `python -m gapcast.pipeline.book.references`."""

from pybtex.database import Entry, parse_file

from gapcast.study import paths

BIBLIOGRAPHY = paths.ROOT / "docs/references.bib"
PAGE = BIBLIOGRAPHY.with_suffix(".md")
OPENING = """<!-- Made from references.bib by `python -m gapcast.pipeline.book.references`. -->

# References

Each work stands under its key in [references.bib](references.bib).
"""


def reference_page() -> str:
    """Keys are headings, since links to those work on GitHub, in JupyterLab and in the book alike."""
    entries = parse_file(BIBLIOGRAPHY, encoding="utf-8").entries
    return OPENING + "".join(f"\n## {key}\n\n{_reference(entries[key])}\n" for key in sorted(entries))


def _reference(entry: Entry) -> str:
    field = entry.fields.get
    *others, last = map(str, entry.persons["author"])
    authors = f"{', '.join(others)} and {last}" if others else last
    within = field("journal") or field("booktitle")
    volume = field("volume", "") + (f"({field('number')})" if field("number") else "")
    details = map(field, ["type", "publisher", "pages"])
    where = ", ".join(filter(None, [within and f"*{within}* {volume}".strip(), *details]))
    sentences = filter(None, [f"{authors} ({field('year')})", field("title"), where, field("note")])
    text = ". ".join(sentences).replace("{", "").replace("}", "").replace("--", "–") + "."
    return f"{text} <https://doi.org/{field('doi')}>" if field("doi") else text


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
