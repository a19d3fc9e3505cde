"""How quick the page and the exports are with many rows: python benchmarks/page.py [ROWS]

The rows are made up. Times are CPU time: of the page's main thread, and of this process.
It needs Playwright for Python, and Chromium on PATH.
"""

import json
import shutil
import sys
import time

from playwright.sync_api import sync_playwright

from whenabouts.results.chronology import Chronology, CitedRow, Passage, Source
from whenabouts.timeline.corrections import correct
from whenabouts.view import export
from whenabouts.view.page_data import page_data

PER_SOURCE = 200


def made_up(size: int) -> Chronology:
    texts, rows = [""] * -(-size // PER_SOURCE), []
    for number in range(size):
        at, date = number // PER_SOURCE, f"{1900 + number // 12}-{number % 12 + 1:02}"
        title = f"Crew {number % 50} inspected bridge {number}"
        sentence = f"{title} in {date}, and wrote to the county about the state of its piers and deck."
        first = len(texts[at])
        start = first + sentence.index("inspected")
        mention = Passage(
            source=f"s{at}", start=start, end=start + 9, sentence=(first, first + len(sentence))
        )
        texts[at] += sentence + ("\n\n" if number % 4 == 3 else " ")
        rows.append(
            CitedRow(
                id=f"r{number}", title=title, events=(), actor=f"Crew {number % 50}", date=date,
                basis="stated", confidence=0.9, key=True, mentions=(mention,),
            )
        )  # fmt: skip
    sources = (Source(id=f"s{at}", name=f"report-{at}.txt", text=text) for at, text in enumerate(texts))
    return Chronology(sources=tuple(sources), rows=tuple(rows))


def main() -> None:
    chronology = made_up(int(sys.argv[1]) if sys.argv[1:] else 2000)
    for format in ("xlsx", "docx", "html"):
        began = time.process_time()
        content = export(chronology, format).content
        print(f"write {format:8}{time.process_time() - began:6.2f} s")
    sent, began = json.dumps(chronology.to_dict()), time.process_time()
    change = {"action": "set", "at": {"exact": "inspected", "suffix": " bridge 7 in"}, "date": "1890"}
    corrected = correct(Chronology.from_dict(json.loads(sent)), {"format": 1, "corrections": [change]})
    json.dumps(page_data(corrected))
    print(f"serve corrects{time.process_time() - began:6.2f} s")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.set_default_timeout(120_000)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent() -> float:
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        def search(words: str) -> None:
            page.evaluate(f"(s = document.querySelector('.wa-search')).value = '{words}'; s.oninput()")

        def click(selector: str) -> None:
            page.evaluate("(selector) => document.querySelector(selector).click()", selector)

        steps = {
            "open": lambda: page.set_content(content.decode()),
            "search": lambda: search("bridge 19"),
            "clear it": lambda: search(""),
            "select": lambda: click(".wa-row:last-child"),
            "correct": lambda: click(".wa-actions button:nth-child(2)"),
        }
        for name, step in steps.items():
            before = spent()
            step()
            print(f"{name:14}{spent() - before:6.2f} s")


if __name__ == "__main__":
    main()
