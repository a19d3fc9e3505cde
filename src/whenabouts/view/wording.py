"""Small pieces of wording that the views share."""

import re
from collections.abc import Mapping

from whenabouts.results.doc import Event, Time
from whenabouts.text.spans import Span

_BLOCK_ID = re.compile(r"b\d+")
_PREPOSITION = re.compile(r"\b(?:after|before|by|since|through|till|until)\s+\Z", re.I)
_CONTEXT = 12
_QUOTED_AROUND = 200
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """`text` with each run of white space as one space."""
    return " ".join(text.split())


def inert(text: str) -> str:
    """`text` on one line, with U+FFFD for each character that XML cannot hold."""
    return _NOT_XML.sub("\ufffd", one_line(text))


def excerpt(text: str, sentence: Span, words: Span) -> str:
    """A sentence on one line. Of a very long one, only what surrounds `words`, with ellipses."""
    start, end = sentence
    if end - start <= 2 * _QUOTED_AROUND:
        return one_line(text[start:end])
    first = max(start, min(words[0] - _QUOTED_AROUND, end - 2 * _QUOTED_AROUND))
    last = min(end, first + 2 * _QUOTED_AROUND)
    kept = one_line(text[first:last])
    kept = "… " + kept.split(" ", 1)[-1] if first > start else kept
    return kept.rsplit(" ", 1)[0] + " …" if last < end else kept


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def preposition(text: str, start: int) -> str:
    """The "by " or "after " before a time at `start`, which keeps an event from lying within it, if any."""
    found = _PREPOSITION.search(text, max(0, start - _CONTEXT), start)
    return found[0] if found else ""


def _is_dated_by_block(event: Event) -> bool:
    """A block that holds an event gives both bounds, while a message's date gives only one."""
    when = event.when
    is_closed = when.earliest and when.latest and not any(name.startswith("e") for name in when.because)
    return bool(is_closed) and any(map(_BLOCK_ID.fullmatch, when.because))


def bounds_are_stated(event: Event, times: Mapping[str, Time]) -> bool:
    """Whether `event.when` rests on the event's own date or its block's, and on no other event."""
    because = event.when.because
    if _is_dated_by_block(event):
        return True
    evidence = [name for name in because if name != "date" and not _BLOCK_ID.fullmatch(name)]
    own = all(name in event.times for name in evidence)
    return own and any(not times[name].value.endswith("_REF") for name in evidence)
