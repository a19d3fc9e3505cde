"""A set of rules, and all that can be done with it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from whenabouts import limits
from whenabouts.documents.decoding import decode
from whenabouts.errors import InputError, RuleError, unknown
from whenabouts.logic import english
from whenabouts.logic.arrays import (
    Array,
    Mask,
    check_pairs,
    constant,
    count_rows,
    read_pairs,
    split_probabilities,
    to_numpy,
)
from whenabouts.logic.crisp import Problem, flaw, holds
from whenabouts.logic.decoding import Labels, Table, linked, log_scores
from whenabouts.logic.expansion import expand_text
from whenabouts.logic.formula import Link, Rule
from whenabouts.logic.grounding import Rows, ground
from whenabouts.logic.relaxation import Relaxation, Truths
from whenabouts.logic.signature import SIGNATURES, SLEER, Signature, find
from whenabouts.logic.tnorms import TNorm, find_tnorm


@dataclass(frozen=True)
class Explanation:
    """A rule, applied to one event, or to two or three."""

    family: str
    #: 1 if the probabilities obey the rule fully.
    truth: float
    sentence: str
    #: How true the rule's body is, and so how much the rule bears on the event.
    relevance: float
    #: The rows of the events, in the order of `rule.events`.
    events: tuple[int, ...]
    rule: Rule


class RuleSet:
    """Rules over a signature. Make one with `load_rules` or `parse_rules`.

    `probabilities` maps a predicate to an array: [events, labels] for a unary predicate, [pairs, labels] for
    a relation. `pairs` is an integer array [pairs, 2] of rows of the unary arrays. Every method skips the
    rules that name a predicate that it was not given.

    A rule about two or three events is applied wherever all the pairs that it names are rows of `pairs`.
    """

    def __init__(self, rules: Iterable[Rule], signature: Signature = SLEER) -> None:
        self.rules = tuple(rules)
        self.signature = dict(signature)
        # Each is compiled on first use, for the predicates that the caller gives.
        self._relaxations: dict[frozenset[str], list[Relaxation]] = {}
        self._tables: dict[frozenset[str], list[Table]] = {}
        self._pair_tables: dict[tuple[str, str], Mask] = {}

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __repr__(self) -> str:
        return f"<RuleSet of {len(self)} rules: {', '.join(self.families)}>"

    @property
    def families(self) -> dict[str, float]:
        """The weight of each family, in the order of the file."""
        return {rule.family: rule.weight for rule in self.rules}

    def describe(self, rule: Rule) -> str:
        """The rule as an English sentence."""
        return english.sentence(rule, self.signature, ["it"] if rule.steps == 1 else rule.events)

    def check(self) -> list[Problem]:
        """The rules that can never be violated or never be satisfied, and why `decode` would refuse."""
        problems = []
        for rule in self.rules:
            try:
                reason = flaw(rule, self.signature)
            except RuleError as error:
                reason = f"cannot be checked. {error}"
            if reason:
                problems.append(Problem(rule, f"{rule.family} {reason}"))
        try:
            self._tables_for(self.signature)
        except RuleError as error:
            problems.append(Problem(None, str(error)))
        return problems

    def groundings(self, rule: Rule, pairs: Array) -> Rows:
        """The events [groundings, steps] that a rule with relations is applied to, in `truth`'s order."""
        if not rule.links:
            raise InputError(f"{rule.family} is a one-step rule: it is applied to every event, not to pairs.")
        return ground(rule.links, read_pairs(pairs)).events

    def truth(
        self, probabilities: Mapping[str, Array], pairs: Array = None, tnorm: str | TNorm = "lukasiewicz"
    ) -> dict[Rule, Array]:
        """Each rule's truth (SLEER's equations 5 and 7): [events] for one step, else [groundings]."""
        found = {
            rule: truths.truth[:, column]
            for truths in self._evaluate(*self._read(probabilities, pairs), tnorm)
            for column, rule in enumerate(truths.rules)
        }
        return {rule: found[rule] for rule in self.rules if rule in found}

    def loss(
        self,
        probabilities: Mapping[str, Array],
        pairs: Array = None,
        tnorm: str | TNorm = "lukasiewicz",
        *,
        reduction: Literal["mean", "sum"] = "mean",
    ) -> Array:
        """The term `α · L_logic` of equation 9: the sum over rules of weight × mean(1 − truth).

        The mean is over a rule's groundings. `reduction="sum"` adds them up, as equation 8 does.
        A scalar of the same kind as the probabilities. With no groundings it is 0, and still has a gradient.
        """
        if reduction not in ("mean", "sum"):
            raise InputError(unknown("reduction", reduction, ["mean", "sum"]))
        arrays, rows = self._read(probabilities, pairs)
        terms = []
        for truths in self._evaluate(arrays, rows, tnorm):
            count = max(len(truths.truth), 1) if reduction == "mean" else 1
            terms.append(((1 - truths.truth) * constant(truths.weights / count, truths.truth)).sum())
        terms = terms or [array.sum() * 0 for array in arrays.values()] or [np.float64(0)]
        return sum(terms[1:], terms[0])

    def explain(
        self,
        probabilities: Mapping[str, Array],
        event: int,
        pairs: Array = None,
        names: Sequence[str] | None = None,
        *,
        threshold: float = 0.2,
        tnorm: str | TNorm = "lukasiewicz",
    ) -> list[Explanation]:
        """The rules on an event and its partners whose body is at least `threshold` true, truest first.

        `names` has a name for each event. One-step rules say "it", and the others quote the names.
        """
        arrays, rows = self._read({name: to_numpy(array) for name, array in probabilities.items()}, pairs)
        unary = {name: array for name, array in arrays.items() if self.signature[name].arity == 1}
        count = count_rows(unary) if unary else int(rows.max(initial=-1)) + 1
        if not 0 <= event < count:
            raise InputError(f"There is no event {event}: the probabilities have {count} events.")
        if names is not None and (len(names) != count if unary else len(names) < count):
            raise InputError(f"There are {len(names)} names for {count} events.")
        # Evaluate only this event and its partners, so that explaining every event is not quadratic.
        its_pairs = (rows == event).any(axis=1)
        if self._rules_for(arrays, steps=3):
            its_pairs = np.isin(rows, rows[its_pairs]).any(axis=1)
        kept = np.union1d(rows[its_pairs], [event])
        arrays = {name: array[kept if name in unary else its_pairs] for name, array in arrays.items()}
        rows = rows[its_pairs]
        found = []
        for truths in self._evaluate(arrays, np.searchsorted(kept, rows), tnorm):
            tuples = kept[truths.events]
            about_it = (tuples == event).any(axis=1, keepdims=True)
            for row, column in np.argwhere(about_it & (truths.body >= threshold)):
                rule, events = truths.rules[column], tuple(tuples[row].tolist())
                subjects = [f"event {e}" if names is None else f'"{names[e]}"' for e in events]
                text = english.sentence(rule, self.signature, ["it"] if rule.steps == 1 else subjects)
                truth, body = float(truths.truth[row, column]), float(truths.body[row, column])
                found.append(Explanation(rule.family, truth, text, body, events, rule))
        return sorted(found, key=lambda item: (-item.relevance, item.truth, item.rule.line))

    def decode(
        self, probabilities: Mapping[str, Array], allowed: Mapping[str, Array] | None = None
    ) -> dict[str, Labels]:
        """For each unary predicate, the jointly most probable labels [events] that break no one-step rule.

        The search is exact, and ignores weights. `allowed` limits a predicate to the labels in a Boolean
        mask, [events, labels] or [labels].
        """
        unary, _ = split_probabilities({n: to_numpy(a) for n, a in probabilities.items()}, self.signature)
        masks = {name: to_numpy(mask) for name, mask in (allowed or {}).items()}
        for name in masks:
            if name not in unary:
                raise InputError(unknown("predicate to mask", name, unary))
        scores = {name: log_scores(name, array, masks.get(name)) for name, array in unary.items()}
        labels = {name: score.argmax(axis=1) for name, score in scores.items()}
        for table in self._tables_for(unary):
            broken = np.flatnonzero(~table.permits(labels))
            for name, mended in table.best(scores, broken).items():
                labels[name][broken] = mended
        return labels

    def violations(self, labels: Mapping[str, Array]) -> Mask:
        """Whether each event breaks a one-step rule, given an integer array [events] for each predicate."""
        arrays = {}
        for name, given in labels.items():
            count, array = len(find(self.signature, name, 1).labels), to_numpy(given)
            if array.ndim != 1 or (
                array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= count)
            ):
                raise InputError(
                    f"The labels of {name} must be an array [events] of integers 0 to {count - 1}."
                )
            arrays[name] = array.astype(np.intp)
        broken = np.zeros(count_rows(arrays), bool)
        for rule in self._rules_for(arrays, steps=1):
            broken |= ~holds(rule, {(name, (0,)): array for name, array in arrays.items()}, self.signature)
        return broken

    def implied(self, predicate: str, label: str | int) -> dict[str, Mask]:
        """For each other unary predicate, the labels that the one-step rules, together, leave possible."""
        column = find(self.signature, predicate, 1).index(label)
        masks = {name: np.ones(len(p.labels), bool) for name, p in self.signature.items() if p.arity == 1}
        for table in self._tables_for(self.signature):
            given = (predicate, column) if predicate in table.classes else None
            masks |= {name: table.possible(name, given) for name in table.classes}
        del masks[predicate]
        return masks

    def implied_by_pair(
        self, link: str | int, predicate: str, label: str | int, *, relation: str | None = None
    ) -> Mask:
        """The labels of `predicate` left to e1, where `relation(e1, e2, link)` and `predicate(e2, label)`.

        It uses the two-step rules that name no other predicate and no other pair. `relation` may be left out
        if there is one.
        """
        relations = [name for name, other in self.signature.items() if other.arity == 2]
        if relation is None:
            if len(relations) != 1:
                raise InputError(f"Name the relation: the signature has {', '.join(relations) or 'none'}.")
            relation = relations[0]
        links, scale = find(self.signature, relation, 2), find(self.signature, predicate, 1)
        if (relation, predicate) not in self._pair_tables:
            table = np.ones((len(links.labels), len(scale.labels), len(scale.labels)), bool)
            slots = [(relation, (0, 1)), (predicate, (1,)), (predicate, (0,))]
            for rule in self._rules_for([relation, predicate], steps=2):
                if len(rule.links) > 1:
                    continue
                axes = np.indices(table.shape, sparse=True)
                table &= holds(rule, dict(zip(slots, axes, strict=True)), self.signature)
            self._pair_tables[relation, predicate] = table
        return self._pair_tables[relation, predicate][links.index(link), scale.index(label)].copy()

    def _rules_for(self, predicates: Iterable[str], steps: int) -> list[Rule]:
        given = frozenset(predicates)
        return [rule for rule in self.rules if rule.steps == steps and rule.predicates <= given]

    def _tables_for(self, predicates: Iterable[str]) -> list[Table]:
        given = frozenset(predicates)
        if given not in self._tables:
            self._tables[given] = [
                Table(rules, self.signature) for rules in linked(self._rules_for(given, 1))
            ]
        return self._tables[given]

    def _read(self, probabilities: Mapping[str, Array], pairs: Array) -> tuple[dict[str, Array], Labels]:
        unary, binary = split_probabilities(probabilities, self.signature)
        return unary | binary, check_pairs(pairs, unary, binary)

    def _evaluate(self, arrays: Mapping[str, Array], pairs: Labels, tnorm: str | TNorm) -> list[Truths]:
        connectives, given = find_tnorm(tnorm), frozenset(arrays)
        if given not in self._relaxations:
            alike: dict[tuple[Link, ...], list[Rule]] = {}
            for steps in (1, 2, 3):
                for rule in self._rules_for(given, steps):
                    alike.setdefault(rule.links, []).append(rule)
            self._relaxations[given] = [Relaxation(rules, self.signature) for rules in alike.values()]
        return [
            truths
            for each in self._relaxations[given]
            for truths in each.evaluate(arrays, pairs, connectives)
        ]


