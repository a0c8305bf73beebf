"""An executed notebook as a page of the book, which shows more than the .ipynb holds."""

import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image

from gapcast.study import paths

Caption = dict[str, Any]  # the metadata that `Chapter` gives a caption, and the name of its notebook


def as_page(path: Path, *, with_code: bool = True) -> tuple[NotebookNode, list[Caption]]:
    """Generated prose, tables and figures become Markdown, and the notebook's files are listed at the end."""
    notebook = nbformat.read(path, as_version=4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    captions = [caption | {"notebook": path.stem} for caption in map(_caption, outputs) if caption]
    cells = []
    for cell in notebook.cells:
        if cell.cell_type != "code":
            cells.append(cell)
            continue
        if with_code and not cell.metadata.get("jupyter", {}).get("source_hidden"):
            cells.append(new_code_cell(cell.source))
        cells += _output_cells(cell.outputs)
    if not any(cell.cell_type == "markdown" and cell.source.startswith("#") for cell in notebook.cells):
        cells.insert(0, new_markdown_cell(f"# `{path.stem}`"))
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = linked_to_pages(cell.source)
    notebook.cells = [*cells, new_markdown_cell(_downloads(path, captions))]
    return notebook, captions


def linked_to_pages(markdown: str) -> str:
    """Sphinx knows no address of a figure or a table, and leaves HTML alone. So these links are mended here."""
    as_html = re.sub(r"\[([^\]]+)\]\(([^\s)]+\.ipynb#[^\s)]+\.(?:png|csv))\)", r'<a href="\2">\1</a>', markdown)
    return re.sub(r'(<a href="[^":]+)\.ipynb(?=[#"])', r"\1.html", as_html)


def download(file: str, text: str, *, root: str = "../") -> str:
    """A link to a file of the checkout, which the book holds under the same path."""
    return f'<a href="{root}{quote(file)}" download>{escape(text)}</a>'


def _caption(output: NotebookNode) -> Caption:
    return output.get("metadata", {}).get("gapcast", {})


def _output_cells(outputs: list[NotebookNode]) -> Iterator[NotebookNode]:
    """A figure's caption follows its image, if that is shown; a table's comes before it."""
    captions = [_caption(output) for output in outputs]
    for place, (output, caption) in enumerate(zip(outputs, captions, strict=True)):
        before, after = captions[place - 1] if place else {}, next(iter(captions[place + 1 :]), {})
        if _is(before, ".csv") or (_is(after, ".png") and after["shown"]):
            continue
        if _is(caption, ".png"):
            yield _block(caption, _image(caption) + _legend(caption))
        elif _is(caption, ".csv"):
            yield _block(caption, _legend(caption) + outputs[place + 1].data["text/html"])
        elif "text/markdown" in output.get("data", ()):
            yield new_markdown_cell(output.data["text/markdown"])
        else:
            yield new_code_cell("...", outputs=[output], metadata={"tags": ["remove-input"]})  # empty ones are skipped


def _is(caption: Caption, suffix: str) -> bool:
    return caption.get("file", "").endswith(suffix)


def _image(caption: Caption) -> str:
    """It links to itself at full size. With its size given, the page does not shift under a link's target."""
    with Image.open(paths.ROOT / caption["file"]) as image:
        size = f'width="{image.width}" height="{image.height}"'
    address = f"../{quote(caption['file'])}"
    return f'<a href="{address}" title="Enlarge"><img src="{address}" alt="{escape(caption["caption"])}" {size}></a>'


def _legend(caption: Caption) -> str:
    title = f"<strong>{caption['title']}.</strong> " if caption["title"] else ""
    file = download(caption["file"], caption["file"])
    return f"<figcaption>{title}{escape(caption['caption'])} <small>{file}</small></figcaption>"


def _block(caption: Caption, html: str) -> NotebookNode:
    """On one line, so that Markdown leaves it alone. `output` lets the search find a number of the dissertation's."""
    line = " ".join(f'<figure id="{escape(Path(caption["file"]).name)}">{html}</figure>'.split())
    target = f"```{{output}} {caption['title']}\n```\n" if caption["title"] else ""
    return new_markdown_cell(f"{target}```{{container}} gapcast-output\n{line}\n```")


def _embedded(file: Path) -> str:
    """The link holds the file itself. From disk, a browser would show a linked notebook as text and not save it."""
    address = f"data:application/octet-stream;base64,{b64encode(file.read_bytes()).decode()}"
    return f'<a download="{escape(file.name)}" href="{address}">{escape(file.name)}</a>'


def _downloads(path: Path, captions: list[Caption]) -> str:
    executed, source = _embedded(path), _embedded(path.with_suffix(".py"))
    lines = [f"## Downloads\n\n<p>This notebook is {executed}, which is built from {source}.</p>"]
    saved = {(paths.RESULTS / file.name).as_posix() for file in (paths.ROOT / paths.RESULTS).glob(f"{path.stem}_*")}
    if unshown := sorted(saved - {caption["file"] for caption in captions}):
        lines.append("\nIt also writes these results, which are not shown above:\n")
        lines += [f"- {download(file, Path(file).name)}" for file in unshown]
    return "\n".join(lines)
