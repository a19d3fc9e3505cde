"""What is typical of an event, from the common-sense tower."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from whenabouts.encoder.classify import Encoded, packed
from whenabouts.encoder.heads import choices, softmax, span_vectors
from whenabouts.encoder.runtime import Runtime
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import InputError
from whenabouts.logic import PREDICATE_OF, Explanation, RuleSet
from whenabouts.results.doc import Choice, Doc
from whenabouts.scales import (
    CONNECTIVES,
    DIMENSIONS,
    SEASON_OF,
    SEASONS,
    TYPICAL_GROUPS,
    TYPICAL_TIMES,
    UNITS,
)
from whenabouts.text.spans import Span
from whenabouts.timex.phrases import remove_time_phrases

TOWER = "commonsense"
UNARY = ("duration", "frequency", "upper_bound", "typical_time")
_CYCLES = {group: [TYPICAL_TIMES.index(name) for name in names] for group, names in TYPICAL_GROUPS.items()}
_SEASON_OF = np.array([SEASONS.index(season) for season in SEASON_OF.values()])

#: For each dimension, an [events, labels] array.
Logits = dict[str, np.ndarray]


def without_times(
    tokenizer: Tokenizer, sentence: str, events: Sequence[Span]
) -> list[tuple[np.ndarray, np.ndarray, list[int]]]:
    """What the tower reads of a sentence: its token ids, the events' rows, and which events those are.

    The sentence stands alone and without its time phrases, so that what it states cannot pass for what is
    typical. An event that goes with its phrase, such as "took" in "it took an hour to", gets a gentler
    rewriting of its own. A sentence longer than the encoder can read gives several sequences too.
    """
    rewritten = remove_time_phrases(sentence)
    moved = {index: rewritten.move(*event) for index, event in enumerate(events)}
    readings = [(rewritten.text, {index: span for index, span in moved.items() if span})]
    if lost := [index for index, span in moved.items() if span is None]:
        gentler = remove_time_phrases(sentence, keep=[events[index] for index in lost])
        readings.append((gentler.text, {index: gentler.move(*events[index]) or (0, 0) for index in lost}))
    sequences = []
    for text, spans in readings:
        windows, members = tokenizer.alone(text), defaultdict(list)
        ends = [window.span[1] for window in windows[:-1]]
        for index, span in spans.items():
            members[bisect_right(ends, span[0])].append(index)
        sequences += [
            (windows[w].ids, windows[w].rows([spans[i] for i in held]), held) for w, held in members.items()
        ]
    return sequences


def typical_logits(runtime: Runtime, sentences: Sequence[tuple[str, Sequence[Span]]]) -> Logits:
    """The tower's logits for each event of each (sentence, events), in order."""
    tower = runtime.tower(TOWER)
    sequences, places, count = [], [], 0
    for sentence, events in sentences:
        for ids, rows, held in without_times(runtime.tokenizer, sentence, events):
            sequences.append(Encoded(ids, rows, np.arange(len(held))[:, None]))
            places += [count + index for index in held]
        count += len(events)
    logits = {head: np.zeros((count, len(DIMENSIONS[head])), np.float32) for head in UNARY}
    done = 0
    for feed, joined in packed(runtime, sequences, TOWER):
        vectors = span_vectors(tower.states(feed, joined.rows), joined.rows)
        for head in UNARY:
            logits[head][places[done : done + len(vectors)]] = tower.heads.spans(head, vectors)
        done += len(vectors)
    return logits


def by_predicate(logits: Logits) -> dict[str, np.ndarray]:
    """The probabilities, under the names that rules give the dimensions."""
    return {PREDICATE_OF[head]: softmax(values) for head, values in logits.items()}


def decode(logits: Logits, rules: RuleSet, inside: Sequence[tuple[int, int]] = ()) -> dict[str, np.ndarray]:
    """For each predicate, [events] labels that break no one-step rule.

    A label is its distribution's median, which is the least wrong on average, and not its peak. Duration is
    settled first, for it is the one dimension that people have labelled; the others are the best that go
    with it. `inside` has (event, container) pairs, to which the two-step rules apply.
    """
    probabilities = by_predicate(logits)
    merits = {name: _nearness(probabilities[name]) for name in ("DUR", "FREQ", "BND")}
    merits["TYP"] = _cyclic_nearness(logits["typical_time"])
    allowed = np.tile(_possible_durations(rules), (len(logits["duration"]), 1))
    durations = np.where(allowed, merits["DUR"], -1).argmax(axis=1)
    # Each pass can only narrow what is allowed, so it ends.
    settled = False
    while not settled:
        settled = True
        for event, container in inside:
            bounded = allowed[event] & rules.implied_by_pair("during", "DUR", int(durations[container]))
            if bounded.any() and not bounded[durations[event]]:
                allowed[event], settled = bounded, False
                durations[event] = np.where(bounded, merits["DUR"][event], -1).argmax()
    return rules.decode(merits, {"DUR": np.eye(len(UNITS), dtype=bool)[durations]})


