"""The page in headless Chromium."""

import json
import random
import shutil
from dataclasses import replace
from importlib.resources import files

import pypdfium2
import pytest

from whenabouts.timeline.corrections import correct
from whenabouts.timex.prefixes import shifted
from whenabouts.view import export
from whenabouts.view.html import render_html, render_page
from whenabouts.view.page_data import page_data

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
        page = browser.new_page(offline=True)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page


@pytest.fixture
def show(tab):
    """Opens some HTML. The test fails if the page logs an error or asks for anything."""
    problems = []

    def note(problem):
        problems.append(problem)

    def show(html, width=1280, scheme="light"):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 700})
        tab.emulate_media(color_scheme=scheme)
        tab.set_content(html)
        return tab

    for kind in ("pageerror", "console", "request"):
        tab.on(kind, note)
    yield show
    for kind in ("pageerror", "console", "request"):
        tab.remove_listener(kind, note)
    assert not problems


def _titles(page):
    return page.locator(".wa-row:not([hidden]) .wa-row-title").all_text_contents()


def _press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def _saved(page, item):
    page.click(".wa-menu summary")
    with page.expect_download() as download:
        page.click(f".wa-choices >> text={item}")
    return download.value.path().read_bytes()


def _edit(page, row, **fields):
    page.click(f".wa-row:has-text('{row}')")
    page.click(".wa-card >> text=Edit")
    for name, value in fields.items():
        page.fill(f".wa-form [name={name}]", value)
    page.keyboard.press("Enter")


def test_key_rows_come_first_and_each_filter_shows_what_it_names(show, case):
    page = show(render_page(case))
    assert page.locator(".wa-row:visible .wa-when").all_text_contents()[:3] == [
        "3 days before admission",
        "undated",
        "2019",
    ]
    assert _saved(page, "CSV") == export(case, "csv").content
    page.fill(".wa-search", "NURSE")
    assert _titles(page) == []
    page.click("text=Show 1 more event")
    assert _titles(page) == ["A nurse said"]
    for choose, titles in [
        (lambda: page.click(".wa-chip:has-text('planned')"), ["She will return"]),
        (lambda: page.select_option(".wa-by-source", label="letter.pdf"), ["The surgeon operated"]),
        (lambda: page.select_option(".wa-by-actor", label="The surgeon"), ["The surgeon operated"]),
        (
            lambda: (page.fill(".wa-from", "6 March 2024"), _press(page, "Tab")),
            ["She left", "She will return"],
        ),
        (lambda: (page.fill(".wa-to", "2019-06"), _press(page, "Enter")), ["She moved house"]),
    ]:
        page.click(".wa-reset")
        choose()
        assert _titles(page) == titles


def test_the_keyboard_selects_explains_corrects_and_undoes(show, case):
    page = show(render_page(case))
    page.focus(".wa-chip:visible >> nth=-1")
    _press(page, "Tab", "End", "ArrowUp")
    assert "2 days after the operation (5 Mar 2024 14:02). The model is unsure" in page.inner_text(".wa-card")
    assert page.locator(".wa-text mark").all_inner_texts() == ["operated", "left", "two days later"]
    _press(page, "Enter", "Enter", "Tab")
    for typed, problem in [("24", "four digits"), ("2023-02-29", "calendar has no"), ("03/04/2021", "Which")]:
        page.keyboard.type(typed)
        _press(page, "Enter")
        assert problem in page.inner_text(".wa-problem")
        _press(page, *["Control+a"] * (problem != "Which"))
    assert page.locator(".wa-problem button").all_inner_texts() == ["3 Apr 2021", "4 Mar 2021"]
    _press(page, "Enter")
    assert page.locator("[aria-selected=true] :is(.wa-when, .wa-tag)").all_text_contents() == [
        "3 Apr 2021",
        "corrected",
    ]
    assert _titles(page).index("She left") == 3
    _press(page, "Control+z")
    assert (_titles(page).index("She left"), page.is_visible(".wa-undo")) == (5, False)
    _press(page, "Escape")
    assert page.locator("[aria-selected=true]").count() == 0


