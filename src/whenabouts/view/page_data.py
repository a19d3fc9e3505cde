"""What the page's script is given, as plain JSON values. Offsets count UTF-16 units, as JavaScript does."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from whenabouts.results.chronology import Chronology, Passage, Source
from whenabouts.results.doc import Answer, Doc, Event
from whenabouts.text.spans import Span
from whenabouts.view.answers import quote_answers
from whenabouts.view.csv import ROW_COLUMNS
from whenabouts.view.dates import plural, write_date
from whenabouts.view.entries import NOT_FACT, UNSURE, Entry, Listing
from whenabouts.view.selection import Selection
from whenabouts.view.wording import one_line

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_LINE_END = re.compile(r"[\r\n]")


class _Offsets:
    """Turns a span of a source's code points into the page's."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._wide = {each.id: [found.start() for found in _ASTRAL.finditer(each.text)] for each in sources}

    def __call__(self, source: str, start: int, end: int) -> dict[str, Any]:
        wide = self._wide[source]
        return {
            "source": source,
            "start": start + bisect_left(wide, start),
            "end": end + bisect_left(wide, end),
        }


def page_data(
    result: Doc | Chronology,
    title: str | None = None,
    selection: Selection | None = None,
    corrections: Sequence[Mapping[str, Any]] = (),
) -> dict[str, Any]:
    selection = selection or Selection()
    chronology = Chronology.of(result, title) if isinstance(result, Doc) else result
    listing = Listing(
        replace(chronology, rows=selection.rekeyed(chronology.rows)), Selection(all=True), title
    )
    offsets, sentences = _Offsets(chronology.sources), _sentences(chronology)
    events = {f"s1:{event.id}": event for event in result.events} if isinstance(result, Doc) else {}
    return {
        "title": listing.title,
        "all": selection.all,
        "sources": [
            {
                "id": source.id,
                "name": source.name,
                "written": source.date and write_date(source.date),
                "text": _unwrapped(source.text, sentences[source.id]),
            }
            for source in chronology.sources
        ],
        "rows": [_row(entry, listing, offsets, events) for entry in listing.entries],
        "warnings": [{"kind": each.kind, "message": each.message} for each in chronology.warnings],
        "answers": answer_data(chronology, result.answers) if isinstance(result, Doc) else [],
        "corrections": list(corrections),
        "wording": {"unsure": UNSURE, "notFact": NOT_FACT, "columns": ROW_COLUMNS},
    }


def answer_data(chronology: Chronology, answers: Sequence[Answer]) -> list[dict[str, Any]]:
    """Each answer with its quotations, in stretches. One that is an event of the answer has its place."""
    offsets, sentences = _Offsets(chronology.sources), _sentences(chronology)

    def quotes(answer: Answer) -> Iterator[list[Any]]:
        by_source = defaultdict(list)
        for match in answer.matches:  # Only among many sources does an event's id begin with its source's.
            by_source[match.event.rpartition(":")[0] or chronology.sources[0].id].append(match)
        for name, matches in by_source.items():
            own = (replace(answer, matches=tuple(matches)),)
            doc = Doc(text=chronology.source(name).text, sentences=tuple(sentences[name]), answers=own)
            for quote in quote_answers(doc)[0][1]:
                yield [[words, match and offsets(name, match.start, match.end)] for words, match in quote]

    return [
        {
            "question": answer.question,
            "text": answer.warning or answer.text or ("" if answer.matches else "Nothing."),
            "refused": bool(answer.warning),
            "quotes": list(quotes(answer)),
        }
        for answer in answers
    ]


def _sentences(chronology: Chronology) -> dict[str, list[Span]]:
    """Each source's sentences that hold a mention, in order."""
    found: dict[str, set[Span]] = {source.id: set() for source in chronology.sources}
    for mention in (mention for row in chronology for mention in row.mentions):
        found[mention.source].add(mention.sentence)
    return {name: sorted(spans) for name, spans in found.items()}


def _row(entry: Entry, listing: Listing, offsets: _Offsets, events: Mapping[str, Event]) -> dict[str, Any]:
    def cited(passage: Passage) -> dict[str, Any]:
        citation = listing.cite(passage)
        place = offsets(passage.source, passage.start, passage.end)
        return place | {"cite": str(citation), "quotation": citation.quotation, "copy": passage.is_copy}

    def marked(passages: Iterable[Passage]) -> list[dict[str, Any]]:
        return [offsets(each.source, each.start, each.end) for each in passages if each.start < each.end]

    row = entry.row
    plain = "id", "date", "end", "basis", "confidence", "importance", "key", "factuality", "note", "corrected"
    return {name: getattr(row, name) for name in plain} | {
        "title": entry.title,
        "actor": row.actor and one_line(row.actor),
        "when": entry.when,
        "marked": entry.marked,
        "why": entry.why,
        "offset": row.offset
        and {"from": row.offset.origin, "value": row.offset.value, "words": entry.offset},
        "mentions": list(map(cited, row.mentions)),
        "evidence": marked(row.evidence),
        "conflicts": [
            {
                "date": each.date,
                "words": words,
                "evidence": marked(each.evidence),
                "mentions": marked(each.mentions),
            }
            for each, words in zip(row.conflicts, entry.conflicts, strict=True)
        ],
        "typical": next((_typical(events[name]) for name in row.events if name in events), ""),
    }


def _typical(event: Event) -> str:
    parts = [
        event.duration and f"lasts {plural(event.duration.label)}",
        event.frequency and f"recurs about once every {event.frequency.label}",
    ]
    said = " and ".join(part for part in parts if part)
    return said and f"Such an event typically {said}. That is common sense, and not from the text."


def _unwrapped(text: str, sentences: Iterable[Span]) -> str:
    """A line that ends inside a sentence was wrapped for some other width. Offsets stay."""
    pieces, done = [], 0
    for start, end in sentences:
        if start >= done:
            pieces += [text[done:start], _LINE_END.sub(" ", text[start:end])]
            done = end
    return "".join([*pieces, text[done:]])
