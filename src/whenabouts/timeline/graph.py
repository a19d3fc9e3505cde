"""A graph of start points that refuses any link that would make it impossible."""

import math
from collections.abc import Iterator, Sequence

# Places are integers this far apart, so that a node can be moved between two others many times over.
_GAP = 1 << 256


class StartGraph:
    """Nodes 0 to n-1, each starting within a window [low, high), joined by "before" and "equal" links.

    Nodes that start together form a group, which its root stands for. Two things keep a link cheap to
    check. Windows are narrowed along the links, so a clash with any date is one comparison. And `place`
    is kept in topological order, so only a link against it needs a search, and only between its ends.
    """

    def __init__(self, windows: Sequence[tuple[float, float]]) -> None:
        self.low = [low for low, _ in windows]
        self.high = [high for _, high in windows]
        self.later: list[set[int]] = [set() for _ in windows]
        self.earlier: list[set[int]] = [set() for _ in windows]
        self.members = [[node] for node in range(len(windows))]
        self.root = list(range(len(windows)))
        self._place = [node * _GAP for node in range(len(windows))]

    def add_node(self) -> int:
        """Add a node with an open window, and return it."""
        node = len(self.root)
        self.low.append(-math.inf)
        self.high.append(math.inf)
        self.later.append(set())
        self.earlier.append(set())
        self.members.append([node])
        self.root.append(node)
        self._place.append(node * _GAP)
        return node

    def roots(self) -> list[int]:
        """One node of each group, in an order in which every link points forward."""
        return sorted(set(self.root), key=self._place.__getitem__)

    def add_before(self, first: int, second: int) -> bool:
        """Make `first` start before `second` if that is possible, and say whether it was."""
        first, second = self.root[first], self.root[second]
        if first == second or self.low[first] >= self.high[second]:
            return False
        if self._place[first] >= self._place[second] and self._swap(first, second) is None:
            return False
        self.later[first].add(second)
        self.earlier[second].add(first)
        self._raise_low([second], self.low[first])
        self._lower_high([first], self.high[second])
        return True

    def add_equal(self, a: int, b: int) -> bool:
        """Make `a` and `b` start together if that is possible, and say whether it was."""
        a, b = sorted((self.root[a], self.root[b]), key=self._place.__getitem__)
        if a == b:
            return True
        low, high = max(self.low[a], self.low[b]), min(self.high[a], self.high[b])
        unmoved = self._swap(b, a) if low < high else None
        if unmoved is None:
            return False
        self._raise_low([a, b], low)
        self._lower_high([a, b], high)
        gone, kept = sorted((a, b), key=self._size)
        self._place[kept] = self._place[unmoved]
        for outward, inward in ((self.later, self.earlier), (self.earlier, self.later)):
            for neighbour in outward[gone]:
                inward[neighbour].remove(gone)
                inward[neighbour].add(kept)
            outward[kept] |= outward[gone]
            outward[gone] = set()
        for node in self.members[gone]:
            self.root[node] = kept
        self.members[kept] += self.members[gone]
        self.members[gone] = []
        return True

    def _size(self, root: int) -> int:
        return len(self.members[root]) + len(self.later[root]) + len(self.earlier[root])

    def _raise_low(self, pending: list[int], low: float) -> None:
        while pending:
            node = pending.pop()
            if self.low[node] < low:
                self.low[node] = low
                pending += self.later[node]

    def _lower_high(self, pending: list[int], high: float) -> None:
        while pending:
            node = pending.pop()
            if self.high[node] > high:
                self.high[node] = high
                pending += self.earlier[node]

    def _swap(self, first: int, second: int) -> int | None:
        """Place `first` ahead of `second`, and return the one that stayed; None if `second` leads to it.

        Either what follows `second` moves up, or what precedes `first` moves down. Searching both by turns
        and moving whichever is found first costs only the smaller.
        """
        ahead, behind = {second}, {first}
        forward = self._explore(second, first, ahead, behind, 1)
        backward = self._explore(first, second, behind, ahead, -1)
        while True:
            for search, found, pivot, sign in ((forward, ahead, first, 1), (backward, behind, second, -1)):
                met = next(search, None)
                if met:
                    return None
                if met is None:
                    self._move(found, pivot, sign)
                    return pivot

    def _explore(self, start: int, pivot: int, found: set[int], other: set[int], sign: int) -> Iterator[bool]:
        """Fill `found` breadth first, up to the pivot's place; yield at each step whether it met `other`."""
        links = self.later if sign > 0 else self.earlier
        place, limit = self._place, sign * self._place[pivot]
        queue = [start]
        for node in queue:
            if not other.isdisjoint(links[node]):
                yield True
            fresh = [near for near in links[node] if near not in found and sign * place[near] <= limit]
            found.update(fresh)
            queue += fresh
            if fresh:
                yield False

    def _move(self, nodes: set[int], pivot: int, sign: int) -> None:
        """Spread `nodes` out between the pivot and the nearest node that must stay beyond them."""
        links, place = self.later if sign > 0 else self.earlier, self._place
        beyond = [near for node in nodes for near in links[node] if near not in nodes]
        while True:
            room = min((sign * (place[near] - place[pivot]) for near in beyond), default=_GAP)
            if step := room // (len(nodes) + 1):
                break
            for index, root in enumerate(self.roots()):
                place[root] = index * _GAP
        for index, node in enumerate(sorted(nodes, key=lambda node: sign * place[node]), 1):
            place[node] = place[pivot] + sign * index * step
