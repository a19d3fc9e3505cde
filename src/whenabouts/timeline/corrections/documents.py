"""Corrections to one document's result, whose ranks, bounds and relations then follow its rows."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import fields, replace

from whenabouts.results.chronology import Chronology, CitedRow, Passage
from whenabouts.results.doc import Choice, Doc, Event
from whenabouts.results.rows import Conflict, Row
from whenabouts.timeline.chronology.agreement import with_rows
from whenabouts.timeline.corrections.applying import correct
from whenabouts.timeline.corrections.file import Given

_STATUSES = {"planned": "future", "negated": "other", "hypothetical": "other"}


def correct_doc(doc: Doc, corrections: Given, name: str | None = None) -> Doc:
    """The result as corrected. `name` is that of its file. What does not apply is among its warnings."""
    corrected = correct(Chronology.of(doc, name), corrections)
    events, rows = list(doc.events), []
    for cited in corrected.rows:
        row = _uncited(cited)
        for mention in cited.mentions:
            if not mention.id and all(e.end <= mention.start or mention.end <= e.start for e in events):
                events.append(_event(doc, f"e{len(events) + 1}", row, mention))
                row = replace(row, events=(*row.events, events[-1].id))
        rows.append(row)
    doc = replace(doc, events=tuple(sorted(events, key=lambda event: (event.start, event.end))))
    return replace(
        with_rows(doc, [row for row in rows if row.events]),
        chronology=tuple(rows),
        warnings=(*doc.warnings, *corrected.warnings[len(doc.warnings) :]),
    )


def _uncited(row: CitedRow) -> Row:
    conflicts = (
        Conflict(date=each.date, events=_own(each.events), because=_own(each.because))
        for each in row.conflicts
    )
    plain = Row(**{field.name: getattr(row, field.name) for field in fields(Row)})
    return replace(plain, events=_own(row.events), because=_own(row.because), conflicts=tuple(conflicts))


def _own(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(name.partition(":")[2] for name in ids)


def _event(doc: Doc, id: str, row: Row, words: Passage) -> Event:
    """An event that the model missed and the user marked."""
    status = _STATUSES.get(row.factuality, "finished")
    return Event(
        id=id,
        start=words.start,
        end=words.end,
        text=doc.text[words.start : words.end],
        phrase=row.title,
        sentence=max(0, bisect_right(doc.sentences, words.start, key=lambda span: span[0]) - 1),
        probability=1.0,
        status=Choice(status, {status: 1.0}),
    )
