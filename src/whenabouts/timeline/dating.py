"""The earliest and latest start of each event."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from whenabouts.results.doc import Relation, When
from whenabouts.timeline.stated import OPEN, Bound, Stated, Window
from whenabouts.timex.values import DAY, interval, iso

#: Only a relation at least this probable carries a bound to another event: a wrong date is worse than none.
CARRYING_PROBABILITY = 0.9

# Finer than any stated time, and coarser than a float's rounding.
_INSTANT = 0.0005


def date_events(
    stated: Sequence[Stated],
    moments: Sequence[float],
    kept: Iterable[Relation],
    index: Mapping[str, int],
    zone: int | None,
) -> list[When]:
    """The `when` of each event.

    `moments` are those of the placement. A status gives its bound only if the event's moment obeys it, so
    every bound holds of that moment: no window is empty, and none contradicts the ranks.
    """
    later: list[list[int]] = [[] for _ in stated]
    earlier: list[list[int]] = [[] for _ in stated]
    for relation in kept:
        if relation.probability >= CARRYING_PROBABILITY:
            source, target = index[relation.source], index[relation.target]
            ways = [(source, target)] * (relation.label != "after")
            for first, second in ways + [(target, source)] * (relation.label != "before"):
                later[first].append(second)
                earlier[second].append(first)
    own = [each.window & _by_status(each, at) for each, at in zip(stated, moments, strict=True)]
    ids = list(index)
    lows = _carry([window.low for window in own], later, ids, tightest=-1)
    highs = _carry([window.high for window in own], earlier, ids, tightest=1)
    return [_written(low, high, zone) for low, high in zip(lows, highs, strict=True)]


def bounds(when: When) -> tuple[float, float]:
    """`when` as moments on its own wall clock: from the first, and before the second."""
    low, high = (bound and interval(bound) for bound in (when.earliest, when.latest))
    return low.start if low else -math.inf, high.end if high else math.inf


def _by_status(stated: Stated, moment: float) -> Window:
    if (reference := stated.written) is None:
        return OPEN
    because = (*stated.side_because, *reference.low.because)
    if stated.side == "future" and moment >= reference.low.moment:
        return Window(low=replace(reference.low, because=because))
    if stated.side in ("finished", "ongoing") and moment < reference.high.moment:
        return Window(high=replace(reference.high, because=because))
    return OPEN


def _carry(
    own: Sequence[Bound], links: Sequence[list[int]], ids: Sequence[str], tightest: int
) -> list[Bound]:
    """Give each event the tightest bound that reaches it. Spreading the tightest first visits each once."""
    found: dict[int, Bound] = {}
    bounded = [node for node, bound in enumerate(own) if math.isfinite(bound.moment)]
    bounded.sort(key=lambda node: tightest * own[node].moment)
    for _, tied in itertools.groupby(bounded, key=lambda node: own[node].moment):
        sources = [node for node in tied if node not in found]
        found.update((node, own[node]) for node in sources)
        queue = [(node, replace(own[node], because=(*own[node].because, ids[node]))) for node in sources]
        for node, bound in queue:
            for near in links[node]:
                if near not in found:
                    found[near] = bound
                    queue.append((near, bound))
    return [found.get(node, bound) for node, bound in enumerate(own)]


def _written(low: Bound, high: Bound, zone: int | None) -> When:
    """Write both ends in one zone and to one precision, so that they also compare as strings."""
    first, last = low.moment, high.moment - _INSTANT
    clocks = [bound for bound in (low, high) if bound.clock]
    offsets = {bound.offset for bound in (low, high) if math.isfinite(bound.moment)}
    offset = offsets.pop() if len(offsets) == 1 else zone if offsets else None
    if offset is not None and zone is not None:
        first, last = first + offset - zone, last + offset - zone
    if not any(bound.offset is not None for bound in clocks):
        offset = None
    seconds = any(bound.moment % 60 for bound in clocks)
    earliest = latest = None
    if math.isfinite(first):
        earliest = iso(first, clock=low.clock, offset=offset, seconds=seconds)
    if math.isfinite(last):
        # A bare day would sort ahead of a clock time on that day.
        clock = high.clock or (low.clock and first // DAY == last // DAY)
        latest = iso(last if seconds else last // 60 * 60, clock=clock, offset=offset, seconds=seconds)
    return When(earliest, latest, tuple(dict.fromkeys(low.because + high.because)))
