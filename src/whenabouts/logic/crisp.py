"""Rules as classical logic: each softmax takes exactly one label, and a rule holds or does not."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts import limits
from whenabouts.errors import RuleError
from whenabouts.logic.arrays import Mask
from whenabouts.logic.formula import Atom, Rule, Slot, evaluate
from whenabouts.logic.signature import Signature
from whenabouts.logic.tnorms import BOOLEAN


@dataclass(frozen=True)
class Problem:
    """A flaw of one rule, or, where `rule` is None, of the rules together."""

    rule: Rule | None
    message: str

    def __str__(self) -> str:
        return f"line {self.rule.line}: {self.message}\n  {self.rule}" if self.rule else self.message


def sides(rule: Rule, labels: Mapping[Slot, NDArray[Any]], signature: Signature) -> tuple[Mask, Mask]:
    """Where the body and the head hold, given integer arrays of labels that broadcast together."""

    def value_of(atom: Atom) -> Mask:
        covered = np.zeros(len(signature[atom.predicate].labels), bool)
        covered[list(atom.columns)] = True
        return covered[labels[atom.slot]]

    return evaluate(rule.body, value_of, BOOLEAN), evaluate(rule.head, value_of, BOOLEAN)


def holds(rule: Rule, labels: Mapping[Slot, NDArray[Any]], signature: Signature) -> Mask:
    """Where the rule holds; the arguments are those of `sides`."""
    return BOOLEAN.implication(*sides(rule, labels, signature))


def label_classes(rules: Iterable[Rule], signature: Signature) -> dict[Slot, list[list[int]]]:
    """Each slot's labels, in classes that no atom tells apart: SLEER's 31 typical times make only 4."""
    selections: dict[Slot, set[frozenset[int]]] = {}
    for rule in rules:
        for atom in rule.atoms:
            selections.setdefault(atom.slot, set()).add(atom.columns)
    classes = {}
    for slot, selected in selections.items():
        alike: dict[tuple[bool, ...], list[int]] = {}
        for column in range(len(signature[slot[0]].labels)):
            alike.setdefault(tuple(column in columns for columns in selected), []).append(column)
        classes[slot] = list(alike.values())
    return classes


def grid(classes: Mapping[Slot, Sequence[Sequence[int]]]) -> dict[Slot, NDArray[Any]]:
    """A label of each class, with an axis for each slot, so that broadcasting gives every combination."""
    size = math.prod(map(len, classes.values()))
    if size > limits.RULE_COMBINATIONS:
        names = ", ".join(dict.fromkeys(name for name, _ in classes))
        raise RuleError(
            f"The rules link {names} into {size:,} combinations of labels, and at most "
            f"{limits.RULE_COMBINATIONS:,} can be searched: link fewer predicates, or use groups of labels."
        )
    axes = np.ix_(*([members[0] for members in alike] for alike in classes.values()))
    return dict(zip(classes, axes, strict=True))


def flaw(rule: Rule, signature: Signature) -> str | None:
    """Why the rule is pointless or impossible, or None if it is neither."""
    body, head = sides(rule, grid(label_classes([rule], signature)), signature)
    if not body.any():
        return "can never be violated: no labels make its body true"
    if head.all():
        return "can never be violated: its head is true whatever the labels"
    if not (body & ~head).any():
        return "can never be violated: its body already implies its head"
    if not (body & head).any():
        return "can never be satisfied: its head is false whenever its body is true"
    return None
