"""TORQUE's passages as examples: read once with a branch for each question, or once for each question."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from whenabouts import timex
from whenabouts.corpora.torque import Passage, Question
from whenabouts.corpora.torque_labels import Key, key_of
from whenabouts.encoder.folder import ModelFolder
from whenabouts.encoder.runtime import Runtime
from whenabouts.events.narrative import ORDER_TOWER
from whenabouts.pipeline import Pipeline
from whenabouts.questions.focus import WordIndex
from whenabouts.questions.joint import encode_jointly
from whenabouts.questions.queries import read_query
from whenabouts.questions.reader import ANSWER, GROUNDED, NOTHING, WindowSelector, encode_question
from whenabouts.results.doc import Doc
from whenabouts.text.parsed import Text
from whenabouts.text.roots import root
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps
from whenabouts.timeline.chronology.model import TOWER as CHRONOLOGY
from whenabouts.training.examples import Example, Targets
from whenabouts.training.notes import noted
from whenabouts.training.task import Reading
from whenabouts.training.tasks.question_labels import (
    CONSTRAINTS,
    TAGS,
    Tagged,
    are_opposite,
    as_scored,
    constraints,
)
from whenabouts.training.teacher import labelling_device

POS, CONSTRAINT = "pos", "constraint"
#: No head has this name. Its items pair an event's echo under "before X" with its echo under "after X".
DISJOINT = "disjoint"
_LABELS = {POS: len(TAGS), CONSTRAINT: len(CONSTRAINTS)}
# The share of the passages that get one question about an event that they do not hold.
_DECOYS = 0.4


@dataclass(frozen=True)
class Asked:
    """What scoring a question needs beside its items: how many they are, and how many answers none is."""

    items: int
    missed: int


@dataclass(frozen=True)
class TeacherAnswer:
    """A question that a model has answered: the probability of each event, and of an empty answer."""

    text: str
    chances: Mapping[Span, float]
    nothing: float
    weight: float


class _Items:
    def __init__(self) -> None:
        self._rows: dict[tuple[int, int], int] = {}
        self._items: defaultdict[str, list[tuple[list[int], float, float]]] = defaultdict(list)
        self.asked: list[Asked] = []

    def add(self, head: str, rows: Sequence[Sequence[int]], label: float, weight: float = 1.0) -> None:
        """`label` is a label's index or, for a head of no and yes, the probability of yes."""
        spans = [self._rows.setdefault((first, stop), len(self._rows)) for first, stop in rows]
        self._items[head].append((spans, label, weight))

    def add_answer(self, question: Question, spans: Sequence[Span], rows: Sequence[Sequence[int]]) -> None:
        for span, row in zip(spans, rows, strict=True):
            self.add(ANSWER, [row], overlaps(span, question.answer), not overlaps(span, question.unsure))
        missed = sum(not overlaps(span, spans) for span in question.answer - question.unsure)
        self.asked.append(Asked(len(spans), missed))

    def add_taught(self, answer: TeacherAnswer, spans: Sequence[Span], rows: Sequence[Sequence[int]]) -> None:
        for span, row in zip(spans, rows, strict=True):
            chance = max((p for word, p in answer.chances.items() if overlaps(span, [word])), default=0.0)
            self.add(ANSWER, [row], chance, answer.weight)

    def example(self, ids: np.ndarray, weight: float) -> Example:
        targets = {}
        for head, items in self._items.items():
            spans, labels, weights = zip(*items, strict=True)
            apart = np.abs(
                np.array(labels, np.float32)[:, None] - np.arange(_LABELS.get(head, 2), dtype=np.float32)
            )
            wanted = np.maximum(1 - apart, 0)
            targets[head] = Targets(
                np.array(spans), wanted, np.ones_like(wanted, bool), weight * np.array(weights, np.float32)
            )
        return Example(ids, np.array(list(self._rows)), targets)


def narrate(model: ModelFolder, texts: Sequence[str], floor: float) -> dict[str, Doc]:
    """What the narrative tower finds in each text: the question tower learns from that, as it works."""
    nlp = Pipeline(Runtime(model, device=labelling_device()), rules="sleer", typical=False, day_first=None)

    def note(text: str) -> dict[str, Any]:
        parsed = Text(text)
        found = nlp.narrate(parsed, timex.find(parsed), floor=floor)
        events = tuple(replace(event, times=()) for event in found.events)
        return Doc(
            text=text, sentences=parsed.sentences, events=events, relations=tuple(found.relations)
        ).to_dict()

    # Other towers of the model have no say in this, so a second stage finds the first's notes.
    config = model.config
    towers = [config.towers[name] for name in ("narrative", CHRONOLOGY, ORDER_TOWER) if name in config.towers]
    maker = config.encoder.checksums, config.window_tokens, [(t.sha256, t.settings) for t in towers], floor
    notes = noted("narrative", maker, texts, note)
    return {text: Doc.from_dict(note) for text, note in notes.items()}


def labelled_answers(
    passage: Passage, tags: Sequence[Tagged], labels: Mapping[Key, Mapping[Span, float]], weight: float
) -> Iterator[TeacherAnswer]:
    """The model-labelled answers to a passage's unanswered questions."""
    for question in dict.fromkeys(passage.unanswered):
        if (given := labels.get(key_of(passage.text, question))) is not None:
            chances = {word: chance for span, chance in given.items() for word in as_scored([span], tags)}
            yield TeacherAnswer(question, chances, 1 - max(chances.values(), default=0), weight)


