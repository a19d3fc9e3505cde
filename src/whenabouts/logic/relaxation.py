"""Rules as differentiable functions of probabilities.

An atom is a sum of probabilities, so one matrix product gives the atoms of all the rules that share a shape,
such as `a & b -> c`. The number of array operations grows with the shapes, not with the rules.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whenabouts.logic.arrays import Array, constant, namespace
from whenabouts.logic.formula import Rule, Slot, evaluate, write
from whenabouts.logic.grounding import Rows, ground
from whenabouts.logic.signature import Signature
from whenabouts.logic.tnorms import TNorm


@dataclass(frozen=True)
class Truths:
    """Rules of one shape, evaluated on every grounding."""

    rules: Sequence[Rule]
    weights: NDArray[np.float64]  # [rules]
    events: Rows  # [groundings, steps]
    body: Array  # [groundings, rules]
    truth: Array  # [groundings, rules]


class _Shape:
    """Rules that differ only in their atoms."""

    def __init__(self, rules: Sequence[Rule], offsets: Mapping[Slot, int], width: int) -> None:
        self.rules = rules
        self.weights = np.array([rule.weight for rule in rules])
        self.selectors = np.zeros((len(rules[0].atoms), width, len(rules)), np.float32)
        for number, rule in enumerate(rules):
            for place, atom in enumerate(rule.atoms):
                self.selectors[place, [offsets[atom.slot] + column for column in atom.columns], number] = 1

    def evaluate(self, features: Array, events: Rows, tnorm: TNorm) -> Truths:
        # Rounding can carry a sum past 1, and its negation below 0.
        values = iter((features @ constant(self.selectors, features)).clip(max=1))
        body = evaluate(self.rules[0].body, lambda _: next(values), tnorm)
        head = evaluate(self.rules[0].head, lambda _: next(values), tnorm)
        return Truths(self.rules, self.weights, events, body, tnorm.implication(body, head))


class Relaxation:
    """Rules with the same links, and so the same groundings, compiled. There must be at least one."""

    def __init__(self, rules: Iterable[Rule], signature: Signature) -> None:
        by_shape: dict[tuple[str, ...], list[Rule]] = {}
        self.offsets: dict[Slot, int] = {}
        width = 0
        for rule in rules:
            self.links = rule.links
            shape = tuple(write(side, lambda _: "a") for side in (rule.body, rule.head))
            by_shape.setdefault(shape, []).append(rule)
            for atom in rule.atoms:
                if atom.slot not in self.offsets:
                    self.offsets[atom.slot] = width
                    width += len(signature[atom.predicate].labels)
        self.shapes = [_Shape(alike, self.offsets, width) for alike in by_shape.values()]

    def evaluate(self, probabilities: Mapping[str, Array], pairs: Rows, tnorm: TNorm) -> Iterator[Truths]:
        """The truth of every rule on every event, or on every tuple of events that `pairs` links."""
        if self.links:
            groundings = ground(self.links, pairs)
            blocks = [probabilities[name][groundings.rows(about)] for name, about in self.offsets]
            events = groundings.events
        else:
            blocks = [probabilities[name] for name, _ in self.offsets]
            events = np.arange(len(blocks[0]))[:, None]
        features = namespace(blocks[0]).concatenate(blocks, axis=1)
        for shape in self.shapes:
            yield shape.evaluate(features, events, tnorm)
