import re

from pybtex.database import parse_file

from gapcast.pipeline.book.references import BIBLIOGRAPHY, PAGE, reference_page
from gapcast.study import paths


def test_the_list_of_references_is_the_bib_file():
    assert PAGE.read_text("utf-8") == reference_page(), "run python -m gapcast.pipeline.book.references"


def test_every_citation_has_its_entry():
    pages = [*paths.NOTEBOOKS.glob("*.py"), *paths.ROOT.glob("*/*.md"), *paths.ROOT.glob("*.md")]
    cited = {key for page in pages for key in re.findall(r"references\.md#([^)\s]+)\)", page.read_text("utf-8"))}
    assert "chiewchanwattana2005" in cited
    assert cited <= set(parse_file(BIBLIOGRAPHY, encoding="utf-8").entries)
