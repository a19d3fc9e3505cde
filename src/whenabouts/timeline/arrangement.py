"""From a model's local predictions to one consistent, dated timeline."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from whenabouts.errors import InputError, unknown
from whenabouts.results.chains import label_by_rank
from whenabouts.results.doc import Doc, Event, Time
from whenabouts.scales import RELATIONS
from whenabouts.text.parsed import Text
from whenabouts.text.tidy import Tidy
from whenabouts.timeline.blocks import settings, untied
from whenabouts.timeline.chronology.agreement import with_rows
from whenabouts.timeline.chronology.plain import plain_rows
from whenabouts.timeline.contradictions import contradictions
from whenabouts.timeline.dating import date_events
from whenabouts.timeline.grammar import revised
from whenabouts.timeline.lengths import stated_duration, stated_frequency
from whenabouts.timeline.order import Outcome, build_order
from whenabouts.timeline.placement import place
from whenabouts.timeline.relations import reconciled
from whenabouts.timeline.stated import DateReader
from whenabouts.timex.values import interval

_Item = TypeVar("_Item", Event, Time)


def arrange(doc: Doc, text: Text | None = None) -> Doc:
    """Rank and date the events of `doc`, make its relations agree, and report its contradictions.

    `doc` holds the model's events, each with its status and the ids of its time expressions, and the
    model's relations. Stated dates outrank relations, which outrank status, which outranks text order.
    `text` is `doc.text`, where that is parsed already. A chronology that `doc` has is kept, and outranks
    all of these; otherwise the result has plain rows, one for each event.
    """
    tidy = (text or Text(doc.text)).tidy
    events = tuple(_tidied(event, tidy) for event in doc.events)
    times = tuple(_tidied(time, tidy) for time in doc.times)
    blocks = tuple(
        replace(block, start=start, end=end)
        for block in doc.blocks
        if block.date
        for start, end in [tidy.inward(block.start, block.end)]
    )
    sentences = tuple(tidy.inward(*span) for span in doc.sentences) if blocks else doc.sentences
    arranged = _arrange(
        replace(doc, text=tidy.text, blocks=blocks, sentences=sentences, events=events, times=times)
    )
    restored = tuple(
        _placed(event, given.start, given.end, given.text)
        for event, given in zip(arranged.events, doc.events, strict=True)
    )
    arranged = replace(
        arranged, text=doc.text, blocks=doc.blocks, sentences=doc.sentences, events=restored, times=doc.times
    )
    if sorted(name for row in doc.chronology for name in row.events) == sorted(e.id for e in doc.events):
        return with_rows(arranged, doc.chronology)
    return replace(arranged, chronology=plain_rows(arranged))


def _tidied(item: _Item, tidy: Tidy) -> _Item:
    start, end = tidy.inward(item.start, item.end)
    return _placed(item, start, end, tidy.text[start:end])


def _placed(item: _Item, start: int, end: int, text: str) -> _Item:
    """Copying an event is slow, and those of a text that was already tidy need none."""
    stands = (item.start, item.end, item.text) == (start, end, text)
    return item if stands else replace(item, start=start, end=end, text=text)


def _arrange(doc: Doc) -> Doc:
    index = {event.id: number for number, event in enumerate(doc.events)}
    times = {time.id: time for time in doc.times}
    _check(doc, index, times)
    doc = revised(untied(doc))
    tied = [[times[name] for name in event.times] for event in doc.events]
    reader = DateReader(doc)
    within = settings(doc, interval(doc.date[: len("YYYY-MM-DD")]) if doc.date else None)
    stated = [reader.read(*each) for each in zip(doc.events, tied, within, strict=True)]
    anchors = [each.anchor for each in stated]

    graph, outcomes = build_order(anchors, doc.relations, index)
    places = place(doc, stated, reader.reference, graph)
    moments = [each.moment for each in places]
    judged = list(zip(doc.relations, outcomes, strict=True))
    kept = (relation for relation, outcome in judged if outcome is Outcome.KEPT)
    whens = date_events(stated, moments, kept, index, reader.zone)

    events = tuple(
        replace(
            event,
            rank=at.rank,
            when=when,
            stated_duration=stated_duration(doc.text, event, own),
            stated_frequency=stated_frequency(event, own),
        )
        for event, own, at, when in zip(doc.events, tied, places, whens, strict=True)
    )
    relations = []
    for relation, outcome in judged:
        a, b = index[relation.source], index[relation.target]
        order = label_by_rank(places[a].rank, places[b].rank)
        relations.append(reconciled(relation, order, outcome is Outcome.UNUSED, anchors[a], anchors[b]))
    known = set(doc.warnings)
    notices = tuple(notice for notice in contradictions(doc, stated, index) if notice not in known)
    return replace(
        doc,
        events=events,
        relations=tuple(relations),
        warnings=doc.warnings + notices,
        anchors=tuple(filter(None, anchors)),
    )


def _check(doc: Doc, events: Collection[str], times: Collection[str]) -> None:
    if len(events) < len(doc.events) or len(times) < len(doc.times):
        raise InputError("Two events or two time expressions share an id: give each its own.")
    for event in doc.events:
        for name in event.times:
            if name not in times:
                raise InputError(f"Event {event.id} is tied to {name!r}, which is not among the times.")
    for relation in doc.relations:
        for name in (relation.source, relation.target):
            if name not in events:
                raise InputError(f"A relation names {name!r}, which is not among the events.")
        if relation.label not in RELATIONS:
            raise InputError(unknown("relation", relation.label, RELATIONS))
        if not 0 <= relation.probability <= 1:
            raise InputError(
                f"The relation of {relation.source} to {relation.target} has probability "
                f"{relation.probability}: it must be from 0 to 1."
            )
