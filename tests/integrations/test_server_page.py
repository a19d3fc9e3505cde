"""The server's page in headless Chromium."""

import shutil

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


def _submit(page, key, **fields):
    for name, value in fields.items():
        page.fill(f"#{name}", value)
    page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")


def test_a_chosen_file_is_read_in_place_of_the_text(page):
    page.set_input_files("#file", {"name": "a.md", "mimeType": "text/markdown", "buffer": b"It **opened**."})
    page.click("#writing .primary")
    page.wait_for_selector("body[aria-busy=false]")
    assert page.locator(".wa-row .wa-word").all_inner_texts() == ["opened"]


def test_a_text_gives_a_timeline_and_questions_give_marked_sentences(page):
    text = "The <img src=x> café opened in 1988. It closed last Friday."
    _submit(page, "Control+Enter", date="2024-02-12", text=text)
    assert page.locator(".wa-row .wa-word").all_inner_texts() == ["opened", "closed"]
    assert page.locator(".wa-when").all_inner_texts() == ["1988", "9 Feb 2024"]
    _submit(page, "Enter", question="What happened before it closed?")
    _submit(page, "Enter", question="Before it opened and <b>closed?")
    assert [answer.split("\n") for answer in page.locator(".wa-answer").all_inner_texts()] == [
        ["Before it opened and <b>closed?", "Nothing in the text answers this."],
        ["What happened before it closed?", "The <img src=x> café opened 75% in 1988."],
    ]
    page.click(".wa-match")
    assert page.locator(".wa-event.wa-selected, .wa-picked").all_inner_texts() == ["opened 75%", "opened"]

    page.set_viewport_size({"width": 360, "height": 740})
    overflowing = "(all) => all.filter((element) => element.scrollWidth > element.clientWidth + 1).length"
    assert page.locator("html, header, .wa-answers").evaluate_all(overflowing) == 0
    page.click("#clear")
    page.wait_for_selector(".wa-answers", state="detached")
    page.click("#edit")
    assert page.input_value("#text") == text


def test_a_refusal_is_shown_and_loses_nothing(page, fake):
    _submit(page, "Control+Enter", text="word " * 500)
    assert "larger than 2,000 bytes" in page.inner_text("#problem")
    page.click("#example")
    page.click("text=Show the timeline")
    page.wait_for_selector(".wa-row")
    assert not page.is_visible("#problem")
    fake.has_questions = False
    _submit(page, "Enter", question="What happened?")
    assert "no question tower" in page.inner_text("#problem")
    assert page.input_value("#question") == "What happened?" and page.is_visible(".wa-chart")
