"""Formulas and rules, after every label variable has been given a value."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from whenabouts.logic.arrays import Array
from whenabouts.logic.tnorms import TNorm

#: One softmax within a rule: a predicate, and which of the rule's events (0, 1, 2) it is applied to.
Slot = tuple[str, tuple[int, ...]]
#: Two of a rule's events, in the order in which a relation takes them.
Link = tuple[int, ...]


@dataclass(frozen=True)
class Atom:
    """The claim that a predicate's label is in `columns`; it is as true as their summed probability."""

    predicate: str
    events: tuple[int, ...]
    comparison: str
    label: str
    columns: frozenset[int]

    @property
    def slot(self) -> Slot:
        return self.predicate, self.events


@dataclass(frozen=True)
class Compound:
    """The negation ("!") of one part, or the conjunction ("&") or disjunction ("|") of several."""

    connective: str
    parts: tuple["Formula", ...]


Formula = Atom | Compound


def atoms(formula: Formula) -> Iterator[Atom]:
    """The atoms from left to right, which is the order in which `evaluate` asks for them."""
    if isinstance(formula, Atom):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms(part)


def evaluate(formula: Formula, value_of: Callable[[Atom], Array], tnorm: TNorm) -> Array:
    """The truth function I of SLEER's definitions 4 and 5."""
    if isinstance(formula, Atom):
        return value_of(formula)
    values = [evaluate(part, value_of, tnorm) for part in formula.parts]
    if formula.connective == "!":
        return tnorm.negation(values[0])
    return reduce(tnorm.conjunction if formula.connective == "&" else tnorm.disjunction, values)


def write(formula: Formula, text_of: Callable[[Atom], str], *, nested: bool = False) -> str:
    """`formula` in the syntax of rule files."""
    if isinstance(formula, Atom):
        return text_of(formula)
    parts = [write(part, text_of, nested=True) for part in formula.parts]
    if formula.connective == "!":
        return f"!{parts[0]}"
    text = f" {formula.connective} ".join(parts)
    return f"({text})" if nested else text


@dataclass(frozen=True)
class Rule:
    """`body -> head`, for every event (a one-step rule), or every two or three that pairs link."""

    family: str
    weight: float
    body: Formula
    head: Formula
    #: The names of the events: one, or up to three in the order in which relations first name them.
    events: Sequence[str]
    #: The line of the file that the rule was expanded from.
    line: int

    @property
    def steps(self) -> int:
        """1 for a rule about an event, 2 for a rule about a pair, 3 for a rule about three events."""
        return len(self.events)

    @cached_property
    def links(self) -> tuple[Link, ...]:
        """The ordered pairs of its events that must be among the caller's pairs. The first is (0, 1)."""
        named = {atom.events for atom in self.atoms if len(atom.events) == 2}
        return tuple(sorted({(0, 1), *named})) if self.steps > 1 else ()

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return (*atoms(self.body), *atoms(self.head))

    @cached_property
    def predicates(self) -> frozenset[str]:
        return frozenset(atom.predicate for atom in self.atoms)

    def __str__(self) -> str:
        def text_of(atom: Atom) -> str:
            label = atom.label if atom.comparison == "=" else f"{atom.comparison} {atom.label}"
            return f"{atom.predicate}({', '.join(self.events[event] for event in atom.events)}, {label})"

        return f"{self.family} {self.weight!r}: {write(self.body, text_of)} -> {write(self.head, text_of)}"
