"""A chronology's rows in plain words, with their citations. Every view says the same of a row."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from whenabouts.results.chronology import Chronology, CitedRow, Passage
from whenabouts.view.dates import write_date, write_length, write_period
from whenabouts.view.selection import Selection
from whenabouts.view.wording import counted, excerpt, one_line, preposition

#: The confidence below which a date is shown as unsure.
UNSURE = 0.6
#: How many of a row's sources a table quotes. It names the rest.
QUOTED = 3

MARKS = {
    "~": "~ marks a date inferred from the context or from another event.",
    "?": "? marks an unsure date.",
    "!": "! marks a date that another passage contradicts.",
}
NOT_FACT = {
    "claimed": "claimed",
    "planned": "planned",
    "negated": "did not happen",
    "hypothetical": "hypothetical",
}

# After these words a mention is a noun, and names its event in short: "admission", "the fire".
_BEFORE_NOUN = re.compile(r"\b(?:(the|their|its)|before|after|of|on|at|since|until|prior to)\s+\Z", re.I)
_LINES_KEPT = (".txt", ".log", ".text")
_NAME_LENGTH = 48


@dataclass(frozen=True, slots=True)
class Citation:
    """Where a source tells of a row, and in what words."""

    passage: Passage
    source: str
    #: "p. 3", "line 12" or "Ann Lee, 3 Mar 2024"; empty where the source has no such parts.
    place: str
    quotation: str

    def __str__(self) -> str:
        return f"{self.source}, {self.place}" if self.place else self.source


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A row in words."""

    row: CitedRow
    title: str
    #: The date, or else an offset or the text's own words for a time; empty where nothing is known.
    when: str
    #: "by", "after" and the like, where the date only bounds the event. `when` starts with it.
    bound: str
    #: "3 days before admission", also where the row has a date.
    offset: str
    #: One or two sentences on where the date comes from.
    why: str
    #: Each other date, with where it stands.
    conflicts: tuple[str, ...]
    #: One for each sentence that mentions the row. A quoted or duplicated message counts once.
    citations: tuple[Citation, ...]

    @property
    def inferred(self) -> bool:
        return self.row.basis in ("context", "computed")

    @property
    def unsure(self) -> bool:
        return bool(self.row.date) and self.row.basis != "corrected" and self.row.confidence < UNSURE

    @property
    def marks(self) -> str:
        return "~" * self.inferred + "?" * self.unsure + "!" * bool(self.conflicts)

    @property
    def marked(self) -> str:
        """`when` with its marks: "~9 Feb 2024 ?"."""
        return f"{'~' * self.inferred}{self.when} {self.marks.lstrip('~')}".strip()

    @property
    def remarks(self) -> list[str]:
        """What a reader must know beyond the date and the title."""
        row = self.row
        changed = "added by hand" if "added" in row.corrected else "corrected" if row.corrected else None
        return [
            *filter(None, [NOT_FACT.get(row.factuality)]),
            *(f"also dated {other}" for other in self.conflicts),
            *filter(None, [changed, row.note and f"note: {one_line(row.note)}"]),
        ]

    @property
    def sources(self) -> list[Citation]:
        """The first citation of each source."""
        first: dict[str, Citation] = {}
        for citation in self.citations:
            first.setdefault(citation.passage.source, citation)
        return list(first.values())


