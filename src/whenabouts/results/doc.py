"""The results: frozen values, and their JSON shape. Offsets are half-open code points into `Doc.text`."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from whenabouts.results.chains import Anchor, ChainFinder, Ordering
from whenabouts.results.rows import Row
from whenabouts.text.spans import Span

if TYPE_CHECKING:
    import pandas

FORMAT = 1

_NOT_IN_JSON = {"json": False}
_SCALARS = frozenset({str, int, float, bool, type(None)})


@dataclass(frozen=True, slots=True)
class Choice:
    """A label, and the distribution that it was chosen from."""

    label: str
    probabilities: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class When:
    """The earliest and latest start of an event in ISO 8601; None leaves that side open."""

    earliest: str | None = None
    latest: str | None = None
    because: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Something that happens or holds. The fields from `duration` on say what is typical of such an event."""

    id: str
    start: int
    end: int
    text: str
    #: A few words around the event, with its subject: "a pipe burst".
    phrase: str
    #: An index into `Doc.sentences`.
    sentence: int
    probability: float
    #: The place in the timeline, from 1. Events that start together share one.
    rank: int = 0
    status: Choice
    #: The ids of the time expressions that the text ties to this event.
    times: tuple[str, ...] = ()
    when: When = When()
    stated_duration: str | None = None
    stated_frequency: str | None = None
    duration: Choice | None = None
    frequency: Choice | None = None
    upper_bound: Choice | None = None
    time_of_day: Choice | None = None
    weekday: Choice | None = None
    month: Choice | None = None
    season: Choice | None = None
    #: The one time, of all four groups, that the event is most tied to.
    typical_time: Choice | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Offset:
    """How far a time lies from an event: "two days before the fire", "hospital day 4", "an hour later"."""

    #: A signed ISO 8601 duration: "-P2D", "PT15M". "A few days later" is "PXD".
    value: str
    #: "event" (the text names it), "admission", "surgery", "birth", "start", or "previous" (the last told).
    origin: str
    #: The span of the words that name the event, if any do.
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Time:
    """A time expression. `type`, `value` and `mod` follow TIMEX3; an unknown part of a value is X."""

    id: str
    start: int
    end: int
    text: str
    type: str
    value: str
    mod: str | None = None
    #: For a SET: how many times in each period ("2X"), and the word that says which periods ("EVERY").
    freq: str | None = None
    quant: str | None = None
    #: What the value was counted from: "date" (the date of writing), a block's id, or a time's id.
    reference: str | None = None
    #: Whether its year or its day was guessed from the context.
    inferred: bool = False
    offset: Offset | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    """A paragraph, heading, list item, table row, log line, message, diary entry, dateline or header."""

    id: str
    kind: str
    start: int
    end: int
    #: In a PDF or a printed text, the page on which it starts, from 1.
    page: int | None = None
    #: Its own date or the one that it inherits, on its own wall clock: 2021-10, 2021-10-07, 2020-11-09T14:02.
    date: str | None = None
    author: str | None = None
    #: Whether `date` is that of the block's events. Otherwise it is only what "yesterday" counts from.
    dates_events: bool = False
    #: For a heading that is marked as one: 1 is the highest.
    level: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Relation:
    """How the start of `source` compares with the start of `target`, which comes later in the text."""

    source: str
    target: str
    label: str
    probability: float
    #: "contains" or "during" where `source` spans `target` or lies inside it.
    containment: str | None = None
    #: The model's own label, where the timeline replaced it. `probability` is then what that label left over.
    overruled: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Notice:
    """Something that a reader of the result should know, and the ids that it concerns."""

    kind: str
    message: str
    about: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """One event of an answer. `probability` is that of its belonging to the answer."""

    event: str
    start: int
    end: int
    text: str
    probability: float
    #: "text" where the model read the event with the question, or "timeline" where order alone leads to it.
    source: str = "text"
    when: When = When()


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """The answer to a question, and the events that are its evidence. Iterating gives their matches."""

    question: str
    #: One of `scales.ANSWER_KINDS`.
    kind: str = "events"
    #: An ISO prefix for a date, a boolean for a yes or no, an ISO duration for a length; otherwise None.
    value: str | bool | None = None
    #: The answer in one plain sentence. For a refusal it is the warning.
    text: str = ""
    #: The ids of the chronology's rows that hold the events, in time order.
    rows: tuple[str, ...] = ()
    #: The ids of the events, in text order. None, and no `warning`, means that the answer is "nothing".
    events: tuple[str, ...] = ()
    matches: tuple[Match, ...] = ()
    #: The ids of the events that the question names.
    about: tuple[str, ...] = ()
    #: Why the question was not answered.
    warning: str | None = None

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)


