"""The pairs of nodes that the heads score. Each node has a bounded number, so the work is linear."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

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
from whenabouts.timeline.chronology.nodes import ORIGINS, Nodes, gaps, start_of
from whenabouts.timeline.cues import Cue
from whenabouts.timeline.wording import words
from whenabouts.timex.prefixes import PRECISIONS, compatible, extent, precision_of

#: What an event can point at besides a time. They index the network's vectors for them, from the end.
NOTHING, WRITTEN, BLOCK = SPECIALS = (-3, -2, -1)
#: The values of an origin pair's first feature where the offset names the event, its stem or its time.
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
    dated = [node for node in usable if nodes.dates[node]]
    places = nodes.position[usable].searchsorted(nodes.position[: nodes.events])
    offsets = {node for node in usable if nodes.time(node).offset}
    candidates, fellows, is_tied = [], [], []
    dates: list[str] = []
    count_fellows = cache(_fellows)  # Neighbouring events mostly have the same sources.
    for event, (item, at) in enumerate(zip(nodes.doc.events, places.tolist(), strict=True)):
        near = usable[max(0, at - _TIMES_BEHIND) : at + _TIMES_AHEAD]
        tied = [node for time in item.times if nodes.dates[node := nodes.index[time]]]
        times = {*near, *dated[:_FIRST_TIMES], *tied}
        sources = [NOTHING, *(source for source in (WRITTEN, BLOCK) if date_of(nodes, event, source))]
        sources += sorted(times - {time for time in times & offsets if _names(nodes, time, event)})
        own = tuple(date_of(nodes, event, source) or "" for source in sources)
        candidates.append(sources)
        dates += own
        fellows += count_fellows(own)
        is_tied.append(bool(tied))
    left, right = flattened(candidates, range(nodes.events))
    events, is_time = range(nodes.events), right >= 0

    distinct, kinds = list(dict.fromkeys(dates)), numbered(dates)
    facts = [
        (extent(date).start, extent(date).end, place_in(precision_of(date), list(PRECISIONS)))
        if date
        else (np.nan, np.nan, 0)
        for date in distinct
    ]
    start, end, precision = np.array(facts)[kinds].T
    spelled, block_dates = np.array(distinct)[kinds], np.array([nodes.block_date(e) or "" for e in events])
    previous = np.array([np.nan, *(start_of(nodes.dates[node]) for node in dated)])
    previous = previous[nodes.position[dated].searchsorted(nodes.position[left])]
    ahead = np.searchsorted(usable, right) - places[left]
    is_near = (ahead >= -_TIMES_BEHIND) & (ahead < _TIMES_AHEAD)

    times = np.maximum(right, 0)
    governors = np.array([(nodes.tied.get(node) or [-1])[0] for node in range(len(nodes.items))])[times]
    of_times: list[ArrayLike] = [
        *_ties(nodes, left, right),
        np.where(is_near, ahead + _TIMES_BEHIND, 14),
        *_through_governor(nodes, left, governors),
        *(signed(each[times] - each[left]) for each in _places(nodes)),
    ]
    relations = np.where(is_time & (governors >= 0), nodes.relation(left, governors), 15)
    columns = [
        np.minimum(right, 0) + 3 + 4 * np.array([nodes.block_features(event)[1] for event in events])[left],
        precision + 5 * np.array(is_tied)[left],
        _fit(nodes, left, start, end),
        gaps(previous, start),
        _agreement(spelled, np.array(nodes.written or "")) + 4 * _agreement(spelled, block_dates[left]),
        np.minimum(fellows, 6),
        nodes.status[left] + 5 * (np.sign(gaps(start_of(nodes.written), start) - 7) + 1),
        *(np.where(is_time, column, 15) for column in of_times),
        *(np.where(side, relations, 14) for side in (governors < left, governors > left)),
    ]
    return Pairs(left, right, codes(columns))


def _fellows(dates: tuple[str, ...]) -> list[int]:
    """For each of an event's candidate dates, how many of them it is compatible with."""
    counts = Counter(filter(None, dates))
    found = {date: sum(n for other, n in counts.items() if compatible(date, other)) for date in counts}
    return [found.get(date, 0) for date in dates]


def _ties(nodes: Nodes, events: np.ndarray, sources: np.ndarray) -> tuple[list[int], list[int]]:
    """For each event and its source: whether the first ordering tied them, and the cue between them."""
    ties, cues, kinds = [], [], list(Cue)
    shares_sentence = nodes.sentence[events] == nodes.sentence[np.maximum(sources, 0)]
    for event, source, is_near in zip(
        events.tolist(), sources.tolist(), shares_sentence.tolist(), strict=True
    ):
        if source < 0:
            ties.append(0)
            cues.append(0)
            continue
        item, time = nodes.doc.events[event], nodes.time(source)
        ties.append((time.id in item.times) + 2 * (time.id in item.when.because) + 4 * bool(time.offset))
        cues.append(place_in(nodes.cues.cue(item, time), kinds) if is_near else 0)
    return ties, cues


def _names(nodes: Nodes, time: int, event: int) -> bool:
    """Whether a time's offset counts from this very mention, which it then cannot date."""
    offset = nodes.time(time).offset
    return bool(offset and (offset.start or 0) <= nodes.spans[event][0] < (offset.end or 0))


def _places(nodes: Nodes) -> tuple[np.ndarray, ...]:
    return nodes.position, nodes.sentence, nodes.block


def _fit(nodes: Nodes, events: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """How each date, from `start` to `end`, lies to its event's sure bounds."""
    low, high = nodes.low[events], nodes.high[events]
    lies = [end <= low, start >= high, (start == low) & (end == high), start <= low, end >= high]
    return np.where(np.isnan(start), 0, np.select(lies, [1, 2, 3, 4, 5], 6) + 6 * nodes.is_dated[events])


def _agreement(dates: np.ndarray, others: np.ndarray) -> np.ndarray:
    is_compatible = np.strings.startswith(dates, others) | np.strings.startswith(others, dates)
    return np.select([(dates == "") | (others == ""), dates == others, is_compatible], [0, 1, 2], 3)


def _through_governor(nodes: Nodes, events: np.ndarray, governors: np.ndarray) -> list[np.ndarray]:
    """How each event compares with the one that the time belongs to, which is -1 where there is none."""
    # For each event, how many stated dates the first ordering puts before it.
    dates_before = np.unique(nodes.rank[nodes.is_dated]).searchsorted(nodes.rank, side="right")
    apart = (dates_before[events] - dates_before[governors]).clip(-4, 4)
    stem, status = (each[governors] == each[events] for each in (nodes.stem, nodes.status))
    return [np.where(governors < 0, 15, apart + 4), np.where(governors < 0, 0, 1 + stem + 2 * status)]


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
        # "Five minutes later" names no event, but the grammar counted it from some event's time.
        reference = nodes.index.get(nodes.time(node).reference or "")
        resolved_by = nodes.tied[reference] if reference and offset.origin == "previous" else []
        rows.append([15, 15, kind, 15, 15, 15])
        rows += [
            [
                _names(nodes, node, event)
                + 2 * (nodes.stems[event] in stems or event in resolved_by)
                + 4 * (event in nodes.tied[node]),
                kind + 7 * (nodes.stems[event] in stems),
                7 + nodes.is_dated[event] + 2 * bool(nodes.doc.events[event].times),
                int(signed(event - at)),
                int(signed(nodes.sentence[event] - nodes.sentence[node])),
                int(signed(nodes.block[event] - nodes.block[node])),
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
