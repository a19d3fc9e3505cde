"""Choosing the relations to keep: stated times first, then predictions from the most confident down."""

import enum
import itertools
import math
from collections.abc import Mapping, Sequence

from whenabouts.results.chains import CALENDAR, Anchor
from whenabouts.results.doc import Relation
from whenabouts.timeline.graph import StartGraph

#: An "equal" below this joins two groups only if every pair between them was predicted equal too.
#: Otherwise a row of weak guesses would collapse a whole paragraph into one rank.
CHAINING_EQUAL = 0.9


class Outcome(enum.Enum):
    """What became of a relation."""

    KEPT = enum.auto()
    #: Dates or more confident relations imply another label.
    REFUTED = enum.auto()
    #: It was "vague", or too weak an "equal".
    UNUSED = enum.auto()


def build_order(
    anchors: Sequence[Anchor | None], relations: Sequence[Relation], index: Mapping[str, int]
) -> tuple[StartGraph, list[Outcome]]:
    """The graph of all that can hold together, and the outcome of each relation.

    The graph's first nodes are the events, as `anchors` and `index` number them.
    """
    graph = StartGraph(
        [(a.low, a.high) if a and a.axis == CALENDAR else (-math.inf, math.inf) for a in anchors]
    )
    _link_clock_runs(graph, anchors)
    pairs = [(index[relation.source], index[relation.target]) for relation in relations]
    equals = {frozenset(pair) for pair, each in zip(pairs, relations, strict=True) if each.label == "equal"}
    outcomes = [Outcome.UNUSED] * len(relations)
    for number in sorted(range(len(relations)), key=lambda number: -relations[number].probability):
        relation, (source, target) = relations[number], pairs[number]
        if relation.label == "before":
            holds = graph.add_before(source, target)
        elif relation.label == "after":
            holds = graph.add_before(target, source)
        elif relation.label == "equal" and (
            relation.probability >= CHAINING_EQUAL or _all_equal(graph, source, target, equals)
        ):
            holds = graph.add_equal(source, target)
        else:
            continue
        outcomes[number] = Outcome.KEPT if holds else Outcome.REFUTED
    return graph, outcomes


def _all_equal(graph: StartGraph, a: int, b: int, equals: set[frozenset[int]]) -> bool:
    left, right = graph.members[graph.root[a]], graph.members[graph.root[b]]
    return left is right or all(frozenset((x, y)) in equals for x in left for y in right)


def _link_clock_runs(graph: StartGraph, anchors: Sequence[Anchor | None]) -> None:
    """Hang events between nodes for the clock times, which takes two links each, not one for every pair."""
    clocked = [(node, anchor) for node, anchor in enumerate(anchors) if anchor and anchor.axis != CALENDAR]
    moments = sorted({(anchor.axis, at) for _, anchor in clocked for at in (anchor.low, anchor.high)})
    points = {moment: graph.add_node() for moment in moments}
    for earlier, later in itertools.pairwise(moments):
        if earlier[0] == later[0]:
            graph.add_before(points[earlier], points[later])
    for node, anchor in clocked:
        graph.add_before(points[anchor.axis, anchor.low], node)
        graph.add_before(node, points[anchor.axis, anchor.high])
