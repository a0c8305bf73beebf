"""The book opened from disk in Chromium: the one that CHROMIUM names, or else `chromium` on PATH."""

from pathlib import Path

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import expect

from gapcast.study import paths
from gapcast.study.claim_words import intervals
from gapcast.study.evidence import anchor
from gapcast.tool import report

DESKTOP, PHONE = {"width": 1280, "height": 768}, {"width": 390, "height": 844}

pytestmark = pytest.mark.slow

CUT_OFF = """() => {
  const edge = document.querySelector("article").getBoundingClientRect().right + 1;
  const parts = document.querySelectorAll("article :is(h1, p, li, dt, dd, td, th, pre, img, figcaption, mjx-math)");
  const cut = [...parts].filter((part) => {
    const box = part.getBoundingClientRect();
    return box.width && (box.left < 0 || box.left + Math.max(box.width, part.scrollWidth) > Math.min(edge, innerWidth));
  });
  const slipped = [...document.querySelectorAll("article thead")].filter(
    (head) => head.offsetHeight && head.getBoundingClientRect().top > head.parentElement.getBoundingClientRect().top + 2
  );
  return [...cut, ...slipped].map((part) => part.outerHTML.slice(0, 100));
}"""

# Cells of four lines or more with a word or two on each.
CRAMPED = """(cells) => cells.filter((cell) => {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  const range = document.createRange(), lines = new Set();
  while (texts.nextNode()) {
    range.selectNode(texts.currentNode);
    for (const box of range.getClientRects()) lines.add(Math.round(box.bottom));
  }
  const count = [...lines].filter((line) => ![...lines].some((other) => other < line && line - other < 10)).length;
  return count > 3 && cell.textContent.split(" ").length <= 2 * count;
}).map((cell) => cell.textContent)"""

