"""From the date head's pointers to each row's date: through offsets, over its mentions, and by its worth."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from whenabouts.encoder.heads import sigmoid, softmax
from whenabouts.results.doc import When
from whenabouts.results.rows import Conflict
from whenabouts.timeline.chronology.candidates import BLOCK, NOTHING, WRITTEN, date_of
from whenabouts.timeline.chronology.scores import Graph, Scores
from whenabouts.timeline.chronology.settings import Settings
from whenabouts.timex.prefixes import PRECISIONS, coarsened, compatible, extent, prefix_at, shifted
from whenabouts.timex.values import DAY, interval

_Key = TypeVar("_Key")

_NEGLIGIBLE = 0.004
# What a date is worth where the truth is only known more coarsely, and where it is known more finely.
_TOO_FINE, _TOO_COARSE = 0.85, 0.3
# The probability from which a mention's own time makes a conflict, and an offset is reported.
_CONFLICT, _OFFSET = 0.6, 0.35
# And that from which an offset is counted from an event at all.
_ORIGIN = 0.1
_LONGEST_CHAIN = 60


class Pointer(NamedTuple):
    """One way to date a mention: a time's node or one of the specials, cut to a precision."""

    event: int
    source: int
    precision: str
    probability: float


@dataclass(frozen=True)
class Dated:
    date: str | None = None
    end: str | None = None
    basis: str | None = None
    because: tuple[str, ...] = ()
    confidence: float = 0.0
    #: The index of another row, and a signed duration.
    offset: tuple[int, str] | None = None
    conflicts: tuple[Conflict, ...] = ()
    #: What the date's source says beyond the date, such as "that evening". It only helps to order the row.
    within: When = field(default_factory=When)


