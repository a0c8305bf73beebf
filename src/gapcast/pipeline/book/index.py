"""The book's index of tables and figures."""

from html import escape
from pathlib import Path
from urllib.parse import quote

from gapcast.pipeline.book.pages import Caption, download

SECTIONS = {"Table": "The dissertation's tables", "Figure": "The dissertation's figures", "": "Further ones"}


def index_page(captions: list[Caption]) -> str:
    lines = ["# Index of tables and figures"]
    for kind, heading in SECTIONS.items():
        entries = [caption for caption in captions if caption["title"].partition(" ")[0] == kind]
        if kind:
            entries.sort(key=lambda caption: caption["file"])
        lines += ["", f"## {heading}", "", '<dl class="gapcast-index">', *map(_entry, entries), "</dl>"]
    return "\n".join(lines) + "\n"


def _entry(caption: Caption) -> str:
    file, notebook = Path(caption["file"]), caption["notebook"]
    title = caption["title"] or f"Notebook {notebook[:2] if notebook[0].isdigit() else notebook}"
    place = f'<a href="notebooks/{quote(notebook)}.html#{quote(file.name)}">{escape(title)}</a>'
    text = escape(" ".join(caption["caption"].split()))
    return f"<dt>{place}</dt><dd>{text} {download(caption['file'], file.suffix[1:].upper(), root='')}</dd>"
