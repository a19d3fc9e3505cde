"""The server's page in headless Chromium."""

import io
import json
import shutil

import openpyxl
import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Browser tests need chromium on PATH.")


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="Browser tests need Playwright for Python.")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, serve):
    """The test fails if a script does, if the page's policy blocks anything, or if it asks another host."""
    url, page, problems = serve(max_bytes=2000), browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "status of" in line.text or problems.append(line.text))
    page.on("request", lambda request: request.url.startswith(f"{url}/") or problems.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert not problems


def _wait(page):
    page.wait_for_selector("body[aria-busy=false]")


def _submit(page, key, **fields):
    for name, value in fields.items():
        page.fill(f"#{name}", value)
    page.keyboard.press(key)
    _wait(page)


def _rows(page):
    return page.locator(".wa-row:not([hidden]) :is(.wa-when, .wa-row-title)").all_text_contents()


def _saved(page, item):
    page.click(".wa-menu summary")
    with page.expect_download() as download:
        page.click(f".wa-choices >> text={item}")
    return download.value.path().read_bytes()


def test_pasted_html_is_read_and_asked_about_and_the_work_is_kept(page, fake):
    text = "<span>The café <b>opened</b> on 03/04/2021. It closed last Friday. &lt;img src=x&gt;</span>"
    _submit(page, "Control+Enter", date="2024-02-12", text=text)
    assert _rows(page) == ["4 Mar 2021", "café opened", "9 Feb 2024", "It closed"]
    page.click("#doubt >> text=3 April")
    _wait(page)
    page.fill(".wa-search", "friday")
    _submit(page, "Enter", question="What happened before it closed?")
    assert page.locator(".wa-match, .wa-answered").all_inner_texts() == ["opened", "opened"]
    assert (_rows(page), page.input_value(".wa-search")) == (["9 Feb 2024", "It closed"], "friday")

    page.click(".wa-match")
    page.click(".wa-actions >> text=Edit")
    page.fill(".wa-form [name=title]", "It opened")
    with page.expect_response("**/ask") as again:
        page.keyboard.press("Enter")
    assert again.value.request.post_data_json["corrections"][0]["title"] == "It opened"
    page.wait_for_selector(".wa-tag")
    page.once("dialog", lambda warning: warning.accept())
    page.reload()
    page.wait_for_selector(".wa-tag")
    assert (_rows(page)[:2], len(fake.texts)) == (["3 Apr 2021", "It opened"], 2)
    assert page.inner_text(".wa-question") == "What happened before it closed?"
    page.go_back()
    assert page.input_value("#text") == text and page.is_visible("#text")


def test_files_give_one_chronology_and_every_export(page):
    page.set_viewport_size({"width": 360, "height": 700})
    corrections = {"format": 1, "corrections": [{"action": "add", "title": "A visit", "date": "1990"}]}
    files = {
        "a.md": b"The mill **opened** in 1988.",
        "b.txt": b"A barge drifted in 1995. Nobody noticed.",
        "c.pdf": b"%PDF-1.7",
        "corrections.json": json.dumps(corrections).encode(),
    }
    page.set_input_files("#picker", [{"name": n, "mimeType": "", "buffer": b} for n, b in files.items()])
    page.wait_for_selector("text=Corrections to apply: 1")
    assert page.locator("#writing .primary").bounding_box()["y"] < 660
    page.click("#writing .primary")
    _wait(page)
    assert "Left out c.pdf" in page.inner_text("#problem")
    assert _rows(page)[1::2] == ["mill opened", "A visit", "barge drifted", "Nobody noticed"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert len(_saved(page, "Timesketch").splitlines()) == 3
    assert "1 undated row" in page.inner_text(".wa-message")
    page.fill(".wa-search", "mill")
    _, row = openpyxl.load_workbook(io.BytesIO(_saved(page, "Excel"))).active.values
    assert (row[3], row[5]) == ("mill opened", "a.md")


def test_the_form_loses_nothing_and_a_long_reading_can_be_cancelled(page, fake):
    page.fill("#text", "Mine ended.")
    page.once("dialog", lambda warning: warning.dismiss())
    page.click("#example")
    assert page.input_value("#text") == "Mine ended."
    page.once("dialog", lambda warning: warning.accept())
    page.click("#example")
    assert page.input_value("#date") == "2024-02-12"
    page.fill("#text", "word " * 500)
    assert page.input_value("#date") == ""
    _submit(page, "Control+Enter")
    assert "more than 2,000 characters" in page.inner_text("#problem")

    page.fill("#date", "0024-02-12")
    _submit(page, "Control+Enter", text="It ended.")
    assert not fake.texts
    fake.go.clear()
    page.fill("#date", "")
    page.click("#writing .primary")
    page.wait_for_selector("progress[value='0.5']")
    _submit(page, "Escape")
    assert page.is_visible("#text") and not page.is_visible("#problem")
