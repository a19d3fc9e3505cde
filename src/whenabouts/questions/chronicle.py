"""What questions are answered from: rows in time order, each with its mentions and their sentences."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from whenabouts.results.chains import Anchor
from whenabouts.results.doc import Doc, Event, Time
from whenabouts.results.rows import Row
from whenabouts.text.spans import Span
from whenabouts.timex.prefixes import prefix_of

# The confidence in a date beside a mention, where the row has none.
_BESIDE = 0.6


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """One place where a text names an event."""

    #: The whole text, which the spans index.
    source: str = field(repr=False)
    start: int
    end: int
    sentence: Span
    #: The time expressions of its sentence, and those that the text ties to it.
    times: tuple[Time, ...] = ()
    tied: tuple[Time, ...] = ()
    stated_duration: str | None = None
    stated_frequency: str | None = None
    anchor: Anchor | None = None

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Entry:
    """A row and its mentions, of which the first is the one that its title quotes."""

    row: Row
    mentions: tuple[Mention, ...]

    @property
    def date(self) -> str | None:
        """The row's date, or one beside a mention that lies within it: the hour of its day, say."""
        own = self.row.date or ""
        for mention in () if "date" in self.row.corrected else self.mentions:
            told = [(time, prefix) for time in mention.times if (prefix := prefix_of(time.value))]
            near = [prefix for time, prefix in told if time in mention.tied or (own and len(told) == 1)]
            if len(set(near)) == 1 and near[0].startswith(own) and near[0] != own:
                return near[0]
        return self.row.date

    @property
    def dated(self) -> Row:
        """The row with that date."""
        if (date := self.date) == self.row.date:
            return self.row
        return replace(self.row, date=date, basis="stated", confidence=self.row.confidence or _BESIDE)


@dataclass(frozen=True)
class Chronicle:
    """A chronology of one text or of many. Rows are named by their index in `entries`."""

    entries: Sequence[Entry]
    #: When the text was written: what "yesterday" in a question counts from.
    date: str | None = None
    #: For two rows that the text relates directly, the probability that the first starts earlier.
    relations: Mapping[tuple[int, int], float] = field(default_factory=dict)

    def __getitem__(self, index: int) -> Row:
        return self.entries[index].row

    def __len__(self) -> int:
        return len(self.entries)


def mentions_of(doc: Doc) -> dict[str, Mention]:
    """The mention for each event's id."""
    times = {time.id: time for time in doc.times}
    anchors = {anchor.event: anchor for anchor in doc.anchors}

    def mention(event: Event) -> Mention:
        sentence = doc.sentences[event.sentence] if doc.sentences else (0, len(doc.text))
        first, last = (bisect_left(doc.times, edge, key=lambda time: time.start) for edge in sentence)
        return Mention(
            source=doc.text,
            start=event.start,
            end=event.end,
            sentence=sentence,
            times=doc.times[first:last],
            tied=tuple(times[name] for name in event.times),
            stated_duration=event.stated_duration,
            stated_frequency=event.stated_frequency,
            anchor=anchors.get(event.id),
        )

    return {event.id: mention(event) for event in doc.events}


def title_mention(row: Row) -> Mention:
    """A row that a user added without a quotation is its own text."""
    return Mention(source=row.title, start=0, end=len(row.title), sentence=(0, len(row.title)))


def chronicle_of(doc: Doc) -> Chronicle:
    mentions, rows = mentions_of(doc), doc.chronology
    places = {event: index for index, row in enumerate(rows) for event in row.events}
    relations = {}
    for relation in doc.relations:
        if relation.label in ("before", "after") and not relation.overruled:
            pair = places[relation.source], places[relation.target]
            first, second = pair if relation.label == "before" else pair[::-1]
            relations[first, second] = relation.probability
    entries = [
        Entry(row, tuple(map(mentions.__getitem__, row.events)) or (title_mention(row),)) for row in rows
    ]
    return Chronicle(entries, doc.date, relations)
