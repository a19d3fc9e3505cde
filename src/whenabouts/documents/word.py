"""Word files, as they read with their tracked changes accepted."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from whenabouts.documents.document import Document, Part, assemble, superscript, table_row
from whenabouts.results.doc import Notice

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN, _TEXT, _VALUE = map(
    qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:t", "w:val")
)
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GONE = frozenset({qn("w:del"), qn("w:moveFrom"), _FALLBACK})
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_HEADING = re.compile(r"heading ([1-9])|title")
_WIDEST_CELL = 100


def read_word(data: bytes, name: str) -> Document:
    document = docx.Document(io.BytesIO(data))
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    parts = list(_parts(document.element.body, styles))
    warnings = []
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes")) and not relation.is_external:
            notes = _parts(parse_xml(relation.target_part.blob), styles)
            parts += (Part(note.text, "footnote") for note in notes)
    if count := len(document.element.body.findall(f".//{qn('w:commentReference')}")):
        warnings.append(Notice(kind="unread", message=f"The comments in the margin ({count}) were not read."))
    return assemble(parts, name, warnings=warnings)


def _find(element: Any, *tags: str) -> Iterator[Any]:
    """The outermost elements with these tags, through wrappers such as links and insertions."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE:
            yield from _find(child, *tags)


def _setting(element: Any, *path: str) -> str | None:
    """The value of a property, which is "on" where it is only present, or None where it is absent."""
    found = element.find("/".join(qn(f"w:{step}") for step in path))
    return None if found is None else found.get(_VALUE, "on")


def _parts(container: Any, styles: Mapping[str, str]) -> Iterator[Part]:
    carried = ""
    for element in _find(container, _PARAGRAPH, _TABLE):
        if element.tag == _TABLE:
            yield from _rows(element, styles)
            continue
        text, carried = carried + _text(element), ""
        if _setting(element, "pPr", "rPr", "del"):  # Its end was deleted, which joins it to the next.
            carried = text
            continue
        style = styles.get(_setting(element, "pPr", "pStyle") or "", "")
        if heading := _HEADING.fullmatch(style):
            yield Part(text.strip(), "heading", min(6, int(heading[1] or 1)))
        else:
            is_item = style.startswith("list") or _setting(element, "pPr", "numPr", "numId") not in (
                None,
                "0",
            )
            yield Part(text.strip(), "list_item" if is_item else "paragraph")
        for box in _find(element, qn("w:txbxContent")):
            yield from _parts(box, styles)
    yield Part(carried.strip())


def _text(paragraph: Any) -> str:
    pieces = [""]
    for run in _find(paragraph, _RUN):
        if _setting(run, "rPr", "vanish") in (None, "0", "false"):
            text = "".join(
                (child.text or "") if child.tag == _TEXT else _CHARACTERS.get(child.tag, "") for child in run
            )
            is_raised = _setting(run, "rPr", "vertAlign") == "superscript"
            pieces.append(superscript(text, "".join(pieces[-3:])) if is_raised else text)
    return "".join(pieces)


def _rows(table: Any, styles: Mapping[str, str]) -> Iterator[Part]:
    above: list[str] = []
    for row in _find(table, _ROW):
        if _setting(row, "trPr", "del"):
            continue
        elements = list(_find(row, _CELL))
        if len(elements) == 1:  # A box around some paragraphs, or a heading across the table.
            yield from _parts(elements[0], styles)
            continue
        cells: list[str] = []
        for cell in elements:
            text = " ".join(part.text for part in _parts(cell, styles))
            if _setting(cell, "tcPr", "vMerge") in ("on", "continue") and len(cells) < len(above):
                # A date holds for each row that it spans, while an event must not be told twice.
                text = (
                    above[len(cells)]
                    if len(above[len(cells)]) < 40 and re.search(r"\d", above[len(cells)])
                    else ""
                )
            cells += [text, *[""] * (min(int(_setting(cell, "tcPr", "gridSpan") or 1), _WIDEST_CELL) - 1)]
        above = cells
        yield table_row(cells)