def parse_rules(text: str, signature: Signature = SLEER, *, source: str = "<rules>") -> RuleSet:
    """The rules in `text`. A fault is a RuleError that starts `source:line:column:`."""
    return RuleSet(expand_text(text, signature, source), signature)


def _is_shipped(name_or_path: str | os.PathLike[str], signature: Signature) -> bool:
    """Whether `load_rules` takes this for the name of a shipped file."""
    if not isinstance(name_or_path, str) or name_or_path not in SIGNATURES:
        return False
    own = SIGNATURES[name_or_path]
    if name_or_path == "sleer" or signature == own:
        return True
    # "order" and "answers" are likely names for a user's own file, and that comes first.
    return own.keys() <= signature.keys() and not is_file(name_or_path)


def is_file(name: str) -> bool:
    """Whether there is something to read under this name: a pipe will do, but not a folder."""
    return os.path.lexists(name) and not Path(name).is_dir()


def load_rules(name_or_path: str | os.PathLike[str] = "sleer", signature: Signature = SLEER) -> RuleSet:
    """The rules in a text file, or shipped ones: "sleer", "order" with `ORDER`, or "answers" with `ANSWERS`.

    With any other signature, a file called "order" or "answers" in the working folder comes first.
    """
    source = os.fspath(name_or_path)
    shipped = _is_shipped(name_or_path, signature)
    path = Path(__file__).with_name(f"{source}.rules") if shipped else Path(source)
    try:
        with path.open("rb") as file:
            data = file.read(limits.RULE_FILE_BYTES + 1)
    except OSError as error:
        advice = 'Name a rule file, or "sleer".'
        if source != "sleer" and source in SIGNATURES:
            advice += f" The shipped {source!r} rules are about other predicates: logic.{source.upper()}."
        raise RuleError(f"Cannot read {source!r}: {error.strerror}. {advice}") from error
    if len(data) > limits.RULE_FILE_BYTES:
        raise RuleError(
            f"{source} is too large for a rule file: the limit is {limits.RULE_FILE_BYTES:,} bytes."
        )
    try:
        text = decode(data, source)
    except InputError as error:
        raise RuleError(str(error)) from error
    return parse_rules(text, signature, source=source)
