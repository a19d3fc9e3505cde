"""Make the README's picture: python docs/images/screenshot.py

It needs Playwright for Python, Pillow, and Chromium on PATH.
The picture's fonts are Inter and Charis SIL.
"""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import whenabouts
from whenabouts.files import atomic_file
from whenabouts.view.html import render_page

HERE = Path(__file__).parent
DATES = {"news": "2024-03-11", "incident": "2024-03-07", "story": "2024-04-13"}
WIDTH, SCALE, MOST_BYTES = 1200, 1.5, 250_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--example", choices=DATES, default="incident")
    parser.add_argument("--select", default="passed", help="Words of the row to show selected.")
    parser.add_argument("--model", default="base")
    parser.add_argument("--output", type=Path, default=HERE / "timeline.png")
    asked = parser.parse_args()
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        parser.error("There is no chromium on PATH.")

    source = HERE.parents[1] / "examples" / f"{asked.example}.txt"
    doc = whenabouts.load(asked.model, typical=False)(
        source.read_text(encoding="utf-8"), date=DATES[asked.example]
    )
    titles = [row.title for row in doc.chronology if row.key]
    if not any(asked.select in title for title in titles):
        parser.error(f"{asked.select!r} is in no key row's title: {'; '.join(titles)}.")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic", "--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 600}, device_scale_factor=SCALE)
        page.set_content(render_page(doc, title=source.name))
        page.locator(".wa-row", has_text=asked.select).first.click()
        page.evaluate("document.activeElement.blur()")
        # Grow the window until no pane has to scroll.
        more = page.evaluate(
            """Math.max(...[".wa-scroll", ".wa-text"].map((name) => document.querySelector(name))
                .map((pane) => pane.scrollHeight - pane.clientHeight))"""
        )
        page.set_viewport_size({"width": WIDTH, "height": 600 + more + 2})
        page.mouse.move(0, 0)
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    # A palette takes a third of the space, and the page has few colours.
    for colours in (256, 128, 64):
        packed = io.BytesIO()
        shot.quantize(colours, dither=Image.Dither.NONE).save(packed, "PNG", optimize=True)
        if len(picture := packed.getvalue()) <= MOST_BYTES:
            break
    else:
        parser.error(f"The picture takes {len(picture):,} bytes, over {MOST_BYTES:,}: lower SCALE.")
    with atomic_file(asked.output) as partial:
        partial.write_bytes(picture)
    print(f"Wrote {asked.output}, {len(picture):,} bytes.")


if __name__ == "__main__":
    main()
