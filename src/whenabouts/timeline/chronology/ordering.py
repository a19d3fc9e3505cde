"""Putting rows in time order: their dates bind, and within that the weightier preferences win."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

#: The moments from which, and before which, a row starts.
Bounds = tuple[float, float]

_REACH, _PASSES = 80, 4


def order_rows(bounds: Sequence[Bounds], preferences: Iterable[tuple[int, int, float]]) -> list[int]:
    """A linear order of rows that are numbered in a first, rough order.

    A preference (a, b, weight) is for a before b, or with a negative weight for the reverse. The best order
    is a minimum feedback arc set, which is hard; moving one row at a time to its best place comes close.
    """
    weights: list[defaultdict[int, float]] = [defaultdict(float) for _ in bounds]
    for a, b, weight in preferences:
        weights[a][b] += weight
        weights[b][a] -= weight
    moments, moment = [], -math.inf
    for low, high in bounds:
        moment = max(low, min(moment, math.nextafter(high, -math.inf)))
        moments.append(moment)
    order = sorted(range(len(bounds)), key=moments.__getitem__)
    for _ in range(_PASSES):
        before, place = list(order), 0
        for _ in range(2 * len(order)):
            # A row that moves on leaves another in its place.
            place += place < len(order) and _sift(order, place, bounds, weights[order[place]]) <= place
        if order == before:
            break
    return order


def _sift(order: list[int], place: int, bounds: Sequence[Bounds], weights: dict[int, float]) -> int:
    """Move one row to its best place that the dates allow, and return that place."""
    low, high = bounds[order[place]]
    best, most = place, 1e-9
    gain = 0.0
    for at, other in enumerate(order[place + 1 : place + _REACH], place + 1):
        if high <= bounds[other][0]:
            break
        if other in weights and (gain := gain - weights[other]) > most:
            best, most = at, gain
    gain = 0.0
    for steps, other in enumerate(reversed(order[max(0, place - _REACH + 1) : place]), 1):
        if bounds[other][1] <= low:
            break
        if other in weights and (gain := gain + weights[other]) > most:
            best, most = place - steps, gain
    if best != place:
        order.insert(best, order.pop(place))
    return best
