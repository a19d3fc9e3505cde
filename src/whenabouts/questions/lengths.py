"""Answers that are a length of time: from dates, from offsets, or as the text states it."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from whenabouts import timex
from whenabouts.questions.asking import Asking
from whenabouts.questions.chronicle import Entry, Mention
from whenabouts.questions.durations import apart, as_duration, in_words
from whenabouts.questions.lexicon import endings, find_terms, groups_of
from whenabouts.questions.replies import Reply, named, quoted, refusal, written
from whenabouts.results.doc import Time
from whenabouts.scales import UNIT_SECONDS
from whenabouts.text.roots import root
from whenabouts.timex.prefixes import compatible, prefix_of, signed_seconds
from whenabouts.timex.values import DAY, duration_seconds

_UNIT = r"\b(?:many|of|in) (second|minute|hour|day|week|month|year)s\b"
_NOT_A_LENGTH = re.compile(r"[\s-]*(?:old|ago|after|later|before|earlier|prior|of age)\b", re.I)
# A year stands in for the missing one, so that two such dates can be subtracted.
_YEARLESS = re.compile(r"XXXX-(?:\d\d-\d\d|XX-XX(?=T))(?:T\d\d:\d\d)?")
_RANGE = re.compile(
    r"[\s,]*(?:to|through|[-–—]|(?:\w+ ){0,5}(?:until|till|end(?:s|ed|ing))(?: [\w']+){0,4})\s*"
)
_AT_MOST = r"\b(?:within|less|shorter|fewer|under|at most|no (?:more|longer)|inside)\b"
# How many rows on the end of a state is looked for.
_REACH = 200
# An offset is read as one between two events if they are told within this many characters.
_CLOSE, _ADJACENT = 200, 20
_MENTIONS = 4


def asked_unit(asking: Asking) -> str | None:
    found = asking.says(_UNIT)
    return found[1].lower() if found else None


def gap(asking: Asking, a: int, b: int) -> Reply:
    a, b = sorted((a, b))
    first, second, unit = *(asking.chronicle.entries[at].dated for at in (a, b)), asked_unit(asking)
    both = f"{named(first)} to {named(second)}"
    replies = []
    if first.date and second.date:
        chance = first.confidence * second.confidence
        replies.append(_between(first.date, second.date, unit, f"from {both}", chance**0.7))
    if stated := asking.order.offset(a, b):
        value = as_duration(abs(stated), unit)
        text = f"{in_words(value).capitalize()}, from {both}, as the text counts it."
        replies.append(Reply("length", text, value, chance=0.8))
    replies += _without_a_year(asking, a, b)
    replies += _by_wording(asking, a, b)
    best = max((each for each in replies if not each.refused), key=lambda each: each.chance, default=None)
    if best is None:
        undated = " or ".join(quoted(row.title) for row in (first, second) if not row.date)
        return replies[0] if replies else refusal("length", f"The text gives no date for {undated}.")
    return replace(best, rows=(a, b))


def _between(start: str, end: str, unit: str | None, working: str, chance: float) -> Reply:
    seconds, precision = apart(start, end, unit)
    step = UNIT_SECONDS[precision]
    too_coarse = unit and step > UNIT_SECONDS[unit] and abs(seconds) < 5 * step
    if compatible(start, end) or too_coarse:
        return refusal("length", f"The dates are not exact enough to count {working}.")
    value = as_duration(abs(seconds), None if unit and step > UNIT_SECONDS[unit] else unit)
    words = f"About {in_words(value)}" if step > DAY else in_words(value).capitalize()
    return Reply("length", f"{words}, {working}.", value, chance=chance)


def _without_a_year(asking: Asking, a: int, b: int) -> Iterator[Reply]:
    """From "3 May" to "9 May", or from "10:05" to "10:40", in a text that gives no more."""
    entries = asking.chronicle.entries[a], asking.chronicle.entries[b]
    start, end = (
        next(
            (time for mention in entry.mentions for time in mention.tied if _YEARLESS.match(time.value)), None
        )
        for entry in entries
    )
    if start and end and start.value.count("X") == end.value.count("X"):
        first, last = (
            prefix_of(time.value.replace("XXXX", "2001").replace("XX", "01")) for time in (start, end)
        )
        if first and last and first < last:
            ends = (
                f"{quoted(e.row.title)} ({time.text})" for e, time in zip(entries, (start, end), strict=True)
            )
            yield _between(first, last, asked_unit(asking), "from " + " to ".join(ends), 0.7)


def _by_wording(asking: Asking, a: int, b: int) -> Iterator[Reply]:
    """An offset ("two days later") or a length beside one event, where the other is told just before it."""
    first, second = (asking.chronicle.entries[at] for at in (a, b))
    both = f"{named(first.row)} to {named(second.row)}"
    for pair in itertools.product(first.mentions[:_MENTIONS], second.mentions[:_MENTIONS]):
        earlier, later = sorted(pair, key=lambda mention: mention.start)
        distance = later.sentence[0] - earlier.sentence[1]
        if earlier.source is not later.source or distance > _CLOSE:
            continue
        offsets = [time for time in later.times if time.offset and signed_seconds(time.offset.value)]
        told = offsets or _lengths(later)
        for time in told:
            is_next = time.offset and time.offset.origin == "previous" and abs(distance) < _ADJACENT
            if is_next or len(told) == 1:
                value = time.offset.value.lstrip("+-") if time.offset else time.value
                text = f"{in_words(value).capitalize()}, from {both}: {quoted(time.text)}."
                yield Reply("length", text, value, chance=0.6 if is_next else 0.45)


def lasted(asking: Asking, at: int) -> Reply:
    entry, unit = asking.chronicle.entries[at], asked_unit(asking)
    row, title = entry.row, quoted(entry.row.title)
    for mention in entry.mentions:
        if mention.stated_duration and duration_seconds(mention.stated_duration):
            return _as_stated(mention.stated_duration, unit, title, at, 0.9)
    if row.date and row.end:
        working = f"for {title}, from {written(row.date)} to {written(row.end)}"
        if not (reply := _between(row.date, row.end, unit, working, 0.9 * row.confidence)).refused:
            return replace(reply, rows=(at,))
    if time := next((time for mention in entry.mentions for time in _lengths(mention)), None):
        return _as_stated(time.value, unit, title, at, 0.7)
    if ends := range_beside(entry):
        working = f"for {title}, from {written(ends[0])} to {written(ends[1])}"
        if not (reply := _between(*ends, unit, working, 0.7)).refused:
            return replace(reply, rows=(at,))
    other = ending_of(asking, at)
    other = ending_of(asking, at, backwards=True) if other is None else other
    if other is not None and not (reply := gap(asking, at, other)).refused:
        return replace(reply, chance=0.8 * reply.chance)
    return refusal("length", f"The text does not say how long {title} lasted.")


def _as_stated(value: str, unit: str | None, title: str, at: int, chance: float) -> Reply:
    stated = in_words(value)
    value = as_duration(duration_seconds(value) or 0, unit) if unit else value
    how = "as the text states" if in_words(value) == stated else f"which the text gives as {stated}"
    return Reply(
        "length", f"{in_words(value).capitalize()}, for {title}, {how}.", value, (at,), chance=chance
    )


def _lengths(mention: Mention) -> list[Time]:
    """The plain lengths of time in a mention's sentence, the nearest first."""
    found = [
        time
        for time in mention.times
        if time.type == "DURATION"
        and not time.offset
        and duration_seconds(time.value)
        and not _NOT_A_LENGTH.match(mention.source, time.end)
        and not re.search(r"\b(?:old|aged?)\b", time.text)
    ]
    return sorted(found, key=lambda time: abs(time.start - mention.start))


