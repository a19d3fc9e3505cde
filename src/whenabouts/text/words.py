"""Words, and the plain form of a text that an encoder reads."""

import re
from collections.abc import Iterable

from whenabouts.doc import Span

_LETTERS = r"[\w\u0300-\u036f\u00ad]+"
_WORD = re.compile(rf"{_LETTERS}(?:[-‐‑]{_LETTERS})*(?:['’]t\b)?")
_CLITIC = re.compile(r"(?<=\w['’])(?:s|d|m|re|ve|ll)\b", re.IGNORECASE)
_IRREGULAR = re.compile(r"\s{2,}|[^\S ]|``|''|[“”„‘’‐‑\u00ad\u200b\ufeff]")
_PLAIN = {"``": '"', "''": '"', "“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "‐": "-", "‑": "-"}


def find_words(text: str, within: Span) -> list[Span]:
    """The words that could name an event: those with a letter. A hyphenated compound is one word."""
    return [
        word.span()
        for word in _WORD.finditer(text, *within)
        if any(map(str.isalpha, word[0])) and not _CLITIC.match(text, word.start())
    ]


def plain(text: str) -> tuple[str, list[int]]:
    """`text` with single spaces and straight quotes, and where each of its characters came from."""
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for match in _IRREGULAR.finditer(text):
        replacement = " " if match[0].isspace() else _PLAIN.get(match[0], "")
        pieces += [text[done : match.start()], replacement]
        origins += range(done, match.start() + len(replacement))
        done = match.end()
    origins += range(done, len(text))
    return "".join(pieces) + text[done:], origins


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
