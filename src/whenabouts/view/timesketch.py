"""The chronology as the JSON Lines that Timesketch imports."""

import datetime
import json

from whenabouts.timex.prefixes import precision_of
from whenabouts.view.dates import first_moment
from whenabouts.view.entries import Listing
from whenabouts.view.wording import counted

_EPOCH = datetime.datetime(1970, 1, 1)


def render_timesketch(listing: Listing) -> tuple[str, list[str]]:
    """A line for each dated row, and messages on what the format could not hold."""
    lines, undated, ancient, has_clock = [], 0, 0, False
    for entry in listing.entries:
        row = entry.row
        moment = first_moment(row.date) if row.date else None
        if not row.date or not moment:
            undated, ancient = undated + (not row.date), ancient + bool(row.date)
            continue
        precision = precision_of(row.date)
        has_clock |= precision == "minute"
        how = ["inferred" if entry.inferred else row.basis, "unsure" * entry.unsure, f"to the {precision}"]
        record = {
            "message": entry.title + (f" ({'; '.join(entry.remarks)})" if entry.remarks else ""),
            "datetime": moment.replace(tzinfo=datetime.UTC).isoformat(),
            "timestamp": (moment - _EPOCH) // datetime.timedelta(microseconds=1),
            "timestamp_desc": f"Event {entry.bound or 'time'} ({', '.join(filter(None, how))})",
            "data_type": "whenabouts:chronology:row",
            "row": row.id,
            "when": entry.marked,
            "precision": precision,
            "basis": row.basis,
            "confidence": row.confidence,
            "factuality": row.factuality,
            "actor": row.actor,
            "citation": "; ".join(map(str, entry.sources)),
            "quotation": entry.citations[0].quotation if entry.citations else None,
        }
        lines.append(json.dumps({key: value for key, value in record.items() if value is not None}) + "\n")
    messages = [
        undated and f"Left out {counted(undated, 'undated row')}: Timesketch needs a date for each.",
        ancient and f"Left out {counted(ancient, 'row')} dated before AD 1, which Timesketch cannot hold.",
        has_clock and "Clock times are the sources' own, and are labelled UTC whatever zone they were in.",
    ]
    return "".join(lines), [str(message) for message in messages if message]
