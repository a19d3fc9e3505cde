"""The tuples of events that a rule is applied to: a join of the caller's pairs with themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whenabouts.errors import InputError
from whenabouts.logic.formula import Link

Rows = NDArray[np.intp]

# Every order of every two among 170 events stays below this. Far past it, memory runs out.
_MOST_TUPLES = 5_000_000


@dataclass(frozen=True)
class Groundings:
    """Where the arrays hold what a rule asks about each tuple."""

    #: [groundings, steps]: the row of each of the rule's events.
    events: Rows
    #: For each link, [groundings]: its row of `pairs`.
    links: Mapping[Link, Rows]

    def rows(self, events: tuple[int, ...]) -> Rows:
        """[groundings]: the rows to read for a predicate that is applied to these of the rule's events."""
        return self.events[:, events[0]] if len(events) == 1 else self.links[events]


def ground(links: Sequence[Link], pairs: Rows) -> Groundings:
    """Every way to give each of a rule's `links` a row of `pairs`, in the order of those rows.

    A rule with one link is applied to each row as it stands. With more, its events must be distinct.
    """
    if len(links) == 1:
        return Groundings(pairs, {links[0]: np.arange(len(pairs))})
    usable = np.flatnonzero(pairs[:, 0] != pairs[:, 1])
    # Events are renumbered from 0, so that two of them make one integer key however large their rows are.
    names, numbers = np.unique(pairs[usable], return_inverse=True)
    numbers = numbers.reshape(-1, 2)
    events = dict(zip(links[0], numbers.T, strict=True))
    chosen = {links[0]: usable}
    for link in links[1:]:
        known = [side for side in (0, 1) if link[side] in events]
        tuples, rows = _matches(
            _key([events[link[side]] for side in known], len(names)),
            _key([numbers[:, side] for side in known], len(names)),
        )
        added = {link[side]: numbers[rows, side] for side in (0, 1) if side not in known}
        distinct = np.ones(len(rows), bool)
        for new in added.values():
            for old in events.values():
                distinct &= new != old[tuples]
        tuples = tuples[distinct]
        events = {e: old[tuples] for e, old in events.items()} | {e: n[distinct] for e, n in added.items()}
        chosen = {other: old[tuples] for other, old in chosen.items()} | {link: usable[rows[distinct]]}
    return Groundings(names[np.stack([events[event] for event in sorted(events)], axis=1)], chosen)


def _key(columns: Sequence[Rows], base: int) -> Rows:
    return columns[0] if len(columns) == 1 else columns[0] * base + columns[1]


def _matches(left: Rows, right: Rows) -> tuple[Rows, Rows]:
    """Every (i, j) with left[i] == right[j], ordered by i and then by j."""
    order = np.argsort(right, kind="stable")
    starts, stops = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    counts = stops - starts
    total = int(counts.sum())
    if total > _MOST_TUPLES:
        raise InputError(
            f"The pairs join into {total:,} tuples of events, and the limit is {_MOST_TUPLES:,}. "
            "Pass fewer pairs at a time."
        )
    earlier = np.cumsum(counts) - counts
    places = np.arange(total) + np.repeat(starts - earlier, counts)
    return np.repeat(np.arange(len(left)), counts), order[places]
