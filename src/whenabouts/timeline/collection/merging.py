"""From many results to one chronology."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

from whenabouts.encoder.heads import one_thread
from whenabouts.results.chronology import Chronology, CitedRow
from whenabouts.results.doc import Doc, Event, Notice
from whenabouts.timeline.collection.clustering import cluster
from whenabouts.timeline.collection.combining import combine, follow_offsets, is_copy, renumbered, rerouted
from whenabouts.timeline.collection.copies import find_copies
from whenabouts.timeline.collection.features import Pairs, compare
from whenabouts.timeline.collection.model import PairModel, shipped_model
from whenabouts.timeline.collection.neighbours import neighbours
from whenabouts.timeline.collection.ordering import in_time_order
from whenabouts.timeline.collection.profiles import Profile, profiles
from whenabouts.timex.prefixes import compatible, extent, prefix_of

# A less likely pair is not kept: it changes no average by much.
_NEGLIGIBLE = 0.03
# Each source is listed with its date, so a warning for every message would only bury the others.
_OWN_DATE = "reference_date"

Link = tuple[int, int, float]


def merge(documents: Iterable[tuple[str, Doc]]) -> Chronology:
    """One chronology of named results. Their order changes nothing but the order of `sources`."""
    collection, model = Collection(documents), shipped_model()
    with one_thread():
        links = list(scored(collection.pairs(), model))
    return collection.chronology(collection.clusters(links, float(model.threshold)))


def scored(pairs: Iterable[Pairs], model: PairModel) -> Iterator[Link]:
    for left, right, features in pairs:
        probabilities = model(features)
        kept = probabilities >= _NEGLIGIBLE
        yield from zip(left[kept].tolist(), right[kept].tolist(), probabilities[kept].tolist(), strict=True)


class Collection:
    """The steps of merging, which training takes too. Rows are numbered through the whole collection."""

    def __init__(self, documents: Iterable[tuple[str, Doc]]) -> None:
        given = [(name, _slim(doc)) for name, doc in documents]
        # Sources are numbered by date and content, so no id and no tie depends on the inputs' order.
        order = sorted(range(len(given)), key=lambda at: _sorting(*given[at]))
        self._docs = [given[at][1] for at in order]
        own = {at: Chronology.of(given[at][1], given[at][0], source=f"s{n}") for n, at in enumerate(order, 1)}
        self.sources = tuple(own[at].sources[0] for at in range(len(given)))
        self.rows: list[CitedRow] = []
        self._source_of: list[int] = []
        self._stories: list[range] = []
        self._warnings: list[Notice] = []
        for number, each in enumerate(own.values()):
            names = {row.id: f"{number}:{row.id}" for row in each.rows}
            self._stories.append(range(len(self.rows), len(self.rows) + len(names)))
            self.rows += [replace(rerouted(row, names), id=names[row.id]) for row in each.rows]
            self._source_of += [number] * len(names)
            name = each.sources[0].name
            self._warnings += [
                replace(notice, message=f"{name}: {notice.message}")
                for notice in each.warnings
                if notice.kind != _OWN_DATE
            ]
        self._groups = self._join_copies()

    @cached_property
    def _profiles(self) -> list[Profile]:
        found: list[Profile] = []
        for number, (doc, story) in enumerate(zip(self._docs, self._stories, strict=True)):
            rows = {at: row for at in story if (row := self.rows[at]).mentions and not is_copy(row)}
            found += profiles(doc, number, rows) if len(self._docs) > 1 else ()
        return found

    @cached_property
    def _neighbours(self) -> list[tuple[int, int]]:
        return neighbours(self._profiles)

    def pairs(self) -> Iterator[Pairs]:
        """The pairs of rows that might be one event. Those within a document weigh on who joins a cluster."""
        selves = ((at, at) for at in range(len(self._profiles)))
        return (compare(self._profiles[a], self._profiles[b]) for a, b in (*self._neighbours, *selves))

    def clusters(self, links: Iterable[Link], threshold: float) -> list[list[int]]:
        profile_of = {row: at for at, profile in enumerate(self._profiles) for row in profile.rows.tolist()}
        return cluster(self._groups, links, profile_of, set(self._neighbours), threshold, self._may_join)

    def chronology(self, clusters: Sequence[Sequence[int]]) -> Chronology:
        merged = [combine([self.rows[at] for at in group]) for group in clusters]
        aliases = {
            self.rows[at].id: row.id for group, row in zip(clusters, merged, strict=True) for at in group
        }
        rows = {row.id: rerouted(row, aliases) for row in merged}
        # A date from one source also dates what another source counts from that event.
        redated = [
            row.id
            for group, row in zip(clusters, merged, strict=True)
            if row.date and any(self.rows[at].date != row.date for at in group)
        ]
        sizes = {row.id: len(group) for group, row in zip(clusters, merged, strict=True)}
        follow_offsets(rows, redated, lambda row: _follows(row, rows, sizes[row.id]))
        home = {at: number for number, group in enumerate(clusters) for at in group}
        stories = [
            (_moment(doc.date), list(dict.fromkeys(home[at] for at in story)))
            for doc, story in zip(self._docs, self._stories, strict=True)
        ]
        ordered = renumbered(in_time_order(list(rows.values()), stories))
        return Chronology(sources=self.sources, rows=ordered, warnings=tuple(self._warnings))

    def _join_copies(self) -> list[list[int]]:
        """Mark the mentions that are copies, and group their rows with those that they repeat."""
        parents = list(range(len(self.rows)))

        def top(row: int) -> int:
            while parents[row] != row:
                parents[row] = parents[parents[row]]
                row = parents[row]
            return row

        for at, mention, original in list(find_copies(self.rows, {each.id: each for each in self.sources})):
            row = self.rows[at]
            marked = (replace(each, is_copy=True) if each == mention else each for each in row.mentions)
            self.rows[at] = replace(row, mentions=tuple(marked))
            parents[top(at)] = top(original)
        groups = defaultdict(list)
        for at in range(len(self.rows)):
            groups[top(at)].append(at)
        return list(groups.values())

    def _may_join(self, left: Sequence[int], right: Sequence[int]) -> bool:
        """Only another source can join two rows of one, and never two that it sets apart in time."""
        by_source: dict[int, tuple[list[CitedRow], list[CitedRow]]] = defaultdict(lambda: ([], []))
        for side, group in enumerate((left, right)):
            for at in group:
                if not is_copy(self.rows[at]):
                    by_source[self._source_of[at]][side].append(self.rows[at])
        pairs = (pair for sides in by_source.values() for pair in product(*sides))
        return len(by_source) > 1 and not any(_are_apart(a, b) for a, b in pairs)


def _are_apart(a: CitedRow, b: CitedRow) -> bool:
    if any(one.offset and one.offset.origin == other.id for one, other in ((a, b), (b, a))):
        return True
    if "split" in (*a.corrected, *b.corrected):
        return True
    return bool(a.date and b.date and "context" not in (a.basis, b.basis) and not compatible(a.date, b.date))


def _follows(row: CitedRow, rows: dict[str, CitedRow], size: int) -> bool:
    """An undated row takes a date from its origin, and a computed one a finer date.

    Where sources disagree on the origin, a computed row keeps to its own source.
    """
    if not row.date or not row.offset:
        return True
    return size == 1 and row.basis == "computed" and not rows[row.offset.origin].conflicts


def _slim(doc: Doc) -> Doc:
    """What merging needs of a result, which is a small part of its memory."""
    events = (
        Event(
            id=e.id, start=e.start, end=e.end, text="", phrase="", sentence=0, probability=1, status=e.status,
            times=e.times,
        )
        for e in doc.events
    )  # fmt: skip
    return replace(doc, events=tuple(events), relations=(), anchors=(), answers=())


def _sorting(name: str, doc: Doc) -> tuple[bool, str, str, str]:
    return not doc.date, doc.date or "", doc.text, name


def _moment(written: str | None) -> float:
    date = written and prefix_of(written[:10])
    return extent(date).start if date else math.inf
