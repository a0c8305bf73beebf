"""The book opened from disk in Chromium: the one that CHROMIUM names, or else `chromium` on PATH."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from gapcast.study import paths
from gapcast.study.claim_words import intervals
from gapcast.study.summary import anchor

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
DESKTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH, and CHROMIUM names none"),
]

CUT_OFF = """() => {
  const edge = document.querySelector("article").getBoundingClientRect().right + 1;
  const parts = document.querySelectorAll("article :is(h1, p, li, dt, dd, td, th, pre, img, figcaption, mjx-math)");
  const cut = [...parts].filter((part) => {
    const box = part.getBoundingClientRect();
    return box.width && (box.left < 0 || box.left + Math.max(box.width, part.scrollWidth) > Math.min(edge, innerWidth));
  });
  return cut.map((part) => part.outerHTML.slice(0, 100));
}"""

# The least contrast of any text with the colours behind it, by the formula of the Web Content Accessibility Guidelines.
LEAST_CONTRAST = """(parts) => {
  const channels = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1];
  const over = (top, under) => under.map((value, i) => top[3] * top[i] + (1 - top[3]) * value);
  const behind = (part) =>
    part ? over(channels(getComputedStyle(part).backgroundColor), behind(part.parentElement)) : [255, 255, 255];
  const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const ratios = parts.map((part) => light(channels(getComputedStyle(part).color)) / light(behind(part)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A tab with no network, in which a remote request, a missing file or a script's error fails the test."""
    faults = []
    with browser.new_context(viewport=DESKTOP, offline=True, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.on("requestfailed", lambda request: "NOT_FOUND" in request.failure and faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert not faults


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
        expect(row).to_contain_text(verdict.inner_text())
        assert effects[verdict.get_attribute("href")] in row.inner_text()


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_index_leads_to_a_figure_or_table_under_its_number(page, site, screen):
    page.set_viewport_size(screen)
    for title, part in [("Figure 3.2", "img"), ("Figure 4.24", "img"), ("Table 4.5", "tbody tr")]:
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


def test_nothing_is_cut_off_on_a_phone(page, site, html_files):
    page.set_viewport_size(PHONE)
    cut = {}
    listings = [file for file in html_files if file.is_relative_to(site / "src")]
    for file in sorted(set(html_files) - {*listings[1:], site / "search.html", site / "index.html"}):
        visit(page, file)
        cut[file.name] = page.evaluate(CUT_OFF)
        assert page.locator("article .math:not(:has(mjx-math)), mjx-merror").count() == 0, file
    assert not {name: parts for name, parts in cut.items() if parts}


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


def test_a_page_has_its_contents_and_its_code_can_be_copied(page, site):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, site / "notebooks/05_wdc_imputation.html")
    page.locator(".bd-toc").get_by_role("link", name="Downloads").click()
    expect(page.locator("#downloads h2")).to_be_in_viewport()
    block = page.locator(".cell_input").first
    block.hover()
    block.locator("button.copybtn").click()
    assert page.evaluate("navigator.clipboard.readText()").strip() == block.locator("pre").inner_text().strip()