def range_beside(entry: Entry) -> tuple[str, str] | None:
    """The two ends of "from 1957 to 1971" in a mention's sentence, if it has one such range."""
    for mention in entry.mentions:
        ranges = [
            (start, end)
            for first, last in zip(mention.times, mention.times[1:], strict=False)
            if _is_range(mention.source, first, last)
            and (start := prefix_of(first.value))
            and (end := prefix_of(last.value))
            and start < end
        ]
        if len(ranges) == 1:
            return ranges[0]
    return None


def _is_range(source: str, first: Time, last: Time) -> bool:
    joint = source[first.end : last.start]
    if source[max(first.start - 8, 0) : first.start].lower() == "between ":
        return joint.strip(" ,") == "and"
    return bool(_RANGE.fullmatch(joint))


def ending_of(asking: Asking, at: int, *, backwards: bool = False) -> int | None:
    """The row that ends the state that a row begins, as a repair ends a breakdown; or the reverse."""

    def groups(row: int) -> set[str]:
        return {group for term in asking.index.triggers[row] for group in groups_of(term)}

    def roots(row: int) -> set[str]:
        return {root(term.word) for _, term in find_terms(chronicle[row].title)}

    chronicle, own = asking.chronicle, groups(at)
    if backwards:
        wanted = {opener for opener, closers in endings().items() if closers & own}
        others = range(at - 1, max(at - _REACH, -1), -1)
    else:
        wanted = {closer for group in own for closer in endings().get(group, ())}
        others = range(at + 1, min(at + _REACH, len(chronicle)))
    found = [
        row
        for row in others
        if chronicle[row].factuality == "happened" and chronicle[row].key and groups(row) & wanted
    ]
    return next((row for row in found if roots(row) & roots(at)), found[0] if found else None)


