"""The benchmarks of the timeline: order, events, status, time expressions and their ties."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from whenabouts.corpora import tempeval, torque
from whenabouts.corpora.annotated import Annotated, Pair
from whenabouts.corpora.splits import is_held_out, without_test_text
from whenabouts.errors import DataError
from whenabouts.evaluation.metrics import f1, order_counts, percentage, precision, recall, set_counts
from whenabouts.evaluation.report import Score, score
from whenabouts.evaluation.time_scores import MEASURES, count_times, pair_times
from whenabouts.pipeline import Pipeline
from whenabouts.results.doc import Doc, Relation
from whenabouts.text.spans import Span
from whenabouts.text.words import find_words, overlaps


def matres_counts(nlp: Pipeline, data: Path, held_out: bool) -> tuple[list[np.ndarray], ...]:
    """Each document's counts: of the output, of the model's own labels, and of always saying "before".

    A pair that is too far apart for `relations` is put to `Doc.relation`.
    """
    final, raw, trivial = [], [], []
    for gold in _timeml(data, held_out):
        predicted = nlp.predict(gold.text, date=gold.date, events=gold.events)
        doc, labels = nlp(gold.text, date=gold.date, events=gold.events), list(gold.relations.values())
        ids = {(event.start, event.end): event.id for event in doc.events}
        near, own = _relations(doc), _relations(predicted)
        answers = [(near.get((a, b)) or doc.relation(ids[a], ids[b])).label for a, b in gold.relations]
        final.append(order_counts(labels, answers))
        unarranged = [
            own[pair].label if pair in own else answer
            for pair, answer in zip(gold.relations, answers, strict=True)
        ]
        raw.append(order_counts(labels, unarranged))
        trivial.append(order_counts(labels, ["before"] * len(labels)))
    return final, raw, trivial


def matres(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """The order of given events."""
    final, raw, trivial = matres_counts(nlp, data, held_out)
    baseline = "always before", trivial
    return [
        score("MATRES F1", f1, final, baseline, published="" if held_out else "80.1, RoBERTa-large"),
        score("MATRES precision", precision, final, baseline),
        score("MATRES recall", recall, final, baseline),
        score("MATRES F1 before the order is made consistent", f1, raw, baseline),
    ]


def events(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Event detection from raw text. A match is an equal span."""
    scores = []
    for name, documents, published in (
        ("TimeML" if held_out else "platinum", _timeml(data, held_out), "81.0, best in TempEval-3"),
        ("TORQUE" if held_out else "TORQUE dev", _torque(data, held_out), ""),
    ):
        counts, trivial = [], []
        for gold in documents:
            found = [(event.start, event.end) for event in nlp(gold.text, date=gold.date).events]
            counts.append(_event_counts(gold, found))
            trivial.append(_event_counts(gold, find_words(gold.text, (0, len(gold.text)))))
        baseline = "every word", trivial
        scores.append(
            score(f"event F1, {name}", f1, counts, baseline, published="" if held_out else published)
        )
        scores.append(score(f"event precision, {name}", precision, counts, baseline))
        scores.append(score(f"event recall, {name}", recall, counts, baseline))
    return scores


def status(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """The status of given events, where TORQUE's warm-up questions leave exactly one."""
    counts, trivial = [], []
    for gold in _torque(data, held_out):
        right = {(span, *labels) for span, labels in gold.statuses.items() if len(labels) == 1}
        doc = nlp(gold.text, events=gold.events)
        counts.append([len(right & {((e.start, e.end), e.status.label) for e in doc.events}), len(right)])
        trivial.append([sum(label == "finished" for _, label in right), len(right)])
    return [score("status accuracy", percentage, np.array(counts), ("always finished", np.array(trivial)))]


def times(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Time expressions from raw text, scored as in TempEval-3."""
    counts = [
        count_times(nlp(gold.text, date=gold.date).times, gold.times) for gold in _timeml(data, held_out)
    ]
    return [
        score(
            f"time expressions, {name} F1",
            f1,
            [np.array([getattr(c, name), c.predicted, c.gold]) for c in counts],
        )
        for name in reversed(MEASURES)
    ]


def time_links(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Which given events a time expression belongs to, for those that TimeML links within their sentence."""
    counts, trivial = [], []
    for gold in _timeml(data, held_out):
        doc = nlp(gold.text, date=gold.date, events=gold.events)
        ids = {(time.start, time.end): time.id for time in doc.times}
        found = {time[:2]: ids[ours[:2]] for ours, time in pair_times(doc.times, gold.times) if ours and time}
        right, tied, nearest = set(), set(), set()
        for time in {time for _, time in gold.time_links}:
            sentence = sum(start <= time[0] for start, _ in doc.sentences) - 1
            near = {(event.start, event.end): event for event in doc.events if event.sentence == sentence}
            if linked := {(span, time) for span in near} & gold.time_links:
                right |= linked
                tied |= {(span, time) for span, event in near.items() if found.get(time) in event.times}
                nearest.add((min(near, key=lambda span: max(span[0] - time[1], time[0] - span[1])), time))
        counts.append(set_counts(right, tied))
        trivial.append(set_counts(right, nearest))
    return [score("event-time link F1", f1, counts, ("the nearest event", trivial))]


def containment(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Which of two given events holds the other, on nearby pairs that TimeML links."""
    counts, trivial = [], []
    for gold in _timeml(data, held_out):
        near = _relations(nlp(gold.text, date=gold.date, events=gold.events))
        pairs = [pair for pair in gold.containments if pair in near]
        right = [(pair, gold.containments[pair]) for pair in pairs if gold.containments[pair] != "none"]
        counts.append(
            set_counts(right, [(pair, near[pair].containment) for pair in pairs if near[pair].containment])
        )
        trivial.append(set_counts(right, [(pair, "contains") for pair in pairs]))
    baseline = "always contains", trivial
    return [
        score("containment F1", f1, counts, baseline),
        score("containment precision", precision, counts, baseline),
    ]


def _relations(doc: Doc) -> dict[Pair, Relation]:
    spans = {event.id: (event.start, event.end) for event in doc.events}
    return {(spans[relation.source], spans[relation.target]): relation for relation in doc.relations}


def _event_counts(gold: Annotated, found: Sequence[Span]) -> np.ndarray:
    def sure(spans: Sequence[Span]) -> list[Span]:
        return [span for span in spans if not overlaps(span, gold.unsure)]

    return set_counts(sure(gold.events), sure(found))


def _timeml(data: Path, held_out: bool) -> Iterable[Annotated]:
    return _shown(_held(tempeval.read_training(data), data) if held_out else tempeval.read_platinum(data))


def _torque(data: Path, held_out: bool) -> Iterable[Annotated]:
    passages = map(torque.as_annotated, (torque.read_training if held_out else torque.read_dev)(data))
    return _shown(_held(passages, data) if held_out else list(passages))


def _held(documents: Iterable[Annotated], data: Path) -> list[Annotated]:
    return without_test_text((document for document in documents if is_held_out(document.document)), data)


def _shown(documents: list[Annotated]) -> Iterable[Annotated]:
    if not documents:
        raise DataError("The benchmark's folder holds no documents. docs/data.md shows the layout.")
    return tqdm(documents, unit="text", leave=False, disable=None, delay=1)
