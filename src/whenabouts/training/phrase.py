"""The phrase head, which learns from spaCy's parse to point at the words that name an event."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from whenabouts.corpora.annotated import Annotated
from whenabouts.corpora.clauses import clause_of
from whenabouts.doc import Span
from whenabouts.model.folder import HeadSpec, Strict
from whenabouts.model.phrases import POINTERS, candidates
from whenabouts.model.tokens import Window
from whenabouts.text.english import load_parser
from whenabouts.text.sentences import split_sentences
from whenabouts.text.words import overlaps
from whenabouts.timex import find
from whenabouts.training.documents import windows_of
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.recipe import Recipe, Source
from whenabouts.training.task import Predictions, Reading, Task, Verdict, read_options


class Phrase(Task):
    """The items are (event, nearby word) pairs. An event's pairs are adjacent, and share four softmaxes."""

    tower = "phrase"
    heads = {"phrase": HeadSpec(kind="pair", labels=POINTERS, width=160)}  # noqa: RUF012

    def __init__(self, recipe: Recipe) -> None:
        read_options(recipe, Strict)

    def examples(self, source: Source, reading: Reading) -> tuple[list[Example], list[Example]]:
        return windows_of(source, reading, lambda document: _windows(document, reading))

    def loss(self, logits: Mapping[str, Tensor], part: Batch, whole: Batch) -> Tensor:
        wanted = torch.as_tensor(part.targets["phrase"].wanted).to(logits["phrase"].device)
        groups = logits["phrase"].float().split(_sizes(part.targets["phrase"]))
        chances = torch.cat([group.log_softmax(dim=0) for group in groups])
        return -(chances * wanted).sum() / float(whole.targets["phrase"].wanted.sum())

    def judge(self, predictions: Predictions) -> Verdict:
        logits, targets = predictions["phrase"]
        cuts = np.cumsum(_sizes(targets))[:-1]
        right = np.array(
            [
                scores.argmax(axis=0) == wanted.argmax(axis=0)
                for scores, wanted in zip(np.split(logits, cuts), np.split(targets.wanted, cuts), strict=True)
            ]
        )
        subject, whole = 100 * float(right[:, 1].mean()), 100 * float(right.all(axis=1).mean())
        return Verdict(
            subject + whole, {"subject as the parser's": subject, "whole phrase as the parser's": whole}
        )


def _sizes(targets: Targets) -> list[int]:
    """How many pairs each event has. Its first pair is the one with a weight."""
    return np.diff([*np.flatnonzero(targets.weights), len(targets.weights)]).tolist()


def _windows(document: Annotated, reading: Reading) -> Iterator[Example]:
    text = document.text
    times = [(mention.start, mention.end) for mention in find(text)]
    for window in reading.tokenizer.windows(text, split_sentences(text), reading.window_tokens):
        places: dict[Span, int] = {}
        pairs, wanted, firsts = [], [], []
        for event, word in _events(document, window):
            words, own = candidates(text, window, event)
            pointers = _pointers(words, own, word, window.span[0], times)
            if pointers is not None:
                indices = [places.setdefault(span, len(places)) for span in words]
                pairs += [(indices[own], index) for index in indices]
                wanted += [[index == pointer for pointer in pointers] for index in range(len(words))]
                firsts += [index == 0 for index in range(len(words))]
        if pairs:
            labels = np.array(wanted, np.float32)
            targets = Targets(
                np.array(pairs), labels, np.ones_like(labels, bool), np.array(firsts, np.float32)
            )
            yield Example(window.ids, window.rows(list(places)), {"phrase": targets})


def _events(document: Annotated, window: Window) -> Iterator[tuple[Span, Any]]:
    """The document's events, or where it lists none, its verbs, each with its token in the parse."""
    start, end = window.span
    for word in load_parser()(document.text[start:end].replace("\n", " ")):
        span = start + word.idx, start + word.idx + len(word)
        is_verb = word.pos_ == "VERB" or (word.pos_ == "AUX" and word.dep_ not in ("aux", "auxpass"))
        if span in document.events if document.events else is_verb:
            yield span, word


def _pointers(words: list[Span], own: int, word: Any, offset: int, times: list[Span]) -> list[int] | None:
    """The four words that bound the phrase, or None if one is out of reach."""
    subject, rest = clause_of(word)
    edges = [offset + edge for start, end in (subject or rest, rest) for edge in (start, end - 1)]
    found = [next((i for i, (start, end) in enumerate(words) if start <= edge < end), -1) for edge in edges]
    if subject is None:
        found[:2] = own, own
    # The date has a column of its own: "closed", not "closed on Friday".
    if overlaps(words[found[3]], times):
        found[3] = own
    return found if min(found) >= 0 and found[2] <= own <= found[3] else None
