"""The rows of a chronology: one for each real-world event."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class RowOffset:
    """A row starts `value` after the row `origin`: a signed ISO 8601 duration. JSON calls `origin` "from"."""

    origin: str = field(metadata={"key": "from"})
    value: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Conflict:
    """Another date that a row's mentions give, the mentions that give it, and the ids that it comes from."""

    date: str
    events: tuple[str, ...] = ()
    because: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """One real-world event, however often the text mentions it."""

    id: str
    #: The text's own words for it, with the subject and any negation.
    title: str
    #: The ids of its mentions. The first is the one that the title quotes; the others follow in text order.
    events: tuple[str, ...]
    actor: str | None = None
    #: The best single answer for its start and its end: YYYY, YYYY-MM, YYYY-MM-DD or YYYY-MM-DDTHH:MM.
    date: str | None = None
    end: str | None = None
    #: How the date is known: one of `scales.BASES`.
    basis: str | None = None
    #: The ids of the times, events and blocks that the date comes from, and "date" for the date of writing.
    because: tuple[str, ...] = ()
    offset: RowOffset | None = None
    #: The probability that `date` is right; 0 without one.
    confidence: float = 0.0
    importance: float = 0.0
    #: Whether a reader would list it.
    key: bool = False
    #: One of `scales.FACTUALITIES`.
    factuality: str = "happened"
    conflicts: tuple[Conflict, ...] = ()
    #: A user's remark, from the corrections.
    note: str | None = None
    #: What a user changed: fields' names, and "order", "merged", "split" or "added".
    corrected: tuple[str, ...] = ()
