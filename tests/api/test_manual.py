"""The manual's examples run, and print what it shows."""

import doctest
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "library.md"


@pytest.mark.slow
def test_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = MANUAL.read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, MANUAL.name, str(MANUAL), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert (failed, attempted) == (0, text.count(">>> "))
