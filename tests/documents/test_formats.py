import datetime
import io
import json
import re
import zipfile
import zlib
from email.message import EmailMessage

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml

from whenabouts import limits, read
from whenabouts.errors import InputError

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def parts(document):
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def pdf(*pages, trailer=b"", pack=zlib.compress):
    """Each page is its content stream, or a list of (x, y, text) with y from the top."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for page in pages:
        if not isinstance(page, bytes):
            page = b"".join(
                b"BT /F 10 Tf %d %d Td (%s) Tj ET\n" % (x, 800 - y, t.encode()) for x, y, t in page
            )
        stream = pack(page)
        objects.append(b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(stream), stream))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]"
            b"/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>" % len(objects)
        )
    kids = b" ".join(b"%d 0 R" % number for number in range(5, len(objects) + 1, 2))
    objects[1] = b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages))
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R" + trailer + b">>\n%%EOF"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def archive(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in files.items():
            target.writestr(name, content)
    return file.getvalue()


LEFT = [
    "The council met on Monday and then",
    "voted to close the pool on 12 Sep-",
    "tember, after a long hearing on the",
]
RIGHT = ["matter, and sent all of its own well-", "paid lifeguards home for the rest of", "the year."]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_columns_are_read_in_turn_and_split_words_are_joined(line_by_line):
    lines = [(x, 200 + 12 * n, text) for x, side in ((50, LEFT), (320, RIGHT)) for n, text in enumerate(side)]
    lines.sort(key=lambda line: line[1] * line_by_line)
    document = read(pdf([(200, 160, "A title that runs right across both columns"), *lines]))
    assert " ".join(parts(document)[1][1].split()) == (
        "The council met on Monday and then voted to close the pool on 12 September, after a long hearing "
        "on the matter, and sent all of its own well-paid lifeguards home for the rest of the year."
    )


def test_a_sentence_runs_on_under_running_headers_and_blocks_know_their_pages():
    bodies = ["In the end the company sold the", "warehouse in 2021.", "4 October 2021", "5 October 2021"]
    pages = [
        [(50, 70, "Report, 30 June 2024"), (50, 100, body), (300, 770, str(n))]
        for n, body in enumerate(bodies, 1)
    ]
    document = read(pdf(*pages))
    assert (
        document.text
        == "In the end the company sold the warehouse in 2021.\n\n4 October 2021\n\n5 October 2021"
    )
    assert ([block.page for block in document.blocks], document.date) == ([1, 3, 4], None)


def test_a_table_in_a_pdf_keeps_its_rows():
    cells = [
        *(
            (50, 200, "6 January 2019"),
            (200, 200, "The boiler failed, and a plumber"),
            (200, 212, "drained it."),
        ),
        *((50, 230, "21 February 2019"), (200, 230, "The agent inspected the flat.")),
    ]
    assert parts(read(pdf(cells))) == [
        ("table_row", "6 January 2019\tThe boiler failed, and a plumber drained it."),
        ("table_row", "21 February 2019\tThe agent inspected the flat."),
    ]


def test_a_cell_that_starts_above_its_neighbour_is_no_footnote_mark():
    cells = [(50, 205, "The agent came."), (200, 200, "21 December"), (200, 212, "2018")]
    assert read(pdf(cells)).text == "The agent came.\t21 December 2018"


def test_the_spaces_of_a_typewriters_font_part_no_cells():
    text = "The roof was rebuilt in June 2019."
    # Some fonts give each word the height of its ink, so equal spaces look unequal.
    page = b"".join(
        b"BT /F 10 Tf 1 0 0 %.1f %d 700 Tm (%s ) Tj ET\n"
        % (0.6 + at % 2 / 10, 50 + 6 * word.start(), word[0].encode())
        for at, word in enumerate(re.finditer(r"\S+", text))
    )
    assert read(pdf(page).replace(b"Helvetica", b"Courier  ")).text == text


def test_a_raised_mark_in_a_pdf_joins_no_number():
    page = b"BT /F 10 Tf 50 600 Td (It opened on May 1) Tj /F 6 Tf 4 Ts (5) Tj /F 10 Tf 0 Ts (, 1963.) Tj ET"
    assert read(pdf(page)).text == "It opened on May 1, 1963."


def test_a_scanned_page_is_named():
    image = b"q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"
    (warning,) = read(pdf([(50, 200, "It rained.")], image)).warnings
    assert "images were not read: 2." in warning.message
    with pytest.raises(InputError, match=r"without text.*Run OCR"):
        read(pdf(image))


def test_word_gives_headings_lists_and_tables_with_changes_accepted():
    source = docx.Document()
    source.add_heading("4 October 2021", 2)
    paragraph = source.add_paragraph("It opened on May 1")
    paragraph.add_run("5").font.superscript = True
    paragraph._p.append(parse_xml(f"<w:del {WORD}><w:r><w:delText>, 1950</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:moveFrom {WORD}><w:r><w:t>, 1951</w:t></w:r></w:moveFrom>"))
    paragraph._p.append(parse_xml(f"<w:ins {WORD}><w:r><w:t>, 1963.</w:t></w:r></w:ins>"))
    source.add_paragraph("We left", "List Bullet")
    table = source.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "6 Jan 2019"
    table.cell(0, 1).text, table.cell(1, 1).text = "It failed.", "We\nmended it."
    document = read(saved(source), name="mislabelled.txt")
    assert parts(document) == [
        ("heading", "4 October 2021"),
        ("paragraph", "It opened on May 1, 1963."),
        ("list_item", "We left"),
        ("table_row", "6 Jan 2019\tIt failed."),
        ("table_row", "6 Jan 2019\tWe mended it."),
    ]
    assert (document.blocks[0].level, document.date) == (2, None)


def test_a_workbook_and_its_csv_give_the_same_rows():
    book = openpyxl.Workbook()
    for row in (
        ["What", "When"],
        ["It failed, twice.", datetime.date(2019, 1, 6)],
        [],
        ["We left.", datetime.datetime(2019, 2, 1, 9, 30)],
    ):
        book.active.append(row)
    expected = "What\tWhen\n\nIt failed, twice.\t2019-01-06\n\nWe left.\t2019-02-01 09:30"
    assert read(saved(book)).text == expected
    for mark in ",;\t":
        table = 'What|When\r\n"It failed, twice."|2019-01-06\r\n|\r\nWe left.|2019-02-01 09:30\r\n'
        assert read(table.replace("|", mark).encode("utf-8-sig"), name="a.csv").text == expected


def test_mail_names_its_attachments_and_reads_a_forwarded_message():
    inner, message = EmailMessage(), EmailMessage()
    inner["From"], inner["Date"] = "b@example.com", "Fri, 1 Sep 2023 09:00:00 +0000"
    inner.set_content("It left.")
    message["From"], message["Date"] = "Zoë <z@example.com>", "Thu, 14 Sep 2023 16:20:00 +0200"
    message.set_content("The café shut.", charset="iso-8859-1")
    message.add_alternative("<p>The café shut.</p>", subtype="html")
    message.add_attachment(b"%PDF", "application", "pdf", filename="invoice.pdf")
    message.add_attachment(inner)
    document = read(message.as_bytes())
    assert [text.split("\n")[0] for _, text in parts(document)] == [
        *("From: Zoë <z@example.com>", "The café shut.", "From: b@example.com", "It left.")
    ]
    assert document.date == "2023-09-14T16:20+02:00"
    assert [(each.kind, "invoice.pdf" in each.message) for each in document.warnings] == [
        ("attachment", True)
    ]


def test_a_page_is_its_article_and_has_its_own_date():
    page = (
        '<meta property="article:modified_time" content="2024-01-01"><meta name="date" content="2022-03-17">'
        '<body class="with-sidebar"><header>Gazette</header><aside>3 May 2001</aside><article><h1>Ferry</h1>'
        '<p>It sank on the 1<sup>st</sup><sup><a href="#n">[2]</a></sup> in 9 m<sup>2</sup> of mud.</p>'
        '<div class="related-stories">A bus crashed.</div></article><footer>2024</footer>'
    )
    document = read(page.encode())
    assert (document.text, document.date) == ("Ferry\n\nIt sank on the 1st in 9 m² of mud.", "2022-03-17")


def test_the_date_that_is_used_is_named():
    document = read(b"---\ndate: 2019-07-22\n---\nIt rained.", name="a.md")
    for given, used, words in ((None, "2019-07-22", "own date"), ("2025-05-20", "2025-05-20", "in place of")):
        date, (notice,) = document.reference_date(given)
        assert (date, words in notice.message) == (used, True)


def test_teams_and_telegram_exports_are_chats():
    teams = {
        "createdDateTime": "2021-08-23T10:14:00Z",
        "from": {"user": {"displayName": "Ana"}},
        "body": {"content": "<p>It broke.</p>"},
    }
    telegram = {
        "date": "2021-08-23T10:14:00",
        "from": "Ana",
        "text": ["It ", {"type": "bold", "text": "broke."}],
    }
    for export in ({"value": [teams]}, {"messages": [telegram]}):
        assert read(json.dumps(export).encode()).text == "[2021-08-23, 10:14] Ana: It broke."


LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(" + b"o" * 32 + b")/U(" + b"u" * 32 + b")>>"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", pdf([(50, 50, "It rained.")], trailer=LOCK), "is an encrypted PDF"),
        ("a.pdf", pdf([(50, 50, "It rained.")])[:60], "damaged or cut short"),
        ("a.pdf", b"It rained.", "named as a PDF, but does not start as one"),
        ("a.docx", b"", "is empty"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted Word or Excel"),
        ("a.docx", archive({"word/document.xml": "<"}), "damaged, and cannot be read as a Word file"),
        ("a.xlsx", archive({"xl/workbook.xml": "<"})[:-30], "damaged or cut short"),
        ("a.odt", archive({"content.xml": ""}), "OpenDocument"),
        ("a.eml", b"It rained.", "not a mail message"),
        ("a.eml", b"From: a@example.com\nContent-Type: application/pkcs7-mime\n\nAAAA", "is encrypted"),
        ("a.csv", b'a,b\n"It rained,1\n', "closing quote"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "b"}\n', "whenabouts batch"),
    ],
    ids=range(12),
)
def test_a_bad_file_gets_one_line_that_names_the_cause(name, data, cause):
    with pytest.raises(InputError, match=rf"\A{name} .*{cause}.*\Z"):
        read(data, name=name)


@pytest.mark.parametrize(
    ("limit", "data"),
    [
        ("UNPACKED_BYTES", archive({"word/document.xml": " " * 3000})),
        ("UNPACKED_BYTES", pdf(b" " * 600, b" " * 600)),
        ("PDF_STREAM_BYTES", pdf(b" " * 3000)),
        ("PDF_STREAM_BYTES", pdf(b" " * 3000, pack=lambda page: zlib.compress(zlib.compress(page)))),
        ("PDF_PAGES", pdf(*[b""] * 1001)),
        ("TEXT_CHARACTERS", pdf([(50, 50, "It rained. " * 100)])),
    ],
    ids=range(6),
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=r"limit (of|is) 1,000"):
        read(data)


def test_no_external_entity_is_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    source = docx.Document()
    source.add_paragraph("It rained. ENTITY")
    with zipfile.ZipFile(io.BytesIO(saved(source))) as original:
        files = {name: original.read(name) for name in original.namelist()}
    declared = f'?><!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'.encode()
    files["word/document.xml"] = (
        files["word/document.xml"].replace(b"?>", declared, 1).replace(b"ENTITY<", b"&e;<")
    )
    assert read(archive(files)).text == "It rained."