def is_longer(asking: Asking, at: int) -> Reply:
    return _compared(asking, lasted(asking, at))


def is_within(asking: Asking, a: int, b: int) -> Reply:
    """As in "within a week of B", or "more than a week after B", which also needs that order."""
    reply, side = _compared(asking, gap(asking, a, b)), asking.says(r"\b(?:(after)|before)\b")
    if reply.value and side and (a < b) == bool(side[1]):
        first, second = (named(asking.chronicle[at]) for at in sorted((a, b)))
        return replace(reply, value=False, text=f"No: {first} came before {second}.")
    return reply


def _compared(asking: Asking, length: Reply) -> Reply:
    """A length, against the one that the question gives."""
    times = timex.find_times(re.sub(r"\b(?:after|before|of|within) ", "", asking.parse.frame), None)[0]
    limit = next(filter(None, (duration_seconds(t.value) for t in times if t.type == "DURATION")), None)
    if not limit:
        return refusal("yesno", "This question has no length of time that could be read.")
    if length.refused:
        return replace(length, kind="yesno")
    seconds = duration_seconds(str(length.value)) or 0
    if seconds == limit:
        value = bool(asking.says(r"\b(?:within|at most|at least|no (?:more|longer|less))\b"))
    else:
        value = (seconds < limit) == bool(asking.says(_AT_MOST))
    text = f"{'Yes' if value else 'No'}: {length.text[0].lower()}{length.text[1:]}"
    return replace(length, kind="yesno", value=value, text=text)


def ago(asking: Asking, at: int) -> Reply:
    row, today = asking.chronicle[at], prefix_of((asking.chronicle.date or "")[:10])
    if not row.date or not today:
        lacking = "The date of writing is not known" if row.date else f"{quoted(row.title)} has no date"
        return refusal("length", f"{lacking}, so there is nothing to count from.")
    working = f"from {named(row)} to the date of writing, {written(today)}"
    reply = _between(row.date, today, asked_unit(asking), working, row.confidence)
    return reply if reply.refused else replace(reply, rows=(at,))


def often(asking: Asking, at: int) -> Reply:
    entry = asking.chronicle.entries[at]
    for mention in entry.mentions:
        for time in mention.tied:
            if time.type == "SET" and duration_seconds(time.value) and not asking.says("many times"):
                text = f"{quoted(entry.row.title)} recurs {quoted(time.text)}, as the text states."
                return Reply("length", text, time.value, (at,), chance=0.9)
    return refusal("length", f"The text does not say how often this happened: {named(entry.row)}.")
