"""The pairs of nodes that the heads score. Each node has a bounded number, so the work is linear."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

import numpy as np

from whenabouts.text.roots import root
from whenabouts.timeline.chronology.features import (
    Pairs,
    codes,
    counted,
    flattened,
    numbered,
    place_in,
    signed,
)
from whenabouts.timeline.chronology.nodes import ORIGINS, Nodes, gap, start_of
from whenabouts.timeline.cues import Cue
from whenabouts.timeline.wording import words
from whenabouts.timex.prefixes import PRECISIONS, compatible, extent, precision_of

#: What an event can point at besides a time. They index the network's vectors for them, from the end.
NOTHING, WRITTEN, BLOCK = SPECIALS = (-3, -2, -1)
#: The values of an origin pair's first feature where the offset names the event, or one of its stem.
NAMING = (1, 2, 3, 5, 6, 7)

_TIMES_BEHIND, _TIMES_AHEAD, _FIRST_TIMES = 10, 4, 2
_EVENTS_BEHIND, _EVENTS_AHEAD, _FIRST_EVENTS, _NAMESAKES = 40, 10, 8, 4
#: The stems of the events that an offset may count from without naming them.
_IMPLIED = {
    "admission": frozenset(map(root, ["admitted", "admission", "hospitalised", "presented", "referred"])),
    "surgery": frozenset(
        map(root, ["surgery", "operated", "underwent", "performed", "transplant", "resected"])
    ),
    "birth": frozenset(map(root, ["born", "birth", "delivered"])),
}


def date_of(nodes: Nodes, event: int, source: int) -> str | None:
    """The date that a source has for an event, before any offset is resolved."""
    if source >= 0:
        return nodes.dates[source]
    return nodes.written if source == WRITTEN else nodes.block_date(event) if source == BLOCK else None


def date_pairs(nodes: Nodes) -> Pairs:
    """Each event with whatever may date it."""
    usable = [
        node for node in range(nodes.events, len(nodes.items)) if nodes.dates[node] or nodes.offset(node)
    ]
    places = nodes.position[usable].tolist()
    dated = [node for node in usable if nodes.dates[node]]
    dated_places = nodes.position[dated].tolist()
    candidates, rows = [], []
    # For each event, how many stated dates the first ordering puts before it.
    dates_before = np.unique(nodes.rank[nodes.is_dated]).searchsorted(nodes.rank, side="right").tolist()
    for event, item in enumerate(nodes.doc.events):
        at = bisect_left(places, nodes.position[event])
        near = usable[max(0, at - _TIMES_BEHIND) : at + _TIMES_AHEAD]
        tied = [node for time in item.times if nodes.dates[node := nodes.index[time]]]
        sources = [NOTHING, *(source for source in (WRITTEN, BLOCK) if date_of(nodes, event, source))]
        sources += sorted(
            time for time in {*near, *dated[:_FIRST_TIMES], *tied} if not _names(nodes, time, event)
        )
        candidates.append(sources)
        before = bisect_left(dated_places, nodes.position[event])
        previous = nodes.dates[dated[before - 1]] if before else None
        dates = [date_of(nodes, event, source) for source in sources]
        for source, date in zip(sources, dates, strict=True):
            row = [
                min(source, 0) + 3 + 4 * nodes.block_features(event)[1],
                place_in(date and precision_of(date), list(PRECISIONS)) + 5 * bool(tied),
                _fit(nodes, event, date),
                gap(start_of(previous), start_of(date)),
                _agreement(date, nodes.written) + 4 * _agreement(date, nodes.block_date(event)),
                min(sum(bool(date and other and compatible(date, other)) for other in dates), 6),
                nodes.status[event] + 5 * int(np.sign(gap(start_of(nodes.written), start_of(date)) - 7) + 1),
            ]
            if source < 0:
                rows.append([*row, *[15] * 5])
                continue
            time = nodes.time(source)
            is_near = nodes.sentence[source] == nodes.sentence[event]
            rows.append(
                [
                    *row,
                    (time.id in item.times) + 2 * (time.id in item.when.because) + 4 * bool(time.offset),
                    place_in(nodes.cues.cue(item, time), list(Cue)) if is_near else 0,
                    bisect_left(usable, source) - at + _TIMES_BEHIND if source in near else 14,
                    *_through_governor(nodes, event, source, dates_before),
                ]
            )
    left, right = flattened(candidates, range(nodes.events))
    times, is_time = np.maximum(right, 0), right >= 0
    governors = np.array([(nodes.tied[node] or [-1])[0] for node in times.tolist()], dtype=np.int64)
    is_governed = is_time & (governors >= 0)
    distances = [np.where(is_time, signed(each[times] - each[left]), 15) for each in _places(nodes)]
    relations = np.where(is_governed, nodes.relation(left, governors), 15)
    return Pairs(
        left,
        right,
        codes(
            [
                *zip(*rows, strict=True),
                *distances,
                *(np.where(side, relations, 14) for side in (governors < left, governors > left)),
            ]
        ),
    )


def _names(nodes: Nodes, time: int, event: int) -> bool:
    """Whether a time's offset counts from this very mention, which it then cannot date."""
    offset = nodes.time(time).offset
    return bool(offset and (offset.start or 0) <= nodes.spans[event][0] < (offset.end or 0))


def _places(nodes: Nodes) -> tuple[np.ndarray, ...]:
    return nodes.position, nodes.sentence, nodes.block


