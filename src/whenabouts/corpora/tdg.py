"""Temporal dependency graphs on Wikinews (Yao et al. 2020), as chronologies with order and some dates."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, permutations
from pathlib import Path
from typing import cast

from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.corpora.detokenize import detokenize
from whenabouts.corpora.location import require
from whenabouts.corpora.precedence import Link, Relation, order_of
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.results.doc import Time
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps
from whenabouts.timex import find_times
from whenabouts.timex.prefixes import extent

_HEADER = re.compile(r'filename:<doc id="(\d+)".*<paragraph:([\d_]*)>:SNT_LIST')
_SPELLINGS = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"``": '"', "''": '"', "`": "‘", "--": "—", "-": "–"},
}
_MARKUP = re.compile(r"</?\w+/?>")
_CALENDAR = re.compile(r"(\d{4}(?:-\d\d){0,2})(?:T.*)?")
_WRITING = "writing"


def read(data: Path, split: str) -> list[Labelled]:
    """Each event is a row. It has a date if it is included in a time that the grammar resolves."""
    path = require(data, f"tdg/{split}.txt")
    lines = [line.strip() for line in read_lines(path) if line.strip()]
    starts = [number for number, line in enumerate(lines) if line.startswith("filename:")]
    documents = []
    for start, end in pairwise([*starts, len(lines)]):
        try:
            documents.append(_document(lines[start:end], split))
        except (ValueError, LookupError) as error:
            raise DataError(f"{path}: document {len(documents) + 1} is malformed: {error!r}.") from error
    if not documents:
        raise DataError(f"{path} has no line that starts with filename:, so it holds no document.")
    return documents


def _document(lines: Sequence[str], split: str) -> Labelled:
    name, breaks = _HEADER.findall(lines[0])[0]
    sentences = [line.split(" ") for line in lines[1 : lines.index("EDGE_LIST")]]
    edges = [line.split("\t") for line in lines[len(sentences) + 2 :]]
    text, places = _text(sentences, {int(number) for number in breaks.split("_") if number})
    # Sentence 0 is the date of writing, and no part of the article.
    written = find_times(detokenize(sentences[0])[0])[0][-1].value
    spans: dict[str, Span] = {}
    for node, *_ in edges:
        sentence, first, last = map(int, node.split("_"))
        if (sentence, first) in places and (sentence, last) in places:
            spans[node] = places[sentence, first][0], places[sentence, last][1]
    events = sorted(
        {node for node, kind, *_ in edges if kind == "Event" and node in spans}, key=spans.__getitem__
    )
    found = find_times(text, written)[0]
    dates = {node: date for node in spans if node not in events and (date := _date(spans[node], found))}

    def interval(node: str) -> Hashable:
        return events.index(node) if node in events else _WRITING if node.startswith("0_") else node

    said = [(child, relation, parent) for child, _, parent, relation in edges if relation != "Depend-on"]
    links = [
        (interval(child), cast(Relation, relation), interval(parent)) for child, relation, parent in said
    ]
    within = {child: parent for child, relation, parent in said if relation == "included" and parent in dates}
    return Labelled.model_validate(
        {
            "id": f"tdg-{name}",
            "genre": "news",
            "split": split,
            "date": written,
            "text": text,
            "covers": ("date", "order"),
            "rows": [_row(event, spans[event], within.get(event), dates) for event in events],
            "order": order_of(len(events), [*links, *_calendar_order({**dates, _WRITING: written})]),
        }
    )


def _text(sentences: Sequence[Sequence[str]], breaks: set[int]) -> tuple[str, dict[tuple[int, int], Span]]:
    """The article, and the span of each token by its sentence and its place there."""
    text = ""
    places: dict[tuple[int, int], Span] = {}
    for first, last in pairwise(
        sorted({1, len(sentences), *(at for at in breaks if 0 < at < len(sentences))})
    ):
        words = {
            (sentence, place): _SPELLINGS.get(word, word)
            for sentence in range(first, last)
            for place, word in enumerate(sentences[sentence])
            if not _MARKUP.fullmatch(word)
        }
        paragraph, spans = detokenize(list(words.values()))
        places |= {key: (len(text) + a, len(text) + b) for key, (a, b) in zip(words, spans, strict=True)}
        text += paragraph + "\n\n"
    return text.rstrip(), places


def _date(span: Span, found: Sequence[Time]) -> str | None:
    """The day, month or year that the grammar reads there. The corpus gives its times no values."""
    times = [time for time in found if overlaps(span, [(time.start, time.end)])]
    if len(times) != 1 or times[0].mod not in (None, "START", "MID", "END"):
        return None
    match = _CALENDAR.fullmatch(times[0].value)
    return match[1] if match else None


def _row(event: str, span: Span, time: str | None, dates: dict[str, str]) -> GoldRow:
    if time is None:
        return GoldRow(mentions=(span,), date_known=False)
    is_beside = event.split("_")[0] == time.split("_")[0]
    return GoldRow(mentions=(span,), date=dates[time], basis="stated" if is_beside else "context")


def _calendar_order(dates: dict[str, str]) -> Iterator[Link]:
    """Writing is a moment of its day: what came before it need not precede what happened "today"."""
    for a, b in permutations(dates, 2):
        if extent(dates[a]).end <= extent(dates[b]).start:
            yield a, "before", b
