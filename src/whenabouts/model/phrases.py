"""Naming an event in a few of the text's own words: its subject, then its verb with what completes it."""

import re
from collections.abc import Sequence

import numpy as np

from whenabouts.doc import Span
from whenabouts.model.heads import Heads, span_vectors
from whenabouts.model.tokens import Window
from whenabouts.text.words import overlaps

#: The four words that the phrase head points at. A subject that is the event itself means that there is none.
POINTERS = ("subject_start", "subject_end", "start", "end")
#: The most words that a subject has, and that stand on either side of the event in the rest of its phrase.
LONGEST = 6

_WORD = re.compile(r"[$£€]?\w+(?:(?:[-'’.,/&:]|(?<=\w)[\u0300-\u036f])\w+)*(?:%|(?<=\.\w)\.)?")
_BEHIND, _AHEAD = 28, 8
_NEGATION = re.compile(
    r"\b(?:not|never|no longer|cannot|\w+n['’]t)(?:\s+(?:\w+ly|even|yet|ever|been|be|have))*\s+\Z", re.I
)
_PARTICLE = re.compile(
    r"\s+(?:back|away|up|down|out|off|in(?=[,.;]))\b(?=[,.;]|\s+(?:at|on|in|and|after|before)\b)"
)


def candidates(text: str, window: Window, event: Span) -> tuple[list[Span], int]:
    """The words near an event that may bound its phrase, and the event's own place among them."""
    words = [word.span() for word in _WORD.finditer(text, *window.pieces[window.piece_of(event)].span)]
    touched = [word for word in words if overlaps(word, [event])]
    own = min(start for start, _ in (event, *touched)), max(end for _, end in (event, *touched))
    before = [word for word in words if word[1] <= own[0]][-_BEHIND:]
    return [*before, own, *[word for word in words if word[0] >= own[1]][:_AHEAD]], len(before)


def name_events(
    heads: Heads, states: np.ndarray, window: Window, text: str, events: Sequence[Span]
) -> list[str]:
    nearby = [candidates(text, window, event) for event in events]
    places = {
        span: place for place, span in enumerate(sorted({word for words, _ in nearby for word in words}))
    }
    pairs = np.array([(places[words[own]], places[word]) for words, own in nearby for word in words])
    rows = window.rows(list(places))
    scores = heads.pairs("phrase", span_vectors(states, rows), rows, pairs)
    parts = np.split(scores, np.cumsum([len(words) for words, _ in nearby])[:-1])
    return [spell(text, choose(words, own, part)) for (words, own), part in zip(nearby, parts, strict=True)]


def spell(text: str, spans: Sequence[Span]) -> str:
    """The phrase's words. A negation next to it always joins it, for without one it would say the opposite."""
    *subject, (start, end) = spans
    floor = max([start - 60, 0, *(stop for _, stop in subject if stop <= start)])
    if negation := _NEGATION.search(text, floor, start):
        start = negation.start()
    if particle := _PARTICLE.match(text, end):
        end = particle.end()
    return " ".join(word for left, right in (*subject, (start, end)) for word in text[left:right].split())


def choose(words: Sequence[Span], own: int, scores: np.ndarray) -> list[Span]:
    """The best phrase under [words, 4] pointer scores, as one span or two that do not overlap."""
    first = max(0, own - LONGEST)
    start = first + int(scores[first : own + 1, 2].argmax())
    end = own + int(scores[own : own + LONGEST + 1, 3].argmax())
    subjects = [
        (left, right)
        for left in range(len(words))
        for right in range(left, min(left + LONGEST, len(words)))
        if right < start or left > end
    ]
    subject = max([(own, own), *subjects], key=lambda ends: scores[ends[0], 0] + scores[ends[1], 1])
    chosen = [(start, end)] if subject == (own, own) else [subject, (start, end)]
    return [(words[left][0], words[right][1]) for left, right in chosen]
