"""The search behind `Doc.relation`: the surest chain of relations and dates between two events."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from whenabouts.errors import InputError

if TYPE_CHECKING:
    from whenabouts.results.doc import Event, Relation

INVERSE = {"before": "after", "after": "before", "equal": "equal", "vague": "vague"}
#: The axis of real dates. Each run of clock times on an unknown day has an axis of its own.
CALENDAR = 0

# Of two chains that are equally sure, the shorter is the easier to check.
_STEP_COST = 1e-3


@dataclass(frozen=True, slots=True, kw_only=True)
class Anchor:
    """The text puts the start of `event` at `low` or later, and before `high`, in seconds along `axis`."""

    event: str
    axis: int = CALENDAR
    low: float = -math.inf
    high: float = math.inf
    #: The time expressions behind each end.
    low_because: tuple[str, ...] = ()
    high_because: tuple[str, ...] = ()

    def precedes(self, other: "Anchor") -> bool:
        """Whether the stated times alone make this event start before the other."""
        return self.axis == other.axis and self.high <= other.low


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One link of a chain: a relation with its probability, or two stated times, named in `times`."""

    source: str
    target: str
    label: str
    probability: float = 1.0
    times: tuple[str, ...] = ()

    def inverse(self) -> "Step":
        """The same link, read from the other end."""
        label = INVERSE[self.label]
        return replace(self, source=self.target, target=self.source, label=label, times=self.times[::-1])


@dataclass(frozen=True, slots=True)
class Ordering:
    """How one event's start compares with another's, and the steps that lead from the first to the second."""

    label: str
    chain: tuple[Step, ...] = ()


def label_by_rank(first: int, second: int) -> str:
    """The relation that two ranks imply."""
    return "equal" if first == second else "before" if first < second else "after"


# An event's id, or a point on an axis. Going through points keeps the graph linear in the number of dates.
_Node = str | tuple[int, float]


class ChainFinder:
    """A document's evidence as a graph whose edges never lead to an earlier rank."""

    def __init__(
        self, events: Sequence["Event"], relations: Sequence["Relation"], anchors: Sequence[Anchor]
    ) -> None:
        self._ranks = {event.id: event.rank for event in events}
        self._anchors = {anchor.event: anchor for anchor in anchors}
        self._edges: defaultdict[_Node, list[tuple[_Node, float, Step | None]]] = defaultdict(list)
        for relation in relations:
            self._add_relation(relation)
        points = set()
        for anchor in anchors:
            low, high = (anchor.axis, anchor.low), (anchor.axis, anchor.high)
            if anchor.low > -math.inf:
                points.add(low)
                self._edges[low].append((anchor.event, _STEP_COST, None))
            if anchor.high < math.inf:
                points.add(high)
                self._edges[anchor.event].append((high, 0.0, None))
        for earlier, later in itertools.pairwise(sorted(points)):
            if earlier[0] == later[0]:
                self._edges[earlier].append((later, 0.0, None))

    def compare(self, a: str, b: str) -> Ordering:
        """The ordering of the events with these ids."""
        for name in (a, b):
            if not isinstance(name, str) or name not in self._ranks:
                ids = list(self._ranks)
                known = f"its ids run from {ids[0]} to {ids[-1]}" if ids else "it has no events"
                raise InputError(f"This document has no event {name!r}: {known}.")
        label = label_by_rank(self._ranks[a], self._ranks[b])
        chain = self._search(b, a) if label == "after" else self._search(a, b)
        if chain is None:
            return Ordering("vague")
        return Ordering(label, tuple([step.inverse() for step in chain[::-1]] if label == "after" else chain))

    def reach(self, event: str, direction: str) -> dict[str, float]:
        """The events that a chain puts "before" or "after" this one, each as sure as its weakest step."""
        edges = self._edges if direction == "after" else self._backward
        order = itertools.count()
        queue: list[tuple[float, int, _Node]] = [(-1.0, next(order), event)]
        sure: dict[_Node, float] = {}
        while queue:
            weakest, _, node = heapq.heappop(queue)
            if node not in sure:
                sure[node] = -weakest
                for other, _, step in edges.get(node, ()):
                    heapq.heappush(
                        queue, (max(weakest, -step.probability if step else -1), next(order), other)
                    )
        own = self._ranks[event]
        return {
            node: chance
            for node, chance in sure.items()
            if isinstance(node, str) and self._ranks[node] != own
        }

    @cached_property
    def _backward(self) -> dict[_Node, list[tuple[_Node, float, Step | None]]]:
        edges = defaultdict(list)
        for node, links in self._edges.items():
            for successor, cost, step in links:
                edges[successor].append((node, cost, step))
        return edges

    def _add_relation(self, relation: "Relation") -> None:
        source, target = relation.source, relation.target
        if relation.label != label_by_rank(self._ranks[source], self._ranks[target]):
            return
        step = Step(source=source, target=target, label=relation.label, probability=relation.probability)
        # A replaced label is a conclusion, so the evidence for it is preferred. It stays as a last resort,
        # for a document that was rebuilt from JSON and has no anchors.
        cost = 1e9 if relation.overruled else _STEP_COST - math.log(min(max(relation.probability, 1e-9), 1))
        for way in (step, step.inverse()):
            if way.label != "after":
                self._edges[way.source].append((way.target, cost, way))

    def _search(self, first: str, last: str) -> list[Step] | None:
        """Dijkstra's search, which leaves out events that rank after `last`."""
        limit, order = self._ranks[last], itertools.count()
        queue: list[tuple[float, int, _Node, _Node, Step | None]] = [(0.0, next(order), first, first, None)]
        came_from: dict[_Node, tuple[_Node, Step | None]] = {}
        while queue:
            cost, _, node, previous, step = heapq.heappop(queue)
            if node in came_from:
                continue
            came_from[node] = previous, step
            if node == last:
                return self._steps(first, last, came_from)
            for successor, length, link in self._edges.get(node, ()):
                if not isinstance(successor, str) or self._ranks[successor] <= limit:
                    heapq.heappush(queue, (cost + length, next(order), successor, node, link))
        return None

    def _steps(self, first: str, last: str, came_from: dict[_Node, tuple[_Node, Step | None]]) -> list[Step]:
        steps = []
        while last != first:
            node, step = came_from[last]
            while not isinstance(node, str):
                node = came_from[node][0]
            if step is None:
                times = self._anchors[node].high_because + self._anchors[last].low_because
                step = Step(source=node, target=last, label="before", times=tuple(dict.fromkeys(times)))
            steps.append(step)
            last = node
        return steps[::-1]
