"""Words, and the plain form of a text that an encoder reads."""

import re
import unicodedata
from collections.abc import Iterable

from whenabouts.text.layout import COLOUR_CODE, INVISIBLE
from whenabouts.text.spans import Span

#: Typographic marks, and what they are typed as.
STRAIGHT = {"``": '"', "''": '"', "“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "‐": "-", "‑": "-"}
#: Those marks, colour codes, and a letter with its accents as separate code points.
RESPELT = "|".join([*STRAIGHT, COLOUR_CODE, r"[A-Za-z][\u0300-\u036f]{1,3}"])
#: The line break in "on-/call", but not that in "pre-/and post-war".
HYPHEN_WRAP = r"(?<=\w[-‐‑])[^\S\r\n]*+(?:\r?\n|\r)[^\S\r\n]*+(?=\w)(?!(?:and|or|to)\s)"

_LETTERS = r"[\w\u0300-\u036f\u00ad]+"
_WORD = re.compile(rf"{COLOUR_CODE}|{_LETTERS}(?:[-‐‑](?:{HYPHEN_WRAP})?{_LETTERS})*(?:['’]t\b)?")
_CLITIC = re.compile(r"(?<=\w['’])(?:s|d|m|re|ve|ll)\b", re.IGNORECASE)
_IRREGULAR = re.compile(rf"(?P<unseen>{HYPHEN_WRAP}|[{INVISIBLE}])|(?P<space>\s{{2,}}|[^\S ])|{RESPELT}")


def find_words(text: str, within: Span) -> list[Span]:
    """The words that could name an event: those with a letter. A hyphenated compound is one word."""
    return [
        word.span()
        for word in _WORD.finditer(text, *within)
        if word[0][0] != "\x1b" and any(map(str.isalpha, word[0])) and not _CLITIC.match(text, word.start())
    ]


def plain(text: str) -> tuple[str, list[int]]:
    """`text` with single spaces and straight quotes, and where each of its characters came from."""
    if text.isascii() and text.isprintable() and not any(pair in text for pair in ("  ", "``", "''")):
        return text, list(range(len(text)))  # As most are, and this is far quicker than the search below.
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for match in _IRREGULAR.finditer(text):
        replacement = "" if match["unseen"] else " " if match["space"] else respelt(match[0])
        pieces += [text[done : match.start()], replacement]
        origins += range(done, match.start() + len(replacement))
        done = match.end()
    origins += range(done, len(text))
    return "".join(pieces) + text[done:], origins


def respelt(irregular: str) -> str:
    """The usual spelling of what `RESPELT` matched."""
    if irregular.startswith("\x1b"):
        return ""
    return STRAIGHT.get(irregular) or unicodedata.normalize("NFC", irregular)


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
