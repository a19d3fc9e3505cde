"""From many results to one chronology."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, product, repeat

from whenabouts.encoder.heads import one_thread
from whenabouts.results.chronology import Chronology, CitedRow
from whenabouts.results.doc import Doc, Event, Notice
from whenabouts.timeline.collection.clustering import cluster
from whenabouts.timeline.collection.combining import combine, follow_offsets, renumbered, rerouted
from whenabouts.timeline.collection.copies import find_copies
from whenabouts.timeline.collection.features import Pairs, compare
from whenabouts.timeline.collection.model import PairModel, shipped_model
from whenabouts.timeline.collection.neighbours import neighbours
from whenabouts.timeline.collection.ordering import in_time_order
from whenabouts.timeline.collection.profiles import Profile, Unit, profiles
from whenabouts.timeline.collection.splitting import part_of
from whenabouts.timex.prefixes import compatible, extent, prefix_of

# A less likely pair is not kept: it changes no average by much.
_NEGLIGIBLE = 0.03
# From this probability a mention goes where another of its row has gone. The row itself is evidence for it.
_FOLLOWS = 0.2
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
    """The steps of merging, which training takes too. Mentions are numbered through the whole collection.

    Mentions are merged, and not rows, since other documents often show that a row holds two events.
    """

    def __init__(self, documents: Iterable[tuple[str, Doc]]) -> None:
        given = [(name, _slim(doc)) for name, doc in documents]
        # Sources are numbered by date and content, so no id and no tie depends on the inputs' order.
        order = sorted(range(len(given)), key=lambda at: _sorting(*given[at]))
        self._docs = [given[at][1] for at in order]
        own = {at: Chronology.of(given[at][1], given[at][0], source=f"s{n}") for n, at in enumerate(order, 1)}
        self.sources = tuple(own[at].sources[0] for at in range(len(given)))
        self.units: list[Unit] = []
        #: Each document's rows in its order, and the numbers of its mentions.
        self._rows: list[list[CitedRow]] = []
        self._numbers: list[range] = []
        self._warnings: list[Notice] = []
        for doc, each in zip(self._docs, own.values(), strict=True):
            self._add(doc, each)
        self._copies = dict(find_copies(self.units, {each.id: each for each in self.sources}))

    def _add(self, doc: Doc, own: Chronology) -> None:
        source, first = own.sources[0], len(self.units)
        names = {row.id: f"{source.id}:{row.id}" for row in own.rows}
        phrases = {f"{source.id}:{event.id}": event.phrase for event in doc.events}
        self._rows.append([replace(rerouted(row, names), id=names[row.id]) for row in own.rows])
        for row in self._rows[-1]:
            titles = (row.title, *(phrases[name] for name in row.events[1:]))
            self.units += map(Unit, repeat(row), row.mentions, titles)
        self._numbers.append(range(first, len(self.units)))
        self._warnings += [
            replace(notice, message=f"{source.name}: {notice.message}")
            for notice in own.warnings
            if notice.kind != _OWN_DATE
        ]

    @cached_property
    def _profiles(self) -> list[Profile]:
        found: list[Profile] = []
        for source, (doc, numbers) in enumerate(zip(self._docs, self._numbers, strict=True)):
            units = {at: self.units[at] for at in numbers if at not in self._copies}
            found += profiles(doc, source, units) if len(self._docs) > 1 else ()
        return found

    @cached_property
    def _neighbours(self) -> list[tuple[int, int]]:
        return neighbours(self._profiles)

    def pairs(self) -> Iterator[Pairs]:
        """The mentions that might be one event. Pairs within a document weigh on who joins a cluster."""
        selves = ((at, at) for at in range(len(self._profiles)))
        return (compare(self._profiles[a], self._profiles[b]) for a, b in (*self._neighbours, *selves))

    def clusters(self, links: Sequence[Link], threshold: float) -> list[list[int]]:
        profile_of = {at: n for n, profile in enumerate(self._profiles) for at in profile.numbers.tolist()}
        alone = [[at] for at in sorted(profile_of)]
        found = cluster(alone, links, profile_of, set(self._neighbours), threshold, self._may_join)
        home = {at: group[0] for group in found if len(group) > 1 for at in group}
        home |= self._homes_of_the_rest(home, links)
        groups = defaultdict(list)
        for at in range(len(self.units)):
            groups[home[self._copies.get(at, at)]].append(at)
        return list(groups.values())

    def _homes_of_the_rest(self, home: Mapping[int, int], links: Sequence[Link]) -> dict[int, int]:
        """Mentions that no other document tells stay with their row, or with its likeliest merged mention."""
        best: dict[int, tuple[float, int]] = {}
        for left, right, probability in links:
            if self.units[left].row is self.units[right].row and probability >= _FOLLOWS:
                for at, other in ((left, right), (right, left)):
                    if other in home:
                        best[at] = max(best.get(at, (0, 0)), (probability, home[other]))
        rest: dict[str, int] = {}
        return {
            at: best[at][1] if at in best else rest.setdefault(unit.row.id, at)
            for at, unit in enumerate(self.units)
            if at not in home and at not in self._copies
        }

    def chronology(self, clusters: Sequence[Sequence[int]]) -> Chronology:
        parts = [self._parts(group) for group in clusters]
        parts += [[row] for rows in self._rows for row in rows if not row.mentions]
        merged = list(map(combine, parts))
        aliases = {part.id: row.id for own, row in zip(parts, merged, strict=True) for part in own}
        rows = {row.id: rerouted(row, aliases) for row in merged}
        # A date from one source also dates what another source counts from that event.
        sizes = {row.id: len(own) for own, row in zip(parts, merged, strict=True)}
        redated = [
            row.id
            for own, row in zip(parts, merged, strict=True)
            if row.date and any(part.date != row.date for part in own)
        ]
        follow_offsets(rows, redated, lambda row: _follows(row, rows, sizes[row.id]))
        places = {part.id: at for at, own in enumerate(parts) for part in own}
        stories = []
        for doc, told in zip(self._docs, self._rows, strict=True):
            names = (name for row in told for name in (row.id, *row.events) if name in places)
            stories.append((_moment(doc.date), list(dict.fromkeys(map(places.__getitem__, names)))))
        ordered = renumbered(in_time_order(list(rows.values()), stories))
        return Chronology(sources=self.sources, rows=ordered, warnings=tuple(self._warnings))

    def _parts(self, group: Sequence[int]) -> list[CitedRow]:
        """What a cluster holds of each row. A part without its row's first mention has its own one's id."""
        parts = []
        for _, run in groupby(group, lambda at: self.units[at].row.id):
            numbers = list(run)
            first, mentions = self.units[numbers[0]], tuple(self.units[at].mention for at in numbers)
            part = part_of(first.row, mentions, first.title)
            if not first.leads:
                part = replace(part, id=str(first.mention.id))
            if any(at in self._copies for at in numbers):
                marked = (replace(self.units[at].mention, is_copy=at in self._copies) for at in numbers)
                part = replace(part, mentions=tuple(marked))
            parts.append(part)
        return parts

    def _may_join(self, left: Sequence[int], right: Sequence[int]) -> bool:
        """Only another source can join two mentions of one, and never two that it sets apart in time."""
        by_source: dict[str, tuple[list[CitedRow], list[CitedRow]]] = defaultdict(lambda: ([], []))
        for side, group in enumerate((left, right)):
            for at in group:
                by_source[self.units[at].mention.source][side].append(self.units[at].row)
        pairs = (pair for sides in by_source.values() for pair in product(*sides))
        return len(by_source) > 1 and not any(a is not b and _are_apart(a, b) for a, b in pairs)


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
            id=e.id, start=e.start, end=e.end, text="", phrase=e.phrase, sentence=0, probability=1,
            status=e.status, times=e.times,
        )
        for e in doc.events
    )  # fmt: skip
    return replace(doc, events=tuple(events), relations=(), anchors=(), answers=())


def _sorting(name: str, doc: Doc) -> tuple[bool, str, str, int, str]:
    """Of two files with one text, the shorter name is likely the original's: "a.eml", not "a (copy).eml"."""
    return not doc.date, doc.date or "", doc.text, len(name), name


def _moment(written: str | None) -> float:
    date = written and prefix_of(written[:10])
    return extent(date).start if date else math.inf
