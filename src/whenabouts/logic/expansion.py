"""From the text of a rule file to rules: resolve the names, and give each label variable every value."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import Any

from lark import Token, Tree

from whenabouts import limits
from whenabouts.errors import InputError, RuleError, unknown
from whenabouts.logic.crisp import flaw
from whenabouts.logic.formula import Atom, Compound, Formula, Rule
from whenabouts.logic.signature import Predicate, Signature, find
from whenabouts.logic.syntax import LineError, parse_line

_CONNECTIVES = {"negation": "!", "all": "&", "any": "|"}
# Among three events any two relations share one, so the join that grounds a rule is never a cross product.
_MOST_EVENTS = 3

#: A lark tree whose children are known from the grammar, which a type checker cannot read.
Node = Any


@contextmanager
def _blame(token: Token) -> Iterator[None]:
    try:
        yield
    except (InputError, RuleError) as error:
        raise LineError(token, str(error)) from None


class _Template:
    """One line, checked against the signature."""

    def __init__(self, tree: Node, signature: Signature) -> None:
        self.signature = signature
        self.family, self.weight, self.body, self.head, conditions = tree.children
        #: The predicate over whose labels each variable ranges, and the columns that it may take.
        self.scales: dict[str, Predicate] = {}
        self.domains: dict[str, frozenset[int]] = {}
        #: Conditions between two variables.
        self.links: list[tuple[str, str, str]] = []
        written = [node.children for node in tree.iter_subtrees_topdown() if node.data == "atom"]
        for name, *events, comparison, label in written:
            self._read_atom(name, len(events), comparison, label)
        self.events = self._read_events([events for _, *events, _, _ in written])
        for condition in conditions.children:
            self._read_condition(condition)

    def _read_atom(self, name: Token, arity: int, comparison: Token | None, label: Token) -> None:
        with _blame(name):
            predicate = find(self.signature, str(name), arity)
        is_variable = label.type == "VARIABLE"
        with _blame(label):
            predicate.select(comparison or "=", predicate.labels[0] if is_variable else str(label))
        if is_variable:
            if self.scales.setdefault(label, predicate).labels != predicate.labels:
                raise LineError(label, f"{label} already ranges over other labels than those of {name}.")
            self.domains[label] = frozenset(range(len(predicate.labels)))

    @staticmethod
    def _read_events(arguments: list[list[Token]]) -> tuple[str, ...]:
        """A rule is grounded on single events or through the caller's pairs, so it can name no others."""
        relations = [given for given in arguments if len(given) == 2]
        for first, second in relations:
            if first == second:
                raise LineError(second, "A relation needs two different events.")
        events = list(dict.fromkeys(event for given in relations or arguments[:1] for event in given))
        if len(events) > _MOST_EVENTS:
            named = ", ".join(events[:_MOST_EVENTS])
            raise LineError(
                events[_MOST_EVENTS], f"A rule is about three events at most, and this one has {named}."
            )
        for event, *_ in arguments:
            if event not in events:
                message = unknown("event", str(event), events)
                raise LineError(event, f"{message} A rule is about one event, or those in its relations.")
        return tuple(map(str, events))

    def _scale(self, variable: Token) -> Predicate:
        if variable not in self.scales:
            raise LineError(variable, f"{variable} occurs in no atom of this rule.")
        return self.scales[variable]

    def _read_condition(self, condition: Node) -> None:
        variable, *rest = condition.children
        scale = self._scale(variable)
        comparison, names = ("=", rest) if condition.data == "membership" else (rest[0], rest[1:])
        if names[0].type == "VARIABLE":
            if self._scale(names[0]).labels != scale.labels:
                raise LineError(names[0], f"{variable} and {names[0]} range over different labels.")
            with _blame(names[0]):
                scale.select(comparison, scale.labels[0])
            self.links.append((variable, comparison, names[0]))
            return
        columns: set[int] = set()
        for name in names:
            with _blame(name):
                columns |= scale.select(comparison, str(name))
        self.domains[variable] &= columns

    def _bindings(self) -> Iterator[dict[str, str]]:
        for columns in product(*map(sorted, self.domains.values())):
            column = dict(zip(self.domains, columns, strict=True))
            label = {variable: self.scales[variable].labels[column[variable]] for variable in column}
            if all(column[a] in self.scales[a].select(how, label[b]) for a, how, b in self.links):
                yield label

    def _formula(self, node: Node, binding: Mapping[str, str]) -> Formula:
        if node.data != "atom":
            parts = tuple(self._formula(child, binding) for child in node.children)
            return Compound(_CONNECTIVES[node.data], parts)
        name, *events, comparison, label = node.children
        comparison, label = str(comparison or "="), binding.get(label, str(label))
        columns = self.signature[name].select(comparison, label)
        return Atom(str(name), tuple(map(self.events.index, events)), comparison, label, columns)

    def _runs_off_scale(self, rule: Rule) -> bool:
        """Whether an end label, as in `<= century` or `> century`, leaves the rule with nothing to say."""
        at_end = any(len(a.columns) in (0, len(self.signature[a.predicate].labels)) for a in rule.atoms)
        return at_end and flaw(rule, self.signature) is not None

    @property
    def trials(self) -> int:
        """How many fillings of the variables there are, before any is dropped."""
        return math.prod(map(len, self.domains.values()))

    def expand(self, line: int, room: int) -> list[Rule]:
        """The line's rules, with weight 1."""
        count = self.trials
        if count > room:
            raise LineError(
                self.family,
                f"This line's {count:,} expansions take the file past {limits.RULES:,} rules: "
                "use fewer variables, or restrict them with 'where'.",
            )
        family = str(self.family)
        rules = [
            Rule(family, 1.0, self._formula(self.body, b), self._formula(self.head, b), self.events, line)
            for b in self._bindings()
        ]
        if not rules:
            raise LineError(self.family, "No label meets this rule's 'where' conditions.")
        with _blame(self.family):
            # A line with nothing left is kept whole, so that `check` reports it.
            return [rule for rule in rules if not self._runs_off_scale(rule)] or rules


def _record_weight(template: _Template, weights: dict[str, float]) -> None:
    if template.weight is None:
        return
    weight = float(template.weight)
    if math.isinf(weight):
        raise LineError(template.weight, "A weight must be finite.")
    first = weights.setdefault(str(template.family), weight)
    if first != weight:
        raise LineError(template.weight, f"The family {template.family} already has the weight {first}.")


def expand_text(text: str, signature: Signature, source: str) -> list[Rule]:
    """Every rule of a file, in order. A fault is a RuleError that starts `source:line:column:`."""
    rules: list[Rule] = []
    weights: dict[str, float] = {}
    trials = 0
    for number, written in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), start=1):
        line = written.partition("#")[0].rstrip()
        if not line:
            continue
        try:
            tree: Tree[Token] = parse_line(line)
            template = _Template(tree, signature)
            _record_weight(template, weights)
            rules += template.expand(number, limits.RULES - len(rules))
            # Fillings that are dropped leave no rule behind, but cost as much as those that are kept.
            trials += template.trials
            if trials > limits.RULE_TRIALS:
                message = f"The file's variables take more than {limits.RULE_TRIALS:,} fillings: use fewer."
                raise LineError(template.family, message)
        except LineError as error:
            raise RuleError(f"{source}:{number}:{error.column}: {error}") from None
    return [replace(rule, weight=weights.get(rule.family, 1.0)) for rule in rules]
