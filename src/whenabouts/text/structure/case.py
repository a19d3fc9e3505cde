"""Capitals for text typed without any, since the sentence splitter and the encoder rely on them."""

import re
from collections.abc import Iterable

from whenabouts.text.layout import has_stop
from whenabouts.text.structure.draft import HIDDEN, Draft, Segment
from whenabouts.text.structure.stamps import MONTHS, WEEKDAYS

_NAMES = "|".join(name for name in (*MONTHS, *WEEKDAYS) if name not in ("may", "march"))
_CAPITALISED = re.compile(
    rf"(?<![\w./@-])(?:i(?=[\s'’])|(?:{_NAMES})\b(?![./@]\w)|(?:mrs?|ms|dr|prof)\b|(?:may|march)(?=\s\d)"
    r"|(?:(?<=\d\s)|(?<=\bin\s)|(?<=\dth\s))(?:may|march)\b)"
)
_AFTER_STOP = re.compile(rf"""[.!?]["”’')]?[\s{HIDDEN}]++["“‘(]?(?=[a-z])""")
_FIRST = re.compile(r"""[^\w]*+(?=[a-z]+[\s,'’])""")
_ABBREVIATION = re.compile(
    r"(?:\.[a-z]|\b(?:etc|vs?|approx|inc|ltd|co|corp|fig|cf|jan|feb|aug|sept?|oct|nov|dec)|\.\.)\.\Z"
)
_CAPITAL = re.compile(r"(?!I\b)[A-Z]")


def restore_capitals(draft: Draft, segments: Iterable[Segment]) -> None:
    text = draft.text
    for segment in segments:
        start, end = segment.start, segment.end
        if _CAPITAL.search(text, start, end):
            continue
        places = [match.start() for match in _CAPITALISED.finditer(text, start, end)]
        for stop in _AFTER_STOP.finditer(text, start, end):
            before = text[max(start, stop.start() - 12) : stop.start() + 1]
            ends_speech = before[-1] != "." and stop[0][1] in "\"”’'"
            if has_stop(before) and not _ABBREVIATION.search(before) and not ends_speech:
                places.append(stop.end())
        if has_stop(text[max(start, end - 12) : end]) and (first := _FIRST.match(text, start, end)):
            places.append(first.end())
        for place in places:
            draft.write(place, text[place].upper())
