import fcntl
import os
import shutil
import warnings
from base64 import b64encode

import nbformat
import pandas as pd
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import sync_playwright

from gapcast.pipeline.book.site import build_book
from gapcast.pipeline.notebooks import KERNEL
from gapcast.study import output, paths

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
CAPTION = 'Errors <b>below</b> *5* "units" | $1 and $2,\n\nat `most`'


def add_a_readers_notebook(root, patch):
    outputs = [new_output("stream", text="printed by the reader\n")]

    def display(forms, raw, metadata=None):
        forms = {kind: form if isinstance(form, str) else b64encode(form).decode() for kind, form in forms.items()}
        outputs.append(new_output("display_data", forms, metadata=metadata or {}))

    patch.setattr(output, "display", display)
    patch.setenv("GAPCAST_OUTPUT", str(root))
    chapter, table = output.Chapter("99_mine"), pd.DataFrame({f"Window {size}": [12.6] for size in range(30)})
    for name, shown in [("seen", True), ("unseen", False)]:
        chapter.figure(Figure(figsize=(2, 1)), name, CAPTION, shown=shown)
    chapter.table(table, "errors", CAPTION)
    chapter.save(table, "runs")
    prose = new_markdown_cell("# My method\n\n### It follows [the gaps](../src/gapcast/gaps.py)")
    notebook = new_notebook(cells=[prose, new_code_cell("mine()", outputs=outputs)], metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, root / "notebooks/99_mine.ipynb")
    (root / "notebooks/99_mine.py").write_text("mine()\n")


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """The book of a copy of this checkout, with a reader's notebook added. One worker builds it for all."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    root, status = shared / "a book", shared / "book-status"
    with status.open("a") as lock, pytest.MonkeyPatch.context() as patch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            shutil.copytree(paths.ROOT, root, ignore=shutil.ignore_patterns(".*", "build", "dist"))
            patch.setattr(paths, "ROOT", root)
            patch.setattr(paths, "NOTEBOOKS", root / "notebooks")
            add_a_readers_notebook(root, patch)
            with warnings.catch_warnings(action="ignore", category=PendingDeprecationWarning):  # Sphinx's extensions'
                lock.write(str(build_book(root / "build/site")))
    assert status.read_text() == "0", "the book did not build without a warning"
    return root / "build/site"


@pytest.fixture(scope="session")
def html_files(site):
    return sorted(page for page in site.rglob("*.html") if "_static" not in page.parts)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH, and CHROMIUM names none")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A tab with no network, in which a remote request, a missing file or a script's error fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 768}, offline=True, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.on("requestfailed", lambda request: "NOT_FOUND" in request.failure and faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert not faults
