"""The one decoder: from the network's scores to rows in time order."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from whenabouts.encoder.heads import rounded, sigmoid, softmax
from whenabouts.results.doc import Doc
from whenabouts.results.rows import Row, RowOffset
from whenabouts.scales import FACTUALITIES
from whenabouts.timeline.chronology.agreement import row_bounds
from whenabouts.timeline.chronology.dates import Dated, Dater, Pointers
from whenabouts.timeline.chronology.merging import cluster
from whenabouts.timeline.chronology.moods import is_alleged, is_undone
from whenabouts.timeline.chronology.network import FACTUALITY, KEY, LEADING
from whenabouts.timeline.chronology.ordering import order_rows
from whenabouts.timeline.chronology.scores import Graph, Scores
from whenabouts.timeline.chronology.settings import Settings
from whenabouts.timex.prefixes import signed_seconds

# Stated offsets and clock times outweigh any number of the network's own preferences.
_STATED = 100.0
# What an event that no reader would list still counts for, in a row's date and in the order.
_LEAST = 0.05
# The labels hold too few allegations and abandoned plans for the network to be sure of either. In them, an
# alleged event is marked as claimed nine times in ten, and a plan that is taken back is seldom listed.
_ALLEGED, _UNDONE = 0.9, 0.5


def decode(graph: Graph, scores: Scores, settings: Settings) -> tuple[Row, ...]:
    nodes, events = graph.nodes, graph.nodes.doc.events
    is_key, leads = sigmoid(scores.events[:, KEY]), sigmoid(scores.events[:, LEADING])
    pointers = Pointers(graph, scores)
    clusters = cluster(
        nodes.events,
        graph.events,
        scores.coreference,
        settings.merge,
        lambda a, b: settings.date_clash * pointers.clash(a, b),
    )
    groups = [
        [lead := max(group, key=leads.__getitem__), *(e for e in group if e != lead)] for group in clusters
    ]
    groups.sort(key=lambda group: nodes.rank[group[0]])
    weights = leads + _LEAST
    dater = Dater(pointers, groups, weights, settings)
    dated = [dater[index] for index in range(len(groups))]
    importance = [
        (max(is_key[group]) + min(1, sum(leads[group]))) / 2 if len(group) > 1 else leads[group[0]]
        for group in groups
    ]

    bounds = [
        row_bounds(own.date, [*(events[event].when for event in group), own.within])[0]
        for group, own in zip(groups, dated, strict=True)
    ]
    order = order_rows(bounds, _preferences(graph, scores, groups, dated, weights, settings))
    names = {index: f"r{place}" for place, index in enumerate(order, 1)}
    pairs = graph.titles.pairs(sorted(group[0] for group in groups))
    logits = scores.titles(pairs)
    factualities = _factualities(nodes.doc, scores, groups, weights)
    for index, (lead, *_) in enumerate(groups):
        if factualities[index] == "planned" and is_undone(nodes.doc, events[lead]):
            importance[index] *= _UNDONE
    titles = [
        graph.titles.spell(lead, pairs.right[near := pairs.of(lead)], logits[near]) for lead, *_ in groups
    ]
    # Two rows that would read the same, such as "reported" and "leak" in "reported a leak", are listed once.
    wordings = [(events[group[0]].sentence, title) for group, (title, _) in zip(groups, titles, strict=True)]
    listed = {wordings[index]: index for index in sorted(range(len(groups)), key=importance.__getitem__)}
    rows = []
    for index in order:
        group, own, (title, actor) = groups[index], dated[index], titles[index]
        if listed[wordings[index]] != index:
            importance[index] *= _LEAST
        rows.append(
            Row(
                id=names[index],
                title=title,
                events=tuple(events[event].id for event in group),
                actor=actor,
                date=own.date,
                end=own.end,
                basis=own.basis,
                because=own.because,
                offset=own.offset and RowOffset(names[own.offset[0]], own.offset[1]),
                confidence=rounded(own.confidence),
                importance=rounded(importance[index]),
                key=bool(importance[index] >= settings.key),
                factuality=factualities[index],
                conflicts=own.conflicts,
            )
        )
    return tuple(rows)


def _factualities(doc: Doc, scores: Scores, groups: Sequence[list[int]], weights: np.ndarray) -> list[str]:
    chances = softmax(scores.events[:, FACTUALITY])
    happened, claimed = map(FACTUALITIES.index, ("happened", "claimed"))
    doubted = _ALLEGED * chances[:, happened] * [is_alleged(doc, event) for event in doc.events]
    chances[:, happened] -= doubted
    chances[:, claimed] += doubted
    return [FACTUALITIES[int((weights[group] @ chances[group]).argmax())] for group in groups]


def _preferences(
    graph: Graph,
    scores: Scores,
    groups: Sequence[Sequence[int]],
    dated: Sequence[Dated],
    weights: np.ndarray,
    settings: Settings,
) -> Iterator[tuple[int, int, float]]:
    nodes, pairs = graph.nodes, graph.events
    row_of = np.zeros(nodes.events, dtype=np.int64)
    for index, group in enumerate(groups):
        row_of[group] = index
    learned = np.tanh(scores.order / 2) * weights[pairs.left] * weights[pairs.right]
    yield from zip(row_of[pairs.right].tolist(), row_of[pairs.left].tolist(), learned.tolist(), strict=True)
    rows = {event.id: int(row) for event, row in zip(nodes.doc.events, row_of, strict=True)}
    for relation in nodes.doc.relations:
        if relation.label in ("before", "after") and not relation.overruled:
            weight = settings.relations * relation.probability**2
            yield (
                rows[relation.source],
                rows[relation.target],
                weight if relation.label == "before" else -weight,
            )
    yield from _by_clock(nodes.doc, rows)
    yield from _by_offset(dated)


def _by_clock(doc: Doc, rows: dict[str, int]) -> Iterator[tuple[int, int, float]]:
    """Clock times on an unknown day order their events, though they date none."""
    timed = [anchor for anchor in doc.anchors if anchor.axis and math.isfinite(anchor.low)]
    timed.sort(key=lambda anchor: (anchor.axis, anchor.low))
    for place, anchor in enumerate(timed):
        for later in filter(anchor.precedes, timed[place + 1 : place + 9]):
            yield rows[anchor.event], rows[later.event], _STATED


def _by_offset(dated: Sequence[Dated]) -> Iterator[tuple[int, int, float]]:
    """Rows that count from one origin are in the order of their offsets."""
    counted: dict[int, list[tuple[float, int]]] = {}
    for index, own in enumerate(dated):
        if own.offset:
            counted.setdefault(own.offset[0], [(0, own.offset[0])]).append(
                (signed_seconds(own.offset[1]) or 0, index)
            )
    for rows in map(sorted, counted.values()):
        for place, (seconds, index) in enumerate(rows):
            yield from (
                (index, later, _STATED / 20) for more, later in rows[place + 1 : place + 9] if more > seconds
            )
