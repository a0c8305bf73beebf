"""What can be read off the book's files, with no browser."""

import re
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

import gapcast
from gapcast import companions, study
from gapcast.study import paths

pytestmark = pytest.mark.slow


def parsed(page):
    return BeautifulSoup(page.read_text("utf-8"), "html.parser")


def test_no_page_has_a_remote_asset_or_a_dead_link(html_files):
    pages = {page: page.read_text("utf-8") for page in html_files}
    for page, html in pages.items():
        assert not re.search(r'<(script|link|img)\b[^>]*(src|href)="(https?:)?//', html), page
        for target, anchor in set(
            re.findall(r'<(?:a|img) [^>]*(?:href|src)="(?!https?:|data:)([^"#]*)#?([^"]*)"', html)
        ):
            linked = (page.parent / unquote(target)).resolve() if target else page
            assert linked.exists(), (page, target)
            assert not anchor or f'id="{unquote(anchor)}"' in pages[linked], (page, target, anchor)


def test_every_figure_is_shown_and_every_result_can_be_downloaded(site):
    pages = [parsed(page) for page in (site / "notebooks").glob("*.html")]
    images = {image["src"]: image for page in pages for image in page.select("article figure img")}
    downloads = {link.text for page in pages for link in page.select("article a[download]")}
    for figure in (paths.ROOT / paths.FIGURES).iterdir():
        image = images[f"../figures/{figure.name}"]
        legend = image.find_parent("figure").figcaption.text
        assert image["alt"]
        assert image["alt"] in legend
        if number := re.match(r"fig(\d)-(\d+)", figure.name):
            assert legend.startswith(f"Figure {number[1]}.{int(number[2])}. ")
    files = [*(paths.ROOT / paths.RESULTS).iterdir(), *paths.NOTEBOOKS.glob("[0-9]*.ipynb")]
    assert {file.name for file in files} <= {name.rpartition("/")[2] for name in downloads}


def test_no_equation_is_left_as_text(site):
    for page in (page for page in (site / "notebooks").iterdir() if page.name[:2] <= paths.LAST_NOTEBOOK):
        prose = [
            text for part in parsed(page).select("article :is(p, li)") for text in part(string=True, recursive=False)
        ]
        assert not [text for text in prose if "$" in text], page


def test_a_readers_notebook_has_its_own_heading_and_its_text_stays_text(site):
    page = parsed(site / "notebooks/99_mine.html")
    sidebar = {
        heading.text.strip(): [link.text for link in heading.find_next("ul").select("a")]
        for heading in page.select("nav p.caption")
    }
    assert [heading for heading, titles in sidebar.items() if "My method" in titles] == ["Your own notebooks"]
    assert "printed by the reader" in page.article.text
    assert len(page.select("article img")) == 2
    caption = 'Errors <b>below</b> *5* "units" | $1 and $2, at `most`'
    assert [legend.text.startswith(caption) for legend in page.select("figcaption")] == [True] * 3
    assert parsed(site / "outputs.html").article.text.count(caption) == 3
    assert page.select("a[download][href$='99_mine_runs.csv']")


def test_a_link_to_a_module_shows_its_source(site):
    link = parsed(site / "notebooks/99_mine.html").article.find("a", string="the gaps")
    listing = parsed(site / "notebooks" / link["href"]).select_one("article pre").text
    assert listing == (paths.ROOT / "src/gapcast/gaps.py").read_text("utf-8")


def test_every_notebook_on_a_source_cites_it(site):
    sources = dict.fromkeys(["00", "01", "02", "03", "04", "05", "06", "07", "09"], "chiewchanwattana2005")
    sources |= {"11": "tuncel2018", "12": "ma2015", "13": "kuhi2015", "14": "kalina2021"}
    for number, key in sources.items():
        (page,) = (site / "notebooks").glob(f"{number}_*.html")
        assert parsed(page).select(f"article a[href$='references.html#{key}']"), page


def test_the_reference_has_every_public_name_and_all_that_a_fill_holds(site):
    page = parsed(site / "docs/api.html").article
    entries = {entry["id"] for entry in page.select("dt.sig[id]")}
    public = {f"{module.__name__}.{name}" for module in (gapcast, study, companions) for name in module.__all__}
    assert public - entries == {"gapcast.datasets"}
    assert page.select("a.reference[href='#gapcast.imputers.wdc.match_gaps']")
    listed = {name for field in page.select("dl.class dl.field-list strong") for name in field.text.split(", ")}
    held = {name for name in vars(gapcast.fill([1, None, 3], method="zero")) if not name.startswith("_")}
    assert held | {"classes_", "n_variables_"} <= listed


def test_no_words_of_a_docstring_are_taken_for_a_type(site):
    page = parsed(site / "docs/api.html").article
    assert {field.text for field in page.select("dl.field-list > dt")} == {
        "Parameters:",
        "Attributes:",
        "Returns:",
        "Raises:",
    }
    assert not page.select("dl.field-list em")
    assert "A row for each gap: column" in page.text


def test_the_front_page_offers_the_article(site):
    link = parsed(site / "notebooks/00_overview.html").article.find("a", string="The article")
    assert (site / "notebooks" / link["href"]).read_bytes() == (paths.ROOT / "article/article.pdf").read_bytes()
