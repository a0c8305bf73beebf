"""Build the executed notebooks and the docs into an offline book. `python -m gapcast.pipeline.book`."""

import shutil
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

from gapcast.study import paths


def build_book(site: Path) -> int:
    """The book's source mirrors the checkout, so that the same relative links work in both. Returns an exit code."""
    source = site.with_name(f"{site.name}-source")
    for folder in (source, site):
        shutil.rmtree(folder, ignore_errors=True)
    for folder in (Path("docs"), paths.FIGURES, paths.RESULTS):
        shutil.copytree(paths.ROOT / folder, source / folder)
    for name in ("data/README.md", "data/series.toml", "LICENSE", "CITATION.cff"):
        shutil.copy(paths.ROOT / name, source / name)
    (source / "notebooks").mkdir()
    entries: list[dict[str, str]] = []
    for path in sorted(paths.NOTEBOOKS.glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            if cell.metadata.get("jupyter", {}).get("source_hidden"):
                cell.metadata["tags"] = ["remove-input", "prose"]
        nbformat.write(notebook, source / "notebooks" / path.name)
        entries += _entries(path.stem, notebook)
    (source / "outputs.md").write_text(_index(entries), encoding="utf-8")
    contents = source / "docs" / "contents.txt"
    front = (paths.ROOT / "README.md").read_text(encoding="utf-8") + "\n" + contents.read_text(encoding="utf-8")
    (source / "index.md").write_text(front, encoding="utf-8")
    places = ["-c", source / "docs", "-d", source / ".doctrees", source, site]
    return build_main(["-W", "--keep-going", "-q", *map(str, places)])


def _entries(name: str, notebook: nbformat.NotebookNode) -> Iterator[dict[str, str]]:
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if entry := output.get("metadata", {}).get("gapcast"):
                yield entry | {"notebook": name}


def _index(entries: list[dict[str, str]]) -> str:
    sections = {
        "The dissertation's tables": [entry for entry in entries if entry["title"].startswith("Table")],
        "The dissertation's figures": [entry for entry in entries if entry["title"].startswith("Figure")],
        "Our additions": [entry for entry in entries if not entry["title"]],
    }
    lines = ["# Index of tables and figures"]
    for heading, rows in sections.items():
        lines += ["", f"## {heading}", "", "| Where | What | File |", "|---|---|---|"]
        for entry in sorted(rows, key=lambda entry: Path(entry["file"]).name):
            file, title = Path(entry["file"]), entry["title"] or f"Notebook {entry['notebook'][:2]}"
            where = f'<a href="notebooks/{entry["notebook"]}.html#{file.name}">{title.replace(" ", "&nbsp;")}</a>'
            caption = escape(entry["caption"]).replace("|", "&#124;")
            lines.append(f"| {where} | {caption} | [{file.suffix[1:].upper()}]({entry['file']}) |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if failure := build_book(paths.BUILD / "site"):
        sys.exit(failure)
    print("The book is at build/site/index.html")