class Pointers:
    """What each mention points at, before it is known which mentions are one event."""

    def __init__(self, graph: Graph, scores: Scores) -> None:
        self.graph, self._origins = graph, scores.origins
        self.of: list[list[Pointer]] = []
        precisions = list(PRECISIONS)
        for event in range(graph.nodes.events):
            own = graph.dates.of(event)
            chances, sources = softmax(scores.dates[own].ravel()), graph.dates.right[own].tolist()
            likely = np.flatnonzero(chances > _NEGLIGIBLE)
            places = zip(likely.tolist(), chances[likely].tolist(), strict=True)
            self.of.append(
                [Pointer(event, sources[at // 4], precisions[at % 4], chance) for at, chance in places]
            )
        self._dates = [_summed((self.date(each), each.probability) for each in own) for own in self.of]

    def date(self, pointer: Pointer) -> str | None:
        date = date_of(self.graph.nodes, pointer.event, pointer.source)
        return date and coarsened(date, pointer.precision)

    def clash(self, a: int, b: int) -> float:
        """The probability that two mentions have dates that cannot both hold."""
        pairs = ((one, other) for one in self._dates[a].items() for other in self._dates[b].items())
        return sum(p * q for (one, p), (other, q) in pairs if one and other and not compatible(one, other))

    def origins(self, time: int) -> Iterable[tuple[int, float]]:
        """The events that an offset may count from, with their probabilities."""
        own = self.graph.origins.of(time)
        return zip(self.graph.origins.right[own].tolist(), softmax(self._origins[own]).tolist(), strict=True)


class Dater:
    """Dates rows, each a list of mentions. `weights` says how far each mention speaks for its row."""

    def __init__(
        self, pointers: Pointers, rows: Sequence[Sequence[int]], weights: np.ndarray, settings: Settings
    ) -> None:
        self._pointers, self._nodes = pointers, pointers.graph.nodes
        self._rows, self._weights, self._settings = rows, weights, settings
        self._row_of = {event: index for index, row in enumerate(rows) for event in row}
        self._dated: dict[int, Dated] = {}
        self._under_way: set[int] = set()

    def __getitem__(self, row: int) -> Dated:
        if row in self._under_way or len(self._under_way) > _LONGEST_CHAIN:
            return self._date(row, follows_offsets=False)
        if row not in self._dated:
            self._under_way.add(row)
            self._dated[row] = self._date(row)
            self._under_way.remove(row)
        return self._dated[row]

    def _date(self, row: int, follows_offsets: bool = True) -> Dated:
        mentions = self._rows[row]
        pointers = [pointer for event in mentions for pointer in self._pointers.of[event]]
        # A mention that gives no date says little against one that does.
        weights = [
            self._weights[each.event]
            * each.probability
            * (0.5 if each.source == NOTHING and len(mentions) > 1 else 1)
            for each in pointers
        ]
        total = sum(weights)
        offsets = {each.source for each in pointers if each.source >= 0 and self._nodes.offset(each.source)}
        origins = {time: self._origin(time, row) if follows_offsets else None for time in offsets}
        readings = [
            (*self._reading(each, origins.get(each.source)), weight / total, each)
            for each, weight in zip(pointers, weights, strict=True)
        ]
        chances = _summed(
            item
            for date, sure, weight, _ in readings
            for item in ((date, weight * sure), ("?", weight * (1 - sure)))
        )
        unknown = chances.pop("?")
        by_source = _summed((each.source, weight) for *_, weight, each in readings)
        offset = None
        if (
            (time := max(offsets, key=by_source.__getitem__, default=None))
            and by_source[time] >= _OFFSET
            and (origin := origins[time])
        ):
            offset = origin[0], str(self._nodes.offset(time))

        date = max(filter(None, chances), key=lambda date: self._worth(date, chances, unknown), default=None)
        if date is None or self._worth(date, chances, unknown) <= 0:
            return Dated(offset=offset)
        support = _summed(
            ((each.event, each.source), weight) for found, _, weight, each in readings if found == date
        )
        event, source = max(support, key=support.__getitem__)
        right = min(
            max(sum(chance for other, chance in chances.items() if other and date.startswith(other)), 1e-4),
            1 - 1e-4,
        )
        odds = (
            self._settings.confidence_slope * math.log(right / (1 - right)) + self._settings.confidence_bias
        )
        return Dated(
            date,
            self._end(mentions, date),
            *self._evidence(event, source, origins.get(source)),
            float(sigmoid(odds)),
            offset,
            self._conflicts(pointers, date),
            self._within(source, event),
        )

    def _origin(self, time: int, row: int) -> tuple[int, float] | None:
        """The other row that an offset counts from, and the probability of that."""
        chances = _summed((self._row_of.get(event), chance) for event, chance in self._pointers.origins(time))
        chances.pop(row, None)
        best = max(chances, key=chances.__getitem__)
        if best is None or chances[best] < _ORIGIN:
            return None
        return best, chances[best] / sum(chances.values())

    def _computed(self, time: int, origin: tuple[int, float] | None) -> str | None:
        """The grammar's own value stands where the origin is in doubt."""
        if not origin or (self._nodes.dates[time] and origin[1] < 0.5) or not (start := self[origin[0]].date):
            return None
        return shifted(start, str(self._nodes.offset(time)))

    def _reading(self, pointer: Pointer, origin: tuple[int, float] | None) -> tuple[str | None, float]:
        """The date that a pointer gives, and the probability that what it was computed from is right."""
        date = self._computed(pointer.source, origin)
        if not date or not origin:
            return self._pointers.date(pointer), 1.0
        is_confirmed = date == self._nodes.dates[pointer.source]
        return coarsened(date, pointer.precision), 1.0 if is_confirmed else math.sqrt(
            origin[1] * self[origin[0]].confidence
        )

    def _worth(self, date: str, chances: Mapping[str | None, float], unknown: float) -> float:
        """The expected gain of giving `date`, over giving none."""
        worth = -unknown * self._settings.wrong_date
        for other, chance in chances.items():
            if other is None:
                worth -= chance * self._settings.invented_date
            elif not compatible(date, other):
                worth -= chance * self._settings.wrong_date
            else:
                worth += chance * (
                    1 if other == date else _TOO_FINE if len(date) > len(other) else _TOO_COARSE
                )
        return worth

    def _evidence(
        self, event: int, source: int, origin: tuple[int, float] | None
    ) -> tuple[str, tuple[str, ...]]:
        nodes = self._nodes
        if source in (WRITTEN, BLOCK):
            return "context", ("date" if source == WRITTEN else nodes.doc.blocks[nodes.block[event]].id,)
        time = nodes.time(source)
        if origin and self._computed(source, origin):
            return "computed", (time.id, nodes.items[self._rows[origin[0]][0]].id)
        basis = (
            "computed"
            if time.offset
            else "stated"
            if nodes.sentence[source] == nodes.sentence[event]
            else "context"
        )
        return basis, (time.id, *filter(None, [time.reference]))

    def _within(self, source: int, event: int) -> When:
        is_own = source >= 0 and self._nodes.sentence[source] == self._nodes.sentence[event]
        span = interval(self._nodes.time(source).value) if is_own else None
        if not span or span.clock or span.end - span.start >= DAY:
            return When()
        return When(prefix_at(span.start, "minute"), prefix_at(span.end - 1, "minute"))

    def _end(self, mentions: Sequence[int], date: str) -> str | None:
        nodes = self._nodes
        for event in mentions:
            tied = [nodes.time(nodes.index[time]) for time in nodes.doc.events[event].times]
            for time in nodes.cues.with_ranges(tied):
                end = nodes.dates[nodes.index[time.id]]
                if end and nodes.cues.names_an_end(time) and extent(end).start >= extent(date).end:
                    return end
        return None

    def _conflicts(self, pointers: Sequence[Pointer], date: str) -> tuple[Conflict, ...]:
        """The other dates that mentions have in their own sentences."""
        nodes, found = self._nodes, defaultdict(list)
        for (event, time), chance in _summed(
            ((each.event, each.source), each.probability) for each in pointers
        ).items():
            other = nodes.dates[time] if time >= 0 and nodes.sentence[time] == nodes.sentence[event] else None
            if other and chance >= _CONFLICT and not compatible(other, date) and not nodes.offset(time):
                found[other].append((nodes.items[event].id, nodes.items[time].id))
        return tuple(
            Conflict(
                date=other, events=tuple(e for e, _ in ids), because=tuple(dict.fromkeys(t for _, t in ids))
            )
            for other, ids in found.items()
        )


def _summed(items: Iterable[tuple[_Key, float]]) -> dict[_Key, float]:
    sums: dict[_Key, float] = {}
    for key, value in items:
        sums[key] = sums.get(key, 0.0) + value
    return sums
