"""Making ranks, bounds and relations agree with a chronology's rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

from whenabouts.results.chains import CALENDAR, label_by_rank
from whenabouts.results.doc import Doc, When
from whenabouts.results.rows import Row
from whenabouts.timeline.chronology.ordering import Bounds
from whenabouts.timeline.dating import bounds
from whenabouts.timeline.relations import reconciled, unreconciled
from whenabouts.timex.prefixes import extent


def row_bounds(date: str | None, whens: Sequence[When]) -> tuple[Bounds, list[When]]:
    """Where a row starts, and its mentions' `when`. A bound that the row goes against was not sure."""
    low, high = (extent(date).start, extent(date).end) if date else (-math.inf, math.inf)
    kept = []
    for when in whens:
        earliest, latest = bounds(when)
        if earliest >= high or latest <= low:
            when = When()
        else:
            low, high = max(low, earliest), min(high, latest)
        kept.append(when)
    return (low, high), kept


def with_rows(doc: Doc, rows: Sequence[Row]) -> Doc:
    """An arranged document with these rows as its chronology, and nothing that contradicts them."""
    events = {event.id: event for event in doc.events}
    dropped: set[str] = set()
    rank, previous, shared = 0, None, (-math.inf, math.inf)
    for row in rows:
        mentions = [events[name] for name in row.events]
        own, whens = row_bounds(row.date, [event.when for event in mentions])
        # Events that were found to start together still do, unless the rows part them.
        is_with_previous = mentions[0].rank == previous and max(own[0], shared[0]) < min(own[1], shared[1])
        shared = (max(own[0], shared[0]), min(own[1], shared[1])) if is_with_previous else own
        rank, previous = rank + (not is_with_previous), mentions[0].rank
        for event, when in zip(mentions, whens, strict=True):
            dropped.update([event.id] * (when != event.when))
            events[event.id] = replace(event, rank=rank, when=when)
    anchors = {each.event: each for each in doc.anchors if each.event not in dropped or each.axis != CALENDAR}
    relations = []
    for relation in doc.relations:
        a, b = anchors.get(relation.source), anchors.get(relation.target)
        order = label_by_rank(events[relation.source].rank, events[relation.target].rank)
        if relation.label != order:
            own_label = unreconciled(relation)
            relation = reconciled(own_label, order, own_label.label in ("equal", "vague"), a, b)
        relations.append(relation)
    return replace(
        doc,
        events=tuple(events.values()),
        relations=tuple(relations),
        anchors=tuple(anchors.values()),
        chronology=tuple(rows),
    )