class Listing:
    """The chosen rows of a chronology as entries, and the lines that go around their table."""

    def __init__(self, chronology: Chronology, selection: Selection, title: str | None = None) -> None:
        self.chronology, self.selection = chronology, selection
        self._sources = {source.id: source for source in chronology.sources}
        self._rows = {row.id: row for row in chronology.rows}
        self._line_ends: dict[str, list[int]] = {}
        self.title = f"Chronology: {one_line(title)}" if title else "Chronology"

    @cached_property
    def entries(self) -> list[Entry]:
        return [self._entry(row) for row in self.selection.of(self.chronology.rows)]

    @property
    def summary(self) -> str:
        shown, total = len(self.entries), len(self._rows)
        rows = counted(total, "event")
        if shown < total:
            kind = "chosen" if self.selection.only is not None else "top" if self.selection.top else "key"
            rows = f"{counted(shown, f'{kind} event')} of {total:,}"
        return f"{rows}, from {counted(len(self._sources), 'source')}, in time order."

    @property
    def legend(self) -> list[str]:
        """What the marks that occur mean."""
        present = {mark for entry in self.entries for mark in entry.marks}
        return [meaning for mark, meaning in MARKS.items() if mark in present]

    @property
    def warnings(self) -> list[str]:
        """Those that matter to a reader. The list of sources already says which date of writing was used."""
        return [notice.message for notice in self.chronology.warnings if notice.kind != "reference_date"]

    def source_lines(self) -> Iterator[str]:
        for source in self._sources.values():
            yield one_line(source.name) + (f", written {write_date(source.date)}" if source.date else "")

    def cite(self, passage: Passage) -> Citation:
        source = self._sources[passage.source]
        parts = [passage.page and f"p. {passage.page}", passage.author and one_line(passage.author)]
        if passage.author and passage.date:
            parts.append(write_date(passage.date))
        if not any(parts) and source.name.lower().endswith(_LINES_KEPT) and passage.kind != "date":
            if source.id not in self._line_ends:
                self._line_ends[source.id] = [end.start() for end in re.finditer(r"\r\n?|\n", source.text)]
            parts = [f"line {bisect_left(self._line_ends[source.id], passage.start) + 1}"]
        quotation = excerpt(source.text, passage.sentence, (passage.start, passage.end))
        return Citation(
            passage, one_line(source.name), ", ".join(str(part) for part in parts if part), quotation
        )

    def _entry(self, row: CitedRow) -> Entry:
        offset, bound = self._offset(row), self._bound(row)
        unplaced = "" if "date" in row.corrected else self._unplaced(row)
        when = f"{bound} {write_period(row.date, row.end)}".strip() if row.date else offset or unplaced
        told = [each for each in row.mentions if not each.is_copy] or row.mentions
        sentences = {(each.source, each.sentence): each for each in reversed(told)}
        return Entry(
            row=row,
            title=one_line(row.title),
            when=when,
            bound=bound,
            offset=offset,
            why=self._why(row, offset, unplaced),
            conflicts=tuple(
                write_date(each.date) + self._where(each.mentions or each.evidence) for each in row.conflicts
            ),
            citations=tuple(self.cite(m) for m in told if sentences[m.source, m.sentence] is m),
        )

    def _where(self, passages: Iterable[Passage]) -> str:
        """ " (b.pdf, p. 2)", less what goes without saying where there is one source."""
        cited = map(self.cite, passages)
        places = list(
            dict.fromkeys(filter(None, (str(c) if len(self._sources) > 1 else c.place for c in cited)))
        )
        more = [f"{len(places) - QUOTED} more"] if len(places) > QUOTED else []
        return f" ({'; '.join(places[:QUOTED] + more)})" if places else ""

    def _words(self, passage: Passage) -> str:
        return _shortened(self._sources[passage.source].text[passage.start : passage.end])

    def _offset(self, row: CitedRow) -> str:
        origin = row.offset and self._rows.get(row.offset.origin)
        if not row.offset or not origin:
            return ""
        return f"{write_length(row.offset.value)} {self._name(origin)}"

    def _name(self, row: CitedRow) -> str:
        for mention in () if "title" in row.corrected else row.mentions:
            text = self._sources[mention.source].text
            if found := _BEFORE_NOUN.search(text, max(0, mention.start - 12), mention.start):
                return "the " * bool(found[1]) + self._words(mention)
        return f"“{_shortened(row.title)}”"

    def _unplaced(self, row: CitedRow) -> str:
        """The text's words for a time that gave no date: "last Friday" in a text with no date of writing."""
        for mention in row.mentions:
            if mention.time:
                text, (start, end) = self._sources[mention.source].text, mention.time
                return f"“{one_line(preposition(text, start) + text[start:end])}”"
        return ""

    def _bound(self, row: CitedRow) -> str:
        if row.basis != "stated" or row.end or not row.evidence or row.evidence[0].kind != "time":
            return ""
        time = row.evidence[0]
        text = self._sources[time.source].text
        # In "after Friday's storm", the storm is on Friday.
        is_modifier = text.startswith(("'s", "’s"), time.end) or any(
            mention.source == time.source and 0 <= mention.start - time.end <= 1 for mention in row.mentions
        )
        return "" if is_modifier else preposition(text, time.start).strip().lower()

    def _why(self, row: CitedRow, offset: str, unplaced: str) -> str:
        if not row.date:
            if "date" in row.corrected:
                return "The date was removed by hand."
            if offset:
                return f"The text gives no date, only that it was {offset}."
            if unplaced:
                return f"The text says {unplaced}, which has no place on the calendar."
            return "The text gives it no date."
        if row.basis == "corrected":
            return "The date was set by hand."
        first, rest = next(iter(row.evidence), None), row.evidence[1:]
        if row.basis == "computed" and offset:
            origin = self._rows[row.offset.origin].date if row.offset else None
            reason = f"Computed: {offset}" + (f" ({write_date(origin)})" if origin else "")
        elif first is None:
            reason = "Inferred from the order of events"
        else:
            opening = {"stated": "Stated as", "computed": "Computed from"}.get(
                row.basis or "", "Inferred from"
            )
            reason = f"{opening} {self._evidence(first)}"
            if rest:
                reason += ", with " + " and ".join(dict.fromkeys(map(self._evidence, rest[:QUOTED])))
        return reason + "." + " The model is unsure of it." * (row.confidence < UNSURE)

    def _evidence(self, passage: Passage) -> str:
        if passage.kind == "date":
            return "the date of writing" + (f", {write_date(passage.date)}" if passage.date else "")
        if passage.kind == "block" and passage.date:
            part = "message" if passage.author else "heading or entry"
            return f"the date of its {part}, {write_date(passage.date)}"
        return f"“{self._words(passage)}”{self._where([passage])}"


def _shortened(words: str) -> str:
    words = one_line(words)
    return words if len(words) <= _NAME_LENGTH else words[:_NAME_LENGTH].rsplit(" ", 1)[0] + "…"
