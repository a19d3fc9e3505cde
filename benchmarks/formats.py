"""Whether a text gives the same events and dates however it is saved, and how fast a long PDF is read.

Needs LibreOffice (soffice) and Chromium on the path:

    python benchmarks/formats.py same
    python benchmarks/formats.py speed
"""

import argparse
import html
import subprocess
import tempfile
import textwrap
import time
from collections import Counter
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path

import whenabouts

DATE = "2025-05-20"
#: Ten texts, parted by lines of "=". "# " starts a heading, "- " an item, and tabs part the cells of a row.
TEXTS = Path(__file__).with_name("formats.txt").read_text(encoding="utf-8").strip().split("\n\n=====\n\n")
# Small pages, so that sentences run over them, under a header with a date of its own.
TWO_COLUMNS = """<style>
@page { size: 150mm 95mm; margin: 17mm 10mm;
        @top-left { content: "Case file, 30 June 2024"; font-size: 8pt; vertical-align: top }
        @bottom-center { content: "Page " counter(page) } }
body { columns: 2; column-fill: auto; text-align: justify; orphans: 1; widows: 1; font-size: 11pt }
table { column-span: all } td { vertical-align: top; text-align: left }
</style>"""


def as_html(text: str, style: str = "") -> str:
    body = []
    for block in html.escape(text, quote=False).split("\n\n"):
        lines = block.split("\n")
        if "\t" in block:
            rows = ("<tr><td>" + line.replace("\t", "</td><td>") + "</td></tr>" for line in lines)
            body.append(f"<table>{''.join(rows)}</table>")
        elif block.startswith("- "):
            body.append(f"<ul>{''.join(f'<li>{line[2:]}</li>' for line in lines)}</ul>")
        else:
            body.append(f"<h2>{block[2:]}</h2>" if block.startswith("# ") else f"<p>{'<br>'.join(lines)}</p>")
    head = f'<head><meta charset="utf-8">{style}</head>'
    return f'<!DOCTYPE html><html lang="en">{head}<body>{"".join(body)}</body></html>'


def convert(files: list[Path], to: str, folder: Path) -> None:
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    source = ["--infilter=HTML (StarWriter)"] if files[0].suffix == ".html" else []
    command = ["soffice", profile, "--headless", *source, "--convert-to", to, "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True)


def print_pdf(page: Path, pdf: Path, *flags: str) -> None:
    if pdf.exists():
        return
    pdf.parent.mkdir(exist_ok=True)
    quiet = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    profile = f"--user-data-dir={pdf.parent.parent / 'browser'}"
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        profile,
        *quiet,
        *flags,
        f"--print-to-pdf={pdf}",
        page,
    ]
    subprocess.run(command, check=True, capture_output=True)


def as_mail(content: str, subtype: str, encoding: str) -> bytes:
    message = EmailMessage()
    message["From"], message["Date"] = "Pat Example <pat@example.com>", "Tue, 20 May 2025 23:59:00 -0000"
    message.set_content(content, subtype=subtype, cte=encoding)
    return message.as_bytes()


