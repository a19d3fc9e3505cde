"""TORQUE (Ning et al. 2020): passages with their events and temporal questions."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whenabouts.corpora.annotated import Annotated, in_text_order
from whenabouts.corpora.location import require
from whenabouts.corpora.tempeval import platinum_names
from whenabouts.documents.decoding import read_lines, read_text
from whenabouts.errors import DataError
from whenabouts.scales import STATUSES
from whenabouts.text.roots import stem
from whenabouts.text.spans import Span

_WARMUPS = {
    "finished": re.compile(r"already (finished|happened)"),
    "ongoing": re.compile(r"not finished|happening now"),
    "future": re.compile(r"in the future"),
}
_ORDER_QUESTION = re.compile(
    r"what (?:events? )?(?:(?:has|have|had|will|might|may|could|would) )?"
    r"(?:happen(?:ed|s)?|occur(?:r?ed)?|took place|began|started) (before|after) (.*)"
)
# "Before it ended" says nothing about when it began.
_NOT_ABOUT_STARTS = re.compile(
    r"\b(end(s|ed)?|finish\w*|complet\w*|over|not|before|after|while|during)\b|n't"
)
_LIGHT_WORDS = frozenset(["is", "are", "was", "were", "be", "been", "has", "have", "had"])


@dataclass(frozen=True)
class Question:
    text: str
    answer: frozenset[Span]
    #: Words that may or may not belong to the answer.
    unsure: frozenset[Span] = frozenset()
    #: The status that a warm-up question asks for.
    warmup: str | None = None
    #: The contrast group: questions that differ in a temporal word.
    group: str | None = None


@dataclass(frozen=True)
class Passage:
    document: str
    text: str
    events: tuple[Span, ...]
    unsure: tuple[Span, ...]
    questions: tuple[Question, ...]
    #: Questions whose answers the partial training file lacks.
    unanswered: tuple[str, ...] = ()


def read_training(data: Path) -> list[Passage]:
    """The official `train.json` if it is there, or else the partial rebuild."""
    official = data / "torque/train.json"
    path = official if official.exists() else require(data, "torque/train-partial.jsonl")
    try:
        if path == official:
            return [_official(p) for work in json.loads(read_text(path)) for p in work["passages"]]
        return [_partial(json.loads(line)) for line in read_lines(path) if line.strip()]
    except (KeyError, TypeError, ValueError) as error:
        raise DataError(f"{path} is not in TORQUE's shape: {error!r}.") from error


def read_answered(data: Path) -> list[Passage]:
    """The training passages that have answered questions, less those from MATRES's test documents."""
    platinum = platinum_names(data)
    return [p for p in read_training(data) if p.questions and p.document not in platinum]


def read_dev(data: Path) -> list[Passage]:
    """The development passages with their events, and the answers that most people gave."""
    passages = []
    for name, row in json.loads(read_text(require(data, "torque/dev.json"))).items():
        questions = tuple(_question(text, asked) for text, asked in row["question_answer_pairs"].items())
        passages.append(
            Passage(_document(name), row["passage"], _indices(row["events"]["answer"]), (), questions)
        )
    return passages


def as_annotated(passage: Passage) -> Annotated:
    """A passage's events, their statuses from its warm-up questions, and their order from its others."""
    return Annotated(
        document=passage.document,
        text=passage.text,
        events=passage.events,
        conventions=("torque",),
        unsure=passage.unsure,
        statuses=dict(_statuses(passage)),
        directions=in_text_order(_directions(passage)),
    )


def _statuses(passage: Passage) -> Iterator[tuple[Span, frozenset[str]]]:
    warmups = [(question.warmup, question) for question in passage.questions if question.warmup]
    for event in passage.events:
        if event in passage.unsure or any(event in question.unsure for _, question in warmups):
            continue
        named = frozenset(status for status, question in warmups if event in question.answer)
        if warmups:
            yield event, named or frozenset(STATUSES) - {status for status, _ in warmups}


def _directions(passage: Passage) -> Iterator[tuple[Span, Span, str]]:
    """The answers to "What happened before X?", where X names exactly one of the passage's events."""
    stems = {event: stem(passage.text[event[0] : event[1]]) for event in passage.events}
    for question in passage.questions:
        match = _ORDER_QUESTION.match(question.text.lower())
        if match and not _NOT_ABOUT_STARTS.search(match[2]):
            asked = {stem(word) for word in re.findall(r"[\w-]+", match[2]) if word not in _LIGHT_WORDS}
            named = [event for event, key in stems.items() if key in asked]
            if len(named) == 1:
                yield from (
                    (event, named[0], match[1]) for event in sorted(question.answer - question.unsure)
                )


def _document(passage_id: str) -> str:
    return re.sub(r"^docid_|_sentid_\d+$", "", passage_id)


def _spans(pairs: Iterable[list[int]]) -> tuple[Span, ...]:
    return tuple(sorted({(start, end) for start, end in pairs}))


def _indices(answer: dict[str, Any]) -> tuple[Span, ...]:
    return _spans([int(number) for number in re.findall(r"\d+", index)] for index in answer["indices"])


def _partial(row: dict[str, Any]) -> Passage:
    questions = tuple(
        Question(
            q["question"],
            frozenset(_spans(q["answer"])),
            frozenset(_spans(q["answer_unsure"])),
            q["warmup"],
            str(q["group"]) if "group" in q else None,
        )
        for q in row["questions"]
    )
    document = row["document"] or row["id"]
    events, unsure = _spans(row["events"]), _spans(row["events_unsure"])
    unanswered = tuple(q["question"] for q in row.get("unanswered", ()))
    return Passage(document, row["passage"], events, unsure, questions, unanswered)


def _question(text: str, row: dict[str, Any]) -> Question:
    statuses = (status for status, wording in _WARMUPS.items() if wording.search(text))
    warmup = next(statuses, None) if row["is_default_question"] else None
    group = "warm-up" if row["is_default_question"] else row.get("derived_from") or row.get("question_id")
    return Question(text, frozenset(_indices(row["answer"])), warmup=warmup, group=group)


def _official(row: dict[str, Any]) -> Passage:
    questions = tuple(_question(asked["question"], asked) for asked in row["question_answer_pairs"])
    events = row["events"][0]
    return Passage(_document(events["passageID"]), row["passage"], _indices(events["answer"]), (), questions)
