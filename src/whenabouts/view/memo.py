"""The chronology as a Word document: a table with citations."""

import datetime
import io
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from whenabouts.view.entries import QUOTED, Entry, Listing
from whenabouts.view.wording import inert

#: In millimetres. Together they fit both A4 and US Letter.
_COLUMNS = {"No.": 12, "Date": 42, "Event": 82, "Source": 113}
_SOFT, _ALARM = RGBColor(0x55, 0x5C, 0x69), RGBColor(0xA3, 0x20, 0x35)


def render_docx(listing: Listing) -> bytes:
    memo = docx.Document()
    properties = memo.core_properties
    properties.author = properties.comments = ""
    properties.title = inert(listing.title)[:255]  # The format allows no more there.
    properties.created = properties.modified = datetime.datetime.now(datetime.UTC)
    _lay_out(memo)
    memo.add_heading(inert(listing.title), 1)
    memo.add_paragraph(" ".join([listing.summary, *listing.legend])).paragraph_format.space_after = Pt(8)
    if listing.entries:
        _table(memo, listing.entries)
    for heading, items in (("Sources", list(listing.source_lines())), ("Warnings", listing.warnings)):
        if items:
            memo.add_heading(heading, 2)
        for item in items:
            memo.add_paragraph(inert(item), "List Bullet")
    buffer = io.BytesIO()
    memo.save(buffer)
    return buffer.getvalue()


def _lay_out(memo: Any) -> None:
    page = memo.sections[0]
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Mm(297), Mm(210)
    page.left_margin = page.right_margin = Mm(24)
    page.top_margin = page.bottom_margin = Mm(20)
    normal = memo.styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_before = normal.paragraph_format.space_after = Pt(2)
    normal.paragraph_format.line_spacing = 1
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    number = _element("w:fldSimple", instr="PAGE")
    number.append(footer.add_run("1")._r)
    footer._p.append(number)


def _table(memo: Any, entries: list[Entry]) -> None:
    table = memo.add_table(1, len(_COLUMNS), "Table Grid")
    table.autofit = False
    header = table.rows[0]
    header._tr.get_or_add_trPr().append(_element("w:tblHeader"))
    for column, cell, (name, width) in zip(table.columns, header.cells, _COLUMNS.items(), strict=True):
        column.width = cell.width = Mm(width)
        cell._tc.get_or_add_tcPr().append(_element("w:shd", val="clear", fill="E8ECF3"))
        cell.paragraphs[0].add_run(name).bold = True
    for number, entry in enumerate(entries, 1):
        row = table.add_row()
        row._tr.get_or_add_trPr().append(_element("w:cantSplit"))
        place, date, event, source = row.cells
        _write(place.paragraphs[0], str(number), _SOFT)
        run = _write(date.paragraphs[0], entry.marked or "undated", None if entry.when else _SOFT)
        run.italic = entry.inferred or not entry.row.date
        run.bold = not run.italic
        _write(event.paragraphs[0], entry.title)
        for remark in entry.remarks:
            _write(event.add_paragraph(), remark[0].upper() + remark[1:], _ALARM).italic = True
        for at, citation in enumerate(entry.sources):
            paragraph = source.add_paragraph() if at else source.paragraphs[0]
            if at < QUOTED:
                _write(paragraph, f"“{citation.quotation}”").font.size = Pt(9)
                paragraph.add_run(" ")
            _write(paragraph, f"({citation})", _SOFT).font.size = Pt(9)


def _write(paragraph: Any, text: str, colour: RGBColor | None = None) -> Any:
    run = paragraph.add_run(inert(text))
    if colour:
        run.font.color.rgb = colour
    return run


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})
