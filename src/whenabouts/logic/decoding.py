"""The combinations of labels that one-step rules allow, and the most probable of them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from whenabouts.errors import InputError, RuleError
from whenabouts.logic.arrays import Mask
from whenabouts.logic.crisp import grid, holds, label_classes
from whenabouts.logic.formula import Rule
from whenabouts.logic.signature import Signature

Labels = NDArray[np.intp]
Scores = NDArray[np.float64]

# Scores held at once while searching: 2 MB, which stays in the cache.
_CHUNK = 250_000


def linked(rules: Iterable[Rule]) -> list[list[Rule]]:
    """The rules in sets that share no predicate, each of which can be decoded alone."""
    rules = list(rules)
    components: list[frozenset[str]] = []
    for names in dict.fromkeys(rule.predicates for rule in rules):
        joined = names.union(*(other for other in components if other & names))
        components = [other for other in components if not other & names] + [joined]
    return [[rule for rule in rules if rule.predicates <= names] for names in components]


def log_scores(name: str, probabilities: NDArray[np.floating], allowed: Mask | None) -> Scores:
    """Log probabilities [events, labels]. A masked label is -inf; one of probability 0 is a last resort."""
    scores = np.log(probabilities.astype(np.float64).clip(min=np.finfo(np.float64).tiny))
    if allowed is None:
        return scores
    if allowed.dtype != bool or allowed.shape not in (scores.shape, scores.shape[1:]):
        raise InputError(
            f"The mask of {name} must be Boolean, {list(scores.shape)} or [{scores.shape[1]}], "
            f"not {allowed.dtype} {list(allowed.shape)}."
        )
    scores = np.where(allowed, scores, -np.inf)
    if (empty := np.flatnonzero(np.isinf(scores).all(axis=1))).size:
        raise InputError(f"The mask of {name} allows no label for event {empty[0]}.")
    return scores


class Table:
    """Every combination of classes of labels that a linked set of one-step rules allows."""

    def __init__(self, rules: Sequence[Rule], signature: Signature) -> None:
        by_slot = label_classes(rules, signature)
        labels = grid(by_slot)
        self.classes = {
            name: [np.array(members) for members in alike] for (name, _), alike in by_slot.items()
        }
        self.class_of = {name: np.empty(len(signature[name].labels), np.intp) for name in self.classes}
        for name, alike in self.classes.items():
            for number, members in enumerate(alike):
                self.class_of[name][members] = number
        self.allowed = np.ones([len(alike) for alike in self.classes.values()], bool)
        for rule in rules:
            self.allowed &= holds(rule, labels, signature)
            if not self.allowed.any():
                raise RuleError(
                    f"The rules allow no combination of {', '.join(self.classes)}: "
                    f"{rule.family} on line {rule.line} excludes the last one. Remove or weaken a rule."
                )
        #: For each predicate, its class in each allowed combination.
        self.combinations = dict(zip(self.classes, self.allowed.nonzero(), strict=True))

    def permits(self, labels: Mapping[str, Labels]) -> Mask:
        """Whether each event's labels break no rule."""
        return self.allowed[tuple(self.class_of[name][labels[name]] for name in self.classes)]

    def possible(self, name: str, given: tuple[str, int] | None = None) -> Mask:
        """The labels of `name` in some allowed combination, which must hold the `given` label if any."""
        classes = self.combinations[name]
        if given is not None:
            other, label = given
            classes = classes[self.combinations[other] == self.class_of[other][label]]
        return np.isin(self.class_of[name], classes)

    def best(self, scores: Mapping[str, Scores], events: Labels) -> dict[str, Labels]:
        """For those events, the allowed labels with the greatest summed score."""
        # Labels of one class are alike to the rules, so only the best of each can win.
        champions, class_scores = {}, {}
        for name, alike in self.classes.items():
            rows = scores[name][events]
            champions[name] = np.stack([members[rows[:, members].argmax(1)] for members in alike], axis=1)
            class_scores[name] = np.take_along_axis(rows, champions[name], axis=1)
        winners = np.empty(len(events), np.intp)
        step = max(1, _CHUNK // int(self.allowed.sum()))
        for start in range(0, len(events), step):
            chunk = slice(start, start + step)
            totals = np.asarray(sum(class_scores[n][chunk][:, c] for n, c in self.combinations.items()))
            winners[chunk] = totals.argmax(axis=1)
            if (stuck := np.flatnonzero(np.isinf(totals.max(axis=1)))).size:
                raise InputError(
                    f"The masks leave event {events[chunk][stuck[0]]} no labels that obey the rules."
                )
        positions = np.arange(len(events))
        return {name: champions[name][positions, c[winners]] for name, c in self.combinations.items()}
