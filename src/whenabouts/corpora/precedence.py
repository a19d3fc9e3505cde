"""From a corpus's temporal relations to the order in which its events start."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import permutations
from typing import Literal

Relation = Literal["before", "after", "includes", "included", "overlap", "simultaneous"]
Link = tuple[Hashable, Relation, Hashable]

_START, _END = 0, 1
# For "a RELATION b": the endpoints of a that are no later than endpoints of b, and the same from b to a.
_ENDPOINTS: dict[Relation, tuple[list[tuple[int, int]], list[tuple[int, int]]]] = {
    "before": ([(_END, _START)], []),
    "after": ([], [(_END, _START)]),
    "includes": ([(_START, _START)], [(_END, _END)]),
    "included": ([(_END, _END)], [(_START, _START)]),
    "overlap": ([(_START, _END)], [(_START, _END)]),
    "simultaneous": ([(_START, _START), (_END, _END)], [(_START, _START), (_END, _END)]),
}


def order_of(rows: int, links: Iterable[Link]) -> tuple[tuple[int, int], ...]:
    """Chains for `Labelled.order`: the pairs of rows whose starts the links put in one order only.

    A link joins intervals. Those numbered below `rows` are rows; others, such as times, pass order on.
    Rows that start together, or whose links contradict each other, are left unordered.
    """
    edges = defaultdict(set)
    for a, relation, b in links:
        for (first, second), pairs in zip(permutations((a, b)), _ENDPOINTS[relation], strict=True):
            edges[first, _START].add((first, _END))
            for own, theirs in pairs:
                edges[first, own].add((second, theirs))
    reached = []
    for row in range(rows):
        seen: set[tuple[Hashable, int]] = set()
        front = edges[row, _START]
        while front:
            seen |= front
            front = set().union(*(edges[point] for point in front)) - seen
        reached.append({other for other in range(rows) if (other, _START) in seen})
    later = [{b for b in found if a not in reached[b]} for a, found in enumerate(reached)]
    # `Labelled.settled` restores the pairs that follow from others.
    return tuple(
        (a, b) for a, found in enumerate(later) for b in sorted(found.difference(*(later[c] for c in found)))
    )
