"""The narrative tower: which words are events, their status, their order, and their time expressions."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from whenabouts.corpora.annotated import CONVENTIONS, Annotated, Pair
from whenabouts.encoder.folder import HeadSpec, Strict
from whenabouts.encoder.tokens import Window
from whenabouts.errors import RecipeError
from whenabouts.evaluation.metrics import f1, order_counts, set_counts
from whenabouts.events.narrative import EVENT_HEADS, ORDER_TOWER, event_logits
from whenabouts.scales import CONTAINMENTS, RELATIONS, STATUSES
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.text.words import find_words, overlaps
from whenabouts.training.documents import raw_texts, windows_of
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.losses import set_loss
from whenabouts.training.recipe import Recipe, Source
from whenabouts.training.task import Predictions, Reading, Task, Verdict, read_options
from whenabouts.training.tasks.order_logic import labelled_only, order_loss, with_unlabelled_pairs
from whenabouts.training.teacher import SoftLabels, Teacher

_NO_YES = ("no", "yes")
_HEADS = {
    **dict.fromkeys(EVENT_HEADS, HeadSpec(kind="span", labels=_NO_YES, width=96)),
    "status": HeadSpec(kind="span", labels=STATUSES, width=96),
    "order": HeadSpec(kind="pair", labels=RELATIONS, width=192),
    "containment": HeadSpec(kind="pair", labels=CONTAINMENTS, width=64),
    "anchor": HeadSpec(kind="pair", labels=_NO_YES, width=64),
}


class Options(Strict):
    """The weight of each term of the loss. At 0 its labels are left out."""

    events: float = 2.0
    status: float = 0.5
    order: float = 1.0
    containment: float = 0.2
    anchor: float = 0.3
    #: The weight of a bare before-or-after label, where a MATRES label has 1.
    directions: float = 0.4
    #: The weight of symmetry and transitivity among the events that have MATRES labels. Start near 1.
    logic: float = Field(0.0, ge=0)


class Narrative(Task):
    tower = "narrative"
    heads = _HEADS
    takes_teacher = True

    def __init__(self, recipe: Recipe) -> None:
        self._options = read_options(recipe, Options)
        if self._options.logic and not self._options.order:
            raise RecipeError("[options]: logic needs the order labels, which order = 0 leaves out.")

    def examples(self, source: Source, reading: Reading) -> tuple[list[Example], list[Example]]:
        if source.teacher:
            taught = Teacher(source.teacher).narrative(raw_texts(source, reading)).items()
            return [e for pair in taught for e in self._taught(*pair, reading, source.weight)], []
        return windows_of(source, reading, lambda document: self._windows(document, reading, source.weight))

    def _taught(
        self, text: str, soft_labels: SoftLabels, reading: Reading, weight: float
    ) -> Iterator[Example]:
        for labels in _blank_labels(text, reading, weight):
            for head, items in soft_labels.items():
                for spans, chances in items if self._weight(head) else ():
                    labels.add_chances(head, spans, chances)
            if example := labels.example([head for head in _HEADS if self._weight(head)]):
                yield example

    def _windows(self, document: Annotated, reading: Reading, weight: float) -> Iterator[Example]:
        for labels in _blank_labels(document.text, reading, weight):
            labels.add_events(document)
            labels.add_time_links(document)
            for span, statuses in document.statuses.items():
                labels.add("status", (span,), statuses)
            for pair, label in document.relations.items():
                labels.add("order", pair, [label])
            for pair, label in document.directions.items():
                if self._options.directions and pair not in document.relations:
                    labels.add("order", pair, [label], ["before", "after"], self._options.directions)
            for pair, label in document.containments.items():
                labels.add("containment", pair, [label])
            if example := labels.example([head for head in _HEADS if self._weight(head)]):
                yield with_unlabelled_pairs(example) if self._options.logic else example

    def items(self, example: Example) -> int:
        """Its pairs of events whose order is labelled."""
        return int(np.count_nonzero(example.targets["order"].weights)) if "order" in example.targets else 0

    def loss(self, logits: Mapping[str, Tensor], part: Batch, whole: Batch) -> Tensor:
        terms = []
        for head, targets in part.targets.items():
            weights = whole.targets[head].weights
            # Per item, but a head with a mere handful in the batch must not swing the step.
            items = max(int(np.count_nonzero(weights)) if head == "order" else len(weights), 8)
            terms.append(self._weight(head) * set_loss(logits[head], targets) / items)
            if head == "order" and self._options.logic:
                rules = order_loss(logits[head], targets, whole.targets[head])
                terms.append(self._options.logic * rules / items)
        return torch.stack(terms).sum()

    def _weight(self, head: str) -> float:
        return getattr(self._options, "events" if head in EVENT_HEADS else head)

    def judge(self, predictions: Predictions) -> Verdict:
        figures, settings = _judge_events(predictions)
        score = float(np.mean(list(figures.values()))) if figures else 0.0
        if "order" in predictions:
            logits, targets = labelled_only(*predictions["order"])
            full, gold = np.asarray(targets.among.all(axis=1)), targets.wanted.argmax(axis=1)
            if full.any():
                names = np.array(RELATIONS)
                figures["order F1"] = f1(order_counts(names[gold[full]], names[logits.argmax(axis=1)[full]]))
                score += 2 * figures["order F1"]
            if not full.all():
                figures["before-or-after accuracy"] = _accuracy(logits, targets, ~full)
                score += figures["before-or-after accuracy"]
        for head in ("status", "containment", "anchor"):
            if head in predictions:
                logits, targets = predictions[head]
                if (certain := (targets.wanted > 0).sum(axis=1) == 1).any():
                    figures[f"{head} accuracy"] = _accuracy(logits, targets, certain)
        return Verdict(score + 0.5 * figures.get("status accuracy", 0.0), figures, settings)


class Order(Narrative):
    """A tower for the order of events alone. Where a model has one, it stands in for the narrative's head."""

    tower = ORDER_TOWER
    heads = {"order": _HEADS["order"]}  # noqa: RUF012
    takes_own_trunk = True

    def _weight(self, head: str) -> float:
        return super()._weight(head) if head in self.heads else 0.0

    def judge(self, predictions: Predictions) -> Verdict:
        return replace(super().judge(predictions), settings={})