@dataclass(frozen=True, slots=True, kw_only=True)
class Doc:
    """One analysed text. Its lists are in text order, but for the chronology."""

    id: Any = None
    text: str
    date: str | None = None
    blocks: tuple[Block, ...] = ()
    sentences: tuple[Span, ...] = ()
    events: tuple[Event, ...] = ()
    times: tuple[Time, ...] = ()
    relations: tuple[Relation, ...] = ()
    #: One row for each real-world event, in time order. Every event is in exactly one.
    chronology: tuple[Row, ...] = ()
    answers: tuple[Answer, ...] = ()
    warnings: tuple[Notice, ...] = ()
    #: What the stated dates say of each event's start, as numbers, for `relation`.
    anchors: tuple[Anchor, ...] = field(default=(), repr=False, compare=False)
    _finder: Any = field(default=None, init=False, repr=False, compare=False, metadata=_NOT_IN_JSON)

    @property
    def timeline(self) -> tuple[Event, ...]:
        """The events in the order in which they start."""
        return tuple(sorted(self.events, key=lambda event: event.rank))

    def relation(self, a: Event | str, b: Event | str) -> Ordering:
        """How the start of `a` compares with the start of `b`, however far apart, with the evidence.

        The label is "vague", and the chain empty, where only status and text order rank the two.
        """
        if self._finder is None:
            object.__setattr__(self, "_finder", ChainFinder(self.events, self.relations, self.anchors))
        return self._finder.compare(a.id if isinstance(a, Event) else a, b.id if isinstance(b, Event) else b)

    def _repr_html_(self) -> str:
        """The HTML view, which notebooks show."""
        from whenabouts.view.html import render_html

        return render_html(self)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        result = {"format": FORMAT, **to_plain(self)}
        for anchor in result["anchors"]:
            # JSON has no infinity, so an open end is null.
            for end in ("low", "high"):
                anchor[end] = float(anchor[end]) if math.isfinite(anchor[end]) else None
        return result

    @staticmethod
    def from_dict(result: Mapping[str, Any]) -> "Doc":
        """The inverse of `to_dict`, for this release's JSON and any earlier one's. Raises InputError."""
        from whenabouts.stored.restoring import restore

        return restore(result)

    def to_pandas(self, table: str = "events") -> "pandas.DataFrame":
        """The "events", "chronology", "times", "relations", "answers" or "warnings" as a data frame."""
        from whenabouts.view.frames import to_frame

        return to_frame(self, table)


def to_plain(value: Any) -> Any:
    """`value` as dictionaries and lists. Nearly all of a result is scalars, which are spared the call."""
    if isinstance(value, tuple | list):
        return [item if type(item) in _SCALARS else to_plain(item) for item in value]
    items: Iterable[tuple[Any, Any]]
    kind: type = type(value)
    if (names := _json_fields(kind)) is not None:
        items = [(key, getattr(value, name)) for key, name in names]
    elif isinstance(value, Mapping):
        items = value.items()
    else:
        return value
    return {key: item if type(item) in _SCALARS else to_plain(item) for key, item in items}


@lru_cache
def _json_fields(kind: type) -> tuple[tuple[str, str], ...] | None:
    """The key in JSON, and the name, of each field."""
    if not is_dataclass(kind):
        return None
    return tuple(
        (item.metadata.get("key", item.name), item.name)
        for item in fields(kind)
        if item.metadata.get("json", True)
    )
