"""Reading a text with the narrative tower: events, status, order, and the ties to time expressions."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from whenabouts import limits
from whenabouts.cancellation import report_progress
from whenabouts.encoder.heads import (
    Heads,
    all_rounded,
    choices,
    log_odds,
    one_thread,
    sigmoid,
    softmax,
    span_vectors,
)
from whenabouts.encoder.runtime import Feed, Prefix, Runtime
from whenabouts.encoder.tokens import Window
from whenabouts.errors import InputError
from whenabouts.events.phrases import name_events
from whenabouts.events.time_links import choose_ties, within_reach
from whenabouts.results.doc import Event, Relation
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps

#: An optional tower, whose order head is used in place of the narrative tower's.
ORDER_TOWER = "order"
EVENT_HEADS = ("event_timeml", "event_torque")
# A containment bounds a typical duration, so it is given only where the head is fairly sure.
_CONTAINED = 0.6
# What is added to the log-odds of a word that an offset counts from. The detector is shy of nouns.
_LIKELY = 5.0

#: Is told a head's name, the span or spans of each of its items, and their [items, labels] logits.
Listener = Callable[[str, Iterable[Sequence[Span]], np.ndarray], None]
#: Is told a window, the trunk's output for it, and all the events and relations found so far.
WindowReader = Callable[[Window, Prefix, Sequence[Event], Sequence[Relation]], None]
#: Is told a window, the trunk's and the tower's states for what is new in it, and all the events so far.
StateReader = Callable[[Window, np.ndarray, np.ndarray, Sequence[Event]], None]
#: Is told some words, their trunk's and tower's vectors side by side, and their log-odds of being events,
#: and gives its own log-odds. The higher count.
SecondLook = Callable[[Sequence[Span], np.ndarray, np.ndarray], np.ndarray]


def event_logits(logits: Sequence[np.ndarray], settings: Mapping[str, float]) -> np.ndarray:
    """[words]: the log-odds of being an event, blended from the heads of the two conventions."""
    timeml, torque = map(log_odds, logits)
    return (1 - settings["event_blend"]) * timeml + settings["event_blend"] * torque + settings["event_bias"]


@dataclass
class Narrative:
    """What the tower says, before dates and consistency have had their say."""

    events: list[Event] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    #: For the index of a time expression, the status of the event that it most likely belongs to.
    governing: dict[int, str] = field(default_factory=dict)


def read_narrative(
    runtime: Runtime,
    text: Text,
    times: Sequence[Span],
    given: Sequence[Span] | None,
    on_window: WindowReader | None = None,
    listener: Listener | None = None,
    on_states: StateReader | None = None,
    likely: Collection[str] = (),
    second_look: SecondLook | None = None,
    floor: float = 0.0,
    also: Collection[Span] = (),
) -> Narrative:
    """`times` and `given` are in text order. Each sentence is judged in the first window that holds it.

    `on_window` is shown each window, so that another tower need not run the trunk again. `likely` are
    words, in lower case, that the text itself treats as events. A word is an event if its log-odds reach
    `floor`, or if it is among `also`.
    """
    reader = _Reader(
        runtime, text, times, given, listener or (lambda *_: None), likely, second_look, floor, also
    )
    for window in runtime.tokenizer.windows(text, runtime.folder.config.window_tokens):
        prefix = runtime.read_prefix(window.ids)
        states = reader.read(window, prefix.feed)
        if on_states:
            on_states(window, prefix.feed.get("hidden", states), states, reader.narrative.events)
        if on_window:
            on_window(window, prefix, reader.narrative.events, reader.narrative.relations)
        report_progress(window.span[1] / len(text.original))
    events, relations = reader.narrative.events, reader.narrative.relations
    if given is not None and len(events) < len(given):
        lost = min(set(given) - {(event.start, event.end) for event in events})
        raise InputError(f"The event span {list(lost)} holds no visible text.")
    relations.sort(key=lambda relation: (int(relation.source[1:]), int(relation.target[1:])))
    return reader.narrative


class _Reader:
    def __init__(
        self,
        runtime: Runtime,
        text: Text,
        times: Sequence[Span],
        given: Sequence[Span] | None,
        listener: Listener,
        likely: Collection[str],
        second_look: SecondLook | None,
        floor: float,
        also: Collection[Span],
    ) -> None:
        self._text, self._times, self._given, self._listener = text, times, given, listener
        self._tower = runtime.tower("narrative")
        self._runtime, self._heads = runtime, self._tower.heads
        self._order = runtime.tower(ORDER_TOWER) if ORDER_TOWER in runtime.folder.config.towers else None
        self._syntax = runtime.tower("phrase") if "phrase" in runtime.folder.config.towers else None
        self._likely, self._second_look, self._floor, self._also = likely, second_look, floor, also
        self._read_to = 0
        self.narrative = Narrative()

    def read(self, window: Window, feed: Feed) -> np.ndarray:
        """Take in a window, and return the tower's states for it."""
        events = self.narrative.events
        known, first = len(events), bisect_right(events, window.span[0], key=lambda event: event.end)
        # Of the sentence that the last window held too, only the events are needed again.
        needed = [
            (max(self._read_to, window.span[0]), window.span[1]),
            *((e.start, e.end) for e in events[first:]),
        ]
        states = self._tower.states(feed, window.rows(needed))
        times = range(*(bisect_left(self._times, (edge,)) for edge in (self._read_to, window.span[1])))
        stated = [self._times[index] for index in times]
        spans, probabilities = self._find(window, feed.get("hidden", states), states, stated)
        self._read_to = window.span[1]
        if not spans:
            return states
        for _, together in groupby(spans, key=window.piece_of):
            limits.check_events(list(together))

        logits = self._judge("status", spans, span_vectors(states, window.rows(spans)))
        statuses = choices(self._heads.specs["status"].labels, softmax(logits))
        phrases = [self._text[span] for span in spans]
        trunk = self._syntax.states(feed) if self._syntax else states
        if self._syntax:
            phrases = name_events(self._syntax.heads, trunk, window, self._text.masked, spans, stated)
        ties = self._tie(window, states, trunk, spans, times)
        for index, (start, end) in enumerate(spans):
            events.append(
                Event(
                    id=f"e{len(events) + 1}",
                    start=start,
                    end=end,
                    text=self._text[start, end],
                    phrase=phrases[index],
                    sentence=window.pieces[window.piece_of(spans[index])].sentence,
                    probability=probabilities[index],
                    status=statuses[index],
                    times=tuple(f"t{time + 1}" for time, tied in ties.items() if index in tied),
                )
            )
        self.narrative.governing |= {
            time: events[known + tied[0]].status.label for time, tied in ties.items()
        }
        self._relate(window, feed, states, events[first:], known - first)
        return states

    def _judge(self, head: str, spans: Sequence[Span], vectors: np.ndarray) -> np.ndarray:
        logits = self._heads.spans(head, vectors)
        self._listener(head, zip(spans), logits)
        return logits

    def _compare(
        self,
        head: str,
        spans: Sequence[Span],
        vectors: np.ndarray,
        rows: np.ndarray,
        pairs: np.ndarray,
        heads: Heads | None = None,
    ) -> np.ndarray:
        logits = (heads or self._heads).pairs(head, vectors, rows, pairs)
        self._listener(head, ((spans[first], spans[second]) for first, second in pairs), logits)
        return logits

    def _find(
        self, window: Window, trunk: np.ndarray, states: np.ndarray, times: Sequence[Span]
    ) -> tuple[Sequence[Span], list[float]]:
        """The events in the part of the window that has not been read yet."""
        if self._given is not None:
            spans = self._given[len(self.narrative.events) : bisect_left(self._given, (window.span[1],))]
            spans = [span for span in spans if span[1] > window.span[0]]
            return spans, [1.0] * len(spans)
        unread = max(self._read_to, window.span[0]), window.span[1]
        words = [word for word in self._text.words_in(unread) if not overlaps(word, times)]
        rows = window.rows(words)
        vectors = span_vectors(states, rows)
        logits = event_logits(
            [self._judge(head, words, vectors) for head in EVENT_HEADS], self._tower.settings
        )
        if self._likely:
            logits += [_LIKELY * (self._text[word].lower() in self._likely) for word in words]
        if self._second_look:
            with one_thread():
                second = self._second_look(words, np.hstack([span_vectors(trunk, rows), vectors]), logits)
            logits = np.maximum(logits, second)
        found = [
            index
            for index, odds in enumerate(logits.tolist())
            if odds >= self._floor or words[index] in self._also
        ]
        return [words[index] for index in found], all_rounded(sigmoid(logits[found]))

    def _tie(
        self, window: Window, states: np.ndarray, trunk: np.ndarray, spans: Sequence[Span], times: range
    ) -> dict[int, list[int]]:
        """For each time expression, the events of its sentence that it belongs to, as places in `spans`."""
        ties = {}
        for piece, group in groupby(times, key=lambda time: window.piece_of(self._times[time])):
            stated, near = list(group), [i for i, span in enumerate(spans) if window.piece_of(span) == piece]
            if not near:
                continue
            both = [*(spans[i] for i in near), *(self._times[time] for time in stated)]
            rows = window.rows(both)
            events, places = range(len(near)), range(len(near), len(rows))
            pairs = np.array([(event, time) for time in places for event in events])
            time_links = self._compare("anchor", both, span_vectors(states, rows), rows, pairs)
            governors = None
            if self._syntax:
                pairs = np.array([(time, other) for time in places for other in (time, *events)])
                governors = self._syntax.heads.pairs("governor", span_vectors(trunk, rows), rows, pairs)
                governors = governors.reshape(len(stated), -1)
            chosen = choose_ties(time_links.reshape(len(stated), len(near), 2), governors)
            for time, tied in zip(stated, chosen, strict=True):
                if tied:
                    ties[time] = within_reach(
                        self._text.masked, self._times[time], spans, [near[i] for i in tied]
                    )
        return ties

    def _relate(
        self, window: Window, feed: Feed, states: np.ndarray, events: Sequence[Event], known: int
    ) -> None:
        """Relate each new event to the earlier ones of its own sentence and the one before."""
        spans = [(event.start, event.end) for event in events]
        pieces = np.array([window.piece_of(span) for span in spans])
        pairs = np.column_stack(np.triu_indices(len(spans), k=1))
        pairs = pairs[(pairs[:, 1] >= known) & (pieces[pairs[:, 1]] - pieces[pairs[:, 0]] <= 1)]
        rows = window.rows(spans)
        vectors = span_vectors(states, rows)
        nestings = softmax(self._compare("containment", spans, vectors, rows, pairs))
        heads = self._heads
        if self._order and len(pairs):
            if self._runtime.depth(ORDER_TOWER) != self._runtime.depth():
                feed = self._runtime.read([window.ids], ORDER_TOWER)
            heads, vectors = self._order.heads, span_vectors(self._order.states(feed, rows), rows)
        orders = softmax(self._compare("order", spans, vectors, rows, pairs, heads))
        labels, containments = (self._heads.specs[head].labels for head in ("order", "containment"))
        nested = np.take(containments, nestings.argmax(axis=1))
        verdicts = zip(
            pairs.tolist(),
            np.take(labels, orders.argmax(axis=1)).tolist(),
            all_rounded(orders.max(axis=1)),
            np.where(nestings.max(axis=1) >= _CONTAINED, nested, "none").tolist(),
            strict=True,
        )
        self.narrative.relations += [
            Relation(
                source=events[source].id,
                target=events[target].id,
                label=label,
                probability=probability,
                containment=None if containment == "none" else containment,
            )
            for (source, target), label, probability, containment in verdicts
        ]