def save(root: Path) -> None:
    """Each text in each form, as root/FORM/NUMBER.SUFFIX."""
    for number, text in enumerate(TEXTS):
        prose = [
            block if "\n" in block or block[0] == "#" else textwrap.fill(block, 30)
            for block in text.split("\n\n")
        ]
        forms = {
            "text/{}.txt": text.encode(),
            "text, 30 columns/{}.txt": "\n\n".join(prose).encode(),
            "text, quoted/{}.txt": textwrap.indent("\n\n".join(prose), "> ", bool).encode(),
            "text, lower case/{}.txt": text.lower().encode(),
            "source/{}.html": as_html(text).encode(),
            "source/{}.columns": as_html(text, TWO_COLUMNS).encode(),
            "mail, quoted-printable/{}.eml": as_mail(text, "plain", "quoted-printable"),
        }
        for name, data in forms.items():
            path = root / name.format(number).replace(".columns", "-columns.htm")
            path.parent.mkdir(exist_ok=True, parents=True)
            path.write_bytes(data)
        print_pdf(root / f"source/{number}.html", root / f"PDF, Chromium/{number}.pdf")
        print_pdf(
            root / f"source/{number}-columns.htm",
            root / f"PDF, Chromium, two columns/{number}.pdf",
            "--no-pdf-header-footer",
        )
    convert(sorted(root.glob("source/*.html")), "docx:MS Word 2007 XML", root / "DOCX, LibreOffice")
    documents = sorted(root.glob("DOCX, LibreOffice/*"))
    convert(documents, "pdf", root / "PDF, LibreOffice")
    convert(documents, "html", root / "HTML, LibreOffice")
    (root / "mail, HTML").mkdir(exist_ok=True)
    for page in root.glob("HTML, LibreOffice/*.html"):
        (root / f"mail, HTML/{page.stem}.eml").write_bytes(as_mail(page.read_text("utf-8"), "html", "base64"))


def dated_events(doc: whenabouts.Doc) -> Iterator[tuple[str, str | None, str | None]]:
    for event in doc.events:
        # A message is dated to the minute, and a file to the day.
        bounds = (
            bound and bound.removesuffix("T23:59") for bound in (event.when.earliest, event.when.latest)
        )
        yield "".join(event.text.lower().split()), *bounds


def same(root: Path, model: str) -> None:
    if not (root / "mail, HTML").exists():
        save(root)
    nlp = whenabouts.load(model, typical=False)
    wanted = [Counter(dated_events(nlp(text, date=DATE))) for text in TEXTS]
    print(f"{sum(each.total() for each in wanted)} events in {len(TEXTS)} texts")
    for form in sorted(path for path in root.iterdir() if "," in path.name):
        found = [
            Counter(dated_events(nlp(whenabouts.read(file), date=DATE))) for file in sorted(form.iterdir())
        ]
        pairs = list(zip(wanted, found, strict=True))
        events = sum((a & b).total() for a, b in pairs)
        print(f"{form.name}: {sum(a == b for a, b in pairs)} texts and {events} events are the same")
        for number, (a, b) in enumerate(pairs):
            if a != b:
                print(f"    text {number}: lost {list(a - b)}, gained {list(b - a)}")


def speed(root: Path, model: str, pages: int = 300, analysed: int = 300) -> None:
    prose = [
        block for text in TEXTS for block in text.split("\n\n") if len(block) > 200 and "\n" not in block
    ]
    page = "<div style='break-after: page'>" + "".join(f"<p>{block}</p>" for block in prose[:8]) + "</div>"
    root.mkdir(parents=True, exist_ok=True)
    (root / "long.html").write_text(f'<meta charset="utf-8">{page * pages}', encoding="utf-8")
    print_pdf(root / "long.html", root / "long/long.pdf")
    started = time.process_time()
    document = whenabouts.read(root / "long/long.pdf")
    reading = time.process_time() - started
    print(
        f"{document.blocks[-1].page} pages, {len(document.text.split()):,} words: read in {reading:.1f} CPU s"
    )
    end = max(block.end for block in document.blocks if block.page <= analysed)
    nlp = whenabouts.load(model, threads=1)
    nlp("It rained.")
    started = time.process_time()
    nlp(document.text[:end])
    analysis = time.process_time() - started
    print(f"{model} takes {analysis:.1f} CPU s for the first {analysed} pages")
    print(f"reading all, over analysing those: {reading / analysis:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["same", "speed"])
    parser.add_argument("--model", default="small")
    parser.add_argument("--folder", type=Path, help="Keep the saved files here, and use them again.")
    parser.add_argument(
        "--analysed", type=int, default=300, help="For speed: the pages that the model reads."
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).resolve()
        if options.what == "same":
            same(root, options.model)
        else:
            speed(root, options.model, analysed=options.analysed)


if __name__ == "__main__":
    main()
