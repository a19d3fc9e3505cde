"""The nodes of the document model, which are a text's events and then its times, and their features."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from whenabouts.results.doc import Doc, Event, Time
from whenabouts.scales import RELATIONS, STATUSES
from whenabouts.text.roots import root
from whenabouts.timeline.chronology.features import codes, counted, numbered, place_in
from whenabouts.timeline.chronology.moods import mood_features
from whenabouts.timeline.cues import Cue, CueReader
from whenabouts.timeline.dating import bounds
from whenabouts.timeline.wording import words
from whenabouts.timex.prefixes import PRECISIONS, extent, precision_of, prefix_of, signed_seconds
from whenabouts.timex.values import DAY, time_of_day

ORIGINS = ("event", "admission", "surgery", "birth", "start", "previous")
_BLOCKS = (
    "paragraph",
    "heading",
    "list_item",
    "table_row",
    "log_line",
    "entry",
    "message",
    "header",
    "dateline",
    "footnote",
)
_TYPES = ("DATE", "TIME", "DURATION", "SET")
_GAPS = [days * DAY for days in (-3650, -400, -40, -8, -1.5, -0.5, 0.5, 1.5, 8, 40, 400, 3650)]
_SURENESS = (0.6, 0.8, 0.95)
_DENIAL = re.compile(r"not|never|no|without|cannot|neither|nor|\w+n't")
_LEADS = (
    "the",
    "a",
    "an",
    "to",
    "had",
    "has",
    "have",
    "was",
    "were",
    "be",
    "been",
    "and",
    "of",
    "his",
    "her",
)
_BEFORE = 40


class Nodes:
    """What the features are made from, in arrays over the nodes. `doc` is arranged."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self.events = len(doc.events)
        self.items: list[Event | Time] = [*doc.events, *doc.times]
        self.index = {item.id: node for node, item in enumerate(self.items)}
        self.spans = [(item.start, item.end) for item in self.items]
        starts = np.array([item.start for item in self.items])
        #: The nodes in text order, and each node's place in that order.
        self.in_order = np.argsort(starts, kind="stable")
        self.position = np.argsort(self.in_order)
        self.sentence = np.searchsorted([start for start, _ in doc.sentences], starts, side="right") - 1
        self.block = np.searchsorted([block.start for block in doc.blocks], starts, side="right") - 1
        self.cues = CueReader(doc.text, doc.times)
        self.written = prefix_of(doc.date) if doc.date else None
        #: For a time, the date that it gives. For an event, None.
        self.dates: list[str | None] = [None] * self.events + _dates(doc.times)
        self.block_dates = [block.date and prefix_of(block.date) for block in doc.blocks]

        self.stems = [root(event.text) for event in doc.events]
        self.stem = numbered(self.stems)
        self.status = np.array([place_in(event.status.label, STATUSES) for event in doc.events])
        self.rank = np.array([event.rank for event in doc.events])
        self.low, self.high = np.array([bounds(event.when) for event in doc.events]).T
        self.is_dated = np.isfinite(self.low) & np.isfinite(self.high)
        #: For a time's node, the events that are tied to it.
        self.tied: defaultdict[int, list[int]] = defaultdict(list)
        for node, event in enumerate(doc.events):
            for time in event.times:
                self.tied[self.index[time]].append(node)
        self._relations = {
            (self.index[each.source], self.index[each.target]): 1
            + 3 * RELATIONS.index(each.label)
            + (0 if each.overruled else bisect_right((0.7, 0.9), each.probability))
            for each in doc.relations
        }
        self.codes = codes(list(zip(*self._event_features(), *self._time_features(), strict=True)))

    def time(self, node: int) -> Time:
        return self.doc.times[node - self.events]

    def offset(self, node: int) -> str | None:
        """The offset from an event that a time gives, if its length is known."""
        offset = self.time(node).offset
        return offset.value if offset and signed_seconds(offset.value) is not None else None

    def block_date(self, node: int) -> str | None:
        return self.block_dates[self.block[node]] if self.doc.blocks else None

    def relation(self, first: np.ndarray, second: np.ndarray) -> list[int]:
        """The label and the sureness of the narrative tower's relation; 0 for events that it leaves apart."""
        pairs = zip(np.minimum(first, second).tolist(), np.maximum(first, second).tolist(), strict=True)
        return [self._relations.get(pair, 0) for pair in pairs]

    def block_features(self, node: int) -> tuple[int, int]:
        """The kind of a node's block, and whether that block is undated, a reference, or dates its events."""
        if not self.doc.blocks:
            return 0, 0
        block = self.doc.blocks[self.block[node]]
        return place_in(block.kind, _BLOCKS), bool(block.date) + block.dates_events

    def _shared(self, node: int) -> list[int]:
        item, text = self.items[node], self.doc.text
        before = text[self.doc.sentences[self.sentence[node]][0] : item.start]
        is_quoted = (before.count('"') + before.count("“") + before.count("”")) % 2
        is_bracketed = before.count("(") > before.count(")")
        opens = not any(map(str.isalpha, before))
        return [*self.block_features(node), bool(self.written), is_quoted + 2 * is_bracketed + 4 * opens]

    def _event_features(self) -> list[list[int]]:
        doc, totals, seen = self.doc, Counter(self.stems), Counter[str]()
        sentences, now = self.sentence[: self.events].tolist(), start_of(self.written)
        rows = []
        for node, (event, stem) in enumerate(zip(doc.events, self.stems, strict=True)):
            lead = words(doc.text[max(0, event.start - _BEFORE) : event.start])[-3:]
            tied = [self.index[time] for time in event.times]
            first, stop = (find(sentences, sentences[node]) for find in (bisect_left, bisect_right))
            own = [
                self.status[node],
                bisect_left(_SURENESS, max(event.status.probabilities.values(), default=0)),
                any(self.dates[time] for time in tied)
                + 2 * any(self.offset(time) for time in tied)
                + 4 * bool(tied),
                math.isfinite(self.low[node]) + 2 * math.isfinite(self.high[node]),
                gap(now, self.low[node]),
                min(node - first, 4) + 5 * min(stop - node - 1, 2),
                min(seen[stem], 3) + 4 * min(totals[stem] - seen[stem] - 1, 3),
                any(map(_DENIAL.fullmatch, lead)),
                place_in(lead[-1] if lead else "", _LEADS),
                place_in(event.text.lower()[-2:], ("ed", "ng", "on", "ts", "es", "nt")),
                *mood_features(doc, event),
            ]
            seen[stem] += 1
            rows.append([0, *self._shared(node), *own, *[0] * 9])
        return rows

    def _time_features(self) -> list[list[int]]:
        dated = [node for node, date in enumerate(self.dates) if date]
        starts = [math.nan, *(start_of(self.dates[node]) for node in dated), math.nan]
        rows = []
        for node, time in enumerate(self.doc.times, self.events):
            date, own, tied = self.dates[node], start_of(self.dates[node]), self.tied[node]
            found = [
                place_in(date and precision_of(date), list(PRECISIONS)) + 5 * time.inferred,
                place_in(time.offset and time.offset.origin, ORIGINS) + 7 * bool(time.mod),
                gap(start_of(self.written), own),
                gap(starts[bisect_left(dated, node)], own),
                gap(starts[bisect_right(dated, node) + 1], own),
                min(len(tied), 2) + 3 * self.cues.is_attribute(time),
                self.status[tied[0]] if tied else 0,
                place_in(self.cues.cue(self.doc.events[tied[0]], time), list(Cue)) if tied else 0,
                int(counted(len(time.text.split()))),
            ]
            rows.append([place_in(time.type, _TYPES), *self._shared(node), *[0] * 13, *found])
        return rows


def start_of(date: str | None) -> float:
    return extent(date).start if date else math.nan


def gap(first: float, second: float) -> int:
    """The bucket of the time from one moment to another; 0 where either is unknown."""
    return 1 + bisect_left(_GAPS, second - first) if math.isfinite(second - first) else 0


def gaps(first: np.ndarray | float, second: np.ndarray) -> np.ndarray:
    """`gap`, for arrays."""
    return np.where(np.isfinite(second - first), 1 + np.searchsorted(_GAPS, second - first), 0)


def _dates(times: Sequence[Time]) -> list[str | None]:
    """A clock time whose day the grammar left open takes the last day that was stated."""
    dates, day = [], None
    for time in times:
        date = prefix_of(time.value) if time.type in ("DATE", "TIME") else None
        if date and precision_of(date) in ("day", "minute"):
            day = date.partition("T")[0]
        elif day and time.value.startswith("XXXX-XX-XXT") and time_of_day(time.value):
            date = prefix_of(day + time.value[10:])
        dates.append(date)
    return dates
