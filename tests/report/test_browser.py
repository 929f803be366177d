"""The pages in an installed Chromium."""

import base64
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import softcmp as sc

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(not BROWSER, reason="the browser tests need chromium on PATH")

NAMES = ["<script>document.title='ran'</script>", "$x$", "_a & <b>b</b>", "林", "w" * 150]
SIZES = [9, 1200, 30, 2, 100]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    labels = np.repeat(NAMES, SIZES)
    rng = np.random.default_rng(0)
    runs = {name: rng.dirichlet([1] * 3, len(labels)) for name in NAMES[:2]}
    results = {
        "comparison": sc.compare(labels, runs["$x$"], names=(NAMES[0], NAMES[4])),
        "matching": sc.match_clusters(labels, runs["$x$"]),
        "leaderboard": sc.compare_many({NAMES[2]: labels}, runs),
    }
    folder = tmp_path_factory.mktemp("pages")
    for kind, result in results.items():
        result.to_html(folder / f"{kind}.html", provenance={NAMES[2]: NAMES[0]})
    return {kind: (folder / f"{kind}.html").as_uri() for kind in results}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=BROWSER, args=flags) as browser:
            yield browser


@pytest.fixture
def tab(browser):
    """A tab that fails its test on any console message, error or request beyond the file."""
    trouble = []
    with browser.new_page() as tab:
        tab.on("console", lambda message: trouble.append(message.text))
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("request", lambda r: r.is_navigation_request() or trouble.append(r.url[:80]))
        yield tab
    assert [each for each in trouble if not str(each).startswith("data:")] == []


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("kind", ["comparison", "matching", "leaderboard"])
def test_a_page_fits_and_shows_names_as_typed(tab, pages, kind, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(pages[kind])
    tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.evaluate("[...document.images].every(i => i.complete && i.naturalWidth)")
    assert tab.title() != "ran"
    text = tab.inner_text("main")
    assert [name for name in NAMES if name not in text] == []


def test_pictures_hold_names_as_text(tab, pages):
    tab.goto(pages["comparison"])
    svg = base64.b64decode(tab.locator("img").first.get_attribute("src").split(",")[1])
    assert set(NAMES[:4]) <= set(ElementTree.fromstring(svg).itertext())


def test_a_table_sorts_by_value_both_ways(tab, pages):
    tab.goto(pages["comparison"])
    table = tab.locator("table.sortable").first
    ascending = ["2", "9", "30", "100", "1,200"]
    for expected in (ascending, ascending[::-1]):
        table.get_by_role("button", name="Size").click()
        assert table.locator("td:nth-child(2)").all_inner_texts() == expected


def test_a_candidate_links_to_its_comparison(tab, pages):
    tab.goto(pages["leaderboard"])
    tab.get_by_role("link", name="$x$").click()
    assert tab.locator("details[open] summary").last.inner_text().startswith("$x$ against")


@pytest.mark.parametrize("kind", ["comparison", "matching", "leaderboard"])
def test_nothing_is_wider_than_the_paper(tab, pages, kind):
    tab.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    tab.emulate_media(media="print")
    tab.goto(pages[kind])
    assert tab.evaluate("document.documentElement.scrollWidth") <= 680