def _accuracy(logits: np.ndarray, targets: Targets, items: np.ndarray) -> float:
    chosen = np.where(targets.among, logits, -np.inf).argmax(axis=1)
    return 100 * float((chosen == targets.wanted.argmax(axis=1))[items].mean())


def _judge_events(predictions: Predictions) -> tuple[dict[str, float], dict[str, float]]:
    """Blend the two conventions' heads into the one detector that serves both best."""
    if EVENT_HEADS[0] not in predictions:
        return {}, {"event_blend": 0.5, "event_bias": 0.0}
    logits = [predictions[head][0] for head in EVENT_HEADS]
    labelled = {
        convention: predictions[head][1]
        for convention, head in zip(CONVENTIONS, EVENT_HEADS, strict=True)
        if predictions[head][1].weights.any()
    }

    def figures(settings: dict[str, float]) -> dict[str, float]:
        found = event_logits(logits, settings) >= 0
        return {
            f"event F1, {convention} convention": f1(
                set_counts(np.flatnonzero(t.wanted[:, 1] * t.weights), np.flatnonzero(found * t.weights))
            )
            for convention, t in labelled.items()
        }

    # A head that no document has labels for has learnt nothing.
    blends = np.linspace(0, 1, 5) if len(labelled) == 2 else [CONVENTIONS.index(next(iter(labelled)))]
    biases = sorted(np.linspace(-1.5, 1.5, 13), key=abs)
    grid = [
        {"event_blend": float(blend), "event_bias": float(bias)} for bias, blend in product(biases, blends)
    ]
    best = max(grid, key=lambda settings: sum(figures(settings).values()))
    return figures(best), best


class _Labels:
    """The labels that one window answers for: as at inference, none that an earlier window has read."""

    def __init__(self, window: Window, read_to: int, weight: float) -> None:
        self._window, self._read_to, self._weight = window, read_to, weight
        self._spans: dict[Span, int] = {}
        self._items: defaultdict[str, list[tuple[list[int], Sequence[float], list[bool], float]]] = (
            defaultdict(list)
        )

    def add(
        self,
        head: str,
        spans: tuple[Span] | Pair,
        right: Collection[str],
        among: Collection[str] | None = None,
        weight: float = 1.0,
    ) -> None:
        if indices := self._place(spans):
            labels = _HEADS[head].labels
            wanted, offered = ([label in chosen for label in labels] for chosen in (right, among or labels))
            self._items[head].append((indices, wanted, offered, weight * self._weight))

    def add_chances(self, head: str, spans: Sequence[Span], chances: Sequence[float]) -> None:
        if indices := self._place(spans):
            self._items[head].append((indices, chances, [True] * len(chances), self._weight))

    def _place(self, spans: Sequence[Span]) -> list[int]:
        """The indices of an item's spans, or none if this window does not answer for it."""
        if max(spans)[0] >= self._read_to and all(map(self._window.holds, spans)):
            return [self._spans.setdefault(span, len(self._spans)) for span in spans]
        return []

    def add_events(self, document: Annotated) -> None:
        if not document.conventions:
            return
        events = [event for event in document.events if self._window.holds(event)]
        for word in find_words(document.text, self._window.span):
            if not overlaps(word, document.unsure):
                # Both heads see every word, so that their blend can be judged on either convention.
                for convention, head in zip(CONVENTIONS, EVENT_HEADS, strict=True):
                    label = _NO_YES[overlaps(word, events)]
                    self.add(head, (word,), [label], weight=float(convention in document.conventions))

    def add_time_links(self, document: Annotated) -> None:
        """Where a time expression is linked to events of its sentence, the others there are not."""
        events = [event for event in document.events if self._window.holds(event)]
        for time in ((t.start, t.end) for t in document.times if self._window.holds((t.start, t.end))):
            near = [e for e in events if self._window.piece_of(e) == self._window.piece_of(time)]
            if any((event, time) in document.time_links for event in near):
                for event in near:
                    self.add("anchor", (event, time), [_NO_YES[(event, time) in document.time_links]])

    def example(self, heads: Collection[str]) -> Example | None:
        targets = {}
        for head in filter(heads.__contains__, self._items):
            spans, wanted, among, weights = zip(*self._items[head], strict=True)
            targets[head] = Targets(
                np.array(spans), np.array(wanted, np.float32), np.array(among), np.array(weights, np.float32)
            )
        return Example(self._window.ids, self._window.rows(list(self._spans)), targets) if targets else None


def _blank_labels(text: str, reading: Reading, weight: float) -> Iterator[_Labels]:
    read_to = 0
    for window in reading.tokenizer.windows(Text(text), reading.window_tokens):
        yield _Labels(window, read_to, weight)
        read_to = window.span[1]
