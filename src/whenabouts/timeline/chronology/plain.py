"""Rows for a model folder without a document model: one for each event, with its stated date."""

import math

from whenabouts.results.doc import Doc, Event
from whenabouts.results.rows import Row
from whenabouts.timeline.dating import bounds
from whenabouts.timeline.storyline import REPORTING
from whenabouts.timex.prefixes import PRECISIONS, prefix_at
from whenabouts.timex.values import interval

# How often such a date is right, on the tuning documents.
_CONFIDENCE = 0.85


def plain_rows(doc: Doc) -> tuple[Row, ...]:
    """`doc` is arranged, and the rows follow its ranks."""
    return tuple(_row(f"r{place}", event) for place, event in enumerate(doc.timeline, 1))


def _row(name: str, event: Event) -> Row:
    date = stated_date(event)
    is_key = event.status.label != "other" and not REPORTING.fullmatch(event.text)
    return Row(
        id=name,
        title=event.phrase,
        events=(event.id,),
        date=date,
        basis=date and ("stated" if set(event.times) & set(event.when.because) else "context"),
        because=event.when.because if date else (),
        confidence=_CONFIDENCE if date else 0.0,
        importance=(1 + bool(date)) / 2 if is_key else 0.0,
        key=is_key,
        factuality={"future": "planned", "other": "hypothetical"}.get(event.status.label, "happened"),
    )


def stated_date(event: Event) -> str | None:
    """The finest prefix that holds all of an event's `when`."""
    low, high = bounds(event.when)
    if math.isinf(high - low):  # A bound is missing, or lies past the year 9999.
        return None
    shared = (
        date for each in reversed(PRECISIONS) if (date := prefix_at(low, each)) == prefix_at(high - 1, each)
    )
    return next(filter(interval, shared), None)
