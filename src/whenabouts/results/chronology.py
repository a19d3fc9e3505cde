"""One chronology of one document or many, with all that is needed to cite and to check its rows."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from whenabouts.results.doc import FORMAT, Block, Doc, Notice, to_plain
from whenabouts.results.rows import Conflict, Row
from whenabouts.text.spans import Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """One document. `name` is its file's, or its record's id, and `date` is when it was written."""

    id: str
    name: str
    date: str | None = None
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """Some words of a source, and where a reader finds them."""

    source: str
    start: int
    end: int
    #: "event", "time", "block" (a heading, log line or message), or "date": the date of writing, which has
    #: no words.
    kind: str = "event"
    #: Its id in the source's own result, after the source's: "s1:e3". None for words that a user chose.
    id: str | None = None
    #: The span to quote: the sentence that holds the words.
    sentence: Span = (0, 0)
    page: int | None = None
    #: Who wrote the message, entry or log line that holds the words, and when.
    author: str | None = None
    date: str | None = None
    #: Whether the words only repeat another source's, as a quoted or a duplicated message does.
    is_copy: bool = field(default=False, metadata={"key": "copy"})
    #: For an event, the span of the first date or clock time that the text ties to it, if there is one.
    time: Span | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CitedConflict(Conflict):
    """Another date for a row, with the mentions that give it and the words that it comes from."""

    mentions: tuple[Passage, ...] = ()
    evidence: tuple[Passage, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class CitedRow(Row):
    """One real-world event, however many sources tell it. Ids of events and times begin with the source's."""

    conflicts: tuple[CitedConflict, ...] = ()
    #: The first is the one that the title quotes. A row that a user added may have none.
    mentions: tuple[Passage, ...] = ()
    #: The words that the date comes from: one passage for each id of `because`.
    evidence: tuple[Passage, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Chronology:
    """Rows in time order, and their sources in the order in which they were given. Iterating gives rows."""

    sources: tuple[Source, ...] = ()
    rows: tuple[CitedRow, ...] = ()
    warnings: tuple[Notice, ...] = ()

    def __iter__(self) -> Iterator[CitedRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @staticmethod
    def of(doc: Doc, name: str | None = None, *, source: str = "s1") -> "Chronology":
        """One document's chronology, with the same row ids. `name` is by default the document's id."""
        cite = Citer(doc, source)
        name = name or ("text" if doc.id is None else str(doc.id))
        return Chronology(
            sources=(Source(id=source, name=name, date=doc.date, text=doc.text),),
            rows=tuple(map(cite.row, doc.chronology)),
            warnings=tuple(
                Notice(kind=each.kind, message=each.message, about=cite.ids(each.about))
                for each in doc.warnings
            ),
        )

    def source(self, id: str) -> Source:
        return next(source for source in self.sources if source.id == id)

    def words(self, passage: Passage) -> str:
        return self.source(passage.source).text[passage.start : passage.end]

    def quotation(self, passage: Passage) -> str:
        """The sentence that holds a passage, on one line."""
        return " ".join(self.source(passage.source).text[slice(*passage.sentence)].split())

    def to_dict(self) -> dict[str, Any]:
        """The chronology as plain JSON values."""
        parts = {"sources": self.sources, "chronology": self.rows, "warnings": self.warnings}
        return {"format": FORMAT, **to_plain(parts)}

    @staticmethod
    def from_dict(result: Mapping[str, Any]) -> "Chronology":
        """The inverse of `to_dict`. Raises InputError."""
        from whenabouts.stored.chronologies import restore_chronology

        return restore_chronology(result)


class Citer:
    """Turns the ids of one document's result into passages."""

    def __init__(self, doc: Doc, source: str) -> None:
        self._doc, self._source = doc, source
        groups: dict[str, Iterable[Any]] = {"event": doc.events, "time": doc.times, "block": doc.blocks}
        self._parts: dict[str, Any] = {part.id: (kind, part) for kind in groups for part in groups[kind]}

    def ids(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(f"{self._source}:{name}" for name in names)

    def row(self, row: Row) -> CitedRow:
        conflicts = tuple(CitedConflict(date=each.date, **self._cited(each)) for each in row.conflicts)
        own = {each.name: getattr(row, each.name) for each in fields(Row)}
        own.update(self._cited(row), conflicts=conflicts)
        return CitedRow(**own)

    def _cited(self, claim: Row | Conflict) -> dict[str, Any]:
        return {
            "events": self.ids(claim.events),
            "because": self.ids(claim.because),
            "mentions": tuple(map(self._passage, claim.events)),
            "evidence": tuple(map(self._passage, claim.because)),
        }

    def _passage(self, name: str) -> Passage:
        doc, id = self._doc, f"{self._source}:{name}"
        if name == "date":
            return Passage(source=self._source, start=0, end=0, kind="date", id=id, date=doc.date)
        kind, part = self._parts[name]
        at = bisect_right(doc.sentences, part.start, key=lambda span: span[0]) - 1
        first, last = doc.sentences[at] if at >= 0 else (part.start, part.end)
        block = self._block(part.start)
        return Passage(
            source=self._source,
            start=part.start,
            end=part.end,
            kind=kind,
            id=id,
            sentence=(first, last if kind == "block" and last > part.start else max(last, part.end)),
            page=block.page if block else None,
            author=block.author if block else None,
            date=block.date if block else None,
            time=self._time(part.times) if kind == "event" else None,
        )

    def _block(self, offset: int) -> Block | None:
        at = bisect_right(self._doc.blocks, offset, key=lambda block: block.start) - 1
        return self._doc.blocks[at] if at >= 0 else None

    def _time(self, names: Iterable[str]) -> Span | None:
        times = (self._parts[name][1] for name in names)
        dates = (time for time in times if time.type in ("DATE", "TIME") and not time.value.endswith("_REF"))
        return next(((time.start, time.end) for time in dates), None)
