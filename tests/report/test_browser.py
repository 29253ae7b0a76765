"""The site as a reader meets it: opened from disk in Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from abtransforms.report.folder import page_path
from tests.report.shops import HOSTILE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WIDTH = "path => path.getBBox().width"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def tab(browser, site):
    """An offline tab, which must end with no error logged and no request for anything outside the site."""
    tab, problems, requests = browser.new_page(offline=True), [], []
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(error.message))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    tab.close()
    assert problems == []
    assert [url for url in requests if not url.startswith(site.as_uri())] == []


def test_the_index_leads_to_a_page_whose_charts_are_drawn(tab, site):
    tab.goto((site / "index.html").as_uri())
    tab.get_by_role("link", name="winner").click()
    tab.wait_for_selector("#traffic .js-line", state="attached")
    charts = tab.locator(".chart").all()
    assert len(charts) == 6
    for chart in charts:
        assert max(line.evaluate(WIDTH) for line in chart.locator(".js-line").all()) > 100
    tab.get_by_role("link", name="All experiments").click()
    assert "need you today" in tab.inner_text("h1")


def test_labels_stay_text(tab, site):
    tab.goto((site / "index.html").as_uri())
    tab.get_by_role("link", name=HOSTILE[0]).click()
    tab.wait_for_selector("#traffic .js-line", state="attached")
    assert tab.inner_text("h1") == HOSTILE[0]
    assert tab.locator("#counts .variant").all_inner_texts() == HOSTILE
    tab.locator("#p_best .nsewdrag").hover()
    tab.wait_for_selector("#p_best .hoverlayer .legendtext")
    hover = tab.locator("#p_best .hoverlayer").text_content()
    assert all(label[:20] in hover for label in HOSTILE)
    assert tab.locator("img, a[href^=http], svg a").count() == 0
    assert tab.evaluate("window.hacked") is None


@pytest.mark.parametrize("path", ["index.html", page_path(HOSTILE[3])])
def test_nothing_scrolls_sideways(tab, site, path):
    tab.goto((site / path).as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for width in 960, 340:  # the narrowest window with tables, and a small phone
        tab.set_viewport_size({"width": width, "height": 700})
        assert tab.evaluate("document.documentElement.scrollWidth") == width
