"""Each answer as quotations: the sentences that hold its events, with those events picked out."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from whenabouts.results.doc import Answer, Doc, Match
from whenabouts.text.spans import Span

#: A sentence in stretches. One that is an event of the answer comes with its match.
Quote = list[tuple[str, Match | None]]

#: The characters kept on each side of a match. Without a bound, a text with no full stop would be
#: repeated whole for every question.
_CONTEXT = 160
_SPACE = re.compile(r"\s+")


def quote_answers(doc: Doc) -> list[tuple[Answer, list[Quote]]]:
    """The answers in the order of their questions, each with its sentences in text order."""
    return [(answer, list(_quotes(doc, answer))) for answer in doc.answers]


def _quotes(doc: Doc, answer: Answer) -> Iterator[Quote]:
    def sentence(match: Match) -> Span:
        at = bisect.bisect_right(doc.sentences, match.start, key=lambda span: span[0])
        return doc.sentences[at - 1] if at else (0, len(doc.text))

    for span, matches in itertools.groupby(sorted(answer.matches, key=lambda match: match.start), sentence):
        yield _quote(doc.text, span, list(matches))


def _quote(text: str, sentence: Span, matches: Sequence[Match]) -> Quote:
    quote: Quote = []
    done = sentence[0]
    for match in matches:
        quote.append((_context(text, done, match.start, head=bool(quote), tail=True), None))
        quote.append((_SPACE.sub(" ", match.text), match))
        done = max(done, match.end)
    return [*quote, (_context(text, done, sentence[1], head=True, tail=False), None)]


def _context(text: str, start: int, end: int, *, head: bool, tail: bool) -> str:
    """A stretch of the text. Of a long one, only the whole words at its head or tail, and an ellipsis."""
    if end - start <= _CONTEXT * (head + tail):
        return _SPACE.sub(" ", text[start:end])
    first = _SPACE.sub(" ", text[start : start + _CONTEXT]).rpartition(" ")[0] + " " if head else ""
    last = " " + _SPACE.sub(" ", text[end - _CONTEXT : end]).partition(" ")[2] if tail else ""
    return f"{first}…{last}"
