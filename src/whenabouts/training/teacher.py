"""A teacher: a model whose probabilities label what no person has. They are kept on disk."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from whenabouts import timex
from whenabouts.encoder.folder import open_model
from whenabouts.encoder.heads import softmax
from whenabouts.encoder.runtime import Runtime
from whenabouts.encoder.session import has_cuda
from whenabouts.events.narrative import Listener, Narrative, read_narrative
from whenabouts.questions.focus import WordIndex
from whenabouts.questions.queries import read_query
from whenabouts.questions.reader import QuestionReader
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.training.notes import noted
from whenabouts.typical import commonsense

#: For each head, the span or pair of spans of each item, with the probabilities of the head's labels.
SoftLabels = Mapping[str, Sequence[tuple[tuple[Span, ...], Sequence[float]]]]


@dataclass(frozen=True)
class TaughtAnswer:
    question: str
    #: The log-odds that each of the teacher's events is in the answer, and that none is.
    odds: Mapping[Span, float]
    nothing: float


def labelling_device() -> str:
    """Where a finished model runs for training's sake: on the GPU, if ONNX Runtime can use it too."""
    return "cuda" if torch.cuda.is_available() and has_cuda() else "cpu"


class Teacher:
    def __init__(self, model: str) -> None:
        self._folder = open_model(model)
        self._checksum = self._folder.checksum()

    def narrative(self, texts: Iterable[str]) -> dict[str, SoftLabels]:
        """What the narrative tower's heads say of each word, event and pair."""

        def note(text: str) -> dict[str, list[Any]]:
            heard: defaultdict[str, list[Any]] = defaultdict(list)
            self._read(
                Text(text), listener=lambda head, items, logits: heard[head].extend(_items(items, logits))
            )
            return heard

        notes = noted("taught-narrative", self._checksum, texts, note)
        return {text: _soft_labels(note) for text, note in notes.items()}

    def typical(self, texts: Iterable[str]) -> dict[str, SoftLabels]:
        """What is typical of the events that the teacher finds, for each sentence of `texts` that has any."""
        events: dict[str, list[Span]] = {}
        for text, soft_labels in self.narrative(texts).items():
            found = [span for (span,), _ in soft_labels.get("status", ())]
            for start, end in Text(text).sentences:
                if inside := [(a - start, b - start) for a, b in found if start <= a and b <= end]:
                    events[text[start:end]] = inside

        def note(sentence: str) -> dict[str, list[Any]]:
            logits = commonsense.typical_logits(self._runtime, [(sentence, events[sentence])])
            return {head: _items([(span,) for span in events[sentence]], logits[head]) for head in logits}

        notes = noted("taught-typical", self._checksum, events, note)
        return {sentence: _soft_labels(note) for sentence, note in notes.items()}

    def answers(self, asked: Iterable[tuple[str, Sequence[str]]]) -> dict[str, list[TaughtAnswer]]:
        """The answers to each (text, questions). A question that is put to no event has none."""
        keyed = {repr((text, list(questions))): (text, questions) for text, questions in asked if questions}

        def note(key: str) -> list[Any]:
            text, questions = Text(keyed[key][0]), keyed[key][1]
            words = WordIndex(text)
            reader = QuestionReader(self._runtime, words, list(map(read_query, questions)))
            self._read(text, reader)
            return [
                (question, [(*span, odds) for span, odds in found.odds.items()], found.nothing)
                for question, found in zip(questions, reader.findings, strict=True)
                if found.odds
            ]

        notes = noted("taught-answers", self._checksum, keyed, note)
        answers: defaultdict[str, list[TaughtAnswer]] = defaultdict(list)
        for key, (text, _) in keyed.items():
            for question, odds, nothing in notes[key]:
                answers[text].append(TaughtAnswer(question, {(a, b): value for a, b, value in odds}, nothing))
        return answers

    @cached_property
    def _runtime(self) -> Runtime:
        return Runtime(self._folder, device=labelling_device())

    def _read(
        self, text: Text, questions: QuestionReader | None = None, listener: Listener | None = None
    ) -> Narrative:
        times = [(mention.start, mention.end) for mention in timex.find(text)]
        on_window, floor = (questions.read, questions.floor) if questions else (None, 0.0)
        return read_narrative(self._runtime, text, times, None, on_window, listener, floor=floor)


def _items(items: Iterable[Sequence[Span]], logits: np.ndarray) -> list[Any]:
    return list(zip(items, softmax(logits.astype(float)).round(3).tolist(), strict=True))


def _soft_labels(note: Mapping[str, list[Any]]) -> SoftLabels:
    return {
        head: [(tuple((start, end) for start, end in spans), chances) for spans, chances in items]
        for head, items in note.items()
    }
