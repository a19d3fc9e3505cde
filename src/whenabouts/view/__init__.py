"""A result as a table, a spreadsheet, a memo, a page, or a file for another program."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from whenabouts.errors import InputError, unknown
from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Doc
from whenabouts.view.selection import Selection

#: The formats that are text, which `render` gives.
FORMATS = ("table", "json", "html", "csv", "timeml", "tieval", "md", "timesketch")
BINARY_FORMATS = ("xlsx", "docx")
#: What a `Chronology` can be written as. TimeML marks up one document.
CHRONOLOGY_FORMATS = tuple(name for name in (*FORMATS, *BINARY_FORMATS) if name not in ("timeml", "tieval"))
#: The formats that need no message about the result's warnings, since a reader of them meets those.
SHOWS_WARNINGS = ("json", "html")

SUFFIXES = {
    ".xlsx": "xlsx",
    ".docx": "docx",
    ".md": "md",
    ".markdown": "md",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".json": "json",
    ".jsonl": "timesketch",
    ".tml": "timeml",
    ".xml": "timeml",
}


@dataclass(frozen=True, slots=True)
class Export:
    """The bytes of a file, and what its maker should be told, such as the rows that it could not hold."""

    content: bytes
    messages: tuple[str, ...] = ()


def format_of(path: str | PurePath) -> str:
    """The format that a file name suggests, or "table"."""
    return SUFFIXES.get(PurePath(path).suffix.lower(), "table")


def render(doc: Doc | Chronology, format: str = "table", *, title: str | None = None) -> str:
    """The whole content of a file in one of `FORMATS`. `title` names the document."""
    if format not in FORMATS:
        raise InputError(unknown("text format", format, FORMATS))
    return export(doc, format, title=title).content.decode()


def export(
    result: Doc | Chronology,
    format: str = "table",
    *,
    title: str | None = None,
    all: bool = False,
    top: int | None = None,
    only: Iterable[str] | None = None,
    corrections: Sequence[Mapping[str, Any]] = (),
) -> Export:
    """A file in one of `FORMATS` or `BINARY_FORMATS`: the key rows, `all` rows, or the `top` most important.

    The CSV, JSON and TimeML of a `Doc` hold its events. For its rows there, pass `Chronology.of(doc)`.
    `only` names the rows of a spreadsheet, a memo, Markdown, CSV or Timesketch by their ids. `corrections`
    are those that `result` has had already, which the page saves again before any that are made in it.
    """
    selection = Selection(all, top, None if only is None else frozenset(only))
    messages = [] if format in SHOWS_WARNINGS else [f"Warning: {each.message}" for each in result.warnings]
    # Each view is imported when it is asked for, so that none pays for another's libraries.
    content: str | bytes
    match format, result:
        case "table", _:
            from whenabouts.view.table import render_table

            content = render_table(result, all=all, top=top)
        case "json", _:
            content = json.dumps(_narrowed(result, selection).to_dict(), ensure_ascii=False, indent=2) + "\n"
        case "html", _:
            from whenabouts.view.html import render_page

            content = render_page(result, title=title, all=all, top=top, corrections=corrections)
        case "csv", Doc() as doc:
            from whenabouts.view.csv import render_csv

            content = render_csv(doc)
        case "timeml" | "tieval", Doc() as doc:
            from whenabouts.view.timeml import render_timeml

            content = render_timeml(doc, name=title, tieval=format == "tieval")
        case _:
            chronology = Chronology.of(result, title) if isinstance(result, Doc) else result
            content, more = _cited(chronology, format, title, selection)
            messages += more
    return Export(
        content if isinstance(content, bytes) else content.encode(errors="replace"), tuple(messages)
    )


def _cited(
    chronology: Chronology, format: str, title: str | None, selection: Selection
) -> tuple[str | bytes, list[str]]:
    """The formats that give each row with its sources."""
    from whenabouts.view.entries import Listing

    listing = Listing(chronology, selection, title)
    match format:
        case "csv":
            from whenabouts.view.csv import render_rows

            return render_rows(listing), []
        case "md":
            from whenabouts.view.markdown import render_markdown

            return render_markdown(listing), []
        case "xlsx":
            from whenabouts.view.spreadsheet import render_xlsx

            return render_xlsx(listing), []
        case "docx":
            from whenabouts.view.memo import render_docx

            return render_docx(listing), []
        case "timesketch":
            from whenabouts.view.timesketch import render_timesketch

            return render_timesketch(listing)
    raise InputError(unknown("format for a chronology", format, CHRONOLOGY_FORMATS))


def _narrowed(result: Doc | Chronology, selection: Selection) -> Doc | Chronology:
    """JSON holds every row, unless the top ones are asked for. A document needs all, and makes them key."""
    if selection.top is None:
        return result
    if isinstance(result, Doc):
        return replace(result, chronology=selection.rekeyed(result.chronology))
    rows = selection.of(result.rows)
    kept = {row.id for row in rows}
    rows = [
        replace(row, offset=None) if row.offset and row.offset.origin not in kept else row for row in rows
    ]
    return replace(result, rows=tuple(rows))
