"""From a labelled chronology to what each head of the document model must say."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose

import numpy as np

from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.scales import FACTUALITIES
from whenabouts.text.roots import root
from whenabouts.text.words import overlaps
from whenabouts.timeline.chronology.candidates import NOTHING, date_of
from whenabouts.timeline.chronology.features import Pairs
from whenabouts.timeline.chronology.nodes import Nodes
from whenabouts.timeline.chronology.scores import Graph
from whenabouts.timex.prefixes import PRECISIONS, coarsened, shifted, signed_seconds

# The weights of a mention that does not lead its row, and of what the labels only make likely.
_FURTHER, _PRESUMED = 0.4, 0.1
# An allegation shown as a fact does more harm than the reverse, and few are labelled.
_CLAIMED = 3
#: Verbs that name one event together with their noun: "underwent surgery", "the crash occurred".
_LIGHT_VERBS = frozenset(
    map(root, (
        "undergo", "perform", "occur", "happen", "begin", "start", "make", "give", "receive", "develop",
        "take", "conduct", "hold", "suffer", "sustain", "experience", "carry", "do", "commit", "administer",
    ))
)  # fmt: skip
_LIGHT_REACH = 40


@dataclass(frozen=True)
class Choices:
    """Items that each choose one of some logits, of which several may be right."""

    #: [items, most]: indices of the logits, padded with -1.
    offered: np.ndarray
    right: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, items: Sequence[tuple[int, Sequence[bool], float]]) -> "Choices":
        """An item has the index of its first logit, whether each is right, and its weight."""
        items = [item for item in items if any(item[1])]
        shape = len(items), max((len(right) for _, right, _ in items), default=1)
        offered, right = np.full(shape, -1), np.zeros(shape, dtype=bool)
        for row, (first, flags, _) in enumerate(items):
            offered[row, : len(flags)], right[row, : len(flags)] = first + np.arange(len(flags)), flags
        return cls(offered, right, np.array([weight for *_, weight in items], dtype=np.float32))


@dataclass(frozen=True)
class Flags:
    """Items that each say yes or no."""

    right: np.ndarray
    weights: np.ndarray


class Example:
    """A document's graph, and its labels as targets. An event that the detector missed teaches nothing."""

    def __init__(self, labels: Labelled, graph: Graph, words: np.ndarray, weight: float = 1.0) -> None:
        self.labels, self.graph, self.words, self.weight = labels, graph, words, weight
        spans = graph.nodes.spans[: graph.nodes.events]
        #: For each labelled row, its events, from the one that leads it.
        self._events = _events_of(labels, graph.nodes)
        self._row = np.full(len(spans), -1)
        self._weights = np.zeros(len(spans))
        for index, events in enumerate(self._events):
            self._row[events], self._weights[events], self._weights[events[:1]] = index, _FURTHER, 1
        # The last is for the events that are in no row.
        is_key = np.array([*(row.key for row in labels.rows), False])[self._row]
        counted = np.full(len(spans), float("key" in labels.covers))
        self.key, self.leading = Flags(is_key, counted), Flags(is_key & (self._weights == 1), counted)
        self.factuality = self._factuality()
        self.coreference, self.order = self._pairs(is_key)
        self._own_offsets: dict[int, int] = {}
        self._origins: dict[int, list[int]] = {}
        self._find_offsets()
        self.dates, self.origins = self._dates(), self._origin_choices()
        self.title_pairs, self.title_words, self.actor_opens, self.actor_closes = self._titles()

    def __len__(self) -> int:
        return len(self.words)

    def _labelled(self, aspect: str) -> list[tuple[int, int]]:
        """Each event that is in a row, with that row, if the labels cover this."""
        pairs = enumerate(self._row.tolist())
        return [(event, row) for event, row in pairs if row >= 0] if aspect in self.labels.covers else []

    def _factuality(self) -> Choices:
        said = {
            event: (self.labels.rows[row].factuality, self._weights[event])
            for event, row in self._labelled("factuality")
        }
        for event, item in enumerate(self.graph.nodes.doc.events if said else ()):
            if item.status.label == "finished":
                said.setdefault(event, ("happened", _PRESUMED))
        return Choices.of(
            [
                (
                    event * len(FACTUALITIES),
                    [each == label for each in FACTUALITIES],
                    weight * (_CLAIMED if label == "claimed" else 1),
                )
                for event, (label, weight) in said.items()
            ]
        )

    def _pairs(self, is_key: np.ndarray) -> tuple[Flags, Flags]:
        pairs, covers = self.graph.events, self.labels.covers
        earlier, later = self._row[pairs.right], self._row[pairs.left]
        if "key" in covers:
            known = np.where(is_key[pairs.left] | is_key[pairs.right], 1, _PRESUMED)
        else:
            known = (earlier >= 0) & (later >= 0)
        is_same = (earlier == later) & (earlier >= 0)
        first = np.zeros((len(self.labels.rows) + 1,) * 2, dtype=bool)
        for pair in self.labels.settled:
            first[pair] = True
        is_settled = first[earlier, later] | first[later, earlier]
        return (
            Flags(is_same, np.maximum(known, is_same) * ("coreference" in covers)),
            Flags(
                first[earlier, later],
                is_settled * self._weights[pairs.left] * self._weights[pairs.right] * ("order" in covers),
            ),
        )

    def _find_offsets(self) -> None:
        """Which time gives each row's offset, and which rows each such time may count from."""
        nodes, rows = self.graph.nodes, self.labels.rows
        times = [node for node in range(nodes.events, len(nodes.items)) if nodes.offset(node)]
        for index, row in enumerate(rows):
            near = sorted(
                (apart, time)
                for time in times
                for event in self._events[index]
                if 0 <= (apart := nodes.sentence[event] - nodes.sentence[time]) <= 3
            )
            for apart, time in near:
                value = str(nodes.offset(time))
                if row.offset and _are_alike(row.offset.value, value):
                    self._own_offsets[index] = time
                    self._origins[time] = [row.offset.origin]
                    break
                if row.date and not apart and not row.offset:
                    fitting = [
                        at
                        for at, other in enumerate(rows)
                        if at != index and other.date and shifted(other.date, value) == row.date
                    ]
                    if fitting:
                        self._origins.setdefault(time, fitting)

    def _origin_choices(self) -> Choices:
        pairs, items = self.graph.origins, []
        for time, rows in self._origins.items():
            own = pairs.of(time)
            items.append(
                (own.start, [event >= 0 and self._row[event] in rows for event in pairs.right[own]], 1.0)
            )
        return Choices.of(items)

    def _dates(self) -> Choices:
        pairs, items = self.graph.dates, []
        for event, index in self._labelled("date"):
            if not self.labels.rows[index].date_known:
                continue
            own = pairs.of(event)
            right = self._right_pointers(event, index, pairs.right[own].tolist())
            items.append((own.start * len(PRECISIONS), right, self._weights[event]))
        return Choices.of(items)

    def _right_pointers(self, event: int, index: int, sources: list[int]) -> list[bool]:
        """The labels give a date and not its source, so every pointer that yields it is right."""
        nodes, row = self.graph.nodes, self.labels.rows[index]
        pointers = [(source, precision) for source in sources for precision in PRECISIONS]
        offset = self._own_offsets.get(index)
        if not row.date:
            return [source == (offset if offset in sources else NOTHING) for source, _ in pointers]
        yielded = [self._yield(event, source, precision, row) for source, precision in pointers]
        finest = max(yielded, key=len)
        right = [bool(finest) and date == finest for date in yielded]
        own = [
            flag
            and source >= 0
            and (
                source == offset
                or (row.basis == "stated" and nodes.sentence[source] == nodes.sentence[event])
            )
            for flag, (source, _) in zip(right, pointers, strict=True)
        ]
        return own if any(own) else right

    def _yield(self, event: int, source: int, precision: str, row: GoldRow) -> str:
        """What a pointer gives, if that is the row's date or a coarser one."""
        dates = [date_of(self.graph.nodes, event, source)]
        for origin in self._origins.get(source, ()):
            if start := self.labels.rows[origin].date:
                dates.append(shifted(start, str(self.graph.nodes.offset(source))))
        cut = (coarsened(date, precision) for date in dates if date)
        return max((date for date in cut if (row.date or "").startswith(date)), key=len, default="")

    def _titles(self) -> tuple[Pairs, np.ndarray, Choices, Choices]:
        titles, rows = self.graph.titles, self.labels.rows
        quoted = {
            event: rows[row]
            for event, row in self._labelled("title")
            if self._weights[event] == 1 and overlaps(self.graph.nodes.spans[event], rows[row].title)
        }
        pairs = titles.pairs(list(quoted))
        inside, opens, closes = [], [], []
        for event, row in quoted.items():
            own = pairs.of(event)
            words = pairs.right[own].tolist()
            inside += [overlaps(titles.spans[word], row.title) for word in words]
            actor = (
                [w for w in words if overlaps(titles.spans[w], [row.actor])]
                if row.actor
                else [titles.triggers[event]]
            )
            opens.append((own.start, [word in actor[:1] for word in words], 1.0))
            closes.append((own.start, [word in actor[-1:] for word in words], 1.0))
        return pairs, np.array(inside, dtype=bool), Choices.of(opens), Choices.of(closes)


