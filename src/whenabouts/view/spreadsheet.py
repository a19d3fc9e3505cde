"""The chronology as an Excel workbook: its rows, all their citations, and its sources."""

import datetime
import io
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import xlsxwriter

from whenabouts.timex.prefixes import precision_of
from whenabouts.view.dates import first_moment, write_date
from whenabouts.view.entries import QUOTED, Entry, Listing
from whenabouts.view.wording import inert

_DATE_FORMATS = {"year": "yyyy", "month": "mmm yyyy", "day": "d mmm yyyy", "minute": "d mmm yyyy hh:mm"}
# Excel has no dates before 1900, and disagrees with other programs until its 29 February 1900 is past.
_FIRST_DATE = datetime.datetime(1900, 3, 1)
_CELL_CHARACTERS = 32_767
_LINE_POINTS, _ROW_POINTS = 15, 409
_BASES = {"context": "inferred"}
#: Each column's width, in characters.
_ROWS = {
    "No.": 7, "Date": 23, "End": 19, "Event": 44, "Notes": 26, "Source": 24, "Quotation": 64, "Actor": 20,
    "Factuality": 13, "Date basis": 13, "Precision": 12, "Confidence": 13, "Why this date": 48, "Key": 7,
}  # fmt: skip
_CITATIONS = {"No.": 7, "Event": 44, "Source": 28, "Place": 24, "Quotation": 90}


@dataclass(frozen=True, slots=True)
class _Cell:
    value: str | float | datetime.datetime | None
    style: Mapping[str, Any] = field(default_factory=dict)


def render_xlsx(listing: Listing) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"title": inert(listing.title)})
        numbered = list(enumerate(listing.entries, 1))
        sheet = _sheet(book, "Chronology", _ROWS, [_row(*each) for each in numbered], frozen=2)
        # On paper the first sheet stands alone. A header holds 255 characters, and reads & as a code.
        sheet.set_header("&L&B" + inert(listing.title)[:120].replace("&", "&&"))
        sheet.set_footer(f"&L{' '.join(listing.legend)}&R&P")
        citations = [
            [number, entry.title, each.source, each.place, each.quotation]
            for number, entry in numbered
            for each in entry.citations
        ]
        _sheet(book, "Citations", _CITATIONS, citations)
        _sheet(book, "About", {"About": 14, listing.title: 110}, list(_about(listing)))
    return buffer.getvalue()


def _row(number: int, entry: Entry) -> list[Any]:
    row, sources = entry.row, entry.sources
    style: dict[str, Any] = {
        "italic": entry.inferred or not row.date,
        "bold": bool(row.date) and not entry.inferred,
    }
    style |= {"bg_color": "#FBE3E4"} if entry.conflicts else {"bg_color": "#FDF3D0"} if entry.unsure else {}
    before, after = "~" * entry.inferred + (entry.bound and f"{entry.bound} "), entry.marks.lstrip("~")
    more = [f"and {len(sources) - QUOTED} more: see Citations"] if len(sources) > QUOTED else []
    # Lines wrap differently in the two columns, so numbers pair a source with its quotation.
    quoted = [(f"[{at}] " * (len(sources) > 1), each) for at, each in enumerate(sources[:QUOTED], 1)]
    return [
        number,
        _date(row.date, style, before, after and f" {after}")
        if row.date
        else _Cell(entry.marked or "undated", style),
        row.end and _date(row.end, {"italic": entry.inferred}),
        entry.title,
        _Cell("\n".join(entry.remarks), {"font_color": "#A32035"}),
        "\n".join([*(f"{mark}{each}" for mark, each in quoted), *more]),
        "\n".join(f"{mark}“{each.quotation}”" for mark, each in quoted),
        row.actor,
        row.factuality,
        _BASES.get(row.basis or "", row.basis) or "undated",
        row.date and precision_of(row.date),
        row.date and _Cell(row.confidence, {"num_format": "0%"}),
        entry.why,
        "yes" if row.key else "no",
    ]


def _date(prefix: str, style: Mapping[str, Any], before: str = "", after: str = "") -> _Cell:
    """A real date, which sorts and filters as one, but shows only the parts that are known."""
    moment = first_moment(prefix)
    if moment is None or moment < _FIRST_DATE:
        return _Cell(before + write_date(prefix) + after, style)
    parts = before and f'"{before}"', _DATE_FORMATS[precision_of(prefix)], after and f'"{after}"'
    return _Cell(moment, {**style, "num_format": "".join(parts)})


def _about(listing: Listing) -> Iterator[Sequence[Any]]:
    yield "Rows", listing.summary
    yield "Dates", "A year or a month sorts as its first day. A date before March 1900 is text."
    yield from (("Marks", line) for line in listing.legend)
    yield from (("Source", line) for line in listing.source_lines())
    yield from (("Warning", line) for line in listing.warnings)


def _sheet(
    book: Any, name: str, widths: Mapping[str, int], rows: Sequence[Iterable[Any]], frozen: int = 0
) -> Any:
    sheet, formats = book.add_worksheet(name), {}
    header = [_Cell(title, {"bold": True, "bg_color": "#E8ECF3"}) for title in widths]
    for line, cells in enumerate([header, *rows]):
        height = 1
        for column, (given, width) in enumerate(zip(cells, widths.values(), strict=True)):
            cell = given if isinstance(given, _Cell) else _Cell(given)
            if (key := tuple(cell.style.items())) not in formats:
                plain = {"text_wrap": True, "valign": "top", "align": "left", "bottom": 1}
                formats[key] = book.add_format({**plain, "bottom_color": "#D9DBE1", **cell.style})
            # `write` would take a text that starts with = for a formula, and an address for a link.
            if cell.value and isinstance(cell.value, str):
                sheet.write_string(line, column, _text(cell.value), formats[key])
                lines = (textwrap.wrap(each, width - 1) for each in cell.value.split("\n"))
                height = max(height, sum(map(len, lines)))
            else:
                sheet.write(line, column, cell.value, formats[key])
        # LibreOffice does not fit a row to its wrapped text when it opens the file.
        sheet.set_row(line, min(_LINE_POINTS * height + 4, _ROW_POINTS))
    for column, width in enumerate(widths.values()):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(1, frozen)
    sheet.autofilter(0, 0, len(rows), len(widths) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    sheet.set_footer("&R&P")
    # On paper, the columns after the quotation would make the print too small to read.
    sheet.print_area(0, 0, len(rows), min(len(widths) - 1, list(_ROWS).index("Quotation")))
    return sheet


def _text(value: str) -> str:
    text = "\n".join(map(inert, value.split("\n")))
    text = text if len(text) < _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 2] + "…"
    # XlsxWriter would copy a string between these tags into the file as XML.
    return text + " " * (text.startswith("<r>") and text.endswith("</r>"))