def verbs_by_tag(passages: Sequence[Passage], tags: Mapping[str, Sequence[Tagged]]) -> dict[str, list[str]]:
    """The distinct words that name events, under each tag."""
    found = defaultdict(set)
    for passage in passages:
        for word in tags[passage.text]:
            if word.span in passage.events:
                found[word.tag].add(passage.text[slice(*word.span)].lower())
    return {tag: sorted(words) for tag, words in found.items()}


def decoy(passage: Passage, tags: Sequence[Tagged], others: Mapping[str, Sequence[str]]) -> str | None:
    """One of the passage's questions, with its event swapped for one that the passage lacks."""
    draw = random.Random(passage.text)
    roots = {root(passage.text[slice(*word.span)]) for word in tags}
    events = {passage.text[slice(*w.span)].lower(): w.tag for w in tags if w.span in passage.events}
    swaps = []
    for question in [q.text for q in passage.questions] or passage.unanswered:
        query = read_query(question)
        words = [
            w for w in re.finditer(r"\w+", query.text) if w[0] in events and query.names.get(root(w[0])) == 1
        ]
        swaps += words if query.relation and len(words) == 1 else []
    if not swaps or draw.random() > _DECOYS:
        return None
    word = draw.choice(swaps)
    other = draw.choice(others[events[word[0]]])
    return None if root(other) in roots else word.string[: word.start()] + other + word.string[word.end() :]


def shared_examples(
    passage: Passage,
    doc: Doc,
    tags: Sequence[Tagged],
    absent: str | None,
    reading: Reading,
    weight: float,
    soft_labels: Sequence[TeacherAnswer] = (),
) -> Iterator[tuple[Example, list[Asked]]]:
    """An example for each window, with a branch for each question that inference would put to it."""
    real: list[Question | TeacherAnswer] = [*passage.questions, *soft_labels]
    queries = [read_query(text) for text in (*(question.text for question in real), absent) if text]
    parsed = Text(passage.text)
    selector = WindowSelector(reading.tokenizer, WordIndex(parsed), queries)
    relations = {(relation.source, relation.target): relation for relation in doc.relations}
    for window in reading.tokenizer.windows(parsed, reading.window_tokens):
        all_posed = list(selector.questions_for(window, doc.events, relations))
        items, closings, echoes, start = _Items(), {}, {}, len(window.ids)
        for posed in all_posed:
            closing = start + len(posed.branch.ids) - 1
            start += len(posed.branch)
            if queries[posed.number].relation:
                items.add(GROUNDED, [(closing, closing + 1)], posed.number < len(real))
            if posed.number >= len(real):
                continue
            question = real[posed.number]
            spans = [(event.start, event.end) for event in posed.events]
            rows = [(row, row + 1) for row in range(closing + 1, start)]
            closings[posed.number], echoes[posed.number] = (
                (closing, closing + 1),
                dict(zip(spans, rows, strict=True)),
            )
            if isinstance(question, TeacherAnswer):
                items.add_taught(question, spans, rows)
                items.add(NOTHING, [closings[posed.number]], question.nothing, question.weight)
            else:
                items.add_answer(question, spans, rows)
                items.add(NOTHING, [closings[posed.number]], not question.answer)
        for before, after in permutations(echoes, 2):
            if are_opposite(queries[before], queries[after]):
                for span in sorted(echoes[before].keys() & echoes[after].keys()):
                    items.add(DISJOINT, [echoes[before][span], echoes[after][span]], 0)
        for first, second, label in constraints(passage.questions):
            if first in closings and second in closings:
                items.add(CONSTRAINT, [closings[first], closings[second]], CONSTRAINTS.index(label))
        held = [word for word in tags if window.holds(word.span)]
        for word, row in zip(held, window.rows([word.span for word in held]).tolist(), strict=True):
            items.add(POS, [row], TAGS.index(word.tag))
        if closings:
            example = items.example(window.ids, weight)
            yield replace(example, branches=[posed.branch for posed in all_posed]), items.asked


def joint_examples(
    passage: Passage, tags: Sequence[Tagged], reading: Reading, weight: float, *, pairs: bool
) -> Iterator[tuple[Example, list[Asked]]]:
    """The paper's examples: each question with the passage and, with `pairs`, each pair of questions."""
    tokenizer = reading.tokenizer
    parsed = Text(passage.text)
    for question in passage.questions:
        for encoded, words in encode_jointly(tokenizer, parsed, question.text, reading.window_tokens):
            items, rows = _Items(), encoded.rows.tolist()
            items.add_answer(question, words, rows)
            for span, row in zip(words, rows, strict=True):
                if tagged := [word.tag for word in tags if overlaps(word.span, [span])]:
                    items.add(POS, [row], TAGS.index(tagged[0]))
            yield items.example(encoded.ids, weight), items.asked
    for first, second, label in constraints(passage.questions) if pairs else ():
        ids, _ = tokenizer.pair(
            *(encode_question(tokenizer, passage.questions[i].text) for i in (first, second))
        )
        items = _Items()
        items.add(CONSTRAINT, [(0, 1)], CONSTRAINTS.index(label))
        yield items.example(ids, weight), []