def _events_of(labels: Labelled, nodes: Nodes) -> list[list[int]]:
    """Each row's mentions, as detected events. A light verb joins its noun, and where the detector missed a
    title's own word, the nearest event in that title stands in: "developed" in "developed a rash".
    """
    spans = dict(enumerate(nodes.spans[: nodes.events]))
    found = [
        list(
            dict.fromkeys(
                e for mention in row.mentions for e, span in spans.items() if overlaps(span, [mention])
            )
        )
        for row in labels.rows
    ]
    free = spans.keys() - {event for events in found for event in events}
    for row, events in zip(labels.rows, found, strict=True):
        own = row.mentions[0]
        near = sorted(
            (abs(spans[event][0] - own[0]), event) for event in free if overlaps(spans[event], row.title)
        )
        if near and not (events and overlaps(spans[events[0]], [own])):
            events.insert(0, near[0][1])
        elif not labels.text[own[0] : own[1]].lower().endswith("ed"):
            events += [e for apart, e in near[:1] if apart <= _LIGHT_REACH and nodes.stems[e] in _LIGHT_VERBS]
        free -= set(events)
    return found


def _are_alike(a: str, b: str) -> bool:
    first, second = signed_seconds(a), signed_seconds(b)
    return first is not None and second is not None and isclose(first, second, rel_tol=0.26)
