"""SLEER (Cai et al. 2022): five heads on an event's vector, with soft logic between them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from whenabouts.corpora import typical_events, udst
from whenabouts.encoder.folder import HeadSpec, Strict
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import RecipeError, unknown
from whenabouts.logic import PREDICATE_OF, RuleSet, load_rules, parse_rules
from whenabouts.mining import MinedTuple, read_tuples
from whenabouts.scales import DIMENSIONS, SEASON_OF, TYPICAL_TIMES, UNITS
from whenabouts.text.spans import Span
from whenabouts.training.documents import raw_texts
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.losses import ordinal_labels, soft_cross_entropy
from whenabouts.training.recipe import Recipe, Source
from whenabouts.training.task import Predictions, Reading, Task, Verdict, read_options
from whenabouts.training.teacher import Teacher
from whenabouts.typical.commonsense import TOWER, UNARY, without_times

Dimension = Literal["duration", "frequency", "upper_bound", "typical_time", "hierarchy"]
_STRICT_SEASON = """
f_t 0.1: FREQ(e, month) -> !TYP(e, season)
t_f 0.8: TYP(e, season) -> !FREQ(e, month)
"""
_LENT = 0.3


class Options(Strict):
    #: Table 6's BASE, +Hard Rule and +Soft Rule.
    logic: Literal["none", "hard", "soft"] = "soft"
    rules: str = "sleer"
    tnorm: Literal["lukasiewicz", "product", "godel"] = "lukasiewicz"
    #: Scales the weights that the rule file gives its families.
    alpha: float = Field(1.0, ge=0)
    #: "sum" is equation 8: all of an example's ground rules add up. "mean" averages each rule's groundings
    #: in the batch, so that a two-step rule counts as much as a one-step rule, however few the pairs.
    reduction: Literal["mean", "sum"] = "mean"
    #: Whether +Hard Rule also draws the two-step inferences.
    two_step: bool = False
    #: Whether the shipped rules bar a monthly event from every season, as Table 2 does, however long.
    strict_season: bool = False
    #: The width, in units, of the bell around a label on the scale of units; 0 leaves it one-hot.
    spread: float = Field(0.0, ge=0)
    #: A mined label's weight is its frequency to the power of minus this.
    balance: float = Field(0.0, ge=0, le=1)
    #: What picks the epoch: the held-out loss of all heads, or the distances on the scale of units.
    pick: Literal["loss", "distance"] = "loss"
    #: The most tuples of a dimension to draw from a file, evenly over its labels and the shortest first.
    most: dict[Dimension, int] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Fact:
    """What is known of one event in one dimension."""

    span: Span
    dimension: str
    wanted: np.ndarray
    weight: float


class CommonSense(Task):
    """An example's spans are its events. For hierarchy they are the masked connective and its two events."""

    tower = TOWER
    takes_teacher = takes_own_trunk = True
    heads = {name: HeadSpec(kind="span", labels=labels, width=0) for name, labels in DIMENSIONS.items()}  # noqa: RUF012

    def __init__(self, recipe: Recipe) -> None:
        self.options = read_options(recipe, Options)
        self.rules = load_rules(self.options.rules)
        if self.options.strict_season and self.options.rules == "sleer":
            self.rules = _with_strict_season(self.rules)
        self._implied = cache(self.rules.implied)

    def examples(self, source: Source, reading: Reading) -> tuple[list[Example], list[Example]]:
        if source.teacher:
            return list(_taught(Teacher(source.teacher), source, reading)), []
        if source.corpus == "typical":
            return (
                list(self._from_typical(typical_events.TRAINING, source, reading)),
                list(self._from_typical(typical_events.HELD_OUT, source, reading)),
            )
        if source.path:
            tuples = (t for t in read_tuples(source.path) if reading.uses(source, _document(t)))
            tuples = (t for t in tuples if not reading.test_text.is_in(t.original or t.sentence))
            named = self.from_tuples(
                draw(tuples, self.options.most), reading.tokenizer, source.weight, reading.holds_out
            )
        elif source.corpus == "udst":
            named = self._from_udst(reading.data, reading.tokenizer, source.weight)
            named = ((document, example) for document, example in named if reading.uses(source, document))
        else:
            raise RecipeError(unknown("corpus", source.corpus, ["typical", "udst"]))
        sides: tuple[list[Example], list[Example]] = [], []
        for document, example in named:
            sides[reading.holds_out(document)].append(example)
        return sides

    def from_tuples(
        self,
        tuples: Sequence[MinedTuple],
        tokenizer: Tokenizer,
        weight: float = 1.0,
        holds_out: Callable[[str], bool] = lambda _: False,
    ) -> Iterator[tuple[str, Example]]:
        """An example for each tuple, with the name of its document."""
        weights = _class_weights(tuples, self.options.balance)
        two_step = self.options.logic == "hard" and self.options.two_step
        usual = _usual_labels(t for t in tuples if not holds_out(_document(t))) if two_step else {}
        for t in tuples:
            wanted = self._wanted(t.dimension, t.value)
            facts = [
                Fact(t.connective or t.event, t.dimension, wanted, weight * weights[t.dimension, t.value])
            ]
            if t.connective and t.other:
                yield from (
                    (_document(t), e) for e in _hierarchy(tokenizer, t.sentence, facts[0], t.event, t.other)
                )
                premises = usual.get(t.sentence[slice(*t.other)].lower(), {})
                if inferred := list(self._inferred(t, premises, facts[0].weight)):
                    yield from ((_document(t), e) for e in _unary(tokenizer, t.sentence, inferred))
                continue
            if self.options.logic == "hard":
                facts += self._augmented(facts[0], t.value)
            yield from ((_document(t), example) for example in _unary(tokenizer, t.sentence, facts))

    def _from_udst(self, data: Path, tokenizer: Tokenizer, weight: float) -> Iterator[tuple[str, Example]]:
        """A predicate was judged once for each pair that it is in: the label is the judgements' mean."""
        votes: defaultdict[tuple[str, str], defaultdict[Span, list[np.ndarray]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for judgement in udst.read_judgements(data, "train"):
            for p in (judgement.first, judgement.second):
                vote = self._wanted("duration", p.duration) * (1 + p.duration_confidence)
                votes[judgement.document, p.sentence][p.span].append(vote)
        for (document, sentence), events in votes.items():
            facts = [Fact(span, "duration", sum(v) / np.sum(v), weight) for span, v in events.items()]
            yield from ((document, example) for example in _unary(tokenizer, sentence, facts))

    def _from_typical(self, folder: Path, source: Source, reading: Reading) -> Iterator[Example]:
        """An event's labels in one dimension share the target equally."""
        for event in typical_events.read_events(folder):
            if reading.uses(source, event.text):
                wanted = {
                    name: np.mean([self._wanted(name, value) for value in values], axis=0)
                    for name, values in event.values.items()
                }
                if "typical_time" in wanted:
                    wanted["typical_time"] = _with_seasons(wanted["typical_time"])
                facts = [Fact(event.span, name, chances, source.weight) for name, chances in wanted.items()]
                yield from _unary(reading.tokenizer, event.text, facts)

    def _wanted(self, dimension: str, value: str) -> np.ndarray:
        labels = DIMENSIONS[dimension]
        return ordinal_labels(labels.index(value), len(labels), self.options.spread if labels == UNITS else 0)

    def _augmented(self, fact: Fact, value: str) -> Iterator[Fact]:
        """+Hard Rule: a new instance in each dimension that the rules narrow, spread over what they allow."""
        implied = self._implied(PREDICATE_OF[fact.dimension], value)
        for dimension in UNARY:
            allowed = implied.get(PREDICATE_OF[dimension])
            if allowed is not None and allowed.any() and not allowed.all():
                yield Fact(fact.span, dimension, allowed / allowed.sum(), fact.weight)

    def _inferred(self, link: MinedTuple, premises: Mapping[str, str], weight: float) -> Iterator[Fact]:
        """+Hard Rule in two steps: what a connective and its second event's labels leave to its first."""
        for dimension, value in premises.items():
            allowed = self.rules.implied_by_pair(link.value, PREDICATE_OF[dimension], value)
            if allowed.any() and not allowed.all():
                yield Fact(link.event, dimension, allowed / allowed.sum(), weight)

    def loss(self, logits: Mapping[str, Tensor], part: Batch, whole: Batch) -> Tensor:
        """Equation 9: L_dim + α · L_logic."""
        labelled = sum(int(np.count_nonzero(targets.weights)) for targets in whole.targets.values())
        terms = [soft_cross_entropy(logits[head], targets) for head, targets in part.targets.items()]
        loss = torch.stack(terms).sum() / labelled
        if self.options.logic != "soft":
            return loss
        probabilities = {PREDICATE_OF[head]: values.float().softmax(dim=1) for head, values in logits.items()}
        events, pairs = part.targets["duration"].spans[:, 0], None
        if "hierarchy" in part.targets:
            pairs = np.searchsorted(events, part.targets["hierarchy"].spans + np.array([1, 2]))
        reduction = self.options.reduction
        share = (len(part.examples) if reduction == "mean" else 1) / len(whole.examples)
        broken = self.rules.loss(probabilities, pairs, self.options.tnorm, reduction=reduction)
        return loss + share * self.options.alpha * broken

    def judge(self, predictions: Predictions) -> Verdict:
        figures, losses = {}, []
        for head, (logits, targets) in predictions.items():
            if (labelled := targets.weights > 0).any():
                chosen, gold = logits[labelled].argmax(axis=1), targets.wanted[labelled].argmax(axis=1)
                if DIMENSIONS[head] == UNITS:
                    figures[f"{head} distance"] = float(np.abs(chosen - gold).mean())
                else:
                    figures[f"{head} accuracy"] = 100 * float((chosen == gold).mean())
                losses.append(
                    float(soft_cross_entropy(torch.from_numpy(logits), targets)) / targets.weights.sum()
                )
        distances = [value for name, value in figures.items() if name.endswith("distance")]
        if self.options.pick == "distance" and not distances:
            raise RecipeError('options.pick is "distance", but nothing held out is labelled with a unit.')
        return Verdict(-float(np.mean(losses if self.options.pick == "loss" else distances)), figures)


def draw(tuples: Iterable[MinedTuple], most: Mapping[Dimension, int]) -> list[MinedTuple]:
    """At most `most` of each dimension: its labels take turns, and so do the sources of each label."""
    groups: dict[str, dict[str, dict[str, list[MinedTuple]]]] = {}
    for t in tuples:
        groups.setdefault(t.dimension, {}).setdefault(t.value, {}).setdefault(t.source, []).append(t)

    def in_turns(queues: Iterable[Iterable[MinedTuple]]) -> Iterator[MinedTuple]:
        return filter(None, chain.from_iterable(zip_longest(*queues)))

    drawn: list[MinedTuple] = []
    for dimension, labels in groups.items():
        queues = [
            in_turns(sorted(ts, key=lambda t: len(t.sentence)) for ts in by.values())
            for by in labels.values()
        ]
        drawn += islice(in_turns(queues), most.get(dimension))  # type: ignore[call-overload]
    return drawn


def _with_seasons(wanted: np.ndarray) -> np.ndarray:
    """A month lends some of its share to its season, and a season to its months."""
    shared = wanted.copy()
    for names in SEASON_OF.items():
        month, season = map(TYPICAL_TIMES.index, names)
        flow = _LENT * (wanted[month] - wanted[season] / 3)
        shared[month] -= flow
        shared[season] += flow
    return shared


def _with_strict_season(rules: RuleSet) -> RuleSet:
    """SLEER's rules without the premise about duration, which two of them have only for decoding's sake."""
    kept = [rule for rule in rules if rule.predicates != {"DUR", "FREQ", "TYP"}]
    return RuleSet([*kept, *parse_rules(_STRICT_SEASON)])


def _usual_labels(tuples: Iterable[MinedTuple]) -> dict[str, dict[str, str]]:
    """For each event word, its commonest label in each dimension. The word is what joins two sentences."""
    counts = Counter(
        (t.sentence[slice(*t.event)].lower(), t.dimension, t.value) for t in tuples if t.dimension in UNARY
    )
    usual: dict[str, dict[str, str]] = {}
    for (word, dimension, value), _ in counts.most_common():
        usual.setdefault(word, {}).setdefault(dimension, value)
    return usual


def _taught(teacher: Teacher, source: Source, reading: Reading) -> Iterator[Example]:
    for sentence, soft_labels in teacher.typical(raw_texts(source, reading)).items():
        facts = [
            Fact(span, head, np.array(chances), source.weight)
            for head, items in soft_labels.items()
            for (span,), chances in items
        ]
        yield from _unary(reading.tokenizer, sentence, facts)


def _document(t: MinedTuple) -> str:
    return t.sentence if t.id == "" else f"{t.source} {t.id}"


def _class_weights(tuples: Sequence[MinedTuple], balance: float) -> dict[tuple[str, str], float]:
    """Weights whose mean over each dimension's tuples is 1."""
    counts = Counter((t.dimension, t.value) for t in tuples)
    weights = {}
    for (dimension, value), count in counts.items():
        peers = np.array([n for (other, _), n in counts.items() if other == dimension], dtype=float)
        weights[dimension, value] = count**-balance * peers.sum() / (peers ** (1 - balance)).sum()
    return weights


def _targets(head: str, spans: Sequence[int], facts: Mapping[int, Fact]) -> Targets:
    """A span without a fact has no weight. It is there for the rules, which need all heads on all events."""
    wanted = np.zeros((len(spans), len(DIMENSIONS[head])), np.float32)
    weights = np.zeros(len(spans), np.float32)
    for item, fact in facts.items():
        wanted[item], weights[item] = fact.wanted, fact.weight
    return Targets(np.array(spans)[:, None], wanted, np.ones_like(wanted, bool), weights)


def _unary(tokenizer: Tokenizer, sentence: str, facts: Sequence[Fact]) -> Iterator[Example]:
    events = sorted({fact.span for fact in facts})
    for ids, rows, held in without_times(tokenizer, sentence, events):
        items = {events[index]: item for item, index in enumerate(held)}
        known = {
            head: {items[f.span]: f for f in facts if f.dimension == head and f.span in items}
            for head in UNARY
        }
        yield Example(ids, rows, {head: _targets(head, range(len(held)), known[head]) for head in UNARY})


def _hierarchy(
    tokenizer: Tokenizer, sentence: str, fact: Fact, event: Span, other: Span
) -> Iterator[Example]:
    for ids, rows, held in without_times(tokenizer, sentence, [fact.span, event, other]):
        if len(held) == 3:
            first, stop = rows[0]
            masked = np.concatenate([ids[:first], [tokenizer.mask], ids[stop:]])
            targets = {head: _targets(head, [1, 2], {}) for head in UNARY}
            shifted = np.where(rows >= stop, rows - (stop - first - 1), rows)
            yield Example(masked, shifted, {**targets, "hierarchy": _targets("hierarchy", [0], {0: fact})})
