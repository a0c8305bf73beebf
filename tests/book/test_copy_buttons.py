"""What the book's copy buttons put on the clipboard, pasted into a shell or at Python's prompt in a clone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from gapcast.study import paths

pytestmark = pytest.mark.slow

PAGES = [paths.ROOT / "README.md", *sorted((paths.ROOT / "docs").glob("*.md"))]
WITH_BLOCKS = [page.relative_to(paths.ROOT).as_posix() for page in PAGES if "```" in page.read_text("utf-8")]
SHELL, PYTHON = ("sh", "console"), ("python", "py", "pycon")
# These take minutes or install packages.
NOT_RUN = ("make all", "make test", "make verify", "make guests", "pip install")
# By its first line, a block that the page tells the reader to add to a file.
ADDED_TO = {"Gauge 7": "gauge.csv", "[daily-maximum]": "data/series.toml"}

COPY_EACH = """async () => {
  const blocks = [];
  for (const button of document.querySelectorAll("article button.copybtn")) {
    await navigator.clipboard.writeText("");
    button.click();
    const language = button.closest("[class*=highlight-]").className.match(/highlight-(\\S+)/)[1];
    blocks.push([language, button.previousElementSibling.textContent, await navigator.clipboard.readText()]);
  }
  return blocks;
}"""


def copy_each(page, file):
    """For each block: its language, what it shows, and what its button copies."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(file.as_uri())
    page.wait_for_selector("article button.copybtn", state="attached")
    return page.evaluate(COPY_EACH)


def paste(text, program, clone):
    """Returns the standard error. The clone's environment is this interpreter's, and is active."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GAPCAST")} | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(clone / "src"),
        "MAKEFLAGS": "PY=python ENV=",
        "GAPCAST_WORKERS": "1",
    }
    done = subprocess.run(program, input=f"{text}\n\n", cwd=clone, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{text}\n{done.stderr}"
    return done.stderr


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_what_is_copied_from_the_manual_runs(page, site, name):
    clone, typed, errors_shown = site.parents[1], [], 0
    blocks = copy_each(page, (site / name).with_suffix(".html"))
    assert len(blocks) == (paths.ROOT / name).read_text("utf-8").count("```") // 2
    for language, shown, copied in blocks:
        assert copied.strip(), shown
        if language in SHELL:
            commands = copied.replace("\\\n", "").splitlines()
            quick = [command for command in commands if not any(words in command for words in NOT_RUN)]
            paste("\n".join(quick), ["sh", "-e"], clone)
        elif language in PYTHON:
            typed.append(copied)
            errors_shown += shown.count("Traceback")
        elif file := ADDED_TO.get(copied.splitlines()[0]):
            with (clone / file).open("a", encoding="utf-8") as stream:
                stream.write(f"{copied}\n")
    complaints = paste("\n\n".join(typed), [sys.executable, "-i"], clone)
    assert "SyntaxError" not in complaints, complaints
    assert complaints.count("Traceback") == errors_shown, complaints
    assert "IndentationError" not in complaints, complaints


def test_a_notebooks_cells_are_copied_as_they_stand(page, site):
    """To run them takes minutes, and tests/study/test_notebooks.py does so at a small size."""
    for file in sorted(set((site / "notebooks").glob("*.html")) - {site / "notebooks/00_overview.html"}):
        for _, shown, copied in copy_each(page, file):
            assert copied.strip() == shown.strip(), file
