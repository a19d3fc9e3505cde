"""A result as a table, JSON, an HTML page, CSV or TimeML."""

import json
from pathlib import PurePath

from whenabouts.errors import InputError, unknown
from whenabouts.results.doc import Doc

FORMATS = ("table", "json", "html", "csv", "timeml")
#: The formats that carry `Doc.warnings` within them.
SHOWS_WARNINGS = ("json", "html")

_SUFFIXES = {
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".csv": "csv",
    ".tml": "timeml",
    ".xml": "timeml",
}


def format_of(path: str | PurePath) -> str:
    """The format that a file name suggests, or "table"."""
    return _SUFFIXES.get(PurePath(path).suffix.lower(), "table")


def render(doc: Doc, format: str = "table", *, title: str | None = None) -> str:
    """The whole content of a file in one of `FORMATS`. `title` names the document in HTML and TimeML."""
    # Each view is imported when it is asked for, so that none pays for another's libraries.
    match format:
        case "table":
            from whenabouts.view.table import render_table

            return render_table(doc)
        case "json":
            return json.dumps(doc.to_dict(), ensure_ascii=False, indent=2) + "\n"
        case "html":
            from whenabouts.view.html import render_page

            return render_page(doc, title=title)
        case "csv":
            from whenabouts.view.csv import render_csv

            return render_csv(doc)
        case "timeml":
            from whenabouts.view.timeml import render_timeml

            return render_timeml(doc, name=title)
    raise InputError(unknown("format", format, FORMATS))
