"""One order for the rows of many documents: dates bind, and each document's own order fills in the rest."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_low

from whenabouts.results.chronology import CitedRow
from whenabouts.timeline.chronology.ordering import Bounds, order_rows
from whenabouts.timex.prefixes import extent

# A row prefers to come before this many of those that follow it in a document.
_FOLLOWING = 4
_OFFSET = 5.0


def in_time_order(rows: Sequence[CitedRow], stories: Sequence[tuple[float, Sequence[int]]]) -> list[CitedRow]:
    """A story is a document: the moment of its writing (infinite if unknown), and its rows in its order."""
    bounds = [_bounds(row.date) for row in rows]
    moments = _moments(bounds, stories)
    for written, story in stories:
        # A plan made on 17 February, for that month, is not for the 16th.
        for row in story:
            if (
                rows[row].factuality == "planned"
                and rows[row].date
                and moments[row] < written < bounds[row][1]
            ):
                moments[row] = written
    places = _places(sorted(stories, key=lambda story: story[0]))
    rough = sorted(range(len(rows)), key=lambda row: (moments[row], places[row]))
    numbers = {row: at for at, row in enumerate(rough)}
    preferences = ((numbers[a], numbers[b], weight) for a, b, weight in _preferences(rows, stories))
    return [rows[rough[at]] for at in order_rows([bounds[row] for row in rough], preferences)]


def _bounds(date: str | None) -> Bounds:
    return (extent(date).start, extent(date).end) if date else (-math.inf, math.inf)


def _clamped(moment: float, bounds: Bounds) -> float:
    return max(bounds[0], min(moment, bounds[1] - 1))


def _moments(bounds: Sequence[Bounds], stories: Sequence[tuple[float, Sequence[int]]]) -> list[float]:
    """About when each row starts: as the dated row before it in its documents does, within its own date."""
    known = {row: low for row, (low, _) in enumerate(bounds) if math.isfinite(low)}
    for _ in range(2):  # The second round reaches undated documents, through the rows that they share.
        guesses = defaultdict(list)
        for _, story in stories:
            moment = next((known[row] for row in story if row in known), None)
            if moment is None:
                continue
            for row in story:
                moment = (
                    _clamped(moment, bounds[row]) if math.isfinite(bounds[row][0]) else known.get(row, moment)
                )
                guesses[row].append(moment)
        known = {row: median_low(own) for row, own in guesses.items()}
    for written, story in stories:
        for row in story:
            known.setdefault(row, written)
    return [known[row] for row in range(len(bounds))]


def _places(stories: Sequence[tuple[float, Sequence[int]]]) -> dict[int, tuple[float, ...]]:
    """Keys that keep a document's rows together, next to those that it shares with an earlier document."""
    places: dict[int, tuple[float, ...]] = {}
    for number, (_, story) in enumerate(stories):
        shared = next((places[row] for row in story if row in places), None)
        anchor = shared and (shared[0], shared[1] - 0.5)
        for at, row in enumerate(story):
            if row in places:
                anchor = places[row][:2]
            else:
                places[row] = (*(anchor or (number, at)), number, at)
    return places


def _preferences(
    rows: Sequence[CitedRow], stories: Sequence[tuple[float, Sequence[int]]]
) -> Iterator[tuple[int, int, float]]:
    for _, story in stories:
        for at, row in enumerate(story):
            yield from ((row, later, 1.0) for later in story[at + 1 : at + 1 + _FOLLOWING])
    numbers = {row.id: at for at, row in enumerate(rows)}
    for at, own in enumerate(rows):
        if own.offset:
            yield numbers[own.offset.origin], at, -_OFFSET if own.offset.value[0] == "-" else _OFFSET