@lru_cache(maxsize=8)
def _possible_durations(rules: RuleSet) -> tuple[bool, ...]:
    """For each unit, whether the rules leave an event that lasts so long any labels at all."""
    return tuple(all(mask.any() for mask in rules.implied("DUR", unit).values()) for unit in UNITS)


def _nearness(probabilities: np.ndarray, *, is_cycle: bool = False) -> np.ndarray:
    """A distribution that falls with the expected distance, and so peaks at the median."""
    places = np.arange(probabilities.shape[1])
    apart = np.abs(places[:, None] - places)
    return softmax(-probabilities @ (np.minimum(apart, len(places) - apart) if is_cycle else apart))


def _cyclic_nearness(logits: np.ndarray) -> np.ndarray:
    """The same over all typical times. Each cycle keeps the height of its peak, which moves to its median."""
    merits = softmax(logits)
    for columns in _CYCLES.values():
        nearness = _nearness(softmax(logits.take(columns, axis=1)), is_cycle=True)
        peaks = merits[:, columns].max(axis=1, keepdims=True)
        merits[:, columns] = peaks * nearness / nearness.max(axis=1, keepdims=True)
    return merits / merits.sum(axis=1, keepdims=True)


def logits_of(runtime: Runtime, doc: Doc) -> Logits:
    """The logits of a document's events."""
    spans: defaultdict[int, list[Span]] = defaultdict(list)
    for event in doc.events:
        start, end = doc.sentences[event.sentence]
        spans[event.sentence].append((max(event.start, start) - start, min(event.end, end) - start))
    return typical_logits(
        runtime, [(doc.text[slice(*doc.sentences[i])], events) for i, events in spans.items()]
    )


def containers(doc: Doc) -> list[tuple[int, int]]:
    """(event, container) pairs, as indices into `doc.events`."""
    place = {event.id: index for index, event in enumerate(doc.events)}
    pairs = [(place[r.source], place[r.target], r.containment) for r in doc.relations if r.containment]
    return [(source, target) if kind == "during" else (target, source) for source, target, kind in pairs]


def add_typical(runtime: Runtime, rules: RuleSet, doc: Doc) -> Doc:
    """`doc` with the typical fields of its events filled in."""
    logits = logits_of(runtime, doc)
    fields = _fields(logits, decode(logits, rules, containers(doc)))
    events = tuple(
        replace(event, **{name: column[index] for name, column in fields.items()})  # type: ignore[arg-type]
        for index, event in enumerate(doc.events)
    )
    return replace(doc, events=events)


def _fields(logits: Logits, labels: dict[str, np.ndarray]) -> dict[str, list[Choice]]:
    """For each typical field, its value in each event."""
    fields = {
        head: choices(DIMENSIONS[head], softmax(logits[head]), labels[PREDICATE_OF[head]]) for head in UNARY
    }
    within = {
        group: softmax(logits["typical_time"].take(columns, axis=1)) for group, columns in _CYCLES.items()
    }
    for group, chosen in _cycle_labels(within, labels["TYP"]).items():
        fields[group] = choices(TYPICAL_GROUPS[group], within[group], chosen)
    return fields


def _cycle_labels(within: dict[str, np.ndarray], typical: np.ndarray) -> dict[str, np.ndarray]:
    """Each cycle's median, among the labels that go with the one typical time. A month lies in its season.

    The season is settled first, for it is the better known.
    """
    merits = {group: _nearness(chances, is_cycle=True) for group, chances in within.items()}
    tied = {group: typical[:, None] == columns for group, columns in _CYCLES.items()}
    tied["season"] |= tied["month"] @ np.eye(len(SEASONS), dtype=bool)[_SEASON_OF]
    # No merit reaches 1, so a tied label wins.
    labels = {group: (merits[group] + tied[group]).argmax(axis=1) for group in _CYCLES}
    in_season = labels["season"][:, None] == _SEASON_OF
    return labels | {"month": ((merits["month"] + tied["month"]) * in_season).argmax(axis=1)}


def explain(rules: RuleSet, doc: Doc) -> dict[str, list[Explanation]]:
    """The rules that bear on each event. A containment in `doc` counts as a certain "during"."""
    if any(event.duration is None for event in doc.events):
        raise InputError("This result has no typical labels to explain: it was made without them.")
    probabilities = {
        PREDICATE_OF[head]: np.array(
            [list(getattr(event, head).probabilities.values()) for event in doc.events]
        )
        for head in UNARY
    }
    pairs = np.array(containers(doc), dtype=int).reshape(-1, 2)
    probabilities["HRCHY"] = np.tile([float(word == "during") for word in CONNECTIVES], (len(pairs), 1))
    names = [event.text for event in doc.events]
    return {event.id: rules.explain(probabilities, i, pairs, names) for i, event in enumerate(doc.events)}