# The least contrast of any text with the colours behind it, by the formula of the Web Content Accessibility Guidelines.
LEAST_CONTRAST = """(parts) => {
  const channels = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1];
  const over = (top, under) => under.map((value, i) => top[3] * top[i] + (1 - top[3]) * value);
  const behind = (part) =>
    part ? over(channels(getComputedStyle(part).backgroundColor), behind(part.parentElement)) : [255, 255, 255];
  const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const colours = (part) => [null, "::before"].map((pseudo) => channels(getComputedStyle(part, pseudo).color));
  const ratios = parts.flatMap((part) => colours(part).map((colour) => light(colour) / light(behind(part))));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def settle(page):
    page.wait_for_selector("html[data-fitted]", state="attached")


def visit(page, file):
    page.goto(file.as_uri())
    settle(page)


def assert_in_view(part):
    """On the screen, and not under the header."""
    expect(part).to_be_in_viewport(ratio=0.99)
    assert part.evaluate(
        "(part) => (box => part.contains(document.elementFromPoint(box.x + 3, box.y + 3)))(part.getClientRects()[0])"
    )


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_verdict_on_the_front_page_leads_to_its_interval(page, site, screen):
    page.set_viewport_size(screen)
    visit(page, site / "index.html")
    expect(page.locator("article h1")).to_contain_text("What we found")
    verdicts = page.locator("article td a[href^='#']").all()
    claims = pd.read_csv(paths.result("claims.csv"))
    effects = {f"#{anchor(row)}": effect for row, effect in zip(claims.itertuples(), intervals(claims), strict=True)}
    assert len(verdicts) == len(claims)
    for verdict in [*verdicts[::20], verdicts[-1]]:
        verdict.click()
        row = page.locator("tr:target")
        assert_in_view(row)
        if screen == DESKTOP:
            assert_in_view(page.get_by_role("columnheader", name="Against the control"))
        expect(row).to_contain_text(verdict.inner_text())
        assert effects[verdict.get_attribute("href")] in row.inner_text()


def follow(page, link):
    """What the link leads to, which must be on the screen."""
    address = link.evaluate("(link) => link.href")
    link.click()
    page.wait_for_url(address)
    settle(page)
    expect(page.locator(":target")).to_be_in_viewport()
    return page.locator(":target")


@pytest.mark.parametrize("start", ["notebooks/00_overview.html", "README.html"])
def test_each_finding_leads_to_its_picture_and_its_control(page, site, start):
    for finding in range(4):
        for name, part in [("Picture", "img"), ("control", "tbody tr:visible")]:
            visit(page, site / start)
            link = page.locator("article ol > li").nth(finding).get_by_role("link", name=name, exact=True)
            assert_in_view(follow(page, link).locator(part).first)


def test_each_row_of_claims_leads_to_its_picture_of_readings_and_its_control(page, site):
    visit(page, site / "notebooks/00_overview.html")
    expected = {}  # by address, what must stand there
    for row in pd.read_csv(paths.result("claims.csv")).itertuples():
        cells = page.locator(f"tr#{anchor(row)} td:has(a)")
        links = dict(cells.evaluate_all("(all) => all.map((td) => [td.dataset.heading, td.firstChild.href])"))
        assert ("Readings" in links) == (row.readings != 0)
        assert ("Against the control" in links) == pd.notna(row.control)
        beside_the_verdict = page.locator(f"tr:has(a[href='#{anchor(row)}']) a[href*='.html']")
        assert beside_the_verdict.evaluate_all("(all) => all.map((a) => a.href)") == list(links.values())[:-1]
        facts = {
            "Readings": row.statement if row.notebook < "10" else "each claim under",
            "Against the control": row.control,
            "Notebook": f"{row.effect:+.3f}",
        }
        for heading, address in links.items():
            expected.setdefault(address, set()).add(facts[heading])
    for address in sorted(expected):
        page.goto(address)
        settle(page)
        target = page.locator(":target")
        expect(target).to_be_in_viewport()
        assert target.locator("img").count() == address.endswith(".png")
        if "_readings_" in address:
            heading = target.locator("xpath=preceding::h3[1]")
            assert_in_view(heading)
            expect(heading).to_contain_text(min(expected[address]))
        for fact in expected[address]:
            expect(target).to_contain_text(fact)


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_index_leads_to_a_figure_or_table_under_its_number(page, site, screen):
    page.set_viewport_size(screen)
    for title, part in [("Figure 3.2", "img"), ("Figure 4.24", "img"), ("Table 4.5", "tbody tr:visible")]:
        visit(page, site / "outputs.html")
        page.locator("article").get_by_role("link", name=title, exact=True).click()
        page.wait_for_url("**/notebooks/*")
        settle(page)
        assert_in_view(page.locator(f"figure:target {part}").first)
        expect(page.locator("figure:target figcaption")).to_contain_text(f"{title}.")


def test_named_files_download(page, site):
    visit(page, site / "notebooks/05_wdc_imputation.html")
    table = page.locator("figure:has(table) a[download]").first.inner_text()
    notebook = ["notebooks/05_wdc_imputation.ipynb", "notebooks/05_wdc_imputation.py"]
    for name in (table, "data/results/05_wdc_imputation_runs.csv", *notebook):
        with page.expect_download() as started:
            page.locator("article").get_by_role("link", name=Path(name).name).click()
        assert started.value.suggested_filename == Path(name).name
        assert started.value.path().read_bytes() == (paths.ROOT / name).read_bytes()


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_nothing_is_cut_off_cramped_or_tiny(page, site, html_files, screen):
    page.set_viewport_size(screen)
    cut = {}
    listings = [file for file in html_files if file.is_relative_to(site / "src")]
    for file in sorted(set(html_files) - {*listings[1:], site / "search.html", site / "index.html"}):
        visit(page, file)
        cut[file.name] = page.evaluate(CUT_OFF) + page.locator("article td").evaluate_all(CRAMPED)
        sizes = page.locator("div.math mjx-math").evaluate_all("(all) => all.map((math) => math.style.fontSize)")
        cut[file.name] += [size for size in sizes if size and int(size.rstrip("%")) < 70]
        assert page.locator("article .math:not(:has(mjx-math)), mjx-merror").count() == 0, file
    assert not {name: parts for name, parts in cut.items() if parts}


def test_the_report_on_a_readers_file_fits_a_phone(page, tmp_path):
    notebook = nbformat.read(paths.NOTEBOOKS / "your_series.ipynb", as_version=4)
    (tmp_path / "report.html").write_text(report.as_page(notebook, "gauge.csv", "gauge_filled.csv"), "utf-8")
    page.set_viewport_size(PHONE)
    page.goto((tmp_path / "report.html").as_uri())
    hidden = page.locator("html, table").evaluate_all("(all) => all.map((part) => part.scrollWidth - part.clientWidth)")
    assert hidden == [0, 0, 0, 0]


def test_a_figure_opens_at_full_size(page, site):
    page.set_viewport_size(PHONE)
    visit(page, site / "notebooks/01_data.html")
    page.locator("article figure img").first.click()
    page.wait_for_url("**/figures/*.png")


@pytest.mark.parametrize("query", ["Figure 4.24", "figure 4.2", "Table 3.1", "gapcast.fill"])
def test_the_search_puts_an_exact_name_first(page, site, query):
    page.goto(f"{(site / 'search.html').as_uri()}?q={query}")
    first = page.locator("#search-results li a").first
    expect(first).to_have_text(query, ignore_case=True)
    first.click()
    page.wait_for_url("**/*#*")
    settle(page)
    expect(page.locator(":target")).to_be_in_viewport()
    expect(page.locator(":target")).to_contain_text(query, ignore_case=True)


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_the_colours_follow_the_device_and_can_be_read(page, site, scheme):
    page.emulate_media(color_scheme=scheme)
    visit(page, site / "notebooks/06_wdc_window_size.html")
    expect(page.locator("html")).to_have_attribute("data-theme", scheme)
    texts = page.locator("article :is(figcaption, figcaption a, td, th)")
    assert texts.count() > 60
    assert texts.evaluate_all(LEAST_CONTRAST) >= 4.5


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_the_card_that_a_link_points_at_is_marked_and_can_be_read(page, site, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(PHONE)
    visit(page, site / "notebooks/00_overview.html")
    card = follow(page, page.locator("article td a[href^='#']").first)
    expect(card).to_have_css("outline-style", "solid")
    assert card.locator("td, a").evaluate_all(LEAST_CONTRAST) >= 4.5


def test_a_page_has_its_contents(page, site):
    visit(page, site / "notebooks/05_wdc_imputation.html")
    page.locator(".bd-toc").get_by_role("link", name="Downloads").click()
    expect(page.locator("#downloads h2")).to_be_in_viewport()
