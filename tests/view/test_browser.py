"""The page in headless Chromium."""

import shutil

import pytest

from whenabouts.view.html import render_html, render_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Browser tests need chromium on PATH.")

_IN_SIGHT = """(element) => {
    const { left, top, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(left + 3, top + height / 2));
}"""


@pytest.fixture(scope="module")
def tab():
    api = pytest.importorskip("playwright.sync_api", reason="Browser tests need Playwright for Python.")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_page(offline=True)


@pytest.fixture
def show(tab):
    """Opens some HTML. The test fails if the page logs an error or asks for anything."""
    problems = []

    def note(problem):
        problems.append(problem)

    def show(html, width=1280, scheme="light"):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        tab.set_content(html)
        return tab

    for kind in ("pageerror", "console", "request"):
        tab.on(kind, note)
    yield show
    for kind in ("pageerror", "console", "request"):
        tab.remove_listener(kind, note)
    assert not problems


def _selected(page):
    """The selected word in the text, and on the timeline."""
    return page.locator(".wa-event.wa-selected, [aria-selected=true] .wa-word").all_inner_texts()


def test_selecting_on_either_side_shows_the_other_and_the_evidence(show, plant):
    page = show(render_page(plant))
    page.click(".wa-event:text('burst')")
    assert _selected(page) == ["burst", "burst"]
    assert page.locator(".wa-lit").all_inner_texts() == ["9 February"]
    assert "by 9 Feb 2024" in page.inner_text(".wa-card")
    assert "second 67%, minute 22%" in page.locator(".wa-columns").nth(1).get_attribute("aria-label")
    page.locator(".wa-card button", has_text="closed").first.click()
    assert _selected(page) == ["closed", "closed"]
    page.click(".wa-row:has-text('reopen')")
    assert _selected(page) == ["reopen", "reopen"]
    page.click(".wa-time:text('1988')")
    assert _selected(page) == ["opened", "opened"]


def test_the_keyboard_filters_and_walks_both_orders(show, plant):
    page = show(render_page(plant))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return _selected(page)[:1]

    press("Tab", "Tab", "Space")
    assert page.locator(".wa-row:visible .wa-word").all_inner_texts() == [
        "opened",
        "burst",
        "closed",
        "reopen",
    ]
    assert press("Tab", "Tab", "Enter") == ["closed"]
    assert press("ArrowRight", "ArrowRight") == ["opened"]
    assert press("Tab", "ArrowDown") == ["burst"]
    assert press("ArrowDown", "ArrowDown") == ["reopen"]
    assert press("Home", "ArrowUp") == ["opened"]
    assert press("Escape") == []


def test_hiding_a_status_drops_its_selection(show, plant):
    page = show(render_page(plant))
    page.click(".wa-row:has-text('reopen')")
    for status in ("future", "ongoing", "finished"):
        page.click(f".wa-filter[data-status={status}]")
    assert _selected(page) == []
    assert page.inner_text(".wa-chart").strip() == "No status is chosen."


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_300_events_stay_readable(show, random_doc, width, scheme):
    page = show(render_page(random_doc(3, 300)), width, scheme)
    page.locator(".wa-event").first.click()
    page.keyboard.press("End")
    assert [part.evaluate(_IN_SIGHT) for part in page.locator(".wa-selected").all()] == [True, True]
    assert page.locator(".wa-card").is_visible()
    overflowing = "(all) => all.filter((element) => element.scrollWidth > element.clientWidth + 1).length"
    assert page.locator("html, .wa-text, .wa-chart, .wa-detail, .wa-row").evaluate_all(overflowing) == 0
    paper = page.locator(".wa").evaluate("(view) => getComputedStyle(view).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")


def test_two_views_in_a_notebook_keep_to_themselves(show, plant):
    page = show(
        "<body data-jp-theme-light=false><button>Run</button><details><summary>Out</summary></details>"
    )
    styles = """() => [...document.querySelectorAll("body, body > button, body > details > summary")]
        .map(getComputedStyle).map((style) => [style.font, style.color, style.margin, style.cursor])"""
    before = page.evaluate(styles)
    for _ in range(2):
        page.evaluate(
            "(html) => document.body.append(document.createRange().createContextualFragment(html))",
            render_html(plant),
        )
    first, second = page.locator(".wa").all()
    first.locator(".wa-filter[data-status=future]").click()
    second.locator(".wa-row").first.click()
    assert (_selected(first), _selected(second)) == ([], ["opened", "opened"])
    assert [view.locator(".wa-row:visible").count() for view in (first, second)] == [4, 5]
    assert page.evaluate(styles) == before
    assert first.evaluate("(view) => getComputedStyle(view).colorScheme") == "dark"
