"""The files that are handed on, each read back by another library."""

import csv
import datetime
import io
import json
from dataclasses import replace

import docx
import openpyxl
import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from whenabouts import Chronology, Doc
from whenabouts.errors import InputError
from whenabouts.view import CHRONOLOGY_FORMATS, export


def _workbook(chronology, **options):
    return openpyxl.load_workbook(io.BytesIO(export(chronology, "xlsx", **options).content))


def _table(chronology, format, **options):
    """The cells of a format's table, by column name."""
    content = export(chronology, format, **options).content
    if format == "xlsx":
        lines = list(_workbook(chronology, **options).active.values)
    elif format == "docx":
        lines = [
            [cell.text for cell in row.cells] for row in docx.Document(io.BytesIO(content)).tables[0].rows
        ]
    elif format == "md":
        page = LexborHTMLParser(MarkdownIt("gfm-like", {"linkify": False}).render(content.decode()))
        lines = [[cell.text() for cell in row.css("th, td")] for row in page.css("tr")]
    else:
        lines = list(csv.reader(io.StringIO(content.decode(), newline="")))
    return [dict(zip(lines[0], line, strict=True)) for line in lines[1:]]


def _with(chronology, at, **changes):
    rows = list(chronology.rows)
    rows[at] = replace(rows[at], **changes)
    return replace(chronology, rows=tuple(rows))


@pytest.mark.parametrize("format", ["xlsx", "docx", "md", "csv"])
def test_the_chosen_rows_with_every_source_and_a_quotation(case, format):
    assert [len(_table(case, format, **rows)) for rows in ({}, {"all": True}, {"top": 2})] == [7, 9, 2]
    operation = " ".join(map(str, _table(case, format)[3].values()))
    for words in ("notes.txt, line 2", "letter.pdf, p. 3", "The operation went well.", "6 Mar 2024"):
        assert words in operation
    assert "3 days before admission" in _table(case, format)[0].values()


def test_a_spreadsheet_has_real_dates_that_show_only_what_is_known(case):
    book = _workbook(_with(case, 1, date="1854-10", basis="stated", confidence=1.0))
    sheet = book["Chronology"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", "A1:N8")
    assert [(cell.value, cell.number_format, cell.font.i) for cell in sheet["B"][2:]] == [
        ("Oct 1854", "General", False),
        (datetime.datetime(2019, 1, 1), "yyyy", False),
        (datetime.datetime(2024, 3, 5, 14, 2), 'd mmm yyyy hh:mm" !"', False),
        (datetime.datetime(2024, 3, 5), '"~"d mmm yyyy', True),
        (datetime.datetime(2024, 3, 7), '"~"d mmm yyyy" ?"', True),
        (datetime.datetime(2024, 3, 20), '"by "d mmm yyyy', False),
    ]
    assert sheet["F5"].value == "[1] notes.txt, line 2\n[2] letter.pdf, p. 3"
    assert sheet["G5"].value.endswith("\n[2] “The operation went well.”")
    assert [line[2:4] for line in book["Citations"].values if line[0] == 4][2] == ("letter.pdf", "p. 3")


@pytest.mark.parametrize("format", ["xlsx", "docx", "md"])
@pytest.mark.parametrize(
    "odd",
    ["=SUM(1,2)", "{=A1}", "<r><t>x</t></r>", "a | *b* `c` [d](e) <i>&amp; \\ ~~f~~", "a\x00\x1b\ufffeb"],
)
def test_users_text_stays_text(case, format, odd):
    changed = _with(case, 1, title=odd)
    shown = _table(changed, format, title=odd)[1]["Event"]
    assert shown.strip() == odd.translate(dict.fromkeys([0, 0x1B, 0xFFFE], "\ufffd"))
    if format == "xlsx":
        assert {cell.data_type for sheet in _workbook(changed) for row in sheet for cell in row} <= {*"sdn"}


def test_a_printed_sheet_has_its_title_and_says_what_the_marks_mean(case):
    sheet = _workbook(case, title="R&D").active
    assert sheet.oddHeader.left.text.endswith("Chronology: R&&D")
    assert "? marks an unsure date." in sheet.oddFooter.left.text


def test_markdown_escapes_an_emoji_s_name_but_not_a_clock(case):
    assert rb"At 09:30:15 \:smile:" in export(_with(case, 1, title="At 09:30:15 :smile:"), "md").content


def test_no_csv_cell_is_a_formula(case):
    assert _table(_with(case, 1, title="=1+1", actor="@x"), "csv")[1].items() >= {
        ("title", "'=1+1"),
        ("actor", "'@x"),
    }


def test_timesketch_gets_the_dated_rows_and_the_rest_are_counted(case):
    exported = export(_with(case, 1, date="-0043"), "timesketch")
    lines = [json.loads(line) for line in exported.content.splitlines()]
    assert [(line["datetime"], line["timestamp_desc"]) for line in lines] == [
        ("2019-01-01T00:00:00+00:00", "Event time (stated, to the year)"),
        ("2024-03-05T14:02:00+00:00", "Event time (stated, to the minute)"),
        ("2024-03-05T00:00:00+00:00", "Event time (inferred, to the day)"),
        ("2024-03-07T00:00:00+00:00", "Event time (inferred, unsure, to the day)"),
        ("2024-03-20T00:00:00+00:00", "Event by (stated, to the day)"),
    ]
    assert (lines[0]["timestamp"], lines[4]["message"]) == (
        1_546_300_800_000_000,
        "She will return (planned)",
    )
    assert "1 undated row" in exported.messages[0] and "1 row dated before AD 1" in exported.messages[1]


def test_json_holds_every_row_or_the_top_ones_and_opens_again(case, ward):
    assert Chronology.from_dict(json.loads(export(case, "json").content)) == case
    top = Chronology.from_dict(json.loads(export(case, "json", top=2).content))
    assert [row.id for row in top] == ["r2", "r4"]
    whole = json.loads(export(ward, "json", top=2).content)["chronology"]
    assert len(whole) == 9 and [row["id"] for row in whole if row["key"]] == ["r2", "r4"]


@pytest.mark.parametrize("format", CHRONOLOGY_FORMATS)
def test_a_text_without_events(format):
    assert bool(export(Doc(text=""), format).content) == (format != "timesketch")


def test_timeml_is_for_one_document(case):
    with pytest.raises(InputError, match="Choose from: table"):
        export(case, "timeml")