def _fit(nodes: Nodes, event: int, date: str | None) -> int:
    """How a date lies to the event's sure bounds."""
    if not date:
        return 0
    own, low, high = extent(date), nodes.low[event], nodes.high[event]
    lie = [
        own.end <= low,
        own.start >= high,
        own.start == low and own.end == high,
        own.start <= low,
        own.end >= high,
        True,
    ]
    return 1 + lie.index(True) + 6 * nodes.is_dated[event]


def _agreement(date: str | None, other: str | None) -> int:
    return 0 if not date or not other else 1 if date == other else 2 if compatible(date, other) else 3


def _through_governor(nodes: Nodes, event: int, time: int, dates_before: list[int]) -> tuple[int, int]:
    """How the event compares with the one that the time belongs to."""
    if not nodes.tied[time]:
        return 15, 0
    governor = nodes.tied[time][0]
    alike = (nodes.stem[governor] == nodes.stem[event]) + 2 * (nodes.status[governor] == nodes.status[event])
    return max(-4, min(dates_before[event] - dates_before[governor], 4)) + 4, 1 + alike


def origin_pairs(nodes: Nodes) -> Pairs:
    """Each time that gives an offset with the events that it may count from."""
    times = [node for node in range(nodes.events, len(nodes.items)) if nodes.offset(node)]
    places, namesakes = nodes.position[: nodes.events].tolist(), _namesakes(nodes)
    candidates = []
    rows: list[list] = []
    for node in times:
        offset, at = nodes.time(node).offset, bisect_left(places, nodes.position[node])
        assert offset
        start, end = offset.start or 0, offset.end or 0
        stems = _IMPLIED.get(offset.origin, frozenset()) | set(map(root, words(nodes.doc.text[start:end])))
        named = [event for stem in stems for event in _nearest(namesakes.get(stem, []), at)]
        near = range(max(0, at - _EVENTS_BEHIND), min(at + _EVENTS_AHEAD, nodes.events))
        events = sorted({*near, *named, *range(min(_FIRST_EVENTS, nodes.events))})
        candidates.append([NOTHING, *events])
        kind = place_in(offset.origin, ORIGINS)
        rows.append([15, 15, kind, 15, 15, 15])
        rows += [
            [
                _names(nodes, node, event)
                + 2 * (nodes.stems[event] in stems)
                + 4 * (event in nodes.tied[node]),
                kind + 7 * (nodes.stems[event] in stems),
                7 + nodes.is_dated[event] + 2 * bool(nodes.doc.events[event].times),
                signed(event - at),
                signed(nodes.sentence[event] - nodes.sentence[node]),
                signed(nodes.block[event] - nodes.block[node]),
            ]
            for event in events
        ]
    return Pairs(*flattened(candidates, times), codes(np.reshape(rows, (-1, 6)).T))


def event_pairs(nodes: Nodes) -> Pairs:
    """Each event with earlier ones: its neighbours, the last of its own stem, and the text's first."""
    namesakes = _namesakes(nodes)
    candidates = [
        sorted(
            {
                *range(max(0, event - _EVENTS_BEHIND), event),
                *range(min(_FIRST_EVENTS, event)),
                *(other for other in _nearest(namesakes[stem], event) if other < event),
            }
        )
        for event, stem in enumerate(nodes.stems)
    ]
    later, earlier = flattened(candidates, range(nodes.events))
    events = nodes.doc.events
    spelling = numbered([event.text.lower() for event in events])
    phrases = [
        {root(word) for word in words(event.phrase) if len(word) > 3} - {stem}
        for event, stem in zip(events, nodes.stems, strict=True)
    ]
    shared = [len(phrases[a] & phrases[b]) for a, b in zip(earlier.tolist(), later.tolist(), strict=True)]
    low, high, is_dated = nodes.low, nodes.high, nodes.is_dated
    has_time = np.array([bool(event.times) for event in events])
    times_before = np.cumsum([bool(nodes.dates[node]) for node in nodes.in_order])[nodes.position]
    is_namesake = nodes.stem[earlier] == nodes.stem[later]
    return Pairs(
        later,
        earlier,
        codes(
            [
                *(signed(each[later] - each[earlier]) for each in _places(nodes)),
                signed(times_before[later] - times_before[earlier]),
                signed(nodes.rank[later] - nodes.rank[earlier]),
                nodes.relation(earlier, later),
                is_namesake + (spelling[earlier] == spelling[later]) * 2 + 4 * counted(shared).clip(max=3),
                4 * (nodes.status[earlier] - 1) + nodes.status[later] - 1,
                (high[earlier] <= low[later])
                + 2 * (high[later] <= low[earlier])
                + 4 * is_dated[earlier]
                + 8 * is_dated[later],
                is_namesake
                + 2 * has_time[earlier]
                + 4 * has_time[later]
                + 8 * (nodes.sentence[earlier] == nodes.sentence[later]),
            ]
        ),
    )


def _namesakes(nodes: Nodes) -> dict[str, list[int]]:
    events = defaultdict(list)
    for event, stem in enumerate(nodes.stems):
        events[stem].append(event)
    return events


def _nearest(events: list[int], at: int) -> list[int]:
    """The first of some events, and those around a place."""
    place = bisect_right(events, at)
    return events[:1] + events[max(0, place - _NAMESAKES) : place + 1]
