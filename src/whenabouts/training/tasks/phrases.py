"""Two heads that learn from spaCy's parse: which words name an event, and which event a time modifies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from whenabouts.corpora.annotated import Annotated
from whenabouts.corpora.clauses import clause_of, modifiers
from whenabouts.encoder.folder import HeadSpec, Strict
from whenabouts.encoder.tokens import Window
from whenabouts.events.phrases import POINTERS, candidates
from whenabouts.text.english import load_parser
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps
from whenabouts.timex import find
from whenabouts.training.documents import windows_of
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.recipe import Recipe, Source
from whenabouts.training.task import Predictions, Reading, Task, Verdict, read_options

_HEADS = {
    "phrase": HeadSpec(kind="pair", labels=POINTERS, width=160),
    "governor": HeadSpec(kind="pair", labels=("governor",), width=128),
}


class Phrase(Task):
    """Both heads point: each label is a softmax over the adjacent pairs that share their first span."""

    tower = "phrase"
    heads = _HEADS

    def __init__(self, recipe: Recipe) -> None:
        read_options(recipe, Strict)

    def examples(self, source: Source, reading: Reading) -> tuple[list[Example], list[Example]]:
        return windows_of(source, reading, lambda document: _windows(document, reading))

    def loss(self, logits: Mapping[str, Tensor], part: Batch, whole: Batch) -> Tensor:
        terms = []
        for head, targets in part.targets.items():
            chances = torch.cat(
                [group.log_softmax(dim=0) for group in logits[head].float().split(_sizes(targets))]
            )
            wanted = torch.as_tensor(targets.wanted).to(chances)
            terms.append(-(chances * wanted).sum() / float(whole.targets[head].wanted.sum()))
        return torch.stack(terms).sum()

    def judge(self, predictions: Predictions) -> Verdict:
        figures = {}
        for head, (logits, targets) in predictions.items():
            cuts = np.cumsum(_sizes(targets))[:-1]
            groups = zip(np.split(logits, cuts), np.split(targets.wanted, cuts), strict=True)
            right = [(scores.argmax(axis=0) == wanted.argmax(axis=0)).all() for scores, wanted in groups]
            figures[f"{head} as the parser's"] = 100 * float(np.mean(right))
        return Verdict(sum(figures.values()), figures)


def _sizes(targets: Targets) -> list[int]:
    """How many pairs each softmax has. Its first pair is the one with a weight."""
    return np.diff([*np.flatnonzero(targets.weights), len(targets.weights)]).tolist()


class _Pointers:
    def __init__(self) -> None:
        self._places: dict[Span, int] = {}
        self._items: defaultdict[str, list[tuple[list[int], list[bool], bool]]] = defaultdict(list)

    def add(self, head: str, source: Span, choices: Sequence[Span], right: Sequence[int]) -> None:
        for index, choice in enumerate(choices):
            pair = [self._places.setdefault(span, len(self._places)) for span in (source, choice)]
            self._items[head].append((pair, [index == pointer for pointer in right], index == 0))

    def example(self, window: Window) -> Example | None:
        targets = {}
        for head, items in self._items.items():
            pairs, wanted, firsts = (np.array(column) for column in zip(*items, strict=True))
            targets[head] = Targets(
                pairs, wanted.astype(np.float32), np.ones_like(wanted), firsts.astype(np.float32)
            )
        return Example(window.ids, window.rows(list(self._places)), targets) if targets else None


def _windows(document: Annotated, reading: Reading) -> Iterator[Example]:
    text, parsed = document.text, Text(document.text)
    times = [(mention.start, mention.end) for mention in find(parsed)]
    for window in reading.tokenizer.windows(parsed, reading.window_tokens):
        offset, pointers = window.span[0], _Pointers()
        parse = load_parser()(text[slice(*window.span)].replace("\n", " "))
        events = dict(_events(document, parse, offset))
        for word, event in events.items():
            words, own = candidates(text, window, event)
            if bounds := _bounds(words, own, word, offset, times):
                pointers.add("phrase", event, words, bounds)
        # Time expressions are few, so other phrases that hang from an event teach the same skill.
        stated = [(start - offset, end - offset) for start, end in times if window.holds((start, end))]
        for (start, end), root in modifiers(parse, stated):
            span = offset + start, offset + end
            choices = [
                span,
                *(e for e in events.values() if e != span and window.piece_of(e) == window.piece_of(span)),
            ]
            governor = next((events[word] for word in root.ancestors if word in events), span)
            if len(choices) > 1 and governor in choices:
                pointers.add("governor", span, choices, [choices.index(governor)])
        if example := pointers.example(window):
            yield example


def _events(document: Annotated, parse: Any, offset: int) -> Iterator[tuple[Any, Span]]:
    """The document's events, or where it lists none, its verbs."""
    for word in parse:
        span = offset + word.idx, offset + word.idx + len(word)
        is_verb = word.pos_ == "VERB" or (word.pos_ == "AUX" and word.dep_ not in ("aux", "auxpass"))
        if span in document.events if document.events else is_verb:
            yield word, span


def _bounds(words: list[Span], own: int, word: Any, offset: int, times: list[Span]) -> list[int] | None:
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