def test_the_saved_corrections_give_the_rows_that_the_page_showed(show, case):
    earlier = [{"action": "add", "title": "A call", "date": "2020"}]
    page = show(
        render_page(correct(case, {"format": 1, "corrections": earlier}), all=True, corrections=earlier)
    )
    _edit(page, "She was admitted", note="From the <b>chart", date="1 March 2024")
    _edit(page, "The surgeon operated", date="2024-03-04")
    assert "Also dated 5 Mar 2024 14:02 (notes.txt, line 2)." in page.inner_text(".wa-card")
    page.click(".wa-undo")
    _edit(page, "A call", title="A phone call")
    page.click(".wa-card >> text=Not key")
    page.click(".wa-row:has-text('A scan')")
    page.click(".wa-card >> text=Earlier")
    page.click("text=Merge into")
    page.click(".wa-row:has-text('She woke')")
    page.click(".wa-row:has-text('The surgeon')")
    page.click("text=Not the same event >> nth=0")
    page.click(".wa-row:has-text('She left')")
    page.click(".wa-actions >> text=Later")
    assert "the dates do not let" in page.inner_text(".wa-message")
    page.click(".wa-add")
    page.keyboard.type("A visit")
    page.fill(".wa-form [name=date]", "2024-03-10")
    _press(page, "Enter")

    page.locator(".wa-text >> text=woke").select_text()
    page.click(".wa-add")
    _press(page, "Enter")

    saved = json.loads(_saved(page, "Save 9 corrections"))
    again = page_data(correct(case, saved))
    assert not again["warnings"]
    assert _titles(page) == [row["title"] for row in again["rows"]]
    dates = page.locator(".wa-when").all_text_contents()
    assert dates == [row["marked"] or "undated" for row in again["rows"]]
    assert dates[_titles(page).index("She fell")] == "~27 Feb 2024"


def test_a_date_is_shifted_as_the_library_does(show):
    rng = random.Random(0)
    dates = ["2019", "2020-02", "2019-12-31", "2024-03-05T23:40", "0800", "-0043-03-15"]
    lengths = ["P0D", "P3D", "P2W", "P1M", "P7M", "P1Y", "P1Y2M", "PT45M", "PT36H", "P400D", "PXD", "P1DT2H"]
    asked = [(date, rng.choice(["", "-"]) + length) for date in dates for length in lengths]
    script = (files("whenabouts.view") / "page" / "dates.js").read_text(encoding="utf-8")
    found = show("").evaluate(
        f"(asked) => {{ {script}; return asked.map((each) => shifted(...each)); }}", asked
    )
    assert found == [shifted(*each) for each in asked]


def test_a_phone_shows_the_evidence_and_paper_every_row(show, random_doc):
    doc = random_doc(3, 68)
    rows = [replace(row, title=f"Happening {at} ends") for at, row in enumerate(doc.chronology)]
    page = show(render_page(replace(doc, chronology=tuple(rows)), all=True), 360, "dark")
    page.locator(".wa-row").nth(40).click()
    for part in ("[aria-selected=true] .wa-row-title", ".wa-why", ".wa-card .wa-words"):
        assert page.locator(part).evaluate(_IN_SIGHT)
    page.click("text=Merge into")
    assert page.is_visible(".wa-search") and not page.is_visible(".wa-card")
    page.click(".wa-message >> text=Cancel")
    assert page.is_visible(".wa-card")
    overflowing = "(all) => all.filter((element) => element.scrollWidth > element.clientWidth + 1).length"
    assert page.locator("html, .wa-app, .wa-panel, .wa-scroll").evaluate_all(overflowing) == 0
    printed = " ".join(each.get_textpage().get_text_range() for each in pypdfium2.PdfDocument(page.pdf()))
    assert [row.title for row in rows if row.title not in printed] == []


def test_two_views_in_a_notebook_keep_to_themselves(show, ward):
    page = show(
        "<body data-jp-theme-light=false><button>Run</button><details><summary>Out</summary></details>"
    )
    styles = """() => [...document.querySelectorAll("body, body > button, body > details > summary")]
        .map(getComputedStyle).map((style) => [style.font, style.color, style.margin, style.cursor])"""
    before = page.evaluate(styles)
    for _ in range(2):
        page.evaluate(
            "(html) => document.body.append(document.createRange().createContextualFragment(html))",
            render_html(ward),
        )
    first, second = page.locator(".wa").all()
    first.locator(".wa-all").click()
    assert [len(_titles(view)) for view in (first, second)] == [9, 7]
    assert page.evaluate(styles) == before
    assert first.evaluate("(view) => getComputedStyle(view).colorScheme") == "dark"
