"""`Doc.from_dict`: a result whose shape is right has its dates checked, and what it lacks worked out."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from whenabouts.results.doc import Doc
from whenabouts.results.reading import malformed, read_result
from whenabouts.results.rows import Row
from whenabouts.timeline import arrange
from whenabouts.timeline.chronology.plain import plain_rows
from whenabouts.timex import parse_reference
from whenabouts.timex.prefixes import extent
from whenabouts.timex.values import interval
from whenabouts.view.dates import write_bounds


def restore(result: Mapping[str, Any]) -> Doc:
    doc = read_result(result)
    _check_dates(doc)
    if not any(event.rank for event in doc.events):
        return doc
    # Early releases left these out. They follow from the rest, which stays as it was stored.
    if "anchors" not in result:
        doc = replace(doc, anchors=arrange(doc).anchors)
    return doc if "chronology" in result else replace(doc, chronology=plain_rows(doc))


def check_row_dates(rows: Iterable[Row]) -> None:
    for at, row in enumerate(rows):
        for date in filter(None, (row.date, row.end, *(conflict.date for conflict in row.conflicts))):
            try:
                extent(date)
            except ValueError as error:
                raise malformed(f"chronology.{at}: {error}.") from error


def _check_dates(doc: Doc) -> None:
    parse_reference(doc.date)
    check_row_dates(doc.chronology)
    for at, block in enumerate(doc.blocks):
        if block.date is not None and interval(block.date) is None:
            raise malformed(f"blocks.{at}: {block.date!r} is not an ISO 8601 date or date-time.")
    for at, event in enumerate(doc.events):
        for bound in (event.when.earliest, event.when.latest):
            if bound is not None and not _is_bound(bound):
                raise malformed(f"events.{at}.when: {bound!r} is not an ISO 8601 date or date-time.")


def _is_bound(bound: str) -> bool:
    """Whether it is on the calendar, and names at least a day, as the views need."""
    try:
        return interval(bound) is not None and bool(write_bounds(bound, bound))
    except ValueError:
        return False
