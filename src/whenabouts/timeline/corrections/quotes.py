"""Finding the words that a correction quotes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from whenabouts.results.chronology import Source
from whenabouts.timeline.corrections.file import Quote

_SINGLE, _DOUBLE = "'‘’", '"“”'
_ALIKE = {mark: f"[{marks}]" for marks in (_SINGLE, _DOUBLE) for mark in marks}
_PLAIN = str.maketrans({mark: marks[0] for marks in (_SINGLE, _DOUBLE) for mark in marks})
# How many characters of context, on one side alone, still tell a place.
_TELLING = 15


class Place(NamedTuple):
    source: str
    start: int
    end: int
    #: False where the text on one side of the words is no longer as quoted.
    is_whole: bool = True


def find_quote(quote: Quote, sources: Sequence[Source]) -> list[Place]:
    """The places that match best: none, one, or several that cannot be told apart."""
    named = [each for each in sources if each.name == quote.source] or [
        each for each in sources if PurePath(each.name).name == PurePath(quote.source or "").name
    ]
    places = [place for source in named or sources for place in _occurrences(quote, source)]
    whole = [place for place in places if place.is_whole]
    if whole:
        return [place for place in whole if place.start == quote.start] or whole
    return places if named and len(places) == 1 else []


def _occurrences(quote: Quote, source: Source) -> Iterator[Place]:
    exact, text = (quote.exact or "").strip(), source.text
    words = ("".join(_ALIKE.get(letter, re.escape(letter)) for letter in word) for word in exact.split())
    # With context, the words may be a part of a longer one, as a given event can be.
    left = r"(?<![^\W_])" * (exact[0].isalnum() and not quote.prefix)
    right = r"(?![^\W_])" * (exact[-1].isalnum() and not quote.suffix)
    prefix, suffix = _folded(quote.prefix), _folded(quote.suffix)
    reach = 4 * max(len(quote.prefix), len(quote.suffix)) + 100
    for found in re.finditer(left + r"\s+".join(words) + right, text, re.IGNORECASE):
        start, end = found.span()
        before = _folded(text[max(0, start - reach) : start]).endswith(prefix)
        after = _folded(text[end : end + reach]).startswith(suffix)
        if (before and after) or before * len(prefix) + after * len(suffix) >= _TELLING:
            yield Place(source.id, start, end, before and after)


def _folded(text: str) -> str:
    return "".join(text.split()).casefold().translate(_PLAIN)
