"""Gather the book's pages and build them. Its folders mirror the checkout's, so the same links work in both."""

import re
import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell
from sphinx.cmd.build import build_main

from gapcast.pipeline.book.index import index_page
from gapcast.pipeline.book.pages import Caption, as_page, linked_to_pages
from gapcast.study import paths

FRONT = "00_overview"
LINK = re.compile(r"\]\(([^\s)#:]+)[)#]")
REDIRECT = f"""<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url=notebooks/{FRONT}.html">
<title>gapcast</title>
<a href="notebooks/{FRONT}.html">Open the book</a>
"""


def build_book(site: Path) -> int:
    """Returns an exit code. Any warning of Sphinx's is a failure."""
    source = site.with_name(f"{site.name}-source")
    for folder in (source, site):
        shutil.rmtree(folder, ignore_errors=True)
    notebooks = [*sorted(paths.NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")), paths.NOTEBOOKS / "your_series.ipynb"]
    _write_pages(source, notebooks)
    for folder in (paths.FIGURES, paths.RESULTS):
        shutil.copytree(paths.ROOT / folder, site / folder)
    _write(site / "index.html", REDIRECT)
    places = ["-c", source / "docs", "-d", source / ".doctrees", source, site]
    return build_main(["-W", "--keep-going", "-q", *map(str, places)])


def _write_pages(source: Path, notebooks: list[Path]) -> None:
    shutil.copytree(paths.ROOT / "docs", source / "docs")
    texts = {page: page.read_text(encoding="utf-8") for page in (paths.ROOT / "docs").glob("*.md")}
    captions: list[Caption] = []
    for path in notebooks:
        page, its_captions = as_page(path, with_code=path.stem != FRONT)
        if path.stem == FRONT:
            page.cells.append(new_markdown_cell(_contents(notebooks)))
        _write(source / "notebooks" / path.name, nbformat.writes(page))
        texts[path] = "\n".join(cell.source for cell in page.cells if cell.cell_type == "markdown")
        captions += its_captions
    _write(source / "outputs.md", index_page(captions))
    for path, text in texts.items():
        _follow_links(source, path, text)
    for path in (paths.ROOT / "README.md", paths.ROOT / "data/README.md"):
        _add(source, path)


def _contents(notebooks: list[Path]) -> str:
    """The sidebar: docs/contents.txt, in which the reader's own notebooks take the place of a comment."""
    own = [f"/notebooks/{path.stem}\n" for path in notebooks if paths.LAST_NOTEBOOK < path.stem[:2] <= "99"]
    part = f"```{{toctree}}\n:hidden:\n:caption: Your own notebooks\n\n{''.join(own)}```" if own else ""
    return (paths.ROOT / "docs/contents.txt").read_text(encoding="utf-8").replace("% the reader's own notebooks", part)


def _follow_links(source: Path, page: Path, text: str) -> None:
    for link in LINK.findall(text):
        _add(source, (page.parent / link).resolve())


def _add(source: Path, file: Path) -> None:
    """Bring in a file that a page links to: Markdown and Python as pages, anything else as a download."""
    if not (file.is_file() and file.is_relative_to(paths.ROOT)):
        return  # Sphinx names the dead link
    name = file.relative_to(paths.ROOT).as_posix()
    copy = source / (f"{name}.md" if file.suffix == ".py" else name)  # a link to x.py then finds the page "x.py"
    if copy.exists():
        return
    if file.suffix == ".py":
        listing = f"`````{{code-block}} python\n{file.read_text(encoding='utf-8')}`````"
        _write(copy, f"---\norphan: true\nnosearch: true\n---\n# `{name}`\n\n{listing}\n")
    elif file.suffix == ".md":
        text = file.read_text(encoding="utf-8")
        _write(copy, "---\norphan: true\n---\n" + linked_to_pages(text))
        _follow_links(source, file, text)
    else:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
