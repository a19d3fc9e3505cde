"""What the table and the page say of an event, and whether the text states it."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from whenabouts.results.doc import Doc, Event, Time, When
from whenabouts.text.spans import Span
from whenabouts.view.axis import start_window
from whenabouts.view.dates import plural, write_bounds

_BLOCK_ID = re.compile(r"b\d+")
_PREPOSITION = re.compile(r"\b(?:after|before|by|since|through|till|until)\s+\Z", re.I)
_CONTEXT = 12
_QUOTED_AROUND = 200
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_DAY_PARTS = {"MO": "morning", "MI": "midday", "AF": "afternoon", "EV": "evening", "NI": "night"}


@dataclass(frozen=True, slots=True)
class Label:
    """A few words, which are empty where nothing is known."""

    text: str = ""
    #: Whether the text says so of this very event. If not, the words are inferred, or say what is typical.
    stated: bool = False
    #: Whether these are the text's words for a time that has no place on the calendar.
    quoted: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    """An event in words."""

    event: Event
    #: The event's phrase: what comes before its word, the word, and the rest.
    phrase: tuple[str, str, str]
    when: Label
    duration: Label
    frequency: Label


def rows(doc: Doc) -> list[Row]:
    """The events in timeline order."""
    times = {time.id: time for time in doc.times}
    events = doc.timeline
    bounds = _telling_bounds(events, times)
    return [_row(doc, event, when, times) for event, when in zip(events, bounds, strict=True)]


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


def _telling_bounds(events: Sequence[Event], times: Mapping[str, Time]) -> Iterator[When]:
    """The `when` of events in timeline order, less the carried bounds that would tell a reader nothing.

    Those are the bounds of what still holds or never happened, and any that a stated date ranked between the
    event and the bound makes idle: "from 1998" below a row of 2024.
    """
    windows = [start_window(event.when, None) for event in events]
    stated = [
        window if bounds_are_stated(event, times) else (-math.inf, math.inf)
        for event, window in zip(events, windows, strict=True)
    ]
    floors = itertools.accumulate((low for low, _ in stated), max)
    ceilings = list(itertools.accumulate((high for _, high in reversed(stated)), min))[::-1]
    for event, (low, high), floor, ceiling in zip(events, windows, floors, ceilings, strict=True):
        when = event.when
        is_tied = any(name in when.because and not times[name].value.endswith("_REF") for name in event.times)
        if is_tied or _is_dated_by_block(event):
            yield when
        elif event.status.label in ("ongoing", "other"):
            yield When()
        else:
            earliest, latest = (
                when.earliest if low >= floor else None,
                when.latest if high <= ceiling else None,
            )
            yield replace(when, earliest=earliest, latest=latest)


def _row(doc: Doc, event: Event, when: When, times: Mapping[str, Time]) -> Row:
    tied = [times[name] for name in event.times]
    typical = Label(plural(event.duration.label)) if event.duration else Label()
    return Row(
        event,
        _split_phrase(doc.text, event),
        _when(doc, event, when, times),
        _as_worded(event.stated_duration, "DURATION", tied) or typical,
        _as_worded(event.stated_frequency, "SET", tied) or Label(),
    )


def _as_worded(value: str | None, kind: str, tied: list[Time]) -> Label | None:
    """The text's own words keep the "about" or "more than" that a value drops."""
    if value is None:
        return None
    words = (one_line(time.text) for time in tied if time.type == kind and time.value == value)
    return Label(next(words, value), stated=True)


def _when(doc: Doc, event: Event, shown: When, times: Mapping[str, Time]) -> Label:
    stated, tied = bounds_are_stated(event, times), [times[name] for name in event.times]
    if not stated:
        # A time that has no place on the calendar still says more than a bound carried from elsewhere.
        for time in tied:
            if time.type in ("DATE", "TIME") and time.value.startswith("X"):
                words = one_line(preposition(doc.text, time.start) + time.text)
                return Label(f"“{words}”", stated=True, quoted=True)
    bounds = [shown.earliest, shown.latest]
    today = (doc.date or "")[: len("YYYY-MM-DD")]
    if "date" in event.when.because and (
        not stated or any(preposition(doc.text, time.start) for time in tied)
    ):
        # That a finished event began before the text was written, its status already says.
        implied = [
            bound is not None and bound.startswith(today)
            for bound in (event.when.earliest, event.when.latest)
        ]
        if implied.count(True) == 1:
            bounds[implied.index(True)] = None
        elif all(implied) and bounds[1] == f"{today}T23:59":
            bounds[1] = None
    earliest, latest = bounds
    if earliest and latest and not stated:
        # Days are noise in a guess that spans years. Rounding outwards keeps it true.
        first, last = (bound[: bound.index("-", 1)] for bound in (earliest, latest))
        if int(last) - int(first) > 1:
            earliest, latest = f"{first}-01-01", f"{last}-12-31"
    words = write_bounds(earliest, latest)
    if today and ":" in words and all(bound.startswith(today[:4]) for bound in bounds if bound):
        words = words.replace(f" {today[:4]}", "")  # A clock time needs the room more than this year does.
    if stated and bounds[0] == bounds[1]:
        # Bounds are written in whole days, which would lose the "evening" of "that evening".
        parts = (
            time.value.removeprefix(f"{bounds[0]}T") for time in tied if not preposition(doc.text, time.start)
        )
        words += next((f", {_DAY_PARTS[part]}" for part in parts if part in _DAY_PARTS), "")
    return Label(words, stated and bool(words))


def _split_phrase(text: str, event: Event) -> tuple[str, str, str]:
    phrase, word = one_line(event.phrase), one_line(event.text)
    # One more character on each side keeps a space that borders the word.
    before = one_line(text[max(0, event.start - _CONTEXT) : event.start + 1])[:-1]
    after = one_line(text[event.end - 1 : event.end + _CONTEXT])[1:]

    def likeness(at: int) -> int:
        """In "she had had enough", the event is the "had" whose neighbours match the text's."""
        return _shared(phrase[:at][::-1], before[::-1]) + _shared(phrase[at + len(word) :], after)

    places = [at for at in range(len(phrase)) if phrase.startswith(word, at)]
    if not places:
        return "", phrase or word, ""
    at = max(places, key=likeness)
    return phrase[:at], word, phrase[at + len(word) :]


def _shared(first: str, second: str) -> int:
    """The length of the start that two strings have in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))
