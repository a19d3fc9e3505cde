"""CSV: a line for each event with its sentence, or for each row of a chronology with its citations."""

import csv
import io
import re

from whenabouts.results.doc import Doc
from whenabouts.scales import TYPICAL_FIELDS
from whenabouts.view.entries import Listing
from whenabouts.view.wording import bounds_are_stated, one_line

_TYPICAL = {f"typical_{name}": name for name in TYPICAL_FIELDS} | {"typical_time": "typical_time"}
COLUMNS = (
    "rank", "id", "event", "phrase", "status", "earliest", "latest", "dating", "because", "times",
    "stated_duration", "stated_frequency", *_TYPICAL, "probability", "start", "end", "sentence",
)  # fmt: skip
ROW_COLUMNS = (
    "id", "date", "end", "when", "title", "actor", "basis", "confidence", "factuality", "key", "importance",
    "notes", "why", "source", "quotation",
)  # fmt: skip

# Where the list separator is ";", a spreadsheet starts a cell after each one, inside quotes too.
_FORMULA = re.compile(r'(^|;)(?=[\x00-\x20"]*[=+\-@＝＋－＠])')


def render_csv(doc: Doc) -> str:
    """The events in timeline order, under a header of `COLUMNS`. No cell can be run as a formula."""
    times = {time.id: time for time in doc.times}
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, COLUMNS)
    writer.writeheader()
    for event in doc.timeline:
        dating = "stated" if bounds_are_stated(event, times) else "inferred"
        cells = {
            "rank": event.rank,
            "id": event.id,
            "event": event.text,
            "phrase": event.phrase,
            "status": event.status.label,
            "earliest": event.when.earliest,
            "latest": event.when.latest,
            "dating": dating if event.when.earliest or event.when.latest else None,
            "because": " ".join(event.when.because),
            "times": " | ".join(times[name].text for name in event.times),
            "stated_duration": event.stated_duration,
            "stated_frequency": event.stated_frequency,
            **{column: choice.label for column, name in _TYPICAL.items() if (choice := getattr(event, name))},
            "probability": event.probability,
            "start": event.start,
            "end": event.end,
            "sentence": doc.text[slice(*doc.sentences[event.sentence])] if doc.sentences else None,
        }
        writer.writerow(
            {name: safe_cell(cell) if isinstance(cell, str) else cell for name, cell in cells.items()}
        )
    return buffer.getvalue()


def render_rows(listing: Listing) -> str:
    """A chronology's rows under a header of `ROW_COLUMNS`. No cell can be run as a formula."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(ROW_COLUMNS)
    for entry in listing.entries:
        row = entry.row
        cells = (
            row.id, row.date, row.end, entry.marked, entry.title, row.actor, row.basis,
            f"{row.confidence:.2f}" if row.date else None, row.factuality, "true" if row.key else "false",
            f"{row.importance:.2f}", "; ".join(entry.remarks), entry.why,
            " | ".join(map(str, entry.sources)), " | ".join(each.quotation for each in entry.sources),
        )  # fmt: skip
        writer.writerow(safe_cell(cell or "") for cell in cells)
    return buffer.getvalue()


def safe_cell(cell: str) -> str:
    return _FORMULA.sub(r"\1'", one_line(cell))
