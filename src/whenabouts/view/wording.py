"""What the table and the page say of an event, and whether the text states it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from os.path import commonprefix

from whenabouts.doc import Doc, Event, Time
from whenabouts.view.dates import write_bounds

# Without its preposition, "by Friday" would read as "on Friday".
_PREPOSITION = re.compile(r"\b(?:after|before|by|since|through|till|until)\s+\Z", re.I)
_CONTEXT = 12


@dataclass(frozen=True, slots=True)
class Label:
    """A few words, which are empty where nothing is known."""

    text: str = ""
    #: Whether the text says so of this very event. If not, the words are inferred, or say what is typical.
    stated: bool = False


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
    return [_row(doc, event, times) for event in doc.timeline]


def one_line(text: str) -> str:
    """`text` with each run of white space as one space."""
    return " ".join(text.split())


def plural(unit: str) -> str:
    """A typical duration: "hours", "centuries"."""
    return "centuries" if unit == "century" else f"{unit}s"


def bounds_are_stated(event: Event, times: Mapping[str, Time]) -> bool:
    """Whether `event.when` rests on a date tied to the event itself, and on no other event."""
    evidence = [name for name in event.when.because if name != "date"]
    own = all(name in event.times for name in evidence)
    return own and any(not times[name].value.endswith("_REF") for name in evidence)


def _row(doc: Doc, event: Event, times: Mapping[str, Time]) -> Row:
    tied = [times[name] for name in event.times]
    typical = Label(plural(event.duration.label)) if event.duration else Label()
    return Row(
        event,
        _split_phrase(doc.text, event),
        _when(doc.text, event, times),
        _as_worded(event.stated_duration, "DURATION", tied) or typical,
        _as_worded(event.stated_frequency, "SET", tied) or Label(),
    )


def _as_worded(value: str | None, kind: str, tied: list[Time]) -> Label | None:
    """The text's own words keep the "about" or "more than" that a value drops."""
    if value is None:
        return None
    words = (one_line(time.text) for time in tied if time.type == kind and time.value == value)
    return Label(next(words, value), stated=True)


def _when(text: str, event: Event, times: Mapping[str, Time]) -> Label:
    stated = bounds_are_stated(event, times)
    if not stated:
        # A time that has no place on the calendar still says more than a bound carried from elsewhere.
        for time in map(times.__getitem__, event.times):
            if time.type in ("DATE", "TIME") and time.value.startswith("X"):
                lead = _PREPOSITION.search(text, max(0, time.start - _CONTEXT), time.start)
                return Label(f"“{one_line((lead[0] if lead else '') + time.text)}”", stated=True)
    return Label(write_bounds(event.when.earliest, event.when.latest), stated)


def _split_phrase(text: str, event: Event) -> tuple[str, str, str]:
    phrase, word = one_line(event.phrase), one_line(event.text)
    # One more character on each side keeps a space that borders the word.
    before = one_line(text[max(0, event.start - _CONTEXT) : event.start + 1])[:-1]
    after = one_line(text[event.end - 1 : event.end + _CONTEXT])[1:]

    def likeness(at: int) -> int:
        """In "she had had enough", the event is the "had" whose neighbours match the text's."""
        behind = commonprefix([phrase[:at][::-1], before[::-1]])
        return len(behind) + len(commonprefix([phrase[at + len(word) :], after]))

    places = [at for at in range(len(phrase)) if phrase.startswith(word, at)]
    if not places:
        return "", phrase or word, ""
    at = max(places, key=likeness)
    return phrase[:at], word, phrase[at + len(word) :]
